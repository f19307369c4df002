// Timers. Those that run wait in a binary heap, the soonest first.
#include "timers.h"

#include "../base/assert.h"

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
    CPX_ASSERT(timers->heap.items[record->slot].record == record);
    const cpxAppointment last = timers->heap.items[--timers->heap.count];
    if (last.record != record) sift(timers, record->slot, last);
}

void cpxTimerChange(cpxTimerRecord *record, cpxTimerState state) {
    unschedule(record);
    record->state = state;
    schedule(record);
    cpxLedgerMarkDirty(&record->timers->world->ledger, &record->entry);
}

cpxTimerState cpxTimerStopped(cpxTimerState state) {
    state.origin = state.laps = state.since = 0;
    state.isRunning = false;
    return state;
}

static void enlistTimer(cpxTimerRecord *record) {
    cpxTimers *timers = record->timers;
    cpxMapPut(&timers->byId, record->state.id, record);
    CPX_ASSERT(!record->liveSlot);
    CPX_ENLIST(timers->live, record, liveSlot);
    schedule(record);
}

static void delistTimer(cpxTimerRecord *record) {
    cpxTimers *timers = record->timers;
    cpxMapRemove(&timers->byId, record->state.id);
    CPX_ASSERT(record->liveSlot);
    CPX_DELIST(timers->live, record, liveSlot);
    unschedule(record);
}

static void withdrawTimer(const cpxTarget *target) {
    if (target->formerPlace != CPX_PLACE_NONE) delistTimer((cpxTimerRecord *)target->entry);
}

static void applyTimer(const cpxTarget *target) {
    if (target->place != CPX_PLACE_NONE) enlistTimer((cpxTimerRecord *)target->entry);
}

static cpxObject describe(const cpxEntry *entry) {
    const cpxTimerState *state = entry->object;
    return (cpxObject){CPX_OBJECT_TIMER, .timer = {state->id}, .userData = state->data};
}

static void releaseTimer(cpxEntry *entry) {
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

static const cpxEntryClass timerEntry = {CPX_RANK_FIRST, .withdraw = withdrawTimer,
                                         .apply = applyTimer, .describe = describe,
                                         .release = releaseTimer};

cpxTimerRecord *cpxTimerOfEntry(cpxEntry *entry) {
    return entry->klass == &timerEntry ? (cpxTimerRecord *)entry : NULL;
}

static bool stockSpareTimer(cpxTimers *timers) {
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
    if (!timers->spares.count && !stockSpareTimer(timers)) return NULL;
    cpxLedger *ledger = &timers->world->ledger;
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
    cpxLedgerPlace(&record->timers->world->ledger, &record->entry, CPX_PLACE_IN_PLAY);
    enlistTimer(record);
}

cpxTimerRecord *cpxTimersAdd(cpxTimers *timers, cpxTimerState state) {
    cpxTimerRecord *record = cpxTimerRecordNew(timers, state);
    if (!record) return NULL;
    record->state.id = ++timers->lastId;
    cpxLedgerMarkDirty(&timers->world->ledger, &timers->counterEntry);
    cpxTimerEnter(record);
    return record;
}

void cpxTimersRemove(cpxTimerRecord *record) {
    delistTimer(record);
    cpxLedgerPlace(&record->timers->world->ledger, &record->entry, CPX_PLACE_NONE);
}

void cpxTimersFree(cpxTimers *timers) {
    if (!timers) return;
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

bool cpxTimersBeginFrame(cpxTimers *timers) {
    timers->isStepOpen = true;
    return isDue(timers);
}

void cpxTimersFire(cpxTimers *timers) {
    while (isDue(timers)) {
        cpxTimerRecord *record = timers->heap.items[0].record;
        cpxTimerState state = record->state;
        CPX_ASSERT(state.isRunning);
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

bool cpxTimersDigest(cpxTimers *timers, cpxDigest *digest) {
    const cpxKeyedArray *sorted = &timers->sorted;
    if (!cpxSortTimers(timers)) return false;
    for (size_t i = 0; i < sorted->count; i++) {
        const cpxTimerRecord *record = sorted->items[i].as.item;
        digest->add(digest, describe(&record->entry), hashTimer(&record->state));
    }
    digest->add(digest, (cpxObject){0}, timers->lastId);
    return true;
}

cpxObject cpxTimersFind(const cpxTimers *timers, uint64_t id) {
    const cpxTimerRecord *record = cpxMapGet(&timers->byId, id);
    return record ? describe(&record->entry) : (cpxObject){0};
}

bool cpxAddTimers(cpxWorld *world) {
    cpxTimers *timers = world->timers = cpxAllocate(1, sizeof *timers);
    if (!timers) return false;
    timers->world = world;
    return cpxLedgerAddPlain(&world->ledger, &timers->counterEntry, &timers->lastId,
                             &timers->lastIdImage, sizeof timers->lastId);
}

// The public timer calls.

static bool refuseBadDuration(const cpxWorld *world, cpxTimerKind kind, double seconds,
                              const char *caller) {
    if (cpxRefuseBadAmount(seconds, "seconds", caller)) return true;
    if (seconds / cpxWorldGetTimeStep(world) > CPX_MOST_TIMER_STEPS) {
        cpxFail(CPX_ERROR_ARGUMENT, caller,
                "seconds is %g; pass at most %g, or leave the timer stopped", seconds,
                CPX_MOST_TIMER_STEPS * cpxWorldGetTimeStep(world));
        return true;
    }
    if (kind != CPX_TIMER_REPEATING ||
        seconds >= cpxWorldGetTimeStep(world) / CPX_MOST_FIRINGS_A_STEP)
        return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller,
            "a repeat of %g s would fire over %d times a step; pass at least %g", seconds,
            CPX_MOST_FIRINGS_A_STEP, cpxWorldGetTimeStep(world) / CPX_MOST_FIRINGS_A_STEP);
    return true;
}

static double periodOf(const cpxWorld *world, double seconds) {
    return cpxStepsIn(seconds, cpxWorldGetTimeStep(world)) * CPX_TICKS_PER_STEP;
}

static cpxTimerRecord *find(const cpxWorld *world, cpxTimer timer, const char *caller) {
    if (cpxRefuseNull(world, "world", caller)) return NULL;
    cpxTimerRecord *record = cpxMapGet(&world->timers->byId, timer.id);
    if (!record)
        cpxFail(CPX_ERROR_ARGUMENT, caller,
                "the handle has expired or never was a timer; make a new one, with cpxTimerNew if "
                "it is to fire again");
    return record;
}

static void start(cpxTimerRecord *record) {
    cpxTimerState state = record->state;
    const cpxTicks now = cpxTimersNow(record->timers);
    state.origin += now - state.since;
    state.since = now;
    state.isRunning = true;
    cpxTimerChange(record, state);
}

static cpxTimer create(cpxWorld *world, cpxTimerState state, const char *caller) {
    if (cpxRefuseClosedWorld(world, caller) ||
        refuseBadDuration(world, (cpxTimerKind)state.kind, state.seconds, caller))
        return (cpxTimer){0};
    if (!state.func) {
        cpxFail(CPX_ERROR_ARGUMENT, caller,
                "func is NULL; pass the function to call when the timer fires");
        return (cpxTimer){0};
    }
    state.period = periodOf(world, state.seconds);
    cpxTimerRecord *record = cpxTimersAdd(world->timers, state);
    if (!record) {
        cpxFailMemory(caller);
        return (cpxTimer){0};
    }
    if (state.kind != CPX_TIMER_REUSABLE) start(record);
    return (cpxTimer){record->state.id};
}

cpxTimer cpxTimerAfter(cpxWorld *world, double seconds, cpxTimerFunc func, void *data) {
    return create(
        world,
        (cpxTimerState){.seconds = seconds, .func = func, .data = data, .kind = CPX_TIMER_ONCE},
        __func__);
}

cpxTimer cpxTimerEvery(cpxWorld *world, double seconds, cpxTimerFunc func, void *data) {
    return create(world,
                  (cpxTimerState){
                      .seconds = seconds, .func = func, .data = data, .kind = CPX_TIMER_REPEATING},
                  __func__);
}

cpxTimer cpxTimerNew(cpxWorld *world, double seconds, cpxTimerFunc func, void *data) {
    return create(
        world,
        (cpxTimerState){.seconds = seconds, .func = func, .data = data, .kind = CPX_TIMER_REUSABLE},
        __func__);
}

cpxStatus cpxTimerStart(cpxWorld *world, cpxTimer timer) {
    cpxTimerRecord *record = find(world, timer, __func__);
    if (!record) return CPX_ERROR_ARGUMENT;
    if (record->state.isRunning)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "the timer is running already; to begin again, call cpxTimerStop first");
    start(record);
    return CPX_OK;
}

cpxStatus cpxTimerPause(cpxWorld *world, cpxTimer timer) {
    cpxTimerRecord *record = find(world, timer, __func__);
    if (!record) return CPX_ERROR_ARGUMENT;
    cpxTimerState state = record->state;
    if (state.isRunning) state.since = cpxTimersNow(record->timers);
    state.isRunning = false;
    cpxTimerChange(record, state);
    return CPX_OK;
}

cpxStatus cpxTimerStop(cpxWorld *world, cpxTimer timer) {
    cpxTimerRecord *record = find(world, timer, __func__);
    if (!record) return CPX_ERROR_ARGUMENT;
    cpxTimerChange(record, cpxTimerStopped(record->state));
    return CPX_OK;
}

cpxStatus cpxTimerCancel(cpxWorld *world, cpxTimer timer) {
    cpxTimerRecord *record = find(world, timer, __func__);
    if (!record) return CPX_ERROR_ARGUMENT;
    cpxTimersRemove(record);
    return CPX_OK;
}

/// The time that its clock shows.
static cpxTicks clockOf(const cpxTimerRecord *record) {
    return record->state.isRunning ? cpxTimersNow(record->timers) : record->state.since;
}

cpxStatus cpxTimerSetDuration(cpxWorld *world, cpxTimer timer, double seconds) {
    cpxTimerRecord *record = find(world, timer, __func__);
    if (!record || refuseBadDuration(world, (cpxTimerKind)record->state.kind, seconds, __func__))
        return CPX_ERROR_ARGUMENT;
    if (seconds == record->state.seconds) return CPX_OK;
    cpxTimerState state = record->state;
    const cpxTicks now = clockOf(record);
    state.origin += cpxTimerSpan(record, state.laps);
    state.laps = 0;
    state.seconds = seconds;
    record->state.period = state.period = periodOf(world, seconds);
    const cpxTicks period = cpxTimerSpan(record, 1);
    // A repeat must not make up for periods that were never its own.
    const bool isStepOpen = state.isRunning && record->timers->isStepOpen;
    const cpxTicks earliest = isStepOpen ? now - CPX_TICKS_PER_STEP + 2 : now;
    if (state.origin + period < earliest) state.origin = now - period;
    cpxTimerChange(record, state);
    return CPX_OK;
}

double cpxTimerGetDuration(const cpxWorld *world, cpxTimer timer) {
    const cpxTimerRecord *record = find(world, timer, __func__);
    return record ? record->state.seconds : 0;
}

static double elapsed(const cpxTimerRecord *record) {
    const cpxTicks ticks =
        clockOf(record) - record->state.origin - cpxTimerSpan(record, record->state.laps);
    return fmin(
        fmax((double)ticks / CPX_TICKS_PER_STEP * cpxWorldGetTimeStep(record->timers->world), 0),
        record->state.seconds);
}

double cpxTimerGetRemaining(const cpxWorld *world, cpxTimer timer) {
    const cpxTimerRecord *record = find(world, timer, __func__);
    return record ? record->state.seconds - elapsed(record) : 0;
}

double cpxTimerGetProgress(const cpxWorld *world, cpxTimer timer) {
    const cpxTimerRecord *record = find(world, timer, __func__);
    return record && record->state.seconds > 0 ? elapsed(record) / record->state.seconds : 0;
}

cpBool cpxTimerIsRunning(const cpxWorld *world, cpxTimer timer) {
    const cpxTimerRecord *record =
        CPX_REFUSE_NULL(world) ? NULL : cpxMapGet(&world->timers->byId, timer.id);
    return record && record->state.isRunning;
}
