// What the other folders need of a body, beyond Chipmunk's own calls.
#ifndef CPX_PHYSICS_BODIES_H
#define CPX_PHYSICS_BODIES_H

#include "../base/array.h"

#include <chipmunk_ext/types.h>
#include <stdbool.h>

static inline bool cpxIsFinite(cpVect vector) {
    return isfinite(vector.x) && isfinite(vector.y);
}

/// A body's numbers can blow up, and the step goes on. But a debug build of Chipmunk aborts in any
/// setter that meets them, so the library asks first.
static inline bool cpxBodyIsSane(const cpBody *body) {
    return cpxIsFinite(cpBodyGetPosition(body)) && cpxIsFinite(cpBodyGetVelocity(body)) &&
           isfinite(cpBodyGetAngle(body)) && isfinite(cpBodyGetAngularVelocity(body));
}

// Chipmunk works out a body's transform by the system's sine and cosine, which differ between
// processors. These work it out again by ours.

void cpxSetPosition(cpBody *body, cpVect position);
void cpxSetAngle(cpBody *body, cpFloat angle);

/// Follows any call that has had Chipmunk add up the masses of the body's shapes, since that sets
/// the position of a dynamic body. `body` may be NULL.
void cpxFollowMassChange(cpBody *body);

/// The same, after a shape was added, removed or reshaped, which does that only if it has mass.
void cpxFollowShapeChange(const cpShape *shape);

/// Brings a dynamic body to a velocity, inside the solver, as nearly as an impulse allows. Gravity
/// does not act on it.
typedef struct cpxPull {
    cpBody *body;
    cpVect velocity;
    cpFloat spin;
    cpFloat maxImpulse, maxTwist;
    cpVect impulse; ///< With `twist`: what the last step took, and afterwards what this one did.
    cpFloat twist;
    cpVect weightless; ///< The solver's own: the body's velocity if gravity had not acted.
} cpxPull;

typedef CPX_ARRAY(cpxPull) cpxPulls;

/// Applies it now, with no regard for contacts.
void cpxPullOnce(const cpxPull *pull);

#endif
