// The random game's timers, belts, local time, sounds and second block of memory.
#include "game_actions.h"
#include "game_calls.h"

void ringClock(cpxWorld *world, cpxTimer timer, void *data) {
    Game *game = gameOf(cpxWorldGetSpace(world));
    GAME_EXPECT(game, !game->seeking, "%s", "a seek ran a timer");
    gameStir(game, timer.id + ((const Label *)data)->number);
    maybeAct(game, IN_THE_OPEN, 40);
}

bool startClock(Game *game, Place place) {
    (void)place;
    cpxWorld *world = game->rig.world;
    cpxTimer *clock = &game->state.clocks[roll(game, CLOCKS)];
    gameStir(game, cpxTimerCancel(world, *clock));
    Entry *entry = entryNew(game, (cpxObject){.kind = CPX_OBJECT_TIMER});
    entry->handedOver = true;
    // Whole and half steps, so that some fall due together.
    const double seconds = DT / 2 * (1 + roll(game, 40));
    const int how = roll(game, 3);
    *clock = (how == 0   ? cpxTimerAfter
              : how == 1 ? cpxTimerEvery
                         : cpxTimerNew)(world, seconds, ringClock, entry);
    GAME_EXPECT(game, clock->id, "%s", cpxGetError());
    return true;
}

/// The handle may well have expired, and then each run must be refused alike.
bool editClock(Game *game, Place place) {
    (void)place;
    cpxWorld *world = game->rig.world;
    const cpxTimer clock = game->state.clocks[roll(game, CLOCKS)];
    const int how = roll(game, 6);
    const cpxStatus status = how == 0   ? cpxTimerPause(world, clock)
                             : how == 1 ? cpxTimerStop(world, clock)
                             : how == 2
                                 ? cpxTimerSetDuration(world, clock, rollBetween(game, 0.01, 0.5))
                                 : cpxTimerStart(world, clock);
    gameStir(game, status);
    return status == CPX_OK;
}

bool addTally(Game *game, Place place) {
    (void)place;
    if (game->state.hasTally) return false;
    game->state.hasTally = true;
    game->tally = 0;
    // A test that plays a match has added it beforehand.
    const cpxStatus status = cpxWorldAddState(game->rig.world, &game->tally, sizeof game->tally);
    GAME_EXPECT(game, status == CPX_OK || strstr(cpxGetError(), "added already"), "%s",
                cpxGetError());
    return true;
}

/// A belt's parts come and go through the world's queue, like any other body.
static cpxConveyor **rollBelt(Game *game) {
    game->state.mayHaveQueued |= cpSpaceIsLocked(game->rig.space);
    return &game->state.belts[roll(game, BELTS)];
}

bool buildBelt(Game *game, Place place) {
    (void)place;
    cpxConveyor **belt = rollBelt(game);
    if (*belt) return false;
    const cpVect start = {rollBetween(game, -220, 40), 15};
    const cpVect path[] = {start, cpvadd(start, cpv(90, 0)), cpvadd(start, cpv(170, 20))};
    *belt = cpxConveyorNewPath(game->rig.world, 2 + roll(game, 2), path, 6);
    GAME_EXPECT(game, *belt, "%s", cpxGetError());
    Entry *entry = entryNew(game, (cpxObject){CPX_OBJECT_CONVEYOR, .conveyor = *belt});
    entry->handedOver = true;
    GAME_OK(game, cpxConveyorSetUserData(*belt, entry));
    GAME_OK(game, cpxConveyorSetSpeed(*belt, rollBetween(game, -150, 150)));
    return true;
}

bool editBelt(Game *game, Place place) {
    (void)place;
    cpxConveyor *belt = *rollBelt(game);
    if (!belt) return false;
    const cpFloat scale = rollBetween(game, -1, 1);
    const cpxPose pose = {{4 * scale, 3 * scale}, 0.02 * scale};
    const int how = roll(game, 9);
    if (how < 3) GAME_OK(game, cpxConveyorSetSpeed(belt, how ? 0 : 200 * scale));
    if (how == 3) GAME_OK(game, cpxConveyorSetFriction(belt, 1 + scale));
    if (how == 4) GAME_OK(game, cpxConveyorSetElasticity(belt, cpfabs(scale)));
    if (how == 5)
        GAME_OK(game,
                cpxConveyorSetCollisionType(belt, (cpCollisionType)roll(game, COLLISION_TYPES)));
    if (how == 6)
        GAME_OK(game, cpxConveyorSetSegmentLength(belt, scale < -0.5 ? 0 : 60 + 40 * scale));
    if (how == 7) GAME_OK(game, cpxConveyorSetCleats(belt, roll(game, 4), 10, 2));
    if (how == 8) GAME_OK(game, cpxConveyorSetPose(belt, pose));
    return true;
}

bool destroyBelt(Game *game, Place place) {
    (void)place;
    cpxConveyor **slot = rollBelt(game);
    cpxConveyor *belt = *slot;
    *slot = NULL;
    if (belt) GAME_OK(game, cpxConveyorDestroy(belt));
    return belt;
}

/// What is not in the space, or no sensor, must be refused alike in each run.
bool editLocalTime(Game *game, Place place) {
    (void)place;
    cpxWorld *world = game->rig.world;
    const Actor *actor = &game->state.actors[roll(game, ACTORS)];
    const double scales[] = {0, 1.0 / 64, 0.25, 0.3, 0.9, 1, 1}, scale = scales[roll(game, 7)];
    const int how = roll(game, 4);
    cpShape *shape = actor->parts[roll(game, PARTS)].shape;
    cpxStatus status;
    if (how == 0) {
        status = cpxWorldSetBodyTimeScale(world, actor->body, scale);
    } else if (how == 1) {
        status = cpxTimerSetClock(world, game->state.clocks[roll(game, CLOCKS)], actor->body);
    } else {
        if (shape && place == IN_THE_OPEN) cpShapeSetSensor(shape, cpTrue);
        status = cpxWorldSetTimeZone(world, shape, scale, how == 2 ? 0 : 6);
    }
    gameStir(game, status);
    if (actor->body) gameStir(game, (uint64_t)(1e6 * cpxWorldGetBodyTimeScale(world, actor->body)));
    return status == CPX_OK;
}

/// There are few kinds, so that a frame may have one twice. Between steps it is refused.
bool emitSound(Game *game, Place place) {
    (void)place;
    uint64_t sound = 1;
    foldWord(&sound, (uint64_t)roll(game, 3));
    if (cpxWorldEmitEvent(game->rig.world, &sound, sizeof sound) != CPX_OK) return false;
    game->sounds += sound;
    return true;
}

void readMachines(const Game *game, uint64_t *digest) {
    for (int i = 0; i < CLOCKS; i++) {
        foldWord(digest, cpxTimerIsRunning(game->rig.world, game->state.clocks[i]));
        foldFloat(digest, cpxTimerGetRemaining(game->rig.world, game->state.clocks[i]));
        foldFloat(digest, cpxTimerGetDuration(game->rig.world, game->state.clocks[i]));
    }
    for (int i = 0; i < BELTS; i++) {
        const cpxConveyor *belt = game->state.belts[i];
        if (!belt) continue;
        foldFloat(digest, cpxConveyorGetTravel(belt));
        foldFloat(digest, cpxConveyorGetSpeed(belt));
        foldFloat(digest, cpxConveyorGetFriction(belt));
        foldFloat(digest, cpxConveyorGetSegmentLength(belt));
        foldVect(digest, cpxConveyorGetPose(belt).position);
    }
}
