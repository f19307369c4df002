// Releasing the ledger's entries once nothing can bring them back.
#include "ledger.h"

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
    if (entry->klass->describe) object = entry->klass->describe(entry);
    if (entry->klass->giveUp) entry->klass->giveUp(entry);
    if (reporter->func && object.kind != CPX_OBJECT_NONE) {
        reporter->func(reporter->world, CPX_OBJECT_RELEASED, object, reporter->data);
    }
}

static void release(cpxLedger *ledger, cpxEntry *entry, const cpxReporter *reporter) {
    giveUp(entry, reporter);
    cpxLedgerForget(ledger, entry);
    entry->klass->release(entry);
}

void cpxLedgerSweep(cpxLedger *ledger, const cpxReporter *reporter) {
    // Whatever the game destroys in its callback waits for the next sweep, to keep the ranks'
    // order.
    for (size_t i = 0; i < ledger->candidates.count; i++) {
        cpxEntry *entry = ledger->candidates.items[i];
        entry->candidateSlot = 0;
        if (isFinished(ledger, entry) || isReturnable(ledger, entry))
            CPX_APPEND(ledger->sweeping, entry);
    }
    ledger->candidates.count = 0;
    for (cpxRank rank = CPX_RANK_FEATURE; rank < CPX_RANK_COUNT; rank++) {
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
    // Features let go of their plain entries first, so that no callback can reach a freed one.
    for (size_t i = 0; i < ledger->entries.count; i++) {
        cpxEntry *entry = ledger->entries.items[i];
        if (!entry) continue;
        entry->candidateSlot = 0;
        if (entry->klass->save || entry->place == CPX_PLACE_NONE) continue;
        const cpxTarget target = {entry, NULL, 0, CPX_PLACE_NONE, (cpxPlace)entry->place};
        if (entry->klass->unload) entry->klass->unload(&target);
        entry->place = CPX_PLACE_NONE;
    }
    ledger->candidates.count = 0;
    for (cpxRank rank = CPX_RANK_FEATURE; rank < CPX_RANK_COUNT; rank++) {
        for (size_t i = 0; i < ledger->entries.count; i++) {
            cpxEntry *entry = ledger->entries.items[i];
            if (entry && entry->klass->rank == rank) release(ledger, entry, reporter);
        }
    }
    cpxFree(ledger->entries.items);
    cpxFree(ledger->freeIds.items);
    cpxFree(ledger->watched.items);
    cpxFree(ledger->candidates.items);
    cpxFree(ledger->sweeping.items);
    cpxFree(ledger->targets.items);
}
