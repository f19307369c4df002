// Belts that bend.
#include "../support/belt_rig.h"

static cpFloat speedOf(const cpBody *body) {
    return cpvlength(cpBodyGetVelocity(body));
}

// Two slopes, up and down, forwards and backwards, whole runs and slats.
LOOP_TEST(rampDeliversCratesUpright, 16 * PHASES) {
    const cpFloat slope = (run & 1 ? 20 : 10) * DEGREE * (run & 2 ? -1 : 1);
    const cpFloat speed = run & 4 ? -BELT_SPEED : BELT_SPEED;
    const int phase = run / 16;
    const cpVect top = cpvadd(cpv(200, 0), cpvmult(cpvforangle(slope), 200));
    const cpVect points[] = {{0, 0}, {200, 0}, top, {top.x + 200, top.y}};
    const Rig rig = rigNew(0);
    EXPECT_OK(cpxConveyorSetSegmentLength(addPathBelt(rig, 4, points, speed), run & 8 ? 25 : 0));
    const cpVect from = speed > 0 ? points[0] : points[3], to = speed > 0 ? points[3] : points[0];
    cpBody *crate = addCrate(rig, cpvadd(from, cpv(speed / 2 + phase * 0.21, RIDE_HEIGHT)));
    runSteps(rig, 20);
    double tilt = 0;
    for (int step = 0; step < 280; step++) {
        runSteps(rig, 1);
        tilt = fmax(tilt, fabs(cpBodyGetAngle(crate)) - fabs(slope));
    }
    EXPECT(fabs(cpBodyGetPosition(crate).x - to.x) < 100, "the crate was held up");
    EXPECT_BELOW(fabs(cpBodyGetAngle(crate)), 0.01);
    EXPECT_BELOW(tilt / DEGREE, 6);
    EXPECT_BELOW(fabs(speedOf(crate) - BELT_SPEED), 0.001);
    rigFree(rig);
}

// Points exactly in line make one run, so the others are just out of line, either way.
LOOP_TEST(straightJointLeavesSpeedAlone, 3 * PHASES) {
    const cpVect points[] = {{0, 0}, {200, (run % 3 - 1) * OR_FLOATS(1e-6, 1e-3)}, {400, 0}};
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addPathBelt(rig, 3, points, BELT_SPEED);
    ck_assert_int_eq(segmentsOf(belt).count, run % 3 == 1 ? 1 : 2);
    cpBody *crate = addCrate(rig, cpv(100 + run * 0.07, RIDE_HEIGHT));
    cpBody *ball = addBall(rig, cpv(50 + run * 0.07, RIDE_HEIGHT), 15);
    cpBodySetMoment(ball, INFINITY);
    runSteps(rig, 30);
    double speedError = 0;
    for (int step = 0; step < 100; step++) {
        runSteps(rig, 1);
        speedError = fmax(speedError, cpvdist(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0)));
        speedError = fmax(speedError, cpvdist(cpBodyGetVelocity(ball), cpv(BELT_SPEED, 0)));
    }
    EXPECT_BELOW(speedError, run % 3 == 1 ? 0.001 : 0.1);
    rigFree(rig);
}

// However long the runs and slight the bend, one of them has the ball at every moment.
LOOP_TEST(jointOfLongRunsHasNoDeadSpot, 2) {
    const cpVect points[] = {{-1e5, run ? 500 : -500}, {0, 0}, {1e5, 0}};
    const Rig rig = rigNew(0);
    addPathBelt(rig, 3, points, 5);
    cpBody *ball = addBall(rig, cpv(-3, RIDE_HEIGHT - 0.02), 15);
    cpBodySetMoment(ball, INFINITY);
    for (int step = 0; step < 80; step++) {
        runSteps(rig, 1);
        EXPECT(beltContact(ball).count > 0, "nothing holds the ball in step %d", step);
    }
    EXPECT(cpBodyGetPosition(ball).x > 3, "the ball has not crossed the joint");
    rigFree(rig);
}

LOOP_TEST(curveRunsSmoothly, 2 * PHASES) {
    enum { POINTS = 101 };
    cpVect points[POINTS];
    for (int i = 0; i < POINTS; i++) points[i] = cpv(i * 10, 40 * cos(i * 2 * CP_PI / 80));
    const Rig rig = rigNew(0);
    const cpFloat speed = run % 2 ? -BELT_SPEED : BELT_SPEED;
    addPathBelt(rig, POINTS, points, speed);
    cpBody *crate = addCrate(rig, cpv((run % 2 ? 810 : 10) + run * 0.11, 40 + RIDE_HEIGHT));
    runSteps(rig, 40);
    double speedError = 0, airborneSteps = 0, longestHop = 0;
    for (int step = 0; step < 430; step++) {
        runSteps(rig, 1);
        airborneSteps = beltContact(crate).count > 0 ? 0 : airborneSteps + 1;
        speedError = fmax(speedError, fabs(speedOf(crate) - BELT_SPEED));
        longestHop = fmax(longestHop, airborneSteps);
    }
    EXPECT_BELOW(speedError, 20);
    // Over a crest, a step along the tangent can take the crate just out of reach for that step.
    EXPECT_BELOW(longestHop, 2);
    rigFree(rig);
}
