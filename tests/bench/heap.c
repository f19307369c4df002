// What a heap adds to a recorded step, in memcmps of the bytes that the game has asked for, and
// how the cost of a block grows with the heap.
#include "bench.h"

#include <string.h>

typedef struct Load {
    const char *name;
    size_t bytes;       ///< In use, in all.
    size_t least, most; ///< Of a block.
    int kept;           ///< One block in this many stays allocated.
    int edits;          ///< Blocks written to in each step.
    double target;
} Load;

typedef struct Filled {
    cpxHeap *heap;
    uint8_t **blocks;
    size_t count;
} Filled;

static void *checked(void *memory) {
    if (memory) return memory;
    puts("out of memory");
    exit(EXIT_FAILURE);
}

static Filled fill(Load load, uint64_t *random) {
    const size_t most = load.bytes / load.least * (size_t)load.kept + (size_t)load.kept;
    Filled filled = {checked(cpxHeapNew()), checked(malloc(most * sizeof *filled.blocks)), 0};
    uint8_t **spares = checked(malloc(most * sizeof *spares));
    size_t spareCount = 0;
    for (size_t bytes = 0; bytes < load.bytes;) {
        const size_t size = (size_t)randomBetween(random, (double)load.least, (double)load.most);
        uint8_t *block = checked(cpxHeapAlloc(filled.heap, size));
        memset(block, 1, size);
        if (spareCount < most && randomBetween(random, 0, load.kept) >= 1) {
            spares[spareCount++] = block;
        } else {
            filled.blocks[filled.count++] = block;
            bytes += size;
        }
    }
    for (size_t i = 0; i < spareCount; i++) cpxHeapDealloc(filled.heap, spares[i]);
    free(spares);
    return filled;
}

static void measure(Load load) {
    enum { ROUNDS = 20, TURN = 20 };
    uint64_t random = 1;
    const Filled filled = fill(load, &random);
    const Subject subject = extended(newSpace(0), BUDGET), bare = extended(newSpace(0), BUDGET);
    require(cpxWorldAddHeap(subject.world, filled.heap) == CPX_OK);
    uint8_t *copies = checked(malloc(2 * load.bytes));
    memset(copies, 1, 2 * load.bytes);
    int (*volatile compare)(const void *, const void *, size_t) = memcmp;
    Timing steps = {0, 0, 0}, bareSteps = {0, 0, 0}, compares = {0, 0, 0};
    step(subject, 700);
    step(bare, 700);
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (int i = 0; i < TURN; i++) {
            for (int k = 0; k < load.edits; k++)
                filled.blocks[(size_t)randomBetween(&random, 0, (double)filled.count)][0]++;
            step(subject, 1);
        }
        addTime(&steps, start);
        start = now();
        step(bare, TURN);
        addTime(&bareSteps, start);
        start = now();
        for (int i = 0; i < TURN; i++) require(!compare(copies, copies + load.bytes, load.bytes));
        addTime(&compares, start);
    }
    char note[64];
    (void)snprintf(note, sizeof note, "of %.1f us", meanOf(compares) / TURN * 1e6);
    report(load.name, (steps.total - bareSteps.total) / compares.total, load.target, note);
    freeSubject(subject);
    freeSubject(bare);
    cpxHeapFree(filled.heap);
    free(filled.blocks);
    free(copies);
}

/// The seconds that it takes to free a block and allocate another, among `count` of them.
static double timeChurn(size_t count, double least, double most) {
    enum { ROUNDS = 8, TURNS = 20000 };
    uint64_t random = 1;
    cpxHeap *heap = checked(cpxHeapNew());
    void **blocks = checked(malloc(count * sizeof *blocks));
    for (size_t i = 0; i < count; i++)
        blocks[i] = checked(cpxHeapAlloc(heap, (size_t)randomBetween(&random, least, most)));
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now();
        for (int turn = 0; turn < TURNS; turn++) {
            void **block = &blocks[(size_t)randomBetween(&random, 0, (double)count)];
            cpxHeapDealloc(heap, *block);
            *block = checked(cpxHeapAlloc(heap, (size_t)randomBetween(&random, least, most)));
        }
        // The first rounds leave the gaps that the later ones must search.
        if (round >= ROUNDS / 2) best = fmin(best, (now() - start) / TURNS);
    }
    cpxHeapFree(heap);
    free(blocks);
    return best;
}

static void measureChurn(const char *name, double least, double most) {
    const double few = timeChurn(6000, least, most), many = timeChurn(60000, least, most);
    char note[64];
    (void)snprintf(note, sizeof note, "of %.2f us among 6,000", few * 1e6);
    report(name, many / few, 3, note);
}

void benchHeap(void) {
    const size_t mebibyte = (size_t)1 << 20;
    const Load loads[] = {
        {"one block of 16 MiB, 1 edit a step", 16 * mebibyte, 16 * mebibyte, 16 * mebibyte, 1, 1,
         1.5},
        {"16 MiB in blocks of 16 to 256, 20 edits", 16 * mebibyte, 16, 256, 1, 20, 1.5},
        {"16 MiB in blocks of 16 to 8,000, 20 edits", 16 * mebibyte, 16, 8000, 1, 20, 1.5},
        {"64 MiB in blocks of 16 to 8,000, 20 edits", 64 * mebibyte, 16, 8000, 1, 20, 1.5},
        {"2 MiB in blocks of 16 to 8,000, 20 edits", 2 * mebibyte, 16, 8000, 1, 20, 1.5},
        {"2 MiB in blocks of 16 to 256, 20 edits", 2 * mebibyte, 16, 256, 1, 20, 1.5},
        {"256 KiB in blocks of 16 to 256, 1 edit", mebibyte / 4, 16, 256, 1, 1, 1.5},
        {"2 MiB of those, every page edited", 2 * mebibyte, 16, 256, 1, 2000, 0},
        {"2 MiB of those, left by freeing 3 in 4", 2 * mebibyte, 16, 256, 4, 20, 0}};
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) measure(loads[i]);
    measureChurn("free and allocate 16 to 500 among 60,000", 16, 500);
    measureChurn("free and allocate 520 to 2,000 among 60,000", 520, 2000);
}
