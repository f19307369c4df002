// The factory scene: a game that can be won, lost and taken back.
#include "../support/scene_rig.h"

enum { SHIFT_FRAMES = 3816 };

static bool hasVerdict(const Session *session) {
    const Display *display = shown(session);
    return display->badge[0] && display->badgeColor != COLOR_BLUE;
}

// Returns false if a shift went by with no verdict.
static bool playToVerdict(Session *session, bool sorting) {
    for (int i = 0; i < SHIFT_FRAMES && !hasVerdict(session); i++) {
        if (sorting) sortParcels(session);
        playSteps(session, 1);
    }
    return hasVerdict(session);
}

TEST(aScriptedPlayerWinsEveryTime) {
    Session *session = openScene(&factoryScene);
    EXPECT(playToVerdict(session, true), "no verdict: %s", shown(session)->status);
    EXPECT_WORDS(shown(session)->badge, "You win");
    ck_assert_str_eq(shown(session)->status, "Wave 3 of 3  ·  Sorted 18 of 18  ·  Missed 0");
    // Later shifts bring other orders of colours, and none may be unfair.
    for (int shift = 2; shift <= 15; shift++) {
        while (frameOf(session) < shift * SHIFT_FRAMES) {
            sortParcels(session);
            playSteps(session, 1);
        }
        EXPECT_WORDS(shown(session)->badge, "You win");
    }
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}

TEST(aMistakeIsRewoundAndTheGameStillWon) {
    Session *session = openScene(&factoryScene);
    EXPECT(playToVerdict(session, false), "an idle player missed nothing");
    EXPECT_WORDS(shown(session)->badge, "astray");
    EXPECT_WORDS(shown(session)->status, "Missed 1");

    playRewind(session, 5 * STEPS_PER_SECOND);
    ck_assert(!hasVerdict(session));
    EXPECT_WORDS(shown(session)->status, "Missed 0");
    playToVerdict(session, true);
    EXPECT_WORDS(shown(session)->badge, "You win");
    sessionFree(session);
}

TEST(parcelsComeInTimedWaves) {
    static const cpxFrame expected[] = {60,   240,  420,  600,  960,  1104, 1248, 1392, 1536, 1680,
                                        2040, 2148, 2256, 2364, 2472, 2580, 2688, 2796, 3876};
    Session *session = openScene(&factoryScene);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        playSteps(session, 5);
        while (!parcelJustCame(session) && frameOf(session) <= expected[i]) playSteps(session, 1);
        ck_assert_int_eq(frameOf(session), expected[i]);
    }
    EXPECT_WORDS(shown(session)->status, "Wave 1 of 3  ·  Sorted 0 of 18  ·  Missed 0");
    sessionFree(session);
}

TEST(wavesAndTheirCountdownRewind) {
    Session *session = openScene(&factoryScene);
    playSteps(session, 1000);
    EXPECT_WORDS(shown(session)->status, "Wave 2");
    playRewind(session, 220);
    const Display *display = shown(session);
    EXPECT_WORDS(display->status, "Wave 1");
    double countdown = 0;
    for (int i = 0; i < display->markCount; i++)
        if (display->marks[i].kind == MARK_RING && display->marks[i].a.y > 500)
            countdown = display->marks[i].amount;
    ck_assert_double_eq_tol(countdown, 0.5, 1e-6);
    sessionFree(session);
}
