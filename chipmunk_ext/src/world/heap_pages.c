// A heap's pages: setting them up, finding room in them, and showing them to memory checkers.
#include "heap.h"

enum { MARGIN = 2 * CPX_LINE };

void cpxMapChanged(cpxHeapPage *page) {
    CPX_ASSERT(!page->map.slotSize == !page->liveCount);
    page->areLinesKnown = false;
    cpxUpdateRoom(page);
    if (!page->isEntered) return;
    cpxLedger *ledger = &page->chunk->heap->world->ledger;
    cpxLedgerMarkDirty(ledger, &page->mapEntry);
    cpxLedgerMarkDirty(ledger, &page->bytesEntry);
}

cpxHeapPage *cpxFindPage(const cpxHeap *heap, const void *address) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const cpxHeapChunk *chunk = heap->chunks[i];
        if (!chunk) continue;
        const size_t index = ((uintptr_t)address - (uintptr_t)chunk->bytes) / CPX_PAGE;
        if (index < chunk->reach) return &chunk->pages[index];
    }
    return NULL;
}

bool cpxWasTakenAtRestore(const cpxHeap *heap, const void *address) {
    const cpxHeapPage *page = cpxFindPage(heap, address);
    if (!page) return false;
    const size_t line = (size_t)((const uint8_t *)address - page->bytes) / CPX_LINE;
    return page->chunk->takenAtRestores[cpxPageIndex(page)] >> line & 1;
}

cpxHeapPage *cpxNextPage(const cpxHeap *heap, cpxHeapPage *page) {
    if (page && cpxPageIndex(page) + 1 < page->chunk->reach) return page + 1;
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const cpxHeapChunk *chunk = heap->chunks[i];
        if (chunk && chunk->reach && (!page || chunk->pageCount > page->chunk->pageCount))
            return chunk->pages;
    }
    return NULL;
}

static void freeChunk(cpxHeapChunk *chunk) {
    if (!chunk) return;
    if (chunk->bytes)
        cpxAllowBytes(chunk->heap, chunk->allocation, chunk->pageCount * CPX_PAGE + MARGIN);
    cpxFree(chunk->allocation);
    cpxFree(chunk->pages);
    cpxFree(chunk->rooms);
    cpxFree(chunk->freeSlots);
    cpxFree(chunk->lines);
    cpxFree(chunk->taken);
    cpxFree(chunk);
}

void cpxFreeChunks(cpxHeap *heap) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) freeChunk(heap->chunks[i]);
}

/// Pages are set up as they are reached, so the system commits no memory for the others.
static cpxHeapChunk *newChunk(cpxHeap *heap, size_t pageCount) {
    cpxHeapChunk *chunk = cpxAllocate(1, sizeof *chunk);
    if (!chunk) return NULL;
    chunk->heap = heap;
    chunk->pageCount = pageCount;
    chunk->allocation = cpxAllocate(pageCount * CPX_PAGE + MARGIN, 1);
    chunk->pages = cpxAllocate(pageCount, sizeof *chunk->pages);
    chunk->rooms = cpxAllocate(2 * pageCount, sizeof *chunk->rooms);
    chunk->freeSlots = cpxAllocate(2 * pageCount, sizeof *chunk->freeSlots);
    chunk->lines = cpxAllocate(pageCount, sizeof *chunk->lines);
    chunk->taken = cpxAllocate(2 * pageCount, sizeof *chunk->taken);
    if (!chunk->taken || !chunk->allocation || !chunk->pages || !chunk->rooms ||
        !chunk->freeSlots || !chunk->lines) {
        freeChunk(chunk);
        return NULL;
    }
    chunk->takenAtRestores = chunk->taken + pageCount;
    chunk->bytes = cpxAlignToLine(chunk->allocation);
    cpxForbidBytes(heap, chunk->allocation, pageCount * CPX_PAGE + MARGIN);
    return chunk;
}

/// NULL if memory ran out.
static cpxHeapChunk *chunkAt(cpxHeap *heap, size_t index) {
    if (!heap->chunks[index])
        heap->chunks[index] = newChunk(heap, (size_t)CPX_FIRST_CHUNK_PAGES << index);
    return heap->chunks[index];
}

/// Sets up the pages that have those lines of the chunk, and returns the first; or NULL.
static cpxHeapPage *prepare(cpxHeapChunk *chunk, size_t line, size_t count) {
    const size_t first = line / CPX_PAGE_LINES, last = (line + count - 1) / CPX_PAGE_LINES;
    for (; chunk->reach <= last; chunk->reach++) {
        chunk->pages[chunk->reach].chunk = chunk;
        chunk->pages[chunk->reach].bytes = chunk->bytes + chunk->reach * CPX_PAGE;
    }
    for (size_t i = first; chunk->heap->world && i <= last; i++) {
        if (!chunk->pages[i].isEntered && !cpxEnterPage(&chunk->pages[i])) return NULL;
    }
    return &chunk->pages[first];
}

cpxHeapPage *cpxClaimSlot(cpxHeap *heap, size_t slotSize) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxHeapChunk *chunk = heap->chunks[i];
        if (!chunk) continue;
        const size_t index = cpxFindPageWithSlot(chunk, slotSize);
        if (index != SIZE_MAX) return &chunk->pages[index];
    }
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxHeapChunk *chunk = chunkAt(heap, i);
        if (!chunk) return NULL;
        const size_t index = cpxFindEmptyPage(chunk);
        if (index != SIZE_MAX) return prepare(chunk, index * CPX_PAGE_LINES, 1);
    }
    return NULL;
}

cpxHeapPage *cpxClaimLines(cpxHeap *heap, size_t count, size_t *line) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        if ((size_t)CPX_FIRST_CHUNK_PAGES * CPX_PAGE_LINES << i < count) continue;
        cpxHeapChunk *chunk = chunkAt(heap, i);
        if (!chunk) return NULL;
        const size_t first = cpxFindFreeLines(chunk, count);
        if (first == SIZE_MAX) continue;
        *line = first % CPX_PAGE_LINES;
        return prepare(chunk, first, count);
    }
    return NULL;
}

bool cpxClaimLinesAt(cpxHeapPage *page, size_t line, size_t count) {
    return prepare(page->chunk, cpxPageIndex(page) * CPX_PAGE_LINES + line, count) != NULL;
}

// Finding the lowest place in a chunk that has room for a block. Each node of a tree sums up the
// room on its pages, so a search goes down once and a change goes up once. The tree follows from
// the pages' maps alone, and so need not rewind.

_Static_assert(CPX_LARGEST_SLOT / CPX_GRAIN <= 32, "freeSlots needs a bit for each size of slot");

static uint32_t slotBit(size_t slotSize) {
    return (uint32_t)1 << (slotSize / CPX_GRAIN - 1);
}

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/// A bit for each line that a new run cannot have.
static uint64_t takenLines(const cpxHeapPage *page) {
    if (!page->map.hasRuns) return page->liveCount ? UINT64_MAX : 0;
    uint64_t taken = 0;
    for (size_t line = 0; line < CPX_PAGE_LINES; line++)
        taken |= (uint64_t)(page->map.fill[line] != 0) << line;
    return taken;
}

/// How many lines in a row are free from the page's `line` on, as far as its end.
static size_t countFree(uint64_t taken, size_t line) {
    return taken >> line ? cpxLowestBit(taken >> line) : CPX_PAGE_LINES - line;
}

/// The page's first free line from `line` on, or CPX_PAGE_LINES.
static size_t nextFree(uint64_t taken, size_t line) {
    return line < CPX_PAGE_LINES ? line + countFree(~taken, line) : CPX_PAGE_LINES;
}

static cpxRoom roomOnPage(uint64_t taken) {
    cpxRoom room = {CPX_PAGE_LINES, CPX_PAGE_LINES, CPX_PAGE_LINES, taken != 0};
    for (size_t line = nextFree(taken, 0); line < CPX_PAGE_LINES;) {
        const size_t count = countFree(taken, line);
        const uint32_t rest = (uint32_t)(CPX_PAGE_LINES - count);
        if (line == 0) room.notHead = rest;
        if (line + count == CPX_PAGE_LINES) room.notTail = rest;
        room.notLongest = lesser(room.notLongest, rest);
        line = nextFree(taken, line + count);
    }
    return room;
}

/// Each of the two has `half` lines.
static cpxRoom join(const cpxRoom *low, const cpxRoom *high, uint32_t half) {
    return (cpxRoom){.notHead = low->notHead ? half + low->notHead : high->notHead,
                     .notTail = high->notTail ? half + high->notTail : low->notTail,
                     .notLongest = lesser(half + lesser(low->notLongest, high->notLongest),
                                          low->notTail + high->notHead),
                     .hasNoEmptyPage = low->hasNoEmptyPage & high->hasNoEmptyPage};
}

static void setRoom(cpxRoom *rooms, size_t node, cpxRoom room) {
    for (uint32_t lines = CPX_PAGE_LINES; memcmp(&rooms[node], &room, sizeof room) != 0;
         lines *= 2) {
        rooms[node] = room;
        if (node == 1) break;
        node /= 2;
        room = join(&rooms[2 * node], &rooms[2 * node + 1], lines);
    }
}

static void setFreeSlots(uint32_t *freeSlots, size_t node, uint32_t sizes) {
    for (; node && freeSlots[node] != sizes; node /= 2) {
        freeSlots[node] = sizes;
        sizes |= freeSlots[node ^ 1];
    }
}

void cpxUpdateRoom(const cpxHeapPage *page) {
    const cpxHeapChunk *chunk = page->chunk;
    const size_t index = cpxPageIndex(page), node = chunk->pageCount + index;
    const bool hasFreeSlot = !page->map.hasRuns && page->liveCount < page->slotCount;
    setFreeSlots(chunk->freeSlots, node, hasFreeSlot ? slotBit(page->map.slotSize) : 0);
    const uint64_t taken = takenLines(page);
    if (taken == chunk->taken[index]) return;
    chunk->taken[index] = taken;
    setRoom(chunk->rooms, node, roomOnPage(taken));
}

size_t cpxFindPageWithSlot(const cpxHeapChunk *chunk, size_t slotSize) {
    const uint32_t bit = slotBit(slotSize);
    size_t node = 1;
    if (!(chunk->freeSlots[node] & bit)) return SIZE_MAX;
    while (node < chunk->pageCount) node = 2 * node + !(chunk->freeSlots[2 * node] & bit);
    return node - chunk->pageCount;
}

size_t cpxFindEmptyPage(const cpxHeapChunk *chunk) {
    size_t node = 1;
    if (chunk->rooms[node].hasNoEmptyPage) return SIZE_MAX;
    while (node < chunk->pageCount) node = 2 * node + chunk->rooms[2 * node].hasNoEmptyPage;
    return node - chunk->pageCount;
}

size_t cpxFindFreeLines(const cpxHeapChunk *chunk, size_t count) {
    size_t node = 1, first = 0, lines = chunk->pageCount * CPX_PAGE_LINES;
    if (lines - chunk->rooms[node].notLongest < count) return SIZE_MAX;
    while (node < chunk->pageCount) {
        node *= 2;
        lines /= 2;
        const cpxRoom *low = &chunk->rooms[node], *high = low + 1;
        if (lines - low->notLongest >= count) continue;
        if (2 * lines - low->notTail - high->notHead >= count) return first + low->notTail;
        node++;
        first += lines;
    }
    const uint64_t taken = chunk->taken[node - chunk->pageCount];
    size_t line = nextFree(taken, 0);
    while (countFree(taken, line) < count) line = nextFree(taken, line + countFree(taken, line));
    return first + line;
}

bool cpxAreLinesFree(const cpxHeapPage *page, size_t line, size_t count) {
    const cpxHeapChunk *chunk = page->chunk;
    size_t at = cpxPageIndex(page) * CPX_PAGE_LINES + line;
    if (count > chunk->pageCount * CPX_PAGE_LINES - at) return false;
    for (const size_t end = at + count; at < end;) {
        const size_t found = countFree(chunk->taken[at / CPX_PAGE_LINES], at % CPX_PAGE_LINES);
        if (!found) return false;
        at += found;
    }
    return true;
}

// To a memory checker a chunk is one block, so it is told which bytes are really the game's. Both
// checkers are found at run time: the library need not have been built for them.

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
