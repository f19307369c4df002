// Reading an exact frame back into the space.
#include "format.h"

void cpxReadBodies(cpxWatch *watch, const cpxBytes *frame) {
    const uint8_t *in = cpxOutlineOf(frame);
    for (uint32_t left = cpxFooterOf(frame).bodies; left > 0; left--) {
        uint32_t id;
        CPX_GET(in, id);
        in = cpxGetMotion(in, watch->ledger->entries.items[id]->object);
    }
}

static const uint8_t *getContacts(const uint8_t *in, cpArbiter *arbiter, unsigned flags) {
    CPX_GET(in, arbiter->n);
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &arbiter->contacts[i];
        CPX_GET(in, contact->jnAcc);
        CPX_GET(in, contact->jtAcc);
        contact->hash = 0;
        if (flags & CPX_PAIR_HASHES) CPX_GET(in, contact->hash);
        if (!(flags & CPX_PAIR_ACTIVE)) continue;
        cpVect points[2];
        if (flags & CPX_PAIR_ROUND) {
            cpxRoundPoints(arbiter, points);
        } else {
            CPX_GET(in, points);
        }
        contact->r1 = points[0];
        contact->r2 = points[1];
        if (flags & CPX_PAIR_MASSES) {
            CPX_GET(in, contact->nMass);
            CPX_GET(in, contact->tMass);
        } else {
            cpxSetContactMasses(arbiter, contact);
        }
    }
    return in;
}

static const uint8_t *readPairs(cpxWatch *watch, const cpxBytes *frame, const cpxFooter *footer) {
    const uint8_t *heads = cpxOutlineOf(frame) + footer->headsAt, *in = frame->items;
    struct cpContact *contacts = watch->contacts;
    cpxPairHead head = {0, 0, NULL};
    cpxHandlers handlers = {NULL, NULL, NULL};
    for (uint32_t i = 0; i < footer->pairs; i++) {
        heads = cpxGetPairHead(heads, &head);
        const unsigned flags = head.flags;
        const bool isFlipped = flags & CPX_PAIR_FLIPPED;
        cpShape *shapes[2];
        cpxShapesOfKey(watch, head.key, shapes);
        cpArbiter *arbiter = cpxArbiterTake(watch->space, shapes[isFlipped], shapes[!isFlipped]);
        arbiter->state = (enum cpArbiterState)(flags & CPX_PAIR_STATE);
        arbiter->swapped = (flags & CPX_PAIR_SWAPPED) != 0;
        arbiter->data = head.data;
        if (flags & CPX_PAIR_AGED) {
            cpTimestamp age;
            CPX_GET(in, age);
            arbiter->stamp -= age;
        }
        if (flags & CPX_PAIR_MATERIAL)
            CPX_GET(in, arbiter->e), CPX_GET(in, arbiter->u), CPX_GET(in, arbiter->surface_vr);
        if (flags & CPX_PAIR_HANDLERS) CPX_GET(in, handlers);
        arbiter->handler = handlers.pair;
        arbiter->handlerA = handlers.a;
        arbiter->handlerB = handlers.b;
        arbiter->count = (int)(flags >> CPX_PAIR_COUNT_SHIFT & 3);
        arbiter->contacts = contacts;
        contacts += arbiter->count;
        in = getContacts(in, arbiter, flags);
        cpxArbiterEnter(watch->space, arbiter, flags & CPX_PAIR_ACTIVE);
    }
    return in;
}

void cpxReadContacts(cpxWatch *watch, const cpxBytes *frame) {
    const cpxFooter footer = cpxFooterOf(frame);
    const uint8_t *in = readPairs(watch, frame, &footer);
    const cpArray *joints = watch->space->constraints;
    for (int i = 0; i < joints->num; i++) {
        const cpxJointLayout *layout = cpxWatchFind(watch, joints->arr[i])->as.joint.layout;
        memcpy((uint8_t *)joints->arr[i] + layout->impulse, in, layout->impulseSize);
        in += layout->impulseSize;
    }
    cpxWarmStart start = {0, 0};
    for (uint32_t i = 0; i < footer.warmStarts; i++) {
        in = cpxGetKey(in, &start.key);
        CPX_GET(in, start.id);
        CPX_APPEND(watch->phase.warm, start);
    }
}
