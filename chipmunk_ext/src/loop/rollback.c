// Steps under a session: hear the peers, roll back, hold or play, confirm, and send.
#include "../base/assert.h"
#include "../history/history.h"
#include "../replay/replay.h"
#include "../session/network.h"
#include "../world/events.h"
#include "loop.h"

#include <inttypes.h>

/// Makes the frame after `valid`, which is where the world is.
static cpxStatus playNext(cpxSession *session, cpxStepKind kind, const char *caller) {
    cpxWorld *world = session->world;
    const cpxFrame frame = session->valid + 1;
    CPX_ASSERT(world->frame == session->valid);
    // The game may have finished its set-up since the session began, or a step gone unrecorded.
    cpxStatus status = cpxSessionUndoEdits(session, caller);
    if (status == CPX_OK && (!world->isInMatch || cpxStoreLast(world->history) < session->valid))
        status = cpxSessionBeginMatch(session, caller);
    if (status != CPX_OK) return status;
    if (!cpxSessionChooseInput(session, frame)) return cpxFailMemory(caller);

    // Raised first, so that input which arrives during the step can lower it again.
    session->valid = frame;
    const uint64_t failures = cpxCountFailedAllocations();
    status = cpxSimulate(world, frame <= session->silentUntil ? CPX_STEP_SEEKING : kind,
                         &session->next, caller);
    // Whether the physics or one of the game's own calls went without memory, the frame is not the
    // one that the other peers make, and must be made again.
    const bool isSpoilt = status == CPX_ERROR_MEMORY || cpxCountFailedAllocations() != failures;
    session->valid = cpxEarlier(session->valid, isSpoilt ? frame - 1 : world->frame);
    session->present = cpxLater(session->present, world->frame);
    if (session->present == session->start && !session->network) world->isInMatch = false;
    session->restoresAtRecord = world->restoreCount;
    if (isSpoilt) return status == CPX_ERROR_MEMORY ? status : cpxFailMemory(caller);
    if (status == CPX_OK) status = cpxSessionUndoEdits(session, caller);
    if (session->network) cpxNetworkNoteFrame(session, frame, status == CPX_OK);
    return status;
}

/// After a failure, the next call carries on from wherever the world was left.
static cpxStatus correct(cpxSession *session, const char *caller) {
    cpxWorld *world = session->world;
    // The game may have cut off the frames after that one, by a record.
    if (world->frame < session->valid && cpxStoreLast(world->history) < session->valid)
        session->valid = world->frame;
    if (world->frame == session->valid && session->valid == session->present) return CPX_OK;
    const bool isSeen = world->frame == session->present;
    cpxStatus status = cpxSessionUndoEdits(session, caller);
    if (isSeen && status == CPX_OK) cpxSmoothingBegin(session);
    while (status == CPX_OK) {
        if (world->frame != session->valid) {
            status = cpxSeek(world->history, session->valid, CPX_SEEK_EXACT, caller);
        } else if (session->valid < session->present) {
            status = playNext(session, CPX_STEP_PLAIN, caller);
        } else {
            if (isSeen) cpxSmoothingEnd(session);
            break;
        }
    }
    return status;
}

static void confirm(cpxSession *session) {
    cpxWorld *world = session->world;
    const cpxFrame before = session->confirmed;
    const cpxFrame known = cpxEarlier(cpxSessionArrived(session), session->lastToConfirm);
    session->confirmed = cpxEarlier(known, session->valid);
    CPX_ASSERT(session->confirmed >= before);
    cpxRingDropBefore(&session->ring,
                      cpxEarlier(session->confirmed - CPX_OLDEST_INPUT, session->keepFrom));
    world->history->session.confirmed = session->confirmed;
    if (world->replay) cpxRecorderConfirm(world->replay, session->confirmed);
    if (world->events && session->confirmed > before)
        cpxEventsConfirm(world->events, before, session->confirmed);
}

static cpxStatus failHeld(const cpxSession *session, const char *caller) {
    int player = 0;
    while (session->seats[player].arrived != cpxSessionArrived(session) ||
           session->seats[player].arrived == session->seats[player].lastFrame)
        player++;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "player %d's input for frame %" PRId64 " has not come in %.1f s; go on waiting, "
                   "or call cpxSessionRemovePlayer",
                   player, session->seats[player].arrived + 1, session->heldFor);
}

/// Makes one new frame, unless that would get too far ahead of the other peers.
static cpxStatus playOrHold(cpxSession *session, cpxStepKind kind, const char *caller) {
    cpxStatus status = cpxSessionTakeInput(session, caller);
    if (status == CPX_OK) status = correct(session, caller);
    if (status != CPX_OK) return status;
    session->isHeld = !cpxSessionMayGoOn(session);
    if (!session->isHeld) {
        session->heldFor = 0;
        session->hasNews = true;
        status = playNext(session, kind, caller);
    }
    if (status != CPX_OK) return status;
    confirm(session);
    return !session->network && !cpxSessionMayGoOn(session) &&
                   cpxIsTimedOut(session, session->heldFor)
               ? failHeld(session, caller)
               : CPX_OK;
}

/// Makes the frames that are due, and first those that a guest needs to catch up.
static cpxStatus playFrames(cpxSession *session, int64_t due, cpxStepKind kind,
                            const char *caller) {
    cpxClock *clock = &session->world->clock;
    const cpxGuest *guest = session->network ? session->network->guest : NULL;
    for (int64_t left = due + (guest ? cpxGuestGetExtraSteps(session, due) : 0); left > 0; left--) {
        if (kind == CPX_STEP_DRAWN && clock->timeScale == 0) break;
        const cpxStatus status = playOrHold(session, kind, caller);
        // The picture waits at a held frame, or would fall back with the leftover.
        if (session->isHeld && kind == CPX_STEP_DRAWN)
            clock->drawing = clock->picture = CPX_DRAWING_STILL;
        if (status != CPX_OK || session->isHeld) return status;
    }
    return CPX_OK;
}

/// What starts each cpxWorldStep and cpxWorldAdvance.
static cpxStatus passTime(cpxSession *session, double seconds, const char *caller) {
    seconds = fmin(seconds, 1e6);
    session->now += seconds;
    if (session->isHeld) session->heldFor += seconds;
    session->mayBeEdited = true;
    cpxNetwork *network = session->network;
    if (!network) return CPX_OK;
    if (!network->fingerprint) network->fingerprint = cpxGetFingerprint();
    return network->fingerprint ? cpxNetworkUpdate(session, seconds, caller)
                                : cpxFailMemory(caller);
}

/// What ends each of them, even one that has failed.
static cpxStatus finish(cpxSession *session, cpxStatus status, const char *caller) {
    const cpxWorld *world = session->world;
    if (session->network) cpxNetworkSend(session);
    if (status != CPX_OK) return status;
    if (world->isInMatch && world->blocks.count != session->stateBlocks) {
        session->stateBlocks = world->blocks.count;
        return cpxFail(CPX_ERROR_STATE, caller,
                       "cpxWorldRemoveState was called during the match, and no rollback can undo "
                       "that; take memory that comes and goes from a heap");
    }
    if (!session->hasUndoneEdit) return CPX_OK;
    session->hasUndoneEdit = false;
    return cpxFail(
        CPX_ERROR_STATE, caller,
        "the world, or memory that rewinds, was changed outside a step, which would part "
        "the peers, so the change was undone; make it in a step function, from "
        "cpxWorldGetInput or cpxWorldIsPlayerPresent");
}

static double getRate(const cpxSession *session) {
    const cpxGuest *guest = session->network ? session->network->guest : NULL;
    return guest ? cpxGuestGetRate(guest) : 1;
}

cpxStatus cpxSessionStep(cpxSession *session, const char *caller) {
    cpxStatus status = passTime(session, session->world->dt, caller);
    if (status == CPX_OK && !session->isWaiting) {
        const int64_t due = cpxTakeSteps(&session->leftover, getRate(session), 2);
        // Even with no frame due, a repair must not be left half done.
        status = due ? playFrames(session, due, CPX_STEP_PLAIN, caller) : correct(session, caller);
    }
    return finish(session, status, caller);
}

cpxStatus cpxSessionAdvance(cpxSession *session, double seconds, const char *caller) {
    cpxClock *clock = &session->world->clock;
    // A game that is paused waits for nobody.
    if (clock->timeScale == 0) session->isHeld = false;
    cpxStatus status = passTime(session, seconds, caller);
    if (status != CPX_OK || session->isWaiting) return finish(session, status, caller);
    status = correct(session, caller);
    if (status != CPX_OK) return finish(session, status, caller);
    confirm(session);

    const double scale = clock->timeScale * getRate(session);
    const double steps = scale > 0 ? cpxStepsIn(seconds, session->world->dt) * scale : 0;
    int64_t due = cpxTakeSteps(&clock->leftover, steps, cpxClockMostSteps(clock, clock->timeScale));
    // A frame that was held is made as soon as it can be, and not a whole step's time later.
    if (!due && steps > 0 && session->isHeld) {
        due = 1;
        clock->leftover = 0;
    }
    return finish(session, playFrames(session, due, CPX_STEP_DRAWN, caller), caller);
}

cpxStatus cpxSessionBeginRecording(cpxSession *session, const char *path, uint64_t fingerprint,
                                   const char *caller) {
    cpxWorld *world = session->world;
    if (session->isWaiting || world->frame == session->confirmed)
        return cpxRecorderOpen(world, path, fingerprint, caller);
    session->mayBeEdited = true;
    cpxStatus status = cpxSessionUndoEdits(session, caller);
    if (status == CPX_OK)
        status = cpxSeek(world->history, session->confirmed, CPX_SEEK_EXACT, caller);
    if (status != CPX_OK) return status;
    session->valid = session->confirmed;
    status = cpxRecorderOpen(world, path, fingerprint, caller);

    // If this fails, the next step carries on with it.
    cpxMessage message;
    cpxSaveMessage(&message);
    (void)correct(session, caller);
    cpxRestoreMessage(&message);
    return status;
}

void cpxSessionFree(cpxSession *session) {
    if (!session || cpxPutOffFree(session->world, CPX_FREE_SESSION)) return;
    // An edit since the last step is no mistake now. It stays, unless there is a rollback.
    const bool hasItsMemory = session->world->blocks.count == session->stateBlocks;
    session->mayBeEdited = false;
    if (!session->isWaiting && hasItsMemory && correct(session, __func__) == CPX_OK)
        confirm(session);
    cpxWorld *world = session->world;
    cpxSessionClose(session);
    // A callback of the last rollback may have asked for it again.
    world->waitingFrees &= ~(unsigned)CPX_FREE_SESSION;
    if (world->waitingFrees & CPX_FREE_HISTORY) cpxHistoryFree(world->history);
}
