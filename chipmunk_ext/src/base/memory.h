// The library's one path to the allocator.
#ifndef CPX_MEMORY_H
#define CPX_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/// What a typical allocator adds to each block, for budgets that count as it does.
enum { CPX_ALLOCATION_OVERHEAD = 16 };

/// Zeroed memory, or NULL. Chipmunk may have another allocator, and must never free it.
void *cpxAllocate(size_t count, size_t size);

/// Resizes a block, or returns NULL and leaves it as it was.
void *cpxReallocate(void *memory, size_t count, size_t size);

void cpxFree(void *memory);

/// How many of this thread's allocations have failed.
uint64_t cpxCountFailedAllocations(void);

#endif
