// Detours through saves and replay files.
#include "trial.h"

#include <stdio.h>
#include <unistd.h>

bool takeSave(Trial *trial) {
    if (trialChangesRules(trial)) return false;
    cpxBufferFree(&trial->save);
    trial->save = gameSave(trial->copy->game);
    return true;
}

static void freeSnapshots(Trial *trial) {
    for (int i = 0; i < TRIAL_SNAPSHOTS; i++) {
        cpxSnapshotFree(trial->snapshots[i]);
        trial->snapshots[i] = NULL;
    }
}

bool loadSave(Trial *trial) {
    if (!trial->save.data) return false;
    gameLoad(trial->copy->game, trial->save);
    if (trialRoll(trial, 3)) cpxBufferFree(&trial->save);
    return true;
}

bool refuseLoad(Trial *trial) {
    if (!trial->save.data) return false;
    Game *game = trial->copy->game;
    const cpxFrame first = cpxHistoryGetFirstFrame(game->rig.history);
    gameRefuseLoad(game, trial->save);
    GAME_EXPECT(game, cpxHistoryGetFirstFrame(game->rig.history) == first, "%s",
                "a refused load cost the history its frames");
    return true;
}

/// As when the player quits, and comes back another day.
bool moveToNewWorld(Trial *trial) {
    if (trialChangesRules(trial)) return false;
    watchRecording(trial);
    takeSave(trial);
    freeSnapshots(trial);
    copyFree(trial->copy);
    trial->copy = copyNewToLoad(trial);
    trialNewHistory(trial);
    return loadSave(trial);
}

bool beginRecording(Trial *trial) {
    Game *game = trial->copy->game;
    if (trial->recording || !game->handsAllOver) return false;
    (void)snprintf(trial->path, sizeof trial->path, "mixed-%ld.replay", (long)getpid());
    trial->recording = cpxReplayRecord(game->rig.world, trial->path);
    GAME_EXPECT(game, trial->recording, "%s", cpxGetError());
    return true;
}

static void seekInReplay(Trial *trial, Copy *viewer, cpxReplay *replay, cpxFrame first) {
    const int length = (int)(cpxReplayGetLastFrame(replay) - first);
    GAME_OK(viewer->game, cpxReplaySeek(replay, first + trialRoll(trial, length + 1)));
    copyForgetSounds(viewer);
    copyExpectSame(viewer, "after a seek in the replay");
}

static void playReplay(Copy *viewer, const cpxReplay *replay, int steps) {
    for (; steps > 0 && cpxReplayGetFrame(replay) < cpxReplayGetLastFrame(replay); steps--) {
        copySetInput(viewer, 1);
        GAME_OK(viewer->game, cpxWorldStep(viewer->game->rig.world));
        copyExpectSame(viewer, "in the replay");
    }
}

/// Whatever detours the recording saw, it holds the twin's run.
bool watchRecording(Trial *trial) {
    if (!trial->recording) return false;
    const cpxFrame last = cpxReplayGetLastFrame(trial->recording);
    GAME_OK(trial->copy->game, cpxReplayClose(trial->recording));
    trial->recording = NULL;

    Copy *viewer = copyNewToLoad(trial);
    Game *game = viewer->game;
    if (trialRoll(trial, 2)) game->rig.history = cpxHistoryNew(game->rig.world, 4 * MEBIBYTE);
    cpxReplay *replay = cpxReplayPlay(game->rig.world, trial->path);
    (void)remove(trial->path);
    GAME_EXPECT(game, replay, "%s", cpxGetError());
    copyExpectSame(viewer, "at the start of the replay");
    const cpxFrame first = cpxReplayGetFrame(replay);
    playReplay(viewer, replay, (int)(last - first));
    GAME_EXPECT(game, cpxReplayGetFrame(replay) == last, "the replay should end at frame %d",
                (int)last);
    seekInReplay(trial, viewer, replay, first);
    playReplay(viewer, replay, 5);
    copyFree(viewer);
    return true;
}
