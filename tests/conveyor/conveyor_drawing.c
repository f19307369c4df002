// Outlines, and belts between frames.
#include "../support/belt_rig.h"

// Open and closed, from the side and as floors.
LOOP_TEST(outlineIsOneUnbrokenLine, 4) {
    const cpVect points[] = {{0, 0}, {200, 0}, {300, 100}, {500, 100}, {200, -300}, {0, 0}};
    const Rig rig = rigNew(0);
    const bool isFloor = run & 1;
    const int count = run & 2 ? 6 : 5;
    cpxConveyor *belt = isFloor ? cpxConveyorNewFloor(rig.world, count, points, 20, GRAVITY)
                                : addPathBelt(rig, count, points, 1);
    EXPECT_OK(cpxConveyorSetSpeed(belt, 1));
    const double lap = cpxConveyorGetOutlineLength(belt), gap = lap / 4000;
    int creases = 0;
    for (int i = 0; i < 4000; i++) {
        const cpxPose from = cpxConveyorGetOutlinePose(belt, i * gap);
        const cpxPose to = cpxConveyorGetOutlinePose(belt, fmin((i + 1) * gap, lap));
        const cpVect ahead = cpvadd(from.position, cpvmult(cpvforangle(from.angle), gap));
        EXPECT(cpvnear(from.position, to.position, gap + OR_FLOATS(1e-9, 2e-4)), "a break at %g",
               i * gap);
        creases += !cpvnear(ahead, to.position, gap / 20);
        const cpVect flow = cpxConveyorGetVelocityAt(belt, from.position);
        creases += !cpvnear(flow, cpvforangle(from.angle), OR_FLOATS(1e-6, 1e-3));
        const cpxPose later = cpxConveyorGetOutlinePose(belt, (i + 0.5) * gap - 3 * lap);
        EXPECT(cpvnear(later.position, from.position, gap), "another lap differs at %g", i * gap);
    }
    // Only the inside of a bend, seen from the side, is sharp.
    ck_assert_int_le(creases, isFloor ? 0 : 4);
    const cpVect end = cpxConveyorGetOutlinePose(belt, lap).position;
    ck_assert(cpvnear(end, run == 1 ? points[4] : cpxConveyorGetOutlinePose(belt, 0).position,
                      OR_FLOATS(1e-9, 2e-4)));
    rigFree(rig);
}

typedef struct Stand {
    Rig rig;
    cpxConveyor *belt, *lift;
    cpBody *crate, *rider;
    int substeps;
    double treadOffset, tread, rise; ///< The last two are the worst slips seen.
    int pictures;
} Stand;

// The belt's speed wanders within what friction can follow. The lift starts and changes pace at
// once.
static void drive(cpxWorld *world, void *data) {
    const Stand *stand = data;
    const double frame = (double)cpxWorldGetFrame(world);
    EXPECT_OK(cpxConveyorSetSpeed(stand->belt, BELT_SPEED + 10 * sin(frame / 6)));
    const cpFloat height = fmax(frame - 50, 0) + 2 * fmax(frame - 70, 0);
    EXPECT_OK(cpxConveyorSetPose(stand->lift, (cpxPose){{0, height}, 0}));
}

static void update(cpxWorld *world, void *data) {
    const Stand *stand = data;
    if (cpxWorldGetFrame(world) % 7 == 0) return;
    for (int i = 0; i < stand->substeps; i++) {
        const cpFloat height = cpxConveyorGetPose(stand->lift).position.y;
        EXPECT_OK(cpxConveyorSetPose(stand->lift, (cpxPose){{0, height + 0.5}, 0}));
        EXPECT_OK(cpxConveyorSetSpeed(stand->belt, BELT_SPEED + i % 2));
        cpxSpaceStep(stand->rig.space, DT / stand->substeps);
    }
}

static double slipOnTread(const Stand *stand) {
    return cpxWorldGetDrawPose(stand->rig.world, stand->crate).position.x -
           cpxConveyorGetDrawTravel(stand->belt);
}

static void openStand(Stand *stand, int substeps) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    *stand = (Stand){rig,
                     addBelt(rig, cpvzero, cpv(2000, 0), BELT_SPEED),
                     addBelt(rig, cpv(-300, 0), cpv(-100, 0), 0),
                     addCrate(rig, cpv(50, RIDE_HEIGHT)),
                     addCrate(rig, cpv(-200, RIDE_HEIGHT)),
                     .substeps = substeps};
    EXPECT_OK(substeps ? cpxWorldSetUpdateFunc(rig.world, update, stand)
                       : cpxWorldSetPreStepFunc(rig.world, drive, stand));
    runSteps(rig, 40);
    stand->treadOffset = slipOnTread(stand);
}

static void look(Stand *stand) {
    const cpFloat rider = cpxWorldGetDrawPose(stand->rig.world, stand->rider).position.y;
    stand->tread = fmax(stand->tread, fabs(slipOnTread(stand) - stand->treadOffset));
    stand->rise = fmax(stand->rise,
                       fabs(rider - cpxConveyorGetDrawPose(stand->lift).position.y - RIDE_HEIGHT));
    stand->pictures += cpxConveyorGetDrawTravel(stand->belt) != cpxConveyorGetTravel(stand->belt);
}

static void showFor(Stand *stand, double seconds, double rate) {
    for (int i = 0; i < seconds * rate; i++) {
        EXPECT_OK(cpxWorldAdvance(stand->rig.world, 1 / rate));
        look(stand);
    }
}

// Plain steps, and an update function with pauses and one or three substeps.
LOOP_TEST(treadAndLiftStayLockedToTheirCargo, 12) {
    const double rates[] = {24, 59.94, 144, 240}, rate = rates[run % 4];
    const int substeps[] = {0, 1, 3};
    Stand stand;
    openStand(&stand, substeps[run / 4]);
    showFor(&stand, 2, rate);
    EXPECT_OK(cpxHistoryStartRewind(stand.rig.history, 0.7));
    showFor(&stand, 2.5, rate);
    EXPECT_OK(cpxHistoryStopRewind(stand.rig.history));
    showFor(&stand, 0.5, rate);
    ck_assert_int_gt(stand.pictures, (int)(3 * rate));
    EXPECT_BELOW(stand.tread, 0.01);
    EXPECT_BELOW(stand.rise, 0.1);
    rigFree(stand.rig);
}

// By a replay, a second seek, and Verify.
LOOP_TEST(pictureSurvivesASeekThatComesBack, 3) {
    Stand stand;
    openStand(&stand, 0);
    showFor(&stand, 0.507, 144);
    const cpxFrame now = cpxWorldGetFrame(stand.rig.world);
    const double travel = cpxConveyorGetDrawTravel(stand.belt);
    const cpxPose pose = cpxConveyorGetDrawPose(stand.lift);
    ck_assert(pose.position.y < cpxConveyorGetPose(stand.lift).position.y);
    if (run < 2) EXPECT_OK(cpxHistorySeek(stand.rig.history, now - 8));
    if (run == 0) runSteps(stand.rig, 8);
    if (run == 1) EXPECT_OK(cpxHistorySeek(stand.rig.history, now));
    if (run == 2) EXPECT_OK(cpxHistoryVerify(stand.rig.history, 8, NULL));
    ck_assert(cpxConveyorGetDrawTravel(stand.belt) == travel);
    ck_assert(cpveql(cpxConveyorGetDrawPose(stand.lift).position, pose.position));
    rigFree(stand.rig);
}

TEST(drawPoseTurnsTheShortWayAndIsNotSmearedOverATeleport) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(100, 0), 0);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpvzero, CP_PI - 0.1}));
    runSteps(rig, 1);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{8, 0}, 0.1 - CP_PI}));
    ck_assert(cpxConveyorGetDrawPose(belt).position.x == 0);
    EXPECT_OK(cpxWorldAdvance(rig.world, 1.25 * DT));
    const cpxPose pose = cpxConveyorGetDrawPose(belt);
    EXPECT_BELOW(fabs(pose.position.x - 2), OR_FLOATS(1e-9, 2e-6));
    EXPECT_BELOW(cpvdist(cpvforangle(pose.angle), cpvforangle(CP_PI - 0.05)),
                 OR_FLOATS(1e-9, 2e-6));
    EXPECT_OK(cpxConveyorTeleport(belt, (cpxPose){{500, 0}, 0}));
    ck_assert(cpxConveyorGetDrawPose(belt).position.x == 500);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert(cpxConveyorGetDrawPose(belt).position.x == 500);
    rigFree(rig);
}

static void stepUnevenly(cpxWorld *world, void *data) {
    double *seconds = data;
    const int count = (int)(cpxWorldGetFrame(world) % 4);
    for (int i = 1; i <= count; i++) {
        cpxSpaceStep(cpxWorldGetSpace(world), i * DT / 4);
        *seconds += i * DT / 4;
    }
}

TEST(beltsGoWithEachStepOfThePhysics) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxConveyor *belt = addLevelBelt(rig, 25, 0);
    EXPECT_OK(cpxConveyorSetCleats(belt, 2, 10, 2));
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 30);
    const double travel = cpxConveyorGetTravel(belt), x = cpBodyGetPosition(crate).x;
    double seconds = 0;
    EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, stepUnevenly, &seconds));
    runSteps(rig, 99);
    EXPECT_BELOW(fabs(cpxConveyorGetTravel(belt) - travel - BELT_SPEED * seconds),
                 OR_FLOATS(1e-9, 1e-4));
    EXPECT_BELOW(fabs(cpBodyGetPosition(crate).x - x - BELT_SPEED * seconds), 0.01);
    const cpBody *cleat = cpShapeGetBody(cleatsOf(belt).shapes[0]);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(cleat), cpv(BELT_SPEED, 0)), OR_FLOATS(1e-6, 1e-2));
    expectExactReplay(rig, 30);
    rigFree(rig);
}
