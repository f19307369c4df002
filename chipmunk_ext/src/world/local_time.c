// Local time's records, their part in a step, and the public calls.
#include "local_time.h"

#include "../base/assert.h"
#include "moves.h"
#include "timers.h"

static void enlistLocal(cpxLocalRecord *record) {
    CPX_ASSERT(!record->liveSlot && !cpxMapGet(&record->owner->byId, record->state.id));
    cpxMapPut(&record->owner->byId, record->state.id, record);
    CPX_ENLIST(record->owner->live[record->state.kind], record, liveSlot);
}

static void delistLocal(cpxLocalRecord *record) {
    CPX_ASSERT(record->liveSlot);
    cpxMapRemove(&record->owner->byId, record->state.id);
    CPX_DELIST(record->owner->live[record->state.kind], record, liveSlot);
}

static void withdrawLocal(const cpxTarget *target) {
    if (target->formerPlace != CPX_PLACE_NONE) delistLocal((cpxLocalRecord *)target->entry);
}

static void applyLocal(const cpxTarget *target) {
    if (target->place != CPX_PLACE_NONE) enlistLocal((cpxLocalRecord *)target->entry);
}

static void releaseLocal(cpxEntry *entry) {
    enum { FEW_SPARES = 128 };
    cpxLocalRecord *record = (cpxLocalRecord *)entry;
    cpxLocalTime *local = record->owner;
    if (local->spares.count < FEW_SPARES + local->recordCount / 4) {
        CPX_APPEND(local->spares, record);
    } else {
        local->recordCount--;
        cpxFree(record);
    }
}

static const cpxEntryClass localEntry = {CPX_RANK_FIRST, .withdraw = withdrawLocal,
                                         .apply = applyLocal, .release = releaseLocal};

static bool stockSpareLocal(cpxLocalTime *local) {
    const size_t count = local->recordCount + 1;
    for (int kind = 0; kind < CPX_LOCAL_KINDS; kind++) {
        if (!CPX_RESERVE(local->live[kind], count)) return false;
    }
    if (!CPX_RESERVE(local->spares, count) || !CPX_RESERVE(local->sorted, 2 * count) ||
        !cpxMapReserve(&local->byId, count))
        return false;
    cpxLocalRecord *record = cpxAllocate(1, sizeof *record);
    if (!record) return false;
    local->recordCount++;
    CPX_APPEND(local->spares, record);
    return true;
}

/// It is not in play until it is entered. NULL if memory ran out.
static cpxLocalRecord *newRecord(cpxLocalTime *local, cpxLocalState state) {
    if (!local->spares.count && !stockSpareLocal(local)) return NULL;
    cpxLocalRecord *record = local->spares.items[local->spares.count - 1];
    const size_t weight = sizeof *record + (CPX_LOCAL_KINDS + 1) * sizeof record +
                          sizeof(cpxKeyed) + 4 * sizeof(cpxMapSlot);
    *record = (cpxLocalRecord){.owner = local, .state = state};
    if (!cpxLedgerAdd(&local->world->ledger, &record->entry, &localEntry, &record->state,
                      &record->image, sizeof record->image, weight))
        return NULL;
    local->spares.count--;
    return record;
}

static void enter(cpxLocalRecord *record) {
    cpxLedgerPlace(&record->owner->world->ledger, &record->entry, CPX_PLACE_IN_PLAY);
    enlistLocal(record);
}

static void drop(cpxLocalRecord *record) {
    delistLocal(record);
    cpxLedgerPlace(&record->owner->world->ledger, &record->entry, CPX_PLACE_NONE);
}

static bool isOrdinary(const cpxLocalState *state) {
    if (state->kind == CPX_LOCAL_CLOCK) return state->clock == 0;
    return state->scale == 1 && (state->kind == CPX_LOCAL_ZONE || state->applied == 1);
}

static bool areSame(const cpxLocalState *a, const cpxLocalState *b) {
    return a->clock == b->clock && a->scale == b->scale && a->edge == b->edge &&
           a->applied == b->applied && a->x == b->x && a->y == b->y && a->spin == b->spin;
}

/// Makes, changes or drops the object's record. False if memory ran out.
bool cpxLocalTimeStore(cpxLocalTime *local, const cpxLocalState *state) {
    cpxLocalRecord *record = cpxMapGet(&local->byId, state->id);
    if (isOrdinary(state)) {
        if (record) drop(record);
    } else if (!record) {
        if ((record = newRecord(local, *state)) == NULL) return false;
        enter(record);
    } else if (!areSame(&record->state, state)) {
        record->state = *state;
        cpxLedgerMarkDirty(&local->world->ledger, &record->entry);
    }
    return true;
}

static cpxLocalState stateOfBody(const cpxLocalTime *local, uint64_t id) {
    const cpxLocalRecord *record = cpxMapGet(&local->byId, id);
    return record ? record->state : (cpxLocalState){id, CPX_LOCAL_BODY, .scale = 1, .applied = 1};
}

static cpxRates heldOf(const cpxLocalState *state) {
    return (cpxRates){cpv((cpFloat)state->x, (cpFloat)state->y), (cpFloat)state->spin};
}

static void endSlowing(cpBody *body, const cpxLocalState *state) {
    cpxEndSlowing(&(cpxSlowBody){body, .scale = state->applied, .held = heldOf(state)});
}

const cpxKeyedArray *cpxSortLocalRecords(cpxLocalTime *local, cpxLocalKind kind) {
    const cpxLocalRecords *live = &local->live[kind];
    local->sorted.count = 0;
    for (size_t i = 0; i < live->count; i++)
        CPX_APPEND(local->sorted, (cpxKeyed){live->items[i]->state.id, {live->items[i]}});
    if (live->count > 1) cpxSort(local->sorted.items, local->sorted.count);
    return &local->sorted;
}

void cpxLocalTimeDigest(cpxLocalTime *local, cpxDigest *digest) {
    for (cpxLocalKind kind = CPX_LOCAL_BODY; kind < CPX_LOCAL_KINDS; kind++) {
        const cpxKeyedArray *sorted = cpxSortLocalRecords(local, kind);
        for (size_t i = 0; i < sorted->count; i++) {
            const cpxLocalState *state = &((const cpxLocalRecord *)sorted->items[i].as.item)->state;
            const double numbers[] = {state->scale, state->edge, state->applied,
                                      state->x,     state->y,    state->spin};
            uint64_t hash = cpxMix(cpxMix(0, state->id), state->clock);
            for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++)
                hash = cpxMixFloat(hash, numbers[k]);
            digest->add(digest, (cpxObject){0}, hash);
        }
    }
}

cpxLocalState cpxLocalTimeCarry(cpxLocalTime *local, cpBody *body) {
    return stateOfBody(local, cpxTrackerGetId(local->world->tracker, CPX_OBJECT_BODY, body));
}

void cpxLocalTimePutBack(cpxLocalTime *local, cpBody *body, cpxLocalState carried) {
    const cpxLocalState restored = cpxLocalTimeCarry(local, body);
    carried.id = restored.id;
    carried.scale = restored.scale;
    if (carried.id && cpxLocalTimeStore(local, &carried)) return;
    // With no memory for a record, its velocity goes back to the world's time.
    endSlowing(body, &carried);
}

void cpxLocalTimeStop(cpxLocalTime *local, const cpBody *body, uint64_t id, cpxStopped stopped) {
    cpxSlowBody *slowed = cpxFindSlowBody(local->slow, body);
    cpxLocalState state = stateOfBody(local, id);
    if (stopped == CPX_STOPPED_TURNING) {
        if (slowed) slowed->held.spin = 0;
        state.spin = 0;
    } else {
        if (slowed) slowed->held.velocity = cpvzero;
        state.x = state.y = 0;
    }
    // It makes no new record, so it cannot fail.
    cpxLocalTimeStore(local, &state);
}

void cpxLocalTimeLeave(cpxLocalTime *local, cpBody *body, uint64_t id) {
    cpxLocalRecord *record = cpxMapGet(&local->byId, id);
    if (!record) return;
    if (record->state.applied != 1) endSlowing(body, &record->state);
    drop(record);
}

void cpxLocalTimeSignFrozen(cpxLocalTime *local) {
    const cpxLocalRecords *live = &local->live[CPX_LOCAL_BODY];
    for (size_t i = 0; i < live->count; i++) {
        const cpxLocalState *state = &live->items[i]->state;
        cpxObject found;
        if (state->applied == 0 && cpxTrackerFindId(local->world->tracker, state->id, &found) &&
            found.body && !cpxBodyIsResting(found.body))
            cpxSignFrozen(found.body);
    }
}

bool cpxLocalTimeAddArriving(cpxLocalTime *local, cpxLocalState state) {
    if (!CPX_RESERVE(local->arriving, local->arriving.count + 1)) return false;
    cpxLocalRecord *record = newRecord(local, state);
    if (record) CPX_APPEND(local->arriving, record);
    return record != NULL;
}

void cpxLocalTimeTakeArriving(cpxLocalTime *local) {
    for (cpxLocalRecords *live = local->live; live < local->live + CPX_LOCAL_KINDS; live++) {
        while (live->count) drop(live->items[live->count - 1]);
    }
    while (local->arriving.count) enter(local->arriving.items[--local->arriving.count]);
}

void cpxLocalTimeDropArriving(cpxLocalTime *local) {
    while (local->arriving.count) {
        cpxEntry *entry = &local->arriving.items[--local->arriving.count]->entry;
        cpxLedgerForget(&local->world->ledger, entry);
        releaseLocal(entry);
    }
}

bool cpxAddLocalTime(cpxWorld *world) {
    cpxLocalTime *local = world->localTime = cpxAllocate(1, sizeof *local);
    if (local) *local = (cpxLocalTime){world, .slow = cpxTrackerGetSlow(world->tracker)};
    return local != NULL;
}

void cpxLocalTimeFree(cpxLocalTime *local) {
    if (!local) return;
    for (size_t i = 0; i < local->spares.count; i++) cpxFree(local->spares.items[i]);
    for (int kind = 0; kind < CPX_LOCAL_KINDS; kind++) cpxFree(local->live[kind].items);
    cpxFree(local->spares.items);
    cpxFree(local->arriving.items);
    cpxFree(local->sorted.items);
    cpxMapFree(&local->byId);
    cpxFree(local);
}

// In a step.

static bool isPart(const cpxWorld *world, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    return tracked && tracked->isPart;
}

/// The object with that id, one of the record's. If it has gone, so does the record.
static cpxObject findOrDrop(cpxLocalRecord *record, uint64_t id) {
    cpxObject found;
    if (cpxTrackerFindId(record->owner->world->tracker, id, &found) && !found.kind) drop(record);
    return found;
}

static double scaleOf(cpxLocalTime *local, const cpBody *body, uint64_t id) {
    double scale = stateOfBody(local, id).scale;
    const cpxKeyedArray *zones = cpxSortLocalRecords(local, CPX_LOCAL_ZONE);
    for (size_t i = 0; i < zones->count; i++) {
        const cpxLocalState *state = &((const cpxLocalRecord *)zones->items[i].as.item)->state;
        cpxObject found;
        if (cpxTrackerFindId(local->world->tracker, state->id, &found) && found.shape)
            scale = cpxApplyZone(&(cpxZone){found.shape, state->scale, .edge = state->edge}, body,
                                 scale);
    }
    return scale;
}

static void listZones(cpxLocalTime *local) {
    cpxSlow *slow = local->slow;
    const cpxKeyedArray *zones = cpxSortLocalRecords(local, CPX_LOCAL_ZONE);
    for (size_t i = 0; i < zones->count; i++) {
        cpxLocalRecord *record = zones->items[i].as.item;
        const cpxLocalState *state = &record->state;
        const cpShape *shape = findOrDrop(record, state->id).shape;
        if (shape && !CPX_PUSH(slow->zones, (cpxZone){shape, state->scale, .edge = state->edge}))
            slow->isOutOfMemory = true;
    }
}

void cpxLocalTimeDelayTimers(cpxLocalTime *local) {
    const cpxLocalRecords *clocks = &local->live[CPX_LOCAL_CLOCK];
    if (!clocks->count) return;
    cpxSlow *slow = local->slow;
    listZones(local);
    cpxPlaceZones(&slow->zones, &slow->zoneIndex);
    for (size_t i = clocks->count; i-- > 0;) {
        cpxLocalRecord *record = clocks->items[i];
        const cpxLocalState link = record->state;
        cpxTimerRecord *timer = cpxMapGet(&local->world->timers->byId, link.id / CPX_ID_SERIES);
        if (!timer) drop(record);
        const cpBody *body = timer ? findOrDrop(record, link.clock).body : NULL;
        if (!body || !timer->state.isRunning) continue;
        const double scale = cpxApplyZones(&slow->zones, &slow->zoneIndex, body,
                                           stateOfBody(local, link.clock).scale);
        // Rounded up, so that at a scale of 1/3 a timer takes three times its steps, and no more.
        const double ticks = ceil(scale * CPX_TICKS_PER_STEP - 1e-6);
        const cpxTicks delay = CPX_TICKS_PER_STEP - (cpxTicks)ticks;
        if (delay == 0) continue;
        cpxTimerState state = timer->state;
        state.origin += delay;
        state.since += delay;
        cpxTimerChange(timer, state);
    }
    slow->zones.count = 0;
}

/// `body` is the record's, or NULL if that is still to be found.
static void listBody(cpxSlow *slow, cpxLocalRecord *record, cpBody *body) {
    const cpxLocalState *state = &record->state;
    CPX_ASSERT(cpxIsTimeScale(state->scale) && cpxIsTimeScale(state->applied));
    if (!body) body = findOrDrop(record, state->id).body;
    if (!body) return;
    const cpBodyType type = cpBodyGetType(body);
    // Only a forged save names a belt's part.
    if (type == CP_BODY_TYPE_KINEMATIC && isPart(record->owner->world, body)) {
        drop(record);
    } else if (type == CP_BODY_TYPE_STATIC) {
        cpxLocalTimeStore(record->owner, &(cpxLocalState){state->id, CPX_LOCAL_BODY,
                                                          .scale = state->scale, .applied = 1});
    } else {
        cpxSlowBody *slowed = cpxListSlowBody(slow, body);
        const cpxRates held = heldOf(state);
        if (slowed)
            *slowed = (cpxSlowBody){
                body,         state->id,
                state->scale, state->applied,
                .held = held, .isAsListed = cpveql(held.velocity, cpvzero) && held.spin == 0};
    }
}

static void listBodies(cpxLocalTime *local) {
    const cpxLocalRecords *live = &local->live[CPX_LOCAL_BODY];
    cpxKeyedArray *found = &local->sorted;
    found->count = 0;
    for (size_t i = 0; i < live->count; i++) {
        if (i + 16 < live->count)
            cpxPrefetchBytes(&live->items[i + 16]->state, sizeof(cpxLocalState));
        CPX_APPEND(*found, (cpxKeyed){live->items[i]->state.id, {NULL}});
    }
    cpxTrackerFindBodies(local->world->tracker, found);
    // Backwards, since a record that is dropped gives its place to the last.
    for (size_t i = live->count; i-- > 0;)
        listBody(local->slow, live->items[i], found->items[i].as.item);
}

/// cpxWorldMoveBody has given these the velocities that take them to their poses in time.
static void exemptMoves(const cpxWorld *world, cpxSlow *slow) {
    for (size_t i = 0; i < world->moves->all.count; i++) {
        const cpxMove *move = &world->moves->all.items[i];
        cpxObject found;
        if (!move->isDriven || !cpxTrackerFindId(world->tracker, move->body, &found)) continue;
        cpxSlowBody *slowed = found.body ? cpxListSlowBody(slow, found.body) : NULL;
        if (slowed) *slowed = (cpxSlowBody){found.body, move->body, 1, 1, .isExempt = true};
    }
}

void cpxLocalTimeBeginStep(cpxLocalTime *local, double seconds) {
    if (!local->byId.count) return;
    cpxSlow *slow = local->slow;
    listZones(local);
    listBodies(local);
    if (!slow->zones.count && !slow->bodies.count) return;
    exemptMoves(local->world, slow);
    cpxTrackerBeginSlowStep(local->world->tracker, (cpFloat)seconds);
}

/// What has blown up is not kept for later.
static double keep(cpFloat speed) {
    return fabs(speed) <= CPX_MOST_HELD_VELOCITY ? speed + 0.0 : 0;
}

void cpxLocalTimeEndStep(cpxLocalTime *local) {
    cpxTracker *tracker = local->world->tracker;
    cpxSlow *slow = local->slow;
    for (size_t i = 0; i < slow->bodies.count; i++) {
        cpxSlowBody *slowed = &slow->bodies.items[i];
        if (slowed->isAsListed) continue;
        const uint64_t id =
            slowed->id ? slowed->id : cpxTrackerGetId(tracker, CPX_OBJECT_BODY, slowed->body);
        // A callback may have set another scale, for the next step.
        cpxLocalState state = stateOfBody(local, id);
        state.applied = slowed->scale;
        state.x = keep(slowed->held.velocity.x);
        state.y = keep(slowed->held.velocity.y);
        state.spin = keep(slowed->held.spin);
        if (id && cpxLocalTimeStore(local, &state)) continue;
        cpxEndSlowing(slowed);
        slow->isOutOfMemory = true;
    }
    cpxTrackerEndSlowStep(tracker);
}

// The public calls.

static bool refuseBadScale(double scale, const char *caller) {
    if (cpxIsTimeScale(scale)) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "scale is %g; pass 0, or from 1/64 to 1", scale);
    return true;
}

/// For a body, or for a shape and its body.
static bool refuseOutsider(const cpxWorld *world, const cpSpace *space, const cpBody *body,
                           const char *noun, const char *caller) {
    if (space != world->space) {
        cpxFail(CPX_ERROR_ARGUMENT, caller, "the %s is not in this world's space; add it first",
                noun);
        return true;
    }
    if (!isPart(world, body)) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller,
            "the %s is part of a belt; pass one of the game's own, or change the belt's speed",
            noun);
    return true;
}

cpxStatus cpxWorldSetBodyTimeScale(cpxWorld *world, cpBody *body, double scale) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(body)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    if (refuseBadScale(scale, __func__) ||
        refuseOutsider(world, cpBodyGetSpace(body), body, "body", __func__))
        return CPX_ERROR_ARGUMENT;
    cpxLocalState state =
        stateOfBody(world->localTime, cpxTrackerGetId(world->tracker, CPX_OBJECT_BODY, body));
    state.scale = scale + 0;
    return state.id && cpxLocalTimeStore(world->localTime, &state) ? CPX_OK
                                                                   : cpxFailMemory(__func__);
}

double cpxWorldGetBodyTimeScale(const cpxWorld *world, const cpBody *body) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(body) || cpxRefuseClosedWorld(world, __func__) ||
        !world->localTime->byId.count || cpBodyGetSpace(body) != world->space ||
        isPart(world, body))
        return 1;
    // The tracker may note a body that it has not met, but it changes nothing in it that shows.
    cpBody *noted = (cpBody *)(uintptr_t)body; // NOLINT(performance-no-int-to-ptr)
    return scaleOf(world->localTime, body, cpxTrackerGetId(world->tracker, CPX_OBJECT_BODY, noted));
}

cpxStatus cpxWorldSetTimeZone(cpxWorld *world, cpShape *sensor, double scale, cpFloat edge) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(sensor)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    if (refuseBadScale(scale, __func__) || cpxRefuseBadAmount(edge, "edge", __func__) ||
        refuseOutsider(world, cpShapeGetSpace(sensor), cpShapeGetBody(sensor), "shape", __func__))
        return CPX_ERROR_ARGUMENT;
    if (scale != 1 && !cpShapeGetSensor(sensor))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "the shape is solid, so nothing could get in; call cpShapeSetSensor first");
    if (cpxTrackerIsCustom(world->tracker, CPX_OBJECT_SHAPE, sensor))
        return cpxFail(CPX_ERROR_UNSUPPORTED, __func__,
                       "the shape is of a custom class; use a circle, a segment or a polygon");
    const cpxLocalState state = {cpxTrackerGetId(world->tracker, CPX_OBJECT_SHAPE, sensor),
                                 CPX_LOCAL_ZONE, .scale = scale + 0, .edge = edge + 0.0};
    return cpxLocalTimeStore(world->localTime, &state) ? CPX_OK : cpxFailMemory(__func__);
}

cpxStatus cpxTimerSetClock(cpxWorld *world, cpxTimer timer, cpBody *body) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, __func__)) return CPX_ERROR_STATE;
    if (!cpxTimersFind(world->timers, timer.id).kind)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "the handle has expired or never was a timer; make a new one");
    if (body && refuseOutsider(world, cpBodyGetSpace(body), body, "body", __func__))
        return CPX_ERROR_ARGUMENT;
    const cpxLocalState state = {
        timer.id * CPX_ID_SERIES + CPX_SERIES_TIMER, CPX_LOCAL_CLOCK,
        .clock = body ? cpxTrackerGetId(world->tracker, CPX_OBJECT_BODY, body) : 0};
    return (!body || state.clock) && cpxLocalTimeStore(world->localTime, &state)
               ? CPX_OK
               : cpxFailMemory(__func__);
}
