// The demo's saves and replays, and the rewind scene's repeated input.
#ifndef _WIN32
#include "../../demo/play/files.h"
#include "../../demo/play/guest.h"
#include "../../demo/play/options.h"
#include "../support/arcade.h"
#include "../support/folder.h"
#include "../support/scene_rig.h"

/// Presses keys and drags the mouse, in a way that depends on the frame alone.
static void fiddle(Session *session, int steps) {
    for (int i = 0; i < steps; i++) {
        const int frame = (int)frameOf(session), phase = frame % 40;
        pointerMove(session, cpv(120 + 5.3 * phase, 24 + frame % 170));
        if (phase == 1) sessionPress(session, KEY_GRAB);
        if (phase == 18) sessionRelease(session, KEY_GRAB);
        if (phase == 22) tapKey(session, (Key)(frame / 40 % 4));
        playSteps(session, 1);
    }
}

static int lengthFor(const Scene *scene) {
    return scene == &stressScene ? 20 : 300;
}

LOOP_TEST(f9ComesBackToF5InEveryScene, SCENE_COUNT) {
    const Folder folder = enterFolder();
    const int length = lengthFor(scenes[run]);
    Session *session = openScene(scenes[run]);
    const uint64_t beginning = hashOf(session);
    tapKey(session, KEY_LOAD);
    EXPECT_WORDS(shown(session)->badge, "F5 saves one");
    fiddle(session, length);
    tapKey(session, KEY_SAVE);
    EXPECT_WORDS(shown(session)->badge, "Saved");
    fiddle(session, length);
    const uint64_t hash = hashOf(session);
    const Display before = *shown(session);
    sessionFree(session);

    session = openScene(scenes[run]);
    tapKey(session, KEY_LOAD);
    ck_assert_int_eq(frameOf(session), length);
    fiddle(session, length);
    ck_assert(hashOf(session) == hash);
    if (scenes[run] != &stressScene) ck_assert_str_eq(shown(session)->status, before.status);
    tapKey(session, KEY_RESTART);
    ck_assert(frameOf(session) == 0 && hashOf(session) == beginning);
    sessionFree(session);
    leaveFolder(&folder, quickPath(scenes[run]).text);
}

LOOP_TEST(everySceneRecordsAndPlaysWithItsTimeline, SCENE_COUNT) {
    const Folder folder = enterFolder();
    const int length = lengthFor(scenes[run]);
    Session *session = openScene(scenes[run]);
    ck_assert(startRecording(session, "a.replay"));
    fiddle(session, length);
    const uint64_t middle = hashOf(session);
    playSteps(session, 10);
    playRewind(session, 10);
    fiddle(session, length);
    const uint64_t end = hashOf(session);
    sessionFree(session);

    session = openFile("a.replay");
    EXPECT(session && session->playback && session->scene == scenes[run], "%s", cpxGetError());
    pointerDown(session, cpBBCenter(timelineArea));
    EXPECT_OK(sessionUpdate(session, DT));
    pointerUp(session);
    ck_assert(frameOf(session) == length && hashOf(session) == middle);
    playSteps(session, length);
    ck_assert(hashOf(session) == end);
    EXPECT_OK(sessionUpdate(session, DT));
    EXPECT_WORDS(shown(session)->badge, "The end of the replay");
    sessionFree(session);
    leaveFolder(&folder, "a.replay");
}

TEST(aReplayRewindsPastItsSaves) {
    const Folder folder = enterFolder();
    Session *session = openScene(&factoryScene);
    const uint64_t beginning = hashOf(session);
    ck_assert(startRecording(session, "a.replay"));
    fiddle(session, 1900);
    sessionFree(session);
    session = openFile("a.replay");
    sessionSeek(session, 1900);
    ck_assert_int_gt(cpxHistoryGetFirstFrame(session->stage.history), 100);
    sessionPress(session, KEY_REWIND);
    for (int i = 0; i < 1000; i++) EXPECT_OK(sessionUpdate(session, DT));
    ck_assert(frameOf(session) == 0 && hashOf(session) == beginning);
    sessionFree(session);
    leaveFolder(&folder, "a.replay");
}

TEST(anotherGamesSaveRunsAsAGuest) {
    const Folder folder = enterFolder();
    Arcade *arcade = arcadeNew(0, true);
    for (int i = 0; i < 50; i++) EXPECT_OK(cpxWorldStep(arcade->world));
    EXPECT_OK(cpxWorldSaveFile(arcade->world, "a.save"));
    arcadeFree(arcade);
    EXPECT_REFUSAL(openFile("b.save"), NULL, "cannot read");

    Session *session = openFile("a.save");
    EXPECT(session && session->scene == &guestScene, "%s", cpxGetError());
    EXPECT_WORDS(shown(session)->status, "3 bodies");
    const uint64_t hash = hashOf(session);
    ck_assert_int_eq(cargoIn(session, cpBBNew(-200, 100, 200, 200))->count, 1);
    playSteps(session, 100);
    ck_assert_int_eq(cargoIn(session, cpBBNew(-200, 0, 200, 60))->count, 3);
    playRewind(session, 100);
    ck_assert(hashOf(session) == hash);
    sessionFree(session);
    leaveFolder(&folder, "a.save");
}

TEST(theRewindSceneRepeatsInputUntilAKeyIsPressed) {
    Session *session = openScene(&rewindScene);
    fiddle(session, 300);
    playRewind(session, 280);
    for (int i = 0; i < 50; i++) EXPECT_OK(sessionUpdate(session, 4 * DT));
    EXPECT_WORDS(shown(session)->badge, "matches the first run: 200 frames");
    ck_assert(feedIsRepeating(session->stage.world, &session->latch, session->log));
    tapKey(session, KEY_LEFT);
    playSteps(session, 5);
    EXPECT_WORDS(shown(session)->badge, "since frame 221");
    ck_assert(!feedIsRepeating(session->stage.world, &session->latch, session->log));
    sessionFree(session);
}

TEST(theFlagsForFilesAreRead) {
    const char *const arguments[] = {"--record", "a", "--open", "b", "--play", "c"};
    Options options;
    ck_assert(parseOptions(&options, 4, arguments, stderr));
    ck_assert(*options.record == 'a' && *options.open == 'b' && !options.play);
    ck_assert(parseOptions(&options, 2, arguments + 4, stderr) && *options.play == 'c');
    FILE *errors = tmpfile();
    EXPECT(errors, "no temporary file");
    ck_assert(!parseOptions(&options, 6, arguments, errors));
    ck_assert(!parseOptions(&options, 1, arguments, errors));
    (void)fclose(errors);
}
#endif
