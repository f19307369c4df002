// Prints what golden.txt holds: hashes that every portable build must arrive at.
//
//     cpx-golden                 the fingerprint alone
//     cpx-golden write STEM      all of them, and it writes STEM.save and STEM.replay
//     cpx-golden play STEM...    the fingerprint, and the last hash by playing each pair of files
#include "game.h"

#include <chipmunk_ext/portable.h>
#include <stdio.h>
#include <string.h>

static void print(const char *what, cpxFrame frame, uint64_t hash) {
    printf("%-11s %4d %08X%08X\n", what, (int)frame, (unsigned)(hash >> 32), (unsigned)hash);
}

static void printMaths(void) {
    enum { SAMPLES = 20000 };
    uint64_t hash = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const double share = (double)(mixWord(7, (uint64_t)i) >> 11) * 0x1p-52 - 1;
        const double x = ldexp(share, i % 8 ? i % 24 - 12 : i % 1000);
        const double results[] = {cpxSin(x),          cpxCos(x),
                                  cpxTan(x),          cpxAsin(share),
                                  cpxAcos(share),     cpxAtan(x),
                                  cpxAtan2(share, x), cpxExp(x),
                                  cpxLog(fabs(x)),    cpxPow(fabs(x), 30 * share)};
        for (size_t k = 0; k < sizeof results / sizeof *results; k++)
            hash = mixNumber(hash, results[k]);
    }
    print("maths", 0, hash);
}

static void play(Game *game, const char *name, int frames, uint64_t *hash) {
    for (int i = 1; i <= frames; i++) {
        gameStep(game, false);
        *hash = mixWord(*hash, gameHash(game));
        if (i % 25 == 0) *hash = mixWord(*hash, gameStray(game));
        if (i % 100 == 0) print(name, cpxWorldGetFrame(game->world), *hash);
    }
}

static void printLevel(Level level, const char *name, int frames) {
    Game game;
    uint64_t hash = 0;
    gameInit(&game, level);
    gameBuild(&game, level);
    play(&game, name, frames, &hash);
    OK(cpxHistoryVerifyMemory(game.history, 20, NULL));
    cpxSnapshot *snapshot = cpxSnapshotNew(game.world);

    // Far enough back to resume from a compact frame.
    OK(cpxHistoryStartRewind(game.history, 3));
    for (int i = 0; i < 50; i++) OK(cpxWorldStep(game.world));
    OK(cpxHistoryStopRewind(game.history));
    REQUIRE(cpxWorldGetFrame(game.world) < cpxHistoryGetFirstExactFrame(game.history));
    play(&game, "rewound", 100, &hash);

    OK(cpxSnapshotRestore(snapshot));
    play(&game, "restored", 100, &hash);
    gameFree(&game);
}

static void printMatch(void) {
    uint64_t heard;
    print("match", 0, playMatch(&heard));
    print("events", 0, heard);
}

int main(int argc, char **argv) {
    const uint64_t fingerprint = cpxGetFingerprint();
    REQUIRE(fingerprint != 0);
    print("fingerprint", 0, fingerprint);
    printf(cpxIsPortable() ? "This build is portable.\n" : "This build is not portable.\n");
    if (argc == 3 && strcmp(argv[1], "write") == 0) {
        printMaths();
        printLevel(WORKS, "works", 1500);
        printLevel(PILE, "pile", 300);
        printMatch();
        print("files", 0, writeFiles(argv[2]));
        return EXIT_SUCCESS;
    }
    REQUIRE(argc == 1 || strcmp(argv[1], "play") == 0);
    for (int i = 2; i < argc; i++) print("files", 0, playFiles(argv[i]));
    return EXIT_SUCCESS;
}
