// Compact frames: making one from the outline of an exact frame, and resuming bodies from one.
#include "frame_layout.h"

_Static_assert((int)CPX_BODY_MAX_BYTES <= (int)CPX_MOVER_MAX_BYTES, "the history reads this much");

cpxOutlineHead cpxFrameOutline(const cpxBytes *footer) {
    return (cpxOutlineHead){cpxFooterOf(footer).outlineSize, cpxFooterOf(footer).bodies};
}

bool cpxFrameCompact(const cpxBytes *outline, cpFloat dt, cpxCompactFrame *compactFrame) {
    const cpxFooter footer = cpxFooterOf(outline);
    const uint8_t *in = cpxOutlineOf(outline);
    if (!CPX_RESERVE(compactFrame->movers, footer.bodies) ||
        !CPX_RESERVE(compactFrame->pairings, footer.pairs))
        return false;
    compactFrame->movers.count = footer.bodies;
    for (uint32_t i = 0; i < footer.bodies; i++) {
        cpxMover *mover = &compactFrame->movers.items[i];
        cpBody body;
        CPX_GET(in, mover->id);
        in = cpxGetMotion(in, &body);
        const cpVect origin = {body.transform.tx, body.transform.ty};
        mover->pose = (cpxPose){origin, body.a};
        mover->next = (cpxPose){cpvadd(origin, cpvmult(body.v, dt)), body.a + body.w * dt};
        // It is pushed out of overlaps, and its origin swings round its centre of gravity.
        const cpVect swing = cpvmult(cpvperp(cpvsub(origin, body.p)), body.w + body.w_bias);
        mover->nudge = (cpxPose){cpvmult(cpvadd(body.v_bias, swing), dt), body.w_bias * dt};
    }
    size_t count = 0;
    cpxPairHead head = {0, 0, NULL};
    for (uint32_t i = 0; i < footer.pairs; i++) {
        in = cpxGetPairHead(in, &head);
        const unsigned state = head.flags & CPX_PAIR_STATE;
        const cpxPairingKind kind =
            head.flags & CPX_PAIR_ACTIVE ? CPX_PAIRING_SOLID : CPX_PAIRING_PASSING;
        compactFrame->pairings.items[count] = (cpxPairing){
            head.key, head.data, state == CP_ARBITER_STATE_IGNORE ? CPX_PAIRING_IGNORED : kind};
        count += state != CP_ARBITER_STATE_CACHED;
    }
    compactFrame->pairings.count = count;
    return true;
}

const uint8_t *cpxFrameGetPose(const uint8_t *in, uint32_t *id, cpxPose *pose) {
    cpBody body;
    memcpy(id, in, sizeof *id);
    in = cpxGetMotion(in + sizeof *id, &body);
    *pose = (cpxPose){{body.transform.tx, body.transform.ty}, body.a};
    return in;
}

static cpFloat finiteOrZero(cpFloat value) {
    return isfinite(value) ? value : 0;
}

void cpxResumeBodies(cpxTracker *tracker, const cpxCompactFrame *compactFrame) {
    for (size_t i = 0; i < compactFrame->movers.count; i++) {
        const cpxMover *mover = &compactFrame->movers.items[i];
        cpBody *body = tracker->ledger->entries.items[mover->id]->object;
        cpxSetPose(body, mover->pose);
        body->v_bias = body->f = cpvzero;
        body->w_bias = body->t = body->sleeping.idleTime = 0;
        if (body->m == (cpFloat)INFINITY) continue;
        const cpVect move = cpvsub(mover->next.position, mover->pose.position);
        body->v = cpv(finiteOrZero(move.x / tracker->dt), finiteOrZero(move.y / tracker->dt));
        body->w = finiteOrZero((mover->next.angle - body->a) / tracker->dt);
    }
}

// Finding the contacts of a compact frame again, which has only the pairs that touched.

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
static void findContacts(const cpxTracker *tracker, cpxPair *pair, bool isSolid) {
    cpArbiter *arbiter = &pair->arbiter;
    const cpxProxy *proxies = tracker->physics.phase->proxies.items;
    cpShape *a = proxies[pair->proxies[proxies[pair->proxies[0]].shape != arbiter->a]].shape;
    cpxManifold manifold = collideLoosely(a, arbiter->b, tracker->space->collisionSlop);
    if (!isSolid) manifold.count = 0;
    cpxApplyManifold(arbiter, &manifold);
    for (int i = 0; i < arbiter->count; i++) {
        pair->contacts[i].jnAcc = pair->contacts[i].jtAcc = 0;
        cpxSetContactMasses(arbiter, &pair->contacts[i]);
    }
}

void cpxDropPairsNotAmong(cpxTracker *tracker, const cpxPairings *pairings) {
    cpxPairs *pairs = &tracker->physics.pairs;
    cpxPair *pair = pairs->first;
    for (size_t i = 0; i < pairings->count; i++)
        pair = cpxDropPairsBefore(pairs, pair, pairings->items[i].key);
    cpxDropPairsBefore(pairs, pair, UINT64_MAX);
}

void cpxResumeContacts(cpxTracker *tracker, const cpxCompactFrame *compactFrame) {
    cpxPair *pair = NULL;
    for (size_t i = 0; i < compactFrame->pairings.count; i++) {
        const cpxPairing *pairing = &compactFrame->pairings.items[i];
        pair = cpxPairAfter(&tracker->physics.pairs, pair, pairing->key);
        cpArbiter *arbiter = &pair->arbiter;
        arbiter->state = pairing->kind == CPX_PAIRING_IGNORED ? CP_ARBITER_STATE_IGNORE
                                                              : CP_ARBITER_STATE_NORMAL;
        arbiter->data = pairing->data;
        arbiter->stamp = pair->listedAt = tracker->space->stamp;
        pair->isFindable = false;
        cpxFindHandlers(&tracker->physics, arbiter);
        findContacts(tracker, pair, pairing->kind == CPX_PAIRING_SOLID);
        // Games count on every arbiter in a body's list having a contact.
        if (arbiter->count > 0) cpxRestoreActive(tracker, pair);
    }
    const cpArray *joints = tracker->space->constraints;
    for (int i = 0; i < joints->num; i++) {
        const cpxField impulse = cpxTrackerFind(tracker, joints->arr[i])->as.joint.kind->impulse;
        memset((uint8_t *)joints->arr[i] + impulse.offset, 0, impulse.size);
    }
}
