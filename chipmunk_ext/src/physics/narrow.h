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

/// The same, but a segment leaves no contact to its neighbours.
bool cpxCollideWholeShapes(const cpShape *a, const cpShape *b, cpxManifold *manifold);

/// Whether `outwards` leaves a segment by an end, well away from its face, and leans over the
/// neighbour there: a contact with that normal would be a bump in a smooth chain.
bool cpxIsBump(const cpShape *shape, cpVect outwards);

/// What a contact's hash stands for, whatever its width: 1 + the number of a vertex of each shape,
/// or 0 and then the contact's own number. A hash that no contact of these shapes can have gives 0
/// and 2.
void cpxFeaturesOfHash(const cpShape *a, const cpShape *b, cpHashValue hash, uint64_t features[2]);
cpHashValue cpxHashOfFeatures(const cpShape *a, const cpShape *b, const uint64_t features[2]);

static inline cpHashValue cpxHashOfVertices(const cpShape *a, cpHashValue vertexA, const cpShape *b,
                                            cpHashValue vertexB) {
    return CP_HASH_PAIR(CP_HASH_PAIR(a->hashid, vertexA), CP_HASH_PAIR(b->hashid, vertexB));
}

/// Starts fetching a shape as if it were a polygon, up to that many of its faces. A box has four in
/// the world, and then four of its own.
CPX_INLINE void cpxPrefetchShape(const cpShape *shape, size_t faces) {
    cpxPrefetchBytes(shape,
                     offsetof(cpPolyShape, _planes) + faces * sizeof(struct cpSplittingPlane));
}

#endif
