// Letting the parts' owner say how each of them looks to cpSpaceShapeQuery.
#ifndef CPX_PART_QUERY_H
#define CPX_PART_QUERY_H

#include "part_contact.h"

/// The function, private to Chipmunk, by which an index can tell a shape query from any other.
cpSpatialIndexQueryFunc cpxFindShapeQueryFunc(void);

typedef struct cpxShapeQuery {
    const cpxPartOwner *owner;
    void *data; ///< What Chipmunk passed to the index.
} cpxShapeQuery;

/// Stands in for that function. `query` is a cpxShapeQuery.
cpCollisionID cpxVisitInShapeQuery(void *probe, void *shape, cpCollisionID id, void *query);

/// For the owner's `isFound`: the part reaches from `a` to `b` in the world, for this visit only.
void cpxPartStretch(cpShape *part, cpVect a, cpVect b);

#endif
