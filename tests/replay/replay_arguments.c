// The replay calls, given what they must refuse.
#include "../support/replay_rig.h"

TEST(nullIsRefused) {
    Rig rig = rigNew(0);
    EXPECT_REFUSAL(cpxReplayRecord(NULL, "a"), NULL, "world is NULL");
    EXPECT_REFUSAL(cpxReplayRecord(rig.world, NULL), NULL, "path is NULL");
    EXPECT_REFUSAL(cpxReplayPlay(NULL, "a"), NULL, "world is NULL");
    EXPECT_REFUSAL(cpxReplayPlay(rig.world, NULL), NULL, "path is NULL");
    EXPECT_REFUSAL(cpxReplaySeek(NULL, 0), CPX_ERROR_ARGUMENT, "replay is NULL");
    EXPECT_REFUSAL(cpxReplayGetFrame(NULL), -1, "cpxReplayGetFrame");
    EXPECT_REFUSAL(cpxReplayGetLastFrame(NULL), -1, "cpxReplayGetLastFrame");
    EXPECT_REFUSAL(cpxReplayClose(NULL), CPX_ERROR_ARGUMENT, "cpxReplayClose");
    EXPECT_REFUSAL(cpxWorldNewPreview(NULL, "a"), NULL, "space is NULL");
    EXPECT_REFUSAL(cpxWorldNewPreview(rig.space, NULL), NULL, "path is NULL");
    rigFree(rig);
}

TEST(aBadPathOrFrameAndASecondReplayAreRefused) {
    Take *take = takeNew(0);
    cpxWorld *world = take->arcade->world;
    takePlay(take, 20, 1);
    EXPECT_REFUSAL(cpxReplayRecord(world, take->path), NULL, "close that one");
    EXPECT_REFUSAL(cpxReplayPlay(world, take->path), NULL, "close that one");
    EXPECT_REFUSAL(cpxReplaySeek(take->replay, 5), CPX_ERROR_STATE, "being recorded");
    EXPECT_OK(cpxReplayClose(take->replay));

    char inside[sizeof take->path + 2];
    (void)snprintf(inside, sizeof inside, "%s/a", take->path);
    EXPECT_REFUSAL(cpxReplayRecord(world, inside), NULL, "cannot write");
    EXPECT_REFUSAL(cpxWorldNewPreview(take->arcade->space, inside), NULL, "cannot read");
    EXPECT_REFUSAL(cpxWorldNewPreview(take->arcade->space, take->path), NULL, "already");

    cpxReplay *replay = playIn(take->arcade, take->path);
    EXPECT_OK(cpxReplaySeek(replay, 7));
    EXPECT_REFUSAL(cpxReplayRecord(world, take->path), NULL, "close that one");
    EXPECT_REFUSAL(cpxReplaySeek(replay, -1), CPX_ERROR_RANGE, "from 0 to 20");
    EXPECT_REFUSAL(cpxReplaySeek(replay, 21), CPX_ERROR_RANGE, "from 0 to 20");
    ck_assert(markOf(take->arcade) == take->marks[7]);
    takeFree(take);
}
