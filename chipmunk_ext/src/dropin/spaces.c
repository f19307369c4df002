// Giving the game's space a world, and taking it away again when a level ends.
#include "../history/history.h"
#include "../world/heap.h"
#include "dropin.h"

#include <chipmunk_ext/redirect_calls.h>

/// The heap rewinds with one world at a time, so a successor gets it only once the last has gone.
static void joinGame(cpxWorld *world) {
    const cpxVariable marked = cpxDropin.marked;
    cpxStatus status = cpxWorldAddHeap(world, cpxDropin.heap);
    if (status == CPX_OK) status = cpxWorldAddState(world, &cpxDropin.play, sizeof cpxDropin.play);
    if (status == CPX_OK && marked.size)
        status = cpxWorldAddState(world, marked.bytes, marked.size);
    // To rewind a part of the game would be worse than to rewind none.
    if (cpxDropinReport(status) != CPX_OK) cpxHistoryFree(cpxWorldGetHistory(world));
}

/// The warning function, and what has been printed, last from level to level.
static void copyWarner(cpxWarner *to, const cpxWarner *from) {
    const bool isRunning = to->isRunning;
    *to = *from;
    to->isRunning = isRunning;
}

static void freeWorldAndSpace(cpxWorld *world) {
    cpSpace *space = cpxWorldGetSpace(world);
    cpxTrackerMute(world->tracker, true);
    cpxWorldFree(world);
    cpSpaceFree(space);
}

static void endRetirement(void) {
    cpxWorld *retired = cpxDropin.retired;
    if (!retired) return;
    cpxDropin.retired = NULL;
    freeWorldAndSpace(retired);
    if (cpxDropin.world) joinGame(cpxDropin.world);
}

/// A replay that went astray ended the level, and now the game's variables name this space again.
static void recall(cpxWorld *world) {
    cpxWorld *successor = cpxDropin.world;
    cpxDropin.world = world;
    if (successor) freeWorldAndSpace(successor);
    copyWarner(&world->warner, &cpxDropin.warner);
    cpxTrackerMute(world->tracker, false);
    cpxDropin.retired = NULL;
    cpxDropin.earlierTicks = cpxDropin.ticksBeforeRetired;
}

static void letGo(cpxWorld *world) {
    copyWarner(&cpxDropin.warner, &world->warner);
    cpxDropin.earlierTicks += cpxWorldGetFrame(world);
    cpxDropin.world = NULL;
    cpxDropin.mustEndHistory = false;
}

/// A restore would write over such an object, so the level plays on without rewind.
static void refuseEmbedded(void) {
    cpxDropin.mustEndHistory = true;
    cpxDropinReport(
        cpxFail(CPX_ERROR_UNSUPPORTED, "cpSpaceAdd*",
                "the object was made with cp*Init in memory that rewinds, so this level "
                "cannot; make it with cp*New, and keep a pointer to it there"));
}

static void observe(cpxWorld *world, cpxWorldChange change) {
    if (change == CPX_WORLD_RESTORED && cpxDropin.retired == world) recall(world);
    // A retired world goes with its space, even if the game has freed it too.
    if (cpxDropin.retired == world) world->waitingFrees &= ~(unsigned)CPX_FREE_WORLD;
    if (change == CPX_WORLD_GOT_EMBEDDED) {
        if (cpxDropin.world == world) refuseEmbedded();
    } else if (change != CPX_WORLD_CLOSING) {
        cpxDropinSeedSide(world);
    } else if (cpxDropin.world == world) {
        // The game has freed the world itself, or its space between ticks.
        letGo(world);
    }
}

static cpxStatus addWorld(cpSpace *space) {
    cpxWorld *world = cpxWorldNew(space, cpxDropin.dt);
    if (!world) return CPX_ERROR_STATE;
    if (!cpxHistoryNew(world, cpxDropin.maxBytes)) {
        cpxWorldFree(world);
        return cpxFailMemory("cpSpaceNew");
    }
    cpxDropin.world = world;
    world->observer = observe;
    world->isDropin = true;
    cpxTrackerHearCalls(world->tracker);
    copyWarner(&world->warner, &cpxDropin.warner);
    cpxWorldSetUpdateFunc(world, cpxDropinUpdate, NULL);
    if (!cpxDropin.retired) joinGame(world);
    return CPX_OK;
}

void cpxDropinForgetPast(void) {
    cpxWorld *world = cpxDropin.heap->world;
    if (!world) return;
    if (world->history) cpxHistoryRestart(world->history, CPX_RESTART_LOAD);
    cpxLapseSnapshots(world);
}

void cpxDropinChangeLevel(void) {
    endRetirement();
    cpSpace *heir = cpxDropin.heir;
    cpxDropin.heir = NULL;
    if (heir && !cpxDropin.world && !cpxSpaceGetWorld(heir)) cpxDropinReport(addWorld(heir));
}

cpSpace *cpxDropinSpaceNew(void) {
    cpSpace *space = cpSpaceNew();
    if (cpxDropin.world && !cpxDropin.heir) cpxDropin.heir = space;
    if (space && cpxDropin.heap && !cpxDropin.world) cpxDropinReport(addWorld(space));
    return space;
}

void cpxDropinSpaceFree(cpSpace *space) {
    cpxWorld *world = cpxSpaceGetWorld(space);
    if (space == cpxDropin.heir) cpxDropin.heir = NULL;
    if (!world || world != cpxDropin.world) {
        cpx_cpSpaceFree(space);
    } else if (world->isStepping && !cpxDropin.retired) {
        cpxDropin.ticksBeforeRetired = cpxDropin.earlierTicks;
        letGo(world);
        cpxDropin.retired = world;
        // What becomes of its history is no longer news, and a freed space calls no handler.
        cpxTrackerMute(world->tracker, true);
        cpxWorldSetWarningFunc(world, NULL, NULL);
    } else if (cpxRefuseInCallback(world, "cpSpaceFree")) {
        cpxDropinReport(CPX_ERROR_STATE);
    } else {
        freeWorldAndSpace(world);
    }
}

void cpxDropinSpaceStep(cpSpace *space, cpFloat dt) {
    if (cpxDropin.isTicking && !cpxDropin.world && space != cpxDropin.heir &&
        !cpxDropin.hasWarnedOfPlainSpace) {
        cpxDropin.hasWarnedOfPlainSpace = true;
        cpxDropinReport(cpxFail(CPX_ERROR_STATE, "cpSpaceStep",
                                "no space has a world, so nothing rewinds; make the space with "
                                "cpSpaceNew, after cpxDropinStart, and no sooner than the tick "
                                "that frees the last one"));
    }
    cpxSpaceStep(space, dt);
}
