// The order of a restore. It writes the space's structs directly, because Chipmunk's own calls to
// add and remove would fire callbacks, reorder arrays and renumber shapes.
#include "format.h"

_Static_assert(sizeof(cpBody) + 2 * sizeof(uint64_t) <= CPX_POSE_IMAGE_BYTES,
               "the history reads only this much");

cpxPose cpxImagePose(const void *image) {
    return cpxStillPose(image);
}

cpxPair *cpxDropPairsBefore(cpxPairs *pairs, cpxPair *pair, uint64_t key) {
    while (pair && pair->key < key) {
        cpxPair *dropped = pair;
        pair = pair->chain.next;
        cpxPairRelease(pairs, dropped);
    }
    return pair && pair->key == key ? pair->chain.next : pair;
}

cpxPair *cpxPairAfter(cpxPairs *pairs, cpxPair *previous, uint64_t key) {
    cpxPair *pair = previous ? previous->chain.next : pairs->first;
    if (pair && pair->key == key) return pair;
    uint32_t proxies[2];
    cpxProxiesOfKey(pairs->phase, key, proxies);
    pair = cpxPairNew(pairs, proxies[0], proxies[1]);
    cpxPairCache(pairs, pair, previous);
    return pair;
}

void cpxRestoreActive(cpxWatch *watch, cpxPair *pair) {
    const cpSpace *space = watch->space;
    cpxPairActivate(&watch->physics.pairs, pair);
    // A static body's list may have sleepers on it that were listed in the same step.
    const bool mayShare = space->sleepingComponents->num && (cpxIsResting(pair->arbiter.body_a) ||
                                                             cpxIsResting(pair->arbiter.body_b));
    if (pair->listedAt == space->stamp && !mayShare) {
        cpxPairList(pair, space->stamp);
    } else {
        CPX_APPEND(watch->late, (cpxKeyed){0, {pair}});
    }
}

static void clearBlocks(cpxWatch *watch) {
    cpxClearBlocks(&watch->contactBlocks);
    cpxClearBlocks(&watch->faceBlocks);
}

static bool makeRoom(cpxWatch *watch, cpxMoment moment) {
    const size_t cached =
        moment.frame ? cpxFooterOf(moment.frame).pairs : moment.compactFrame->pairings.count;
    const size_t pairs = cached + watch->contactBlocks.all.count;
    return CPX_RESERVE(watch->late, 2 * pairs) && CPX_RESERVE(watch->sorted, 4 * pairs) &&
           CPX_RESERVE(watch->sorted, 2 * watch->ledger->targets.count);
}

bool cpxFramePrepareRestore(cpxWatch *watch, cpxMoment moment) {
    if (cpxPairsCatchUp(&watch->physics.pairs) && cpxLedgerPrepare(watch->ledger) &&
        makeRoom(watch, moment))
        return true;
    clearBlocks(watch);
    return false;
}

/// A compact frame has no stamp, and takes one that is later than any sleeper's.
static void restoreStamp(cpxWatch *watch, cpxMoment moment) {
    const cpTimestamp now = watch->space->stamp;
    if (now - watch->latestStamp <= INT32_MAX) watch->latestStamp = now;
    cpxPairsSetStamp(&watch->physics.pairs,
                     moment.frame ? cpxFooterOf(moment.frame).stamp : watch->latestStamp);
}

void cpxFrameRestoreBodies(cpxWatch *watch, cpxMoment moment) {
    const cpxLedger *ledger = watch->ledger;
    cpxUnlistActive(&watch->physics.pairs);
    restoreStamp(watch, moment);
    for (size_t i = 0; i < ledger->targets.count; i++) cpxParkStrangers(&ledger->targets.items[i]);
    cpxLedgerRestore(watch->ledger);
    for (size_t i = 0; i < ledger->targets.count; i++)
        cpxReturnStrangers(&ledger->targets.items[i]);
    if (moment.frame) {
        cpxDropPairsNotIn(watch, moment.frame);
        cpxReadBodies(watch, moment.frame);
    } else {
        cpxDropPairsNotAmong(watch, &moment.compactFrame->pairings);
        cpxResumeBodies(watch, moment.compactFrame);
    }
}

static cpxTracked *targetInPlay(const cpxWatch *watch, size_t index, cpxObjectKind kind) {
    cpxTracked *tracked = cpxAsTracked(watch->ledger->targets.items[index].entry);
    return tracked && tracked->kind == kind && tracked->entry.place == CPX_PLACE_IN_PLAY ? tracked
                                                                                         : NULL;
}

/// Those that come back do so oldest first, as they came.
static void restoreTargetShapes(cpxWatch *watch) {
    cpxKeyedArray *returning = &watch->sorted;
    returning->count = 0;
    for (size_t i = 0; i < watch->ledger->targets.count; i++) {
        cpxTracked *tracked = targetInPlay(watch, i, CPX_OBJECT_SHAPE);
        if (tracked && tracked->isIndexed) cpxReindexShape(tracked);
        if (!tracked || tracked->isIndexed) continue;
        const cpHashValue id = ((const cpShape *)tracked->entry.object)->hashid;
        CPX_APPEND(*returning,
                   (cpxKeyed){(uint32_t)(id - watch->space->shapeIDCounter), {tracked}});
    }
    cpxSort(returning->items, returning->count);
    for (size_t i = 0; i < returning->count; i++) {
        cpxTracked *tracked = returning->items[i].as.item;
        cpShape *shape = tracked->entry.object;
        cpxLinkShape(watch, shape);
        cpShapeCacheBB(shape);
        cpxIndexShape(tracked, cpxSideOf(shape->body));
    }
}

static void restoreShapes(cpxWatch *watch) {
    restoreTargetShapes(watch);
    for (size_t i = 0; i < watch->ledger->targets.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(watch->ledger->targets.items[i].entry);
        if (tracked && tracked->hasMoved) cpxReindexBody(watch, tracked->entry.object);
    }
    cpxCacheAwakeShapes(&watch->physics);
}

/// Restoring their motion cleared the tags of bodies that have no shape to vouch for them.
static void retagBareBodies(const cpxWatch *watch) {
    const cpArray *awake = watch->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) {
        cpBody *body = awake->arr[i];
        if (!body->shapeList) cpxSetTag(watch, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    }
}

void cpxFrameFinishRestore(cpxWatch *watch, cpxMoment moment) {
    restoreShapes(watch);
    retagBareBodies(watch);
    for (size_t i = 0; i < watch->ledger->targets.count; i++) {
        if (targetInPlay(watch, i, CPX_OBJECT_BODY))
            cpxRestoreSleepingPairs(watch, &watch->ledger->targets.items[i]);
    }
    if (moment.frame) {
        cpxReadContacts(watch, moment.frame);
    } else {
        cpxResumeContacts(watch, moment.compactFrame);
    }
    cpxListInOrder(&watch->physics.pairs, &watch->late, &watch->sorted);
    clearBlocks(watch);
    watch->isQuiet = watch->physics.isStarved = false;
    watch->trust = CPX_TRUST_NONE;
}
