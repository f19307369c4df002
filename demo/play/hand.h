// Dragging bodies with the mouse. The hand is a body in the space and its grip is a joint, so a
// drag rewinds with no state of its own.
#ifndef DEMO_HAND_H
#define DEMO_HAND_H

#include "../scenes/scene.h"

cpBody *handNew(const Stage *stage);

/// Grabs, pulls or lets go. Call it before each step's physics.
void handStep(cpBody *hand, const Stage *stage, const Input *input);

/// The joint from the hand to what it holds, or NULL.
cpConstraint *handGrip(cpBody *hand);

#endif
