// Each body's list of arbiters. Its order decides the order in which bodies wake, and so is state.
//
// Rather than store it, the watch keeps it in an order that follows from the arbiters themselves:
// active ones first, then sleeping ones, each by falling key. A step leaves it so unless a body
// falls asleep or wakes.
#include "cache.h"

static void pushOnto(cpBody *body, cpArbiter *arbiter) {
    cpArbiter *next = body->arbiterList;
    *cpArbiterThreadForBody(arbiter, body) = (struct cpArbiterThread){next, NULL};
    if (next) cpArbiterThreadForBody(next, body)->prev = arbiter;
    body->arbiterList = arbiter;
}

void cpxThread(cpArbiter *arbiter) {
    pushOnto(arbiter->body_a, arbiter);
    pushOnto(arbiter->body_b, arbiter);
}

static void takeOff(cpBody *body, cpArbiter *arbiter) {
    struct cpArbiterThread *thread = cpArbiterThreadForBody(arbiter, body);
    if (thread->prev) cpArbiterThreadForBody(thread->prev, body)->next = thread->next;
    if (thread->next) cpArbiterThreadForBody(thread->next, body)->prev = thread->prev;
    if (body->arbiterList == arbiter) body->arbiterList = thread->next;
    *thread = (struct cpArbiterThread){NULL, NULL};
}

void cpxUnthread(cpArbiter *arbiter) {
    takeOff(arbiter->body_a, arbiter);
    takeOff(arbiter->body_b, arbiter);
}

static bool orderList(cpxKeyedArray *scratch, cpBody *body) {
    scratch->count = 0;
    CP_BODY_FOREACH_ARBITER(body, arbiter) {
        if (!cpxKeyedPush(scratch, (cpxKeyed){~cpxArbiterKey(arbiter), {arbiter}})) return false;
    }
    cpxSort(scratch->items, scratch->count);
    body->arbiterList = NULL;
    for (int asleep = 1; asleep >= 0; asleep--) {
        for (size_t i = scratch->count; i-- > 0;) {
            cpArbiter *arbiter = scratch->items[i].as.item;
            if ((cpxSleepOwner(arbiter)->sleeping.root != NULL) == asleep) pushOnto(body, arbiter);
        }
    }
    return true;
}

static void stirStaticPartners(cpxWatch *watch, cpBody *body) {
    CP_BODY_FOREACH_ARBITER(body, arbiter) {
        const cpBody *other = arbiter->body_a == body ? arbiter->body_b : arbiter->body_a;
        cpxTracked *partner = cpxIsStatic(other) ? cpxWatchFind(watch, other) : NULL;
        if (partner && !partner->isStirred) cpxStir(partner);
    }
}

void cpxOrderThreads(cpxWatch *watch) {
    for (size_t i = 0; i < watch->stirred.count; i++) {
        cpBody *body = cpxStirredBody(watch, i);
        if (!body) continue;
        stirStaticPartners(watch, body);
        if (!orderList(&watch->arbiters, body)) watch->isStarved = true;
    }
    while (watch->stirred.count) {
        cpxTracked *tracked = cpxWatchFind(watch, watch->stirred.items[--watch->stirred.count]);
        if (tracked) tracked->isStirred = false;
    }
}
