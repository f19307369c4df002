// The ledger entries of the space itself: its settings, and the order of each of its arrays.
#include "internal.h"

static bool saveSettings(const cpxEntry *entry, cpxBytes *images) {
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

static void loadSettings(const cpxTarget *target) {
    cpxTracker *tracker = target->entry->object;
    const uint8_t *image = target->image;
    CPX_GET(image, tracker->serials);
    cpxLoadFields(CPX_FIELDS(cpxSpaceSettings), tracker->space, image);
}

static bool saveList(const cpxEntry *entry, cpxBytes *images) {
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
static void loadList(const cpxTarget *target) {
    cpArray *array = target->entry->object;
    const uint64_t *image = target->image;
    array->num = (int)image[0];
    memcpy(array->arr, image + 1, (size_t)array->num * sizeof(void *));
}

static const cpxEntryClass settingsEntry = {CPX_RANK_LAST, compareSettings, saveSettings,
                                            .load = loadSettings};
static const cpxEntryClass listEntry = {CPX_RANK_LAST, compareList, saveList, .load = loadList};
static const cpxEntryClass restingListEntry = {CPX_RANK_LAST, compareRestingList, saveList,
                                               .load = loadList};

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
