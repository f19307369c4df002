// The replay calls from inside a step, and from the callbacks that a replay itself causes.
#include "../support/replay_rig.h"

static int calls;

static void meddle(cpxWorld *world, void *data) {
    const Take *take = data;
    calls++;
    EXPECT_REFUSAL(cpxReplayRecord(world, take->path), NULL, "between steps");
    EXPECT_REFUSAL(cpxReplayPlay(world, take->path), NULL, "between steps");
    EXPECT_REFUSAL(cpxWorldNewPreview(cpxWorldGetSpace(world), take->path), NULL, "cpxWorldNew");
    if (!take->replay) return;
    EXPECT_REFUSAL(cpxReplaySeek(take->replay, 0), CPX_ERROR_STATE, "between steps");
    ck_assert_int_eq(cpxReplayGetFrame(take->replay), cpxWorldGetFrame(world));
    ck_assert_int_ge(cpxReplayGetLastFrame(take->replay), cpxWorldGetFrame(world));
}

static void meddleInArchive(cpxArchive *archive, void *data) {
    (void)archive;
    meddle(((const Take *)data)->arcade->world, data);
}

TEST(onlyTheFramesCanBeAskedForInAStep) {
    Take *take = takeNew(0);
    cpxWorld *world = take->arcade->world;
    calls = 0;
    EXPECT_OK(cpxWorldSetPostStepFunc(world, meddle, take));
    takePlay(take, 20, 1);
    EXPECT_OK(cpxReplayClose(take->replay));
    take->replay = playIn(take->arcade, take->path);
    EXPECT_OK(cpxReplaySeek(take->replay, 5));
    expectRun(take, take->arcade, take->replay);
    ck_assert_int_eq(calls, 40);
    takeFree(take);
}

TEST(theArchiveFunctionIsACallbackWhenAReplayHashes) {
    Take *take = takeNew(0);
    calls = 0;
    EXPECT_OK(cpxWorldSetArchiveFunc(take->arcade->world, meddleInArchive, take));
    takePlay(take, 40, 1);
    ck_assert_int_ge(calls, 2 * 40);
    takeFree(take);
}
