// The rewind scene: the hero, registration, skipped frames, trails and the replay's badge.
#include "../support/scene_rig.h"

static const cpShape *heroOf(const Session *session) {
    const Seen *cargo = allCargo(session);
    for (int i = 0; i < cargo->count; i++)
        if (colorOf(cargo->shapes[i]) == COLOR_HERO) return cargo->shapes[i];
    ck_abort_msg("there is no hero");
    return NULL;
}

static void walk(Session *session, Key key, int frames) {
    sessionPress(session, key);
    playSteps(session, frames);
    sessionRelease(session, key);
}

static int piecesAloft(const Session *session, cpFloat tower) {
    return cargoIn(session, cpBBNew(tower - 50, 140, tower + 50, 420))->count;
}

TEST(theHeroAndTheWreckingBallEachToppleATower) {
    Session *session = openScene(&rewindScene);
    playSteps(session, 170);
    const int near = piecesAloft(session, 290), far = piecesAloft(session, 960);
    ck_assert_int_eq(near, 7);
    ck_assert_int_eq(far, 13);
    walk(session, KEY_RIGHT, 70);
    playSteps(session, 240);
    ck_assert_int_eq(piecesAloft(session, 290), 0);
    ck_assert_int_lt(piecesAloft(session, 960), 4);
    playRewind(session, 310);
    ck_assert_int_eq(piecesAloft(session, 290), near);
    ck_assert_int_eq(piecesAloft(session, 960), far);
    sessionFree(session);
}

TEST(theHeroJumpsOnlyFromTheGround) {
    Session *session = openScene(&rewindScene);
    playSteps(session, 60);
    cpFloat highest = 0;
    for (int i = 0; i < 60; i++) {
        tapKey(session, KEY_UP);
        playSteps(session, 1);
        highest = cpfmax(highest, placeOf(heroOf(session)).y);
    }
    ck_assert_double_eq_tol(highest, 24 + 520.0 * 520 / (2 * GRAVITY), 8);
    sessionFree(session);
}

LOOP_TEST(anUnregisteredBodyStaysPut, 2) {
    const Key key = run ? KEY_UNREGISTER_BODY : KEY_UNREGISTER_HERO;
    Session *session = openScene(&rewindScene);
    const cpShape *hero = heroOf(session);
    playSteps(session, 30);
    walk(session, KEY_LEFT, 20);
    const cpVect there = placeOf(hero);
    ck_assert_double_lt(there.x, 70);

    pointerMove(session, run ? there : cpvzero);
    tapKey(session, key);
    playRewind(session, 25);
    EXPECT(cpveql(placeOf(hero), there), "the hero was rewound");
    ck_assert(!cpxHistoryIsBodyRegistered(session->stage.history, cpShapeGetBody(hero)));
    tapKey(session, key);
    playRewind(session, 5);
    ck_assert_double_eq_tol(placeOf(hero).x, 120, 0.1);
    sessionFree(session);
}

TEST(onlyMovesAreRecorded) {
    Session *session = openScene(&rewindScene);
    playSteps(session, 30);
    tapKey(session, KEY_RECORD_MOVES);
    playSteps(session, 100);
    ck_assert_int_eq(cpxHistoryGetLastFrame(session->stage.history), 30);
    walk(session, KEY_LEFT, 10);
    ck_assert_int_eq(cpxHistoryGetLastFrame(session->stage.history), 140);
    playRewind(session, 10);
    ck_assert_int_eq(frameOf(session), 30);
    tapKey(session, KEY_STEP_FORWARD);
    ck_assert_int_eq(frameOf(session), 131);
    sessionFree(session);
}

TEST(aTrailPassesThroughThePast) {
    Session *session = openScene(&rewindScene);
    playSteps(session, 30);
    walk(session, KEY_UP, 15);
    const cpVect past = placeOf(heroOf(session));
    playSteps(session, 15);
    const Display *display = shown(session);
    int through = 0;
    for (const Mark *mark = display->marks; mark < display->marks + display->markCount; mark++)
        through += mark->kind == MARK_TRAIL && cpveql(mark->b, past);
    ck_assert_int_eq(through, 1);
    sessionFree(session);
}

TEST(theBadgeTellsAnExactReplayFromAChangedOne) {
    Session *session = openScene(&rewindScene);
    playSteps(session, 400);
    ck_assert_str_eq(shown(session)->badge, "");
    playRewind(session, 250);
    pointerMove(session, cpv(600, 100));
    playSteps(session, 200);
    EXPECT_WORDS(shown(session)->badge, "matches the first run: 200 frames");

    walk(session, KEY_LEFT, 10);
    EXPECT_WORDS(shown(session)->badge, "differs from the first run since frame 351");
    playSteps(session, 100);
    playRewind(session, 60);
    playSteps(session, 90);
    EXPECT_WORDS(shown(session)->badge, "matches the first run: 60 frames");
    sessionFree(session);
}

TEST(theBadgeSeesAChangeTooSmallToDraw) {
    Session *session = openScene(&rewindScene);
    playSteps(session, 20);
    playRewind(session, 10);
    cpBody *hero = cpShapeGetBody(heroOf(session));
    cpBodySetPosition(hero, cpvadd(cpBodyGetPosition(hero), cpv(1e-4, 0)));
    playSteps(session, 5);
    EXPECT_WORDS(shown(session)->badge, "differs from the first run since frame 11");
    sessionFree(session);
}
