// How far the physics has run. That is the frame number until an update function pauses the physics
// or gives it more or less than the world's time step.
#ifndef CPX_PACE_H
#define CPX_PACE_H

#include "../state/ledger.h"

/// Reckoned from the last frame that was out of step, so that other frames change nothing.
typedef struct cpxPaceState {
    cpxFrame frame;
    double time;     ///< Where that frame left the physics, in fixed steps.
    double lastStep; ///< In seconds.
} cpxPaceState;

typedef struct cpxPace {
    cpxEntry entry;
    cpxPaceState state, image;
    double progress; ///< The fixed steps of physics in the frame that is being made.
} cpxPace;

/// False if memory ran out.
bool cpxPaceInit(cpxWorld *world);

/// The physics is about to run for `seconds`, in a frame or between two.
void cpxPaceAdvance(cpxWorld *world, double seconds);

/// Bracket a frame, inside `isStepping`.
void cpxPaceBeginFrame(cpxWorld *world);
void cpxPaceEndFrame(cpxWorld *world);

#endif
