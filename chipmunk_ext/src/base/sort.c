#include "sort.h"

#include <string.h>

enum { SHORTEST_RUN = 8 };

/// The end of the rising run at `start`, which insertion lengthens if it is short.
static size_t takeRun(cpxKeyed *items, size_t start, size_t count) {
    size_t end = start + 1;
    for (; end < count; end++) {
        if (items[end - 1].key <= items[end].key) continue;
        if (end - start >= SHORTEST_RUN) break;
        const cpxKeyed item = items[end];
        size_t at = end;
        for (; at > start && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
    return end;
}

static void merge(cpxKeyed *items, size_t middle, size_t end, cpxKeyed *scratch) {
    memcpy(scratch, items, middle * sizeof *items);
    size_t left = 0, right = middle;
    cpxKeyed *out = items;
    while (left < middle && right < end) {
        const bool takeRight = items[right].key < scratch[left].key;
        *out++ = *(takeRight ? &items[right] : &scratch[left]);
        right += takeRight;
        left += !takeRight;
    }
    memcpy(out, scratch + left, (middle - left) * sizeof *items);
}

void cpxSort(cpxKeyed *items, size_t count) {
    // Each run on the stack is over twice as long as the next, so 64 are enough.
    size_t starts[64];
    size_t depth = 0;
    for (size_t end = 0; end < count;) {
        size_t start = end;
        end = takeRun(items, start, count);
        while (depth && (end == count || start - starts[depth - 1] <= 2 * (end - start))) {
            const size_t below = starts[--depth];
            merge(items + below, start - below, end - below, items + count);
            start = below;
        }
        starts[depth++] = start;
    }
}
