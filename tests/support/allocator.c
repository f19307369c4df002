#include "allocator.h"

#include <stdbool.h>
#include <stdlib.h>

static _Thread_local long asked, firstFailure, failures;

long allocationCount(void) {
    return asked;
}

void failAllocations(long after, long count) {
    firstFailure = asked + after;
    failures = count;
}

static bool granted(void) {
    const long past = asked++ - firstFailure;
    return past < 0 || past >= failures;
}

void *countedCalloc(size_t count, size_t size) {
    return granted() ? calloc(count, size) : NULL;
}

void *countedRealloc(void *memory, size_t size) {
    return granted() ? realloc(memory, size) : NULL;
}
