// Settling: putting hidden state that no frame holds into a form that follows from the rest.
#include "cache.h"

/// A group falls asleep before Chipmunk prepares its contacts, whose masses are then whatever the
/// recycled memory held. cpArbiterTotalKE reads them.
void cpxPrepareSleepingContacts(const cpxWatch *watch) {
    for (size_t i = 0; i < watch->stirred.count; i++) {
        cpBody *body = cpxStirredBody(watch, i);
        if (!body || cpxIsStatic(body)) continue;
        CP_BODY_FOREACH_ARBITER(body, arbiter) {
            for (int k = 0; k < arbiter->count; k++)
                cpxSetContactMasses(arbiter, &arbiter->contacts[k]);
        }
    }
}

static bool isIdle(const cpArbiter *arbiter, const void *context) {
    (void)context;
    return !cpxIsActive(arbiter);
}

static const cpxKeyedArray *gatherIdle(cpxWatch *watch) {
    watch->arbiters.count = 0;
    if (!cpxCacheGather(watch->space, isIdle, NULL, &watch->arbiters)) watch->isStarved = true;
    return &watch->arbiters;
}

/// An idle arbiter's contacts are in a ring that is recycled after the collision persistence, and
/// so sooner than it expects if that is shortened.
void cpxDropExpiredContacts(cpxWatch *watch) {
    const cpSpace *space = watch->space;
    const cpxKeyedArray *idle = gatherIdle(watch);
    for (size_t i = 0; i < idle->count; i++) {
        cpArbiter *arbiter = idle->items[i].as.item;
        if (space->stamp - arbiter->stamp >= space->collisionPersistence) arbiter->count = 0;
    }
}

/// Between resting bodies it outlives the persistence, and would read the ring's later contents on
/// waking.
static void dropDormantContacts(cpxWatch *watch) {
    const cpxKeyedArray *idle = gatherIdle(watch);
    for (size_t i = 0; i < idle->count; i++) {
        cpArbiter *arbiter = idle->items[i].as.item;
        if (!cpxIsDormant(arbiter)) continue;
        arbiter->count = 0;
        if (arbiter->state == CP_ARBITER_STATE_CACHED && !cpxCacheDiscard(watch->space, arbiter))
            watch->isStarved = true;
    }
}

void cpxWatchTidy(cpxWatch *watch) {
    if (!watch->unsettled) return;
    // The census must see the stirred bodies before they are forgotten.
    if (!cpxWatchCensus(watch)) watch->isStarved = true;
    for (size_t i = 0; i < watch->stirred.count; i++) {
        cpBody *body = cpxStirredBody(watch, i);
        if (body && cpxIsResting(body)) cpxReindexBody(watch, body);
    }
    cpxOrderThreads(watch);
    dropDormantContacts(watch);
    watch->unsettled--;
}
