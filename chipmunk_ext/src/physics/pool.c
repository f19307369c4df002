// The memory of pairs. It is the space's, since arbiters outlive a world, and it never shrinks: so
// a restore needs none, the space having once held every pair of the frame.
#include "pairs.h"

/// Its pairs are followed by a bin for each, for the space's cache.
struct cpxPairBlock {
    uintptr_t signature; ///< Tells it from Chipmunk's own buffers.
    cpxPairBlock *next;
    size_t count;
    cpxPair pairs[];
};

static uintptr_t signatureOf(const void *block) {
    return (uintptr_t)block ^ 0x63707850U ^ sizeof(cpxPair);
}

static void addBlock(cpxPairs *pairs, cpxPairBlock *block) {
    block->next = pairs->blocks;
    pairs->blocks = block;
    pairs->capacity += block->count;
}

void cpxPairsInit(cpxPairs *pairs, cpSpace *space, const cpxChipmunk *chipmunk,
                  cpxBroadphase *phase) {
    *pairs = (cpxPairs){space, chipmunk, phase, .stamp = space->stamp - 1, .isOutOfSync = true};
    for (int i = 0; i < space->allocatedBuffers->num; i++) {
        void *buffer = space->allocatedBuffers->arr[i];
        uintptr_t signature;
        memcpy(&signature, buffer, sizeof signature);
        if (signature == signatureOf(buffer)) addBlock(pairs, buffer);
    }
}

bool cpxIsPair(const cpxPairs *pairs, const cpArbiter *arbiter) {
    for (const cpxPairBlock *block = pairs->blocks; block; block = block->next) {
        if ((uintptr_t)arbiter - (uintptr_t)block->pairs < block->count * sizeof(cpxPair))
            return true;
    }
    return false;
}

/// With more slots than entries, Chipmunk never has to grow the table when it wakes an arbiter.
static bool growTable(const cpxChipmunk *chipmunk, cpHashSet *set, size_t count) {
    if (count < set->size) return true;
    size_t bytes = (count + 1) * sizeof *set->table;
    cpxBin **table = cpxChipmunkAllocate(chipmunk, &bytes);
    if (!table) return false;
    const unsigned size = (unsigned)(bytes / sizeof *table);
    for (unsigned i = 0; i < set->size; i++) {
        for (cpxBin *bin = set->table[i], *next = NULL; bin; bin = next) {
            next = bin->next;
            bin->next = table[bin->hash % size];
            table[bin->hash % size] = bin;
        }
    }
    cpxChipmunkFree(set->table);
    set->table = table;
    set->size = size;
    return true;
}

bool cpxPairsReserve(cpxPairs *pairs, size_t count) {
    enum { FEWEST = 24, EACH = sizeof(cpxPair) + sizeof(cpxBin) };
    if (count <= pairs->capacity) return true;
    cpSpace *space = pairs->space;
    const cpxChipmunk *chipmunk = pairs->chipmunk;
    size_t bytes =
        sizeof(cpxPairBlock) + (count - pairs->capacity + pairs->capacity / 4 + FEWEST) * EACH;
    cpxPairBlock *block = cpxChipmunkAllocate(chipmunk, &bytes);
    if (!block) return false;
    *block = (cpxPairBlock){signatureOf(block), NULL, (bytes - sizeof *block) / EACH};
    const size_t total = pairs->capacity + block->count;
    if (!cpxListReserve(chipmunk, space->allocatedBuffers,
                        (size_t)space->allocatedBuffers->num + 1) ||
        !cpxListReserve(chipmunk, space->pooledArbiters, total) ||
        !cpxListReserve(chipmunk, space->arbiters, total) ||
        !growTable(chipmunk, space->cachedArbiters, total)) {
        cpxChipmunkFree(block);
        return false;
    }
    cpxListPush(space->allocatedBuffers, block);
    addBlock(pairs, block);
    cpxBin *bins = (cpxBin *)(void *)(block->pairs + block->count);
    for (size_t i = block->count; i-- > 0;) {
        cpxListPush(space->pooledArbiters, &block->pairs[i].arbiter);
        bins[i].next = space->cachedArbiters->pooledBins;
        space->cachedArbiters->pooledBins = &bins[i];
    }
    return true;
}
