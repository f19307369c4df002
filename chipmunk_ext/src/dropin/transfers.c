// Objects that pass from one of the game's worlds to another, as a player who is carried into the
// next level, in a way that going back can undo.
//
// Each world keeps its own record, with the frames that it had the object for. Only one record at a
// time is joined to the object, and a restore passes the other by. So just before a seek, the
// object is handed to the world that has it at that frame.
#include "../history/history.h"
#include "dropin.h"

typedef struct Transfer {
    void *object;
    cpxTracked *from, *to; ///< Both are held.
    cpxFrame frame;        ///< The root's first with `to`.
    bool isTrial;          ///< Of a tick that is about to be undone.
} Transfer;

/// In order of frame. The first `doneCount` are in effect.
static CPX_ARRAY(Transfer) transfers;
static size_t doneCount;

/// An object, with all that is joined to it out of the space.
typedef CPX_ARRAY(cpxTracked *) Assembly;

static bool canLeave(const cpxTracked *tracked) {
    const cpxWorld *world = cpxWorldOf(tracked);
    // A level's last frame must not have it in the space, since a seek may restore that.
    const bool isRecorded =
        world->isStepping || (!world->isRetired && tracked->entry.imagePlace != CPX_PLACE_IN_PLAY);
    return isRecorded && tracked->entry.place == CPX_PLACE_REMOVED && !tracked->queued &&
           !tracked->isPart && !tracked->isInPlace && !tracked->nextAtAddress &&
           !cpxIsFreedBody(tracked) &&
           !cpxObjectSpace((cpxObjectKind)tracked->kind, tracked->entry.object);
}

static void countAttachment(void *count, cpxObjectKind kind, void *object) {
    (void)kind, (void)object;
    ++*(size_t *)count;
}

static bool join(Assembly *assembly, cpxMap *joined, cpxTracked *tracked) {
    if (cpxMapGet(joined, (uintptr_t)tracked)) return true;
    if (!canLeave(tracked) || !cpxMapReserve(joined, joined->count + 1)) return false;
    cpxMapPut(joined, (uintptr_t)tracked, tracked);
    return CPX_PUSH(*assembly, tracked);
}

static bool joinNeighbours(Assembly *assembly, cpxMap *joined, const cpxTracked *tracked,
                           const cpxWorld *to) {
    const cpxTracker *tracker = tracked->tracker;
    if (tracked->kind == CPX_OBJECT_BODY) {
        cpBody *body = tracked->entry.object;
        size_t inSpace = 0;
        cpxTrackerEachAttachment(tracker, body, countAttachment, &inSpace);
        for (cpxTracked *next = cpxNextRemoved(tracker, body, NULL); next;
             next = cpxNextRemoved(tracker, body, next)) {
            if (!join(assembly, joined, next)) return false;
        }
        return !inSpace;
    }
    for (int side = 0; side < 2; side++) {
        const cpBody *body = tracked->bodies[side];
        if (!body || cpxTrackerFind(to->tracker, body)) continue;
        cpxTracked *known = cpxTrackerFind(tracker, body);
        if (!known || !join(assembly, joined, known)) return false;
    }
    return true;
}

static void detach(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    if (!tracked->entry.object) return;
    const bool isRetired = cpxWorldOf(tracked)->isRetired;
    cpxTrackerMute(tracker, true);
    if (tracked->kind == CPX_OBJECT_BODY)
        cpxTrackerTakeOutAttachments(tracker, tracked->entry.object, CPX_PLACE_NONE);
    if (tracked->entry.place == CPX_PLACE_IN_PLAY) cpxTrackerRemove(tracked, CPX_PLACE_REMOVED);
    cpxTrackerMute(tracker, isRetired);
    cpxTrackerDetach(tracked);
}

/// If memory runs out the object is left with no record, and the frames that had it go.
static void hand(cpxTracked *from, void *object, cpxWorld *world) {
    cpxTracked *to = cpxTrackerTrack(world->tracker, (cpxObjectKind)from->kind, object);
    if (!to) {
        cpxDropinForgetPast();
        return;
    }
    to->returnsToGame = from->returnsToGame || !from->isOwned;
    to->isOwned = true;
    to->wasAdded = from->wasAdded;
    cpxTrackerRemove(to, CPX_PLACE_REMOVED);
    cpxLedgerHold(&from->entry, CPX_PLACE_REMOVED);
    cpxLedgerHold(&to->entry, CPX_PLACE_REMOVED);
    const bool isTrial = cpxDropin.driver && cpxDropin.driver->stepKind == CPX_STEP_VERIFYING;
    const Transfer transfer = {object, from, to, cpxDropinComingFrame(), isTrial};
    memmove(transfers.items + doneCount + 1, transfers.items + doneCount,
            (transfers.count++ - doneCount) * sizeof transfer);
    transfers.items[doneCount++] = transfer;
}

static bool transfer(cpxTracked *first, cpxWorld *to) {
    Assembly assembly = {0};
    cpxMap joined = {0};
    bool isWhole = join(&assembly, &joined, first);
    for (size_t i = 0; isWhole && i < assembly.count; i++)
        isWhole = joinNeighbours(&assembly, &joined, assembly.items[i], to);
    void **objects = isWhole && CPX_RESERVE(transfers, transfers.count + assembly.count)
                         ? cpxAllocate(assembly.count, sizeof *objects)
                         : NULL;
    if (objects) {
        cpxLapseSnapshots(cpxDropin.root);
        for (size_t i = 0; i < assembly.count; i++) objects[i] = assembly.items[i]->entry.object;
        for (size_t i = 0; i < assembly.count; i++) cpxTrackerDetach(assembly.items[i]);
    }
    // Bodies arrive first, so that what is on them finds their records.
    for (cpxObjectKind kind = CPX_OBJECT_BODY; objects && kind <= CPX_OBJECT_CONSTRAINT; kind++) {
        for (size_t i = 0; i < assembly.count; i++) {
            if (assembly.items[i]->kind == kind) hand(assembly.items[i], objects[i], to);
        }
    }
    const bool isDone = objects != NULL;
    cpxFree(objects);
    cpxFree(assembly.items);
    cpxMapFree(&joined);
    return isDone;
}

bool cpxDropinTransfer(cpxTracked *tracked, const cpSpace *space) {
    // What waits between two levels goes on to the next, even once rewinds stop crossing them.
    const bool crosses = cpxDropinCrossesLevels() || cpxWorldOf(tracked) == cpxDropin.root;
    if (!crosses || !cpxIsInFrames(tracked)) return false;
    cpxWorld *to = cpxDropinWorldFor(space);
    return to && transfer(tracked, to);
}

void cpxDropinTransferLeftovers(cpxWorld *world) {
    const cpxEntries *entries = &world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked && canLeave(tracked)) transfer(tracked, cpxDropin.root);
    }
}

static void drop(size_t first, size_t count) {
    if (!count) return;
    for (size_t i = first; i < first + count; i++) {
        cpxTracked *records[] = {transfers.items[i].from, transfers.items[i].to};
        for (int side = 0; side < 2; side++)
            cpxLedgerDrop(&cpxWorldOf(records[side])->ledger, &records[side]->entry,
                          CPX_PLACE_REMOVED);
    }
    transfers.count -= count;
    memmove(transfers.items + first, transfers.items + first + count,
            (transfers.count - first) * sizeof *transfers.items);
}

static bool redirect(cpxTracked *from, cpxTracked *to, void *object) {
    // It has been destroyed or lost since, and then so have the frames on the other side.
    if (from->entry.object != object) return true;
    detach(from);
    if (cpxTrackerReattach(to, object)) return true;
    cpxDropinForgetPast();
    return false;
}

bool cpxDropinPrepareTransfers(cpxFrame frame) {
    const size_t before = doneCount;
    bool succeeded = true, hasTrials = false;
    while (succeeded && doneCount) {
        const Transfer last = transfers.items[doneCount - 1];
        if (last.frame <= frame && !last.isTrial) break;
        succeeded = redirect(last.to, last.from, last.object);
        doneCount--;
        hasTrials |= last.isTrial;
        if (last.isTrial) drop(doneCount, 1);
    }
    while (succeeded && doneCount < transfers.count && transfers.items[doneCount].frame <= frame) {
        const Transfer next = transfers.items[doneCount++];
        succeeded = redirect(next.from, next.to, next.object);
    }
    if (doneCount != before || hasTrials) cpxLapseSnapshots(cpxDropin.root);
    return succeeded;
}

void cpxDropinDropTransfers(cpxFrame first, cpxFrame present) {
    drop(doneCount, transfers.count - doneCount);
    size_t old = 0;
    while (old < doneCount && transfers.items[old].frame <= first) old++;
    drop(0, old);
    doneCount -= old;
    for (size_t i = doneCount; i-- > 0 && transfers.items[i].frame > present;)
        transfers.items[i].frame = present;
}

bool cpxDropinHasTransfers(const cpxWorld *world) {
    for (size_t i = 0; i < transfers.count; i++) {
        if (transfers.items[i].from->tracker == world->tracker ||
            transfers.items[i].to->tracker == world->tracker)
            return true;
    }
    return false;
}
