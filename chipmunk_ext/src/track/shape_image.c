// A shape's ledger entry.
#include "internal.h"

/// CP_NUM_SHAPES if only its surface is recorded.
static cpShapeType typeOf(const cpxTracked *tracked) {
    return tracked->isPart || tracked->isCustom
               ? CP_NUM_SHAPES
               : ((const cpShape *)tracked->entry.object)->klass->type;
}

static cpShapeType classOf(const cpxTracker *tracker, const cpShape *shape) {
    return cpxIsStockShape(&tracker->physics.chipmunk, shape) ? shape->klass->type : CP_NUM_SHAPES;
}

static cpxFields geometryOf(cpShapeType type) {
    if (type == CP_CIRCLE_SHAPE) return CPX_FIELDS(cpxCircleGeometry);
    return type == CP_SEGMENT_SHAPE ? CPX_FIELDS(cpxSegmentGeometry)
                                    : CPX_FIELDS(cpxPolygonGeometry);
}

static size_t faceBytes(cpShapeType type, const cpShape *shape) {
    return type == CP_POLY_SHAPE
               ? (size_t)((const cpPolyShape *)shape)->count * sizeof(struct cpSplittingPlane)
               : 0;
}

static size_t imageSize(cpShapeType type, const cpShape *shape) {
    const size_t surface = 1 + cpxFieldsSize(CPX_FIELDS(cpxShapeSurface));
    if (type == CP_NUM_SHAPES) return cpxPadded(surface);
    return cpxPadded(surface + cpxFieldsSize(CPX_FIELDS(cpxShapeSubstance)) +
                     cpxFieldsSize(geometryOf(type)) + faceBytes(type, shape));
}

size_t cpxShapeImageSize(const cpxTracker *tracker, const cpShape *shape) {
    return imageSize(classOf(tracker, shape), shape);
}

size_t cpxShapeHeapSize(const cpxTracker *tracker, const cpShape *shape) {
    const size_t sizes[] = {sizeof(cpCircleShape), sizeof(cpSegmentShape), sizeof(cpPolyShape),
                            sizeof(cpShape)};
    const cpShapeType type = classOf(tracker, shape);
    const size_t faces = 2 * faceBytes(type, shape);
    return sizes[type] + (faces > sizeof(((cpPolyShape *)NULL)->_planes) ? faces : 0);
}

static bool captureShape(const cpxEntry *entry, cpxBytes *images) {
    const cpShape *shape = entry->object;
    const cpShapeType type = typeOf((const cpxTracked *)entry);
    const size_t size = imageSize(type, shape);
    uint8_t *out = cpxBytesRoom(images, size);
    if (!out) return false;
    images->count += size;
    memset(out, 0, size);
    *out++ = ((const cpxTracked *)entry)->isHashedWhenOut;
    out = cpxSaveFields(CPX_FIELDS(cpxShapeSurface), shape, out);
    if (type == CP_NUM_SHAPES) return true;
    out = cpxSaveFields(CPX_FIELDS(cpxShapeSubstance), shape, out);
    out = cpxSaveFields(geometryOf(type), shape, out);
    if (type == CP_POLY_SHAPE) memcpy(out, cpxLocalFaces(entry->object), faceBytes(type, shape));
    return true;
}

static bool isSealed(const cpxTracked *shape) {
    const cpxTracked *body = cpxTrackerFind(shape->tracker, ((cpShape *)shape->entry.object)->body);
    return body && body->isSealed;
}

static cpxComparison compareShape(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpShape *shape = entry->object;
    const uint8_t *image = cpxShapeFieldsIn(entry->image);
    if (*(const uint8_t *)entry->image != tracked->isHashedWhenOut) return CPX_CHANGED;
    if (tracked->isPart || tracked->isCustom) {
        if (cpxFieldsDiffer(CPX_FIELDS(cpxShapeSurface), shape, &image)) return CPX_CHANGED;
        const bool isStopped = tracked->isPart && tracked->isIndexed && cpxIsStatic(shape->body);
        return isStopped && isSealed(tracked) ? CPX_SAME_UNTIL_MARKED : CPX_SAME_FOR_NOW;
    }
    if (cpxShapeDiffers(shape, image)) return CPX_CHANGED;
    if (!tracked->isIndexed || !cpxIsResting(shape->body)) return CPX_SAME_FOR_NOW;
    if (shape->body->sleeping.root) return CPX_SAME_UNTIL_MARKED;
    return isSealed(tracked) || cpxFileStatic(cpxTrackerFind(tracked->tracker, shape))
               ? CPX_SAME_UNTIL_MARKED
               : CPX_SAME_FOR_NOW;
}

/// The number of vertices in the target's image of a polygon.
static int vertexCount(const cpxTarget *target) {
    cpPolyShape polygon;
    cpxLoadFields(CPX_FIELDS(cpxPolygonGeometry), &polygon,
                  cpxShapeFieldsIn(target->image) + cpxFieldsSize(CPX_FIELDS(cpxShapeSurface)) +
                      cpxFieldsSize(CPX_FIELDS(cpxShapeSubstance)));
    return polygon.count;
}

static bool needsBlock(const cpxTarget *target) {
    return target->place != CPX_PLACE_NONE &&
           typeOf((const cpxTracked *)target->entry) == CP_POLY_SHAPE &&
           vertexCount(target) > CP_POLY_SHAPE_INLINE_ALLOC &&
           vertexCount(target) != ((const cpPolyShape *)target->entry->object)->count;
}

static bool prepareShape(const cpxTarget *target) {
    if (!needsBlock(target)) return true;
    cpxTracker *tracker = ((cpxTracked *)target->entry)->tracker;
    size_t size = 2 * (size_t)vertexCount(target) * sizeof(struct cpSplittingPlane);
    return cpxPrepareBlock(&tracker->faceBlocks,
                           cpxChipmunkAllocate(&tracker->physics.chipmunk, &size));
}

/// Whether it is in the space on both sides of the restore, and has not left in between.
static bool stays(const cpxTarget *target, const cpShape *shape) {
    if (target->place != CPX_PLACE_IN_PLAY) return false;
    cpShape then;
    cpxLoadFields(CPX_FIELDS(cpxShapeSurface), &then, cpxShapeFieldsIn(target->image));
    return then.hashid == shape->hashid && then.body == shape->body;
}

static void withdrawShape(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    cpxPhysics *physics = &tracked->tracker->physics;
    if (!tracked->isIndexed) return;
    cpxWithdrawStatic(tracked);
    if (stays(target, tracked->entry.object)) return;
    const cpxProxy *proxy = &physics->phase->proxies.items[tracked->as.shape.proxy];
    while (proxy->pairs) cpxPairRelease(&physics->pairs, proxy->pairs);
    cpxUnlinkShape(tracked->entry.object);
    cpxUnindexShape(tracked);
}

static void resizePolygon(const cpxTarget *target, cpPolyShape *polygon) {
    if (vertexCount(target) == polygon->count) return;
    if (polygon->count > CP_POLY_SHAPE_INLINE_ALLOC) cpxChipmunkFree(polygon->planes);
    polygon->planes = needsBlock(target)
                          ? cpxTakeBlock(&((cpxTracked *)target->entry)->tracker->faceBlocks)
                          : polygon->_planes;
}

static void applyImage(const cpxTarget *target, cpShape *shape) {
    const cpShapeType type = typeOf((const cpxTracked *)target->entry);
    const uint8_t *in =
        cpxLoadFields(CPX_FIELDS(cpxShapeSurface), shape, cpxShapeFieldsIn(target->image));
    if (type == CP_NUM_SHAPES) return;
    if (type == CP_POLY_SHAPE) resizePolygon(target, (cpPolyShape *)shape);
    in = cpxLoadFields(CPX_FIELDS(cpxShapeSubstance), shape, in);
    in = cpxLoadFields(geometryOf(type), shape, in);
    if (type == CP_POLY_SHAPE)
        memcpy(cpxLocalFaces((cpPolyShape *)shape), in, faceBytes(type, shape));
}

/// One that comes back goes on its body's list, and into the broadphase, once the body is in place.
static void applyShape(const cpxTarget *target) {
    cpShape *shape = target->entry->object;
    ((cpxTracked *)target->entry)->isHashedWhenOut =
        target->place != CPX_PLACE_NONE && *(const uint8_t *)target->image;
    if (target->place == CPX_PLACE_NONE) {
        cpxRestoreFirstState(target);
        shape->hashid = 0;
    } else {
        applyImage(target, shape);
    }
    shape->space = cpxRestorePlace(target, 0);
    cpxSetTag(((const cpxTracked *)target->entry)->tracker, CPX_OBJECT_SHAPE, shape,
              shape->space ? CPX_TAG_IN_PLAY : CPX_TAG_KEPT);
}

const cpxEntryClass cpxShapeEntry = {.rank = CPX_RANK_ATTACHMENT,
                                     .compare = compareShape,
                                     .capture = captureShape,
                                     .prepare = prepareShape,
                                     .withdraw = withdrawShape,
                                     .apply = applyShape,
                                     CPX_TRACKED_FUNCTIONS};
