// Settings, visits, callbacks and refusals.
#include "../support/allocator.h"
#include "../support/belt_rig.h"

static cpxConveyor *addFullBelt(Rig rig) {
    const cpVect points[] = {{0, 0}, {200, 0}, {400, 40}};
    cpxConveyor *belt = addPathBelt(rig, 3, points, BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, 45));
    EXPECT_OK(cpxConveyorSetCleats(belt, 6, 20, 3));
    return belt;
}

TEST(newBeltHasTheDefaultsAndASegmentsOutline) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = cpxConveyorNew(rig.world, cpv(1, 2), cpv(31, 42), 4);
    ck_assert(cpxConveyorGetSpeed(belt) == 0 && cpxConveyorGetFriction(belt) == 1);
    ck_assert(cpxConveyorGetElasticity(belt) == 0 && cpxConveyorGetSegmentLength(belt) == 0);
    ck_assert(cpxConveyorGetPointCount(belt) == 2 && cpxConveyorGetRadius(belt) == 4);
    ck_assert(cpveql(cpxConveyorGetPoint(belt, 1), cpv(31, 42)));
    ck_assert(cpxConveyorGetFilter(belt).mask == CP_ALL_CATEGORIES);
    cpPointQueryInfo hit;
    cpSpacePointQueryNearest(rig.space, cpv(37, 50), 100, CP_SHAPE_FILTER_ALL, &hit);
    ck_assert(cpxShapeGetConveyor(hit.shape) == belt);
    EXPECT_BELOW(fabs(hit.distance - 6), OR_FLOATS(1e-9, 1e-5));
    ck_assert(!cpxShapeGetConveyor(addFloor(rig)));
    EXPECT_REFUSAL(cpxWorldRemoveShape(rig.world, (cpShape *)hit.shape), CPX_ERROR_ARGUMENT,
                   "belt");
    rigFree(rig);
}

static int countDressed(Parts parts, const void *userData) {
    int count = 0;
    for (int i = 0; i < parts.count; i++) {
        const cpShape *shape = parts.shapes[i];
        count += cpShapeGetElasticity(shape) == 0.5 && cpShapeGetFriction(shape) == 0.25 &&
                 cpShapeGetFilter(shape).group == 7 && cpShapeGetCollisionType(shape) == 9 &&
                 cpShapeGetUserData(shape) == userData &&
                 cpBodyGetUserData(cpShapeGetBody(shape)) == userData;
    }
    return count;
}

LOOP_TEST(settingsReachEveryPartInTheNextStep, 2) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addFullBelt(rig);
    EXPECT_OK(cpxConveyorSetSpeed(belt, run * BELT_SPEED));
    runSteps(rig, 1);
    int tag = 0;
    EXPECT_OK(cpxConveyorSetElasticity(belt, 0.5));
    EXPECT_OK(cpxConveyorSetFriction(belt, 0.25));
    EXPECT_OK(cpxConveyorSetFilter(belt, cpShapeFilterNew(7, 1, 2)));
    EXPECT_OK(cpxConveyorSetCollisionType(belt, 9));
    EXPECT_OK(cpxConveyorSetUserData(belt, &tag));
    ck_assert(cpxConveyorGetUserData(belt) == &tag && cpxConveyorGetCollisionType(belt) == 9);
    ck_assert_int_eq(countDressed(segmentsOf(belt), &tag), 0);
    for (int step = 0; step < 200; step++) {
        runSteps(rig, 1);
        if (step == 100) EXPECT_OK(cpxConveyorSetSegmentLength(belt, 30));
        if (step == 150) EXPECT_OK(cpxConveyorSetCleats(belt, 6, 10, 1));
        const Parts segments = segmentsOf(belt);
        EXPECT(segments.count >= 10 && countDressed(segments, &tag) == segments.count, "segments");
        EXPECT(countDressed(cleatsOf(belt), &tag) == 6, "cleats");
    }
    rigFree(rig);
}

TEST(partsUserDataIsTheGames) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, 0, 0);
    cpShape *shape = segmentsOf(belt).shapes[0];
    int tag = 0;
    cpShapeSetUserData(shape, &tag);
    EXPECT_OK(cpxConveyorSetSpeed(belt, 0));
    runSteps(rig, 2);
    ck_assert(cpShapeGetUserData(shape) == &tag && cpxShapeGetConveyor(shape) == belt);
    rigFree(rig);
}

TEST(beltsReportSensorsButNotThemselvesOrScenery) {
    const Rig rig = rigNew(0);
    Tally tally = {0};
    tallyCollisions(rig, &tally);
    addFullBelt(rig);
    addFullBelt(rig);
    cpShape *stop = addStop(rig, 100);
    runSteps(rig, 200);
    ck_assert_int_eq(tally.begins, 0);
    cpShapeSetSensor(stop, cpTrue);
    runSteps(rig, 1);
    ck_assert_int_ge(tally.begins, 2);
    rigFree(rig);
}

static void countVisit(cpxConveyor *belt, cpBody *body, void *data) {
    (void)belt, (void)data;
    ++*(int *)cpBodyGetUserData(body);
}

static void destroyCargo(cpxConveyor *belt, cpBody *body, void *data) {
    const Rig *rig = data;
    EXPECT_OK(cpxConveyorEachCargo(belt, countVisit, NULL));
    EXPECT_OK(cpxWorldDestroyBody(rig->world, body));
    EXPECT(cpxWorldStep(rig->world) == CPX_ERROR_STATE, "a step ran inside a visit");
}

TEST(eachCargoNamesEachBodyOnce) {
    Rig rig = rigNew(0);
    const cpVect valley[] = {{-200, 40}, {0, 0}, {200, 40}};
    cpxConveyor *belt = addPathBelt(rig, 3, valley, 0);
    cpBody *bodies[] = {addBox(rig, cpv(0, 28), 100, 10), addCrate(rig, cpv(150, 58)),
                        addCrate(rig, cpv(0, 50))};
    cpxWorldAddShape(rig.world, cpCircleShapeNew(bodies[0], 6, cpv(45, 0)));
    int visits[3] = {0};
    for (int i = 0; i < 3; i++) cpBodySetUserData(bodies[i], &visits[i]);
    runSteps(rig, 60);
    ck_assert_int_ge(beltContact(bodies[0]).count, 2);
    EXPECT_OK(cpxConveyorEachCargo(belt, countVisit, NULL));
    ck_assert(visits[0] == 1 && visits[1] == 1 && visits[2] == 0);
    EXPECT_OK(cpxConveyorEachCargo(belt, destroyCargo, &rig));
    ck_assert_int_eq(visits[0] + visits[1], 2 + 3);
    ck_assert_int_eq(countBodies(rig), 3);
    rigFree(rig);
}

static void replaceBelt(cpxConveyor *belt, void *data) {
    const cpFloat speed = cpxConveyorGetSpeed(belt);
    EXPECT_OK(cpxConveyorDestroy(belt));
    addBelt(*(Rig *)data, cpvzero, cpv(100, 0), speed + 3);
}

static void appendSpeed(cpxConveyor *belt, void *data) {
    *(int *)data = *(int *)data * 10 + (int)cpxConveyorGetSpeed(belt);
}

TEST(eachConveyorGoesOldestFirstAndSkipsThoseItMakes) {
    Rig rig = rigNew(0);
    for (int i = 1; i <= 3; i++) addBelt(rig, cpvzero, cpv(100, 0), i);
    EXPECT_OK(cpxWorldEachConveyor(rig.world, replaceBelt, &rig));
    int speeds = 0;
    EXPECT_OK(cpxWorldEachConveyor(rig.world, appendSpeed, &speeds));
    ck_assert_int_eq(speeds, 456);
    rigFree(rig);
}

typedef struct Meddler {
    Rig rig;
    cpxConveyor *belt;
    bool destroys, hasMeddled;
    int separates;
} Meddler;

static cpBool meddle(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    Meddler *meddler = data;
    if (meddler->hasMeddled) return cpTrue;
    meddler->hasMeddled = true;
    EXPECT_OK(cpxConveyorSetSpeed(meddler->belt, -BELT_SPEED));
    EXPECT_OK(cpxConveyorSetSegmentLength(meddler->belt, 70));
    EXPECT_OK(cpxConveyorSetSegmentLength(meddler->belt, 90));
    EXPECT_OK(cpxConveyorSetCleats(meddler->belt, 1, 5, 1));
    if (!meddler->destroys) return cpTrue;
    EXPECT_OK(cpxConveyorDestroy(meddler->belt));
    cpxConveyor *other = addBelt(meddler->rig, cpv(0, 900), cpv(BELT_LENGTH, 900), -BELT_SPEED);
    EXPECT_OK(cpxConveyorSetPose(other, (cpxPose){{0, -900}, 0}));
    return cpTrue;
}

static void expectBeltNamed(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    CP_ARBITER_GET_SHAPES(arbiter, a, b)
    const cpxConveyor *belt =
        cpxShapeGetConveyor(a) ? cpxShapeGetConveyor(a) : cpxShapeGetConveyor(b);
    EXPECT(cpxConveyorGetRadius(belt) == BELT_RADIUS, "a part has lost its belt");
    ((Meddler *)data)->separates++;
}

LOOP_TEST(changesInAHandlerWaitForTheNextStep, 2) {
    const Rig rig = rigNew(0);
    Meddler meddler = {rig, addLevelBelt(rig, 20, 1), run == 1, false, 0};
    cpBody *crates[] = {addCrate(rig, cpv(300, RIDE_HEIGHT)), addCrate(rig, cpv(400, RIDE_HEIGHT))};
    runSteps(rig, 30);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->preSolveFunc = meddle;
    handler->separateFunc = expectBeltNamed;
    handler->userData = &meddler;
    for (int step = 0; step < 2; step++) {
        runSteps(rig, 1);
        const cpFloat speed = BELT_SPEED - step * GRIP * GRAVITY * DT;
        for (int i = 0; i < 2; i++)
            EXPECT_BELOW(fabs(cpBodyGetVelocity(crates[i]).x - speed), 0.01);
    }
    ck_assert_int_eq(meddler.separates, 2);
    ck_assert_int_eq(countBodies(rig), run ? 3 : 11);
    rigFree(rig);
}

TEST(badPathsAreRefused) {
    const Rig rig = rigNew(0);
    cpxWorld *world = rig.world;
    static cpVect points[CPX_CONVEYOR_MAX_POINTS + 1];
    for (int i = 0; i <= CPX_CONVEYOR_MAX_POINTS; i++) points[i] = cpv(i * 10, i % 2);
    const cpVect twice[] = {{0, 0}, {9, 0}, {9, 0}}, back[] = {{0, 0}, {90, 0}, {10, 1}};
    EXPECT_REFUSAL(cpxConveyorNew(NULL, cpvzero, cpv(1, 0), 1), NULL, "world");
    EXPECT_REFUSAL(cpxConveyorNew(world, cpv(3, 3), cpv(3, 3), 1), NULL, "coincide");
    EXPECT_REFUSAL(cpxConveyorNew(world, cpvzero, cpv(1e-200, 0), 1), NULL, "coincide");
    EXPECT_REFUSAL(cpxConveyorNew(world, cpvzero, cpv(NAN, 0), 1), NULL, "finite");
    EXPECT_REFUSAL(cpxConveyorNew(world, cpv(0, 1e300), cpvzero, 1), NULL, "1e+12");
    EXPECT_REFUSAL(cpxConveyorNew(world, cpvzero, cpv(1, 0), -1), NULL, "radius");
    EXPECT_REFUSAL(cpxConveyorNewPath(world, 2, NULL, 1), NULL, "points");
    EXPECT_REFUSAL(cpxConveyorNewPath(world, 1, points, 1), NULL, "from 2");
    EXPECT_REFUSAL(cpxConveyorNewPath(world, 3, twice, 1), NULL, "points 1 and 2");
    EXPECT_REFUSAL(cpxConveyorNewPath(world, 3, back, 1), NULL, "doubles back at point 1");
    EXPECT_REFUSAL(cpxConveyorNewPath(world, CPX_CONVEYOR_MAX_POINTS + 1, points, 1), NULL, "4096");
    ck_assert_int_eq(countBodies(rig), 0);

    cpxConveyor *belt = addPathBelt(rig, CPX_CONVEYOR_MAX_POINTS, points, BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, 100));
    EXPECT_OK(cpxConveyorSetCleats(belt, CPX_CONVEYOR_MAX_CLEATS, 5, 1));
    runSteps(rig, 2);
    ck_assert_int_eq(countBodies(rig), 2 * (CPX_CONVEYOR_MAX_POINTS - 1) + CPX_CONVEYOR_MAX_CLEATS);
    rigFree(rig);
}

TEST(badSettingsAreRefusedAndChangeNothing) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addFullBelt(rig);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    const cpFloat values[] = {NAN, INFINITY, -INFINITY, 1e13, -1};
    for (int i = 0; i < 5; i++) {
        EXPECT_REFUSAL(cpxConveyorSetFriction(belt, values[i]), bad, "friction");
        EXPECT_REFUSAL(cpxConveyorSetElasticity(belt, values[i]), bad, "elasticity");
        EXPECT_REFUSAL(cpxConveyorSetSegmentLength(belt, values[i]), bad, "length");
        EXPECT_REFUSAL(cpxConveyorSetCleats(belt, 1, values[i], 1), bad, "height");
        EXPECT_REFUSAL(cpxConveyorSetCleats(belt, 1, 1, values[i]), bad, "radius");
        if (values[i] == -1) continue;
        EXPECT_REFUSAL(cpxConveyorSetSpeed(belt, values[i]), bad, "speed");
        EXPECT_REFUSAL(cpxConveyorSetPose(belt, (cpxPose){{0, values[i]}, 0}), bad, "pose");
        EXPECT_REFUSAL(cpxConveyorSetPose(belt, (cpxPose){{0, 0}, values[i]}), bad, "angle");
    }
    EXPECT_REFUSAL(cpxConveyorSetCleats(belt, -1, 1, 1), bad, "count");
    EXPECT_REFUSAL(cpxConveyorSetCleats(belt, 1, 0, 1), bad, "height");
    EXPECT_REFUSAL(cpxConveyorSetCleats(belt, 4097, 1, 1), CPX_ERROR_RANGE, "4096");
    EXPECT_REFUSAL(cpxConveyorSetSegmentLength(belt, 1e-30), CPX_ERROR_RANGE, "8192");
    EXPECT_REFUSAL(cpxConveyorGetPoint(belt, 3).x, 0, "from 0 to 2");
    EXPECT_REFUSAL(cpxConveyorEachCargo(belt, NULL, NULL), bad, "func");
    EXPECT_REFUSAL(cpxConveyorEachSegment(belt, NULL, NULL), bad, "func");
    EXPECT_REFUSAL(cpxWorldEachConveyor(rig.world, NULL, NULL), bad, "func");
    EXPECT_REFUSAL(cpxConveyorSetSpeed(NULL, 1), bad, "belt is NULL");
    EXPECT_REFUSAL(cpxConveyorDestroy(NULL), bad, "cpxConveyorDestroy");
    EXPECT_REFUSAL(cpxConveyorGetTravel(NULL), 0, "cpxConveyorGetTravel");
    EXPECT_REFUSAL(cpxShapeGetConveyor(NULL), NULL, "shape");
    ck_assert(cpxWorldGetHash(rig.world) == hash);

    EXPECT_OK(cpxConveyorDestroy(belt));
    ck_assert_int_eq(countBodies(rig), 0);
    EXPECT_REFUSAL(cpxConveyorDestroy(belt), CPX_ERROR_STATE, "destroyed");
    EXPECT_REFUSAL(cpxConveyorSetCleats(belt, 1, 1, 1), CPX_ERROR_STATE, "destroyed");
    EXPECT_REFUSAL(cpxConveyorEachCargo(belt, countVisit, NULL), CPX_ERROR_STATE, "destroyed");
    rigFree(rig);
}

static bool tryCall(Rig rig, cpxConveyor *belt, int call) {
    int visits = 0;
    if (call == 0) return cpxConveyorNew(rig.world, cpvzero, cpv(9, 9), 1);
    if (call == 1) return cpxConveyorSetSegmentLength(belt, 30) == CPX_OK;
    if (call == 2) return cpxConveyorSetCleats(belt, 9, 9, 1) == CPX_OK;
    if (call == 3) return cpxConveyorDestroy(belt) == CPX_OK;
    cpBodySetUserData(cpxConveyorGetUserData(belt), &visits);
    return cpxConveyorEachCargo(belt, countVisit, NULL) == CPX_OK && visits == 1;
}

LOOP_TEST(callThatRunsOutOfMemoryChangesNothing, 5) {
    bool hasWorked = false;
    for (long allowed = 0; !hasWorked; allowed++) {
        const Rig rig = rigNew(MEBIBYTE);
        cpxConveyor *belt = addFullBelt(rig);
        EXPECT_OK(cpxConveyorSetUserData(belt, addCrate(rig, cpv(70, RIDE_HEIGHT))));
        runSteps(rig, 3);
        const uint64_t hash = cpxWorldGetHash(rig.world);
        failAllocations(allowed, 1000000);
        hasWorked = tryCall(rig, belt, run);
        failAllocations(0, 0);
        EXPECT(allowed > 0 || !hasWorked, "the call needs no memory");
        EXPECT(hasWorked || strstr(cpxGetError(), "memory"), "%s", cpxGetError());
        EXPECT(hasWorked || cpxWorldGetHash(rig.world) == hash, "failure %ld left a mark", allowed);
        expectExactReplay(rig, 3);
        rigFree(rig);
    }
}

TEST(runningBeltAllocatesNothing) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addFullBelt(rig);
    addCrate(rig, cpv(70, RIDE_HEIGHT));
    runSteps(rig, 600);
    const long count = allocationCount();
    for (int step = 0; step < 600; step++) {
        EXPECT_OK(cpxConveyorSetSpeed(belt, 100 + step % 2));
        EXPECT_OK(cpxConveyorSetSegmentLength(belt, 45));
        EXPECT_OK(cpxConveyorSetCleats(belt, 6, 20, 3));
        runSteps(rig, 1);
    }
    ck_assert_int_eq(allocationCount(), count);
    rigFree(rig);
}
