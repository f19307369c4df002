// What a tick has released or loaded outside the memory that rewinds: textures, sounds and files.
//
// Each call is an entry in the ledger of the heap's world, in play from its tick on. So a restore
// tells whether that tick still stands, and the ledger when it is undone for good.
#include "../history/history.h"
#include "../world/heap.h"
#include "dropin.h"

struct cpxRelease {
    cpxEntry entry;
    void (*func)(void *); ///< NULL once it has been called, or never will be.
    void *resource;
    cpxFrame frame;       ///< That its tick made.
    size_t snapshotCount; ///< How many snapshots there were when one was last found to need it.
    bool isOnUndo;
    bool isDormant; ///< It is a load's, and the resource may be in use where nothing rewinds.
    cpxRelease *before, *after;
};

/// What the running tick has loaded by a redirected call, and still exists.
typedef struct Load {
    void (*func)(void *);
    void *resource;
    bool isReleased; ///< The game has destroyed it, and that waits.
} Load;

static CPX_ARRAY(Load) newLoads;
static cpxMap loads; ///< Those of earlier ticks that may yet be undone: releases, by resource.

static void enlist(cpxReleases *list, cpxRelease *release) {
    release->before = list->last;
    release->after = NULL;
    *(list->last ? &list->last->after : &list->first) = release;
    list->last = release;
}

static void delist(cpxReleases *list, const cpxRelease *release) {
    *(release->before ? &release->before->after : &list->first) = release->after;
    *(release->after ? &release->after->before : &list->last) = release->before;
}

/// Ends its wait, and calls it if `isWanted`.
static void finish(cpxRelease *release, bool isWanted) {
    void (*func)(void *) = release->func;
    release->func = NULL;
    if (cpxMapGet(&loads, (uintptr_t)release->resource) == release)
        cpxMapRemove(&loads, (uintptr_t)release->resource);
    if (isWanted && !release->isDormant) func(release->resource);
}

static void onReleaseForgotten(cpxEntry *entry) {
    cpxRelease *release = (cpxRelease *)entry;
    if (entry->object) delist(release->func ? &cpxDropin.waiting : &cpxDropin.settled, release);
    // A tick that stands is forgotten only with its world, and then nothing can undo it.
    const bool stands = cpxDropin.heap->world->isClosing;
    if (release->func && release->isOnUndo != stands) {
        enlist(&cpxDropin.due, release);
    } else {
        finish(release, false);
        cpxFree(release);
    }
}

static const cpxEntryClass releaseEntry = {CPX_RANK_LAST, .release = onReleaseForgotten};

/// With no memory to note it, the resource is leaked, which is safe whichever way the tick goes.
static cpxRelease *note(void (*func)(void *), void *resource, bool isOnUndo, const char *caller) {
    cpxWorld *world = cpxDropin.heap->world;
    cpxRelease *release = cpxAllocate(1, sizeof *release);
    if (!release || !cpxLedgerAdd(&world->ledger, &release->entry, &releaseEntry, release, NULL, 0,
                                  sizeof *release)) {
        cpxFree(release);
        cpxDropinReport(cpxFailMemory(caller));
        return NULL;
    }
    release->func = func;
    release->resource = resource;
    release->frame = cpxDropinComingFrame();
    release->isOnUndo = isOnUndo;
    cpxLedgerPlace(&world->ledger, &release->entry, CPX_PLACE_IN_PLAY);
    enlist(&cpxDropin.waiting, release);
    return release;
}

// What a tick loads is destroyed if the tick is undone, but only where no variable can outlast the
// undoing with a pointer to it, as an unmarked cache would. That is so if all are marked, or if the
// game itself went on to destroy it.

void cpxDropinSettleLoads(void) {
    for (size_t i = 0; i < newLoads.count; i++) {
        const Load load = newLoads.items[i];
        if (!(load.isReleased || cpxDropinIsPointedTo(load.resource)) ||
            !cpxMapReserve(&loads, loads.count + 1))
            continue;
        cpxRelease *release = note(load.func, load.resource, true, "cpxDropinTick");
        if (!release) continue;
        release->isDormant = !cpxDropin.isAllMarked && !load.isReleased;
        cpxMapPut(&loads, (uintptr_t)load.resource, release);
    }
    newLoads.count = 0;
}

/// The resource has been destroyed, or the game has said how to do that.
static void forgetLoad(const void *resource) {
    if (!cpxDropinIsGameThread()) return;
    for (size_t i = newLoads.count; i-- > 0;) {
        if (newLoads.items[i].resource == resource)
            newLoads.items[i] = newLoads.items[--newLoads.count];
    }
    cpxRelease *load = cpxMapGet(&loads, (uintptr_t)resource);
    if (!load) return;
    load->isDormant = true;
    cpxMapRemove(&loads, (uintptr_t)resource);
}

void *cpxDropinNoteLoad(void (*release)(void *), void *resource) {
    // Code without the header may have destroyed an earlier one at this address.
    forgetLoad(resource);
    if (release && resource && cpxDropinIsInTick() &&
        !CPX_PUSH(newLoads, (Load){release, resource, false}))
        cpxDropinReport(cpxFailMemory(__func__));
    return resource;
}

static void releaseNow(void (*func)(void *), void *resource) {
    forgetLoad(resource);
    func(resource);
}

/// Only for a redirected call: the game's own release function may just drop a reference.
static void destroyLater(void (*func)(void *), void *resource, const char *caller) {
    for (size_t i = 0; i < newLoads.count; i++)
        newLoads.items[i].isReleased |= newLoads.items[i].resource == resource;
    cpxRelease *load = cpxMapGet(&loads, (uintptr_t)resource);
    if (load) load->isDormant = false;
    note(func, resource, false, caller);
}

static bool refuseNoFunc(void (*release)(void *), const char *caller) {
    if (!cpxRefuseNull(release ? "" : NULL, "release", caller)) return false;
    cpxDropinReport(CPX_ERROR_ARGUMENT);
    return true;
}

void cpxDropinRelease(void (*release)(void *), void *resource) {
    if (refuseNoFunc(release, __func__)) return;
    if (cpxDropinIsInTick()) {
        note(release, resource, false, __func__);
    } else {
        releaseNow(release, resource);
    }
}

void cpxDropinOnUndo(void (*release)(void *), void *resource) {
    if (refuseNoFunc(release, __func__) || !cpxDropinIsInTick()) return;
    forgetLoad(resource);
    note(release, resource, true, __func__);
}

/// Between ticks too, since drawing often replaces a texture that a marked variable holds.
static bool mustWait(const void *resource) {
    if (!resource || !cpxDropinIsGameThread() || !cpxDropin.ticks || cpxDropin.isReleasing)
        return false;
    // The object function hears of an object once no frame has it.
    for (size_t i = 0; i < cpxDropin.group.worlds.count; i++) {
        if (cpxDropin.group.worlds.items[i]->isReporting) return false;
    }
    if (cpxDropinForgetPrivateBlock(resource)) return false;
    return cpxDropinKeepsChangesPrivate() ? cpxDropinWasPointedTo(resource)
                                          : cpxDropinIsPointedTo(resource);
}

void cpxDropinReleaseIfHeld(void (*release)(void *), void *resource) {
    if (refuseNoFunc(release, __func__)) return;
    if (!mustWait(resource)) {
        releaseNow(release, resource);
    } else if (!cpxDropinKeepsChangesPrivate()) { // Or else ticks still have it.
        destroyLater(release, resource, __func__);
    }
}

static void closeFile(void *file) {
    (void)fclose(file); // The game has had the flush's result.
}

int cpxDropinFclose(FILE *file) {
    if (!mustWait(file)) return fclose(file);
    if (!cpxDropinKeepsChangesPrivate()) destroyLater(closeFile, file, "fclose");
    return fflush(file);
}

static bool isInSnapshot(const cpxWorld *world, cpxRelease *release) {
    if (release->isOnUndo || !world->snapshots.count) return false;
    if (release->snapshotCount == world->snapshots.count) return true;
    const bool isFound = cpxSnapshotsMention(world, release->resource);
    release->snapshotCount = isFound ? world->snapshots.count : 0;
    return isFound;
}

static void settle(cpxRelease *release) {
    delist(&cpxDropin.waiting, release);
    enlist(&cpxDropin.settled, release);
    finish(release, release->isOnUndo == (release->entry.place == CPX_PLACE_NONE));
}

static void run(bool all) {
    if (cpxDropin.isReleasing) return;
    cpxDropin.isReleasing = true;
    while (cpxDropin.due.first) {
        cpxRelease *release = cpxDropin.due.first;
        delist(&cpxDropin.due, release);
        finish(release, true);
        cpxFree(release);
    }
    const cpxWorld *world = cpxDropin.heap ? cpxDropin.heap->world : NULL;
    const cpxFrame first = world && world->history && !all ? cpxHistoryFirst(world->history) : -1;
    for (cpxRelease *release = cpxDropin.waiting.first, *next = NULL; world && release;
         release = next) {
        next = release->after;
        if (release->entry.place == CPX_PLACE_NONE) {
            if (all) settle(release);
        } else if (first >= 0 && first < release->frame) {
            break;
        } else if (all || !isInSnapshot(world, release)) {
            settle(release);
        }
    }
    cpxDropin.isReleasing = false;
}

void cpxDropinRunDueReleases(void) {
    run(false);
}

void cpxDropinRunAllReleases(void) {
    if (cpxDropin.waiting.first) cpxDropinForgetPast();
    run(true);
}

void cpxDropinReleaseAll(void) {
    if (cpxDropinIsGameThread()) cpxDropinRunAllReleases();
}

void cpxDropinDropSettledReleases(void) {
    for (cpxRelease *release = cpxDropin.settled.first; release; release = release->after)
        cpxLedgerAbandon(&cpxDropin.heap->world->ledger, &release->entry);
    cpxDropin.settled = (cpxReleases){0};
}
