// A tap is seen in exactly one frame, however the world is being stepped.
#include "../support/rig.h"

#include <stdio.h>
#include <unistd.h>

enum { HELD = 1, JUMP = 2, FIRE = 4, FRAMES = 32 };

/// The input that each frame was last played with.
typedef struct Log {
    uint8_t inputs[FRAMES][2];
} Log;

static void logInput(cpxWorld *world, void *log) {
    EXPECT_OK(cpxWorldGetInput(world, 1, ((Log *)log)->inputs[cpxWorldGetFrame(world)], 2));
}

static Rig loggedRig(Log *log) {
    const Rig rig = rigNew(MEBIBYTE);
    *log = (Log){0};
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, logInput, log));
    EXPECT_OK(cpxWorldSetInput(rig.world, 1, &(uint8_t){HELD}, 1));
    return rig;
}

static void tap(Rig rig, uint8_t bits) {
    EXPECT_OK(cpxWorldTapInput(rig.world, 1, &bits, 1));
}

static void expectOnlyTap(Rig rig, const Log *log, cpxFrame first, cpxFrame tapped, int bits) {
    ck_assert_int_gt(cpxWorldGetFrame(rig.world), tapped);
    for (cpxFrame frame = first; frame <= cpxWorldGetFrame(rig.world); frame++)
        EXPECT(log->inputs[frame][0] == (frame == tapped ? HELD | bits : HELD), "frame %d had %d",
               (int)frame, log->inputs[frame][0]);
}

TEST(tapsWaitForAStepAndLastForOne) {
    Log log;
    const Rig rig = loggedRig(&log);
    runSteps(rig, 3);
    tap(rig, JUMP);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT / 4));
    EXPECT_OK(cpxWorldTapInput(rig.world, 1, (uint8_t[]){FIRE, 9}, 2));
    EXPECT_OK(cpxHistoryVerify(rig.history, 2, NULL));
    EXPECT_OK(cpxWorldAdvance(rig.world, 5 * DT));
    expectOnlyTap(rig, &log, 1, 4, JUMP | FIRE);
    ck_assert(log.inputs[4][1] == 9 && log.inputs[5][1] == 0);

    log = (Log){0};
    EXPECT_OK(cpxHistoryVerify(rig.history, 7, NULL));
    expectOnlyTap(rig, &log, 2, 4, JUMP | FIRE);
    rigFree(rig);
}

TEST(aTapDoesNotOutlastARewind) {
    Log log;
    const Rig rig = loggedRig(&log);
    runSteps(rig, 9);
    EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
    tap(rig, JUMP);
    runSteps(rig, 2);
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    runSteps(rig, 3);
    expectOnlyTap(rig, &log, 1, 8, 0);
    rigFree(rig);
}

TEST(aSessionTakesATapOnceThroughHoldsAndRollbacks) {
    enum { DELAY = 2, ROLLBACK = 4 };
    Log log;
    const Rig rig = loggedRig(&log);
    cpxSession *session = cpxSessionNew(rig.world, 2, 1, ROLLBACK);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 1, DELAY, NULL, NULL));
    runSteps(rig, ROLLBACK + 2);
    tap(rig, JUMP);
    runSteps(rig, 3);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), ROLLBACK);
    for (uint8_t frame = 1; frame < 15; frame++) {
        EXPECT_OK(cpxSessionAddInput(session, 0, frame, &frame));
        runSteps(rig, 1);
    }
    // The held step had sent its input before the tap.
    expectOnlyTap(rig, &log, DELAY + 1, ROLLBACK + DELAY + 2, JUMP);
    rigFree(rig);
}

TEST(aReplayHoldsItsTapsAndIgnoresNewOnes) {
    Log log;
    const Rig rig = loggedRig(&log);
    char path[64];
    (void)snprintf(path, sizeof path, "taps-%ld.replay", (long)getpid());
    cpxReplay *replay = cpxReplayRecord(rig.world, path);
    runSteps(rig, 4);
    tap(rig, JUMP);
    runSteps(rig, 4);
    EXPECT_OK(cpxReplayClose(replay));
    log = (Log){0};
    replay = cpxReplayPlay(rig.world, path);
    tap(rig, FIRE);
    runSteps(rig, 8);
    EXPECT_OK(cpxReplayClose(replay));
    runSteps(rig, 2);
    expectOnlyTap(rig, &log, 1, 5, JUMP);
    rigFree(rig);
    ck_assert_int_eq(remove(path), 0);
}

TEST(badTapsAreRefused) {
    const Rig rig = rigNew(0);
    const uint8_t bits[257] = {0};
    EXPECT_REFUSAL(cpxWorldTapInput(NULL, 0, bits, 1), CPX_ERROR_ARGUMENT, "world is NULL");
    EXPECT_REFUSAL(cpxWorldTapInput(rig.world, 0, NULL, 1), CPX_ERROR_ARGUMENT, "bits is NULL");
    EXPECT_REFUSAL(cpxWorldTapInput(rig.world, 64, bits, 1), CPX_ERROR_RANGE, "player is 64");
    EXPECT_REFUSAL(cpxWorldTapInput(rig.world, 0, bits, 257), CPX_ERROR_RANGE, "at most 256");
    rigFree(rig);
}
