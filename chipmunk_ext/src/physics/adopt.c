// Following what Chipmunk did to the arbiters: waking or sleeping a body at the game's word or,
// before there was a world and in a plain cpSpaceStep, anything at all.
#include "physics.h"

static void chainAll(cpxPairs *pairs, cpxPair *sorted) {
    cpxPair *previous = NULL, *following = pairs->first;
    for (cpxPair *pair = sorted; pair; previous = pair, pair = pair->nextInLine) {
        for (; following && following->key < pair->key; following = following->chain.next)
            previous = following;
        cpxPairChain(pairs, pair, previous);
    }
}

/// Chipmunk keeps an awake arbiter's contacts in a ring, which it recycles.
static void takeContactsBack(cpxPair *pair) {
    cpArbiter *arbiter = &pair->arbiter;
    if (arbiter->contacts == pair->contacts) return;
    for (int i = 0; i < arbiter->count; i++) pair->contacts[i] = arbiter->contacts[i];
    arbiter->contacts = pair->contacts;
}

static void followSleepers(cpxPairs *pairs) {
    const cpArray *active = pairs->space->arbiters;
    cpxPairSorter woken = {{NULL}};
    for (int i = 0; i < active->num; i++) {
        cpxPair *pair = active->arr[i];
        pair->slot = i;
        takeContactsBack(pair);
        if (pair->chained == CPX_UNCHAINED) cpxSorterAdd(&woken, pair);
    }
    // Those whose contacts are still elsewhere are asleep.
    for (cpxPair *pair = pairs->first, *next = NULL; pair; pair = next) {
        next = pair->chain.next;
        if (pair->arbiter.contacts != pair->contacts) cpxPairUnchain(pairs, pair);
    }
    while (pairs->waiting) {
        cpxPair *pair = pairs->waiting;
        cpxPairUnchain(pairs, pair);
        if (pair->arbiter.contacts == pair->contacts) cpxSorterAdd(&woken, pair);
    }
    chainAll(pairs, cpxSorterFinish(&woken));
}

// Starting again from Chipmunk's structures

static bool gather(cpxKeyedArray *all, cpArbiter *arbiter) {
    return cpxKeyedPush(all, (cpxKeyed){cpxArbiterKey(arbiter), {arbiter}});
}

/// The cached arbiters and the sleeping ones, in order of key.
static bool gatherAll(const cpSpace *space, cpxKeyedArray *all) {
    for (unsigned i = 0; i < space->cachedArbiters->size; i++) {
        for (const cpxBin *bin = space->cachedArbiters->table[i]; bin; bin = bin->next) {
            if (!gather(all, bin->element)) return false;
        }
    }
    for (int i = 0; i < space->sleepingComponents->num; i++) {
        CP_BODY_FOREACH_COMPONENT((cpBody *)space->sleepingComponents->arr[i], body) {
            CP_BODY_FOREACH_ARBITER(body, arbiter) {
                const bool isCached = cpxFindArbiter(space, arbiter->a, arbiter->b) == arbiter;
                if (cpxSleepsWith(arbiter, body) && !isCached && !gather(all, arbiter))
                    return false;
            }
        }
    }
    cpxSort(all->items, all->count);
    return true;
}

/// Chipmunk puts the contacts of a body that it wakes in the ring, and expects one to be there.
static bool makeRing(const cpxPairs *pairs) {
    cpSpace *space = pairs->space;
    if (space->contactBuffersHead) return true;
    size_t size = CP_BUFFER_BYTES;
    cpArray *buffers = space->allocatedBuffers;
    cpContactBufferHeader *ring = cpxListReserve(pairs->chipmunk, buffers, (size_t)buffers->num + 1)
                                      ? cpxChipmunkAllocate(pairs->chipmunk, &size)
                                      : NULL;
    if (!ring) return false;
    cpxListPush(buffers, ring);
    space->contactBuffersHead = ring->next = ring;
    return true;
}

/// Chipmunk's own arbiters are too small to be pairs, and are left for the space to free.
static void dropPlainArbiters(const cpxPairs *pairs) {
    cpArray *pool = pairs->space->pooledArbiters;
    int kept = 0;
    for (int i = 0; i < pool->num; i++) {
        if (cpxIsPair(pairs, pool->arr[i])) pool->arr[kept++] = pool->arr[i];
    }
    pool->num = kept;
}

static cpxBin *binOf(const cpHashSet *set, const cpArbiter *arbiter) {
    cpxBin *bin = set->table[CP_HASH_PAIR(arbiter->a, arbiter->b) % set->size];
    while (bin && bin->element != arbiter) bin = bin->next;
    return bin;
}

/// Of two shapes of one type, the step has the lower id first, and Chipmunk's own index either.
static void putInOrder(cpArbiter *arbiter) {
    if (arbiter->a->klass->type != arbiter->b->klass->type ||
        (uint32_t)arbiter->a->hashid < (uint32_t)arbiter->b->hashid)
        return;
    CPX_SWAP(const cpShape *, arbiter->a, arbiter->b);
    CPX_SWAP(cpBody *, arbiter->body_a, arbiter->body_b);
    arbiter->n = cpvneg(arbiter->n);
    arbiter->surface_vr = cpvneg(arbiter->surface_vr);
    arbiter->swapped = !arbiter->swapped;
    for (int i = 0; i < arbiter->count; i++)
        CPX_SWAP(cpVect, arbiter->contacts[i].r1, arbiter->contacts[i].r2);
}

/// With `relists`, the contact lists are put in order as if the last step had made them all.
static cpxPair *adoptOne(cpxPairs *pairs, cpArbiter *arbiter, uint64_t key, bool relists) {
    cpSpace *space = pairs->space;
    const bool isListed = cpxIsListed(arbiter);
    cpxBin *bin = binOf(space->cachedArbiters, arbiter);
    if (relists) cpxUnlist(arbiter);
    cpxPair *pair = cpxPairOf(arbiter);
    if (!cpxIsPair(pairs, arbiter)) {
        CPX_ASSERT(relists);
        pair = space->pooledArbiters->arr[--space->pooledArbiters->num];
        pair->arbiter = *arbiter;
        arbiter = &pair->arbiter;
    }
    if (!arbiter->handlerA) arbiter->handlerA = arbiter->handlerB = &cpxNoHandler;
    if (bin) {
        bin->element = arbiter;
        // Between resting bodies, Chipmunk lets an arbiter outlive its place in the ring.
        if (arbiter->contacts != pair->contacts && !isListed &&
            space->stamp - arbiter->stamp >= space->collisionPersistence)
            arbiter->count = 0;
        takeContactsBack(pair);
    }
    pair->chained = CPX_UNCHAINED;
    pair->isFindable = false;
    uint32_t proxies[2];
    cpxProxiesOfKey(pairs->phase, key, proxies);
    cpxPairHang(pairs, pair, proxies[0], proxies[1]);
    if (relists) putInOrder(arbiter);
    if (relists && isListed) {
        // If it fell asleep, Chipmunk left its masses as whatever the ring last held there.
        for (int i = 0; i < arbiter->count; i++)
            cpxSetContactMasses(arbiter, &arbiter->contacts[i]);
        cpxPairList(pair, space->stamp);
    }
    if (!bin) return NULL;
    if (isListed) cpxPairActivate(pairs, pair);
    return pair;
}

static bool adoptAll(cpxPairs *pairs) {
    cpxKeyedArray all = {0};
    dropPlainArbiters(pairs);
    const bool succeeded =
        gatherAll(pairs->space, &all) && makeRing(pairs) && cpxPairsReserve(pairs, all.count);
    if (succeeded) {
        const bool hasStepped = pairs->stamp != pairs->space->stamp;
        for (size_t i = 0; i < pairs->phase->proxies.count; i++)
            pairs->phase->proxies.items[i].pairs = NULL;
        pairs->space->arbiters->num = 0;
        cpxPair *last = pairs->first = pairs->waiting = NULL;
        for (size_t i = 0; i < all.count; i++) {
            cpxPair *cached = adoptOne(pairs, all.items[i].as.item, all.items[i].key, hasStepped);
            if (!cached) continue;
            cpxPairChain(pairs, cached, last);
            last = cached;
        }
    }
    cpxFree(all.items);
    return succeeded;
}

bool cpxPairsCatchUp(cpxPairs *pairs) {
    if (!pairs->isOutOfSync && !pairs->hasSleepChanges) return true;
    if (!pairs->isOutOfSync) followSleepers(pairs);
    if (pairs->isOutOfSync && !adoptAll(pairs)) return false;
    pairs->isOutOfSync = pairs->hasSleepChanges = false;
    cpxPairsSetStamp(pairs, pairs->space->stamp);
    return true;
}

// A buffer of the ring that looks old may be recycled, even the one being written.
void cpxPairsSetStamp(cpxPairs *pairs, cpTimestamp stamp) {
    CPX_ASSERT(!pairs->isOutOfSync && !pairs->hasSleepChanges);
    pairs->stamp = pairs->space->stamp = pairs->space->contactBuffersHead->stamp = stamp;
    pairs->space->contactBuffersHead->count = 0;
}
