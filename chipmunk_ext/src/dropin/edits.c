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

bool cpxDropinIsPointedTo(const void *address) {
    Search search = {address, false};
    cpxWorldEachRewoundBlock(cpxDropin.root, searchBlock, &search);
    // A smart pointer is cleared before what it pointed to is freed.
    searchCopy(&search, cpxDropin.marked.bytes, imageOfMarked(), cpxDropin.marked.size);
    for (cpxHeapPage *page = cpxNextPage(cpxDropin.heap, NULL); page && !search.isFound;
         page = cpxNextPage(cpxDropin.heap, page)) {
        if (page->isEntered) searchCopy(&search, page->bytes, imageOf(&page->bytesEntry), CPX_PAGE);
    }
    return search.isFound;
}

// Finding what was changed between ticks.

/// With no memory for a note, Verify reports the byte.
static void noteChanges(const uint8_t *bytes, const uint8_t *image, size_t size) {
    enum { STRETCH = 256 };
    for (size_t from = 0; from < size; from += STRETCH) {
        const size_t end = size - from < STRETCH ? size : from + STRETCH;
        if (memcmp(bytes + from, image + from, end - from) == 0) continue;
        for (size_t at = from; at < end; at++) {
            if (bytes[at] != image[at]) cpxAddByte(&cpxDropin.group.drawn, bytes + at);
        }
    }
}

/// Free slots hold what the drawing's temporary blocks left there, which is nobody's state.
static void noteChangesInPage(const cpxHeapPage *page) {
    const uint8_t *image = page->isEntered ? imageOf(&page->bytesEntry) : NULL;
    if (!image) return;
    cpxOpenPage(page);
    const bool differs = memcmp(page->bytes, image, CPX_PAGE) != 0;
    for (size_t slot = 0; differs && slot < page->slotCount; slot++) {
        const size_t at = slot * page->map.slotSize, fill = page->map.fill[slot];
        if (fill && fill == page->mapImage.fill[slot])
            noteChanges(page->bytes + at, image + at, fill - 1);
    }
    cpxClosePage(page);
}

void cpxDropinNoteDrawing(void) {
    const cpxWorld *root = cpxDropin.root;
    if (cpxDropin.isSettingUp || !root->frame || !root->history->isRecording ||
        root->history->shown != root->frame || cpxDropinFindSession())
        return;
    const uint8_t *image = imageOfMarked();
    if (image) noteChanges(cpxDropin.marked.bytes, image, cpxDropin.marked.size);
    for (cpxHeapPage *page = cpxNextPage(cpxDropin.heap, NULL); page;
         page = cpxNextPage(cpxDropin.heap, page))
        noteChangesInPage(page);
}
