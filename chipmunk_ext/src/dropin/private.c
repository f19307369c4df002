// In a match, what one peer changes between ticks: a camera, a frame rate, the keys that are down.
//
// Under cpx-mark all that is in memory that rewinds, where a session would undo it. So the changes
// are taken out while the session is at work, and then put back. No tick sees them, so they cannot
// part the peers, and no rollback loses them.
#include "../history/history.h"
#include "../world/heap.h"
#include "dropin.h"

#include <stdlib.h>

enum { WORD = sizeof(void *) };

typedef struct Change {
    uint8_t *byte;
    uint8_t own, shared;
    bool isGone; ///< A tick has freed its block.
    /// Its word, if that points into the heap. Half of one pointer and half of another is neither.
    const void *pointer;
} Change;

/// In order of address. It is empty except while they are taken out.
static CPX_ARRAY(Change) changes;
static bool isIncomplete;

/// Freeing one of these needs no search of the heap for a pointer to it.
static cpxMap blocks;

void cpxDropinNoteAllMarked(void) {
    cpxDropin.isAllMarked = true;
}

bool cpxDropinKeepsChangesPrivate(void) {
    return cpxDropin.isAllMarked && cpxDropinIsBetweenTicksOfMatch();
}

void *cpxDropinAllocatePrivate(size_t size) {
    void *block = calloc(size, 1);
    if (block && !cpxMapGet(&blocks, (uintptr_t)block) && cpxMapReserve(&blocks, blocks.count + 1))
        cpxMapPut(&blocks, (uintptr_t)block, block);
    return block;
}

bool cpxDropinIsPrivateBlock(const void *block) {
    return cpxMapGet(&blocks, (uintptr_t)block) && cpxDropinIsBetweenTicksOfMatch() &&
           cpxDropin.root->isInMatch;
}

bool cpxDropinForgetPrivateBlock(const void *block) {
    const bool isPrivate = cpxDropinIsPrivateBlock(block);
    if (cpxMapGet(&blocks, (uintptr_t)block)) cpxMapRemove(&blocks, (uintptr_t)block);
    return isPrivate;
}

static bool isInLiveBlock(const cpxHeapPage *page, const uint8_t *byte) {
    const size_t offset = (size_t)(byte - page->bytes), slotSize = page->map.slotSize;
    return slotSize && offset % slotSize + 1 < page->map.fill[offset / slotSize];
}

/// The word that has `byte`, if it is all the game's and points into the heap; or else NULL.
static const void *heapPointerAt(const uint8_t *byte) {
    const uint8_t *word = byte - (uintptr_t)byte % WORD;
    const cpxHeapPage *page = cpxFindPage(cpxDropin.heap, byte);
    const uintptr_t offset = (uintptr_t)word - (uintptr_t)cpxDropin.marked.bytes;
    const void *pointer = NULL;
    if (page ? isInLiveBlock(page, word + WORD - 1)
             : offset < cpxDropin.marked.size && cpxDropin.marked.size - offset >= WORD)
        memcpy((void *)&pointer, word, WORD);
    return cpxDropinIsInHeap(pointer) ? pointer : NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written to later
static void noteChange(uint8_t *byte, uint8_t recorded) {
    isIncomplete |= !CPX_PUSH(changes, (Change){.byte = byte, *byte, recorded});
}

static int compareChanges(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)((const Change *)a)->byte;
    const uintptr_t second = (uintptr_t)((const Change *)b)->byte;
    return (first > second) - (first < second);
}

void cpxDropinHideChanges(void) {
    const cpxWorld *root = cpxDropin.root;
    // Until the match begins, all that the game does is set-up, and goes into its first frame.
    if (!root->isInMatch) cpxMapClear(&blocks);
    if (!cpxDropin.isAllMarked || !root->isInMatch || root->history->shown != root->frame) return;
    isIncomplete = false;
    cpxDropinEachChangedByte(noteChange);
    // With no memory to keep them all, the session undoes them, and says so.
    if (isIncomplete) changes.count = 0;
    if (changes.count) qsort(changes.items, changes.count, sizeof *changes.items, compareChanges);
    for (size_t i = 0; i < changes.count; i++) *changes.items[i].byte = changes.items[i].shared;
    for (size_t i = 0; i < changes.count; i++)
        changes.items[i].pointer = heapPointerAt(changes.items[i].byte);
}

void cpxDropinDropChangesIn(void *block) {
    if (!changes.count) return;
    const uintptr_t start = (uintptr_t)block, end = start + cpxDropinUsableSize(block);
    size_t at = 0;
    CPX_BISECT(at, changes.count, (uintptr_t)changes.items[at].byte < start);
    for (; at < changes.count && (uintptr_t)changes.items[at].byte < end; at++)
        changes.items[at].isGone = true;
}

cpxStatus cpxDropinShowChanges(void) {
    bool isContested = false;
    for (size_t i = 0; i < changes.count; i++) {
        Change *change = &changes.items[i];
        const cpxHeapPage *page = cpxFindPage(cpxDropin.heap, change->byte);
        change->isGone |= page && !isInLiveBlock(page, change->byte);
        isContested |= !change->isGone && (*change->byte != change->shared ||
                                           heapPointerAt(change->byte) != change->pointer);
    }
    // All or none, since a container may have changed in several places.
    for (size_t i = 0; i < changes.count && !isContested; i++) {
        if (!changes.items[i].isGone) *changes.items[i].byte = changes.items[i].own;
    }
    changes.count = 0;
    if (!isContested) return CPX_OK;
    cpxDropin.dropCount++;
    return cpxFail(CPX_ERROR_STATE, "cpxDropinTick",
                   "memory that ticks change was also changed outside them, which would part the "
                   "peers, so such changes were undone; make it in the tick, from the inputs");
}
