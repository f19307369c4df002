#include "game_actions.h"
#include "game_calls.h"

#include <stdlib.h>

#define ACTION(func, weight, place) \
    { #func, func, weight, place }

static const struct {
    const char *name;
    Action *func;
    int weight;
    Place limit; ///< The most restricted place where it is legal.
} actions[] = {
    ACTION(spawnActor, 12, IN_BODY_WALK),    ACTION(destroyActor, 3, IN_BODY_WALK),
    ACTION(poolActor, 3, IN_BODY_WALK),      ACTION(unpoolActor, 10, IN_BODY_WALK),
    ACTION(addPart, 8, IN_BODY_WALK),        ACTION(dropPart, 8, IN_BODY_WALK),
    ACTION(unpoolPart, 8, IN_BODY_WALK),     ACTION(movePart, 8, IN_THE_OPEN),
    ACTION(addLink, 8, IN_BODY_WALK),        ACTION(dropLink, 6, IN_BODY_WALK),
    ACTION(unpoolLink, 8, IN_BODY_WALK),     ACTION(removeThenDestroy, 4, IN_THE_OPEN),
    ACTION(forgetLink, 6, IN_THE_OPEN),      ACTION(pushBody, 5, IN_BODY_WALK),
    ACTION(placeBody, 4, IN_THE_OPEN),       ACTION(editMass, 4, IN_BODY_WALK),
    ACTION(editBodyFuncs, 3, IN_LOCK),       ACTION(changeType, 6, IN_THE_OPEN),
    ACTION(sleepBody, 8, IN_THE_OPEN),       ACTION(editMaterial, 8, IN_BODY_WALK),
    ACTION(editOutline, 8, IN_THE_OPEN),     ACTION(editLink, 10, IN_BODY_WALK),
    ACTION(editSpace, 4, IN_THE_OPEN),       ACTION(relabel, 4, IN_LOCK),
    ACTION(useSpatialHash, 1, IN_THE_OPEN),  ACTION(runQuery, 10, IN_LOCK),
    ACTION(runIteration, 4, IN_LOCK),        ACTION(startClock, 4, IN_BODY_WALK),
    ACTION(editClock, 6, IN_BODY_WALK),      ACTION(addTally, 1, IN_THE_OPEN),
    ACTION(buildBelt, 1, IN_BODY_WALK),      ACTION(editBelt, 8, IN_BODY_WALK),
    ACTION(destroyBelt, 1, IN_BODY_WALK),    ACTION(resizeNote, 6, IN_BODY_WALK),
    ACTION(editNote, 4, IN_BODY_WALK),       ACTION(dropNote, 6, IN_BODY_WALK),
    ACTION(emitSound, 12, IN_BODY_WALK),     ACTION(editTrail, 8, IN_LOCK),
    ACTION(editLocalTime, 10, IN_BODY_WALK), ACTION(spawnDebris, 14, IN_BODY_WALK),
    ACTION(toggleDebris, 14, IN_BODY_WALK),  ACTION(freeDebris, 8, IN_BODY_WALK),
};

enum { ACTION_COUNT = sizeof actions / sizeof *actions, MAX_DEPTH = 3 };
_Static_assert((int)ACTION_COUNT <= (int)MAX_ACTIONS, "raise MAX_ACTIONS");

const char *gameActionName(int index) {
    return index < ACTION_COUNT ? actions[index].name : NULL;
}

int roll(Game *game, int limit) {
    return randomBelow(&game->state.random, limit);
}

cpFloat rollBetween(Game *game, double low, double high) {
    return (cpFloat)randomBetween(&game->state.random, low, high);
}

cpVect rollVect(Game *game, double reach) {
    const cpFloat x = rollBetween(game, -reach, reach);
    return cpv(x, rollBetween(game, -reach, reach));
}

cpVect rollPlace(Game *game) {
    const cpFloat x = rollBetween(game, -220, 220);
    return cpv(x, rollBetween(game, 15, 110));
}

void gameStir(Game *game, uint64_t word) {
    foldWord(&game->state.random, word);
    if (game->state.hasTally) game->tally += word;
}

void maybeAct(Game *game, Place place, int percent) {
    // Without a lull now and then, nothing would ever fall asleep.
    const bool lull = game->state.stepCount % 90 >= 55;
    if (game->closing || game->midway || game->depth == MAX_DEPTH ||
        roll(game, lull ? 2000 : 100) >= percent)
        return;
    int total = 0;
    for (int i = 0; i < ACTION_COUNT; i++) total += actions[i].weight;
    int index = 0;
    for (int left = roll(game, total); left >= actions[index].weight; index++)
        left -= actions[index].weight;
    if (place > actions[index].limit) return;
    game->depth++;
    game->actionCounts[index] += actions[index].func(game, place);
    game->depth--;
}

static void preStep(cpxWorld *world, void *data) {
    Game *game = data;
    GameState *state = &game->state;
    state->editedSinceStep = false;
    state->stepCount++;
    GAME_EXPECT(game, state->stepCount == cpxWorldGetFrame(world), "game memory is of frame %d",
                state->stepCount);
    const cpVect turn = cpvforangle(state->stepCount * DT);
    cpBodySetPosition(state->actors[HAND].body, cpvadd(cpv(0, 90), cpvmult(turn, 70)));
    cpBodySetVelocity(state->actors[HAND].body, cpvmult(cpvperp(turn), 70));
    maybeAct(game, IN_THE_OPEN, 60);
    maybeAct(game, IN_THE_OPEN, 30);
}

/// Joints made at random can fight each other, and Chipmunk aborts on a velocity that overflows.
static void catchRunaway(Game *game, cpBody *body) {
    if (cpvlength(cpBodyGetPosition(body)) < 600 && cpvlength(cpBodyGetVelocity(body)) < 3000 &&
        cpfabs(cpBodyGetAngularVelocity(body)) < 100)
        return;
    cpBodySetPosition(body, rollPlace(game));
    cpBodySetVelocity(body, cpvzero);
    cpBodySetAngularVelocity(body, 0);
}

static void postStep(cpxWorld *world, void *data) {
    (void)world;
    Game *game = data;
    game->state.mayHaveQueued = false;
    for (int i = FIRST_ACTOR; i < ACTORS; i++) {
        const Actor *actor = &game->state.actors[i];
        if (actor->body && !actor->pooled && cpBodyGetType(actor->body) != CP_BODY_TYPE_STATIC &&
            !cpBodyIsSleeping(actor->body))
            catchRunaway(game, actor->body);
    }
    maybeAct(game, IN_THE_OPEN, 60);
    maybeAct(game, IN_THE_OPEN, 30);
}

static Game *newGame(uint64_t seed, bool forgets, bool handsAllOver) {
    Game *game = calloc(1, sizeof *game);
    EXPECT(game, "out of memory");
    game->rig = rigNew(0);
    // Half of the seeds, and alike for those that tests derive from one another.
    game->isHeard = !forgets && ((seed >> 1 ^ seed >> 2) & 1);
    if (game->isHeard) {
        cpxWorldFree(game->rig.world);
        game->rig.world = cpxWorldNewRedirected(game->rig.space, DT);
    }
    game->seed = game->state.random = seed;
    game->forgets = forgets;
    game->handsAllOver = handsAllOver;
    for (uint32_t i = 0; i < TOUCHES; i++) game->marks[i].number = i;
    cpSpaceSetSleepTimeThreshold(game->rig.space, 0.1);
    cpSpaceSetIdleSpeedThreshold(game->rig.space, 30);
    game->state.actors[GROUND].body = cpSpaceGetStaticBody(game->rig.space);
    game->state.actors[HAND].body = cpBodyNewKinematic();
    game->state.actors[SCENERY].body = cpBodyNewStatic();
    addHandlers(game);
    GAME_OK(game, cpxWorldAddState(game->rig.world, &game->state, sizeof game->state));
    GAME_OK(game, cpxWorldSetPreStepFunc(game->rig.world, preStep, game));
    GAME_OK(game, cpxWorldSetPostStepFunc(game->rig.world, postStep, game));
    GAME_OK(game, cpxWorldSetObjectFunc(game->rig.world, onObjectEvent, game));
    addNotes(game);
    addWalls(game);
    for (int i = 0; i < 16; i++) spawnActor(game, IN_THE_OPEN);
    for (int i = 0; i < 8; i++) addLink(game, IN_THE_OPEN);
    return game;
}

Game *gameNew(uint64_t seed, bool forgets) {
    return newGame(seed, forgets, false);
}

Game *gameNewHandingOver(uint64_t seed) {
    return newGame(seed, false, true);
}

/// Takes away all that can touch the walls.
static void expectEveryTouchToEnd(Game *game) {
    for (int i = FIRST_ACTOR; i < ACTORS; i++) clearActor(game, i);
    for (int i = 0; i < PARTS; i++) {
        clearPart(game, &game->state.actors[GROUND].parts[i]);
        clearPart(game, &game->state.actors[SCENERY].parts[i]);
    }
    for (int i = 0; i < BELTS; i++)
        if (game->state.belts[i]) GAME_OK(game, cpxConveyorDestroy(game->state.belts[i]));
    GAME_OK(game, cpxWorldStep(game->rig.world));
    for (int i = 0; i < TOUCHES; i++)
        GAME_EXPECT(game, !game->state.touches[i], "touch %d began but never separated", i);
}

void gameFree(Game *game) {
    game->closing = true;
    freeAllDebris(game);
    // Every other game leaves a full space to cpxWorldFree.
    if (game->seed % 2) expectEveryTouchToEnd(game);
    cpBody *hand = game->state.actors[HAND].body;
    const bool handOver = game->seed % 3 == 0;
    if (handOver) {
        cpBodySetUserData(hand, entryNew(game, (cpxObject){CPX_OBJECT_BODY, .body = hand}));
        clearActor(game, HAND);
    }
    cpxWorldFree(game->rig.world);
    game->rig.world = NULL;
    freeRemainingEntries(game);
    if (!handOver) cpBodyFree(hand);
    cpBodyFree(game->state.actors[SCENERY].body);
    cpSpaceFree(game->rig.space);
    cpxHeapFree(game->heap);
    free(game);
}

void gameEdit(Game *game) {
    if (game->state.editedSinceStep) return;
    game->state.editedSinceStep = true;
    maybeAct(game, IN_THE_OPEN, 60);
    maybeAct(game, IN_THE_OPEN, 30);
    // A step or a seek would refresh the outlines, but they may be read before either.
    for (int i = FIRST_ACTOR; i < ACTORS; i++) {
        cpBody *body = game->state.actors[i].body;
        if (body && !game->isHeard) cpSpaceReindexShapesForBody(game->rig.space, body);
    }
}

void gameStep(Game *game) {
    gameEdit(game);
    GAME_OK(game, cpxWorldStep(game->rig.world));
}

Reading gameRead(Game *game) {
    Reading reading = readWorld(game->rig.world, true);
    uint64_t *digest = &reading.digests[ASPECT_GAME];
    foldWord(digest, game->state.random);
    foldWord(digest, game->state.hasTally ? game->tally : 0);
    for (int i = 0; i < TOUCHES; i++) foldWord(digest, game->state.touches[i]);
    readMachines(game, digest);
    readNotes(game, digest);
    return reading;
}

Seeds gameSeeds(int batch) {
    const uint64_t first = fuzzSetting("RANDOM_GAME_FIRST", 0);
    const uint64_t count = fuzzSetting("RANDOM_GAME_COUNT", OR_SOAK(10, 40));
    return (Seeds){first + count * (uint64_t)batch / SEED_BATCHES,
                   first + count * (uint64_t)(batch + 1) / SEED_BATCHES};
}
