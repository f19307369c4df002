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
    if (!CPX_SAME(rotation, unturned)) {
        flags |= CPX_BODY_TURNED;
        CPX_PUT(out, rotation);
    }
    if (!CPX_SAME(origin, body->p)) {
        flags |= CPX_BODY_OFFSET;
        CPX_PUT(out, origin);
    }
    if (!(CPX_SAME(body->v_bias, zeros) & CPX_SAME(body->w_bias, zeros))) {
        flags |= CPX_BODY_BIASED;
        CPX_PUT(out, body->v_bias);
        CPX_PUT(out, body->w_bias);
    }
    if (!CPX_SAME(body->sleeping.idleTime, zeros)) {
        flags |= CPX_BODY_IDLE;
        CPX_PUT(out, body->sleeping.idleTime);
    }
    if (!(CPX_SAME(body->f, zeros) & CPX_SAME(body->t, zeros))) {
        flags |= CPX_BODY_PUSHED;
        CPX_PUT(out, body->f);
        CPX_PUT(out, body->t);
    }
    *flagsAt = (uint8_t)flags;
    return out;
}

static bool writeBodies(const cpxEngine *engine, cpxBytes *frame, cpxFrameHeader *header) {
    const cpxRoster *awake = &engine->rosters[CPX_LIST_AWAKE];
    for (size_t i = 0; i < awake->records.count; i++) {
        const cpxTracked *tracked = awake->records.items[i];
        if (tracked->isPart) continue;
        uint8_t *out = cpxBytesRoom(frame, CPX_BODY_MAX_BYTES);
        if (!out) return false;
        cpxBytesKeep(frame, putBody(out, tracked->entry.id, awake->objects.items[i]));
        header->bodies++;
    }
    return true;
}

/// A restore takes the centres from the bodies, so the shapes' caches must agree with those.
static bool isCentred(const cpShape *shape) {
    const cpCircleShape *circle = (const cpCircleShape *)shape;
    const cpVect centre = cpTransformPoint(shape->body->transform, circle->c);
    return CPX_SAME(centre, circle->tc) && shape->body->space;
}

static bool isRound(const cpArbiter *arbiter) {
    if (arbiter->b->klass->type != CP_CIRCLE_SHAPE || arbiter->count != 1) return false;
    cpVect normal, points[2];
    cpxRoundContact(arbiter, &normal, points);
    return CPX_SAME(normal, arbiter->n) & CPX_SAME(points, arbiter->contacts->r1) &
           isCentred(arbiter->a) & isCentred(arbiter->b);
}

static unsigned contactFlags(const cpArbiter *arbiter, bool isActive) {
    unsigned flags = 0;
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        flags |= contact->hash ? CPX_PAIR_HASHES : 0U;
        if (!isActive) continue;
        const bool isDerived =
            (contact->nMass == cpxContactMass(arbiter, contact, arbiter->n)) &
            (contact->tMass == cpxContactMass(arbiter, contact, cpvperp(arbiter->n)));
        flags |= isDerived ? 0U : CPX_PAIR_MASSES;
    }
    return isActive ? flags | CPX_PAIR_ACTIVE | (isRound(arbiter) ? CPX_PAIR_ROUND : 0U) : flags;
}

static uint16_t pairFlags(const cpSpace *space, const cpArbiter *arbiter,
                          const cpxHandlers *previous) {
    const cpVect material = {arbiter->a->e * arbiter->b->e, arbiter->a->u * arbiter->b->u};
    unsigned flags = (unsigned)arbiter->state | (unsigned)arbiter->count << CPX_PAIR_COUNT_SHIFT;
    flags |= (uint32_t)arbiter->a->hashid > (uint32_t)arbiter->b->hashid ? CPX_PAIR_FLIPPED : 0U;
    flags |= arbiter->swapped ? CPX_PAIR_SWAPPED : 0U;
    flags |= arbiter->data ? CPX_PAIR_DATA : 0U;
    flags |= arbiter->stamp != space->stamp ? CPX_PAIR_AGED : 0U;
    flags |= CPX_SAME(material, arbiter->e) & CPX_SAME(arbiter->surface_vr, zeros)
                 ? 0U
                 : CPX_PAIR_MATERIAL;
    flags |= CPX_SAME(*previous, arbiter->handler) ? 0U : CPX_PAIR_HANDLERS;
    return (uint16_t)(flags | contactFlags(arbiter, cpxIsActive(arbiter)));
}

static uint8_t *putPairDetails(uint8_t *out, const cpSpace *space, const cpArbiter *arbiter,
                               unsigned flags) {
    if (flags & CPX_PAIR_AGED) {
        const cpTimestamp age = space->stamp - arbiter->stamp;
        CPX_PUT(out, age);
    }
    if (flags & CPX_PAIR_MATERIAL)
        CPX_PUT(out, arbiter->e), CPX_PUT(out, arbiter->u), CPX_PUT(out, arbiter->surface_vr);
    if (flags & CPX_PAIR_HANDLERS)
        CPX_PUT(out, arbiter->handler), CPX_PUT(out, arbiter->handlerA),
            CPX_PUT(out, arbiter->handlerB);
    if (!(flags & CPX_PAIR_ROUND)) CPX_PUT(out, arbiter->n);
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        CPX_PUT(out, contact->jnAcc);
        CPX_PUT(out, contact->jtAcc);
        if (flags & CPX_PAIR_HASHES) CPX_PUT(out, contact->hash);
        if ((flags & (CPX_PAIR_ACTIVE | CPX_PAIR_ROUND)) == CPX_PAIR_ACTIVE)
            CPX_PUT(out, contact->r1), CPX_PUT(out, contact->r2);
        if (flags & CPX_PAIR_MASSES) CPX_PUT(out, contact->nMass), CPX_PUT(out, contact->tMass);
    }
    return out;
}

static bool writePairs(cpxEngine *engine, cpxBytes *frame, cpxFrameHeader *header) {
    const cpxKeyedArray *pairs = &engine->arbiters;
    // Heads and details are written in one pass, so the heads' size must be known first.
    size_t headAt = header->headsAt = (uint32_t)frame->count, headBytes = 0;
    uint64_t previousKey = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        uint8_t key[CPX_PAIR_HEAD_MAX_BYTES];
        headBytes +=
            (size_t)(cpxPutKey(key, pairs->items[i].key, previousKey) - key) + sizeof(uint16_t);
        headBytes += ((const cpArbiter *)pairs->items[i].as.item)->data ? sizeof(cpDataPointer) : 0;
        previousKey = pairs->items[i].key;
    }
    frame->count += headBytes;
    header->detailsAt = (uint32_t)frame->count;
    header->pairs = (uint32_t)pairs->count;
    cpxHandlers handlers = {NULL, NULL, NULL};
    previousKey = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const cpArbiter *arbiter = pairs->items[i].as.item;
        uint8_t *details = cpxBytesRoom(frame, CPX_PAIR_MAX_BYTES);
        if (!details) return false;
        const uint16_t flags = pairFlags(engine->space, arbiter, &handlers);
        uint8_t *head = cpxPutKey(frame->items + headAt, pairs->items[i].key, previousKey);
        CPX_PUT(head, flags);
        if (arbiter->data) CPX_PUT(head, arbiter->data);
        headAt = (size_t)(head - frame->items);
        cpxBytesKeep(frame, putPairDetails(details, engine->space, arbiter, flags));
        handlers = (cpxHandlers){arbiter->handler, arbiter->handlerA, arbiter->handlerB};
        previousKey = pairs->items[i].key;
        header->contacts += (uint32_t)arbiter->count;
    }
    return true;
}

static bool writeImpulses(const cpxEngine *engine, cpxBytes *frame) {
    const cpxRoster *joints = &engine->rosters[CPX_LIST_JOINTS];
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

cpxStatus cpxEngineCapture(cpxEngine *engine, cpxBytes *frame) {
    if (engine->customCount) return CPX_ERROR_UNSUPPORTED;
    cpxFrameHeader header = {.warmStarts = (uint32_t)engine->phase.warm.count};
    frame->count = sizeof header;
    if (!writeBodies(engine, frame, &header) || !cpxCacheGatherAll(engine) ||
        !writePairs(engine, frame, &header) || !writeImpulses(engine, frame) ||
        !writeWarmStarts(&engine->phase.warm, frame)) {
        return CPX_ERROR_MEMORY;
    }
    memcpy(frame->items, &header, sizeof header);
    return CPX_OK;
}
