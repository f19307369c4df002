// A save and a replay that one platform writes and the others play.
#include "game.h"

#include <stdio.h>

enum { LEAD_IN = 400, FRAMES = 120 };

typedef struct Paths {
    char save[1024], replay[1024];
} Paths;

static Paths pathsOf(const char *stem) {
    Paths paths;
    (void)snprintf(paths.save, sizeof paths.save, "%s.save", stem);
    (void)snprintf(paths.replay, sizeof paths.replay, "%s.replay", stem);
    return paths;
}

uint64_t writeFiles(const char *stem) {
    const Paths paths = pathsOf(stem);
    Game game;
    gameInit(&game, WORKS);
    gameBuild(&game, WORKS);
    for (int i = 0; i < LEAD_IN; i++) gameStep(&game, false);
    OK(cpxWorldSaveFile(game.world, paths.save));
    cpxReplay *replay = cpxReplayRecord(game.world, paths.replay);
    REQUIRE(replay != NULL);
    for (int i = 0; i < FRAMES; i++) {
        gameStep(&game, false);
        if (i % 25 == 20) gameStray(&game);
    }
    OK(cpxReplayClose(replay));
    const uint64_t hash = gameHash(&game);
    gameFree(&game);
    return hash;
}

static void refuseWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    require(false, message, __FILE__, __LINE__);
}

uint64_t playFiles(const char *stem) {
    const Paths paths = pathsOf(stem);
    Game game;
    gameInit(&game, WORKS);
    cpxHistoryFree(game.history);
    OK(cpxWorldSetWarningFunc(game.world, refuseWarning, NULL));
    OK(cpxWorldLoadFile(game.world, paths.save));
    for (int i = 0; i < FRAMES; i++) gameStep(&game, false);
    const uint64_t hash = gameHash(&game);

    // The input given here is wrong, and the file's must take its place.
    REQUIRE(cpxReplayPlay(game.world, paths.replay) != NULL);
    for (int i = 0; i < FRAMES; i++) gameStep(&game, true);
    REQUIRE(gameHash(&game) == hash);
    gameFree(&game);
    return hash;
}
