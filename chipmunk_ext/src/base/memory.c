#include "memory.h"

#include <chipmunk/chipmunk.h>

void *cpxAllocate(size_t count, size_t size) {
    return cpcalloc(count ? count : 1, size);
}

void *cpxReallocate(void *memory, size_t count, size_t size) {
    return count > SIZE_MAX / 2 / size ? NULL : cprealloc(memory, count * size);
}

void cpxFree(void *memory) {
    cpfree(memory);
}
