// What stands in for libc: its allocator and its generators.
//
// Compiled alone: it chooses what the system's headers declare.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): it asks for random and drand48

#include "../base/bytes.h"
#include "../world/heap.h"
#include "../world/world.h"
#include "dropin.h"

#include <errno.h>
#include <stdlib.h>

#if defined(_WIN32)
#include <malloc.h>
#define SYSTEM_BLOCK_SIZE _msize
#elif defined(__APPLE__)
#include <malloc/malloc.h>
#define SYSTEM_BLOCK_SIZE malloc_size
#else
#include <malloc.h>
#define SYSTEM_BLOCK_SIZE malloc_usable_size
#endif

// The game's thread.

static CPX_THREAD_LOCAL char thisThread; ///< Its address tells threads apart.
static const char *volatile gameThread;  ///< NULL until there is a heap.

static volatile bool hasTicked;

/// Made before cpxDropinStart if C++'s constructors allocate before main.
static cpxHeap *heap;

void cpxDropinClaimThread(void) {
    if (gameThread != &thisThread) gameThread = &thisThread;
    if (!hasTicked) hasTicked = true;
}

cpBool cpxDropinIsGameThread(void) {
    return !gameThread || gameThread == &thisThread;
}

bool cpxDropinIsWorker(void) {
    // Until the first tick, any thread may be the one that will run it.
    return !cpxDropinIsGameThread() && hasTicked;
}

cpxHeap *cpxDropinOpenHeap(void) {
    if (!heap) heap = cpxHeapNew();
    if (heap && gameThread != &thisThread) gameThread = &thisThread;
    return heap;
}

// Memory.

cpBool cpxDropinIsInHeap(const void *block) {
    return heap && cpxFindPage(heap, block);
}

/// 0 unless a live block of the heap starts there.
static size_t heapBlockSize(const void *block) {
    const cpxHeapPage *page = cpxFindPage(heap, block);
    const size_t offset = (size_t)((const uint8_t *)block - page->bytes);
    const size_t slotSize = page->map.slotSize;
    if (!slotSize || offset % slotSize) return 0;
    const size_t size = cpxBlockSize(page, offset / slotSize);
    return size == SIZE_MAX ? 0 : size;
}

size_t cpxDropinUsableSize(void *block) {
    if (!block) return 0;
    return cpxDropinIsInHeap(block) ? heapBlockSize(block) : SYSTEM_BLOCK_SIZE(block);
}

/// A game can tell that it is out of memory, but not that it misused the heap.
static void *checked(void *block) {
    if (block) return block;
    cpxDropinReport(CPX_ERROR_MEMORY);
    errno = ENOMEM;
    return NULL;
}

/// The heap refuses the object function. The warning function that hears of that has done nothing
/// wrong, and may need memory to log it.
static bool isWarningOfObjectFunc(void) {
    const cpxWorld *world = heap->world;
    return world && world->isReporting && world->warner.isRunning;
}

void *cpxDropinMalloc(size_t size) {
    // Zeroed in each case, since calloc comes here too.
    if (!cpxDropinIsGameThread() || (heap && isWarningOfObjectFunc()))
        return calloc(size ? size : 1, 1);
    if (cpxDropinIsBetweenTicksOfMatch()) return cpxDropinAllocatePrivate(size ? size : 1);
    return checked(cpxDropinOpenHeap() ? cpxHeapAlloc(heap, size) : NULL);
}

void *cpxDropinRealloc(void *block, size_t size) {
    if (!block) return cpxDropinMalloc(size);
    if (size == 0) {
        cpxDropinFree(block);
        return NULL;
    }
    const bool isInHeap = cpxDropinIsInHeap(block), isGames = cpxDropinIsGameThread();
    if (isInHeap && isGames && !cpxDropinKeepsChangesPrivate()) {
        cpxDropinDropChangesIn(block);
        return checked(cpxHeapRealloc(heap, block, size));
    }
    if (!isInHeap && !(isGames && cpxDropin.root &&
                       (cpxDropinIsPrivateBlock(block) || cpxDropinIsPointedTo(block))))
        return realloc(block, size);
    // The block changes sides, since a frame may bring back the old one.
    void *moved = cpxDropinMalloc(size);
    if (!moved) return NULL;
    const size_t oldSize = cpxDropinUsableSize(block);
    memcpy(moved, block, size < oldSize ? size : oldSize);
    cpxDropinFree(block);
    return moved;
}

void cpxDropinFree(void *block) {
    if (!cpxDropinIsInHeap(block)) {
        cpxDropinReleaseIfHeld(free, block);
    } else if (!cpxDropinIsGameThread()) {
        cpxDropinReturnBlock(block);
    } else if (!cpxDropinKeepsChangesPrivate()) { // Or else ticks still have it.
        cpxDropinDropChangesIn(block);
        if (!cpxHeapTryDealloc(heap, block, "free")) cpxDropinReport(CPX_ERROR_ARGUMENT);
    }
}

#ifdef __ELF__
// A rewind to before a C++ static's first use has it constructed again, and its destructor
// registered again. So the registration is a block of the heap, which that rewind takes away.

int registerAtExit(void (*func)(void *), void *argument, void *module) __asm__("__cxa_atexit");

typedef struct Destructor {
    void (*tag)(void *); ///< Tells it from whatever else may have the address by the exit.
    void (*func)(void *);
    void *object;
    uint64_t dropCount; ///< For a private one, which is libc's, and goes when that count rises.
} Destructor;

static void destroyStatic(void *block) {
    Destructor *destructor = block;
    if (cpxDropinIsInHeap(block)
            ? heapBlockSize(block) != sizeof *destructor || destructor->tag != destroyStatic
            : destructor->dropCount != cpxDropin.dropCount)
        return;
    destructor->tag = NULL;
    destructor->func(destructor->object);
}

int cpxDropinAtExit(void (*func)(void *), void *object, void *module) {
    if (!cpxDropinIsGameThread() || !heap) return registerAtExit(func, object, module);
    Destructor *destructor = cpxDropinMalloc(sizeof *destructor);
    if (!destructor) return -1;
    *destructor = (Destructor){destroyStatic, func, object, cpxDropin.dropCount};
    return registerAtExit(destroyStatic, destructor, module);
}
#endif

// Generators.

int cpxDropinRand(void) {
    if (!cpxDropinIsGameThread()) return rand(); // NOLINT(cert-msc30-c,cert-msc50-cpp)
    const uint32_t bits = cpxNextRandom(&cpxDropinGetGenerators()->random);
    return (int)(bits % ((uint32_t)RAND_MAX + 1));
}

void cpxDropinSrand(unsigned seed) {
    if (cpxDropinIsGameThread()) {
        cpxDropin.play.random = cpxDropin.side.random = cpxDropinChooseSeed(seed);
    } else {
        srand(seed);
    }
}

#ifndef _WIN32
long cpxDropinRandom(void) {
    if (!cpxDropinIsGameThread()) return random();
    return (long)(cpxNextRandom(&cpxDropinGetGenerators()->random) & INT32_MAX);
}

void cpxDropinSrandom(unsigned seed) {
    (cpxDropinIsGameThread() ? cpxDropinSrand : srandom)(seed);
}

/// The generator that POSIX specifies, so a seeded game keeps its numbers.
static uint64_t next48(void) {
    uint64_t *state = &cpxDropinGetGenerators()->random48;
    return *state = (*state * 0x5DEECE66DU + 0xB) & 0xFFFFFFFFFFFFU;
}

double cpxDropinDrand48(void) {
    return cpxDropinIsGameThread() ? (double)next48() * 0x1p-48 : drand48();
}

long cpxDropinLrand48(void) {
    return cpxDropinIsGameThread() ? (long)(next48() >> 17) : lrand48();
}

long cpxDropinMrand48(void) {
    return cpxDropinIsGameThread() ? (int32_t)(uint32_t)(next48() >> 16) : mrand48();
}

void cpxDropinSrand48(long seed) {
    if (cpxDropinIsGameThread()) {
        const uint64_t high = (uint32_t)cpxDropinChooseSeed((uint32_t)seed);
        cpxDropin.play.random48 = cpxDropin.side.random48 = high << 16 | 0x330E;
    } else {
        srand48(seed);
    }
}
#endif
