// Going to kept frames, one by a seek or many by rewinding, and reading poses from them.
#include "history.h"

cpxStatus cpxHistoryGoTo(cpxHistory *history, cpxFrame frame, const char *caller) {
    cpxWorld *world = history->world;
    cpxLedger *ledger = cpxWorldLedger(world);
    cpxMoment moment;
    if (!cpxStoreLoad(history, frame, &moment) || !cpxRegistrationCarry(history) ||
        !cpxLedgerBeginRestore(ledger))
        return cpxFailMemory(caller);
    // What differs between here and there: the edits not yet recorded, and the journal's changes.
    cpxWatchCheckStatics(cpxWorldWatch(world));
    size_t cursor = 0;
    for (cpxEntry *entry = NULL; (entry = cpxLedgerNextChanged(ledger, &cursor)) != NULL;)
        cpxLedgerAim(ledger, entry, NULL, 0, CPX_PLACE_NONE);
    cpxJournalMoveTo(&history->journal, frame, true);
    cpxLedgerAimAtImages(ledger);
    if (!cpxWorldRestore(world, moment, frame)) {
        cpxJournalMoveTo(&history->journal, history->shown, false);
        return cpxFailMemory(caller);
    }
    history->shown = frame;
    cpxRegistrationPutBack(history);
    cpxStoreFitBudget(history);
    cpxWorldReportRestore(world);
    return CPX_OK;
}

/// The kept frame that stands for `frame`; or -1, with the message set.
static cpxFrame resolve(const cpxHistory *history, cpxFrame frame, const char *caller) {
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

cpxStatus cpxHistorySeek(cpxHistory *history, cpxFrame frame) {
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    cpxWorld *world = history->world;
    if (cpxWorldIsInCallback(world, __func__)) return CPX_ERROR_STATE;
    // Checked first, so that a refusal leaves the queue alone, and again, as frames may then be
    // lost.
    if (resolve(history, frame, __func__) < 0) return CPX_ERROR_RANGE;
    if (!cpxWorldCatchUpQuietly(world)) return cpxFailMemory(__func__);
    const cpxFrame kept = resolve(history, frame, __func__), from = cpxWorldGetFrame(world);
    const cpxStatus status = kept < 0 ? CPX_ERROR_RANGE : cpxHistoryGoTo(history, kept, __func__);
    if (status == CPX_OK && cpxWorldClock(world)->replayEnd < from)
        cpxWorldClock(world)->replayEnd = from;
    cpxHistoryWarn(history);
    return status;
}

cpxStatus cpxHistoryStartRewind(cpxHistory *history, double speed) {
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    if (!(isfinite(speed) && speed > 0))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "speed is %g; pass a finite number above 0, such as 1", speed);
    cpxWorldClock(history->world)->rewindSpeed = speed;
    return CPX_OK;
}

cpxStatus cpxHistoryStopRewind(cpxHistory *history) {
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    cpxClock *clock = cpxWorldClock(history->world);
    clock->rewindSpeed = clock->rewindLeftover = 0;
    return CPX_OK;
}

cpBool cpxHistoryIsRewinding(const cpxHistory *history) {
    return !CPX_MISSING(history) && cpxWorldClock(history->world)->rewindSpeed != 0;
}

cpxStatus cpxHistoryPlayBack(cpxFeature *feature, int64_t count, const char *caller) {
    cpxHistory *history = (cpxHistory *)feature;
    cpxWorld *world = history->world;
    const bool restores =
        history->shown >= 0 && (count || cpxWorldGetFrame(world) <= cpxStoreFirst(history));
    if (restores && !cpxWorldCatchUpQuietly(world)) return cpxFailMemory(caller);
    const cpxFrame first = cpxStoreFirst(history);
    cpxFrame frame = cpxWorldGetFrame(world);
    for (; count > 0 && first >= 0 && frame > first; count--)
        frame = count >= frame - first ? first : cpxStoreFloor(history, frame - 1);
    // Held at the oldest frame it is restored all the same, to discard the game's edits.
    if (restores && first >= 0) {
        const cpxStatus status = cpxHistoryGoTo(history, frame, caller);
        if (status != CPX_OK) return status;
        cpxWorldClock(world)->replayEnd = 0;
    }
    if (first < 0 || frame <= first) cpxHistoryStopRewind(history);
    cpxHistoryWarn(history);
    return CPX_OK;
}

cpxStatus cpxHistoryGetPose(cpxHistory *history, const cpBody *body, cpxFrame frame,
                            cpxPose *pose) {
    if (CPX_MISSING(history) || CPX_MISSING(body) || CPX_MISSING(pose)) return CPX_ERROR_ARGUMENT;
    const cpxTracked *tracked = cpxWatchFind(cpxWorldWatch(history->world), body);
    if (!tracked || tracked->kind != CPX_OBJECT_BODY) {
        return cpxFail(
            CPX_ERROR_ARGUMENT, __func__,
            "this history has never seen the body; pass one of its own world, after a step");
    }
    if (tracked->isPart)
        return cpxFail(
            CPX_ERROR_UNSUPPORTED, __func__,
            "the body is part of a belt, which derives its pose; seek to the frame to see it");
    const cpxFrame kept = resolve(history, frame, __func__);
    if (kept < 0) return CPX_ERROR_RANGE;
    const cpxStatus status = cpxStoreFindPose(history, kept, tracked->entry.id, pose);
    if (status != CPX_ERROR_RANGE) return status == CPX_OK ? status : cpxFailMemory(__func__);
    uint64_t image[CPX_POSE_IMAGE_BYTES / sizeof(uint64_t)];
    if (cpxJournalPeek(&history->journal, &tracked->entry, kept, image, sizeof image) !=
        CPX_PLACE_IN_PLAY) {
        return cpxFail(
            CPX_ERROR_RANGE, __func__,
            "the body was not in the space at frame %.0f; ask for a frame in which it was",
            (double)frame);
    }
    *pose = cpxImagePose(image);
    return CPX_OK;
}
