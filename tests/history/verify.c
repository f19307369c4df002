#include "../support/game.h"

/// Every fifteenth step kicks one of two crates.
typedef struct Kicker {
    Rig rig;
    cpBody *kicked;
    int counter;
    void (*kick)(struct Kicker *kicker);
} Kicker;

static void kickCrate(Kicker *kicker) {
    cpBodyApplyImpulseAtLocalPoint(kicker->kicked, cpv(0, 200), cpvzero);
}

static void countAndKick(cpxWorld *world, void *data) {
    (void)world;
    Kicker *kicker = data;
    if (++kicker->counter % 15 == 0) kicker->kick(kicker);
}

static void start(Kicker *kicker, bool registered) {
    *kicker = (Kicker){rigNew(MEBIBYTE), .kick = kickCrate};
    addFloor(kicker->rig);
    addCrate(kicker->rig, cpv(-100, 15));
    kicker->kicked = addCrate(kicker->rig, cpv(100, 15));
    EXPECT_OK(cpxWorldSetPreStepFunc(kicker->rig.world, countAndKick, kicker));
    if (registered)
        EXPECT_OK(cpxWorldAddState(kicker->rig.world, &kicker->counter, sizeof kicker->counter));
}

/// Rolled back to frame 20 with the counter left at 40, the replay kicks at frame 25, not 30.
static cpxMismatch findForgottenCounter(Kicker *kicker) {
    runSteps(kicker->rig, 40);
    const uint64_t hash = cpxWorldGetHash(kicker->rig.world);
    cpxMismatch mismatch;
    EXPECT_REFUSAL(cpxHistoryVerify(kicker->rig.history, 20, &mismatch), CPX_ERROR_STATE,
                   "frame 25");
    ck_assert_int_eq(mismatch.frame, 25);
    ck_assert(cpxWorldGetFrame(kicker->rig.world) == 40 &&
              cpxWorldGetHash(kicker->rig.world) == hash);
    return mismatch;
}

TEST(aForgottenCounterIsFoundWithItsFrameAndBody) {
    Kicker kicker;
    start(&kicker, false);
    const cpxMismatch mismatch = findForgottenCounter(&kicker);
    EXPECT(strstr(cpxGetError(), "cpxWorldAddState"), "no remedy in \"%s\"", cpxGetError());
    ck_assert(mismatch.object.kind == CPX_OBJECT_BODY && mismatch.object.body == kicker.kicked);
    rigFree(kicker.rig);
}

static void spawnCrate(Kicker *kicker) {
    addCrate(kicker->rig, cpv(300, 100));
}

static void changeSetting(Kicker *kicker) {
    cpSpaceSetIdleSpeedThreshold(kicker->rig.space, kicker->counter);
}

static void neverRings(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
    ck_abort();
}

static void startTimer(Kicker *kicker) {
    ck_assert(cpxTimerAfter(kicker->rig.world, 100, neverRings, NULL).id);
}

LOOP_TEST(anExtraObjectOrASettingIsFoundToo, 3) {
    Kicker kicker;
    start(&kicker, false);
    kicker.kick = run == 0 ? spawnCrate : run == 1 ? changeSetting : startTimer;
    ck_assert_int_eq(findForgottenCounter(&kicker).object.kind, CPX_OBJECT_NONE);
    rigFree(kicker.rig);
}

TEST(aRegisteredCounterPassesAndTheHistoryIsAsItWas) {
    Kicker kicker;
    start(&kicker, true);
    cpxHistory *history = kicker.rig.history;
    runSteps(kicker.rig, 40);
    const uint64_t hash = cpxWorldGetHash(kicker.rig.world);
    cpxMismatch mismatch;
    EXPECT_OK(cpxHistoryVerify(history, 39, &mismatch));
    ck_assert(mismatch.frame == -1 && kicker.counter == 40);
    EXPECT_OK(cpxHistorySeek(history, 30));
    EXPECT_OK(cpxHistoryVerify(history, 20, NULL));
    ck_assert(cpxWorldGetFrame(kicker.rig.world) == 30 && cpxHistoryGetLastFrame(history) == 40);
    EXPECT_OK(cpxHistorySeek(history, 40));
    ck_assert(cpxWorldGetHash(kicker.rig.world) == hash);
    rigFree(kicker.rig);
}

TEST(inputAppliedBetweenStepsIsFound) {
    Kicker kicker;
    start(&kicker, true);
    runSteps(kicker.rig, 7);
    kickCrate(&kicker);
    runSteps(kicker.rig, 5);
    cpxMismatch mismatch;
    ck_assert_int_eq(cpxHistoryVerify(kicker.rig.history, 10, &mismatch), CPX_ERROR_STATE);
    ck_assert(mismatch.frame == 8 && mismatch.object.body == kicker.kicked);
    EXPECT_OK(cpxHistoryVerify(kicker.rig.history, 4, &mismatch));
    rigFree(kicker.rig);
}

static void verifyInStep(cpxWorld *world, void *history) {
    (void)world;
    EXPECT_REFUSAL(cpxHistoryVerify(history, 1, NULL), CPX_ERROR_STATE, "callback");
}

TEST(whatCannotBeVerifiedIsRefused) {
    Kicker kicker;
    start(&kicker, false);
    cpxHistory *history = kicker.rig.history;
    ck_assert_int_eq(cpxHistoryVerify(history, 1, NULL), CPX_ERROR_RANGE);
    EXPECT_OK(cpxHistorySetExactFrames(history, 10));
    EXPECT_OK(cpxWorldSetPostStepFunc(kicker.rig.world, verifyInStep, history));
    runSteps(kicker.rig, 200);
    ck_assert_int_eq(cpxHistoryVerify(history, 150, NULL), CPX_ERROR_RANGE);
    ck_assert_int_eq(cpxHistoryVerify(history, INT64_MAX, NULL), CPX_ERROR_RANGE);
    ck_assert_int_eq(cpxHistoryVerify(history, -1, NULL), CPX_ERROR_ARGUMENT);
    ck_assert_int_eq(cpxHistoryVerify(NULL, 1, NULL), CPX_ERROR_ARGUMENT);
    EXPECT(kicker.counter == 200, "a refused call ran the step functions");
    rigFree(kicker.rig);
}

/// The replay makes its bodies, joints and timers anew, at other addresses.
LOOP_TEST(theRandomGameVerifiesAndPlaysOnUnchanged, 6) {
    Game *twin = gameNew((uint64_t)run, false);
    Game *game = gameNew((uint64_t)run, false);
    game->rig.history = cpxHistoryNew(game->rig.world, 64 * MEBIBYTE);
    for (int frame = 1; frame <= 200; frame++) {
        runSteps(twin->rig, 1);
        runSteps(game->rig, 1);
        if (frame % 25 == 0) GAME_OK(game, cpxHistoryVerify(game->rig.history, 20, NULL));
        const Reading expected = gameRead(twin);
        const Reading reading = gameRead(game);
        const char *difference = readingDifference(&reading, &expected);
        GAME_EXPECT(game, !difference, "the twin differs in %s", difference);
    }
    gameFree(game);
    gameFree(twin);
}
