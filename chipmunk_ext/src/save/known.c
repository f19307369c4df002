// Which of the world's objects a save is of, so that a load can keep them.
//
// Equal worlds give equal bytes, so a save cannot say who made it, and an id is not enough either:
// after a rewind another object may get the same one. So the world numbers the saves that it makes
// or loads, finds them again by checksum, and notes each object's id in each. An id seldom changes,
// so one note covers a run of saves, and it goes when its object does.
#include "internal.h"

typedef struct Note {
    uint64_t id;
    size_t firstSave, lastSave;
    uint32_t entry; ///< Its object's index in the ledger.
} Note;

struct cpxKnownSaves {
    cpxMap numbers; ///< By checksum. They start at 1.
    size_t lastNumber;
    CPX_ARRAY(Note) notes;
};

void cpxKnownSavesFree(cpxKnownSaves *known) {
    if (!known) return;
    cpxMapFree(&known->numbers);
    cpxFree(known->notes.items);
    cpxFree(known);
}

/// NULL if its object has been released. A later entry at the same index has no `noteSlot` yet.
static cpxEntry *entryOf(const cpxWorld *world, const Note *note) {
    cpxEntry *entry = world->ledger.entries.items[note->entry];
    return entry && entry->noteSlot && entry->object ? entry : NULL;
}

static void dropOldNotes(const cpxWorld *world) {
    cpxKnownSaves *known = world->knownSaves;
    uint32_t count = 0;
    for (size_t i = 0; i < known->notes.count; i++) {
        cpxEntry *entry = entryOf(world, &known->notes.items[i]);
        if (!entry) continue;
        known->notes.items[count] = known->notes.items[i];
        entry->noteSlot = ++count;
    }
    known->notes.count = count;
}

bool cpxBeginNotingSave(cpxWorld *world, uint64_t checksum) {
    if (!world->knownSaves) world->knownSaves = cpxAllocate(1, sizeof *world->knownSaves);
    cpxKnownSaves *known = world->knownSaves;
    if (!known) return false;
    dropOldNotes(world);
    if (!cpxMapReserve(&known->numbers, known->numbers.count + 1) ||
        !CPX_RESERVE(known->notes, known->notes.count + world->ledger.entries.count))
        return false;
    cpxMapRemove(&known->numbers, checksum);
    cpxMapPutNumber(&known->numbers, checksum, ++known->lastNumber);
    return true;
}

void cpxNoteSavedEntry(cpxWorld *world, cpxEntry *entry, uint64_t id) {
    cpxKnownSaves *known = world->knownSaves;
    const size_t save = known->lastNumber;
    Note *newest = entry->noteSlot ? &known->notes.items[entry->noteSlot - 1] : NULL;
    CPX_ASSERT(id && (!newest || (newest->entry == entry->id && newest->lastSave < save)));
    if (newest && newest->id == id && newest->lastSave + 1 == save) {
        newest->lastSave = save;
        return;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): cpxBeginNotingSave made room
    CPX_APPEND(known->notes, (Note){id, save, save, entry->id});
    entry->noteSlot = (uint32_t)known->notes.count;
}

bool cpxFindSavedEntries(const cpxWorld *world, uint64_t checksum, cpxMap *byId) {
    const cpxKnownSaves *known = world->knownSaves;
    const size_t save = known ? cpxMapGetNumber(&known->numbers, checksum) : 0;
    for (size_t i = 0; save && i < known->notes.count; i++) {
        const Note *note = &known->notes.items[i];
        cpxEntry *entry = entryOf(world, note);
        if (!entry || save < note->firstSave || save > note->lastSave) continue;
        if (!cpxMapReserve(byId, byId->count + 1)) return false;
        CPX_ASSERT(!cpxMapGet(byId, note->id));
        cpxMapPut(byId, note->id, entry);
    }
    return true;
}
