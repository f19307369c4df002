// Timers on the fixed step.
#ifndef CHIPMUNK_EXT_TIMER_H
#define CHIPMUNK_EXT_TIMER_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// A timer fires in the first step that reaches its time, to a millionth of a step, and never in the
// step that started it: at 60 Hz, 0 s is 1 step, 0.1 s is 6 and 0.5 s is 30. Timers due in one step
// fire in order of due time, then of creation. Every call here is legal in any callback.
//
// A float cannot hold 0.1 or 1/60. Where the delay or `dt` was one, their ratio is taken as the
// whole number or simple fraction that lies within a float's rounding, if there is one.
//
// Timers rewind, and a replay hands out the same handles again. A handle from an abandoned future
// may so come to mean another timer: keep handles in cpxWorldAddState memory. An expired handle is
// CPX_ERROR_ARGUMENT. `data` must live until CPX_OBJECT_RELEASED.

typedef void (*cpxTimerFunc)(cpxWorld *world, cpxTimer timer, void *data);

/// A running timer that fires once. Its handle has expired by the time `func` runs.
CPX_EXPORT cpxTimer cpxTimerAfter(cpxWorld *world, double seconds, cpxTimerFunc func, void *data);

/// A running timer that repeats without drift. A period under dt fires several times a step; one
/// under dt/1024 is refused.
CPX_EXPORT cpxTimer cpxTimerEvery(cpxWorld *world, double seconds, cpxTimerFunc func, void *data);

/// A stopped timer to start as often as needed. It stops and resets just before `func` runs.
CPX_EXPORT cpxTimer cpxTimerNew(cpxWorld *world, double seconds, cpxTimerFunc func, void *data);

/// Starts or resumes. If it is running already: CPX_ERROR_STATE, and it runs on.
CPX_EXPORT cpxStatus cpxTimerStart(cpxWorld *world, cpxTimer timer);

/// Halts it and keeps the elapsed time. Fine on an idle timer.
CPX_EXPORT cpxStatus cpxTimerPause(cpxWorld *world, cpxTimer timer);

/// Halts and resets it. Fine on an idle timer.
CPX_EXPORT cpxStatus cpxTimerStop(cpxWorld *world, cpxTimer timer);

/// Ends it for good; the handle expires.
CPX_EXPORT cpxStatus cpxTimerCancel(cpxWorld *world, cpxTimer timer);

/// Keeps the elapsed time. A running timer that is then overdue fires once, when timers next do.
CPX_EXPORT cpxStatus cpxTimerSetDuration(cpxWorld *world, cpxTimer timer, double seconds);
CPX_EXPORT double cpxTimerGetDuration(const cpxWorld *world, cpxTimer timer);

/// Seconds of running time until it next fires.
CPX_EXPORT double cpxTimerGetRemaining(const cpxWorld *world, cpxTimer timer);

/// Elapsed time over duration, from 0 to 1.
CPX_EXPORT double cpxTimerGetProgress(const cpxWorld *world, cpxTimer timer);

/// False for a paused, stopped or expired timer; asking about those sets no error.
CPX_EXPORT cpBool cpxTimerIsRunning(const cpxWorld *world, cpxTimer timer);

#ifdef __cplusplus
}
#endif

#endif
