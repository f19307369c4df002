// A history's life, its settings and recording.
#include "history.h"

static void loseFrames(cpxFeature *feature) {
    cpxHistoryRestart((cpxHistory *)feature, CPX_RESTART_REMOVAL);
}

static void startAfresh(cpxFeature *feature) {
    cpxHistoryRestart((cpxHistory *)feature, CPX_RESTART_LOAD);
    cpxHistoryStopRewind((cpxHistory *)feature);
}

/// False if memory ran out.
static bool noteChanges(cpxHistory *history) {
    cpxJournal *journal = &history->journal;
    if (history->shown >= 0) {
        const size_t limit = cpxHistoryHasSession(history) ? SIZE_MAX : history->maxBytes;
        const cpxStatus status = cpxJournalDiff(journal, cpxWorldGetFrame(history->world), limit);
        if (status != CPX_ERROR_RANGE) return status == CPX_OK;
        // The way back to the frame before would alone overrun the budget.
        cpxHistoryRestart(history, CPX_RESTART_BUDGET);
    }
    return cpxJournalBaseline(journal);
}

static cpxStatus record(cpxHistory *history, const char *caller) {
    cpxWorld *world = history->world;
    if (!cpxWorldCatchUp(world)) return cpxFailMemory(caller);
    const cpxStatus status = cpxFrameCapture(cpxWorldWatch(world), &history->frame);
    if (status == CPX_ERROR_UNSUPPORTED) {
        return cpxFail(status, caller, "the frame was not recorded: %s",
                       cpxWatchWhyUnsupported(cpxWorldWatch(world)));
    }
    cpxWatchCheckStatics(cpxWorldWatch(world));
    if (status != CPX_OK || !noteChanges(history) || !cpxStoreAppend(history))
        return cpxFailMemory(caller);
    cpxRegistrationDecide(history);
    return CPX_OK;
}

/// Fails unless the frames after the present one may be cut off.
static cpxStatus checkCut(const cpxHistory *history, const char *caller) {
    if (cpxWorldIsInCallback(history->world, caller)) return CPX_ERROR_STATE;
    if (cpxWorldGetFrame(history->world) >= history->session.confirmed) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "memory ran out and left the world before its session's confirmed frame; call "
                   "cpxWorldStep or cpxWorldAdvance first, to bring it back");
}

cpxStatus cpxHistoryRecord(cpxHistory *history) {
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    if (checkCut(history, __func__) != CPX_OK) return CPX_ERROR_STATE;
    const cpxStatus status = record(history, __func__);
    if (status != CPX_OK) cpxStoreFitBudget(history);
    cpxHistoryWarn(history);
    return status;
}

cpxStatus cpxHistoryDropFuture(cpxHistory *history) {
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    if (checkCut(history, __func__) != CPX_OK) return CPX_ERROR_STATE;
    cpxStoreDropFuture(history);
    cpxClockDropFuture(cpxWorldClock(history->world));
    return CPX_OK;
}

static void beginFrame(cpxFeature *feature) {
    cpxHistory *history = (cpxHistory *)feature;
    if (history->isVerifying) return;
    cpxStoreDropFuture(history);
    history->session.first = history->session.confirmed;
}

static cpxStatus endFrame(cpxFeature *feature, const char *caller) {
    cpxHistory *history = (cpxHistory *)feature;
    const cpxStatus status =
        history->isRecording && !history->isVerifying ? record(history, caller) : CPX_OK;
    if (status != CPX_OK) cpxStoreFitBudget(history);
    cpxHistoryWarn(history);
    return status;
}

static bool rewinds(const cpxFeature *feature, const cpBody *body) {
    return cpxHistoryIsBodyRegistered((const cpxHistory *)feature, body);
}

static cpxStatus checkExact(const cpxFeature *feature, cpxFrame frames, const char *caller) {
    const cpxHistory *history = (const cpxHistory *)feature;
    if (history->exactLimit < frames)
        return cpxFail(
            CPX_ERROR_STATE, caller,
            "the history keeps %.0f exact frames; give cpxHistorySetExactFrames at least "
            "%.0f, one more than maxRollback",
            (double)history->exactLimit, (double)frames);
    if (!history->isRecording)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the history is not recording; turn it on with cpxHistorySetRecording");
    if (cpxHistoryIsRewinding(history))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the history is rewinding; call cpxHistoryStopRewind first");
    if (!cpxRegistrationIsWhole(history))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "unregistered bodies would not roll back; register them all, and turn "
                       "cpxHistorySetAutoRegister on");
    return CPX_OK;
}

static void noteConfirmed(cpxFeature *feature, cpxFrame before, cpxFrame frame) {
    cpxHistory *history = (cpxHistory *)feature;
    if (cpxHistoryHasSession(history)) {
        history->session.confirmed = frame;
        if (before == frame) history->session.first = frame; // It has just begun.
    } else {
        history->session = (cpxSessionNeeds){0};
        cpxStoreTidy(history);
    }
}

static void closeHistory(cpxFeature *feature) {
    cpxHistory *history = (cpxHistory *)feature;
    cpxHistoryStopRewind(history);
    cpxStoreFree(history);
    cpxWorldRemoveFeature(history->world, feature);
    cpxFree(history);
}

static const cpxFeatureClass historyClass = {.beginFrame = beginFrame,
                                             .endFrame = endFrame,
                                             .framesLost = loseFrames,
                                             .replaced = startAfresh,
                                             .playBack = cpxHistoryPlayBack,
                                             .rewinds = rewinds,
                                             .checkExact = checkExact,
                                             .goToExact = cpxHistoryGoToExact,
                                             .confirmed = noteConfirmed,
                                             .close = closeHistory};

cpxHistory *cpxWorldGetHistory(const cpxWorld *world) {
    return !world ? NULL : (cpxHistory *)cpxWorldFindFeature(world, &historyClass);
}

cpxHistory *cpxHistoryNew(cpxWorld *world, size_t maxBytes) {
    enum { DEFAULT_EXACT_FRAMES = 600 };
    if (cpxWorldIsClosed(world, __func__)) return NULL;
    if (maxBytes == 0) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "maxBytes is 0; pass a budget, such as 64 << 20");
        return NULL;
    }
    if (cpxWorldGetHistory(world)) {
        cpxFail(CPX_ERROR_STATE, __func__,
                "the world has a history already; use that one, or free it first");
        return NULL;
    }
    cpxHistory *history = cpxAllocate(1, sizeof *history);
    if (!history ||
        (!cpSpaceIsLocked(cpxWorldGetSpace(world)) && !cpxWatchCensus(cpxWorldWatch(world)))) {
        cpxFree(history);
        cpxFailMemory(__func__);
        return NULL;
    }
    history->world = world;
    history->maxBytes = maxBytes;
    history->exactLimit = DEFAULT_EXACT_FRAMES;
    history->isRecording = true;
    history->shown = -1;
    cpxStoreInit(history);
    cpxRegistrationInit(history);
    cpxWorldAddFeature(world, &history->feature, &historyClass);
    return history;
}

void cpxHistoryFree(cpxHistory *history) {
    if (!history || cpxWorldIsInCallback(history->world, __func__) ||
        cpxWorldIsShared(history->world, __func__))
        return;
    closeHistory(&history->feature);
}

cpxFrame cpxHistoryGetFirstFrame(const cpxHistory *history) {
    return CPX_MISSING(history) ? -1 : cpxStoreFirst(history);
}

cpxFrame cpxHistoryGetFirstExactFrame(const cpxHistory *history) {
    return CPX_MISSING(history) ? -1 : cpxStoreFirstExact(history);
}

cpxFrame cpxHistoryGetLastFrame(const cpxHistory *history) {
    return CPX_MISSING(history) ? -1 : cpxStoreLast(history);
}

size_t cpxHistoryGetBytes(const cpxHistory *history) {
    return CPX_MISSING(history) ? 0 : cpxStoreBytes(history);
}

size_t cpxHistoryGetBytesFor(const cpxHistory *history, cpxHistoryUse use) {
    if (CPX_MISSING(history)) return 0;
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
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "count is %.0f; pass 1 or more, since the newest frame is always exact",
                       (double)count);
    const cpxFrame needed = cpxWorldClock(history->world)->sharedFrames;
    if (count < needed)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "count is %.0f, too few for the session to roll back; pass at least %.0f",
                       (double)count, (double)needed);
    history->exactLimit = count;
    cpxStoreTidy(history);
    return CPX_OK;
}

cpxStatus cpxHistorySetTolerance(cpxHistory *history, cpFloat distance, cpFloat angle) {
    if (CPX_MISSING(history) || cpxIsBadAmount(distance, "distance", __func__) ||
        cpxIsBadAmount(angle, "angle", __func__))
        return CPX_ERROR_ARGUMENT;
    history->tolerance = (cpxTolerance){distance, angle};
    history->hasTolerance = true;
    cpxStoreTidy(history);
    return CPX_OK;
}

cpxStatus cpxHistorySetRecording(cpxHistory *history, cpBool recording) {
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    if (!recording && cpxWorldIsShared(history->world, __func__)) return CPX_ERROR_STATE;
    history->isRecording = recording;
    return CPX_OK;
}

cpBool cpxHistoryIsRecording(const cpxHistory *history) {
    return !CPX_MISSING(history) && history->isRecording;
}
