// To a memory checker a chunk is one block, so it is told which bytes are really the game's. Both
// checkers are found at run time: the library need not have been built for them.
#include "heap.h"

#if defined(__has_include) && !defined(_WIN32)
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif
#endif

#ifndef RUNNING_ON_VALGRIND
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_MAKE_MEM_DEFINED(bytes, size) 0
#define VALGRIND_MAKE_MEM_NOACCESS(bytes, size) 0
#endif

typedef void MarkFunc(const volatile void *bytes, size_t size);

#if defined(__GNUC__) && defined(__ELF__)
extern MarkFunc asanPoison __asm__("__asan_poison_memory_region") __attribute__((weak));
extern MarkFunc asanUnpoison __asm__("__asan_unpoison_memory_region") __attribute__((weak));
static MarkFunc *const poison = asanPoison, *const unpoison = asanUnpoison;
#else
static MarkFunc *const poison = NULL, *const unpoison = NULL;
#endif

bool cpxIsCheckerPresent(void) {
    return poison || RUNNING_ON_VALGRIND;
}

void cpxAllowBytes(const cpxHeap *heap, const uint8_t *bytes, size_t size) {
    if (!heap->isGuarded) return;
    if (unpoison) unpoison(bytes, size);
    (void)VALGRIND_MAKE_MEM_DEFINED(bytes, size);
}

void cpxForbidBytes(const cpxHeap *heap, const uint8_t *bytes, size_t size) {
    if (!heap->isGuarded) return;
    if (poison) poison(bytes, size);
    (void)VALGRIND_MAKE_MEM_NOACCESS(bytes, size);
}

void cpxOpenPage(const cpxHeapPage *page) {
    cpxAllowBytes(page->chunk->heap, page->bytes, CPX_PAGE);
}

void cpxClosePage(const cpxHeapPage *page) {
    const cpxHeap *heap = page->chunk->heap;
    if (!heap->isGuarded) return;
    cpxForbidBytes(heap, page->bytes, CPX_PAGE);
    for (size_t slot = 0; slot < page->slotCount; slot++) {
        const size_t fill = page->map.fill[slot];
        if (fill) cpxAllowBytes(heap, page->bytes + slot * page->map.slotSize, fill - 1);
    }
}
