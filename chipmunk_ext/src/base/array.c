#include "array.h"

#include <string.h>

bool cpxArrayGrow(void *items, size_t *capacity, size_t wanted, size_t itemSize) {
    const size_t roomy = *capacity + *capacity / 2 + 4;
    const size_t count = wanted > roomy ? wanted : roomy;
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory);
    memory = cpxReallocate(memory, count, itemSize);
    if (!memory) return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = count;
    return true;
}
