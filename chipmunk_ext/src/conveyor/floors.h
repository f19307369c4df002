// Floors in a step: which one carries each body, and how. Nothing here outlasts the step.
#ifndef CPX_FLOORS_H
#define CPX_FLOORS_H

#include "../base/array.h"
#include "../base/map.h"
#include "../physics/part.h"

/// A floor's segment and a solid shape of a dynamic body, whose boxes overlap.
typedef struct cpxBid cpxBid;

typedef struct cpxFloors {
    CPX_ARRAY(cpxBid) bids;
    cpxMap bidsByBody; ///< The first of each body's.
    CPX_ARRAY(cpxDrag) drags;
    CPX_ARRAY(cpxEdge) edges; ///< Those of the drags that are in crowds.
    bool isOutOfMemory;
} cpxFloors;

// In the order of a step.
void cpxFloorsClear(cpxFloors *floors);
void cpxFloorsSurvey(cpxFloors *floors, const cpxPart *segment, cpShape *shape);
void cpxFloorsCollide(cpxFloors *floors, cpxTouch *touch, const cpxPart *segment);
void cpxFloorsPrepare(cpxFloors *floors, cpArbiter *arbiter, const cpxPart *segment, cpShape *cargo,
                      cpFloat dt);
void cpxFloorsGuardCrowds(cpxFloors *floors);

/// The drag of a body that a running floor carries and that may join a crowd, or NULL.
cpxDrag *cpxFloorsFindDrag(const cpxFloors *floors, const cpBody *body);

void cpxFloorsFree(cpxFloors *floors);

#endif
