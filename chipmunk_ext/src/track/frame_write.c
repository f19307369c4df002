// Writing a frame.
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
    const cpxRoster *awake = &tracker->rosters[CPX_LIST_AWAKE];
    for (size_t i = 0; i < awake->records.count; i++) {
        const cpxTracked *tracked = awake->records.items[i];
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
        if (pair->chain.next) cpxPrefetchPair(pair->chain.next->chain.next);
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
    const cpxRoster *joints = &tracker->rosters[CPX_LIST_JOINTS];
    uint8_t *out = cpxBytesRoom(frame, joints->records.count * sizeof(cpVect));
    if (!out) return false;
    for (size_t i = 0; i < joints->records.count; i++) {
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
