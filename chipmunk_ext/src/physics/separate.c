// Separate callbacks in order of key.
//
// Chipmunk calls them as it walks a table hashed by address. So each arbiter that may end in this
// step gets a stand-in handler, and the first call to it, whichever arbiter that is for, runs them
// all.
#include "cache.h"

static void callSeparate(cpArbiter *arbiter, cpSpace *space) {
    arbiter->handler->separateFunc(arbiter, space, arbiter->handler->userData);
}

/// A step refuses a collision persistence of 0, but a callback may set it once the step has begun.
/// Chipmunk's walk would then discard the arbiters that it is about to solve.
static void keepFreshArbiters(cpSpace *space) {
    if (space->collisionPersistence == 0) space->collisionPersistence = 1;
}

static void separateAll(cpArbiter *first, cpSpace *space, cpDataPointer data) {
    cpxWatch *watch = data;
    const size_t count = watch->endings.count;
    cpxSeparateDisarm(watch);
    for (size_t i = 0; i < count; i++) {
        cpxEnding *ending = &watch->endings.items[i];
        cpArbiter *arbiter = ending->arbiter;
        const bool isDormant = cpxIsDormant(arbiter);
        ending->separates =
            !isDormant && (arbiter == first || arbiter->state != CP_ARBITER_STATE_CACHED);
        if (!isDormant) continue;
        // A callback may wake its bodies. Stamped as fresh, it survives Chipmunk's walk wherever
        // that has got to.
        arbiter->stamp = space->stamp;
        arbiter->count = 0;
    }
    // Chipmunk has already marked the first, and no callback should see it differ from the others.
    first->state = CP_ARBITER_STATE_NORMAL;
    for (size_t i = 0; i < count; i++) {
        if (!watch->endings.items[i].separates) continue;
        cpArbiter *arbiter = watch->endings.items[i].arbiter;
        arbiter->state = CP_ARBITER_STATE_CACHED;
        callSeparate(arbiter, space);
        arbiter->state = CP_ARBITER_STATE_CACHED;
    }
    keepFreshArbiters(space);
}

void cpxSeparateInit(cpxWatch *watch) {
    watch->standIn.separateFunc = separateAll;
    watch->standIn.userData = watch;
}

static bool isStale(const cpArbiter *arbiter, const void *context) {
    return arbiter->stamp != ((const cpSpace *)context)->stamp;
}

void cpxSeparateArm(cpxWatch *watch) {
    cpSpace *space = watch->space;
    keepFreshArbiters(space);
    cpxKeyedArray *stale = &watch->arbiters;
    stale->count = 0;
    if (!cpxHasHandlers(space) || space->cachedArbiters->entries == (unsigned)space->arbiters->num)
        return;
    if (!cpxCacheGather(space, isStale, space, stale) ||
        !CPX_RESERVE(watch->endings, stale->count)) {
        watch->isStarved = true;
        return;
    }
    cpxSort(stale->items, stale->count);
    for (size_t i = 0; i < stale->count; i++) {
        cpArbiter *arbiter = stale->items[i].as.item;
        CPX_APPEND(watch->endings, (cpxEnding){arbiter, arbiter->handler, false});
        arbiter->handler = &watch->standIn;
    }
}

void cpxSeparateDisarm(cpxWatch *watch) {
    for (size_t i = 0; i < watch->endings.count; i++) {
        watch->endings.items[i].arbiter->handler = watch->endings.items[i].handler;
    }
    watch->endings.count = 0;
}

void cpxWatchMute(cpxWatch *watch, bool muted) {
    watch->isMuted = muted;
}

static bool isTouching(const cpArbiter *arbiter, const void *shape) {
    return (arbiter->a == shape || arbiter->b == shape) &&
           arbiter->state != CP_ARBITER_STATE_CACHED;
}

void cpxSeparateShape(cpxWatch *watch, cpShape *shape) {
    cpSpace *space = watch->space;
    if (!cpxHasHandlers(space)) return;
    // Waking brings the shape's sleeping arbiters back into the cache.
    cpxWake(shape->body, shape);
    cpxKeyedArray *touching = &watch->arbiters;
    touching->count = 0;
    if (!cpxCacheGather(space, isTouching, shape, touching)) watch->isStarved = true;
    cpxSort(touching->items, touching->count);
    // cpSpaceRemoveShape comes next. It passes by the arbiters marked as ended, and its own unlock
    // wakes whatever these callbacks rouse.
    space->locked++;
    for (size_t i = 0; i < touching->count; i++) {
        cpArbiter *arbiter = touching->items[i].as.item;
        arbiter->state = CP_ARBITER_STATE_INVALIDATED;
        if (!watch->isMuted) callSeparate(arbiter, space);
        arbiter->state = CP_ARBITER_STATE_CACHED;
        cpxUnthread(arbiter);
    }
    space->locked--;
}
