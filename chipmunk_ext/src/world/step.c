// One fixed step, and the other way that a world changes frame: a restore.
#include "../base/error.h"
#include "world.h"

static void runHook(cpxWorld *world, cpxStepHook hook) {
    if (!hook.func) return;
    cpxWatchExpectEdits(world->watch);
    hook.func(world, hook.data);
}

static void finishGameCode(cpxWorld *world) {
    cpxWatchRunPostStepCallbacks(world->watch);
    cpxWorldFlush(world);
}

static void runStep(cpxWorld *world, bool forDrawing) {
    cpxWatch *watch = world->watch;
    cpxWatchTidy(watch);
    bool runsGameCode = world->preStep.func != NULL;
    CPX_EACH_FEATURE(world, wake) runsGameCode |= feature->klass->wake(feature);
    if (runsGameCode) cpxWatchRefreshShapes(watch);
    runHook(world, world->preStep);
    CPX_EACH_FEATURE(world, act) feature->klass->act(feature);
    cpxWorldFlush(world);
    CPX_EACH_FEATURE(world, beforePhysics) feature->klass->beforePhysics(feature);
    cpxWatchStep(watch, (cpFloat)world->dt, forDrawing);
    CPX_EACH_FEATURE(world, afterPhysics) feature->klass->afterPhysics(feature);
    finishGameCode(world);
    runHook(world, world->postStep);
    finishGameCode(world);
    cpxWatchAttach(watch);
    cpxWatchTidy(watch);
    cpxWatchRefreshShapes(watch);
}

static bool keepsFrames(const cpxWorld *world) {
    CPX_EACH_FEATURE(world, playBack) return true;
    return false;
}

/// A history catches up when it records. With none, what left the space must still be forgotten.
static cpxStatus recordStep(cpxWorld *world, const char *caller) {
    if (cpxWatchTakeStarved(world->watch) || (!keepsFrames(world) && !cpxWorldCatchUp(world)))
        return cpxFailMemory(caller);
    cpxStatus status = CPX_OK;
    CPX_EACH_FEATURE(world, endFrame) {
        if (status == CPX_OK) status = feature->klass->endFrame(feature, caller);
    }
    return status;
}

cpxStatus cpxWorldSimulate(cpxWorld *world, bool forDrawing, const char *caller) {
    if (cpSpaceGetCollisionPersistence(world->space) == 0) {
        return cpxFail(CPX_ERROR_STATE, caller,
                       "with a collision persistence of 0 Chipmunk discards contacts that it is "
                       "solving; set it to 1 or more");
    }
    if (!cpxWatchAttach(world->watch)) return cpxFailMemory(caller);
    CPX_EACH_FEATURE(world, beginFrame) feature->klass->beginFrame(feature);
    cpxWorldEnterCallback(world);
    // Outside the step, as it would be had a record come first.
    finishGameCode(world);
    world->frame++;
    world->isStepping = true;
    runStep(world, cpxClockBeginFrame(world, forDrawing));
    world->isStepping = false;

    const cpxStatus status = recordStep(world, caller);
    cpxWatchExpectEdits(world->watch);
    // A call that fails in the game's object function must not hide the step's own message.
    cpxMessage message;
    if (status != CPX_OK) cpxSaveMessage(&message);
    cpxLedgerSweep(&world->ledger, &world->reporter);
    if (status != CPX_OK) cpxRestoreMessage(&message);
    cpxWorldLeaveCallback(world);
    return status;
}

bool cpxWorldCatchUp(cpxWorld *world) {
    cpxWorldEnterCallback(world);
    finishGameCode(world);
    cpxWorldLeaveCallback(world);
    if (!cpxWatchCensus(world->watch)) return false;
    if (cpxWatchForgetLost(world->watch)) {
        CPX_EACH_FEATURE(world, framesLost) feature->klass->framesLost(feature);
    }
    return !cpxWatchNeedsRecount(world->watch) || cpxWatchCensus(world->watch);
}

bool cpxWorldCatchUpQuietly(cpxWorld *world) {
    cpxWatchMute(world->watch, true);
    const bool succeeded = cpxWorldCatchUp(world);
    cpxWatchMute(world->watch, false);
    return succeeded;
}

bool cpxWorldRestore(cpxWorld *world, cpxMoment moment, cpxFrame frame) {
    if (!cpxFramePrepareRestore(world->watch, moment)) {
        cpxLedgerEndRestore(&world->ledger, NULL);
        return false;
    }
    cpxClockRestore(world, frame);
    world->frame = frame;
    cpxFrameRestoreBodies(world->watch, moment);
    CPX_EACH_FEATURE(world, restored) feature->klass->restored(feature);
    cpxFrameFinishRestore(world->watch, moment);
    return true;
}

void cpxWorldReportRestore(cpxWorld *world) {
    cpxWorldEnterCallback(world);
    cpxLedgerEndRestore(&world->ledger, &world->reporter);
    cpxWorldLeaveCallback(world);
}
