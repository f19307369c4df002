// What stands in for malloc and rand.
#include "../world/heap.h"
#include "../world/world.h"
#include "dropin.h"

#include <errno.h>
#include <stdlib.h>

bool cpxDropinIsInHeap(const void *block) {
    return cpxDropin.heap && cpxFindPage(cpxDropin.heap, block);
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
    const cpxWorld *world = cpxDropin.heap->world;
    return world && world->isReporting && world->warner.isRunning;
}

void *cpxDropinMalloc(size_t size) {
    // Zeroed either way, since calloc comes here too.
    if (!cpxDropin.heap || isWarningOfObjectFunc()) return calloc(size ? size : 1, 1);
    return checked(cpxHeapAlloc(cpxDropin.heap, size));
}

void *cpxDropinRealloc(void *block, size_t size) {
    if (!block) return cpxDropinMalloc(size);
    if (size == 0) {
        cpxDropinFree(block);
        return NULL;
    }
    return cpxDropinIsInHeap(block) ? checked(cpxHeapRealloc(cpxDropin.heap, block, size))
                                    : realloc(block, size);
}

void cpxDropinFree(void *block) {
    if (!cpxDropinIsInHeap(block)) {
        free(block);
    } else if (!cpxHeapTryDealloc(cpxDropin.heap, block, "free")) {
        cpxDropinReport(CPX_ERROR_ARGUMENT);
    }
}

int cpxDropinRand(void) {
    const uint32_t bits = cpxNextRandom(&cpxDropinGetGenerators()->random);
    return (int)(bits % ((uint32_t)RAND_MAX + 1));
}

void cpxDropinSrand(unsigned seed) {
    cpxDropin.play.random = cpxDropin.side.random = cpxDropinChooseSeed(seed);
}
