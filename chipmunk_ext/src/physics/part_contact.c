#include "part_contact.h"

#include "physics.h"

// An arbiter's normal points from its shape `a` to its shape `b`, whichever of them the part is.
static cpFloat outwardSign(const cpArbiter *arbiter, const cpShape *part) {
    return arbiter->a == part ? 1 : -1;
}

/// From the centre of gravity of `shape`'s body.
static cpVect contactOffset(const cpArbiter *arbiter, int index, const cpShape *shape) {
    return arbiter->a == shape ? arbiter->contacts[index].r1 : arbiter->contacts[index].r2;
}

bool cpxShapeIsScenery(const cpShape *shape) {
    return shape->body->m_inv == 0 && !shape->sensor &&
           cpBodyGetType(shape->body) == CP_BODY_TYPE_STATIC;
}

/// An arbiter's shapes are in order of type, and then of id.
static bool isPartFirst(const cpxTouch *touch) {
    const cpShapeType part = touch->part->klass->type, cargo = touch->cargo->klass->type;
    return part != cargo ? part < cargo
                         : (uint32_t)touch->part->hashid < (uint32_t)touch->cargo->hashid;
}

static void report(cpxTouch *touch, const cpxManifold *manifold, bool isSolid) {
    cpxPair *pair = cpxTouchPair(touch->search, manifold, isSolid);
    touch->arbiter = pair ? &pair->arbiter : NULL;
}

void cpxTouchCollide(cpxTouch *touch) {
    const bool isFirst = isPartFirst(touch);
    cpxManifold manifold;
    if (cpxCollideShapes(isFirst ? touch->part : touch->cargo, isFirst ? touch->cargo : touch->part,
                         &manifold))
        report(touch, &manifold, false);
}

void cpxTouchAt(cpxTouch *touch, cpVect point, cpVect normal) {
    const cpxManifold manifold = {
        isPartFirst(touch) ? normal : cpvneg(normal), 1, {{point, point, 0}}};
    report(touch, &manifold, !touch->cargo->sensor);
}

void cpxTouchOutOfMemory(const cpxTouch *touch) {
    touch->search->physics->isOutOfMemory = true;
}

void cpxTouchCollideAs(cpxTouch *touch, cpVect a, cpVect b) {
    cpSegmentShape *segment = (cpSegmentShape *)touch->part;
    const cpVect ownA = segment->ta, ownB = segment->tb;
    segment->ta = a;
    segment->tb = b;
    cpxTouchCollide(touch);
    segment->ta = ownA;
    segment->tb = ownB;
}

cpVect cpxTouchGetNormal(const cpxTouch *touch) {
    return cpvmult(touch->arbiter->n, outwardSign(touch->arbiter, touch->part));
}

cpVect cpxTouchGetPoint(const cpxTouch *touch, int index) {
    return cpvadd(touch->part->body->p, contactOffset(touch->arbiter, index, touch->part));
}

cpFloat cpxTouchGetDepth(const cpxTouch *touch) {
    const cpArbiter *arbiter = touch->arbiter;
    const cpVect span = cpvsub(arbiter->body_a->p, arbiter->body_b->p);
    cpFloat depth = 0;
    for (const struct cpContact *at = arbiter->contacts; at < arbiter->contacts + arbiter->count;
         at++)
        depth = cpfmax(depth, cpvdot(cpvadd(span, cpvsub(at->r1, at->r2)), arbiter->n));
    return depth;
}

void cpxTouchDrop(cpxTouch *touch, int index) {
    cpArbiter *arbiter = touch->arbiter;
    arbiter->contacts[index] = arbiter->contacts[--arbiter->count];
    if (arbiter->count > 0) return;

    cpxPairDeactivate(&touch->search->physics->pairs, cpxPairOf(arbiter));
    cpxRejectPair(cpxPairOf(arbiter));
    touch->arbiter = NULL;
}

void cpxTouchAddSurfaceVelocity(cpxTouch *touch, cpVect velocity) {
    cpArbiter *arbiter = touch->arbiter;
    // Chipmunk takes the bounce from the bodies' velocities alone, so the surface adds its share.
    const cpVect bounce = cpvmult(arbiter->n, arbiter->e * cpvdot(velocity, arbiter->n));
    arbiter->surface_vr = cpvsub(
        arbiter->surface_vr, cpvmult(cpvadd(velocity, bounce), outwardSign(arbiter, touch->part)));
}

static struct cpContact *nearestContact(const cpxTouch *touch, cpVect offset) {
    const cpArbiter *arbiter = touch->arbiter;
    const int last = arbiter->count - 1;
    const cpFloat toFirst = cpvdistsq(contactOffset(arbiter, 0, touch->cargo), offset);
    const cpFloat toLast = cpvdistsq(contactOffset(arbiter, last, touch->cargo), offset);
    return &arbiter->contacts[toLast < toFirst ? last : 0];
}

void cpxTouchForgetImpulses(const cpxTouch *touch) {
    cpArbiter *arbiter = touch->arbiter;
    for (int i = 0; i < arbiter->count; i++)
        arbiter->contacts[i].jnAcc = arbiter->contacts[i].jtAcc = 0;
}

void cpxTouchInherit(cpxTouch *touch, const cpArbiter *former) {
    cpArbiter *arbiter = touch->arbiter;
    if (former->state == CP_ARBITER_STATE_IGNORE) {
        while (touch->arbiter) cpxTouchDrop(touch, 0);
        cpArbiterIgnore(arbiter);
        return;
    }
    if (former->stamp + 1 != arbiter->stamp || former->count == 0) return;

    cpxTouchForgetImpulses(touch);
    for (int i = 0; i < former->count; i++) {
        struct cpContact *heir = nearestContact(touch, contactOffset(former, i, touch->cargo));
        heir->jnAcc += former->contacts[i].jnAcc;
        heir->jtAcc += former->contacts[i].jtAcc;
    }
    // Chipmunk applies no cached impulse on a first contact, and to the cargo this is none.
    arbiter->state = CP_ARBITER_STATE_NORMAL;
}

const cpArbiter *cpxFindOpenArbiter(const cpSpace *space, const cpShape *a, const cpShape *b) {
    const cpArbiter *arbiter = cpxFindArbiter(space, a, b);
    return arbiter && arbiter->state != CP_ARBITER_STATE_CACHED ? arbiter : NULL;
}
