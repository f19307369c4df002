// The validator: how the ledger, the records, the sets, the broadphase and the pairs relate, as
// assertions. The tests run it after each step, seek and load. A release build has none of it.
#include "internal.h"

#ifdef CPX_ASSERTIONS

static void validateEntry(const cpxLedger *ledger, const cpxEntry *entry) {
    CPX_ASSERT(entry->place <= CPX_PLACE_IN_PLAY && entry->imagePlace <= CPX_PLACE_IN_PLAY);
    CPX_ASSERT(entry->size <= entry->capacity && entry->size % 8 == 0);
    CPX_ASSERT(entry->playHolds <= entry->holds);
    CPX_ASSERT(entry->object || entry->place == CPX_PLACE_NONE);
    CPX_ASSERT(!entry->isTarget);
    CPX_ASSERT(!entry->dirtySlot || ledger->dirty.items[entry->dirtySlot - 1] == entry);
    CPX_ASSERT(!entry->candidateSlot ||
               ledger->candidates.items[entry->candidateSlot - 1] == entry);
    // The next record finds a change only among the dirty entries.
    CPX_ASSERT(entry->place == entry->imagePlace || entry->dirtySlot);
}

/// How many records there are of each sort, for comparing with the tracker's own counts.
typedef struct Totals {
    size_t entries, dirty, candidates;
    size_t records, kinds[CPX_OBJECT_CONSTRAINT + 1], inSet[CPX_SET_COUNT];
    size_t withId, custom, embedded, indexed, indexedOnKnownBodies, shapesOfBodies;
} Totals;

static void validateFlags(const cpxTracked *tracked) {
    const cpxPlace place = (cpxPlace)tracked->entry.place;
    const bool isBody = tracked->kind == CPX_OBJECT_BODY;
    CPX_ASSERT(!tracked->isDestroyed || place == CPX_PLACE_NONE);
    CPX_ASSERT(!tracked->isPart || tracked->isOwned);
    CPX_ASSERT(!tracked->isRogue || (isBody && place != CPX_PLACE_IN_PLAY));
    CPX_ASSERT(!tracked->isSealed || isBody);
    CPX_ASSERT(!(tracked->isPinned || tracked->anchorsSleepers || tracked->hasMoved) || isBody);
    CPX_ASSERT(!tracked->isIndexed || tracked->kind == CPX_OBJECT_SHAPE);
    CPX_ASSERT(!tracked->isInPlace || !tracked->staysRecorded);
    CPX_ASSERT(!tracked->isReleased || place != CPX_PLACE_IN_PLAY || tracked->queued);
    // The hash looks for these among the dirty entries.
    CPX_ASSERT(place != CPX_PLACE_REMOVED || !tracked->isHashedWhenOut ||
               tracked->entry.dirtySlot || (isBody && tracked->as.body.shapeCount));
    CPX_ASSERT(!tracked->isCustom || !isBody);
    CPX_ASSERT(!tracked->hasDetachedJoints);
    CPX_ASSERT(tracked->wasAdded || place != CPX_PLACE_IN_PLAY);
    CPX_ASSERT(tracked->queued <= tracked->entry.holds);
}

static void validateSets(const cpxTracker *tracker, const cpxTracked *tracked, Totals *totals) {
    for (cpxSet set = CPX_SET_EXPECTED; set < CPX_SET_COUNT; set++) {
        if (!cpxIsIn(tracked, set)) continue;
        CPX_ASSERT(tracker->sets[set].items[tracked->setSlots[set] - 1] == tracked);
        totals->inSet[set]++;
    }
    CPX_ASSERT(tracked->isMissing == cpxIsIn(tracked, CPX_SET_MISSING));
    CPX_ASSERT(!tracked->isMissing || tracked->entry.place == CPX_PLACE_IN_PLAY);
    if (!cpxIsIn(tracked, CPX_SET_EXPECTED)) return;
    CPX_ASSERT(!tracked->isMissing && tracked->kind != CPX_OBJECT_SHAPE);
    CPX_ASSERT(tracked->entry.place == CPX_PLACE_IN_PLAY || tracked->isRogue);
}

static void validateShape(const cpxTracker *tracker, const cpxTracked *tracked, Totals *totals) {
    CPX_ASSERT(tracked->isIndexed == (tracked->entry.place == CPX_PLACE_IN_PLAY) ||
               tracked->isMissing);
    CPX_ASSERT(tracked->isIndexed || !tracked->as.shape.row);
    if (!tracked->isIndexed) return;
    const cpxProxy *proxy = &tracker->physics.phase->proxies.items[tracked->as.shape.proxy];
    CPX_ASSERT(proxy->shape == tracked->entry.object && proxy->id == tracked->as.shape.id);
    CPX_ASSERT(proxy->layer == (tracked->isPart ? CPX_LAYER_PARTS : CPX_LAYER_PLAIN));
    totals->indexed++;
    totals->indexedOnKnownBodies += cpxTrackerFind(tracker, proxy->shape->body) != NULL;
}

static void validateJoint(const cpxTracked *tracked) {
    if (tracked->entry.place == CPX_PLACE_NONE) return;
    for (int side = 0; side < 2; side++) {
        const cpxTracked *after = tracked->neighbours[side].after;
        CPX_ASSERT(!after ||
                   after->neighbours[after->bodies[0] != tracked->bodies[side]].before == tracked);
    }
}

/// It reads no object but a shape in the broadphase, since the game may have freed any other.
static void validateRecord(const cpxTracker *tracker, const cpxTracked *tracked, Totals *totals) {
    const bool isInPlay = tracked->entry.place == CPX_PLACE_IN_PLAY;
    CPX_ASSERT(tracked->tracker == tracker &&
               cpxTrackerFind(tracker, tracked->entry.object) == tracked);
    CPX_ASSERT((tracked->id != 0) == (isInPlay && tracked->kind != CPX_OBJECT_SHAPE));
    CPX_ASSERT(!tracked->id || cpxMapGet(&tracker->byId, tracked->id) == tracked);
    CPX_ASSERT(cpxDirectoryNext(tracked->entry.object, tracker->space, NULL) == tracked);
    CPX_ASSERT(!cpxIsIn(tracked, CPX_SET_MOVED));
    validateFlags(tracked);
    validateSets(tracker, tracked, totals);
    if (tracked->kind == CPX_OBJECT_SHAPE) validateShape(tracker, tracked, totals);
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) validateJoint(tracked);
    if (tracked->kind == CPX_OBJECT_BODY) totals->shapesOfBodies += tracked->as.body.shapeCount;
    totals->records++;
    totals->kinds[tracked->kind]++;
    totals->withId += tracked->id != 0;
    totals->custom += isInPlay && tracked->isCustom;
    totals->embedded += isInPlay && tracked->isEmbedded;
}

/// Just after a scan, each record in play has a live object, and the space agrees with it.
static void validateAgainstSpace(const cpxTracker *tracker, const cpxTracked *tracked) {
    if (tracked->entry.place != CPX_PLACE_IN_PLAY || tracked->isMissing) return;
    CPX_ASSERT(cpxObjectSpace((cpxObjectKind)tracked->kind, tracked->entry.object) ==
               tracker->space);
    if (tracked->kind != CPX_OBJECT_SHAPE) return;
    const cpShape *shape = tracked->entry.object;
    CPX_ASSERT((uint32_t)shape->hashid == tracked->as.shape.id);
    CPX_ASSERT(shape->prev ? shape->prev->next == shape : shape->body->shapeList == shape);
    CPX_ASSERT(!shape->next || shape->next->prev == shape);
}

static void validateTotals(const cpxTracker *tracker, const Totals *totals) {
    const cpxLedger *ledger = tracker->ledger;
    CPX_ASSERT(totals->entries + ledger->freeIds.count == ledger->entries.count);
    CPX_ASSERT(totals->dirty == ledger->dirty.count);
    CPX_ASSERT(totals->candidates == ledger->candidates.count);
    CPX_ASSERT(totals->records == tracker->records.count && totals->withId == tracker->byId.count);
    CPX_ASSERT(memcmp(totals->kinds, tracker->counts, sizeof totals->kinds) == 0);
    for (cpxSet set = CPX_SET_EXPECTED; set < CPX_SET_COUNT; set++)
        CPX_ASSERT(totals->inSet[set] == tracker->sets[set].count);
    CPX_ASSERT(totals->custom == tracker->customCount &&
               totals->embedded == tracker->embeddedCount);
    CPX_ASSERT(totals->indexed == tracker->physics.phase->byId.count);
    CPX_ASSERT(totals->indexedOnKnownBodies == totals->shapesOfBodies);
}

static void validateBroadphase(const cpxBroadphase *phase) {
    size_t count = 0;
    for (cpxSide side = CPX_SIDE_AWAKE; side < CPX_SIDE_COUNT; side++) {
        const cpxKeyedArray *members = &phase->members[side];
        for (size_t i = 0; i < members->count; i++) {
            const cpxProxy *proxy = &phase->proxies.items[members->items[i].as.index[0]];
            CPX_ASSERT(proxy->shape && proxy->side == side && proxy->position == i);
            CPX_ASSERT(proxy->id == members->items[i].key);
            CPX_ASSERT(!phase->isSorted[side] || !i || members->items[i - 1].key < proxy->id);
        }
        count += members->count;
    }
    CPX_ASSERT(count == phase->byId.count);
    CPX_ASSERT(count + phase->freeProxies.count == phase->proxies.count);
}

static void validatePairs(const cpxPairs *pairs) {
    // Chipmunk has changed its arbiters since, and the chain catches up when it is next needed.
    if (pairs->isOutOfSync || pairs->hasSleepChanges) return;
    const cpxProxy *proxies = pairs->phase->proxies.items;
    unsigned count = 0;
    for (const cpxPair *pair = pairs->first, *previous = NULL; pair;
         previous = pair, pair = pair->chain.next, count++) {
        CPX_ASSERT(pair->chained == CPX_CHAINED && pair->chain.previous == previous);
        CPX_ASSERT(!previous || previous->key <= pair->key);
        CPX_ASSERT(pair->key ==
                   cpxPairKey(proxies[pair->proxies[0]].id, proxies[pair->proxies[1]].id));
        CPX_ASSERT(pair->arbiter.count >= 0 && pair->arbiter.count <= CP_MAX_CONTACTS_PER_ARBITER);
    }
    for (const cpxPair *pair = pairs->waiting; pair; pair = pair->chain.next, count++)
        CPX_ASSERT(pair->chained == CPX_WAITING);
    CPX_ASSERT(count == pairs->space->cachedArbiters->entries);
}

void cpxValidate(const cpxTracker *tracker, cpxValidation depth) {
    const cpxLedger *ledger = tracker->ledger;
    Totals totals = {0};
    for (size_t id = 0; id < ledger->entries.count; id++) {
        cpxEntry *entry = ledger->entries.items[id];
        if (!entry) continue;
        CPX_ASSERT(entry->id == id);
        validateEntry(ledger, entry);
        totals.entries++;
        totals.dirty += entry->dirtySlot != 0;
        totals.candidates += entry->candidateSlot != 0;
        const cpxTracked *tracked = cpxAsTracked(entry);
        if (tracked) validateRecord(tracker, tracked, &totals);
        if (tracked && depth == CPX_VALIDATE_OBJECTS) validateAgainstSpace(tracker, tracked);
    }
    validateTotals(tracker, &totals);
    validateBroadphase(tracker->physics.phase);
    validatePairs(&tracker->physics.pairs);
    CPX_ASSERT(!tracker->physics.slow.bodies.count && !tracker->physics.slow.zones.count);
}

#endif
