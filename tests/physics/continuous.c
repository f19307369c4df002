// Continuous collision: what would tunnel is stopped, and all else is as it would be without it.
#include "../support/allocator.h"
#include "../support/rig.h"

enum { MOVER = 1, OBSTACLE };

typedef enum Kind { BALL, BOX, PLANK, CAPSULE, KINDS } Kind;

static Rig rigWith(cpFloat gravity, bool isContinuous) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetGravity(rig.space, cpv(0, -gravity));
    if (!isContinuous) EXPECT_OK(cpxWorldSetContinuous(rig.world, cpFalse));
    return rig;
}

static cpShape *addObstacle(Rig rig, cpShape *shape) {
    cpShapeSetCollisionType(shape, OBSTACLE);
    cpShapeSetFriction(shape, 1);
    cpShapeSetElasticity(shape, 1);
    return cpxWorldAddShape(rig.world, shape);
}

static cpShape *addWall(Rig rig, cpVect a, cpVect b, cpFloat radius) {
    return addObstacle(rig, cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space), a, b, radius));
}

/// A row of boxes from x = -1000 to 1000, whose tops are at y = 0.
static void addTiles(Rig rig, cpFloat thickness) {
    for (int i = -50; i < 50; i++) {
        const cpBB box = cpBBNew((cpFloat)i * 20, -thickness, (cpFloat)i * 20 + 20, 0);
        addObstacle(rig, cpBoxShapeNew2(cpSpaceGetStaticBody(rig.space), box, 0));
    }
}

/// A ball or a box is 10 across, and the others are 40 by 4.
static cpBody *addMover(Rig rig, Kind kind, cpVect position, cpVect velocity) {
    const cpFloat width = kind < PLANK ? 10 : 40, height = kind < PLANK ? 10 : 4;
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, cpMomentForBox(1, width, height)));
    cpBodySetPosition(body, position);
    cpBodySetVelocity(body, velocity);
    cpShape *shape = kind == BALL      ? cpCircleShapeNew(body, 5, cpvzero)
                     : kind == CAPSULE ? cpSegmentShapeNew(body, cpv(-18, 0), cpv(18, 0), 2)
                                       : cpBoxShapeNew(body, width, height, 0);
    cpShapeSetCollisionType(shape, MOVER);
    cpxWorldAddShape(rig.world, shape);
    return body;
}

/// One that meets no other of its sort.
static cpBody *addLoner(Rig rig, Kind kind, cpVect position, cpVect velocity) {
    cpBody *body = addMover(rig, kind, position, velocity);
    cpShapeSetFilter(shapeOf(body), cpShapeFilterNew(1, CP_ALL_CATEGORIES, CP_ALL_CATEGORIES));
    return body;
}

static cpFloat between(uint64_t *seed, double low, double high) {
    return (cpFloat)randomBetween(seed, low, high);
}

static cpFloat heightOf(const cpBody *body) {
    return cpBodyGetPosition(body).y;
}

// Boxes of thin walls

enum { CROWD = 30, REACH = 200 };

/// Some boxes have walls of no thickness, some are made of pieces, and some stand on a corner.
static void buildBox(Rig rig, uint64_t seed, cpVect heading, cpBody *bodies[CROWD]) {
    const cpVect corners[] = {{-REACH, -REACH}, {REACH, -REACH}, {REACH, REACH}, {-REACH, REACH}};
    const int pieces = randomBelow(&seed, 2) ? 1 : 16;
    const cpFloat radius = (cpFloat)randomBelow(&seed, 3) / 2;
    for (int i = 0; i < 4 * pieces; i++) {
        const cpVect from = cpvrotate(corners[i / pieces], heading);
        const cpVect to = cpvrotate(corners[(i / pieces + 1) % 4], heading);
        addWall(rig, cpvlerp(from, to, (cpFloat)(i % pieces) / (cpFloat)pieces),
                cpvlerp(from, to, (cpFloat)(i % pieces + 1) / (cpFloat)pieces), radius);
    }
    const cpFloat bounce = between(&seed, 0.2, 0.9), friction = between(&seed, 0, 0.8);
    for (int i = 0; i < CROWD; i++) {
        const int row = i / 6;
        const cpVect place = {(cpFloat)(i % 6) * 55 - 140, (cpFloat)row * 55 - 110};
        const cpVect way = cpvforangle(between(&seed, 0, 7));
        bodies[i] = addMover(rig, (Kind)(i % KINDS), cpvrotate(place, heading),
                             cpvmult(way, between(&seed, 500, 6000)));
        cpBodySetAngularVelocity(bodies[i], between(&seed, -60, 60));
        cpShapeSetElasticity(shapeOf(bodies[i]), bounce);
        cpShapeSetFriction(shapeOf(bodies[i]), friction);
    }
}

static int countEscapes(uint64_t seed, bool isContinuous) {
    const Rig rig = rigWith(seed % 2 ? GRAVITY : 0, isContinuous);
    const cpVect heading = cpvforangle(seed % 3 ? 0 : (cpFloat)seed);
    cpBody *bodies[CROWD];
    buildBox(rig, seed, heading, bodies);
    runSteps(rig, 90);
    int count = 0;
    for (int i = 0; i < CROWD; i++) {
        const cpVect place = cpvunrotate(cpBodyGetPosition(bodies[i]), heading);
        count += !(cpfabs(place.x) < REACH && cpfabs(place.y) < REACH);
    }
    rigFree(rig);
    return count;
}

TEST(nothingGetsOutOfABoxOfThinWalls) {
    ck_assert_int_gt(countEscapes(0, false), CROWD / 2);
    const uint64_t count = fuzzSetting("BOX_COUNT", OR_SOAK(12, 300));
    for (uint64_t seed = 0; seed < count; seed++) {
        const int escapes = countEscapes(seed, true);
        EXPECT(escapes == 0, "%d got out of box %d", escapes, (int)seed);
    }
}

LOOP_TEST(aBoxOfFastBodiesRewindsAndSavesExactly, 2) {
    const Rig rig = rigWith(GRAVITY, true);
    cpBody *bodies[CROWD];
    buildBox(rig, (uint64_t)run, cpv(1, 0), bodies);
    runSteps(rig, 3);
    expectExactReplay(rig, 20);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    runSteps(rig, 20);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    runSteps(rig, 20);
    ck_assert(cpxWorldGetHash(rig.world) == hash);
    cpxBufferFree(&save);
    rigFree(rig);
}

/// A chain of segments, each of which knows its neighbours.
static void addSmoothRing(Rig rig, int sides) {
    for (int i = 0; i < sides; i++) {
        cpVect corners[4];
        for (int k = 0; k < 4; k++)
            corners[k] =
                cpvmult(cpvforangle((cpFloat)((i + k) % sides * 2 * CP_PI / sides)), REACH);
        cpSegmentShapeSetNeighbors(addWall(rig, corners[1], corners[2], 1), corners[0], corners[3]);
    }
}

LOOP_TEST(nothingGetsOutAtTheJointsOfSmoothedSegments, KINDS) {
    const Rig rig = rigWith(0, true);
    addSmoothRing(rig, 24);
    uint64_t seed = (uint64_t)run;
    cpBody *bodies[2 * CROWD];
    for (int i = 0; i < 2 * CROWD; i++) {
        const cpVect way = cpvforangle(between(&seed, 0, 7));
        const cpVect place = cpvmult(cpvperp(way), between(&seed, 0, 170));
        bodies[i] = addLoner(rig, (Kind)run, place, cpvmult(way, between(&seed, 500, 3000)));
    }
    expectExactReplay(rig, 30);
    for (int i = 0; i < 2 * CROWD; i++)
        EXPECT(cpvlength(cpBodyGetPosition(bodies[i])) < REACH, "body %d got out", i);
    rigFree(rig);
}

// By the end of the step the other weight would have come back out of the wall.
TEST(aSpinningDumbbellIsNotStoppedWithOneEndThroughAWall) {
    const Rig rig = rigWith(0, true);
    addWall(rig, cpv(-100, -20), cpv(100, -20), 1);
    addObstacle(rig, cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 1, cpv(0, 40)));
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, 1600));
    cpxWorldAddShape(rig.world, cpCircleShapeNew(body, 3, cpv(40, 0)));
    cpxWorldAddShape(rig.world, cpCircleShapeNew(body, 3, cpv(-40, 0)));
    cpBodySetAngularVelocity(body, 3 * 60);
    runSteps(rig, 1);
    ck_assert_double_eq_tol(cpBodyLocalToWorld(body, cpv(-40, 0)).y, -16, 0.1);
    rigFree(rig);
}

// What would not have tunnelled

typedef struct Flight {
    cpFloat numbers[6];
    bool hasTunnelled;
} Flight;

/// Throws one body at a floor that is thin, thick or tiled.
static Flight fly(uint64_t seed, bool isContinuous) {
    const Rig rig = rigWith(GRAVITY, isContinuous);
    const int ground = (int)(seed % 3);
    if (ground == 0) addWall(rig, cpv(-1000, -1), cpv(1000, -1), 1);
    if (ground == 1) addWall(rig, cpv(-1000, -60), cpv(1000, -60), 60);
    if (ground == 2) addTiles(rig, 20);
    const Kind kind = (Kind)randomBelow(&seed, ground == 2 ? PLANK : KINDS);
    const cpFloat across = between(&seed, -1500, 1500), height = between(&seed, 30, 60);
    cpBody *body = addMover(rig, kind, cpv(0, height), cpv(across, between(&seed, -1500, 0)));
    cpBodySetAngularVelocity(body, between(&seed, -20, 20));
    cpShapeSetElasticity(shapeOf(body), between(&seed, 0, 0.5));
    // Sunk to its middle in tiles, a body is pushed along them and no longer up.
    const cpFloat lowest = ground == 0 ? -1 : ground == 1 ? -60 : 0;
    bool hasTunnelled = false;
    for (int i = 0; i < 20; i++) {
        runSteps(rig, 1);
        hasTunnelled |= heightOf(body) < lowest;
    }
    const cpVect at = cpBodyGetPosition(body), velocity = cpBodyGetVelocity(body);
    const Flight flight = {
        {at.x, at.y, velocity.x, velocity.y, cpBodyGetAngle(body), cpBodyGetAngularVelocity(body)},
        hasTunnelled};
    rigFree(rig);
    return flight;
}

TEST(aBodyThatWouldNotHaveTunnelledKeepsEveryBit) {
    const int count = (int)fuzzSetting("FLIGHT_COUNT", OR_SOAK(150, 3000));
    int tunnelled = 0;
    for (int seed = 0; seed < count; seed++) {
        const Flight off = fly((uint64_t)seed, false), on = fly((uint64_t)seed, true);
        tunnelled += off.hasTunnelled;
        EXPECT(on.numbers[1] > -60, "flight %d fell through", seed);
        for (int i = 0; i < 6 && !off.hasTunnelled; i++)
            EXPECT(on.numbers[i] == off.numbers[i], "flight %d was changed", seed);
    }
    ck_assert(tunnelled > count / 10 && tunnelled < count / 2);
}

LOOP_TEST(nothingSnagsOnTheSeamsBetweenTiles, 2) {
    for (int depth = 0; depth < 5; depth++) {
        const Rig rig = rigWith(GRAVITY, true);
        addTiles(rig, 20);
        // In strides of three tiles, so that it never ends a step at a seam.
        cpBody *body = addMover(rig, (Kind)run, cpv(-890, 4.95F - (cpFloat)depth), cpv(3600, 0));
        runSteps(rig, 20);
        ck_assert_double_eq_tol(cpBodyGetPosition(body).x, 310, 0.01);
        rigFree(rig);
    }
}

LOOP_TEST(aLandingAtASlantKeepsItsSpeedAlongTheTiles, 2) {
    for (int i = 0; i < 40; i++) {
        const Rig rig = rigWith(0, true);
        addTiles(rig, 2);
        cpBody *body = addMover(rig, (Kind)run, cpv((cpFloat)i / 2, 8), cpv(4000, -1200));
        runSteps(rig, 1);
        ck_assert_double_eq_tol(heightOf(body), 5, 0.1);
        ck_assert_double_gt(cpBodyGetVelocity(body).x, 3800);
        rigFree(rig);
    }
}

LOOP_TEST(nothingSnagsOnSmoothedHillsOrFallsThroughThem, KINDS) {
    const Rig rig = rigWith(GRAVITY, true);
    for (int i = 0; i < 80; i++) {
        cpVect corners[4];
        for (int k = 0; k < 4; k++)
            corners[k] = cpv((cpFloat)(i + k) * 25, 30 * cpfsin((cpFloat)(i + k) / 6));
        cpSegmentShapeSetNeighbors(addWall(rig, corners[1], corners[2], 1), corners[0], corners[3]);
    }
    uint64_t seed = (uint64_t)run;
    cpBody *bodies[CROWD];
    for (int i = 0; i < CROWD; i++) {
        const cpVect place = {between(&seed, 100, 700), 50};
        bodies[i] = addLoner(rig, (Kind)run, place, cpv(between(&seed, 900, 1500), 0));
    }
    runSteps(rig, 45);
    for (int i = 0; i < CROWD; i++) {
        EXPECT(heightOf(bodies[i]) > -32, "body %d fell through", i);
        EXPECT(cpBodyGetVelocity(bodies[i]).x > 450, "body %d snagged", i);
    }
    rigFree(rig);
}

// Filters, handlers and sensors

typedef struct Heard {
    int begins, preSolves, postSolves, separates;
    bool refusesBegin, refusesPreSolve;
    cpFloat firstX; ///< Where the mover was at the first begin.
} Heard;

static cpBool hearBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    Heard *heard = data;
    CP_ARBITER_GET_BODIES(arbiter, mover, obstacle)
    if (!heard->begins++) heard->firstX = cpBodyGetPosition(mover).x;
    return !heard->refusesBegin;
}

static cpBool hearPreSolve(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    ((Heard *)data)->preSolves++;
    return !((Heard *)data)->refusesPreSolve;
}

static void hearPostSolve(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    ((Heard *)data)->postSolves++;
}

static void hearSeparate(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    ((Heard *)data)->separates++;
}

static void addListener(Rig rig, Heard *heard) {
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(rig.space, MOVER, OBSTACLE);
    handler->beginFunc = hearBegin;
    handler->preSolveFunc = hearPreSolve;
    handler->postSolveFunc = hearPostSolve;
    handler->separateFunc = hearSeparate;
    handler->userData = heard;
}

typedef enum Wall { SOLID, FILTERED, SENSOR, REFUSED_IN_BEGIN, REFUSED_IN_PRE_SOLVE, WALLS } Wall;

LOOP_TEST(aShotIsHeardOnceAndStoppedOnlyByWhatIsSolid, WALLS) {
    for (int speed = 1000; speed < 9000; speed += 370) {
        const Rig rig = rigWith(0, true);
        cpShape *wall = addWall(rig, cpv(200, -500), cpv(200, 500), 1);
        cpShapeSetSensor(wall, run == SENSOR);
        if (run == FILTERED) cpShapeSetFilter(wall, CP_SHAPE_FILTER_NONE);
        Heard heard = {.refusesBegin = run == REFUSED_IN_BEGIN,
                       .refusesPreSolve = run == REFUSED_IN_PRE_SOLVE};
        addListener(rig, &heard);
        cpBody *shot = addMover(rig, BALL, cpvzero, cpv((cpFloat)speed, 0));
        cpShapeSetElasticity(shapeOf(shot), 1);
        runSteps(rig, 30);
        if (run == SOLID) {
            ck_assert_double_eq_tol(cpBodyGetVelocity(shot).x, -speed, 0.01);
        } else {
            ck_assert_double_eq_tol(cpBodyGetPosition(shot).x, speed / 2.0, 0.01);
        }
        ck_assert(heard.begins == (run != FILTERED) && heard.separates == heard.begins);
        ck_assert((heard.preSolves > 0) == (run != FILTERED && run != REFUSED_IN_BEGIN));
        ck_assert(run != SOLID || heard.preSolves == 1);
        ck_assert_int_eq(heard.postSolves, run == SOLID);
        ck_assert(run == FILTERED || cpfabs(heard.firstX - 200) < 6);
        rigFree(rig);
    }
}

TEST(aShotIsHeardByTheSensorsBeforeAWallAndByNoneBehindIt) {
    const Rig rig = rigWith(0, true);
    Heard heard = {0};
    addListener(rig, &heard);
    for (int x = 180; x > 0; x -= 30)
        cpShapeSetSensor(addWall(rig, cpv((cpFloat)x, -50), cpv((cpFloat)x, 50), 1), x != 120);
    cpBody *shot = addMover(rig, BOX, cpvzero, cpv(15000, 0));
    runSteps(rig, 3);
    ck_assert_double_eq_tol(cpBodyGetPosition(shot).x, 114, 0.1);
    ck_assert_double_eq_tol(heard.firstX, 24, 0.1);
    ck_assert(heard.begins == 4 && heard.separates == 3);
    rigFree(rig);
}

typedef struct Range {
    cpxWorld *world;
    int way, hits;
} Range;

static void destroyShot(cpSpace *space, void *shot, void *world) {
    (void)space;
    EXPECT_OK(cpxWorldDestroyBody(world, shot));
}

static cpBool spendShot(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    Range *range = data;
    CP_ARBITER_GET_BODIES(arbiter, shot, obstacle)
    range->hits++;
    if (range->way == 0) destroyShot(space, shot, range->world);
    if (range->way == 1) EXPECT_OK(cpxWorldRemoveShape(range->world, shapeOf(shot)));
    if (range->way == 2) cpSpaceAddPostStepCallback(space, destroyShot, shot, range->world);
    return cpFalse;
}

LOOP_TEST(aShotThatIsRemovedAtItsFirstHitHitsNothingBehind, 3) {
    const Rig rig = rigWith(0, true);
    Range range = {rig.world, run, 0};
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(rig.space, MOVER, OBSTACLE);
    handler->beginFunc = spendShot;
    handler->userData = &range;
    for (int x = 50; x <= 200; x += 50) addWall(rig, cpv((cpFloat)x, -50), cpv((cpFloat)x, 50), 1);
    addMover(rig, BALL, cpvzero, cpv(12000, 0));
    runSteps(rig, 2);
    ck_assert_int_eq(range.hits, 1);
    rigFree(rig);
}

static cpBool passFromBelow(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space, (void)data;
    return cpArbiterGetNormal(arbiter).y > 0 ? cpArbiterIgnore(arbiter) : cpTrue;
}

LOOP_TEST(aOneWayPlatformOfTilesStopsOnlyWhatComesFromAbove, 2) {
    for (int across = 0; across < 6000; across += 430) {
        const Rig rig = rigWith(0, true);
        addTiles(rig, 2);
        cpSpaceAddCollisionHandler(rig.space, MOVER, OBSTACLE)->preSolveFunc = passFromBelow;
        cpBody *rising = addMover(rig, (Kind)run, cpv(-500, -20), cpv((cpFloat)across, 2400));
        cpBody *falling = addMover(rig, (Kind)run, cpv(0, 20), cpv((cpFloat)across, -2400));
        runSteps(rig, 2);
        ck_assert_double_eq_tol(heightOf(rising), 60, 0.01);
        ck_assert_double_gt(heightOf(falling), 4.5);
        rigFree(rig);
    }
}

static cpBool sendHome(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space, (void)data;
    CP_ARBITER_GET_BODIES(arbiter, mover, obstacle)
    cpBodySetPosition(mover, cpv(-300, 0));
    return cpFalse;
}

static void wrapRound(cpBody *body, cpFloat dt) {
    cpBodyUpdatePosition(body, dt);
    if (cpBodyGetPosition(body).x > 50) cpBodySetPosition(body, cpv(-300, 0));
}

LOOP_TEST(aBodyThatTheGameTeleportsStaysWhereItIsPut, 2) {
    const Rig rig = rigWith(0, true);
    addWall(rig, cpv(30, -50), cpv(30, 50), 1);
    addWall(rig, cpv(-330, -50), cpv(-330, 50), 1);
    cpBody *shot = addMover(rig, BALL, cpvzero, cpv(6000, 0));
    if (run) cpBodySetPositionUpdateFunc(shot, wrapRound);
    if (!run) cpSpaceAddCollisionHandler(rig.space, MOVER, OBSTACLE)->beginFunc = sendHome;
    runSteps(rig, 1);
    ck_assert_double_eq(cpBodyGetPosition(shot).x, -300);
    rigFree(rig);
}

// Obstacles that move

LOOP_TEST(whatIsDroppedOnABeltRidesOnIt, KINDS) {
    for (int speed = 400; speed < 5000; speed += 410) {
        const Rig rig = rigWith(GRAVITY, true);
        cpxConveyor *belt = cpxConveyorNew(rig.world, cpv(-300, 0), cpv(900, 0), 3);
        EXPECT_OK(cpxConveyorSetSpeed(belt, 100));
        cpBody *parcel = addMover(rig, (Kind)run, cpv(0, 100), cpv(0, (cpFloat)-speed));
        cpShapeSetFriction(shapeOf(parcel), 0.8F);
        runSteps(rig, 50);
        ck_assert(heightOf(parcel) > 3 && cpBodyGetVelocity(parcel).x > 10);
        rigFree(rig);
    }
}

LOOP_TEST(aBeltThatRisesOrSwingsTakesAlongWhatIsInItsWay, 2) {
    for (int height = 30; height < 100; height += 7) {
        const Rig rig = rigWith(0, true);
        cpxConveyor *belt = cpxConveyorNew(rig.world, cpv(-200, 0), cpv(200, 0), 3);
        cpBody *parcel = addMover(rig, BOX, cpv(120, (cpFloat)height), cpvzero);
        cpxPose pose = {cpvzero, 0};
        for (int i = 0; i < 4; i++) {
            pose = run ? (cpxPose){cpvzero, (cpFloat)i * 0.3F} : (cpxPose){{0, (cpFloat)i * 50}, 0};
            EXPECT_OK(cpxConveyorSetPose(belt, pose));
            runSteps(rig, 1);
        }
        const cpVect offset = cpvsub(cpBodyGetPosition(parcel), pose.position);
        ck_assert_double_gt(cpvunrotate(offset, cpvforangle(pose.angle)).y, 0);
        rigFree(rig);
    }
}

static cpBody *addFlipper(Rig rig) {
    cpBody *flipper = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    addObstacle(rig, cpSegmentShapeNew(flipper, cpvzero, cpv(150, 0), 2));
    return flipper;
}

LOOP_TEST(aFlipperHitsABallThatIsAwakeOrAsleep, 2) {
    for (int i = 0; i < 10; i++) {
        const Rig rig = rigWith(0, true);
        cpSpaceSetSleepTimeThreshold(rig.space, 10);
        cpBody *flipper = addFlipper(rig);
        const cpVect spoke = cpvforangle(0.2F + (cpFloat)i / 20);
        cpBody *ball = addMover(rig, BALL, cpvmult(spoke, 120), cpvzero);
        if (run) cpBodySleep(ball);
        cpBodySetAngularVelocity(flipper, 25);
        expectExactReplay(rig, 2);
        ck_assert_double_gt(cpvcross(spoke, cpBodyGetVelocity(ball)), 2500);
        rigFree(rig);
    }
}

TEST(aFlipperDoesNotCarryABallThroughAWall) {
    const Rig rig = rigWith(0, true);
    cpBodySetAngularVelocity(addFlipper(rig), 50);
    addWall(rig, cpv(0, 60), cpv(200, 60), 1);
    cpBody *ball = addMover(rig, BALL, cpv(120, 30), cpvzero);
    runSteps(rig, 1);
    ck_assert_double_eq_tol(heightOf(ball), 54, 0.2);
    rigFree(rig);
}

TEST(aSpinningPlankHitsAPeg) {
    const Rig rig = rigWith(0, true);
    addObstacle(rig, cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 1, cpv(12, 10)));
    cpBody *plank = addMover(rig, PLANK, cpvzero, cpvzero);
    cpBodySetAngularVelocity(plank, 90);
    runSteps(rig, 1);
    ck_assert_double_eq_tol(cpBodyGetAngle(plank), 0.5, 0.02);
    ck_assert_double_lt(cpBodyGetAngularVelocity(plank), 45);
    rigFree(rig);
}

// The setting

TEST(theSettingRewindsIsSavedAndCountsInTheHash) {
    const Rig rig = rigWith(0, true);
    addWall(rig, cpv(150, -50), cpv(150, 50), 1);
    cpBody *shot = addMover(rig, BALL, cpvzero, cpv(6000, 0));
    runSteps(rig, 1);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxWorldSetContinuous(rig.world, cpFalse));
    ck_assert(cpxWorldGetHash(rig.world) != hash);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    runSteps(rig, 1);
    ck_assert_double_gt(cpBodyGetPosition(shot).x, 150);

    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert(cpxWorldIsContinuous(rig.world) && cpxWorldGetHash(rig.world) == hash);
    runSteps(rig, 1);
    ck_assert_double_lt(cpBodyGetPosition(shot).x, 150);

    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    ck_assert(!cpxWorldIsContinuous(rig.world));
    cpxBufferFree(&save);
    rigFree(rig);
}

TEST(aSweepThatLacksMemorySaysSo) {
    bool hasFailed = true;
    for (long granted = 0; hasFailed; granted++) {
        const Rig rig = rigNew(0);
        addWall(rig, cpv(50, -50), cpv(50, 50), 1);
        cpBodySetAngularVelocity(addFlipper(rig), -50);
        cpBody *shot = addMover(rig, BALL, cpv(0, 30), cpv(6000, 0));
        const long before = allocationCount();
        failAllocations(granted, 1);
        const cpxStatus status = cpxWorldStep(rig.world);
        failAllocations(0, 0);
        hasFailed = allocationCount() - before > granted;
        ck_assert(status == CPX_OK ? cpBodyGetPosition(shot).x < 50 : status == CPX_ERROR_MEMORY);
        rigFree(rig);
    }
}
