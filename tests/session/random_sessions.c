// The game that does anything at random, under a session whose input is late, against a twin.
#include "../support/game.h"

enum { FRAMES = 150, MAX_ROLLBACK = 7 };

static uint8_t inputOf(uint64_t seed, cpxFrame frame) {
    return (uint8_t)(seed + (uint64_t)frame / 4);
}

static void update(cpxWorld *world, void *data) {
    Game *game = data;
    uint8_t input = 0;
    GAME_OK(game, cpxWorldGetInput(world, 0, &input, 1));
    gameStir(game, input);
    cpxSpaceStep(game->rig.space, (cpFloat)DT);
}

static Game *begin(uint64_t seed, int maxRollback, cpxSession **session) {
    Game *game = gameNew(seed, false);
    // A full budget drops a frame in every step, and with it releases what has left the space.
    game->rig.history = cpxHistoryNew(game->rig.world, seed % 3 == 1 ? MEBIBYTE / 8 : 4 * MEBIBYTE);
    GAME_OK(game, cpxHistorySetExactFrames(game->rig.history, maxRollback + 1));
    GAME_OK(game, cpxWorldSetUpdateFunc(game->rig.world, update, game));
    // Memory cannot be added in a match. If play has added this already, it is just refused.
    (void)cpxWorldAddState(game->rig.world, &game->tally, sizeof game->tally);
    *session = cpxSessionNew(game->rig.world, 1, 1, maxRollback);
    GAME_EXPECT(game, *session, "%s", cpxGetError());
    return game;
}

static void play(uint64_t seed) {
    cpxSession *late = NULL, *punctual = NULL;
    Game *game = begin(seed, MAX_ROLLBACK, &late), *twin = begin(seed, 0, &punctual);
    uint64_t random = seed;
    for (cpxFrame frame = 1; frame <= FRAMES; frame++) {
        const uint8_t input = inputOf(seed, frame);
        GAME_OK(twin, cpxSessionAddInput(punctual, 0, frame, &input));
        GAME_OK(twin, cpxWorldStep(twin->rig.world));
        const cpxFrame ahead = frame + randomBelow(&random, MAX_ROLLBACK);
        while (cpxWorldGetFrame(game->rig.world) < (ahead < FRAMES ? ahead : FRAMES))
            GAME_OK(game, cpxWorldStep(game->rig.world));
        GAME_OK(game, cpxSessionAddInput(late, 0, frame, &input));
        GAME_OK(game, cpxWorldAdvance(game->rig.world, 0));
        const uint64_t hash = cpxSessionGetHash(late, frame);
        GAME_EXPECT(game, hash && hash == cpxSessionGetHash(punctual, frame),
                    "confirmed frame %d differs", (int)frame);
    }
    const Reading reading = gameRead(game), wanted = gameRead(twin);
    const char *difference = readingDifference(&reading, &wanted);
    GAME_EXPECT(game, !difference, "%s", difference);
    cpxSessionFree(late);
    cpxSessionFree(punctual);
    gameFree(game);
    gameFree(twin);
}

LOOP_TEST(everyConfirmedFrameMatchesTheTwin, SEED_BATCHES) {
    const Seeds seeds = gameSeeds(run);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) play(seed);
}
