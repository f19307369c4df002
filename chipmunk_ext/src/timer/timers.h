// A world's timers, as the step loop sees them.
#ifndef CPX_TIMERS_H
#define CPX_TIMERS_H

#include "../base/digest.h"

#include <stdbool.h>

typedef struct cpxTimers cpxTimers;

/// NULL if memory ran out.
cpxTimers *cpxTimersNew(cpxWorld *world);

/// Runs after the ledger has released every entry. NULL is ignored.
void cpxTimersFree(cpxTimers *timers);

/// Says that the frame has risen. True if a timer is due.
bool cpxTimersBeginStep(cpxTimers *timers);
void cpxTimersFire(cpxTimers *timers);

/// False if memory ran out.
bool cpxTimersDigest(cpxTimers *timers, cpxDigest *digest);

#endif
