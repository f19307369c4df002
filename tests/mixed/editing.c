// A detour through a recording of play with edits between its steps, which the twin never makes.
#include "trial.h"

#include <stdio.h>
#include <unistd.h>

enum { MOST_STEPS = 12 };

typedef enum Viewer { MAKES_NO_EDITS, MAKES_THE_SAME, MAKES_OTHERS, VIEWER_COUNT } Viewer;

/// A push alone takes another way into the file than the game's own edits, which change its memory.
static void edit(Game *game, uint64_t choice) {
    cpBody *body = game->state.actors[FIRST_ACTOR + choice / 4 % (ACTORS - FIRST_ACTOR)].body;
    if (choice % 4 < 2) gameEdit(game);
    if (choice % 4 == 2 && body && cpBodyGetSpace(body))
        cpBodyApplyImpulseAtLocalPoint(body, cpv(5, 40), cpv(1, 0));
}

static void expectSameSave(Game *game, cpxBuffer expected) {
    cpxBuffer save = gameSave(game);
    GAME_OK(game, cpxSaveCompare(save.data, save.size, expected.data, expected.size));
    cpxBufferFree(&save);
}

static void watch(Trial *trial, const char *path, const uint64_t *choices, const cpxBuffer *saves,
                  int count) {
    Copy *copy = copyNewToLoad(trial);
    Game *game = copy->game;
    if (trialRoll(trial, 2)) game->rig.history = cpxHistoryNew(game->rig.world, 4 * MEBIBYTE);
    cpxReplay *replay = cpxReplayPlay(game->rig.world, path);
    GAME_EXPECT(game, replay, "%s", cpxGetError());
    const cpxFrame first = cpxReplayGetFrame(replay);
    const Viewer viewer = (Viewer)trialRoll(trial, VIEWER_COUNT);
    for (int i = 0; i < count; i++) {
        if (viewer != MAKES_NO_EDITS) edit(game, choices[i] + (viewer == MAKES_OTHERS));
        GAME_OK(game, cpxWorldStep(game->rig.world));
        expectSameSave(game, saves[i]);
    }
    const int back = trialRoll(trial, count);
    GAME_OK(game, cpxReplaySeek(replay, first + back + 1));
    expectSameSave(game, saves[back]);
    GAME_OK(game, cpxReplayClose(replay));
    copyFree(copy);
}

bool replayEdits(Trial *trial) {
    const int left = (int)(TRIAL_FRAMES - 1 - copyFrame(trial->copy));
    if (left <= 0 || !trial->copy->game->handsAllOver) return false;
    const int count = 1 + trialRoll(trial, left < MOST_STEPS ? left : MOST_STEPS);
    Copy *copy = copyNewToLoad(trial);
    Game *game = copy->game;
    cpxBuffer start = gameSave(trial->copy->game), saves[MOST_STEPS];
    gameLoad(game, start);
    cpxBufferFree(&start);
    if (trialRoll(trial, 2)) game->rig.history = cpxHistoryNew(game->rig.world, 4 * MEBIBYTE);

    char path[64];
    (void)snprintf(path, sizeof path, "edited-%ld.replay", (long)getpid());
    cpxReplay *replay = cpxReplayRecord(game->rig.world, path);
    GAME_EXPECT(game, replay, "%s", cpxGetError());
    uint64_t choices[MOST_STEPS];
    for (int i = 0; i < count; i++) {
        choices[i] = nextRandom(&trial->random);
        edit(game, choices[i]);
        copySetInput(copy, 0);
        GAME_OK(game, cpxWorldStep(game->rig.world));
        saves[i] = gameSave(game);
    }
    GAME_OK(game, cpxReplayClose(replay));
    copyFree(copy);
    watch(trial, path, choices, saves, count);
    for (int i = 0; i < count; i++) cpxBufferFree(&saves[i]);
    (void)remove(path);
    return true;
}
