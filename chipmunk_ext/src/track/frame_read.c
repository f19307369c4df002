// Reading an exact frame back into the space.
#include "frame_layout.h"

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
