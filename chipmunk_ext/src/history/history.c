// A history: making and freeing it, its settings, recording a frame, and its warnings.
#include "history.h"

#include "../world/timeline.h"

#include <inttypes.h>

/// False if memory ran out.
static bool noteChanges(cpxHistory *history) {
    cpxJournal *journal = &history->journal;
    if (history->shown >= 0) {
        const size_t limit = cpxHistoryHasSession(history) ? SIZE_MAX : history->maxBytes;
        const cpxStatus status = cpxJournalDiff(journal, cpxWorldGetFrame(history->world), limit);
        if (status != CPX_ERROR_RANGE) return status == CPX_OK;
        // The way back to the frame before would alone overrun the budget.
        history->warnings.hasLostAll = cpxStoreFirst(history) < history->shown;
        cpxHistoryRestart(history, CPX_RESTART_BUDGET);
    }
    return cpxJournalBaseline(journal);
}

static cpxStatus record(cpxHistory *history, const char *caller) {
    cpxWorld *world = history->world;
    history->warnings.hasLostAll = false;
    if (!cpxCatchUp(world)) return cpxFailMemory(caller);
    const cpxStatus status = cpxFrameCapture(world->tracker, &history->frame);
    if (status == CPX_ERROR_UNSUPPORTED) {
        return cpxFail(status, caller, "the frame was not recorded: %s",
                       cpxTrackerWhyUnsupported(world->tracker));
    }
    cpxTrackerCheckStatics(world->tracker);
    if (status != CPX_OK || !noteChanges(history) || !cpxStoreAppend(history))
        return cpxFailMemory(caller);
    cpxRegistrationDecide(history);
    if (!history->warnings.hasLostAll) return CPX_OK;
    return cpxFail(CPX_ERROR_RANGE, caller,
                   "frame %" PRId64 " is too large for the history's budget of %zu bytes, so the "
                   "history has started again from it; give cpxHistoryNew a larger one",
                   world->frame, history->maxBytes);
}

cpxStatus cpxRecordFrame(cpxHistory *history, const char *caller) {
    const cpxStatus status = record(history, caller);
    if (status != CPX_OK) cpxStoreFitBudget(history);
    if (status != CPX_OK || history->world->callbackDepth) return status;
    cpxTimelineRecordAgain(history->world);
    return cpxTellGroup(history->world, CPX_WORLD_RECORDED);
}

/// Whether the awake bodies that have just been captured are as they are kept. Contacts are left
/// out, since equal ones can be written in two ways, and an edit to them shows in their objects.
static bool hasSameBodies(const cpxHistory *history, cpxExact kept) {
    uint64_t start = 0;
    const cpxOutlineHead outline = cpxFrameOutline(&history->frame);
    if (outline.bodyBytes != cpxStoreOutlineOf(history, kept, &start).bodyBytes) return false;
    const uint8_t *bodies = history->frame.items + history->frame.count - outline.size;
    uint8_t part[1024];
    for (size_t at = 0; at < outline.bodyBytes; at += sizeof part) {
        const size_t size =
            outline.bodyBytes - at < sizeof part ? outline.bodyBytes - at : sizeof part;
        cpxTapeRead(&history->exactData, start + at, part, size);
        if (memcmp(part, bodies + at, size) != 0) return false;
    }
    return true;
}

static cpxStatus findOwnEdits(cpxHistory *history, bool *isEdited, const char *caller) {
    cpxWorld *world = history->world;
    *isEdited = false;
    if (!cpxCatchUp(world)) return cpxFailMemory(caller);
    cpxExact kept;
    if (history->shown != world->frame || !cpxStoreFindExact(history, world->frame, &kept))
        return CPX_OK;
    const cpxStatus status = cpxFrameCapture(world->tracker, &history->frame);
    cpxTrackerCheckStatics(world->tracker);
    if (status == CPX_ERROR_MEMORY ||
        cpxJournalDiff(&history->journal, world->frame, SIZE_MAX) != CPX_OK)
        return cpxFailMemory(caller);
    *isEdited =
        status != CPX_OK || cpxJournalHasEdits(&history->journal) || !hasSameBodies(history, kept);
    cpxStoreShed(history);
    return CPX_OK;
}

cpxStatus cpxHistoryFindEdits(cpxHistory *history, bool *isEdited, const char *caller) {
    const cpxGroup *group = history->world->group;
    cpxStatus status = findOwnEdits(history, isEdited, caller);
    for (size_t i = 0; group && i < group->worlds.count && status == CPX_OK && !*isEdited; i++) {
        cpxHistory *other = group->worlds.items[i]->history;
        if (other && other != history) status = findOwnEdits(other, isEdited, caller);
    }
    return status;
}

/// Fails unless the frames after the present one may be cut off.
static cpxStatus checkCut(const cpxHistory *history, const char *caller) {
    if (cpxRefuseInCallback(history->world, caller)) return CPX_ERROR_STATE;
    if (cpxWorldGetFrame(history->world) >= history->session.confirmed) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "memory ran out and left the world before its session's confirmed frame; call "
                   "cpxWorldStep or cpxWorldAdvance first, to bring it back");
}

cpxStatus cpxHistoryRecord(cpxHistory *history) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (checkCut(history, __func__) != CPX_OK) return CPX_ERROR_STATE;
    // In a match only steps make frames, and a record would hide an edit from the session.
    const cpxWorld *world = history->world, *root = cpxRootAbove(world);
    if ((world->isInMatch || (root && root->isInMatch)) && history->shown == world->frame)
        return CPX_OK;
    const cpxStatus status = cpxRecordFrame(history, __func__);
    cpxHistoryWarn(history);
    return status;
}

cpxStatus cpxHistoryDropFuture(cpxHistory *history) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (checkCut(history, __func__) != CPX_OK) return CPX_ERROR_STATE;
    cpxStoreDropFuture(history);
    cpxClockDropFuture(&history->world->clock);
    return CPX_OK;
}

void cpxHistoryBeginFrame(cpxHistory *history) {
    cpxStoreDropFuture(history);
    history->session.first = history->session.confirmed;
}

static bool hasImmuneObjects(const cpxWorld *world) {
    for (size_t i = 0; i < world->ledger.immune.count; i++) {
        const cpxEntry *entry = world->ledger.immune.items[i];
        if (entry->klass->describe && entry->place != CPX_PLACE_NONE) return true;
    }
    return false;
}

cpxStatus cpxHistoryCheckExact(const cpxHistory *history, cpxFrame frames, const char *caller) {
    if (history->exactLimit < frames)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the history keeps %" PRId64
                       " exact frames; give cpxHistorySetExactFrames at least "
                       "%" PRId64 ", one more than maxRollback",
                       history->exactLimit, frames);
    if (!history->isRecording)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the history is not recording; turn it on with cpxHistorySetRecording");
    if (cpxHistoryIsRewinding(history))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the history is rewinding; call cpxHistoryStopRewind first");
    if (hasImmuneObjects(history->world))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "a session must roll everything back; unmark the immune bodies and timers "
                       "with cpxWorldSetImmune");
    if (!cpxRegistrationIsWhole(history))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "unregistered bodies would not roll back; register them all, and turn "
                       "cpxHistorySetAutoRegister on");
    return CPX_OK;
}

cpxHistory *cpxWorldGetHistory(const cpxWorld *world) {
    return world ? world->history : NULL;
}

cpxHistory *cpxHistoryNew(cpxWorld *world, size_t maxBytes) {
    enum { DEFAULT_EXACT_FRAMES = 600 };
    if (cpxRefuseClosedWorld(world, __func__)) return NULL;
    if (maxBytes == 0) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "maxBytes is 0; pass a budget, such as 64 << 20");
        return NULL;
    }
    if (world->waitingFrees & CPX_FREE_HISTORY) cpxHistoryFree(world->history);
    if (cpxWorldGetHistory(world)) {
        cpxFail(CPX_ERROR_STATE, __func__,
                "the world has a history already; use that one, or free it first");
        return NULL;
    }
    cpxHistory *history = cpxAllocate(1, sizeof *history);
    if (!history ||
        (!cpSpaceIsLocked(cpxWorldGetSpace(world)) && !cpxTrackerScan(world->tracker))) {
        cpxFree(history);
        cpxFailMemory(__func__);
        return NULL;
    }
    history->world = world;
    history->maxBytes = maxBytes;
    history->exactLimit = INT64_MAX;
    history->exactFloor = DEFAULT_EXACT_FRAMES;
    history->isRecording = true;
    history->shown = -1;
    cpxStoreInit(history);
    cpxRegistrationInit(history);
    world->history = history;
    return history;
}

void cpxHistoryFree(cpxHistory *history) {
    if (!history) return;
    // A step does not use the history until it ends, unless it is part of a rollback or of Verify.
    cpxWorld *world = history->world;
    const bool isPlaying = world->isStepping && world->stepKind != CPX_STEP_WINDING;
    if (world->session || history->isVerifying || (!isPlaying && cpxIsInCallback(world))) {
        world->waitingFrees |= CPX_FREE_HISTORY;
        return;
    }
    world->waitingFrees &= ~(unsigned)CPX_FREE_HISTORY;
    cpxHistoryStopRewind(history);
    cpxStoreFree(history);
    cpxRegistrationEnd(history);
    history->world->history = NULL;
    cpxFree(history);
}

static cpxFrame noEarlierThanGroup(const cpxHistory *history, cpxFrame frame) {
    if (frame < 0 || frame >= history->earliest) return frame;
    return history->earliest <= cpxStoreLast(history) ? history->earliest : -1;
}

cpxFrame cpxHistoryFirst(const cpxHistory *history) {
    return noEarlierThanGroup(history, cpxStoreFirst(history));
}

cpxFrame cpxHistoryGetFirstFrame(const cpxHistory *history) {
    return CPX_REFUSE_NULL(history) ? -1 : cpxHistoryFirst(history);
}

cpxFrame cpxHistoryGetFirstExactFrame(const cpxHistory *history) {
    return CPX_REFUSE_NULL(history) ? -1 : noEarlierThanGroup(history, cpxStoreFirstExact(history));
}

cpxFrame cpxHistoryGetLastFrame(const cpxHistory *history) {
    return CPX_REFUSE_NULL(history) ? -1 : cpxStoreLast(history);
}

size_t cpxHistoryGetBytes(const cpxHistory *history) {
    return CPX_REFUSE_NULL(history) ? 0 : cpxStoreBytes(history);
}

size_t cpxHistoryGetBytesFor(const cpxHistory *history, cpxHistoryUse use) {
    if (CPX_REFUSE_NULL(history)) return 0;
    const size_t exact = cpxTapeSize(&history->exactData) + cpxTapeSize(&history->exactIndex),
                 compact =
                     cpxTapeSize(&history->compact.data) + cpxTapeSize(&history->compact.index),
                 changes = cpxTapeSize(&history->journal.tape),
                 destroyed = history->journal.keptBytes;
    switch (use) {
    case CPX_USE_EXACT:
        return exact;
    case CPX_USE_COMPACT:
        return compact;
    case CPX_USE_CHANGES:
        return changes;
    case CPX_USE_DESTROYED:
        return destroyed;
    case CPX_USE_WORKING:
        return cpxStoreBytes(history) - exact - compact - changes - destroyed;
    }
    cpxFail(CPX_ERROR_ARGUMENT, __func__, "use is %d; pass one of the CPX_USE_ values", (int)use);
    return 0;
}

cpxStatus cpxHistorySetExactFrames(cpxHistory *history, cpxFrame count) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (count < 1)
        return cpxFail(
            CPX_ERROR_ARGUMENT, __func__,
            "count is %" PRId64 "; pass 1 or more, since the newest frame is always exact", count);
    const cpxFrame needed = history->session.frames;
    if (count < needed)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "count is %" PRId64
                       ", too few for the session to roll back; pass at least %" PRId64 "",
                       count, needed);
    history->exactLimit = history->exactFloor = count;
    cpxStoreTidy(history);
    return CPX_OK;
}

cpxStatus cpxHistorySetTolerance(cpxHistory *history, cpFloat distance, cpFloat angle) {
    if (CPX_REFUSE_NULL(history) || cpxRefuseBadAmount(distance, "distance", __func__) ||
        cpxRefuseBadAmount(angle, "angle", __func__))
        return CPX_ERROR_ARGUMENT;
    history->tolerance = (cpxTolerance){distance, angle};
    history->hasTolerance = true;
    cpxStoreTidy(history);
    return CPX_OK;
}

cpxStatus cpxHistorySetRecording(cpxHistory *history, cpBool recording) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (!recording && cpxRefuseInSession(history->world, __func__)) return CPX_ERROR_STATE;
    history->isRecording = recording;
    return CPX_OK;
}

cpBool cpxHistoryIsRecording(const cpxHistory *history) {
    return !CPX_REFUSE_NULL(history) && history->isRecording;
}

// Warnings: what the programmer must hear although no call fails.

void cpxHistoryRestart(cpxHistory *history, cpxRestart reason) {
    // A budget that is overrun in every frame is reported only once, and a load never.
    const bool isKnown = reason == CPX_RESTART_LOAD ||
                         (reason == CPX_RESTART_BUDGET && history->warnings.isKnownShort);
    history->warnings.isKnownShort |= reason == CPX_RESTART_BUDGET;
    if (history->shown >= 0 && !isKnown) {
        history->warnings.restart = reason;
        history->warnings.restartFrame = cpxWorldGetFrame(history->world);
        if (reason == CPX_RESTART_REMOVAL) history->lostUntil = cpxStoreLast(history) + 1;
    }
    if (reason == CPX_RESTART_SNAPSHOT || reason == CPX_RESTART_LOAD) history->lostUntil = 0;
    history->warnings.wasCut = false;
    cpxStoreClear(history);
}

static void warnOfRestart(cpxHistory *history) {
    static const char *const reasons[] = {
        [CPX_RESTART_SNAPSHOT] = "a snapshot was restored; to go back and keep the past, use "
                                 "cpxHistorySeek",
        [CPX_RESTART_MEMORY] = "memory ran out; give it a smaller budget",
        [CPX_RESTART_BUDGET] = "one frame changed more game memory or objects than the whole "
                               "budget holds; give cpxHistoryNew a larger one"};
    const cpxRestart reason = history->warnings.restart;
    history->warnings.restart = CPX_RESTART_NONE;
    cpxWorldWarn(history->world, "the history restarted at frame %" PRId64 ", because %s",
                 history->warnings.restartFrame,
                 reason == CPX_RESTART_REMOVAL ? cpxTrackerWhyLost(history->world->tracker)
                                               : reasons[reason]);
}

static const char *largestUse(const cpxHistory *history) {
    static const char *const names[] = {"exact frames", "compact frames",
                                        "changes to game memory and properties",
                                        "destroyed objects", "buffers to hold one frame"};
    cpxHistoryUse largest = CPX_USE_EXACT;
    for (cpxHistoryUse use = CPX_USE_COMPACT; use <= CPX_USE_WORKING; use++) {
        if (cpxHistoryGetBytesFor(history, use) > cpxHistoryGetBytesFor(history, largest))
            largest = use;
    }
    return names[largest];
}

/// Once, and again only after it has held twice as much.
static void warnOfBudget(cpxHistory *history) {
    cpxHistoryWarnings *warnings = &history->warnings;
    const cpxFrame frames = cpxStoreLast(history) - cpxStoreFirst(history) + 1;
    const double seconds = (double)frames * cpxWorldGetTimeStep(history->world);
    const bool isNew = warnings->wasCut && seconds < 1 && !warnings->isKnownShort;
    warnings->wasCut = false;
    if (seconds >= 2) warnings->isKnownShort = false;
    if (!isNew) return;
    warnings->isKnownShort = true;
    cpxWorldWarn(history->world,
                 "the history's budget of %zu bytes holds under a second (frames kept: %" PRId64
                 "), and "
                 "the largest part goes to %s; give cpxHistoryNew a larger one",
                 history->maxBytes, frames, largestUse(history));
}

/// Once in a session. It stands for the warning of a short budget too.
static void warnOfOverrun(cpxHistory *history) {
    history->session.hasWarned = history->warnings.isKnownShort = true;
    cpxWorldWarn(history->world,
                 "the history has gone over its budget of %zu bytes, to keep the frames that the "
                 "session may roll back to; give cpxHistoryNew a larger one, or the session a "
                 "smaller maxRollback",
                 history->maxBytes);
}

void cpxHistoryWarn(cpxHistory *history) {
    if (!history) return;
    if (history->warnings.restart != CPX_RESTART_NONE) warnOfRestart(history);
    if (history->session.isOverBudget && !history->session.hasWarned) warnOfOverrun(history);
    if (history->warnings.wasCut || history->warnings.isKnownShort) warnOfBudget(history);
}
