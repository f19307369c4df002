// What the heap's calls do with bad arguments, and with no memory.
#include "../support/allocator.h"
#include "../support/rig.h"

TEST(nullAndHugeAreRefused) {
    const Rig rig = rigNew(0);
    cpxHeap *heap = cpxHeapNew();
    char *block = cpxHeapAlloc(heap, 0);
    ck_assert(block && block != cpxHeapAlloc(heap, 0));
    EXPECT_REFUSAL(cpxHeapAlloc(NULL, 1), NULL, "heap is NULL");
    EXPECT_REFUSAL(cpxHeapAlloc(heap, SIZE_MAX), NULL, "memory");
    EXPECT_REFUSAL(cpxHeapRealloc(NULL, block, 1), NULL, "heap is NULL");
    EXPECT_REFUSAL(cpxHeapRealloc(heap, block, SIZE_MAX - 5), NULL, "memory");
    EXPECT_REFUSAL(cpxHistoryVerifyMemory(NULL, 1, NULL), CPX_ERROR_ARGUMENT, "history is NULL");
    EXPECT_REFUSAL(cpxWorldAddHeap(NULL, heap), CPX_ERROR_ARGUMENT, "world is NULL");
    EXPECT_REFUSAL(cpxWorldAddHeap(rig.world, NULL), CPX_ERROR_ARGUMENT, "heap is NULL");
    cpxHeapDealloc(heap, NULL);
    cpxHeapFree(NULL);
    ck_assert(strstr(cpxGetError(), "cpxWorldAddHeap"));
    cpxHeapDealloc(NULL, block);
    ck_assert(strstr(cpxGetError(), "cpxHeapDealloc: heap is NULL"));
    cpxHeapFree(heap);
    rigFree(rig);
}

static void countWarning(cpxWorld *world, const char *message, void *count) {
    (void)world;
    ck_assert_str_eq(message, cpxGetError());
    ++*(int *)count;
}

static void expectBadBlock(cpxHeap *heap, void *block, const char *words) {
    EXPECT_REFUSAL(cpxHeapRealloc(heap, block, 8), NULL, words);
    cpxHeapDealloc(heap, block);
    ck_assert(strstr(cpxGetError(), "cpxHeapDealloc") && strstr(cpxGetError(), words));
}

LOOP_TEST(aDoubleFreeOrAForeignPointerIsAClearError, 2) {
    const size_t size = run ? 10000 : 40;
    const Rig rig = rigNew(MEBIBYTE);
    cpxHeap *heap = cpxHeapNew(), *other = cpxHeapNew();
    int warnings = 0;
    EXPECT_OK(cpxWorldAddHeap(rig.world, heap));
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countWarning, &warnings));
    char *kept = cpxHeapAlloc(heap, size), *freed = cpxHeapAlloc(heap, size);
    cpxHeapDealloc(heap, freed);
    runSteps(rig, 1);
    expectBadBlock(heap, freed, "free already");
    expectBadBlock(heap, kept + (run ? 4096 : 16), "inside a block");
    expectBadBlock(heap, &warnings, "not from this heap");
    expectBadBlock(heap, cpxHeapAlloc(other, size), "not from this heap");
    ck_assert(cpxHeapAlloc(heap, size) == freed);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    expectBadBlock(heap, freed, "a rewind undid");
    ck_assert_int_eq(warnings, 5);
    rigFree(rig);
    cpxHeapFree(heap);
    cpxHeapFree(other);
}

TEST(aHeapHasOneWorldAtATimeAndOutlivesIt) {
    const Rig first = rigNew(0), second = rigNew(0);
    cpxHeap *heap = cpxHeapNew();
    EXPECT_OK(cpxWorldAddHeap(first.world, heap));
    EXPECT_REFUSAL(cpxWorldAddHeap(first.world, heap), CPX_ERROR_STATE, "already");
    EXPECT_REFUSAL(cpxWorldAddHeap(second.world, heap), CPX_ERROR_STATE, "already");
    rigFree(first);
    EXPECT_OK(cpxWorldAddHeap(second.world, heap));
    rigFree(second);
    cpxHeapFree(heap);
}

TEST(aHeapWithAnEmbeddedBodyIsRefused) {
    const Rig rig = rigNew(0);
    cpxHeap *heap = cpxHeapNew();
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyInit(cpxHeapAlloc(heap, 1024), 1, 1));
    EXPECT_REFUSAL(cpxWorldAddHeap(rig.world, heap), CPX_ERROR_UNSUPPORTED, "cp*New");
    cpSpaceRemoveBody(rig.space, body);
    EXPECT_OK(cpxWorldAddHeap(rig.world, heap));
    rigFree(rig);
    cpxHeapFree(heap);
}

static bool isOutOfMemory(bool succeeded) {
    EXPECT(succeeded || strstr(cpxGetError(), "memory"), "%s", cpxGetError());
    return !succeeded;
}

/// Each call is tried again after the one failure, and must then do as if there had been none.
LOOP_TEST(anyAllocationMayFail, 45) {
    const Rig rig = rigNew(MEBIBYTE);
    failAllocations(run, 1);
    cpxHeap *heap = NULL;
    char *block = NULL, *grown = NULL;
    while (isOutOfMemory((heap = cpxHeapNew()) != NULL)) continue;
    while (isOutOfMemory((block = cpxHeapAlloc(heap, 100000)) != NULL)) continue;
    block[99999] = 1;
    while (isOutOfMemory(cpxWorldAddHeap(rig.world, heap) == CPX_OK)) continue;
    while (isOutOfMemory(cpxHistoryRecord(rig.history) == CPX_OK)) continue;
    while (isOutOfMemory(cpxHeapRealloc(heap, block, 130000) == block)) continue;
    while (isOutOfMemory((grown = cpxHeapRealloc(heap, block, 300000)) != NULL)) continue;
    failAllocations(0, 0);
    ck_assert(grown != block && grown[99999] == 1 && grown[299999] == 0);
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 0));
    ck_assert(block[99999] == 1 && cpxHeapRealloc(heap, block, 300000) == grown);
    rigFree(rig);
    cpxHeapFree(heap);
}
