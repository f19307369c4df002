// The broadphase dressed as Chipmunk's two spatial indexes. Chipmunk's calls to them are also how
// the engine learns that a shape came, went, fell asleep or woke.
#include "internal.h"

typedef struct Index {
    cpSpatialIndex base;
    cpxEngine *engine;
    cpxSide side;
} Index;

static cpxEngine *engineOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->engine;
}

static cpxSide sideOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->side;
}

/// A restore needs no more: the broadphase never shrinks, and once held the frame's shapes.
bool cpxReserveShapes(cpxEngine *engine, size_t count) {
    return cpxBroadphaseReserve(&engine->phase, count) && cpxMapReserve(&engine->shapesById, count);
}

void cpxLinkShape(cpxTracked *shape, cpxSide side) {
    cpxEngine *engine = shape->engine;
    cpShape *object = shape->entry.object;
    shape->as.shape.id = (uint32_t)object->hashid;
    shape->as.shape.proxy =
        cpxBroadphaseInsert(&engine->phase, object, shape->as.shape.id, side, shape->isPart);
    cpxMapPut(&engine->shapesById, shape->as.shape.id, object);
    shape->isIndexed = true;
    shape->isResting = side == CPX_SIDE_RESTING;
    cpxTracked *body = cpxEngineFind(engine, object->body);
    if (body) body->as.body.shapeCount++;
    cpxLedgerTouch(engine->ledger, &shape->entry);
    engine->isQuiet = false;
}

void cpxUnlinkShape(cpxTracked *shape) {
    cpxEngine *engine = shape->engine;
    cpxBroadphaseRemove(&engine->phase, shape->as.shape.proxy);
    cpxMapRemove(&engine->shapesById, shape->as.shape.id);
    cpxWithdrawStatic(shape);
    shape->isIndexed = shape->isResting = false;
    engine->isQuiet = false;
    cpxTracked *body = cpxEngineFind(engine, ((cpShape *)shape->entry.object)->body);
    if (!body || !body->as.body.shapeCount || --body->as.body.shapeCount) return;
    if (body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(CPX_OBJECT_BODY, body->entry.object, CPX_TAG_IN_PLAY);
    if (!body->isMissing && (body->entry.place == CPX_PLACE_IN_PLAY || body->isRogue))
        cpxSetExpected(body, true);
}

void cpxShapeEntered(cpxEngine *engine, cpShape *shape, cpxSide side) {
    // cpSpaceAddShape sets the shape's space afterwards, so one that has it is only changing sides.
    const bool isMove = shape->space == engine->space;
    cpxTracked *known = cpxEngineIdentify(engine, CPX_OBJECT_SHAPE, shape);
    if (known && known->isMissing && (!isMove || known->as.shape.id != (uint32_t)shape->hashid))
        cpxLose(known);
    cpxTracked *body = shape->body == engine->pretender ? cpxEngineFind(engine, shape->body)
                                                        : cpxTrackRogue(engine, shape->body);
    const bool hasRoom = body && cpxReserveShapes(engine, engine->shapesById.count + 1);
    cpxTracked *tracked = hasRoom ? cpxEngineTrack(engine, CPX_OBJECT_SHAPE, shape) : NULL;
    if (!tracked) {
        engine->isStarved = engine->needsFullCensus = true;
        return;
    }
    // Ids are 32 bits here, and a long game's counter comes round to the oldest shapes again.
    while ((uint32_t)shape->hashid == UINT32_MAX ||
           cpxMapGet(&engine->shapesById, (uint32_t)shape->hashid)) {
        shape->hashid = engine->space->shapeIDCounter++;
    }
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag(CPX_OBJECT_SHAPE, shape, CPX_TAG_IN_PLAY);
    cpxLinkShape(tracked, side);
    if (isMove) cpxStir(body);
}

static void shapeLeft(cpxEngine *engine, const cpShape *shape) {
    cpxTracked *tracked = cpxEngineFind(engine, shape);
    if (!tracked || !tracked->isIndexed) return;
    cpxUnlinkShape(tracked);
    cpxSetMissing(tracked, true);
}

void cpxReindexBody(cpxEngine *engine, cpBody *body) {
    const cpxSide side = cpxIsResting(body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE;
    CP_BODY_FOREACH_SHAPE(body, shape) {
        cpxTracked *tracked = cpxEngineFind(engine, shape);
        if (!tracked || !tracked->isIndexed) continue;
        cpShapeCacheBB(shape);
        if (engine->phase.proxies.items[tracked->as.shape.proxy].side == side) {
            cpxLedgerTouch(engine->ledger, &tracked->entry);
            cpxBroadphaseUpdate(&engine->phase, tracked->as.shape.proxy);
        } else {
            cpxUnlinkShape(tracked);
            cpxLinkShape(tracked, side);
        }
    }
}

void cpxEngineRefreshShapes(cpxEngine *engine) {
    cpxBroadphase *phase = &engine->phase;
    const cpxKeyedArray *awake = &phase->members[CPX_SIDE_AWAKE];
    for (size_t i = 0; i < awake->count; i++) {
        const uint32_t proxy = awake->items[i].as.index[0];
        cpShape *shape = phase->proxies.items[proxy].shape;
        phase->bounds.items[proxy] = shape->bb =
            shape->klass->cacheData(shape, shape->body->transform);
    }
    phase->isLoose = true;
}

/// cpSpaceUseSpatialHash has copied the shapes out. They are missing until cpxEngineAttach.
static void indexDestroy(cpSpatialIndex *index) {
    cpxEngine *engine = engineOf(index);
    const cpxKeyedArray *members = &engine->phase.members[sideOf(index)];
    engine->isAttached = false;
    while (members->count)
        shapeLeft(engine, engine->phase.proxies.items[members->items[0].as.index[0]].shape);
}

static int indexCount(cpSpatialIndex *index) {
    return (int)engineOf(index)->phase.members[sideOf(index)].count;
}

static void indexEach(cpSpatialIndex *index, cpSpatialIndexIteratorFunc func, void *data) {
    cpxEngine *engine = engineOf(index);
    cpxBroadphase *phase = &engine->phase;
    // cpSpaceEachShape passes a context. cpSpaceStep passes none, and only wants its shapes
    // updated.
    if (engine->isSolving && !data) {
        cpxEngineRefreshShapes(engine);
        return;
    }
    cpxBroadphaseSortMembers(phase, sideOf(index));
    const cpxKeyedArray *members = &phase->members[sideOf(index)];
    for (size_t i = 0; i < members->count; i++)
        func(phase->proxies.items[members->items[i].as.index[0]].shape, data);
}

static cpBool indexContains(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    const cpxEngine *engine = engineOf(index);
    const cpxTracked *tracked = cpxEngineFind(engine, shape);
    return tracked && tracked->isIndexed &&
           engine->phase.proxies.items[tracked->as.shape.proxy].side == sideOf(index);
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
    cpxEngine *engine = engineOf(index);
    if (indexContains(index, shape, id))
        cpxBroadphaseUpdate(&engine->phase, cpxEngineFind(engine, shape)->as.shape.proxy);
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

bool cpxSpaceHasWorld(const cpSpace *space) {
    return space->dynamicShapes->klass == &indexClass;
}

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

bool cpxEngineAttach(cpxEngine *engine) {
    // A query may be walking the other index.
    if (engine->isAttached || engine->space->locked) return true;
    Index *resting = cpxAllocate(1, sizeof *resting), *awake = cpxAllocate(1, sizeof *awake);
    if (resting && awake) {
        *resting = (Index){{&indexClass, boundsOf, NULL, &awake->base}, engine, CPX_SIDE_RESTING};
        *awake = (Index){{&indexClass, boundsOf, &resting->base, NULL}, engine, CPX_SIDE_AWAKE};
        moveShapes(engine->space, &resting->base, &awake->base);
        engine->isAttached =
            indexCount(&resting->base) == cpSpatialIndexCount(engine->space->staticShapes) &&
            indexCount(&awake->base) == cpSpatialIndexCount(engine->space->dynamicShapes);
        if (!engine->isAttached) {
            indexDestroy(&resting->base);
            indexDestroy(&awake->base);
        }
    }
    if (!engine->isAttached) {
        cpxFree(resting);
        cpxFree(awake);
        return false;
    }
    replaceIndexes(engine->space, &resting->base, &awake->base);
    engine->needsFullCensus = true;
    return true;
}

void cpxDetachIndex(cpxEngine *engine) {
    if (!engine->isAttached) return;
    cpSpatialIndex *resting = cpBBTreeNew(boundsOf, NULL), *awake = cpBBTreeNew(boundsOf, resting);
    cpBBTreeSetVelocityFunc(awake, velocityOf);
    moveShapes(engine->space, resting, awake);
    replaceIndexes(engine->space, resting, awake);
}
