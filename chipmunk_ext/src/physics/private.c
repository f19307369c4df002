// Chipmunk's own allocator and arrays, reached through its public calls.
#include "private.h"

// Resizing a spatial hash is the one public call that allocates a block of any size and survives a
// failure. An empty one is resized, and its table taken.
void *cpxChipmunkAllocate(const cpxChipmunk *chipmunk, size_t *size) {
    enum { MOST_CELLS = 1 << 28 };
    const size_t cells = *size / sizeof(void *) + 1;
    if (cells > MOST_CELLS) return NULL;
    cpxSpaceHashHead hash = {.index.klass = chipmunk->spaceHashClass};
    cpSpaceHashResize((cpSpaceHash *)&hash, 1, (int)cells);
    *size = (size_t)hash.cellCount * sizeof(void *);
    return hash.cells;
}

// A body has nothing to destroy.
void cpxChipmunkFree(void *memory) {
    cpBodyFree(memory);
}

struct cpContact *cpxChipmunkNewContacts(void) {
    _Static_assert(sizeof(cpBody) >= CP_MAX_CONTACTS_PER_ARBITER * sizeof(struct cpContact),
                   "a body's block holds them");
    return (struct cpContact *)cpBodyAlloc();
}

bool cpxListReserve(const cpxChipmunk *chipmunk, cpArray *list, size_t count) {
    if (count <= (size_t)list->max) return true;
    size_t size = count * sizeof *list->arr;
    void **items = cpxChipmunkAllocate(chipmunk, &size);
    if (!items) return false;
    memcpy(items, list->arr, (size_t)list->num * sizeof *items);
    cpxChipmunkFree(list->arr);
    list->arr = items;
    list->max = (int)(size / sizeof *items);
    return true;
}

int cpxListFind(const cpArray *list, const void *item, int hint) {
    if (hint >= 0 && hint < list->num && list->arr[hint] == item) return hint;
    int index = list->num - 1;
    while (index >= 0 && list->arr[index] != item) index--;
    return index;
}

void *cpxListRemove(cpArray *list, int index) {
    CPX_ASSERT(index >= 0 && index < list->num);
    list->arr[index] = list->arr[--list->num];
    list->arr[list->num] = NULL;
    return list->arr[index];
}
