// The world's way to the physics' lists of slowed bodies and zones.
#ifndef CPX_TRACK_SLOW_H
#define CPX_TRACK_SLOW_H

#include "../physics/slow.h"
#include "tracker.h"

cpxSlow *cpxTrackerGetSlow(cpxTracker *tracker);

/// Once the lists are filled for a step of `dt`, brings the bodies' velocities to their scales.
void cpxTrackerBeginSlowStep(cpxTracker *tracker, cpFloat dt);

/// Empties the lists.
void cpxTrackerEndSlowStep(cpxTracker *tracker);

#endif
