#include "../support/allocator.h"
#include "../support/stage.h"

static void tally(cpxWorld *world, cpxTimer timer, void *data) {
    Stage *stage = data;
    foldWord(&stage->state.log, timer.id + (uint64_t)cpxWorldGetFrame(world));
}

static void setUp(Stage *stage) {
    cpSpaceSetSleepTimeThreshold(stage->rig.space, 0.2);
    addFloor(stage->rig);
    for (int i = 0; i < 4; i++)
        stage->state.bodies[i] = addCrate(stage->rig, cpv(4 * i, 20 + 35 * i));
    ck_assert(cpxTimerEvery(stage->rig.world, 0.11, tally, stage).id);
}

static void spawnAndDestroy(Stage *stage, cpxFrame frame) {
    if (frame == 30) stage->state.bodies[4] = addCrate(stage->rig, cpv(20, 200));
    if (frame == 50) EXPECT_OK(cpxWorldDestroyBody(stage->rig.world, stage->state.bodies[1]));
}

static Stage *newStage(void) {
    return stageNew((Script){setUp, spawnAndDestroy, .length = 120});
}

static void dropHistory(Stage *stage) {
    cpxHistoryFree(stage->rig.history);
    stage->rig.history = NULL;
}

static cpxSnapshot *snapshotAt(Stage *stage, cpxFrame frame) {
    stagePlayTo(stage, frame);
    cpxSnapshot *snapshot = cpxSnapshotNew(stage->rig.world);
    EXPECT(snapshot, "%s", cpxGetError());
    ck_assert_int_eq(cpxSnapshotGetFrame(snapshot), frame);
    return snapshot;
}

static void restore(Stage *stage, cpxSnapshot *snapshot) {
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    const cpxFrame frame = cpxWorldGetFrame(stage->rig.world);
    ck_assert_int_eq(frame, cpxSnapshotGetFrame(snapshot));
    const Reading reading = stageRead(stage);
    const char *difference = readingDifference(&reading, &stage->straight[frame]);
    EXPECT(!difference, "restored frame %d differs in %s", (int)frame, difference);
}

LOOP_TEST(snapshotsRestoreInAnyOrderWithOrWithoutAHistory, 2) {
    Stage *stage = newStage();
    if (run) dropHistory(stage);
    cpxSnapshot *snapshots[4];
    for (int i = 0; i < 4; i++) snapshots[i] = snapshotAt(stage, 20 * i);
    uint64_t random = 1;
    for (int i = 0; i < 20; i++) {
        restore(stage, snapshots[randomBelow(&random, 4)]);
        stagePlayTo(stage, randomBelow(&random, 121));
    }
    // The world frees the other three.
    cpxSnapshotFree(snapshots[1]);
    stageFree(stage);
}

TEST(aSnapshotHoldsEditsMadeSinceTheStep) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *crate = addCrate(rig, cpvzero);
    runSteps(rig, 5);
    const cpVect stepped = cpBodyGetVelocity(crate);
    cpBodySetVelocity(crate, cpv(7, 8));
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    EXPECT(cpveql(cpBodyGetVelocity(crate), stepped), "taking a snapshot changed the history");
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert(cpveql(cpBodyGetVelocity(crate), cpv(7, 8)));
    rigFree(rig);
}

TEST(restoringStartsTheHistoryAfresh) {
    Stage *stage = newStage();
    cpxHistory *history = stage->rig.history;
    cpxSnapshot *snapshot = snapshotAt(stage, 20);
    stagePlayTo(stage, 60);
    restore(stage, snapshot);
    ck_assert(cpxHistoryGetFirstFrame(history) == -1 && cpxHistoryGetLastFrame(history) == -1);
    ck_assert_int_eq(cpxHistorySeek(history, 10), CPX_ERROR_RANGE);
    stagePlayTo(stage, 70);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(history), 21);
    stageSeek(stage, 21);
    stagePlayTo(stage, 120);
    stageFree(stage);
}

static void countReleasedBody(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    *(int *)data += event == CPX_OBJECT_RELEASED && object.kind == CPX_OBJECT_BODY;
}

TEST(aSnapshotKeepsItsObjectsAliveUntilItIsFreed) {
    Stage *stage = newStage();
    dropHistory(stage);
    int released = 0;
    EXPECT_OK(cpxWorldSetObjectFunc(stage->rig.world, countReleasedBody, &released));
    cpxSnapshot *snapshot = snapshotAt(stage, 40);
    const cpBody *doomed = stage->state.bodies[1];
    stagePlayTo(stage, 100);
    ck_assert(released == 0 && !cpBodyGetSpace(doomed));
    restore(stage, snapshot);
    ck_assert(cpBodyGetSpace(doomed));
    stagePlayTo(stage, 100);
    cpxSnapshotFree(snapshot);
    stagePlayTo(stage, 101);
    ck_assert_int_eq(released, 1);
    stageFree(stage);
}

TEST(aSnapshotOutlastsTheBudgetAndIsNotCountedInIt) {
    Stage *stage = newStage();
    dropHistory(stage);
    cpxHistory *history = cpxHistoryNew(stage->rig.world, 16384);
    EXPECT_OK(cpxHistorySetTolerance(history, 0, 0));
    stagePlayTo(stage, 5);
    const size_t bytes = cpxHistoryGetBytes(history);
    cpxSnapshot *snapshot = snapshotAt(stage, 5);
    ck_assert_uint_le(cpxHistoryGetBytes(history), bytes);
    stagePlayTo(stage, 120);
    ck_assert_int_gt(cpxHistoryGetFirstFrame(history), 5);
    restore(stage, snapshot);
    stagePlayTo(stage, 120);
    stageFree(stage);
}

TEST(aSnapshotRestoresUnregisteredBodiesToo) {
    Stage *stage = newStage();
    EXPECT_OK(cpxHistoryUnregisterBody(stage->rig.history, stage->state.bodies[3]));
    cpxSnapshot *snapshot = snapshotAt(stage, 5);
    stagePlayTo(stage, 60);
    restore(stage, snapshot);
    ck_assert(!cpxHistoryIsBodyRegistered(stage->rig.history, stage->state.bodies[3]));
    stagePlayTo(stage, 120);
    stageFree(stage);
}

LOOP_TEST(aPlainRemovalMakesOlderSnapshotsLapse, 2) {
    const Rig rig = rigNew(0);
    addCrate(rig, cpvzero);
    cpBody *stranger = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpxSnapshot *older = cpxSnapshotNew(rig.world);
    runSteps(rig, 3);
    cpSpaceRemoveBody(rig.space, stranger);
    cpBodyFree(stranger);
    runSteps(rig, run);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_REFUSAL(cpxSnapshotRestore(older), CPX_ERROR_STATE, "cpSpaceRemove");
    ck_assert(cpxWorldGetHash(rig.world) == hash && cpxWorldGetFrame(rig.world) == 3 + run);
    cpxSnapshot *newer = cpxSnapshotNew(rig.world);
    runSteps(rig, 3);
    EXPECT_OK(cpxSnapshotRestore(newer));
    ck_assert(cpxWorldGetHash(rig.world) == hash);
    rigFree(rig);
}

TEST(aSnapshotLeavesRemovedStateAlone) {
    const Rig rig = rigNew(0);
    int kept = 1;
    int removed = 1;
    EXPECT_OK(cpxWorldAddState(rig.world, &kept, sizeof kept));
    EXPECT_OK(cpxWorldAddState(rig.world, &removed, sizeof removed));
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    EXPECT_OK(cpxWorldRemoveState(rig.world, &removed));
    kept = removed = 2;
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert(kept == 1 && removed == 2);
    rigFree(rig);
}

static void misuseInStep(cpxWorld *world, void *snapshot) {
    EXPECT_REFUSAL(cpxSnapshotNew(world), NULL, "callback");
    EXPECT_REFUSAL(cpxSnapshotRestore(snapshot), CPX_ERROR_STATE, "callback");
}

TEST(snapshotCallsAreRefusedInACallbackAndForNull) {
    const Rig rig = rigNew(0);
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, misuseInStep, snapshot));
    runSteps(rig, 2);
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 0);
    EXPECT_REFUSAL(cpxSnapshotNew(NULL), NULL, "NULL");
    EXPECT_REFUSAL(cpxSnapshotRestore(NULL), CPX_ERROR_ARGUMENT, "NULL");
    EXPECT_REFUSAL(cpxSnapshotGetFrame(NULL), -1, "NULL");
    cpxSnapshotFree(NULL);
    rigFree(rig);
}

TEST(aSnapshotThatRunsOutOfMemoryChangesNothing) {
    bool taken = false;
    for (long allowed = 0; !taken; allowed++) {
        Stage *stage = newStage();
        stagePlayTo(stage, 40);
        failAllocations(allowed, 1);
        taken = cpxSnapshotNew(stage->rig.world);
        failAllocations(0, 0);
        EXPECT(!taken || allowed > 0, "a snapshot needed no memory");
        stagePlayTo(stage, 60);
        stageSeek(stage, 25);
        stagePlayTo(stage, 60);
        stageFree(stage);
    }
}
