// The games' rules. Like any game that wants the same results everywhere, they draw one random
// number to a statement, since C leaves the order of a call's arguments to the compiler.
#include "game.h"

#include <chipmunk_ext/portable.h>
#include <stdio.h>
#include <string.h>

#define DT (1.0 / 60)

void require(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    printf("%s:%d: not so: %s (%s)\n", file, line, text, cpxGetError());
    exit(EXIT_FAILURE);
}

uint64_t mixWord(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0xD6E8FEB86659FD93U + 1;
    return hash ^ hash >> 32;
}

uint64_t mixNumber(uint64_t hash, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return mixWord(hash, bits);
}

static void spawn(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    Game *game = data;
    uint64_t *id = &game->state.cargo[game->state.spawns++ % CARGO];
    cpBody *oldest = cpxWorldFindObject(world, *id).body;
    if (oldest) OK(cpxWorldDestroyBody(world, oldest));
    const int kind = (int)(cpxWorldRandom(world) % 1000);
    const double x = -280 + cpxWorldRandom(world) * 0x1p-32 * 450;
    cpBody *body = addThing(world, kind, cpv(x, 320));
    cpBodySetAngularVelocity(body, cpxLog(1 + kind));
    *id = cpxWorldGetObjectId(world, (cpxObject){CPX_OBJECT_BODY, .body = body});
}

static void rebuildTrack(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    const Game *game = data;
    cpxConveyor *track = cpxWorldFindObject(world, game->state.track).conveyor;
    const cpVect path[] = {{-250, 50}, {-60, 35 + cpxWorldRandom(world) % 16}, {120, 60}};
    OK(cpxConveyorSetPoints(track, 3, path));
    OK(cpxConveyorTeleport(track, (cpxPose){{cpxWorldRandom(world) % 8, 0}, 0.01}));
    REQUIRE(cpxTimerAfter(world, 2.71, rebuildTrack, data).id != 0);
}

static cpFloat stickOf(const cpxWorld *world, int player) {
    int8_t stick = 0;
    OK(cpxWorldGetInput(world, player, &stick, sizeof stick));
    return stick;
}

static void runWorks(cpxWorld *world, void *data) {
    Game *game = data;
    const double time = (double)cpxWorldGetFrame(world) * DT;
    const cpxPose lift = {{-330 + stickOf(world, 1) / 64, 50 - 30 * cpxCos(time)},
                          cpxAtan(cpxSin(time)) / 5};
    OK(cpxWorldMoveBody(world, cpxWorldFindObject(world, game->state.lift).body, lift));
    cpxConveyor *swing = cpxWorldFindObject(world, game->state.swing).conveyor;
    OK(cpxConveyorSetPose(swing, (cpxPose){{130, 150}, cpxSin(2 * time) / 2}));
    OK(cpxConveyorSetSpeed(swing, stickOf(world, 0) + stickOf(world, 1)));

    cpSegmentQueryInfo hit;
    const cpVect eye = cpv(0, 120), aim = cpvslerp(cpv(-1, 0), cpv(0, -1), cpfmod(time, 1));
    if (cpSpaceSegmentQueryFirst(game->space, eye, cpvadd(eye, cpvmult(aim, 500)), 2,
                                 CP_SHAPE_FILTER_ALL, &hit))
        game->state.seen += hit.alpha + cpvtoangle(hit.normal);
}

static void runPile(cpxWorld *world, void *data) {
    const Game *game = data;
    // Setting gravity wakes everything, so it is left alone for long enough to let the pile sleep.
    if (cpxWorldGetFrame(world) % 240 < 60)
        cpSpaceSetGravity(game->space, cpv(stickOf(world, 0), -900));
    cpxSpaceStep(game->space, DT / 3);
    cpxSpaceStep(game->space, DT * 2 / 3);
}

static cpBool countTouch(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    Game *game = data;
    CP_ARBITER_GET_BODIES(arbiter, body, other);
    game->tallies[cpxWorldGetObjectId(game->world, (cpxObject){CPX_OBJECT_BODY, .body = body}) %
                  TALLIES]++;
    return cpTrue;
}

static void feelBlow(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    Game *game = data;
    if (!cpArbiterIsFirstContact(arbiter)) return;
    const double blow = cpvlength(cpArbiterTotalImpulse(arbiter));
    game->state.seen += blow;
    OK(cpxWorldEmitEvent(game->world, &blow, sizeof blow));
}

static void describe(cpxArchive *archive, void *data) {
    Game *game = data;
    uint64_t *const machines[] = {&game->state.lift, &game->state.swing, &game->state.track};
    cpxArchiveAddress(archive, "game", game, sizeof *game);
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        *machines[i] = (uint64_t)cpxArchiveInt(archive, "machine", (int64_t)*machines[i]);
    for (uint64_t *id = game->state.cargo; id < game->state.cargo + CARGO; id++)
        *id = (uint64_t)cpxArchiveInt(archive, "cargo", (int64_t)*id);
    for (int i = 0; i < TALLIES; i++)
        game->tallies[i] = cpxArchiveInt(archive, "tally", game->tallies[i]);
    game->state.spawns = cpxArchiveInt(archive, "spawns", game->state.spawns);
    game->state.seen = cpxArchiveFloat(archive, "seen", game->state.seen);
}

void gameInit(Game *game, Level level) {
    memset(game, 0, sizeof *game);
    game->space = cpSpaceNew();
    game->world = cpxWorldNew(game->space, DT);
    // What a budget that runs out keeps depends on the width of a pointer. This one never does.
    game->history = cpxHistoryNew(game->world, (size_t)256 << 20);
    OK(cpxHistorySetExactFrames(game->history, 40));
    game->heap = cpxHeapNew();
    game->tallies = cpxHeapAlloc(game->heap, TALLIES * sizeof *game->tallies);
    OK(cpxWorldAddHeap(game->world, game->heap));
    OK(cpxWorldAddState(game->world, &game->state, sizeof game->state));
    OK(level == WORKS ? cpxWorldSetPreStepFunc(game->world, runWorks, game)
                      : cpxWorldSetUpdateFunc(game->world, runPile, game));
    OK(cpxWorldSetArchiveFunc(game->world, describe, game));
    OK(cpxWorldNameFuncAs(game->world, "spawn", (cpxAnyFunc)spawn, CPX_ROLE_TIMER));
    OK(cpxWorldNameFuncAs(game->world, "rebuildTrack", (cpxAnyFunc)rebuildTrack, CPX_ROLE_TIMER));
    OK(cpxWorldNameFuncAs(game->world, "weighNothing", (cpxAnyFunc)weighNothing,
                          CPX_ROLE_VELOCITY));
    cpCollisionHandler *handler = cpSpaceAddWildcardHandler(game->space, CARGO_TYPE);
    handler->beginFunc = countTouch;
    handler->postSolveFunc = feelBlow;
    handler->userData = game;
}

void gameBuild(Game *game, Level level) {
    cpSpaceSetGravity(game->space, cpv(0, -900));
    cpSpaceSetDamping(game->space, 0.93);
    cpSpaceSetSleepTimeThreshold(game->space, 0.3);
    OK(cpxWorldSetSeed(game->world, 2024));
    if (level == PILE) {
        cpSpaceSetIdleSpeedThreshold(game->space, 40);
        buildPile(game);
        return;
    }
    buildWorks(game);
    REQUIRE(cpxTimerEvery(game->world, 0.13, spawn, game).id != 0);
    REQUIRE(cpxTimerAfter(game->world, 1.9, rebuildTrack, game).id != 0);
}

void gameFree(Game *game) {
    cpxWorldFree(game->world);
    cpxHeapFree(game->heap);
    cpSpaceFree(game->space);
}

void gameSteer(Game *game, int player, bool isGuess) {
    const uint64_t beat = (uint64_t)cpxWorldGetFrame(game->world) / 9 + (isGuess ? 1000 : 0);
    const int8_t stick = (int8_t)((int)(mixWord(1 + ((uint64_t)player << 32), beat) % 200) - 100);
    OK(cpxWorldSetInput(game->world, player, &stick, sizeof stick));
}

void gameStep(Game *game, bool isGuess) {
    gameSteer(game, 0, isGuess);
    OK(cpxWorldStep(game->world));
}

uint64_t gameStray(Game *game) {
    const cpxFrame frame = cpxWorldGetFrame(game->world);
    const uint64_t before = gameHash(game);
    for (int ahead = 0; ahead < 7; ahead++) gameStep(game, true);
    const uint64_t astray = gameHash(game);
    OK(cpxHistorySeek(game->history, frame));
    REQUIRE(astray != before && gameHash(game) == before);
    return astray;
}

uint64_t gameHash(Game *game) {
    uint64_t hash = cpxWorldGetHash(game->world);
    REQUIRE(hash != 0);
    for (int i = 0; i < TALLIES; i++) hash = mixWord(hash, (uint64_t)game->tallies[i]);
    for (int i = 0; i < CARGO; i++) hash = mixWord(hash, game->state.cargo[i]);
    return mixNumber(hash, game->state.seen);
}
