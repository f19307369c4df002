// The calls for warnings, the budget's uses and the future, from inside a step.
#include "../support/rig.h"

static void callAll(cpxWorld *world, void *calls) {
    cpxHistory *history = cpxWorldGetHistory(world);
    ck_assert(history);
    EXPECT_OK(cpxWorldSetWarningFunc(world, NULL, NULL));
    ck_assert_uint_gt(cpxHistoryGetBytesFor(history, CPX_USE_WORKING), 0);
    EXPECT_REFUSAL(cpxHistoryDropFuture(history), CPX_ERROR_STATE, "between steps");
    ++*(int *)calls;
}

TEST(onlyDroppingTheFutureIsRefusedInAStep) {
    const Rig rig = rigNew(MEBIBYTE);
    int calls = 0;
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, callAll, &calls));
    runSteps(rig, 3);
    ck_assert_int_eq(calls, 3);
    rigFree(rig);
}

static void freeBoth(cpxWorld *world, void *snapshot) {
    cpxSnapshotFree(snapshot);
    cpxHistoryFree(cpxWorldGetHistory(world));
}

TEST(aStepMayFreeTheHistoryAndASnapshot) {
    const Rig rig = rigNew(MEBIBYTE);
    const cpBody *crate = addCrate(rig, cpvzero);
    runSteps(rig, 2);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, freeBoth, cpxSnapshotNew(rig.world)));
    runSteps(rig, 1);
    ck_assert(!cpxWorldGetHistory(rig.world));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, NULL, NULL));
    runSteps(rig, 2);
    ck_assert_double_eq_tol(cpBodyGetVelocity(crate).y, -5 * GRAVITY * DT, 1e-3);
    rigFree(rig);
}

static void refuseToSave(cpxArchive *archive, void *data) {
    (void)data;
    cpxArchiveFail(archive, "not during a boss fight");
}

TEST(anArchiveFunctionMayFailASaveAndTheHistoryStays) {
    const Rig rig = rigNew(MEBIBYTE);
    runSteps(rig, 3);
    cpxBuffer save = {NULL, 0};
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, refuseToSave, NULL));
    EXPECT_REFUSAL(cpxWorldSave(rig.world, &save), CPX_ERROR_FORMAT, "boss fight");
    ck_assert(!save.data);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    rigFree(rig);
}
