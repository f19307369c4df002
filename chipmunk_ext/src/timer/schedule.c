#include "schedule.h"

cpxTicks cpxTimerSpan(const cpxTimerRecord *record, int64_t laps) {
    return llround(record->state.period * (double)laps);
}

/// A step reaches one tick past its own time, so two ticks on is the next step's.
static cpxTicks dueTime(const cpxTimerRecord *record) {
    const cpxTicks due = record->state.origin + cpxTimerSpan(record, record->state.laps + 1);
    return due > record->state.since + 2 ? due : record->state.since + 2;
}

static bool isSooner(cpxAppointment a, cpxAppointment b) {
    return a.due != b.due ? a.due < b.due : a.record->state.id < b.record->state.id;
}

static void put(cpxTimers *timers, size_t slot, cpxAppointment appointment) {
    timers->heap.items[slot] = appointment;
    appointment.record->slot = slot;
}

/// Fills the hole at `slot`, moving up or down the heap as far as needed.
static void sift(cpxTimers *timers, size_t slot, cpxAppointment appointment) {
    const cpxAppointment *heap = timers->heap.items;
    for (; slot && isSooner(appointment, heap[(slot - 1) / 2]); slot = (slot - 1) / 2)
        put(timers, slot, heap[(slot - 1) / 2]);
    for (size_t child = 2 * slot + 1; child < timers->heap.count;
         slot = child, child = 2 * slot + 1) {
        child += child + 1 < timers->heap.count && isSooner(heap[child + 1], heap[child]);
        if (!isSooner(heap[child], appointment)) break;
        put(timers, slot, heap[child]);
    }
    put(timers, slot, appointment);
}

static void schedule(cpxTimerRecord *record) {
    cpxTimers *timers = record->timers;
    if (record->state.isRunning)
        sift(timers, timers->heap.count++, (cpxAppointment){dueTime(record), record});
}

static void unschedule(cpxTimerRecord *record) {
    cpxTimers *timers = record->timers;
    if (!record->state.isRunning) return;
    const cpxAppointment last = timers->heap.items[--timers->heap.count];
    if (last.record != record) sift(timers, record->slot, last);
}

void cpxTimerChange(cpxTimerRecord *record, cpxTimerState state) {
    unschedule(record);
    record->state = state;
    schedule(record);
    cpxLedgerTouch(cpxWorldLedger(record->timers->world), &record->entry);
}

cpxTimerState cpxTimerStopped(cpxTimerState state) {
    state.origin = state.laps = state.since = 0;
    state.isRunning = false;
    return state;
}

static void enlist(cpxTimerRecord *record) {
    cpxTimers *timers = record->timers;
    cpxMapPut(&timers->byId, record->state.id, record);
    record->liveSlot = timers->live.count;
    CPX_APPEND(timers->live, record);
    schedule(record);
}

static void delist(cpxTimerRecord *record) {
    cpxTimers *timers = record->timers;
    cpxMapRemove(&timers->byId, record->state.id);
    cpxTimerRecord *last = timers->live.items[--timers->live.count];
    last->liveSlot = record->liveSlot;
    timers->live.items[last->liveSlot] = last;
    unschedule(record);
}

static void unload(const cpxTarget *target) {
    if (target->formerPlace != CPX_PLACE_NONE) delist((cpxTimerRecord *)target->entry);
}

static void load(const cpxTarget *target) {
    if (target->place != CPX_PLACE_NONE) enlist((cpxTimerRecord *)target->entry);
}

static cpxObject describe(const cpxEntry *entry) {
    const cpxTimerState *state = entry->object;
    return (cpxObject){CPX_OBJECT_TIMER, .timer = {state->id}, .userData = state->data};
}

static void release(cpxEntry *entry) {
    enum { FEW_SPARES = 128 };
    cpxTimerRecord *record = (cpxTimerRecord *)entry;
    cpxTimers *timers = record->timers;
    if (timers->spares.count < FEW_SPARES + timers->recordCount / 4) {
        CPX_APPEND(timers->spares, record);
    } else {
        timers->recordCount--;
        cpxFree(record);
    }
}

static void releaseCounter(cpxEntry *entry) {
    (void)entry;
}

static const cpxEntryClass timerEntry = {CPX_RANK_FEATURE, .unload = unload, .load = load,
                                         .describe = describe, .release = release};
static const cpxEntryClass counterEntry = {CPX_RANK_LAST, .release = releaseCounter};

static bool stockSpare(cpxTimers *timers) {
    const size_t count = timers->recordCount + 1;
    if (!CPX_RESERVE(timers->spares, count) || !CPX_RESERVE(timers->heap, count) ||
        !CPX_RESERVE(timers->live, count) || !cpxMapReserve(&timers->byId, count))
        return false;
    cpxTimerRecord *record = cpxAllocate(1, sizeof *record);
    if (!record) return false;
    timers->recordCount++;
    CPX_APPEND(timers->spares, record);
    return true;
}

cpxTimerRecord *cpxTimerRecordNew(cpxTimers *timers, cpxTimerState state) {
    if (!timers->spares.count && !stockSpare(timers)) return NULL;
    cpxLedger *ledger = cpxWorldLedger(timers->world);
    cpxTimerRecord *record = timers->spares.items[timers->spares.count - 1];
    const size_t weight =
        sizeof *record + sizeof record + sizeof(cpxAppointment) + 4 * sizeof(cpxMapSlot);
    *record = (cpxTimerRecord){.timers = timers, .state = state};
    if (!cpxLedgerAdd(ledger, &record->entry, &timerEntry, &record->state, &record->image,
                      sizeof record->image, weight))
        return NULL;
    timers->spares.count--;
    return record;
}

void cpxTimerEnter(cpxTimerRecord *record) {
    cpxLedgerPlace(cpxWorldLedger(record->timers->world), &record->entry, CPX_PLACE_IN_PLAY);
    enlist(record);
}

cpxTimerRecord *cpxTimersAdd(cpxTimers *timers, cpxTimerState state) {
    cpxTimerRecord *record = cpxTimerRecordNew(timers, state);
    if (!record) return NULL;
    record->state.id = ++timers->lastId;
    cpxLedgerTouch(cpxWorldLedger(timers->world), &timers->counterEntry);
    cpxTimerEnter(record);
    return record;
}

void cpxTimersRemove(cpxTimerRecord *record) {
    delist(record);
    cpxLedgerPlace(cpxWorldLedger(record->timers->world), &record->entry, CPX_PLACE_NONE);
}

static void freeTimers(cpxFeature *feature) {
    cpxTimers *timers = (cpxTimers *)feature;
    for (size_t i = 0; i < timers->spares.count; i++) cpxFree(timers->spares.items[i]);
    cpxFree(timers->spares.items);
    cpxFree(timers->live.items);
    cpxFree(timers->heap.items);
    cpxFree(timers->sorted.items);
    cpxFree(timers->arriving.items);
    cpxMapFree(&timers->byId);
    cpxFree(timers);
}

static bool isDue(const cpxTimers *timers) {
    return timers->heap.count && timers->heap.items[0].due <= cpxTimersNow(timers) + 1;
}

static bool openStep(cpxFeature *feature) {
    cpxTimers *timers = (cpxTimers *)feature;
    timers->isStepOpen = true;
    return isDue(timers);
}

static void fire(cpxFeature *feature) {
    cpxTimers *timers = (cpxTimers *)feature;
    while (isDue(timers)) {
        cpxTimerRecord *record = timers->heap.items[0].record;
        cpxTimerState state = record->state;
        state.laps++;
        if (state.kind == CPX_TIMER_ONCE) {
            cpxTimersRemove(record);
        } else {
            cpxTimerChange(record,
                           state.kind == CPX_TIMER_REPEATING ? state : cpxTimerStopped(state));
        }
        state.func(timers->world, (cpxTimer){state.id}, state.data);
    }
    timers->isStepOpen = false;
}

static uint64_t hashTimer(const cpxTimerState *state) {
    uint64_t hash = cpxMixFloat(cpxMix(0, state->id), state->seconds);
    hash = cpxMix(cpxMix(cpxMix(hash, (uint64_t)state->origin), (uint64_t)state->laps),
                  (uint64_t)state->since);
    return cpxMix(hash, state->kind * 2 + state->isRunning);
}

bool cpxSortTimers(cpxTimers *timers) {
    cpxKeyedArray *sorted = &timers->sorted;
    sorted->count = 0;
    for (size_t i = 0; i < timers->live.count; i++) {
        cpxTimerRecord *record = timers->live.items[i];
        if (!cpxKeyedPush(sorted, (cpxKeyed){record->state.id, {record}})) return false;
    }
    cpxSort(sorted->items, sorted->count);
    return true;
}

static bool digestTimers(cpxFeature *feature, cpxDigest *digest) {
    cpxTimers *timers = (cpxTimers *)feature;
    const cpxKeyedArray *sorted = &timers->sorted;
    if (!cpxSortTimers(timers)) return false;
    for (size_t i = 0; i < sorted->count; i++) {
        const cpxTimerRecord *record = sorted->items[i].as.item;
        digest->add(digest, describe(&record->entry), hashTimer(&record->state));
    }
    digest->add(digest, (cpxObject){0}, timers->lastId);
    return true;
}

static uint64_t serialOf(const cpxFeature *feature, cpxObject object) {
    return cpxMapGet(&((const cpxTimers *)feature)->byId, object.timer.id) ? object.timer.id : 0;
}

static cpxObject find(const cpxFeature *feature, uint64_t serial) {
    const cpxTimerRecord *record = cpxMapGet(&((const cpxTimers *)feature)->byId, serial);
    return record ? describe(&record->entry) : (cpxObject){0};
}

static const cpxFeatureClass timersClass = {.wake = openStep,
                                            .act = fire,
                                            .digest = digestTimers,
                                            .save = cpxSaveTimers,
                                            .prepareLoad = cpxPrepareTimers,
                                            .abandonLoad = cpxAbandonTimers,
                                            .load = cpxLoadTimers,
                                            .kind = CPX_OBJECT_TIMER,
                                            .serialOf = serialOf,
                                            .find = find,
                                            .free = freeTimers};

bool cpxAddTimers(cpxWorld *world) {
    cpxLedger *ledger = cpxWorldLedger(world);
    cpxTimers *timers = cpxAllocate(1, sizeof *timers);
    if (!timers || !cpxLedgerAdd(ledger, &timers->counterEntry, &counterEntry, &timers->lastId,
                                 &timers->lastIdImage, sizeof timers->lastId, 0)) {
        cpxFree(timers);
        return false;
    }
    timers->world = world;
    cpxLedgerPlace(ledger, &timers->counterEntry, CPX_PLACE_IN_PLAY);
    cpxWorldAddFeature(world, &timers->feature, &timersClass);
    return true;
}

cpxTimers *cpxTimersOf(const cpxWorld *world) {
    return (cpxTimers *)cpxWorldFindFeature(world, &timersClass);
}
