// Detours through the history and snapshots.
#include "trial.h"

static cpxHistory *historyOf(const Trial *trial) {
    return trial->copy->game->rig.history;
}

/// How many exact frames there are before the present one.
static int exactPast(const Trial *trial) {
    const cpxFrame first = cpxHistoryGetFirstExactFrame(historyOf(trial));
    return first < 0 || first > copyFrame(trial->copy) ? 0 : (int)(copyFrame(trial->copy) - first);
}

static int atMost(int value, int limit) {
    return value < limit ? value : limit;
}

/// Goes anywhere among the exact frames, but ends near where it began, so that the game gets on.
bool seekAbout(Trial *trial) {
    const cpxFrame start = copyFrame(trial->copy);
    const int past = exactPast(trial);
    if (!past) return false;
    for (int left = 1 + trialRoll(trial, 3); left >= 0; left--) {
        copySeek(trial->copy, start - trialRoll(trial, 1 + (left ? past : atMost(past, 6))));
        copyExpectSame(trial->copy, "after a seek");
    }
    if (!trialRoll(trial, 4)) GAME_OK(trial->copy->game, cpxHistoryDropFuture(historyOf(trial)));
    return true;
}

bool visitCompactFrame(Trial *trial) {
    Copy *copy = trial->copy;
    const cpxFrame start = copyFrame(copy), first = cpxHistoryGetFirstFrame(historyOf(trial));
    const cpxFrame count = cpxHistoryGetFirstExactFrame(historyOf(trial)) - first;
    if (count <= 0 || !exactPast(trial)) return false;
    copySeek(copy, first + trialRoll(trial, (int)count));
    const Reading reading = gameRead(copy->game);
    const Reading *expected = &trial->expected[copyFrame(copy)].reading;
    GAME_EXPECT(copy->game,
                reading.digests[ASPECT_PROPERTIES] == expected->digests[ASPECT_PROPERTIES] &&
                    reading.digests[ASPECT_GAME] == expected->digests[ASPECT_GAME],
                "%s", "a compact frame differs from the twin's in more than motion");
    copySeek(copy, start);
    return true;
}

bool rewindAWhile(Trial *trial) {
    Game *game = trial->copy->game;
    const int count = atMost(1 + trialRoll(trial, 6), exactPast(trial));
    for (int i = 0; i < count; i++) {
        GAME_OK(game, cpxHistoryStartRewind(game->rig.history, 1));
        game->seeking = true;
        GAME_OK(game, cpxWorldStep(game->rig.world));
        game->seeking = false;
        GAME_OK(game, cpxHistoryStopRewind(game->rig.history));
        copyExpectSame(trial->copy, "while rewinding");
    }
    return count > 0;
}

static void restore(const Trial *trial, cpxSnapshot *snapshot) {
    Game *game = trial->copy->game;
    game->seeking = true;
    GAME_OK(game, cpxSnapshotRestore(snapshot));
    game->seeking = false;
}

/// Plays on with the wrong input, and comes back by a seek, or by a snapshot if it must.
bool strayAndReturn(Trial *trial) {
    Copy *copy = trial->copy;
    Game *game = copy->game;
    const cpxFrame start = copyFrame(copy);
    copyExpectRecorded(copy, cpxHistoryRecord(game->rig.history));
    cpxSnapshot *lifeline = trial->isCramped ? cpxSnapshotNew(game->rig.world) : NULL;
    for (int left = atMost(1 + trialRoll(trial, 8), (int)(TRIAL_FRAMES - start)); left; left--) {
        copySetInput(copy, 1);
        copyExpectRecorded(copy, cpxWorldStep(game->rig.world));
    }
    if (lifeline && exactPast(trial) < copyFrame(copy) - start)
        restore(trial, lifeline);
    else
        copySeek(copy, start);
    cpxSnapshotFree(lifeline);
    return true;
}

bool verifyAWhile(Trial *trial) {
    const int count = atMost(1 + trialRoll(trial, 8), exactPast(trial));
    if (count) GAME_OK(trial->copy->game, cpxHistoryVerify(historyOf(trial), count, NULL));
    return count > 0;
}

bool takeSnapshot(Trial *trial) {
    Game *game = trial->copy->game;
    cpxSnapshot **snapshot = &trial->snapshots[trialRoll(trial, TRIAL_SNAPSHOTS)];
    cpxSnapshotFree(*snapshot);
    *snapshot = cpxSnapshotNew(game->rig.world);
    GAME_EXPECT(game, *snapshot, "%s", cpxGetError());
    return true;
}

bool restoreSnapshot(Trial *trial) {
    cpxSnapshot *snapshot = trial->snapshots[trialRoll(trial, TRIAL_SNAPSHOTS)];
    if (snapshot) restore(trial, snapshot);
    return snapshot != NULL;
}

bool replaceHistory(Trial *trial) {
    trialNewHistory(trial);
    return true;
}
