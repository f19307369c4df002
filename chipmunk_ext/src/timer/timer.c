// The public timer calls.
#include "../base/error.h"
#include "../world/clock.h"
#include "schedule.h"

static bool isBadDuration(const cpxWorld *world, cpxTimerKind kind, double seconds,
                          const char *caller) {
    if (cpxIsBadAmount(seconds, "seconds", caller)) return true;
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
    if (cpxIsMissing(world, "world", caller)) return NULL;
    cpxTimerRecord *record = cpxMapGet(&cpxTimersOf(world)->byId, timer.id);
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
    if (cpxWorldIsClosed(world, caller) ||
        isBadDuration(world, (cpxTimerKind)state.kind, state.seconds, caller))
        return (cpxTimer){0};
    if (!state.func) {
        cpxFail(CPX_ERROR_ARGUMENT, caller,
                "func is NULL; pass the function to call when the timer fires");
        return (cpxTimer){0};
    }
    state.period = periodOf(world, state.seconds);
    cpxTimerRecord *record = cpxTimersAdd(cpxTimersOf(world), state);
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
    if (!record || isBadDuration(world, (cpxTimerKind)record->state.kind, seconds, __func__))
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
        CPX_MISSING(world) ? NULL : cpxMapGet(&cpxTimersOf(world)->byId, timer.id);
    return record && record->state.isRunning;
}
