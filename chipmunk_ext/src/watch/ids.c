// Objects' ids. A shape's follows from Chipmunk's own number for it. Bodies and joints are numbered
// in the order of the space's lists, each list in a series of its own, since nothing tells in which
// order the game added to different ones.
#include "internal.h"

uint64_t cpxWatchGetId(cpxWatch *watch, cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_SHAPE)
        return cpxIdOfShapeNumber((uint32_t)((const cpShape *)object)->hashid);
    const cpxTracked *tracked = cpxWatchTrack(watch, kind, object);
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

static cpShape *findShape(const cpxWatch *watch, uint32_t id) {
    const cpxProxy *proxy = cpxBroadphaseFind(watch->physics.phase, id);
    if (watch->isAttached) return proxy ? proxy->shape : NULL;
    Search search = {id, NULL};
    cpSpatialIndexEach(watch->space->dynamicShapes, compareShape, &search);
    cpSpatialIndexEach(watch->space->staticShapes, compareShape, &search);
    return search.found;
}

/// Whether the object is in the space for certain, which it takes no census to see.
static bool isSurelyInPlay(const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_BODY && tracked->as.body.shapeCount)
        return ((const cpBody *)tracked->entry.object)->space == tracked->watch->space;
    return tracked->list < CPX_LIST_COUNT && cpxIsWhereSeen(tracked, (cpxList)tracked->list) &&
           cpxIsGenuine(tracked);
}

bool cpxWatchFindId(cpxWatch *watch, uint64_t id, cpxObject *object) {
    *object = (cpxObject){0};
    if (!cpxWatchAttach(watch)) return false;
    if (id % CPX_ID_SERIES == CPX_SERIES_SHAPE) {
        const uint64_t number = id / CPX_ID_SERIES - 1;
        cpShape *shape = number < UINT32_MAX ? findShape(watch, (uint32_t)number) : NULL;
        if (shape) *object = cpxDescribeObject(CPX_OBJECT_SHAPE, shape);
        return true;
    }
    const cpxTracked *tracked = cpxMapGet(&watch->byId, id);
    const size_t list = (size_t)(id % CPX_ID_SERIES) - CPX_SERIES_MOVING_BODY;
    if (!tracked && list < CPX_LIST_GROUPS && !cpxNoteArrivals(watch, (cpxList)list)) return false;
    tracked = cpxMapGet(&watch->byId, id);
    // The step took a census, and nothing can leave until it ends.
    if (tracked && !isSurelyInPlay(tracked) && !watch->isStepping &&
        !watch->space->rousedBodies->num) {
        if (!cpxWatchCensus(watch)) return false;
        tracked = cpxMapGet(&watch->byId, id);
    }
    if (tracked && !tracked->isMissing)
        *object = cpxDescribeObject((cpxObjectKind)tracked->kind, tracked->entry.object);
    return true;
}
