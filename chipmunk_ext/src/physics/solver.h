// The contact solver: Chipmunk's sequential impulses, several contacts at a time.
//
// Each pair gets a level, one past that of the last pair on either of its movable bodies. Pairs of
// one level share no such body, so they can be solved side by side, and each body still meets its
// contacts in order. So every width gives the result of the plain loop, to the bit.
#ifndef CPX_SOLVER_H
#define CPX_SOLVER_H

#include "private.h"

/// Whether an impulse moves it. A kinematic body that is given a moment turns, like a seesaw.
static inline bool cpxIsMovable(const cpBody *body) {
    return cpxIsDynamic(body) || body->i_inv != 0;
}

/// A body as the vector code has it.
typedef struct cpxMotion {
    cpVect velocity;
    cpFloat spin, biasSpin;
    cpVect biasVelocity;
    cpFloat massInverse, momentInverse;
} cpxMotion;

/// An arbiter's turn. An immovable body is read from its slot but written to a spare one.
typedef struct cpxTurn {
    cpArbiter *arbiter; ///< NULL in a lane that is not used.
    uint32_t from[2], to[2];
} cpxTurn;

/// The solver's loops at one width. A packet is `lanes` turns, laid out for them.
typedef struct cpxKernel {
    const char *name;
    size_t lanes, packetBytes;
    void (*pack)(void *packets, const cpxTurn *turns, size_t count, cpxMotion *motions,
                 cpFloat dtRatio);
    void (*warmStart)(const void *packets, size_t count, cpxMotion *motions);
    void (*iterate)(void *packets, size_t count, cpxMotion *motions);
    void (*unpack)(const void *packets, const cpxTurn *turns, size_t count);
} cpxKernel;

/// Each is NULL where the compiler or the processor lacks it.
const cpxKernel *cpxKernel128(void);
const cpxKernel *cpxKernel256(void);
const cpxKernel *cpxKernel512(void);
bool cpxIs512Fastest(void);

typedef struct cpxSolverSlot {
    cpBody *body;
    cpBody *sleepingNext; ///< The body's own, while the field holds its slot.
    uint32_t level;       ///< The first at which it is free.
    bool isShared;        ///< Something else moves it between iterations: a joint, say.
} cpxSolverSlot;

typedef struct cpxSolver {
    const cpxKernel *kernel; ///< NULL for the plain loop.
    const cpArray *arbiters;
    int count;
    cpFloat dtRatio;
    bool isScheduled; ///< If not, this step takes the plain loop, which needs no memory.
    CPX_ARRAY(cpxSolverSlot) slots;
    CPX_ARRAY(cpxTurn) turns, schedule;
    CPX_ARRAY(uint32_t) levels, starts, shared;
    cpxBytes room; ///< For these two, aligned.
    cpxMotion *motions;
    void *packets;
} cpxSolver;

/// The space's settings, as they are for one step.
typedef struct cpxSolverStep {
    cpFloat dtRatio; ///< Its length over the last step's, which scales the impulses carried over.
    cpFloat slop;
    cpFloat pushRate; ///< The share of an overlap to take out, over the length of the step.
} cpxSolverStep;

/// Chooses the fastest kernel that runs here.
void cpxSolverInit(cpxSolver *solver);
void cpxSolverFree(cpxSolver *solver);

/// Works out each contact's masses and targets from the velocities as they are now, and schedules
/// the arbiters. The first `count` are the solver's; the rest are solved by someone else.
void cpxSolverPrepare(cpxSolver *solver, const cpArray *arbiters, int count, cpxSolverStep step);

/// Takes up the bodies' velocities, and applies the impulses of the last step. From here to
/// cpxSolverFinish, only bodies with a joint or with another's arbiter are kept up to date.
void cpxSolverWarmStart(cpxSolver *solver);
void cpxSolverIterate(cpxSolver *solver);
void cpxSolverFinish(cpxSolver *solver);

/// The effective masses along the normal and the tangent.
static inline void cpxSetContactMasses(const cpArbiter *arbiter, struct cpContact *contact) {
    const cpBody *a = arbiter->body_a, *b = arbiter->body_b;
    const cpVect axes[2] = {arbiter->n, cpvperp(arbiter->n)};
    cpFloat masses[2];
    for (int i = 0; i < 2; i++) {
        const cpFloat armA = cpvcross(contact->r1, axes[i]), armB = cpvcross(contact->r2, axes[i]);
        masses[i] = 1 / ((a->m_inv + a->i_inv * armA * armA) + (b->m_inv + b->i_inv * armB * armB));
    }
    contact->nMass = masses[0];
    contact->tMass = masses[1];
}

/// Adding zero turns -0 into +0. No impulse turns it back, so a lane with nothing to solve, which
/// adds zeros, changes no bit.
static inline cpxMotion cpxMotionOf(const cpBody *body) {
    return (cpxMotion){cpvadd(body->v, cpvzero),      body->w + 0, body->w_bias + 0,
                       cpvadd(body->v_bias, cpvzero), body->m_inv, body->i_inv};
}

static inline void cpxSetMotion(cpBody *body, const cpxMotion *motion) {
    body->v = motion->velocity;
    body->w = motion->spin;
    body->v_bias = motion->biasVelocity;
    body->w_bias = motion->biasSpin;
}

#endif
