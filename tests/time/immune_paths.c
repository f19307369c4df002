// An immune body's trail, recall, ghost and move live on with it.
#include "../support/allocator.h"
#include "../support/rig.h"

enum { TRAIL = 150 };

static cpBody *addMover(Rig rig, cpFloat y, bool isKinematic) {
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *body = addBall(rig, cpv(0, y), 5);
    if (isKinematic) cpBodySetType(body, CP_BODY_TYPE_KINEMATIC);
    cpBodySetVelocity(body, cpv(60, 0));
    EXPECT_OK(cpxWorldSetTrail(rig.world, body, TRAIL));
    return body;
}

static cpBody *makeImmune(Rig rig, cpBody *body) {
    EXPECT_OK(cpxWorldSetImmune(rig.world, (cpxObject){CPX_OBJECT_BODY, .body = body}, cpTrue));
    return body;
}

static void expectSameTrails(Rig rig, const cpBody *body, Rig twin, const cpBody *other) {
    for (int ago = 0; ago <= TRAIL; ago++) {
        cpxPose poses[2] = {{{0, 0}, 0}, {{0, 0}, 0}};
        const cpxStatus status = cpxWorldGetTrailPose(rig.world, body, ago, &poses[0]);
        EXPECT(status == cpxWorldGetTrailPose(twin.world, other, ago, &poses[1]) &&
                   cpveql(poses[0].position, poses[1].position),
               "%d frames ago it was at %g, not %g", ago, poses[0].position.x, poses[1].position.x);
        if (status != CPX_OK) break;
    }
}

/// Each step is that of a twin which only plays. Another body's trail and recall go back.
LOOP_TEST(itsTrailGrowsAndItsRecallGoesOnWhileTheRestWinds, 2) {
    const Rig rig = rigNew(4 * MEBIBYTE), twin = rigNew(0);
    cpBody *body = makeImmune(rig, addMover(rig, 0, false)), *other = addMover(twin, 0, false);
    cpBody *rewound = addMover(rig, 50, false);
    for (int step = 0; step < 300; step++) {
        if (step == 100) EXPECT_OK(cpxWorldRecallBody(rig.world, rewound, 1, 1e5));
        if (step == (run ? 130 : 280)) {
            EXPECT_OK(cpxWorldRecallBody(rig.world, body, 1, 1e5));
            EXPECT_OK(cpxWorldRecallBody(twin.world, other, 1, 1e5));
        }
        if (step == 140) EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
        if (step == 210) {
            cpxPose pose;
            EXPECT_OK(cpxHistoryStopRewind(rig.history));
            EXPECT_OK(cpxHistorySeek(rig.history, 30));
            EXPECT_OK(cpxWorldGetTrailPose(rig.world, rewound, 0, &pose));
            ck_assert_double_eq_tol(pose.position.x, 30, 1e-3);
            ck_assert(!cpxWorldIsBodyRecalled(rig.world, rewound));
        }
        if (step == 250) EXPECT_OK(cpxHistoryVerify(rig.history, 20, NULL));
        runSteps(rig, 1);
        runSteps(twin, 1);
        EXPECT(cpveql(cpBodyGetPosition(body), cpBodyGetPosition(other)), "step %d", step);
        if (step % 10 == 0) expectSameTrails(rig, body, twin, other);
    }
    rigFree(rig);
    rigFree(twin);
}

TEST(anImmuneGhostWalksOnWhileTheRestWinds) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    const cpBody *hero = addMover(rig, 0, false);
    cpBody *ghost = makeImmune(rig, cpxWorldAddBody(rig.world, cpBodyNewKinematic()));
    runSteps(rig, 100);
    EXPECT_OK(cpxHistoryStartGhost(rig.history, ghost, hero, 10, 90));
    for (int step = 1; step <= 100; step++) {
        if (step == 20) EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
        if (step == 60) EXPECT_OK(cpxHistoryStopRewind(rig.history));
        runSteps(rig, 1);
        ck_assert_double_eq_tol(cpBodyGetPosition(ghost).x, fmin(10 + step, 90), 1e-3);
    }
    rigFree(rig);
}

static void askForMove(cpxWorld *world, void *lift) {
    const cpxPose next = {cpvadd(cpBodyGetPosition(lift), cpv(1, 0)), 0};
    EXPECT_OK(cpxWorldMoveBody(world, lift, next));
}

/// Each frame ends with a move for the next one. Winding runs no post-step function.
TEST(itMakesItsLastMoveAndNoneOfTheFramesOwn) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *lift = makeImmune(rig, addMover(rig, 0, true));
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, askForMove, lift));
    runSteps(rig, 30);
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    runSteps(rig, 10);
    ck_assert_double_eq_tol(cpBodyGetPosition(lift).x, 31, 1e-3);
    rigFree(rig);
}

TEST(seekingAgainAllocatesNothingForItsTrail) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    makeImmune(rig, addMover(rig, 0, false));
    runSteps(rig, 200);
    long before = 0;
    for (int i = 0; i < 8; i++) {
        if (i == 4) before = allocationCount();
        EXPECT_OK(cpxHistorySeek(rig.history, i % 2 ? 190 : 10));
    }
    ck_assert_int_eq(allocationCount(), before);
    rigFree(rig);
}
