// Entries, their images and restores. Their release is in release.c.
#include "ledger.h"

#include "../base/assert.h"
#include "../base/bytes.h"

static void nominate(cpxLedger *ledger, cpxEntry *entry) {
    if (entry->candidateSlot || entry->place == CPX_PLACE_IN_PLAY) return;
    CPX_APPEND(ledger->candidates, entry);
    entry->candidateSlot = (uint32_t)ledger->candidates.count;
}

static void unwatch(cpxLedger *ledger, cpxEntry *entry) {
    if (!entry->watchSlot) return;
    cpxEntry *last = ledger->watched.items[--ledger->watched.count];
    ledger->watched.items[entry->watchSlot - 1] = last;
    last->watchSlot = entry->watchSlot;
    entry->watchSlot = 0;
}

bool cpxLedgerAdd(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass, void *object,
                  void *image, size_t size, size_t weight) {
    // Every list gets room for every entry now, so that nothing later can fail.
    const size_t room = ledger->entries.count + 1;
    if (!CPX_RESERVE(ledger->entries, room) || !CPX_RESERVE(ledger->freeIds, room) ||
        !CPX_RESERVE(ledger->watched, room) || !CPX_RESERVE(ledger->candidates, room) ||
        !CPX_RESERVE(ledger->sweeping, room)) {
        return false;
    }
    *entry = (cpxEntry){.klass = klass, .object = object, .image = image};
    entry->size = entry->capacity = (uint32_t)size;
    // With its share of the lists, which may be half as large again as they need to be.
    entry->weight = (uint32_t)(weight + CPX_ALLOCATION_OVERHEAD + 8 * sizeof entry);
    entry->id = ledger->freeIds.count ? ledger->freeIds.items[--ledger->freeIds.count]
                                      : (uint32_t)ledger->entries.count++;
    ledger->entries.items[entry->id] = entry;
    nominate(ledger, entry);
    return true;
}

void cpxLedgerForget(cpxLedger *ledger, cpxEntry *entry) {
    if (entry->candidateSlot) {
        cpxEntry *last = ledger->candidates.items[--ledger->candidates.count];
        ledger->candidates.items[entry->candidateSlot - 1] = last;
        last->candidateSlot = entry->candidateSlot;
        entry->candidateSlot = 0;
    }
    unwatch(ledger, entry);
    ledger->entries.items[entry->id] = NULL;
    CPX_APPEND(ledger->freeIds, entry->id);
    if (entry->ownsImage) cpxFree(entry->image);
}

void cpxLedgerPlace(cpxLedger *ledger, cpxEntry *entry, cpxPlace place) {
    entry->place = (uint8_t)place;
    cpxLedgerTouch(ledger, entry);
    nominate(ledger, entry);
}

void cpxLedgerAbandon(cpxLedger *ledger, cpxEntry *entry) {
    CPX_ASSERT(!entry->ownsImage);
    cpxLedgerPlace(ledger, entry, CPX_PLACE_NONE);
    entry->object = entry->image = NULL;
    entry->size = entry->capacity = 0;
}

void cpxLedgerHold(cpxEntry *entry, cpxPlace place) {
    entry->holds++;
    entry->playHolds += place == CPX_PLACE_IN_PLAY;
}

void cpxLedgerDrop(cpxLedger *ledger, cpxEntry *entry, cpxPlace place) {
    CPX_ASSERT(entry->holds > 0);
    entry->holds--;
    entry->playHolds -= place == CPX_PLACE_IN_PLAY;
    if (!entry->playHolds) nominate(ledger, entry);
}

bool cpxLedgerNeeds(const cpxLedger *ledger, const cpxEntry *entry) {
    return entry->holds || (ledger->anchored && entry->imagePlace != CPX_PLACE_NONE);
}

void cpxLedgerSetAnchored(cpxLedger *ledger, bool anchored) {
    ledger->anchored = anchored;
    for (size_t i = 0; !anchored && i < ledger->watched.count; i++) {
        nominate(ledger, ledger->watched.items[i]);
    }
}

static cpxLook look(const cpxEntry *entry) {
    if (entry->place != entry->imagePlace) return CPX_LOOK_CHANGED;
    if (entry->place == CPX_PLACE_NONE) return CPX_LOOK_AT_REST;
    if (entry->klass->look) return entry->klass->look(entry);
    if (entry->klass->save) return CPX_LOOK_CHANGED;
    return memcmp(entry->object, entry->image, entry->size) == 0 ? CPX_LOOK_AT_REST
                                                                 : CPX_LOOK_CHANGED;
}

cpxEntry *cpxLedgerNextChanged(cpxLedger *ledger, size_t *cursor) {
    while (*cursor < ledger->watched.count) {
        cpxEntry *entry = ledger->watched.items[*cursor];
        const cpxLook result = look(entry);
        if (result == CPX_LOOK_AT_REST) {
            unwatch(ledger, entry);
            continue;
        }
        ++*cursor;
        if (result == CPX_LOOK_CHANGED) return entry;
    }
    return NULL;
}

bool cpxLedgerSave(const cpxEntry *entry, cpxBytes *images) {
    if (entry->klass->save) return entry->klass->save(entry, images);
    return !entry->size || cpxBytesAppendPadded(images, entry->object, entry->size);
}

bool cpxLedgerReserveImage(cpxEntry *entry, size_t size) {
    if (size <= entry->capacity) return true;
    const size_t capacity = cpxPadded(size + size / 4);
    void *image = cpxAllocate(capacity, 1);
    if (!image) return false;
    if (entry->size) memcpy(image, entry->image, entry->size);
    if (entry->ownsImage) cpxFree(entry->image);
    entry->image = image;
    entry->capacity = (uint32_t)capacity;
    entry->ownsImage = true;
    return true;
}

bool cpxLedgerBeginRestore(cpxLedger *ledger) {
    return CPX_RESERVE(ledger->targets, ledger->entries.count);
}

void cpxLedgerAim(cpxLedger *ledger, cpxEntry *entry, const void *image, size_t size,
                  cpxPlace place) {
    cpxLedgerTouch(ledger, entry);
    if (entry->isTarget || !entry->object) return;
    entry->isTarget = true;
    CPX_APPEND(ledger->targets, (cpxTarget){entry, image, size, place, (cpxPlace)entry->place});
}

void cpxLedgerAimAtImages(cpxLedger *ledger) {
    for (size_t i = 0; i < ledger->targets.count; i++) {
        cpxTarget *target = &ledger->targets.items[i];
        target->image = target->entry->image;
        target->size = target->entry->size;
        target->place = (cpxPlace)target->entry->imagePlace;
    }
}

bool cpxLedgerPrepare(cpxLedger *ledger) {
    // What came and went between the two frames is of no interest.
    size_t kept = 0;
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxTarget target = ledger->targets.items[i];
        target.entry->isTarget = false;
        if (target.place != CPX_PLACE_NONE || target.formerPlace != CPX_PLACE_NONE) {
            ledger->targets.items[kept++] = target;
        }
    }
    ledger->targets.count = kept;
    for (size_t i = 0; i < kept; i++) {
        const cpxTarget *target = &ledger->targets.items[i];
        if (target->entry->klass->prepare && !target->entry->klass->prepare(target)) return false;
    }
    return true;
}

void cpxLedgerRestore(cpxLedger *ledger) {
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxTarget *target = &ledger->targets.items[i];
        if (target->entry->klass->unload) target->entry->klass->unload(target);
    }
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxTarget *target = &ledger->targets.items[i];
        cpxEntry *entry = target->entry;
        cpxLedgerPlace(ledger, entry, target->place);
        if (!entry->klass->save && target->place != CPX_PLACE_NONE && target->size) {
            memcpy(entry->object, target->image, target->size);
        }
        if (entry->klass->load) entry->klass->load(target);
    }
}

void cpxLedgerEndRestore(cpxLedger *ledger, const cpxReporter *reporter) {
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxTarget *target = &ledger->targets.items[i];
        target->entry->isTarget = false;
        const bool inPlay = target->place == CPX_PLACE_IN_PLAY;
        if (!reporter || !reporter->func || !target->entry->klass->describe) continue;
        if (inPlay == (target->formerPlace == CPX_PLACE_IN_PLAY)) continue;
        const cpxObject object = target->entry->klass->describe(target->entry);
        if (object.kind == CPX_OBJECT_NONE || object.kind == CPX_OBJECT_TIMER) continue;
        reporter->func(reporter->world, inPlay ? CPX_OBJECT_RETURNED : CPX_OBJECT_LEFT, object,
                       reporter->data);
    }
    ledger->targets.count = 0;
}
