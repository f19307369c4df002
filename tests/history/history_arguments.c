// Bad arguments to the calls for warnings, the budget's uses and the future.
#include "../support/rig.h"

TEST(nullIsRefused) {
    EXPECT_REFUSAL(cpxWorldSetWarningFunc(NULL, NULL, NULL), CPX_ERROR_ARGUMENT, "world is NULL");
    EXPECT_REFUSAL(cpxHistoryDropFuture(NULL), CPX_ERROR_ARGUMENT, "history is NULL");
    EXPECT_REFUSAL(cpxHistoryGetBytesFor(NULL, CPX_USE_EXACT), 0, "cpxHistoryGetBytesFor");
}

TEST(anUnknownUseIsRefused) {
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_REFUSAL(cpxHistoryGetBytesFor(rig.history, (cpxHistoryUse)5), 0, "CPX_USE_");
    rigFree(rig);
}

TEST(askingForAHistoryIsNeverAnError) {
    const Rig rig = rigNew(0);
    EXPECT_REFUSAL(cpxHistoryDropFuture(NULL), CPX_ERROR_ARGUMENT, "cpxHistoryDropFuture");
    ck_assert(!cpxWorldGetHistory(NULL) && !cpxWorldGetHistory(rig.world));
    cpxHistory *history = cpxHistoryNew(rig.world, MEBIBYTE);
    ck_assert(history && cpxWorldGetHistory(rig.world) == history);
    cpxHistoryFree(history);
    EXPECT_REFUSAL(cpxWorldGetHistory(rig.world), NULL, "cpxHistoryDropFuture");
    rigFree(rig);
}
