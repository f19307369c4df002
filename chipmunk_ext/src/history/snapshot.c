// A snapshot is an exact frame with a whole image of every entry, where the history has
// differences.
#include "history.h"

#include <chipmunk_ext/snapshot.h>

typedef struct Saved {
    cpxEntry *entry;
    size_t offset, size;
    cpxPlace place;
} Saved;

struct cpxSnapshot {
    cpxWorld *world;
    cpxFrame frame;
    cpxBytes motion, images;
    CPX_ARRAY(Saved) saved;
    size_t slot; ///< In the album.
    bool hasLapsed;
};

static void lapse(cpxSnapshot *snapshot) {
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        cpxLedgerDrop(cpxWorldLedger(snapshot->world), snapshot->saved.items[i].entry,
                      CPX_PLACE_IN_PLAY);
    }
    cpxFree(snapshot->motion.items);
    cpxFree(snapshot->images.items);
    cpxFree(snapshot->saved.items);
    *snapshot =
        (cpxSnapshot){snapshot->world, snapshot->frame, .slot = snapshot->slot, .hasLapsed = true};
}

/// A world's snapshots. It gains this feature with its first.
typedef struct Album {
    cpxFeature feature;
    CPX_ARRAY(cpxSnapshot *) snapshots;
} Album;

static void lapseAll(cpxFeature *feature) {
    const Album *album = (const Album *)feature;
    for (size_t i = 0; i < album->snapshots.count; i++) lapse(album->snapshots.items[i]);
}

static void freeAlbum(cpxFeature *feature) {
    Album *album = (Album *)feature;
    for (size_t i = 0; i < album->snapshots.count; i++) cpxFree(album->snapshots.items[i]);
    cpxFree(album->snapshots.items);
    cpxFree(album);
}

static const cpxFeatureClass albumClass = {
    .framesLost = lapseAll, .replaced = lapseAll, .close = lapseAll, .free = freeAlbum};

/// NULL if memory ran out.
static Album *albumOf(cpxWorld *world) {
    Album *album = (Album *)cpxWorldFindFeature(world, &albumClass);
    if (album) return album;
    album = cpxAllocate(1, sizeof *album);
    if (album) cpxWorldAddFeature(world, &album->feature, &albumClass);
    return album;
}

static cpxStatus capture(cpxSnapshot *snapshot) {
    cpxWorld *world = snapshot->world;
    Album *album = albumOf(world);
    if (!album || !cpxWorldCatchUp(world) ||
        !CPX_RESERVE(album->snapshots, album->snapshots.count + 1))
        return CPX_ERROR_MEMORY;
    const cpxEntries *entries = &cpxWorldLedger(world)->entries;
    for (size_t i = 0; i < entries->count; i++) {
        cpxEntry *entry = entries->items[i];
        if (!entry || entry->place == CPX_PLACE_NONE) continue;
        const size_t offset = snapshot->images.count;
        if (!cpxLedgerSave(entry, &snapshot->images)) return CPX_ERROR_MEMORY;
        const Saved saved = {entry, offset, snapshot->images.count - offset,
                             (cpxPlace)entry->place};
        if (!CPX_PUSH(snapshot->saved, saved)) return CPX_ERROR_MEMORY;
        // As if in play, so that even the game's own removed objects wait for the snapshot.
        cpxLedgerHold(entry, CPX_PLACE_IN_PLAY);
    }
    const cpxStatus status = cpxFrameCapture(cpxWorldWatch(world), &snapshot->motion);
    snapshot->slot = album->snapshots.count;
    if (status == CPX_OK) CPX_APPEND(album->snapshots, snapshot);
    return status;
}

cpxSnapshot *cpxSnapshotNew(cpxWorld *world) {
    if (CPX_MISSING(world) || cpxWorldIsInCallback(world, __func__)) return NULL;
    cpxSnapshot *snapshot = cpxAllocate(1, sizeof *snapshot);
    cpxStatus status = CPX_ERROR_MEMORY;
    if (snapshot) {
        *snapshot = (cpxSnapshot){.world = world, .frame = cpxWorldGetFrame(world)};
        status = capture(snapshot);
        cpxHistoryWarn(cpxWorldGetHistory(world));
        if (status == CPX_OK) return snapshot;
        lapse(snapshot);
        cpxFree(snapshot);
    }
    if (status == CPX_ERROR_MEMORY) cpxFailMemory(__func__);
    if (status == CPX_ERROR_UNSUPPORTED)
        cpxFail(status, __func__, "%s", cpxWatchWhyUnsupported(cpxWorldWatch(world)));
    return NULL;
}

static void aim(const cpxSnapshot *snapshot, cpxLedger *ledger) {
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        const Saved *saved = &snapshot->saved.items[i];
        cpxLedgerAim(ledger, saved->entry, snapshot->images.items + saved->offset, saved->size,
                     saved->place);
    }
    for (size_t i = 0; i < ledger->entries.count; i++) {
        if (ledger->entries.items[i])
            cpxLedgerAim(ledger, ledger->entries.items[i], NULL, 0, CPX_PLACE_NONE);
    }
}

cpxStatus cpxSnapshotRestore(cpxSnapshot *snapshot) {
    if (CPX_MISSING(snapshot)) return CPX_ERROR_ARGUMENT;
    cpxWorld *world = snapshot->world;
    if (cpxWorldIsInCallback(world, __func__) || cpxWorldIsShared(world, __func__))
        return CPX_ERROR_STATE;
    if (!snapshot->hasLapsed && !cpxWorldCatchUpQuietly(world)) return cpxFailMemory(__func__);
    if (snapshot->hasLapsed) {
        cpxHistoryWarn(cpxWorldGetHistory(world));
        return cpxFail(
            CPX_ERROR_STATE, __func__,
            "the snapshot lapsed in a load, or when an object left by cpSpaceRemove* alone; take a "
            "new one, and use cpxWorldDestroy* or cpxWorldRemove* instead");
    }
    if (!cpxLedgerBeginRestore(cpxWorldLedger(world))) return cpxFailMemory(__func__);
    aim(snapshot, cpxWorldLedger(world));
    if (!cpxWorldRestore(world, (cpxMoment){&snapshot->motion, NULL}, snapshot->frame))
        return cpxFailMemory(__func__);
    cpxClockJump(cpxWorldClock(world));
    cpxWorldClock(world)->breaks++;
    cpxHistory *history = cpxWorldGetHistory(world);
    if (history) {
        cpxHistoryRestart(history, CPX_RESTART_SNAPSHOT);
        cpxHistoryStopRewind(history);
    }
    cpxWorldReportRestore(world);
    cpxHistoryWarn(history);
    return CPX_OK;
}

void cpxSnapshotFree(cpxSnapshot *snapshot) {
    if (!snapshot || cpxWorldIsInCallback(snapshot->world, __func__)) return;
    Album *album = albumOf(snapshot->world);
    cpxSnapshot *last = album->snapshots.items[--album->snapshots.count];
    last->slot = snapshot->slot;
    album->snapshots.items[last->slot] = last;
    lapse(snapshot);
    cpxFree(snapshot);
}

cpxFrame cpxSnapshotGetFrame(const cpxSnapshot *snapshot) {
    return CPX_MISSING(snapshot) ? -1 : snapshot->frame;
}
