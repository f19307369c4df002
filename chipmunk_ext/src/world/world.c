// A world's life and settings.
#include "world.h"

#include "../base/error.h"

#include <chipmunk_ext/history.h>
#include <chipmunk_ext/snapshot.h>

bool cpxWorldIsClosed(const cpxWorld *world, const char *caller) {
    if (cpxIsMissing(world, "world", caller)) return true;
    if (world->isClosing)
        cpxFail(
            CPX_ERROR_STATE, caller,
            "the world is being freed; from its last callbacks, free only the game's own things");
    return world->isClosing;
}

void cpxWorldEnterCallback(cpxWorld *world) {
    world->callbackDepth++;
}

void cpxWorldLeaveCallback(cpxWorld *world) {
    world->callbackDepth--;
}

bool cpxWorldIsInCallback(const cpxWorld *world, const char *caller) {
    if (!world->callbackDepth && !cpxEngineIsBusy(world->engine)) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "not legal inside a callback or while the space is locked; call it between steps");
    return true;
}

static void freeParts(cpxWorld *world) {
    cpxLedgerFree(&world->ledger, &world->reporter);
    cpxBeltsFree(world->belts);
    cpxTimersFree(world->timers);
    cpxEngineFree(world->engine);
    cpxFree(world->snapshots.items);
    cpxFree(world->blocks.items);
    cpxFree(world->queue.items);
    cpxFree(world);
}

cpxWorld *cpxWorldNew(cpSpace *space, double dt) {
    if (CPX_MISSING(space)) return NULL;
    if (!(dt >= 1e-9 && dt <= 1e9)) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__,
                "dt is %g; pass the step in seconds, such as 1.0 / 60", dt);
        return NULL;
    }
    cpxWorld *world = cpxAllocate(1, sizeof *world);
    if (!world) {
        cpxFailMemory(__func__);
        return NULL;
    }
    world->space = space;
    world->dt = dt;
    world->reporter.world = world;
    world->timeScale = 1;
    world->maxSteps = (int)fmin(ceil(0.25 / dt), 10000);
    if (cpxEngineNew(space, dt, &world->ledger, &world->engine, __func__) == CPX_OK) {
        world->timers = cpxTimersNew(world);
        world->belts = cpxBeltsNew(world);
        if (world->timers && world->belts) return world;
        cpxEngineLeaveSpace(world->engine);
        cpxFailMemory(__func__);
    }
    freeParts(world);
    return NULL;
}

void cpxWorldFree(cpxWorld *world) {
    if (!world || cpxWorldIsInCallback(world, __func__)) return;
    cpxWorldFlush(world);
    cpxHistoryFree(world->history);
    while (world->snapshots.count) cpxSnapshotFree(world->snapshots.items[0]);
    world->isClosing = true;
    cpxWorldEnterCallback(world);
    cpxEngineLeaveSpace(world->engine);
    freeParts(world);
}

cpxFrame cpxWorldGetFrame(const cpxWorld *world) {
    return CPX_MISSING(world) ? -1 : world->frame;
}

cpSpace *cpxWorldGetSpace(const cpxWorld *world) {
    return CPX_MISSING(world) ? NULL : world->space;
}

double cpxWorldGetTimeStep(const cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : world->dt;
}

cpxStatus cpxWorldSetPreStepFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->preStep = (cpxStepHook){func, data};
    return CPX_OK;
}

cpxStatus cpxWorldSetPostStepFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->postStep = (cpxStepHook){func, data};
    return CPX_OK;
}

cpxStatus cpxWorldSetObjectFunc(cpxWorld *world, cpxObjectFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->reporter = (cpxReporter){func, world, data};
    return CPX_OK;
}

cpBool cpxWorldIsReplaying(const cpxWorld *world) {
    return !CPX_MISSING(world) && world->isStepping && world->frame <= world->replayEnd;
}
