// Shapes as they come, go and change sides.
#include "internal.h"

void cpxIndexShape(cpxTracked *shape, cpxSide side) {
    cpxWatch *watch = shape->watch;
    cpShape *object = shape->entry.object;
    shape->as.shape.id = (uint32_t)object->hashid;
    shape->as.shape.proxy =
        cpxBroadphaseInsert(watch->physics.phase, object, shape->as.shape.id, side,
                            shape->isPart ? CPX_LAYER_PARTS : CPX_LAYER_PLAIN);
    shape->isIndexed = true;
    cpxLedgerTouch(watch->ledger, &shape->entry);
    watch->isQuiet = false;
    cpxTracked *body = cpxWatchFind(watch, object->body);
    if (body && !body->as.body.shapeCount++ && body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(watch, CPX_OBJECT_BODY, object->body, CPX_TAG_IN_PLAY);
}

void cpxUnindexShape(cpxTracked *shape) {
    cpxWatch *watch = shape->watch;
    CPX_ASSERT(watch->physics.pairs.isForeign ||
               !watch->physics.phase->proxies.items[shape->as.shape.proxy].pairs);
    cpxBroadphaseRemove(watch->physics.phase, shape->as.shape.proxy);
    cpxWithdrawStatic(shape);
    cpxLedgerTouch(watch->ledger, &shape->entry);
    shape->isIndexed = watch->isQuiet = false;
    cpxTracked *body = cpxWatchFind(watch, ((cpShape *)shape->entry.object)->body);
    if (!body || !body->as.body.shapeCount || --body->as.body.shapeCount) return;
    // With no shape left to vouch for the body, the game could free it unannounced.
    if (body->entry.place == CPX_PLACE_IN_PLAY)
        cpxSetTag(watch, CPX_OBJECT_BODY, body->entry.object, CPX_TAG_IN_PLAY);
    if (body->isRogue && body->anchorsSleepers) watch->needsFullCensus = true;
    cpxStir(body);
}

bool cpxShapeEntered(cpxWatch *watch, cpShape *shape, cpxSide side) {
    // cpSpaceAddShape sets the shape's space afterwards, so one that has it is not new.
    const bool isNew = shape->space != watch->space;
    cpxTracked *known = cpxWatchIdentify(watch, CPX_OBJECT_SHAPE, shape);
    if (known && known->isMissing && (isNew || known->as.shape.id != (uint32_t)shape->hashid))
        cpxLose(known);
    cpxTracked *body = shape->body == watch->pretender ? cpxWatchFind(watch, shape->body)
                                                       : cpxTrackRogue(watch, shape->body);
    cpxTracked *tracked = body ? cpxWatchTrack(watch, CPX_OBJECT_SHAPE, shape) : NULL;
    if (!tracked) {
        watch->physics.isStarved = watch->needsFullCensus = true;
        return false;
    }
    cpxEnsureUniqueId(watch->space, watch->physics.phase, shape);
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag(watch, CPX_OBJECT_SHAPE, shape, CPX_TAG_IN_PLAY);
    cpxIndexShape(tracked, side);
    if (!isNew) cpxStir(body);
    return true;
}

void cpxShapeLeft(cpxWatch *watch, const cpShape *shape) {
    cpxTracked *tracked = cpxWatchFind(watch, shape);
    cpxPairsForget(&watch->physics.pairs, tracked->as.shape.proxy);
    cpxUnindexShape(tracked);
    cpxSetMissing(tracked);
}

void cpxShapeWasReindexed(cpxWatch *watch, const cpShape *shape) {
    cpxTracked *body = cpxWatchFind(watch, shape->body);
    cpxLedgerTouch(watch->ledger, &cpxWatchFind(watch, shape)->entry);
    if (body) cpxLedgerTouch(watch->ledger, &body->entry);
}

void cpxShapeChangedSides(cpxWatch *watch, const cpShape *shape) {
    cpxTracked *tracked = cpxWatchFind(watch, shape), *body = cpxWatchFind(watch, shape->body);
    cpxWithdrawStatic(tracked);
    cpxLedgerTouch(watch->ledger, &tracked->entry);
    if (body) cpxStir(body);
    watch->physics.pairs.isStirred = true;
}

void cpxReindexShape(cpxTracked *shape) {
    cpxBroadphase *phase = shape->watch->physics.phase;
    cpShape *object = shape->entry.object;
    const cpxSide side = cpxSideOf(object->body);
    cpShapeCacheBB(object);
    cpxLedgerTouch(shape->watch->ledger, &shape->entry);
    if (phase->proxies.items[shape->as.shape.proxy].side == side) {
        cpxBroadphaseUpdate(phase, shape->as.shape.proxy);
    } else {
        cpxWithdrawStatic(shape);
        cpxBroadphaseSetSide(phase, shape->as.shape.proxy, side);
    }
}

void cpxReindexBody(cpxWatch *watch, const cpBody *body) {
    CP_BODY_FOREACH_SHAPE(body, shape) {
        cpxTracked *tracked = cpxWatchFind(watch, shape);
        if (tracked && tracked->isIndexed) cpxReindexShape(tracked);
    }
}

void cpxWatchReindexIfResting(cpxWatch *watch, const cpShape *shape) {
    if (cpxIsResting(shape->body)) cpxReindexBody(watch, shape->body);
}

// A body's list has the newest shape first, so its order follows from the ids and no image holds
// it. That also leaves alone the shapes that a static body has in another space.

static bool isOlder(const cpSpace *space, const cpShape *a, const cpShape *b) {
    const uint32_t next = (uint32_t)space->shapeIDCounter;
    return a->space == space && next - (uint32_t)a->hashid > next - (uint32_t)b->hashid;
}

/// The shape that `shape` goes after, or NULL for the head.
static cpShape *findPlace(const cpxWatch *watch, const cpShape *shape) {
    enum { NEAR = 16 };
    cpShape *next = shape->body->shapeList, *previous = NULL;
    if (!next || isOlder(watch->space, next, shape)) return NULL;
    // Among a level's tiles, one with nearly the same id saves the walk.
    for (uint32_t distance = 1; distance <= NEAR; distance++) {
        const cpxProxy *newer =
            cpxBroadphaseFind(watch->physics.phase, (uint32_t)shape->hashid + distance);
        const cpxProxy *older =
            cpxBroadphaseFind(watch->physics.phase, (uint32_t)shape->hashid - distance);
        if (newer && newer->shape->body == shape->body) return newer->shape;
        if (older && older->shape->body == shape->body) return older->shape->prev;
    }
    for (; next && !isOlder(watch->space, next, shape); next = next->next) previous = next;
    return previous;
}

void cpxLinkShape(const cpxWatch *watch, cpShape *shape) {
    cpShape **link = (shape->prev = findPlace(watch, shape)) != NULL ? &shape->prev->next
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
