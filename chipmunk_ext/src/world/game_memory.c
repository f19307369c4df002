// Blocks of the game's memory, each an entry in the ledger.
#include "../base/bytes.h"
#include "../base/error.h"
#include "heap.h"
#include "world.h"

#define LARGEST_BLOCK ((size_t)1 << 30)

struct cpxStateBlock {
    cpxEntry entry;
    cpxLedger *ledger;
    size_t size;
    bool mayBeAddedAgain; ///< Some restore has gone back to before it was added.
};

static size_t rawSize(const cpxEntry *entry) {
    return ((const cpxStateBlock *)entry)->size;
}

static bool captureBlock(const cpxEntry *entry, cpxBytes *images) {
    return cpxBytesAppendPadded(images, entry->object, rawSize(entry));
}

/// Most of a large block is usually the same, and reading it is cheaper than writing.
static void copyChanges(uint8_t *memory, const uint8_t *image, size_t size) {
    enum { STRETCH = 4096 };
    for (size_t at = 0; at < size; at += STRETCH) {
        const size_t length = size - at < STRETCH ? size - at : STRETCH;
        if (memcmp(memory + at, image + at, length) != 0) memcpy(memory + at, image + at, length);
    }
}

static void applyBlock(const cpxTarget *target) {
    cpxStateBlock *block = (cpxStateBlock *)target->entry;
    if (target->place == CPX_PLACE_NONE) {
        block->mayBeAddedAgain = true;
        cpxLedgerPlace(block->ledger, &block->entry, CPX_PLACE_IN_PLAY);
    } else {
        copyChanges(block->entry.object, target->image, block->size);
    }
}

static void releaseBlock(cpxEntry *entry) {
    cpxFree(entry->image);
    cpxFree(entry);
}

static const cpxEntryClass blockEntry = {CPX_RANK_LAST, .capture = captureBlock,
                                         .apply = applyBlock, .release = releaseBlock,
                                         .rawSize = rawSize};

static uintptr_t startOf(const cpxStateBlock *block) {
    return (uintptr_t)block->entry.object;
}

/// The index of the first block that ends after `address`.
static size_t search(const cpxWorld *world, uintptr_t address) {
    cpxStateBlock *const *blocks = world->blocks.items;
    size_t at = 0;
    CPX_BISECT(at, world->blocks.count, startOf(blocks[at]) + blocks[at]->size <= address);
    return at;
}

bool cpxIsInStateBlock(const cpxWorld *world, const void *address) {
    if (cpxRootAbove(world) && cpxIsInStateBlock(cpxRootAbove(world), address)) return true;
    const size_t at = search(world, (uintptr_t)address);
    return at < world->blocks.count && startOf(world->blocks.items[at]) <= (uintptr_t)address;
}

const cpxEntry *cpxFindStateEntry(const cpxWorld *world, const void *address) {
    if (!cpxIsInStateBlock(world, address)) return NULL;
    return &world->blocks.items[search(world, (uintptr_t)address)]->entry;
}

bool cpxWorldRewindsAddress(const cpxWorld *world, const void *address) {
    for (const cpxHeap *heap = world->heaps; heap; heap = heap->next) {
        if (cpxFindPage(heap, address)) return true;
    }
    return cpxIsInStateBlock(world, address) ||
           (cpxRootAbove(world) && cpxWorldRewindsAddress(cpxRootAbove(world), address));
}

void cpxWorldAllowAddingAgain(cpxWorld *world) {
    for (size_t i = 0; i < world->blocks.count; i++) world->blocks.items[i]->mayBeAddedAgain = true;
    for (cpxHeap *heap = world->heaps; heap; heap = heap->next) heap->mayBeAddedAgain = true;
}

void cpxWorldEachRewoundBlock(const cpxWorld *world, cpxBlockFunc func, void *context) {
    if (cpxRootAbove(world)) cpxWorldEachRewoundBlock(cpxRootAbove(world), func, context);
    for (size_t i = 0; i < world->blocks.count; i++) {
        const cpxStateBlock *block = world->blocks.items[i];
        func(context, block->entry.object, block->size);
    }
    for (const cpxHeap *heap = world->heaps; heap; heap = heap->next)
        cpxHeapEachBlock(heap, func, context);
}

/// The offset of the first place in `memory` where a pointer, or a struct with one, can start.
static size_t firstWord(const uint8_t *memory) {
    return (size_t)(0 - (uintptr_t)memory) % _Alignof(void *);
}

/// Whatever is in a space points to it, so a block with no such pointer needs no scan.
static bool pointsTo(const cpSpace *space, const uint8_t *memory, size_t size) {
    for (size_t at = firstWord(memory); at + sizeof space <= size; at += _Alignof(void *)) {
        if (memcmp(memory + at, &space, sizeof space) == 0) return true;
    }
    return false;
}

/// Goes through the block's addresses or the world's objects, whichever are fewer.
static const cpxTracked *findEmbedded(const cpxWorld *world, const uint8_t *memory, size_t size) {
    const cpxEntries *entries = &world->ledger.entries;
    if (size / _Alignof(void *) < entries->count) {
        for (size_t at = firstWord(memory); at < size; at += _Alignof(void *)) {
            const cpxTracked *tracked = cpxTrackerFind(world->tracker, memory + at);
            if (tracked && !tracked->isMissing) return tracked;
        }
        return NULL;
    }
    for (size_t i = 0; i < entries->count; i++) {
        const cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked && !tracked->isMissing &&
            (uintptr_t)tracked->entry.object - (uintptr_t)memory < size)
            return tracked;
    }
    return NULL;
}

/// Copying Chipmunk's structs back would restore their links to contacts that are gone.
static cpxStatus checkBlockForEmbedded(cpxWorld *world, const uint8_t *memory, size_t size,
                                       const char *caller) {
    const void *object = world->space;
    const char *noun = "the space";
    if ((uintptr_t)object - (uintptr_t)memory >= size) {
        // A record may also be of an object that the game has freed since the last scan.
        const bool isSuspect =
            pointsTo(world->space, memory, size) || findEmbedded(world, memory, size);
        if (!isSuspect) return CPX_OK;
        if (!cpSpaceIsLocked(world->space) && !cpxTrackerScan(world->tracker))
            return cpxFailMemory(caller);
        const cpxTracked *tracked = findEmbedded(world, memory, size);
        if (!tracked) return CPX_OK;
        object = tracked->entry.object;
        noun = tracked->kind == CPX_OBJECT_BODY    ? "a body"
               : tracked->kind == CPX_OBJECT_SHAPE ? "a shape"
                                                   : "a constraint";
    }
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the block contains %s, at offset %zu, which rewinds by itself; add only the "
                   "members around it, or make it with cp*New and keep a pointer in the block",
                   noun, (size_t)((uintptr_t)object - (uintptr_t)memory));
}

static cpxStateBlock *newBlock(cpxLedger *ledger, void *memory, size_t size) {
    cpxStateBlock *block = cpxAllocate(1, sizeof *block);
    void *image = block ? cpxAllocate(1, cpxPadded(size)) : NULL;
    if (!image || !cpxLedgerAdd(ledger, &block->entry, &blockEntry, memory, image, cpxPadded(size),
                                sizeof *block)) {
        cpxFree(image);
        cpxFree(block);
        return NULL;
    }
    block->ledger = ledger;
    block->size = size;
    cpxLedgerPlace(ledger, &block->entry, CPX_PLACE_IN_PLAY);
    return block;
}

cpxStatus cpxAddStateBlock(cpxWorld *world, void *memory, size_t size, cpxEntry **entry,
                           const char *caller) {
    if (size == 0 || size > LARGEST_BLOCK)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the size must be from 1 byte to 1 GiB; pass the block's sizeof");
    const size_t at = search(world, (uintptr_t)memory);
    if (at < world->blocks.count && startOf(world->blocks.items[at]) < (uintptr_t)memory + size) {
        cpxStateBlock *other = world->blocks.items[at];
        if (other->entry.object != memory || other->size != size || !other->mayBeAddedAgain) {
            return cpxFail(CPX_ERROR_ARGUMENT, caller,
                           "the block overlaps one that was added already; remove that one first");
        }
        *entry = &other->entry;
        return CPX_OK;
    }
    if (cpxRootAbove(world) && cpxWorldRewindsAddress(cpxRootAbove(world), memory))
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the block overlaps memory that the drop-in rewinds already; leave it out");
    if (cpxRefuseMemoryInMatch(world, caller)) return CPX_ERROR_STATE;
    const cpxStatus status = checkBlockForEmbedded(world, memory, size, caller);
    if (status != CPX_OK) return status;
    cpxStateBlock *block = CPX_RESERVE(world->blocks, world->blocks.count + 1)
                               ? newBlock(&world->ledger, memory, size)
                               : NULL;
    if (!block) return cpxFailMemory(caller);
    cpxStateBlock **slot = world->blocks.items + at;
    memmove(slot + 1, slot, (world->blocks.count++ - at) * sizeof *slot);
    *slot = block;
    *entry = &block->entry;
    return CPX_OK;
}

cpxStatus cpxWorldAddState(cpxWorld *world, void *memory, size_t size) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(memory)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    cpxEntry *entry = NULL;
    return cpxAddStateBlock(world, memory, size, &entry, __func__);
}

cpxStatus cpxWorldRemoveState(cpxWorld *world, void *memory) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(memory)) return CPX_ERROR_ARGUMENT;
    const size_t at = search(world, (uintptr_t)memory);
    if (at == world->blocks.count || world->blocks.items[at]->entry.object != memory) {
        return cpxFail(
            CPX_ERROR_ARGUMENT, __func__,
            "no block starts there; pass the pointer that was given to cpxWorldAddState");
    }
    // Between steps the game may be closing down, so it is the next step that fails.
    if (world->isStepping && cpxRefuseMemoryInMatch(world, __func__)) return CPX_ERROR_STATE;
    cpxStateBlock **slot = world->blocks.items + at;
    cpxFree((*slot)->entry.image);
    cpxLedgerSetImmune(&world->ledger, &(*slot)->entry, false);
    cpxLedgerAbandon(&world->ledger, &(*slot)->entry);
    memmove(slot, slot + 1, (--world->blocks.count - at) * sizeof *slot);
    return CPX_OK;
}
