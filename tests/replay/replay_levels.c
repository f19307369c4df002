// A replay through loads, restores, matches and changes of function, and to its very last frame.
#include "../support/replay_rig.h"

static cpxBuffer saveOf(const Arcade *arcade) {
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(arcade->world, &save));
    return save;
}

static cpxBuffer otherLevel(int frames) {
    Take *other = takeNew(0);
    other->arcade->state.score = 77;
    takePlay(other, frames, 10);
    const cpxBuffer save = saveOf(other->arcade);
    takeFree(other);
    return save;
}

static void loadInto(const Arcade *arcade, cpxBuffer save) {
    EXPECT_OK(cpxWorldLoad(arcade->world, save.data, save.size));
}

LOOP_TEST(anotherLevelDropsNothingAndTheFramesCountOn, 3) {
    const int frames[] = {0, 25, 500};
    cpxBuffer level = otherLevel(frames[run]);
    Take *take = takeNew(0);
    takePlay(take, 40, 11);
    loadInto(take->arcade, level);
    const uint64_t arrival = markOf(take->arcade);
    ck_assert_int_eq(cpxReplayGetFrame(take->replay), 40);
    takePlay(take, 50, 11);
    takeEnd(take);
    ck_assert_int_eq(expectPlayback(take), 90);

    Arcade *arcade = arcadeNew(MEBIBYTE, false);
    cpxReplay *replay = playIn(arcade, take->path);
    EXPECT_OK(cpxReplaySeek(replay, 40));
    ck_assert(markOf(arcade) == arrival);
    EXPECT_OK(cpxReplaySeek(replay, 70));
    ck_assert_int_eq(cpxWorldGetFrame(arcade->world), frames[run] + 30);
    ck_assert_int_eq(arcade->replayedSteps, 30);
    EXPECT_OK(cpxHistorySeek(arcade->history, frames[run] + 20));
    ck_assert_int_eq(expectRun(take, arcade, replay), 30);

    // A game that loads the level itself, too soon or on time, stays where it is in the replay.
    EXPECT_OK(cpxReplaySeek(replay, 39));
    for (int frame = 40; frame <= 41; frame++) {
        loadInto(arcade, level);
        EXPECT_OK(cpxWorldStep(arcade->world));
        ck_assert(markOf(arcade) == take->marks[frame]);
    }
    arcadeFree(arcade);
    cpxBufferFree(&level);
    takeFree(take);
}

TEST(comingBackToALevelGoesOnButStartingItAgainGoesBack) {
    Arcade *fresh = arcadeNew(0, true);
    cpxBuffer first = saveOf(fresh), second = otherLevel(0);
    arcadeFree(fresh);
    Take *take = takeNew(0);
    const struct {
        const cpxBuffer *level;
        cpxFrame frame;
    } loads[] = {{&first, 0}, {&second, 30}, {&second, 30}, {&first, 60}};
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) {
        takePlay(take, 30, i);
        loadInto(take->arcade, *loads[i].level);
        ck_assert_int_eq(cpxReplayGetLastFrame(take->replay), loads[i].frame);
    }
    takePlay(take, 30, 9);
    takeEnd(take);
    ck_assert_int_eq(expectPlayback(take), 90);
    cpxBufferFree(&first);
    cpxBufferFree(&second);
    takeFree(take);
}

LOOP_TEST(aQuickLoadOrRestoreGoesBackEvenFromAnotherLevel, 2) {
    cpxBuffer level = otherLevel(0);
    Take *take = takeNew(0);
    takePlay(take, 25, 1);
    cpxBuffer save = saveOf(take->arcade);
    cpxSnapshot *snapshot = cpxSnapshotNew(take->arcade->world);
    takePlay(take, 10, 1);
    loadInto(take->arcade, level);
    takePlay(take, 40, 2);
    if (run) loadInto(take->arcade, save);
    if (!run) EXPECT_OK(cpxSnapshotRestore(snapshot));
    takePlay(take, 10, 3);
    takeEnd(take);
    ck_assert_int_eq(expectPlayback(take), 35);
    cpxBufferFree(&level);
    cpxBufferFree(&save);
    takeFree(take);
}

LOOP_TEST(framesThatASeekLeftStayDroppedAfterAJumpAhead, 2) {
    Take *take = takeNew(16 * MEBIBYTE);
    takePlay(take, 50, 1);
    cpxSnapshot *later = cpxSnapshotNew(take->arcade->world);
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 20));
    takePlay(take, 10, 2);
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 20));
    EXPECT_OK(cpxSnapshotRestore(later));
    takePlay(take, 5 * run, 3);
    takeEnd(take);
    ck_assert_int_eq(expectPlayback(take), 20 + 5 * run);
    takeFree(take);
}

LOOP_TEST(theLastFramesAreCheckedHoweverTheFileEnds, 5) {
    enum { CLOSED, SCORE, EDITED, FREED, NEVER_CLOSED };
    Take *take = takeNew(0);
    takePlay(take, 27, 1);
    if (run == EDITED) cpBodySetVelocity(take->arcade->state.balls[0], cpv(0, 50));
    if (run == FREED) {
        arcadeFree(take->arcade);
        take->arcade = NULL;
    } else if (run != NEVER_CLOSED) {
        takeEnd(take);
    }
    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    ck_assert_int_eq(expectRun(take, arcade, replay), 27);
    EXPECT_OK(cpxReplaySeek(replay, 24));
    if (run == SCORE || run == FREED) {
        arcade->bonus = 1;
    } else {
        arcade->wind = 0.5;
    }
    EXPECT_OK(cpxWorldStep(arcade->world));
    EXPECT_OK(cpxWorldStep(arcade->world));
    EXPECT_REFUSAL(cpxWorldStep(arcade->world), CPX_ERROR_STATE, "after frame 20 and by frame 27");
    arcadeFree(arcade);
    takeFree(take);
}

static void blow(cpxWorld *world, void *data) {
    const Arcade *arcade = data;
    (void)world;
    cpBodyApplyImpulseAtLocalPoint(arcade->state.balls[0], cpv(1, 0), cpvzero);
}

static void startBlowing(cpxWorld *world, void *data) {
    if (cpxWorldGetFrame(world) == 10) EXPECT_OK(cpxWorldSetPostStepFunc(world, blow, data));
}

TEST(pastAChangeOfFunctionASeekGoesByInput) {
    cpxBuffer level = otherLevel(100);
    Take *take = takeNew(0);
    EXPECT_OK(cpxWorldSetPostStepFunc(take->arcade->world, startBlowing, take->arcade));
    takePlay(take, 950, 1);
    loadInto(take->arcade, level);
    takePlay(take, 30, 1);
    takeEnd(take);
    Arcade *arcade = arcadeNew(0, false);
    EXPECT_OK(cpxWorldSetPostStepFunc(arcade->world, startBlowing, arcade));
    cpxReplay *replay = playIn(arcade, take->path);
    const int seeks[] = {930, 5, 970, 60, 50};
    for (size_t i = 0; i < sizeof seeks / sizeof *seeks; i++) {
        EXPECT_OK(cpxReplaySeek(replay, seeks[i]));
        EXPECT(markOf(arcade) == take->marks[seeks[i]], "frame %d differs", seeks[i]);
    }
    ck_assert_int_eq(arcade->replayedSteps, arcade->steps);
    arcadeFree(arcade);
    cpxBufferFree(&level);
    takeFree(take);
}

static void cheer(cpxWorld *world, void *data) {
    (void)data;
    EXPECT_OK(cpxWorldEmitEvent(world, "hurrah", 6));
}

static void countEvent(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                       size_t size, void *counts) {
    (void)world, (void)frame, (void)event, (void)size;
    ((int *)counts)[phase]++;
}

/// The other player's input comes five frames late, and is never what was guessed.
static void playMatch(const Arcade *arcade, cpxSession *session, int steps, int lag) {
    for (; steps > 0; steps--) {
        const cpxFrame frame = cpxWorldGetFrame(arcade->world) + 1 - lag;
        const uint8_t input = (uint8_t)(37 * frame);
        if (frame > 0) EXPECT_OK(cpxSessionAddInput(session, 1, frame, &input));
        EXPECT_OK(cpxWorldStep(arcade->world));
    }
}

static cpxSession *beginMatch(const Arcade *arcade) {
    cpxSession *session = cpxSessionNew(arcade->world, 2, 1, 8);
    EXPECT(session, "%s", cpxGetError());
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    EXPECT_OK(cpxWorldSetPostStepFunc(arcade->world, cheer, NULL));
    return session;
}

LOOP_TEST(aMatchLeavesEveryConfirmedFrameAndNoGuess, 6) {
    enum { CLOSED, SESSION_FREED, NEVER_CLOSED };
    const int before = run / 3 * 12, ending = run % 3;
    Take *twin = takeNew(16 * MEBIBYTE);
    cpxSession *session = beginMatch(twin->arcade);
    for (int frame = 1; frame <= 50; frame++) {
        playMatch(twin->arcade, session, 1, 0);
        twin->marks[frame] = markOf(twin->arcade);
    }

    char path[64];
    nameTake(path, sizeof path);
    Arcade *peer = arcadeNew(16 * MEBIBYTE, true);
    session = beginMatch(peer);
    playMatch(peer, session, before, 5);
    cpxReplay *recording = cpxReplayRecord(peer->world, path);
    EXPECT(recording, "%s", cpxGetError());
    ck_assert_int_eq(cpxWorldGetFrame(peer->world), before);
    playMatch(peer, session, 50 - before, 5);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(session), 45);
    if (ending == SESSION_FREED) cpxSessionFree(session);
    ck_assert_int_eq(cpxReplayGetLastFrame(recording), 45);
    if (ending != NEVER_CLOSED) EXPECT_OK(cpxReplayClose(recording));

    int counts[3] = {0};
    Arcade *viewer = arcadeNew(run % 2 ? MEBIBYTE : 0, false);
    EXPECT_OK(cpxWorldSetPostStepFunc(viewer->world, cheer, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(viewer->world, countEvent, counts));
    const int steps = expectRun(twin, viewer, playIn(viewer, path));
    ck_assert_int_eq(steps, before ? 38 : 45);
    ck_assert_int_eq(counts[CPX_EVENT_NEW], steps);
    ck_assert_int_eq(counts[CPX_EVENT_CONFIRMED], steps);
    arcadeFree(viewer);
    arcadeFree(peer);
    takeFree(twin);
    (void)remove(path);
}
