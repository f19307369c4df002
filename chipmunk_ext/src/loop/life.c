// Making a world with all that every world has, and freeing it.
#include "../conveyor/belts.h"
#include "../history/history.h"
#include "../replay/replay.h"
#include "../save/save.h"
#include "../session/session.h"
#include "../world/events.h"
#include "../world/heap.h"
#include "../world/immunity.h"
#include "../world/local_time.h"
#include "../world/moves.h"
#include "../world/timers.h"
#include "../world/trails.h"
#include "loop.h"

#include <chipmunk_ext/redirect_calls.h>

/// The ledger goes first, since the entries that it releases refer to all the rest.
static void freeWorld(cpxWorld *world) {
    cpxLedgerFree(&world->ledger, &world->reporter);
    cpxSetupFree(world->setup);
    cpxTimersFree(world->timers);
    cpxBeltsFree(world->belts);
    cpxMovesFree(world->moves);
    cpxTrailsFree(world->trails);
    cpxLocalTimeFree(world->localTime);
    cpxImmunityFree(world->immunity);
    cpxEventsFree(world->events);
    cpxHeapsLeaveWorld(world);
    cpxFreeSnapshots(world);
    cpxTrackerFree(world->tracker);
    cpxInputFree(world);
    cpxNamedFuncsFree(&world->funcs);
    cpxKnownSavesFree(world->knownSaves);
    cpxFree(world->substeps.forces.items);
    cpxFree(world->blocks.items);
    cpxFree(world->queue.items);
    cpxFree(world->made.items);
    cpxMapFree(&world->isMade);
    cpxFree(world);
}

static bool addNumber(cpxWorld *world, cpxRewoundNumber *number) {
    return cpxLedgerAddPlain(&world->ledger, &number->entry, &number->state, &number->image,
                             sizeof number->state);
}

/// False if memory ran out.
static bool addOwnEntries(cpxWorld *world) {
    cpxPace *pace = &world->pace;
    return cpxLedgerAddPlain(&world->ledger, &pace->entry, &pace->state, &pace->image,
                             sizeof pace->state) &&
           cpxInputInit(world) && addNumber(world, &world->generator) &&
           addNumber(world, &world->discrete) && addNumber(world, &world->carries);
}

/// False if memory ran out.
static bool addSetup(cpxWorld *world) {
    return cpxSetupNew(world->tracker, &world->setup) &&
           cpxSetupAdd(world->setup, &world->preStep, sizeof world->preStep, CPX_OPTION_FUNC) &&
           cpxSetupAdd(world->setup, &world->update, sizeof world->update, CPX_OPTION_FUNC) &&
           cpxSetupAdd(world->setup, &world->postStep, sizeof world->postStep, CPX_OPTION_FUNC) &&
           cpxSetupAdd(world->setup, &world->immuneFunc, sizeof world->immuneFunc,
                       CPX_OPTION_FUNC) &&
           cpxSetupAdd(world->setup, &world->clock.timeScale, sizeof(double), CPX_OPTION_NUMBER);
}

cpxWorld *cpxWorldNew(cpSpace *space, double dt) {
    if (CPX_REFUSE_NULL(space) || cpxRefuseBadTimeStep(dt, __func__)) return NULL;
    cpxWorld *world = cpxAllocate(1, sizeof *world);
    if (!world) {
        cpxFailMemory(__func__);
        return NULL;
    }
    world->space = space;
    world->dt = world->pace.state.lastStep = dt;
    world->clock = (cpxClock){.timeScale = 1, .quarterSecond = cpxStepsIn(0.25, dt)};
    world->reporter.world = world;
    const cpxStatus status =
        addOwnEntries(world) ? cpxTrackerNew(space, dt, &world->ledger, &world->tracker, __func__)
                             : cpxFailMemory(__func__);
    if (status != CPX_OK) {
        freeWorld(world);
        return NULL;
    }
    cpxTrackerSetOwner(world->tracker, world, cpxWorldRewindsAddress);
    if (addSetup(world) && cpxAddTimers(world) && cpxAddBelts(world) && cpxAddMoves(world) &&
        cpxAddTrails(world) && cpxAddLocalTime(world))
        return world;
    cpxWorldFree(world);
    cpxFailMemory(__func__);
    return NULL;
}

cpxWorld *cpxWorldNewRedirected(cpSpace *space, double dt) {
    cpxWorld *world = cpxWorldNew(space, dt);
    if (world) cpxTrackerHearCalls(world->tracker);
    return world;
}

void cpxCloseReplayAndSession(cpxWorld *world) {
    if (world->replay && world->replay->isPlaying) cpxPlaybackClose(world->replay);
    if (world->replay) (void)cpxRecorderClose(world->replay, "cpxWorldFree");
    cpxSessionClose(world->session);
}

void cpxWorldFree(cpxWorld *world) {
    if (!world) return;
    world->endWorld = cpxWorldFree;
    if (cpxPutOffFree(world, CPX_FREE_WORLD)) return;
    cpxWorldFlush(world);

    // End all that could bring an object back, so that the ledger may release every one.
    cpxCloseReplayAndSession(world);
    cpxHistoryFree(world->history);
    cpxLapseSnapshots(world);
    cpxTellGroup(world, CPX_WORLD_CLOSING);

    cpSpace *space = world->space;
    void (*endSpace)(cpSpace *) = world->endSpace;
    if (endSpace) cpxTrackerMute(world->tracker, true);
    if (!world->keepsAllObjects) cpxLeaveObjectsToGame(world);
    world->isClosing = true;
    cpxWorldEnterCallback(world);
    cpxTrackerLeaveSpace(world->tracker);
    freeWorld(world);
    if (endSpace) endSpace(space);
}

void cpxCloseWaitingReplay(cpxWorld *world) {
    const bool waits = world->replay && world->waitingFrees & CPX_FREE_REPLAY;
    world->waitingFrees &= ~(unsigned)CPX_FREE_REPLAY;
    if (waits && cpxReplayClose(world->replay) != CPX_OK) cpxWorldWarn(world, "%s", cpxGetError());
}

bool cpxRunWaitingFrees(cpxWorld *world) {
    // A world whose space the game has freed goes with that, even if the game has freed it too.
    if (world->isRetired) world->waitingFrees &= ~(unsigned)CPX_FREE_WORLD;
    if (!world->waitingFrees || cpxIsInCallback(world)) return true;
    cpxMessage error;
    cpxSaveMessage(&error);
    // A game that has freed its world may have freed the state that closing a replay would save.
    if (!(world->waitingFrees & CPX_FREE_WORLD)) cpxCloseWaitingReplay(world);
    if (world->waitingFrees & CPX_FREE_SESSION) cpxSessionFree(world->session);
    if (world->waitingFrees & CPX_FREE_HISTORY) cpxHistoryFree(world->history);
    if (world->waitingFrees & CPX_FREE_SNAPSHOTS) cpxFreeWaitingSnapshots(world);
    const bool isFreed = world->waitingFrees & CPX_FREE_WORLD;
    if (isFreed) cpxWorldFree(world);
    cpxRestoreMessage(&error);
    return !isFreed;
}
