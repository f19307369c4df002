// Slowed bodies and zones, as one step of the physics has them. The world lists them before the
// step and takes the results after it, so nothing here is state.
#ifndef CPX_PHYSICS_SLOWED_H
#define CPX_PHYSICS_SLOWED_H

#include "../base/array.h"
#include "../base/map.h"
#include "part.h"
#include "zones.h"

typedef struct cpxSlowBody {
    cpBody *body;
    uint64_t id;  ///< 0 for one that the step found in a zone.
    double own;   ///< The scale that the game set.
    double scale; ///< The one that its velocity is at.
    /// Its velocity in its own time, if it is frozen or kinematic, and otherwise zeros.
    cpxRates held;
    cpFloat lag; ///< Seconds of acceleration that it is owed for a change of scale in this step.
    bool isAsListed; ///< Nothing that the world keeps of it has changed.
    bool isExempt;   ///< It is being taken to a pose, at the world's pace.
} cpxSlowBody;

/// What the solver is given in place of the game's values, to be put back after it.
typedef struct cpxSlowContact {
    cpArbiter *arbiter;
    cpVect surfaceVelocity;
} cpxSlowContact;

typedef struct cpxSlowMotor {
    cpConstraint *joint;
    cpFloat rate;
} cpxSlowMotor;

typedef struct cpxSlow {
    cpxZones zones;
    cpxZoneIndex zoneIndex;
    CPX_ARRAY(cpxSlowBody) bodies;
    cpxMap byBody;                    ///< From an address to 1 + its index in `bodies`.
    CPX_ARRAY(cpArbiter *) contacts;  ///< Those that have the solver's masses.
    CPX_ARRAY(cpxSlowContact) edited; ///< Those of them that have more than that to be put back.
    CPX_ARRAY(cpxSlowMotor) motors;
    CPX_ARRAY(void *) joints; ///< Those that can move something.
    bool hasScaledMasses;
    bool isOutOfMemory;
} cpxSlow;

static inline cpxSlowBody *cpxFindSlowBody(const cpxSlow *slow, const cpBody *body) {
    const size_t number = cpxMapGetNumber(&slow->byBody, (uintptr_t)body);
    return number ? &slow->bodies.items[number - 1] : NULL;
}

/// In a step, the scale that the body's velocity is at.
static inline cpFloat cpxScaleInStep(const cpxSlow *slow, const cpBody *body) {
    const cpxSlowBody *found = cpxFindSlowBody(slow, body);
    return found ? (cpFloat)found->scale : 1;
}

/// Lists a body at a scale of 1, unless it is listed. NULL, and `isOutOfMemory`, if memory ran out.
cpxSlowBody *cpxListSlowBody(cpxSlow *slow, cpBody *body);

/// Slows the surfaces and the corrections of an arbiter that the solver has just prepared,
/// given its bodies' scales, which are not both 1.
void cpxScaleContacts(cpxSlow *slow, cpArbiter *arbiter, cpFloat scaleA, cpFloat scaleB);

/// Changes the body's velocity to what it is at a scale of 1.
void cpxEndSlowing(cpxSlowBody *slowed);

/// Gives a frozen body's zeros the sign that tells them from the game's: see track/hidden.c.
void cpxSignFrozen(cpBody *body);

void cpxSlowFree(cpxSlow *slow);

#endif
