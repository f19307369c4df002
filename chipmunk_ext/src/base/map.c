#include "map.h"

#include "memory.h"

#include <string.h>

bool cpxMapReserve(cpxMap *map, size_t wanted) {
    if (wanted <= map->capacity / 2) return true;
    cpxMap grown = {NULL, 0, 16};
    while (grown.capacity / 2 < wanted) grown.capacity *= 2;
    grown.slots = cpxAllocate(grown.capacity, sizeof *grown.slots);
    if (!grown.slots) return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value) cpxMapPut(&grown, map->slots[i].key, map->slots[i].value);
    }
    cpxFree(map->slots);
    *map = grown;
    return true;
}

void cpxMapPut(cpxMap *map, uint64_t key, void *value) {
    *cpxMapProbe(map, key) = (cpxMapSlot){key, value};
    map->count++;
}

void cpxMapRemove(cpxMap *map, uint64_t key) {
    if (!cpxMapGet(map, key)) return;
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(cpxMapProbe(map, key) - map->slots);
    // Later keys of the run move back, unless that would put them before their home.
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - cpxMapHome(map, map->slots[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->slots[hole] = map->slots[at];
        hole = at;
    }
    map->slots[hole] = (cpxMapSlot){0, NULL};
    map->count--;
}

void cpxMapClear(cpxMap *map) {
    if (map->count) memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void cpxMapFree(cpxMap *map) {
    cpxFree(map->slots);
}
