// The narrow phase: where two shapes touch.
//
// The result depends on the two shapes' cached geometry and on nothing earlier, so a restore can
// find a frame's contact points again instead of storing them.
#ifndef CPX_NARROW_H
#define CPX_NARROW_H

#include "private.h"

typedef struct cpxManifold {
    cpVect normal; ///< From the first shape to the second.
    int count;
    struct {
        cpVect onA, onB;  ///< In the world.
        cpHashValue hash; ///< Names the contact from step to step, as Chipmunk would.
    } points[CP_MAX_CONTACTS_PER_ARBITER];
} cpxManifold;

/// The shapes go in order of type: circle, segment, polygon. False if they do not touch.
bool cpxCollideShapes(const cpShape *a, const cpShape *b, cpxManifold *manifold);

#endif
