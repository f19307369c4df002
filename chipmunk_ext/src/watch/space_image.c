// The ledger entries of the space itself: its settings, and the order of each of its arrays.
#include "internal.h"

enum { SETTINGS_BYTES = offsetof(cpSpace, stamp) };

/// The stamp is left out. The ring of contacts needs it never to fall, so arbiters' ages are
/// restored instead.
typedef struct Settings {
    uint8_t settings[SETTINGS_BYTES];
    cpFloat lastStep;
    cpHashValue nextShapeId;
} Settings;

static void makeSettings(const cpSpace *space, Settings *image) {
    memset(image, 0, sizeof *image);
    memcpy(image->settings, space, SETTINGS_BYTES);
    image->lastStep = space->curr_dt;
    image->nextShapeId = space->shapeIDCounter;
}

static bool saveSettings(const cpxEntry *entry, cpxBytes *images) {
    Settings image;
    makeSettings(entry->object, &image);
    return cpxBytesAppendPadded(images, &image, sizeof image);
}

static cpxLook lookAtSettings(const cpxEntry *entry) {
    Settings image;
    makeSettings(entry->object, &image);
    return cpxDiffer(&image, entry->image, sizeof image) ? CPX_LOOK_CHANGED : CPX_LOOK_SAME;
}

static void loadSettings(const cpxTarget *target) {
    cpSpace *space = target->entry->object;
    const Settings *image = target->image;
    memcpy(space, image->settings, SETTINGS_BYTES);
    space->curr_dt = image->lastStep;
    space->shapeIDCounter = image->nextShapeId;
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

static bool addEntry(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass, void *object) {
    if (!cpxLedgerAdd(ledger, entry, klass, object, NULL, 0, 0)) return false;
    cpxLedgerPlace(ledger, entry, CPX_PLACE_IN_PLAY);
    return true;
}

bool cpxAddSpaceEntries(cpxWatch *watch) {
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        if (!addEntry(watch->ledger, &watch->lists[list], &listEntry,
                      cpxSpaceList(watch->space, list)))
            return false;
    }
    return addEntry(watch->ledger, &watch->settings, &settingsEntry, watch->space);
}
