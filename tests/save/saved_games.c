// A random game that is saved, and loaded into another, goes on as it would have.
#include "../support/game_saves.h"
#include "../support/workshop.h"

enum { FRAMES = 240, STRIDE = 12 };

typedef struct Record {
    Reading readings[FRAMES + 1];
    cpxBuffer saves[FRAMES / STRIDE + 1];
} Record;

static void expectSame(Game *game, const Record *record, const char *when) {
    const Reading reading = gameRead(game);
    const char *difference =
        readingDifference(&reading, &record->readings[cpxWorldGetFrame(game->rig.world)]);
    GAME_EXPECT(game, !difference, "%s, it differs in %s", when, difference);
}

/// The readings come from a game that never saves, so that saving is seen to change nothing.
static void play(uint64_t seed, Record *record) {
    Game *twin = gameNew(seed, false), *game = gameNewSaved(seed);
    for (int frame = 0; frame <= FRAMES; frame++) {
        if (frame > 0) gameStep(twin), gameStep(game);
        record->readings[frame] = gameRead(twin);
        if (frame % STRIDE == 0) record->saves[frame / STRIDE] = gameSave(game);
        expectSame(game, record, "while saving");
    }
    gameFree(twin);
    gameFreeSaved(game);
}

static void expectSave(Game *game, cpxBuffer expected) {
    cpxBuffer save = gameSave(game);
    expectSameSave(expected, save);
    cpxBufferFree(&save);
}

static void goOnFrom(Game *game, const Record *record, int index) {
    gameLoad(game, record->saves[index]);
    expectSame(game, record, "after a load");
    expectSave(game, record->saves[index]);
    for (int i = 0; i < STRIDE; i++) {
        gameStep(game);
        expectSame(game, record, "after a step");
    }
    expectSave(game, record->saves[index + 1]);
    if (!game->rig.history) return;
    game->seeking = true;
    GAME_OK(game, cpxHistorySeek(game->rig.history, index * STRIDE + 1));
    game->seeking = false;
    for (int i = 1; i < STRIDE; i++) gameStep(game);
    expectSave(game, record->saves[index + 1]);
}

LOOP_TEST(aLoadedGameGoesOnAsTheSavedOne, SEED_BATCHES) {
    static Record record;
    const Seeds seeds = gameSeeds(run);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        play(seed, &record);
        Game *game = gameNewSaved(seed + 1000);
        game->seed = seed;
        if (seed % 2) game->rig.history = cpxHistoryNew(game->rig.world, 64 * MEBIBYTE);
        for (int i = 0; i < 50; i++) gameStep(game);
        for (int index = FRAMES / STRIDE - 1; index >= 0; index--) goOnFrom(game, &record, index);
        while (cpxWorldGetFrame(game->rig.world) < FRAMES) gameStep(game);
        expectSame(game, &record, "at the end");
        gameFreeSaved(game);
        for (int i = 0; i <= FRAMES / STRIDE; i++) cpxBufferFree(&record.saves[i]);
    }
}

/// Edits between steps wake bodies, put them to sleep and leave contacts as no step does.
LOOP_TEST(aSaveAfterEditsBetweenStepsIsAsExact, SEED_BATCHES) {
    const Seeds seeds = gameSeeds(run);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        Game *game = gameNewSaved(seed), *copy = gameNewSaved(seed + 1000);
        copy->seed = seed;
        for (int frame = 0; frame < FRAMES / 2; frame++) {
            gameEdit(game);
            cpxBuffer save = gameSave(game);
            gameLoad(copy, save);
            cpxBufferFree(&save);
            gameStep(game), gameStep(copy);
            const Reading expected = gameRead(game), reading = gameRead(copy);
            const char *difference = readingDifference(&reading, &expected);
            GAME_EXPECT(copy, !difference, "it differs in %s", difference);
        }
        gameFreeSaved(game);
        gameFreeSaved(copy);
    }
}
