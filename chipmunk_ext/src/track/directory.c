// The directory: every world's records, by the address of their objects.
//
// Most of Chipmunk's calls name only an object. One that is in no space does not say which world
// keeps it, and one whose space has been freed still points there. So the worlds of all threads
// share this map, behind a lock. It holds no memory while there is no world.
//
// Compiled alone: windows.h defines common words as macros.
#include "internal.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static SRWLOCK mutex = SRWLOCK_INIT;

static void lock(void) {
    AcquireSRWLockExclusive(&mutex);
}

static void unlock(void) {
    ReleaseSRWLockExclusive(&mutex);
}
#else
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    (void)pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    (void)pthread_mutex_unlock(&mutex);
}
#endif

/// The first of an address's records. A static body has one in each world that has shapes on it.
static cpxMap records;

/// The blocks that cp*Alloc has returned and cp*Init has not yet been given.
static cpxMap allocated;

static void removeKey(cpxMap *map, const void *address) {
    cpxMapRemove(map, (uintptr_t)address);
    if (map->count) return;
    cpxMapFree(map);
    *map = (cpxMap){0};
}

bool cpxDirectoryAdd(cpxTracked *tracked, const void *object) {
    lock();
    cpxTracked *first = cpxMapGet(&records, (uintptr_t)object);
    const bool hasRoom = first || cpxMapReserve(&records, records.count + 1);
    if (first) {
        tracked->nextAtAddress = first->nextAtAddress;
        first->nextAtAddress = tracked;
    } else if (hasRoom) {
        cpxMapPut(&records, (uintptr_t)object, tracked);
    }
    unlock();
    return hasRoom;
}

void cpxDirectoryRemove(const cpxTracked *tracked, const void *object) {
    lock();
    cpxMapSlot *slot = cpxMapProbe(&records, (uintptr_t)object);
    cpxTracked *before = slot->value;
    CPX_ASSERT(before);
    if (before != tracked) {
        while (before->nextAtAddress != tracked) before = before->nextAtAddress;
        before->nextAtAddress = tracked->nextAtAddress;
    } else if (tracked->nextAtAddress) {
        slot->value = tracked->nextAtAddress;
    } else {
        removeKey(&records, object);
    }
    unlock();
}

cpxTracked *cpxDirectoryNext(const void *object, const cpSpace *space, const cpxTracked *previous) {
    lock();
    cpxTracked *tracked =
        previous ? previous->nextAtAddress : cpxMapGet(&records, (uintptr_t)object);
    while (tracked && space && tracked->tracker->space != space) tracked = tracked->nextAtAddress;
    unlock();
    return tracked;
}

cpxTracked *cpxNextRecord(cpxObjectKind kind, const void *object, const cpxTracked *previous) {
    const bool mayBeShared = kind == CPX_OBJECT_BODY && cpxIsStatic(object);
    const cpSpace *space = mayBeShared ? NULL : cpxObjectSpace(kind, object);
    if (previous && space) return NULL;
    cpxTracked *tracked = cpxDirectoryNext(object, space, previous);
    while (tracked && tracked->kind != kind) tracked = cpxDirectoryNext(object, space, tracked);
    return tracked;
}

void *cpxNoteAllocated(void *block) {
    lock();
    // With no memory to note it, the object counts as made in place, and stays the game's.
    if (block && !cpxMapGet(&allocated, (uintptr_t)block) &&
        cpxMapReserve(&allocated, allocated.count + 1))
        cpxMapPut(&allocated, (uintptr_t)block, block);
    unlock();
    return block;
}

bool cpxTakeAllocated(const void *block) {
    lock();
    const bool wasNoted = cpxMapGet(&allocated, (uintptr_t)block) != NULL;
    if (wasNoted) removeKey(&allocated, block);
    unlock();
    return wasNoted;
}
