// Comparing the game's memory and heaps in a replayed frame with the recorded one.
#ifndef CPX_LOOP_VERIFY_MEMORY_H
#define CPX_LOOP_VERIFY_MEMORY_H

#include "../world/world.h"

/// Of the bytes as they are, addresses and all.
uint64_t cpxHashMemory(const cpxWorld *world);

typedef struct cpxCopiedBlock {
    const uint8_t *start;
    size_t size;
    size_t offset; ///< Of its copy in `bytes`.
} cpxCopiedBlock;

/// All zeros is an empty one.
typedef struct cpxMemoryCopy {
    CPX_ARRAY(cpxCopiedBlock) blocks;
    cpxBytes bytes;
    CPX_ARRAY(void *) objects; ///< Those in play, in an order that is the same in any run.
} cpxMemoryCopy;

typedef struct cpxMemoryDifference {
    const uint8_t *block; ///< NULL if there is none.
    size_t size, offset;
    uint8_t recorded, replayed;
    bool isInHeap;
    bool isUnmatched; ///< The other run has no such block, and so there is no offset.
} cpxMemoryDifference;

/// False if memory ran out. Either way, free the copy.
bool cpxCopyMemory(cpxWorld *world, cpxMemoryCopy *copy);
void cpxFreeMemoryCopy(cpxMemoryCopy *copy);

/// Finds the first difference between a copy from the replay and the world, which is at the
/// recorded frame and has the same hash. False if memory ran out.
bool cpxCompareMemory(cpxWorld *world, const cpxMemoryCopy *replayed,
                      cpxMemoryDifference *difference);

#endif
