// The space's lists and settings. Each record remembers where its object was last seen, so that the
// world can take it out, or wake it, without a search.
#include "internal.h"

cpArray *cpxSpaceList(const cpSpace *space, cpxList list) {
    CPX_ASSERT(list < CPX_LIST_COUNT);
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

/// A scan passes over the slots where a resting list agrees with its copy. So the copy must
/// forget a record that has moved, lest it come back to the same slot unnoticed.
static void eraseFromCopy(cpxTracked *tracked) {
    cpxListCopy *copy = &tracked->tracker->listCopies[tracked->list];
    const size_t slot = (size_t)tracked->slot;
    if (slot >= copy->objects.count || copy->objects.items[slot] != tracked->entry.object) return;
    copy->objects.items[slot] = NULL;
    if (tracked->list == CPX_LIST_STATIC) cpxMarkForScan(tracked);
}

void cpxNoteWhereSeen(cpxTracked *tracked, cpxList list, size_t slot) {
    const bool wasResting = tracked->list == CPX_LIST_STATIC || tracked->list == CPX_LIST_GROUPS;
    if (wasResting && (tracked->list != list || tracked->slot != (int)slot)) eraseFromCopy(tracked);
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
    CPX_ASSERT(slot >= 0);
    cpxWakeGroup(physics, slot);
    noteMove(tracker, CPX_LIST_GROUPS, slot);
}

void cpxWake(cpxTracker *tracker, cpBody *body) {
    if (body->sleeping.root && body->sleeping.root->space == tracker->space &&
        !tracker->physics.pairs.isOutOfSync)
        cpxWakeGroupOf(&tracker->physics, body);
    cpBodyActivate(body);
}

// The ledger entries of the space itself: its settings, and the order of each of its arrays.

static bool captureSettings(const cpxEntry *entry, cpxBytes *images) {
    const cpxTracker *tracker = entry->object;
    uint8_t image[sizeof tracker->serials + sizeof *tracker->space], *end = image;
    CPX_PUT(end, tracker->serials);
    end = cpxSaveFields(CPX_FIELDS(cpxSpaceSettings), tracker->space, end);
    return cpxBytesAppendPadded(images, image, (size_t)(end - image));
}

static cpxComparison compareSettings(const cpxEntry *entry) {
    const cpxTracker *tracker = entry->object;
    const uint8_t *fields = (const uint8_t *)entry->image + sizeof tracker->serials;
    const uint64_t difference =
        cpxDiffer(&tracker->serials, entry->image, sizeof tracker->serials) |
        cpxFieldsDiffer(CPX_FIELDS(cpxSpaceSettings), tracker->space, &fields);
    return difference ? CPX_CHANGED : CPX_SAME_FOR_NOW;
}

static void applySettings(const cpxTarget *target) {
    cpxTracker *tracker = target->entry->object;
    const uint8_t *image = target->image;
    CPX_GET(image, tracker->serials);
    cpxLoadFields(CPX_FIELDS(cpxSpaceSettings), tracker->space, image);
}

static bool captureList(const cpxEntry *entry, cpxBytes *images) {
    const cpArray *array = entry->object;
    const uint64_t count = (uint64_t)array->num;
    return cpxBytesAppendPadded(images, &count, sizeof count) &&
           cpxBytesAppendPadded(images, array->arr, (size_t)count * sizeof(void *));
}

static cpxComparison compareList(const cpxEntry *entry) {
    const cpArray *array = entry->object;
    const uint64_t *image = entry->image;
    const bool isSame = image[0] == (uint64_t)array->num &&
                        memcmp(image + 1, array->arr, (size_t)array->num * sizeof(void *)) == 0;
    return isSame ? CPX_SAME_FOR_NOW : CPX_CHANGED;
}

/// The scan says when the static bodies or the sleeping groups have changed.
static cpxComparison compareRestingList(const cpxEntry *entry) {
    return compareList(entry) == CPX_SAME_FOR_NOW ? CPX_SAME_UNTIL_MARKED : CPX_CHANGED;
}

/// Chipmunk's arrays never shrink, so there is room.
static void applyList(const cpxTarget *target) {
    cpArray *array = target->entry->object;
    const uint64_t *image = target->image;
    CPX_ASSERT(image[0] <= (uint64_t)array->max);
    array->num = (int)image[0];
    memcpy(array->arr, image + 1, (size_t)array->num * sizeof(void *));
}

static const cpxEntryClass settingsEntry = {CPX_RANK_LAST, compareSettings, captureSettings,
                                            .apply = applySettings};
static const cpxEntryClass listEntry = {CPX_RANK_LAST, compareList, captureList,
                                        .apply = applyList};
static const cpxEntryClass restingListEntry = {CPX_RANK_LAST, compareRestingList, captureList,
                                               .apply = applyList};

bool cpxAddSpaceEntries(cpxTracker *tracker) {
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const bool isResting = list == CPX_LIST_STATIC || list == CPX_LIST_GROUPS;
        if (!cpxLedgerAddPermanent(tracker->ledger, &tracker->lists[list],
                                   isResting ? &restingListEntry : &listEntry,
                                   cpxSpaceList(tracker->space, list)))
            return false;
    }
    return cpxLedgerAddPermanent(tracker->ledger, &tracker->settings, &settingsEntry, tracker);
}
