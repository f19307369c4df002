// One timeline through a game's levels and menus, and the resources that wait for it.
#include "dropin_levels.h"

enum { TICKS = 400 };

static uint64_t seen[TICKS + 1];

static void startLevels(size_t budget, cpBool across) {
    EXPECT_OK(cpxDropinStart(DT, budget));
    EXPECT_OK(cpxDropinAddInput(pads, sizeof pads));
    EXPECT_OK(cpxDropinSetRewindAcrossLevels(across));
    level = makeLevel();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), failOnWarning, NULL));
}

static void playOne(int seed) {
    for (int i = 0; i < 2; i++) pads[i] = padAt(i, gameTicks() + 1, seed);
    runTicks(tickLevels, 1, 0);
}

static void playAndNote(int seed, int until) {
    while (gameTicks() < until) {
        playOne(seed);
        seen[gameTicks()] = readGame();
    }
}

static void expectSeen(const char *when) {
    EXPECT(readGame() == seen[gameTicks()], "tick %d differs %s", gameTicks(), when);
    if (level && !nextLevel && cpxDropinGetWorld())
        ck_assert(cpxDropinGetWorld() == cpxSpaceGetWorld(level->space));
}

LOOP_TEST(aRewindCrossesLevelsAndPlaysOnAlike, OR_SOAK(6, 200)) {
    startLevels(16 * MEBIBYTE, cpTrue);
    if (run % 2) makeHero();
    playAndNote(run, TICKS);
    ck_assert_int_ge(levelCount, 2 * EXIT_COUNT);
    for (int turn = 0; gameTicks() > 1; turn++) {
        runTicks(tickLevels, 1, 7 + turn % 30);
        expectSeen("when rewound");
        for (int i = 0; i < turn % 7 && gameTicks() > 1; i++) {
            playOne(run);
            expectSeen("when played again");
        }
    }
    playAndNote(run + 1, 3);
    ck_assert(levelCount == 0 && liveTextures == 1);
}

TEST(byDefaultARewindHoldsAtTheLevelsStartAndOldTexturesGo) {
    startLevels(16 * MEBIBYTE, cpFalse);
    for (int count = 1; count < 2 * EXIT_COUNT; count++) {
        while (levelCount < count || !level) playAndNote(1, gameTicks() + 1);
        const int start = gameTicks();
        ck_assert_int_eq(liveTextures, 1);
        playAndNote(1, start + 4);
        runTicks(tickLevels, 9, 1);
        ck_assert_int_eq(levelCount, count);
        ck_assert_int_eq(gameTicks(), start + 1);
        expectSeen("at the level's start");
    }
}

LOOP_TEST(oldLevelsAndTheirTexturesLeaveWithTheBudget, 2) {
    startLevels(MEBIBYTE, cpTrue);
    if (run) makeHero();
    while (levelCount < 60) playOne(2);
    const int kept = liveTextures, present = gameTicks();
    EXPECT(kept > 2 && kept < 45, "%d textures are kept", kept);
    for (int i = 0; i < 400; i++) {
        runTicks(tickLevels, 1, 5);
        readGame();
    }
    ck_assert(gameTicks() < present - 40 && levelCount >= 60 - kept);
}

TEST(aLevelsOwnSeeksAndVerifyTakeASecondSpaceAlong) {
    startLevels(16 * MEBIBYTE, cpFalse);
    while (!nextLevel) playAndNote(3, gameTicks() + 1);
    playAndNote(3, gameTicks() + 2);
    const cpxFrame frame = dropinFrame();
    EXPECT_OK(cpxHistoryVerify(dropinHistory(), frame - 1, NULL));
    expectSeen("after Verify");
    for (cpxFrame back = 1; back < 9; back++) {
        EXPECT_OK(cpxHistorySeek(dropinHistory(), frame - back));
        expectSeen("after a seek back");
        EXPECT_OK(cpxHistorySeek(dropinHistory(), frame));
        expectSeen("after a seek forwards");
    }
    playAndNote(3, gameTicks() + 40);
}

/// Such a session is on the first level's world, which goes on taking the steps once it has ended.
LOOP_TEST(aSessionOnALevelsWorldRollsBackAcrossItsEnd, 2) {
    enum { LATE = 5 };
    startLevels(16 * MEBIBYTE, cpTrue);
    if (run) makeHero();
    EXPECT_OK(cpxHistoryRecord(dropinHistory()));
    playAndNote(6, 200);
    runTicks(tickLevels, 1, 200);
    ck_assert_int_eq(gameTicks(), 0);
    // The variable is player 63's, and nobody else ever presses anything.
    cpxSession *session = cpxSessionNew(cpxDropinGetWorld(), 64, sizeof pads, 8);
    for (int player = 0; player < 63; player++)
        EXPECT_OK(cpxSessionRemovePlayer(session, player, 0));
    EXPECT_OK(cpxDropinSetRewindAcrossLevels(cpFalse));
    for (int tick = 1 - LATE; tick <= 200; tick++) {
        const uint8_t input[] = {padAt(0, tick, 6), padAt(1, tick, 6)};
        if (tick > 0) EXPECT_OK(cpxSessionAddInput(session, 63, tick, input));
        if (gameTicks() < 200) runTicks(tickLevels, 1, 0);
        // It goes back to that frame, and then forwards again.
        if (tick > 0 && gameTicks() < 200)
            EXPECT(cpxSessionGetHash(session, tick), "%s", cpxGetError());
    }
    cpxSessionFree(session);
    ck_assert(gameTicks() == 200 && levelCount > EXIT_COUNT);
    expectSeen("after the session");
    playAndNote(6, 300);
}

/// The hero has waited in the root world through a menu, and into the next level.
TEST(whatWaitsBetweenLevelsGoesOnWhenRewindsStopCrossingThem) {
    startLevels(16 * MEBIBYTE, cpTrue);
    makeHero();
    while (!levelCount || !level) playAndNote(1, gameTicks() + 1);
    EXPECT_OK(cpxDropinSetRewindAcrossLevels(cpFalse));
    while (!cpBodyGetSpace(hero)) playAndNote(1, gameTicks() + 1);
    const int entered = gameTicks();
    playAndNote(1, entered + 2);
    runTicks(tickLevels, 4, 1);
    ck_assert(gameTicks() == entered - 2 && !cpBodyGetSpace(hero));
    expectSeen("before the hero's entrance");
}

TEST(aSnapshotHasTheWholeGameAndKeepsItsResources) {
    startLevels(16 * MEBIBYTE, cpFalse);
    playAndNote(4, 2);
    cpxSnapshot *snapshot = cpxSnapshotNew(cpxDropinGetWorld());
    playAndNote(4, 9);
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), NULL, NULL));
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert_int_eq(gameTicks(), 2);
    while (gameTicks() < 9) {
        playOne(4);
        expectSeen("after the snapshot");
    }
    cpxSnapshotFree(snapshot);
}

static void swapTexture(void) {
    cpxDropinRelease(destroyTexture, level->texture);
    level->texture = loadTexture();
}

TEST(aReleaseWaitsForASnapshotThatHasTheResource) {
    startLevels(16 * MEBIBYTE, cpFalse);
    cpxSnapshot *snapshot = cpxSnapshotNew(cpxDropinGetWorld());
    cpxHistoryFree(dropinHistory());
    runTicks(swapTexture, 5, 0);
    ck_assert(liveTextures == 2 && textures[0] == TEXTURE_LOADED);
    cpxSnapshotFree(snapshot);
    runTicks(tickLevels, 1, 0);
    ck_assert_int_eq(liveTextures, 1);
    cpxDropinRelease(destroyTexture, level->texture);
    ck_assert_int_eq(liveTextures, 0);
}

static uint64_t drawn;
static int pictures;

static void tickAndDraw(void) {
    tickLevels();
    drawn = readGame();
    pictures++;
}

LOOP_TEST(aTickThatDrawsShowsEachRewoundFrame, 3) {
    startLevels(16 * MEBIBYTE, run != 0);
    if (run == 2) makeHero();
    EXPECT_OK(cpxDropinSetTickDraws(cpTrue));
    playAndNote(5, run ? 150 : 12);
    for (int i = 1; i <= 80; i++) {
        const int before = gameTicks();
        runTicks(tickAndDraw, 1, 2);
        ck_assert(pictures == i && gameTicks() == (before < 4 ? 2 : before - 2));
        EXPECT(drawn == seen[gameTicks()], "tick %d drew another picture", gameTicks());
        expectSeen("after its picture");
    }
    playAndNote(5, 4);
    ck_assert_int_eq(liveTextures, 1);
}

static void describeLevel(cpxArchive *archive, void *data) {
    (void)data;
    hits = (int)cpxArchiveInt(archive, "hits", hits);
}

static void roll(void) {
    hits = rand();
}

TEST(savesAndHashesHaveTheGeneratorAndTheClock) {
    startQuietGame();
    cpxWorld *world = cpxDropinGetWorld();
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describeLevel, NULL));
    runTicks(roll, 3, 0);
    cpxBuffer save = {0};
    EXPECT_OK(cpxWorldSave(world, &save));
    const uint64_t hash = cpxWorldGetHash(world);
    runTicks(roll, 1, 0);
    const int rolled = hits;
    srand(9);
    EXPECT_OK(cpxWorldLoad(world, save.data, save.size));
    ck_assert(gameTicks() == 3 && cpxWorldGetHash(world) == hash);
    runTicks(roll, 1, 0);
    ck_assert_int_eq(hits, rolled);
    const uint64_t unseeded = cpxWorldGetHash(world);
    srand(9);
    ck_assert(cpxWorldGetHash(world) != unseeded);
    cpxBufferFree(&save);
}

CPX_STATE static cpBody *spare;
CPX_STATE static cpShape *probe;

static void useSpares(void) {
    if (gameTicks() == 5) cpSpaceAddBody(space, spare);
    if (gameTicks() == 7) cpShapeFree(probe);
    if (gameTicks() < 5) cpBodySetMass(spare, gameTicks());
    stepSpace();
}

TEST(whatWasMadeBeforeTheSpaceOrOnNoBodyComesBack) {
    startDropin();
    spare = cpBodyNew(7, 1);
    probe = cpCircleShapeNew(NULL, 3, cpvzero);
    makeSpace();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), failOnWarning, NULL));
    runTicks(useSpares, 9, 0);
    runTicks(useSpares, 1, 7);
    ck_assert(!cpBodyGetSpace(spare) && cpBodyGetMass(spare) == 2);
    ck_assert(cpCircleShapeGetRadius(probe) == 3);
}

static int warnings;

static void countMoveWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    EXPECT(strstr(message, "another space"), "%s", message);
    warnings++;
}

TEST(aRewindHoldsWhereAnObjectWasCarriedOverBetweenTicks) {
    startDropin();
    EXPECT_OK(cpxDropinSetRewindAcrossLevels(cpTrue));
    makeSpace();
    spare = cpSpaceAddBody(space, cpBodyNew(1, 1));
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), countMoveWarning, NULL));
    runTicks(stepSpace, 4, 0);
    cpSpaceRemoveBody(space, spare);
    cpSpaceFree(space);
    makeSpace();
    cpSpaceAddBody(space, spare);
    runTicks(stepSpace, 5, 0);
    runTicks(stepSpace, 9, 1);
    ck_assert(gameTicks() == 5 && cpBodyGetSpace(spare) == space && warnings == 1);
}

static void setOptionsInATick(void) {
    EXPECT_REFUSAL(cpxDropinSetRewindAcrossLevels(cpTrue), CPX_ERROR_STATE, "between ticks");
    EXPECT_REFUSAL(cpxDropinSetTickDraws(cpTrue), CPX_ERROR_STATE, "between ticks");
    EXPECT_REFUSAL(cpxDropinRecord("unused"), CPX_ERROR_STATE, "between ticks");
    EXPECT_REFUSAL(cpxDropinPlay("unused"), CPX_ERROR_STATE, "between ticks");
    EXPECT_REFUSAL(cpxDropinStartSession(2, 0, pads, 1), NULL, "between ticks");
    cpxDropinRelease(NULL, NULL);
    ck_assert(strstr(cpxGetError(), "cpxDropinRelease: release is NULL"));
    cpxDropinOnUndo(NULL, NULL);
    ck_assert(strstr(cpxGetError(), "cpxDropinOnUndo: release is NULL") && !cpxDropinIsPlaying());
}

TEST(settingsAreRefusedInATickAndAStepBeforeTheFirst) {
    startQuietGame();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), NULL, NULL));
    EXPECT_REFUSAL(cpxWorldStep(cpxDropinGetWorld()), CPX_ERROR_STATE, "cpxDropinTick once");
    runTicks(setOptionsInATick, 1, 0);
}
