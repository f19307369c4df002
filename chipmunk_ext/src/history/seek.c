// Going to a kept frame. Every seek, rewind and rollback is cpxHistoryGoTo, from top to bottom.
#include "history.h"

#include "../world/immunity.h"
#include "../world/local_time.h"
#include "../world/timeline.h"

#include <inttypes.h>

/// False if memory ran out, and nothing has changed.
static bool restore(cpxHistory *history, cpxFrame frame) {
    cpxWorld *world = history->world;
    cpxLedger *ledger = &world->ledger;
    CPX_ASSERT(cpxStoreFloor(history, frame) == frame && !world->isStepping);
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

/// Ends the immune shapes' contacts with what `frame` does not have, and then copies all that is
/// immune.
static cpxStatus copyImmune(cpxHistory *history, cpxFrame frame, unsigned flags,
                            const char *caller) {
    cpxWorld *world = history->world;
    cpxImmuneBodies *bodies = cpxImmuneBodiesOf(world);
    cpxJournalMoveTo(&history->journal, frame, false);
    const bool areLeaving = cpxFindLeavingContacts(bodies);
    cpxJournalMoveTo(&history->journal, history->shown, false);
    if (areLeaving) {
        cpxWorldEnterCallback(world);
        cpxEndLeavingContacts(bodies);
        cpxWorldLeaveCallback(world);
        if (!cpxCatchUpSilently(world)) return cpxFailMemory(caller);
        if (cpxHistoryResolve(history, frame, caller) != frame) return CPX_ERROR_RANGE;
    }
    return cpxCopyImmune(world, flags & CPX_SEEK_WINDING ? CPX_FOLLOW_RIGID : CPX_FOLLOW_ALL)
               ? CPX_OK
               : cpxFailMemory(caller);
}

cpxStatus cpxHistoryGoTo(cpxHistory *history, cpxFrame frame, unsigned flags, const char *caller) {
    const cpxGroup *group = history->world->group;
    if (group && !group->prepareSeek(history->world, frame)) return cpxFailMemory(caller);

    // Set aside what is immune, walk the journal to the frame, and restore the world.
    if (flags & CPX_SEEK_KEEP_IMMUNE && history->world->ledger.immune.count) {
        const cpxStatus status = copyImmune(history, frame, flags, caller);
        if (status != CPX_OK) return status;
        flags |= CPX_SEEK_COPIED;
    }
    if (!restore(history, frame)) {
        if (flags & CPX_SEEK_COPIED) cpxDropImmune(history->world);
        cpxStoreShed(history);
        return cpxFailMemory(caller);
    }
    history->shown = frame;
    cpxExact exact;
    const bool isExact = cpxStoreFindExact(history, frame, &exact);
    if (!isExact) history->world->breakCount++;
    history->journal.changedObjects = true;

    // Put back what does not rewind.
    if (!history->isVerifying) {
        cpxRegistrationPutBack(history);
        // What a seek needed for a moment is not worth a frame.
        cpxStoreShed(history);
    }
    const bool isWhole = !(flags & CPX_SEEK_COPIED) || cpxPutBackImmune(history->world);

    // Tell the replay, the drop-in and the game.
    cpxTimelineSeek(history->world);
    const bool isSilent = flags & CPX_SEEK_SILENT;
    const cpxStatus status =
        cpxTellGroup(history->world, isSilent ? CPX_WORLD_SOUGHT_SILENTLY : CPX_WORLD_SOUGHT);
    cpxEndRestore(history->world, isSilent ? NULL : &history->world->reporter);
    if (!isExact) cpxLocalTimeSignFrozen(history->world->localTime);
    return isWhole ? status : cpxFailMemory(caller);
}

cpxStatus cpxSeekAgain(cpxHistory *history, unsigned flags, const char *caller) {
    if (!cpxCatchUpSilently(history->world)) return cpxFailMemory(caller);
    const cpxFrame frame = cpxHistoryResolve(history, history->world->frame, caller);
    return frame < 0 ? CPX_ERROR_RANGE : cpxHistoryGoTo(history, frame, flags, caller);
}

void cpxHistoryBeginVerify(cpxHistory *history) {
    CPX_ASSERT(!history->isVerifying);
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
    const cpxFrame first = cpxHistoryFirst(history), last = cpxStoreLast(history);
    // The present may be in a gap that has not closed yet.
    if (first >= 0 && frame >= first &&
        (frame <= last || frame <= cpxWorldGetFrame(history->world)))
        return cpxStoreFloor(history, frame);
    if (frame >= 0 && frame < history->lostUntil && (first < 0 || frame < first)) {
        cpxFail(CPX_ERROR_RANGE, caller, "frame %" PRId64 " is gone: the history restarted when %s",
                frame, cpxTrackerWhyLost(history->world->tracker));
    } else if (first < 0) {
        cpxFail(CPX_ERROR_RANGE, caller,
                "the history is empty; step, or call cpxHistoryRecord, first");
    } else {
        cpxFail(CPX_ERROR_RANGE, caller,
                "frame %" PRId64 " is not kept; pass one from %" PRId64 " to %" PRId64 "", frame,
                first, last);
    }
    return -1;
}

static cpxFrame resolve(const cpxHistory *history, cpxFrame frame, unsigned flags,
                        const char *caller) {
    if (!(flags & CPX_SEEK_EXACT)) return cpxHistoryResolve(history, frame, caller);
    cpxExact exact;
    if (frame >= history->earliest && cpxStoreFindExact(history, frame, &exact)) return frame;
    if (frame < history->lostUntil && frame < cpxStoreFirst(history))
        return cpxHistoryResolve(history, frame, caller);
    cpxFail(CPX_ERROR_RANGE, caller,
            "the session needs frame %" PRId64
            ", which the history could not record; start a new one",
            frame);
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
    if (status == CPX_OK && world->clock.redoUntil < from) world->clock.redoUntil = from;
    cpxHistoryWarn(history);
    return status;
}

cpxStatus cpxHistorySeek(cpxHistory *history, cpxFrame frame) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseInCallback(history->world, __func__) ||
        cpxRefuseInSession(history->world, __func__))
        return CPX_ERROR_STATE;
    return cpxSeek(history, frame, CPX_SEEK_KEEP_IMMUNE, __func__);
}
