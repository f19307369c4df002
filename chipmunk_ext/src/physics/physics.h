// The physics: a step of our own, on the game's own bodies, shapes, joints and handlers.
#ifndef CPX_PHYSICS_H
#define CPX_PHYSICS_H

#include "bodies.h"
#include "continuous.h"
#include "narrow.h"
#include "pairs.h"
#include "part.h"
#include "slowed.h"
#include "solver.h"

#include <chipmunk_ext/redirect_calls.h>

/// The handlers that were last looked up, for two collision types.
typedef struct cpxHandlerMemo {
    cpCollisionType types[2];
    cpCollisionHandler *pair, *a, *b; ///< `pair` is NULL in an unused memo.
    unsigned handlerCount;            ///< How many the space had then.
    cpBool swapped;
} cpxHandlerMemo;

enum { CPX_HANDLER_MEMOS = 16 };

typedef struct cpxPhysics {
    cpSpace *space;
    cpxChipmunk chipmunk;
    cpxBroadphase *phase;
    cpxPairs pairs;
    cpxSolver solver;
    cpxContinuous continuous;
    cpxPartOwner *partOwner;
    const cpxPulls *pulls; ///< Set before each step.
    cpxSlow slow;
    cpArray unstuckJoints; ///< Over the room in `slow`.
    /// What the solver is given in a step in which some joints have no body to move.
    cpArray solvableJoints;
    CPX_ARRAY(void *) solvableRoom;
    /// Calls cpxWakeGroup for a sleeper's group, whose place in the list the tracker knows.
    void (*wakeGroupOf)(struct cpxPhysics *physics, const cpBody *sleeper);
    /// Whether the game has asked for a body or a shape to leave the space after this step.
    bool (*isLeaving)(const struct cpxPhysics *physics, const void *object);
    cpxHandlerMemo memos[CPX_HANDLER_MEMOS];
    cpxPair *stale;     ///< The cached pairs that did not touch in this step, in order of key.
    cpBody *runaway;    ///< A body that the last step had to stop, or NULL.
    bool isOutOfMemory; ///< Memory ran out where no error could be returned.
    /// In a step while time is wound, the immune bodies by address. Otherwise NULL.
    const cpxMap *immune;
} cpxPhysics;

// compatible.c

/// Tries out the Chipmunk that was linked, and says what is wrong with it.
cpxStatus cpxCheckChipmunk(cpxChipmunk *chipmunk, const char *caller);

// step.c

/// Takes the place of cpSpaceStep, after cpxPairsCatchUp. It leaves post-step callbacks pending.
/// Returns whether it may have run any of the game's code once it had found the contacts.
bool cpxStep(cpxPhysics *physics, cpFloat dt, bool isContinuous);

/// Brings the awake shapes' cached geometry and boxes up to their bodies' poses.
void cpxCacheAwakeShapes(cpxPhysics *physics);

// bodies.c

/// These do as Chipmunk's own, but a body can be recognised by having them.
void cpxTwinUpdateVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt);
void cpxTwinUpdatePosition(cpBody *body, cpFloat dt);

static inline bool cpxHasStockVelocity(const cpxChipmunk *chipmunk, const cpBody *body) {
    return body->velocity_func == chipmunk->updateVelocity ||
           body->velocity_func == cpxTwinUpdateVelocity;
}

static inline bool cpxHasStockPosition(const cpxChipmunk *chipmunk, const cpBody *body) {
    return body->position_func == chipmunk->updatePosition ||
           body->position_func == cpxTwinUpdatePosition ||
           body->position_func == cpx_cpBodyUpdatePosition;
}

/// That of a body whose centre of gravity, `cog` on it, is at `centre` in the world.
static inline cpTransform cpxTransformOf(cpVect centre, cpVect cog, cpVect heading) {
    const cpVect origin = cpvsub(centre, cpvrotate(cog, heading));
    return cpTransformNew(heading.x, heading.y, -heading.y, heading.x, origin.x, origin.y);
}

/// With `isContinuous` it lists the fast ones and the kinematic ones, for cpxStopTunnelling.
void cpxMoveBodies(cpxPhysics *physics, cpFloat dt, bool isContinuous);

/// Returns whether any body has an update function of the game's.
bool cpxAccelerateBodies(cpxPhysics *physics, cpFloat dt);

/// Brings to rest each body whose speed is NaN or about to overflow, and clears the impulses that
/// would start it again.
void cpxStopRunaways(cpxPhysics *physics);

// joints.c

/// The last error bias that was met in a step, and its share. It starts as CPX_NO_SHARE.
typedef struct cpxShareMemo {
    cpFloat errorBias, share;
} cpxShareMemo;

#define CPX_NO_SHARE ((cpxShareMemo){1, 0})

/// The share of a joint's error to correct in a step. Most joints have the same bias.
static inline cpFloat cpxShareToCorrect(cpxShareMemo *memo, cpFloat errorBias, cpFloat dt) {
    if (errorBias != memo->errorBias) *memo = (cpxShareMemo){errorBias, 1 - cpfpow(errorBias, dt)};
    return memo->share;
}

/// Takes the place of the joint's preStep, which would use the system's maths. Returns whether
/// solving it runs any of the game's code.
bool cpxPrepareJoint(cpxPhysics *physics, cpConstraint *joint, cpFloat dt, cpxShareMemo *memo);

/// Has a prepared joint correct its error, or a spring damp, in a time that runs at `scale`.
void cpxSlowJoint(cpxPhysics *physics, cpConstraint *joint, cpFloat scale);

/// Zeroes what a joint would start its next step from.
void cpxClearImpulse(cpxPhysics *physics, cpConstraint *joint);

// slowed.c, in the order of a step. One with no zone and no slowed body calls none of these.

/// Each finds the scales of the awake bodies, the second from index `first` on, and changes their
/// velocities to match.
void cpxScaleBeforeMoving(cpxPhysics *physics, cpFloat dt);
void cpxScaleAfterMoving(cpxPhysics *physics, int first, cpFloat dt);

/// Gives the slowed bodies the solver's masses, and has the solver slow their contacts. Returns the
/// joints that can still move something.
const cpArray *cpxScaleMasses(cpxPhysics *physics);

void cpxAccelerateSlowly(cpxPhysics *physics, cpxSlowBody *slowed, cpFloat dt);

/// Slows the motors and corrections of the joints, which have been prepared.
void cpxScaleJoints(cpxPhysics *physics, const cpArray *joints);

/// Puts back what the game gave, after the solver. The contacts' masses wait for the post-solve
/// callbacks, so that cpArbiterTotalKE gives the energy that was really lost.
void cpxUnscaleMasses(cpxPhysics *physics);
void cpxUnscaleContacts(cpxPhysics *physics);

// part.c

typedef struct cpxShapeQuery {
    const cpxPhysics *physics;
    void *data; ///< What Chipmunk passed to the index.
} cpxShapeQuery;

/// Stands in for Chipmunk's `shapeQueryFunc`, so that the belts can say how each part looks to the
/// query. `query` is a cpxShapeQuery.
cpCollisionID cpxVisitInShapeQuery(void *probe, void *shape, cpCollisionID id, void *query);

// continuous.c

/// Lists the bodies that are deep in something immovable, which they may get through however slow
/// they are. `count` is what cpxUnlistActive returned.
void cpxListSunkBodies(cpxPhysics *physics, int count);

/// Takes back each listed move that went through something immovable. Begin and pre-solve callbacks
/// may run.
void cpxStopTunnelling(cpxPhysics *physics);

// collide.c

/// Whether their bodies, filters and joints let two shapes collide.
bool cpxMayCollide(const cpShape *a, const cpShape *b);

/// Collides two proxies ahead of cpxFindContacts, which keeps the answer and does not ask the game
/// again. cpxPairsChainWaiting must follow the last.
void cpxTouchEarly(cpxPhysics *physics, uint32_t first, uint32_t second);

/// Finds this step's contacts, in order of key, and runs the begin and pre-solve callbacks.
void cpxFindContacts(cpxPhysics *physics);

/// Runs the separate callbacks of the pairs that no longer touch, and drops those that ended long
/// ago.
void cpxEndStalePairs(cpxPhysics *physics);

/// The search for contacts as it goes along the chain of pairs, and the pair of proxies that it is
/// at.
struct cpxSearch {
    cpxPhysics *physics;
    cpxPair *passed, *ahead;
    cpxPair **staleEnd; ///< NULL for cpxTouchEarly, which is at one pair and goes nowhere.
    cpxKeyed overlap;
};

/// Gives the pair that the search is at its contacts, with the impulses of those that it had, and
/// asks the game. Returns it if it is now active. With `isSolid` a sensor does not prevent that.
cpxPair *cpxTouchPair(cpxSearch *search, const cpxManifold *manifold, bool isSolid);

/// Leaves a pair idle, as when a callback turns it down.
void cpxRejectPair(cpxPair *pair);

/// Sets an arbiter's normal, contact points and material. The impulses are left as they are.
static inline void cpxApplyManifold(cpArbiter *arbiter, const cpxManifold *manifold) {
    arbiter->n = manifold->normal;
    arbiter->count = manifold->count;
    for (int i = 0; i < manifold->count; i++) {
        arbiter->contacts[i].r1 = cpvsub(manifold->points[i].onA, arbiter->body_a->p);
        arbiter->contacts[i].r2 = cpvsub(manifold->points[i].onB, arbiter->body_b->p);
        arbiter->contacts[i].hash = manifold->points[i].hash;
    }
    const cpShape *a = arbiter->a, *b = arbiter->b;
    const cpVect surface = cpvsub(b->surfaceV, a->surfaceV), normal = manifold->normal;
    arbiter->e = a->e * b->e;
    arbiter->u = a->u * b->u;
    arbiter->surface_vr = cpvsub(surface, cpvmult(normal, cpvdot(surface, normal)));
}

static inline bool cpxHasHandlers(const cpSpace *space) {
    return space->usesWildcards || space->collisionHandlers->entries;
}

/// Stands for a wildcard handler that the game has not installed.
extern cpCollisionHandler cpxNoHandler;

/// The game's handler for two types, in either order, or else `otherwise`.
cpCollisionHandler *cpxFindHandler(const cpSpace *space, cpCollisionType a, cpCollisionType b,
                                   cpCollisionHandler *otherwise);

/// Sets an arbiter's three handlers as Chipmunk would for its shapes' types.
void cpxFindHandlers(cpxPhysics *physics, cpArbiter *arbiter);

// pull.c: the first comes before gravity acts, and the others each before the contacts' own.

void cpxPullsPrepare(const cpxPulls *pulls, cpFloat dt);
void cpxPullsWarmStart(const cpxPulls *pulls, cpFloat dtRatio);
void cpxPullsIterate(const cpxPulls *pulls);

// immovable.c

static inline bool cpxHasImmuneEnd(const cpxPhysics *physics, const cpBody *a, const cpBody *b) {
    return cpxMapGet(physics->immune, (uintptr_t)a) || cpxMapGet(physics->immune, (uintptr_t)b);
}

/// Makes an awake body kinematic, at rest, and with none of the game's functions.
void cpxMakeImmovable(cpxPhysics *physics, cpBody *body);

/// Does that to the rewound bodies which have just woken, and takes from the solver the contacts
/// and joints that can move nothing. Those joints lie past the end of the space's list, whose
/// length must be put back before the space is unlocked.
void cpxLeaveOutRewound(cpxPhysics *physics);

// sleep.c

/// Takes one lock off the space. With the last, the bodies that callbacks have roused wake up.
void cpxUnlock(cpxPhysics *physics);

/// Wakes the sleeping group at that index in the space's list, which must be unlocked.
void cpxWakeGroup(cpxPhysics *physics, int index);

/// Counts idle time, and wakes the sleepers that the first `count` active pairs touch.
void cpxWakeTouched(cpxPhysics *physics, int count, cpFloat dt);

/// Puts to sleep each group of touching or joined bodies that have all been idle for long enough.
void cpxSleepIdleGroups(cpxPhysics *physics);

#endif
