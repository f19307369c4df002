// The allocator that the library, but not Chipmunk, uses in the suite. Each thread has its own
// count.
#ifndef TESTS_ALLOCATOR_H
#define TESTS_ALLOCATOR_H

#include <stddef.h>

/// How many times the library has asked for memory.
long allocationCount(void);

/// Lets `after` more allocations through, then fails `count` of them.
void failAllocations(long after, long count);

void *countedCalloc(size_t count, size_t size);
void *countedRealloc(void *memory, size_t size);

#endif
