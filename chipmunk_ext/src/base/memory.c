// Compiled alone: the tests link a stand-in for it.
#include "memory.h"

#include <chipmunk/chipmunk.h>

static _Thread_local uint64_t failures;

static void *noteOutcome(void *memory) {
    if (!memory) failures++;
    return memory;
}

uint64_t cpxCountFailedAllocations(void) {
    return failures;
}

void *cpxAllocate(size_t count, size_t size) {
    return noteOutcome(cpcalloc(count ? count : 1, size));
}

void *cpxReallocate(void *memory, size_t count, size_t size) {
    return count > SIZE_MAX / 2 / size ? NULL : noteOutcome(cprealloc(memory, count * size));
}

void cpxFree(void *memory) {
    cpfree(memory);
}
