// Bad arguments to the calls for floors, editing and drawing, and memory running out in them.
#include "../support/allocator.h"
#include "../support/belt_rig.h"

static const cpVect line[] = {{0, 0}, {300, 0}}, bent[] = {{0, 0}, {300, 0}, {300, 200}};

TEST(badFloorsAreRefusedWithTheReason) {
    const Rig rig = floorRigNew(0);
    cpxWorld *world = rig.world;
    const uint64_t hash = cpxWorldGetHash(world);
    const cpVect jog[] = {{0, 0}, {90, 0}, {90, 39}, {200, 39}};
    const cpVect spike[] = {{0, 0}, {900, -50}, {900, 50}, {0, 0}};
    EXPECT_REFUSAL(cpxConveyorNewFloor(NULL, 2, line, 40, 900), NULL, "world");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 1, line, 40, 900), NULL, "from 2");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 2, NULL, 40, 900), NULL, "points");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 2, line, 0, 900), NULL, "width is 0");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 2, line, NAN, 900), NULL, "width");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 2, line, 40, -1), NULL, "gravity");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 2, line, 40, INFINITY), NULL, "gravity");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 4, jog, 40, 900), NULL, "from (90, 0) is 39 long");
    EXPECT_REFUSAL(cpxConveyorNewFloor(world, 4, spike, 2, 900), NULL, "doubles back at point 0");
    ck_assert(cpxWorldGetHash(world) == hash);
    ck_assert(cpxConveyorNewFloor(world, 4, jog, 39, 0) && cpxConveyorNewPath(world, 4, spike, 1));
    rigFree(rig);
}

TEST(badEditsAreRefusedAndChangeNothing) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, 1, 0), *floor = addFloorBelt(rig, 2, line, 0);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    const cpVect twice[] = {{0, 0}, {0, 0}}, far[] = {{0, 0}, {9000, 0}};
    const cpVect stub[] = {{0, 0}, {300, 0}, {300, 19}};
    EXPECT_REFUSAL(cpxConveyorSetPoints(NULL, 2, line), bad, "belt is NULL");
    EXPECT_REFUSAL(cpxConveyorSetPoints(belt, 2, NULL), bad, "points");
    EXPECT_REFUSAL(cpxConveyorSetPoints(belt, -1, line), CPX_ERROR_RANGE, "from 2");
    EXPECT_REFUSAL(cpxConveyorSetPoints(belt, 2, twice), bad, "coincide");
    EXPECT_REFUSAL(cpxConveyorSetPoints(belt, 2, far), CPX_ERROR_RANGE, "8192");
    EXPECT_REFUSAL(cpxConveyorSetPoints(floor, 3, stub), bad, "narrow the floor");
    EXPECT_REFUSAL(cpxConveyorTeleport(NULL, (cpxPose){0}), bad, "belt is NULL");
    EXPECT_REFUSAL(cpxConveyorTeleport(belt, ((cpxPose){{NAN, 0}, 0})), bad, "pose");
    EXPECT_REFUSAL(cpxConveyorSetCentering(NULL, cpTrue), bad, "belt is NULL");
    EXPECT_REFUSAL(cpxConveyorSetCentering(belt, cpTrue), bad, "cpxConveyorNewFloor");
    EXPECT_REFUSAL(cpxConveyorSetCleats(floor, 3, 9, 1), bad, "a floor has no cleats");
    EXPECT_REFUSAL(cpxConveyorSetSegmentLength(floor, 9), bad, "a floor has no slats");
    EXPECT_REFUSAL(cpxConveyorGetVelocityAt(belt, cpv(0, NAN)).x, 0, "finite");
    EXPECT_REFUSAL(cpxConveyorGetOutlinePose(belt, INFINITY).position.y, 0, "finite");
    ck_assert(cpxWorldGetHash(rig.world) == hash);

    EXPECT_OK(cpxConveyorDestroy(floor));
    EXPECT_REFUSAL(cpxConveyorSetPoints(floor, 3, bent), CPX_ERROR_STATE, "destroyed");
    EXPECT_REFUSAL(cpxConveyorTeleport(floor, (cpxPose){0}), CPX_ERROR_STATE, "destroyed");
    EXPECT_REFUSAL(cpxConveyorSetCentering(floor, cpTrue), CPX_ERROR_STATE, "destroyed");
    ck_assert(cpxConveyorGetOutlineLength(floor) == 300 && cpxConveyorGetPoint(floor, 1).x == 300);
    rigFree(rig);
}

TEST(gettersNameThemselvesWhenGivenNoBelt) {
    EXPECT_REFUSAL(cpxConveyorIsFloor(NULL), cpFalse, "cpxConveyorIsFloor");
    EXPECT_REFUSAL(cpxConveyorGetGravity(NULL), 0, "cpxConveyorGetGravity");
    EXPECT_REFUSAL(cpxConveyorGetCentering(NULL), cpFalse, "cpxConveyorGetCentering");
    EXPECT_REFUSAL(cpxConveyorGetCleatCount(NULL), 0, "cpxConveyorGetCleatCount");
    EXPECT_REFUSAL(cpxConveyorGetCleatHeight(NULL), 0, "cpxConveyorGetCleatHeight");
    EXPECT_REFUSAL(cpxConveyorGetCleatRadius(NULL), 0, "cpxConveyorGetCleatRadius");
    EXPECT_REFUSAL(cpxConveyorGetVelocityAt(NULL, cpvzero).x, 0, "cpxConveyorGetVelocityAt");
    EXPECT_REFUSAL(cpxConveyorGetDrawPose(NULL).angle, 0, "cpxConveyorGetDrawPose");
    EXPECT_REFUSAL(cpxConveyorGetDrawTravel(NULL), 0, "cpxConveyorGetDrawTravel");
    EXPECT_REFUSAL(cpxConveyorGetOutlineLength(NULL), 0, "cpxConveyorGetOutlineLength");
    EXPECT_REFUSAL(cpxConveyorGetOutlinePose(NULL, 0).angle, 0, "cpxConveyorGetOutlinePose");
}

LOOP_TEST(editThatRunsOutOfMemoryChangesNothing, 2) {
    bool hasWorked = false;
    for (long allowed = 0; !hasWorked; allowed++) {
        const Rig rig = rigNew(MEBIBYTE);
        cpxConveyor *belt = addLevelBelt(rig, 200, 0);
        EXPECT_OK(cpxConveyorSetCleats(belt, 3, 9, 1));
        addCrate(rig, cpv(70, RIDE_HEIGHT));
        runSteps(rig, 3);
        const uint64_t hash = cpxWorldGetHash(rig.world);
        failAllocations(allowed, 1000000);
        hasWorked = run ? cpxConveyorSetPoints(belt, 3, bent) == CPX_OK
                        : cpxConveyorNewFloor(rig.world, 3, bent, 40, 900) != NULL;
        failAllocations(0, 0);
        EXPECT(allowed > 0 || !hasWorked, "the call needs no memory");
        EXPECT(hasWorked || strstr(cpxGetError(), "memory"), "%s", cpxGetError());
        EXPECT(hasWorked || cpxWorldGetHash(rig.world) == hash, "failure %ld left a mark", allowed);
        expectExactReplay(rig, 3);
        rigFree(rig);
    }
}

TEST(extremeFloorsStayFinite) {
    const cpVect loop[] = {{0, 0}, {50, 0}, {50, 50}, {0, 50}, {0, 0}};
    const Rig rig = floorRigNew(0);
    addFloorBelt(rig, 5, loop, CPX_CONVEYOR_MAX_VALUE);
    cpBody *atPivot = addBox(rig, cpv(30, 20), 2, 2), *rigid = addBox(rig, cpv(0, 0), 2, 2);
    cpBodySetMoment(rigid, INFINITY);
    runSteps(rig, 30);
    ck_assert(isfinite(cpvlength(cpBodyGetPosition(atPivot))) && cpBodyGetAngle(rigid) == 0);
    rigFree(rig);
}
