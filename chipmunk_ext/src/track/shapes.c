// Shapes as they come, go and change sides.
#include "internal.h"

void cpxIndexShape(cpxTracked *shape, cpxSide side) {
    cpxTracker *tracker = shape->tracker;
    cpShape *object = shape->entry.object;
    shape->as.shape.id = (uint32_t)object->hashid;
    shape->as.shape.proxy =
        cpxBroadphaseInsert(tracker->physics.phase, object, shape->as.shape.id, side,
                            shape->isPart ? CPX_LAYER_PARTS : CPX_LAYER_PLAIN);
    shape->isIndexed = true;
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
    tracker->isQuiet = false;
    cpxTracked *body = cpxTrackerFind(tracker, object->body);
    if (body && !body->as.body.shapeCount++ && body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(tracker, CPX_OBJECT_BODY, object->body, CPX_TAG_IN_PLAY);
}

void cpxUnindexShape(cpxTracked *shape) {
    cpxTracker *tracker = shape->tracker;
    CPX_ASSERT(tracker->physics.pairs.isOutOfSync ||
               !tracker->physics.phase->proxies.items[shape->as.shape.proxy].pairs);
    cpxBroadphaseRemove(tracker->physics.phase, shape->as.shape.proxy);
    cpxWithdrawStatic(shape);
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
    shape->isIndexed = tracker->isQuiet = false;
    cpxTracked *body = cpxTrackerFind(tracker, ((cpShape *)shape->entry.object)->body);
    if (!body || !body->as.body.shapeCount || --body->as.body.shapeCount) return;
    // With no shape left to vouch for the body, the game could free it unannounced.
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
    cpxBroadphase *phase = shape->tracker->physics.phase;
    cpShape *object = shape->entry.object;
    const cpxSide side = cpxSideOf(object->body);
    cpShapeCacheBB(object);
    cpxLedgerMarkDirty(shape->tracker->ledger, &shape->entry);
    if (phase->proxies.items[shape->as.shape.proxy].side == side) {
        cpxBroadphaseUpdate(phase, shape->as.shape.proxy);
    } else {
        cpxWithdrawStatic(shape);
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
    *(shape->prev ? &shape->prev->next : &shape->body->shapeList) = shape->next;
    if (shape->next) shape->next->prev = shape->prev;
    shape->next = shape->prev = NULL;
}
