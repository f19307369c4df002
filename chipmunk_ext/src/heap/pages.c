// Chunks, and the lists and masks that find the lowest place with room. Those follow from the
// pages' maps.
#include "heap.h"

enum { EMPTY_LIST = 0, NO_LIST = CPX_PAGE_LISTS, MARGIN = 2 * CPX_LINE };

static size_t wordsInList(const cpxChunk *chunk) {
    return (chunk->pageCount + 63) / 64;
}

static uint64_t *wordsOf(const cpxChunk *chunk, size_t list) {
    return chunk->lists + list * wordsInList(chunk);
}

static size_t listOf(const cpxPage *page) {
    if (!page->map.slotSize) return EMPTY_LIST;
    if (page->map.hasRuns || page->liveCount == page->slotCount) return NO_LIST;
    return page->map.slotSize / CPX_GRAIN;
}

static size_t indexOf(const cpxPage *page) {
    return (size_t)(page - page->chunk->pages);
}

void cpxBeginPageEdit(cpxPage *page) {
    const size_t list = listOf(page), index = indexOf(page);
    if (list != NO_LIST) wordsOf(page->chunk, list)[index / 64] &= ~((uint64_t)1 << index % 64);
}

static void noteTakenLines(const cpxPage *page) {
    cpxChunk *chunk = page->chunk;
    const size_t index = indexOf(page);
    uint64_t taken = page->liveCount && !page->map.hasRuns ? UINT64_MAX : 0;
    for (size_t line = 0; page->map.hasRuns && line < CPX_PAGE_LINES; line++)
        taken |= (uint64_t)(page->map.fill[line] != 0) << line;
    const bool hasFreed = (chunk->taken[index] & ~taken) != 0;
    chunk->taken[index] = taken;
    // A gap that starts further back was long enough for every hint already.
    const size_t back = CPX_HINTED_LINES / CPX_PAGE_LINES, from = index > back ? index - back : 0;
    for (size_t count = 0; hasFreed && count <= CPX_HINTED_LINES; count++) {
        if (chunk->firstGap[count] > from) chunk->firstGap[count] = from;
    }
}

void cpxEndPageEdit(cpxPage *page) {
    cpxChunk *chunk = page->chunk;
    CPX_ASSERT(!page->map.slotSize == !page->liveCount);
    page->areLinesKnown = false;
    noteTakenLines(page);
    if (page->isEntered) {
        cpxLedgerTouch(cpxWorldLedger(chunk->heap->world), &page->mapEntry);
        cpxLedgerTouch(cpxWorldLedger(chunk->heap->world), &page->bytesEntry);
    }
    const size_t list = listOf(page), index = indexOf(page);
    if (list == NO_LIST) return;
    wordsOf(chunk, list)[index / 64] |= (uint64_t)1 << index % 64;
    if (chunk->firstWord[list] > index / 64) chunk->firstWord[list] = index / 64;
}

/// The first bit from `bit` on that is set in `words`, or is clear if `flip` is all ones; or else
/// `end`.
static size_t nextBit(const uint64_t *words, uint64_t flip, size_t bit, size_t end) {
    for (; bit < end; bit += 64 - bit % 64) {
        const uint64_t word = (words[bit / 64] ^ flip) >> bit % 64;
        if (word) return bit + cpxLowestBit(word) < end ? bit + cpxLowestBit(word) : end;
    }
    return end;
}

/// Or the chunk's page count.
static size_t firstInList(cpxChunk *chunk, size_t list) {
    const size_t index =
        nextBit(wordsOf(chunk, list), 0, chunk->firstWord[list] * 64, chunk->pageCount);
    chunk->firstWord[list] = index / 64;
    return index;
}

cpxPage *cpxFindPage(const cpxHeap *heap, const void *address) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const cpxChunk *chunk = heap->chunks[i];
        if (!chunk) continue;
        const size_t index = ((uintptr_t)address - (uintptr_t)chunk->bytes) / CPX_PAGE;
        if (index < chunk->reach) return &chunk->pages[index];
    }
    return NULL;
}

cpxPage *cpxNextPage(const cpxHeap *heap, cpxPage *page) {
    if (page && indexOf(page) + 1 < page->chunk->reach) return page + 1;
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const cpxChunk *chunk = heap->chunks[i];
        if (chunk && chunk->reach && (!page || chunk->pageCount > page->chunk->pageCount))
            return chunk->pages;
    }
    return NULL;
}

static void freeChunk(cpxChunk *chunk) {
    if (!chunk) return;
    if (chunk->bytes)
        cpxAllowBytes(chunk->heap, chunk->allocation, chunk->pageCount * CPX_PAGE + MARGIN);
    cpxFree(chunk->allocation);
    cpxFree(chunk->pages);
    cpxFree(chunk->lists);
    cpxFree(chunk->lines);
    cpxFree(chunk->taken);
    cpxFree(chunk);
}

void cpxFreeChunks(cpxHeap *heap) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) freeChunk(heap->chunks[i]);
}

/// Pages are set up as they are reached, so the system commits no memory for the others.
static cpxChunk *newChunk(cpxHeap *heap, size_t pageCount) {
    cpxChunk *chunk = cpxAllocate(1, sizeof *chunk);
    if (!chunk) return NULL;
    chunk->heap = heap;
    chunk->pageCount = pageCount;
    chunk->allocation = cpxAllocate(pageCount * CPX_PAGE + MARGIN, 1);
    chunk->pages = cpxAllocate(pageCount, sizeof *chunk->pages);
    chunk->lists = cpxAllocate(CPX_PAGE_LISTS * wordsInList(chunk), sizeof *chunk->lists);
    chunk->lines = cpxAllocate(pageCount, sizeof *chunk->lines);
    chunk->taken = cpxAllocate(pageCount, sizeof *chunk->taken);
    if (!chunk->taken || !chunk->allocation || !chunk->pages || !chunk->lists || !chunk->lines) {
        freeChunk(chunk);
        return NULL;
    }
    chunk->bytes = cpxAlignToLine(chunk->allocation);
    cpxForbidBytes(heap, chunk->allocation, pageCount * CPX_PAGE + MARGIN);
    const uint64_t all = pageCount < 64 ? ((uint64_t)1 << pageCount) - 1 : UINT64_MAX;
    for (size_t i = 0; i < wordsInList(chunk); i++) wordsOf(chunk, EMPTY_LIST)[i] = all;
    return chunk;
}

/// NULL if memory ran out.
static cpxChunk *chunkAt(cpxHeap *heap, size_t index) {
    if (!heap->chunks[index])
        heap->chunks[index] = newChunk(heap, (size_t)CPX_FIRST_CHUNK_PAGES << index);
    return heap->chunks[index];
}

/// Sets up the pages that have those lines of the chunk, and returns the first; or NULL.
static cpxPage *prepare(cpxChunk *chunk, size_t line, size_t count) {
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

cpxPage *cpxClaimSlot(cpxHeap *heap, size_t slotSize) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxChunk *chunk = heap->chunks[i];
        if (!chunk) continue;
        const size_t index = firstInList(chunk, slotSize / CPX_GRAIN);
        if (index < chunk->pageCount) return &chunk->pages[index];
    }
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxChunk *chunk = chunkAt(heap, i);
        if (!chunk) return NULL;
        const size_t index = firstInList(chunk, EMPTY_LIST);
        if (index < chunk->pageCount) return prepare(chunk, index * CPX_PAGE_LINES, 1);
    }
    return NULL;
}

/// How many lines in a row are free from the chunk's `line` on, up to `most`.
static size_t countFree(const cpxChunk *chunk, size_t line, size_t most) {
    const size_t end = chunk->pageCount * CPX_PAGE_LINES;
    return nextBit(chunk->taken, 0, line, most < end - line ? line + most : end) - line;
}

/// The first line, from `line` on, of `count` free ones; or the chunk's count of lines.
static size_t findGap(const cpxChunk *chunk, size_t line, size_t count) {
    const size_t end = chunk->pageCount * CPX_PAGE_LINES;
    while ((line = nextBit(chunk->taken, UINT64_MAX, line, end)) < end) {
        const size_t found = countFree(chunk, line, count);
        if (found == count) break;
        line += found;
    }
    return line;
}

cpxPage *cpxClaimLines(cpxHeap *heap, size_t count, size_t *line) {
    const size_t hinted = count < CPX_HINTED_LINES ? count : CPX_HINTED_LINES;
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const size_t end = (size_t)CPX_FIRST_CHUNK_PAGES * CPX_PAGE_LINES << i;
        if (end < count) continue;
        cpxChunk *chunk = chunkAt(heap, i);
        if (!chunk) return NULL;
        size_t first = findGap(chunk, chunk->firstGap[hinted] * CPX_PAGE_LINES, hinted);
        chunk->firstGap[hinted] = first / CPX_PAGE_LINES;
        first = findGap(chunk, first, count);
        *line = first % CPX_PAGE_LINES;
        if (first < end) return prepare(chunk, first, count);
    }
    return NULL;
}

bool cpxAreLinesFree(const cpxPage *page, size_t line, size_t count) {
    return countFree(page->chunk, indexOf(page) * CPX_PAGE_LINES + line, count) == count;
}

bool cpxClaimLinesAt(cpxPage *page, size_t line, size_t count) {
    return prepare(page->chunk, indexOf(page) * CPX_PAGE_LINES + line, count) != NULL;
}
