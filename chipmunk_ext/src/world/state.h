// Blocks of the game's memory that rewind.
#ifndef CPX_STATE_BLOCKS_H
#define CPX_STATE_BLOCKS_H

#include "../base/array.h"

#include <chipmunk_ext/types.h>

typedef struct cpxStateBlock cpxStateBlock;

/// In order of address.
typedef CPX_ARRAY(cpxStateBlock *) cpxStateBlocks;

/// Whether `address` is inside one of the blocks.
bool cpxWorldHoldsAddress(const cpxWorld *world, const void *address);

typedef void (*cpxBlockFunc)(void *context, const uint8_t *start, size_t size);

/// Visits the blocks in order of address. `func` must not add or remove any.
void cpxWorldEachBlock(const cpxWorld *world, cpxBlockFunc func, void *context);

#endif
