// What local time does to bodies, contacts, joints and belts.
#include "../support/rig.h"

static const double scales[] = {0.25, 0.1, 1.0 / 64};
enum { SCALES = sizeof scales / sizeof *scales };

#define EXPECT_NEAR(value, wanted, tolerance)                                       \
    EXPECT(fabs((value) - (wanted)) <= (tolerance), "%s is %.9g, not %.9g", #value, \
           (double)(value), (double)(wanted))

static Rig newRig(cpFloat gravity) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpv(0, -gravity));
    cpSpaceSetCollisionSlop(rig.space, 0.5);
    cpSpaceSetIterations(rig.space, 20);
    cpSpaceSetSleepTimeThreshold(rig.space, INFINITY);
    return rig;
}

static void slow(Rig rig, cpBody *body, double scale) {
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, body, scale));
}

static cpShape *makeZone(Rig rig, cpShape *shape, double scale, cpFloat edge) {
    cpShapeSetSensor(cpxWorldAddShape(rig.world, shape), cpTrue);
    EXPECT_OK(cpxWorldSetTimeZone(rig.world, shape, scale, edge));
    return shape;
}

static cpShape *addZone(Rig rig, cpBB box, double scale, cpFloat edge) {
    return makeZone(rig, cpBoxShapeNew2(cpSpaceGetStaticBody(rig.space), box, 0), scale, edge);
}

/// A body with no shape.
static cpBody *addWeight(Rig rig, cpVect position) {
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, 150));
    cpBodySetPosition(body, position);
    return body;
}

static cpVect at(const cpBody *body) {
    return cpBodyGetPosition(body);
}

static cpVect ownVelocity(Rig rig, const cpBody *body) {
    return cpvmult(cpBodyGetVelocity(body), 1 / cpxWorldGetBodyTimeScale(rig.world, body));
}

static int stepsFor(double ownSteps, double scale) {
    return (int)lround(ownSteps / scale);
}

LOOP_TEST(aSlowedBodyFollowsTheSameArc, SCALES) {
    cpVect ends[2];
    cpFloat angles[2];
    for (int isSlow = 0; isSlow < 2; isSlow++) {
        const Rig rig = newRig(GRAVITY);
        cpBody *ball = addBall(rig, cpvzero, 15);
        cpBodySetVelocity(ball, cpv(200, 450));
        cpBodySetAngularVelocity(ball, 2);
        for (int part = 0; part < 3; part++) {
            const double scale = isSlow && part == 1 ? scales[run] : 1;
            slow(rig, ball, scale);
            for (int i = 0; i < stepsFor(20, scale); i++) {
                cpBodySetForce(ball, cpv(-300, 100));
                runSteps(rig, 1);
            }
            EXPECT_NEAR(cpBodyGetAngularVelocity(ball), 2 * scale, 1e-5);
        }
        ends[isSlow] = at(ball);
        angles[isSlow] = cpBodyGetAngle(ball);
        rigFree(rig);
    }
    EXPECT_NEAR(cpvdist(ends[0], ends[1]), 0, OR_FLOATS(1e-9, 0.05));
    EXPECT_NEAR(angles[0], angles[1], OR_FLOATS(1e-9, 1e-3));
}

/// The parabola on which Chipmunk's steps lie, for a throw at (200, 450).
static double heightOnArc(double x) {
    const double time = x / 200;
    return (450 + GRAVITY * DT / 2) * time - GRAVITY * time * time / 2;
}

LOOP_TEST(aThrowThroughAZoneStaysOnItsArc, 2) {
    const Rig rig = newRig(GRAVITY);
    addZone(rig, cpBBNew(50, -500, 150, 500), 0.1, run ? 30 : 0);
    cpBody *ball = addBall(rig, cpvzero, 5);
    cpBodySetVelocity(ball, cpv(200, 450));
    int steps = 0;
    for (; at(ball).x < 200; steps++) {
        runSteps(rig, 1);
        EXPECT_NEAR(at(ball).y, heightOnArc(at(ball).x), OR_FLOATS(1e-9, 0.05));
    }
    ck_assert_int_gt(steps, 150);
    EXPECT_NEAR(cpBodyGetVelocity(ball).x, 200, 0.01);
    rigFree(rig);
}

static void glide(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    EXPECT(cpBodyGetMass(body) == 1 && cpBodyGetMoment(body) == 150, "the mass shows as scaled");
    cpBodyUpdateVelocity(body, gravity, damping, dt);
    cpBodySetVelocity(body, cpvclamp(cpBodyGetVelocity(body), 100));
}

TEST(dampingAndVelocityFunctionsKeepTheBodysTime) {
    const Rig rig = newRig(GRAVITY);
    cpSpaceSetDamping(rig.space, 0.5);
    cpBody *plain = addWeight(rig, cpvzero), *glider = addWeight(rig, cpvzero);
    cpBodySetVelocity(plain, cpv(100, 0));
    cpBodySetVelocityUpdateFunc(glider, glide);
    slow(rig, plain, 0.25);
    slow(rig, glider, 0.25);
    runSteps(rig, 240);
    EXPECT_NEAR(ownVelocity(rig, plain).x, 50, 0.01);
    EXPECT_NEAR(cpBodyGetVelocity(glider).y, -25, 0.01);
    rigFree(rig);
}

/// How far any crate of a settled stack of ten moves, as some are slowed for 10 s and then freed.
static double swayOfStack(int first, int end, double scale) {
    const Rig rig = newRig(GRAVITY);
    addFloor(rig);
    cpBody *crates[10];
    cpVect settled[10];
    for (int i = 0; i < 10; i++) crates[i] = addCrate(rig, cpv(i % 2, 15 + 29.6 * i));
    runSteps(rig, 3000);
    for (int i = 0; i < 10; i++) settled[i] = at(crates[i]);
    double worst = 0;
    for (int step = 0; step < 1200; step++) {
        for (int i = first; i < end; i++) slow(rig, crates[i], step < 600 ? scale : 1);
        runSteps(rig, 1);
        for (int i = 0; i < 10; i++) worst = fmax(worst, cpvdist(at(crates[i]), settled[i]));
    }
    rigFree(rig);
    return worst;
}

// All of it, its lower half or its upper half, slowed or frozen.
LOOP_TEST(aStackThatIsSlowedAndFreedStands, 6) {
    const double sway = swayOfStack(run % 3 == 2 ? 5 : 0, run % 3 == 1 ? 5 : 10, run < 3 ? 0.1 : 0);
    EXPECT_NEAR(sway, 0, 1.5);
}

LOOP_TEST(scalesStayLevelWithOnePanSlowed, SCALES) {
    const Rig rig = newRig(GRAVITY);
    cpBody *beam = addWeight(rig, cpvzero), *pan = NULL;
    cpBodySetMoment(beam, 5000);
    cpxWorldAddConstraint(rig.world,
                          cpPivotJointNew(beam, cpSpaceGetStaticBody(rig.space), cpvzero));
    for (int x = -100; x <= 100; x += 200) {
        pan = addWeight(rig, cpv(x, -50));
        cpxWorldAddConstraint(rig.world, cpPinJointNew(beam, pan, cpv(x, 0), cpvzero));
    }
    runSteps(rig, 60);
    slow(rig, pan, scales[run]);
    for (int step = 0; step < 180; step++) {
        runSteps(rig, 1);
        EXPECT_NEAR(cpBodyGetAngle(beam), 0, 1e-3);
    }
    rigFree(rig);
}

static void addLostEnergy(cpArbiter *arbiter, cpSpace *space, cpDataPointer lost) {
    (void)space;
    CP_ARBITER_GET_BODIES(arbiter, a, b)
    EXPECT(cpBodyGetMass(a) == 1 && cpBodyGetMass(b) == 1, "the mass shows as scaled");
    *(double *)lost += cpArbiterTotalKE(arbiter);
}

// Chipmunk's energies are m v², with no half.
LOOP_TEST(aFastBodyThatHitsASlowOneAddsNoEnergy, 2 * SCALES) {
    const Rig rig = newRig(0);
    const bool isElastic = run < SCALES;
    double lost = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->postSolveFunc = addLostEnergy;
    handler->userData = &lost;
    cpBody *fast = addBall(rig, cpvzero, 15), *slowed = addBall(rig, cpv(50, 0), 15);
    cpShapeSetElasticity(shapeOf(fast), isElastic);
    cpShapeSetElasticity(shapeOf(slowed), isElastic);
    cpBodySetVelocity(fast, cpv(200, 0));
    slow(rig, slowed, scales[run % SCALES]);
    runSteps(rig, 30);
    const double energy =
        cpvlengthsq(ownVelocity(rig, fast)) + cpvlengthsq(ownVelocity(rig, slowed));
    ck_assert(cpBodyGetVelocity(slowed).x > 0 && (lost == 0) == isElastic);
    EXPECT_NEAR((energy + lost) / (200 * 200), 1, 1e-4);
    rigFree(rig);
}

LOOP_TEST(bouncingThroughAZoneGainsNoHeight, 2) {
    cpFloat tops[2];
    for (int hasZone = 0; hasZone < 2; hasZone++) {
        const Rig rig = newRig(GRAVITY);
        cpShapeSetElasticity(addFloor(rig), 1);
        if (hasZone) addZone(rig, cpBBNew(-500, 100, 500, 200), 0.25, run ? 40 : 0);
        cpBody *ball = addBall(rig, cpv(0, 315), 15);
        cpShapeSetElasticity(shapeOf(ball), 1);
        for (int peaks = 0; peaks < 10;) {
            const bool wasRising = cpBodyGetVelocity(ball).y > 0;
            runSteps(rig, 1);
            peaks += wasRising && cpBodyGetVelocity(ball).y <= 0;
        }
        tops[hasZone] = at(ball).y;
        rigFree(rig);
    }
    EXPECT_NEAR(tops[1] / tops[0], 1, 0.1);
}

TEST(aChainSwingsThroughAZonesEdgeInOnePiece) {
    const Rig rig = newRig(GRAVITY);
    cpBody *links[9] = {cpSpaceGetStaticBody(rig.space)};
    makeZone(rig, cpCircleShapeNew(links[0], 70, cpv(0, -160)), 0.25, 0);
    for (int i = 1; i < 9; i++) {
        links[i] = addWeight(rig, cpv(20 * i, 0));
        cpxWorldAddConstraint(rig.world,
                              cpPivotJointNew(links[i - 1], links[i], cpv(20 * i - 10, 0)));
    }
    for (int step = 0; step < 1200; step++) {
        runSteps(rig, 1);
        for (int i = 2; i < 9; i++) {
            const cpFloat gap = cpvdist(cpBodyLocalToWorld(links[i - 1], cpv(10, 0)),
                                        cpBodyLocalToWorld(links[i], cpv(-10, 0)));
            EXPECT_NEAR(gap, 0, 12);
        }
    }
    ck_assert(cpxWorldGetBodyTimeScale(rig.world, links[8]) == 0.25);
    rigFree(rig);
}

LOOP_TEST(aSlowCrateRidesAnOrdinaryLift, SCALES) {
    const Rig rig = newRig(GRAVITY);
    cpBody *lift = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpxWorldAddShape(rig.world, cpBoxShapeNew2(lift, cpBBNew(-100, -20, 100, 0), 0));
    cpBody *crate = addCrate(rig, cpv(0, 14.9));
    slow(rig, crate, scales[run]);
    runSteps(rig, 60);
    cpBodySetVelocity(lift, cpv(0, 100));
    for (int step = 0; step < 120; step++) {
        runSteps(rig, 1);
        EXPECT_NEAR(at(crate).y - at(lift).y, 15, 2);
    }
    rigFree(rig);
}

/// A belt, a floor, or a plain shape with a surface velocity, running at 100 from x = -100.
static Rig newLine(int kind) {
    const Rig rig = newRig(kind == 1 ? 0 : GRAVITY);
    const cpVect ends[] = {{-100, -10}, {900, -10}};
    if (kind == 2) {
        cpShapeSetSurfaceVelocity(addFloor(rig), cpv(100, 0));
        return rig;
    }
    cpxConveyor *belt = kind ? cpxConveyorNewFloor(rig.world, 2, ends, 100, GRAVITY)
                             : cpxConveyorNew(rig.world, ends[0], ends[1], 10);
    EXPECT_OK(cpxConveyorSetSpeed(belt, 100));
    return rig;
}

LOOP_TEST(cargoCrossesAZoneAtTheBeltsSpeedInItsOwnTime, 6) {
    const Rig rig = newLine(run % 3);
    addZone(rig, cpBBNew(100, -200, 200, 200), 0.25, run < 3 ? 0 : 30);
    cpBody *crate = addCrate(rig, cpv(0, 15));
    runSteps(rig, 40);
    int slowSteps = 0;
    while (at(crate).x < 300) {
        runSteps(rig, 1);
        EXPECT_NEAR(ownVelocity(rig, crate).x, 100, 1);
        slowSteps += cpBodyGetVelocity(crate).x < 26;
    }
    ck_assert_int_gt(slowSteps, 90);
    rigFree(rig);
}

/// Low or tall cleats, on a slow or a fast belt, come up behind cargo in a zone.
LOOP_TEST(cleatsKeepTheTimeOfTheCargoThatTheyPush, 8) {
    const Rig rig = newRig(GRAVITY);
    const cpFloat speed = run % 2 ? 300 : 100;
    cpxConveyor *belt = cpxConveyorNew(rig.world, cpv(-300, -10), cpv(900, -10), 10);
    EXPECT_OK(cpxConveyorSetSpeed(belt, speed));
    EXPECT_OK(cpxConveyorSetCleats(belt, 20, run / 2 % 2 ? 35 : 8, 2));
    addZone(rig, cpBBNew(100, -200, 200, 200), 0.25, run < 4 ? 0 : 30);
    cpBody *crate = addCrate(rig, cpv(-200, 15));
    cpBodySetVelocity(crate, cpv(speed, 0));
    int slowSteps = 0;
    for (int step = 0; at(crate).x < 400; step++) {
        runSteps(rig, 1);
        const cpVect own = ownVelocity(rig, crate);
        EXPECT(step < 1000 && cpvlength(own) < 1.2 * speed, "at %g it does %g, %g", at(crate).x,
               own.x, own.y);
        slowSteps += at(crate).x > 130 && at(crate).x < 170;
    }
    EXPECT_NEAR(slowSteps, 40 / (0.25 * speed * DT), 3);
    rigFree(rig);
}

LOOP_TEST(slowedCargoGetsUpToSpeedOverTheSameDistance, 3) {
    cpFloat reached[2];
    for (int isSlow = 0; isSlow < 2; isSlow++) {
        const Rig rig = newLine(run);
        cpBody *crate = addCrate(rig, cpv(0, 14.9));
        cpShapeSetFriction(shapeOf(crate), 0.1);
        slow(rig, crate, isSlow ? 0.25 : 1);
        runSteps(rig, isSlow ? 160 : 40);
        reached[isSlow] = at(crate).x;
        rigFree(rig);
    }
    ck_assert(reached[0] > 10 && reached[0] < 30);
    EXPECT_NEAR(reached[1], reached[0], 0.6);
}

LOOP_TEST(frozenCargoStandsOnARunningBeltAndGoesOn, 3) {
    const Rig rig = newLine(run);
    cpBody *crate = addCrate(rig, cpv(0, 15));
    runSteps(rig, 60);
    const cpVect frozenAt = at(crate), velocity = cpBodyGetVelocity(crate);
    slow(rig, crate, 0);
    runSteps(rig, 60);
    ck_assert(cpveql(at(crate), frozenAt));
    slow(rig, crate, 1);
    runSteps(rig, 1);
    EXPECT_NEAR(cpvdist(cpBodyGetVelocity(crate), velocity), 0, 0.5);
    rigFree(rig);
}

// Cargo bunches up as it slows, so what is behind pushes on it.
TEST(aQueueOnAFloorGetsThroughAZoneAtACorner) {
    const Rig rig = newRig(0);
    const cpVect path[] = {{-700, 0}, {200, 0}, {200, 3000}};
    EXPECT_OK(cpxConveyorSetSpeed(cpxConveyorNewFloor(rig.world, 3, path, 60, GRAVITY), 100));
    addZone(rig, cpBBNew(100, -100, 300, 100), 0.25, 20);
    cpBody *crates[10];
    for (int i = 0; i < 10; i++) crates[i] = addCrate(rig, cpv(-60 * i, 0));
    runSteps(rig, 1500);
    for (int i = 0; i < 10; i++) {
        EXPECT_NEAR(at(crates[i]).x, 200, 30);
        EXPECT_NEAR(cpBodyGetVelocity(crates[i]).y, 100, 1);
    }
    rigFree(rig);
}

TEST(motorsAndSpringsKeepTheirBodiesTime) {
    cpFloat angles[2], heights[2];
    for (int isSlow = 0; isSlow < 2; isSlow++) {
        const Rig rig = newRig(GRAVITY);
        cpBody *ground = cpSpaceGetStaticBody(rig.space), *bob = addWeight(rig, cpv(0, -50));
        cpConstraint *motor = cpxWorldAddConstraint(rig.world, cpSimpleMotorNew(bob, ground, 3));
        cpxWorldAddConstraint(rig.world,
                              cpDampedSpringNew(ground, bob, cpvzero, cpvzero, 50, 20, 3));
        slow(rig, bob, isSlow ? 0.25 : 1);
        runSteps(rig, isSlow ? 200 : 50);
        ck_assert(cpSimpleMotorGetRate(motor) == 3);
        angles[isSlow] = cpBodyGetAngle(bob);
        heights[isSlow] = at(bob).y;
        rigFree(rig);
    }
    EXPECT_NEAR(angles[1], angles[0], 0.06);
    EXPECT_NEAR(heights[1], heights[0], 1);
}

TEST(overlapsAndJointsAreCorrectedInTheBodysTime) {
    cpFloat depths[2], gaps[2];
    for (int isSlow = 0; isSlow < 2; isSlow++) {
        const Rig rig = newRig(0);
        addFloor(rig);
        cpBody *crate = addCrate(rig, cpv(0, 10)), *bob = addWeight(rig, cpv(0, 105));
        cpxWorldAddConstraint(rig.world, cpPivotJointNew2(cpSpaceGetStaticBody(rig.space), bob,
                                                          cpv(0, 100), cpvzero));
        slow(rig, crate, isSlow ? 0.25 : 1);
        slow(rig, bob, isSlow ? 0.25 : 1);
        runSteps(rig, isSlow ? 41 : 11);
        depths[isSlow] = 15 - at(crate).y;
        gaps[isSlow] = at(bob).y - 100;
        rigFree(rig);
    }
    EXPECT_NEAR(depths[1], depths[0], 0.2);
    EXPECT_NEAR(gaps[1], gaps[0], 0.2);
}

TEST(aFrozenBodyStopsAllThatHitsItAndGoesOnAsItWas) {
    const Rig rig = newRig(GRAVITY);
    cpBody *crate = addCrate(rig, cpvzero), *twin = addCrate(rig, cpv(1000, 0));
    cpBodySetVelocity(crate, cpv(30, 200));
    cpBodySetVelocity(twin, cpv(30, 200));
    runSteps(rig, 20);
    const cpVect wanted = cpvsub(at(twin), cpv(1000, 0));
    cpBodySetPosition(crate, cpvzero);
    cpBodySetVelocity(crate, cpv(30, 200));
    runSteps(rig, 10);
    slow(rig, crate, 0);
    const cpVect frozenAt = at(crate);
    cpBody *rider = addCrate(rig, cpvadd(frozenAt, cpv(0, 60)));
    for (int step = 0; step < 90; step++) {
        cpBodySetForce(crate, cpv(0, step > 0 ? 500 : 0));
        runSteps(rig, 1);
    }
    ck_assert(cpveql(at(crate), frozenAt) && cpveql(cpBodyGetVelocity(crate), cpvzero));
    EXPECT_NEAR(at(rider).y, frozenAt.y + CRATE, 1);
    cpBodySetPosition(rider, cpv(500, 0));
    runSteps(rig, 1);
    slow(rig, crate, 1);
    runSteps(rig, 10);
    EXPECT_NEAR(cpvdist(at(crate), wanted), 0, OR_FLOATS(1e-9, 0.01));
    rigFree(rig);
}

TEST(aFrozenBodyLeavesWithTheVelocityThatItWasLastGiven) {
    const Rig rig = newRig(0);
    cpBody *ball = addBall(rig, cpvzero, 5);
    slow(rig, ball, 0);
    for (int step = 0; step < 5; step++) {
        cpBodySetVelocity(ball, cpv(60 + step, 0));
        runSteps(rig, 2);
    }
    ck_assert(cpveql(at(ball), cpvzero));
    slow(rig, ball, 1);
    runSteps(rig, 1);
    ck_assert(cpveql(cpBodyGetVelocity(ball), cpv(64, 0)));
    rigFree(rig);
}

LOOP_TEST(aZeroInTheVelocityGivenToAFrozenBodyCounts, 4) {
    const Rig rig = newRig(0);
    const cpVect given = run % 2 ? cpv(0, 50) : cpv(-50, 0);
    cpBody *ball = addBall(rig, cpvzero, 5);
    if (run / 2) cpBodySetType(ball, CP_BODY_TYPE_KINEMATIC);
    cpBodySetVelocity(ball, cpv(100, 20));
    cpBodySetAngularVelocity(ball, 3);
    slow(rig, ball, 0);
    runSteps(rig, 3);
    cpBodySetVelocity(ball, given);
    runSteps(rig, 2);
    slow(rig, ball, 1);
    runSteps(rig, 1);
    ck_assert(cpveql(cpBodyGetVelocity(ball), given) && cpBodyGetAngularVelocity(ball) == 3);
    rigFree(rig);
}

TEST(whatIsFrozenCanBeJoinedToAndRunIntoByTheImmovable) {
    const Rig rig = newRig(GRAVITY);
    cpBody *ground = cpSpaceGetStaticBody(rig.space), *ram = cpBodyNewKinematic();
    cpxWorldAddShape(rig.world, cpBoxShapeNew(cpxWorldAddBody(rig.world, ram), 20, 20, 0));
    cpBodySetVelocity(ram, cpv(100, 0));
    cpBody *crate = addCrate(rig, cpv(50, 0)), *upright = addWeight(rig, cpv(50, -80));
    cpBodySetMoment(upright, INFINITY);
    cpConstraint *const joints[] = {
        cpPivotJointNew(ground, crate, at(crate)), cpPinJointNew(ram, crate, cpvzero, cpvzero),
        cpSimpleMotorNew(crate, upright, 1), cpPinJointNew(crate, upright, cpvzero, cpvzero),
        cpDampedSpringNew(ground, crate, cpvzero, cpvzero, 1, 1, 1)};
    for (int i = 0; i < 5; i++) cpxWorldAddConstraint(rig.world, joints[i]);
    slow(rig, crate, 0);
    runSteps(rig, 60);
    ck_assert(cpveql(at(crate), cpv(50, 0)) && cpBodyGetAngle(crate) == 0);
    EXPECT_NEAR(at(upright).y, -80, 0.5);
    rigFree(rig);
}

TEST(aWallKeepsABulletOutOfTheZoneBehindIt) {
    const Rig rig = newRig(0);
    cpBody *ground = cpSpaceGetStaticBody(rig.space), *bullet = addBall(rig, cpvzero, 2);
    cpShape *wall = cpSegmentShapeNew(ground, cpv(150, -99), cpv(150, 99), 1);
    cpShapeSetElasticity(cpxWorldAddShape(rig.world, wall), 1);
    cpShapeSetElasticity(shapeOf(bullet), 1);
    addZone(rig, cpBBNew(160, -99, 900, 99), 0, 0);
    cpBodySetVelocity(bullet, cpv(6000, 0));
    runSteps(rig, 2);
    EXPECT_NEAR(cpBodyGetVelocity(bullet).x, -6000, 0.01);
    rigFree(rig);
}

TEST(sleepIsJudgedInTheBodysOwnTime) {
    const Rig rig = newRig(GRAVITY);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.5);
    addFloor(rig);
    cpBody *resting = addCrate(rig, cpv(0, 14.9)), *falling = addCrate(rig, cpv(100, 900)),
           *frozen = addCrate(rig, cpv(200, 900));
    slow(rig, resting, 0.25);
    slow(rig, falling, 1.0 / 64);
    slow(rig, frozen, 0);
    runSteps(rig, 110);
    ck_assert(!cpBodyIsSleeping(resting));
    runSteps(rig, 20);
    ck_assert(cpBodyIsSleeping(resting));
    runSteps(rig, 2100);
    ck_assert(!cpBodyIsSleeping(falling) && !cpBodyIsSleeping(frozen));
    rigFree(rig);
}

TEST(aSleeperThatIsStruckInANewFreezingZoneStaysPut) {
    const Rig rig = newRig(GRAVITY);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    cpBody *crate = addCrate(rig, cpv(0, 14.9));
    runSteps(rig, 30);
    ck_assert(cpBodyIsSleeping(crate));
    const cpVect asleepAt = at(crate);
    cpShape *zone = addZone(rig, cpBBNew(-5, 0, 5, 30), 0, 0);
    cpBodySetVelocity(addCrate(rig, cpv(-50, 14.9)), cpv(400, 0));
    runSteps(rig, 30);
    EXPECT_OK(cpxWorldSetTimeZone(rig.world, zone, 1, 0));
    runSteps(rig, 30);
    EXPECT_NEAR(at(crate).x, asleepAt.x, 0.5);
    rigFree(rig);
}

// Its script sets its velocity once, or in every step, or reverses the one that it reads.
LOOP_TEST(aPlatformSlowsInAZoneHoweverItIsDriven, 3) {
    const Rig rig = newRig(GRAVITY);
    addZone(rig, cpBBNew(50, -100, 150, 100), 0.25, 0);
    cpBody *platform = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpBoxShapeNew(platform, 200, 10, 0)), 1);
    cpBodySetVelocity(platform, cpv(100, 0));
    cpFloat wanted = 100;
    for (int step = 0; step < 400; step++) {
        const bool isTurning = wanted > 0 && at(platform).x > 100;
        if (isTurning) wanted = -100;
        if (run == 1 || (run == 0 && isTurning)) cpBodySetVelocity(platform, cpv(wanted, 0));
        if (run == 2 && isTurning) cpBodySetVelocity(platform, cpvneg(cpBodyGetVelocity(platform)));
        const cpFloat from = at(platform).x, scale = cpxWorldGetBodyTimeScale(rig.world, platform);
        runSteps(rig, 1);
        EXPECT_NEAR(at(platform).x - from, wanted * scale * DT, 1e-4);
        EXPECT_NEAR(ownVelocity(rig, platform).x, wanted, 1e-4);
    }
    ck_assert(at(platform).x < 0);
    rigFree(rig);
}

TEST(aMoveCarriesItsRiderAtAnyScale) {
    const Rig rig = newRig(GRAVITY);
    cpBody *lift = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpxWorldAddShape(rig.world, cpBoxShapeNew2(lift, cpBBNew(-100, -20, 100, 0), 0));
    cpBody *crate = addCrate(rig, cpv(0, 14.9));
    slow(rig, lift, 0);
    for (int step = 1; step < 60; step++) {
        EXPECT_OK(cpxWorldMoveBody(rig.world, lift, (cpxPose){{0, step}, 0}));
        runSteps(rig, 1);
        EXPECT_NEAR(at(crate).y, step + 15, 1.5);
    }
    rigFree(rig);
}

TEST(zonesFadeInMultiplyAndSpareTheirOwnBody) {
    const Rig rig = newRig(0);
    cpBody *carrier = addWeight(rig, cpv(100, 0)), *probe = addWeight(rig, cpvzero);
    cpBodySetAngle(carrier, CP_PI / 2);
    cpShape *const shapes[] = {cpCircleShapeNew(carrier, 50, cpvzero),
                               cpSegmentShapeNew(carrier, cpv(0, 30), cpv(0, -30), 20),
                               cpBoxShapeNew(carrier, 60, 100, 0),
                               cpBoxShapeNew(carrier, 40, 80, 10)};
    const double cases[][2] = {{49, 1}, {55, 0.75}, {60, 0.5}, {100, 0.5}, {145, 0.75}, {151, 1}};
    for (int i = 0; i < 4; i++) {
        makeZone(rig, shapes[i], 0.5, 10);
        for (int k = 0; k < 6; k++) {
            // It is the centre of gravity that counts.
            cpBodySetCenterOfGravity(probe, cpv(0, 300));
            cpBodySetPosition(probe, cpv(cases[k][0], -300));
            EXPECT_NEAR(cpxWorldGetBodyTimeScale(rig.world, probe), pow(cases[k][1], i + 1), 1e-5);
        }
    }
    ck_assert(cpxWorldGetBodyTimeScale(rig.world, carrier) == 1);
    cpBodySetPosition(probe, cpv(100, -300));
    slow(rig, probe, 0.1);
    ck_assert(cpxWorldGetBodyTimeScale(rig.world, probe) == 1.0 / 64);
    EXPECT_OK(cpxWorldSetTimeZone(rig.world, shapes[1], 0, 0));
    ck_assert(cpxWorldGetBodyTimeScale(rig.world, probe) == 0);
    rigFree(rig);
}
