// The heap, against a model that keeps a plain copy of what each frame should hold.
#include "../support/allocator.h"
#include "../support/rig.h"

#include <stdlib.h>

enum { BLOCKS = 48, FRAMES = 150 };

/// What the game knows of its blocks. A block's bytes follow from its size and its salt.
typedef struct Model {
    uint64_t random;
    struct {
        uint8_t *bytes;
        size_t size, salt;
    } blocks[BLOCKS];
} Model;

typedef struct Churn {
    Rig rig;
    cpxHeap *heap;
    Model model, expected[FRAMES + 1];
} Churn;

static uint8_t byteAt(size_t salt, size_t offset) {
    return (uint8_t)(offset % 97 == salt % 97 ? salt : offset * 31 + 1);
}

static size_t chooseSize(uint64_t *random) {
    const int limits[] = {17, 64, 300, 700, 2100, 4200, 20000, 150000};
    const int size = randomBelow(random, limits[randomBelow(random, 8)]);
    if (size < 4096 || randomBelow(random, 2)) return (size_t)size;
    return (size_t)(size / 4096 * 4096 + randomBelow(random, 35) - 17);
}

static void editBlock(cpxHeap *heap, Model *model) {
    const int index = randomBelow(&model->random, BLOCKS), action = randomBelow(&model->random, 4);
    uint8_t *bytes = model->blocks[index].bytes;
    size_t size = model->blocks[index].size;
    if (action == 0) {
        cpxHeapDealloc(heap, bytes);
        bytes = NULL;
        size = 0;
    } else if (action < 3) {
        const size_t oldSize = size;
        size = action == 1 ? chooseSize(&model->random) : size + size / 8;
        bytes = bytes ? cpxHeapRealloc(heap, bytes, size) : cpxHeapAlloc(heap, size);
        EXPECT(bytes && (uintptr_t)bytes % _Alignof(max_align_t) == 0, "%s", cpxGetError());
        for (size_t i = 0; i < size; i++) {
            EXPECT(bytes[i] == (i < oldSize ? byteAt(model->blocks[index].salt, i) : 0),
                   "byte %zu is wrong after going from %zu to %zu", i, oldSize, size);
        }
    }
    model->blocks[index].bytes = bytes;
    model->blocks[index].size = size;
    model->blocks[index].salt = (size_t)randomBelow(&model->random, 1000);
    for (size_t i = 0; i < size; i++) bytes[i] = byteAt(model->blocks[index].salt, i);
}

static void editBlocks(cpxWorld *world, void *data) {
    (void)world;
    Churn *churn = data;
    for (int i = 0; i < 5; i++) editBlock(churn->heap, &churn->model);
}

static void expectContents(const Model *model) {
    for (int index = 0; index < BLOCKS; index++) {
        for (size_t i = 0; i < model->blocks[index].size; i++) {
            EXPECT(model->blocks[index].bytes[i] == byteAt(model->blocks[index].salt, i),
                   "block %d differs at byte %zu", index, i);
        }
    }
}

static void expectFrame(const Churn *churn) {
    const cpxFrame frame = cpxWorldGetFrame(churn->rig.world);
    EXPECT(memcmp(&churn->model, &churn->expected[frame], sizeof(Model)) == 0,
           "the addresses differ at frame %d", (int)frame);
    expectContents(&churn->model);
}

static void join(Churn *churn) {
    churn->rig = rigNew(256 * MEBIBYTE);
    addBall(churn->rig, cpvzero, 5);
    EXPECT_OK(cpxHistorySetExactFrames(churn->rig.history, 20));
    EXPECT_OK(cpxWorldAddHeap(churn->rig.world, churn->heap));
    EXPECT_OK(cpxWorldAddState(churn->rig.world, &churn->model, sizeof churn->model));
    EXPECT_OK(cpxWorldSetPreStepFunc(churn->rig.world, editBlocks, churn));
    EXPECT_OK(cpxHistoryRecord(churn->rig.history));
    for (int frame = 0; frame <= FRAMES; frame++) {
        runSteps(churn->rig, frame > 0);
        churn->expected[frame] = churn->model;
    }
}

/// A future that is then abandoned, with blocks of other sizes.
static void wander(Churn *churn, uint64_t seed) {
    const cpxFrame frame = cpxWorldGetFrame(churn->rig.world);
    churn->model.random = seed;
    ck_assert(cpxHeapAlloc(churn->heap, (size_t)(seed % 3000000)));
    runSteps(churn->rig, 4);
    EXPECT_OK(cpxHistorySeek(churn->rig.history, frame));
}

LOOP_TEST(everyFrameComesBackAndAReplayGetsTheSameAddresses, OR_SOAK(2, 4)) {
    Churn *churn = calloc(1, sizeof *churn);
    churn->heap = cpxHeapNew();
    uint64_t random = churn->model.random = (uint64_t)run;
    for (int i = 0; i < 40 * run; i++) editBlock(churn->heap, &churn->model);
    for (int world = 0; world < 2; world++) {
        join(churn);
        cpxHistory *history = churn->rig.history;
        cpxSnapshot *last = cpxSnapshotNew(churn->rig.world);
        ck_assert(cpxHistoryGetFirstExactFrame(history) > 100);
        for (int i = 0; i < 20; i++) {
            EXPECT_OK(cpxHistorySeek(history, randomBelow(&random, FRAMES + 1)));
            expectFrame(churn);
        }
        for (int frame = FRAMES - 10; frame >= 0; frame -= 20) {
            EXPECT_OK(cpxHistorySeek(history, frame));
            wander(churn, nextRandom(&random));
            runSteps(churn->rig, 10);
            expectFrame(churn);
        }
        cpxSnapshot *early = cpxSnapshotNew(churn->rig.world);
        EXPECT_OK(cpxSnapshotRestore(last));
        expectFrame(churn);
        EXPECT_OK(cpxSnapshotRestore(early));
        runSteps(churn->rig, 30);
        expectFrame(churn);
        rigFree(churn->rig);
        expectContents(&churn->model);
    }
    cpxHeapFree(churn->heap);
    free(churn);
}

typedef struct Heaped {
    Rig rig;
    cpxHeap *heap;
} Heaped;

static Heaped heapedNew(size_t budget) {
    const Heaped heaped = {rigNew(budget), cpxHeapNew()};
    EXPECT_OK(cpxWorldAddHeap(heaped.rig.world, heaped.heap));
    return heaped;
}

static void heapedFree(Heaped heaped) {
    rigFree(heaped.rig);
    cpxHeapFree(heaped.heap);
}

TEST(aFrameStoresOnlyWhatChangedAndAllocatesNothing) {
    const Heaped heaped = heapedNew(MEBIBYTE / 4);
    uint8_t *big = cpxHeapAlloc(heaped.heap, 2 * MEBIBYTE);
    memset(big, 7, 2 * MEBIBYTE);
    for (size_t frame = 1; frame <= 1000; frame++) {
        big[frame * 2000]++;
        uint8_t *scratch = cpxHeapAlloc(heaped.heap, 1000);
        memset(scratch, (int)frame, 1000);
        cpxHeapDealloc(heaped.heap, scratch);
        if (frame == 1) ck_assert(cpxHeapAlloc(heaped.heap, 1000));
        runSteps(heaped.rig, 1);
    }
    EXPECT_OK(cpxHistorySeek(heaped.rig.history, 1));
    ck_assert(big[2000] == 8 && big[4000] == 7 && big[2000000] == 7);
    const long allocations = allocationCount();
    cpxHeapDealloc(heaped.heap, cpxHeapAlloc(heaped.heap, 1000));
    ck_assert_int_eq(allocationCount(), allocations);
    heapedFree(heaped);
}

LOOP_TEST(anEditToAnyByteOfAnyBlockIsNoticed, 6) {
    const size_t size = (size_t[]){1, 24, 100, 1024, 1500, 5000}[run];
    const Heaped heaped = heapedNew(16 * MEBIBYTE);
    uint8_t *blocks[300];
    uint64_t random = 3;
    for (int i = 0; i < 300; i++) blocks[i] = cpxHeapAlloc(heaped.heap, size);
    for (int live = 300; live > 0; live--) {
        runSteps(heaped.rig, 1);
        const int index = randomBelow(&random, live);
        uint8_t *byte = blocks[index] + (live % 2 ? size - 1 : 0);
        *byte = 1;
        EXPECT_OK(cpxHistorySeek(heaped.rig.history, cpxWorldGetFrame(heaped.rig.world)));
        EXPECT(*byte == 0, "an edit was missed with %d blocks live", live);
        cpxHeapDealloc(heaped.heap, blocks[index]);
        blocks[index] = blocks[live - 1];
    }
    heapedFree(heaped);
}

TEST(aSeekToBeforeItWasAddedLeavesItAsItIs) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxHeap *heap = cpxHeapNew();
    int *early = cpxHeapAlloc(heap, sizeof *early);
    runSteps(rig, 5);
    EXPECT_OK(cpxWorldAddHeap(rig.world, heap));
    runSteps(rig, 5);
    int *late = cpxHeapAlloc(heap, 5000);
    *early = *late = 1;
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    ck_assert(*early == 1 && *late == 1);
    EXPECT_OK(cpxWorldAddHeap(rig.world, heap));
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    ck_assert(*early == 0 && cpxHeapAlloc(heap, 5000) == late);
    heapedFree((Heaped){rig, heap});
}

TEST(aGrowingArrayMostlyStaysWhereItIs) {
    cpxHeap *heap = cpxHeapNew();
    int *array = NULL, moves = 0;
    for (int count = 1; count <= 200000; count++) {
        int *grown = cpxHeapRealloc(heap, array, (size_t)count * sizeof *array);
        EXPECT(grown, "%s", cpxGetError());
        moves += grown != array;
        array = grown;
        array[count - 1] = count;
    }
    for (int i = 0; i < 200000; i++) EXPECT(array[i] == i + 1, "item %d was lost", i);
    ck_assert_int_lt(moves, 50);
    cpxHeapFree(heap);
}

/// A search that started too late would still work, but would depend on the heap's past.
TEST(aLargeBlockTakesTheLowestGapThatFits) {
    enum { COUNT = 400 };
    cpxHeap *heap = cpxHeapNew();
    uint8_t *blocks[COUNT];
    size_t sizes[COUNT];
    uint64_t random = 5;
    for (int i = 0; i < COUNT; i++) {
        sizes[i] = 600 + (size_t)randomBelow(&random, i % 2 ? 3000 : 12000);
        blocks[i] = cpxHeapAlloc(heap, sizes[i]);
    }
    for (int round = 0; round < 200; round++) {
        const int first = randomBelow(&random, COUNT - 6), last = first + randomBelow(&random, 6);
        for (int i = first; i <= last; i++) cpxHeapDealloc(heap, blocks[i]);
        for (int i = first; i <= last; i++)
            EXPECT(cpxHeapAlloc(heap, sizes[i]) == blocks[i], "block %d has moved", i);
    }
    cpxHeapFree(heap);
}

/// Blocks of whole lines, with room for a memory checker's spare bytes, in the first chunk.
LOOP_TEST(aLargeBlockGoesWhereASearchOfEveryLineWouldPutIt, 4) {
    enum { LINE = 64, LINES = 1024, COUNT = 14 };
    cpxHeap *heap = cpxHeapNew();
    uint8_t *const start = cpxHeapAlloc(heap, 1000), *blocks[COUNT] = {0};
    cpxHeapDealloc(heap, start);
    int owners[LINES] = {0};
    uint64_t random = (uint64_t)run;
    for (int turn = 0; turn < 3000; turn++) {
        const int index = randomBelow(&random, COUNT);
        const int count = 9 + randomBelow(&random, randomBelow(&random, 4) ? 50 : 300);
        cpxHeapDealloc(heap, blocks[index]);
        for (int i = 0; i < LINES; i++) owners[i] = owners[i] == index + 1 ? 0 : owners[i];
        int end = 0, gap = 0;
        while (end < LINES && gap < count) gap = owners[end++] ? 0 : gap + 1;
        blocks[index] = cpxHeapAlloc(heap, (size_t)count * LINE - 16);
        const uintptr_t line = ((uintptr_t)blocks[index] - (uintptr_t)start) / LINE;
        EXPECT(gap == count ? line == (uintptr_t)(end - count) : line >= LINES,
               "in turn %d, a block of %d lines is misplaced", turn, count);
        for (int i = end - count; gap == count && i < end; i++) owners[i] = index + 1;
    }
    cpxHeapFree(heap);
}

TEST(aSmallBlockTakesTheLowestFreeSlot) {
    enum { COUNT = 4000 };
    cpxHeap *heap = cpxHeapNew();
    static void *blocks[COUNT];
    for (int i = 0; i < COUNT; i++) blocks[i] = cpxHeapAlloc(heap, 200);
    for (int i = COUNT - 1; i >= 0; i -= 129) cpxHeapDealloc(heap, blocks[i]);
    for (int i = (COUNT - 1) % 129; i < COUNT; i += 129)
        EXPECT(cpxHeapAlloc(heap, 200) == blocks[i], "block %d has moved", i);
    cpxHeapFree(heap);
}

static void describeNothing(cpxArchive *archive, void *data) {
    (void)archive, (void)data;
}

LOOP_TEST(readingTheWorldDoesNotKeepAFreedBlockFromComingBack, 8) {
    const size_t size = run % 2 ? 700 : 64;
    const Heaped heaped = heapedNew(MEBIBYTE);
    cpxWorld *world = heaped.rig.world;
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describeNothing, NULL));
    uint8_t *kept = cpxHeapAlloc(heaped.heap, size), *freed = cpxHeapAlloc(heaped.heap, size);
    memset(kept, 7, size);
    memset(freed, 7, size);
    runSteps(heaped.rig, 3);
    cpxHeapDealloc(heaped.heap, freed);
    runSteps(heaped.rig, 6);
    cpxBuffer save = {NULL, 0};
    if (run / 2 == 0) ck_assert(cpxSnapshotNew(world));
    if (run / 2 == 1) ck_assert(cpxWorldGetHash(world));
    if (run / 2 == 2) EXPECT_OK(cpxWorldSave(world, &save));
    if (run / 2 == 3) EXPECT_OK(cpxHistoryVerifyMemory(heaped.rig.history, 3, NULL));
    cpxBufferFree(&save);
    runSteps(heaped.rig, 3);
    EXPECT_OK(cpxHistorySeek(heaped.rig.history, 2));
    ck_assert(memcmp(freed, kept, size) == 0 && freed[0] == 7);
    heapedFree(heaped);
}
