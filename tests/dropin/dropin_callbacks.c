// The calls of dropin.h from inside callbacks.
#include "dropin_rig.h"

static int warnings, key;
CPX_STATE static int *hits;

static void countWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)message, (void)data;
    warnings++;
}

static void freeLater(cpSpace *where, void *body, void *data) {
    (void)data;
    cpSpaceRemoveBody(where, body);
    cpxDropinObjectFree(CPX_OBJECT_BODY, body);
}

static cpBool onBegin(cpArbiter *arbiter, cpSpace *where, void *data) {
    (void)data;
    CP_ARBITER_GET_BODIES(arbiter, ball, ground);
    EXPECT_REFUSAL(cpxDropinStartWithState(DT, 1, NULL, NULL), CPX_ERROR_STATE, "once");
    EXPECT_REFUSAL(cpxDropinTick(stepSpace, 1), CPX_ERROR_STATE, "not legal");
    cpxDropinSpaceStep(where, DT);
    EXPECT_OK(cpxDropinAddInput(&key, sizeof key));
    ck_assert(cpxDropinGetWorld() == cpxSpaceGetWorld(where) && cpxDropinGetTime() == 2 * DT);
    cpxDropinSpaceFree(cpxDropinSpaceNew());
    cpxDropinSrand(3);
    cpxDropinFree(cpxDropinMalloc(8));
    hits = cpxDropinRealloc(hits, sizeof *hits);
    *hits = cpxDropinRand();
    cpSpaceAddBody(where, cpxDropinObjectNew(CPX_OBJECT_BODY, (cpBodyNew)(1, 1)));
    cpSpaceAddPostStepCallback(where, freeLater, ball, NULL);
    return cpFalse;
}

static void addTouchingShapes(void) {
    cpBody *ball = cpSpaceAddBody(space, cpBodyNew(1, 1));
    cpShapeSetCollisionType(cpSpaceAddShape(space, cpCircleShapeNew(ball, 5, cpvzero)), 1);
    stepSpace();
}

static void freeSpaceInAQuery(cpShape *shape, void *data) {
    (void)shape, (void)data;
    cpSpaceFree(space);
}

TEST(onlyTimeAndTheEndOfALevelAreRefusedInCallbacks) {
    startQuietGame();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), countWarning, NULL));
    cpShape *post =
        cpSpaceAddShape(space, cpCircleShapeNew(cpSpaceGetStaticBody(space), 5, cpvzero));
    cpSpaceAddCollisionHandler(space, 1, 0)->beginFunc = onBegin;
    runTicks(stepSpace, 1, 0);
    runTicks(addTouchingShapes, 1, 0);
    ck_assert(warnings == 3 && hits && dropinFrame() == 2);
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 1, NULL));
    runTicks(stepSpace, 1, 1);
    ck_assert(!hits);
    cpSpaceEachShape(space, freeSpaceInAQuery, NULL);
    ck_assert(warnings == 7 && cpxDropinGetWorld());
    cpShapeFree(post);
    cpSpaceFree(space);
}

static void useLibc(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)body, (void)gravity, (void)damping, (void)dt;
    hits = malloc(sizeof *hits);
    ck_assert(cpxDropinIsGameThread() && cpxDropinIsInHeap(hits));
    *hits = (int)cpxDropinUsableSize(hits) + cpxDropinFclose(tmpfile());
    cpxDropinReleaseIfHeld(cpxDropinFree, malloc(1));
    cpxDropinReleaseAll();
    cpxDropinNoteAllMarked();
    ck_assert(cpxDropinNoteLoad(NULL, hits) == hits && cpxDropinIsShown());
#ifndef _WIN32
    cpxDropinSrandom(2), cpxDropinSrand48(2);
    *hits += (int)(cpxDropinRandom() % 9 + cpxDropinLrand48() % 9 + cpxDropinMrand48() % 9);
    *hits += (int)(9 * cpxDropinDrand48());
#endif
#ifdef __ELF__
    ck_assert_int_eq(cpxDropinAtExit(cpxDropinFree, NULL, NULL), 0);
#endif
}

TEST(libcsOtherCallsWorkInACallback) {
    startQuietGame();
    cpBodySetVelocityUpdateFunc(cpSpaceAddBody(space, cpBodyNew(1, 1)), useLibc);
    runTicks(stepSpace, 5, 0);
    ck_assert(hits);
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 4, NULL));
}

static int released, undone;

static void count(void *counter) {
    ++*(int *)counter;
}

static void useSetUpCalls(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)body, (void)gravity, (void)damping, (void)dt;
    if (dropinFrame() != 3) return;
    EXPECT_REFUSAL(cpxDropinSetRewindAcrossLevels(cpTrue), CPX_ERROR_STATE, "not legal");
    EXPECT_REFUSAL(cpxDropinSetTickDraws(cpTrue), CPX_ERROR_STATE, "not legal");
    EXPECT_REFUSAL(cpxDropinRecord("unused"), CPX_ERROR_STATE, "not legal");
    EXPECT_REFUSAL(cpxDropinPlay("unused"), CPX_ERROR_STATE, "not legal");
    EXPECT_REFUSAL(cpxDropinStartSession(1, 0, &key, sizeof key), NULL, "not legal");
    ck_assert(!cpxDropinIsPlaying());
    cpxDropinRelease(count, &released);
    cpxDropinOnUndo(count, &undone);
}

TEST(setUpIsRefusedInACallbackAndReleasesWait) {
    startQuietGame();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), countWarning, NULL));
    cpBodySetVelocityUpdateFunc(cpSpaceAddBody(space, cpBodyNew(1, 1)), useSetUpCalls);
    runTicks(stepSpace, 3, 0);
    ck_assert(warnings == 5 && released == 0 && undone == 0);
    runTicks(stepSpace, 2, 1);
    runTicks(stepSpace, 1, 0);
    ck_assert(released == 0 && undone == 1);
}
