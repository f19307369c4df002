// Writing a frame.
#include "format.h"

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

static bool writeBodies(const cpxWatch *watch, cpxBytes *frame, cpxFooter *footer) {
    const cpxRoster *awake = &watch->rosters[CPX_LIST_AWAKE];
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

/// Whether a restore would find these very points again. It cannot put back a body that is in no
/// space.
static bool isRound(const cpArbiter *arbiter) {
    if (arbiter->b->klass->type != CP_CIRCLE_SHAPE || !arbiter->body_a->space ||
        !arbiter->body_b->space)
        return false;
    cpVect points[2];
    cpxRoundPoints(arbiter, points);
    return !(CPX_DIFFER(points[0], arbiter->contacts->r1) |
             CPX_DIFFER(points[1], arbiter->contacts->r2));
}

static unsigned contactFlags(const cpArbiter *arbiter) {
    const bool isActive = cpxIsActive(arbiter);
    uint64_t hashes = 0, masses = 0;
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        hashes |= contact->hash;
        if (!isActive) continue;
        const cpVect derived = cpxContactMasses(arbiter, contact);
        masses |= CPX_DIFFER(derived.x, contact->nMass) | CPX_DIFFER(derived.y, contact->tMass);
    }
    const unsigned flags = (hashes ? CPX_PAIR_HASHES : 0U) | (masses ? CPX_PAIR_MASSES : 0U);
    if (!isActive) return flags;
    return flags | CPX_PAIR_ACTIVE |
           (arbiter->count == 1 && isRound(arbiter) ? CPX_PAIR_ROUND : 0U);
}

/// What a pair's record is written against.
typedef struct Context {
    cpTimestamp stamp;
    const cpArbiter *previous;
} Context;

static uint16_t pairFlags(const cpArbiter *arbiter, Context context) {
    const cpFloat elasticity = arbiter->a->e * arbiter->b->e,
                  friction = arbiter->a->u * arbiter->b->u;
    const uint64_t material = CPX_DIFFER(elasticity, arbiter->e) |
                              CPX_DIFFER(friction, arbiter->u) |
                              CPX_DIFFER(arbiter->surface_vr, zeros);
    const uint64_t handlers =
        cpxDiffer(&context.previous->handler, &arbiter->handler, sizeof(cpxHandlers));
    unsigned flags = (unsigned)arbiter->state | (unsigned)arbiter->count << CPX_PAIR_COUNT_SHIFT;
    flags |= (uint32_t)arbiter->a->hashid > (uint32_t)arbiter->b->hashid ? CPX_PAIR_FLIPPED : 0U;
    if (material | handlers | arbiter->swapped | (uintptr_t)arbiter->data |
        (arbiter->stamp ^ context.stamp)) {
        flags |= arbiter->swapped ? CPX_PAIR_SWAPPED : 0U;
        flags |= arbiter->data ? CPX_PAIR_DATA : 0U;
        flags |= arbiter->stamp != context.stamp ? CPX_PAIR_AGED : 0U;
        flags |= (material ? CPX_PAIR_MATERIAL : 0U) | (handlers ? CPX_PAIR_HANDLERS : 0U);
    }
    return (uint16_t)(flags | contactFlags(arbiter));
}

static uint8_t *putPairDetails(uint8_t *out, const cpArbiter *arbiter, unsigned flags,
                               cpTimestamp age) {
    if (flags & (CPX_PAIR_AGED | CPX_PAIR_MATERIAL | CPX_PAIR_HANDLERS)) {
        if (flags & CPX_PAIR_AGED) CPX_PUT(out, age);
        if (flags & CPX_PAIR_MATERIAL)
            CPX_PUT(out, arbiter->e), CPX_PUT(out, arbiter->u), CPX_PUT(out, arbiter->surface_vr);
        if (flags & CPX_PAIR_HANDLERS)
            CPX_PUT(out, arbiter->handler), CPX_PUT(out, arbiter->handlerA),
                CPX_PUT(out, arbiter->handlerB);
    }
    // The kinds of pair come in no order, so optional fields are always written and then kept or
    // not, which needs no branch.
    const bool hasPoints = (flags & (CPX_PAIR_ACTIVE | CPX_PAIR_ROUND)) == CPX_PAIR_ACTIVE;
    const size_t pointsSize = hasPoints ? 2 * sizeof(cpVect) : 0;
    const size_t hashSize = flags & CPX_PAIR_HASHES ? sizeof(cpHashValue) : 0;
    const struct cpContact *contact = arbiter->contacts;
    int count = arbiter->count;
    CPX_PUT(out, arbiter->n);
    for (; count > 0; count--, contact++) {
        out = (uint8_t *)memcpy(out, &contact->jnAcc, 2 * sizeof(cpFloat)) + 2 * sizeof(cpFloat);
        out = (uint8_t *)memcpy(out, &contact->hash, sizeof contact->hash) + hashSize;
        out = (uint8_t *)memcpy(out, contact, 2 * sizeof(cpVect)) + pointsSize;
        if (flags & CPX_PAIR_MASSES) CPX_PUT(out, contact->nMass), CPX_PUT(out, contact->tMass);
    }
    return out;
}

/// Heads go to a buffer of their own, and join the outline once their size is known.
static bool writePairs(cpxWatch *watch, cpxBytes *frame, cpxFooter *footer) {
    static const cpArbiter none;
    const cpxKeyed *pairs = watch->arbiters.items;
    const size_t count = watch->arbiters.count;
    watch->heads.count = 0;
    uint8_t *head = cpxBytesRoom(&watch->heads, count * CPX_PAIR_HEAD_MAX_BYTES);
    if (!head) return false;
    Context context = {watch->space->stamp, &none};
    uint32_t contacts = 0;
    for (size_t i = 0; i < count; i++) {
        const cpArbiter *arbiter = pairs[i].as.item;
        uint8_t *details = cpxBytesRoom(frame, CPX_PAIR_MAX_BYTES);
        if (!details) return false;
        const uint16_t flags = pairFlags(arbiter, context);
        contacts += (uint32_t)arbiter->count;
        head = cpxPutKey(head, pairs[i].key, i ? pairs[i - 1].key : 0);
        CPX_PUT(head, flags);
        if (flags & CPX_PAIR_DATA) CPX_PUT(head, arbiter->data);
        cpxBytesKeep(frame,
                     putPairDetails(details, arbiter, flags, context.stamp - arbiter->stamp));
        context.previous = arbiter;
    }
    cpxBytesKeep(&watch->heads, head);
    footer->pairs = (uint32_t)count;
    footer->contacts = contacts;
    return true;
}

static bool writeImpulses(const cpxWatch *watch, cpxBytes *frame) {
    const cpxRoster *joints = &watch->rosters[CPX_LIST_JOINTS];
    uint8_t *out = cpxBytesRoom(frame, joints->records.count * sizeof(cpVect));
    if (!out) return false;
    for (size_t i = 0; i < joints->records.count; i++) {
        const cpxJointLayout *layout = joints->records.items[i]->as.joint.layout;
        memcpy(out, (const uint8_t *)joints->objects.items[i] + layout->impulse,
               layout->impulseSize);
        out += layout->impulseSize;
    }
    cpxBytesKeep(frame, out);
    return true;
}

static bool writeWarmStarts(const cpxWarmStarts *warm, cpxBytes *frame) {
    uint8_t *out = cpxBytesRoom(frame, warm->count * (12 + sizeof(cpCollisionID)));
    if (!out) return false;
    for (size_t i = 0; i < warm->count; i++) {
        out = cpxPutKey(out, warm->items[i].key, i ? warm->items[i - 1].key : 0);
        CPX_PUT(out, warm->items[i].id);
    }
    cpxBytesKeep(frame, out);
    return true;
}

static bool writeOutline(const cpxWatch *watch, cpxBytes *frame, cpxFooter *footer) {
    const size_t start = frame->count;
    if (!writeBodies(watch, frame, footer)) return false;
    footer->headsAt = (uint32_t)(frame->count - start);
    uint8_t *out = cpxBytesRoom(frame, watch->heads.count + sizeof *footer);
    if (!out) return false;
    out = (uint8_t *)memcpy(out, watch->heads.items, watch->heads.count) + watch->heads.count;
    footer->outlineSize = (uint32_t)(frame->count + watch->heads.count + sizeof *footer - start);
    CPX_PUT(out, *footer);
    cpxBytesKeep(frame, out);
    return true;
}

cpxStatus cpxFrameCapture(cpxWatch *watch, cpxBytes *frame) {
    if (watch->customCount) return CPX_ERROR_UNSUPPORTED;
    cpxFooter footer = {.warmStarts = (uint32_t)watch->phase.warm.count};
    frame->count = 0;
    const bool succeeded = cpxCacheGatherAll(watch) && writePairs(watch, frame, &footer) &&
                           writeImpulses(watch, frame) &&
                           writeWarmStarts(&watch->phase.warm, frame) &&
                           writeOutline(watch, frame, &footer);
    return succeeded ? CPX_OK : CPX_ERROR_MEMORY;
}
