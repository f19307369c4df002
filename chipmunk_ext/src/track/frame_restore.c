// Writing a frame back into the space, in the three stages that cpxRestore calls. They write the
// structs directly, because Chipmunk's own calls to add and remove would fire callbacks, reorder
// arrays and renumber shapes.
#include "frame_layout.h"
#include "internal.h"

_Static_assert(sizeof(cpBody) + 2 * sizeof(uint64_t) <= CPX_POSE_IMAGE_BYTES,
               "the history reads only this much");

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

void cpxRestoreActive(cpxTracker *tracker, cpxPair *pair) {
    const cpSpace *space = tracker->space;
    cpxPairActivate(&tracker->physics.pairs, pair);
    // A static body's list may have sleepers on it that were listed in the same step.
    const bool mayShare = space->sleepingComponents->num && (cpxIsResting(pair->arbiter.body_a) ||
                                                             cpxIsResting(pair->arbiter.body_b));
    if (pair->listedAt == space->stamp && !mayShare) {
        cpxPairList(pair, space->stamp);
    } else {
        CPX_APPEND(tracker->late, (cpxKeyed){0, {pair}});
    }
}

static void clearBlocks(cpxTracker *tracker) {
    cpxClearBlocks(&tracker->contactBlocks);
    cpxClearBlocks(&tracker->faceBlocks);
}

static bool makeRoomForFrame(cpxTracker *tracker, cpxFrameData moment) {
    const size_t cached =
        moment.frame ? cpxFooterOf(moment.frame).pairs : moment.compactFrame->pairings.count;
    const size_t pairs = cached + tracker->contactBlocks.all.count;
    return CPX_RESERVE(tracker->late, 2 * pairs) && CPX_RESERVE(tracker->sorted, 4 * pairs) &&
           CPX_RESERVE(tracker->sorted, 2 * tracker->ledger->targets.count);
}

bool cpxFramePrepareRestore(cpxTracker *tracker, cpxFrameData moment) {
    if (cpxPairsCatchUp(&tracker->physics.pairs) && cpxLedgerPrepare(tracker->ledger) &&
        makeRoomForFrame(tracker, moment))
        return true;
    clearBlocks(tracker);
    return false;
}

/// A compact frame has no stamp, and takes one that is later than any sleeper's.
static void restoreStamp(cpxTracker *tracker, cpxFrameData moment) {
    const cpTimestamp now = tracker->space->stamp;
    if (now - tracker->latestStamp <= INT32_MAX) tracker->latestStamp = now;
    cpxPairsSetStamp(&tracker->physics.pairs,
                     moment.frame ? cpxFooterOf(moment.frame).stamp : tracker->latestStamp);
}

void cpxFrameRestoreBodies(cpxTracker *tracker, cpxFrameData moment) {
    const cpxLedger *ledger = tracker->ledger;
    CPX_ASSERT(!tracker->space->locked && !tracker->sets[CPX_SET_MISSING].count);
    cpxUnlistActive(&tracker->physics.pairs);
    restoreStamp(tracker, moment);
    for (size_t i = 0; i < ledger->targets.count; i++)
        cpxDetachOutsideJoints(cpxVisitTarget(ledger, i));
    cpxLedgerRestore(tracker->ledger);
    for (size_t i = 0; i < ledger->targets.count; i++)
        cpxReattachOutsideJoints(cpxVisitTarget(ledger, i));
    if (moment.frame) {
        cpxDropPairsNotIn(tracker, moment.frame);
        cpxReadBodies(tracker, moment.frame);
    } else {
        cpxDropPairsNotAmong(tracker, &moment.compactFrame->pairings);
        cpxResumeBodies(tracker, moment.compactFrame);
    }
}

static cpxTracked *targetInPlay(const cpxTracker *tracker, size_t index, cpxObjectKind kind) {
    cpxTracked *tracked = cpxAsTracked(cpxVisitTarget(tracker->ledger, index)->entry);
    return tracked && tracked->kind == kind && tracked->entry.place == CPX_PLACE_IN_PLAY ? tracked
                                                                                         : NULL;
}

/// Those that come back do so oldest first, as they came.
static void restoreTargetShapes(cpxTracker *tracker) {
    cpxKeyedArray *returning = &tracker->sorted;
    returning->count = 0;
    for (size_t i = 0; i < tracker->ledger->targets.count; i++) {
        cpxTracked *tracked = targetInPlay(tracker, i, CPX_OBJECT_SHAPE);
        if (tracked && tracked->isIndexed) cpxReindexShape(tracked);
        if (!tracked || tracked->isIndexed) continue;
        const cpHashValue id = ((const cpShape *)tracked->entry.object)->hashid;
        CPX_APPEND(*returning,
                   (cpxKeyed){(uint32_t)(id - tracker->space->shapeIDCounter), {tracked}});
    }
    cpxSort(returning->items, returning->count);
    for (size_t i = 0; i < returning->count; i++) {
        cpxTracked *tracked = returning->items[i].as.item;
        cpShape *shape = tracked->entry.object;
        cpxLinkShape(tracker, shape);
        cpShapeCacheBB(shape);
        cpxIndexShape(tracked, cpxSideOf(shape->body));
    }
}

static void restoreShapes(cpxTracker *tracker) {
    restoreTargetShapes(tracker);
    for (size_t i = 0; i < tracker->ledger->targets.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(cpxVisitTarget(tracker->ledger, i)->entry);
        if (tracked && tracked->hasMoved) cpxReindexBody(tracker, tracked->entry.object);
    }
    cpxCacheAwakeShapes(&tracker->physics);
}

/// Restoring their motion cleared the tags of bodies that have no shape.
static void retagBareBodies(const cpxTracker *tracker) {
    const cpArray *awake = tracker->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) {
        cpBody *body = awake->arr[i];
        if (!body->shapeList) cpxSetTag(tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    }
}

void cpxFrameFinishRestore(cpxTracker *tracker, cpxFrameData moment) {
    restoreShapes(tracker);
    retagBareBodies(tracker);
    for (size_t i = 0; i < tracker->ledger->targets.count; i++) {
        if (targetInPlay(tracker, i, CPX_OBJECT_BODY))
            cpxRestoreSleepingPairs(tracker, &tracker->ledger->targets.items[i]);
    }
    if (moment.frame) {
        cpxReadContacts(tracker, moment.frame);
    } else {
        cpxResumeContacts(tracker, moment.compactFrame);
    }
    cpxListInOrder(&tracker->physics.pairs, &tracker->late, &tracker->sorted);
    clearBlocks(tracker);
    tracker->isScanCurrent = tracker->physics.isOutOfMemory = false;
    tracker->trust = CPX_TRUST_NONE;
}

// Memory for a restore to hand to Chipmunk, allocated while the restore may still fail.

bool cpxPrepareBlock(cpxBlocks *blocks, void *block) {
    if (block && CPX_PUSH(blocks->all, block)) return true;
    cpxChipmunkFree(block);
    return false;
}

void *cpxTakeBlock(cpxBlocks *blocks) {
    CPX_ASSERT(blocks->taken < blocks->all.count);
    return blocks->all.items[blocks->taken++];
}

void cpxClearBlocks(cpxBlocks *blocks) {
    while (blocks->taken < blocks->all.count) cpxChipmunkFree(cpxTakeBlock(blocks));
    blocks->taken = blocks->all.count = 0;
}
