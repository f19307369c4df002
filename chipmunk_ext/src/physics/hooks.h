// What the watch offers to a feature that owns parts: bodies and shapes that it moves itself.
#ifndef CPX_HOOKS_H
#define CPX_HOOKS_H

#include <chipmunk_ext/types.h>

typedef struct cpxWatch cpxWatch;

/// A pair whose boxes overlap, about to go to Chipmunk's narrow phase.
typedef struct cpxPairCall {
    cpShape *a, *b; ///< `a` has the lower shape id; pairs come in rising order of the two ids.
    cpCollisionID id;
    /// collide(a, b, id, space) makes the arbiter, and runs begin and pre-solve.
    cpSpatialIndexQueryFunc collide;
    cpSpace *space;
} cpxPairCall;

/// Stands in for `collide` on each pair with a part in it, and returns the pair's next id.
typedef cpCollisionID (*cpxPartCollider)(const cpxPairCall *call);

void cpxWatchSetPartCollider(cpxWatch *watch, cpxPartCollider collider);

/// The cached arbiter of two shapes, or NULL. Those of sleeping bodies are not cached.
cpArbiter *cpxWatchFindArbiter(const cpSpace *space, const cpShape *a, const cpShape *b);

#endif
