// The fixed step, wall time, draw poses and game memory.
#include "../support/rig.h"

typedef struct Log {
    char text[64];
    cpBody *queued;
} Log;

static void note(Log *log, char mark) {
    log->text[strlen(log->text)] = mark;
}

static void notePre(cpxWorld *world, void *log) {
    note(log, (char)('0' + cpxWorldGetFrame(world)));
}

static void noteTimer(cpxWorld *world, cpxTimer timer, void *log) {
    (void)world, (void)timer;
    note(log, 't');
}

static cpBool noteBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter;
    Log *log = data;
    log->queued = cpxWorldAddBody(cpSpaceGetUserData(space), cpBodyNew(1, 1));
    note(log, cpBodyGetSpace(log->queued) ? '!' : 'b');
    return cpTrue;
}

static void notePost(cpxWorld *world, void *data) {
    Log *log = data;
    note(log, cpBodyGetSpace(log->queued) == cpxWorldGetSpace(world) ? 'p' : '!');
}

TEST(aStepRunsItsPhasesInOrder) {
    const Rig rig = rigNew(MEBIBYTE);
    Log log = {"", NULL};
    addFloor(rig);
    addCrate(rig, cpv(0, 14));
    cpSpaceSetUserData(rig.space, rig.world);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = noteBegin;
    handler->userData = &log;
    cpxWorldSetPreStepFunc(rig.world, notePre, &log);
    cpxWorldSetPostStepFunc(rig.world, notePost, &log);
    cpxTimerAfter(rig.world, 0, noteTimer, &log);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 0);
    runSteps(rig, 2);
    ck_assert_str_eq(log.text, "1tbp2p");
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), 2);
    rigFree(rig);
}

TEST(aRunningSpaceIsAdoptedAndHandedBack) {
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -GRAVITY));
    cpSpaceSetSleepTimeThreshold(space, 0.2);
    cpShape *floor = cpSpaceAddShape(
        space, cpSegmentShapeNew(cpSpaceGetStaticBody(space), cpv(-99, 0), cpv(99, 0), 0));
    cpBody *ball = cpSpaceAddBody(space, cpBodyNew(1, 50));
    cpBodySetPosition(ball, cpv(0, 10));
    cpShape *skin = cpSpaceAddShape(space, cpCircleShapeNew(ball, 10, cpvzero));
    for (int i = 0; i < 60; i++) cpSpaceStep(space, DT);
    ck_assert(cpBodyIsSleeping(ball));

    Rig rig = {space, cpxWorldNew(space, DT), NULL};
    EXPECT_REFUSAL(cpxWorldNew(space, DT), NULL, "has a world already");
    rig.history = cpxHistoryNew(rig.world, MEBIBYTE);
    runSteps(rig, 1);
    cpBodySetVelocity(ball, cpv(0, 100));
    expectExactReplay(rig, 40);
    EXPECT_OK(cpxHistorySeek(rig.history, 30));
    cpxWorldFree(rig.world);

    cpBodySetVelocity(ball, cpv(0, 200));
    for (int i = 0; i < 120; i++) cpSpaceStep(space, DT);
    ck_assert_double_eq_tol(cpBodyGetPosition(ball).y, 10, 1);
    ck_assert_ptr_eq(cpSpacePointQueryNearest(space, cpv(0, 12), 0, CP_SHAPE_FILTER_ALL, NULL),
                     skin);
    cpSpaceFree(space);
    cpShapeFree(floor);
    cpShapeFree(skin);
    cpBodyFree(ball);
}

TEST(advanceKeepsTheRemainderAndFollowsTheScale) {
    const Rig rig = rigNew(MEBIBYTE);
    for (int i = 0; i < 144 * 100; i++) EXPECT_OK(cpxWorldAdvance(rig.world, 1.0 / 144));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 6000);
    cpxWorldSetTimeScale(rig.world, 0.25);
    for (int i = 0; i < 43; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 6010);
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 6000));
    EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 6001);
    rigFree(rig);
}

TEST(aLongFrameTakesTheCapAndLeavesNoBacklog) {
    const Rig rig = rigNew(0);
    ck_assert_int_eq(cpxWorldGetMaxSteps(rig.world), 15);
    EXPECT_OK(cpxWorldAdvance(rig.world, 5));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 15);
    for (int i = 1; i <= 5; i++) {
        EXPECT_OK(cpxWorldAdvance(rig.world, DT));
        ck_assert_int_eq(cpxWorldGetFrame(rig.world), 15 + i);
    }
    EXPECT_OK(cpxWorldSetMaxSteps(rig.world, 2));
    EXPECT_OK(cpxWorldSetTimeScale(rig.world, 1e308));
    EXPECT_OK(cpxWorldAdvance(rig.world, 1e308));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 22);
    rigFree(rig);
}

static void pauseAtThree(cpxWorld *world, void *data) {
    (void)data;
    if (cpxWorldGetFrame(world) == 3) cpxWorldSetTimeScale(world, 0);
}

TEST(pausingInsideAStepMakesItTheLast) {
    const Rig rig = rigNew(0);
    cpxWorldSetPreStepFunc(rig.world, pauseAtThree, NULL);
    EXPECT_OK(cpxWorldAdvance(rig.world, 10 * DT));
    EXPECT_OK(cpxWorldAdvance(rig.world, 10 * DT));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 3);
    cpxWorldSetTimeScale(rig.world, 1);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 4);
    rigFree(rig);
}

/// A body that gains 1 in x and 0.01 in angle with each frame.
static cpBody *addRunner(Rig rig) {
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *body = addCrate(rig, cpvzero);
    cpBodySetVelocity(body, cpv(1 / DT, 0));
    cpBodySetAngularVelocity(body, 0.01 / DT);
    return body;
}

TEST(drawPosesAreSmoothForwardsAndBackwards) {
    const Rig rig = rigNew(MEBIBYTE);
    const cpBody *body = addRunner(rig);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    for (int i = 0; i < 200; i++) {
        if (i == 120) cpxHistoryStartRewind(rig.history, 1);
        const double before = cpxWorldGetDrawFrame(rig.world);
        EXPECT_OK(cpxWorldAdvance(rig.world, 0.3 * DT));
        const cpxPose pose = cpxWorldGetDrawPose(rig.world, body);
        const double now = cpxWorldGetDrawFrame(rig.world);
        EXPECT(fabs(pose.position.x - now) < OR_FLOATS(1e-9, 1e-5) &&
                   fabs(pose.angle - now / 100) < OR_FLOATS(1e-9, 1e-5),
               "off the line at %d", i);
        // On turning, the picture waits for the frames to come back to it: at most two steps.
        if (i >= 120) EXPECT(now <= before, "forwards at %d", i);
        if (i < 120 || i > 126)
            EXPECT(fabs(now - before - (i < 120 ? 0.3 : -0.3)) < OR_FLOATS(1e-9, 1e-5),
                   "a jerk at %d", i);
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 20));
    ck_assert_double_eq(cpxWorldGetDrawPose(rig.world, body).position.x, cpBodyGetPosition(body).x);
    rigFree(rig);
}

static void teleportAtFive(cpxWorld *world, void *body) {
    if (cpxWorldGetFrame(world) == 5) cpBodySetPosition(body, cpv(1000, 0));
}

LOOP_TEST(aTeleportIsNeverSmeared, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *body = addRunner(rig);
    (run ? cpxWorldSetPostStepFunc : cpxWorldSetPreStepFunc)(rig.world, teleportAtFive, body);
    int far = 0;
    for (int i = 0; i < 60; i++) {
        if (i >= 30) cpxHistoryStartRewind(rig.history, 1);
        EXPECT_OK(cpxWorldAdvance(rig.world, 0.3 * DT));
        const cpFloat x = cpxWorldGetDrawPose(rig.world, body).position.x;
        EXPECT(x < 6 || x > 999, "drawn at %g, between the two places", x);
        far += x > 999;
    }
    ck_assert(far > 10 && cpBodyGetPosition(body).x < 6);
    rigFree(rig);
}

TEST(aSpawnIsDrawnWhereItIs) {
    const Rig rig = rigNew(0);
    cpBody *gone = addRunner(rig);
    EXPECT_OK(cpxWorldAdvance(rig.world, 1.5 * DT));
    EXPECT_OK(cpxWorldDestroyBody(rig.world, gone));
    const cpBody *fresh = addCrate(rig, cpv(300, 0));
    ck_assert_double_eq(cpxWorldGetDrawPose(rig.world, fresh).position.x, 300);
    rigFree(rig);
}

TEST(gameMemoryRewindsByteForByte) {
    enum { SIZE = 20001, FRAMES = 30 };
    const Rig rig = rigNew(4 * MEBIBYTE);
    static unsigned char memory[SIZE + 1], copies[FRAMES][SIZE];
    uint64_t seed = 7;
    memory[SIZE] = 0xEE;
    EXPECT_OK(cpxWorldAddState(rig.world, memory, SIZE));
    cpxHistorySetExactFrames(rig.history, 5);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = frame % 3 ? 5 : SIZE; i > 0; i--)
            memory[randomBelow(&seed, SIZE)] = (unsigned char)nextRandom(&seed);
        memory[SIZE - 1]++;
        memcpy(copies[frame], memory, SIZE);
        runSteps(rig, 1);
    }
    for (int i = 0; i < 60; i++) {
        const int frame = randomBelow(&seed, FRAMES);
        memory[0]++;
        EXPECT_OK(cpxHistorySeek(rig.history, frame + 1));
        EXPECT(memcmp(memory, copies[frame], SIZE) == 0 && memory[SIZE] == 0xEE, "frame %d differs",
               frame + 1);
    }
    rigFree(rig);
}

TEST(aBlockIsLeftAloneBeforeItsAddAndAfterItsRemoval) {
    const Rig rig = rigNew(MEBIBYTE);
    int pair[2] = {1, 1};
    runSteps(rig, 5);
    EXPECT_OK(cpxWorldAddState(rig.world, pair, sizeof pair));
    EXPECT_REFUSAL(cpxWorldAddState(rig.world, pair, sizeof pair), CPX_ERROR_ARGUMENT, "overlaps");
    EXPECT_REFUSAL(cpxWorldAddState(rig.world, &pair[1], sizeof(int)), CPX_ERROR_ARGUMENT,
                   "overlaps");
    EXPECT_REFUSAL(cpxWorldRemoveState(rig.world, &pair[1]), CPX_ERROR_ARGUMENT, "no block");
    runSteps(rig, 5);
    pair[0] = 2;
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert_int_eq(pair[0], 2);
    EXPECT_OK(cpxWorldAddState(rig.world, pair, sizeof pair));
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    ck_assert_int_eq(pair[0], 1);
    EXPECT_OK(cpxWorldRemoveState(rig.world, pair));
    pair[0] = 3;
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    EXPECT_OK(cpxHistorySeek(rig.history, 9));
    runSteps(rig, 2);
    EXPECT_OK(cpxHistorySeek(rig.history, 7));
    ck_assert_int_eq(pair[0], 3);
    rigFree(rig);
}

TEST(aPersistenceOfZeroIsRefused) {
    const Rig rig = rigNew(0);
    cpSpaceSetCollisionPersistence(rig.space, 0);
    EXPECT_REFUSAL(cpxWorldStep(rig.world), CPX_ERROR_STATE, "persistence");
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 0);
    rigFree(rig);
}

TEST(aRewindNeverDrawsForwardsNorShakesWhatItLeaves) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *body = addRunner(rig), *immune = addRunner(rig);
    cpBodySetPosition(immune, cpv(0, 99));
    cpxHistoryUnregisterBody(rig.history, immune);
    for (int i = 0; i < 50; i++) EXPECT_OK(cpxWorldAdvance(rig.world, 0.41 * DT));
    cpxHistoryStartRewind(rig.history, 0.1);
    cpFloat last = cpxWorldGetDrawPose(rig.world, body).position.x;
    for (int i = 0; i < 60; i++) {
        EXPECT_OK(cpxWorldAdvance(rig.world, DT));
        const cpFloat x = cpxWorldGetDrawPose(rig.world, body).position.x;
        EXPECT(x <= last + OR_FLOATS(1e-9, 1e-5) && x >= last - 0.1 - OR_FLOATS(1e-9, 1e-5),
               "went from %g to %g", last, x);
        EXPECT(i < 6 ||
                   cpxWorldGetDrawPose(rig.world, immune).position.x == cpBodyGetPosition(immune).x,
               "it shook");
        last = x;
    }
    ck_assert_double_lt(last, 15);
    rigFree(rig);
}

static void raiseLift(cpxWorld *world, void *belt) {
    cpxConveyorSetPose(belt, (cpxPose){{0, 5 * (cpFloat)cpxWorldGetFrame(world)}, 0});
}

static void keepBody(cpxConveyor *belt, cpShape *segment, void *body) {
    (void)belt;
    *(cpBody **)body = cpShapeGetBody(segment);
}

TEST(aLiftIsDrawnBetweenFrames) {
    const Rig rig = rigNew(0);
    cpxConveyor *lift = cpxConveyorNew(rig.world, cpv(-99, 0), cpv(99, 0), 10);
    cpBody *segment = NULL;
    cpxConveyorEachSegment(lift, keepBody, &segment);
    cpxWorldSetPreStepFunc(rig.world, raiseLift, lift);
    runSteps(rig, 2);
    for (int i = 0; i < 30; i++) {
        EXPECT_OK(cpxWorldAdvance(rig.world, 0.4 * DT));
        ck_assert_double_eq_tol(cpxWorldGetDrawPose(rig.world, segment).position.y,
                                5 * cpxWorldGetDrawFrame(rig.world), 1e-9);
    }
    rigFree(rig);
}
