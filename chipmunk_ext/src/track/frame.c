// Frames: writing an exact one, reading it back into the space, and making a compact one of it.
#include "frame_layout.h"

static const cpFloat zeros[3] = {0, 0, 0};

static uint8_t *putBody(uint8_t *out, uint32_t id, const cpBody *body) {
    const cpVect rotation = {body->transform.a, body->transform.b}, unturned = {1, 0};
    const cpVect origin = {body->transform.tx, body->transform.ty};
    CPX_PUT(out, id);
    uint8_t *flagsAt = out++;
    unsigned flags = 0;
    CPX_PUT(out, body->p);
    CPX_PUT(out, body->a);
    CPX_PUT(out, body->v);
    CPX_PUT(out, body->w);
    if (CPX_DIFFER(rotation, unturned)) {
        flags |= CPX_BODY_TURNED;
        CPX_PUT(out, rotation);
    }
    if (CPX_DIFFER(origin, body->p)) {
        flags |= CPX_BODY_OFFSET;
        CPX_PUT(out, origin);
    }
    if (CPX_DIFFER(body->v_bias, zeros) | CPX_DIFFER(body->w_bias, zeros)) {
        flags |= CPX_BODY_BIASED;
        CPX_PUT(out, body->v_bias);
        CPX_PUT(out, body->w_bias);
    }
    if (CPX_DIFFER(body->sleeping.idleTime, zeros)) {
        flags |= CPX_BODY_IDLE;
        CPX_PUT(out, body->sleeping.idleTime);
    }
    if (CPX_DIFFER(body->f, zeros) | CPX_DIFFER(body->t, zeros)) {
        flags |= CPX_BODY_PUSHED;
        CPX_PUT(out, body->f);
        CPX_PUT(out, body->t);
    }
    *flagsAt = (uint8_t)flags;
    return out;
}

static bool writeBodies(const cpxTracker *tracker, cpxBytes *frame, cpxFooter *footer) {
    const cpxListCopy *awake = &tracker->listCopies[CPX_LIST_AWAKE];
    for (size_t i = 0; i < awake->records.count; i++) {
        const cpxTracked *tracked = awake->records.items[i];
        if (i + 16 < awake->records.count) {
            CPX_PREFETCH(&awake->records.items[i + 16]->entry.id);
            CPX_PREFETCH(&awake->records.items[i + 16]->kind);
            cpxPrefetchBytes(awake->objects.items[i + 16], sizeof(cpBody));
        }
        if (tracked->isPart) continue;
        uint8_t *out = cpxBytesRoom(frame, CPX_BODY_MAX_BYTES);
        if (!out) return false;
        cpxBytesKeep(frame, putBody(out, tracked->entry.id, awake->objects.items[i]));
        footer->bodies++;
    }
    return true;
}

/// Whether a restore would find the very same contacts again.
static bool isFindable(const cpxTracker *tracker, const cpxPair *pair) {
    if (!pair->isFindable || tracker->trust == CPX_TRUST_NONE) return false;
    if (tracker->trust == CPX_TRUST_ALL) return true;
    const cpArbiter *arbiter = &pair->arbiter;
    if (cpxIsResting(arbiter->body_a) || cpxIsResting(arbiter->body_b)) return false;
    struct cpContact contacts[CP_MAX_CONTACTS_PER_ARBITER];
    cpArbiter again = *arbiter;
    again.contacts = contacts;
    if (!cpxFindContactsAgain(&again)) return false;
    uint64_t difference =
        CPX_DIFFER(again.n, arbiter->n) | cpxDiffer(&again, arbiter, offsetof(cpArbiter, data));
    for (int i = 0; i < arbiter->count; i++) {
        difference |=
            cpxDiffer(&contacts[i], &arbiter->contacts[i], offsetof(struct cpContact, bounce)) |
            (contacts[i].hash ^ arbiter->contacts[i].hash);
    }
    return !difference;
}

/// What a pair that cannot be found again must store.
static unsigned detailFlags(const cpArbiter *arbiter, bool isActive) {
    const cpFloat elasticity = arbiter->a->e * arbiter->b->e,
                  friction = arbiter->a->u * arbiter->b->u;
    const uint64_t material = CPX_DIFFER(elasticity, arbiter->e) |
                              CPX_DIFFER(friction, arbiter->u) |
                              CPX_DIFFER(arbiter->surface_vr, zeros);
    uint64_t hashes = 0, masses = 0;
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        hashes |= contact->hash;
        if (!isActive) continue;
        struct cpContact derived = {.r1 = contact->r1, .r2 = contact->r2};
        cpxSetContactMasses(arbiter, &derived);
        masses |=
            CPX_DIFFER(derived.nMass, contact->nMass) | CPX_DIFFER(derived.tMass, contact->tMass);
    }
    const bool isOpen = arbiter->state != CP_ARBITER_STATE_CACHED;
    return (material && isOpen ? CPX_PAIR_MATERIAL : 0U) | (hashes ? CPX_PAIR_HASHES : 0U) |
           (masses ? CPX_PAIR_MASSES : 0U);
}

static unsigned pairFlags(const cpxTracker *tracker, const cpxPair *pair,
                          const cpxHandlers *handlers) {
    const cpArbiter *arbiter = &pair->arbiter;
    const cpTimestamp stamp = tracker->space->stamp;
    const bool isActive = cpxIsListed(arbiter);
    CPX_ASSERT(arbiter->state <= CP_ARBITER_STATE_CACHED && arbiter->contacts == pair->contacts);
    unsigned flags = (unsigned)arbiter->state | (unsigned)arbiter->count << CPX_PAIR_COUNT_SHIFT;
    flags |= isActive ? CPX_PAIR_ACTIVE : 0U;
    flags |= arbiter->swapped ? CPX_PAIR_SWAPPED : 0U;
    flags |= arbiter->data ? CPX_PAIR_DATA : 0U;
    flags |= arbiter->stamp != stamp ? CPX_PAIR_AGED : 0U;
    flags |= isActive && pair->listedAt != stamp ? CPX_PAIR_WOKEN : 0U;
    flags |= cpxDiffer(handlers, &arbiter->handler, sizeof *handlers) ? CPX_PAIR_HANDLERS : 0U;
    return flags | (isActive && isFindable(tracker, pair) ? CPX_PAIR_FINDABLE
                                                          : detailFlags(arbiter, isActive));
}

static uint8_t *putDetails(uint8_t *out, const cpArbiter *arbiter, unsigned flags) {
    if (flags & CPX_PAIR_MATERIAL)
        CPX_PUT(out, arbiter->e), CPX_PUT(out, arbiter->u), CPX_PUT(out, arbiter->surface_vr);
    if (arbiter->state != CP_ARBITER_STATE_CACHED) CPX_PUT(out, arbiter->n);
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        if (flags & CPX_PAIR_HASHES) CPX_PUT(out, contact->hash);
        if (flags & CPX_PAIR_ACTIVE) CPX_PUT(out, contact->r1), CPX_PUT(out, contact->r2);
        if (flags & CPX_PAIR_MASSES) CPX_PUT(out, contact->nMass), CPX_PUT(out, contact->tMass);
    }
    return out;
}

static uint8_t *putPair(uint8_t *out, const cpxPair *pair, unsigned flags, cpTimestamp stamp,
                        cpxHandlers *handlers) {
    const cpArbiter *arbiter = &pair->arbiter;
    if (flags & CPX_PAIR_AGED) out = cpxPutVarint(out, stamp - arbiter->stamp);
    if (flags & CPX_PAIR_WOKEN) out = cpxPutVarint(out, stamp - pair->listedAt);
    if (flags & CPX_PAIR_HANDLERS) {
        *handlers = (cpxHandlers){arbiter->handler, arbiter->handlerA, arbiter->handlerB};
        CPX_PUT(out, *handlers);
    }
    if (!(flags & CPX_PAIR_FINDABLE)) out = putDetails(out, arbiter, flags);
    // Pairs of one contact and of two come in no order. Writing both and keeping some needs no
    // branch.
    for (size_t i = 0; i < CP_MAX_CONTACTS_PER_ARBITER; i++)
        memcpy(out + i * sizeof(cpVect), &pair->contacts[i].jnAcc, sizeof(cpVect));
    return out + (size_t)arbiter->count * sizeof(cpVect);
}

/// Heads go to a buffer of their own, and join the outline once their size is known.
static bool writePairs(cpxTracker *tracker, cpxBytes *frame, cpxFooter *footer) {
    footer->pairs = tracker->space->cachedArbiters->entries;
    tracker->heads.count = 0;
    uint8_t *head = cpxBytesRoom(&tracker->heads, (size_t)footer->pairs * CPX_PAIR_HEAD_MAX_BYTES);
    if (!head) return false;
    cpxHandlers handlers = {NULL, NULL, NULL};
    uint64_t previous = 0;
    for (const cpxPair *pair = tracker->physics.pairs.first; pair;
         previous = pair->key, pair = pair->chain.next) {
        // The active list has nearly the chain's order, and can be read ahead.
        const cpArray *active = tracker->space->arbiters;
        if (pair->slot >= 0 && pair->slot + 16 < active->num) {
            const cpArbiter *soon = active->arr[pair->slot + 8];
            cpxPrefetchPairAt(active, active->num, pair->slot + 16);
            CPX_PREFETCH(&soon->body_a->arbiterList);
        }
        if (pair->chain.next) CPX_PREFETCH(&pair->chain.next->chain);
        uint8_t *details = cpxBytesRoom(frame, CPX_PAIR_MAX_BYTES);
        if (!details) return false;
        const uint16_t flags = (uint16_t)pairFlags(tracker, pair, &handlers);
        head = cpxPutKey(head, pair->key, previous);
        CPX_PUT(head, flags);
        if (flags & CPX_PAIR_DATA) CPX_PUT(head, pair->arbiter.data);
        cpxBytesKeep(frame, putPair(details, pair, flags, footer->stamp, &handlers));
    }
    cpxBytesKeep(&tracker->heads, head);
    footer->impulsesAt = (uint32_t)frame->count;
    return true;
}

static bool writeImpulses(const cpxTracker *tracker, cpxBytes *frame) {
    const cpxListCopy *joints = &tracker->listCopies[CPX_LIST_JOINTS];
    uint8_t *out = cpxBytesRoom(frame, joints->records.count * sizeof(cpVect));
    if (!out) return false;
    for (size_t i = 0; i < joints->records.count; i++) {
        if (i + 16 < joints->records.count) {
            CPX_PREFETCH(&joints->records.items[i + 16]->as.joint.kind);
            CPX_PREFETCH(&((const cpPivotJoint *)joints->objects.items[i + 16])->jAcc);
        }
        const cpxField impulse = joints->records.items[i]->as.joint.kind->impulse;
        memcpy(out, (const uint8_t *)joints->objects.items[i] + impulse.offset, impulse.size);
        out += impulse.size;
    }
    cpxBytesKeep(frame, out);
    return true;
}

static bool writeOutline(const cpxTracker *tracker, cpxBytes *frame, cpxFooter *footer) {
    const size_t start = frame->count;
    if (!writeBodies(tracker, frame, footer)) return false;
    footer->headsAt = (uint32_t)(frame->count - start);
    uint8_t *out = cpxBytesRoom(frame, tracker->heads.count + sizeof *footer);
    if (!out) return false;
    out = (uint8_t *)memcpy(out, tracker->heads.items, tracker->heads.count) + tracker->heads.count;
    footer->outlineSize = (uint32_t)(frame->count + tracker->heads.count + sizeof *footer - start);
    CPX_PUT(out, *footer);
    cpxBytesKeep(frame, out);
    return true;
}

cpxStatus cpxFrameCapture(cpxTracker *tracker, cpxBytes *frame) {
    if (tracker->customCount || tracker->embeddedCount) return CPX_ERROR_UNSUPPORTED;
    cpxFooter footer = {.stamp = tracker->space->stamp};
    frame->count = 0;
    const bool succeeded = cpxPairsCatchUp(&tracker->physics.pairs) &&
                           writePairs(tracker, frame, &footer) && writeImpulses(tracker, frame) &&
                           writeOutline(tracker, frame, &footer);
    return succeeded ? CPX_OK : CPX_ERROR_MEMORY;
}

// Reading an exact frame back into the space.

void cpxReadBodies(cpxTracker *tracker, const cpxBytes *frame) {
    const uint8_t *in = cpxOutlineOf(frame);
    for (uint32_t left = cpxFooterOf(frame).bodies; left > 0; left--) {
        uint32_t id;
        CPX_GET(in, id);
        in = cpxGetMotion(in, tracker->ledger->entries.items[id]->object);
    }
}

void cpxDropPairsNotIn(cpxTracker *tracker, const cpxBytes *frame) {
    const cpxFooter footer = cpxFooterOf(frame);
    const uint8_t *heads = cpxOutlineOf(frame) + footer.headsAt;
    cpxPairs *pairs = &tracker->physics.pairs;
    cpxPair *pair = pairs->first;
    cpxPairHead head = {0, 0, NULL};
    for (uint32_t i = 0; i < footer.pairs; i++) {
        heads = cpxGetPairHead(heads, &head);
        pair = cpxDropPairsBefore(pairs, pair, head.key);
    }
    cpxDropPairsBefore(pairs, pair, UINT64_MAX);
}

static const uint8_t *getDetails(const uint8_t *in, cpArbiter *arbiter, unsigned flags) {
    arbiter->e = arbiter->a->e * arbiter->b->e;
    arbiter->u = arbiter->a->u * arbiter->b->u;
    arbiter->surface_vr = cpvzero;
    if (flags & CPX_PAIR_MATERIAL)
        CPX_GET(in, arbiter->e), CPX_GET(in, arbiter->u), CPX_GET(in, arbiter->surface_vr);
    if (arbiter->state != CP_ARBITER_STATE_CACHED) CPX_GET(in, arbiter->n);
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &arbiter->contacts[i];
        contact->hash = 0;
        if (flags & CPX_PAIR_HASHES) CPX_GET(in, contact->hash);
        if (!(flags & CPX_PAIR_ACTIVE)) continue;
        CPX_GET(in, contact->r1), CPX_GET(in, contact->r2);
        if (flags & CPX_PAIR_MASSES) {
            CPX_GET(in, contact->nMass), CPX_GET(in, contact->tMass);
        } else {
            cpxSetContactMasses(arbiter, contact);
        }
    }
    return in;
}

static const uint8_t *getPair(const uint8_t *in, cpxPair *pair, const cpxPairHead *head,
                              cpTimestamp stamp, cpxHandlers *handlers) {
    cpArbiter *arbiter = &pair->arbiter;
    const unsigned flags = head->flags;
    arbiter->state = (enum cpArbiterState)(flags & CPX_PAIR_STATE);
    arbiter->count = (int)(flags >> CPX_PAIR_COUNT_SHIFT & 3);
    arbiter->swapped = (flags & CPX_PAIR_SWAPPED) != 0;
    arbiter->data = head->data;
    arbiter->stamp = stamp - (flags & CPX_PAIR_AGED ? (cpTimestamp)cpxGetVarint(&in) : 0);
    pair->listedAt = stamp - (flags & CPX_PAIR_WOKEN ? (cpTimestamp)cpxGetVarint(&in) : 0);
    if (flags & CPX_PAIR_HANDLERS) CPX_GET(in, *handlers);
    arbiter->handler = handlers->pair;
    arbiter->handlerA = handlers->a;
    arbiter->handlerB = handlers->b;
    pair->isFindable = (flags & CPX_PAIR_FINDABLE) != 0;
    if (pair->isFindable) {
        const bool isFound = cpxFindContactsAgain(arbiter);
        CPX_ASSERT(isFound);
        (void)isFound;
    } else {
        in = getDetails(in, arbiter, flags);
    }
    for (int i = 0; i < arbiter->count; i++)
        CPX_GET(in, pair->contacts[i].jnAcc), CPX_GET(in, pair->contacts[i].jtAcc);
    return in;
}

void cpxReadContacts(cpxTracker *tracker, const cpxBytes *frame) {
    const cpxFooter footer = cpxFooterOf(frame);
    const uint8_t *heads = cpxOutlineOf(frame) + footer.headsAt, *in = frame->items;
    cpxPairHead head = {0, 0, NULL};
    cpxHandlers handlers = {NULL, NULL, NULL};
    cpxPair *pair = NULL;
    for (uint32_t i = 0; i < footer.pairs; i++) {
        heads = cpxGetPairHead(heads, &head);
        pair = cpxPairAfter(&tracker->physics.pairs, pair, head.key);
        in = getPair(in, pair, &head, footer.stamp, &handlers);
        if (head.flags & CPX_PAIR_ACTIVE) cpxRestoreActive(tracker, pair);
    }
    CPX_ASSERT(in == frame->items + footer.impulsesAt);
    const cpArray *joints = tracker->space->constraints;
    for (int i = 0; i < joints->num; i++) {
        const cpxField impulse = cpxTrackerFind(tracker, joints->arr[i])->as.joint.kind->impulse;
        memcpy((uint8_t *)joints->arr[i] + impulse.offset, in, impulse.size);
        in += impulse.size;
    }
}

// Compact frames: making one from the outline of an exact frame, and resuming bodies from one.

_Static_assert((int)CPX_BODY_MAX_BYTES <= (int)CPX_MOVER_MAX_BYTES, "the history reads this much");

cpxOutlineHead cpxFrameOutline(const cpxBytes *footer) {
    return (cpxOutlineHead){cpxFooterOf(footer).outlineSize, cpxFooterOf(footer).bodies,
                            cpxFooterOf(footer).headsAt};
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
