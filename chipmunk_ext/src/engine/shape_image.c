// A shape's ledger entry. The image leaves out whatever cpShapeCacheBB rebuilds.
#include "internal.h"

enum {
    MASS_BYTES = CPX_SPAN(cpShape, body, bb),
    SURFACE_BYTES = sizeof(cpShape) - offsetof(cpShape, sensor),
    FILTER_AT = CPX_SPAN(cpShape, sensor, filter),
    LINKS_AT = CPX_SPAN(cpShape, sensor, next),
    AXIS_BYTES = CPX_SPAN(cpSegmentShape, a, ta),
    ENDS_BYTES = CPX_SPAN(cpSegmentShape, r, b_tangent) + sizeof(cpVect)
};

typedef struct Common {
    uint8_t mass[MASS_BYTES];       ///< From `body` on.
    uint8_t surface[SURFACE_BYTES]; ///< From `sensor` on.
} Common;

typedef struct Image {
    Common common;
    union {
        struct {
            cpVect centre;
            cpFloat radius;
        } circle;
        struct {
            uint8_t axis[AXIS_BYTES], ends[ENDS_BYTES];
        } segment;
        struct {
            cpFloat radius, count; ///< Its local planes follow.
        } poly;
    } as;
} Image;

enum { PLANES_AT = (offsetof(Image, as) + 2 * sizeof(cpFloat) + 7) / 8 * 8 };

/// CP_NUM_SHAPES if its geometry is not recorded.
static cpShapeType typeOf(const cpxTracked *tracked) {
    return tracked->isPart || tracked->isCustom
               ? CP_NUM_SHAPES
               : ((const cpShape *)tracked->entry.object)->klass->type;
}

static size_t fixedSize(cpShapeType type) {
    const Image *image = NULL;
    const size_t sizes[] = {sizeof image->as.circle, sizeof image->as.segment,
                            sizeof image->as.poly, 0};
    return offsetof(Image, as) + sizes[type];
}

static size_t planeBytes(int count) {
    return (size_t)count * sizeof(struct cpSplittingPlane);
}

static cpShapeType classOf(const cpxEngine *engine, const cpShape *shape) {
    return cpxEngineIsCustom(engine, CPX_OBJECT_SHAPE, shape) ? CP_NUM_SHAPES : shape->klass->type;
}

size_t cpxShapeHeapSize(const cpxEngine *engine, const cpShape *shape) {
    const size_t sizes[] = {sizeof(cpCircleShape), sizeof(cpSegmentShape), sizeof(cpPolyShape),
                            sizeof(cpShape)};
    const cpShapeType type = classOf(engine, shape);
    const int count = type == CP_POLY_SHAPE ? ((const cpPolyShape *)shape)->count : 0;
    return sizes[type] + (count > CP_POLY_SHAPE_INLINE_ALLOC ? 2 * planeBytes(count) : 0);
}

size_t cpxShapeImageSize(const cpxEngine *engine, const cpShape *shape) {
    const cpShapeType type = classOf(engine, shape);
    return cpxPadded(fixedSize(type)) +
           (type == CP_POLY_SHAPE ? planeBytes(((const cpPolyShape *)shape)->count) : 0);
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpShape *shape = entry->object;
    const cpCircleShape *circle = entry->object;
    const cpSegmentShape *segment = entry->object;
    const cpPolyShape *poly = entry->object;
    const cpShapeType type = typeOf(tracked);
    Image image;
    memset(&image, 0, sizeof image);
    memcpy(image.common.mass, &shape->body, tracked->isPart ? sizeof shape->body : MASS_BYTES);
    memcpy(image.common.surface, &shape->sensor, SURFACE_BYTES);
    if (tracked->isPart) memset(image.common.surface + FILTER_AT, 0, sizeof shape->filter);
    if (type == CP_CIRCLE_SHAPE) {
        image.as.circle.centre = circle->c;
        image.as.circle.radius = circle->r;
    } else if (type == CP_SEGMENT_SHAPE) {
        memcpy(image.as.segment.axis, &segment->a, AXIS_BYTES);
        memcpy(image.as.segment.ends, &segment->r, ENDS_BYTES);
    } else if (type == CP_POLY_SHAPE) {
        image.as.poly.radius = poly->r;
        image.as.poly.count = (cpFloat)poly->count;
    }
    return cpxBytesAppendPadded(images, &image, fixedSize(type)) &&
           (type != CP_POLY_SHAPE ||
            cpxBytesAppendPadded(images, poly->planes + poly->count, planeBytes(poly->count)));
}

static uint64_t geometryDiffers(const cpShape *shape, const Image *image) {
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        return CPX_DIFFER(circle->c, image->as.circle.centre) |
               CPX_DIFFER(circle->r, image->as.circle.radius);
    }
    if (shape->klass->type == CP_SEGMENT_SHAPE) {
        const cpSegmentShape *segment = (const cpSegmentShape *)shape;
        return CPX_DIFFER(image->as.segment.axis, segment->a) |
               CPX_DIFFER(image->as.segment.ends, segment->r);
    }
    const cpPolyShape *poly = (const cpPolyShape *)shape;
    return CPX_DIFFER(poly->r, image->as.poly.radius) ||
           (cpFloat)poly->count != image->as.poly.count ||
           memcmp(poly->planes + poly->count, (const uint8_t *)image + PLANES_AT,
                  planeBytes(poly->count)) != 0;
}

/// Nothing announces an edit to a static shape, so each is looked at in every recorded frame.
static cpxLook look(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpShape *shape = entry->object;
    const Image *image = entry->image;
    uint64_t difference = 0;
    if (tracked->isPart || tracked->isCustom) {
        difference =
            cpxDiffer(&shape->sensor, image->common.surface, FILTER_AT) |
            cpxDiffer(&shape->next, image->common.surface + LINKS_AT, SURFACE_BYTES - LINKS_AT);
    } else {
        difference = CPX_DIFFER(image->common.mass, shape->body) |
                     CPX_DIFFER(image->common.surface, shape->sensor) |
                     geometryDiffers(shape, image);
    }
    return difference ? CPX_LOOK_CHANGED : tracked->isAsleep ? CPX_LOOK_SETTLED : CPX_LOOK_SAME;
}

/// The number of vertices, if the polygon needs a new block on the heap for them, or 0.
static int blockVertices(const cpxTarget *target) {
    if (target->place == CPX_PLACE_NONE ||
        typeOf((const cpxTracked *)target->entry) != CP_POLY_SHAPE)
        return 0;
    const int count = (int)((const Image *)target->image)->as.poly.count;
    return count > CP_POLY_SHAPE_INLINE_ALLOC &&
                   count != ((const cpPolyShape *)target->entry->object)->count
               ? count
               : 0;
}

static bool prepare(const cpxTarget *target) {
    cpxEngine *engine = ((cpxTracked *)target->entry)->engine;
    const int count = blockVertices(target);
    return !count || cpxPrepareBlock(&engine->planeBlocks, 2, planeBytes(count));
}

static void unload(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    if (tracked->isIndexed) cpxUnlinkShape(tracked);
}

static void loadPoly(const cpxTarget *target, cpPolyShape *poly) {
    const Image *image = target->image;
    const int count = (int)image->as.poly.count;
    if (count != poly->count) {
        if (poly->count > CP_POLY_SHAPE_INLINE_ALLOC) cpxFree(poly->planes);
        poly->planes = blockVertices(target)
                           ? cpxTakeBlock(&((cpxTracked *)target->entry)->engine->planeBlocks)
                           : poly->_planes;
        poly->count = count;
    }
    poly->r = image->as.poly.radius;
    memcpy(poly->planes + count, (const uint8_t *)image + PLANES_AT, planeBytes(count));
}

static void loadImage(const cpxTarget *target, cpShape *shape) {
    const cpxTracked *tracked = (const cpxTracked *)target->entry;
    const Image *image = target->image;
    const cpShapeFilter filter = shape->filter;
    memcpy((uint8_t *)shape + offsetof(cpShape, body), image->common.mass,
           tracked->isPart ? sizeof shape->body : MASS_BYTES);
    memcpy((uint8_t *)shape + offsetof(cpShape, sensor), image->common.surface, SURFACE_BYTES);
    if (tracked->isPart) shape->filter = filter;
    const cpShapeType type = typeOf(tracked);
    if (type == CP_CIRCLE_SHAPE) {
        ((cpCircleShape *)shape)->c = image->as.circle.centre;
        ((cpCircleShape *)shape)->r = image->as.circle.radius;
    } else if (type == CP_SEGMENT_SHAPE) {
        memcpy((uint8_t *)shape + offsetof(cpSegmentShape, a), image->as.segment.axis, AXIS_BYTES);
        memcpy((uint8_t *)shape + offsetof(cpSegmentShape, r), image->as.segment.ends, ENDS_BYTES);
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
