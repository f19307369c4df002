#include "runaways.h"

#include "internal.h"

static inline bool isRunaway(const cpBody *body) {
    const double speed = fabs(body->v.x) + fabs(body->v.y) + fabs(body->w);
    const double bias = fabs(body->v_bias.x) + fabs(body->v_bias.y) + fabs(body->w_bias);
    return !(speed + bias <= CPX_MOST_SPEED);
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

static void clearImpulses(const cpSpace *space) {
    for (int i = 0; i < space->constraints->num; i++) {
        cpConstraint *joint = space->constraints->arr[i];
        const cpxJointKind *kind = cpxJointKindOf(joint);
        if (kind && (isRunaway(joint->a) || isRunaway(joint->b)))
            memset((uint8_t *)joint + kind->impulse.offset, 0, kind->impulse.size);
    }
    for (int i = 0; i < space->arbiters->num; i++) {
        const cpArbiter *arbiter = space->arbiters->arr[i];
        if (!isRunaway(arbiter->body_a) && !isRunaway(arbiter->body_b)) continue;
        for (int k = 0; k < arbiter->count; k++)
            arbiter->contacts[k].jnAcc = arbiter->contacts[k].jtAcc = 0;
    }
}

/// The sign of a bias of zero is the watch's tag.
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

cpBody *cpxStopRunaways(const cpSpace *space) {
    cpBody *runaway = findRunaway(space);
    if (!runaway) return NULL;
    clearImpulses(space);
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
    return runaway;
}
