#include "own.h"

#include <stdlib.h>
#include <string.h>

enum { MARK = 0x5EA1ED };

typedef union Header {
    struct {
        size_t mark, size;
    } of;
    max_align_t alignment;
} Header;

static long inUse, refusals;
static int dry;

static Header *headerOf(void *memory) {
    Header *header = (Header *)memory - 1;
    if (header->of.mark != MARK) abort();
    return header;
}

void *ownCalloc(size_t count, size_t size) {
    refusals += dry;
    Header *header = dry ? NULL : calloc(1, sizeof *header + count * size);
    if (!header) return NULL;
    header->of.mark = MARK;
    header->of.size = count * size;
    inUse++;
    return header + 1;
}

void *ownRealloc(void *memory, size_t size) {
    void *moved = ownCalloc(1, size);
    if (!moved || !memory) return moved;
    const size_t old = headerOf(memory)->of.size;
    memcpy(moved, memory, old < size ? old : size);
    ownFree(memory);
    return moved;
}

void ownFree(void *memory) {
    if (!memory) return;
    Header *header = headerOf(memory);
    header->of.mark = 0;
    inUse--;
    free(header);
}

long ownBlocksInUse(void) {
    return inUse;
}

void ownSetDry(int isDry) {
    dry = isDry;
}

long ownRefusals(void) {
    return refusals;
}
