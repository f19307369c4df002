// Events with no session: matching a replay's against those heard, and forgetting them.
#include "../support/allocator.h"
#include "../support/rig.h"

#include <stdio.h>

/// Each letter of a frame's script is an event. What is heard is noted as "+3a" or "-3a".
typedef struct Stage {
    Rig rig;
    const char *script[8];
    char heard[256];
} Stage;

static void perform(cpxWorld *world, void *data) {
    const Stage *stage = data;
    for (const char *at = stage->script[cpxWorldGetFrame(world)]; at && *at; at++)
        EXPECT_OK(cpxWorldEmitEvent(world, at, 1));
}

static void note(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                 size_t size, void *data) {
    Stage *stage = data;
    const size_t length = strlen(stage->heard);
    ck_assert(world == stage->rig.world && (uintptr_t)event % 8 == 0);
    (void)snprintf(stage->heard + length, sizeof stage->heard - length, "%c%d%.*s", "+-!"[phase],
                   (int)frame, (int)size, (const char *)event);
}

static void expectHeard(Stage *stage, int steps, const char *wanted) {
    runSteps(stage->rig, steps);
    ck_assert_str_eq(stage->heard, wanted);
    stage->heard[0] = 0;
}

/// It has played frames 1 to 4.
static void begin(Stage *stage) {
    *stage = (Stage){rigNew(MEBIBYTE), {[1] = "a", [2] = "bbc", [4] = "d"}, ""};
    EXPECT_OK(cpxWorldSetPreStepFunc(stage->rig.world, perform, stage));
    EXPECT_OK(cpxWorldSetEventFunc(stage->rig.world, note, stage));
    EXPECT_OK(cpxHistoryRecord(stage->rig.history));
    expectHeard(stage, 4, "+1a+2b+2b+2c+4d");
}

TEST(aReplayReportsOnlyWhatChangedByCount) {
    Stage stage;
    begin(&stage);
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 0));
    stage.script[2] = "cbb";
    expectHeard(&stage, 4, "");
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 1));
    stage.script[2] = "ccb";
    stage.script[3] = "d";
    stage.script[4] = "";
    expectHeard(&stage, 1, "-2b+2c");
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 0));
    expectHeard(&stage, 5, "+3d-4d");
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 1));
    stage.script[2] = "bb";
    expectHeard(&stage, 1, "-2c-2c+2b");
    rigFree(stage.rig);
}

LOOP_TEST(newPlayForgetsWithoutCancelling, 4) {
    Stage stage;
    begin(&stage);
    cpxWorld *world = stage.rig.world;
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 1));
    cpxSnapshot *snapshot = cpxSnapshotNew(world);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(world, &save));
    expectHeard(&stage, 3, "");
    if (run == 0) EXPECT_OK(cpxSnapshotRestore(snapshot));
    if (run == 1) EXPECT_OK(cpxWorldLoad(world, save.data, save.size));
    if (run == 2) {
        EXPECT_OK(cpxHistoryStartRewind(stage.rig.history, 1));
        runSteps(stage.rig, 3);
        EXPECT_OK(cpxHistoryStopRewind(stage.rig.history));
    } else if (run == 3) {
        EXPECT_OK(cpxHistorySeek(stage.rig.history, 1));
        EXPECT_OK(cpxHistoryDropFuture(stage.rig.history));
    }
    stage.script[2] = "b";
    stage.script[4] = "e";
    expectHeard(&stage, 3, "+2b+4e");
    cpxBufferFree(&save);
    rigFree(stage.rig);
}

TEST(verifyReportsNothingAndForgetsNothing) {
    Stage stage;
    begin(&stage);
    stage.script[3] = "x";
    EXPECT_OK(cpxHistoryVerify(stage.rig.history, 4, NULL));
    expectHeard(&stage, 0, "");
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 0));
    expectHeard(&stage, 4, "+3x");
    rigFree(stage.rig);
}

TEST(aSessionConfirmsOnlyTheFramesThatItPlayed) {
    Stage stage;
    begin(&stage);
    EXPECT_OK(cpxHistorySeek(stage.rig.history, 1));
    cpxSession *session = cpxSessionNew(stage.rig.world, 1, 1, 8);
    expectHeard(&stage, 3, "+2b+2b+2c+4d");
    EXPECT_OK(cpxSessionAddInput(session, 0, 2, ""));
    EXPECT_OK(cpxWorldAdvance(stage.rig.world, 0));
    expectHeard(&stage, 0, "!2b!2b!2c");
    rigFree(stage.rig);
}

static void shout(cpxWorld *world, void *data) {
    static const uint8_t loud[4096];
    (void)data;
    EXPECT_OK(cpxWorldEmitEvent(world, loud, sizeof loud));
}

static void count(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                  size_t size, void *heard) {
    (void)world, (void)phase, (void)frame, (void)event, (void)size;
    ++*(int *)heard;
}

LOOP_TEST(theLogStopsGrowing, 2) {
    const Rig rig = rigNew(run ? MEBIBYTE : 0);
    int heard = 0;
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, shout, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(rig.world, count, &heard));
    runSteps(rig, 1);
    // With its one frame, the history could replay all that follows.
    if (run) EXPECT_OK(cpxHistorySetRecording(rig.history, cpFalse));
    runSteps(rig, run ? 2999 : 1);
    const long allocations = allocationCount();
    runSteps(rig, 6000);
    ck_assert_int_eq(allocationCount(), allocations);
    ck_assert_int_eq(heard, cpxWorldGetFrame(rig.world));
    rigFree(rig);
}
