// Chunks, and setting up their pages as blocks come to need them.
#include "heap.h"

enum { MARGIN = 2 * CPX_LINE };

void cpxMapChanged(cpxPage *page) {
    CPX_ASSERT(!page->map.slotSize == !page->liveCount);
    page->areLinesKnown = false;
    cpxUpdateRoom(page);
    if (!page->isEntered) return;
    cpxLedger *ledger = cpxWorldLedger(page->chunk->heap->world);
    cpxLedgerTouch(ledger, &page->mapEntry);
    cpxLedgerTouch(ledger, &page->bytesEntry);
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
    if (page && cpxPageIndex(page) + 1 < page->chunk->reach) return page + 1;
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
    cpxFree(chunk->rooms);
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
    chunk->rooms = cpxAllocate(2 * pageCount, sizeof *chunk->rooms);
    chunk->lines = cpxAllocate(pageCount, sizeof *chunk->lines);
    chunk->taken = cpxAllocate(pageCount, sizeof *chunk->taken);
    if (!chunk->taken || !chunk->allocation || !chunk->pages || !chunk->rooms || !chunk->lines) {
        freeChunk(chunk);
        return NULL;
    }
    chunk->bytes = cpxAlignToLine(chunk->allocation);
    cpxForbidBytes(heap, chunk->allocation, pageCount * CPX_PAGE + MARGIN);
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
        const size_t index = cpxFindPageWithSlot(chunk, slotSize);
        if (index != SIZE_MAX) return &chunk->pages[index];
    }
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxChunk *chunk = chunkAt(heap, i);
        if (!chunk) return NULL;
        const size_t index = cpxFindEmptyPage(chunk);
        if (index != SIZE_MAX) return prepare(chunk, index * CPX_PAGE_LINES, 1);
    }
    return NULL;
}

cpxPage *cpxClaimLines(cpxHeap *heap, size_t count, size_t *line) {
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        if ((size_t)CPX_FIRST_CHUNK_PAGES * CPX_PAGE_LINES << i < count) continue;
        cpxChunk *chunk = chunkAt(heap, i);
        if (!chunk) return NULL;
        const size_t first = cpxFindFreeLines(chunk, count);
        if (first == SIZE_MAX) continue;
        *line = first % CPX_PAGE_LINES;
        return prepare(chunk, first, count);
    }
    return NULL;
}

bool cpxClaimLinesAt(cpxPage *page, size_t line, size_t count) {
    return prepare(page->chunk, cpxPageIndex(page) * CPX_PAGE_LINES + line, count) != NULL;
}
