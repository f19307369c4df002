// Seeded bends, tees and merges, fed as fast as they will take cargo. Whatever fits must get
// through, and no arm may starve.
#include "../support/belt_rig.h"

enum { MOST_ARMS = 3, MOST_CARGO = 96, DELIVERIES = 10 };

#define HALF_WIDTH (FLOOR_WIDTH / 2)
#define ARM_LENGTH 220.0

typedef enum Junction {
    BEND_IN_ONE_FLOOR,
    BEND_OF_TWO_FLOORS,
    BEND_OF_SQUARE_TILES,
    TEE,
    MERGE_AT_THE_MIDDLE,
    MERGE_AT_THE_EDGE,
    MERGE_AT_A_JOINT,
    CROSS_OF_THREE,
    CROSS_AT_THE_EDGES,
    JUNCTIONS
} Junction;

/// Arms that meet at the origin, and leave it along the x axis.
typedef struct Layout {
    Junction junction;
    int armCount;
    cpFloat bearings[MOST_ARMS]; ///< Where each arm comes from, in rising degrees.
    cpFloat speed, size, wallFriction;
    bool hasWalls, cargoTurns, hasGround, isShutAtFirst;
    uint64_t random;
} Layout;

static int pick(Layout *layout, int count) {
    return (int)randomBetween(&layout->random, 0, count) % count;
}

static Layout layoutOf(int seed) {
    Layout layout = {.junction = (Junction)(seed % JUNCTIONS),
                     .hasWalls = seed / JUNCTIONS % 2,
                     .cargoTurns = seed / JUNCTIONS / 2 % 2,
                     .random = 977 * (uint64_t)seed + 1};
    const Junction junction = layout.junction;
    const bool isSquare = pick(&layout, 2) || junction == BEND_OF_SQUARE_TILES ||
                          junction == MERGE_AT_THE_EDGE || junction >= CROSS_OF_THREE;
    const cpFloat side = isSquare ? 90 : randomBetween(&layout.random, 60, 140);
    const bool isLeft = pick(&layout, 2);
    cpFloat *next = layout.bearings;
    if (isLeft || junction == TEE || junction >= CROSS_OF_THREE) *next++ = side;
    if (junction > TEE) *next++ = 180;
    if (!isLeft || junction == TEE || junction >= CROSS_OF_THREE) *next++ = 360 - side;
    layout.armCount = (int)(next - layout.bearings);
    layout.speed = randomBetween(&layout.random, 60, 300);
    // Between slanting walls it is a crate's diagonal that has to fit.
    const cpFloat largest = layout.hasWalls && !isSquare           ? 0.67
                            : layout.hasWalls && layout.cargoTurns ? 0.85
                                                                   : 0.9;
    layout.size = FLOOR_WIDTH * randomBetween(&layout.random, 0.4, largest);
    layout.wallFriction = randomBetween(&layout.random, 0, 1.5);
    layout.hasGround = pick(&layout, 2);
    layout.isShutAtFirst = pick(&layout, 3) == 0;
    return layout;
}

static cpVect along(cpFloat bearing, cpFloat distance) {
    return cpvmult(cpvforangle(bearing * DEGREE), distance);
}

typedef struct Floor {
    int count;
    cpVect points[3];
} Floor;

static int planFloors(const Layout *layout, Floor *floors) {
    const Junction junction = layout->junction;
    const cpVect exit = {2 * ARM_LENGTH, 0};
    const bool hasMain = junction == MERGE_AT_THE_MIDDLE || junction == MERGE_AT_THE_EDGE ||
                         junction == CROSS_AT_THE_EDGES;
    const bool endsAtEdge = junction == BEND_OF_SQUARE_TILES || junction == MERGE_AT_THE_EDGE ||
                            junction == CROSS_AT_THE_EDGES;
    int count = 0;
    for (int arm = 0; arm < layout->armCount; arm++) {
        const cpFloat bearing = layout->bearings[arm];
        const cpVect end =
            hasMain && bearing == 180 ? exit : along(bearing, endsAtEdge * HALF_WIDTH);
        floors[count++] =
            (Floor){junction == BEND_IN_ONE_FLOOR ? 3 : 2, {along(bearing, ARM_LENGTH), end, exit}};
    }
    if (!hasMain && junction != BEND_IN_ONE_FLOOR)
        floors[count++] = (Floor){2, {{endsAtEdge ? -HALF_WIDTH : 0, 0}, exit}};
    return count;
}

/// The ground is a stopped floor under all the others.
static void layFloors(Rig rig, const Layout *layout, bool isBackwards) {
    Floor floors[MOST_ARMS + 1];
    const int count = planFloors(layout, floors);
    const cpVect ground[] = {{-999, 0}, {999, 0}};
    if (layout->hasGround && !isBackwards) cpxConveyorNewFloor(rig.world, 2, ground, 999, GRAVITY);
    for (int i = 0; i < count; i++) {
        const Floor *floor = &floors[isBackwards ? count - 1 - i : i];
        addFloorBelt(rig, floor->count, floor->points, layout->speed);
    }
    if (layout->hasGround && isBackwards) cpxConveyorNewFloor(rig.world, 2, ground, 999, GRAVITY);
}

static void addWall(Rig rig, const Layout *layout, cpVect corner, cpFloat from, cpFloat to) {
    const cpVect points[] = {corner, cpvadd(corner, along(from, 500)),
                             cpvadd(corner, along((from + to) / 2, 500)),
                             cpvadd(corner, along(to, 500))};
    cpShape *wall =
        cpPolyShapeNew(cpSpaceGetStaticBody(rig.space), 4, points, cpTransformIdentity, 0);
    cpShapeSetFriction(cpxWorldAddShape(rig.world, wall), layout->wallFriction);
}

/// Fills all the room between each floor and the next, so every corner is sharp.
static void addWalls(Rig rig, const Layout *layout) {
    for (int i = 0; i <= layout->armCount; i++) {
        const cpFloat from = i > 0 ? layout->bearings[i - 1] : 0;
        const cpFloat to = i < layout->armCount ? layout->bearings[i] : 360;
        const cpVect corner = along((from + to) / 2, HALF_WIDTH / sin((to - from) / 2 * DEGREE));
        addWall(rig, layout, corner, from, fmin(to, from + 180));
        if (to - from > 180) addWall(rig, layout, corner, to - 180, to);
    }
}

typedef struct Traffic {
    Rig rig;
    Layout layout;
    cpBody *cargo[MOST_CARGO];
    int arms[MOST_CARGO], count;
    int delivered[MOST_ARMS];
} Traffic;

static void feed(Traffic *traffic, int arm) {
    Layout *layout = &traffic->layout;
    const cpFloat bearing = layout->bearings[arm], size = layout->size;
    const cpVect place = along(bearing, ARM_LENGTH - HALF_WIDTH);
    for (int i = 0; i < traffic->count; i++) {
        if (cpvdist(cpBodyGetPosition(traffic->cargo[i]), place) < 1.45 * size) return;
    }
    if (traffic->count == MOST_CARGO || pick(layout, 3) == 0) return;
    cpBody *crate = addBox(traffic->rig, place, size, size);
    if (layout->cargoTurns) cpBodySetAngle(crate, bearing * DEGREE);
    if (!layout->cargoTurns) cpBodySetMoment(crate, INFINITY);
    traffic->arms[traffic->count] = arm;
    traffic->cargo[traffic->count++] = crate;
}

static void stepTraffic(Traffic *traffic) {
    runSteps(traffic->rig, 1);
    for (int i = traffic->count; i-- > 0;) {
        if (cpBodyGetPosition(traffic->cargo[i]).x < ARM_LENGTH) continue;
        traffic->delivered[traffic->arms[i]]++;
        EXPECT_OK(cpxWorldDestroyBody(traffic->rig.world, traffic->cargo[i]));
        traffic->cargo[i] = traffic->cargo[--traffic->count];
        traffic->arms[i] = traffic->arms[traffic->count];
    }
}

static Traffic trafficNew(int seed, bool isBackwards, size_t budget) {
    const Traffic traffic = {.rig = floorRigNew(budget), .layout = layoutOf(seed)};
    layFloors(traffic.rig, &traffic.layout, isBackwards);
    if (traffic.layout.hasWalls) addWalls(traffic.rig, &traffic.layout);
    return traffic;
}

static int fewestDelivered(const Traffic *traffic) {
    int fewest = traffic->delivered[0];
    for (int arm = 1; arm < traffic->layout.armCount; arm++)
        fewest = traffic->delivered[arm] < fewest ? traffic->delivered[arm] : fewest;
    return fewest;
}

static void feedAndStep(Traffic *traffic) {
    for (int arm = 0; arm < traffic->layout.armCount; arm++) feed(traffic, arm);
    stepTraffic(traffic);
}

/// Every arm is kept full until each has delivered, or the time is up.
static void overfeed(Traffic *traffic, int steps) {
    if (traffic->layout.isShutAtFirst) {
        const Rig rig = traffic->rig;
        cpShape *gate = cpxWorldAddShape(rig.world, cpBoxShapeNew2(cpSpaceGetStaticBody(rig.space),
                                                                   cpBBNew(100, -60, 130, 60), 0));
        for (int step = 0; step < 500; step++) feedAndStep(traffic);
        EXPECT_OK(cpxWorldDestroyShape(rig.world, gate));
    }
    for (int step = 0; step < steps && fewestDelivered(traffic) < DELIVERIES; step++)
        feedAndStep(traffic);
}

static void drain(Traffic *traffic, int steps) {
    for (int step = 0; step < steps && traffic->count > 0; step++) stepTraffic(traffic);
}

/// Each junction, with and without walls, and with cargo that turns and cargo that does not.
enum { KINDS = 4 * JUNCTIONS };

// The next round of the same kinds makes its floors in the opposite order.
LOOP_TEST(whateverFitsGetsThroughAndNoArmStarves, OR_SOAK(2, 6) * KINDS) {
    Traffic traffic = trafficNew(run, run / KINDS % 2, 0);
    overfeed(&traffic, 6000);
    EXPECT(fewestDelivered(&traffic) >= DELIVERIES, "an arm delivered %d",
           fewestDelivered(&traffic));
    drain(&traffic, 3000);
    EXPECT(traffic.count == 0, "%d crates are stuck or lost", traffic.count);
    rigFree(traffic.rig);
}

// One crate at a time, since the order of contacts follows that of their shapes. It starts off the
// centre line, so as to cross the part of the junction where the floors overlap.
LOOP_TEST(orderOfMakingTheFloorsChangesNoPath, KINDS) {
    for (int arm = 0; arm < layoutOf(run).armCount; arm++) {
        cpVect ends[2];
        for (int order = 0; order < 2; order++) {
            const Traffic traffic = trafficNew(run, order, 0);
            const cpVect start = along(traffic.layout.bearings[arm] + (run % 2 ? 5 : -5), 70);
            const cpBody *crate = addBox(traffic.rig, start, 16, 16);
            runSteps(traffic.rig, (int)(200 / (traffic.layout.speed * DT)));
            ends[order] = cpBodyGetPosition(crate);
            rigFree(traffic.rig);
        }
        EXPECT(ends[0].x > 30, "the crate got only to %g", ends[0].x);
        EXPECT_BELOW(cpvdist(ends[0], ends[1]), OR_FLOATS(1e-6, 1e-2));
    }
}

LOOP_TEST(forkTakesCargoToItsOwnSide, 4) {
    const cpFloat side = run % 2 ? 1 : -1, first = run / 2 ? 300 : -300;
    const Rig rig = floorRigNew(0);
    addTile(rig, cpv(-300, 0), cpvzero, BELT_SPEED);
    addTile(rig, cpvzero, cpv(300, first), BELT_SPEED);
    addTile(rig, cpvzero, cpv(300, -first), BELT_SPEED);
    const cpBody *crate = addBox(rig, cpv(-50, 10 * side), 20, 20);
    runSteps(rig, 120);
    ck_assert(cpBodyGetPosition(crate).y * side > 80);
    rigFree(rig);
}

LOOP_TEST(gateAcrossOneArmDoesNotStopTheOther, 2) {
    Traffic traffic = trafficNew(JUNCTIONS + MERGE_AT_THE_MIDDLE, false, 0);
    const Rig rig = traffic.rig;
    const cpVect place = along(traffic.layout.bearings[run], 45);
    cpxWorldAddShape(rig.world, cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 15, place));
    for (int step = 0; step < 900; step++) feedAndStep(&traffic);
    ck_assert(traffic.delivered[run] == 0 && traffic.delivered[!run] >= DELIVERIES);
    rigFree(rig);
}

TEST(takingTurnsReplaysExactly) {
    Traffic traffic = trafficNew(3 * JUNCTIONS + CROSS_OF_THREE, false, 16 * MEBIBYTE);
    for (int step = 0; step < 200; step++) feedAndStep(&traffic);
    for (int i = 0; i < 10; i++) expectExactReplay(traffic.rig, 11);
    rigFree(traffic.rig);
}
