// A typed, growable array. All zeros is an empty one. It never shrinks, so room that was reserved
// once can be relied on where failure is not an option.
#ifndef CPX_ARRAY_H
#define CPX_ARRAY_H

#include "memory.h"

#include <stdbool.h>
#include <stdint.h>

#define CPX_ARRAY(Type)         \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/// Makes room for `wanted` items in all. False if memory ran out.
#define CPX_RESERVE(array, wanted)   \
    ((wanted) <= (array).capacity || \
     cpxArrayGrow(&(array).items, &(array).capacity, (wanted), sizeof(*(array).items)))

/// Appends to an array that is known to have room.
#define CPX_APPEND(array, ...) ((array).items[(array).count++] = (__VA_ARGS__))

/// Appends, growing if need be. False if memory ran out.
#define CPX_PUSH(array, ...) \
    (CPX_RESERVE(array, (array).count + 1) && (CPX_APPEND(array, __VA_ARGS__), true))

#define CPX_ARRAY_BYTES(array) \
    ((array).capacity ? (array).capacity * sizeof(*(array).items) + CPX_ALLOCATION_OVERHEAD : 0)

#define CPX_SWAP(Type, a, b) \
    do {                     \
        Type swapped = (a);  \
        (a) = (b);           \
        (b) = swapped;       \
    } while (0)

/// `items` is the address of the array's item pointer, whatever its type.
bool cpxArrayGrow(void *items, size_t *capacity, size_t wanted, size_t itemSize);

typedef CPX_ARRAY(uint8_t) cpxBytes;

#endif
