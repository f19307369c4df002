// Blocks of the game's memory, each an entry in the ledger.
#include "../base/bytes.h"
#include "../base/error.h"
#include "world.h"

#define LARGEST_BLOCK ((size_t)1 << 30)

struct cpxStateBlock {
    cpxEntry entry;
    cpxLedger *ledger;
    size_t size;
    bool mayBeAddedAgain; ///< Some restore has gone back to before it was added.
};

static cpxLook look(const cpxEntry *entry) {
    const size_t size = ((const cpxStateBlock *)entry)->size;
    return memcmp(entry->object, entry->image, size) == 0 ? CPX_LOOK_SAME : CPX_LOOK_CHANGED;
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    return cpxBytesAppendPadded(images, entry->object, ((const cpxStateBlock *)entry)->size);
}

static void load(const cpxTarget *target) {
    cpxStateBlock *block = (cpxStateBlock *)target->entry;
    if (target->place == CPX_PLACE_NONE) {
        block->mayBeAddedAgain = true;
        cpxLedgerPlace(block->ledger, &block->entry, CPX_PLACE_IN_PLAY);
    } else {
        memcpy(block->entry.object, target->image, block->size);
    }
}

static void release(cpxEntry *entry) {
    cpxFree(entry);
}

static const cpxEntryClass blockEntry = {CPX_RANK_LAST, look, save, .load = load,
                                         .release = release};

static uintptr_t startOf(const cpxStateBlock *block) {
    return (uintptr_t)block->entry.object;
}

/// The index of the first block that ends after `address`.
static size_t search(const cpxWorld *world, uintptr_t address) {
    size_t low = 0;
    for (size_t high = world->blocks.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const cpxStateBlock *block = world->blocks.items[middle];
        if (startOf(block) + block->size <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static cpxStateBlock *newBlock(cpxLedger *ledger, void *memory, size_t size) {
    const size_t headSize = cpxPadded(sizeof(cpxStateBlock)), imageSize = cpxPadded(size);
    cpxStateBlock *block = cpxAllocate(1, headSize + imageSize);
    if (!block || !cpxLedgerAdd(ledger, &block->entry, &blockEntry, memory,
                                (uint8_t *)block + headSize, imageSize, headSize + imageSize)) {
        cpxFree(block);
        return NULL;
    }
    block->ledger = ledger;
    block->size = size;
    cpxLedgerPlace(ledger, &block->entry, CPX_PLACE_IN_PLAY);
    return block;
}

cpxStatus cpxWorldAddState(cpxWorld *world, void *memory, size_t size) {
    if (CPX_MISSING(world) || CPX_MISSING(memory)) return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsClosed(world, __func__)) return CPX_ERROR_STATE;
    if (size == 0 || size > LARGEST_BLOCK)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "the size must be from 1 byte to 1 GiB; pass the block's sizeof");
    const size_t at = search(world, (uintptr_t)memory);
    if (at < world->blocks.count && startOf(world->blocks.items[at]) < (uintptr_t)memory + size) {
        cpxStateBlock *other = world->blocks.items[at];
        if (other->entry.object != memory || other->size != size || !other->mayBeAddedAgain) {
            return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                           "the block overlaps one that was added already; remove that one first");
        }
        return CPX_OK;
    }
    cpxStateBlock *block = CPX_RESERVE(world->blocks, world->blocks.count + 1)
                               ? newBlock(&world->ledger, memory, size)
                               : NULL;
    if (!block) return cpxFailMemory(__func__);
    cpxStateBlock **slot = world->blocks.items + at;
    memmove(slot + 1, slot, (world->blocks.count++ - at) * sizeof *slot);
    *slot = block;
    return CPX_OK;
}

cpxStatus cpxWorldRemoveState(cpxWorld *world, void *memory) {
    if (CPX_MISSING(world) || CPX_MISSING(memory)) return CPX_ERROR_ARGUMENT;
    const size_t at = search(world, (uintptr_t)memory);
    if (at == world->blocks.count || world->blocks.items[at]->entry.object != memory) {
        return cpxFail(
            CPX_ERROR_ARGUMENT, __func__,
            "no block starts there; pass the pointer that was given to cpxWorldAddState");
    }
    cpxStateBlock **slot = world->blocks.items + at;
    cpxLedgerPlace(&world->ledger, &(*slot)->entry, CPX_PLACE_NONE);
    (*slot)->entry.object = NULL;
    memmove(slot, slot + 1, (--world->blocks.count - at) * sizeof *slot);
    return CPX_OK;
}
