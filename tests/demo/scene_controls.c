// What every scene has: keys that act once, the time controls, the timeline and the mouse.
#include "../../demo/scenes/props.h"
#include "../support/scene_rig.h"

/// A scene with one crate, which counts the input that its steps get.
typedef struct Probe {
    cpShape *crate;
    int presses, heldSteps;
} Probe;

static void startProbe(void *state, const Stage *stage) {
    Probe *probe = state;
    probe->crate = propBox(stage, cpv(300, 15), 30, 30, COLOR_WOOD);
}

static void stepProbe(void *state, const Input *input) {
    Probe *probe = state;
    probe->presses += input->pressed[KEY_UP];
    probe->heldSteps += input->held[KEY_UP];
}

static const Scene probeScene = {
    .historyBytes = MIB, .stateSize = sizeof(Probe), .start = startProbe, .step = stepProbe};

static void pass(Session *session, int updates, double steps) {
    for (int i = 0; i < updates; i++) EXPECT_OK(sessionUpdate(session, steps * DT));
}

LOOP_TEST(aPressActsOnceHoweverManyStepsItsFrameHas, 8) {
    const double steps = (const double[]){0.1, 1, 2, 5}[run / 2];
    const bool held = run % 2;
    Session *session = openScene(&probeScene);
    const Probe *probe = session->state;
    sessionPress(session, KEY_UP);
    if (!held) sessionRelease(session, KEY_UP);
    pass(session, 1, steps + 0.001);
    ck_assert_int_eq(frameOf(session), (int)steps);
    pass(session, 40, steps);
    ck_assert_int_eq(probe->presses, 1);
    ck_assert_int_eq(probe->heldSteps, held ? frameOf(session) : 1);
    sessionFree(session);
}

TEST(noPressIsLostOrDoubledAtAnyFrameRate) {
    Session *session = openScene(&probeScene);
    const Probe *probe = session->state;
    uint64_t random = 6;
    int presses = 0;
    for (int i = 0; i < 2000; i++) {
        for (; randomBelow(&random, 4) == 0; presses++) tapKey(session, KEY_UP);
        if (randomBelow(&random, 50) == 0) tapKey(session, KEY_REWIND);
        pass(session, 1, randomBetween(&random, 0, 2.5));
    }
    pass(session, 20, 1);
    ck_assert_int_eq(probe->presses, presses);
    sessionFree(session);
}

TEST(holdingRewindRunsBackAtTheChosenSpeed) {
    Session *session = openScene(&probeScene);
    playSteps(session, 500);
    sessionPress(session, KEY_REWIND);
    const double speeds[] = {2, 4, 8, 0.5, 1, 2};
    for (int i = 0; i < 6; i++) {
        const cpxFrame from = frameOf(session);
        pass(session, 20, 1);
        ck_assert_double_eq_tol((double)(from - frameOf(session)), 20 * speeds[i], 1.5);
        tapKey(session, KEY_REWIND_SPEED);
    }
    pass(session, 100, 1);
    ck_assert_int_eq(frameOf(session), 0);
    EXPECT(session->rewinding, "the oldest frame is not held");
    sessionRelease(session, KEY_REWIND);
    pass(session, 1, 3.01);
    ck_assert_int_ge(frameOf(session), 3);
    sessionFree(session);
}

TEST(pauseHelpAndSlowMotion) {
    Session *session = openScene(&probeScene);
    const Key halts[] = {KEY_PAUSE, KEY_HELP};
    for (int i = 0; i < 2; i++) {
        tapKey(session, halts[i]);
        pass(session, 10, 1);
        ck_assert_int_eq(frameOf(session), 0);
        tapKey(session, halts[i]);
    }
    tapKey(session, KEY_SLOW_MOTION);
    pass(session, 52, 1);
    ck_assert_int_eq(frameOf(session), 10);
    tapKey(session, KEY_SLOW_MOTION);
    pass(session, 10, 1);
    ck_assert_int_eq(frameOf(session), 20);
    sessionFree(session);
}

TEST(singleStepsKeepTheFutureUntilThePlayerActs) {
    Session *session = openScene(&probeScene);
    const cpxHistory *history = session->stage.history;
    tapKey(session, KEY_STEP_BACK);
    for (int i = 0; i < 10; i++) tapKey(session, KEY_STEP_FORWARD);
    for (int i = 0; i < 5; i++) tapKey(session, KEY_STEP_BACK);
    tapKey(session, KEY_STEP_FORWARD);
    pass(session, 10, 1);
    ck_assert_int_eq(frameOf(session), 6);
    ck_assert_int_eq(cpxHistoryGetLastFrame(history), 10);
    tapKey(session, KEY_UP);
    tapKey(session, KEY_STEP_FORWARD);
    ck_assert_int_eq(frameOf(session), 7);
    ck_assert_int_eq(cpxHistoryGetLastFrame(history), 7);
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}

TEST(theTimelineFollowsTheMouse) {
    Session *session = openScene(&probeScene);
    playSteps(session, 1500);
    const cpFloat y = cpBBCenter(timelineArea).y;
    pointerDown(session, cpBBCenter(timelineArea));
    pass(session, 10, 1);
    ck_assert_int_eq(frameOf(session), 750);
    pointerMove(session, cpv(-500, 300));
    ck_assert_int_eq(frameOf(session), 0);
    pointerMove(session, cpv(5000, y));
    ck_assert_int_eq(frameOf(session), 1500);
    pointerMove(session, cpv(timelineX(session, 1234), y));
    pointerUp(session);
    pointerMove(session, cpBBCenter(timelineArea));
    pass(session, 1, 1.01);
    ck_assert_int_eq(frameOf(session), 1235);
    sessionFree(session);
}

TEST(aButtonIsHeldForAsLongAsTheMouseIs) {
    Session *session = openScene(&probeScene);
    playSteps(session, 100);
    for (int i = 0; i < BUTTON_COUNT; i++)
        if (buttons[i].key == KEY_REWIND) pointerDown(session, cpBBCenter(buttons[i].area));
    pass(session, 10, 1);
    ck_assert_int_lt(frameOf(session), 85);
    pointerUp(session);
    pass(session, 30, 1);
    ck_assert_int_gt(frameOf(session), 100);
    ck_assert_ptr_eq(tabAt(cpBBCenter(tabArea(2))), &rewindScene);
    ck_assert_ptr_null(tabAt(cpv(100, 100)));
    sessionFree(session);
}

TEST(aDragMovesABodyAndRewinds) {
    Session *session = openScene(&probeScene);
    const cpShape *crate = ((const Probe *)session->state)->crate;
    // The mouse has moved on before any step sees the press.
    pointerDown(session, placeOf(crate));
    pointerMove(session, cpv(600, 400));
    playSteps(session, 90);
    EXPECT(cpvnear(placeOf(crate), cpv(600, 400), 2), "the crate did not follow");
    playRewind(session, 10);
    playSteps(session, 90);
    EXPECT(cpvnear(placeOf(crate), cpv(600, 15), 5), "the rewind did not end the drag");
    playRewind(session, 170);
    EXPECT(cpveql(placeOf(crate), cpv(300, 15)), "the drag did not rewind");
    sessionFree(session);
}

TEST(aBodyMayBeDestroyedWhileItIsHeld) {
    Session *session = openScene(&probeScene);
    const cpShape *crate = ((const Probe *)session->state)->crate;
    pointerDown(session, placeOf(crate));
    playSteps(session, 5);
    EXPECT_OK(cpxWorldDestroyBody(session->stage.world, cpShapeGetBody(crate)));
    playSteps(session, 5);
    pointerUp(session);
    playSteps(session, 5);
    ck_assert_int_eq(allCargo(session)->count, 0);
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}

LOOP_TEST(everySceneReplaysRestartsAndShowsATimer, SCENE_COUNT) {
    Session *session = openScene(scenes[run]);
    const int frames = scenes[run] == &stressScene ? 15 : 300;
    playSteps(session, frames);
    const uint64_t first = hashOf(session);
    tapKey(session, KEY_LEFT);
    playSteps(session, 1);
    expectExactReplay(rigOf(session), frames);

    tapKey(session, KEY_LEFT);
    tapKey(session, KEY_RESTART);
    ck_assert_int_eq(cpxHistoryGetLastFrame(session->stage.history), 0);
    playSteps(session, 10);
    const Display *display = shown(session);
    int turning = 0;
    for (int i = 0; i < display->markCount; i++)
        turning += display->marks[i].kind == MARK_RING && display->marks[i].amount > 0;
    ck_assert_int_gt(turning, 0);
    playSteps(session, frames - 10);
    EXPECT(hashOf(session) == first, "%s differs after a restart", scenes[run]->name);
    sessionFree(session);
}
