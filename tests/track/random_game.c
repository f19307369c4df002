// A random game that seeks, rewinds, strays and restores matches, at every frame, a twin that never
// records. RANDOM_GAME_FIRST and RANDOM_GAME_COUNT choose the seeds.
#include "../support/game.h"

enum { FRAMES = 270, SNAPSHOTS = 2 };

typedef struct Trial {
    Game *game;
    uint64_t random;
    bool cramped; ///< The budget is small, so the exact window may be a single frame.
    Reading expected[FRAMES + 1][2]; ///< After the step, and after the edits that follow it.
    cpxSnapshot *snapshots[SNAPSHOTS];
    int forgottenAtSnapshot[SNAPSHOTS];
    int forgottenAtRecord;
    long seeks;
} Trial;

static cpxFrame frameOf(const Trial *trial) {
    return cpxWorldGetFrame(trial->game->rig.world);
}

static void playTwin(Trial *trial, uint64_t seed, bool forgets) {
    Game *twin = gameNew(seed, forgets);
    for (int frame = 0; frame <= FRAMES; frame++) {
        if (frame > 0) gameStep(twin);
        trial->expected[frame][0] = gameRead(twin);
        gameEdit(twin);
        if (!twin->state.mayHaveQueued) trial->expected[frame][1] = gameRead(twin);
    }
    gameFree(twin);
}

static void expectSame(const Trial *trial, const char *when) {
    Game *game = trial->game;
    const bool edited = game->state.editedSinceStep;
    // A record carries out the queue, while the twin's waits for the next step.
    if (edited && game->state.mayHaveQueued) return;
    const Reading *expected = &trial->expected[frameOf(trial)][edited];
    Reading reading = gameRead(game);
    // The contacts of a body woken between steps take their fixed order at the next step or seek.
    if (edited) reading.digests[ASPECT_CONTACT_ORDER] = expected->digests[ASPECT_CONTACT_ORDER];
    const char *difference = readingDifference(&reading, expected);
    GAME_EXPECT(game, !difference, "%s, the twin differs in %s", when, difference);
}

static void seek(Trial *trial, cpxFrame frame) {
    Game *game = trial->game;
    game->seeking = true;
    const cpxStatus status = cpxHistorySeek(game->rig.history, frame);
    game->seeking = false;
    // Until it records or seeks, the history allows that a joint's Destroy call may still come.
    if (status == CPX_ERROR_RANGE && trial->forgottenAtRecord != game->forgottenCount) return;
    GAME_OK(game, status);
    GAME_EXPECT(game, frameOf(trial) <= frame, "a seek to %d overshot", (int)frame);
    expectSame(trial, "after a seek");
    trial->seeks++;
}

static cpxStatus restore(Trial *trial, cpxSnapshot *snapshot) {
    trial->game->seeking = true;
    const cpxStatus status = cpxSnapshotRestore(snapshot);
    trial->game->seeking = false;
    expectSame(trial, "after a snapshot restore");
    return status;
}

/// One to three seeks in a row, so that some go forward. Most land near the newest frame.
static void seekAbout(Trial *trial) {
    const cpxHistory *history = trial->game->rig.history;
    for (int left = randomBelow(&trial->random, 3); left >= 0; left--) {
        const cpxFrame first = cpxHistoryGetFirstExactFrame(history);
        const cpxFrame last = cpxHistoryGetLastFrame(history);
        if (first < 0) return;
        const cpxFrame back = randomBelow(&trial->random, randomBelow(&trial->random, 8) ? 6 : 50);
        seek(trial, last - back > first ? last - back : first);
    }
}

static void rewindAWhile(Trial *trial) {
    Game *game = trial->game;
    for (int left = randomBelow(&trial->random, 8); left >= 0; left--) {
        const cpxFrame first = cpxHistoryGetFirstExactFrame(game->rig.history);
        if (first < 0 || frameOf(trial) <= first) return;
        GAME_OK(game, cpxHistoryStartRewind(game->rig.history, 1));
        game->seeking = true;
        GAME_OK(game, cpxWorldStep(game->rig.world));
        game->seeking = false;
        GAME_OK(game, cpxHistoryStopRewind(game->rig.history));
        expectSame(trial, "while rewinding");
    }
}

/// Plays a future that never was, up to edits that no step follows, and comes back.
static void stray(Trial *trial) {
    Game *game = trial->game;
    if (game->forgets) return;
    const cpxFrame start = frameOf(trial);
    GAME_OK(game, cpxHistoryRecord(game->rig.history));
    cpxSnapshot *lifeline = trial->cramped ? cpxSnapshotNew(game->rig.world) : NULL;
    gameStir(game, nextRandom(&trial->random));
    for (int left = randomBelow(&trial->random, 16); left > 0; left--) gameStep(game);
    gameEdit(game);
    const cpxFrame first = cpxHistoryGetFirstExactFrame(game->rig.history);
    if (lifeline && (first < 0 || first > start))
        GAME_OK(game, restore(trial, lifeline));
    else
        seek(trial, start);
    cpxSnapshotFree(lifeline);
}

static void useSnapshot(Trial *trial) {
    Game *game = trial->game;
    const int index = randomBelow(&trial->random, SNAPSHOTS);
    cpxSnapshot **snapshot = &trial->snapshots[index];
    if (*snapshot && cpxSnapshotGetFrame(*snapshot) > frameOf(trial) - 40) {
        const bool lapsed = trial->forgottenAtSnapshot[index] != game->forgottenCount;
        const cpxStatus status = restore(trial, *snapshot);
        GAME_EXPECT(game, status == CPX_OK || (lapsed && status == CPX_ERROR_STATE), "%s",
                    cpxGetError());
        if (!lapsed && randomBelow(&trial->random, 2)) return;
    }
    cpxSnapshotFree(*snapshot);
    *snapshot = cpxSnapshotNew(game->rig.world);
    GAME_EXPECT(game, *snapshot, "%s", cpxGetError());
    trial->forgottenAtSnapshot[index] = game->forgottenCount;
}

static void recordEdits(Trial *trial) {
    gameEdit(trial->game);
    GAME_OK(trial->game, cpxHistoryRecord(trial->game->rig.history));
    expectSame(trial, "after a record");
}

static void startHistory(Trial *trial) {
    Game *game = trial->game;
    cpxHistoryFree(game->rig.history);
    const size_t small = (size_t)1024 << randomBelow(&trial->random, 10);
    game->rig.history = cpxHistoryNew(game->rig.world, trial->cramped ? small : 64 * MEBIBYTE);
    GAME_EXPECT(game, game->rig.history, "%s", cpxGetError());
    GAME_OK(game,
            cpxHistorySetExactFrames(game->rig.history, 20 + randomBelow(&trial->random, 80)));
    if (randomBelow(&trial->random, 2))
        GAME_OK(game, cpxHistorySetTolerance(game->rig.history, 0, 0));
}

static void meddle(Trial *trial) {
    Game *game = trial->game;
    const bool recording = cpxHistoryIsRecording(game->rig.history);
    const int dice = randomBelow(&trial->random, 300);
    if (dice < 15)
        seekAbout(trial);
    else if (dice < 19)
        rewindAWhile(trial);
    else if (dice < 31)
        stray(trial);
    else if (dice < 36)
        useSnapshot(trial);
    else if (dice < 52)
        recordEdits(trial);
    else if (dice < 53)
        startHistory(trial);
    else if (dice < (recording ? 58 : 110))
        GAME_OK(game, cpxHistorySetRecording(game->rig.history, !recording));
}

static void playSeed(uint64_t seed, Trial *trial) {
    const bool forgets = seed % 5 == 4;
    *trial = (Trial){.random = ~seed, .cramped = seed % 4 == 3};
    playTwin(trial, seed, forgets);
    trial->game = gameNew(seed, forgets);
    startHistory(trial);
    for (int turn = 0; frameOf(trial) < FRAMES; turn++) {
        if (turn < 4 * FRAMES) meddle(trial);
        gameStep(trial->game);
        if (cpxHistoryIsRecording(trial->game->rig.history))
            trial->forgottenAtRecord = trial->game->forgottenCount;
        expectSame(trial, "after a step");
    }
    gameFree(trial->game);
}

LOOP_TEST(matchesATwinThatNeverRecords, SEED_BATCHES) {
    static Trial trial;
    long seeks = 0;
    const Seeds seeds = gameSeeds(run);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        playSeed(seed, &trial);
        seeks += trial.seeks;
    }
    EXPECT(seeks > 0 || seeds.first == seeds.end, "no game made a seek");
}

static void countSleeper(cpBody *body, void *data) {
    *(int *)data += cpBodyIsSleeping(body);
}

TEST(theGameTakesEveryActionAndSleeps) {
    int counts[MAX_ACTIONS] = {0};
    int sleepers = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        // Only a game that forgets can take forgetLink, and seldom does.
        Game *game = gameNew(seed, seed % 2);
        for (int frame = 0; frame < FRAMES; frame++) {
            gameStep(game);
            cpSpaceEachBody(game->rig.space, countSleeper, &sleepers);
        }
        for (int i = 0; i < MAX_ACTIONS; i++) counts[i] += game->actionCounts[i];
        gameFree(game);
    }
    for (int i = 0; gameActionName(i); i++) EXPECT(counts[i] > 0, "no %s", gameActionName(i));
    EXPECT(sleepers > 20 * FRAMES, "on average, less than one body was asleep");
}
