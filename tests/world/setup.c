// Handlers, step functions and the time scale rewind if a step set them, and otherwise hold.
#include "../support/rig.h"

#include "../../chipmunk_ext/src/world/world.h"

enum { CHANGE_FRAME = 20, LAST_FRAME = 40 };

static cpBool pass(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)space, (void)data;
    return cpFalse;
}

static cpBool count(cpArbiter *arbiter, cpSpace *space, void *calls) {
    (void)arbiter, (void)space;
    ++*(int *)calls;
    return cpTrue;
}

typedef enum Kind { NEW_PAIR, OLD_PAIR, WILDCARD, DEFAULT, KINDS } Kind;

static cpCollisionHandler *handlerOf(cpSpace *space, Kind kind) {
    if (kind == WILDCARD) return cpSpaceAddWildcardHandler(space, 0);
    if (kind == DEFAULT) return cpSpaceAddDefaultCollisionHandler(space);
    return cpSpaceAddCollisionHandler(space, 0, 0);
}

static void openFloor(cpxWorld *world, void *kind) {
    if (cpxWorldGetFrame(world) == CHANGE_FRAME)
        handlerOf(cpxWorldGetSpace(world), *(Kind *)kind)->preSolveFunc = pass;
}

/// A crate on a floor that lets it through from CHANGE_FRAME.
static Rig trapdoorNew(Kind *kind, cpBody **crate) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    *crate = addCrate(rig, cpv(0, CRATE / 2));
    if (*kind == OLD_PAIR) handlerOf(rig.space, *kind);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, openFloor, kind));
    return rig;
}

static bool hasFallen(const cpBody *crate) {
    return cpBodyGetPosition(crate).y < CRATE / 2 - 5;
}

LOOP_TEST(aHandlerThatPlaySetsComesAndGoesWithSeeks, KINDS) {
    Kind kind = (Kind)run;
    cpBody *crate = NULL;
    const Rig rig = trapdoorNew(&kind, &crate);
    runSteps(rig, 1);
    expectExactReplay(rig, LAST_FRAME - 1);
    ck_assert(hasFallen(crate) && cpxPlayHasChangedFuncs(rig.world));
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxHistoryVerify(rig.history, LAST_FRAME - 1, NULL));

    EXPECT_OK(cpxHistorySeek(rig.history, CHANGE_FRAME - 1));
    ck_assert(!cpxPlayHasChangedFuncs(rig.world));
    EXPECT_OK(cpxHistorySeek(rig.history, CHANGE_FRAME + 1));
    runSteps(rig, LAST_FRAME - CHANGE_FRAME - 1);
    ck_assert_uint_eq(cpxWorldGetHash(rig.world), hash);
    rigFree(rig);
}

LOOP_TEST(aSnapshotBringsBackItsHandlers, KINDS) {
    Kind kind = (Kind)run;
    cpBody *crate = NULL;
    const Rig rig = trapdoorNew(&kind, &crate);
    cpxHistoryFree(rig.history);
    cpxSnapshot *before = cpxSnapshotNew(rig.world);
    runSteps(rig, CHANGE_FRAME);
    cpxSnapshot *after = cpxSnapshotNew(rig.world);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, NULL, NULL));
    for (int i = 0; i < 4; i++) {
        EXPECT_OK(cpxSnapshotRestore(i % 2 ? after : before));
        runSteps(rig, LAST_FRAME);
        ck_assert(hasFallen(crate) == i % 2);
    }
    rigFree(rig);
}

TEST(theDefaultHandlerIsHeardAgainWhenAPairsIsUndone) {
    Kind kind = NEW_PAIR;
    cpBody *crate = NULL;
    const Rig rig = trapdoorNew(&kind, &crate);
    int calls = 0;
    handlerOf(rig.space, DEFAULT)->preSolveFunc = count;
    handlerOf(rig.space, DEFAULT)->userData = &calls;
    runSteps(rig, LAST_FRAME);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    calls = 0;
    runSteps(rig, LAST_FRAME - 10);
    ck_assert_int_eq(calls, CHANGE_FRAME - 11);
    rigFree(rig);
}

/// The set-up comes after the change, or before it in a frame that a seek has gone back to.
LOOP_TEST(aHandlerSetBetweenStepsHoldsInEveryFrame, 2 * KINDS) {
    Kind kind = (Kind)(run / 2);
    cpBody *crate = NULL;
    const Rig rig = trapdoorNew(&kind, &crate);
    runSteps(rig, LAST_FRAME);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, NULL, NULL));
    if (run % 2) EXPECT_OK(cpxHistorySeek(rig.history, 5));
    int calls = 0;
    handlerOf(rig.space, kind)->preSolveFunc = count;
    handlerOf(rig.space, kind)->userData = &calls;
    for (cpxFrame frame = CHANGE_FRAME; frame > 0; frame -= 10) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        calls = 0;
        runSteps(rig, 10);
        ck_assert(calls >= 10 && !hasFallen(crate));
    }
    rigFree(rig);
}

static void tally(cpxWorld *world, void *steps) {
    (void)world;
    ++*(int *)steps;
}

static void changeRules(cpxWorld *world, void *steps) {
    if (cpxWorldGetFrame(world) != CHANGE_FRAME) return;
    EXPECT_OK(cpxWorldSetPreStepFunc(world, tally, steps));
    EXPECT_OK(cpxWorldSetUpdateFunc(world, tally, steps));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, tally, steps));
    EXPECT_OK(cpxWorldSetTimeScale(world, 0.25));
}

TEST(stepFunctionsAndTheTimeScaleRewind) {
    const Rig rig = rigNew(MEBIBYTE);
    addBall(rig, cpvzero, 5);
    int steps = 0;
    EXPECT_OK(cpxWorldAddState(rig.world, &steps, sizeof steps));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, changeRules, &steps));
    runSteps(rig, 1);
    expectExactReplay(rig, LAST_FRAME - 1);
    ck_assert_int_eq(steps, 1 + 3 * (LAST_FRAME - CHANGE_FRAME));
    EXPECT_OK(cpxHistorySeek(rig.history, CHANGE_FRAME - 1));
    ck_assert(cpxWorldGetTimeScale(rig.world) == 1);
    EXPECT_OK(cpxHistorySeek(rig.history, CHANGE_FRAME));
    ck_assert(cpxWorldGetTimeScale(rig.world) == 0.25);

    EXPECT_OK(cpxWorldSetTimeScale(rig.world, 0.25));
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert(cpxWorldGetTimeScale(rig.world) == 0.25);
    EXPECT_OK(cpxWorldSetTimeScale(rig.world, 2));
    EXPECT_OK(cpxHistorySeek(rig.history, LAST_FRAME));
    ck_assert(cpxWorldGetTimeScale(rig.world) == 2);
    rigFree(rig);
}

static void countWarning(cpxWorld *world, const char *message, void *warnings) {
    (void)world;
    *(int *)warnings += strstr(message, "handler") != NULL;
}

TEST(aSaveWarnsOfAChangedFunctionAndALoadLeavesIt) {
    Kind kind = NEW_PAIR;
    cpBody *crate = NULL;
    const Rig rig = trapdoorNew(&kind, &crate);
    int warnings = 0;
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countWarning, &warnings));
    cpxBuffer saves[2];
    for (int i = 0; i < 2; i++) {
        runSteps(rig, CHANGE_FRAME - 1);
        EXPECT_OK(cpxWorldSave(rig.world, &saves[i]));
        ck_assert_int_eq(warnings, i);
    }
    EXPECT_OK(cpxWorldLoad(rig.world, saves[0].data, saves[0].size));
    ck_assert(handlerOf(rig.space, kind)->preSolveFunc == pass);
    for (int i = 0; i < 2; i++) cpxBufferFree(&saves[i]);
    rigFree(rig);
}
