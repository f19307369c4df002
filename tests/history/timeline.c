// The two ends of the history: playing on from a seek, and holding the oldest frame.
#include "../support/rig.h"

static void countReplays(cpxWorld *world, void *count) {
    *(int *)count += cpxWorldIsReplaying(world);
}

LOOP_TEST(playAfterDroppingTheFutureIsNew, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    int replays = 0;
    addCrate(rig, cpvzero);
    cpxWorldSetPreStepFunc(rig.world, countReplays, &replays);
    runSteps(rig, 50);
    const uint64_t last = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxHistorySeek(rig.history, 20));
    if (run) EXPECT_OK(cpxHistoryDropFuture(rig.history));
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), run ? 20 : 50);
    runSteps(rig, 30);
    ck_assert_int_eq(replays, run ? 0 : 30);
    ck_assert(cpxWorldGetHash(rig.world) == last);
    rigFree(rig);
}

LOOP_TEST(rewindHeldAtTheOldestFrameGoesOnDiscardingEdits, 4) {
    const Rig rig = rigNew(MEBIBYTE);
    const double speed = run % 2 ? 2 : 0.3;
    int ticks = 1;
    cpBody *crate = addCrate(rig, cpvzero);
    EXPECT_OK(cpxWorldAddState(rig.world, &ticks, sizeof ticks));
    runSteps(rig, 1);
    const uint64_t oldest = cpxWorldGetHash(rig.world);
    runSteps(rig, 9);
    for (int i = 0; i < 100; i++) {
        ticks++;
        cpBodySetPosition(crate, cpv(i, 5));
        addBall(rig, cpv(99, 50 * i), 5);
        EXPECT_OK(cpxHistoryStartRewind(rig.history, speed));
        EXPECT_OK(run < 2 ? cpxWorldStep(rig.world) : cpxWorldAdvance(rig.world, DT));
        EXPECT(i < 40 || (ticks == 1 && cpxWorldGetHash(rig.world) == oldest), "call %d", i);
    }
    rigFree(rig);
}

LOOP_TEST(verifyLeavesAnUnregisteredBodyWhereItWas, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 99);
    cpBody *body = addBall(rig, cpvzero, 5);
    EXPECT_OK(cpxHistoryUnregisterBody(rig.history, body));
    runSteps(rig, 30);
    if (run) cpBodySleep(body);
    runSteps(rig, 70);
    const cpVect position = cpBodyGetPosition(body), velocity = cpBodyGetVelocity(body);
    EXPECT_OK(cpxHistorySeek(rig.history, 20));
    EXPECT_OK(cpxHistoryVerify(rig.history, 10, NULL));
    ck_assert(cpveql(cpBodyGetPosition(body), position) &&
              cpveql(cpBodyGetVelocity(body), velocity));
    rigFree(rig);
}
