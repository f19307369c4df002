// The solver: Chipmunk's sequential impulses, several contacts or joints at a time.
//
// Each pair gets a level, one past that of the last pair on either of its movable bodies. Pairs of
// one level share no such body, so they can be solved side by side, and each body still meets its
// contacts in order. So every width gives the result of the plain loop, to the bit. Joints follow
// the contacts in each iteration, with levels of their own.
#ifndef CPX_SOLVER_H
#define CPX_SOLVER_H

#include "bodies.h"
#include "private.h"
#include "slowed.h"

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

/// Joints that are solved by the same sums.
typedef enum cpxJointFamily {
    CPX_FAMILY_POINT,  ///< Pivots and grooves.
    CPX_FAMILY_LENGTH, ///< Pins and slides.
    CPX_FAMILY_ANGLE,  ///< Rotary limits, gears, motors and ratchets.
    CPX_FAMILY_LENGTH_SPRING,
    CPX_FAMILY_ANGLE_SPRING,
    CPX_JOINT_FAMILIES,
    CPX_FAMILY_SLACK, ///< It has nothing to do in this step.
    CPX_FAMILY_CUSTOM ///< Only its own functions can solve it.
} cpxJointFamily;

/// A prepared joint as the vector code has it.
typedef struct cpxJointNumbers {
    cpFloat inverses[4]; ///< Of one body's mass and moment, then of the other's.
    cpVect r1, r2;
    union {
        struct {
            cpMat2x2 mass;
            cpVect bias, impulse;
        } point;
        /// For the families that act on one axis.
        struct cpxAxisNumbers {
            cpVect axis; ///< A length's direction, or an angle's gear ratio and its inverse.
            cpFloat mass;
            cpFloat bias; ///< The speed to reach. A spring's changes as it is solved.
            cpFloat impulse, least, most;
            cpFloat scale; ///< A ratchet's step, or the share that a spring damps; otherwise 1.
        } one;
    };
} cpxJointNumbers;

/// What the vector code needs of a joint besides its numbers.
typedef struct cpxJointSource {
    const cpConstraint *joint; ///< NULL in a lane that is not used.
    /// In the joint: a point's impulse, or else the impulse and a spring's bias.
    cpFloat *results[2];
    /// It needs more than the usual sums: a point's force limit, a groove or a ratchet.
    bool isLimited;
    bool isGroove;
} cpxJointSource;

static inline cpVect cpxLimitPointImpulse(const cpxJointSource *source, cpVect impulse,
                                          cpFloat dt) {
    const cpGrooveJoint *groove = source->isGroove ? (const cpGrooveJoint *)source->joint : NULL;
    if (groove && !(groove->clamp * cpvcross(impulse, groove->grv_tn) > 0))
        impulse = cpvproject(impulse, groove->grv_tn);
    return cpvclamp(impulse, source->joint->maxForce * dt);
}

// joints.c

enum { CPX_JOINT_CLASSES = 10 };

/// Chipmunk's classes are private, so each is learnt when it is first met.
typedef struct cpxJointClasses {
    const cpConstraintClass *met[CPX_JOINT_CLASSES];
} cpxJointClasses;

/// A joint that has been prepared, on its way to its place in a packet.
typedef struct cpxRankedJoint {
    cpConstraint *joint;     ///< NULL for a lane that is not used.
    uint32_t from[2], to[2]; ///< As in a cpxTurn.
    uint32_t rank;           ///< By level, and then by family.
    uint8_t kind, family;
} cpxRankedJoint;

/// Fills in the entry's kind and family.
void cpxClassifyJoint(cpxJointClasses *classes, cpxRankedJoint *entry);

void cpxDescribeJoint(const cpxRankedJoint *entry, cpFloat dt, cpxJointNumbers *numbers,
                      cpxJointSource *source);

/// The solver's loops at one width. A packet is `lanes` turns, laid out for them.
typedef struct cpxKernel {
    const char *name;
    size_t lanes, packetBytes, jointPacketBytes;
    void (*pack)(void *packets, const cpxTurn *turns, size_t count, cpxMotion *motions,
                 cpFloat dtRatio);
    void (*warmStart)(const void *packets, size_t count, cpxMotion *motions);
    void (*iterate)(void *packets, size_t count, cpxMotion *motions);
    void (*unpack)(const void *packets, const cpxTurn *turns, size_t count);
    /// Fills one lane. `place` counts on through the packets, each of which is filled in order.
    void (*packJoint)(void *packets, size_t place, const cpxRankedJoint *entry, cpFloat dt);
    void (*warmStartJoints)(const void *packets, size_t count, cpxMotion *motions, cpFloat dtRatio);
    void (*iterateJoints)(void *packets, size_t count, cpxMotion *motions, cpFloat dt);
    void (*finishJoints)(const void *packets, size_t count);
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
    bool isShared;        ///< Something else moves it between iterations: a floor, say.
    cpFloat scale;        ///< Of its local time.
} cpxSolverSlot;

typedef struct cpxSolver {
    const cpxKernel *kernel; ///< NULL for the plain loop.
    const cpArray *arbiters;
    int count;
    cpFloat dtRatio;
    cpxSlow *slow;    ///< NULL unless the step has local time.
    cpxPulls pulls;   ///< The step's, which it must leave room for between its iterations.
    bool isScheduled; ///< If not, this step takes the plain loop, which needs no memory.
    CPX_ARRAY(cpxSolverSlot) slots;
    CPX_ARRAY(cpxTurn) turns, schedule;
    CPX_ARRAY(uint32_t) levels, starts, shared;
    size_t contactSlots; ///< The slots after these are of bodies that have only joints.

    const cpArray *joints;
    cpFloat dt;
    cpxJointClasses jointClasses;
    bool areJointsScheduled; ///< If not, Chipmunk's own functions solve them all.
    CPX_ARRAY(cpxRankedJoint) rankedJoints;
    size_t jointRanks, jointLanes;

    cpxBytes room; ///< For these three, aligned.
    cpxMotion *motions;
    void *packets, *jointPackets;
} cpxSolver;

/// The space's settings, as they are for one step.
typedef struct cpxSolverStep {
    cpFloat dt;
    cpFloat dtRatio; ///< Its length over the last step's, which scales the impulses carried over.
    cpFloat slop;
    cpFloat pushRate; ///< The share of an overlap to take out, over the length of the step.
} cpxSolverStep;

/// Chooses the fastest kernel that runs here.
void cpxSolverInit(cpxSolver *solver);
void cpxSolverFree(cpxSolver *solver);

/// Works out each contact's masses and targets from the velocities as they are now, and schedules
/// the arbiters. The first `count` are the solver's; the rest are solved by someone else.
void cpxSolverPrepare(cpxSolver *solver, const cpArray *arbiters, int count, const cpArray *joints,
                      cpxSolverStep step);

/// Takes up the bodies' velocities and the prepared joints. From here to cpxSolverFinish, only
/// bodies with another's arbiter are kept up to date. That other takes its turn between each pair
/// of calls.
void cpxSolverWarmStart(cpxSolver *solver);
void cpxSolverWarmStartJoints(cpxSolver *solver);
void cpxSolverIterate(cpxSolver *solver);
void cpxSolverIterateJoints(cpxSolver *solver);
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
