// Moving and accelerating the awake bodies. One with Chipmunk's own update functions has the same
// sums done here, which saves two calls, and an overflow does not abort the game.
#include "../maths/maths.h"
#include "physics.h"

static void redoTransform(cpBody *body) {
    if (cpxUsesSystemMaths()) return;
    body->transform = cpxTransformOf(body->p, body->cog, cpvforangle(body->a));
}

void cpxSetPosition(cpBody *body, cpVect position) {
    cpBodySetPosition(body, position);
    redoTransform(body);
}

void cpxSetAngle(cpBody *body, cpFloat angle) {
    cpBodySetAngle(body, angle);
    redoTransform(body);
}

void cpxFollowMassChange(cpBody *body) {
    if (body && cpxIsDynamic(body)) redoTransform(body);
}

void cpxFollowShapeChange(const cpShape *shape) {
    if (shape->massInfo.m > 0) cpxFollowMassChange(shape->body);
}

void cpx_cpBodyUpdatePosition(cpBody *body, cpFloat dt) {
    cpBodyUpdatePosition(body, dt);
    redoTransform(body);
}

void cpxTwinUpdateVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, gravity, damping, dt);
}

void cpxTwinUpdatePosition(cpBody *body, cpFloat dt) {
    cpx_cpBodyUpdatePosition(body, dt);
}

/// cpvforangle, less its look at the thread's choice of maths, which is slow in a shared library.
static inline cpVect headingOf(cpFloat angle, bool usesSystemMaths) {
    if (usesSystemMaths) return cpvforangle(angle);
    double sine, cosine;
    cpxSinCos(angle, &sine, &cosine);
    return cpv((cpFloat)cosine, (cpFloat)sine);
}

static inline void moveBody(cpBody *body, cpFloat dt, bool usesSystemMaths) {
    body->p = cpvadd(body->p, cpvmult(cpvadd(body->v, body->v_bias), dt));
    const cpFloat turn = (body->w + body->w_bias) * dt;
    body->a += turn;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    const cpVect heading =
        turn == 0 ? cpv(body->transform.a, body->transform.b) : headingOf(body->a, usesSystemMaths);
    body->transform = cpxTransformOf(body->p, body->cog, heading);
}

void cpxMoveBodies(cpxPhysics *physics, cpFloat dt, bool isContinuous) {
    const cpArray *bodies = physics->space->dynamicBodies;
    const bool usesSystemMaths = cpxUsesSystemMaths();
    cpxContinuous *continuous = &physics->continuous;
    for (int i = 0; i < bodies->num; i++) {
        cpBody *body = bodies->arr[i];
        if (i + 12 < bodies->num) {
            const cpBody *soon = bodies->arr[i + 6];
            cpxPrefetchBytes(bodies->arr[i + 12], sizeof(cpBody));
            if (soon->shapeList) cpxPrefetchShape(soon->shapeList, 8);
        }
        const cpVect from = body->p, by = cpvmult(cpvadd(body->v, body->v_bias), dt);
        const cpFloat angle = body->a;
        if (cpxHasStockPosition(&physics->chipmunk, body)) {
            moveBody(body, dt, usesSystemMaths);
        } else {
            body->position_func(body, dt);
        }
        if (!isContinuous) continue;
        if (!cpxIsDynamic(body)) {
            physics->isOutOfMemory |= !CPX_PUSH(continuous->kinematics, body);
        } else if (cpxIsFast(body, by, body->a - angle)) {
            const cpxSweep sweep = {body, from, by, .angle = angle};
            physics->isOutOfMemory |= !CPX_PUSH(continuous->sweeps, sweep);
        }
    }
}

bool cpxAccelerateBodies(cpxPhysics *physics, cpFloat dt) {
    const cpSpace *space = physics->space;
    const cpVect gravity = space->gravity;
    const cpFloat damping = cpfpow(space->damping, dt);
    const bool hasSlowBodies = physics->slow.bodies.count > 0;
    bool ranGameCode = false;
    for (int i = 0; i < space->dynamicBodies->num; i++) {
        cpBody *body = space->dynamicBodies->arr[i];
        if (i + 8 < space->dynamicBodies->num)
            cpxPrefetchBytes(space->dynamicBodies->arr[i + 8], offsetof(cpBody, transform));
        const bool isStock = cpxHasStockVelocity(&physics->chipmunk, body);
        ranGameCode |= !isStock || !cpxHasStockPosition(&physics->chipmunk, body);
        cpxSlowBody *slowed = hasSlowBodies ? cpxFindSlowBody(&physics->slow, body) : NULL;
        if (slowed && (slowed->scale != 1 || slowed->lag != 0)) {
            cpxAccelerateSlowly(physics, slowed, dt);
        } else if (!isStock || !(body->m > 0 && body->i > 0)) {
            // Chipmunk tells the game about a body that it forgot to give a mass.
            body->velocity_func(body, gravity, damping, dt);
        } else if (cpxIsDynamic(body)) {
            const cpVect acceleration = cpvadd(gravity, cpvmult(body->f, body->m_inv));
            body->v = cpvadd(cpvmult(body->v, damping), cpvmult(acceleration, dt));
            body->w = body->w * damping + body->t * body->i_inv * dt;
            body->f = cpvzero;
            body->t = 0;
        }
    }
    return ranGameCode;
}

// Numbers can blow up, as those of a spring that is too stiff do, and no check of a save can
// foresee it. A Chipmunk with assertions would abort in the game's next setter, so a body is
// stopped while its numbers are still far from overflowing.

/// In units or radians a second. A joint or a contact works with its square, which a float holds.
#define MOST_HELD_SPEED 1e15
#define MOST_FREE_SPEED (CP_USE_DOUBLES ? 1e100 : 1e32)

static inline bool isRunaway(const cpBody *body) {
    const double speed = fabs(body->v.x) + fabs(body->v.y) + fabs(body->w) + fabs(body->v_bias.x) +
                         fabs(body->v_bias.y) + fabs(body->w_bias);
    if (speed <= MOST_HELD_SPEED) return false;
    return body->constraintList || body->arbiterList || !(speed <= MOST_FREE_SPEED);
}

/// A joint also spreads NaN to a body that is static, or was never added.
static cpBody *findRunaway(const cpSpace *space) {
    for (int i = 0; i < space->dynamicBodies->num; i++) {
        if (isRunaway(space->dynamicBodies->arr[i])) return space->dynamicBodies->arr[i];
    }
    for (int i = 0; i < space->constraints->num; i++) {
        const cpConstraint *joint = space->constraints->arr[i];
        if (isRunaway(joint->a)) return joint->a;
        if (isRunaway(joint->b)) return joint->b;
    }
    return NULL;
}

static void clearImpulses(cpxPhysics *physics) {
    const cpSpace *space = physics->space;
    for (int i = 0; i < space->constraints->num; i++) {
        cpConstraint *joint = space->constraints->arr[i];
        if (isRunaway(joint->a) || isRunaway(joint->b)) cpxClearImpulse(physics, joint);
    }
    for (int i = 0; i < space->arbiters->num; i++) {
        const cpArbiter *arbiter = space->arbiters->arr[i];
        if (!isRunaway(arbiter->body_a) && !isRunaway(arbiter->body_b)) continue;
        for (int k = 0; k < arbiter->count; k++)
            arbiter->contacts[k].jnAcc = arbiter->contacts[k].jtAcc = 0;
    }
}

/// The sign of a bias of zero is the tracker's tag.
static void clearBias(cpFloat *bias) {
    if (*bias != 0) *bias = 0;
}

static void stop(cpBody *body) {
    if (!isRunaway(body)) return;
    body->v = cpvzero;
    body->w = 0;
    clearBias(&body->v_bias.x);
    clearBias(&body->v_bias.y);
    clearBias(&body->w_bias);
}

void cpxStopRunaways(cpxPhysics *physics) {
    const cpSpace *space = physics->space;
    if ((physics->runaway = findRunaway(space)) == NULL) return;
    clearImpulses(physics);
    for (int i = 0; i < space->dynamicBodies->num; i++) stop(space->dynamicBodies->arr[i]);
    for (int i = 0; i < space->constraints->num; i++) {
        const cpConstraint *joint = space->constraints->arr[i];
        stop(joint->a);
        stop(joint->b);
    }
    for (int i = 0; i < space->arbiters->num; i++) {
        const cpArbiter *arbiter = space->arbiters->arr[i];
        stop(arbiter->body_a);
        stop(arbiter->body_b);
    }
}
