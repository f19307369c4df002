// The default tolerance in any unit of length, and the bounds of a compact frame for any body.
#include "../support/rig.h"

#include <float.h>

static cpBody *addBouncer(Rig rig, double unit, int kind) {
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, INFINITY));
    const cpVect half = {0.15 * unit, 0};
    cpShape *shape = kind == 0   ? cpCircleShapeNew(body, 0.2 * unit, cpvzero)
                     : kind == 1 ? cpBoxShapeNew(body, 9 * unit, 0.4 * unit, 0)
                                 : cpSegmentShapeNew(body, cpvneg(half), half, 0.2 * unit);
    cpBodySetPosition(body, cpv(0, 1.2 * unit));
    cpShapeSetElasticity(cpxWorldAddShape(rig.world, shape), 1);
    return body;
}

static double apexOf(Rig rig, const cpBody *body, int steps) {
    double apex = -INFINITY;
    for (int i = 0; i < steps; i++) {
        runSteps(rig, 1);
        apex = fmax(apex, cpBodyGetPosition(body).y);
    }
    return apex;
}

LOOP_TEST(aBounceResumesAlikeInAnyUnit, 9) {
    const double unit = pow(50, run % 3 - 1);
    for (int from = 5; from < 25; from += 2) {
        const Rig rig = rigNew(MEBIBYTE);
        cpxHistorySetExactFrames(rig.history, 1);
        cpSpaceSetGravity(rig.space, cpv(0, -9.8 * unit));
        cpShapeSetElasticity(addFloor(rig), 1);
        // It arrives in the middle of a block of compact frames.
        runSteps(rig, 2);
        const cpBody *body = addBouncer(rig, unit, run / 3);
        runSteps(rig, 40);
        const double apex = apexOf(rig, body, 30);
        EXPECT_OK(cpxHistorySeek(rig.history, from));
        runSteps(rig, 42 - from);
        ck_assert_double_eq_tol(apexOf(rig, body, 30) / apex, 1, 0.15);
        rigFree(rig);
    }
}

static double worstError(Rig rig, const cpBody *body, int steps) {
    double worst = 0;
    for (int i = 0; i < steps; i++) {
        const cpVect real = cpBodyGetPosition(body);
        cpxPose kept;
        runSteps(rig, 1);
        EXPECT_OK(cpxHistoryGetPose(rig.history, body, cpxWorldGetFrame(rig.world) - 1, &kept));
        worst = fmax(worst, cpvdist(kept.position, real));
    }
    return worst;
}

TEST(theDefaultIsFineOnlyWhileSomethingSmallMoves) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxHistorySetExactFrames(rig.history, 1);
    cpSpaceSetGravity(rig.space, cpv(0.7, -1.3));
    const cpBody *large = addBall(rig, cpvzero, 10);
    cpxWorldAddShape(rig.world,
                     cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 0.01, cpv(99, 0)));
    runSteps(rig, 1);
    ck_assert_double_eq_tol(worstError(rig, large, 200), 0.04, 0.01);
    cpBody *small = addBall(rig, cpv(0, 99), 0.1);
    runSteps(rig, 1);
    ck_assert_double_lt(worstError(rig, large, 100), 0.2 / 256);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, small));
    ck_assert_double_eq_tol(worstError(rig, large, 300), 0.04, 0.01);
    rigFree(rig);
}

LOOP_TEST(velocitiesAreInBoundsForAnyCentreOfGravityAndInImpacts, 6) {
    enum { FRAMES = 200 };
    const Rig rig = rigNew(MEBIBYTE);
    const bool isDefault = run < 3;
    const cpVect centre = cpvmult(cpv(30, -40), run % 3 * (run % 3) * 5);
    cpxHistorySetExactFrames(rig.history, 1);
    if (!isDefault) cpxHistorySetTolerance(rig.history, 0.05, 0.005);
    cpShapeSetElasticity(addFloor(rig), 1);
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, 200));
    cpShapeSetElasticity(cpxWorldAddShape(rig.world, cpCircleShapeNew(body, 20, centre)), 0.9);
    cpBodySetCenterOfGravity(body, centre);
    cpBodySetPosition(body, cpvsub(cpv(0, 200), centre));
    cpBodySetAngularVelocity(body, 3.3);
    cpVect velocities[FRAMES], centres[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        runSteps(rig, 1);
        velocities[i] = cpBodyGetVelocity(body);
        centres[i] = cpBodyLocalToWorld(body, centre);
    }
    for (int i = 0; i < FRAMES; i++) {
        EXPECT_OK(cpxHistorySeek(rig.history, i + 1));
        const double error = cpvdist(cpBodyGetVelocity(body), velocities[i]);
        EXPECT(error <= 2 * 0.05 / DT, "the velocity at frame %d is off by %g", i + 1, error);
        EXPECT(!isDefault || cpvdist(cpBodyLocalToWorld(body, centre), centres[i]) <= 2 * 0.05,
               "the centre at frame %d", i + 1);
    }
    rigFree(rig);
}

LOOP_TEST(aHugeToleranceOrSlopLeavesPosesFinite, 3) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *body = addBall(rig, cpv(5, 5), 5);
    cpxHistorySetExactFrames(rig.history, 1);
    const cpFloat huge = OR_FLOATS(DBL_MAX, FLT_MAX);
    if (run < 2) EXPECT_OK(cpxHistorySetTolerance(rig.history, run ? huge : 1, run ? 1 : huge));
    if (run == 2) cpSpaceSetCollisionSlop(rig.space, INFINITY);
    runSteps(rig, 20);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    ck_assert(isfinite(cpBodyGetAngle(body) + cpvlength(cpBodyGetPosition(body))));
    runSteps(rig, 1);
    rigFree(rig);
}
