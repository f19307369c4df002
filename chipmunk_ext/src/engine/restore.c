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
    return target->place == CPX_PLACE_IN_PLAY ? tracked->engine->space : NULL;
}

void cpxArbiterEnter(cpSpace *space, cpArbiter *arbiter, bool isActive) {
    cpxCacheInsert(space, arbiter);
    if (!isActive) return;
    space->arbiters->arr[space->arbiters->num++] = arbiter;
    cpxThread(arbiter);
}

/// The arbiters of the last restore may still use the old buffer, so it is swapped only later.
static bool reserveContacts(cpxEngine *engine, size_t count) {
    if (count < engine->contactCapacity) return true;
    cpArray *buffers = engine->space->allocatedBuffers;
    engine->nextContactCapacity = count + count / 2 + 1;
    if (!cpxArrayReserve(buffers, (size_t)buffers->num + 1)) return false;
    engine->nextContacts = cpxAllocate(engine->nextContactCapacity, sizeof(struct cpContact));
    return engine->nextContacts != NULL;
}

/// The space frees the buffer, since its arbiters may outlive the world.
static void swapContacts(cpxEngine *engine) {
    if (!engine->nextContacts) return;
    cpArray *buffers = engine->space->allocatedBuffers;
    int at = 0;
    while (at < buffers->num && buffers->arr[at] != engine->contacts) at++;
    buffers->num += at == buffers->num;
    cpxFree(engine->contacts);
    buffers->arr[at] = engine->contacts = engine->nextContacts;
    engine->contactCapacity = engine->nextContactCapacity;
    engine->nextContacts = NULL;
}

bool cpxEnginePrepareRestore(cpxEngine *engine, cpxMoment moment) {
    cpxFooter footer = {0};
    if (moment.frame) {
        footer = cpxFooterOf(moment.frame);
    } else {
        footer.pairs = (uint32_t)moment.sketch->pairings.count;
        footer.contacts = footer.pairs * CP_MAX_CONTACTS_PER_ARBITER;
    }
    engine->sleepingArbiters = 0;
    const bool isPrepared =
        cpxLedgerPrepare(engine->ledger) &&
        cpxCacheReserve(engine->space, footer.pairs + engine->contactBlocks.all.count,
                        engine->sleepingArbiters) &&
        CPX_RESERVE(engine->phase.warm, footer.warmStarts) &&
        CPX_RESERVE(engine->stirred, engine->stirred.count + 2 * engine->ledger->targets.count +
                                         engine->contactBlocks.all.count) &&
        CPX_RESERVE(engine->arbiters, 2 * (footer.pairs + engine->contactBlocks.all.count)) &&
        reserveContacts(engine, footer.contacts);
    if (isPrepared) return true;
    clearBlocks(&engine->contactBlocks);
    clearBlocks(&engine->planeBlocks);
    return false;
}

void cpxEngineRestoreBodies(cpxEngine *engine, cpxMoment moment) {
    cpxCacheClear(engine->space);
    swapContacts(engine);
    engine->phase.warm.count = engine->strides.count = 0;
    cpxLedgerRestore(engine->ledger);
    if (moment.frame) {
        cpxReadBodies(engine, moment.frame);
    } else {
        cpxSketchBodies(engine, moment.sketch);
    }
}

static cpxTracked *targetInPlay(const cpxEngine *engine, size_t index, cpxObjectKind kind) {
    cpxTracked *tracked = cpxAsTracked(engine->ledger->targets.items[index].entry);
    return tracked && tracked->kind == kind && tracked->entry.place == CPX_PLACE_IN_PLAY ? tracked
                                                                                         : NULL;
}

static void restoreShapes(cpxEngine *engine) {
    const size_t count = engine->ledger->targets.count;
    for (size_t i = 0; i < count; i++) {
        cpxTracked *tracked = targetInPlay(engine, i, CPX_OBJECT_SHAPE);
        if (!tracked) continue;
        cpShape *shape = tracked->entry.object;
        cpShapeCacheBB(shape);
        cpxLinkShape(tracked, cpxIsResting(shape->body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE);
    }
    for (size_t i = 0; i < count; i++) {
        const cpxTracked *tracked = cpxAsTracked(engine->ledger->targets.items[i].entry);
        if (tracked && tracked->hasMoved) cpxReindexBody(engine, tracked->entry.object);
    }
    const cpArray *statics = engine->space->staticBodies;
    for (int i = 0; i < statics->num; i++) {
        if (cpxEngineFind(engine, statics->arr[i])->isPart) cpxReindexBody(engine, statics->arr[i]);
    }
    cpxEngineRefreshShapes(engine);
}

/// Restoring their motion cleared the tags of bodies that have no shape to vouch for them.
static void retagBareBodies(const cpxEngine *engine) {
    const cpArray *awake = engine->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) {
        cpBody *body = awake->arr[i];
        if (!body->shapeList) cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    }
}

void cpxEngineFinishRestore(cpxEngine *engine, cpxMoment moment) {
    restoreShapes(engine);
    retagBareBodies(engine);
    for (size_t i = 0; i < engine->ledger->targets.count; i++) {
        cpxTracked *tracked = targetInPlay(engine, i, CPX_OBJECT_BODY);
        if (!tracked || !((const cpBody *)tracked->entry.object)->sleeping.root) continue;
        cpxRestoreSleepingArbiters(engine, &engine->ledger->targets.items[i]);
        cpxStir(tracked);
    }
    if (moment.frame) {
        cpxReadContacts(engine, moment.frame);
    } else {
        cpxSketchContacts(engine, moment.sketch);
    }
    clearBlocks(&engine->contactBlocks);
    clearBlocks(&engine->planeBlocks);
    cpxOrderThreads(engine);
    // The frame may have been recorded between steps, with a settle still to come.
    engine->unsettled = 3;
    engine->persistence = 0; // Unknown, so the next step checks.
    engine->isQuiet = engine->isStarved = false;
}
