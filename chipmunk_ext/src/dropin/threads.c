// Blocks of the heap that other threads free, as a worker does with the job that it was handed.
//
// Only the game's thread may touch the heap, so the next tick frees them. But a restore may have
// given the address back to the game, or to a new block, since the worker got it. So a block stays
// allocated if its place has ever been in use at a restore.
#include "../history/history.h"
#include "../world/heap.h"
#include "dropin.h"

#include <stdlib.h>

#ifdef _MSC_VER
#include <intrin.h>
#endif

/// From libc, since the game's allocator for the library need not be safe on two threads.
typedef struct Returned {
    void *block;
    struct Returned *next;
} Returned;

typedef struct Freed {
    void *block;
    cpxFrame frame; ///< The root's, that the tick made.
} Freed;

static void *volatile returned;

/// In order of frame. Verify frees them again, so that later blocks get the same addresses.
static CPX_ARRAY(Freed) freed;

/// Sets `returned` to `wanted` if it is `expected`, in one move, and returns what it was.
static Returned *replaceFirst(void *expected, void *wanted) {
#ifdef _MSC_VER
    return _InterlockedCompareExchangePointer(&returned, wanted, expected);
#else
    return __sync_val_compare_and_swap(&returned, expected, wanted);
#endif
}

void cpxDropinReturnBlock(void *block) {
    Returned *item = malloc(sizeof *item);
    if (!item) return;
    *item = (Returned){block, NULL};
    for (Returned *first; (first = replaceFirst(item->next, item)) != item->next;)
        item->next = first;
}

static Returned *takeReturned(void) {
    Returned *taken = NULL;
    for (Returned *first; (first = replaceFirst(taken, NULL)) != taken;) taken = first;
    return taken;
}

static size_t countBefore(cpxFrame frame) {
    size_t at = 0;
    CPX_BISECT(at, freed.count, freed.items[at].frame < frame);
    return at;
}

/// Forgets what the ticks that `frame` replaces freed, and those that are too old to verify.
static void trim(cpxFrame frame) {
    freed.count = countBefore(frame);
    const cpxFrame first = cpxStoreFirst(cpxDropin.root->history);
    const size_t old = first < 0 ? freed.count : countBefore(first);
    if (2 * old <= freed.count) return;
    freed.count -= old;
    memmove(freed.items, freed.items + old, freed.count * sizeof *freed.items);
}

void cpxDropinFreeReturnedBlocks(void) {
    const cpxFrame frame = cpxDropinComingFrame();
    if (cpxDropin.driver->stepKind == CPX_STEP_VERIFYING) {
        // One that was made between ticks is not there now, which is no matter.
        for (size_t i = countBefore(frame); i < freed.count && freed.items[i].frame == frame; i++)
            (void)cpxHeapTryDealloc(cpxDropin.heap, freed.items[i].block, "free");
        return;
    }
    trim(frame);
    for (Returned *item = takeReturned(), *next = NULL; item; item = next) {
        next = item->next;
        if (!cpxWasTakenAtRestore(cpxDropin.heap, item->block) &&
            CPX_PUSH(freed, (Freed){item->block, frame}))
            cpxDropinFree(item->block);
        free(item);
    }
}
