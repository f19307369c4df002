// Immune bodies among rewound ones: being carried, held by joints, heard by handlers, and drawn.
#include "../support/rig.h"

static cpBody *makeImmune(Rig rig, cpBody *body) {
    EXPECT_OK(cpxWorldSetImmune(rig.world, (cpxObject){CPX_OBJECT_BODY, .body = body}, cpTrue));
    return body;
}

static const double speeds[] = {-1, -0.3, -2.5};

static void moveLift(cpxWorld *world, void *lift) {
    const cpFloat time = (cpFloat)cpxWorldGetFrame(world) * (cpFloat)DT;
    EXPECT_OK(cpxWorldMoveBody(world, lift, (cpxPose){{20 * time, 30 * cpfsin(time)}, 0}));
}

static cpBody *addLift(Rig rig) {
    cpBody *lift = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpBoxShapeNew(lift, 200, 10, 0)), 1);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, moveLift, lift));
    return lift;
}

LOOP_TEST(aRiderStaysOnARewoundLiftInEveryPicture, 3) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    cpBody *lift = addLift(rig), *rider = makeImmune(rig, addCrate(rig, cpv(0, 5 + CRATE / 2)));
    EXPECT_OK(cpxWorldAdvance(rig.world, 0));
    for (int i = 0; i < 300; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    EXPECT_OK(cpxHistoryStartWinding(rig.history, speeds[run]));
    cpVect seat = cpvzero, last = cpvzero;
    for (int i = 0; i < 240; i++) {
        const double before = cpxWorldGetDrawFrame(rig.world);
        EXPECT_OK(cpxWorldAdvance(rig.world, 0.4 * DT));
        const double moment = cpxWorldGetDrawFrame(rig.world);
        const cpVect drawn = cpxWorldGetDrawPose(rig.world, lift).position;
        const cpVect offset = cpvsub(cpxWorldGetDrawPose(rig.world, rider).position, drawn);
        ck_assert_double_eq_tol(drawn.x, 20 * moment * DT, 1e-3);
        // It slides a little as the lift turns round.
        if (i == 60) seat = offset;
        if (i > 60) {
            ck_assert_double_eq_tol(moment - before, 0.4 * speeds[run], 1e-6);
            EXPECT(cpvdist(offset, seat) < 0.3, "picture %d: %g off", i, cpvdist(offset, seat));
            EXPECT(speeds[run] < -1 || cpvdist(offset, last) < 0.05, "picture %d shakes", i);
        }
        last = offset;
    }
    ck_assert_double_eq_tol(seat.y, 5 + CRATE / 2, 0.3);
    rigFree(rig);
}

LOOP_TEST(aBeltRunsBackwardsUnderIt, 6) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    const bool isFloor = run >= 3;
    const cpVect path[] = {{-600, 0}, {600, 0}};
    if (isFloor) cpSpaceSetGravity(rig.space, cpvzero);
    cpxConveyor *belt = isFloor ? cpxConveyorNewFloor(rig.world, 2, path, 100, GRAVITY)
                                : cpxConveyorNewPath(rig.world, 2, path, 5);
    EXPECT_OK(cpxConveyorSetSpeed(belt, 40));
    cpBody *crate = makeImmune(rig, addCrate(rig, cpv(0, isFloor ? 0 : 5 + CRATE / 2)));
    runSteps(rig, 200);
    EXPECT_OK(cpxHistoryStartWinding(rig.history, speeds[run % 3]));
    runSteps(rig, 30);
    const cpFloat x = cpBodyGetPosition(crate).x;
    runSteps(rig, 30);
    ck_assert_double_eq_tol(cpBodyGetPosition(crate).x - x, 20 * speeds[run % 3], 0.05);
    ck_assert(cpxConveyorGetSpeed(belt) == 40);
    EXPECT_OK(cpxHistoryStartWinding(rig.history, 0));
    runSteps(rig, 30);
    ck_assert_double_eq_tol(cpBodyGetVelocity(crate).x, 0, 0.01);
    rigFree(rig);
}

/// A light stack, awake or asleep, bears a heavy immune crate, and is not moved by it.
LOOP_TEST(itMovesNothingThatRewinds, 2) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    if (run) cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    addFloor(rig);
    cpBody *low = addCrate(rig, cpv(0, CRATE / 2)), *high = addCrate(rig, cpv(0, 1.5 * CRATE));
    cpxWorldAddConstraint(rig.world, cpPivotJointNew(low, high, cpv(0, CRATE)));
    runSteps(rig, 120);
    ck_assert(cpBodyIsSleeping(high) == run);
    cpBody *weight = makeImmune(rig, addCrate(rig, cpv(4, 2.6 * CRATE)));
    cpBodySetMass(weight, 1000);
    cpBodySetMoment(weight, cpMomentForBox(1000, CRATE, CRATE));
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    for (int i = 0; i < 60; i++) {
        cpxPose then;
        runSteps(rig, 1);
        EXPECT_OK(cpxHistoryGetPose(rig.history, high, cpxWorldGetFrame(rig.world), &then));
        ck_assert(cpveql(cpBodyGetPosition(high), then.position) && cpBodyGetMass(high) == 1);
    }
    ck_assert_double_eq_tol(cpBodyGetPosition(weight).y, 2.5 * CRATE, 0.6);
    rigFree(rig);
}

TEST(aRewoundBodyPushesIt) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *ram = addCrate(rig, cpvzero);
    cpBodySetVelocity(ram, cpv(120, 0));
    runSteps(rig, 100);
    cpBody *ball = makeImmune(rig, addBall(rig, cpv(150, 0), 5));
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    runSteps(rig, 50);
    ck_assert_double_eq_tol(cpBodyGetVelocity(ball).x, -120, 0.01);
    ck_assert(cpBodyGetVelocity(ram).x == 120 && cpBodyGetPosition(ball).x < 85);
    rigFree(rig);
}

/// The hand picks the key up in flight, and is then wound or sought to before that.
LOOP_TEST(theKeyStaysInTheHandAndNothingIsFlung, 8) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *hand = addBall(rig, cpvzero, 5), *key = makeImmune(rig, addBall(rig, cpv(500, 500), 2));
    const bool isWelded = run >= 4;
    cpBodySetVelocity(hand, cpv(100, 0));
    cpBodySetAngularVelocity(hand, 1);
    runSteps(rig, 90);
    const cpVect grip = isWelded ? cpv(10, 0) : cpvzero;
    cpBodySetPosition(key, cpBodyLocalToWorld(hand, grip));
    cpBodySetVelocity(key, cpBodyGetVelocityAtLocalPoint(hand, grip));
    cpConstraint *joint =
        cpxWorldAddConstraint(rig.world, cpPivotJointNew2(hand, key, grip, cpvzero));
    cpConstraintSetCollideBodies(joint, cpFalse);
    if (isWelded) {
        cpBodySetAngle(key, cpBodyGetAngle(hand));
        cpBodySetAngularVelocity(key, 1);
        cpxWorldAddConstraint(rig.world, cpGearJointNew(hand, key, 0, 1));
    }
    runSteps(rig, 10);
    EXPECT_OK(run % 4 == 3 ? cpxHistorySeek(rig.history, 20)
                           : cpxHistoryStartWinding(rig.history, speeds[run % 4]));
    for (int i = 0; i < 45; i++) {
        if (i == 35) EXPECT_OK(cpxHistoryStopRewind(rig.history));
        const cpFloat gap = cpvdist(cpBodyGetPosition(key), cpBodyLocalToWorld(hand, grip));
        EXPECT(cpConstraintGetSpace(joint) && gap < 0.2, "a gap of %g at step %d", gap, i);
        runSteps(rig, 1);
    }
    ck_assert_double_lt(cpvdist(cpBodyGetVelocity(hand), cpv(100, 0)), isWelded ? 8 : 0.01);
    ck_assert_double_eq_tol(cpBodyGetAngularVelocity(key), isWelded, 0.05);
    rigFree(rig);
}

/// A bob hangs by a rod from the hub of a spinning wheel, and a second joint leaves it free to
/// swing.
LOOP_TEST(aLooseSecondJointDoesNotWhirlItRoundItsLeader, 8) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *wheel = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpBody *bob = makeImmune(rig, addBall(rig, cpv(0, -100), 2));
    cpxWorldAddConstraint(rig.world, cpPinJointNew(wheel, bob, cpvzero, cpvzero));
    cpxWorldAddConstraint(rig.world, run % 2
                                         ? cpGearJointNew(wheel, bob, 0, 1)
                                         : cpSlideJointNew(wheel, bob, cpv(5, 0), cpvzero, 0, 150));
    runSteps(rig, 30);
    cpBodySetAngularVelocity(wheel, 6);
    runSteps(rig, 60);
    EXPECT_OK(run / 2 == 3 ? cpxHistorySeek(rig.history, 20)
                           : cpxHistoryStartWinding(rig.history, speeds[run / 2]));
    for (int i = 0; i < 40; i++) {
        if (i == 30) EXPECT_OK(cpxHistoryStopRewind(rig.history));
        const cpFloat rod = cpvlength(cpBodyGetPosition(bob));
        const cpFloat speed = cpvlength(cpBodyGetVelocity(bob));
        // The wheel would whirl it at 600. Turned with the wheel, it may swing a little.
        EXPECT(cpfabs(rod - 100) < 0.5 && speed < 100,
               "step %d: the rod is %g long, and the bob does %g", i, rod, speed);
        runSteps(rig, 1);
    }
    rigFree(rig);
}

/// Each wheel is on an axle of its own, and the immune one turns the other way at half the speed.
LOOP_TEST(aGearedWheelFollowsAndFlingsNothing, 4) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    cpBody *driver = addBall(rig, cpvzero, 5),
           *wheel = makeImmune(rig, addBall(rig, cpv(50, 0), 5));
    cpxWorldAddConstraint(rig.world, cpPivotJointNew(ground, driver, cpvzero));
    cpxWorldAddConstraint(rig.world, cpPivotJointNew(ground, wheel, cpv(50, 0)));
    cpxWorldAddConstraint(rig.world, cpGearJointNew(driver, wheel, 0, -2));
    cpBodySetAngularVelocity(driver, 4);
    cpBodySetAngularVelocity(wheel, -2);
    runSteps(rig, 120);
    EXPECT_OK(run == 3 ? cpxHistorySeek(rig.history, 20)
                       : cpxHistoryStartWinding(rig.history, speeds[run]));
    for (int i = 0; i < 40; i++) {
        if (i == 30) EXPECT_OK(cpxHistoryStopRewind(rig.history));
        runSteps(rig, 1);
        ck_assert_double_eq_tol(cpBodyGetAngle(wheel), cpBodyGetAngle(driver) / -2, 0.01);
        ck_assert_double_eq_tol(cpBodyGetAngularVelocity(driver), 4, 0.01);
    }
    rigFree(rig);
}

TEST(aJointThatWasLetGoStaysSoAndOneWhoseOtherEndIsUndoneEnds) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *hand = addBall(rig, cpvzero, 5), *key = makeImmune(rig, addBall(rig, cpv(20, 0), 2));
    cpConstraint *old =
        cpxWorldAddConstraint(rig.world, cpPinJointNew(hand, key, cpvzero, cpvzero));
    runSteps(rig, 10);
    EXPECT_OK(cpxWorldDestroyConstraint(rig.world, old));
    cpBody *hook = addBall(rig, cpv(50, 0), 5);
    cpConstraint *fresh =
        cpxWorldAddConstraint(rig.world, cpPinJointNew(hook, key, cpvzero, cpvzero));
    runSteps(rig, 10);
    const cpVect position = cpBodyGetPosition(key);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    ck_assert(!cpConstraintGetSpace(old) && !cpConstraintGetSpace(fresh));
    ck_assert(cpveql(cpBodyGetPosition(key), position));
    runSteps(rig, 10);
    rigFree(rig);
}

static struct {
    cpBody *hero;
    int touching, begun, strangers; ///< Immune.
    int score;                      ///< Rewinds.
} tally;

static bool isHeros(const cpArbiter *arbiter) {
    CP_ARBITER_GET_BODIES(arbiter, a, b);
    tally.strangers += a != tally.hero && b != tally.hero;
    return a == tally.hero || b == tally.hero;
}

static cpBool begin(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)data;
    if (!isHeros(arbiter)) return cpTrue;
    tally.touching++, tally.begun++, tally.score++;
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    cpShape *other = cpShapeGetBody(a) == tally.hero ? b : a;
    if (cpShapeGetSensor(other)) EXPECT_OK(cpxWorldDestroyShape(cpxSpaceGetWorld(space), other));
    return cpTrue;
}

static cpBool preSolve(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space, (void)data;
    isHeros(arbiter);
    return cpTrue;
}

static void separate(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space, (void)data;
    tally.touching -= isHeros(arbiter);
}

static void countArbiter(cpBody *body, cpArbiter *arbiter, void *count) {
    (void)body;
    *(int *)count += cpArbiterGetCount(arbiter) > 0;
}

TEST(handlersHearOnlyOfItsPairsWhichBeginAndSeparateOnce) {
    const Rig rig = rigNew(MEBIBYTE);
    memset(&tally, 0, sizeof tally);
    EXPECT_OK(cpxWorldAddImmuneState(rig.world, &tally.touching, 3 * sizeof(int)));
    EXPECT_OK(cpxWorldAddState(rig.world, &tally.score, sizeof tally.score));
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = begin;
    handler->preSolveFunc = preSolve;
    handler->separateFunc = separate;
    addFloor(rig);
    addCrate(rig, cpv(200, 100));
    cpShape *coin = cpxWorldAddShape(
        rig.world, cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 1, cpv(0, 1)));
    cpShapeSetSensor(coin, cpTrue);
    runSteps(rig, 60);
    addCrate(rig, cpv(0, 1.5 * CRATE));
    cpBodySetType(cpShapeGetBody(cpSpacePointQueryNearest(rig.space, cpv(0, 1.5 * CRATE), 0,
                                                          CP_SHAPE_FILTER_ALL, NULL)),
                  CP_BODY_TYPE_KINEMATIC);
    tally.hero = makeImmune(rig, addCrate(rig, cpv(0, 2.5 * CRATE)));
    runSteps(rig, 20);
    ck_assert(tally.begun == 1 && tally.strangers > 0);

    // It stands on a crate until that is undone, and then falls through the coin to the floor.
    tally.strangers = 0;
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    for (int i = 0; i < 70; i++) {
        runSteps(rig, 1);
        int contacts = 0;
        cpBodyEachArbiter(tally.hero, countArbiter, &contacts);
        EXPECT(tally.touching == contacts, "%d begun, %d contacts", tally.touching, contacts);
        EXPECT(i > 18 || tally.begun == 1, "it began again");
    }
    ck_assert(tally.touching == 1 && tally.begun > 2 && tally.strangers == 0);
    ck_assert(tally.score == 0 && cpShapeGetSpace(coin));
    rigFree(rig);
}
