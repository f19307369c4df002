// Memory that Chipmunk will free or resize. It must come from Chipmunk's own allocator, which a
// game may have replaced and which Chipmunk does not export.
#ifndef CPX_FOREIGN_H
#define CPX_FOREIGN_H

#include "private.h"

/// At least `size` zeroed bytes, or NULL. The block may be up to twice as large, and `*size`
/// becomes what it is.
void *cpxChipmunkAllocate(const cpxChipmunk *chipmunk, size_t *size);
void cpxChipmunkFree(void *memory);

/// Room for one sleeping arbiter's contacts, or NULL.
struct cpContact *cpxChipmunkNewContacts(void);

/// Makes room for `count` items in all. False if memory ran out.
bool cpxListReserve(const cpxChipmunk *chipmunk, cpArray *list, size_t count);

static inline void cpxListPush(cpArray *list, void *item) {
    CPX_ASSERT(list->num < list->max);
    list->arr[list->num++] = item;
}

/// The index of `item`, or -1. It is searched for only if it is not at `hint`.
int cpxListFind(const cpArray *list, const void *item, int hint);

/// Fills the hole with the last item, as Chipmunk does, and returns that; NULL if there is none.
void *cpxListRemove(cpArray *list, int index);

#endif
