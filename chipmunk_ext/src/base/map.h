// A hash map from 64-bit keys to pointers that are not NULL. All zeros is an empty one. Like the
// array it never shrinks, and it cannot be iterated, so no order can depend on an address.
#ifndef CPX_MAP_H
#define CPX_MAP_H

#include "bytes.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cpxMapSlot {
    uint64_t key;
    void *value;
} cpxMapSlot;

typedef struct cpxMap {
    cpxMapSlot *slots;
    size_t count, capacity;
} cpxMap;

/// Makes room for `wanted` keys in all. False if memory ran out.
bool cpxMapReserve(cpxMap *map, size_t wanted);

/// Adds a new key to a map that has room.
void cpxMapPut(cpxMap *map, uint64_t key, void *value);
void cpxMapRemove(cpxMap *map, uint64_t key);
void cpxMapClear(cpxMap *map);
void cpxMapFree(cpxMap *map);

static inline size_t cpxMapHome(const cpxMap *map, uint64_t key) {
    return (size_t)((key * 0x9E3779B97F4A7C15U) >> 32) & (map->capacity - 1);
}

/// Starts fetching the slot where a search for `key` begins.
CPX_INLINE void cpxMapPrefetch(const cpxMap *map, uint64_t key) {
    if (map->count) CPX_PREFETCH(&map->slots[cpxMapHome(map, key)]);
}

/// The slot that has `key`, or else the empty one where it would go.
static inline cpxMapSlot *cpxMapProbe(const cpxMap *map, uint64_t key) {
    size_t at = cpxMapHome(map, key);
    while (map->slots[at].key != key && map->slots[at].value) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static inline void *cpxMapGet(const cpxMap *map, uint64_t key) {
    return map->count ? cpxMapProbe(map, key)->value : NULL;
}

/// A map may hold numbers above 0 in place of pointers.
static inline void cpxMapPutNumber(cpxMap *map, uint64_t key, size_t number) {
    cpxMapPut(map, key, (void *)(uintptr_t)number); // NOLINT(performance-no-int-to-ptr)
}

static inline size_t cpxMapGetNumber(const cpxMap *map, uint64_t key) {
    return (size_t)(uintptr_t)cpxMapGet(map, key);
}

// A map as a set of addresses. Each value has a bit for each of 32 bytes in a row.

/// Does nothing if memory ran out.
static inline void cpxAddByte(cpxMap *set, const void *byte) {
    const uintptr_t key = (uintptr_t)byte / 32, bits = (uintptr_t)cpxMapGet(set, key);
    const uintptr_t bit = (uintptr_t)1 << (uintptr_t)byte % 32;
    if (bits & bit || !cpxMapReserve(set, set->count + 1)) return;
    if (bits) cpxMapRemove(set, key);
    cpxMapPutNumber(set, key, bits | bit);
}

static inline bool cpxHasByte(const cpxMap *set, const void *byte) {
    return (uintptr_t)cpxMapGet(set, (uintptr_t)byte / 32) >> (uintptr_t)byte % 32 & 1;
}

#endif
