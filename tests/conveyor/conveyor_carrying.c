// What a straight belt does to its cargo. Most tests run on one segment, on two, and on slats.
#include "../support/belt_rig.h"

enum { STYLES = 3 };
static const cpFloat segmentLengths[STYLES] = {0, BELT_LENGTH, 20};

static cpxConveyor *addStyledBelt(Rig rig, int run) {
    return addLevelBelt(rig, segmentLengths[run % STYLES], run / STYLES);
}

LOOP_TEST(cargoOfAnyMassReachesBeltSpeedWhenFrictionSays, STYLES *PHASES) {
    const Rig rig = rigNew(0);
    addStyledBelt(rig, run);
    cpBody *crates[3];
    for (int i = 0; i < 3; i++) crates[i] = addCrate(rig, cpv(50 + 60 * i, RIDE_HEIGHT));
    cpBodySetMass(crates[1], 100);
    cpBodySetMoment(crates[1], cpMomentForBox(100, CRATE, CRATE));
    cpBodySetMoment(crates[2], INFINITY);

    const double stepsNeeded = BELT_SPEED / (GRIP * GRAVITY) / DT;
    double speedError = 0;
    for (int step = 1; step <= 200; step++) {
        runSteps(rig, 1);
        for (int i = 0; i < 3; i++) {
            const double error = cpvdist(cpBodyGetVelocity(crates[i]), cpv(BELT_SPEED, 0));
            EXPECT(step > stepsNeeded || error > 1, "crate %d is up to speed in step %d", i, step);
            EXPECT(step < stepsNeeded || error < 0.1, "crate %d is %g off in step %d", i, error,
                   step);
            // The solver takes a few steps to forget the impulses that sped the crate up.
            if (step > stepsNeeded + 4) speedError = fmax(speedError, error);
        }
    }
    EXPECT_BELOW(speedError, 0.001);
    rigFree(rig);
}

LOOP_TEST(withoutFrictionNothingIsCarried, STYLES) {
    const Rig rig = rigNew(0);
    EXPECT_OK(cpxConveyorSetFriction(addStyledBelt(rig, run), 0));
    cpBody *crate = addCrate(rig, cpv(300, RIDE_HEIGHT));
    runSteps(rig, 600);
    EXPECT_BELOW(cpvdist(cpBodyGetPosition(crate), cpv(300, RIDE_HEIGHT)), 0.001);
    rigFree(rig);
}

LOOP_TEST(cargoKeepsItsPlaceOnTheTreadThroughStopsAndReversals, STYLES) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addStyledBelt(rig, run);
    cpBody *crate = addCrate(rig, cpv(200, RIDE_HEIGHT));
    runSteps(rig, 30);
    const double place = cpBodyGetPosition(crate).x - cpxConveyorGetTravel(belt);
    double slip = 0;
    for (int step = 0; step < 300; step++) {
        EXPECT_OK(cpxConveyorSetSpeed(belt, round(BELT_SPEED * cos(step * 0.04) / 5) * 5));
        runSteps(rig, 1);
        slip = fmax(slip, fabs(cpBodyGetPosition(crate).x - cpxConveyorGetTravel(belt) - place));
    }
    EXPECT_BELOW(slip, BELT_SPEED * DT / 100);
    rigFree(rig);
}

LOOP_TEST(onASteepBeltCargoSlidesByCoulombsLaw, STYLES) {
    const Rig rig = rigNew(0);
    const cpFloat slope = 35 * DEGREE;
    const cpVect uphill = cpvforangle(slope);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpvmult(uphill, BELT_LENGTH), BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, segmentLengths[run]));
    cpBody *crate = addCrate(rig, cpvrotate(cpv(500, RIDE_HEIGHT), uphill));
    cpBodySetAngle(crate, slope);
    runSteps(rig, 120);
    const double expected = 2 * GRAVITY * (GRIP * cos(slope) - sin(slope));
    const double slideError = fabs(cpvdot(cpBodyGetVelocity(crate), uphill) / expected - 1);
    EXPECT_BELOW(slideError, 0.01);
    rigFree(rig);
}

LOOP_TEST(crateBesideTheEndIsLeftAlone, STYLES *PHASES) {
    const Rig rig = rigNew(0);
    addFloor(rig);
    cpxConveyor *belt = addStyledBelt(rig, run);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpv(0, CRATE / 2), 0}));
    runSteps(rig, 2);
    const cpVect places[] = {cpv(-RIDE_HEIGHT, 14.95), cpv(BELT_LENGTH + RIDE_HEIGHT, 14.95)};
    cpBody *crates[] = {addCrate(rig, places[0]), addCrate(rig, places[1])};
    double nudge = 0;
    for (int step = 0; step < 800; step++) {
        runSteps(rig, 1);
        for (int i = 0; i < 2; i++) {
            EXPECT(step > 0 || beltContact(crates[i]).count == 1, "crate %d is not touching", i);
            nudge = fmax(nudge, cpvdist(cpBodyGetPosition(crates[i]), places[i]));
        }
    }
    EXPECT_BELOW(nudge, 0.1);
    rigFree(rig);
}

LOOP_TEST(boxWaitingWhereSegmentsEnterIsNeverStruck, STYLES *PHASES) {
    const Rig rig = rigNew(0);
    addStyledBelt(rig, run);
    addStop(rig, 20);
    cpBody *crate = addCrate(rig, cpv(5, RIDE_HEIGHT));
    cpShapeSetFriction(shapeOf(crate), 0.2);
    runSteps(rig, 120);
    double speed = 0;
    for (int step = 0; step < 800; step++) {
        runSteps(rig, 1);
        speed = fmax(speed, cpvlength(cpBodyGetVelocity(crate)));
    }
    EXPECT(beltContact(crate).count == 1, "the box has left the belt");
    EXPECT_BELOW(speed, 0.001);
    rigFree(rig);
}

// A ball pressed on the outline, and free only to spin, shows the surface's speed there.
LOOP_TEST(surfaceRunsRoundTheWholeOutline, STYLES * 12) {
    const Rig rig = rigNew(0);
    addStyledBelt(rig, run);
    const int place = run / STYLES;
    const cpVect normal = cpvforangle(place * 30 * DEGREE);
    const cpVect core = cpv(place % 6 == 3 ? 300 : normal.x > 0 ? BELT_LENGTH : 0, 0);
    cpBody *ball = addBall(rig, cpvadd(core, cpvmult(normal, BELT_RADIUS + 4.95)), 5);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    const cpVect far = cpvadd(core, cpvmult(normal, 100));
    cpxWorldAddConstraint(rig.world, cpGrooveJointNew(ground, ball, core, far, cpvzero));
    cpSpaceSetGravity(rig.space, cpvmult(normal, -GRAVITY));
    runSteps(rig, 60);
    EXPECT_BELOW(fabs(cpBodyGetAngularVelocity(ball) * 5 - BELT_SPEED), 0.01);
    EXPECT_BELOW(cpvlength(cpBodyGetVelocity(ball)), 0.01);
    rigFree(rig);
}

LOOP_TEST(bounceOffAnEndOwesNothingToTheBeltsSpeed, 2) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpvzero);
    EXPECT_OK(cpxConveyorSetElasticity(addLevelBelt(rig, 0, 0), 0.5));
    const cpFloat outward = run ? 1 : -1;
    cpBody *ball = addBall(rig, cpv(run * BELT_LENGTH + outward * 30, 0), 5);
    cpShapeSetElasticity(shapeOf(ball), 1);
    cpShapeSetFriction(shapeOf(ball), 0);
    cpBodySetVelocity(ball, cpv(-outward * 60, 0));
    runSteps(rig, 30);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(ball), cpv(outward * 30, 0)), 1e-6);
    rigFree(rig);
}

LOOP_TEST(stackSleepsOnAStoppedBeltAndWakesWhenItStarts, STYLES) {
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.3);
    cpxConveyor *belt = addStyledBelt(rig, run);
    cpBody *crates[3];
    for (int i = 0; i < 3; i++) crates[i] = addCrate(rig, cpv(100, RIDE_HEIGHT + 29.95 * i));
    for (int round = 0; round < 2; round++) {
        EXPECT_OK(cpxConveyorSetSpeed(belt, 0));
        runSteps(rig, 120);
        EXPECT_OK(cpxConveyorSetSpeed(belt, 0));
        EXPECT_OK(cpxConveyorSetUserData(belt, crates[round]));
        runSteps(rig, 1);
        for (int i = 0; i < 3; i++) EXPECT(cpBodyIsSleeping(crates[i]), "crate %d is awake", i);
        EXPECT_OK(cpxConveyorSetSpeed(belt, 5));
        runSteps(rig, 1);
        for (int i = 0; i < 3; i++) EXPECT(!cpBodyIsSleeping(crates[i]), "crate %d sleeps on", i);
        runSteps(rig, 120);
        EXPECT_BELOW(fabs(cpBodyGetVelocity(crates[2]).x - 5), 0.1);
    }
    rigFree(rig);
}

LOOP_TEST(sleepingCargoFallsWhenItsBeltLetsGo, 4) {
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.3);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(200, 40), 0);
    cpBody *crate = addCrate(rig, cpv(100, 48));
    runSteps(rig, 120);
    EXPECT(cpBodyIsSleeping(crate), "the crate is awake");
    if (run == 0) EXPECT_OK(cpxConveyorDestroy(belt));
    if (run == 1) EXPECT_OK(cpxConveyorSetFilter(belt, CP_SHAPE_FILTER_NONE));
    if (run == 2) EXPECT_OK(cpxConveyorSetFriction(belt, 0));
    if (run == 3) EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpv(0, -500), 0}));
    runSteps(rig, 120);
    EXPECT(cpBodyGetPosition(crate).y < -50, "the crate hangs at %g", cpBodyGetPosition(crate).y);
    rigFree(rig);
}

LOOP_TEST(characterStandsWalksAndJumpsOnASlope, STYLES) {
    const Rig rig = rigNew(0);
    const cpVect uphill = cpvforangle(20 * DEGREE), carried = cpvmult(uphill, BELT_SPEED);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpvmult(uphill, BELT_LENGTH), BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, segmentLengths[run]));
    cpBody *hero = addBall(rig, cpvrotate(cpv(50, RIDE_HEIGHT), uphill), 15);
    cpBodySetMoment(hero, INFINITY);
    runSteps(rig, 60);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(hero), carried), 0.001);

    cpShapeSetSurfaceVelocity(shapeOf(hero), cpvmult(uphill, -40));
    for (int step = 0; step < 60; step++) {
        runSteps(rig, 1);
        EXPECT(cpvnear(beltContact(hero).ground, carried, OR_FLOATS(1e-9, 1e-4)),
               "the ground's velocity is wrong");
    }
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(hero), cpvmult(uphill, BELT_SPEED + 40)), 0.001);

    const cpVect launch = cpvadd(cpBodyGetVelocity(hero), cpv(0, 300));
    cpBodySetVelocity(hero, launch);
    runSteps(rig, 10);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(hero), cpvsub(launch, cpv(0, GRAVITY * 10 * DT))),
                 OR_FLOATS(1e-6, 1e-3));
    rigFree(rig);
}

LOOP_TEST(plankTipsOffTheEndWithoutSinking, STYLES *PHASES) {
    const Rig rig = rigNew(0);
    addStyledBelt(rig, run);
    cpBody *plank = addBox(rig, cpv(500, BELT_RADIUS + 4.95), 150, 10);
    double sink = 0;
    for (int step = 0; step < 150; step++) {
        runSteps(rig, 1);
        sink =
            fmax(sink, BELT_RADIUS - cpShapePointQuery(shapeOf(plank), cpv(BELT_LENGTH, 0), NULL));
    }
    EXPECT(cpBodyGetPosition(plank).y < -100, "the plank has not fallen");
    EXPECT_BELOW(sink, 1);
    rigFree(rig);
}

LOOP_TEST(cargoPassesFromBeltToBelt, 4 * STYLES * PHASES) {
    const cpVect starts[] = {{0, 0}, {2 * BELT_RADIUS, 0}, {2 * BELT_RADIUS + 4, 0}, {10, -15}};
    const cpVect start = cpvadd(cpv(BELT_LENGTH, 0), starts[run % 4]);
    const Rig rig = rigNew(0);
    addStyledBelt(rig, run / 4);
    addBelt(rig, start, cpvadd(start, cpv(BELT_LENGTH, 0)), BELT_SPEED);
    cpBody *crate = addCrate(rig, cpv(500 + run * 0.13, RIDE_HEIGHT));
    runSteps(rig, 180);
    EXPECT(cpBodyGetPosition(crate).x > 760, "the crate is only at %g", cpBodyGetPosition(crate).x);
    EXPECT_BELOW(fabs(cpBodyGetAngle(crate)), 0.01);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0)), 0.001);
    rigFree(rig);
}
