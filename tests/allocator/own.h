// Chipmunk's allocator in these tests. Its blocks are no use to libc's, and it aborts on libc's.
#ifndef TESTS_OWN_H
#define TESTS_OWN_H

#include <stddef.h>

void *ownCalloc(size_t count, size_t size);
void *ownRealloc(void *memory, size_t size);
void ownFree(void *memory);

long ownBlocksInUse(void);

/// While it is dry, it fails every request and counts them.
void ownSetDry(int isDry);
long ownRefusals(void);

#endif
