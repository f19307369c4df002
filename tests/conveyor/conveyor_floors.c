// What a floor carries and how hard, and what the game sees of it.
#include "../support/allocator.h"
#include "../support/belt_rig.h"

#define GRIP_A_STEP (GRIP * GRAVITY * DT)

static cpxConveyor *addLongFloor(Rig rig, cpFloat speed) {
    return addTile(rig, cpv(-BELT_LENGTH, 0), cpv(BELT_LENGTH, 0), speed);
}

LOOP_TEST(floorDragsByCoulombsLaw, 2) {
    const cpFloat mass = run ? 25 : 1;
    const Rig rig = floorRigNew(0);
    cpxConveyor *belt = addLongFloor(rig, BELT_SPEED);
    cpBody *crate = addCrate(rig, cpvzero), *ice = addCrate(rig, cpv(-300, 5));
    cpBodySetMass(crate, mass);
    cpShapeSetFriction(shapeOf(ice), 0);
    cpBodySetVelocity(ice, cpv(40, 0));
    for (int step = 1; step <= 30; step++) {
        runSteps(rig, 1);
        const cpFloat speed = fmin(step * GRIP_A_STEP, BELT_SPEED);
        EXPECT(cpvnear(cpBodyGetVelocity(crate), cpv(speed, 0), OR_FLOATS(1e-9, 2e-4)),
               "wrong in step %d", step);
    }
    ck_assert(cpveql(cpBodyGetVelocity(ice), cpv(40, 0)));
    EXPECT_OK(cpxConveyorSetSpeed(belt, -BELT_SPEED));
    runSteps(rig, 3);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(crate).x - BELT_SPEED + 3 * GRIP_A_STEP),
                 OR_FLOATS(1e-9, 2e-4));
    EXPECT_BELOW(cpvdist(beltContact(crate).impulse, cpv(-mass * GRIP_A_STEP, 0)),
                 OR_FLOATS(1e-9, 2e-4));
    rigFree(rig);
}

TEST(floorCarriesByTheCentreOfGravityAndBlocksNothing) {
    const Rig rig = floorRigNew(0);
    cpxConveyor *belt = addTile(rig, cpvzero, cpv(BELT_LENGTH, 0), BELT_SPEED);
    cpBody *beside = addCrate(rig, cpv(100, 21)), *behind = addCrate(rig, cpv(-1, 0));
    cpBody *leaning = addCrate(rig, cpv(200, 25)), *pair = addCrate(rig, cpv(300, 0));
    cpBodySetCenterOfGravity(leaning, cpv(0, -10));
    cpBodySetPosition(leaning, cpv(200, 25));
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpCircleShapeNew(pair, 9, cpv(20, 0))), 0.4);
    runSteps(rig, 1);
    ck_assert(cpveql(cpBodyGetVelocity(beside), cpvzero) &&
              cpveql(cpBodyGetVelocity(behind), cpvzero));
    ck_assert(cpBodyGetVelocity(leaning).x > 0 && cargoCount(belt) == 2);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(pair).x - GRIP_A_STEP), OR_FLOATS(1e-9, 1e-5));
    ck_assert(!cpSpaceSegmentQueryFirst(rig.space, cpv(500, -99), cpv(500, 99), 0,
                                        CP_SHAPE_FILTER_ALL, NULL));
    rigFree(rig);
}

static cpBool refuse(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpFalse;
}

// Unless its filter, a begin handler or a pre-solve handler rules it out.
LOOP_TEST(newestFloorCarries, 4) {
    const Rig rig = floorRigNew(MEBIBYTE);
    cpxConveyor *older = addLongFloor(rig, BELT_SPEED), *newer = addLongFloor(rig, -BELT_SPEED);
    // New parts do not make a newer floor.
    EXPECT_OK(cpxConveyorSetPoints(older, 2, (cpVect[]){{-900, 0}, {900, 0}}));
    cpBody *crate = addCrate(rig, cpvzero);
    EXPECT_OK(cpxConveyorSetCollisionType(newer, 1));
    cpCollisionHandler *handler = cpSpaceAddWildcardHandler(rig.space, 1);
    if (run == 1) EXPECT_OK(cpxConveyorSetFilter(newer, CP_SHAPE_FILTER_NONE));
    if (run == 2) handler->beginFunc = refuse;
    if (run == 3) handler->preSolveFunc = refuse;
    expectExactReplay(rig, 30);
    ck_assert(cpvnear(cpBodyGetVelocity(crate), cpv(run ? BELT_SPEED : -BELT_SPEED, 0),
                      OR_FLOATS(1e-9, 1e-3)));
    ck_assert(cargoCount(older) == (run > 0) && cargoCount(newer) == (run == 0));
    rigFree(rig);
}

LOOP_TEST(stoppedFloorLetsCargoSleep, 2) {
    const Rig rig = floorRigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    if (run) addTile(rig, cpv(0, -99), cpv(0, 99), 0);
    cpxConveyor *belt = addLongFloor(rig, 0);
    cpBody *crate = addCrate(rig, cpvzero);
    cpBodySetVelocity(crate, cpv(90, 60));
    cpBodySetAngularVelocity(crate, 3);
    runSteps(rig, 40);
    const cpVect place = cpBodyGetPosition(crate);
    EXPECT_BELOW(fabs(place.x / place.y - 1.5), 1e-9);
    for (int step = 0; step < 60; step++) {
        runSteps(rig, 1);
        EXPECT(cpBodyIsSleeping(crate) && cargoCount(belt) == 1, "awake in step %d", step);
    }
    EXPECT_OK(cpxConveyorSetSpeed(belt, 1));
    expectExactReplay(rig, 60);
    ck_assert(!cpBodyIsSleeping(crate) && cpBodyGetPosition(crate).x > place.x + 0.9);
    rigFree(rig);
}

// Whichever is newer, and whether the cargo is awake or asleep when the other starts.
LOOP_TEST(runningFloorCarriesBeforeAStoppedOne, 4) {
    const Rig rig = floorRigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    cpxConveyor *floors[] = {addLongFloor(rig, 0), addLongFloor(rig, 0)};
    const cpBody *crate = addCrate(rig, cpvzero);
    runSteps(rig, run & 2 ? 30 : 1);
    ck_assert(!cpBodyIsSleeping(crate) == !(run & 2));
    EXPECT_OK(cpxConveyorSetSpeed(floors[run & 1], BELT_SPEED));
    expectExactReplay(rig, 30);
    ck_assert(cpvnear(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0), OR_FLOATS(1e-9, 1e-3)));
    ck_assert(cargoCount(floors[run & 1]) == 1 && cargoCount(floors[!(run & 1)]) == 0);
    rigFree(rig);
}

// It is made there, or extended to there; over bare ground, or over an older floor.
LOOP_TEST(stoppedFloorLaidUnderASleeperTakesIt, 4) {
    const Rig rig = floorRigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    cpxConveyor *older = run & 1 ? addTile(rig, cpv(0, -99), cpv(0, 99), 0) : NULL;
    cpxConveyor *belt = run & 2 ? addTile(rig, cpv(-300, 0), cpv(-100, 0), 0) : NULL;
    const cpBody *crate = addCrate(rig, cpvzero);
    runSteps(rig, 30);
    ck_assert(cpBodyIsSleeping(crate));
    if (belt) EXPECT_OK(cpxConveyorSetPoints(belt, 2, (cpVect[]){{-300, 0}, {100, 0}}));
    if (!belt) belt = addLongFloor(rig, 0);
    expectExactReplay(rig, 30);
    ck_assert(cargoCount(belt) == 1 && (!older || cargoCount(older) == 0));
    ck_assert(cpBodyIsSleeping(crate) && cpveql(cpBodyGetPosition(crate), cpvzero));
    rigFree(rig);
}

static cpBool halveGrip(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space, (void)data;
    cpArbiterSetFriction(arbiter, cpArbiterGetFriction(arbiter) / 2);
    return cpTrue;
}

TEST(handlersAndSurfaceVelocityWorkOnAFloor) {
    const Rig rig = floorRigNew(0);
    Tally tally = {0};
    tallyCollisions(rig, &tally);
    cpSpaceAddDefaultCollisionHandler(rig.space)->preSolveFunc = halveGrip;
    for (int i = 0; i < 3; i++)
        EXPECT_OK(cpxConveyorSetCentering(
            addTile(rig, cpv(i * 100, 0), cpv(i * 100 + 100, 0), BELT_SPEED), cpFalse));
    cpBody *walker = addCrate(rig, cpv(10, 0));
    cpShapeSetSurfaceVelocity(shapeOf(walker), cpv(-20, 2));
    runSteps(rig, 1);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(walker).x - GRIP_A_STEP / 2), OR_FLOATS(1e-9, 1e-3));
    for (int step = 0; step < 300 && cpBodyGetPosition(walker).x < 290; step++) {
        EXPECT(tally.begins == tally.separates + 1, "the walker is on %d floors",
               tally.begins - tally.separates);
        runSteps(rig, 1);
    }
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(walker), cpv(120, -2)), OR_FLOATS(1e-9, 1e-3));
    runSteps(rig, 20);
    ck_assert(tally.begins == 3 && tally.separates == 3);
    rigFree(rig);
}

TEST(floorReportsSensorsAndDragsNone) {
    const Rig rig = floorRigNew(0);
    Tally tally = {0};
    tallyCollisions(rig, &tally);
    addLongFloor(rig, BELT_SPEED);
    addTile(rig, cpv(200, -99), cpv(200, 99), BELT_SPEED);
    addStop(rig, 100);
    cpBody *ghost = addCrate(rig, cpvzero);
    cpShapeSetSensor(shapeOf(ghost), cpTrue);
    runSteps(rig, 10);
    ck_assert(tally.begins == 1 && cpveql(cpBodyGetVelocity(ghost), cpvzero));
    rigFree(rig);
}

TEST(turningFloorTakesItsCargoRound) {
    const Rig rig = floorRigNew(0);
    cpxConveyor *belt = addLongFloor(rig, 0);
    cpBody *crate = addCrate(rig, cpv(80, 5));
    cpxPose pose = {cpvzero, 0}, seat = {cpvzero, 0};
    for (int step = 0; step < 630; step++) {
        pose = (cpxPose){{step * 0.5, 0}, step * 0.02};
        EXPECT_OK(cpxConveyorSetPose(belt, pose));
        runSteps(rig, 1);
        const cpVect local =
            cpvunrotate(cpvsub(cpBodyGetPosition(crate), pose.position), cpvforangle(pose.angle));
        if (step == 30) seat = (cpxPose){local, cpBodyGetAngle(crate) - pose.angle};
        if (step == 629) EXPECT_BELOW(cpvdist(local, seat.position), OR_FLOATS(1e-6, 1e-2));
    }
    EXPECT_BELOW(fabs(cpBodyGetAngle(crate) - pose.angle - seat.angle), OR_FLOATS(1e-6, 1e-2));
    ck_assert(cargoCount(belt) == 1);
    rigFree(rig);
}

TEST(slowerFloorBrakesByFriction) {
    const Rig rig = floorRigNew(0);
    addTile(rig, cpv(-300, 0), cpvzero, 300);
    addTile(rig, cpvzero, cpv(300, 0), 50);
    cpBody *crate = addCrate(rig, cpv(-250, 0));
    for (int step = 0; step < 200 && cpBodyGetPosition(crate).x < 0; step++) runSteps(rig, 1);
    runSteps(rig, 4);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(crate).x - 300 + 5 * GRIP_A_STEP), 1e-9);
    rigFree(rig);
}

// Stopped dead, cargo skids straight on by Coulomb's law, and so off any corner that is nearer.
LOOP_TEST(carouselKeepsItsCargoOnlyIfItStopsWithinItsGrip, 2) {
    enum { PARCELS = 8 };
    const cpVect points[] = {{0, 0}, {600, 0}, {600, 600}, {0, 600}, {0, 0}};
    const Rig rig = floorRigNew(0);
    cpxConveyor *belt = addFloorBelt(rig, 5, points, 300);
    cpBody *parcels[PARCELS];
    for (int i = 0; i < PARCELS; i++) {
        parcels[i] = addBox(rig, cpv(550 - 40 * i, 0), 20, 20);
        cpBodySetVelocity(parcels[i], cpv(300, 0));
    }
    runSteps(rig, 3);
    const cpFloat from = cpBodyGetPosition(parcels[PARCELS - 1]).x;
    for (int step = 1; step <= 60; step++) {
        EXPECT_OK(cpxConveyorSetSpeed(belt, run ? fmax(300 - 0.9 * GRIP_A_STEP * step, 0) : 0));
        runSteps(rig, 1);
    }
    const cpFloat skid = cpBodyGetPosition(parcels[PARCELS - 1]).x - from;
    if (!run) EXPECT_BELOW(fabs(skid - 300 * 300 / (2 * GRIP * GRAVITY) - 300 * DT / 2), 0.1);
    ck_assert_int_eq(cargoCount(belt), run ? PARCELS : PARCELS - 1);
    rigFree(rig);
}

// A floor that shares the end makes a corner only for cargo that it would carry.
LOOP_TEST(cornerBetweenFloorsMindsTheFilter, 2) {
    const Rig rig = floorRigNew(0);
    addTile(rig, cpv(-300, 0), cpvzero, BELT_SPEED);
    EXPECT_OK(cpxConveyorSetFilter(addTile(rig, cpvzero, cpv(0, 900), BELT_SPEED),
                                   cpShapeFilterNew(3, 1, 1)));
    cpBody *crate = addCrate(rig, cpv(-100, 0));
    cpShapeSetFilter(shapeOf(crate), cpShapeFilterNew(run ? 3 : 4, 1, 1));
    runSteps(rig, 120);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(crate), run ? cpv(BELT_SPEED, 0) : cpv(0, BELT_SPEED)),
                 OR_FLOATS(1e-6, 1e-3));
    rigFree(rig);
}

static void stepInThirds(cpxWorld *world, void *data) {
    (void)data;
    for (int i = 0; i < 3 && cpxWorldGetFrame(world) % 5; i++)
        cpxSpaceStep(cpxWorldGetSpace(world), DT / 3);
}

TEST(floorKeepsItsLaneThroughSubstepsAndPauses) {
    const cpVect points[] = {{0, 0}, {200, 0}, {200, 200}, {0, 200}, {0, 0}};
    const Rig rig = floorRigNew(MEBIBYTE);
    EXPECT_OK(cpxConveyorSetCentering(addFloorBelt(rig, 5, points, 300), cpFalse));
    const cpBody *crate = addCrate(rig, cpv(30, 9));
    EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, stepInThirds, NULL));
    runSteps(rig, 900);
    expectExactReplay(rig, 100);
    const cpVect place = cpBodyGetPosition(crate);
    EXPECT_BELOW(fabs(cpvdist(place, cpBBClampVect(cpBBNew(20, 20, 180, 180), place)) - 11),
                 OR_FLOATS(1e-6, 1e-3));
    EXPECT(cpBodyGetAngle(crate) > 30, "the crate has not gone round");
    rigFree(rig);
}

static cpxConveyor *addCarousel(Rig rig) {
    const cpVect points[] = {{0, 0}, {200, 0}, {200, 200}, {0, 200}, {0, 0}};
    addCrate(rig, cpv(60, 9));
    addCrate(rig, cpv(200, 90));
    return addFloorBelt(rig, 5, points, 300);
}

TEST(loadedFloorAllocatesNothing) {
    const Rig rig = floorRigNew(0);
    addCarousel(rig);
    runSteps(rig, 600);
    const long count = allocationCount();
    runSteps(rig, 600);
    ck_assert_int_eq(allocationCount(), count);
    rigFree(rig);
}

TEST(cargoResumesFromACompactFrameInABend) {
    const Rig rig = floorRigNew(16 * MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 10));
    cpxConveyor *belt = addCarousel(rig);
    runSteps(rig, 400);
    for (cpxFrame frame = 300; frame > 100; frame -= 23) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        runSteps(rig, 20);
        ck_assert_int_eq(cargoCount(belt), 2);
    }
    rigFree(rig);
}

TEST(stepWithNoMemoryForAFloorSaysSo) {
    bool hasWorked = false;
    for (long allowed = 0; !hasWorked; allowed++) {
        const Rig rig = floorRigNew(0);
        cpBody *crate = addCrate(rig, cpvzero);
        addLongFloor(rig, BELT_SPEED);
        failAllocations(allowed, 1000000);
        hasWorked = cpxWorldStep(rig.world) == CPX_OK;
        failAllocations(0, 0);
        EXPECT(hasWorked ? cpBodyGetVelocity(crate).x > 0 : strstr(cpxGetError(), "memory") != NULL,
               "failure %ld went unreported", allowed);
        runSteps(rig, 30);
        ck_assert(cpvnear(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0), OR_FLOATS(1e-9, 1e-3)));
        rigFree(rig);
    }
}
