// Numbers can blow up, as those of a spring that is too stiff do, and no check of a save can
// foresee it. A Chipmunk with assertions would abort in the game's next setter, so a body is
// stopped while its numbers are still far from overflowing.
#include "physics.h"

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

static void clearImpulses(const cpxPhysics *physics) {
    const cpSpace *space = physics->space;
    for (int i = 0; i < space->constraints->num; i++) {
        cpConstraint *joint = space->constraints->arr[i];
        if (isRunaway(joint->a) || isRunaway(joint->b)) physics->clearImpulse(joint);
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
