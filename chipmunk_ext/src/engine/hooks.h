// What the engine offers to a feature that owns parts: bodies and shapes that it moves itself.
#ifndef CPX_HOOKS_H
#define CPX_HOOKS_H

#include <chipmunk_ext/types.h>

typedef struct cpxEngine cpxEngine;

/// A pair whose boxes overlap, about to go to Chipmunk's narrow phase.
typedef struct cpxPairCall {
    cpShape *a, *b; ///< `a` has the lower shape id; pairs come in rising order of the two ids.
    cpCollisionID id;
    cpSpatialIndexQueryFunc
        collide; ///< collide(a, b, id, space) makes the arbiter, runs begin and pre-solve.
    cpSpace *space;
} cpxPairCall;

typedef struct cpxPartHooks {
    /// Stands in for `collide` on each pair with a part in it, and returns the pair's next id.
    cpCollisionID (*pair)(void *owner, const cpxPairCall *call);
    void *owner;
} cpxPartHooks;

void cpxEngineSetPartHooks(cpxEngine *engine, cpxPartHooks hooks);

/// The cached arbiter of two shapes, or NULL. Those of sleeping bodies are not cached.
cpArbiter *cpxEngineFindArbiter(const cpSpace *space, const cpShape *a, const cpShape *b);

#endif
