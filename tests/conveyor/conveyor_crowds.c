// Cargo that shoves other cargo on floors: in merges, and in queues that back up through bends.
#include "../support/belt_rig.h"

enum { MOST_PARCELS = 60, FAR = 20000 };

typedef struct Traffic {
    Rig rig;
    uint64_t random;
    cpFloat size;
    bool isRound;
    cpBody *parcels[MOST_PARCELS];
    int count;
} Traffic;

/// One of three kinds of parcel: small boxes, large boxes or balls.
static Traffic trafficNew(size_t budget, int seed) {
    return (Traffic){.rig = floorRigNew(budget),
                     .random = (uint64_t)seed,
                     .size = seed % 3 == 1 ? 30 : 20,
                     .isRound = seed % 3 == 2};
}

/// Adds a parcel in some lane near `place`, if there is room.
static bool feed(Traffic *traffic, cpVect place, cpVect velocity) {
    const Rig rig = traffic->rig;
    const cpFloat size = traffic->size, lane = randomBetween(&traffic->random, -8, 8);
    place = cpvadd(place, cpvmult(cpvperp(cpvnormalize(velocity)), lane));
    if (traffic->count == MOST_PARCELS ||
        cpSpacePointQueryNearest(rig.space, place, 0.72 * size, CP_SHAPE_FILTER_ALL, NULL))
        return false;
    cpBody *parcel =
        traffic->isRound ? addBall(rig, place, size / 2) : addBox(rig, place, size, size);
    cpBodySetVelocity(parcel, velocity);
    traffic->parcels[traffic->count++] = parcel;
    return true;
}

static void stepLosingNothing(const Traffic *traffic, int steps) {
    for (int step = 0; step < steps; step++) {
        runSteps(traffic->rig, 1);
        for (int i = 0; i < traffic->count; i++) {
            const cpVect place = cpBodyGetPosition(traffic->parcels[i]);
            EXPECT(beltContact(traffic->parcels[i]).count == 1, "parcel %d left at %g, %g", i,
                   place.x, place.y);
        }
    }
}

static void expectAllBeyond(const Traffic *traffic, cpVect way, cpFloat distance) {
    for (int i = 0; i < traffic->count; i++)
        EXPECT(cpvdot(cpBodyGetPosition(traffic->parcels[i]), way) > distance,
               "parcel %d is held up", i);
}

/// A wall across a floor that leaves the origin along `way`.
static cpShape *addGate(Rig rig, cpVect way) {
    const cpVect a = cpvrotate(cpv(200, -60), way), b = cpvrotate(cpv(200, 60), way);
    return cpxWorldAddShape(rig.world,
                            cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space), a, b, 10));
}

enum { TO_THE_MIDDLE = 1, SIDE_IS_NEWER = 2, AT_A_JOINT = 4, MERGES = 8 };

static void layMerge(Rig rig, int kind, cpFloat mainSpeed, cpFloat sideSpeed) {
    const cpVect from = {0, -400}, to = {0, kind & TO_THE_MIDDLE ? 0 : -FLOOR_WIDTH / 2};
    if (!(kind & SIDE_IS_NEWER)) addTile(rig, from, to, sideSpeed);
    addTile(rig, cpv(-400, 0), cpv(kind & AT_A_JOINT ? 0 : FAR, 0), mainSpeed);
    if (kind & AT_A_JOINT) addTile(rig, cpvzero, cpv(FAR, 0), mainSpeed);
    if (kind & SIDE_IS_NEWER) addTile(rig, from, to, sideSpeed);
}

/// Feeds both floors at uneven intervals, with `load` times what one lane of the main one can take.
static void feedMerge(Traffic *traffic, cpFloat mainSpeed, cpFloat sideSpeed, double load,
                      int steps) {
    const cpVect places[] = {{-290, 0}, {0, -290}}, velocities[] = {{mainSpeed, 0}, {0, sideSpeed}};
    const double interval = 2 * traffic->size / (load * mainSpeed * DT);
    double due[] = {0, 0};
    for (int step = 0; step < steps && traffic->count < MOST_PARCELS; step++) {
        for (int k = 0; k < 2; k++) {
            if (step >= due[k] && feed(traffic, places[k], velocities[k]))
                due[k] = step + interval * randomBetween(&traffic->random, 0.7, 1.3);
        }
        stepLosingNothing(traffic, 1);
    }
}

SAMPLED_TEST(busyOrOverfedMergeLosesNothing, 6 * MERGES, 7) {
    const int pace = run / MERGES % 3;
    const cpFloat mainSpeed = pace == 1 ? 100 : 300, sideSpeed = pace == 2 ? 100 : 300;
    Traffic traffic = trafficNew(0, run);
    layMerge(traffic.rig, run % MERGES, mainSpeed, sideSpeed);
    feedMerge(&traffic, mainSpeed, sideSpeed, run < 3 * MERGES ? 0.8 : 1.6, 3000);
    ck_assert_int_eq(traffic.count, MOST_PARCELS);
    stepLosingNothing(&traffic, 500);
    expectAllBeyond(&traffic, cpv(1, 0), 100);
    rigFree(traffic.rig);
}

SAMPLED_TEST(blockedMergeBacksUpAndThenClears, MERGES, 3) {
    Traffic traffic = trafficNew(0, run);
    layMerge(traffic.rig, run, 300, 300);
    cpShape *gate = addGate(traffic.rig, cpv(1, 0));
    feedMerge(&traffic, 300, 300, 0.8, 400);
    stepLosingNothing(&traffic, 200);
    int onTheSide = 0;
    for (int i = 0; i < traffic.count; i++)
        onTheSide += cpBodyGetPosition(traffic.parcels[i]).y < -40;
    ck_assert_int_ge(onTheSide, 5);
    EXPECT_OK(cpxWorldDestroyShape(traffic.rig.world, gate));
    stepLosingNothing(&traffic, 600);
    expectAllBeyond(&traffic, cpv(1, 0), 200);
    rigFree(traffic.rig);
}

// It passes over the end of the side floor, which is the newer.
LOOP_TEST(sideFloorDoesNotDisturbTheMainOnesCargo, 2) {
    const Rig rig = floorRigNew(0);
    layMerge(rig, TO_THE_MIDDLE | SIDE_IS_NEWER | run * AT_A_JOINT, 300, 100);
    cpBody *parcel = addBox(rig, cpv(-35, -15), 20, 20);
    cpBodySetVelocity(parcel, cpv(300, 0));
    for (int step = 0; step < 30; step++) {
        runSteps(rig, 1);
        EXPECT(cpBodyGetAngle(parcel) == 0 && cpBodyGetVelocity(parcel).x > 270, "upset in step %d",
               step);
    }
    rigFree(rig);
}

// One floor that turns by 45, 90 or 120 degrees, two that share an end, and two laid as square
// tiles.
SAMPLED_TEST(queueBacksUpThroughABendAndThenClears, 5 * 2 * 3, 7) {
    const int kind = run % 5;
    const cpFloat speed = run % 2 ? 300 : 100, half = FLOOR_WIDTH / 2;
    const cpVect way = cpvforangle((cpFloat[]){45, 90, 120, 90, 90}[kind] * DEGREE);
    const cpVect points[] = {{-700, 0}, cpvzero, cpvmult(way, FAR)};
    Traffic traffic = trafficNew(0, run);
    const Rig rig = traffic.rig;
    if (kind < 3) {
        EXPECT_OK(cpxConveyorSetCentering(addFloorBelt(rig, 3, points, speed), run < 15));
    } else {
        addTile(rig, points[0], cpv(kind == 4 ? -half : 0, 0), speed);
        addTile(rig, cpv(0, kind == 4 ? -half : 0), points[2], speed);
    }
    cpShape *gate = addGate(rig, way);
    const int count = traffic.isRound ? 36 : 24; // Balls pack closer.
    while (traffic.count < count) {
        EXPECT(feed(&traffic, cpv(-680, 0), cpv(speed, 0)), "the queue has reached the start");
        stepLosingNothing(&traffic, (int)(1.7 * traffic.size / (speed * DT)));
    }
    stepLosingNothing(&traffic, 500);
    EXPECT(cpBodyGetPosition(traffic.parcels[count - 1]).x < -60,
           "the queue is not through the bend");
    EXPECT_OK(cpxWorldDestroyShape(rig.world, gate));
    stepLosingNothing(&traffic, 700);
    expectAllBeyond(&traffic, way, 200);
    rigFree(rig);
}

typedef enum Shove { SHOVE_RAM, SHOVE_FORCE, SHOVE_JOINT, SHOVE_VELOCITY, SHOVE_COUNT } Shove;

// The parcels are frictionless to each other, so only a guard could hold one in the queue.
static cpBool slide(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space, (void)data;
    CP_ARBITER_GET_SHAPES(arbiter, a, b)
    if (!cpxShapeGetConveyor(a) && !cpxShapeGetConveyor(b)) cpArbiterSetFriction(arbiter, 0);
    return cpTrue;
}

LOOP_TEST(gameCanTakeAParcelOutOfAQueue, SHOVE_COUNT) {
    const Rig rig = floorRigNew(0);
    addTile(rig, cpv(-900, 0), cpv(900, 0), BELT_SPEED);
    addGate(rig, cpv(1, 0));
    cpSpaceAddDefaultCollisionHandler(rig.space)->preSolveFunc = slide;
    cpBody *queue[10], *hand = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    for (int i = 0; i < 10; i++) queue[i] = addCrate(rig, cpv(175 - CRATE * i, 0));
    runSteps(rig, 60);
    cpBody *parcel = queue[4];
    const cpFloat grip = GRIP * GRAVITY;
    cpBodySetPosition(hand, cpvadd(cpBodyGetPosition(parcel), cpv(0, -21)));
    cpBodySetVelocity(hand, cpv(0, 40));
    if (run == SHOVE_RAM) cpxWorldAddShape(rig.world, cpBoxShapeNew(hand, 20, 10, 0));
    if (run == SHOVE_JOINT) {
        cpConstraint *joint = cpPivotJointNew(hand, parcel, cpBodyGetPosition(parcel));
        cpConstraintSetMaxForce(cpxWorldAddConstraint(rig.world, joint), 2 * grip);
    }
    for (int step = 0; step < 45; step++) {
        if (run == SHOVE_FORCE) cpBodySetForce(parcel, cpv(0, 2 * grip));
        if (run == SHOVE_VELOCITY) cpBodySetVelocity(parcel, cpv(0, 60));
        runSteps(rig, 1);
    }
    ck_assert_int_eq(beltContact(parcel).count, 0);
    rigFree(rig);
}

LOOP_TEST(ploughTurnsATrainOffTheFloor, 2) {
    const Rig rig = floorRigNew(0);
    EXPECT_OK(
        cpxConveyorSetCentering(addTile(rig, cpv(-900, 0), cpv(900, 0), run ? 300 : 100), cpFalse));
    cpxWorldAddShape(rig.world, cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space), cpv(-60, -35),
                                                  cpv(60, 35), 2));
    cpBody *train[8];
    for (int i = 0; i < 8; i++) train[i] = addBall(rig, cpv(-150 - 20 * i, 0), 10);
    runSteps(rig, 600);
    for (int i = 0; i < 8; i++)
        EXPECT(cpBodyGetPosition(train[i]).y > 20, "parcel %d stayed on", i);
    rigFree(rig);
}

LOOP_TEST(crowdReplaysExactly, 3) {
    Traffic traffic = trafficNew(16 * MEBIBYTE, run);
    layMerge(traffic.rig, TO_THE_MIDDLE | SIDE_IS_NEWER, 300, 300);
    addGate(traffic.rig, cpv(1, 0));
    feedMerge(&traffic, 300, 300, 1.6, 100);
    for (int i = 0; i < 10; i++) expectExactReplay(traffic.rig, 11);
    rigFree(traffic.rig);
}
