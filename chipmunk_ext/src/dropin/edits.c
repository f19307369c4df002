// Comparing the game's memory with the last recorded frame, which the ledger has an image of.
#include "../history/history.h"
#include "../world/heap.h"
#include "dropin.h"

/// NULL if there is none yet.
static const uint8_t *imageOf(const cpxEntry *entry) {
    return entry && entry->imagePlace == CPX_PLACE_IN_PLAY && entry->size ? entry->image : NULL;
}

static const uint8_t *imageOfMarked(void) {
    return imageOf(cpxFindStateEntry(cpxDropin.root, cpxDropin.marked.bytes));
}

// Finding a pointer.

typedef struct Search {
    const void *address;
    bool isFound;
} Search;

/// `bytes` are those at `start`, or a copy of them.
static void searchCopy(Search *search, const uint8_t *start, const uint8_t *bytes, size_t size) {
    for (size_t at = (size_t)(0 - (uintptr_t)start) % _Alignof(void *);
         bytes && !search->isFound && at + sizeof(void *) <= size; at += _Alignof(void *))
        search->isFound = memcmp(bytes + at, &search->address, sizeof(void *)) == 0;
}

static void searchBlock(void *search, const uint8_t *start, size_t size) {
    searchCopy(search, start, start, size);
}

/// An image is packed, so the pointer may be anywhere in it.
static bool isInImage(const cpxEntry *entry, const void *address) {
    const uint8_t *image = entry->image;
    for (size_t at = 0; image && at + sizeof address <= entry->size; at++) {
        if (memcmp(image + at, (const void *)&address, sizeof address) == 0) return true;
    }
    return false;
}

static bool isUserData(const cpxWorld *world, const void *address) {
    for (size_t i = 0; i < world->ledger.entries.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(world->ledger.entries.items[i]);
        if (!tracked || !tracked->isOwned) continue; // Any other may have been freed unheard.
        const cpxEntry *entry = &tracked->entry;
        if (cpxDescribeObject((cpxObjectKind)tracked->kind, entry->object).userData == address ||
            (entry->dirtySlot && isInImage(entry, address)))
            return true;
    }
    return cpSpaceGetUserData(world->space) == address;
}

bool cpxDropinWasPointedTo(const void *address) {
    Search search = {address, isUserData(cpxDropin.root, address)};
    for (size_t i = 0; i < cpxDropin.levels.count && !search.isFound; i++) {
        const cpxWorld *world = cpxDropin.levels.items[i]->world;
        search.isFound = (!world->isRetired || world->isStepping) && isUserData(world, address);
    }
    searchCopy(&search, cpxDropin.marked.bytes, imageOfMarked(), cpxDropin.marked.size);
    for (cpxHeapPage *page = cpxNextPage(cpxDropin.heap, NULL); page && !search.isFound;
         page = cpxNextPage(cpxDropin.heap, page)) {
        if (page->isEntered) searchCopy(&search, page->bytes, imageOf(&page->bytesEntry), CPX_PAGE);
    }
    return search.isFound;
}

bool cpxDropinIsPointedTo(const void *address) {
    Search search = {address, false};
    cpxWorldEachRewoundBlock(cpxDropin.root, searchBlock, &search);
    // A smart pointer is cleared before what it pointed to is freed.
    return search.isFound || cpxDropinWasPointedTo(address);
}

// Finding what was changed between ticks.

typedef void (*ByteFunc)(uint8_t *byte, uint8_t recorded);

static void findChanges(uint8_t *bytes, const uint8_t *image, size_t size, ByteFunc func) {
    enum { STRETCH = 256 };
    for (size_t from = 0; from < size; from += STRETCH) {
        const size_t end = size - from < STRETCH ? size : from + STRETCH;
        if (memcmp(bytes + from, image + from, end - from) == 0) continue;
        for (size_t at = from; at < end; at++) {
            if (bytes[at] != image[at]) func(bytes + at, image[at]);
        }
    }
}

/// Free slots hold what the drawing's temporary blocks left there, which is nobody's state.
static void findChangesInPage(const cpxHeapPage *page, ByteFunc func) {
    const uint8_t *image = page->isEntered ? imageOf(&page->bytesEntry) : NULL;
    if (!image) return;
    cpxOpenPage(page);
    const bool differs = memcmp(page->bytes, image, CPX_PAGE) != 0;
    for (size_t slot = 0; differs && slot < page->slotCount; slot++) {
        const size_t at = slot * page->map.slotSize, fill = page->map.fill[slot];
        if (fill && fill == page->mapImage.fill[slot])
            findChanges(page->bytes + at, image + at, fill - 1, func);
    }
    cpxClosePage(page);
}

void cpxDropinEachChangedByte(ByteFunc func) {
    const uint8_t *image = imageOfMarked();
    if (image) findChanges(cpxDropin.marked.bytes, image, cpxDropin.marked.size, func);
    for (cpxHeapPage *page = cpxNextPage(cpxDropin.heap, NULL); page;
         page = cpxNextPage(cpxDropin.heap, page))
        findChangesInPage(page, func);
}

/// With no memory for a note, Verify reports the byte.
// NOLINTNEXTLINE(readability-non-const-parameter): it is a ByteFunc
static void noteDrawn(uint8_t *byte, uint8_t recorded) {
    (void)recorded;
    cpxAddByte(&cpxDropin.group.drawn, byte);
}

static bool hasHeapShifted(void) {
    for (cpxHeapPage *page = cpxNextPage(cpxDropin.heap, NULL); page;
         page = cpxNextPage(cpxDropin.heap, page)) {
        if (page->isEntered && page->mapEntry.dirtySlot &&
            memcmp(&page->map, &page->mapImage, sizeof page->map) != 0)
            return true;
    }
    return false;
}

void cpxDropinNoteDrawing(void) {
    const cpxWorld *root = cpxDropin.root;
    if (cpxDropin.isSettingUp || !root->frame || !root->history->isRecording ||
        root->history->shown != root->frame || cpxDropinFindSession())
        return;
    cpxDropinEachChangedByte(noteDrawn);
    cpxDropin.group.heapShifts += hasHeapShifted();
}
