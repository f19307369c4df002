// A belt's ends: against whatever comes next, and shared with another belt.
#include "../support/belt_rig.h"

static void addBar(Rig rig, cpVect a, cpVect b, cpFloat radius) {
    cpShape *bar = cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space), a, b, radius);
    cpShapeSetFriction(cpxWorldAddShape(rig.world, bar), 0.8);
}

static cpxConveyor *addRubberBelt(Rig rig, int count, const cpVect *points, cpFloat radius,
                                  cpFloat speed) {
    cpxConveyor *belt = cpxConveyorNewPath(rig.world, count, points, radius);
    EXPECT_OK(cpxConveyorSetSpeed(belt, speed));
    return belt;
}

typedef enum Pinch {
    PINCH_WALL,
    PINCH_NEAR_WALL,
    PINCH_PLATE,
    PINCH_FACING_BELT,
    PINCH_FIRST_ROLLER,
    PINCH_BEND,
    PINCH_LOOP,
    PINCH_COUNT
} Pinch;

/// A belt that carries towards the origin, where something closes the way down.
static void buildPinch(Rig rig, Pinch pinch, cpFloat radius, cpFloat speed) {
    const cpVect points[] = {{-300, 0}, {0, 0}, {0, -200}, {-300, -200}, {-300, 0}};
    const cpVect backwards[] = {{0, 0}, {-300, 0}}, facing[] = {{2 * radius, 0}, {300, 0}};
    const int count = pinch == PINCH_LOOP ? 5 : pinch == PINCH_BEND ? 3 : 2;
    addRubberBelt(rig, count, pinch == PINCH_FIRST_ROLLER ? backwards : points, radius, speed);
    const cpFloat wall = pinch == PINCH_NEAR_WALL ? 10 : radius + 10;
    if (pinch == PINCH_PLATE) {
        addBar(rig, cpv(2 * radius, 0), cpv(3000, 0), radius);
    } else if (pinch == PINCH_FACING_BELT) {
        addRubberBelt(rig, 2, facing, radius, -speed);
    } else {
        addBar(rig, cpv(wall, -400), cpv(wall, 400), 10);
    }
}

static cpBody *addItem(Rig rig, cpVect foot, cpFloat size, bool isRound) {
    const cpVect place = {foot.x, foot.y + size / 2};
    return isRound ? addBall(rig, place, size / 2) : addBox(rig, place, size, size);
}

LOOP_TEST(rollerDragsNothingThroughAClosedGap, 4 * PINCH_COUNT) {
    const cpFloat radius = run & 1 ? 20 : 10;
    for (int size = 4; size <= 24; size += 2) {
        const Rig rig = rigNew(0);
        buildPinch(rig, (Pinch)(run / 4), radius, BELT_SPEED);
        const cpBody *item = addItem(rig, cpv(-80, radius), size, run & 2);
        runSteps(rig, 600);
        EXPECT(cpBodyGetPosition(item).y > -radius, "size %d went through", size);
        rigFree(rig);
    }
}

/// The least of these are a tenth of the belt's move in one step.
static const cpFloat smallSizes[] = {0.5, 1, 2, 3, 4, 5};

// Over a plate the least fly clear of the belt and fall into the gap, as they would without one.
SAMPLED_TEST(fastRollerDragsNothingSmallThrough, 4 * PINCH_COUNT, 3) {
    const cpFloat radius = run & 1 ? 20 : 10;
    for (int i = run / 4 == PINCH_PLATE ? 2 * PHASES : 0; i < 6 * PHASES; i++) {
        const Rig rig = rigNew(0);
        const cpFloat size = smallSizes[i / PHASES];
        buildPinch(rig, (Pinch)(run / 4), radius, 300);
        const cpBody *item = addItem(rig, cpv(-180 + i % PHASES * 0.63, radius), size, run & 2);
        runSteps(rig, 300);
        EXPECT(cpBodyGetPosition(item).y > -radius, "size %g went through", size);
        rigFree(rig);
    }
}

/// A sloping roof, a second belt, or a post comes down to meet the belt.
static void buildWedge(Rig rig, int kind, cpFloat speed) {
    addBelt(rig, cpv(-300, 0), cpv(900, 0), speed);
    if (kind == 0) addBar(rig, cpv(-100, 60), cpv(40, 15), 5);
    if (kind == 1) addBelt(rig, cpv(-300, 60), cpv(0, 20), -speed);
    if (kind == 2) addBar(rig, cpv(0, 20), cpv(0, 300), 10);
}

LOOP_TEST(straightRunDragsNothingUnderAClosedGap, 6) {
    for (int size = 4; size <= 24; size += 2) {
        const Rig rig = rigNew(0);
        buildWedge(rig, run / 2, BELT_SPEED);
        const cpBody *item = addItem(rig, cpv(-180, BELT_RADIUS), size, run % 2);
        runSteps(rig, 600);
        EXPECT(cpBodyGetPosition(item).x < 40, "size %d went through", size);
        rigFree(rig);
    }
}

// Those behind press on the first.
SAMPLED_TEST(fastRunDragsNoStreamOfSmallItemsUnder, 3 * 6, 4) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    buildWedge(rig, run % 3, 300);
    const cpBody *items[12];
    for (int i = 0; i < 12; i++)
        items[i] = addItem(rig, cpv(-280 + 8.3 * i, BELT_RADIUS), smallSizes[run / 3], i % 2);
    runSteps(rig, 60);
    expectExactReplay(rig, 400);
    for (int i = 0; i < 12; i++) {
        const cpVect place = cpBodyGetPosition(items[i]);
        EXPECT(place.x < 40, "item %d is at %g, %g", i, place.x, place.y);
    }
    rigFree(rig);
}

static cpBool refuse(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpFalse;
}

// The post leaves room, is a sensor, is filtered out, or is turned down by a handler.
LOOP_TEST(smallCargoPassesAGapThatIsOpenToIt, 4) {
    const Rig rig = rigNew(0);
    addBelt(rig, cpv(-300, 0), cpv(900, 0), 300);
    addBar(rig, cpv(0, run ? 20 : 22.2), cpv(0, 300), 10);
    cpShape *post = shapeOf(cpSpaceGetStaticBody(rig.space));
    cpShapeSetSensor(post, run == 1);
    if (run == 2) cpShapeSetFilter(post, CP_SHAPE_FILTER_NONE);
    cpShapeSetCollisionType(post, 1);
    if (run == 3) cpSpaceAddWildcardHandler(rig.space, 1)->beginFunc = refuse;
    const cpBody *item = addItem(rig, cpv(-180, BELT_RADIUS), 2, false);
    runSteps(rig, 90);
    EXPECT(cpBodyGetPosition(item).x > 170, "it has got to %g", cpBodyGetPosition(item).x);
    rigFree(rig);
}

TEST(ballBetweenTwoRollersIsNotSpatOut) {
    double rimSpeed = 0;
    for (int size = 4; size <= 24; size += 2) {
        const Rig rig = rigNew(0);
        addBelt(rig, cpv(-300, 0), cpvzero, BELT_SPEED);
        addBelt(rig, cpv(0, 20), cpv(300, 20), -BELT_SPEED);
        const cpBody *ball = addItem(rig, cpv(-80, BELT_RADIUS), size, true);
        for (int step = 0; step < 400; step++) {
            runSteps(rig, 1);
            rimSpeed = fmax(rimSpeed, fabs(cpBodyGetAngularVelocity(ball)) * size / 2);
        }
        rigFree(rig);
    }
    EXPECT_BELOW(rimSpeed, 3 * BELT_SPEED);
}

// With no other jaw there is no pinch, however hard the crate meets the second roller.
LOOP_TEST(crateClimbsOntoTheNextBelt, PHASES) {
    const Rig rig = rigNew(0);
    addBelt(rig, cpv(-300, 0), cpvzero, 200);
    addBelt(rig, cpv(30, 0), cpv(900, 0), 200);
    const cpBody *crate = addItem(rig, cpv(-100 + run * 0.41, BELT_RADIUS), 20, false);
    runSteps(rig, 150);
    EXPECT(cpBodyGetPosition(crate).x > 80, "the crate has stalled");
    rigFree(rig);
}

// Cargo under a heavy load is deep in the belt too, but is in no pinch.
TEST(tallStackIsCarriedOffTheEnd) {
    const Rig rig = rigNew(0);
    addBelt(rig, cpv(-300, 0), cpvzero, BELT_SPEED);
    const cpBody *crate = addCrate(rig, cpv(-200, RIDE_HEIGHT));
    cpBodySetMass(addCrate(rig, cpv(-200, RIDE_HEIGHT + CRATE)), 20);
    runSteps(rig, 200);
    EXPECT(cpBodyGetPosition(crate).y < -100, "the crate has stalled");
    rigFree(rig);
}

/// Tiles 40 long, in line from the origin: placed by their points, or each by its pose.
static void layTiles(Rig rig, int count, cpFloat speed, bool byPose) {
    for (int i = 0; i < count; i++) {
        if (!byPose) {
            addRubberBelt(rig, 2, (cpVect[]){{i * 40, 0}, {i * 40 + 40, 0}}, BELT_RADIUS, speed);
            continue;
        }
        cpxConveyor *tile =
            addRubberBelt(rig, 2, (cpVect[]){{-20, 0}, {20, 0}}, BELT_RADIUS, speed);
        EXPECT_OK(cpxConveyorSetSegmentLength(tile, i % 3 ? 0 : 15));
        EXPECT_OK(cpxConveyorSetPose(tile, (cpxPose){{i * 40 + 20, 0}, i % 2 * CP_PI}));
    }
}

LOOP_TEST(cargoDoesNotTripBetweenTiles, 40) {
    const cpFloat speed = run & 1 ? -300 : 300;
    const int phase = run / 4;
    const Rig rig = rigNew(0);
    layTiles(rig, 60, speed, run & 2);
    const cpBody *crate = addCrate(rig, cpv((run & 1 ? 2380 : 20) + phase * 0.7, 25));
    runSteps(rig, 40);
    double hop = 0;
    for (int step = 0; step < 390; step++) {
        runSteps(rig, 1);
        hop = fmax(hop, cpBodyGetVelocity(crate).y);
    }
    EXPECT_BELOW(hop, 2);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(crate).x - speed), 2);
    rigFree(rig);
}

// The neighbour is filtered out, thinner, moved away, destroyed, or taken away by a rewind. A ball
// set on the roller's shoulder then has only the roller to hold it up.
LOOP_TEST(rollerIsWholeUnlessANeighbourCoversIt, 5) {
    const Rig rig = rigNew(MEBIBYTE);
    addBelt(rig, cpv(-100, 0), cpvzero, 0);
    runSteps(rig, 2);
    cpxConveyor *next = cpxConveyorNew(rig.world, cpvzero, cpv(100, 0), run == 1 ? 1 : BELT_RADIUS);
    runSteps(rig, 2);
    if (run == 0) EXPECT_OK(cpxConveyorSetFilter(next, CP_SHAPE_FILTER_NONE));
    if (run == 2) EXPECT_OK(cpxConveyorTeleport(next, (cpxPose){{50, 0}, 0}));
    if (run == 3) EXPECT_OK(cpxConveyorDestroy(next));
    if (run == 4) EXPECT_OK(cpxHistorySeek(rig.history, 2));
    cpBody *ball = addBall(rig, cpvmult(cpvforangle(60 * DEGREE), 14.95), 5);
    runSteps(rig, 1);
    ck_assert_int_eq(beltContact(ball).count, 1);
    rigFree(rig);
}

typedef struct Hits {
    int count;
    double tilt, depth;
} Hits;

static void noteHit(cpShape *shape, cpContactPointSet *set, void *data) {
    (void)shape;
    Hits *hits = data;
    hits->count++;
    hits->tilt = fmax(hits->tilt, fabs(set->normal.x));
    for (int i = 0; i < set->count; i++)
        hits->depth = fmax(hits->depth, fabs(set->points[i].distance));
}

// A box and a ball, half a unit deep, go along running slats, stopped slats and tiles.
LOOP_TEST(shapeQueryFindsNoSeam, 6) {
    const Rig rig = rigNew(0);
    if (run < 4) EXPECT_OK(cpxConveyorSetSpeed(addLevelBelt(rig, 12, 3), run < 2 ? 0 : BELT_SPEED));
    if (run >= 4) layTiles(rig, 15, BELT_SPEED, true);
    cpBody *body = cpBodyNewKinematic();
    cpShape *probe =
        run % 2 ? cpBoxShapeNew(body, CRATE, CRATE, 0) : cpCircleShapeNew(body, CRATE / 2, cpvzero);
    for (int i = 0; i < 1500; i++) {
        if (i % 50 == 0) runSteps(rig, 1);
        cpBodySetPosition(body, cpv(20 + i * 0.37, BELT_RADIUS + CRATE / 2 - 0.5));
        Hits hits = {0};
        ck_assert(cpSpaceShapeQuery(rig.space, probe, noteHit, &hits));
        EXPECT(hits.count == 1 || run >= 4, "%d hits at place %d", hits.count, i);
        EXPECT(hits.tilt < 1e-3 && fabs(hits.depth - 0.5) < 1e-4, "a seam at place %d", i);
    }
    cpShapeFree(probe);
    cpBodyFree(body);
    rigFree(rig);
}
