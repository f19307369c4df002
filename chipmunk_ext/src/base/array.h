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

// An array of pointers as a set in no order. Each item's uint32_t member `slot` is 1 + its index
// there, or 0 while it is out, so taking it out needs no search. Enlisting needs room.
#define CPX_ENLIST(array, item, slot) \
    (CPX_APPEND(array, item), (item)->slot = (uint32_t)(array).count)
#define CPX_DELIST(array, item, slot)                                  \
    ((array).items[(item)->slot - 1] = (array).items[--(array).count], \
     (array).items[(item)->slot - 1]->slot = (item)->slot, (item)->slot = 0)

/// A binary search. `isBefore` is an expression in the size_t variable `index`, true up to some
/// point and false from there to `count`. It leaves `index` at that point.
#define CPX_BISECT(index, count, isBefore)                           \
    do {                                                             \
        size_t bisectLow = 0;                                        \
        for (size_t bisectHigh = (count); bisectLow < bisectHigh;) { \
            (index) = bisectLow + (bisectHigh - bisectLow) / 2;      \
            if (isBefore) {                                          \
                bisectLow = (index) + 1;                             \
            } else {                                                 \
                bisectHigh = (index);                                \
            }                                                        \
        }                                                            \
        (index) = bisectLow;                                         \
    } while (0)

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
