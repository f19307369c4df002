// One fixed step, from top to bottom. Its physics is cpxStep, in physics/step.c.
#include "../conveyor/belts.h"
#include "../history/history.h"
#include "../maths/maths.h"
#include "../replay/replay.h"
#include "../world/events.h"
#include "../world/immunity.h"
#include "../world/local_time.h"
#include "../world/moves.h"
#include "../world/timers.h"
#include "../world/trails.h"
#include "loop.h"

#include <inttypes.h>

/// A step that has begun runs to its end, and returns its first error. A call that fails later, in
/// one of the game's callbacks say, must not hide that error's message.
typedef struct Outcome {
    cpxStatus status;
    cpxMessage message;
} Outcome;

static void noteOutcome(Outcome *outcome, cpxStatus status) {
    if (outcome->status != CPX_OK || status == CPX_OK) return;
    outcome->status = status;
    cpxSaveMessage(&outcome->message);
}

static void runGameFunc(cpxWorld *world, cpxStepHook hook) {
    if (!hook.func) return;
    cpxTrackerExpectEdits(world->tracker);
    hook.func(world, hook.data);
}

static void warnOfRunaway(cpxWorld *world) {
    cpBody *body = cpxTrackerGetRunaway(world->tracker);
    if (!body || world->hasWarnedOfRunaway) return;
    world->hasWarnedOfRunaway = true;
    cpxWorldWarn(world,
                 "body %" PRIu64 " blew up in frame %" PRId64 ", and was stopped, as any other "
                 "will be; soften its springs and joints",
                 cpxWorldGetObjectId(world, (cpxObject){CPX_OBJECT_BODY, .body = body}),
                 world->frame);
}

cpxStatus cpxPreparePhysics(cpxWorld *world, const char *caller) {
    if (cpSpaceGetCollisionPersistence(world->space) == 0) {
        return cpxFail(CPX_ERROR_STATE, caller,
                       "with a collision persistence of 0 Chipmunk discards contacts that it is "
                       "solving; set it to 1 or more");
    }
    return cpxTrackerAttach(world->tracker) ? CPX_OK : cpxFailMemory(caller);
}

/// It runs once in a step, or as often as the game's update function calls cpxSpaceStep.
/// winding.c steps the immune objects in the same order.
static void runPhysics(cpxWorld *world, double seconds) {
    cpxWorldFlush(world);
    cpxPaceAdvance(world, seconds);
    cpxBeltsApplyChanges(world->belts);
    cpxMovesDrive(world->moves);
    cpxRecallsWake(world->trails);
    cpxLocalTimeBeginStep(world->localTime, seconds);
    cpxRecallsPull(world->trails, seconds);
    cpxTrackerStep(world->tracker, (cpFloat)seconds,
                   !world->discrete.state && !world->playsRelease1,
                   world->isStepping && world->notesPoses);
    cpxLocalTimeEndStep(world->localTime);
    cpxBeltsFinishTeleports(world->belts);
    cpxMovesStop(world->moves);
    cpxRecallsFinish(world->trails);
    warnOfRunaway(world);
    cpxWorldRunPending(world);
}

/// Finds out what the step changed, and keeps the frame if there is a history.
static cpxStatus recordFrame(cpxWorld *world, const char *caller) {
    cpxHistory *history = world->history;
    if (!cpxSetupScan(world->setup, true)) return cpxFailMemory(caller);
    // With no history, whatever has left the space must still be forgotten.
    if (cpxTrackerTakeOutOfMemory(world->tracker) || (!history && !cpxCatchUp(world)) ||
        cpxBeltsRanOutOfMemory(world->belts) || world->trails->isOutOfMemory)
        return cpxFailMemory(caller);
    const bool records = history && history->isRecording && world->stepKind != CPX_STEP_VERIFYING;
    const cpxStatus status = records ? cpxRecordFrame(history, caller) : CPX_OK;
    const bool hasScanned = status == CPX_OK && (records || !history);
    cpxValidate(world->tracker, hasScanned ? CPX_VALIDATE_OBJECTS : CPX_VALIDATE_RECORDS);
    cpxHistoryWarn(history);
    if (cpxTrackerTakeHeardLoss(world->tracker) && world->session && status == CPX_OK) {
        return cpxFail(CPX_ERROR_STATE, caller, "the session can no longer roll back, because %s",
                       cpxTrackerWhyLost(world->tracker));
    }
    return status;
}

/// `confirms` says that the frame is one of a match, played from its replay.
static void tellEvents(cpxWorld *world, bool confirms) {
    const cpxFrame oldest = world->history ? cpxStoreFirst(world->history) : -1;
    cpxEventsEndFrame(world->events, confirms ? world->frame - 1 : oldest);
    if (confirms) cpxEventsConfirm(world->events, world->frame - 1, world->frame);
}

cpxStatus cpxSimulate(cpxWorld *world, cpxStepKind kind, const cpxInputs *inputs,
                      const char *caller) {
    // Verify's steps are undone again, so no history, replay file or event may know of them.
    const bool isKept = kind != CPX_STEP_VERIFYING;
    cpxReplay *playback =
        isKept && world->replay && world->replay->isPlaying ? world->replay : NULL;
    cpxReplay *recorder = isKept && !playback ? world->replay : NULL;

    // Get ready. A failure here refuses the step.
    if (recorder) cpxRecorderBeforeStep(recorder, caller);
    cpxStatus status = playback ? cpxPlaybackBeforeStep(playback, &inputs, caller) : CPX_OK;
    if (status == CPX_OK) status = cpxPreparePhysics(world, caller);
    if (status != CPX_OK) return status;
    if (!cpxSetupScan(world->setup, false) || !cpxInputLatch(world, inputs))
        return cpxFailMemory(caller);
    status = cpxTellGroup(world, isKept ? CPX_WORLD_STEPPING : CPX_WORLD_VERIFYING);
    if (status != CPX_OK) return status;
    const bool usedSystemMaths = cpxUseSystemMaths(world->playsRelease1);
    if (playback) cpxInputDropTaps(&world->input);
    cpxBeltsBeginFrame(world->belts);
    if (world->history && isKept) cpxHistoryBeginFrame(world->history);

    // Flush queued calls before the frame number rises, so that recording changes nothing.
    cpxWorldEnterCallback(world);
    cpxWorldRunPending(world);
    world->frame++;
    world->isStepping = true;
    world->stepKind = kind;
    world->runningUpdate = world->update;
    world->notesPoses = cpxClockBeginFrame(world);
    world->hasJustLoaded = false;
    cpxPaceBeginFrame(world);
    cpxWorld *outer = cpxBeginSpawns(world);

    // Play the frame. The game's code may run queries, which need the shapes up to date.
    cpxLocalTimeDelayTimers(world->localTime);
    const bool hasDueTimers = cpxTimersBeginFrame(world->timers);
    if (hasDueTimers || world->preStep.func || world->immuneFunc.func || world->runningUpdate.func)
        cpxTrackerRefreshShapes(world->tracker);
    cpxGhostsBeginFrame(world->trails);
    runGameFunc(world, world->preStep);
    cpxRunImmuneFunc(world);
    cpxTimersFire(world->timers);
    if (world->runningUpdate.func) {
        runGameFunc(world, world->runningUpdate);
        cpxWorldRunPending(world);
    } else {
        runPhysics(world, world->dt);
    }
    cpxMovesEndFrame(world->moves);
    runGameFunc(world, world->postStep);
    cpxWorldRunPending(world);
    cpxTrackerAttach(world->tracker);
    cpxTrackerRefreshShapes(world->tracker);
    cpxTrailsEndFrame(world->trails);
    cpxPaceEndFrame(world);
    cpxEndSpawns(world, outer);
    world->isStepping = false;
    cpxUseSystemMaths(usedSystemMaths);

    // Record it, and release the objects that no frame can bring back any longer.
    Outcome outcome;
    outcome.status = CPX_OK;
    noteOutcome(&outcome, recordFrame(world, caller));
    noteOutcome(&outcome, cpxTellGroup(world, CPX_WORLD_STEPPED));
    cpxTrackerExpectEdits(world->tracker);
    cpxLedgerSweep(&world->ledger, &world->reporter);
    cpxWarnOfStrays(world);
    cpxWorldLeaveCallback(world);

    // Add the frame to a replay file or compare it with one, and then tell the game its events.
    if (recorder) noteOutcome(&outcome, cpxRecorderAfterStep(recorder, caller));
    if (playback) noteOutcome(&outcome, cpxPlaybackAfterStep(playback, kind, caller));
    if (world->events && isKept) tellEvents(world, playback && cpxPlaybackConfirms(playback));
    if (outcome.status != CPX_OK) cpxRestoreMessage(&outcome.message);
    return outcome.status;
}

cpxStatus cpxSimulatePhysics(cpxWorld *world, double seconds, const char *caller) {
    if (cpxRefuseClosedWorld(world, caller)) return CPX_ERROR_STATE;
    if (cpxTrackerIsBusy(world->tracker) || world->isFlushing ||
        (world->callbackDepth && !world->isStepping)) {
        return cpxFail(CPX_ERROR_STATE, caller,
                       "not legal inside this callback or while the space is locked; call it from "
                       "the update function");
    }
    const cpxStatus status = cpxPreparePhysics(world, caller);
    if (status != CPX_OK) return status;
    cpxWorldEnterCallback(world);
    runPhysics(world, seconds);
    cpxTrackerAttach(world->tracker);
    cpxTrackerExpectEdits(world->tracker);
    cpxWorldLeaveCallback(world);
    return CPX_OK;
}
