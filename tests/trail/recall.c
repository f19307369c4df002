// Recalled bodies and ghosts.
#include "../support/rig.h"

#define NEAR OR_FLOATS(1e-6, 1e-2)

enum { STEPS = 40 };

/// A crate flies for STEPS steps. `path`, unless NULL, gets its poses.
static cpBody *flyCrate(Rig rig, cpxPose *path) {
    cpBody *crate = addCrate(rig, cpv(0, 100));
    cpBodySetCenterOfGravity(crate, cpv(3, -2));
    cpBodySetVelocity(crate, cpv(200, 300));
    cpBodySetAngularVelocity(crate, 2);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 600));
    for (int frame = 0; frame <= STEPS; frame++) {
        if (frame) runSteps(rig, 1);
        if (path) path[frame] = (cpxPose){cpBodyGetPosition(crate), cpBodyGetAngle(crate)};
    }
    return crate;
}

static void expectAt(const cpBody *body, cpxPose pose, double within) {
    const cpVect position = cpBodyGetPosition(body);
    EXPECT(cpvdist(position, pose.position) <= within &&
               fabs(cpBodyGetAngle(body) - pose.angle) <= within,
           "at %g, %g and not %g, %g", position.x, position.y, pose.position.x, pose.position.y);
}

static void stepInHalves(cpxWorld *world, void *data) {
    (void)data;
    for (int i = 0; i < 2; i++) cpxSpaceStep(cpxWorldGetSpace(world), DT / 2);
}

LOOP_TEST(aRecalledBodyRetracesItsTrailAndIsLetGoAtRest, 4) {
    const int speed = 1 + run % 2;
    const Rig rig = rigNew(0);
    if (run / 2) EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, stepInHalves, NULL));
    cpxPose path[STEPS + 1];
    cpBody *crate = flyCrate(rig, path), *other = addBall(rig, cpv(-500, 0), 5);
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, speed, INFINITY));
    for (int frame = STEPS - speed; frame >= 0; frame -= speed) {
        ck_assert(cpxWorldIsBodyRecalled(rig.world, crate));
        runSteps(rig, 1);
        expectAt(crate, path[frame], NEAR);
    }
    ck_assert(!cpxWorldIsBodyRecalled(rig.world, crate));
    ck_assert(cpveql(cpBodyGetVelocity(crate), cpvzero) && cpBodyGetAngularVelocity(crate) == 0);
    ck_assert(cpBodyGetPosition(other).y < -40);
    runSteps(rig, 10);
    ck_assert(cpBodyGetVelocity(crate).y < -100);
    rigFree(rig);
}

/// The steps that a crate takes to go back along its flight, at that scale.
static int stepsToRecall(double scale, cpFloat force) {
    const Rig rig = rigNew(0);
    cpxPose path[STEPS + 1];
    cpBody *crate = flyCrate(rig, path);
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, crate, scale));
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 1, force));
    int steps = 0;
    for (; cpxWorldIsBodyRecalled(rig.world, crate); steps++) {
        runSteps(rig, 1);
        EXPECT(steps < 10000, "it never arrives");
    }
    expectAt(crate, path[0], CRATE / 4);
    rigFree(rig);
    return steps;
}

LOOP_TEST(aSlowedBodyIsRecalledInItsOwnTime, 4) {
    const double scale = run % 2 ? 1.0 / 32 : 0.25;
    const cpFloat force = run / 2 ? 6000 : (cpFloat)INFINITY;
    const double own = stepsToRecall(scale, force) * scale, usual = stepsToRecall(1, force);
    EXPECT(fabs(own - usual) <= usual / 10, "%g steps of its own, and not %g", own, usual);
}

LOOP_TEST(aFrozenBodyWaitsOnItsTrailAndIsLetGoAtRest, 2) {
    const Rig rig = rigNew(0);
    cpxPose path[STEPS + 1];
    cpBody *crate = flyCrate(rig, path);
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 1, INFINITY));
    runSteps(rig, 10);
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, crate, 0));
    runSteps(rig, 20);
    expectAt(crate, path[STEPS - 10], NEAR);
    if (run) EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 0, 0));
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, crate, 1));
    runSteps(rig, 5);
    if (run) {
        ck_assert(cpBodyGetVelocity(crate).x == 0 && cpBodyGetAngularVelocity(crate) == 0);
    } else {
        expectAt(crate, path[STEPS - 15], NEAR);
    }
    rigFree(rig);
}

TEST(aWeakPullGetsThereLateAndNeverPullsHarder) {
    const Rig rig = rigNew(0);
    cpxPose path[STEPS + 1];
    cpBody *crate = flyCrate(rig, path);
    // Less than its weight.
    const cpFloat force = 600;
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 1, force));
    runSteps(rig, 1);
    int steps = 1;
    for (; cpxWorldIsBodyRecalled(rig.world, crate); steps++) {
        const cpVect before = cpBodyGetVelocity(crate);
        runSteps(rig, 1);
        EXPECT(steps < 1000, "it never arrives");
        EXPECT(!cpxWorldIsBodyRecalled(rig.world, crate) ||
                   cpvdist(before, cpBodyGetVelocity(crate)) <= force * DT * 1.001,
               "step %d", steps);
    }
    ck_assert_int_gt(steps, STEPS);
    expectAt(crate, path[0], CRATE / 4);
    rigFree(rig);
}

TEST(speedZeroHoldsItAndNoForceLetsItGo) {
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    cpxPose path[STEPS + 1], pose;
    cpBody *crate = flyCrate(rig, path);
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 1, 1e6));
    runSteps(rig, 10);
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 0, 1e6));
    runSteps(rig, 100);
    expectAt(crate, path[STEPS - 10], NEAR);
    EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, STEPS - 10, &pose));
    ck_assert_int_eq(cpxWorldGetTrailPose(rig.world, crate, STEPS - 9, &pose), CPX_ERROR_RANGE);
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, 1, 0));
    ck_assert(!cpxWorldIsBodyRecalled(rig.world, crate));
    runSteps(rig, 10);
    ck_assert(cpBodyGetPosition(crate).y < path[STEPS - 10].position.y - 5);
    rigFree(rig);
}

static cpBody *dropPlank(Rig rig) {
    addFloor(rig);
    cpBody *plank = cpxWorldAddBody(rig.world, cpBodyNew(2, cpMomentForBox(2, 120, 10)));
    cpBodySetPosition(plank, cpv(0, 200));
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpBoxShapeNew(plank, 120, 10, 0)), 0.8);
    EXPECT_OK(cpxWorldSetTrail(rig.world, plank, 600));
    runSteps(rig, 60);
    return plank;
}

// Among a crowd, the solver works on vectors and on its own copies of the velocities.
LOOP_TEST(aRecalledPlankLiftsItsRiderAndRewindsExactly, 2) {
    const Rig rig = rigNew(16 * MEBIBYTE), other = rigNew(0);
    cpBody *plank = dropPlank(rig), *rider = addCrate(rig, cpv(30, 10 + CRATE / 2));
    for (int i = 0; i < 40 * run; i++) {
        cpBody *ball = addBall(rig, cpv(100 + 5 * i, 2), 2);
        cpxWorldAddConstraint(rig.world, cpPivotJointNew(ball, cpSpaceGetStaticBody(rig.space),
                                                         cpBodyGetPosition(ball)));
    }
    runSteps(rig, 20);
    EXPECT_OK(cpxWorldRecallBody(rig.world, plank, 0.25, 1e5));
    runSteps(rig, 1);
    expectExactReplay(rig, 250);

    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    EXPECT_OK(cpxWorldLoad(other.world, save.data, save.size));
    while (cpxWorldIsBodyRecalled(rig.world, plank)) {
        runSteps(rig, 1);
        runSteps(other, 1);
        EXPECT(cpxWorldGetHash(rig.world) == cpxWorldGetHash(other.world), "the load parts");
        EXPECT(cpxWorldGetFrame(rig.world) < 500, "it never arrives");
    }
    expectAt(plank, (cpxPose){{0, 200}, 0}, 0.1);
    ck_assert(cpvnear(cpBodyGetPosition(rider), cpv(30, 205 + CRATE / 2), 2));
    cpxBufferFree(&save);
    rigFree(other);
    rigFree(rig);
}

LOOP_TEST(aRecalledBodyWaitsAtAWallAndGoesOnOnceItIsGone, 2) {
    const Rig rig = rigNew(0);
    cpBody *plank = dropPlank(rig);
    cpShape *wall = cpxWorldAddShape(rig.world, cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space),
                                                                  cpv(-99, 100), cpv(99, 100), 2));
    EXPECT_OK(cpxWorldRecallBody(rig.world, plank, 1, run ? INFINITY : 1e5));
    runSteps(rig, 300);
    ck_assert(cpxWorldIsBodyRecalled(rig.world, plank));
    expectAt(plank, (cpxPose){{0, 93}, 0}, 0.5);
    // The rest of the trail is still there, so it takes that as slowly as it came.
    EXPECT_OK(cpxWorldDestroyShape(rig.world, wall));
    runSteps(rig, 20);
    ck_assert(cpxWorldIsBodyRecalled(rig.world, plank));
    runSteps(rig, 20);
    ck_assert(!cpxWorldIsBodyRecalled(rig.world, plank) && cpBodyGetPosition(plank).y > 150);
    rigFree(rig);
}

// It sinks into the floor by up to a frame's fall, and the floor will not let it back in so far.
LOOP_TEST(aRecalledBodyGetsPastItsOwnHardLanding, 12) {
    const Rig rig = rigNew(0);
    cpxWorldAddShape(rig.world, cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space), cpv(-99, -10),
                                                  cpv(99, -10), 10));
    const cpVect top = cpv(0, 300 + 7 * (run % 6));
    cpBody *crate = addCrate(rig, top);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 600));
    runSteps(rig, 150);
    ck_assert(cpBodyGetPosition(crate).y < 50);
    EXPECT_OK(cpxWorldRecallBody(rig.world, crate, run < 6 ? 1 : 0.4, run % 2 ? INFINITY : 1e5));
    for (int i = 0; i < 500 && cpxWorldIsBodyRecalled(rig.world, crate); i++) runSteps(rig, 1);
    expectAt(crate, (cpxPose){top, 0}, 3);
    rigFree(rig);
}

TEST(aGhostDoesWhatTheBodyDidAndCarriesARider) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    addFloor(rig);
    cpBody *runner = addCrate(rig, cpv(0, CRATE / 2));
    cpxPose path[101];
    for (int frame = 1; frame <= 100; frame++) {
        cpBodySetVelocity(runner, cpv(frame, 0));
        runSteps(rig, 1);
        path[frame] = (cpxPose){cpBodyGetPosition(runner), cpBodyGetAngle(runner)};
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    cpBody *ghost = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpBoxShapeNew(ghost, CRATE, CRATE, 0)), 1);
    EXPECT_OK(cpxHistoryStartGhost(rig.history, ghost, runner, 5, 100));
    expectAt(ghost, path[5], NEAR);
    cpBodySetPosition(runner, cpvadd(path[5].position, cpv(0, CRATE)));
    for (int frame = 6; frame <= 50; frame++) {
        runSteps(rig, 1);
        expectAt(ghost, path[frame], NEAR);
    }
    expectExactReplay(rig, 50);
    ck_assert(cpvnear(cpBodyGetPosition(runner), cpvadd(path[100].position, cpv(0, CRATE)), 3));
    runSteps(rig, 10);
    expectAt(ghost, path[100], NEAR);
    ck_assert(cpveql(cpBodyGetVelocity(ghost), cpvzero));
    rigFree(rig);
}
