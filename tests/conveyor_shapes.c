// Belts that bend, carry cleats or move as a whole.
#include "support/belt_rig.h"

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
    const cpVect points[] = {{0, 0}, {200, (run % 3 - 1) * 1e-6}, {400, 0}};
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

static cpxConveyor *addLift(Rig rig, cpVect top, double wind) {
    cpxConveyor *belt = addBelt(rig, cpvzero, top, BELT_SPEED);
    EXPECT_OK(cpxConveyorSetCleats(belt, 10, 25, 3));
    windBelt(rig, belt, wind);
    return belt;
}

/// Steps until `cargo` has gone over `top`, and returns the deepest that a part was in it.
static double liftOver(Rig rig, cpBody *cargo, cpVect top) {
    double sink = 0, height = 0;
    for (int step = 0; step < 900 && cpBodyGetPosition(cargo).x < top.x + 60; step++) {
        runSteps(rig, 1);
        sink = fmax(sink, beltContact(cargo).depth);
        height = fmax(height, cpBodyGetPosition(cargo).y);
    }
    EXPECT(height > top.y + BELT_RADIUS, "the cargo rose only to %g", height);
    return sink;
}

// A ball or a crate rides a cleat from the lower roller over the upper one.
LOOP_TEST(cleatsLiftFrictionlessCargo, 4 * PHASES) {
    const Rig rig = rigNew(0);
    const cpVect uphill = cpvforangle(60 * DEGREE), top = cpvmult(uphill, 400);
    cpxConveyor *belt = addLift(rig, top, run * 0.77);
    const cpVect place = cpvrotate(cpv(cpxConveyorGetTravel(belt) + 18, RIDE_HEIGHT), uphill);
    cpBody *cargo = run % 2 ? addCrate(rig, place) : addBall(rig, place, 15);
    cpBodySetAngle(cargo, 60 * DEGREE);
    cpBodySetVelocity(cargo, cpvmult(uphill, BELT_SPEED));
    cpShapeSetFriction(shapeOf(cargo), 0);
    const double sink = liftOver(rig, cargo, top);
    EXPECT_BELOW(sink, 2);
    rigFree(rig);
}

// A chute rolls the ball to the lower roller, where the cleats come up from beneath. Like any first
// contact in Chipmunk, the blow may be as deep as one step's approach.
LOOP_TEST(cleatsScoopUpAFrictionlessBall, 4 * PHASES) {
    const Rig rig = rigNew(0);
    const cpVect top = cpvmult(cpvforangle(60 * DEGREE), 400);
    addLift(rig, top, run * 2.7);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    cpxWorldAddShape(rig.world, cpSegmentShapeNew(ground, cpv(-100, 20), cpv(-10, -2), 2));
    cpBody *ball = addBall(rig, cpv(-60, 27.3), 15);
    cpShapeSetFriction(shapeOf(ball), 0);
    const double blow = liftOver(rig, ball, top);
    EXPECT_BELOW(blow, 5 * BELT_SPEED * DT);
    rigFree(rig);
}

LOOP_TEST(cleatsGoRoundTheOutlineAtTheVelocityTheyClaim, 4) {
    const cpVect points[] = {{0, 0}, {200, 0}, {300, 100}, {500, 100}};
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addPathBelt(rig, run & 1 ? 4 : 2, points, run & 2 ? -300 : 300);
    EXPECT_OK(cpxConveyorSetCleats(belt, 10, 25, 3));
    runSteps(rig, 1);
    const Parts cleats = cleatsOf(belt), segments = segmentsOf(belt);
    ck_assert_int_eq(cleats.count, 10);
    cpBody *body = cpShapeGetBody(cleats.shapes[3]);
    cpBB swept = cpShapeGetBB(cleats.shapes[3]);
    for (int step = 0; step < 250; step++) {
        const cpVect foot = cpvadd(cpBodyGetPosition(body), cpvmult(cpBodyGetVelocity(body), DT));
        const cpFloat angle = cpBodyGetAngle(body) + cpBodyGetAngularVelocity(body) * DT;
        runSteps(rig, 1);
        EXPECT(cpvnear(cpBodyGetPosition(body), foot, 1e-9), "the velocity was wrong");
        EXPECT(cpvnear(cpBodyGetRotation(body), cpvforangle(angle), 1e-9), "the spin was wrong");
        cpFloat clearance = INFINITY;
        for (int i = 0; i < segments.count; i++) {
            clearance = cpfmin(clearance, cpShapePointQuery(segments.shapes[i], foot, NULL));
        }
        EXPECT(fabs(clearance) < 0.02, "the foot is %g off the surface", clearance);
        swept = cpBBMerge(swept, cpShapeGetBB(cleats.shapes[3]));
    }
    const cpVect end = points[run & 1 ? 3 : 1];
    EXPECT(cpBBContainsBB(swept, cpBBNew(-34, -34.99, end.x + 34, end.y + 34.99)), "no full lap");
    EXPECT(swept.t < end.y + 35.01, "a cleat reaches %g", swept.t);
    rigFree(rig);
}

TEST(cleatsAreEvenlySpacedAndMoveWithTheTread) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, 0, 0);
    EXPECT_OK(cpxConveyorSetCleats(belt, 10, 25, 3));
    runSteps(rig, 30);
    const Parts cleats = cleatsOf(belt);
    const double pitch = 2 * (BELT_LENGTH + CP_PI * BELT_RADIUS) / 10;
    for (int i = 0; i < 4; i++) {
        const cpVect foot = cpv(cpxConveyorGetTravel(belt) + i * pitch, BELT_RADIUS);
        EXPECT_BELOW(cpvdist(partStart(cleats.shapes[i]), foot), 1e-9);
    }
    EXPECT_OK(cpxConveyorSetCleats(belt, 0, 0, 0));
    ck_assert_int_eq(cleatsOf(belt).count, 0);
    ck_assert_int_eq(countBodies(rig), 1);
    rigFree(rig);
}

TEST(beltIsPlacedBeforeItsFirstStepAndSweepsAfter) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(100, 0), 0);
    cpShape *shape = segmentsOf(belt).shapes[0];
    cpBody *body = cpShapeGetBody(shape);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{500, 0}, CP_PI - 0.05}));
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(410, 0), 0, CP_SHAPE_FILTER_ALL, NULL));
    runSteps(rig, 1);
    ck_assert(cpBodyGetType(body) == CP_BODY_TYPE_STATIC);

    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{502, 0}, -CP_PI + 0.05}));
    ck_assert(cpvnear(partStart(shape), cpv(500, 0), 1e-9));
    runSteps(rig, 1);
    ck_assert(cpvnear(partStart(shape), cpv(502, 0), 1e-9));
    ck_assert(cpvnear(cpBodyGetVelocityAtWorldPoint(body, cpv(502, 0)), cpv(120, 0), 1e-9));
    EXPECT_BELOW(fabs(cpBodyGetAngularVelocity(body) - 6), 1e-9);

    runSteps(rig, 1);
    ck_assert(cpBodyGetType(body) == CP_BODY_TYPE_STATIC);
    ck_assert(cpveql(cpBodyGetVelocity(body), cpvzero) && cpBodyGetAngularVelocity(body) == 0);
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(410, -12), 0, CP_SHAPE_FILTER_ALL, NULL));
    rigFree(rig);
}

// From rest at once, up to a speed at which the belt clears the crate in a single step.
LOOP_TEST(liftCarriesItsCargo, 8) {
    const cpFloat rises[] = {1, 5, 20, 100};
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.3);
    cpxConveyor *belt = addLevelBelt(rig, run % 2 ? 20 : 0, 0);
    EXPECT_OK(cpxConveyorSetSpeed(belt, run % 2 ? BELT_SPEED : 0));
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 60);
    double sink = 0;
    for (int step = 1; step <= 60; step++) {
        const cpFloat height = step * rises[run / 2];
        EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{0, height}, 0}));
        runSteps(rig, 1);
        sink = fmax(sink, fabs(height + RIDE_HEIGHT - cpBodyGetPosition(crate).y));
    }
    EXPECT_BELOW(sink, 1);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(crate).x - cpxConveyorGetSpeed(belt)), 0.001);
    rigFree(rig);
}

TEST(liftDoesNotPushCargoThatHasTurnedKinematic) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(300, 0), 0);
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 10);
    cpBodySetType(crate, CP_BODY_TYPE_KINEMATIC);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{0, 5}, 0}));
    runSteps(rig, 1);
    EXPECT_BELOW(fabs(cpBodyGetPosition(crate).y - RIDE_HEIGHT), 0.01);
    rigFree(rig);
}

LOOP_TEST(swingingDiverterCarriesItsCargo, 2 * PHASES) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(300, 0), BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, run % 2 ? 20 : 0));
    cpBody *crate = addCrate(rig, cpv(30, RIDE_HEIGHT));
    runSteps(rig, 15 + run);
    double sink = 0;
    cpVect local = cpvzero;
    for (int step = 1; step <= 120; step++) {
        const cpFloat angle = 20 * DEGREE * sin(step * DT * CP_PI);
        EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpvzero, angle}));
        runSteps(rig, 1);
        local = cpvunrotate(cpBodyGetPosition(crate), cpvforangle(angle));
        sink = fmax(sink, fmax(RIDE_HEIGHT - local.y, beltContact(crate).depth));
    }
    EXPECT(local.x > 220 && local.y < RIDE_HEIGHT + 3, "the crate is at %g, %g", local.x, local.y);
    EXPECT_BELOW(sink, 1);
    rigFree(rig);
}

static cpFloat pick(uint64_t *random, cpFloat a, cpFloat b, cpFloat c, cpFloat d) {
    const cpFloat choices[] = {a, b, c, d};
    return choices[randomBelow(random, 4)];
}

static cpxConveyor *addOddBelt(Rig rig, uint64_t *random) {
    cpVect points[6] = {{0, 0}};
    cpFloat heading = 0;
    for (int i = 1; i < 6; i++) {
        heading += pick(random, 0, 1e-7, 0.3, 2.6) * (randomBelow(random, 2) ? 1 : -1);
        points[i] =
            cpvadd(points[i - 1], cpvmult(cpvforangle(heading), pick(random, 1e-3, 2, 50, 90)));
    }
    const int count = 2 + randomBelow(random, 5);
    cpxConveyor *belt = cpxConveyorNewPath(rig.world, count, points, pick(random, 0, 1e-6, 5, 40));
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, pick(random, 0, 3, 50, 1e12)));
    const cpFloat height = pick(random, 1e-300, 1, 20, 500);
    EXPECT_OK(cpxConveyorSetCleats(belt, 3, height, pick(random, 0, 1e-6, 2, 30)));
    return belt;
}

// Chipmunk aborts on a body that is not finite, so the cargo is a witness too.
LOOP_TEST(oddBeltsStayFinite, 100) {
    uint64_t random = (uint64_t)run;
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addOddBelt(rig, &random);
    for (int step = 0; step < 60; step++) {
        if (step % 10 == 0) {
            EXPECT_OK(cpxConveyorSetSpeed(belt, pick(&random, 0, -100, 50000, 1e12)));
            const cpVect place = cpv(randomBetween(&random, -10, 90), 10);
            cpShapeSetFriction(shapeOf(step % 20 ? addCrate(rig, place) : addBall(rig, place, 9)),
                               1);
        }
        runSteps(rig, 1);
        const Parts cleats = cleatsOf(belt);
        for (int i = 0; i < cleats.count; i++) {
            const cpVect tip = partEnd(cleats.shapes[i]);
            const cpVect velocity =
                cpBodyGetVelocityAtWorldPoint(cpShapeGetBody(cleats.shapes[i]), tip);
            EXPECT(cpvlength(tip) < 1200 && isfinite(cpvlength(velocity)), "cleat %d is lost", i);
        }
    }
    rigFree(rig);
}
