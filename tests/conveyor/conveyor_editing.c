// New points, teleports, loops, and what a belt says of itself.
#include "../support/belt_rig.h"

static const cpVect shortPath[] = {{0, 0}, {400, 0}}, longPath[] = {{0, 0}, {600, 0}, {900, 50}};

TEST(everySettingHasAGetter) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxConveyor *belt = addLevelBelt(rig, 0, 0);
    const cpxConveyor *floor = cpxConveyorNewFloor(rig.world, 2, shortPath, 40, 700);
    ck_assert(cpxConveyorIsFloor(floor) && !cpxConveyorIsFloor(belt));
    ck_assert(cpxConveyorGetCentering(floor) && !cpxConveyorGetCentering(belt));
    ck_assert(cpxConveyorGetGravity(floor) == 700 && cpxConveyorGetGravity(belt) == 0);
    ck_assert(cpxConveyorGetRadius(floor) == 20 && cpxConveyorGetCleatCount(belt) == 0);
    EXPECT_OK(cpxConveyorSetCleats(belt, 7, 12, 3));
    runSteps(rig, 2);
    EXPECT_OK(cpxConveyorSetCleats(belt, 0, 9, 9));
    ck_assert(cpxConveyorGetCleatHeight(belt) == 0 && cpxConveyorGetCleatRadius(belt) == 0);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert(cpxConveyorGetCleatCount(belt) == 7 && cpxConveyorGetCleatHeight(belt) == 12);
    ck_assert(cpxConveyorGetCleatRadius(belt) == 3);
    rigFree(rig);
}

LOOP_TEST(extendingABeltFlingsNothing, 2 * PHASES) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxConveyor *belt = addPathBelt(rig, 2, shortPath, BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, run % 2 ? 25 : 0));
    cpBody *crate = addCrate(rig, cpv(200, RIDE_HEIGHT));
    runSteps(rig, 40 + run);
    const double travel = cpxConveyorGetTravel(belt);
    EXPECT_OK(cpxConveyorSetPoints(belt, 3, longPath));
    ck_assert(cpxConveyorGetTravel(belt) == travel && cpxConveyorGetPointCount(belt) == 3);
    ck_assert(cpxConveyorGetSpeed(belt) == BELT_SPEED);
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(890, 50), 0, CP_SHAPE_FILTER_ALL, NULL));
    double speedError = 0;
    for (int step = 0; step < 140; step++) {
        runSteps(rig, 1);
        speedError = fmax(speedError, cpvdist(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0)));
    }
    EXPECT_BELOW(speedError, 0.1);
    EXPECT(cpBodyGetPosition(crate).x > 450, "the crate is not on the new stretch");

    EXPECT_OK(cpxHistorySeek(rig.history, 20));
    ck_assert(cpxConveyorGetPointCount(belt) == 2 && cpxConveyorGetPoint(belt, 1).x == 400);
    ck_assert(!cpSpacePointQueryNearest(rig.space, cpv(890, 50), 0, CP_SHAPE_FILTER_ALL, NULL));
    rigFree(rig);
}

/// How far through their spacing the cleats are, from the first one along a level belt's top.
static double cleatPhase(cpxConveyor *belt) {
    const Parts cleats = cleatsOf(belt);
    double first = INFINITY;
    for (int i = 0; i < cleats.count; i++) {
        const cpVect foot = cpBodyGetPosition(cpShapeGetBody(cleats.shapes[i]));
        if (foot.x >= 0 && foot.y > BELT_RADIUS - 1e-9) first = fmin(first, foot.x);
    }
    return first / (cpxConveyorGetOutlineLength(belt) / cleats.count);
}

LOOP_TEST(cleatsKeepTheirPhaseOnANewPath, PHASES) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addPathBelt(rig, 2, shortPath, run % 2 ? -BELT_SPEED : BELT_SPEED);
    EXPECT_OK(cpxConveyorSetCleats(belt, 8, 10, 2));
    runSteps(rig, 700 + 9 * run);
    const double phase = cleatPhase(belt);
    EXPECT_OK(cpxConveyorSetPoints(belt, 2, longPath));
    EXPECT_BELOW(fabs(cleatPhase(belt) - phase), OR_FLOATS(1e-9, 1e-6));
    ck_assert_int_eq(cleatsOf(belt).count, 8);
    rigFree(rig);
}

TEST(theSamePointsOrPoseWakeNothing) {
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    cpxConveyor *belt = addPathBelt(rig, 2, shortPath, 0);
    cpBody *crate = addCrate(rig, cpv(200, RIDE_HEIGHT));
    runSteps(rig, 60);
    EXPECT_OK(cpxConveyorSetPoints(belt, 2, shortPath));
    EXPECT_OK(cpxConveyorTeleport(belt, (cpxPose){cpvzero, 0}));
    runSteps(rig, 1);
    ck_assert(cpBodyIsSleeping(crate));
    rigFree(rig);
}

TEST(teleportWakesCargoAtBothPlacesAndMovesNone) {
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    cpxConveyor *belt = addPathBelt(rig, 2, shortPath, 0);
    addBelt(rig, cpv(0, 500), cpv(400, 500), 0);
    cpBody *left = addCrate(rig, cpv(200, RIDE_HEIGHT)),
           *met = addCrate(rig, cpv(200, 500 + RIDE_HEIGHT));
    runSteps(rig, 60);
    ck_assert(cpBodyIsSleeping(left) && cpBodyIsSleeping(met));
    const cpVect place = cpBodyGetPosition(left);
    EXPECT_OK(cpxConveyorTeleport(belt, (cpxPose){{0, 502}, 0}));
    ck_assert(!cpBodyIsSleeping(left) && cpveql(cpBodyGetPosition(left), place));
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(20, 511), 0, CP_SHAPE_FILTER_ALL, NULL));
    ck_assert(!cpSpacePointQueryNearest(rig.space, cpv(20, 0), 0, CP_SHAPE_FILTER_ALL, NULL));
    runSteps(rig, 1);
    ck_assert(!cpBodyIsSleeping(met));
    EXPECT_BELOW(cpvlength(cpBodyGetVelocity(met)), 0.1);
    ck_assert(cpveql(cpxConveyorGetVelocityAt(belt, cpv(20, 520)), cpvzero));
    rigFree(rig);
}

typedef struct Level {
    Rig rig;
    cpxConveyor *belt, *lift;
    cpBody *bodies[4];
    cpVect origin;
    cpxFrame shiftAt;
} Level;

static void shiftLevel(Level *level) {
    const cpVect shift = {-4096, 1024};
    level->origin = cpvadd(level->origin, shift);
    cpxConveyor *belts[] = {level->belt, level->lift};
    for (int i = 0; i < 2; i++) {
        const cpVect place = cpvadd(cpxConveyorGetPose(belts[i]).position, shift);
        EXPECT_OK(cpxConveyorTeleport(belts[i], (cpxPose){place, 0}));
    }
    for (int i = 0; i < 4; i++)
        cpBodySetPosition(level->bodies[i], cpvadd(cpBodyGetPosition(level->bodies[i]), shift));
}

static void raiseLift(cpxWorld *world, void *data) {
    Level *level = data;
    const double frame = (double)cpxWorldGetFrame(world);
    if (cpxWorldGetFrame(world) == level->shiftAt) shiftLevel(level);
    const cpVect place = cpvadd(level->origin, cpv(0, frame * frame / 20));
    EXPECT_OK(cpxConveyorSetPose(level->lift, (cpxPose){place, 0}));
}

static void openLevel(Level *level, cpFloat segmentLength) {
    const Rig rig = rigNew(0);
    *level = (Level){rig, addPathBelt(rig, 3, longPath, BELT_SPEED),
                     .lift = addBelt(rig, cpv(-700, 0), cpv(-100, 0), BELT_SPEED)};
    EXPECT_OK(cpxConveyorSetSegmentLength(level->belt, segmentLength));
    EXPECT_OK(cpxConveyorSetSegmentLength(level->lift, segmentLength));
    for (int i = 0; i < 3; i++)
        level->bodies[i] = addCrate(rig, cpv(50, RIDE_HEIGHT + i * (CRATE - 0.05)));
    level->bodies[3] = addCrate(rig, cpv(-600, RIDE_HEIGHT));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, raiseLift, level));
}

// Between steps and in one, with whole runs and slats.
LOOP_TEST(shiftingALevelDisturbsNothing, 4) {
    Level still, shifted;
    openLevel(&still, run % 2 ? 25 : 0);
    openLevel(&shifted, run % 2 ? 25 : 0);
    shifted.shiftAt = run / 2 ? 81 : 0;
    double difference = 0;
    for (int step = 0; step < 160; step++) {
        if (step == 80 && !shifted.shiftAt) shiftLevel(&shifted);
        runSteps(still.rig, 1);
        runSteps(shifted.rig, 1);
        for (int i = 0; i < 4; i++) {
            const cpVect place = cpvsub(cpBodyGetPosition(shifted.bodies[i]), shifted.origin);
            difference = fmax(difference, cpvdist(place, cpBodyGetPosition(still.bodies[i])));
        }
    }
    ck_assert(shifted.origin.x == -4096);
    EXPECT_BELOW(difference, OR_FLOATS(1e-6, 0.05));
    rigFree(still.rig);
    rigFree(shifted.rig);
}

// The lift carries on from where it lands, and the crate that it left must not feel that.
LOOP_TEST(liftWrapsRoundAndLeavesItsCargoAlone, 3) {
    const cpVect landings[] = {{0, 900}, {0, -900}, {2000, 60}};
    const Rig rig = rigNew(0);
    cpxConveyor *lift = addPathBelt(rig, 2, shortPath, 0);
    cpBody *crate = addCrate(rig, cpv(200, RIDE_HEIGHT));
    for (int step = 0; step <= 60; step++) {
        EXPECT_OK(cpxConveyorSetPose(lift, (cpxPose){{0, step}, 0}));
        runSteps(rig, 1);
    }
    const cpVect place = cpBodyGetPosition(crate), velocity = cpBodyGetVelocity(crate);
    EXPECT_OK(cpxConveyorTeleport(lift, (cpxPose){landings[run], 0}));
    EXPECT_OK(cpxConveyorSetPose(lift, (cpxPose){cpvadd(landings[run], cpv(0, 10)), 0}));
    runSteps(rig, 1);
    EXPECT_BELOW(cpvdist(cpBodyGetPosition(crate), cpvadd(place, cpvmult(velocity, DT))), 1e-3);
    EXPECT_BELOW(cpvdist(cpxConveyorGetVelocityAt(lift, cpvzero), cpv(0, 10 / DT)),
                 OR_FLOATS(1e-9, 1e-3));
    rigFree(rig);
}

// Clockwise, the left side is the outside. The other way round, it is the inside of a drum.
LOOP_TEST(loopKeepsItsCleatsOnTheLeft, 2) {
    const cpFloat way = run ? -1 : 1;
    const cpVect points[] = {{0, 0}, {0, 200 * way}, {300, 200 * way}, {300, 0}, {0, 0}};
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addPathBelt(rig, 5, points, 300);
    EXPECT_OK(cpxConveyorSetCleats(belt, 9, 20, 2));
    const double lap = run ? 1000 - 8 * BELT_RADIUS : 1000 + 2 * CP_PI * BELT_RADIUS;
    EXPECT_BELOW(fabs(cpxConveyorGetOutlineLength(belt) - lap), OR_FLOATS(1e-9, 5e-4));
    const cpBB box = run ? cpBBNew(0, -200, 300, 0) : cpBBNew(0, 0, 300, 200);
    const Parts cleats = cleatsOf(belt);
    double spin = 0, speed = 0;
    for (int step = 0; step < 250; step++) {
        runSteps(rig, 1);
        for (int i = 0; i < cleats.count; i++) {
            const cpBody *body = cpShapeGetBody(cleats.shapes[i]);
            EXPECT(cpBBContainsVect(box, partEnd(cleats.shapes[i])) == run,
                   "a cleat is on the right");
            spin = fmax(spin, way * cpBodyGetAngularVelocity(body));
            speed = fmax(speed, cpvlength(cpBodyGetVelocity(body)));
        }
    }
    EXPECT_BELOW(spin, OR_FLOATS(1e-6, 1e-2));
    EXPECT_BELOW(fabs(speed - 300), OR_FLOATS(1e-6, 1e-2));
    rigFree(rig);
}

LOOP_TEST(cargoCrossesTheJointOfALoop, PHASES) {
    const cpVect points[] = {{0, 0}, {300, 0}, {300, -99}, {-300, -99}, {-300, 0}, {0, 0}};
    const Rig rig = rigNew(0);
    addPathBelt(rig, 6, points, 300);
    cpBody *crate = addCrate(rig, cpv(-280 + run * 0.63, RIDE_HEIGHT));
    runSteps(rig, 45);
    double hop = 0;
    for (int step = 0; step < 60; step++) {
        runSteps(rig, 1);
        hop = fmax(hop, cpvdist(cpBodyGetVelocity(crate), cpv(300, 0)));
    }
    EXPECT_BELOW(hop, 2);
    rigFree(rig);
}

TEST(velocityIsThatOfTheNearestSurface) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpv(300, 0), cpvzero, BELT_SPEED);
    // Laid from right to left, its carrying side is underneath.
    const cpVect points[] = {{150, 30}, {150, -3}, {-40, 0}, {340, 0}, {150, 0}};
    const cpVect velocities[] = {{100, 0}, {-100, 0}, {0, 100}, {0, -100}, {-100, 0}};
    for (int i = 0; i < 5; i++)
        EXPECT_BELOW(cpvdist(cpxConveyorGetVelocityAt(belt, points[i]), velocities[i]),
                     OR_FLOATS(1e-9, 1e-3));
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 30);
    const cpVect ground = cpxConveyorGetVelocityAt(belt, cpBodyGetPosition(crate));
    EXPECT_BELOW(cpvdist(ground, cpBodyGetVelocity(crate)), 1e-3);

    EXPECT_OK(cpxConveyorTeleport(belt, (cpxPose){cpvzero, CP_PI / 2 - 0.01}));
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{1, 0}, CP_PI / 2}));
    runSteps(rig, 1);
    const cpVect expected = {1 / DT - 200 * 0.01 / DT, 100 - BELT_RADIUS * 0.01 / DT};
    EXPECT_BELOW(cpvdist(cpxConveyorGetVelocityAt(belt, cpv(-50, 200)), expected),
                 OR_FLOATS(1e-9, 1e-3));
    rigFree(rig);
}

static uint64_t hashOfFloor(int change) {
    const Rig rig = rigNew(0);
    const cpVect points[] = {{0, 0}, {change == 1 ? 60 : 50, 0}, {100, 0}};
    cpxConveyor *belt = change == 2 ? cpxConveyorNewPath(rig.world, 3, points, 20)
                                    : cpxConveyorNewFloor(rig.world, 3, points, 40, change == 3);
    runSteps(rig, 1);
    const cpxPose pose = {{5, 0}, 0};
    if (change == 4) EXPECT_OK(cpxConveyorSetCentering(belt, cpFalse));
    if (change == 5) EXPECT_OK(cpxConveyorSetPose(belt, pose));
    if (change == 6) EXPECT_OK(cpxConveyorTeleport(belt, pose));
    const uint64_t hash = cpxWorldGetHash(rig.world);
    rigFree(rig);
    return hash;
}

TEST(hashSeesThePathAndEverySetting) {
    ck_assert(hashOfFloor(0) == hashOfFloor(0));
    for (int a = 0; a < 7; a++) {
        for (int b = 0; b < a; b++)
            EXPECT(hashOfFloor(a) != hashOfFloor(b), "%d and %d hash alike", a, b);
    }
}

static uint64_t idOf(Rig rig, cpxConveyor *belt) {
    return cpxWorldGetObjectId(rig.world, (cpxObject){CPX_OBJECT_CONVEYOR, .conveyor = belt});
}

TEST(beltKeepsItsIdThroughEditsAndAReplayGivesTheSame) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxConveyor *first = addPathBelt(rig, 2, shortPath, 0);
    runSteps(rig, 2);
    cpxConveyor *second = addFloorBelt(rig, 2, shortPath, 0);
    const uint64_t firstId = idOf(rig, first), secondId = idOf(rig, second);
    EXPECT_OK(cpxConveyorSetPoints(second, 3, longPath));
    EXPECT_OK(cpxConveyorDestroy(first));
    runSteps(rig, 2);
    ck_assert(firstId && secondId != firstId && idOf(rig, first) == 0);
    ck_assert(cpxWorldFindObject(rig.world, firstId).kind == CPX_OBJECT_NONE);
    ck_assert(cpxWorldFindObject(rig.world, secondId).conveyor == second);

    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    ck_assert(cpxWorldFindObject(rig.world, firstId).conveyor == first && idOf(rig, second) == 0);
    ck_assert(idOf(rig, addFloorBelt(rig, 2, shortPath, 0)) == secondId);
    rigFree(rig);
}
