// Each body's list of its contacts. The order decides that of cpBodyEachArbiter and of waking, and
// so is state: see cpxPair's `listedAt`.
#include "pairs.h"

static inline void takeOff(cpBody *body, const cpArbiter *arbiter, struct cpArbiterThread *links) {
    if (links->prev) cpArbiterThreadForBody(links->prev, body)->next = links->next;
    if (links->next) cpArbiterThreadForBody(links->next, body)->prev = links->prev;
    if (body->arbiterList == arbiter) body->arbiterList = links->next;
    *links = (struct cpArbiterThread){NULL, NULL};
}

void cpxUnlist(cpArbiter *arbiter) {
    takeOff(arbiter->body_a, arbiter, &arbiter->thread_a);
    takeOff(arbiter->body_b, arbiter, &arbiter->thread_b);
}

/// All of a moving body's contacts are active, so its whole list can go at once. A static body's
/// may have sleepers on it.
static inline void clear(cpBody *body, const cpArbiter *arbiter, struct cpArbiterThread *links) {
    if (cpxIsResting(body)) {
        takeOff(body, arbiter, links);
    } else {
        body->arbiterList = NULL;
        *links = (struct cpArbiterThread){NULL, NULL};
    }
}

void cpxUnlistActive(cpxPairs *pairs) {
    cpArray *active = pairs->space->arbiters;
    // Unless the game has put a body to sleep beside an awake one.
    const bool mayBeMixed = pairs->space->sleepingComponents->num > 0;
    for (int i = 0; i < active->num; i++) {
        cpArbiter *arbiter = active->arr[i];
        arbiter->state = CP_ARBITER_STATE_NORMAL;
        if (mayBeMixed) {
            cpxUnlist(arbiter);
        } else {
            clear(arbiter->body_a, arbiter, &arbiter->thread_a);
            clear(arbiter->body_b, arbiter, &arbiter->thread_b);
        }
    }
    active->num = 0;
}

static bool comesBefore(const cpSpace *space, cpArbiter *arbiter, const cpxPair *pair) {
    // A static body may have another space's arbiters too.
    if (arbiter->a->space != space) return true;
    const cpxPair *listed = cpxPairOf(arbiter);
    if (listed->listedAt == pair->listedAt) return listed->key > pair->key;
    return space->stamp - listed->listedAt < space->stamp - pair->listedAt;
}

/// Goes on from `previous`, or from the head for NULL.
static void insert(const cpSpace *space, cpBody *body, cpxPair *pair, cpArbiter *previous) {
    cpArbiter *next = previous ? cpArbiterNext(previous, body) : body->arbiterList;
    for (; next && comesBefore(space, next, pair); next = cpArbiterNext(next, body))
        previous = next;
    *cpArbiterThreadForBody(&pair->arbiter, body) = (struct cpArbiterThread){next, previous};
    *(previous ? &cpArbiterThreadForBody(previous, body)->next : &body->arbiterList) =
        &pair->arbiter;
    if (next) cpArbiterThreadForBody(next, body)->prev = &pair->arbiter;
}

// Sorted by body and then as the lists are, so that each list is walked once.
void cpxListInOrder(const cpxPairs *pairs, cpxKeyedArray *late, cpxKeyedArray *scratch) {
    const cpSpace *space = pairs->space;
    CPX_ASSERT(late->capacity >= 2 * late->count && scratch->capacity >= 4 * late->count);
    for (size_t i = 0; i < late->count; i++)
        late->items[i].key = ~((cpxPair *)late->items[i].as.item)->key;
    cpxSort(late->items, late->count);
    for (size_t i = 0; i < late->count; i++)
        late->items[i].key = space->stamp - ((cpxPair *)late->items[i].as.item)->listedAt;
    cpxSort(late->items, late->count);

    scratch->count = 0;
    for (size_t i = 0; i < late->count; i++) {
        const cpArbiter *arbiter = late->items[i].as.item;
        CPX_APPEND(*scratch, (cpxKeyed){(uintptr_t)arbiter->body_a, late->items[i].as});
        CPX_APPEND(*scratch, (cpxKeyed){(uintptr_t)arbiter->body_b, late->items[i].as});
    }
    cpxSort(scratch->items, scratch->count);
    for (size_t i = 0; i < scratch->count; i++) {
        const cpxKeyed *end = &scratch->items[i];
        cpxPair *pair = end->as.item;
        cpBody *body = end->key == (uintptr_t)pair->arbiter.body_a ? pair->arbiter.body_a
                                                                   : pair->arbiter.body_b;
        insert(space, body, pair, i && end[-1].key == end->key ? end[-1].as.item : NULL);
    }
    late->count = 0;
}
