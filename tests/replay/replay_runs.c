// A replay holds the run that stood, and plays and seeks to the same frames.
#include "../support/replay_rig.h"

static size_t sizeOf(const Take *take) {
    size_t size = 0;
    free(readWhole(take->path, &size));
    return size;
}

/// Those that were overruled count too.
static int savesIn(const Take *take) {
    size_t size = 0;
    uint8_t *bytes = readWhole(take->path, &size);
    int count = 0;
    for (size_t at = 0; at + 6 < size; at++) count += memcmp(bytes + at, "CPXSAV", 6) == 0;
    free(bytes);
    return count;
}

LOOP_TEST(aReplayRepeatsEveryFrame, 4) {
    const int lengths[] = {0, 1, 45, 1403};
    Take *take = takeNew(0);
    takePlay(take, lengths[run], 1);
    takeEnd(take);
    ck_assert_int_eq(expectPlayback(take), lengths[run]);
    takeFree(take);
}

TEST(recordingChangesNothingInTheGame) {
    Take *take = takeNew(0);
    takePlay(take, 1000, 2);
    Arcade *twin = arcadeNew(0, true);
    for (int frame = 1; frame <= 1000; frame++) {
        arcadeSetInput(twin, 2);
        EXPECT_OK(cpxWorldStep(twin->world));
        EXPECT(markOf(twin) == take->marks[frame], "frame %d differs", frame);
    }
    arcadeFree(twin);
    takeFree(take);
}

TEST(theEndRefusesAStepAndClosingGivesInputBack) {
    Take *take = takeNew(0);
    takePlay(take, 50, 3);
    takeEnd(take);
    Arcade *arcade = arcadeNew(0, true);
    cpxReplay *replay = playIn(arcade, take->path);
    expectRun(take, arcade, replay);
    ck_assert_int_eq(arcade->replayedSteps, 0);
    EXPECT_REFUSAL(cpxWorldStep(arcade->world), CPX_ERROR_RANGE, "no step after 50");
    EXPECT_REFUSAL(cpxWorldAdvance(arcade->world, 0.1), CPX_ERROR_RANGE, "close it");
    ck_assert(markOf(arcade) == take->marks[50]);

    EXPECT_OK(cpxReplaySeek(replay, 20));
    EXPECT_OK(cpxReplayClose(replay));
    arcadeSetInput(arcade, 4);
    EXPECT_OK(cpxWorldStep(arcade->world));
    ck_assert(markOf(arcade) != take->marks[21]);
    arcadeFree(arcade);
    takeFree(take);
}

TEST(aSeekLandsExactlyAndStepsOnlyFromTheNearestSave) {
    Take *take = takeNew(0);
    takePlay(take, 2000, 5);
    takeEnd(take);
    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    const int seeks[][2] = {{2000, 200}, {1, 1},    {899, 898}, {900, 0},
                            {1799, 899}, {950, 50}, {960, 10},  {960, 8}};
    for (size_t i = 0; i < sizeof seeks / sizeof *seeks; i++) {
        arcade->steps = arcade->replayedSteps = 0;
        EXPECT_OK(cpxReplaySeek(replay, seeks[i][0]));
        EXPECT(markOf(arcade) == take->marks[seeks[i][0]], "frame %d differs", seeks[i][0]);
        ck_assert_int_eq(arcade->steps, seeks[i][1]);
        ck_assert_int_eq(arcade->replayedSteps, seeks[i][1]);
    }
    cpBodySetPosition(arcade->state.balls[0], cpv(0, 300));
    EXPECT_OK(cpxReplaySeek(replay, 962));
    arcade->replayedSteps = 0;
    expectRun(take, arcade, replay);
    ck_assert_int_eq(arcade->replayedSteps, 0);
    arcadeFree(arcade);
    takeFree(take);
}

TEST(goingBackFrameByFrameIsExactAndTakesFewSteps) {
    Take *take = takeNew(0);
    takePlay(take, 1700, 5);
    takeEnd(take);
    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    EXPECT_OK(cpxReplaySeek(replay, 1700));
    arcade->steps = 0;
    for (int frame = 1699; frame >= 800; frame--) {
        EXPECT_OK(cpxReplaySeek(replay, frame));
        EXPECT(markOf(arcade) == take->marks[frame], "frame %d differs", frame);
        if (frame == 1690) ck_assert_int_le(arcade->steps, 10 * 8);
    }
    ck_assert_int_le(arcade->steps, 900 * 10);
    expectRun(take, arcade, replay);
    arcadeFree(arcade);
    takeFree(take);
}

TEST(aSeekRemembersADifferenceFromBeforeItsWaypoint) {
    Take *take = takeNew(0);
    takePlay(take, 120, 5);
    takeEnd(take);
    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    arcade->wind = 0.5;
    for (int frame = 99; frame > 90; frame--)
        EXPECT_REFUSAL(cpxReplaySeek(replay, frame), CPX_ERROR_STATE, "by frame 20");
    arcadeFree(arcade);
    takeFree(take);
}

TEST(rollbacksInEveryStepLeaveTheRealInputAndSavesToSeekBy) {
    Take *plain = takeNew(0), *take = takeNew(16 * MEBIBYTE);
    takePlay(plain, 1000, 6);
    takeEnd(plain);
    takePlay(take, 10, 6);
    for (cpxFrame confirmed = 10; confirmed < 1000; confirmed++) {
        EXPECT_OK(cpxHistorySeek(take->arcade->history, confirmed));
        takePlay(take, 1, 6);
        takePlay(take, 8, (uint64_t)confirmed);
    }
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 1000));
    takeEnd(take);
    ck_assert_mem_eq(take->marks, plain->marks, sizeof take->marks);
    expectPlayback(take);
    Arcade *arcade = arcadeNew(0, false);
    EXPECT_OK(cpxReplaySeek(playIn(arcade, take->path), 950));
    ck_assert_int_eq(arcade->steps, 50);
    ck_assert_int_eq(savesIn(take), 2);
    arcadeFree(arcade);
    takeFree(take);
    takeFree(plain);
}

TEST(verifyingAndLookingBackLeaveNoTrace) {
    Take *plain = takeNew(0), *take = takeNew(16 * MEBIBYTE);
    takePlay(plain, 200, 7);
    takeEnd(plain);
    takePlay(take, 100, 7);
    EXPECT_OK(cpxHistoryVerify(take->arcade->history, 60, NULL));
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 30));
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 100));
    takePlay(take, 100, 7);
    takeEnd(take);
    ck_assert_uint_eq(sizeOf(take), sizeOf(plain));
    expectPlayback(take);
    takeFree(take);
    takeFree(plain);
}

TEST(aSeekThatDropsEditsFromBeforeTheRecordingSavesAfresh) {
    Take *take = takeNew(16 * MEBIBYTE);
    takePlay(take, 20, 8);
    EXPECT_OK(cpxReplayClose(take->replay));
    cpBodySetPosition(take->arcade->state.balls[0], cpv(0, 300));
    take->replay = cpxReplayRecord(take->arcade->world, take->path);
    takePlay(take, 20, 8);
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 20));
    takePlay(take, 40, 9);
    takeEnd(take);
    ck_assert_int_eq(expectPlayback(take), 40);
    takeFree(take);
}

/// Takes the recorded world somewhere else in time, in one of the ways that there are.
static void travel(Take *take, uint64_t *random, cpxSnapshot **snapshot, cpxBuffer *save) {
    const Arcade *arcade = take->arcade;
    const cpxFrame first = cpxHistoryGetFirstFrame(arcade->history);
    const cpxFrame now = cpxWorldGetFrame(arcade->world);
    const cpxFrame back = now - randomBelow(random, randomBelow(random, 2) ? 12 : 200);
    switch (randomBelow(random, 8)) {
    case 0:
        if (*snapshot && cpxSnapshotRestore(*snapshot) == CPX_OK) break;
        *snapshot = cpxSnapshotNew(arcade->world);
        break;
    case 1:
        if (save->data) {
            EXPECT_OK(cpxWorldLoad(arcade->world, save->data, save->size));
            cpxBufferFree(save);
        } else {
            EXPECT_OK(cpxWorldSave(arcade->world, save));
        }
        break;
    case 2:
        EXPECT_OK(cpxHistoryStartRewind(arcade->history, 3));
        for (int i = 0; i < 5 && cpxHistoryIsRewinding(arcade->history); i++)
            EXPECT_OK(cpxWorldStep(arcade->world));
        EXPECT_OK(cpxHistoryStopRewind(arcade->history));
        break;
    case 3:
        EXPECT_OK(cpxHistoryUnregisterBody(arcade->history, arcade->state.balls[0]));
        EXPECT_OK(cpxHistorySeek(arcade->history, back < first ? first : back));
        EXPECT_OK(cpxHistoryRegisterBody(arcade->history, arcade->state.balls[0]));
        break;
    default:
        EXPECT_OK(cpxHistorySeek(arcade->history, back < first ? first : back));
    }
}

LOOP_TEST(afterAnyTravelInTimeTheFileHoldsTheRunThatStood, 12) {
    uint64_t random = (uint64_t)run;
    Take *take = takeNew(16 * MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(take->arcade->history, 90));
    cpxSnapshot *snapshot = NULL;
    cpxBuffer save = {NULL, 0};
    for (int i = 0; i < 30; i++) {
        takePlay(take, 1 + randomBelow(&random, run % 2 ? 250 : 40), nextRandom(&random));
        travel(take, &random, &snapshot, &save);
    }
    takePlay(take, 20, 12);
    cpxBufferFree(&save);
    takeEnd(take);
    int stood = 0;
    for (cpxFrame frame = 0; frame <= take->last; frame++) stood += take->marks[frame] != 0;
    ck_assert_int_eq(expectPlayback(take), stood);

    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    for (int i = 0; i < 10; i++) {
        EXPECT_OK(cpxReplaySeek(replay, randomBelow(&random, (int)take->last)));
        EXPECT_OK(cpxWorldStep(arcade->world));
        ck_assert(markOf(arcade) == take->marks[cpxReplayGetFrame(replay)]);
    }
    arcadeFree(arcade);
    takeFree(take);
}

TEST(theHistoryRewindsAReplayThatIsPlaying) {
    Take *take = takeNew(0);
    takePlay(take, 400, 13);
    takeEnd(take);
    Arcade *arcade = arcadeNew(16 * MEBIBYTE, false);
    EXPECT_OK(cpxHistorySetExactFrames(arcade->history, 100));
    cpxReplay *replay = playIn(arcade, take->path);
    expectRun(take, arcade, replay);
    EXPECT_OK(cpxHistoryVerify(arcade->history, 50, NULL));
    arcade->steps = 0;
    EXPECT_OK(cpxHistorySeek(arcade->history, 333));
    expectRun(take, arcade, replay);
    ck_assert_int_eq(arcade->steps, 67);

    ck_assert_int_gt(cpxHistoryGetFirstExactFrame(arcade->history), 100);
    EXPECT_OK(cpxHistorySeek(arcade->history, 100));
    ck_assert(markOf(arcade) != take->marks[100]);
    expectRun(take, arcade, replay);

    EXPECT_OK(cpxHistoryStartRewind(arcade->history, 1));
    EXPECT_OK(cpxReplaySeek(replay, 10));
    ck_assert(!cpxHistoryIsRewinding(arcade->history));
    arcadeFree(arcade);
    takeFree(take);
}

LOOP_TEST(aDifferenceInThePhysicsOrTheScoreIsPlaced, 2) {
    Take *take = takeNew(0);
    takePlay(take, 1000, 14);
    takeEnd(take);
    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    EXPECT_OK(cpxReplaySeek(replay, 100));
    arcade->wind = run ? 0 : 0.5;
    arcade->bonus = (uint64_t)run;
    for (int frame = 101; frame < 140; frame++) {
        if (frame != 120) EXPECT_OK(cpxWorldStep(arcade->world));
        if (frame == 120)
            EXPECT_REFUSAL(cpxWorldStep(arcade->world), CPX_ERROR_STATE,
                           "after frame 100 and by frame 120");
    }
    EXPECT_OK(cpxWorldStep(arcade->world));
    ck_assert(markOf(arcade) != take->marks[140]);

    arcade->wind = 0.5;
    EXPECT_OK(cpxReplaySeek(replay, 900));
    ck_assert(markOf(arcade) == take->marks[900]);
    EXPECT_REFUSAL(cpxReplaySeek(replay, 990), CPX_ERROR_STATE, "after frame 900 and by frame 920");
    ck_assert_int_eq(cpxWorldGetFrame(arcade->world), 990);
    arcadeFree(arcade);
    takeFree(take);
}

TEST(aPreviewRunsWithoutTheGame) {
    Take *take = takeNew(0);
    takePlay(take, 100, 15);
    EXPECT_OK(cpxReplayClose(take->replay));
    for (int isSave = 0; isSave < 2; isSave++) {
        if (isSave) EXPECT_OK(cpxWorldSaveFile(take->arcade->world, take->path));
        cpSpace *space = cpSpaceNew();
        cpxWorld *world = cpxWorldNewPreview(space, take->path);
        EXPECT(world, "%s", cpxGetError());
        ck_assert_int_eq(cpxWorldGetFrame(world), isSave ? 100 : 0);
        const cpVect ball =
            isSave ? cpBodyGetPosition(take->arcade->state.balls[0]) : cpv(-100, 15);
        ck_assert_ptr_nonnull(cpSpacePointQueryNearest(space, ball, 0, CP_SHAPE_FILTER_ALL, NULL));
        for (int i = 0; i < 100; i++) EXPECT_OK(cpxWorldStep(world));
        cpxWorldFree(world);
        cpSpaceFree(space);
    }
    takeFree(take);
}
