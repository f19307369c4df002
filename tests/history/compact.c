// Compact frames: what they keep to a tolerance, what they keep exactly, and playing on from them.
#include "../support/rig.h"

static Rig newCompactRig(void) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    cpxHistorySetExactFrames(rig.history, 1);
    return rig;
}

static cpxPose poseOf(const cpBody *body) {
    return (cpxPose){cpBodyGetPosition(body), cpBodyGetAngle(body)};
}

static void expectNear(cpxPose kept, cpxPose real, double distance, double angle, int frame) {
    EXPECT(cpvdist(kept.position, real.position) <= distance &&
               fabs(kept.angle - real.angle) <= angle,
           "frame %d is off by %g and %g rad", frame, cpvdist(kept.position, real.position),
           kept.angle - real.angle);
}

LOOP_TEST(everyPoseIsWithinTolerance, 2) {
    enum { BODIES = 12, FRAMES = 1500 };
    const Rig rig = newCompactRig();
    const double distance = run ? 0.001 : 0.05, angle = run ? 0.2 : 0.005;
    if (run) cpxHistorySetTolerance(rig.history, distance, angle);
    addFloor(rig);
    cpBody *bodies[BODIES];
    static cpxPose seen[FRAMES + 1][BODIES];
    uint64_t seed = 5;
    for (int i = 0; i < BODIES; i++)
        cpBodySetCenterOfGravity(bodies[i] = addCrate(rig, cpv(40 * i, 50)), cpv(i % 3 * 5, 0));
    for (int frame = 1; frame <= FRAMES; frame++) {
        cpBody *body = bodies[randomBelow(&seed, BODIES)];
        if (frame % 7 == 0) cpBodySetVelocity(body, cpv(randomBetween(&seed, -99, 99), 300));
        if (frame % 50 == 0) cpBodySetAngle(body, randomBetween(&seed, -1e7, 1e7));
        if (frame % 90 == 0)
            cpBodySetPosition(body, cpv(frame % 180 ? 0 : pow(10, frame / 50.0), 200));
        runSteps(rig, 1);
        for (int i = 0; i < BODIES; i++) seen[frame][i] = poseOf(bodies[i]);
    }
    ck_assert_int_eq(cpxHistoryGetFirstExactFrame(rig.history), FRAMES);
    for (int frame = 1; frame <= FRAMES; frame++) {
        if (frame % 10 == 0) EXPECT_OK(cpxHistorySeek(rig.history, frame));
        for (int i = 0; i < BODIES; i++) {
            cpxPose pose = poseOf(bodies[i]);
            if (frame % 10) EXPECT_OK(cpxHistoryGetPose(rig.history, bodies[i], frame, &pose));
            expectNear(pose, seen[frame][i], distance, angle, frame);
        }
    }
    rigFree(rig);
}

TEST(velocitiesAreNeverTakenAcrossATeleportOrAGap) {
    const Rig rig = newCompactRig();
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *body = addBall(rig, cpvzero, 5);
    cpBodySetVelocity(body, cpv(100, 0));
    cpBodySetAngularVelocity(body, 4);
    for (int frame = 1; frame <= 100; frame++) {
        if (frame == 30) cpBodySetPosition(body, cpv(-9000, 500));
        cpxHistorySetRecording(rig.history, frame < 50 || frame > 70);
        runSteps(rig, 1);
    }
    for (int frame = 1; frame < 100; frame++) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        EXPECT(cpvdist(cpBodyGetVelocity(body), cpv(100, 0)) <= 0.1 / DT, "velocity at frame %d",
               frame);
        EXPECT(fabs(cpBodyGetAngularVelocity(body) - 4) <= 0.01 / DT, "spin at frame %d", frame);
    }
    rigFree(rig);
}

TEST(kinematicSpinsRatchetsAndPropertiesStayExact) {
    const Rig rig = newCompactRig();
    cpBody *drum = cpxWorldAddBody(rig.world, cpBodyNewKinematic()),
           *wheel = addBall(rig, cpv(99, 0), 9);
    cpConstraint *ratchet = cpxWorldAddConstraint(
        rig.world, cpRatchetJointNew(cpSpaceGetStaticBody(rig.space), wheel, 0, 0.37));
    cpBodySetAngularVelocity(wheel, 5);
    cpFloat clicks[101];
    for (int frame = 1; frame <= 100; frame++) {
        cpBodySetAngularVelocity(drum, 0.123 * frame);
        cpShapeSetFriction(shapeOf(wheel), 0.01 * frame);
        runSteps(rig, 1);
        clicks[frame] = cpRatchetJointGetAngle(ratchet);
    }
    ck_assert_double_gt(clicks[100], 5);
    for (int frame = 99; frame > 0; frame--) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        EXPECT(cpBodyGetAngularVelocity(drum) == (cpFloat)(0.123 * frame) &&
                   cpRatchetJointGetAngle(ratchet) == clicks[frame] &&
                   cpShapeGetFriction(shapeOf(wheel)) == (cpFloat)(0.01 * frame),
               "frame %d", frame);
    }
    rigFree(rig);
}

typedef struct Pairs {
    int open, separations;
    char marks[2];
} Pairs;

static cpBool begin(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    Pairs *pairs = data;
    EXPECT(!cpArbiterGetUserData(arbiter), "a pair began twice");
    cpArbiterSetUserData(arbiter, pairs->marks);
    pairs->open++;
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    return cpShapeGetCollisionType(a) + cpShapeGetCollisionType(b) != 2;
}

static void separate(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    Pairs *pairs = data;
    EXPECT(cpArbiterGetUserData(arbiter) == pairs->marks, "a pair separated that had not begun");
    cpArbiterSetUserData(arbiter, NULL);
    pairs->open--;
    pairs->separations++;
}

LOOP_TEST(beginAndSeparateStayPaired, 6) {
    const Rig rig = newCompactRig();
    Pairs pairs = {0};
    cpxWorldAddState(rig.world, &pairs.open, sizeof pairs.open);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = begin;
    handler->separateFunc = separate;
    handler->userData = &pairs;
    if (run % 2) cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    addFloor(rig);
    cpShapeSetSensor(
        cpxWorldAddShape(rig.world, cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 50, cpvzero)),
        cpTrue);
    uint64_t seed = (uint64_t)run;
    for (int i = 0; i < 30; i++) {
        cpBody *crate = addCrate(rig, cpv(randomBetween(&seed, -99, 99), 20 + 20 * i));
        cpShapeSetCollisionType(shapeOf(crate), i % 2);
        if (i < run) cpxHistoryUnregisterBody(rig.history, crate);
    }
    for (int round = 0; round < 30; round++) {
        runSteps(rig, 30);
        EXPECT_OK(
            cpxHistorySeek(rig.history, cpxWorldGetFrame(rig.world) - 1 - randomBelow(&seed, 28)));
    }
    ck_assert_int_gt(pairs.open, 20);
    rigFree(rig);
    ck_assert(pairs.open == 0 && pairs.separations > 100);
}

LOOP_TEST(aSettledPyramidBarelyMoves, 8) {
    enum { ROWS = 10, CRATES = ROWS * (ROWS + 1) / 2 };
    const Rig rig = newCompactRig();

    addFloor(rig);
    cpBody *crates[CRATES];
    cpVect settled[CRATES];
    for (int row = 0, i = 0; row < ROWS; row++) {
        for (int k = 0; k < ROWS - row; k++)
            crates[i++] = addCrate(rig, cpv(run * 0.013 + 32 * k + 16 * row, 15 + 30 * row));
    }
    runSteps(rig, 400);
    for (int i = 0; i < CRATES; i++) settled[i] = cpBodyGetPosition(crates[i]);
    EXPECT_OK(cpxHistorySeek(rig.history, 390 - run));
    double farthest = 0;
    for (int frame = 0; frame < 200; frame++) {
        runSteps(rig, 1);
        for (int i = 0; i < CRATES; i++)
            farthest = fmax(farthest, cpvdist(cpBodyGetPosition(crates[i]), settled[i]));
    }

    ck_assert_double_lt(farthest, 1);
    rigFree(rig);
}

static void expectGroundContact(cpBody *body, cpArbiter *arbiter, void *count) {
    (void)body;
    EXPECT(cpArbiterGetCount(arbiter) > 0 && fabs(cpArbiterGetDepth(arbiter, 0)) < 0.2,
           "no true contact");
    EXPECT(cpArbiterGetNormal(arbiter).y < -0.99, "the floor's normal is off");
    ++*(int *)count;
}

TEST(aContactThatRoundingPartsIsStillListedWithItsPoint) {
    enum { THINGS = 20 };
    const Rig rig = newCompactRig();
    addFloor(rig);
    cpBody *things[THINGS];
    for (int i = 0; i < THINGS; i++) {
        const cpVect place = {300 + 50 * i, 14.999 - 0.002 * i};
        things[i] = i % 2 ? addCrate(rig, place) : addBall(rig, place, 15);
    }
    cpSpaceSetGravity(rig.space, cpvzero);
    // Both give a grid with a line just above 15, as floats leave more of a margin.
    cpxHistorySetTolerance(rig.history, OR_FLOATS(0.11, 0.1221), 0.005);
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    int count = 0, parted = 0;
    for (int i = 0; i < THINGS; i++) {
        cpBodyEachArbiter(things[i], expectGroundContact, &count);
        parted += cpBodyGetPosition(things[i]).y > 15;
    }
    EXPECT(count == THINGS && parted > 0, "%d contacts, %d parted", count, parted);
    rigFree(rig);
}
