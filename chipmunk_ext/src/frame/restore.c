// The order of a restore. It writes the space's structs directly, because Chipmunk's own calls to
// add and remove would fire callbacks, reorder arrays and renumber shapes.
#include "format.h"

bool cpxPrepareBlock(cpxBlocks *blocks, size_t count, size_t size) {
    void *block = CPX_RESERVE(blocks->all, blocks->all.count + 1) ? cpxAllocate(count, size) : NULL;
    if (block) CPX_APPEND(blocks->all, block);
    return block != NULL;
}

void *cpxTakeBlock(cpxBlocks *blocks) {
    return blocks->all.items[blocks->taken++];
}

static void clearBlocks(cpxBlocks *blocks) {
    while (blocks->taken < blocks->all.count) cpxFree(cpxTakeBlock(blocks));
    blocks->taken = blocks->all.count = 0;
}

cpSpace *cpxRestorePlace(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    // The ledger has moved it already, but the engine's counts go by where it was.
    tracked->entry.place = (uint8_t)target->formerPlace;
    cpxSetPlace(tracked, target->place);
    return target->place == CPX_PLACE_IN_PLAY ? tracked->watch->space : NULL;
}

void cpxArbiterEnter(cpSpace *space, cpArbiter *arbiter, bool isActive) {
    cpxCacheInsert(space, arbiter);
    if (!isActive) return;
    space->arbiters->arr[space->arbiters->num++] = arbiter;
    cpxThread(arbiter);
}

/// The arbiters of the last restore may still use the old buffer, so it is swapped only later.
static bool reserveContacts(cpxWatch *watch, size_t count) {
    if (count < watch->contactCapacity) return true;
    cpArray *buffers = watch->space->allocatedBuffers;
    watch->nextContactCapacity = count + count / 2 + 1;
    if (!cpxArrayReserve(buffers, (size_t)buffers->num + 1)) return false;
    watch->nextContacts = cpxAllocate(watch->nextContactCapacity, sizeof(struct cpContact));
    return watch->nextContacts != NULL;
}

/// The space frees the buffer, since its arbiters may outlive the world.
static void swapContacts(cpxWatch *watch) {
    if (!watch->nextContacts) return;
    cpArray *buffers = watch->space->allocatedBuffers;
    int at = 0;
    while (at < buffers->num && buffers->arr[at] != watch->contacts) at++;
    buffers->num += at == buffers->num;
    cpxFree(watch->contacts);
    buffers->arr[at] = watch->contacts = watch->nextContacts;
    watch->contactCapacity = watch->nextContactCapacity;
    watch->nextContacts = NULL;
}

bool cpxFramePrepareRestore(cpxWatch *watch, cpxMoment moment) {
    cpxFooter footer = {0};
    if (moment.frame) {
        footer = cpxFooterOf(moment.frame);
    } else {
        footer.pairs = (uint32_t)moment.compactFrame->pairings.count;
        footer.contacts = footer.pairs * CP_MAX_CONTACTS_PER_ARBITER;
    }
    watch->sleepingArbiters = 0;
    const bool isPrepared =
        cpxLedgerPrepare(watch->ledger) &&
        cpxCacheReserve(watch->space, footer.pairs + watch->contactBlocks.all.count,
                        watch->sleepingArbiters) &&
        CPX_RESERVE(watch->phase.warm, footer.warmStarts) &&
        CPX_RESERVE(watch->stirred, watch->stirred.count + 2 * watch->ledger->targets.count +
                                        watch->contactBlocks.all.count) &&
        CPX_RESERVE(watch->arbiters, 2 * (footer.pairs + watch->contactBlocks.all.count)) &&
        reserveContacts(watch, footer.contacts);
    if (isPrepared) return true;
    clearBlocks(&watch->contactBlocks);
    clearBlocks(&watch->planeBlocks);
    return false;
}

void cpxFrameRestoreBodies(cpxWatch *watch, cpxMoment moment) {
    cpxCacheClear(watch->space);
    swapContacts(watch);
    watch->phase.warm.count = 0;
    cpxLedgerRestore(watch->ledger);
    if (moment.frame) {
        cpxReadBodies(watch, moment.frame);
    } else {
        cpxResumeBodies(watch, moment.compactFrame);
    }
}

static cpxTracked *targetInPlay(const cpxWatch *watch, size_t index, cpxObjectKind kind) {
    cpxTracked *tracked = cpxAsTracked(watch->ledger->targets.items[index].entry);
    return tracked && tracked->kind == kind && tracked->entry.place == CPX_PLACE_IN_PLAY ? tracked
                                                                                         : NULL;
}

static void restoreShapes(cpxWatch *watch) {
    const size_t count = watch->ledger->targets.count;
    for (size_t i = 0; i < count; i++) {
        cpxTracked *tracked = targetInPlay(watch, i, CPX_OBJECT_SHAPE);
        if (!tracked) continue;
        cpShape *shape = tracked->entry.object;
        cpShapeCacheBB(shape);
        cpxLinkShape(tracked, cpxIsResting(shape->body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE);
    }
    for (size_t i = 0; i < count; i++) {
        const cpxTracked *tracked = cpxAsTracked(watch->ledger->targets.items[i].entry);
        if (tracked && tracked->hasMoved) cpxReindexBody(watch, tracked->entry.object);
    }
    const cpArray *statics = watch->space->staticBodies;
    for (int i = 0; i < statics->num; i++) {
        if (cpxWatchFind(watch, statics->arr[i])->isPart) cpxReindexBody(watch, statics->arr[i]);
    }
    cpxWatchRefreshShapes(watch);
}

/// Restoring their motion cleared the tags of bodies that have no shape to vouch for them.
static void retagBareBodies(const cpxWatch *watch) {
    const cpArray *awake = watch->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) {
        cpBody *body = awake->arr[i];
        if (!body->shapeList) cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    }
}

void cpxFrameFinishRestore(cpxWatch *watch, cpxMoment moment) {
    restoreShapes(watch);
    retagBareBodies(watch);
    for (size_t i = 0; i < watch->ledger->targets.count; i++) {
        cpxTracked *tracked = targetInPlay(watch, i, CPX_OBJECT_BODY);
        if (!tracked || !((const cpBody *)tracked->entry.object)->sleeping.root) continue;
        cpxRestoreSleepingArbiters(watch, &watch->ledger->targets.items[i]);
        cpxStir(tracked);
    }
    if (moment.frame) {
        cpxReadContacts(watch, moment.frame);
    } else {
        cpxResumeContacts(watch, moment.compactFrame);
    }
    clearBlocks(&watch->contactBlocks);
    clearBlocks(&watch->planeBlocks);
    cpxOrderThreads(watch);
    // The frame may have been recorded between steps, with a settle still to come.
    watch->unsettled = 3;
    watch->persistence = 0; // Unknown, so the next step checks.
    watch->isQuiet = watch->isStarved = false;
}
