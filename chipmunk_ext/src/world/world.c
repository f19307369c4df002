// A world's life and settings.
#include "world.h"

#include "../base/error.h"

#include <chipmunk_ext/tick.h>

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
    if (!world->callbackDepth && !cpxWatchIsBusy(world->watch)) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "not legal inside a callback or while the space is locked; call it between steps");
    return true;
}

static void releaseNothing(cpxEntry *entry) {
    (void)entry;
}

bool cpxWorldKeepPlain(cpxWorld *world, cpxEntry *entry, void *state, void *image, size_t size) {
    static const cpxEntryClass plainEntry = {CPX_RANK_LAST, .release = releaseNothing};
    if (!cpxLedgerAdd(&world->ledger, entry, &plainEntry, state, image, size, 0)) return false;
    cpxLedgerPlace(&world->ledger, entry, CPX_PLACE_IN_PLAY);
    return true;
}

static void freeParts(cpxWorld *world) {
    cpxLedgerFree(&world->ledger, &world->reporter);
    while (world->features) {
        cpxFeature *feature = world->features;
        world->features = feature->next;
        if (feature->klass->free) feature->klass->free(feature);
    }
    cpxWatchFree(world->watch);
    cpxInputFree(world);
    cpxArchiveSettingsFree(&world->archive);
    cpxFree(world->blocks.items);
    cpxFree(world->queue.items);
    cpxFree(world);
}

bool cpxIsBadTimeStep(double dt, const char *caller) {
    if (dt >= 1e-9 && dt <= 1e9) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "dt is %g; pass the step in seconds, such as 1.0 / 60", dt);
    return true;
}

cpxWorld *cpxWorldNewBare(cpSpace *space, double dt, const char *caller) {
    if (cpxIsMissing(space, "space", caller) || cpxIsBadTimeStep(dt, caller)) return NULL;
    cpxWorld *world = cpxAllocate(1, sizeof *world);
    if (!world) {
        cpxFailMemory(caller);
        return NULL;
    }
    world->space = space;
    world->dt = dt;
    world->reporter.world = world;
    cpxClockInit(&world->clock, dt);
    if (!cpxPaceInit(world) || !cpxInputInit(world) || !cpxGeneratorInit(world)) {
        freeParts(world);
        cpxFailMemory(caller);
        return NULL;
    }
    if (cpxWatchNew(space, dt, &world->ledger, &world->watch, caller) != CPX_OK) {
        freeParts(world);
        return NULL;
    }
    cpxWatchSetOwner(world->watch, world, cpxWorldRewindsAddress);
    return world;
}

void cpxWorldFree(cpxWorld *world) {
    if (!world || cpxWorldIsInCallback(world, __func__)) return;
    cpxWorldFlush(world);
    for (cpxFeature *feature = world->features, *next = NULL; feature; feature = next) {
        next = feature->next;
        if (feature->klass->close) feature->klass->close(feature);
    }
    world->isClosing = true;
    cpxWorldEnterCallback(world);
    cpxWatchLeaveSpace(world->watch);
    freeParts(world);
}

cpxFrame cpxWorldGetFrame(const cpxWorld *world) {
    return CPX_MISSING(world) ? -1 : world->frame;
}

cpSpace *cpxWorldGetSpace(const cpxWorld *world) {
    return CPX_MISSING(world) ? NULL : world->space;
}

cpxWorld *cpxSpaceGetWorld(const cpSpace *space) {
    return space ? cpxSpaceOwner(space) : NULL;
}

double cpxWorldGetTimeStep(const cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : world->dt;
}

cpxStatus cpxWorldSetPreStepFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->preStep = (cpxStepHook){func, data};
    return CPX_OK;
}

cpxStatus cpxWorldSetUpdateFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->update = (cpxStepHook){func, data};
    return CPX_OK;
}

cpxStatus cpxWorldSetPostStepFunc(cpxWorld *world, cpxStepFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->postStep = (cpxStepHook){func, data};
    return CPX_OK;
}

static void report(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    world->isReporting = true;
    world->objectFunc(world, event, object, data);
    world->isReporting = false;
}

cpxStatus cpxWorldSetObjectFunc(cpxWorld *world, cpxObjectFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->objectFunc = func;
    world->reporter = (cpxReporter){func ? report : NULL, world, data};
    return CPX_OK;
}
