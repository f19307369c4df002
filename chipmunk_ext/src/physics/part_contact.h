// Making and editing the contacts between a part and its cargo.
#ifndef CPX_PART_CONTACT_H
#define CPX_PART_CONTACT_H

#include "hooks.h"

#include <stdbool.h>

/// A pair in the narrow phase. `arbiter` is set if, and while, its contacts are bound for the
/// solver.
typedef struct cpxTouch {
    const cpxPairCall *call;
    cpShape *part, *cargo;
    cpCollisionID id;
    cpArbiter *arbiter;
} cpxTouch;

/// Whether `shape` is static and solid, like a wall.
bool cpxShapeIsScenery(const cpShape *shape);

/// Runs Chipmunk's narrow phase and the game's handlers.
void cpxTouchCollide(cpxTouch *touch);

/// The same, as if the part's shape reached from `a` to `b` in the world.
void cpxTouchCollideAs(cpxTouch *touch, cpVect a, cpVect b);

/// The contact normal, from the part to the cargo.
cpVect cpxTouchGetNormal(const cpxTouch *touch);

/// Where contact `index` is on the part's surface.
cpVect cpxTouchGetPoint(const cpxTouch *touch, int index);

/// Takes a contact from the solver, and the arbiter with its last one.
void cpxTouchDrop(cpxTouch *touch, int index);

/// Makes the part's surface move at `velocity` relative to its body, along the normal too.
void cpxTouchAddSurfaceVelocity(cpxTouch *touch, cpVect velocity);

/// Carries on from the same cargo's contact with another part: its impulses, or its being ignored.
void cpxTouchInherit(cpxTouch *touch, const cpArbiter *former);

/// The arbiter of two shapes that have begun to touch and not yet separated, or NULL.
const cpArbiter *cpxFindOpenArbiter(const cpSpace *space, const cpShape *a, const cpShape *b);

/// Before a step in which `part` will jump by `move`: has the bodies that it touches step out of
/// its way, as the solver does with an overlap. Their velocities stay as they are.
void cpxPartMakeWay(const cpShape *part, cpTransform move, cpFloat dt);

#endif
