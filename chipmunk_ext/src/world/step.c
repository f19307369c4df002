// One fixed step, and the other way that a world changes frame: a restore.
#include "../base/error.h"
#include "../history/recorder.h"
#include "world.h"

static void runHook(cpxWorld *world, cpxStepHook hook) {
    if (hook.func) hook.func(world, hook.data);
}

static void finishGameCode(cpxWorld *world) {
    cpxEngineRunPostStepCallbacks(world->engine);
    cpxWorldFlush(world);
}

static void runStep(cpxWorld *world, bool forDrawing) {
    cpxEngine *engine = world->engine;
    cpxEngineSettle(engine);
    if (cpxTimersBeginStep(world->timers) || world->preStep.func) cpxEngineRefreshShapes(engine);
    runHook(world, world->preStep);
    cpxTimersFire(world->timers);
    cpxWorldFlush(world);
    cpxBeltsStep(world->belts);
    cpxEngineStep(engine, (cpFloat)world->dt, forDrawing);
    finishGameCode(world);
    runHook(world, world->postStep);
    finishGameCode(world);
    cpxEngineAttach(engine);
    cpxEngineSettle(engine);
    cpxEngineRefreshShapes(engine);
}

/// With no history there is nothing to record, but what left the space must still be forgotten.
static cpxStatus recordStep(cpxWorld *world, const char *caller) {
    if (cpxEngineTakeStarved(world->engine)) return cpxFailMemory(caller);
    if (world->history) return cpxHistoryEndStep(world->history, caller);
    return cpxWorldCatchUp(world) ? CPX_OK : cpxFailMemory(caller);
}

cpxStatus cpxWorldSimulate(cpxWorld *world, bool forDrawing, const char *caller) {
    if (cpSpaceGetCollisionPersistence(world->space) == 0) {
        return cpxFail(CPX_ERROR_STATE, caller,
                       "with a collision persistence of 0 Chipmunk discards contacts that it is "
                       "solving; set it to 1 or more");
    }
    if (!cpxEngineAttach(world->engine)) return cpxFailMemory(caller);
    if (world->history) cpxHistoryBeginStep(world->history);
    cpxWorldEnterCallback(world);
    // Outside the step, as it would be had a record come first.
    finishGameCode(world);
    world->frame++;
    world->drawing = forDrawing ? CPX_DRAWING_FORWARDS : CPX_DRAWING_STILL;
    world->turnedAt = INFINITY;
    world->isStepping = true;
    runStep(world, forDrawing);
    world->isStepping = false;

    const cpxStatus status = recordStep(world, caller);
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
    if (!cpxEngineCensus(world->engine)) return false;
    if (cpxEngineForgetLost(world->engine)) {
        if (world->history) cpxHistoryLoseFrames(world->history);
        for (size_t i = 0; i < world->snapshots.count; i++)
            cpxSnapshotLapse(world->snapshots.items[i]);
    }
    return !cpxEngineNeedsRecount(world->engine) || cpxEngineCensus(world->engine);
}

bool cpxWorldCatchUpQuietly(cpxWorld *world) {
    cpxEngineMute(world->engine, true);
    const bool succeeded = cpxWorldCatchUp(world);
    cpxEngineMute(world->engine, false);
    return succeeded;
}

bool cpxWorldRestore(cpxWorld *world, cpxMoment moment, cpxFrame frame) {
    if (!cpxEnginePrepareRestore(world->engine, moment)) {
        cpxLedgerEndRestore(&world->ledger, NULL);
        return false;
    }
    world->frame = frame;
    world->drawing = CPX_DRAWING_STILL;
    cpxEngineRestoreBodies(world->engine, moment);
    cpxBeltsRestored(world->belts);
    cpxEngineFinishRestore(world->engine, moment);
    return true;
}

void cpxWorldReportRestore(cpxWorld *world) {
    cpxWorldEnterCallback(world);
    cpxLedgerEndRestore(&world->ledger, &world->reporter);
    cpxWorldLeaveCallback(world);
}
