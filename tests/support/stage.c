#include "stage.h"

#include <stdlib.h>

static void beforeStep(cpxWorld *world, void *data) {
    Stage *stage = data;
    if (stage->script.beforeStep) stage->script.beforeStep(stage, cpxWorldGetFrame(world));
}

static void afterStep(cpxWorld *world, void *data) {
    Stage *stage = data;
    if (stage->script.afterStep) stage->script.afterStep(stage, cpxWorldGetFrame(world));
}

static void setUp(Stage *stage, size_t budget) {
    stage->rig = rigNew(budget);
    memset(&stage->state, 0, sizeof stage->state);
    EXPECT_OK(cpxWorldAddState(stage->rig.world, &stage->state, sizeof stage->state));
    EXPECT_OK(cpxWorldSetPreStepFunc(stage->rig.world, beforeStep, stage));
    EXPECT_OK(cpxWorldSetPostStepFunc(stage->rig.world, afterStep, stage));
    stage->script.setUp(stage);
}

Reading stageRead(const Stage *stage) {
    Reading reading = readWorld(stage->rig.world, true);
    reading.digests[ASPECT_GAME] = stage->state.log;
    return reading;
}

Stage *stageNew(Script script) {
    Stage *stage = calloc(1, sizeof *stage);
    EXPECT(stage && script.length <= STAGE_FRAMES, "no room for the script");
    stage->script = script;
    setUp(stage, 0);
    for (int frame = 0; frame <= script.length; frame++) {
        runSteps(stage->rig, frame > 0);
        stage->straight[frame] = stageRead(stage);
    }
    EXPECT(stage->straight[1].digests[ASPECT_MOTION] !=
               stage->straight[script.length].digests[ASPECT_MOTION],
           "nothing moved, so a replay would prove nothing");
    rigFree(stage->rig);
    setUp(stage, 64 * MEBIBYTE);
    EXPECT_OK(cpxHistoryRecord(stage->rig.history));
    return stage;
}

void stageFree(Stage *stage) {
    rigFree(stage->rig);
    free(stage);
}

static void expectStraight(const Stage *stage, const char *when, cpxFrame start) {
    const cpxFrame frame = cpxWorldGetFrame(stage->rig.world);
    const Reading reading = stageRead(stage);
    const char *difference = readingDifference(&reading, &stage->straight[frame]);
    EXPECT(!difference, "frame %d, %s %d, differs in %s", (int)frame, when, (int)start, difference);
}

void stagePlayTo(Stage *stage, cpxFrame frame) {
    const cpxFrame start = cpxWorldGetFrame(stage->rig.world);
    while (cpxWorldGetFrame(stage->rig.world) < frame) {
        runSteps(stage->rig, 1);
        expectStraight(stage, "played from", start);
    }
}

void stageSeek(Stage *stage, cpxFrame frame) {
    const cpxFrame start = cpxWorldGetFrame(stage->rig.world);
    EXPECT_OK(cpxHistorySeek(stage->rig.history, frame));
    EXPECT(cpxWorldGetFrame(stage->rig.world) == frame, "the seek missed frame %d", (int)frame);
    expectStraight(stage, "sought from", start);
}

void expectReplaysFromEveryFrame(Stage *stage) {
    stagePlayTo(stage, stage->script.length);
    for (int frame = 0; frame < stage->script.length; frame++) {
        stageSeek(stage, frame);
        stagePlayTo(stage, stage->script.length);
    }
}
