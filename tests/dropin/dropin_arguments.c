// What the calls of dropin.h do with bad arguments, and where their warnings go.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for dup2
#include "dropin_rig.h"

#include "../support/allocator.h"

#include <unistd.h>

static FILE *errors;

static void captureErrors(void) {
    errors = tmpfile();
    ck_assert(errors && dup2(fileno(errors), STDERR_FILENO) >= 0);
}

static int countPrinted(const char *words) {
    char line[600];
    int count = 0;
    rewind(errors);
    while (fgets(line, sizeof line, errors)) count += strstr(line, words) != NULL;
    return count;
}

TEST(aBadStartOrTickIsRefusedAndPrinted) {
    captureErrors();
    EXPECT_REFUSAL(cpxDropinTick(stepSpace, 0), CPX_ERROR_STATE, "cpxDropinStart first");
    EXPECT_REFUSAL(cpxDropinStart(0, MEBIBYTE), CPX_ERROR_ARGUMENT, "dt is 0");
    EXPECT_REFUSAL(cpxDropinStart(DT, 0), CPX_ERROR_ARGUMENT, "maxBytes");
    failAllocations(0, 1);
    EXPECT_REFUSAL(cpxDropinStart(DT, MEBIBYTE), CPX_ERROR_MEMORY, "memory");
    EXPECT_OK(cpxDropinStartWithState(DT, MEBIBYTE, NULL, NULL));
    EXPECT_REFUSAL(cpxDropinStart(DT, MEBIBYTE), CPX_ERROR_STATE, "once");
    makeSpace();
    EXPECT_REFUSAL(cpxDropinTick(NULL, 0), CPX_ERROR_ARGUMENT, "tick is NULL");
    EXPECT_REFUSAL(cpxDropinTick(stepSpace, NAN), CPX_ERROR_ARGUMENT, "rewindSpeed");
    for (int i = 0; i < 3; i++)
        EXPECT_REFUSAL(cpxDropinTick(stepSpace, -1), CPX_ERROR_ARGUMENT, "rewindSpeed");
    ck_assert(dropinFrame() == 0 && cpxDropinGetTime() == 0);
    ck_assert_int_eq(countPrinted("chipmunk_ext: cpxDropin"), 8);
}

TEST(badInputVariablesAreRefused) {
    static char keys[300];
    captureErrors();
    EXPECT_REFUSAL(cpxDropinAddInput(NULL, 1), CPX_ERROR_ARGUMENT, "variable is NULL");
    EXPECT_REFUSAL(cpxDropinAddInput(keys, 0), CPX_ERROR_ARGUMENT, "size is 0");
    EXPECT_REFUSAL(cpxDropinAddInput(keys, 257), CPX_ERROR_RANGE, "in parts");
    for (int i = 0; i < 128; i++) EXPECT_OK(cpxDropinAddInput(keys + i % 64, 1));
    EXPECT_REFUSAL(cpxDropinAddInput(keys + 64, 1), CPX_ERROR_RANGE, "64 already");
}

TEST(badOptionsFilesSessionsAndReleasesAreRefusedAndPrinted) {
    static char inputs[2];
    captureErrors();
    EXPECT_REFUSAL(cpxDropinSetRewindAcrossLevels(cpTrue), CPX_ERROR_STATE, "cpxDropinStart first");
    EXPECT_REFUSAL(cpxDropinSetTickDraws(cpTrue), CPX_ERROR_STATE, "cpxDropinStart first");
    EXPECT_REFUSAL(cpxDropinStartSession(2, 0, inputs, 1), NULL, "cpxDropinStart first");
    startDropin();
    EXPECT_REFUSAL(cpxDropinRecord(NULL), CPX_ERROR_ARGUMENT, "path is NULL");
    EXPECT_REFUSAL(cpxDropinPlay(NULL), CPX_ERROR_ARGUMENT, "path is NULL");
    ck_assert(!cpxDropinIsPlaying());
    EXPECT_REFUSAL(cpxDropinStartSession(2, 0, NULL, 1), NULL, "inputs is NULL");
    EXPECT_REFUSAL(cpxDropinStartSession(2, 2, inputs, 1), NULL, "me is 2");
    cpxDropinRelease(NULL, inputs);
    cpxDropinOnUndo(NULL, inputs);
    ck_assert_int_eq(countPrinted("release is NULL"), 2);
    ck_assert_int_eq(countPrinted("chipmunk_ext: cpxDropin"), 9);
}

TEST(nullAndHugeGoAsInLibcAndChipmunk) {
    captureErrors();
    startDropin();
    cpxDropinSpaceFree(NULL);
    cpxDropinObjectFree(CPX_OBJECT_BODY, NULL);
    cpxDropinFree(NULL);
    space = cpxDropinSpaceNew();
    ck_assert(!cpxDropinObjectNew(CPX_OBJECT_SHAPE, NULL));
    cpxDropinSpaceStep(space, -1);
    char *block = cpxDropinMalloc(1);
    errno = 0;
    ck_assert(!cpxDropinRealloc(block, SIZE_MAX) && errno == ENOMEM);
    ck_assert(!calloc(SIZE_MAX / 2 + 2, 2) && countPrinted("dt is -1") == 1);
    cpxDropinSrand(0);
    ck_assert_int_eq(cpxDropinRand(), 0xE220A839 & RAND_MAX);
}

static void keepWarning(cpxWorld *world, const char *message, void *kept) {
    ck_assert(world == cpxDropinGetWorld());
    (void)snprintf(kept, 200, "%s", message);
}

TEST(misuseIsPrintedUnlessTheGameTakesItsWarnings) {
    captureErrors();
    startDropin();
    void *block = malloc(1);
    free(block);
    free(block);
    makeSpace();
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, 1));
    for (int i = 0; i < 2; i++) cpSpaceRemoveBody(space, body);
    ck_assert(countPrinted("free already") == 1 && countPrinted("not in the space") == 1);

    char kept[200];
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), keepWarning, kept));
    cpBodyFree(body);
    for (int level = 0; level < 2; level++) {
        kept[0] = 0;
        if (level == 0) cpSpaceFree(space);
        if (level == 1) makeSpace();
        free(block);
        ck_assert(strstr(kept, "free already"));
    }
    ck_assert_int_eq(countPrinted("chipmunk_ext"), 2);
}

TEST(aGameLeftWithNoWorldIsTold) {
    captureErrors();
    makeSpace();
    startDropin();
    runTicks(stepSpace, 3, 0);
    ck_assert_int_eq(countPrinted("nothing rewinds"), 1);
    cpSpaceFree(space);
}

LOOP_TEST(aSpaceWorksThoughThereWasNoMemoryForItsHistory, 60) {
    captureErrors();
    startDropin();
    int *counter = calloc(1, sizeof *counter);
    failAllocations(run, 1);
    makeSpace();
    failAllocations(0, 0);
    const bool rewinds = cpxDropinGetWorld() && dropinHistory();
    ck_assert_int_eq(countPrinted("out of memory"), !rewinds);
    for (; *counter < 3; ++*counter) runTicks(stepSpace, 1, 0);
    runTicks(stepSpace, 1, 1);
    ck_assert_int_eq(*counter, rewinds ? 1 : 3);
    cpSpaceFree(space);
}

static cpBody *ball;
static cpShape *outline;

static void embedBall(void) {
    ball = cpSpaceAddBody(space, cpBodyInit(calloc(1, 1024), 1, 1));
    outline = cpSpaceAddShape(space, (cpShape *)cpCircleShapeInit(malloc(1024), ball, 5, cpvzero));
    stepSpace();
}

TEST(anObjectMadeInsideTheHeapEndsRewindButNotTheGame) {
    captureErrors();
    startDropin();
    makeSpace();
    runTicks(stepSpace, 3, 0);
    EXPECT_REFUSAL(cpxWorldAddBody(cpxDropinGetWorld(), cpBodyInit(calloc(1, 1024), 1, 1)), NULL,
                   "embedded");
    ck_assert_int_eq(cpxDropinTick(embedBall, 0), CPX_ERROR_UNSUPPORTED);
    ck_assert_int_eq(countPrinted("so this level cannot"), 1);
    runTicks(stepSpace, 6, 1);
    ck_assert(dropinFrame() == 10 && cpBodyGetPosition(ball).y < 0);
    cpSpaceRemoveShape(space, outline);
    cpSpaceRemoveBody(space, ball);
    cpShapeFree(outline);
    cpBodyFree(ball);
    const uint8_t *reused = malloc(1024), zeros[1024] = {0};
    runTicks(stepSpace, 2, 0);
    cpSpaceFree(space);
    ck_assert(reused == (uint8_t *)ball && memcmp(reused, zeros, sizeof zeros) == 0);
    makeSpace();
    runTicks(stepSpace, 2, 0);
    ck_assert(dropinHistory());
}

TEST(libcsOtherCallsWorkBeforeTheStart) {
    cpxDropinReleaseAll();
    cpxDropinReleaseIfHeld(cpxDropinFree, NULL);
    cpxDropinNoteAllMarked();
    ck_assert(!cpxDropinNoteLoad(cpxDropinFree, NULL) && cpxDropinIsShown());
    ck_assert(cpxDropinIsGameThread() && !cpxDropinIsInHeap(NULL) && !cpxDropinUsableSize(NULL));
    ck_assert_int_eq(cpxDropinFclose(tmpfile()), 0);
#ifndef _WIN32
    cpxDropinSrandom(UINT32_MAX), cpxDropinSrand48(-1);
    ck_assert(cpxDropinRandom() >= 0 && cpxDropinLrand48() >= 0 && cpxDropinDrand48() < 1);
    ck_assert(cpxDropinMrand48() <= INT32_MAX);
#endif
#ifdef __ELF__
    ck_assert_int_eq(cpxDropinAtExit(cpxDropinFree, NULL, NULL), 0);
#endif
}
