// Chunks, and the lists that find the lowest page with room. The lists follow from the pages' maps.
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
    return page->liveCount < page->slotCount ? page->map.slotSize / CPX_GRAIN : NO_LIST;
}

static size_t indexOf(const cpxPage *page) {
    return (size_t)(page - page->chunk->pages);
}

void cpxBeginPageEdit(cpxPage *page) {
    const size_t list = listOf(page), index = indexOf(page);
    if (list != NO_LIST) wordsOf(page->chunk, list)[index / 64] &= ~((uint64_t)1 << index % 64);
}

void cpxEndPageEdit(cpxPage *page) {
    cpxChunk *chunk = page->chunk;
    CPX_ASSERT(!page->map.slotSize == !page->liveCount);
    page->areLinesKnown = false;
    if (page->isEntered) {
        cpxLedgerTouch(cpxWorldLedger(chunk->heap->world), &page->mapEntry);
        cpxLedgerTouch(cpxWorldLedger(chunk->heap->world), &page->bytesEntry);
    }
    const size_t list = listOf(page), index = indexOf(page);
    if (list == NO_LIST) return;
    wordsOf(chunk, list)[index / 64] |= (uint64_t)1 << index % 64;
    if (chunk->firstWord[list] > index / 64) chunk->firstWord[list] = index / 64;
}

/// The first page of the list from `index` on, or the chunk's page count.
static size_t nextInList(const cpxChunk *chunk, size_t list, size_t index) {
    const uint64_t *words = wordsOf(chunk, list);
    for (; index < chunk->pageCount; index += 64 - index % 64) {
        const uint64_t word = words[index / 64] >> index % 64;
        if (word) return index + cpxLowestBit(word);
    }
    return chunk->pageCount;
}

static size_t firstInList(cpxChunk *chunk, size_t list) {
    const size_t index = nextInList(chunk, list, chunk->firstWord[list] * 64);
    chunk->firstWord[list] = index / 64;
    return index;
}

cpxPage *cpxFindRoom(cpxHeap *heap, size_t slotSize) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxChunk *chunk = heap->chunks[i];
        if (!chunk) continue;
        const size_t index = firstInList(chunk, slotSize / CPX_GRAIN);
        if (index < chunk->pageCount) return &chunk->pages[index];
    }
    return NULL;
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
    if (!chunk->allocation || !chunk->pages || !chunk->lists || !chunk->lines) {
        freeChunk(chunk);
        return NULL;
    }
    chunk->bytes = cpxAlignToLine(chunk->allocation);
    cpxForbidBytes(heap, chunk->allocation, pageCount * CPX_PAGE + MARGIN);
    const uint64_t all = pageCount < 64 ? ((uint64_t)1 << pageCount) - 1 : UINT64_MAX;
    for (size_t i = 0; i < wordsInList(chunk); i++) wordsOf(chunk, EMPTY_LIST)[i] = all;
    return chunk;
}

/// How many pages in a row are empty from `index` on, up to `most`.
static size_t countEmpty(const cpxChunk *chunk, size_t index, size_t most) {
    const uint64_t *words = wordsOf(chunk, EMPTY_LIST);
    size_t end = index;
    while (end - index < most && end < chunk->pageCount && words[end / 64] >> end % 64 & 1) end++;
    return end - index;
}

static bool prepare(cpxChunk *chunk, size_t first, size_t count) {
    for (; chunk->reach < first + count; chunk->reach++) {
        chunk->pages[chunk->reach].chunk = chunk;
        chunk->pages[chunk->reach].bytes = chunk->bytes + chunk->reach * CPX_PAGE;
    }
    for (size_t i = first; chunk->heap->world && i < first + count; i++) {
        if (!chunk->pages[i].isEntered && !cpxEnterPage(&chunk->pages[i])) return false;
    }
    return true;
}

cpxPage *cpxClaimPages(cpxHeap *heap, size_t count) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const size_t pageCount = (size_t)CPX_FIRST_CHUNK_PAGES << i;
        if (pageCount < count) continue;
        if (!heap->chunks[i]) heap->chunks[i] = newChunk(heap, pageCount);
        cpxChunk *chunk = heap->chunks[i];
        if (!chunk) return NULL;
        for (size_t first = firstInList(chunk, EMPTY_LIST); first + count <= pageCount;) {
            const size_t found = countEmpty(chunk, first, count);
            if (found == count) return prepare(chunk, first, count) ? &chunk->pages[first] : NULL;
            first = nextInList(chunk, EMPTY_LIST, first + found);
        }
    }
    return NULL;
}

bool cpxArePagesEmptyAfter(const cpxPage *page, size_t count) {
    return countEmpty(page->chunk, indexOf(page) + 1, count) == count;
}

bool cpxClaimPagesAfter(cpxPage *page, size_t count) {
    return prepare(page->chunk, indexOf(page) + 1, count);
}
