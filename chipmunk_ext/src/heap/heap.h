// The heap's insides.
//
// Memory comes in chunks, each twice the size of the one before, which are cut into pages. A page
// is empty, or has slots of one size for small blocks, or is part of one large block. Its map says
// which, and lies apart from it, out of reach of the game's overruns.
//
// A page's bytes and its map are two ledger entries, and nothing else rewinds. A block always goes
// in the lowest place that fits, so its address follows from the maps alone: a replay gets the same
// one, whatever an abandoned future did.
#ifndef CPX_HEAP_H
#define CPX_HEAP_H

#include "../base/assert.h"
#include "../base/error.h"
#include "../world/feature.h"

#include <chipmunk_ext/heap.h>

enum {
    CPX_PAGE = 4096,
    CPX_GRAIN = 16, ///< Every slot's size and address is a multiple of it.
    CPX_LINE = 64,  ///< A cache line. A page has as many as a word has bits.
    CPX_MOST_SLOTS = CPX_PAGE / CPX_GRAIN,
    CPX_FIRST_CHUNK_PAGES = 16,
    CPX_MOST_CHUNKS = sizeof(size_t) > 4 ? 22 : 15,
    /// List 0 is the empty pages. List n is the pages with a free slot of n grains.
    CPX_PAGE_LISTS = CPX_MOST_SLOTS / 2 + 1
};

typedef struct cpxPageMap {
    uint32_t slotSize; ///< 0 if the page is empty, and CPX_PAGE if it is part of a large block.
    uint32_t span;     ///< On a large block's first page, how many it has. Otherwise 0.
    uint16_t fill[CPX_MOST_SLOTS]; ///< For each slot, 1 + its bytes in use, or 0 if it is free.
} cpxPageMap;

typedef struct cpxChunk cpxChunk;

typedef struct cpxPage {
    cpxEntry bytesEntry, mapEntry;
    cpxChunk *chunk;
    uint8_t *bytes;
    bool isEntered; ///< In the ledger of the heap's world.
    // These follow from the map.
    uint16_t slotCount, liveCount;
    uint16_t firstFree; ///< No slot before it is free.
    bool areLinesKnown;
    uint64_t lines; ///< A bit for each line with bytes in use, worked out when it is needed.
    cpxPageMap map, mapImage;
} cpxPage;

struct cpxChunk {
    cpxHeap *heap;
    size_t pageCount;
    size_t reach; ///< No page from this one on has ever been used, or is set up.
    uint8_t *bytes;
    cpxPage *pages;
    void *images;                     ///< Room for an image of `bytes`, while there is a world.
    uint64_t *lists;                  ///< For each list, a bit for each page.
    size_t firstWord[CPX_PAGE_LISTS]; ///< No word of that list before this one has a bit set.
    /// Each page's `lines`, close together for speed; or 0 where the ledger is watching the page.
    uint64_t *lines;
    void *allocation;
};

struct cpxHeap {
    cpxFeature feature;
    cpxChunk *chunks[CPX_MOST_CHUNKS]; ///< Each is NULL until it is first needed.
    bool isGuarded;                    ///< A memory checker is watching.

    cpxWorld *world;
    cpxEntry sentry;      ///< Finds edited pages. In play since cpxWorldAddHeap.
    bool isBeforeArrival; ///< The restore that is running goes back past that call.
    bool mayBeAddedAgain; ///< Some restore has.
};

/// The first multiple of a cache line in `memory`, which has a line to spare.
static inline void *cpxAlignToLine(void *memory) {
    return (uint8_t *)memory + CPX_LINE - (uintptr_t)memory % CPX_LINE;
}

/// `word` is not 0.
static inline size_t cpxLowestBit(uint64_t word) {
#ifdef __GNUC__
    return (size_t)__builtin_ctzll(word);
#else
    size_t bit = 0;
    while (!(word >> bit & 1)) bit++;
    return bit;
#endif
}

/// The size of the large block that starts on `first`.
static inline size_t cpxLargeSize(const cpxPage *first) {
    // A guard's spare bytes can leave the last page with none of the block's own.
    const size_t span = first->map.span, last = first[span - 1].map.fill[0] - 1U;
    if (last || span == 1) return (span - 1) * CPX_PAGE + last;
    return (span - 2) * CPX_PAGE + first[span - 2].map.fill[0] - 1U;
}

// blocks.c

/// cpxHeapDealloc with no warning. False, with the message set, if it is refused.
bool cpxHeapTryDealloc(cpxHeap *heap, const void *block, const char *caller);

// pages.c

/// The page that has `address`, or NULL if that has never been in a used page of this heap.
cpxPage *cpxFindPage(const cpxHeap *heap, const void *address);

/// Goes through the pages that have ever been used, in order, from NULL to NULL.
cpxPage *cpxNextPage(const cpxHeap *heap, cpxPage *page);

/// The lowest page with a free slot of that size, or NULL.
cpxPage *cpxFindRoom(cpxHeap *heap, size_t slotSize);

/// The first of the lowest `count` empty pages in a row, or NULL if memory ran out.
cpxPage *cpxClaimPages(cpxHeap *heap, size_t count);

/// Whether `count` empty pages follow `page`, and the same claim on them.
bool cpxArePagesEmptyAfter(const cpxPage *page, size_t count);
bool cpxClaimPagesAfter(cpxPage *page, size_t count);

/// Bracket a change to a page's map. In between, keep the fields that follow from it true.
void cpxBeginPageEdit(cpxPage *page);
void cpxEndPageEdit(cpxPage *page);

void cpxFreeChunks(cpxHeap *heap);

// rewind.c

/// Puts a page that is about to be used in the ledger of the heap's world. False if memory ran out.
bool cpxEnterPage(cpxPage *page);

// guard.c: what AddressSanitizer and valgrind are told. Only live blocks' own bytes are allowed.

bool cpxIsCheckerPresent(void);
void cpxAllowBytes(const cpxHeap *heap, const uint8_t *bytes, size_t size);
void cpxForbidBytes(const cpxHeap *heap, const uint8_t *bytes, size_t size);

/// Bracket the library's own access to a whole page.
void cpxOpenPage(const cpxPage *page);
void cpxClosePage(const cpxPage *page);

#endif
