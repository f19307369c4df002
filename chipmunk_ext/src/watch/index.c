// The broadphase dressed as Chipmunk's two spatial indexes. Chipmunk's calls to them are also how
// the watch learns that a shape came, went, fell asleep or woke.
#include "internal.h"

typedef struct Index {
    cpSpatialIndex base;
    cpxWatch *watch;
    cpxSide side;
} Index;

static cpxWatch *engineOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->watch;
}

static cpxSide sideOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->side;
}

/// A restore needs no more: the broadphase never shrinks, and once held the frame's shapes.
bool cpxReserveShapes(cpxWatch *watch, size_t count) {
    return cpxBroadphaseReserve(&watch->phase, count) && cpxMapReserve(&watch->shapesById, count);
}

void cpxLinkShape(cpxTracked *shape, cpxSide side) {
    cpxWatch *watch = shape->watch;
    cpShape *object = shape->entry.object;
    shape->as.shape.id = (uint32_t)object->hashid;
    shape->as.shape.proxy =
        cpxBroadphaseInsert(&watch->phase, object, shape->as.shape.id, side, shape->isPart);
    cpxMapPut(&watch->shapesById, shape->as.shape.id, object);
    shape->isIndexed = true;
    shape->isResting = side == CPX_SIDE_RESTING;
    cpxTracked *body = cpxWatchFind(watch, object->body);
    if (body) body->as.body.shapeCount++;
    cpxLedgerTouch(watch->ledger, &shape->entry);
    watch->isQuiet = false;
}

void cpxUnlinkShape(cpxTracked *shape) {
    cpxWatch *watch = shape->watch;
    cpxBroadphaseRemove(&watch->phase, shape->as.shape.proxy);
    cpxMapRemove(&watch->shapesById, shape->as.shape.id);
    cpxWithdrawStatic(shape);
    shape->isIndexed = shape->isResting = false;
    watch->isQuiet = false;
    cpxTracked *body = cpxWatchFind(watch, ((cpShape *)shape->entry.object)->body);
    if (!body || !body->as.body.shapeCount || --body->as.body.shapeCount) return;
    if (body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(CPX_OBJECT_BODY, body->entry.object, CPX_TAG_IN_PLAY);
    if (!body->isMissing && (body->entry.place == CPX_PLACE_IN_PLAY || body->isRogue))
        cpxSetExpected(body, true);
}

void cpxShapeEntered(cpxWatch *watch, cpShape *shape, cpxSide side) {
    // cpSpaceAddShape sets the shape's space afterwards, so one that has it is only changing sides.
    const bool isMove = shape->space == watch->space;
    cpxTracked *known = cpxWatchIdentify(watch, CPX_OBJECT_SHAPE, shape);
    if (known && known->isMissing && (!isMove || known->as.shape.id != (uint32_t)shape->hashid))
        cpxLose(known);
    cpxTracked *body = shape->body == watch->pretender ? cpxWatchFind(watch, shape->body)
                                                       : cpxTrackRogue(watch, shape->body);
    const bool hasRoom = body && cpxReserveShapes(watch, watch->shapesById.count + 1);
    cpxTracked *tracked = hasRoom ? cpxWatchTrack(watch, CPX_OBJECT_SHAPE, shape) : NULL;
    if (!tracked) {
        watch->isStarved = watch->needsFullCensus = true;
        return;
    }
    // Ids are 32 bits here, and a long game's counter comes round to the oldest shapes again.
    while ((uint32_t)shape->hashid == UINT32_MAX ||
           cpxMapGet(&watch->shapesById, (uint32_t)shape->hashid)) {
        shape->hashid = watch->space->shapeIDCounter++;
    }
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag(CPX_OBJECT_SHAPE, shape, CPX_TAG_IN_PLAY);
    cpxLinkShape(tracked, side);
    if (isMove) cpxStir(body);
}

static void shapeLeft(cpxWatch *watch, const cpShape *shape) {
    cpxTracked *tracked = cpxWatchFind(watch, shape);
    if (!tracked || !tracked->isIndexed) return;
    cpxUnlinkShape(tracked);
    cpxSetMissing(tracked, true);
}

void cpxReindexBody(cpxWatch *watch, cpBody *body) {
    const cpxSide side = cpxIsResting(body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE;
    CP_BODY_FOREACH_SHAPE(body, shape) {
        cpxTracked *tracked = cpxWatchFind(watch, shape);
        if (!tracked || !tracked->isIndexed) continue;
        cpShapeCacheBB(shape);
        if (watch->phase.proxies.items[tracked->as.shape.proxy].side == side) {
            cpxLedgerTouch(watch->ledger, &tracked->entry);
            cpxBroadphaseUpdate(&watch->phase, tracked->as.shape.proxy);
        } else {
            cpxUnlinkShape(tracked);
            cpxLinkShape(tracked, side);
        }
    }
}

void cpxWatchRefreshShapes(cpxWatch *watch) {
    cpxBroadphase *phase = &watch->phase;
    const cpxKeyedArray *awake = &phase->members[CPX_SIDE_AWAKE];
    for (size_t i = 0; i < awake->count; i++) {
        const uint32_t proxy = awake->items[i].as.index[0];
        cpShape *shape = phase->proxies.items[proxy].shape;
        phase->bounds.items[proxy] = shape->bb =
            shape->klass->cacheData(shape, shape->body->transform);
    }
    phase->isLoose = true;
}

/// cpSpaceUseSpatialHash has copied the shapes out. They are missing until cpxWatchAttach.
static void indexDestroy(cpSpatialIndex *index) {
    cpxWatch *watch = engineOf(index);
    const cpxKeyedArray *members = &watch->phase.members[sideOf(index)];
    watch->isAttached = false;
    while (members->count)
        shapeLeft(watch, watch->phase.proxies.items[members->items[0].as.index[0]].shape);
}

static int indexCount(cpSpatialIndex *index) {
    return (int)engineOf(index)->phase.members[sideOf(index)].count;
}

static void indexEach(cpSpatialIndex *index, cpSpatialIndexIteratorFunc func, void *data) {
    cpxWatch *watch = engineOf(index);
    cpxBroadphase *phase = &watch->phase;
    // cpSpaceEachShape passes a context. cpSpaceStep passes none, and only wants its shapes
    // updated.
    if (watch->isSolving && !data) {
        cpxWatchRefreshShapes(watch);
        return;
    }
    cpxBroadphaseSortMembers(phase, sideOf(index));
    const cpxKeyedArray *members = &phase->members[sideOf(index)];
    for (size_t i = 0; i < members->count; i++)
        func(phase->proxies.items[members->items[i].as.index[0]].shape, data);
}

static cpBool indexContains(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    const cpxWatch *watch = engineOf(index);
    const cpxTracked *tracked = cpxWatchFind(watch, shape);
    return tracked && tracked->isIndexed &&
           watch->phase.proxies.items[tracked->as.shape.proxy].side == sideOf(index);
}

static void indexInsert(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    cpxShapeEntered(engineOf(index), shape, sideOf(index));
}

static void indexRemove(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    shapeLeft(engineOf(index), shape);
}

static void indexReindex(cpSpatialIndex *index) {
    cpxBroadphase *phase = &engineOf(index)->phase;
    const cpxKeyedArray *members = &phase->members[sideOf(index)];
    for (size_t i = 0; i < members->count; i++)
        cpxBroadphaseUpdate(phase, members->items[i].as.index[0]);
}

static void indexReindexObject(cpSpatialIndex *index, void *shape, cpHashValue id) {
    cpxWatch *watch = engineOf(index);
    if (indexContains(index, shape, id))
        cpxBroadphaseUpdate(&watch->phase, cpxWatchFind(watch, shape)->as.shape.proxy);
}

static void indexReindexQuery(cpSpatialIndex *index, cpSpatialIndexQueryFunc func, void *space) {
    (void)space;
    cpxCollide(engineOf(index), func);
}

static void indexQuery(cpSpatialIndex *index, void *subject, cpBB bounds,
                       cpSpatialIndexQueryFunc func, void *data) {
    cpxBroadphaseQuery(&engineOf(index)->phase, sideOf(index), bounds, func, subject, data);
}

/// Chipmunk does not tell its index how thick a ray is, and its own tree finds grazed shapes only
/// by the luck of its fat boxes. The context that it passes begins with the ray's ends and radius.
static cpFloat radiusOf(const void *context, cpVect start, cpVect end) {
    const cpVect *ends = context;
    if (!ends || !cpveql(ends[0], start) || !cpveql(ends[1], end)) return 0;
    return cpfmax(*(const cpFloat *)&ends[2], 0);
}

static void indexSegmentQuery(cpSpatialIndex *index, void *subject, cpVect start, cpVect end,
                              cpFloat exit, cpSpatialIndexSegmentQueryFunc func, void *data) {
    const cpxRay ray = {start, end, radiusOf(subject, start, end), exit};
    cpxBroadphaseCast(&engineOf(index)->phase, sideOf(index), ray, func, subject, data);
}

/// Never written; Chipmunk's pointer to it just lacks the const.
static cpSpatialIndexClass indexClass = {indexDestroy,  indexCount,         indexEach,
                                         indexContains, indexInsert,        indexRemove,
                                         indexReindex,  indexReindexObject, indexReindexQuery,
                                         indexQuery,    indexSegmentQuery};

static void copyShape(void *shape, void *index) {
    cpSpatialIndexInsert(index, shape, ((const cpShape *)shape)->hashid);
}

static void moveShapes(cpSpace *space, cpSpatialIndex *resting, cpSpatialIndex *awake) {
    cpSpatialIndexEach(space->staticShapes, copyShape, resting);
    cpSpatialIndexEach(space->dynamicShapes, copyShape, awake);
}

static void replaceIndexes(cpSpace *space, cpSpatialIndex *resting, cpSpatialIndex *awake) {
    cpSpatialIndexFree(space->staticShapes);
    cpSpatialIndexFree(space->dynamicShapes);
    space->staticShapes = resting;
    space->dynamicShapes = awake;
}

static cpBB boundsOf(void *shape) {
    return cpShapeGetBB(shape);
}

static cpVect velocityOf(void *shape) {
    return ((const cpShape *)shape)->body->v;
}

bool cpxWatchAttach(cpxWatch *watch) {
    // A query may be walking the other index.
    if (watch->isAttached || watch->space->locked) return true;
    Index *resting = cpxAllocate(1, sizeof *resting), *awake = cpxAllocate(1, sizeof *awake);
    if (resting && awake) {
        *resting = (Index){{&indexClass, boundsOf, NULL, &awake->base}, watch, CPX_SIDE_RESTING};
        *awake = (Index){{&indexClass, boundsOf, &resting->base, NULL}, watch, CPX_SIDE_AWAKE};
        moveShapes(watch->space, &resting->base, &awake->base);
        watch->isAttached =
            indexCount(&resting->base) == cpSpatialIndexCount(watch->space->staticShapes) &&
            indexCount(&awake->base) == cpSpatialIndexCount(watch->space->dynamicShapes);
        if (!watch->isAttached) {
            indexDestroy(&resting->base);
            indexDestroy(&awake->base);
        }
    }
    if (!watch->isAttached) {
        cpxFree(resting);
        cpxFree(awake);
        return false;
    }
    replaceIndexes(watch->space, &resting->base, &awake->base);
    watch->needsFullCensus = true;
    return true;
}

void cpxDetachIndex(cpxWatch *watch) {
    if (!watch->isAttached) return;
    cpSpatialIndex *resting = cpBBTreeNew(boundsOf, NULL), *awake = cpBBTreeNew(boundsOf, resting);
    cpBBTreeSetVelocityFunc(awake, velocityOf);
    moveShapes(watch->space, resting, awake);
    replaceIndexes(watch->space, resting, awake);
}
