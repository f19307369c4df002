// What the game hears of its history without asking, and what it can ask.
#include "../support/rig.h"

#include <stdio.h>

typedef struct Heard {
    int count;
    char last[512];
    cpBody *victim; ///< Destroyed by the next warning.
} Heard;

static void hear(cpxWorld *world, const char *message, void *data) {
    Heard *heard = data;
    heard->count++;
    (void)snprintf(heard->last, sizeof heard->last, "%s", message);
    EXPECT_REFUSAL(cpxWorldStep(world), CPX_ERROR_STATE, "callback");
    if (heard->victim) EXPECT_OK(cpxWorldDestroyBody(world, heard->victim));
    heard->victim = NULL;
}

static Rig newListeningRig(size_t budget, Heard *heard) {
    const Rig rig = rigNew(budget);
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, hear, heard));
    return rig;
}

static void expectHeard(const Heard *heard, int count, const char *words) {
    EXPECT(heard->count == count && strstr(heard->last, words), "%d warnings, the last \"%s\"",
           heard->count, heard->last);
}

LOOP_TEST(aPlainRemovalIsHeardOnceByWhicheverCallFindsIt, 5) {
    Heard heard = {0};
    const Rig rig = newListeningRig(MEBIBYTE, &heard);
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    heard.victim = addCrate(rig, cpvzero);
    addCrate(rig, cpv(99, 0));
    runSteps(rig, 10);
    ck_assert_int_eq(heard.count, 0);
    cpSpaceRemoveBody(rig.space, body);
    cpBodyFree(body);
    if (run == 0) runSteps(rig, 1);
    if (run == 1) EXPECT_OK(cpxHistoryRecord(rig.history));
    if (run == 2) EXPECT_REFUSAL(cpxHistorySeek(rig.history, 5), CPX_ERROR_RANGE, "is gone");
    if (run == 3) ck_assert(cpxSnapshotNew(rig.world));
    if (run == 4) EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
    if (run == 4) runSteps(rig, 1);
    expectHeard(&heard, 1, "cpSpaceRemove");
    expectHeard(&heard, 1, run ? "restarted at frame 10" : "restarted at frame 11");
    runSteps(rig, 1);
    expectExactReplay(rig, 10);
    ck_assert_int_eq(heard.count, 1);
    rigFree(rig);
}

TEST(aRestoreIsHeardIfItCostsFrames) {
    Heard heard = {0};
    const Rig rig = newListeningRig(MEBIBYTE, &heard);
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert_int_eq(heard.count, 0);
    runSteps(rig, 5);
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    expectHeard(&heard, 1, "snapshot");
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, NULL, NULL));
    runSteps(rig, 5);
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert_int_eq(heard.count, 1);
    rigFree(rig);
}

LOOP_TEST(onlyABudgetOfUnderASecondIsHeardAndOnlyOnce, 3) {
    static uint64_t memory[1024];
    Heard heard = {0};
    const Rig rig = newListeningRig(run ? MEBIBYTE : MEBIBYTE / 4, &heard);
    EXPECT_OK(cpxWorldAddState(rig.world, memory, sizeof memory));
    // A window that the game chose is no news.
    if (run == 2) EXPECT_OK(cpxHistorySetTolerance(rig.history, 0, 0));
    if (run == 2) EXPECT_OK(cpxHistorySetExactFrames(rig.history, 8));
    uint64_t seed = 1;
    for (int frame = 0; frame < 300; frame++) {
        for (int i = 0; i < 1024; i++) memory[i] = nextRandom(&seed);
        runSteps(rig, 1);
    }
    ck_assert_int_gt(cpxHistoryGetFirstFrame(rig.history), 100);
    expectHeard(&heard, run == 0, run ? "" : "game memory");
    rigFree(rig);
}

TEST(aChangeLargerThanTheBudgetRestartsTheHistoryAndIsHeardOnce) {
    static char memory[100000];
    Heard heard = {0};
    const Rig rig = newListeningRig(MEBIBYTE / 16, &heard);
    EXPECT_OK(cpxWorldAddState(rig.world, memory, sizeof memory));
    runSteps(rig, 10);
    for (int i = 1; i <= 5; i++) {
        memset(memory, i, sizeof memory);
        ck_assert_int_eq(cpxWorldStep(rig.world), i == 1 ? CPX_ERROR_RANGE : CPX_OK);
        ck_assert_uint_le(cpxHistoryGetBytes(rig.history), MEBIBYTE / 16);
    }
    expectHeard(&heard, 1, "at frame 11, because one frame changed more");
    memory[9] = 0;
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 15));
    ck_assert_int_eq(memory[9], 5);
    rigFree(rig);
}

typedef struct Clumsy {
    cpxHeap *heap;
    int count;
} Clumsy;

static void hearAndErr(cpxWorld *world, const char *message, void *data) {
    Clumsy *clumsy = data;
    EXPECT(++clumsy->count < 10, "it hears of its own mistakes: %s", message);
    EXPECT_OK(cpxWorldSetWarningFunc(world, hearAndErr, clumsy));
    cpxHeapDealloc(clumsy->heap, clumsy);
    EXPECT(strstr(cpxGetError(), "not from this heap"), "%s", cpxGetError());
}

TEST(theWarningFunctionIsNotCalledInsideItself) {
    const Rig rig = rigNew(0);
    Clumsy clumsy = {cpxHeapNew(), 0};
    EXPECT_OK(cpxWorldAddHeap(rig.world, clumsy.heap));
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, hearAndErr, &clumsy));
    void *block = cpxHeapAlloc(clumsy.heap, 8);
    cpxHeapDealloc(clumsy.heap, block);
    for (int count = 1; count <= 2; count++) {
        cpxHeapDealloc(clumsy.heap, block);
        ck_assert_int_eq(clumsy.count, count);
        EXPECT(strstr(cpxGetError(), "free already"), "%s", cpxGetError());
    }
    rigFree(rig);
    cpxHeapFree(clumsy.heap);
}

TEST(theUsesAddUpAndEachFollowsItsCause) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    static char memory[20000];
    cpBody *crate = addCrate(rig, cpvzero);
    EXPECT_OK(cpxWorldAddState(rig.world, memory, sizeof memory));
    for (cpxHistoryUse use = CPX_USE_EXACT; use < CPX_USE_WORKING; use++) {
        ck_assert_uint_eq(cpxHistoryGetBytesFor(rig.history, use), 0);
        if (use == CPX_USE_COMPACT) EXPECT_OK(cpxHistorySetExactFrames(rig.history, 5));
        if (use == CPX_USE_CHANGES) memset(memory, 1, sizeof memory);
        if (use == CPX_USE_DESTROYED) EXPECT_OK(cpxWorldDestroyBody(rig.world, crate));
        runSteps(rig, 20);
        ck_assert_uint_gt(cpxHistoryGetBytesFor(rig.history, use),
                          use == CPX_USE_CHANGES ? sizeof memory : 0);
        size_t sum = 0;
        for (cpxHistoryUse each = CPX_USE_EXACT; each <= CPX_USE_WORKING; each++) {
            ck_assert_uint_lt(cpxHistoryGetBytesFor(rig.history, each), MEBIBYTE);
            sum += cpxHistoryGetBytesFor(rig.history, each);
        }
        ck_assert_uint_eq(sum, cpxHistoryGetBytes(rig.history));
    }
    rigFree(rig);
}
