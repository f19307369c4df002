// The heap that rewinds.
//
// Memory comes in chunks, each twice the size of the one before, which are cut into pages. A page
// is empty, or has slots of one size for small blocks, or has runs. A run is a larger block: any
// number of cache lines in a row, which may go on into the next pages. So little lies unused
// between blocks, where each frame would have to compare it or jump it. A page's map says what is
// where, and lies apart from it, out of reach of the game's overruns.
//
// A page's bytes and its map are two ledger entries, and nothing else rewinds. A block always goes
// in the lowest place that fits, so its address follows from the maps alone: a replay gets the same
// one, whatever an abandoned future did.
#ifndef CPX_WORLD_HEAP_H
#define CPX_WORLD_HEAP_H

#include "../base/assert.h"
#include "../base/error.h"
#include "world.h"

#include <chipmunk_ext/heap.h>

enum {
    CPX_PAGE = 4096,
    CPX_GRAIN = 16, ///< Every slot's size and address is a multiple of it.
    CPX_LINE = 64,
    CPX_PAGE_LINES = CPX_PAGE / CPX_LINE, ///< As many as a word has bits.
    CPX_LARGEST_SLOT = 512,
    CPX_MOST_SLOTS = CPX_PAGE / CPX_GRAIN,
    CPX_FIRST_CHUNK_PAGES = 16,
    CPX_MOST_CHUNKS = sizeof(size_t) > 4 ? 22 : 15
};

typedef struct cpxPageMap {
    uint32_t slotSize; ///< 0 if the page is empty.
    uint32_t hasRuns;  ///< Then each line counts as a slot.
    uint64_t starts;   ///< A bit for each line on which a run starts.
    uint64_t lastSize; ///< Of the last of those runs if it goes on into the next page, or else 0.
    uint16_t fill[CPX_MOST_SLOTS]; ///< For each slot, 1 + its bytes in use, or 0 if it is free.
} cpxPageMap;

/// The room on one page, or on several in a row. All zeros stands for empty pages, so that the part
/// of a chunk that has never been used needs no setting up.
typedef struct cpxRoom {
    /// The count of all its lines, less the free ones in a row at its start, at its end, and
    /// wherever there are most.
    uint32_t notHead, notTail, notLongest;
    uint32_t hasNoEmptyPage;
} cpxRoom;

typedef struct cpxHeapChunk cpxHeapChunk;

typedef struct cpxHeapPage {
    cpxEntry bytesEntry, mapEntry;
    cpxHeapChunk *chunk;
    uint8_t *bytes;
    bool isEntered; ///< In the ledger of the heap's world.
    // These follow from the map.
    uint16_t slotCount, liveCount;
    uint16_t firstFree; ///< No slot before it is free.
    bool areLinesKnown;
    uint64_t lines; ///< A bit for each line with bytes in use, worked out when it is needed.
    cpxPageMap map, mapImage;
} cpxHeapPage;

struct cpxHeapChunk {
    cpxHeap *heap;
    size_t pageCount; ///< A power of two.
    size_t reach;     ///< No page from this one on has ever been used, or is set up.
    uint8_t *bytes;
    cpxHeapPage *pages;
    void *images; ///< Room for an image of `bytes`, while there is a world.
    /// Each page's `lines`, close together for speed; or 0 while the page is marked dirty.
    uint64_t *lines;
    uint64_t *taken; ///< For each page, a bit for each line that a new run cannot have.
    uint64_t
        *takenAtRestores; ///< All that `taken` has been as a restore began. It is in its block.
    /// A binary tree. Node 1 is the whole chunk, node n has the halves 2n and 2n + 1, and page i is
    /// node `pageCount` + i.
    cpxRoom *rooms;
    /// A tree of the same shape, which small blocks need alone. Bit n - 1 of a node is set if some
    /// page has a free slot of n grains.
    uint32_t *freeSlots;
    void *allocation;
};

struct cpxHeap {
    cpxHeapChunk *chunks[CPX_MOST_CHUNKS]; ///< Each is NULL until it is first needed.
    bool isGuarded;                        ///< A memory checker is watching.

    cpxWorld *world;
    cpxHeap *next;           ///< Among that world's.
    cpxEntry scanner;        ///< Finds edited pages. In play since cpxWorldAddHeap.
    bool isBeforeAdding;     ///< The restore that is running goes back past that call.
    bool isWaitingToBeFreed; ///< It goes with its world.
    bool mayBeAddedAgain;    ///< Some restore has.
};

static inline size_t cpxPageIndex(const cpxHeapPage *page) {
    return (size_t)(page - page->chunk->pages);
}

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

// heap.c

/// The size of the block that starts in a slot, or SIZE_MAX if none does.
size_t cpxBlockSize(const cpxHeapPage *page, size_t slot);

/// cpxHeapDealloc with no warning. False, with the message set, if it is refused.
bool cpxHeapTryDealloc(cpxHeap *heap, const void *block, const char *caller);

// heap_pages.c

/// The page that has `address`, or NULL if that has never been in a used page of this heap.
cpxHeapPage *cpxFindPage(const cpxHeap *heap, const void *address);

/// Whether some restore began while that place in the heap was in use.
bool cpxWasTakenAtRestore(const cpxHeap *heap, const void *address);

/// Goes through the pages that have ever been used, in order, from NULL to NULL.
cpxHeapPage *cpxNextPage(const cpxHeap *heap, cpxHeapPage *page);

/// The lowest page with a free slot of that size, or else the lowest empty one. NULL if memory ran
/// out.
cpxHeapPage *cpxClaimSlot(cpxHeap *heap, size_t slotSize);

/// The same for the lowest `count` free lines in a row, which start on the page's line `*line`.
cpxHeapPage *cpxClaimLines(cpxHeap *heap, size_t count, size_t *line);

/// For a run that is to grow. `line` counts from the start of `page`, and may lie beyond its end.
bool cpxClaimLinesAt(cpxHeapPage *page, size_t line, size_t count);

/// Follows each change to a page's map, once the page's counts are true to it.
void cpxMapChanged(cpxHeapPage *page);

void cpxFreeChunks(cpxHeap *heap);

// Each search returns the lowest place in the chunk, or SIZE_MAX if it has none.

size_t cpxFindPageWithSlot(const cpxHeapChunk *chunk, size_t slotSize);
size_t cpxFindEmptyPage(const cpxHeapChunk *chunk);

/// The first of `count` free lines in a row.
size_t cpxFindFreeLines(const cpxHeapChunk *chunk, size_t count);

/// `line` counts from the start of `page`, and may lie beyond its end.
bool cpxAreLinesFree(const cpxHeapPage *page, size_t line, size_t count);

/// Makes the searches true to the page's map.
void cpxUpdateRoom(const cpxHeapPage *page);

// heap_rewind.c

/// Puts a page that is about to be used in the ledger of the heap's world. False if memory ran out.
bool cpxEnterPage(cpxHeapPage *page);

void cpxHeapEachBlock(const cpxHeap *heap, cpxBlockFunc func, void *context);

/// For all of a world's heaps: before and after a restore loads the ledger, and once that is freed.
void cpxHeapsBeginRestore(cpxWorld *world);
void cpxHeapsEndRestore(cpxWorld *world);
void cpxHeapsLeaveWorld(cpxWorld *world);

// heap_pages.c: what AddressSanitizer and valgrind are told. Only live blocks' own bytes are
// allowed.

bool cpxIsCheckerPresent(void);
void cpxAllowBytes(const cpxHeap *heap, const uint8_t *bytes, size_t size);
void cpxForbidBytes(const cpxHeap *heap, const uint8_t *bytes, size_t size);

/// Bracket the library's own access to a whole page.
void cpxOpenPage(const cpxHeapPage *page);
void cpxClosePage(const cpxHeapPage *page);

#endif
