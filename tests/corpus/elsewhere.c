// Each of Chipmunk's scenes and of the random games is saved at many frames. Another process, with
// its memory elsewhere, loads each save into a used or an empty world and must play on alike.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "../../chipmunk_ext/src/track/internal.h"
#include "../../chipmunk_ext/src/world/world.h"
#include "../support/game_saves.h"
#include "port.h"
#include "script.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SAVES = 10, MOST_FUNCS = 16, MOST_FRAMES = 600 };

/// What the first process tells the second of one run. The saves follow it in the file.
typedef struct Report {
    int stride; ///< The frames between saves.
    Reading readings[MOST_FRAMES + 1];
    intptr_t funcs[MOST_FUNCS]; ///< A scene's own functions, as distances from portOpen.
    size_t sizes[SAVES + 1];
} Report;

/// A scene, or else a random game.
typedef struct Run {
    Scene scene;
    Script script;
    cpBody *ownHand;
    Game *game;
    cpxWorld *world;
    Report report;
    cpxBuffer saves[SAVES + 1];
} Run;

static void describeScene(cpxArchive *archive, void *data) {
    Script *script = &((Run *)data)->script;
    portDescribe(archive);
    cpxArchiveBytes(archive, "script", script, offsetof(Script, hand));
    script->hand = cpxArchiveBody(archive, "hand", script->hand);
    script->grip = cpxArchiveConstraint(archive, "grip", script->grip);
}

static void nameFuncs(Run *run) {
    for (const intptr_t *at = run->report.funcs; *at; at++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%ld", (long)*at);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const cpxAnyFunc func = (cpxAnyFunc)((intptr_t)portOpen + *at);
        for (cpxFuncRole role = CPX_ROLE_TIMER; role <= CPX_ROLE_SPRING; role++)
            EXPECT_OK(cpxWorldNameFuncAs(run->world, name, func, role));
    }
}

/// Chipmunk's own are in another library, and need no name.
static void noteFunc(Run *run, cpxAnyFunc func) {
    extern char codeStart[] __asm__("__executable_start"), codeEnd[] __asm__("etext");
    if ((uintptr_t)func < (uintptr_t)codeStart || (uintptr_t)func > (uintptr_t)codeEnd) return;
    intptr_t *at = run->report.funcs;
    while (*at && *at != (intptr_t)func - (intptr_t)portOpen) at++;
    EXPECT(at < run->report.funcs + MOST_FUNCS - 1, "raise MOST_FUNCS");
    *at = (intptr_t)func - (intptr_t)portOpen;
}

static void noteJointFuncs(cpBody *body, cpConstraint *joint, void *run) {
    (void)body;
    noteFunc(run, (cpxAnyFunc)joint->preSolve);
    noteFunc(run, (cpxAnyFunc)joint->postSolve);
    if (cpConstraintIsDampedSpring(joint))
        noteFunc(run, (cpxAnyFunc)cpDampedSpringGetSpringForceFunc(joint));
}

static void noteBodyFuncs(cpBody *body, void *run) {
    noteFunc(run, (cpxAnyFunc)body->velocity_func);
    noteFunc(run, (cpxAnyFunc)body->position_func);
    cpBodyEachConstraint(body, noteJointFuncs, run);
}

static void reindexBody(cpBody *body, void *data) {
    cpxReindexBody(data, body);
}

/// A step or a load does this too, but a shape moved between steps may be read before either.
static void refreshOutlines(const Run *run) {
    cpSpaceEachBody(cpxWorldGetSpace(run->world), reindexBody, run->world->tracker);
}

static void openRun(Run *run, int index, bool isOriginal) {
    if (index >= SCENE_COUNT) {
        run->game = gameNewSaved((uint64_t)index + (isOriginal ? 0 : 1000));
        run->world = run->game->rig.world;
        run->scene.name = "a random game";
        return;
    }
    run->scene = hostScene(index);
    run->world = portOpen(&run->scene);
    refreshOutlines(run);
    run->ownHand = cpBodyNewKinematic();
    run->script = (Script){.random = 7, .hand = run->ownHand};
    EXPECT_OK(cpxWorldSetArchiveFunc(run->world, describeScene, run));
}

static void closeRun(Run *run) {
    for (int i = 0; i <= SAVES; i++) cpxBufferFree(&run->saves[i]);
    if (run->game) gameFreeSaved(run->game);
    if (!run->game) run->scene.destroy(cpxWorldGetSpace(run->world));
    cpBodyFree(run->ownHand);
    free(run);
}

static Reading tick(Run *run) {
    if (run->game) {
        gameStep(run->game);
        return gameRead(run->game);
    }
    if (cpxWorldGetFrame(run->world) < run->scene.openingFrames)
        hostSetControls((Controls){.mouse = run->scene.opening});
    else
        scriptAct(&run->script, run->world);
    run->scene.update(cpxWorldGetSpace(run->world), run->scene.dt);
    if (run->scene.actsAfterStep) refreshOutlines(run);
    return readWorld(run->world, false);
}

static cpxBuffer save(Run *run) {
    if (run->game) return gameSave(run->game);
    cpSpaceEachBody(cpxWorldGetSpace(run->world), noteBodyFuncs, run);
    nameFuncs(run);
    cpxBuffer buffer;
    EXPECT(cpxWorldSave(run->world, &buffer) == CPX_OK, "%s: %s", run->scene.name, cpxGetError());
    return buffer;
}

static void playAndSave(int index, FILE *file) {
    Run *run = calloc(1, sizeof *run);
    openRun(run, index, true);
    const int bodies = cpxWorldGetSpace(run->world)->dynamicBodies->num;
    const int stride = run->report.stride = bodies > 400               ? OR_SOAK(1, 12)
                                            : bodies > 90 || run->game ? 24
                                                                       : 60;
    for (int i = 0; i <= SAVES; i++) {
        run->saves[i] = save(run);
        run->report.sizes[i] = run->saves[i].size;
        for (int k = 1; k <= stride && i < SAVES; k++)
            run->report.readings[i * stride + k] = tick(run);
    }
    ck_assert(fwrite(&run->report, sizeof run->report, 1, file));
    for (int i = 0; i <= SAVES; i++)
        ck_assert(fwrite(run->saves[i].data, run->saves[i].size, 1, file));
    closeRun(run);
}

/// Loading an empty world's save is the one way to empty a scene without running its callbacks.
static void empty(Run *run) {
    cpSpace *space = cpSpaceNew();
    cpxWorld *world = cpxWorldNew(space, cpxWorldGetTimeStep(run->world));
    cpxBuffer nothing;
    EXPECT_OK(cpxWorldSave(world, &nothing));
    EXPECT_OK(cpxWorldSetArchiveFunc(run->world, NULL, NULL));
    EXPECT_OK(cpxWorldLoad(run->world, nothing.data, nothing.size));
    EXPECT_OK(cpxWorldStep(run->world));
    EXPECT_OK(cpxWorldSetArchiveFunc(run->world, describeScene, run));
    cpxBufferFree(&nothing);
    rigFree((Rig){space, world, NULL});
}

static void playOnFrom(Run *run, int index) {
    const cpxBuffer from = run->saves[index], expected = run->saves[index + 1];
    if (run->game) gameLoad(run->game, from);
    if (!run->game && index % 2) empty(run);
    if (!run->game) EXPECT_OK(cpxWorldLoad(run->world, from.data, from.size));
    for (int frame = index * run->report.stride + 1; frame <= (index + 1) * run->report.stride;
         frame++) {
        const Reading reading = tick(run);
        const char *difference = readingDifference(&reading, &run->report.readings[frame]);
        EXPECT(!difference, "%s: frame %d differs in %s", run->scene.name, frame, difference);
    }
    cpxBuffer now = save(run);
    EXPECT(cpxSaveCompare(expected.data, expected.size, now.data, now.size) == CPX_OK, "%s: %s",
           run->scene.name, cpxGetError());
    EXPECT(now.size == expected.size && memcmp(now.data, expected.data, now.size) == 0,
           "%s: equal saves have other bytes", run->scene.name);
    cpxBufferFree(&now);
}

static void freeIfOwn(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)data;
    if (event != CPX_OBJECT_RELEASED || !object.isGameOwned) return;
    cpConstraintFree(object.constraint);
    cpShapeFree(object.shape);
    cpBodyFree(object.body);
}

static void loadAndPlay(int index, FILE *file) {
    Run *run = calloc(1, sizeof *run);
    ck_assert(fread(&run->report, sizeof run->report, 1, file));
    for (int i = 0; i <= SAVES; i++) {
        run->saves[i] = (cpxBuffer){cpxAllocate(run->report.sizes[i], 1), run->report.sizes[i]};
        ck_assert(fread(run->saves[i].data, run->saves[i].size, 1, file));
    }
    openRun(run, index, false);
    nameFuncs(run);
    for (int i = 0; i < 10; i++) tick(run);
    if (!run->game) EXPECT_OK(cpxWorldSetObjectFunc(run->world, freeIfOwn, NULL));
    for (int i = SAVES - 1; i >= 0; i--) playOnFrom(run, i);
    if (!run->game) EXPECT_OK(cpxWorldSetObjectFunc(run->world, NULL, NULL));
    closeRun(run);
}

/// Runs this suite again, with `file` as its input.
static void expectOtherProcessToPass(FILE *file) {
    char command[200], output[2000] = "";
    ck_assert(fflush(file) == 0 && fseek(file, 0, SEEK_SET) == 0);
    ck_assert_int_eq(dup2(fileno(file), STDIN_FILENO), STDIN_FILENO);
    (void)snprintf(command, sizeof command,
                   "CORPUS_LOADS=1 CK_RUN_SUITE=elsewhere /proc/%ld/exe 2>&1", (long)getpid());
    FILE *other = popen(command, "r"); // NOLINT(cert-env33-c)
    ck_assert(other && fread(output, 1, sizeof output - 1, other));
    EXPECT(pclose(other) == 0 && strstr(output, "Checks: 1,"), "in the other process: %s", output);
}

TEST(savesPlayOnInAnotherProcess) {
    const int games = OR_SOAK(8, 40);
    const bool loads = getenv("CORPUS_LOADS") != NULL;
    FILE *file = loads ? stdin : tmpfile();
    ck_assert(file);
    for (int index = 0; index < SCENE_COUNT + games; index++)
        (loads ? loadAndPlay : playAndSave)(index, file);
    if (!loads) expectOtherProcessToPass(file);
    ck_assert_int_eq(fclose(file), 0);
}
