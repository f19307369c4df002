// Finding the contacts of a compact frame again, which has only the pairs that touched.
#include "format.h"

static cpFloat *radiusOf(cpShape *shape) {
    if (shape->klass->type == CP_CIRCLE_SHAPE) return &((cpCircleShape *)shape)->r;
    return shape->klass->type == CP_SEGMENT_SHAPE ? &((cpSegmentShape *)shape)->r
                                                  : &((cpPolyShape *)shape)->r;
}

/// Rounding may have parted two shapes that touched, so `a` is swollen until they meet again.
static cpContactPointSet collideLoosely(cpShape *a, const cpShape *b, cpFloat slop) {
    enum { TRIES = 8 };
    cpContactPointSet set = {0};
    cpFloat *radius = radiusOf(a), swelling = 0;
    const cpFloat trueRadius = *radius;
    for (int i = 0; i < TRIES && !set.count; i++) {
        swelling = i ? cpfmax(4 * swelling, cpfmax(slop, 1e-4F)) : 0;
        *radius = trueRadius + swelling;
        const cpBB reach = {a->bb.l - swelling, a->bb.b - swelling, a->bb.r + swelling,
                            a->bb.t + swelling};
        if (cpBBIntersects(reach, b->bb)) set = cpShapesCollide(a, b);
    }
    *radius = trueRadius;
    for (int i = 0; i < set.count; i++)
        set.points[i].pointA = cpvsub(set.points[i].pointA, cpvmult(set.normal, swelling));
    return set;
}

/// Finds a pair's normal again and, if it is solid, its contacts, with no impulses.
static void findContacts(cpArbiter *arbiter, cpShape *a, bool isSolid) {
    const cpContactPointSet set = collideLoosely(a, arbiter->b, a->space->collisionSlop);
    arbiter->n = set.normal;
    arbiter->count = isSolid ? set.count : 0;
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &arbiter->contacts[i];
        *contact = (struct cpContact){.r1 = cpvsub(set.points[i].pointA, arbiter->body_a->p),
                                      .r2 = cpvsub(set.points[i].pointB, arbiter->body_b->p)};
        cpxSetContactMasses(arbiter, contact);
    }
}

void cpxResumeContacts(cpxWatch *watch, const cpxCompactFrame *compactFrame) {
    for (size_t i = 0; i < compactFrame->pairings.count; i++) {
        const cpxPairing *pairing = &compactFrame->pairings.items[i];
        cpShape *shapes[2];
        cpxShapesOfKey(watch, pairing->key, shapes);
        const bool isFlipped = shapes[0]->klass->type > shapes[1]->klass->type;
        cpArbiter *arbiter = cpxArbiterTake(watch->space, shapes[isFlipped], shapes[!isFlipped]);
        arbiter->state = pairing->kind == CPX_PAIRING_IGNORED ? CP_ARBITER_STATE_IGNORE
                                                              : CP_ARBITER_STATE_NORMAL;
        arbiter->data = pairing->data;
        arbiter->contacts = watch->contacts + i * CP_MAX_CONTACTS_PER_ARBITER;
        cpxArbiterFindHandlers(watch->space, arbiter);
        findContacts(arbiter, shapes[isFlipped], pairing->kind == CPX_PAIRING_SOLID);
        // Games count on every arbiter in a body's list having a contact.
        cpxArbiterEnter(watch->space, arbiter, arbiter->count > 0);
    }
    const cpArray *joints = watch->space->constraints;
    for (int i = 0; i < joints->num; i++) {
        const cpxJointLayout *layout = cpxWatchFind(watch, joints->arr[i])->as.joint.layout;
        memset((uint8_t *)joints->arr[i] + layout->impulse, 0, layout->impulseSize);
    }
}
