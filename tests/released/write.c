// Writes a release's files: `cpx-released-write STEM`, as README.md describes.
#include "players.h"

#include <inttypes.h>
#include <stdio.h>

static void require(bool isTrue) {
    if (isTrue) return;
    (void)fprintf(stderr, "cpx-released-write: %s\n", cpxGetError());
    exit(EXIT_FAILURE);
}

// All 2,000 of the stress scene's bodies would make files of half a megabyte.
static void thinOut(cpBody *body, void *data) {
    if (cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC && cpBodyGetPosition(body).x > 150)
        cpxWorldDestroyBody(data, body);
}

static void writeFiles(const Script *script, const char *stem, FILE *digests) {
    char save[FILENAME_MAX], replay[FILENAME_MAX];
    (void)snprintf(save, sizeof save, "%s-%s.cpxsave", stem, script->name);
    (void)snprintf(replay, sizeof replay, "%s-%s.cpxreplay", stem, script->name);
    Player player;
    require(playerStart(&player, script));
    cpSpace *space = cpxWorldGetSpace(player.world);
    if (script->scene == &stressScene) cpSpaceEachBody(space, thinOut, player.world);
    cpxReplay *recording = cpxReplayRecord(player.world, replay);
    require(recording != NULL);
    while (cpxWorldGetFrame(player.world) < script->saved) require(playerStep(&player) == CPX_OK);
    require(cpxWorldSaveFile(player.world, save) == CPX_OK);
    const uint64_t saved = digestOf(space);
    while (cpxWorldGetFrame(player.world) < script->last) require(playerStep(&player) == CPX_OK);
    require(cpxReplayClose(recording) == CPX_OK);
    (void)fprintf(digests, "%s-saved %016" PRIX64 "\n%s-last %016" PRIX64 "\n", script->name, saved,
                  script->name, digestOf(space));
    playerEnd(&player);
}

int main(int count, char **arguments) {
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%s.txt", arguments[count - 1]);
    FILE *digests = count == 2 ? fopen(path, "w") : NULL;
    if (!digests) {
        (void)fputs("usage: cpx-released-write STEM, in a directory that can be written\n", stderr);
        return EXIT_FAILURE;
    }
#ifndef CPX_PORTABLE
    (void)fprintf(digests, "system %016" PRIX64 "\n", probeSystem());
#endif
    for (int i = 0; i < SCRIPT_COUNT; i++) writeFiles(&scripts[i], arguments[1], digests);
    return fclose(digests) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
