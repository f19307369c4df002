// The broadphase, presented as Chipmunk's two spatial indexes. Chipmunk's calls to them are also
// how the tracker learns that a shape came, went, fell asleep or woke.
//
// They stay with the space when the world is freed, and then serve cpSpaceStep as any index would.
// Building Chipmunk's own tree instead would take memory that it cannot do without, and time that
// is quadratic for a level of tiles.
#include "internal.h"

/// What the two indexes and the tracker share. The last of them to go frees it.
struct cpxSharedPhase {
    cpxBroadphase phase;
    cpSpace *space;
    cpxTracker *tracker; ///< NULL once the world is gone.
    int users;
    bool hasMissed; ///< There was no memory to enter a shape.
};

typedef struct Index {
    cpSpatialIndex base;
    cpxSharedPhase *shared;
    cpxSide side;
} Index;

static cpxSide sideOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->side;
}

static cpxProxy *proxyOf(const cpxSharedPhase *shared, const cpShape *shape) {
    cpxProxy *proxy = cpxBroadphaseFind(&shared->phase, (uint32_t)shape->hashid);
    return proxy && proxy->shape == shape ? proxy : NULL;
}

// Ids are 32 bits here, and a long game's counter comes round to the oldest shapes again.
void cpxEnsureUniqueId(cpSpace *space, const cpxBroadphase *phase, cpShape *shape) {
    while ((uint32_t)shape->hashid == UINT32_MAX ||
           cpxBroadphaseFind(phase, (uint32_t)shape->hashid))
        shape->hashid = space->shapeIDCounter++;
}

static void enter(cpxSharedPhase *shared, cpShape *shape, cpxSide side) {
    if (shared->tracker) {
        shared->hasMissed |= !cpxShapeEntered(shared->tracker, shape, side);
    } else if (cpxBroadphaseReserve(&shared->phase, shared->phase.byId.count + 1)) {
        cpxEnsureUniqueId(shared->space, &shared->phase, shape);
        cpxBroadphaseInsert(&shared->phase, shape, (uint32_t)shape->hashid, side, CPX_LAYER_PLAIN);
    } else {
        shared->hasMissed = true;
    }
}

static void enterMissed(cpxSharedPhase *shared, const cpBody *first) {
    for (const cpBody *body = first; body; body = body->sleeping.next) {
        CP_BODY_FOREACH_SHAPE(body, shape) {
            if (shape->space == shared->space && !proxyOf(shared, shape))
                enter(shared, shape, cpxSideOf(body));
        }
    }
}

static cpxSharedPhase *sharedOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->shared;
}

/// For whatever reports shapes. While there is a world, its scan finds those that were missed.
static cpxBroadphase *wholePhaseOf(const cpSpatialIndex *index) {
    cpxSharedPhase *shared = sharedOf(index);
    if (shared->tracker || !shared->hasMissed || shared->space->locked > 1) return &shared->phase;
    shared->hasMissed = false;
    enterMissed(shared, shared->space->staticBody);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *bodies = cpxSpaceList(shared->space, list);
        for (int i = 0; list != CPX_LIST_JOINTS && i < bodies->num; i++)
            enterMissed(shared, bodies->arr[i]);
    }
    return &shared->phase;
}

static void releaseShared(cpxSharedPhase *shared) {
    CPX_ASSERT(shared->users > 0);
    if (--shared->users) return;
    cpxBroadphaseFree(&shared->phase);
    cpxFree(shared);
}

/// With a world, cpSpaceUseSpatialHash has copied the shapes out. They are missing until
/// cpxTrackerAttach.
static void indexDestroy(cpSpatialIndex *index) {
    cpxSharedPhase *shared = sharedOf(index);
    const cpxKeyedArray *members = &shared->phase.members[sideOf(index)];
    if (shared->tracker) {
        shared->tracker->isAttached = false;
        shared->tracker->physics.pairs.isOutOfSync = true;
        while (members->count)
            cpxShapeLeft(shared->tracker,
                         shared->phase.proxies.items[members->items[0].as.index[0]].shape);
    }
    releaseShared(shared);
}

/// Bracket a walk of the broadphase that calls the game, whose setters must not rearrange it.
static void beginWalk(const cpSpatialIndex *index) {
    cpxTracker *tracker = sharedOf(index)->tracker;
    if (tracker) tracker->queryDepth++;
}

static void endWalk(const cpSpatialIndex *index) {
    cpxTracker *tracker = sharedOf(index)->tracker;
    if (tracker && !--tracker->queryDepth) cpxReindexMoved(tracker);
}

static int indexCount(cpSpatialIndex *index) {
    return (int)sharedOf(index)->phase.members[sideOf(index)].count;
}

static void indexEach(cpSpatialIndex *index, cpSpatialIndexIteratorFunc func, void *data) {
    cpxBroadphase *phase = wholePhaseOf(index);
    cpxBroadphaseSortMembers(phase, sideOf(index));
    const cpxKeyedArray *members = &phase->members[sideOf(index)];
    beginWalk(index);
    for (size_t i = 0; i < members->count; i++)
        func(phase->proxies.items[members->items[i].as.index[0]].shape, data);
    endWalk(index);
}

static cpBool indexContains(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    const cpxProxy *proxy = proxyOf(sharedOf(index), shape);
    return proxy && proxy->side == sideOf(index);
}

static void indexInsert(cpSpatialIndex *index, void *object, cpHashValue id) {
    (void)id;
    cpxSharedPhase *shared = sharedOf(index);
    cpShape *shape = object;
    const cpxProxy *proxy = proxyOf(shared, shape);
    if (!proxy) {
        enter(shared, shape, sideOf(index));
        return;
    }
    // At rest its geometry is not cached again, and a restore would find it as the pose gives it.
    if (sideOf(index) == CPX_SIDE_RESTING) cpShapeCacheBB(shape);
    cpxBroadphaseSetSide(&shared->phase, cpxProxyIndex(&shared->phase, proxy), sideOf(index));
    if (shared->tracker) cpxShapeChangedSides(shared->tracker, shape);
}

static void indexRemove(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    cpxSharedPhase *shared = sharedOf(index);
    const cpxProxy *proxy = proxyOf(shared, shape);
    // One that is still on its body is only changing sides, and the other index gets it next.
    if (!proxy || cpShapeActive(shape)) return;
    if (shared->tracker) {
        cpxShapeLeft(shared->tracker, shape);
    } else {
        cpxBroadphaseRemove(&shared->phase, cpxProxyIndex(&shared->phase, proxy));
    }
}

static void reindex(cpxSharedPhase *shared, uint32_t proxy) {
    const cpxProxy *moved = &shared->phase.proxies.items[proxy];
    cpxBroadphaseUpdate(&shared->phase, proxy);
    if (shared->tracker && moved->side == CPX_SIDE_RESTING)
        cpxShapeWasReindexed(shared->tracker, moved->shape);
}

static void indexReindex(cpSpatialIndex *index) {
    const cpxKeyedArray *members = &sharedOf(index)->phase.members[sideOf(index)];
    for (size_t i = 0; i < members->count; i++)
        reindex(sharedOf(index), members->items[i].as.index[0]);
}

static void indexReindexObject(cpSpatialIndex *index, void *shape, cpHashValue id) {
    cpxSharedPhase *shared = sharedOf(index);
    if (indexContains(index, shape, id))
        reindex(shared, cpxProxyIndex(&shared->phase, proxyOf(shared, shape)));
}

typedef struct Collider {
    const cpxBroadphase *phase;
    cpSpatialIndexQueryFunc func;
    void *data;
} Collider;

static void collideOverlaps(void *context, const cpxKeyed *overlaps, size_t count) {
    const Collider *collider = context;
    for (size_t i = 0; i < count; i++) {
        const cpxProxy *proxies = collider->phase->proxies.items;
        collider->func(proxies[overlaps[i].as.index[0]].shape,
                       proxies[overlaps[i].as.index[1]].shape, 0, collider->data);
    }
}

/// Only a plain cpSpaceStep calls this.
static void indexReindexQuery(cpSpatialIndex *index, cpSpatialIndexQueryFunc func, void *data) {
    cpxBroadphase *phase = wholePhaseOf(index);
    cpxTracker *tracker = sharedOf(index)->tracker;
    if (tracker) tracker->physics.pairs.isOutOfSync = true;
    indexReindex(index);
    cpxBroadphaseFindPairs(phase);
    beginWalk(index);
    cpxBroadphaseEachOverlap(phase, collideOverlaps, &(Collider){phase, func, data});
    endWalk(index);
}

static void indexQuery(cpSpatialIndex *index, void *subject, cpBB bounds,
                       cpSpatialIndexQueryFunc func, void *data) {
    const cpxTracker *tracker = sharedOf(index)->tracker;
    cpxShapeQuery query = {tracker ? &tracker->physics : NULL, data};
    if (tracker && query.physics->partOwner && func == query.physics->chipmunk.shapeQueryFunc) {
        func = cpxVisitInShapeQuery;
        data = &query;
    }
    beginWalk(index);
    cpxBroadphaseQuery(wholePhaseOf(index), sideOf(index), bounds, func, subject, data);
    endWalk(index);
}

/// Chipmunk does not tell its index how thick a ray is, and its own tree finds grazed shapes only
/// by the luck of its fat boxes. The context that it passes begins with the ray's ends and radius.
static cpFloat radiusOfRay(const void *context, cpVect start, cpVect end) {
    const cpVect *ends = context;
    if (!ends || !cpveql(ends[0], start) || !cpveql(ends[1], end)) return 0;
    return cpfmax(*(const cpFloat *)&ends[2], 0);
}

static void indexSegmentQuery(cpSpatialIndex *index, void *subject, cpVect start, cpVect end,
                              cpFloat exit, cpSpatialIndexSegmentQueryFunc func, void *data) {
    const cpxRay ray = {start, end, radiusOfRay(subject, start, end), exit};
    beginWalk(index);
    cpxBroadphaseCast(wholePhaseOf(index), sideOf(index), ray, func, subject, data);
    endWalk(index);
}

/// Never written; Chipmunk's pointer to it just lacks the const.
static cpSpatialIndexClass indexClass = {indexDestroy,  indexCount,         indexEach,
                                         indexContains, indexInsert,        indexRemove,
                                         indexReindex,  indexReindexObject, indexReindexQuery,
                                         indexQuery,    indexSegmentQuery};

static cpBB boundsOf(void *shape) {
    return cpShapeGetBB(shape);
}

static void copyShape(void *shape, void *index) {
    indexInsert(index, shape, 0);
}

/// A copy of `former`, or NULL if memory ran out.
static cpSpatialIndex *newIndex(const cpxTracker *tracker, cpxSide side, cpSpatialIndex *former) {
    size_t size = sizeof(Index);
    Index *index = cpxChipmunkAllocate(&tracker->physics.chipmunk, &size);
    if (!index) return NULL;
    *index = (Index){{&indexClass, boundsOf, NULL, NULL}, tracker->shared, side};
    tracker->shared->users++;
    cpSpatialIndexEach(former, copyShape, index);
    if (indexCount(&index->base) == cpSpatialIndexCount(former)) return &index->base;
    cpSpatialIndexFree(&index->base);
    return NULL;
}

static bool replaceIndexes(cpxTracker *tracker) {
    cpSpace *space = tracker->space;
    cpSpatialIndex *resting = newIndex(tracker, CPX_SIDE_RESTING, space->staticShapes);
    cpSpatialIndex *awake =
        resting ? newIndex(tracker, CPX_SIDE_AWAKE, space->dynamicShapes) : NULL;
    if (!awake) {
        cpSpatialIndexFree(resting);
        return false;
    }
    cpSpatialIndexFree(space->staticShapes);
    cpSpatialIndexFree(space->dynamicShapes);
    space->staticShapes = awake->staticIndex = resting;
    space->dynamicShapes = resting->dynamicIndex = awake;
    return tracker->isAttached = true;
}

bool cpxTrackerAttach(cpxTracker *tracker) {
    // While it is locked, a query may be walking the other index, or Chipmunk its arbiters.
    if (!tracker->physics.pairs.isOutOfSync || tracker->space->locked) return true;
    tracker->needsFullScan = true;
    return (tracker->isAttached || replaceIndexes(tracker)) &&
           cpxPairsCatchUp(&tracker->physics.pairs);
}

bool cpxNewBroadphase(cpxTracker *tracker) {
    enum { STEPS_OF_LOOK_AHEAD = 20 };
    cpxSharedPhase *shared = tracker->shared = cpxAllocate(1, sizeof *shared);
    if (!shared) return false;
    *shared = (cpxSharedPhase){.phase.lookAhead = STEPS_OF_LOOK_AHEAD * tracker->dt,
                               .space = tracker->space,
                               .tracker = tracker,
                               .users = 1};
    tracker->physics.phase = &shared->phase;
    return true;
}

void cpxLeaveBroadphase(cpxTracker *tracker) {
    tracker->shared->tracker = NULL;
    tracker->isAttached = false;
    releaseShared(tracker->shared);
}

// Shapes as they come, go and change sides.

void cpxIndexShape(cpxTracked *shape, cpxSide side) {
    CPX_ASSERT(shape->kind == CPX_OBJECT_SHAPE && !shape->isIndexed);
    cpxTracker *tracker = shape->tracker;
    cpShape *object = shape->entry.object;
    shape->as.shape.id = (uint32_t)object->hashid;
    shape->as.shape.proxy =
        cpxBroadphaseInsert(tracker->physics.phase, object, shape->as.shape.id, side,
                            shape->isPart ? CPX_LAYER_PARTS : CPX_LAYER_PLAIN);
    shape->isIndexed = true;
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
    tracker->isScanCurrent = false;
    cpxTracked *body = cpxTrackerFind(tracker, object->body);
    if (body && !body->as.body.shapeCount++ && body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(tracker, CPX_OBJECT_BODY, object->body, CPX_TAG_IN_PLAY);
}

void cpxUnindexShape(cpxTracked *shape) {
    CPX_ASSERT(shape->isIndexed);
    cpxTracker *tracker = shape->tracker;
    CPX_ASSERT(tracker->physics.pairs.isOutOfSync ||
               !tracker->physics.phase->proxies.items[shape->as.shape.proxy].pairs);
    cpxBroadphaseRemove(tracker->physics.phase, shape->as.shape.proxy);
    cpxWithdrawStatic(shape);
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
    shape->isIndexed = tracker->isScanCurrent = false;
    cpxTracked *body = cpxTrackerFind(tracker, ((cpShape *)shape->entry.object)->body);
    if (!body || !body->as.body.shapeCount || --body->as.body.shapeCount) return;
    // With no shape left on the body, the game could free it unannounced.
    if (body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(tracker, CPX_OBJECT_BODY, body->entry.object, CPX_TAG_IN_PLAY);
    if (body->isRogue && body->anchorsSleepers) tracker->needsFullScan = true;
    cpxMarkForScan(body);
}

bool cpxShapeEntered(cpxTracker *tracker, cpShape *shape, cpxSide side) {
    // cpSpaceAddShape sets the shape's space afterwards, so one that has it is not new.
    const bool isNew = shape->space != tracker->space;
    cpxTracked *known = cpxTrackerIdentify(tracker, CPX_OBJECT_SHAPE, shape);
    if (known && known->isMissing && (isNew || known->as.shape.id != (uint32_t)shape->hashid))
        cpxLose(known);
    cpxTracked *body = shape->body == tracker->bodyBeingAttached
                           ? cpxTrackerFind(tracker, shape->body)
                           : cpxTrackRogue(tracker, shape->body);
    cpxTracked *tracked = body ? cpxTrackerTrack(tracker, CPX_OBJECT_SHAPE, shape) : NULL;
    if (!tracked) {
        tracker->physics.isOutOfMemory = tracker->needsFullScan = true;
        return false;
    }
    cpxEnsureUniqueId(tracker->space, tracker->physics.phase, shape);
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag(tracker, CPX_OBJECT_SHAPE, shape, CPX_TAG_IN_PLAY);
    cpxIndexShape(tracked, side);
    if (!isNew) cpxMarkForScan(body);
    return true;
}

void cpxShapeLeft(cpxTracker *tracker, const cpShape *shape) {
    cpxTracked *tracked = cpxTrackerFind(tracker, shape);
    cpxPairsForget(&tracker->physics.pairs, tracked->as.shape.proxy);
    cpxUnindexShape(tracked);
    cpxSetMissing(tracked);
}

void cpxShapeWasReindexed(cpxTracker *tracker, const cpShape *shape) {
    cpxTracked *body = cpxTrackerFind(tracker, shape->body);
    cpxLedgerMarkDirty(tracker->ledger, &cpxTrackerFind(tracker, shape)->entry);
    if (body) cpxLedgerMarkDirty(tracker->ledger, &body->entry);
}

void cpxShapeChangedSides(cpxTracker *tracker, const cpShape *shape) {
    cpxTracked *tracked = cpxTrackerFind(tracker, shape),
               *body = cpxTrackerFind(tracker, shape->body);
    cpxWithdrawStatic(tracked);
    cpxLedgerMarkDirty(tracker->ledger, &tracked->entry);
    if (body) cpxMarkForScan(body);
    tracker->physics.pairs.hasSleepChanges = true;
}

void cpxReindexShape(cpxTracked *shape) {
    CPX_ASSERT(shape->isIndexed);
    cpxBroadphase *phase = shape->tracker->physics.phase;
    cpShape *object = shape->entry.object;
    const cpxSide side = cpxSideOf(object->body);
    cpShapeCacheBB(object);
    cpxLedgerMarkDirty(shape->tracker->ledger, &shape->entry);
    // A restore can turn a static body into a sleeping one, whose shapes stay on the same side.
    if (!cpxIsStatic(object->body)) cpxWithdrawStatic(shape);
    if (phase->proxies.items[shape->as.shape.proxy].side == side) {
        cpxBroadphaseUpdate(phase, shape->as.shape.proxy);
    } else {
        cpxBroadphaseSetSide(phase, shape->as.shape.proxy, side);
    }
}

void cpxReindexBody(cpxTracker *tracker, const cpBody *body) {
    CP_BODY_FOREACH_SHAPE(body, shape) {
        cpxTracked *tracked = cpxTrackerFind(tracker, shape);
        if (tracked && tracked->isIndexed) cpxReindexShape(tracked);
    }
}

void cpxTrackerReindexIfResting(cpxTracker *tracker, const cpShape *shape) {
    if (cpxIsResting(shape->body)) cpxReindexBody(tracker, shape->body);
}

// A body's list has the newest shape first, so its order follows from the ids and no image holds
// it. That also leaves alone the shapes that a static body has in another space.

static bool isOlder(const cpSpace *space, const cpShape *a, const cpShape *b) {
    const uint32_t next = (uint32_t)space->shapeIDCounter;
    return a->space == space && next - (uint32_t)a->hashid > next - (uint32_t)b->hashid;
}

/// The shape that `shape` goes after, or NULL for the head.
static cpShape *findPlace(const cpxTracker *tracker, const cpShape *shape) {
    enum { NEAR = 16 };
    cpShape *next = shape->body->shapeList, *previous = NULL;
    if (!next || isOlder(tracker->space, next, shape)) return NULL;
    // Among a level's tiles, one with nearly the same id saves the walk.
    for (uint32_t distance = 1; distance <= NEAR; distance++) {
        const cpxProxy *newer =
            cpxBroadphaseFind(tracker->physics.phase, (uint32_t)shape->hashid + distance);
        const cpxProxy *older =
            cpxBroadphaseFind(tracker->physics.phase, (uint32_t)shape->hashid - distance);
        if (newer && newer->shape->body == shape->body) return newer->shape;
        if (older && older->shape->body == shape->body) return older->shape->prev;
    }
    for (; next && !isOlder(tracker->space, next, shape); next = next->next) previous = next;
    return previous;
}

void cpxLinkShape(const cpxTracker *tracker, cpShape *shape) {
    cpShape **link = (shape->prev = findPlace(tracker, shape)) != NULL ? &shape->prev->next
                                                                       : &shape->body->shapeList;
    shape->next = *link;
    if (shape->next) shape->next->prev = shape;
    *link = shape;
}

void cpxUnlinkShape(cpShape *shape) {
    CPX_ASSERT(shape->prev ? shape->prev->next == shape : shape->body->shapeList == shape);
    *(shape->prev ? &shape->prev->next : &shape->body->shapeList) = shape->next;
    if (shape->next) shape->next->prev = shape->prev;
    shape->next = shape->prev = NULL;
}
