// Objects' ids. A shape's follows from Chipmunk's own number for it. Bodies and joints are numbered
// in the order of the space's lists, each list in a series of its own, since nothing tells in which
// order the game added to different ones.
#include "internal.h"

uint64_t cpxTrackerGetId(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_SHAPE)
        return cpxIdOfShapeNumber((uint32_t)((const cpShape *)object)->hashid);
    const cpxTracked *tracked = cpxTrackerTrack(tracker, kind, object);
    return tracked ? tracked->id : 0;
}

typedef struct Search {
    uint32_t id;
    cpShape *found;
} Search;

static void compareShape(void *shape, void *data) {
    Search *search = data;
    if ((uint32_t)((const cpShape *)shape)->hashid == search->id) search->found = shape;
}

static cpShape *findShape(const cpxTracker *tracker, uint32_t id) {
    const cpxProxy *proxy = cpxBroadphaseFind(tracker->physics.phase, id);
    if (tracker->isAttached) return proxy ? proxy->shape : NULL;
    Search search = {id, NULL};
    cpSpatialIndexEach(tracker->space->dynamicShapes, compareShape, &search);
    cpSpatialIndexEach(tracker->space->staticShapes, compareShape, &search);
    return search.found;
}

/// Whether the object is in the space for certain, which it takes no scan to see.
static bool isSurelyInPlay(const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_BODY && tracked->as.body.shapeCount)
        return ((const cpBody *)tracked->entry.object)->space == tracked->tracker->space;
    return tracked->list < CPX_LIST_COUNT && cpxIsWhereSeen(tracked, (cpxList)tracked->list) &&
           cpxIsGenuine(tracked);
}

bool cpxTrackerFindId(cpxTracker *tracker, uint64_t id, cpxObject *object) {
    *object = (cpxObject){0};
    if (!cpxTrackerAttach(tracker)) return false;
    if (id % CPX_ID_SERIES == CPX_SERIES_SHAPE) {
        const uint64_t number = id / CPX_ID_SERIES - 1;
        cpShape *shape = number < UINT32_MAX ? findShape(tracker, (uint32_t)number) : NULL;
        if (shape) *object = cpxDescribeObject(CPX_OBJECT_SHAPE, shape);
        return true;
    }
    const cpxTracked *tracked = cpxMapGet(&tracker->byId, id);
    const size_t list = (size_t)(id % CPX_ID_SERIES) - CPX_SERIES_MOVING_BODY;
    if (!tracked && list < CPX_LIST_GROUPS && !cpxNoteArrivals(tracker, (cpxList)list))
        return false;
    tracked = cpxMapGet(&tracker->byId, id);
    // The step took a scan, and nothing can leave until it ends.
    if (tracked && !isSurelyInPlay(tracked) && !tracker->isStepping &&
        !tracker->space->rousedBodies->num) {
        if (!cpxTrackerScan(tracker)) return false;
        tracked = cpxMapGet(&tracker->byId, id);
    }
    if (tracked && !tracked->isMissing)
        *object = cpxDescribeObject((cpxObjectKind)tracked->kind, tracked->entry.object);
    return true;
}
