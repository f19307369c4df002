// The contact solver, one contact at a time. kernel.h does these very sums in the same order.
#include "solver.h"

static cpVect velocityAt(cpVect velocity, cpFloat spin, cpVect arm) {
    return cpv(velocity.x - arm.y * spin, velocity.y + arm.x * spin);
}

/// `impulse` acts on `b`, and its opposite on `a`.
static void push(cpxMotion *a, cpxMotion *b, const struct cpContact *contact, cpVect impulse) {
    a->velocity = cpvsub(a->velocity, cpvmult(impulse, a->massInverse));
    b->velocity = cpvadd(b->velocity, cpvmult(impulse, b->massInverse));
    a->spin -= a->momentInverse * cpvcross(contact->r1, impulse);
    b->spin += b->momentInverse * cpvcross(contact->r2, impulse);
}

/// Overlap is worked off by a second set of velocities, which lasts one step and adds no energy.
static void separate(cpxMotion *a, cpxMotion *b, struct cpContact *contact, cpVect normal) {
    const cpVect parting = cpvsub(velocityAt(b->biasVelocity, b->biasSpin, contact->r2),
                                  velocityAt(a->biasVelocity, a->biasSpin, contact->r1));
    const cpFloat before = contact->jBias;
    contact->jBias = cpfmax(before + (contact->bias - cpvdot(parting, normal)) * contact->nMass, 0);
    const cpVect impulse = cpvmult(normal, contact->jBias - before);
    a->biasVelocity = cpvsub(a->biasVelocity, cpvmult(impulse, a->massInverse));
    b->biasVelocity = cpvadd(b->biasVelocity, cpvmult(impulse, b->massInverse));
    a->biasSpin -= a->momentInverse * cpvcross(contact->r1, impulse);
    b->biasSpin += b->momentInverse * cpvcross(contact->r2, impulse);
}

static void resist(cpxMotion *a, cpxMotion *b, struct cpContact *contact,
                   const cpArbiter *arbiter) {
    const cpVect normal = arbiter->n;
    const cpVect slip = cpvadd(cpvsub(velocityAt(b->velocity, b->spin, contact->r2),
                                      velocityAt(a->velocity, a->spin, contact->r1)),
                               arbiter->surface_vr);
    const cpVect before = {contact->jnAcc, contact->jtAcc};
    contact->jnAcc =
        cpfmax(before.x - (contact->bounce + cpvdot(slip, normal)) * contact->nMass, 0);
    const cpFloat grip = arbiter->u * contact->jnAcc;
    contact->jtAcc = cpfclamp(before.y - cpvcross(normal, slip) * contact->tMass, -grip, grip);
    push(a, b, contact, cpvrotate(normal, cpvsub(cpv(contact->jnAcc, contact->jtAcc), before)));
}

static void putBack(const cpArbiter *arbiter, const cpxMotion *a, const cpxMotion *b) {
    if (cpxIsMovable(arbiter->body_a)) cpxSetMotion(arbiter->body_a, a);
    if (cpxIsMovable(arbiter->body_b)) cpxSetMotion(arbiter->body_b, b);
}

void cpxWarmStartPlainly(cpArbiter *arbiter, cpFloat dtRatio) {
    if (arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION) return;
    cpxMotion a = cpxMotionOf(arbiter->body_a), b = cpxMotionOf(arbiter->body_b);
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        const cpVect last = cpvrotate(arbiter->n, cpv(contact->jnAcc, contact->jtAcc));
        push(&a, &b, contact, cpvmult(last, dtRatio));
    }
    putBack(arbiter, &a, &b);
}

void cpxIteratePlainly(cpArbiter *arbiter) {
    cpxMotion a = cpxMotionOf(arbiter->body_a), b = cpxMotionOf(arbiter->body_b);
    for (int i = 0; i < arbiter->count; i++) {
        separate(&a, &b, &arbiter->contacts[i], arbiter->n);
        resist(&a, &b, &arbiter->contacts[i], arbiter);
    }
    putBack(arbiter, &a, &b);
}
