// Corners of exact rewind that the random game reaches too rarely to be relied on.
#include "../support/stage.h"

static void noteFrame(cpxWorld *world, cpxTimer timer, void *frame) {
    (void)timer;
    *(cpxFrame *)frame = cpxWorldGetFrame(world);
}

static cpxFrame rangAt;

static void startTimer(cpArbiter *arbiter, cpSpace *space, void *world) {
    (void)arbiter, (void)space;
    ck_assert(cpxTimerAfter(world, 0, noteFrame, &rangAt).id);
}

static void destroyBody(cpBody *body, void *world) {
    EXPECT_OK(cpxWorldDestroyBody(world, body));
}

LOOP_TEST(aQueuedRemovalRunsBeforeTheStepWithOrWithoutARecord, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->separateFunc = startTimer;
    handler->userData = rig.world;
    addFloor(rig);
    addCrate(rig, cpv(0, 14.9));
    runSteps(rig, 5);
    cpSpaceEachBody(rig.space, destroyBody, rig.world);
    if (run) EXPECT_OK(cpxHistoryRecord(rig.history));
    runSteps(rig, 3);
    ck_assert_int_eq(rangAt, 6);
    rigFree(rig);
}

TEST(everyReplayMayAddABlockAgain) {
    const Rig rig = rigNew(MEBIBYTE);
    int block = 0;
    runSteps(rig, 2);
    for (int frame = 1; frame < 5; frame++) {
        runSteps(rig, 3);
        EXPECT_OK(cpxWorldAddState(rig.world, &block, sizeof block));
        runSteps(rig, 3);
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
    }
    rigFree(rig);
}

static void removeShapeThenDestroyBody(cpShape *shape, void *world) {
    EXPECT_OK(cpxWorldRemoveShape(world, shape));
    EXPECT_OK(cpxWorldDestroyBody(world, cpShapeGetBody(shape)));
}

/// If the world took the shape for its own, the last line would free it a second time.
LOOP_TEST(aRemovedShapeStaysTheGamesWhenItsBodyIsDestroyed, 2) {
    const Rig rig = rigNew(0);
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpShape *shape = cpSpaceAddShape(rig.space, cpCircleShapeNew(body, 5, cpvzero));
    if (run)
        cpSpaceEachShape(rig.space, removeShapeThenDestroyBody, rig.world);
    else
        removeShapeThenDestroyBody(shape, rig.world);
    runSteps(rig, 1);
    rigFree(rig);
    cpShapeFree(shape);
}

static void setUpTether(Stage *stage) {
    cpSpaceSetSleepTimeThreshold(stage->rig.space, 0.1);
    addFloor(stage->rig);
    cpBody *ground = cpSpaceGetStaticBody(stage->rig.space);
    stage->state.bodies[0] = addCrate(stage->rig, cpv(0, 14.9));
    stage->state.joint = cpSlideJointNew(ground, stage->state.bodies[0], cpvzero, cpvzero, 0, 30);
    cpxWorldAddConstraint(stage->rig.world, stage->state.joint);
}

static void pullLater(Stage *stage, cpxFrame frame) {
    if (frame > 15) cpBodySetForce(stage->state.bodies[0], cpv(5000, 0));
}

TEST(aJointThatSleptSlackHasNoImpulseAfterASeek) {
    Stage *stage = stageNew((Script){setUpTether, pullLater, .length = 40});
    stagePlayTo(stage, 40);
    ck_assert(cpConstraintGetImpulse(stage->state.joint) > 0);
    stageSeek(stage, 12);
    ck_assert(cpBodyIsSleeping(stage->state.bodies[0]));
    ck_assert(cpConstraintGetImpulse(stage->state.joint) == 0);
    stageFree(stage);
}

static void setUpStack(Stage *stage) {
    cpSpaceSetSleepTimeThreshold(stage->rig.space, 0.1);
    addFloor(stage->rig);
    for (int i = 0; i < 3; i++)
        stage->state.bodies[i] = addCrate(stage->rig, cpv(0, 14.9 + 29.9 * i));
    stage->state.bodies[3] = addCrate(stage->rig, cpv(200, 900));
}

/// Of the stack, this changes only the body at the head of its group.
static void joinGroup(Stage *stage, cpxFrame frame) {
    if (frame == 30) cpBodySleepWithGroup(stage->state.bodies[3], stage->state.bodies[0]);
}

TEST(aSleepersContactsKeepTheirOrderWhenItsNeighbourIsRestored) {
    Stage *stage = stageNew((Script){setUpStack, joinGroup, .length = 32});
    expectReplaysFromEveryFrame(stage);
    stageSeek(stage, 29);
    stageFree(stage);
}

static void setUpCrate(Stage *stage) {
    addFloor(stage->rig);
    stage->state.bodies[0] = addCrate(stage->rig, cpv(0, 14.9));
}

/// The contact ends for one step and comes back with its old impulses, unless they have expired.
static void hopAndShortenPersistence(Stage *stage, cpxFrame frame) {
    if (frame == 10) cpBodySetPosition(stage->state.bodies[0], cpv(0, 20));
    if (frame != 11) return;
    cpSpaceSetCollisionPersistence(stage->rig.space, 1);
    cpBodySetPosition(stage->state.bodies[0], cpv(0, 14.9));
}

TEST(aChangeOfCollisionPersistenceReplays) {
    Stage *stage = stageNew((Script){setUpCrate, hopAndShortenPersistence, .length = 15});
    expectReplaysFromEveryFrame(stage);
    stageFree(stage);
}
