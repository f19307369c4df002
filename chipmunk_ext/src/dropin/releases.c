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
    cpxRelease *before, *after;
};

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

static void onForgotten(cpxEntry *entry) {
    cpxRelease *release = (cpxRelease *)entry;
    if (entry->object) delist(release->func ? &cpxDropin.waiting : &cpxDropin.settled, release);
    // A tick that stands is forgotten only with its world, and then nothing can undo it.
    const bool stands = cpxDropin.heap->world->isClosing;
    if (release->func && release->isOnUndo != stands) {
        enlist(&cpxDropin.due, release);
    } else {
        cpxFree(release);
    }
}

static const cpxEntryClass releaseEntry = {CPX_RANK_LAST, .release = onForgotten};

/// With no memory to note it, the resource is leaked, which is safe whichever way the tick goes.
static void note(void (*func)(void *), void *resource, bool isOnUndo, const char *caller) {
    cpxWorld *world = cpxDropin.heap->world;
    cpxRelease *release = cpxAllocate(1, sizeof *release);
    if (!release || !cpxLedgerAdd(&world->ledger, &release->entry, &releaseEntry, release, NULL, 0,
                                  sizeof *release)) {
        cpxFree(release);
        cpxDropinReport(cpxFailMemory(caller));
        return;
    }
    release->func = func;
    release->resource = resource;
    release->frame = cpxDropinComingFrame();
    release->isOnUndo = isOnUndo;
    cpxLedgerPlace(&world->ledger, &release->entry, CPX_PLACE_IN_PLAY);
    enlist(&cpxDropin.waiting, release);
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
        release(resource);
    }
}

void cpxDropinOnUndo(void (*release)(void *), void *resource) {
    if (!refuseNoFunc(release, __func__) && cpxDropinIsInTick())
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
    return cpxDropinIsPointedTo(resource);
}

void cpxDropinReleaseIfHeld(void (*release)(void *), void *resource) {
    if (refuseNoFunc(release, __func__)) return;
    if (mustWait(resource)) {
        note(release, resource, false, __func__);
    } else {
        release(resource);
    }
}

static void closeFile(void *file) {
    (void)fclose(file); // The game has had the flush's result.
}

int cpxDropinFclose(FILE *file) {
    if (!mustWait(file)) return fclose(file);
    note(closeFile, file, false, "fclose");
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
    void (*func)(void *) = release->func;
    release->func = NULL;
    delist(&cpxDropin.waiting, release);
    enlist(&cpxDropin.settled, release);
    if (release->isOnUndo == (release->entry.place == CPX_PLACE_NONE)) func(release->resource);
}

static void run(bool all) {
    if (cpxDropin.isReleasing) return;
    cpxDropin.isReleasing = true;
    while (cpxDropin.due.first) {
        cpxRelease *release = cpxDropin.due.first;
        delist(&cpxDropin.due, release);
        release->func(release->resource);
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
