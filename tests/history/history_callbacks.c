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
