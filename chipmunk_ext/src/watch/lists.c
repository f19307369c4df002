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
    const cpArray *array = cpxSpaceList(tracked->watch->space, list);
    return tracked->list == list && tracked->slot < array->num &&
           array->arr[tracked->slot] == tracked->entry.object;
}

/// A census passes over the slots where a resting list agrees with its roster. So the roster must
/// forget a record that has moved, lest it come back to the same slot unnoticed.
static void strikeOff(cpxTracked *tracked) {
    cpxRoster *roster = &tracked->watch->rosters[tracked->list];
    const size_t slot = (size_t)tracked->slot;
    if (slot >= roster->objects.count || roster->objects.items[slot] != tracked->entry.object)
        return;
    roster->objects.items[slot] = NULL;
    if (tracked->list == CPX_LIST_STATIC) cpxStir(tracked);
}

void cpxNoteWhereSeen(cpxTracked *tracked, cpxList list, size_t slot) {
    const bool wasResting = tracked->list == CPX_LIST_STATIC || tracked->list == CPX_LIST_GROUPS;
    if (wasResting && (tracked->list != list || tracked->slot != (int)slot)) strikeOff(tracked);
    tracked->list = (uint8_t)list;
    tracked->slot = (int)slot;
}

static bool isKnownAt(const cpxWatch *watch, cpxList list, int slot) {
    const cpxTracked *tracked = cpxWatchFind(watch, cpxSpaceList(watch->space, list)->arr[slot]);
    return tracked && tracked->entry.place == CPX_PLACE_IN_PLAY && !tracked->isMissing &&
           tracked->list == list && tracked->slot == slot && cpxIsGenuine(tracked);
}

// Ids go by the order of arrival, whichever object the watch happens to meet first.
bool cpxNoteArrivals(cpxWatch *watch, cpxList list) {
    const cpArray *array = cpxSpaceList(watch->space, list);
    const cpxObjectKind kind = list == CPX_LIST_JOINTS ? CPX_OBJECT_CONSTRAINT : CPX_OBJECT_BODY;
    int slot = array->num;
    while (slot > 0 && !isKnownAt(watch, list, slot - 1)) slot--;
    for (; slot < array->num; slot++) {
        cpxTracked *tracked = cpxTrackAlone(watch, kind, array->arr[slot]);
        if (!tracked) return false;
        cpxNoteWhereSeen(tracked, list, (size_t)slot);
    }
    return true;
}

static int locate(const cpxWatch *watch, cpxList list, const void *object) {
    const cpxTracked *tracked = cpxWatchFind(watch, object);
    return cpxListFind(cpxSpaceList(watch->space, list), object, tracked ? tracked->slot : -1);
}

/// The last in the list has taken the place of one that left.
static void noteMove(const cpxWatch *watch, cpxList list, int slot) {
    const cpArray *array = cpxSpaceList(watch->space, list);
    cpxTracked *moved = slot < array->num ? cpxWatchFind(watch, array->arr[slot]) : NULL;
    if (moved) cpxNoteWhereSeen(moved, list, (size_t)slot);
}

void cpxTakeFromList(cpxWatch *watch, cpxList list, const void *object) {
    if (!cpxNoteArrivals(watch, list)) watch->needsFullCensus = true;
    const int slot = locate(watch, list, object);
    if (slot < 0) return;
    cpxListRemove(cpxSpaceList(watch->space, list), slot);
    noteMove(watch, list, slot);
}

void cpxWakeGroupOf(cpxPhysics *physics, const cpBody *sleeper) {
    const cpxWatch *watch = (cpxWatch *)(void *)((char *)physics - offsetof(cpxWatch, physics));
    const int slot = locate(watch, CPX_LIST_GROUPS, sleeper->sleeping.root);
    cpxWakeGroup(physics, slot);
    noteMove(watch, CPX_LIST_GROUPS, slot);
}

void cpxWake(cpxWatch *watch, cpBody *body) {
    if (body->sleeping.root && body->sleeping.root->space == watch->space &&
        !watch->physics.pairs.isForeign)
        cpxWakeGroupOf(&watch->physics, body);
    cpBodyActivate(body);
}
