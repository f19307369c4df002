// Timers in a save.
#include "../world/timers.h"
#include "../world/world.h"
#include "loading.h"

/// Twice the time of the last frame that a save can have, so that sums of three still fit.
#define MOST_TICKS 2e18

typedef struct TimerCounter {
    uint64_t made;
} TimerCounter;

#define ROW TimerCounter
static const cpxColumn timerCounterColumns[] = {CPX_UNSIGNED("made", made, 0, CPX_MOST_ID / 100)};
static const cpxSchema timerCounterSchema = CPX_SCHEMA("timers", 0, timerCounterColumns);
#undef ROW

static const char *const timerKindWords[] = {[CPX_TIMER_ONCE] = "once",
                                             [CPX_TIMER_REPEATING] = "repeating",
                                             [CPX_TIMER_REUSABLE] = "reusable",
                                             NULL};

typedef struct TimerRow {
    uint64_t id;
    cpxTimerState state;
    cpxSlice func;
    cpxReference data;
    bool isImmune;
} TimerRow;

#define ROW TimerRow
static const cpxColumn timerColumns[] = {
    CPX_UNSIGNED("id", id, CPX_ID),
    CPX_CHOICE("type", state.kind, timerKindWords),
    CPX_DOUBLES("seconds", state.seconds, CPX_AMOUNT),
    CPX_UNSIGNED("running", state.isRunning, CPX_FLAG),
    CPX_SIGNED("origin", state.origin, -MOST_TICKS, MOST_TICKS),
    CPX_SIGNED("laps", state.laps, 0, MOST_TICKS),
    CPX_SIGNED("since", state.since, -MOST_TICKS, MOST_TICKS),
    CPX_TEXT("function", func),
    CPX_REFERENCE("data", data),
    CPX_UNSIGNED("immune", isImmune, CPX_FLAG),
};
static const cpxSchema timerSchema = CPX_SCHEMA("timer", 1, timerColumns);
#undef ROW

void cpxSaveTimers(cpxTimers *timers, cpxSaving *saving) {
    cpxPutOnlyRow(&saving->writer, &timerCounterSchema, &(TimerCounter){timers->lastId});
    if (!cpxSortTimers(timers)) cpxRowsOutOfMemory(&saving->writer.rows);
    cpxBeginTable(&saving->writer, &timerSchema);
    for (size_t i = 0; i < timers->sorted.count; i++) {
        const cpxTimerRecord *record = timers->sorted.items[i].as.item;
        const cpxTimerState *state = &record->state;
        TimerRow row = {state->id * CPX_ID_SERIES + CPX_SERIES_TIMER, *state,
                        .data = cpxReferToData(saving, state->data),
                        .isImmune = record->entry.immuneSlot != 0};
        row.func = cpxNameOfFunc(saving, &row, (cpxAnyFunc)state->func, CPX_ROLE_TIMER);
        cpxPutRow(&saving->writer, &row);
    }
    cpxEndTable(&saving->writer);
}

static void doNothing(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

/// A repeat that is far behind would make up for it all in one step.
static const char *faultOfTimer(const cpxTimers *timers, const cpxLoading *loading,
                                const TimerRow *row) {
    const cpxTimerState *state = &row->state;
    const cpxTicks now = loading->frame * CPX_TICKS_PER_STEP;
    const double span = state->period * ((double)state->laps + 1);
    if (state->id > timers->arrivingLastId) return "its id has not been given yet";
    if (!row->func.size) return "it has no function";
    if (state->seconds / loading->dt > CPX_MOST_TIMER_STEPS || span > 2 * MOST_TICKS)
        return "it is too long";
    if (state->since > now || state->origin > now) return "it began after the present frame";
    if (state->kind != CPX_TIMER_REPEATING) return NULL;
    if (state->seconds < loading->dt / CPX_MOST_FIRINGS_A_STEP) return "it repeats too often";
    const cpxTicks clock = state->isRunning ? now : state->since;
    return state->origin + llround(span) < clock - CPX_TICKS_PER_STEP ? "it is overdue" : NULL;
}

static void readTimer(cpxTimers *timers, cpxLoading *loading, TimerRow *row) {
    cpxRows *rows = &loading->reader.rows;
    row->state.id = row->id / CPX_ID_SERIES;
    row->state.period = cpxStepsIn(row->state.seconds, loading->dt) * CPX_TICKS_PER_STEP;
    const char *fault = faultOfTimer(timers, loading, row);
    if (fault) cpxRefuseRow(rows, row, "%s", fault);
    row->state.func =
        (cpxTimerFunc)cpxFuncOfName(loading, row, row->func, CPX_ROLE_TIMER, (cpxAnyFunc)doNothing);
    cpxLoadedObject *loaded = cpxAddLoadedObject(loading, row, row->id, CPX_OBJECT_TIMER, NULL);
    if (!loaded) return;
    cpxTimerRecord *record = CPX_RESERVE(timers->arriving, timers->arriving.count + 1)
                                 ? cpxTimerRecordNew(timers, row->state)
                                 : NULL;
    if (!record) {
        cpxRowsOutOfMemory(rows);
        return;
    }
    CPX_APPEND(timers->arriving, record);
    cpxFixLater(loading, row->data, &record->state.data);
    loaded->entry = &record->entry;
    loaded->isImmune = row->isImmune;
    cpxEntry *original = cpxMapGet(&loading->originals, row->id);
    if (original && original->klass == record->entry.klass)
        cpxKeepObject(loading, loaded, original, record, original, sizeof *record);
}

void cpxPrepareTimers(cpxTimers *timers, cpxLoading *loading) {
    TimerCounter counter;
    if (!cpxTakeOnlyRow(&loading->reader, &timerCounterSchema, &counter)) return;
    timers->arrivingLastId = counter.made;
    cpxBeginReading(&loading->reader, &timerSchema);
    for (TimerRow row; cpxTakeRow(&loading->reader, &row);) readTimer(timers, loading, &row);
}

static void discardTimer(cpxTimers *timers, cpxTimerRecord *record) {
    cpxLedgerForget(&timers->world->ledger, &record->entry);
    record->entry.klass->release(&record->entry);
}

void cpxAbandonTimers(cpxTimers *timers) {
    while (timers->arriving.count)
        discardTimer(timers, timers->arriving.items[--timers->arriving.count]);
}

void cpxLoadTimers(cpxTimers *timers, const cpxLoading *loading) {
    while (timers->live.count) cpxTimersRemove(timers->live.items[timers->live.count - 1]);
    for (size_t i = 0; i < timers->arriving.count; i++) {
        cpxTimerRecord *copy = timers->arriving.items[i], *record = cpxFinalAddress(loading, copy);
        if (record != copy) {
            record->state = copy->state;
            discardTimer(timers, copy);
        }
        cpxTimerEnter(record);
    }
    timers->arriving.count = 0;
    timers->lastId = timers->arrivingLastId;
    cpxLedgerMarkDirty(&timers->world->ledger, &timers->counterEntry);
}
