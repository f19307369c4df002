// Timers as a feature of a world.
#ifndef CPX_TIMERS_H
#define CPX_TIMERS_H

#include "../world/feature.h"

typedef struct cpxTimers cpxTimers;

/// False if memory ran out.
bool cpxAddTimers(cpxWorld *world);
cpxTimers *cpxTimersOf(const cpxWorld *world);

#endif
