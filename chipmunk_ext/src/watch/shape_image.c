// A shape's ledger entry.
#include "shape_image.h"

/// CP_NUM_SHAPES if its geometry is not recorded.
static cpShapeType typeOf(const cpxTracked *tracked) {
    return tracked->isPart || tracked->isCustom
               ? CP_NUM_SHAPES
               : ((const cpShape *)tracked->entry.object)->klass->type;
}

static size_t fixedSize(cpShapeType type) {
    const cpxShapeImage *image = NULL;
    const size_t sizes[] = {sizeof image->as.circle, sizeof image->as.segment,
                            sizeof image->as.poly, 0};
    return offsetof(cpxShapeImage, as) + sizes[type];
}

static cpShapeType classOf(const cpxWatch *watch, const cpShape *shape) {
    return cpxWatchIsCustom(watch, CPX_OBJECT_SHAPE, shape) ? CP_NUM_SHAPES : shape->klass->type;
}

size_t cpxShapeHeapSize(const cpxWatch *watch, const cpShape *shape) {
    const size_t sizes[] = {sizeof(cpCircleShape), sizeof(cpSegmentShape), sizeof(cpPolyShape),
                            sizeof(cpShape)};
    const cpShapeType type = classOf(watch, shape);
    const int count = type == CP_POLY_SHAPE ? ((const cpPolyShape *)shape)->count : 0;
    return sizes[type] + (count > CP_POLY_SHAPE_INLINE_ALLOC ? 2 * cpxPlaneBytes(count) : 0);
}

size_t cpxShapeImageSize(const cpxWatch *watch, const cpShape *shape) {
    const cpShapeType type = classOf(watch, shape);
    return cpxPadded(fixedSize(type)) +
           (type == CP_POLY_SHAPE ? cpxPlaneBytes(((const cpPolyShape *)shape)->count) : 0);
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpShape *shape = entry->object;
    const cpCircleShape *circle = entry->object;
    const cpSegmentShape *segment = entry->object;
    const cpPolyShape *poly = entry->object;
    const cpShapeType type = typeOf(tracked);
    cpxShapeImage image;
    memset(&image, 0, sizeof image);
    memcpy(image.common.mass, &shape->body, tracked->isPart ? sizeof shape->body : CPX_MASS_BYTES);
    memcpy(image.common.surface, &shape->sensor, CPX_SURFACE_BYTES);
    if (tracked->isPart) memset(image.common.surface + CPX_FILTER_AT, 0, sizeof shape->filter);
    if (type == CP_CIRCLE_SHAPE) {
        image.as.circle.centre = circle->c;
        image.as.circle.radius = circle->r;
    } else if (type == CP_SEGMENT_SHAPE) {
        memcpy(image.as.segment.axis, &segment->a, CPX_AXIS_BYTES);
        memcpy(image.as.segment.ends, &segment->r, CPX_ENDS_BYTES);
    } else if (type == CP_POLY_SHAPE) {
        image.as.poly.radius = poly->r;
        image.as.poly.count = (cpFloat)poly->count;
    }
    return cpxBytesAppendPadded(images, &image, fixedSize(type)) &&
           (type != CP_POLY_SHAPE ||
            cpxBytesAppendPadded(images, poly->planes + poly->count, cpxPlaneBytes(poly->count)));
}

static cpxLook look(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpShape *shape = entry->object;
    const cpxShapeImage *image = entry->image;
    if (tracked->isPart || tracked->isCustom) {
        const uint64_t difference =
            cpxDiffer(&shape->sensor, image->common.surface, CPX_FILTER_AT) |
            cpxDiffer(&shape->next, image->common.surface + CPX_LINKS_AT,
                      CPX_SURFACE_BYTES - CPX_LINKS_AT);
        return difference ? CPX_LOOK_CHANGED : CPX_LOOK_SAME;
    }
    if (cpxShapeDiffers(shape, image)) return CPX_LOOK_CHANGED;
    if (!tracked->isResting) return CPX_LOOK_SAME;
    return shape->body->sleeping.root || cpxFileStatic(cpxWatchFind(tracked->watch, shape))
               ? CPX_LOOK_SETTLED
               : CPX_LOOK_SAME;
}

/// The number of vertices, if the polygon needs a new block on the heap for them, or 0.
static int blockVertices(const cpxTarget *target) {
    if (target->place == CPX_PLACE_NONE ||
        typeOf((const cpxTracked *)target->entry) != CP_POLY_SHAPE)
        return 0;
    const int count = (int)((const cpxShapeImage *)target->image)->as.poly.count;
    return count > CP_POLY_SHAPE_INLINE_ALLOC &&
                   count != ((const cpPolyShape *)target->entry->object)->count
               ? count
               : 0;
}

static bool prepare(const cpxTarget *target) {
    cpxWatch *watch = ((cpxTracked *)target->entry)->watch;
    const int count = blockVertices(target);
    return !count || cpxPrepareBlock(&watch->planeBlocks, 2, cpxPlaneBytes(count));
}

static void unload(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    if (tracked->isIndexed) cpxUnlinkShape(tracked);
}

static void loadPoly(const cpxTarget *target, cpPolyShape *poly) {
    const cpxShapeImage *image = target->image;
    const int count = (int)image->as.poly.count;
    if (count != poly->count) {
        if (poly->count > CP_POLY_SHAPE_INLINE_ALLOC) cpxFree(poly->planes);
        poly->planes = blockVertices(target)
                           ? cpxTakeBlock(&((cpxTracked *)target->entry)->watch->planeBlocks)
                           : poly->_planes;
        poly->count = count;
    }
    poly->r = image->as.poly.radius;
    memcpy(poly->planes + count, (const uint8_t *)image + CPX_PLANES_AT, cpxPlaneBytes(count));
}

static void loadImage(const cpxTarget *target, cpShape *shape) {
    const cpxTracked *tracked = (const cpxTracked *)target->entry;
    const cpxShapeImage *image = target->image;
    const cpShapeFilter filter = shape->filter;
    memcpy((uint8_t *)shape + offsetof(cpShape, body), image->common.mass,
           tracked->isPart ? sizeof shape->body : CPX_MASS_BYTES);
    memcpy((uint8_t *)shape + offsetof(cpShape, sensor), image->common.surface, CPX_SURFACE_BYTES);
    if (tracked->isPart) shape->filter = filter;
    const cpShapeType type = typeOf(tracked);
    if (type == CP_CIRCLE_SHAPE) {
        ((cpCircleShape *)shape)->c = image->as.circle.centre;
        ((cpCircleShape *)shape)->r = image->as.circle.radius;
    } else if (type == CP_SEGMENT_SHAPE) {
        memcpy((uint8_t *)shape + offsetof(cpSegmentShape, a), image->as.segment.axis,
               CPX_AXIS_BYTES);
        memcpy((uint8_t *)shape + offsetof(cpSegmentShape, r), image->as.segment.ends,
               CPX_ENDS_BYTES);
    } else if (type == CP_POLY_SHAPE) {
        loadPoly(target, (cpPolyShape *)shape);
    }
}

/// The shape goes back into the broadphase later, once its body is in place.
static void load(const cpxTarget *target) {
    cpShape *shape = target->entry->object;
    shape->space = cpxRestorePlace(target);
    if (target->place == CPX_PLACE_NONE) {
        shape->next = shape->prev = NULL;
        shape->hashid = 0;
    } else {
        loadImage(target, shape);
    }
    cpxSetTag(CPX_OBJECT_SHAPE, shape, shape->space ? CPX_TAG_IN_PLAY : CPX_TAG_KEPT);
}

const cpxEntryClass cpxShapeEntry = {.rank = CPX_RANK_ATTACHMENT,
                                     .look = look,
                                     .save = save,
                                     .prepare = prepare,
                                     .unload = unload,
                                     .load = load,
                                     CPX_TRACKED_FUNCTIONS};
