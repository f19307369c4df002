// The puzzle: a script solves each room, but not without its mechanics, and files keep the result.
#include "../../demo/play/files.h"
#include "../../demo/play/solver.h"
#include "../support/folder.h"
#include "../support/scene_rig.h"

#include <stdio.h>

enum { ROOM_UPDATES = 15 * STEPS_PER_SECOND, LAST_ROOM = ROOM_COUNT - 1 };

static const Puzzle *puzzleOf(const Session *session) {
    return session->state;
}

static Session *openRoom(int room) {
    Session *session = openScene(&puzzleScene);
    for (int i = 0; i < room; i++) {
        pointerRemove(session, cpv(600, 300));
        playSteps(session, 1);
    }
    ck_assert_int_eq(puzzleOf(session)->room, room);
    return session;
}

static void solveFor(Solver *solver, Session *session, int updates) {
    for (int i = 0; i < updates; i++) {
        solvePuzzle(solver, session);
        EXPECT_OK(sessionUpdate(session, DT));
    }
}

static bool solvesRoom(Solver *solver, Session *session) {
    for (int i = 0; i < ROOM_UPDATES && !puzzleOf(session)->framesAtDoor; i++)
        solveFor(solver, session, 1);
    return puzzleOf(session)->framesAtDoor > 0;
}

static void solveAll(Session *session) {
    Solver solver = {0};
    for (int room = 0; room < ROOM_COUNT; room++) {
        ck_assert_int_eq(puzzleOf(session)->room, room);
        EXPECT(solvesRoom(&solver, session), "room %d is stuck at move %d", room + 1, solver.move);
        solveFor(&solver, session, 50);
    }
}

static const Mark *markOf(const Session *session, MarkKind kind) {
    const Display *display = shown(session);
    for (int i = 0; i < display->markCount; i++)
        if (display->marks[i].kind == kind) return &display->marks[i];
    return NULL;
}

TEST(theScriptSolvesEveryRoomAndARestartUndoesIt) {
    Session *session = openScene(&puzzleScene);
    const uint64_t beginning = hashOf(session);
    solveAll(session);
    tapKey(session, KEY_RESTART);
    ck_assert(hashOf(session) == beginning);
    solveAll(session);
    sessionFree(session);
}

static const MarkKind markOfMechanic[] = {MARK_ZONE, MARK_DOT, MARK_GHOST, MARK_DOOR_KEY};
enum { MECHANICS = sizeof markOfMechanic / sizeof *markOfMechanic };

TEST(eachRoomHasAMechanicOfItsOwnAndTheLastHasSeveral) {
    for (int room = 0; room < LAST_ROOM; room++)
        ck_assert_uint_eq(rooms[room].mechanics, 1U << room);
    ck_assert(rooms[LAST_ROOM].mechanics & (rooms[LAST_ROOM].mechanics - 1));
}

// The ghost and the key have no button of their own: the script rewinds as ever, in a game that
// lacks them.
LOOP_TEST(theSameScriptFailsWithoutTheMechanic, ROOM_COUNT *MECHANICS) {
    const int room = run / MECHANICS;
    const Mechanic mechanic = (Mechanic)(1 << run % MECHANICS);
    if (!(rooms[room].mechanics & mechanic)) return;
    Session *session = openRoom(room);
    ck_assert(solvesRoom(&(Solver){0}, session));
    ck_assert(markOf(session, markOfMechanic[run % MECHANICS]));
    sessionFree(session);

    session = openRoom(room);
    Scene ghostless = puzzleScene;
    ghostless.resume = NULL;
    if (mechanic == MECHANIC_GHOST) session->scene = &ghostless;
    const cpxObject key = {CPX_OBJECT_BODY, .body = cpShapeGetBody(puzzleOf(session)->key)};
    if (mechanic == MECHANIC_IMMUNE)
        EXPECT_OK(cpxWorldSetImmune(session->stage.world, key, cpFalse));
    ck_assert(!solvesRoom(&(Solver){.unused = mechanic}, session));
    sessionFree(session);
}

TEST(aLongRewindStopsAtTheRoomsStartWithTheKeyInHand) {
    Session *session = openRoom(3);
    Solver solver = {0};
    while (!session->rewinding) solveFor(&solver, session, 1);
    ck_assert(placeOf(puzzleOf(session)->hero).y < 100);
    for (int i = 0; i < 200; i++) EXPECT_OK(sessionUpdate(session, DT));
    sessionRelease(session, KEY_REWIND);
    playSteps(session, 30);
    const Puzzle *puzzle = puzzleOf(session);
    ck_assert(puzzle->room == 3 && isKeyCarried(puzzle));
    ck_assert(
        cpvnear(placeOf(puzzle->hero), cpvadd(rooms[3].hero, cpv(0, WALKER_HEIGHT / 2.0)), 2));
    ck_assert(cpvnear(placeOf(puzzle->key), placeOf(puzzle->hero), WALKER_HEIGHT + 2));
    sessionFree(session);
}

TEST(aPlayerWhoDawdlesCanStillRecallThePallet) {
    Session *session = openRoom(1);
    playSteps(session, TRAIL_FRAMES + 400);
    ck_assert(solvesRoom(&(Solver){0}, session));
    sessionFree(session);
}

#ifndef _WIN32
// With the ghost on its way, and with the pallet being recalled.
LOOP_TEST(aSaveInTheLastRoomIsSolvedAlike, 2) {
    const Folder folder = enterFolder();
    Session *session = openRoom(LAST_ROOM);
    const Puzzle *puzzle = puzzleOf(session);
    Solver solver = {0};
    for (int i = 0; i < ROOM_UPDATES; i++) {
        if (run ? cpxWorldIsBodyRecalled(session->stage.world, puzzle->pallet)
                : isOnStage(puzzle->ghost))
            break;
        solveFor(&solver, session, 1);
    }
    solveFor(&solver, session, 10);
    ck_assert(isKeyCarried(puzzle) && !puzzle->framesAtDoor);
    tapKey(session, KEY_SAVE);
    Solver atSave = solver;
    ck_assert(solvesRoom(&solver, session));
    const uint64_t hash = hashOf(session);
    sessionFree(session);

    session = openScene(&puzzleScene);
    tapKey(session, KEY_LOAD);
    ck_assert(solvesRoom(&atSave, session) && hashOf(session) == hash);
    sessionFree(session);
    leaveFolder(&folder, quickPath(&puzzleScene).text);
}

static void playToTheEnd(Session *session, uint64_t hash) {
    while (sessionFrame(session) < sessionLastFrame(session)) playSteps(session, 1);
    ck_assert(hashOf(session) == hash);
    ck_assert(puzzleOf(session)->room == LAST_ROOM && puzzleOf(session)->framesAtDoor);
}

TEST(aReplayOfTheSolutionPlaysSeeksAndRewinds) {
    const Folder folder = enterFolder();
    Session *session = openScene(&puzzleScene);
    ck_assert(startRecording(session, "a.replay"));
    solveAll(session);
    const uint64_t hash = hashOf(session);
    sessionFree(session);

    session = openFile("a.replay");
    EXPECT(session && session->playback && session->scene == &puzzleScene, "%s", cpxGetError());
    playToTheEnd(session, hash);
    const cpxFrame last = sessionLastFrame(session);
    for (cpxFrame back = 100; back < 1000; back += 400) {
        sessionSeek(session, last - back);
        playToTheEnd(session, hash);
        sessionPress(session, KEY_REWIND);
        while (sessionFrame(session) > last - back) EXPECT_OK(sessionUpdate(session, 4 * DT));
        sessionRelease(session, KEY_REWIND);
        playToTheEnd(session, hash);
    }
    sessionFree(session);
    leaveFolder(&folder, "a.replay");
}

static void doAnything(Session *session, uint64_t *random) {
    static const Key keys[] = {KEY_LEFT,   KEY_RIGHT,     KEY_RIGHT,        KEY_UP,   KEY_DOWN,
                               KEY_REWIND, KEY_STEP_BACK, KEY_STEP_FORWARD, KEY_SAVE, KEY_LOAD};
    const Key key = keys[randomBelow(random, sizeof keys / sizeof *keys)];
    const cpVect point = cpv(randomBelow(random, STAGE_WIDTH), randomBelow(random, STAGE_HEIGHT));
    const int choice = (int)randomBelow(random, 60);
    if (choice == 0) tapKey(session, KEY_RESTART);
    if (choice >= 1 && choice < 5) pointerRemove(session, point);
    if (choice >= 5 && choice < 11) pointerDown(session, point);
    if (choice >= 11 && choice < 15) pointerDown(session, cpv(point.x, -28));
    pointerUp(session);
    sessionPress(session, key);
    for (int i = 0; i < 5; i++) EXPECT_OK(sessionUpdate(session, 4 * DT));
    sessionRelease(session, key);
    if (session->paused) tapKey(session, KEY_PAUSE);
    EXPECT(session->noticeColor != COLOR_RED, "%s", session->notice);
}

// In a recording too, which must then play to the same end.
LOOP_TEST(anyInputAtAnyPointOfTheSolutionIsSurvived, OR_SOAK(5, 100)) {
    const Folder folder = enterFolder();
    uint64_t random = (uint64_t)run + 1;
    Session *session = openRoom(run % ROOM_COUNT);
    ck_assert(startRecording(session, "a.replay"));
    solveFor(&(Solver){0}, session, 150 + (int)randomBelow(&random, 200));
    sessionRelease(session, KEY_REWIND);
    for (int i = 0; i < 40; i++) doAnything(session, &random);
    playSteps(session, 1);
    const uint64_t hash = hashOf(session);
    sessionFree(session);

    session = openFile("a.replay");
    EXPECT(session && session->playback, "%s", cpxGetError());
    while (sessionFrame(session) < sessionLastFrame(session)) playSteps(session, 1);
    ck_assert(hashOf(session) == hash);
    sessionFree(session);
    (void)remove(quickPath(&puzzleScene).text);
    leaveFolder(&folder, "a.replay");
}
#endif
