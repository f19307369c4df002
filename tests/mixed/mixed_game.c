// The random game takes every kind of detour, in any order, and matches its twin at every frame.
// RANDOM_GAME_FIRST and RANDOM_GAME_COUNT choose the seeds.
#include "trial.h"

#define DETOUR(func, chance) \
    { #func, func, chance }

static const struct {
    const char *name;
    Detour *func;
    int chance; ///< In a thousand, before each step.
} detours[] = {
    DETOUR(seekAbout, 80),       DETOUR(visitCompactFrame, 30), DETOUR(rewindAWhile, 15),
    DETOUR(windWithVisitor, 15), DETOUR(strayAndReturn, 25),    DETOUR(verifyAWhile, 15),
    DETOUR(takeSnapshot, 90),    DETOUR(restoreSnapshot, 8),    DETOUR(replaceHistory, 5),
    DETOUR(takeSave, 20),        DETOUR(loadSave, 10),          DETOUR(refuseLoad, 25),
    DETOUR(moveToNewWorld, 3),   DETOUR(beginRecording, 15),    DETOUR(watchRecording, 8),
    DETOUR(playMatch, 12),       DETOUR(hostMatch, 10),         DETOUR(replayEdits, 6),
};

enum { DETOUR_COUNT = sizeof detours / sizeof *detours, MOST_SEEDS = 40 };

/// False if it took none.
static bool maybeTakeDetour(Trial *trial, int counts[DETOUR_COUNT]) {
    int left = trialRoll(trial, 1000), index = 0;
    while (index < DETOUR_COUNT && left >= detours[index].chance) left -= detours[index++].chance;
    if (index == DETOUR_COUNT) return false;
    trial->detour = detours[index].name;
    counts[index] += detours[index].func(trial);
    copyExpectSame(trial->copy, "at the end of a detour");
    return true;
}

static void playSeed(uint64_t seed, int counts[DETOUR_COUNT]) {
    Trial *trial = trialNew(seed);
    // Detours may set it back faster than it steps, so in the end they stop.
    for (int turn = 0; copyFrame(trial->copy) < TRIAL_FRAMES; turn++) {
        if (turn > 3 * TRIAL_FRAMES || !maybeTakeDetour(trial, counts)) copyStep(trial->copy);
    }
    watchRecording(trial);
    trialFree(trial);
}

LOOP_TEST(matchesATwinThatOnlySteps, SEED_BATCHES) {
    int counts[DETOUR_COUNT] = {0};
    const Seeds seeds = gameSeeds(run);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) playSeed(seed, counts);
}

TEST(aFewGamesTakeEveryDetour) {
    int counts[DETOUR_COUNT] = {0};
    uint64_t seed = 0;
    for (int i = 0; i < DETOUR_COUNT; i++) {
        while (!counts[i] && seed < MOST_SEEDS) playSeed(seed++, counts);
        EXPECT(counts[i], "no game took the detour %s", detours[i].name);
    }
}
