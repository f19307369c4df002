// What is drawn after a seek that comes back to the present, and across an update's substeps.
#include "../support/rig.h"

#define PICTURE (1.0 / 144)

static void goAndComeBack(Rig rig, int way) {
    const cpxFrame now = cpxWorldGetFrame(rig.world);
    if (way == 3) {
        EXPECT_OK(cpxHistoryVerify(rig.history, 4, NULL));
        return;
    }
    EXPECT_OK(cpxHistorySeek(rig.history, way == 2 ? now : now - 4));
    if (way == 1) EXPECT_OK(cpxHistorySeek(rig.history, now - 2));
    if (way == 0) runSteps(rig, 4);
    if (way == 1) EXPECT_OK(cpxHistorySeek(rig.history, now));
}

LOOP_TEST(comingBackToThePresentLeavesThePicture, 7) {
    const Rig rig = rigNew(MEBIBYTE);
    const bool rewinds = run > 3;
    const cpBody *body = addBall(rig, cpvzero, 5);
    runSteps(rig, 60);
    if (rewinds) EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
    int between = 0;
    for (int i = 0; i < 60; i++) {
        EXPECT_OK(cpxWorldAdvance(rig.world, PICTURE));
        const double frame = cpxWorldGetDrawFrame(rig.world);
        const cpVect drawn = cpxWorldGetDrawPose(rig.world, body).position;
        between += !cpveql(drawn, cpBodyGetPosition(body));
        for (int again = 0; again <= i % 2; again++) goAndComeBack(rig, rewinds ? run - 3 : run);
        EXPECT(cpxWorldGetDrawFrame(rig.world) == frame &&
                   cpveql(cpxWorldGetDrawPose(rig.world, body).position, drawn),
               "picture %d moved", i);
    }
    ck_assert_int_gt(between, 40);
    rigFree(rig);
}

static void spawn(cpxWorld *world, void *newest) {
    cpBody *body = *(cpBody **)newest = cpxWorldAddBody(world, cpBodyNew(1, 1));
    cpBodySetVelocity(body, cpv(60, 0));
}

TEST(verifyLeavesThePictureOfABodyThatItsReplayMadeAnew) {
    static cpBody *newest;
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(cpxWorldAddState(rig.world, &newest, sizeof newest));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, spawn, &newest));
    EXPECT_OK(cpxWorldAdvance(rig.world, 9.25 * DT));
    EXPECT_OK(cpxHistoryVerify(rig.history, 4, NULL));
    ck_assert_double_eq_tol(cpxWorldGetDrawPose(rig.world, newest).position.x, 0.25, 1e-9);
    rigFree(rig);
}

LOOP_TEST(newPlayToTheSameFrameIsDrawnWhereItIs, 4) {
    const Rig rig = rigNew(MEBIBYTE);
    addBall(rig, cpvzero, 5);
    runSteps(rig, 5);
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    EXPECT_OK(cpxWorldAdvance(rig.world, 1.5 * DT));
    if (run == 0) EXPECT_OK(cpxSnapshotRestore(snapshot));
    if (run == 1) EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
    if (run == 1 || run == 3) runSteps(rig, 1);
    if (run >= 2) EXPECT_OK(cpxHistorySeek(rig.history, 5));
    if (run == 2) EXPECT_OK(cpxHistoryDropFuture(rig.history));
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    ck_assert_double_eq(cpxWorldGetDrawFrame(rig.world), 5);
    runSteps(rig, 1);
    ck_assert_double_eq(cpxWorldGetDrawFrame(rig.world), 6);
    rigFree(rig);
}

static void takeSubsteps(cpxWorld *world, void *count) {
    for (int i = 0; i < *(const int *)count; i++) cpxSpaceStep(cpxWorldGetSpace(world), DT / 4);
}

LOOP_TEST(drawingSpansAFrameOfAnyNumberOfSubsteps, 7) {
    const Rig rig = rigNew(MEBIBYTE);
    int count = run;
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *body = addBall(rig, cpvzero, 5);
    cpBodySetVelocity(body, cpv(240, 0));
    cpBodySetAngularVelocity(body, 24);
    EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, takeSubsteps, &count));
    for (int i = 0; i < 70; i++) {
        if (i == 40) EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
        EXPECT_OK(cpxWorldAdvance(rig.world, PICTURE));
        const cpxPose pose = cpxWorldGetDrawPose(rig.world, body);
        const double x = cpxWorldGetDrawFrame(rig.world) * count;
        EXPECT(fabs(pose.position.x - x) < OR_FLOATS(1e-9, 1e-4) &&
                   fabs(pose.angle - x / 10) < OR_FLOATS(1e-9, 1e-4),
               "picture %d shows %g, not %g", i, pose.position.x, x);
    }
    rigFree(rig);
}
