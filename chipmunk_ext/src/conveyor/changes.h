// Applying what the game has asked of a belt: in the next step, or at once where that is promised.
#ifndef CPX_CHANGES_H
#define CPX_CHANGES_H

#include "belt.h"

/// Says that the belt's state has changed.
void cpxBeltTouch(cpxConveyor *belt);

/// Whether the next step has anything to apply.
bool cpxBeltHasNews(const cpxBeltState *state);

/// If the belt's parts are free to move, applies what does not wait for a step: a teleport, and
/// all but the speed of a belt that has never stepped.
void cpxBeltApplyAtOnce(cpxConveyor *belt);

/// Applies the rest, just before the physics runs.
void cpxBeltApplyInStep(cpxConveyor *belt);

#endif
