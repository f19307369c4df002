// Rewinding a heap: its pages as ledger entries.
//
// Nothing announces the game's writes, so each frame compares all that is in use with its image.
// For the ledger to visit every page would double that cost. One entry, the scanner, does it in a
// tight loop instead, and marks only the pages that differ as dirty.
#include "../base/bytes.h"
#include "heap.h"

static uint64_t linesToCompare(const cpxHeapPage *page) {
    uint64_t lines = 0;
    for (size_t slot = 0; slot < page->slotCount; slot++) {
        if (page->map.fill[slot] < 2) continue;
        const size_t first = slot * page->map.slotSize, last = first + page->map.fill[slot] - 2;
        lines |= UINT64_MAX << first / CPX_LINE & UINT64_MAX >> (63 - last / CPX_LINE);
    }
    // Skipping lines upsets the processor's prefetching, so it pays only where most are skipped.
    size_t count = 0;
    for (uint64_t rest = lines; rest; rest &= rest - 1) count++;
    return 2 * count > CPX_PAGE / CPX_LINE ? UINT64_MAX : lines;
}

/// So that a block which came and went within a frame leaves no trace in the history. It is not
/// done on freeing, since real games read a list's link just after that, and get away with it.
///
/// Only for a page that is marked dirty. The scanner passes over free slots, so on any other
/// page a seek would not know to bring their bytes back.
static void zeroFreeSlots(const cpxHeapPage *page) {
    CPX_ASSERT(page->bytesEntry.dirtySlot);
    const size_t slotSize = page->map.slotSize;
    for (size_t slot = 0; page->liveCount < page->slotCount && slot < page->slotCount; slot++) {
        const size_t first = slot;
        while (slot < page->slotCount && !page->map.fill[slot]) slot++;
        if (slot > first) memset(page->bytes + first * slotSize, 0, (slot - first) * slotSize);
    }
}

static cpxComparison compareBytes(const cpxEntry *entry) {
    cpxHeapPage *page = entry->object;
    uint64_t *scannerLines = &page->chunk->lines[cpxPageIndex(page)];
    *scannerLines = 0;
    cpxOpenPage(page);
    const bool differs = entry->size != (page->liveCount ? CPX_PAGE : 0) ||
                         memcmp(page->bytes, entry->image, entry->size) != 0;
    if (differs) zeroFreeSlots(page);
    cpxClosePage(page);
    if (differs) return CPX_CHANGED;
    if (!page->areLinesKnown) page->lines = linesToCompare(page);
    page->areLinesKnown = true;
    *scannerLines = page->lines;
    return CPX_SAME_UNTIL_MARKED;
}

static bool linesDiffer(const uint8_t *bytes, const uint8_t *image, uint64_t lines) {
    if (lines == UINT64_MAX) return memcmp(bytes, image, CPX_PAGE) != 0;
    if (!(lines & (lines + 1))) return memcmp(bytes, image, cpxLowestBit(~lines) * CPX_LINE) != 0;
    uint64_t difference = 0;
    for (; lines; lines &= lines - 1) {
        const size_t at = cpxLowestBit(lines) * CPX_LINE;
        difference |= cpxDiffer(bytes + at, image + at, CPX_LINE);
    }
    return difference != 0;
}

/// The processor foresees a run of lines by itself, but not scattered ones.
CPX_INLINE void prefetchLines(const uint8_t *bytes, const uint8_t *image, uint64_t lines) {
    if (!(lines & (lines + 1))) return;
    for (; lines; lines &= lines - 1) {
        CPX_PREFETCH(bytes + cpxLowestBit(lines) * CPX_LINE);
        CPX_PREFETCH(image + cpxLowestBit(lines) * CPX_LINE);
    }
}

static void findEditedPages(const cpxHeapChunk *chunk, cpxLedger *ledger) {
    const uint8_t *images = cpxAlignToLine(chunk->images);
    const bool isGuarded = chunk->heap->isGuarded;
    for (size_t i = 0; i < chunk->reach; i++) {
        const size_t next = i + 1;
        if (next < chunk->reach)
            prefetchLines(chunk->bytes + next * CPX_PAGE, images + next * CPX_PAGE,
                          chunk->lines[next]);
        if (!chunk->lines[i]) continue;
        if (isGuarded) cpxOpenPage(&chunk->pages[i]);
        if (linesDiffer(chunk->bytes + i * CPX_PAGE, images + i * CPX_PAGE, chunk->lines[i]))
            cpxLedgerMarkDirty(ledger, &chunk->pages[i].bytesEntry);
        if (isGuarded) cpxClosePage(&chunk->pages[i]);
    }
}

/// The pages that it marks join the end of the list that the ledger is going through.
static cpxComparison compareScanner(const cpxEntry *entry) {
    const cpxHeap *heap = entry->object;
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        const cpxHeapChunk *chunk = heap->chunks[i];
        if (chunk && chunk->images) findEditedPages(chunk, &heap->world->ledger);
    }
    return CPX_SAME_FOR_NOW;
}

/// An empty page's image is 0 bytes long.
static bool captureBytes(const cpxEntry *entry, cpxBytes *images) {
    const cpxHeapPage *page = entry->object;
    if (!page->liveCount) return true;
    cpxOpenPage(page);
    const bool succeeded = cpxBytesAppendPadded(images, page->bytes, CPX_PAGE);
    cpxClosePage(page);
    return succeeded;
}

/// A page stays in the ledger for good: in a frame from before its first use, it is empty.
static void keepInPlay(const cpxHeap *heap, cpxEntry *entry) {
    cpxLedgerPlace(&heap->world->ledger, entry, CPX_PLACE_IN_PLAY);
}

static void applyBytes(const cpxTarget *target) {
    const cpxHeapPage *page = target->entry->object;
    keepInPlay(page->chunk->heap, target->entry);
    if (target->place == CPX_PLACE_NONE || !target->size) return;
    cpxOpenPage(page);
    memcpy(page->bytes, target->image, CPX_PAGE);
    cpxClosePage(page);
}

static cpxComparison compareMap(const cpxEntry *entry) {
    const cpxHeapPage *page = entry->object;
    return memcmp(&page->map, entry->image, sizeof page->map) == 0 ? CPX_SAME_UNTIL_MARKED
                                                                   : CPX_CHANGED;
}

static bool captureMap(const cpxEntry *entry, cpxBytes *images) {
    const cpxHeapPage *page = entry->object;
    return cpxBytesAppendPadded(images, &page->map, sizeof page->map);
}

static void applyMap(const cpxTarget *target) {
    cpxHeapPage *page = target->entry->object;
    const cpxHeap *heap = page->chunk->heap;
    keepInPlay(heap, target->entry);
    if (heap->isBeforeAdding || (target->place == CPX_PLACE_NONE && !page->liveCount)) return;
    page->map = (cpxPageMap){0};
    if (target->place != CPX_PLACE_NONE) memcpy(&page->map, target->image, sizeof page->map);
    page->slotCount = page->map.slotSize ? (uint16_t)(CPX_PAGE / page->map.slotSize) : 0;
    page->liveCount = page->firstFree = 0;
    for (size_t slot = 0; slot < page->slotCount; slot++) {
        if (page->map.fill[slot]) page->liveCount++;
    }
    cpxClosePage(page);
    cpxMapChanged(page);
}

static const cpxEntryClass bytesClass = {CPX_RANK_LAST, compareBytes, captureBytes,
                                         .apply = applyBytes};
static const cpxEntryClass mapClass = {CPX_RANK_LAST, compareMap, captureMap, .apply = applyMap};

/// Enters the page without placing it, which can still be undone.
static bool addPage(cpxLedger *ledger, cpxHeapPage *page) {
    cpxHeapChunk *chunk = page->chunk;
    if (!chunk->images) chunk->images = cpxAllocate(chunk->pageCount * CPX_PAGE + CPX_LINE, 1);
    if (!chunk->images) return false;
    uint8_t *image = (uint8_t *)cpxAlignToLine(chunk->images) + (page->bytes - chunk->bytes);
    page->mapImage = (cpxPageMap){0};
    if (!cpxLedgerAdd(ledger, &page->bytesEntry, &bytesClass, page, image, CPX_PAGE, 0))
        return false;
    page->isEntered = cpxLedgerAdd(ledger, &page->mapEntry, &mapClass, page, &page->mapImage,
                                   sizeof page->map, 0);
    if (!page->isEntered) cpxLedgerForget(ledger, &page->bytesEntry);
    return page->isEntered;
}

static void placePage(cpxLedger *ledger, cpxHeapPage *page) {
    cpxLedgerPlace(ledger, &page->bytesEntry, CPX_PLACE_IN_PLAY);
    cpxLedgerPlace(ledger, &page->mapEntry, CPX_PLACE_IN_PLAY);
}

bool cpxEnterPage(cpxHeapPage *page) {
    cpxLedger *ledger = &page->chunk->heap->world->ledger;
    if (!addPage(ledger, page)) return false;
    placePage(ledger, page);
    return true;
}

/// Every entry is unloaded before any is loaded, so the pages know by then.
static void withdrawScanner(const cpxTarget *target) {
    cpxHeap *heap = target->entry->object;
    heap->isBeforeAdding = target->place == CPX_PLACE_NONE;
    heap->mayBeAddedAgain |= heap->isBeforeAdding;
}

static void applyScanner(const cpxTarget *target) {
    keepInPlay(target->entry->object, target->entry);
}

static const cpxEntryClass scannerClass = {CPX_RANK_LAST, compareScanner,
                                           .withdraw = withdrawScanner, .apply = applyScanner};

void cpxHeapsBeginRestore(cpxWorld *world) {
    for (cpxHeap *heap = world->heaps; heap; heap = heap->next) {
        for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
            const cpxHeapChunk *chunk = heap->chunks[i];
            for (size_t page = 0; chunk && page < chunk->reach; page++)
                chunk->takenAtRestores[page] |= chunk->taken[page];
        }
    }
}

void cpxHeapsEndRestore(cpxWorld *world) {
    for (cpxHeap *heap = world->heaps; heap; heap = heap->next) heap->isBeforeAdding = false;
}

void cpxHeapEachBlock(const cpxHeap *heap, cpxBlockFunc func, void *context) {
    for (cpxHeapPage *page = cpxNextPage(heap, NULL); page; page = cpxNextPage(heap, page)) {
        for (size_t slot = 0; slot < page->slotCount; slot++) {
            const size_t size = cpxBlockSize(page, slot);
            if (size != SIZE_MAX) func(context, page->bytes + slot * page->map.slotSize, size);
        }
    }
}

static void leaveWorld(cpxHeap *heap) {
    for (cpxHeapPage *page = cpxNextPage(heap, NULL); page; page = cpxNextPage(heap, page))
        page->isEntered = false;
    for (size_t i = 0; i < CPX_MOST_CHUNKS; i++) {
        cpxHeapChunk *chunk = heap->chunks[i];
        if (!chunk) continue;
        cpxFree(chunk->images);
        chunk->images = NULL;
        memset(chunk->lines, 0, chunk->reach * sizeof *chunk->lines);
    }
    heap->world = NULL;
    heap->isBeforeAdding = heap->mayBeAddedAgain = false;
}

void cpxHeapsLeaveWorld(cpxWorld *world) {
    for (cpxHeap *heap = world->heaps, *next = NULL; heap; heap = next) {
        next = heap->next;
        leaveWorld(heap);
        if (heap->isWaitingToBeFreed) cpxHeapFree(heap);
    }
}

static cpxStatus checkHeapForEmbedded(cpxWorld *world, const cpxHeap *heap, const char *caller) {
    const cpSpace *space = cpxWorldGetSpace(world);
    if (!cpSpaceIsLocked(cpxWorldGetSpace(world)) && !cpxTrackerScan(world->tracker))
        return cpxFailMemory(caller);
    bool isEmbedded = cpxFindPage(heap, space) != NULL;
    const cpxEntries *entries = &world->ledger.entries;
    for (size_t i = 0; !isEmbedded && i < entries->count; i++) {
        const cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        isEmbedded = tracked && !tracked->isMissing && cpxFindPage(heap, tracked->entry.object);
    }
    if (!isEmbedded) return CPX_OK;
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the heap contains the space or one of its objects, which rewind by themselves; "
                   "make them with cp*New, and keep pointers to them in the heap");
}

static bool addEntries(cpxLedger *ledger, cpxHeap *heap) {
    if (!cpxLedgerAdd(ledger, &heap->scanner, &scannerClass, heap, heap, 0, 0)) return false;
    bool succeeded = true;
    for (cpxHeapPage *page = cpxNextPage(heap, NULL); page; page = cpxNextPage(heap, page))
        succeeded = succeeded && (!page->liveCount || addPage(ledger, page));
    for (cpxHeapPage *page = cpxNextPage(heap, NULL); page; page = cpxNextPage(heap, page)) {
        if (!page->isEntered) continue;
        if (succeeded) {
            placePage(ledger, page);
        } else {
            cpxLedgerForget(ledger, &page->mapEntry);
            cpxLedgerForget(ledger, &page->bytesEntry);
        }
    }
    if (succeeded) cpxLedgerPlace(ledger, &heap->scanner, CPX_PLACE_IN_PLAY);
    if (!succeeded) cpxLedgerForget(ledger, &heap->scanner);
    return succeeded;
}

cpxStatus cpxWorldAddHeap(cpxWorld *world, cpxHeap *heap) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(heap)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    if (world->isReporting)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "not legal in the object function; call it in a step, or between two");
    if (heap->world == world && heap->mayBeAddedAgain) return CPX_OK;
    if (heap->world)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "the heap rewinds with a world already; add it once, or free that world");
    if (cpxRefuseMemoryInMatch(world, __func__)) return CPX_ERROR_STATE;
    const cpxStatus status = checkHeapForEmbedded(world, heap, __func__);
    if (status != CPX_OK) return status;
    if (!addEntries(&world->ledger, heap)) {
        leaveWorld(heap);
        return cpxFailMemory(__func__);
    }
    heap->world = world;
    heap->next = NULL;
    cpxHeap **end = &world->heaps;
    while (*end) end = &(*end)->next;
    *end = heap;
    return CPX_OK;
}
