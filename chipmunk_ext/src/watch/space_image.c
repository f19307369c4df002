// The ledger entries of the space itself: its settings, and the order of each of its arrays.
#include "internal.h"

static bool saveSettings(const cpxEntry *entry, cpxBytes *images) {
    const cpxWatch *watch = entry->object;
    uint8_t image[sizeof watch->serials + sizeof *watch->space], *end = image;
    CPX_PUT(end, watch->serials);
    end = cpxSaveFields(CPX_FIELDS(cpxSpaceSettings), watch->space, end);
    return cpxBytesAppendPadded(images, image, (size_t)(end - image));
}

static cpxLook lookAtSettings(const cpxEntry *entry) {
    const cpxWatch *watch = entry->object;
    const uint8_t *fields = (const uint8_t *)entry->image + sizeof watch->serials;
    const uint64_t difference =
        cpxDiffer(&watch->serials, entry->image, sizeof watch->serials) |
        cpxFieldsDiffer(CPX_FIELDS(cpxSpaceSettings), watch->space, &fields);
    return difference ? CPX_LOOK_CHANGED : CPX_LOOK_SAME;
}

static void loadSettings(const cpxTarget *target) {
    cpxWatch *watch = target->entry->object;
    const uint8_t *image = target->image;
    CPX_GET(image, watch->serials);
    cpxLoadFields(CPX_FIELDS(cpxSpaceSettings), watch->space, image);
}

static bool saveList(const cpxEntry *entry, cpxBytes *images) {
    const cpArray *array = entry->object;
    const uint64_t count = (uint64_t)array->num;
    return cpxBytesAppendPadded(images, &count, sizeof count) &&
           cpxBytesAppendPadded(images, array->arr, (size_t)count * sizeof(void *));
}

static cpxLook lookAtList(const cpxEntry *entry) {
    const cpArray *array = entry->object;
    const uint64_t *image = entry->image;
    const bool isSame = image[0] == (uint64_t)array->num &&
                        memcmp(image + 1, array->arr, (size_t)array->num * sizeof(void *)) == 0;
    return isSame ? CPX_LOOK_SAME : CPX_LOOK_CHANGED;
}

/// The census says when the static bodies or the sleeping groups have changed.
static cpxLook lookAtRestingList(const cpxEntry *entry) {
    return lookAtList(entry) == CPX_LOOK_SAME ? CPX_LOOK_AT_REST : CPX_LOOK_CHANGED;
}

/// Chipmunk's arrays never shrink, so there is room.
static void loadList(const cpxTarget *target) {
    cpArray *array = target->entry->object;
    const uint64_t *image = target->image;
    array->num = (int)image[0];
    memcpy(array->arr, image + 1, (size_t)array->num * sizeof(void *));
}

static void releaseNothing(cpxEntry *entry) {
    (void)entry;
}

static const cpxEntryClass settingsEntry = {CPX_RANK_LAST, lookAtSettings, saveSettings,
                                            .load = loadSettings, .release = releaseNothing};
static const cpxEntryClass listEntry = {CPX_RANK_LAST, lookAtList, saveList, .load = loadList,
                                        .release = releaseNothing};
static const cpxEntryClass restingListEntry = {CPX_RANK_LAST, lookAtRestingList, saveList,
                                               .load = loadList, .release = releaseNothing};

static bool addEntry(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass, void *object) {
    if (!cpxLedgerAdd(ledger, entry, klass, object, NULL, 0, 0)) return false;
    cpxLedgerPlace(ledger, entry, CPX_PLACE_IN_PLAY);
    return true;
}

bool cpxAddSpaceEntries(cpxWatch *watch) {
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const bool isResting = list == CPX_LIST_STATIC || list == CPX_LIST_GROUPS;
        if (!addEntry(watch->ledger, &watch->lists[list],
                      isResting ? &restingListEntry : &listEntry, cpxSpaceList(watch->space, list)))
            return false;
    }
    return addEntry(watch->ledger, &watch->settings, &settingsEntry, watch);
}
