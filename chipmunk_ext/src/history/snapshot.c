// A snapshot is an exact frame with a whole image of every entry, where the history has
// differences.
#include "history.h"

#include "../world/timeline.h"

#include <chipmunk_ext/snapshot.h>

typedef struct Saved {
    cpxEntry *entry;
    size_t offset, size;
    cpxPlace place;
    cpxStandIn *standIn; ///< Held, if a load has since moved the image's user data there.
    void *formerData;    ///< While such a one is restored: the object's until then.
} Saved;

struct cpxSnapshot {
    cpxWorld *world;
    cpxFrame frame;
    uint64_t key; ///< By which a replay knows where it was taken.
    cpxBytes motion, images;
    CPX_ARRAY(Saved) saved; ///< In order of their entries' ids.
    uint32_t slot;          ///< In its world's set.
    /// In a group of worlds, the game's snapshot owns a list of the others'. They lapse together.
    cpxSnapshot *owner, *next;
    bool hasLapsed;
    bool isWaitingToBeFreed;
};

/// Lets go of all that it holds. It can then only be freed.
static void lapse(cpxSnapshot *snapshot) {
    for (cpxSnapshot *other = snapshot->owner ? NULL : snapshot->next, *next = NULL; other;
         other = next) {
        next = other->next;
        cpxDiscardSnapshot(other);
    }
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        const Saved *saved = &snapshot->saved.items[i];
        cpxLedgerDrop(&snapshot->world->ledger, saved->entry, CPX_PLACE_IN_PLAY);
        if (saved->standIn)
            cpxLedgerDrop(&snapshot->world->ledger, &saved->standIn->entry, CPX_PLACE_NONE);
    }
    cpxFree(snapshot->motion.items);
    cpxFree(snapshot->images.items);
    cpxFree(snapshot->saved.items);
    *snapshot =
        (cpxSnapshot){snapshot->world, snapshot->frame, .slot = snapshot->slot, .hasLapsed = true,
                      .isWaitingToBeFreed = snapshot->isWaitingToBeFreed};
}

void cpxLapseSnapshots(cpxWorld *world) {
    for (size_t i = world->snapshots.count; i-- > 0;) {
        cpxSnapshot *snapshot = world->snapshots.items[i];
        lapse(snapshot->owner ? snapshot->owner : snapshot);
    }
}

void cpxFreeSnapshots(cpxWorld *world) {
    for (size_t i = 0; i < world->snapshots.count; i++) cpxFree(world->snapshots.items[i]);
    cpxFree(world->snapshots.items);
}

bool cpxSnapshotsMention(const cpxWorld *world, const void *value) {
    const uint32_t low = (uint32_t)(uintptr_t)value;
    for (size_t i = 0; i < world->snapshots.count; i++) {
        const cpxBytes *images = &world->snapshots.items[i]->images;
        for (size_t at = 0; at + sizeof low <= images->count; at += sizeof low) {
            if (memcmp(images->items + at, &low, sizeof low) == 0) return true;
        }
    }
    return false;
}

/// Most images are as large as they were last. False if memory ran out.
static bool makeRoomForEntries(cpxSnapshot *snapshot, const cpxEntries *entries) {
    size_t count = 0, size = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const cpxEntry *entry = entries->items[i];
        if (!entry || entry->place == CPX_PLACE_NONE) continue;
        count++;
        size += entry->size;
    }
    return CPX_RESERVE(snapshot->saved, count) && CPX_RESERVE(snapshot->images, size + size / 8);
}

static cpxStatus capture(cpxSnapshot *snapshot) {
    cpxWorld *world = snapshot->world;
    if (!cpxCatchUp(world) || !CPX_RESERVE(world->snapshots, world->snapshots.count + 1))
        return CPX_ERROR_MEMORY;
    const cpxEntries *entries = &world->ledger.entries;
    if (!makeRoomForEntries(snapshot, entries)) return CPX_ERROR_MEMORY;
    for (size_t i = 0; i < entries->count; i++) {
        cpxEntry *entry = entries->items[i];
        if (!entry || entry->place == CPX_PLACE_NONE) continue;
        const size_t offset = snapshot->images.count;
        if (!cpxLedgerCapture(entry, &snapshot->images)) return CPX_ERROR_MEMORY;
        const Saved saved = {entry, offset, snapshot->images.count - offset,
                             .place = (cpxPlace)entry->place};
        if (!CPX_PUSH(snapshot->saved, saved)) return CPX_ERROR_MEMORY;
        // As if in play, so that even the game's own removed objects wait for the snapshot.
        cpxLedgerHold(entry, CPX_PLACE_IN_PLAY);
    }
    const cpxStatus status = cpxFrameCapture(world->tracker, &snapshot->motion);
    if (status == CPX_OK) CPX_ENLIST(world->snapshots, snapshot, slot);
    return status;
}

static cpxStatus takeOne(cpxWorld *world, cpxSnapshot **snapshot) {
    cpxSnapshot *taken = cpxAllocate(1, sizeof *taken);
    if (!taken) return CPX_ERROR_MEMORY;
    *taken = (cpxSnapshot){.world = world, .frame = cpxWorldGetFrame(world)};
    const cpxStatus status = capture(taken);
    if (status == CPX_OK) {
        *snapshot = taken;
    } else {
        lapse(taken);
        cpxFree(taken);
    }
    return status;
}

cpxStatus cpxTakeSnapshot(cpxWorld *world, cpxSnapshot **snapshot) {
    // A catch-up may lapse snapshots, so all come first.
    const cpxGroup *group = world->group;
    for (size_t i = 0; group && i < group->worlds.count; i++) {
        if (!cpxCatchUp(group->worlds.items[i])) return CPX_ERROR_MEMORY;
    }
    cpxSnapshot *owner = NULL;
    cpxStatus status = takeOne(world, &owner);
    for (size_t i = 0; group && i < group->worlds.count && status == CPX_OK; i++) {
        cpxSnapshot *other = NULL;
        if (group->worlds.items[i] != world) status = takeOne(group->worlds.items[i], &other);
        if (!other) continue;
        other->owner = owner;
        other->next = owner->next;
        owner->next = other;
    }
    if (status == CPX_OK) {
        *snapshot = owner;
    } else {
        cpxDiscardSnapshot(owner);
    }
    return status;
}

cpxSnapshot *cpxSnapshotNew(cpxWorld *world) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseInCallback(world, __func__)) return NULL;
    cpxSnapshot *snapshot = NULL;
    const cpxStatus status = cpxTakeSnapshot(world, &snapshot);
    cpxHistoryWarn(cpxWorldGetHistory(world));
    if (status == CPX_ERROR_MEMORY) cpxFailMemory(__func__);
    if (status == CPX_ERROR_UNSUPPORTED)
        cpxFail(status, __func__, "%s", cpxTrackerWhyUnsupported(world->tracker));
    if (!snapshot) return NULL;
    snapshot->key = cpxSnapshotKey(world);
    cpxTimelineMark(world, snapshot->key);
    return snapshot;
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

void cpxSnapshotsSwapData(cpxWorld *world, const cpxEntry *entry, cpxStandIn *standIn) {
    for (size_t i = 0; i < world->snapshots.count; i++) {
        cpxSnapshot *snapshot = world->snapshots.items[i];
        size_t at;
        CPX_BISECT(at, snapshot->saved.count, snapshot->saved.items[at].entry->id < entry->id);
        if (at == snapshot->saved.count || snapshot->saved.items[at].entry != entry) continue;
        Saved *saved = &snapshot->saved.items[at];
        if (!saved->standIn) {
            saved->standIn = standIn;
            cpxLedgerHold(&standIn->entry, CPX_PLACE_NONE);
        } else if (saved->standIn == standIn) {
            saved->standIn = NULL;
            cpxLedgerDrop(&world->ledger, &standIn->entry, CPX_PLACE_NONE);
        }
    }
}

static void *userDataOf(const cpxEntry *entry) {
    return entry->klass->describe(entry).userData;
}

/// False if memory ran out, and nothing has changed. If true, cpxEndRestore must follow.
static bool restoreSnapshot(cpxSnapshot *snapshot) {
    cpxWorld *world = snapshot->world;
    if (!cpxLedgerBeginRestore(&world->ledger)) return false;
    addTargets(snapshot, &world->ledger);
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        Saved *saved = &snapshot->saved.items[i];
        if (saved->standIn) saved->formerData = userDataOf(saved->entry);
    }
    if (!cpxRestore(world, (cpxFrameData){&snapshot->motion, NULL}, snapshot->frame)) return false;
    // An object that gets its data back from a stand-in leaves there what the load gave it.
    for (size_t i = 0; i < snapshot->saved.count; i++) {
        const Saved *saved = &snapshot->saved.items[i];
        if (!saved->standIn) continue;
        saved->standIn->object.userData =
            saved->formerData == userDataOf(saved->entry) ? NULL : saved->formerData;
        cpxSnapshotsSwapData(world, saved->entry, saved->standIn);
    }
    return true;
}

/// False if memory ran out.
static bool restoreOthers(const cpxSnapshot *snapshot, bool tellsGame) {
    for (cpxSnapshot *other = snapshot->next; other; other = other->next) {
        if (!restoreSnapshot(other)) return false;
        cpxEndRestore(other->world, tellsGame ? &other->world->reporter : NULL);
    }
    return true;
}

bool cpxUndoSince(cpxSnapshot *snapshot) {
    cpxWorld *world = snapshot->world;
    if (!cpxCatchUpSilently(world) || snapshot->hasLapsed || !restoreOthers(snapshot, false))
        return false;
    // Neither the picture nor a replay's recorder is to see a jump.
    const cpxFrame frame = world->frame;
    const uint64_t restoreCount = world->restoreCount;
    world->frame = snapshot->frame;
    if (!restoreSnapshot(snapshot)) {
        world->frame = frame;
        return false;
    }
    world->restoreCount = restoreCount;
    cpxEndRestore(world, NULL);
    return true;
}

cpxStatus cpxSnapshotRestore(cpxSnapshot *snapshot) {
    if (CPX_REFUSE_NULL(snapshot)) return CPX_ERROR_ARGUMENT;
    cpxWorld *world = snapshot->world;
    if (cpxRefuseInCallback(world, __func__) || cpxRefuseInSession(world, __func__))
        return CPX_ERROR_STATE;
    if (!snapshot->hasLapsed && !cpxCatchUpSilently(world)) return cpxFailMemory(__func__);
    if (snapshot->hasLapsed) {
        cpxHistoryWarn(cpxWorldGetHistory(world));
        return cpxFail(CPX_ERROR_STATE, __func__, "the snapshot lapsed, so take a new one: %s",
                       cpxTrackerWhyLost(world->tracker));
    }
    const cpxFrame left = world->frame;
    if (!restoreOthers(snapshot, true) || !restoreSnapshot(snapshot))
        return cpxFailMemory(__func__);
    cpxTimelineJump(world, snapshot->key, left);
    cpxClockJump(&world->clock);
    world->breakCount++;
    cpxHistory *history = cpxWorldGetHistory(world);
    if (history) {
        cpxHistoryRestart(history, CPX_RESTART_SNAPSHOT);
        cpxHistoryStopRewind(history);
    }
    cpxTellGroup(world, CPX_WORLD_JUMPED);
    cpxEndRestore(world, &world->reporter);
    cpxHistoryWarn(history);
    return CPX_OK;
}

void cpxDiscardSnapshot(cpxSnapshot *snapshot) {
    if (!snapshot) return;
    CPX_DELIST(snapshot->world->snapshots, snapshot, slot);
    lapse(snapshot);
    cpxFree(snapshot);
}

void cpxSnapshotFree(cpxSnapshot *snapshot) {
    if (!snapshot) return;
    if (cpxIsInCallback(snapshot->world)) {
        snapshot->isWaitingToBeFreed = true;
        snapshot->world->waitingFrees |= CPX_FREE_SNAPSHOTS;
    } else {
        cpxDiscardSnapshot(snapshot);
    }
}

void cpxFreeWaitingSnapshots(cpxWorld *world) {
    world->waitingFrees &= ~(unsigned)CPX_FREE_SNAPSHOTS;
    for (size_t i = world->snapshots.count; i-- > 0;) {
        if (world->snapshots.items[i]->isWaitingToBeFreed)
            cpxSnapshotFree(world->snapshots.items[i]);
    }
}

cpxFrame cpxSnapshotGetFrame(const cpxSnapshot *snapshot) {
    return CPX_REFUSE_NULL(snapshot) ? -1 : snapshot->frame;
}
