// Seeking, recording, rewinding and reading the past.
#include "../support/allocator.h"
#include "../support/rig.h"

TEST(aPileReplaysExactly) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.3);
    addFloor(rig);
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        const cpVect position = {randomBetween(&seed, -200, 200), 20 + 35 * i};
        if (i % 4) addCrate(rig, position);
        if (i % 4 == 0) addBall(rig, position, 12);
    }
    for (int i = 0; i < 8; i++) expectExactReplay(rig, 30);
    rigFree(rig);
}

/// A body that is at x = frame.
static cpBody *addRunner(Rig rig, cpFloat y) {
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *body = addBall(rig, cpv((cpFloat)cpxWorldGetFrame(rig.world), y), 5);
    cpBodySetVelocity(body, cpv(1 / DT, 0));
    return body;
}

#define EXPECT_AT(body, where) ck_assert_double_eq_tol(cpBodyGetPosition(body).x, where, 1e-9)

TEST(frameZeroIsKeptOnlyOnRequestAndEditsBelongToTheNextFrame) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *body = addRunner(rig, 0);
    ck_assert(cpxHistoryGetFirstFrame(rig.history) == -1 &&
              cpxHistoryGetLastFrame(rig.history) == -1);
    runSteps(rig, 10);
    EXPECT_REFUSAL(cpxHistorySeek(rig.history, 0), CPX_ERROR_RANGE, "from 1 to 10");
    cpBodySetMass(body, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    ck_assert_double_eq(cpBodyGetMass(body), 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 4));
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), 10);
    cpBodySetMass(body, 6);
    EXPECT_OK(cpxHistoryRecord(rig.history));
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), 4);
    runSteps(rig, 2);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert_double_eq(cpBodyGetMass(body), 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 4));
    ck_assert_double_eq(cpBodyGetMass(body), 6);
    rigFree(rig);
}

TEST(rewindingPlaysAtItsSpeedWhateverTheTimeScale) {
    const Rig rig = rigNew(MEBIBYTE);
    const cpBody *body = addRunner(rig, 0);
    runSteps(rig, 100);
    cpxWorldSetTimeScale(rig.world, 0);
    EXPECT_OK(cpxHistoryStartRewind(rig.history, 3));
    EXPECT_OK(cpxWorldAdvance(rig.world, 10 * DT));
    EXPECT_AT(body, 70);
    runSteps(rig, 2);
    EXPECT_AT(body, 64);
    EXPECT_OK(cpxHistoryStartRewind(rig.history, 0.5));
    runSteps(rig, 8);
    EXPECT_AT(body, 60);
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    runSteps(rig, 1);
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), 61);
    rigFree(rig);
}

TEST(holdingTheKeyHoldsTheOldestFrame) {
    const Rig rig = rigNew(MEBIBYTE);
    runSteps(rig, 5);
    for (int i = 0; i < 5; i++) {
        EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
        EXPECT_OK(i % 2 ? cpxWorldStep(rig.world) : cpxWorldAdvance(rig.world, 9 * DT));
        ck_assert(cpxWorldGetFrame(rig.world) == 1 && !cpxHistoryIsRewinding(rig.history));
    }
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), 5);
    runSteps(rig, 1);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 2);
    rigFree(rig);
}

LOOP_TEST(gapsAreJumped, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *body = addRunner(rig, 0);
    if (run) cpxHistorySetExactFrames(rig.history, 1);
    for (int part = 0; part < 4; part++) {
        cpxHistorySetRecording(rig.history, part % 2 == 0);
        runSteps(rig, 3);
    }
    cpxHistoryStartRewind(rig.history, 1);
    const cpxFrame kept[] = {9, 8, 7, 3, 2, 1};
    for (int i = 0; i < 6; i++) {
        runSteps(rig, 1);
        ck_assert_int_eq(cpxWorldGetFrame(rig.world), kept[i]);
    }
    cpxPose pose;
    EXPECT_OK(cpxHistoryGetPose(rig.history, body, 6, &pose));
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    ck_assert(cpxWorldGetFrame(rig.world) == 3 && fabs(pose.position.x - 3) <= 0.05);
    runSteps(rig, 1);
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), 3);
    rigFree(rig);
}

TEST(anUnregisteredBodyStaysWhereItIs) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *player = addRunner(rig, 0), *other = addRunner(rig, 50);
    EXPECT_OK(cpxHistoryUnregisterBody(rig.history, player));
    runSteps(rig, 20);
    cpxHistorySetAutoRegister(rig.history, cpFalse);
    cpBody *late = addRunner(rig, 100);
    runSteps(rig, 20);
    cpBodySetVelocity(player, cpv(0, 3));
    EXPECT_OK(cpxHistorySeek(rig.history, 30));
    EXPECT_AT(player, 40);
    EXPECT_AT(late, 40);
    EXPECT_AT(other, 30);
    ck_assert(cpBodyGetVelocity(player).y == 3 && !cpxHistoryIsBodyRegistered(rig.history, late));
    ck_assert_ptr_eq(cpSpacePointQueryNearest(rig.space, cpv(40, 0), 0, CP_SHAPE_FILTER_ALL, NULL),
                     shapeOf(player));
    EXPECT_OK(cpxHistoryRegisterBody(rig.history, player));
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    EXPECT_AT(player, 10);
    ck_assert(!cpBodyGetSpace(late));
    rigFree(rig);
}

TEST(bodiesOlderThanTheHistoryFollowItsFirstFrame) {
    Rig rig = rigNew(0);
    cpBody *chosen = addRunner(rig, 0), *other = addRunner(rig, 50);
    rig.history = cpxHistoryNew(rig.world, MEBIBYTE);
    cpxHistorySetAutoRegister(rig.history, cpFalse);
    cpxHistoryRegisterBody(rig.history, chosen);
    runSteps(rig, 10);
    cpxHistorySetAutoRegister(rig.history, cpTrue);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    EXPECT_AT(chosen, 5);
    EXPECT_AT(other, 10);
    rigFree(rig);
}

TEST(posesAreReadWithoutTouchingTheWorld) {
    enum { FRAMES = 240 };
    const Rig rig = rigNew(4 * MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
    addFloor(rig);
    runSteps(rig, 1);
    cpBody *crate = addCrate(rig, cpv(0, 40));
    cpxPose seen[FRAMES], pose;
    int asleep = 0;
    for (int frame = 2; frame < FRAMES; frame++) {
        if (frame % 80 == 0) cpBodySetVelocity(crate, cpv(50, 100));
        runSteps(rig, 1);
        seen[frame] = (cpxPose){cpBodyGetPosition(crate), cpBodyGetAngle(crate)};
        asleep += cpBodyIsSleeping(crate);
    }
    ck_assert(asleep > 50 && asleep < FRAMES - 50);
    for (int from = FRAMES - 1; from > 0; from -= 59) {
        EXPECT_OK(cpxHistorySeek(rig.history, from));
        const uint64_t hash = cpxWorldGetHash(rig.world);
        for (int frame = 2; frame < FRAMES; frame++) {
            EXPECT_OK(cpxHistoryGetPose(rig.history, crate, frame, &pose));
            EXPECT(cpveql(pose.position, seen[frame].position) && pose.angle == seen[frame].angle,
                   "frame %d from %d", frame, from);
        }
        EXPECT_REFUSAL(cpxHistoryGetPose(rig.history, crate, 1, &pose), CPX_ERROR_RANGE,
                       "not in the space");
        ck_assert(cpxWorldGetHash(rig.world) == hash);
    }
    rigFree(rig);
}

TEST(aGapThatIsStillOpenCanBeSoughtInto) {
    const Rig rig = rigNew(MEBIBYTE);
    runSteps(rig, 10);
    cpxHistorySetRecording(rig.history, cpFalse);
    runSteps(rig, 10);
    ck_assert_int_eq(cpxHistorySeek(rig.history, 21), CPX_ERROR_RANGE);
    EXPECT_OK(cpxHistorySeek(rig.history, 15));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 10);
    rigFree(rig);
}

static void countArbiter(cpBody *body, cpArbiter *arbiter, void *count) {
    (void)body, (void)arbiter;
    ++*(int *)count;
}

TEST(anUnregisteredBodyInTheAirStandsOnNothing) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    cpBody *player = addCrate(rig, cpv(0, 15));
    cpxHistoryUnregisterBody(rig.history, player);
    runSteps(rig, 30);
    int standing = 0, flying = 0;
    cpBodyEachArbiter(player, countArbiter, &standing);
    cpBodySetVelocity(player, cpv(0, 500));
    runSteps(rig, 30);
    EXPECT_OK(cpxHistorySeek(rig.history, 20));
    cpBodyEachArbiter(player, countArbiter, &flying);
    ck_assert(standing == 1 && flying == 0);
    rigFree(rig);
}

static void countSeparation(cpArbiter *arbiter, cpSpace *space, cpDataPointer count) {
    (void)arbiter, (void)space;
    ++*(int *)count;
}

static void destroyShape(cpShape *shape, void *world) {
    EXPECT_OK(cpxWorldDestroyShape(world, shape));
}

TEST(aSeekCallsNothingForARemovalThatWasStillQueued) {
    const Rig rig = rigNew(MEBIBYTE);
    int separations = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->separateFunc = countSeparation;
    handler->userData = &separations;
    addFloor(rig);
    cpBody *crate = addCrate(rig, cpv(0, 14.95));
    runSteps(rig, 5);
    for (int seeks = 1; seeks >= 0; seeks--) {
        cpSpaceBBQuery(rig.space, cpBBNew(0, 20, 1, 21), CP_SHAPE_FILTER_ALL, destroyShape,
                       rig.world);
        EXPECT_OK(seeks ? cpxHistorySeek(rig.history, 4) : cpxHistoryRecord(rig.history));
        ck_assert(separations == !seeks && !shapeOf(crate) == !seeks);
    }
    rigFree(rig);
}

TEST(editsToManyStaticShapesAreAllRecorded) {
    enum { TILES = 12, FRAMES = 200 };
    const Rig rig = rigNew(MEBIBYTE);
    cpShape *tiles[TILES];
    static cpFloat frictions[FRAMES + 1][TILES];
    uint64_t seed = 4;
    for (int i = 0; i < TILES; i++)
        tiles[i] = cpxWorldAddShape(rig.world,
                                    cpBoxShapeNew(cpSpaceGetStaticBody(rig.space), 1 + i, 1, 0));
    for (int frame = 1; frame <= FRAMES; frame++) {
        cpShapeSetFriction(tiles[randomBelow(&seed, TILES)], randomBelow(&seed, 3));
        for (int i = 0; i < TILES; i++) frictions[frame][i] = cpShapeGetFriction(tiles[i]);
        runSteps(rig, 1);
    }
    for (int round = 0, frame = FRAMES; round < 300; round++) {
        if (round % 3 == 0) frame = 1 + randomBelow(&seed, FRAMES);
        cpShapeSetFriction(tiles[randomBelow(&seed, TILES)], 9);
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        for (int i = 0; i < TILES; i++)
            EXPECT(cpShapeGetFriction(tiles[i]) == frictions[frame][i], "tile %d at frame %d", i,
                   frame);
    }
    rigFree(rig);
}

static void failOnRelease(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *count) {
    (void)event, (void)object;
    *(int *)count += cpxTimerCancel(world, (cpxTimer){0}) != CPX_OK;
}

TEST(aStepThatCannotBeRecordedKeepsItsOwnMessage) {
    const Rig rig = rigNew(MEBIBYTE);
    int failures = 0;
    cpxWorldSetObjectFunc(rig.world, failOnRelease, &failures);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, addCrate(rig, cpvzero)));
    failAllocations(0, 1000);
    EXPECT_REFUSAL(cpxWorldStep(rig.world), CPX_ERROR_MEMORY, "cpxWorldStep: out of memory");
    failAllocations(0, 0);
    ck_assert(failures == 2 && cpxWorldGetFrame(rig.world) == 1);
    rigFree(rig);
}
