#include "ring.h"

#include "../base/assert.h"

#include <string.h>

static size_t cellSize(const cpxInputRing *ring) {
    return sizeof(cpxPlayerInput) + ring->inputSize;
}

static size_t rowSize(const cpxInputRing *ring) {
    return (size_t)ring->players * cellSize(ring);
}

bool cpxRingHas(const cpxInputRing *ring, cpxFrame frame) {
    CPX_ASSERT(frame >= ring->first);
    return (uint64_t)(frame - ring->first) < ring->capacity;
}

static uint8_t *rowOf(const cpxInputRing *ring, cpxFrame frame) {
    CPX_ASSERT(cpxRingHas(ring, frame));
    return ring->rows + ((size_t)frame & (ring->capacity - 1)) * rowSize(ring);
}

bool cpxRingReach(cpxInputRing *ring, cpxFrame frame) {
    enum { LEAST_ROWS = 64 };
    if (cpxRingHas(ring, frame)) return true;
    cpxInputRing grown = *ring;
    for (grown.capacity = LEAST_ROWS; !cpxRingHas(&grown, frame);) grown.capacity *= 2;
    grown.rows = cpxAllocate(grown.capacity, rowSize(ring));
    if (!grown.rows) return false;
    for (cpxFrame kept = ring->first; cpxRingHas(ring, kept); kept++)
        memcpy(rowOf(&grown, kept), rowOf(ring, kept), rowSize(ring));
    cpxFree(ring->rows);
    *ring = grown;
    return true;
}

cpxPlayerInput *cpxRingAt(const cpxInputRing *ring, int player, cpxFrame frame) {
    return (cpxPlayerInput *)(rowOf(ring, frame) + (size_t)player * cellSize(ring));
}

void cpxRingDropBefore(cpxInputRing *ring, cpxFrame frame) {
    for (; ring->first < frame; ring->first++) memset(rowOf(ring, ring->first), 0, rowSize(ring));
}
