// Each of Chipmunk's 40 scenes is played once with no history, then again with seeks to every
// frame. CORPUS_FRAMES asks for longer runs.
#include "../support/reading.h"
#include "../support/rig.h"
#include "port.h"
#include "script.h"

#include <stdlib.h>

typedef struct Run {
    Scene scene;
    cpxWorld *world;
    cpxHistory *history;
    Script script;
    Reading *expected; ///< For each frame.
} Run;

static void reindex(cpSpace *space, void *shape, void *data) {
    (void)data;
    cpSpaceReindexShape(space, shape);
}

static void refreshOutline(cpShape *shape, void *data) {
    cpSpaceAddPostStepCallback(cpShapeGetSpace(shape), reindex, shape, data);
}

/// A step or a seek does this too, but a shape moved between steps may be read before either.
static void refreshOutlines(const Run *run) {
    cpSpaceEachShape(cpxWorldGetSpace(run->world), refreshOutline, NULL);
}

static void openRun(Run *run) {
    run->world = portOpen(&run->scene);
    refreshOutlines(run);
    run->script = (Script){.random = 7, .hand = cpBodyNewKinematic()};
    EXPECT_OK(cpxWorldAddState(run->world, &run->script, sizeof run->script));
}

static void closeRun(Run *run) {
    run->scene.destroy(cpxWorldGetSpace(run->world));
    cpBodyFree(run->script.hand);
}

static void tick(Run *run) {
    if (cpxWorldGetFrame(run->world) < run->scene.openingFrames)
        hostSetControls((Controls){.mouse = run->scene.opening});
    else
        scriptAct(&run->script, run->world);
    run->scene.update(cpxWorldGetSpace(run->world), run->scene.dt);
    if (!run->scene.actsAfterStep) return;
    refreshOutlines(run);
    if (run->history) EXPECT_OK(cpxHistoryRecord(run->history));
}

static void expectSame(const Run *run, const char *when) {
    const cpxFrame frame = cpxWorldGetFrame(run->world);
    const Reading reading = readWorld(run->world, false);
    const char *difference = readingDifference(&reading, &run->expected[frame]);
    EXPECT(!difference, "%s: frame %d differs %s, in %s", run->scene.name, (int)frame, when,
           difference);
}

static void seek(Run *run, cpxFrame frame) {
    EXPECT_OK(cpxHistorySeek(run->history, frame));
    expectSame(run, "after a seek");
}

static void playTo(Run *run, cpxFrame frame, const char *when) {
    while (cpxWorldGetFrame(run->world) < frame) {
        tick(run);
        expectSame(run, when);
    }
}

static void countBody(cpBody *body, void *data) {
    (void)body;
    ++*(int *)data;
}

/// Crowded scenes get fewer frames, though in a soak enough for their bodies to land and pile up.
static int chooseLength(const Run *run) {
    const char *setting = getenv("CORPUS_FRAMES");
    if (setting) return (int)strtol(setting, NULL, 10);
    int bodies = 0;
    cpSpaceEachBody(cpxWorldGetSpace(run->world), countBody, &bodies);
    return bodies > 400 ? OR_SOAK(12, 150) : bodies > 90 ? OR_SOAK(100, 300) : 900;
}

static int playWithoutHistory(Run *run) {
    openRun(run);
    const int length = chooseLength(run);
    run->expected = calloc((size_t)length + 1, sizeof *run->expected);
    for (int frame = 0; frame <= length; frame++) {
        if (frame > 0) tick(run);
        run->expected[frame] = readWorld(run->world, false);
    }
    EXPECT(readingDifference(&run->expected[1], &run->expected[length]), "%s stood still",
           run->scene.name);
    EXPECT(!run->scene.destroysObjects || portDestroyedCount() > 0,
           "the script never made %s destroy anything", run->scene.name);
    closeRun(run);
    return length;
}

LOOP_TEST(sceneReplaysFromEveryFrame, SCENE_COUNT) {
    Run play = {.scene = hostScene(run)};
    const int length = playWithoutHistory(&play);

    openRun(&play);
    play.history = cpxHistoryNew(play.world, 2048 * MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(play.history, length + 1));
    EXPECT_OK(cpxHistoryRecord(play.history));
    playTo(&play, length, "while recording");

    uint64_t random = (uint64_t)run;
    for (int i = 0; i < 10; i++) seek(&play, randomBelow(&random, length + 1));

    // A step cuts off the future, so the frames are taken newest first.
    for (int frame = length - 1; frame >= 0; frame--) {
        const int steps = frame % 20 == 0 ? 8 : 1;
        seek(&play, frame);
        playTo(&play, frame + steps < length ? frame + steps : length, "in a short replay");
    }
    playTo(&play, length, "in the whole replay");
    closeRun(&play);
    free(play.expected);
}
