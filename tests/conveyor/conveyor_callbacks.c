// Belts and floors built, edited and read from every kind of callback, and replayed.
#include "../support/belt_rig.h"

enum { SLOTS = 6, FRAMES = 200 };

typedef struct Plant {
    Rig rig;
    struct {
        uint64_t random;
        cpxConveyor *belts[SLOTS];
        double readings;
    } game;
    bool isClosing;
} Plant;

/// On a coarse grid, so that belts often overlap and share ends. Some are loops.
static int pickPoints(uint64_t *random, cpVect *points) {
    const cpVect start = {randomBelow(random, 3) * 100, randomBelow(random, 2) * 100};
    const cpVect square[] = {{0, 0}, {100, 0}, {100, 100}, {0, 100}, {0, 0}};
    const int count = randomBelow(random, 2) ? 2 : 3 + randomBelow(random, 3);
    const cpVect turn = randomBelow(random, 3) ? cpv(1, 0) : cpv(0, 1);
    for (int i = 0; i < count; i++) points[i] = cpvadd(start, cpvrotate(square[i], turn));
    return count;
}

static double readAll(const cpxConveyor *belt) {
    return cpxConveyorIsFloor(belt) + cpxConveyorGetGravity(belt) + cpxConveyorGetCentering(belt) +
           cpxConveyorGetCleatCount(belt) + cpxConveyorGetCleatHeight(belt) +
           cpxConveyorGetCleatRadius(belt) + cpxConveyorGetVelocityAt(belt, cpv(90, 9)).x +
           cpxConveyorGetDrawPose(belt).position.x + cpxConveyorGetDrawTravel(belt) +
           cpxConveyorGetOutlineLength(belt) + cpxConveyorGetOutlinePose(belt, 150).angle;
}

static cpxStatus edit(cpxConveyor *belt, uint64_t *random) {
    cpVect points[5];
    const int count = pickPoints(random, points), choice = randomBelow(random, 3);
    const cpxPose pose = {{choice == 1 ? 100 : 0, 0}, choice == 2 ? 0.05 : 0};
    switch (randomBelow(random, 6)) {
    case 0:
        return cpxConveyorSetPoints(belt, count, points);
    case 1:
        return cpxConveyorTeleport(belt, pose);
    case 2:
        return cpxConveyorSetPose(belt, (cpxPose){cpxConveyorGetPose(belt).position, pose.angle});
    case 3:
        return cpxConveyorIsFloor(belt) ? cpxConveyorSetCentering(belt, choice > 0)
                                        : cpxConveyorSetCleats(belt, choice, 8, 2);
    case 4:
        return cpxConveyorSetSegmentLength(belt, cpxConveyorIsFloor(belt) ? 0 : choice * 30);
    default:
        return cpxConveyorSetSpeed(belt, (choice - 1) * 150);
    }
}

static void act(Plant *plant, int odds) {
    uint64_t *random = &plant->game.random;
    if (plant->isClosing || randomBelow(random, odds)) return;
    const int slot = randomBelow(random, SLOTS);
    cpxConveyor *belt = plant->game.belts[slot];
    if (!belt) {
        cpVect points[5];
        const int count = pickPoints(random, points);
        belt = slot % 2 ? cpxConveyorNewFloor(plant->rig.world, count, points, 60, GRAVITY)
                        : cpxConveyorNewPath(plant->rig.world, count, points, 5);
        plant->game.belts[slot] = belt;
        EXPECT_OK(cpxConveyorSetSpeed(belt, 120));
    } else if (randomBelow(random, 10)) {
        plant->game.readings += readAll(belt);
        EXPECT_OK(edit(belt, random));
    } else {
        plant->game.belts[slot] = NULL;
        EXPECT_OK(cpxConveyorDestroy(belt));
    }
}

static void onShape(cpShape *shape, void *data) {
    (void)shape;
    act(data, 40);
}

static void onBelt(cpxConveyor *belt, void *data) {
    (void)belt;
    act(data, 60);
    EXPECT(cpxWorldGetHash(((Plant *)data)->rig.world), "%s", cpxGetError());
}

static void onStep(cpxWorld *world, void *data) {
    Plant *plant = data;
    act(plant, 5);
    cpSpaceBBQuery(plant->rig.space, cpBBNew(90, 0, 110, 20), CP_SHAPE_FILTER_ALL, onShape, plant);
    EXPECT_OK(cpxWorldEachConveyor(world, onBelt, plant));
    if (cpxWorldGetFrame(world) % 16) return;
    const cpFloat x = randomBetween(&plant->game.random, 0, 300);
    addBox(plant->rig, cpv(x, randomBetween(&plant->game.random, 0, 130)), 16, 16);
}

static cpBool onBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    act(data, 6);
    return cpTrue;
}

static cpBool onPreSolve(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    act(data, 100);
    return cpTrue;
}

static void onSeparate(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    onBegin(arbiter, space, data);
}

static void onPostSolve(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    onPreSolve(arbiter, space, data);
}

static void openPlant(Plant *plant, size_t budget, int seed) {
    *plant = (Plant){.rig = rigNew(budget), .game.random = (uint64_t)seed};
    cpxWorld *world = plant->rig.world;
    cpSpaceSetGravity(plant->rig.space, cpv(0, -100));
    cpSpaceSetSleepTimeThreshold(plant->rig.space, 0.1);
    for (int i = 0; i < 2 * SLOTS; i++) act(plant, 1);
    EXPECT_OK(cpxWorldAddState(world, &plant->game, sizeof plant->game));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, onStep, plant));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, onStep, plant));
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(plant->rig.space);
    handler->beginFunc = onBegin;
    handler->preSolveFunc = onPreSolve;
    handler->postSolveFunc = onPostSolve;
    handler->separateFunc = onSeparate;
    handler->userData = plant;
}

static void closePlant(Plant *plant) {
    plant->isClosing = true;
    rigFree(plant->rig);
}

LOOP_TEST(plantEditedEverywhereMatchesATwinThatNeverRewinds, OR_SOAK(8, 40)) {
    Plant plant;
    uint64_t hashes[FRAMES + 1];
    openPlant(&plant, 0, run);
    for (int frame = 1; frame <= FRAMES; frame++) {
        runSteps(plant.rig, 1);
        hashes[frame] = cpxWorldGetHash(plant.rig.world);
    }
    const double readings = plant.game.readings;
    closePlant(&plant);

    openPlant(&plant, 16 * MEBIBYTE, run);
    uint64_t random = (uint64_t)run;
    for (cpxFrame frame = 0; frame < FRAMES; frame = cpxWorldGetFrame(plant.rig.world)) {
        if (frame > 30 && randomBelow(&random, 25) == 0) {
            EXPECT_OK(cpxHistorySeek(plant.rig.history, 1 + randomBelow(&random, (int)frame)));
            EXPECT_OK(cpxHistorySeek(plant.rig.history, frame - randomBelow(&random, 25)));
        } else {
            runSteps(plant.rig, 1);
        }
        const int now = (int)cpxWorldGetFrame(plant.rig.world);
        EXPECT(cpxWorldGetHash(plant.rig.world) == hashes[now], "frame %d differs", now);
    }
    ck_assert(plant.game.readings == readings && readings != 0);
    closePlant(&plant);
}

static cpBool teleportAway(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    EXPECT_OK(cpxConveyorTeleport(data, (cpxPose){{0, -500}, 0}));
    return cpTrue;
}

TEST(teleportInAHandlerLandsWhenTheSpaceIsUnlocked) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, 0, 0);
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 30);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->preSolveFunc = teleportAway;
    handler->userData = belt;
    runSteps(rig, 1);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0)), 1e-3);
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(20, -500), 0, CP_SHAPE_FILTER_ALL, NULL));
    rigFree(rig);
}

static cpBool weighBelt(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    CP_ARBITER_GET_SHAPES(arbiter, a, b)
    cpxConveyor *belt = cpxShapeGetConveyor(cpxShapeGetConveyor(a) ? a : b);
    if (belt) ck_assert_int_eq(cargoCount(belt), *(const int *)data);
    return cpTrue;
}

// Crates land, pass from slat to slat or run to run, and leave; one of them has two shapes.
LOOP_TEST(earlyHandlersSeeTheCargoOfTheLastStep, 2) {
    const Rig rig = run ? floorRigNew(0) : rigNew(0);
    const cpVect points[] = {{0, 0}, {200, 0}, {200, 150}};
    cpxConveyor *belt = run ? addFloorBelt(rig, 3, points, 300) : addLevelBelt(rig, 20, 0);
    for (int i = 0; i < 3; i++) {
        cpBody *crate = addCrate(rig, cpv(30 + 60 * i, run ? 0 : RIDE_HEIGHT + 9 * i));
        if (i == 0) cpxWorldAddShape(rig.world, cpCircleShapeNew(crate, CRATE / 2, cpv(9, 0)));
    }
    int expected = 0, most = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = handler->preSolveFunc = weighBelt;
    handler->userData = &expected;
    for (int step = 0; step < 420; step++) {
        runSteps(rig, 1);
        expected = cargoCount(belt);
        most = expected > most ? expected : most;
    }
    ck_assert(most == 3 && expected == 0);
    rigFree(rig);
}
