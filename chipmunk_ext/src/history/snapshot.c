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
    uint32_t slot; ///< In its world's set.
    bool hasLapsed;
};

/// Lets go of all that it holds. It can then only be freed.
static void lapse(cpxSnapshot *snapshot) {
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        cpxLedgerDrop(&snapshot->world->ledger, snapshot->saved.items[i].entry, CPX_PLACE_IN_PLAY);
    }
    cpxFree(snapshot->motion.items);
    cpxFree(snapshot->images.items);
    cpxFree(snapshot->saved.items);
    *snapshot =
        (cpxSnapshot){snapshot->world, snapshot->frame, .slot = snapshot->slot, .hasLapsed = true};
}

void cpxLapseSnapshots(cpxWorld *world) {
    for (size_t i = 0; i < world->snapshots.count; i++) lapse(world->snapshots.items[i]);
}

void cpxFreeSnapshots(cpxWorld *world) {
    for (size_t i = 0; i < world->snapshots.count; i++) cpxFree(world->snapshots.items[i]);
    cpxFree(world->snapshots.items);
}

static cpxStatus capture(cpxSnapshot *snapshot) {
    cpxWorld *world = snapshot->world;
    if (!cpxCatchUp(world) || !CPX_RESERVE(world->snapshots, world->snapshots.count + 1))
        return CPX_ERROR_MEMORY;
    const cpxEntries *entries = &world->ledger.entries;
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
    const cpxStatus status = cpxFrameCapture(world->tracker, &snapshot->motion);
    if (status == CPX_OK) CPX_ENLIST(world->snapshots, snapshot, slot);
    return status;
}

cpxSnapshot *cpxSnapshotNew(cpxWorld *world) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseInCallback(world, __func__)) return NULL;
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
        cpxFail(status, __func__, "%s", cpxTrackerWhyUnsupported(world->tracker));
    return NULL;
}

/// Every entry goes back to its saved image, and one that the snapshot lacks ceases to exist.
static void addTargets(const cpxSnapshot *snapshot, cpxLedger *ledger) {
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        const Saved *saved = &snapshot->saved.items[i];
        cpxLedgerAddTarget(ledger, saved->entry, snapshot->images.items + saved->offset,
                           saved->size, saved->place);
    }
    for (size_t i = 0; i < ledger->entries.count; i++) {
        if (ledger->entries.items[i])
            cpxLedgerAddTarget(ledger, ledger->entries.items[i], NULL, 0, CPX_PLACE_NONE);
    }
}

cpxStatus cpxSnapshotRestore(cpxSnapshot *snapshot) {
    if (CPX_REFUSE_NULL(snapshot)) return CPX_ERROR_ARGUMENT;
    cpxWorld *world = snapshot->world;
    if (cpxRefuseInCallback(world, __func__) || cpxRefuseInSession(world, __func__))
        return CPX_ERROR_STATE;
    if (!snapshot->hasLapsed && !cpxCatchUpSilently(world)) return cpxFailMemory(__func__);
    if (snapshot->hasLapsed) {
        cpxHistoryWarn(cpxWorldGetHistory(world));
        return cpxFail(
            CPX_ERROR_STATE, __func__,
            "the snapshot lapsed in a load, or when an object left by cpSpaceRemove* alone; take a "
            "new one, and use cpxWorldDestroy* or cpxWorldRemove* instead");
    }
    if (!cpxLedgerBeginRestore(&world->ledger)) return cpxFailMemory(__func__);
    addTargets(snapshot, &world->ledger);
    if (!cpxRestore(world, (cpxFrameData){&snapshot->motion, NULL}, snapshot->frame))
        return cpxFailMemory(__func__);
    cpxClockJump(&world->clock);
    world->breakCount++;
    cpxHistory *history = cpxWorldGetHistory(world);
    if (history) {
        cpxHistoryRestart(history, CPX_RESTART_SNAPSHOT);
        cpxHistoryStopRewind(history);
    }
    cpxEndRestore(world, &world->reporter);
    cpxHistoryWarn(history);
    return CPX_OK;
}

void cpxSnapshotFree(cpxSnapshot *snapshot) {
    if (!snapshot || cpxRefuseInCallback(snapshot->world, __func__)) return;
    CPX_DELIST(snapshot->world->snapshots, snapshot, slot);
    lapse(snapshot);
    cpxFree(snapshot);
}

cpxFrame cpxSnapshotGetFrame(const cpxSnapshot *snapshot) {
    return CPX_REFUSE_NULL(snapshot) ? -1 : snapshot->frame;
}
