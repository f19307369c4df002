// Timers' state, and the schedule of those that are running.
//
// Time is an integer count of ticks, a million to a step. A repeat's times are all reckoned from
// one origin, so rounding never adds up, and a waiting timer's state never changes.
#ifndef CPX_WORLD_TIMERS_H
#define CPX_WORLD_TIMERS_H

#include "../base/map.h"
#include "../base/sort.h"
#include "world.h"

#include <chipmunk_ext/timer.h>

typedef int64_t cpxTicks;
enum { CPX_TICKS_PER_STEP = 1000000, CPX_MOST_FIRINGS_A_STEP = 1024 };
#define CPX_MOST_TIMER_STEPS 1e12

typedef enum cpxTimerKind { CPX_TIMER_ONCE, CPX_TIMER_REPEATING, CPX_TIMER_REUSABLE } cpxTimerKind;

typedef struct cpxTimerState {
    uint64_t id;
    double seconds, period; ///< As the game gave it, and in ticks.
    cpxTicks origin;
    int64_t laps;   ///< Periods completed since the origin.
    cpxTicks since; ///< When it last started, or last halted.
    cpxTimerFunc func;
    void *data;
    uint32_t kind, isRunning;
} cpxTimerState;

typedef struct cpxTimerRecord {
    cpxEntry entry;
    cpxTimers *timers;
    size_t slot; ///< In the heap, while it is running.
    uint32_t liveSlot;
    cpxTimerState state, image;
} cpxTimerRecord;

typedef struct cpxAppointment {
    cpxTicks due;
    cpxTimerRecord *record;
} cpxAppointment;

struct cpxTimers {
    cpxWorld *world;
    cpxMap byId;
    CPX_ARRAY(cpxTimerRecord *) live; ///< The same timers, in no order.
    CPX_ARRAY(cpxAppointment) heap;
    /// Released records, kept so that a chain of timers allocates nothing.
    CPX_ARRAY(cpxTimerRecord *) spares;
    size_t recordCount;
    bool isStepOpen;      ///< The frame has risen, and its timers have not all fired.
    cpxKeyedArray sorted; ///< Scratch.
    cpxEntry counterEntry;
    uint64_t lastId, lastIdImage;
    CPX_ARRAY(cpxTimerRecord *) arriving; ///< Those of a load that may still fail.
    uint64_t arrivingLastId;
};

static inline cpxTicks cpxTimersNow(const cpxTimers *timers) {
    return cpxWorldGetFrame(timers->world) * CPX_TICKS_PER_STEP;
}

/// The length of `laps` of the timer's periods.
cpxTicks cpxTimerSpan(const cpxTimerRecord *record, int64_t laps);

/// A timer that is not in play until it is entered, which cannot fail. NULL if memory ran out.
cpxTimerRecord *cpxTimerRecordNew(cpxTimers *timers, cpxTimerState state);
void cpxTimerEnter(cpxTimerRecord *record);

/// A stopped timer with the next id, or NULL if memory ran out.
cpxTimerRecord *cpxTimersAdd(cpxTimers *timers, cpxTimerState state);
void cpxTimersRemove(cpxTimerRecord *record);

/// NULL if the entry is not a timer's.
cpxTimerRecord *cpxTimerOfEntry(cpxEntry *entry);

/// Replaces a timer's state, and reschedules it to match.
void cpxTimerChange(cpxTimerRecord *record, cpxTimerState state);

cpxTimerState cpxTimerStopped(cpxTimerState state);

/// Fills `sorted` with the live timers, by id. False if memory ran out.
bool cpxSortTimers(cpxTimers *timers);

/// Sets the world's `timers`. False if memory ran out.
bool cpxAddTimers(cpxWorld *world);

/// Comes after the ledger is freed. NULL is ignored.
void cpxTimersFree(cpxTimers *timers);

/// The frame number has risen. Returns whether any timer is due.
bool cpxTimersBeginFrame(cpxTimers *timers);
void cpxTimersFire(cpxTimers *timers);

/// False if memory ran out.
bool cpxTimersDigest(cpxTimers *timers, cpxDigest *digest);

/// The timer with that handle, or CPX_OBJECT_NONE.
cpxObject cpxTimersFind(const cpxTimers *timers, uint64_t id);

#endif
