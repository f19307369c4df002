// Opens and plays the files that a release wrote. It does without Check, so as to run everywhere.
#include "players.h"

#include <stdio.h>
#include <string.h>

/// What one build of a release wrote.
typedef struct Files {
    const char *stem;
    bool isExact; ///< This build can compute as that one did, so its replays must keep every bit.
    bool hasOurMaths; ///< It computes so outside a replay too.
} Files;

static char path[FILENAME_MAX]; ///< The file in hand, for messages.

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool isTrue, const char *condition, int line) {
    if (isTrue) return;
    (void)fprintf(stderr, "%s:%d: with %s, %s is false.\nThe library's last error: %s\n", __FILE__,
                  line, path, condition, cpxGetError());
    exit(EXIT_FAILURE);
}

/// The value on the line of STEM.txt that starts with `name` and `suffix`.
static uint64_t keptDigest(const char *stem, const char *name, const char *suffix) {
    char listPath[FILENAME_MAX], key[64], line[64];
    (void)snprintf(listPath, sizeof listPath, "%s.txt", stem);
    const size_t length = (size_t)snprintf(key, sizeof key, "%s%s ", name, suffix);
    FILE *list = fopen(listPath, "r");
    REQUIRE(list != NULL);
    do REQUIRE(fgets(line, sizeof line, list) != NULL);
    while (strncmp(line, key, length) != 0);
    (void)fclose(list);
    return strtoull(line + length, NULL, 16);
}

static bool isAsKept(const Player *player, Files files, const Script *script, const char *moment) {
    return digestOf(cpxWorldGetSpace(player->world)) ==
           keptDigest(files.stem, script->name, moment);
}

static bool isFit(const Player *player) {
    return !player->session || !player->session->fault;
}

// Any warning tells of something lost, or of a fingerprint that is not the one that was recorded.
static void hearWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    require(false, message, __LINE__);
}

static void expectWhole(cpxWorld *world) {
    static char kept[1 << 18];
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    const size_t size = fread(kept, 1, sizeof kept, file);
    (void)fclose(file);
    cpxBuffer again;
    REQUIRE(cpxWorldSave(world, &again) == CPX_OK);
    REQUIRE(cpxSaveCompare(kept, size, again.data, again.size) == CPX_OK);
    cpxBufferFree(&again);
}

/// The depot's cargo meets junctions of floors that are mended since, so its run is another now.
static bool meetsMendedCode(const Script *script) {
    return script->scene == &depotScene;
}

static void checkSave(Files files, const Script *script) {
    (void)snprintf(path, sizeof path, "%s-%s.cpxsave", files.stem, script->name);
    Player player;
    REQUIRE(playerStart(&player, script));
    cpxWorldSetWarningFunc(player.world, hearWarning, NULL);
    REQUIRE(cpxWorldLoadFile(player.world, path) == CPX_OK && isFit(&player));
    REQUIRE(cpxWorldGetFrame(player.world) == script->saved);
    REQUIRE(isAsKept(&player, files, script, "-saved"));
    // Other maths put a belt's cleats a bit or two from where they were saved.
    if (files.hasOurMaths) expectWhole(player.world);
    while (cpxWorldGetFrame(player.world) < script->last) REQUIRE(playerStep(&player) == CPX_OK);
    REQUIRE(!(files.isExact && files.hasOurMaths) || meetsMendedCode(script) ||
            isAsKept(&player, files, script, "-last"));
    playerEnd(&player);
}

static void checkReplay(Files files, const Script *script) {
    (void)snprintf(path, sizeof path, "%s-%s.cpxreplay", files.stem, script->name);
    Player player;
    REQUIRE(playerStart(&player, script));
    const bool isQuiet = files.isExact && !meetsMendedCode(script);
    cpxWorldSetWarningFunc(player.world, isQuiet ? hearWarning : NULL, NULL);
    cpxReplay *replay = cpxReplayPlay(player.world, path);
    REQUIRE(replay && cpxReplayGetLastFrame(replay) == script->last);
    if (files.isExact && meetsMendedCode(script)) {
        while (cpxWorldStep(player.world) == CPX_OK)
            REQUIRE(cpxWorldGetFrame(player.world) < script->last);
        REQUIRE(strstr(cpxGetError(), "parts from the recording after frame 140 ") != NULL);
        files.isExact = false;
    }
    if (files.isExact) {
        while (cpxWorldGetFrame(player.world) < script->last)
            REQUIRE(cpxWorldStep(player.world) == CPX_OK);
        REQUIRE(isAsKept(&player, files, script, "-last"));
    }
    const cpxStatus status = cpxReplaySeek(replay, script->saved);
    REQUIRE(status == CPX_OK || (!files.isExact && status == CPX_ERROR_STATE));
    REQUIRE(cpxWorldGetFrame(player.world) == script->saved && isFit(&player));
    REQUIRE(!files.isExact || isAsKept(&player, files, script, "-saved"));
    playerEnd(&player);
}

int main(void) {
    Files kinds[] = {{"tests/released/1.1.0/ordinary", false, false},
                     {"tests/released/1.1.0/portable", false, false}};
#ifdef CPX_PORTABLE
    kinds[1].isExact = kinds[1].hasOurMaths = true;
#else
    kinds[0].isExact = probeSystem() == keptDigest(kinds[0].stem, "system", "");
    kinds[1].hasOurMaths = kinds[0].isExact;
#endif
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        for (int i = 0; i < SCRIPT_COUNT; i++) {
            checkSave(kinds[kind], &scripts[i]);
            checkReplay(kinds[kind], &scripts[i]);
        }
        printf("%s: %s\n", kinds[kind].stem,
               kinds[kind].isExact ? "played bit for bit" : "opened, as this build's maths differ");
    }
    return EXIT_SUCCESS;
}
