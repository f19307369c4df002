// Finding the contacts of a compact frame again, which has only the pairs that touched.
#include "format.h"

static cpFloat *radiusOf(cpShape *shape) {
    if (shape->klass->type == CP_CIRCLE_SHAPE) return &((cpCircleShape *)shape)->r;
    return shape->klass->type == CP_SEGMENT_SHAPE ? &((cpSegmentShape *)shape)->r
                                                  : &((cpPolyShape *)shape)->r;
}

/// Rounding may have parted two shapes that touched, so `a` is swollen until they meet again.
static cpxManifold collideLoosely(cpShape *a, const cpShape *b, cpFloat slop) {
    enum { TRIES = 8 };
    cpxManifold manifold = {.count = 0};
    cpFloat *radius = radiusOf(a), swelling = 0;
    const cpFloat trueRadius = *radius;
    bool touches = false;
    for (int i = 0; i < TRIES && !touches; i++) {
        swelling = i ? cpfmax(4 * swelling, cpfmax(slop, 1e-4F)) : 0;
        *radius = trueRadius + swelling;
        const cpBB reach = {a->bb.l - swelling, a->bb.b - swelling, a->bb.r + swelling,
                            a->bb.t + swelling};
        touches = cpBBIntersects(reach, b->bb) && cpxCollideShapes(a, b, &manifold);
    }
    *radius = trueRadius;
    if (!touches) manifold.count = 0;
    for (int i = 0; i < manifold.count; i++)
        manifold.points[i].onA = cpvsub(manifold.points[i].onA, cpvmult(manifold.normal, swelling));
    return manifold;
}

/// Finds a pair's normal again and, if it is solid, its contacts, with no impulses.
static void findContacts(const cpxWatch *watch, cpxPair *pair, bool isSolid) {
    cpArbiter *arbiter = &pair->arbiter;
    const cpxProxy *proxies = watch->physics.phase->proxies.items;
    cpShape *a = proxies[pair->proxies[proxies[pair->proxies[0]].shape != arbiter->a]].shape;
    cpxManifold manifold = collideLoosely(a, arbiter->b, watch->space->collisionSlop);
    if (!isSolid) manifold.count = 0;
    cpxApplyManifold(arbiter, &manifold);
    for (int i = 0; i < arbiter->count; i++) {
        pair->contacts[i].jnAcc = pair->contacts[i].jtAcc = 0;
        cpxSetContactMasses(arbiter, &pair->contacts[i]);
    }
}

void cpxDropPairsNotAmong(cpxWatch *watch, const cpxPairings *pairings) {
    cpxPairs *pairs = &watch->physics.pairs;
    cpxPair *pair = pairs->first;
    for (size_t i = 0; i < pairings->count; i++)
        pair = cpxDropPairsBefore(pairs, pair, pairings->items[i].key);
    cpxDropPairsBefore(pairs, pair, UINT64_MAX);
}

void cpxResumeContacts(cpxWatch *watch, const cpxCompactFrame *compactFrame) {
    cpxPair *pair = NULL;
    for (size_t i = 0; i < compactFrame->pairings.count; i++) {
        const cpxPairing *pairing = &compactFrame->pairings.items[i];
        pair = cpxPairAfter(&watch->physics.pairs, pair, pairing->key);
        cpArbiter *arbiter = &pair->arbiter;
        arbiter->state = pairing->kind == CPX_PAIRING_IGNORED ? CP_ARBITER_STATE_IGNORE
                                                              : CP_ARBITER_STATE_NORMAL;
        arbiter->data = pairing->data;
        arbiter->stamp = pair->listedAt = watch->space->stamp;
        pair->isFindable = false;
        cpxFindHandlers(&watch->physics, arbiter);
        findContacts(watch, pair, pairing->kind == CPX_PAIRING_SOLID);
        // Games count on every arbiter in a body's list having a contact.
        if (arbiter->count > 0) cpxRestoreActive(watch, pair);
    }
    const cpArray *joints = watch->space->constraints;
    for (int i = 0; i < joints->num; i++) {
        const cpxField impulse = cpxWatchFind(watch, joints->arr[i])->as.joint.kind->impulse;
        memset((uint8_t *)joints->arr[i] + impulse.offset, 0, impulse.size);
    }
}
