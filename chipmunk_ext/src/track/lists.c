// The space's lists. Each record remembers where its object was last seen, so that the world can
// take it out, or wake it, without a search.
#include "internal.h"

cpArray *cpxSpaceList(const cpSpace *space, cpxList list) {
    cpArray *const lists[CPX_LIST_COUNT] = {space->dynamicBodies, space->staticBodies,
                                            space->constraints, space->sleepingComponents};
    return lists[list];
}

cpxList cpxListFor(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_CONSTRAINT) return CPX_LIST_JOINTS;
    return cpxIsStatic(object) ? CPX_LIST_STATIC : CPX_LIST_AWAKE;
}

bool cpxIsWhereSeen(const cpxTracked *tracked, cpxList list) {
    const cpArray *array = cpxSpaceList(tracked->tracker->space, list);
    return tracked->list == list && tracked->slot < array->num &&
           array->arr[tracked->slot] == tracked->entry.object;
}

/// A scan passes over the slots where a resting list agrees with its roster. So the roster must
/// forget a record that has moved, lest it come back to the same slot unnoticed.
static void strikeOff(cpxTracked *tracked) {
    cpxRoster *roster = &tracked->tracker->rosters[tracked->list];
    const size_t slot = (size_t)tracked->slot;
    if (slot >= roster->objects.count || roster->objects.items[slot] != tracked->entry.object)
        return;
    roster->objects.items[slot] = NULL;
    if (tracked->list == CPX_LIST_STATIC) cpxMarkForScan(tracked);
}

void cpxNoteWhereSeen(cpxTracked *tracked, cpxList list, size_t slot) {
    const bool wasResting = tracked->list == CPX_LIST_STATIC || tracked->list == CPX_LIST_GROUPS;
    if (wasResting && (tracked->list != list || tracked->slot != (int)slot)) strikeOff(tracked);
    tracked->list = (uint8_t)list;
    tracked->slot = (int)slot;
}

static bool isKnownAt(const cpxTracker *tracker, cpxList list, int slot) {
    const cpxTracked *tracked =
        cpxTrackerFind(tracker, cpxSpaceList(tracker->space, list)->arr[slot]);
    return tracked && tracked->entry.place == CPX_PLACE_IN_PLAY && !tracked->isMissing &&
           tracked->list == list && tracked->slot == slot && cpxIsGenuine(tracked);
}

// Ids go by the order of arrival, whichever object the tracker happens to meet first.
bool cpxNoteArrivals(cpxTracker *tracker, cpxList list) {
    const cpArray *array = cpxSpaceList(tracker->space, list);
    const cpxObjectKind kind = list == CPX_LIST_JOINTS ? CPX_OBJECT_CONSTRAINT : CPX_OBJECT_BODY;
    int slot = array->num;
    while (slot > 0 && !isKnownAt(tracker, list, slot - 1)) slot--;
    for (; slot < array->num; slot++) {
        cpxTracked *tracked = cpxTrackAlone(tracker, kind, array->arr[slot]);
        if (!tracked) return false;
        cpxNoteWhereSeen(tracked, list, (size_t)slot);
    }
    return true;
}

static int locate(const cpxTracker *tracker, cpxList list, const void *object) {
    const cpxTracked *tracked = cpxTrackerFind(tracker, object);
    return cpxListFind(cpxSpaceList(tracker->space, list), object, tracked ? tracked->slot : -1);
}

/// The last in the list has taken the place of one that left.
static void noteMove(const cpxTracker *tracker, cpxList list, int slot) {
    const cpArray *array = cpxSpaceList(tracker->space, list);
    cpxTracked *moved = slot < array->num ? cpxTrackerFind(tracker, array->arr[slot]) : NULL;
    if (moved) cpxNoteWhereSeen(moved, list, (size_t)slot);
}

void cpxTakeFromList(cpxTracker *tracker, cpxList list, const void *object) {
    if (!cpxNoteArrivals(tracker, list)) tracker->needsFullScan = true;
    const int slot = locate(tracker, list, object);
    if (slot < 0) return;
    cpxListRemove(cpxSpaceList(tracker->space, list), slot);
    noteMove(tracker, list, slot);
}

void cpxWakeGroupOf(cpxPhysics *physics, const cpBody *sleeper) {
    const cpxTracker *tracker =
        (cpxTracker *)(void *)((char *)physics - offsetof(cpxTracker, physics));
    const int slot = locate(tracker, CPX_LIST_GROUPS, sleeper->sleeping.root);
    cpxWakeGroup(physics, slot);
    noteMove(tracker, CPX_LIST_GROUPS, slot);
}

void cpxWake(cpxTracker *tracker, cpBody *body) {
    if (body->sleeping.root && body->sleeping.root->space == tracker->space &&
        !tracker->physics.pairs.isOutOfSync)
        cpxWakeGroupOf(&tracker->physics, body);
    cpBodyActivate(body);
}
