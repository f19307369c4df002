// Giving the game's space a world, and taking it away again when a level ends.
#include "dropin.h"

/// The heap rewinds with one world at a time, so a successor gets it only once the last has gone.
static void joinGame(cpxWorld *world) {
    const cpxVariable marked = cpxDropin.marked;
    cpxStatus status = cpxWorldAddHeap(world, cpxDropin.heap);
    if (status == CPX_OK)
        status = cpxWorldAddState(world, &cpxDropin.random, sizeof cpxDropin.random);
    if (status == CPX_OK && marked.size)
        status = cpxWorldAddState(world, marked.bytes, marked.size);
    // To rewind a part of the game would be worse than to rewind none.
    if (cpxDropinReport(status) != CPX_OK) cpxHistoryFree(cpxWorldGetHistory(world));
}

static void freeWorldAndSpace(cpxWorld *world) {
    cpSpace *space = cpxWorldGetSpace(world);
    cpxWatchMute(cpxWorldWatch(world), true);
    cpxWorldFree(world);
    cpSpaceFree(space);
}

static void endRetirement(void) {
    cpxWorld *retired = cpxDropin.retired;
    if (!retired) return;
    cpxDropin.retired = NULL;
    cpxDropinDisownAll(retired);
    freeWorldAndSpace(retired);
    if (cpxDropin.world) joinGame(cpxDropin.world);
}

/// Hears of a world's frames and restores, and of its end if the game frees it directly.
typedef struct Follower {
    cpxFeature feature;
    cpxWorld *world;
    cpxFrame earlierTicks;
} Follower;

/// A replay that went astray ended the level, and now the game's variables name this space again.
static void recall(const Follower *follower) {
    cpxWorld *world = follower->world;
    cpxWorld *successor = cpxDropin.world;
    cpxDropin.world = world;
    if (successor) freeWorldAndSpace(successor);
    cpxWorldSetWarningFunc(world, cpxDropin.warner.func, cpxDropin.warner.data);
    cpxWatchMute(cpxWorldWatch(world), false);
    cpxDropin.retired = NULL;
    cpxDropin.earlierTicks = follower->earlierTicks;
}

static void followRestore(cpxFeature *feature) {
    const Follower *follower = (const Follower *)feature;
    if (cpxDropin.retired == follower->world) recall(follower);
    cpxDropinSeedSide(follower->world);
}

static cpxStatus followFrame(cpxFeature *feature, const char *caller) {
    (void)caller;
    cpxDropinSeedSide(((const Follower *)feature)->world);
    return CPX_OK;
}

static void letGo(cpxWorld *world) {
    cpxDropin.warner.func = cpxWorldWarner(world).func;
    cpxDropin.warner.data = cpxWorldWarner(world).data;
    cpxDropin.earlierTicks += cpxWorldGetFrame(world);
    cpxDropin.world = NULL;
    cpxDropin.mustEndHistory = false;
}

/// A space that is freed between ticks comes here too.
static void closeFollower(cpxFeature *feature) {
    cpxWorld *world = ((Follower *)feature)->world;
    if (cpxDropin.world != world) return;
    letGo(world);
    cpxDropinDisownAll(world);
}

static void freeFollower(cpxFeature *feature) {
    cpxFree(feature);
}

static const cpxFeatureClass followerClass = {.endFrame = followFrame,
                                              .restored = followRestore,
                                              .close = closeFollower,
                                              .free = freeFollower};

static cpxStatus addWorld(cpSpace *space) {
    cpxWorld *world = cpxWorldNew(space, cpxDropin.dt);
    if (!world) return CPX_ERROR_STATE;
    Follower *follower = cpxAllocate(1, sizeof *follower);
    if (!follower || !cpxHistoryNew(world, cpxDropin.maxBytes)) {
        cpxFree(follower);
        cpxWorldFree(world);
        return cpxFailMemory("cpSpaceNew");
    }
    follower->world = cpxDropin.world = world;
    follower->earlierTicks = cpxDropin.earlierTicks;
    cpxWorldAddFeature(world, &follower->feature, &followerClass);
    cpxWorldSetWarningFunc(world, cpxDropin.warner.func, cpxDropin.warner.data);
    cpxWorldSetUpdateFunc(world, cpxDropinUpdate, NULL);
    if (!cpxDropin.retired) joinGame(world);
    return CPX_OK;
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
        cpSpaceFree(space);
    } else if (cpxWorldIsStepping(world) && !cpxDropin.retired) {
        letGo(world);
        cpxDropin.retired = world;
        // What becomes of its history is no longer news, and a freed space calls no handler.
        cpxWatchMute(cpxWorldWatch(world), true);
        cpxWorldSetWarningFunc(world, NULL, NULL);
    } else if (cpxWorldIsInCallback(world, "cpSpaceFree")) {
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
