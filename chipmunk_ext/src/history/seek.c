// Going to kept frames, one by a seek or many by rewinding.
#include "history.h"

/// False if memory ran out, and nothing has changed.
static bool restore(cpxHistory *history, cpxFrame frame) {
    cpxWorld *world = history->world;
    cpxLedger *ledger = &world->ledger;
    cpxFrameData moment;
    if (!cpxStoreLoad(history, frame, &moment) || !cpxLedgerBeginRestore(ledger)) return false;
    // What differs between here and there: the edits not yet recorded, and the journal's changes.
    cpxTrackerCheckStatics(world->tracker);
    size_t cursor = 0;
    for (cpxEntry *entry = NULL; (entry = cpxLedgerNextChanged(ledger, &cursor)) != NULL;)
        cpxLedgerAddTarget(ledger, entry, NULL, 0, CPX_PLACE_NONE);
    cpxJournalMoveTo(&history->journal, frame, true);
    cpxLedgerTargetImages(ledger);
    if (!cpxRegistrationCarry(history)) {
        cpxLedgerEndRestore(ledger, NULL);
    } else if (cpxRestore(world, moment, frame)) {
        return true;
    }
    cpxJournalMoveTo(&history->journal, history->shown, false);
    return false;
}

cpxStatus cpxHistoryGoTo(cpxHistory *history, cpxFrame frame, unsigned flags, const char *caller) {
    if (!restore(history, frame)) {
        cpxStoreShed(history);
        return cpxFailMemory(caller);
    }
    history->shown = frame;
    cpxExact exact;
    if (!cpxStoreFindExact(history, frame, &exact)) history->world->breakCount++;
    history->journal.changedObjects = true;
    if (!history->isVerifying) {
        cpxRegistrationPutBack(history);
        // What a seek needed for a moment is not worth a frame.
        cpxStoreShed(history);
    }
    cpxEndRestore(history->world, flags & CPX_SEEK_SILENT ? NULL : &history->world->reporter);
    return CPX_OK;
}

void cpxHistoryBeginVerify(cpxHistory *history) {
    history->isVerifying = true;
}

void cpxHistoryEndVerify(cpxHistory *history, bool hasReturned) {
    history->isVerifying = false;
    if (hasReturned) cpxRegistrationPutBack(history);
    history->isCarrying = false;
    cpxStoreShed(history);
    cpxStoreTidy(history);
    cpxHistoryWarn(history);
}

cpxFrame cpxHistoryResolve(const cpxHistory *history, cpxFrame frame, const char *caller) {
    const cpxFrame first = cpxStoreFirst(history), last = cpxStoreLast(history);
    // The present may be in a gap that has not closed yet.
    if (first >= 0 && frame >= first &&
        (frame <= last || frame <= cpxWorldGetFrame(history->world)))
        return cpxStoreFloor(history, frame);
    if (frame >= 0 && frame < history->lostUntil && (first < 0 || frame < first)) {
        cpxFail(CPX_ERROR_RANGE, caller,
                "frame %.0f is gone: the history restarted when an object left by cpSpaceRemove* "
                "alone; use cpxWorldDestroy* or cpxWorldRemove* instead",
                (double)frame);
    } else if (first < 0) {
        cpxFail(CPX_ERROR_RANGE, caller,
                "the history is empty; step, or call cpxHistoryRecord, first");
    } else {
        cpxFail(CPX_ERROR_RANGE, caller, "frame %.0f is not kept; pass one from %.0f to %.0f",
                (double)frame, (double)first, (double)last);
    }
    return -1;
}

static cpxFrame resolve(const cpxHistory *history, cpxFrame frame, unsigned flags,
                        const char *caller) {
    if (!(flags & CPX_SEEK_EXACT)) return cpxHistoryResolve(history, frame, caller);
    cpxExact exact;
    if (cpxStoreFindExact(history, frame, &exact)) return frame;
    if (frame < history->lostUntil && frame < cpxStoreFirst(history))
        return cpxHistoryResolve(history, frame, caller);
    cpxFail(CPX_ERROR_RANGE, caller,
            "the session needs frame %.0f, which the history could not record; start a new one",
            (double)frame);
    return -1;
}

cpxStatus cpxSeek(cpxHistory *history, cpxFrame frame, unsigned flags, const char *caller) {
    cpxWorld *world = history->world;
    // Checked first, so that a refusal leaves the queue alone, and again, as frames may then be
    // lost.
    if (resolve(history, frame, flags, caller) < 0) return CPX_ERROR_RANGE;
    if (!cpxCatchUpSilently(world)) return cpxFailMemory(caller);
    const cpxFrame kept = resolve(history, frame, flags, caller), from = cpxWorldGetFrame(world);
    const cpxStatus status =
        kept < 0 ? CPX_ERROR_RANGE : cpxHistoryGoTo(history, kept, flags, caller);
    if (status == CPX_OK && world->clock.replayEnd < from) world->clock.replayEnd = from;
    cpxHistoryWarn(history);
    return status;
}

cpxStatus cpxHistorySeek(cpxHistory *history, cpxFrame frame) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseInCallback(history->world, __func__) ||
        cpxRefuseInSession(history->world, __func__))
        return CPX_ERROR_STATE;
    return cpxSeek(history, frame, 0, __func__);
}

cpxStatus cpxHistoryStartRewind(cpxHistory *history, double speed) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (!(isfinite(speed) && speed > 0))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "speed is %g; pass a finite number above 0, such as 1", speed);
    if (cpxRefuseInSession(history->world, __func__)) return CPX_ERROR_STATE;
    history->world->clock.rewindSpeed = speed;
    return CPX_OK;
}

cpxStatus cpxHistoryStopRewind(cpxHistory *history) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    cpxClock *clock = &history->world->clock;
    clock->rewindSpeed = clock->rewindLeftover = 0;
    return CPX_OK;
}

cpBool cpxHistoryIsRewinding(const cpxHistory *history) {
    return !CPX_REFUSE_NULL(history) && history->world->clock.rewindSpeed != 0;
}

cpxStatus cpxHistoryPlayBack(cpxHistory *history, int64_t count, const char *caller) {
    cpxWorld *world = history->world;
    const bool restores =
        history->shown >= 0 && (count || cpxWorldGetFrame(world) <= cpxStoreFirst(history));
    if (restores && !cpxCatchUpSilently(world)) return cpxFailMemory(caller);
    const cpxFrame first = cpxStoreFirst(history);
    cpxFrame frame = cpxWorldGetFrame(world);
    for (; count > 0 && first >= 0 && frame > first; count--)
        frame = count >= frame - first ? first : cpxStoreFloor(history, frame - 1);
    // Held at the oldest frame it is restored all the same, to discard the game's edits.
    if (restores && first >= 0) {
        const cpxStatus status = cpxHistoryGoTo(history, frame, 0, caller);
        if (status != CPX_OK) return status;
        cpxClockJump(&world->clock);
    }
    if (first < 0 || frame <= first) cpxHistoryStopRewind(history);
    cpxHistoryWarn(history);
    return CPX_OK;
}
