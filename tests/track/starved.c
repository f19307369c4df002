// Following the game in corners: without memory, on Chipmunk's own index, after a body has left.
#include "../support/allocator.h"
#include "../support/yard.h"

LOOP_TEST(aJointIsRefusedADynamicBodyThatHasLeft, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.05);
    addFloor(rig);
    cpBody *stayer = addCrate(rig, cpv(0, 15));
    runSteps(rig, 1);
    cpBody *leaver = addCrate(rig, cpv(50, 15));
    EXPECT_OK(run ? cpxWorldRemoveBody(rig.world, leaver) : cpxHistorySeek(rig.history, 1));
    cpConstraint *joint = cpPinJointNew(stayer, leaver, cpvzero, cpvzero);
    REFUSED(!cpxWorldAddConstraint(rig.world, joint), "add the body first");
    ck_assert(cpxWorldAddBody(rig.world, leaver) && cpxWorldAddConstraint(rig.world, joint));
    runSteps(rig, 30);
    rigFree(rig);
}

TEST(aShapeThatWasNeverNotedIsInTheSpaceThatIsLeft) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpSpaceSetSleepTimeThreshold(rig.space, DT / 2);
    failAllocations(0, 1000);
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpShape *shape = cpSpaceAddShape(rig.space, cpCircleShapeNew(body, 9, cpvzero));
    cpxWorldFree(rig.world);
    failAllocations(0, 0);
    ck_assert(cpSpacePointQueryNearest(rig.space, cpvzero, 0, CP_SHAPE_FILTER_ALL, NULL) == shape);
    cpSpaceStep(rig.space, DT);
    cpSpaceFree(rig.space);
    cpShapeFree(shape);
    cpBodyFree(body);
}

static void forgetContacts(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)data;
    cpSpaceSetCollisionPersistence(space, 0);
}

static void forgetContactsEarly(cpxWorld *world, void *data) {
    forgetContacts(NULL, cpxWorldGetSpace(world), data);
}

LOOP_TEST(aPersistenceOfZeroSetInsideAStepBecomesOne, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    cpBody *leaver = addCrate(rig, cpv(-50, 15));
    for (int i = 0; i < 8; i++) addCrate(rig, cpv(50 * i, 15));
    if (run) cpSpaceAddCollisionHandler(rig.space, 0, 0)->separateFunc = forgetContacts;
    runSteps(rig, 5);
    if (!run) EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, forgetContactsEarly, NULL));
    cpBodySetPosition(leaver, cpv(-50, 500));
    runSteps(rig, 1);
    ck_assert_uint_eq(cpSpaceGetCollisionPersistence(rig.space), 1);
    expectExactReplay(rig, 10);
    rigFree(rig);
}

TEST(aShapelessBodyThatFallsAsleepWithoutMemoryIsStillKnown) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpSpaceSetSleepTimeThreshold(rig.space, 2.5 * DT);
    cpBody *sleeper = cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
    runSteps(rig, 2);
    cpBody *stranger = cpSpaceAddBody(rig.space, cpBodyNewKinematic());
    failAllocations(0, 1000);
    ck_assert_int_eq(cpxWorldStep(rig.world), CPX_ERROR_MEMORY);
    failAllocations(0, 0);
    ck_assert(cpBodyIsSleeping(sleeper));
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert(!cpBodyIsSleeping(sleeper));
    rigFree(rig);
    cpBodyFree(stranger);
}

static void switchIndexAndStarve(cpxWorld *world, void *data) {
    (void)data;
    cpSpaceUseSpatialHash(cpxWorldGetSpace(world), 30, 100);
    failAllocations(0, 1000);
}

// Whether the solver wipes a static body's tag depends on which way its contacts turn it.
LOOP_TEST(aStoppedBeltIsStillKnownAfterAStepOnChipmunksOwnIndex, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxConveyorNew(rig.world, cpv(0, -10), cpv(run ? 99 : -99, -10), 10);
    addCrate(rig, cpv(run ? 50 : -50, 5));
    runSteps(rig, 2);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, switchIndexAndStarve, NULL));
    ck_assert_int_eq(cpxWorldStep(rig.world), CPX_ERROR_MEMORY);
    failAllocations(0, 0);
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    ck_assert_uint_eq(cpxWorldGetHash(rig.world), hash);
    rigFree(rig);
}
