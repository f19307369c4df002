// The ledger: its entries, their images, restores, and releasing what nothing needs.
#include "ledger.h"

#include "../base/assert.h"
#include "../base/bytes.h"

static void addCandidate(cpxLedger *ledger, cpxEntry *entry) {
    if (entry->candidateSlot || entry->place == CPX_PLACE_IN_PLAY) return;
    CPX_ENLIST(ledger->candidates, entry, candidateSlot);
}

static void markClean(cpxLedger *ledger, cpxEntry *entry) {
    if (entry->dirtySlot) CPX_DELIST(ledger->dirty, entry, dirtySlot);
}

bool cpxLedgerAdd(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass, void *object,
                  void *image, size_t size, size_t weight) {
    CPX_ASSERT(size % 8 == 0);
    // Every list gets room for every entry now, so that nothing later can fail.
    const size_t room = ledger->entries.count + (ledger->freeIds.count == 0);
    if (!CPX_RESERVE(ledger->entries, room) || !CPX_RESERVE(ledger->freeIds, room) ||
        !CPX_RESERVE(ledger->dirty, room) || !CPX_RESERVE(ledger->candidates, room) ||
        !CPX_RESERVE(ledger->sweeping, room) || !CPX_RESERVE(ledger->watched, room) ||
        !CPX_RESERVE(ledger->isWatched, room)) {
        return false;
    }
    if (ledger->isWatched.count < room) CPX_APPEND(ledger->isWatched, false);
    *entry = (cpxEntry){.klass = klass, .object = object, .image = image};
    entry->size = entry->capacity = (uint32_t)size;
    // With its share of the lists, which may be half as large again as they need to be.
    entry->weight = (uint32_t)(weight + CPX_ALLOCATION_OVERHEAD + 8 * sizeof entry);
    entry->id = ledger->freeIds.count ? ledger->freeIds.items[--ledger->freeIds.count]
                                      : (uint32_t)ledger->entries.count++;
    ledger->entries.items[entry->id] = entry;
    addCandidate(ledger, entry);
    return true;
}

bool cpxLedgerAddPermanent(cpxLedger *ledger, cpxEntry *entry, const cpxEntryClass *klass,
                           void *object) {
    if (!cpxLedgerAdd(ledger, entry, klass, object, NULL, 0, 0)) return false;
    cpxLedgerPlace(ledger, entry, CPX_PLACE_IN_PLAY);
    return true;
}

bool cpxLedgerAddPlain(cpxLedger *ledger, cpxEntry *entry, void *state, void *image, size_t size) {
    static const cpxEntryClass plainEntry = {.rank = CPX_RANK_LAST};
    if (!cpxLedgerAdd(ledger, entry, &plainEntry, state, image, size, 0)) return false;
    cpxLedgerPlace(ledger, entry, CPX_PLACE_IN_PLAY);
    return true;
}

bool cpxLedgerSetImmune(cpxLedger *ledger, cpxEntry *entry, bool isImmune) {
    if (entry->immuneSlot && !isImmune) CPX_DELIST(ledger->immune, entry, immuneSlot);
    if (entry->immuneSlot || !isImmune) return true;
    if (!CPX_RESERVE(ledger->immune, ledger->immune.count + 1)) return false;
    CPX_ENLIST(ledger->immune, entry, immuneSlot);
    return true;
}

void cpxLedgerForget(cpxLedger *ledger, cpxEntry *entry) {
    cpxLedgerSetImmune(ledger, entry, false);
    CPX_ASSERT(ledger->entries.items[entry->id] == entry);
    if (entry->candidateSlot) CPX_DELIST(ledger->candidates, entry, candidateSlot);
    markClean(ledger, entry);
    ledger->entries.items[entry->id] = NULL;
    CPX_APPEND(ledger->freeIds, entry->id);
    if (entry->ownsImage) cpxFree(entry->image);
}

void cpxLedgerPlace(cpxLedger *ledger, cpxEntry *entry, cpxPlace place) {
    entry->place = (uint8_t)place;
    cpxLedgerMarkDirty(ledger, entry);
    addCandidate(ledger, entry);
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
    CPX_ASSERT(entry->holds > 0 && (place != CPX_PLACE_IN_PLAY || entry->playHolds > 0));
    entry->holds--;
    entry->playHolds -= place == CPX_PLACE_IN_PLAY;
    if (!entry->playHolds) addCandidate(ledger, entry);
}

bool cpxLedgerNeeds(const cpxLedger *ledger, const cpxEntry *entry) {
    return entry->holds || (ledger->anchored && entry->imagePlace != CPX_PLACE_NONE);
}

void cpxLedgerSetAnchored(cpxLedger *ledger, bool anchored) {
    ledger->anchored = anchored;
    for (size_t i = 0; !anchored && i < ledger->dirty.count; i++) {
        addCandidate(ledger, ledger->dirty.items[i]);
    }
}

static cpxComparison compareEntry(const cpxEntry *entry) {
    if (entry->place != entry->imagePlace) return CPX_CHANGED;
    if (entry->place == CPX_PLACE_NONE) return CPX_SAME_UNTIL_MARKED;
    if (entry->klass->compare) return entry->klass->compare(entry);
    if (entry->klass->capture) return CPX_CHANGED;
    if (entry->size == 0) return CPX_SAME_UNTIL_MARKED; // It has no image.
    return memcmp(entry->object, entry->image, entry->size) == 0 ? CPX_SAME_UNTIL_MARKED
                                                                 : CPX_CHANGED;
}

/// Every awake body, shape and joint is compared in every frame, and each is in three places.
CPX_INLINE void prefetchDirty(const cpxEntries *dirty, size_t index) {
    enum { RECORD_BYTES = 168, OBJECT_BYTES = 272, IMAGE_BYTES = 160, AHEAD = 16 };
    enum { FACES_AT = 344, FACE_BYTES = 128 };
    if (index + AHEAD + AHEAD >= dirty->count) return;
    const cpxEntry *soon = dirty->items[index + AHEAD];
    cpxPrefetchBytes(dirty->items[index + AHEAD + AHEAD], RECORD_BYTES);
    if (!soon->object || !soon->image) return;
    cpxPrefetchBytes(soon->object, OBJECT_BYTES);
    cpxPrefetchBytes(soon->image, IMAGE_BYTES);
    if (soon->size <= IMAGE_BYTES) return;
    // It is probably a box, whose faces come last.
    cpxPrefetchBytes((const uint8_t *)soon->object + FACES_AT, FACE_BYTES);
    cpxPrefetchBytes((const uint8_t *)soon->image + IMAGE_BYTES, FACE_BYTES);
}

cpxEntry *cpxLedgerNextChanged(cpxLedger *ledger, size_t *cursor) {
    while (*cursor < ledger->dirty.count) {
        cpxEntry *entry = ledger->dirty.items[*cursor];
        prefetchDirty(&ledger->dirty, *cursor);
        const cpxComparison result = compareEntry(entry);
        if (result == CPX_SAME_UNTIL_MARKED) {
            markClean(ledger, entry);
            continue;
        }
        ++*cursor;
        if (result == CPX_CHANGED) return entry;
    }
    return NULL;
}

bool cpxLedgerCapture(const cpxEntry *entry, cpxBytes *images) {
    if (entry->klass->capture) return entry->klass->capture(entry, images);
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
    CPX_ASSERT(!ledger->targets.count);
    return CPX_RESERVE(ledger->targets, ledger->entries.count);
}

void cpxLedgerAddTarget(cpxLedger *ledger, cpxEntry *entry, const void *image, size_t size,
                        cpxPlace place) {
    cpxLedgerMarkDirty(ledger, entry);
    if (entry->isTarget || !entry->object) return;
    entry->isTarget = true;
    CPX_APPEND(ledger->targets, (cpxTarget){entry, image, size, place, (cpxPlace)entry->place});
}

void cpxLedgerTargetImages(cpxLedger *ledger) {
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
        if (target->entry->klass->withdraw) target->entry->klass->withdraw(target);
    }
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxTarget *target = &ledger->targets.items[i];
        cpxEntry *entry = target->entry;
        cpxLedgerPlace(ledger, entry, target->place);
        if (!entry->klass->capture && target->place != CPX_PLACE_NONE && target->size) {
            memcpy(entry->object, target->image, target->size);
        }
        if (entry->klass->apply) entry->klass->apply(target);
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

// Releasing the ledger's entries once nothing can bring them back.

static bool isFinished(const cpxLedger *ledger, const cpxEntry *entry) {
    return entry->place == CPX_PLACE_NONE && !cpxLedgerNeeds(ledger, entry);
}

/// A borrowed object goes back to the game although frames still have it as removed, or they would
/// keep it for as long as it stayed there.
static bool isReturnable(const cpxLedger *ledger, const cpxEntry *entry) {
    if (entry->place == CPX_PLACE_IN_PLAY || entry->playHolds) return false;
    if (ledger->anchored && entry->imagePlace == CPX_PLACE_IN_PLAY) return false;
    return entry->klass->isBorrowed && entry->klass->isBorrowed(entry);
}

static void giveUp(cpxEntry *entry, const cpxReporter *reporter) {
    cpxObject object = {0};
    if (entry->klass->describe && !entry->isSilent) object = entry->klass->describe(entry);
    if (entry->klass->giveUp) entry->klass->giveUp(entry);
    if (reporter->func && object.kind != CPX_OBJECT_NONE) {
        reporter->func(reporter->world, CPX_OBJECT_RELEASED, object, reporter->data);
    }
}

static void release(cpxLedger *ledger, cpxEntry *entry, const cpxReporter *reporter) {
    giveUp(entry, reporter);
    cpxLedgerForget(ledger, entry);
    if (entry->klass->release) entry->klass->release(entry);
}

void cpxLedgerSweep(cpxLedger *ledger, const cpxReporter *reporter) {
    CPX_ASSERT(!ledger->sweeping.count);
    // Whatever the game destroys in its callback waits for the next sweep, to keep the ranks'
    // order.
    for (size_t i = 0; i < ledger->candidates.count; i++) {
        cpxEntry *entry = ledger->candidates.items[i];
        entry->candidateSlot = 0;
        if (isFinished(ledger, entry) || isReturnable(ledger, entry))
            CPX_APPEND(ledger->sweeping, entry);
    }
    ledger->candidates.count = 0;
    for (cpxRank rank = CPX_RANK_FIRST; rank < CPX_RANK_COUNT; rank++) {
        for (size_t i = 0; i < ledger->sweeping.count; i++) {
            cpxEntry *entry = ledger->sweeping.items[i];
            if (!entry || entry->klass->rank != rank) continue;
            ledger->sweeping.items[i] = NULL;
            if (entry->candidateSlot) continue;
            if (isFinished(ledger, entry)) {
                release(ledger, entry, reporter);
            } else if (isReturnable(ledger, entry)) {
                giveUp(entry, reporter);
            }
        }
    }
    ledger->sweeping.count = 0;
}

void cpxLedgerFree(cpxLedger *ledger, const cpxReporter *reporter) {
    // Timers and belts are unloaded first, so that no callback can reach a freed one.
    for (size_t i = 0; i < ledger->entries.count; i++) {
        cpxEntry *entry = ledger->entries.items[i];
        if (!entry) continue;
        entry->candidateSlot = 0;
        if (entry->klass->capture || entry->place == CPX_PLACE_NONE) continue;
        const cpxTarget target = {entry, NULL, 0, CPX_PLACE_NONE, (cpxPlace)entry->place};
        if (entry->klass->withdraw) entry->klass->withdraw(&target);
        entry->place = CPX_PLACE_NONE;
    }
    ledger->candidates.count = 0;
    for (cpxRank rank = CPX_RANK_FIRST; rank < CPX_RANK_COUNT; rank++) {
        for (size_t i = 0; i < ledger->entries.count; i++) {
            cpxEntry *entry = ledger->entries.items[i];
            if (entry && entry->klass->rank == rank) release(ledger, entry, reporter);
        }
    }
    cpxFree(ledger->entries.items);
    cpxFree(ledger->freeIds.items);
    cpxFree(ledger->dirty.items);
    cpxFree(ledger->candidates.items);
    cpxFree(ledger->sweeping.items);
    cpxFree(ledger->immune.items);
    cpxFree(ledger->watched.items);
    cpxFree(ledger->isWatched.items);
    cpxFree(ledger->targets.items);
}
