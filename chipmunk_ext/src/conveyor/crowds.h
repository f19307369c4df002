// Crowds: cargo that touches other cargo on running floors.
//
// A queue presses with the grip of all its members, and a parcel that merges strikes with its whole
// speed. One body's friction cannot withstand that, so a floor's edges guard a crowd against its
// own shoving, though not against anything else that pushes it.
#ifndef CPX_CROWDS_H
#define CPX_CROWDS_H

#include "floors.h"

/// Whether the game is moving the body by a force, a joint or its feet. It then joins no crowd.
bool cpxIsDriven(const cpShape *cargo);

/// Joins the crowds of `drag` and of the bodies that it touches and that have their drags already.
void cpxCrowdsJoin(cpxFloors *floors, cpxDrag *drag);

/// The first drag, so far, of the crowd that `drag` is in.
cpxDrag *cpxCrowdsFindLeader(const cpxFloors *floors, cpxDrag *drag);

/// Opens each edge that something outside the crowd is pushing the body towards.
void cpxCrowdsOpenEdges(const cpxFloors *floors, cpxDrag *drag);

#endif
