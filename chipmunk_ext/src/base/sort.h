// Sorting by a 64-bit key, without allocating, and in one pass if the input is in order.
#ifndef CPX_SORT_H
#define CPX_SORT_H

#include "array.h"

typedef struct cpxKeyed {
    uint64_t key;
    union {
        void *item;
        uint32_t index[2];
    } as;
} cpxKeyed;

typedef CPX_ARRAY(cpxKeyed) cpxKeyedArray;

/// Sorts `count` items, stably. Another `count` after them are used as scratch.
void cpxSort(cpxKeyed *items, size_t count);

/// Appends, and keeps the room that cpxSort needs. False if memory ran out.
static inline bool cpxKeyedPush(cpxKeyedArray *array, cpxKeyed item) {
    if (!CPX_RESERVE(*array, 2 * array->count + 2)) return false;
    CPX_APPEND(*array, item);
    return true;
}

#endif
