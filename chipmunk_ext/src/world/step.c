// One fixed step, and the other way that a world changes frame: a restore.
#include "../base/error.h"
#include "world.h"

#include <chipmunk_ext/tick.h>

static void runHook(cpxWorld *world, cpxStepHook hook) {
    if (!hook.func) return;
    cpxWatchExpectEdits(world->watch);
    hook.func(world, hook.data);
}

static void finishGameCode(cpxWorld *world) {
    cpxWatchRunPostStepCallbacks(world->watch);
    cpxWorldFlush(world);
}

static void warnOfRunaway(cpxWorld *world) {
    cpBody *body = cpxWatchGetRunaway(world->watch);
    if (!body || world->hasWarnedOfRunaway) return;
    world->hasWarnedOfRunaway = true;
    cpxWorldWarn(world,
                 "body %.0f blew up in frame %.0f, and was stopped, as any other will be; soften "
                 "its springs and joints",
                 (double)cpxWorldGetObjectId(world, (cpxObject){CPX_OBJECT_BODY, .body = body}),
                 (double)world->frame);
}

static void runPhysics(cpxWorld *world, double seconds) {
    cpxWorldFlush(world);
    cpxPaceAdvance(world, seconds);
    CPX_EACH_FEATURE(world, beforePhysics) feature->klass->beforePhysics(feature);
    cpxWatchStep(world->watch, (cpFloat)seconds, world->isStepping && world->isForDrawing);
    CPX_EACH_FEATURE(world, afterPhysics) feature->klass->afterPhysics(feature);
    warnOfRunaway(world);
    finishGameCode(world);
}

static void runStep(cpxWorld *world) {
    cpxWatch *watch = world->watch;
    cpxPaceBeginFrame(world);
    bool runsGameCode = world->preStep.func || world->runningUpdate.func;
    CPX_EACH_FEATURE(world, wake) runsGameCode |= feature->klass->wake(feature);
    if (runsGameCode) cpxWatchRefreshShapes(watch);
    runHook(world, world->preStep);
    CPX_EACH_FEATURE(world, act) feature->klass->act(feature);
    if (world->runningUpdate.func) {
        runHook(world, world->runningUpdate);
        finishGameCode(world);
    } else {
        runPhysics(world, world->dt);
    }
    CPX_EACH_FEATURE(world, afterUpdate) feature->klass->afterUpdate(feature);
    runHook(world, world->postStep);
    finishGameCode(world);
    cpxWatchAttach(watch);
    cpxWatchRefreshShapes(watch);
    cpxPaceEndFrame(world);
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

static cpxStatus preparePhysics(cpxWorld *world, const char *caller) {
    if (cpSpaceGetCollisionPersistence(world->space) == 0) {
        return cpxFail(CPX_ERROR_STATE, caller,
                       "with a collision persistence of 0 Chipmunk discards contacts that it is "
                       "solving; set it to 1 or more");
    }
    return cpxWatchAttach(world->watch) ? CPX_OK : cpxFailMemory(caller);
}

static cpxStatus prepareStep(cpxWorld *world, const char *caller) {
    CPX_EACH_FEATURE(world, beforeStep) {
        const cpxStatus status = feature->klass->beforeStep(feature, caller);
        if (status != CPX_OK) return status;
    }
    return preparePhysics(world, caller);
}

/// The step's first error is the one returned. No later call that fails, in a feature or in the
/// game's object function, may hide its message.
static cpxStatus finishStep(cpxWorld *world, cpxStatus status, const char *caller) {
    cpxMessage message;
    if (status != CPX_OK) cpxSaveMessage(&message);
    cpxLedgerSweep(&world->ledger, &world->reporter);
    cpxWorldLeaveCallback(world);
    CPX_EACH_FEATURE(world, afterStep) {
        const cpxStatus next = feature->klass->afterStep(feature, caller);
        if (status == CPX_OK && next != CPX_OK) cpxSaveMessage(&message);
        if (status == CPX_OK) status = next;
    }
    if (status != CPX_OK) cpxRestoreMessage(&message);
    return status;
}

cpxStatus cpxWorldSimulate(cpxWorld *world, bool forDrawing, const char *caller) {
    cpxStatus status = prepareStep(world, caller);
    if (status != CPX_OK) return status;
    if (!cpxInputLatch(world)) return cpxFailMemory(caller);
    CPX_EACH_FEATURE(world, beginFrame) feature->klass->beginFrame(feature);
    cpxWorldEnterCallback(world);
    // Outside the step, as it would be had a record come first.
    finishGameCode(world);
    world->frame++;
    world->hasJustLoaded = false;
    world->isStepping = true;
    world->runningUpdate = world->update;
    world->isForDrawing = cpxClockBeginFrame(world, forDrawing);
    runStep(world);
    world->isStepping = false;

    status = recordStep(world, caller);
    cpxWatchExpectEdits(world->watch);
    return finishStep(world, status, caller);
}

static cpxStatus stepPhysics(cpxWorld *world, double seconds, const char *caller) {
    if (cpxWorldIsClosed(world, caller)) return CPX_ERROR_STATE;
    if (cpxWatchIsBusy(world->watch) || world->isFlushing ||
        (world->callbackDepth && !world->isStepping)) {
        return cpxFail(CPX_ERROR_STATE, caller,
                       "not legal inside this callback or while the space is locked; call it from "
                       "the update function");
    }
    const cpxStatus status = preparePhysics(world, caller);
    if (status != CPX_OK) return status;
    cpxWorldEnterCallback(world);
    runPhysics(world, seconds);
    cpxWatchAttach(world->watch);
    cpxWatchExpectEdits(world->watch);
    cpxWorldLeaveCallback(world);
    return CPX_OK;
}

static cpxStatus stepSpace(cpxWorld *world, double seconds, const char *caller) {
    if (cpxIsBadAmount(seconds, "dt", caller)) return CPX_ERROR_ARGUMENT;
    if (seconds == 0) return CPX_OK;
    if ((world->isStepping ? world->runningUpdate : world->update).func)
        return stepPhysics(world, seconds, caller);
    if (fabs(seconds / world->dt - 1) > 1e-6 && !world->hasWarnedOfStep) {
        world->hasWarnedOfStep = true;
        cpxWorldWarn(world,
                     "%s was given %g s, but takes a whole step of %g s; for substeps or another "
                     "pace, call it from an update function (cpxWorldSetUpdateFunc)",
                     caller, seconds, world->dt);
    }
    return cpxWorldStep(world);
}

void cpxSpaceStep(cpSpace *space, cpFloat dt) {
    if (CPX_MISSING(space)) return;
    cpxWorld *world = cpxSpaceOwner(space);
    if (!world) {
        cpSpaceStep(space, dt);
    } else if (stepSpace(world, dt, __func__) != CPX_OK) {
        cpxWorldWarn(world, "%s", cpxGetError());
    }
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
    cpxLedgerEndRestore(&world->ledger, world->clock.isQuiet ? NULL : &world->reporter);
    cpxWorldLeaveCallback(world);
}
