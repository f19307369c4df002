// The broadphase dressed as Chipmunk's two spatial indexes. Chipmunk's calls to them are also how
// the tracker learns that a shape came, went, fell asleep or woke.
//
// They stay with the space when the world is freed, and then serve cpSpaceStep as any index would.
// Building Chipmunk's own tree instead would take memory that it cannot do without, and time that
// is quadratic for a level of tiles.
#include "../physics/part_query.h"
#include "internal.h"

/// What the two indexes and the tracker share. The last of them to go frees it.
struct cpxShelf {
    cpxBroadphase phase;
    cpSpace *space;
    cpxTracker *tracker; ///< NULL once the world is gone.
    int users;
    bool hasMissed; ///< There was no memory to enter a shape.
};

typedef struct Index {
    cpSpatialIndex base;
    cpxShelf *shelf;
    cpxSide side;
} Index;

static cpxSide sideOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->side;
}

static cpxProxy *proxyOf(const cpxShelf *shelf, const cpShape *shape) {
    cpxProxy *proxy = cpxBroadphaseFind(&shelf->phase, (uint32_t)shape->hashid);
    return proxy && proxy->shape == shape ? proxy : NULL;
}

// Ids are 32 bits here, and a long game's counter comes round to the oldest shapes again.
void cpxEnsureUniqueId(cpSpace *space, const cpxBroadphase *phase, cpShape *shape) {
    while ((uint32_t)shape->hashid == UINT32_MAX ||
           cpxBroadphaseFind(phase, (uint32_t)shape->hashid))
        shape->hashid = space->shapeIDCounter++;
}

static void enter(cpxShelf *shelf, cpShape *shape, cpxSide side) {
    if (shelf->tracker) {
        shelf->hasMissed |= !cpxShapeEntered(shelf->tracker, shape, side);
    } else if (cpxBroadphaseReserve(&shelf->phase, shelf->phase.byId.count + 1)) {
        cpxEnsureUniqueId(shelf->space, &shelf->phase, shape);
        cpxBroadphaseInsert(&shelf->phase, shape, (uint32_t)shape->hashid, side, CPX_LAYER_PLAIN);
    } else {
        shelf->hasMissed = true;
    }
}

static void enterMissed(cpxShelf *shelf, const cpBody *first) {
    for (const cpBody *body = first; body; body = body->sleeping.next) {
        CP_BODY_FOREACH_SHAPE(body, shape) {
            if (shape->space == shelf->space && !proxyOf(shelf, shape))
                enter(shelf, shape, cpxSideOf(body));
        }
    }
}

static cpxShelf *shelfOf(const cpSpatialIndex *index) {
    return ((const Index *)index)->shelf;
}

/// For whatever reports shapes. While there is a world, its scan finds those that were missed.
static cpxBroadphase *wholePhaseOf(const cpSpatialIndex *index) {
    cpxShelf *shelf = shelfOf(index);
    if (shelf->tracker || !shelf->hasMissed || shelf->space->locked > 1) return &shelf->phase;
    shelf->hasMissed = false;
    enterMissed(shelf, shelf->space->staticBody);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *bodies = cpxSpaceList(shelf->space, list);
        for (int i = 0; list != CPX_LIST_JOINTS && i < bodies->num; i++)
            enterMissed(shelf, bodies->arr[i]);
    }
    return &shelf->phase;
}

static void releaseShelf(cpxShelf *shelf) {
    if (--shelf->users) return;
    cpxBroadphaseFree(&shelf->phase);
    cpxFree(shelf);
}

/// With a world, cpSpaceUseSpatialHash has copied the shapes out. They are missing until
/// cpxTrackerAttach.
static void indexDestroy(cpSpatialIndex *index) {
    cpxShelf *shelf = shelfOf(index);
    const cpxKeyedArray *members = &shelf->phase.members[sideOf(index)];
    if (shelf->tracker) {
        shelf->tracker->isAttached = false;
        shelf->tracker->physics.pairs.isOutOfSync = true;
        while (members->count)
            cpxShapeLeft(shelf->tracker,
                         shelf->phase.proxies.items[members->items[0].as.index[0]].shape);
    }
    releaseShelf(shelf);
}

static int indexCount(cpSpatialIndex *index) {
    return (int)shelfOf(index)->phase.members[sideOf(index)].count;
}

static void indexEach(cpSpatialIndex *index, cpSpatialIndexIteratorFunc func, void *data) {
    cpxBroadphase *phase = wholePhaseOf(index);
    cpxBroadphaseSortMembers(phase, sideOf(index));
    const cpxKeyedArray *members = &phase->members[sideOf(index)];
    for (size_t i = 0; i < members->count; i++)
        func(phase->proxies.items[members->items[i].as.index[0]].shape, data);
}

static cpBool indexContains(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    const cpxProxy *proxy = proxyOf(shelfOf(index), shape);
    return proxy && proxy->side == sideOf(index);
}

static void indexInsert(cpSpatialIndex *index, void *object, cpHashValue id) {
    (void)id;
    cpxShelf *shelf = shelfOf(index);
    cpShape *shape = object;
    const cpxProxy *proxy = proxyOf(shelf, shape);
    if (!proxy) {
        enter(shelf, shape, sideOf(index));
        return;
    }
    // At rest its geometry is not cached again, and a restore would find it as the pose gives it.
    if (sideOf(index) == CPX_SIDE_RESTING) cpShapeCacheBB(shape);
    cpxBroadphaseSetSide(&shelf->phase, cpxProxyIndex(&shelf->phase, proxy), sideOf(index));
    if (shelf->tracker) cpxShapeChangedSides(shelf->tracker, shape);
}

static void indexRemove(cpSpatialIndex *index, void *shape, cpHashValue id) {
    (void)id;
    cpxShelf *shelf = shelfOf(index);
    const cpxProxy *proxy = proxyOf(shelf, shape);
    // One that is still on its body is only changing sides, and the other index gets it next.
    if (!proxy || cpShapeActive(shape)) return;
    if (shelf->tracker) {
        cpxShapeLeft(shelf->tracker, shape);
    } else {
        cpxBroadphaseRemove(&shelf->phase, cpxProxyIndex(&shelf->phase, proxy));
    }
}

static void reindex(cpxShelf *shelf, uint32_t proxy) {
    const cpxProxy *moved = &shelf->phase.proxies.items[proxy];
    cpxBroadphaseUpdate(&shelf->phase, proxy);
    if (shelf->tracker && moved->side == CPX_SIDE_RESTING)
        cpxShapeWasReindexed(shelf->tracker, moved->shape);
}

static void indexReindex(cpSpatialIndex *index) {
    const cpxKeyedArray *members = &shelfOf(index)->phase.members[sideOf(index)];
    for (size_t i = 0; i < members->count; i++)
        reindex(shelfOf(index), members->items[i].as.index[0]);
}

static void indexReindexObject(cpSpatialIndex *index, void *shape, cpHashValue id) {
    cpxShelf *shelf = shelfOf(index);
    if (indexContains(index, shape, id))
        reindex(shelf, cpxProxyIndex(&shelf->phase, proxyOf(shelf, shape)));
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
    cpxTracker *tracker = shelfOf(index)->tracker;
    if (tracker) tracker->physics.pairs.isOutOfSync = true;
    indexReindex(index);
    cpxBroadphaseFindPairs(phase);
    cpxBroadphaseEachOverlap(phase, collideOverlaps, &(Collider){phase, func, data});
}

static void indexQuery(cpSpatialIndex *index, void *subject, cpBB bounds,
                       cpSpatialIndexQueryFunc func, void *data) {
    const cpxTracker *tracker = shelfOf(index)->tracker;
    cpxShapeQuery query = {tracker ? tracker->physics.partOwner : NULL, data};
    if (query.owner && func == query.owner->shapeQueryFunc) {
        func = cpxVisitInShapeQuery;
        data = &query;
    }
    cpxBroadphaseQuery(wholePhaseOf(index), sideOf(index), bounds, func, subject, data);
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
    cpxBroadphaseCast(wholePhaseOf(index), sideOf(index), ray, func, subject, data);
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
    *index = (Index){{&indexClass, boundsOf, NULL, NULL}, tracker->shelf, side};
    tracker->shelf->users++;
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

bool cpxNewShelf(cpxTracker *tracker) {
    enum { STEPS_OF_LOOK_AHEAD = 20 };
    cpxShelf *shelf = tracker->shelf = cpxAllocate(1, sizeof *shelf);
    if (!shelf) return false;
    *shelf = (cpxShelf){.phase.lookAhead = STEPS_OF_LOOK_AHEAD * tracker->dt,
                        .space = tracker->space,
                        .tracker = tracker,
                        .users = 1};
    tracker->physics.phase = &shelf->phase;
    return true;
}

void cpxLeaveShelf(cpxTracker *tracker) {
    tracker->shelf->tracker = NULL;
    tracker->isAttached = false;
    releaseShelf(tracker->shelf);
}
