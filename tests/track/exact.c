// Exact rewind, in the scenes where other engines' users have reported faults.
#include "../support/game_joints.h"
#include "../support/stage.h"

static void setUpPusher(Stage *stage) {
    addFloor(stage->rig);
    for (int i = 0; i < 6; i++) {
        const int row = i / 3;
        stage->state.bodies[i] = addCrate(stage->rig, cpv(31 * (i % 3), CRATE * (row + 0.5)));
    }
    cpBody *pusher = addCrate(stage->rig, cpv(-60, 20));
    cpBodySetType(pusher, CP_BODY_TYPE_KINEMATIC);
    cpBodySetVelocity(pusher, cpv(200, 0));
}

TEST(anImpactReplaysFromEveryFrame) {
    Stage *stage = stageNew((Script){setUpPusher, .length = 60});
    expectReplaysFromEveryFrame(stage);
    EXPECT(cpBodyGetPosition(stage->state.bodies[2]).x > 150, "the pusher missed");
    stageFree(stage);
}

enum { LEFT_PILE = 0, RIGHT_PILE = 3, SWAP = 50, HIT = 130 };

static void setUpPiles(Stage *stage) {
    cpSpaceSetSleepTimeThreshold(stage->rig.space, 0.3);
    addFloor(stage->rig);
    for (int i = 0; i < 6; i++)
        stage->state.bodies[i] =
            addCrate(stage->rig, cpv(i < 3 ? -150 : 150, CRATE * (i % 3 + 0.5)));
}

static void swapPiles(Stage *stage, cpxFrame frame) {
    if (frame < HIT) cpBodyActivate(stage->state.bodies[frame < SWAP ? RIGHT_PILE : LEFT_PILE]);
    if (frame != HIT) return;
    cpBody *bullet = addCrate(stage->rig, cpv(100, 50));
    cpBodySetVelocity(bullet, cpv(120, 0));
}

static void expectAsleep(const Stage *stage, bool left, bool right) {
    EXPECT(cpBodyIsSleeping(stage->state.bodies[LEFT_PILE]) == left &&
               cpBodyIsSleeping(stage->state.bodies[RIGHT_PILE]) == right,
           "the wrong pile sleeps at frame %d", (int)cpxWorldGetFrame(stage->rig.world));
}

TEST(pilesWakeAndSleepOnTheOriginalFrames) {
    Stage *stage = stageNew((Script){setUpPiles, swapPiles, .length = STAGE_FRAMES});
    stagePlayTo(stage, HIT - 1);
    for (int i = 0; i < 10; i++) {
        stageSeek(stage, SWAP - 1);
        expectAsleep(stage, true, false);
        if (i % 2) stageSeek(stage, HIT - 1);
        stagePlayTo(stage, HIT - 1);
        expectAsleep(stage, false, true);
    }
    stagePlayTo(stage, HIT + 15);
    EXPECT(!cpBodyIsSleeping(stage->state.bodies[RIGHT_PILE]), "the sleeper was not hit");
    stagePlayTo(stage, STAGE_FRAMES);
    expectAsleep(stage, true, true);
    stageFree(stage);
}

static void setUpJoint(Stage *stage) {
    cpBody *ground = cpSpaceGetStaticBody(stage->rig.space);
    cpBody *anchor = stage->state.bodies[0] = addCrate(stage->rig, cpv(0, 200));
    cpBody *load = stage->state.bodies[1] = addCrate(stage->rig, cpv(50, 190));
    cpxWorldAddConstraint(stage->rig.world, cpPivotJointNew(ground, anchor, cpv(0, 210)));
    stage->state.joint = newJoint((JointType)stage->script.variant, anchor, load);
    cpxWorldAddConstraint(stage->rig.world, stage->state.joint);
}

/// The torque changes sign, so that a ratchet both slips and holds.
static void loadJoint(Stage *stage, cpxFrame frame) {
    cpBodySetTorque(stage->state.bodies[1], frame % 30 < 12 ? 9000 : -12000);
    if (frame == 35) retuneJoint(stage->state.joint, 1.8);
}

LOOP_TEST(aLoadedJointReplays, JOINT_TYPES) {
    Stage *stage = stageNew((Script){setUpJoint, loadJoint, .length = 60, .variant = run});
    cpFloat impulses[61] = {0};
    int loadedFrames = 0;
    for (int frame = 1; frame <= 60; frame++) {
        stagePlayTo(stage, frame);
        impulses[frame] = cpConstraintGetImpulse(stage->state.joint);
        loadedFrames += impulses[frame] != 0;
    }
    EXPECT(loadedFrames >= 5, "the joint bore a load for %d frames", loadedFrames);
    for (int frame = 0; frame <= 60; frame++) {
        stageSeek(stage, frame);
        EXPECT(cpConstraintGetImpulse(stage->state.joint) == impulses[frame], "frame %d", frame);
    }
    expectReplaysFromEveryFrame(stage);
    stageFree(stage);
}

static void setUpSpinner(Stage *stage) {
    addFloor(stage->rig);
    cpBody *box = addCrate(stage->rig, cpvzero);
    cpBodySetCenterOfGravity(box, cpv(9.1, -4.3));
    cpBodySetPosition(box, cpv(0.1, 300));
    cpBodySetAngularVelocity(box, 17);
}

TEST(anOffCentreSpinRepeats) {
    Stage *stage = stageNew((Script){setUpSpinner, .length = 120});
    for (int i = 0; i < 20; i++) {
        stagePlayTo(stage, 25 + 5 * i);
        stageSeek(stage, 6 + 5 * i);
    }
    stagePlayTo(stage, 120);
    stageFree(stage);
}

static void setUpPendulum(Stage *stage) {
    addFloor(stage->rig);
    cpBody *ground = cpSpaceGetStaticBody(stage->rig.space);
    cpBody *bob = stage->state.bodies[0] = addCrate(stage->rig, cpv(60, 80));
    cpxWorldAddConstraint(stage->rig.world, cpPivotJointNew(ground, bob, cpv(0, 100)));
}

static void spawnAndDestroy(Stage *stage, cpxFrame frame) {
    if (frame == 20) stage->state.bodies[1] = addCrate(stage->rig, cpv(-40, 50));
    if (frame == 30) EXPECT_OK(cpxWorldDestroyBody(stage->rig.world, stage->state.bodies[0]));
}

static void countRelease(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    ((int *)data)[object.kind] += event == CPX_OBJECT_RELEASED;
}

TEST(spawnsAndDestroysRepeatAndAreFreedOnce) {
    enum { REPEATS = 5 };
    Stage *stage = stageNew((Script){setUpPendulum, spawnAndDestroy, .length = 100});
    int released[CPX_OBJECT_TIMER + 1] = {0};
    EXPECT_OK(cpxWorldSetObjectFunc(stage->rig.world, countRelease, released));
    EXPECT_OK(cpxHistorySetTolerance(stage->rig.history, 0, 0));
    EXPECT_OK(cpxHistorySetExactFrames(stage->rig.history, 40));
    const cpBody *bob = stage->state.bodies[0];
    for (int i = 0; i < REPEATS; i++) {
        stagePlayTo(stage, 40);
        ck_assert(!cpBodyGetSpace(bob));
        stageSeek(stage, 10);
        ck_assert(cpBodyGetSpace(bob));
    }
    stagePlayTo(stage, 100);
    // The bob, and the crate of each abandoned future.
    ck_assert_int_eq(released[CPX_OBJECT_BODY], 1 + REPEATS);
    ck_assert_int_eq(released[CPX_OBJECT_SHAPE], 1 + REPEATS);
    ck_assert_int_eq(released[CPX_OBJECT_CONSTRAINT], 1);
    stageFree(stage);
    // Then the last crate, and the floor.
    ck_assert_int_eq(released[CPX_OBJECT_BODY], 2 + REPEATS);
    ck_assert_int_eq(released[CPX_OBJECT_SHAPE], 3 + REPEATS);
    ck_assert_int_eq(released[CPX_OBJECT_CONSTRAINT], 1);
}

static struct {
    int begins, separates;
    cpxFrame beganAt, separatedAt;
} sensed;

static cpBool enter(cpArbiter *arbiter, cpSpace *space, void *world) {
    (void)arbiter, (void)space;
    sensed.begins++;
    sensed.beganAt = cpxWorldGetFrame(world);
    return true;
}

static void leave(cpArbiter *arbiter, cpSpace *space, void *world) {
    (void)arbiter, (void)space;
    sensed.separates++;
    sensed.separatedAt = cpxWorldGetFrame(world);
}

/// The ball covers one unit a frame.
static void setUpSensor(Stage *stage) {
    cpSpace *space = stage->rig.space;
    cpSpaceSetGravity(space, cpvzero);
    cpBodySetVelocity(addBall(stage->rig, cpv(-60, 0), 5), cpv(60, 0));
    cpShape *sensor = cpCircleShapeNew(cpSpaceGetStaticBody(space), 5.5, cpvzero);
    cpShapeSetSensor(sensor, true);
    cpxWorldAddShape(stage->rig.world, sensor);
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(space, 0, 0);
    handler->beginFunc = enter;
    handler->separateFunc = leave;
    handler->userData = stage->rig.world;
}

LOOP_TEST(aSensorFiresOnlyInSteps, 3) {
    Stage *stage = stageNew((Script){setUpSensor, .length = 100});
    stagePlayTo(stage, 100);
    ck_assert(sensed.beganAt == 50 && sensed.separatedAt == 71);
    sensed.begins = sensed.separates = 0;
    stageSeek(stage, 40 + 20 * run);
    ck_assert(sensed.begins == 0 && sensed.separates == 0);
    stagePlayTo(stage, 100);
    ck_assert_int_eq(sensed.begins, run == 0);
    ck_assert_int_eq(sensed.separates, run < 2);
    stageFree(stage);
}

static cpBody *bodyAt(const Stage *stage, cpVect point) {
    const cpShape *shape =
        cpSpacePointQueryNearest(stage->rig.space, point, 0, CP_SHAPE_FILTER_ALL, NULL);
    return shape ? cpShapeGetBody(shape) : NULL;
}

TEST(aQueryAfterASeekSeesThePastAndChangesNothing) {
    Stage *stage = stageNew((Script){setUpPusher, .length = 90});
    const cpBody *crate = stage->state.bodies[2];
    // No readings in this run, as they make queries of their own.
    runSteps(stage->rig, 20);
    const cpVect early = cpBodyGetPosition(crate);
    runSteps(stage->rig, 70);
    const cpVect late = cpBodyGetPosition(crate);
    ck_assert(bodyAt(stage, early) != crate && bodyAt(stage, late) == crate);
    EXPECT_OK(cpxHistorySeek(stage->rig.history, 20));
    ck_assert(bodyAt(stage, early) == crate && bodyAt(stage, late) == NULL);
    runSteps(stage->rig, 69);
    stagePlayTo(stage, 90);
    stageFree(stage);
}

static void seekFromStep(Stage *stage, cpxFrame frame) {
    if (!stage->rig.history) return;
    EXPECT_REFUSAL(cpxHistorySeek(stage->rig.history, frame - 1), CPX_ERROR_STATE, "callback");
}

static void seekFromContact(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)space;
    Stage *stage = data;
    seekFromStep(stage, cpxWorldGetFrame(stage->rig.world));
}

static void seekFromQuery(cpShape *shape, void *data) {
    (void)shape;
    seekFromContact(NULL, NULL, data);
}

TEST(aRefusedSeekChangesNothing) {
    Stage *stage = stageNew((Script){setUpPusher, seekFromStep, seekFromStep, .length = 60});
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(stage->rig.space);
    handler->postSolveFunc = seekFromContact;
    handler->userData = stage;
    cpxHistoryFree(stage->rig.history);
    cpxHistory *history = stage->rig.history = cpxHistoryNew(stage->rig.world, MEBIBYTE);
    EXPECT_REFUSAL(cpxHistorySeek(history, 0), CPX_ERROR_RANGE, "empty");
    stagePlayTo(stage, 30);
    const cpxFrame notKept[] = {INT64_MIN, -1, 0, 31, INT64_MAX};
    for (int i = 0; i < 5; i++)
        EXPECT_REFUSAL(cpxHistorySeek(history, notKept[i]), CPX_ERROR_RANGE, "frame");
    cpSpaceEachShape(stage->rig.space, seekFromQuery, stage);
    ck_assert(cpxWorldGetFrame(stage->rig.world) == 30);
    ck_assert(cpxHistoryGetFirstFrame(history) == 1 && cpxHistoryGetLastFrame(history) == 30);
    stagePlayTo(stage, 60);
    stageFree(stage);
}

/// The heap that 60 frames take once the first has been recorded.
static size_t bytesForFrames(int staticShapes) {
    const Rig rig = rigNew(512 * MEBIBYTE);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    for (int i = 0; i < 800; i++) cpBodySetAngularVelocity(addBall(rig, cpv(30 * i, 0), 10), i);
    for (int i = 0; i < staticShapes; i++)
        cpxWorldAddShape(rig.world, cpBoxShapeNew2(ground, cpBBNew(5 * i, 100, 5 * i + 4, 104), 0));
    runSteps(rig, 2);
    const size_t before = cpxHistoryGetBytes(rig.history);
    runSteps(rig, 60);
    const size_t bytes = cpxHistoryGetBytes(rig.history) - before;
    rigFree(rig);
    return bytes;
}

TEST(unchangedShapesAddNoBytesToAFrame) {
    const size_t without = bytesForFrames(0);
    ck_assert_uint_gt(without, 60 * 800);
    ck_assert_uint_le(bytesForFrames(5000), without);
}
