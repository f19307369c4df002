// Moving cargo without changing its velocity, as to clear the way for a part that is about to jump.
#ifndef CPX_PART_PUSH_H
#define CPX_PART_PUSH_H

#include <chipmunk_ext/types.h>

/// A rigid move in one step: a turn about `pivot`, and then a shift.
typedef struct cpxJump {
    cpVect pivot, shift;
    cpFloat turn, dt;
    cpFloat formerSpin; ///< That of the step before, which cargo has picked up already.
} cpxJump;

/// Has the bodies that `part` touches step out of its way and turn with it, as the solver does with
/// an overlap. Their velocities stay as they are.
void cpxPartMakeWay(const cpShape *part, cpxJump jump);

/// How far the next step will move the body, with what it needs to undo overlaps.
cpVect cpxGetNextMove(const cpBody *body, cpFloat dt);

/// Its velocity stays as it is.
void cpxSetNextMove(cpBody *body, cpVect move, cpFloat dt);

#endif
