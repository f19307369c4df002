// The end of a record: released with its object, or lost when that left behind the world's back.
#include "internal.h"

static void unmap(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    if (tracked->entry.place != CPX_PLACE_NONE) cpxSetPlace(tracked, CPX_PLACE_NONE);
    cpxNoteWhereSeen(tracked, CPX_LIST_COUNT, 0);
    cpxMapRemove(&tracker->records, (uintptr_t)tracked->entry.object);
    tracker->counts[tracked->kind]--;
    tracker->rostersAreStale |= tracked->kind != CPX_OBJECT_SHAPE;
    tracked->entry.object = NULL;
}

void cpxLose(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    if (cpxLedgerNeeds(tracker->ledger, &tracked->entry)) tracker->lostHistory = true;
    // Shapes and sleeping joints may have stayed behind on a body that is now a rogue.
    if (tracked->kind == CPX_OBJECT_BODY &&
        (tracked->as.body.shapeCount || tracked->anchorsSleepers))
        tracker->needsFullScan = true;
    cpxSetPlace(tracked, CPX_PLACE_NONE);
    unmap(tracked);
}

bool cpxTrackerForgetLost(cpxTracker *tracker) {
    const cpxRecords *missing = &tracker->sets[CPX_SET_MISSING];
    while (missing->count) cpxLose(missing->items[missing->count - 1]);
    const bool lostHistory = tracker->lostHistory;
    tracker->lostHistory = false;
    return lostHistory;
}

cpxObject cpxTrackedDescribe(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const bool isStranger = !tracked->isOwned && !tracked->wasAdded;
    if (!entry->object || tracked->isPart || isStranger) return (cpxObject){0};
    cpxObject object = cpxDescribeObject((cpxObjectKind)tracked->kind, entry->object);
    object.isGameOwned = !tracked->isOwned;
    return object;
}

bool cpxTrackedIsBorrowed(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    return entry->object && !tracked->isOwned && !tracked->queued && !tracked->isRogue &&
           !tracked->isPinned;
}

void cpxTrackedGiveUp(cpxEntry *entry) {
    cpxTracked *tracked = (cpxTracked *)entry;
    tracked->isDestroyed = true;
    if (tracked->isOwned || !entry->object) return;
    // A rogue may be gone by now, and was never tagged.
    if (tracked->wasAdded)
        cpxSetTag(tracked->tracker, (cpxObjectKind)tracked->kind, entry->object, CPX_TAG_NONE);
    unmap(tracked);
}

void cpxTrackedRelease(cpxEntry *entry) {
    cpxTracked *tracked = (cpxTracked *)entry;
    void *object = entry->object;
    if (object) {
        // malloc may hand the block to the game's next object, and Chipmunk's Init keeps padding.
        cpxSetTag(tracked->tracker, (cpxObjectKind)tracked->kind, object, CPX_TAG_NONE);
        unmap(tracked);
        if (tracked->kind == CPX_OBJECT_BODY) cpBodyFree(object);
        if (tracked->kind == CPX_OBJECT_SHAPE) cpShapeFree(object);
        if (tracked->kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(object);
    }
    cpxFree(tracked);
}
