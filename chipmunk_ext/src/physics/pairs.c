// Pairs: their states, their memory, the bodies' contact lists, and following Chipmunk's changes.
#include "physics.h"

static cpxBin **binsOf(const cpHashSet *set, cpHashValue hash) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): Chipmunk's sets are never empty
    return &set->table[hash % set->size];
}

cpArbiter *cpxFindArbiter(const cpSpace *space, const cpShape *a, const cpShape *b) {
    for (const cpxBin *bin = *binsOf(space->cachedArbiters, CP_HASH_PAIR(a, b)); bin;
         bin = bin->next) {
        cpArbiter *arbiter = bin->element;
        if ((arbiter->a == a && arbiter->b == b) || (arbiter->a == b && arbiter->b == a))
            return arbiter;
    }
    return NULL;
}

static void enterCache(cpHashSet *set, cpArbiter *arbiter) {
    const cpHashValue hash = CP_HASH_PAIR(arbiter->a, arbiter->b);
    cpxBin **bins = binsOf(set, hash), *bin = set->pooledBins;
    CPX_ASSERT(bin);
    set->pooledBins = bin->next;
    *bin = (cpxBin){arbiter, hash, *bins};
    *bins = bin;
    set->entries++;
}

/// False if it was not there.
static bool leaveCache(cpHashSet *set, const cpArbiter *arbiter) {
    cpxBin **link = binsOf(set, CP_HASH_PAIR(arbiter->a, arbiter->b));
    while (*link && (*link)->element != arbiter) link = &(*link)->next;
    cpxBin *bin = *link;
    if (!bin) return false;
    *link = bin->next;
    *bin = (cpxBin){NULL, 0, set->pooledBins};
    set->pooledBins = bin;
    set->entries--;
    return true;
}

static void linkAt(cpxPair *pair, cpxPair *previous, cpxPair **from, cpxChaining chaining) {
    pair->chain = (cpxPairLinks){*from, previous};
    if (*from) (*from)->chain.previous = pair;
    *from = pair;
    pair->chained = (uint8_t)chaining;
}

void cpxPairChain(cpxPairs *pairs, cpxPair *pair, cpxPair *previous) {
    CPX_ASSERT(pair->chained == CPX_UNCHAINED && (!previous || previous->key <= pair->key));
    linkAt(pair, previous, previous ? &previous->chain.next : &pairs->first, CPX_CHAINED);
    CPX_ASSERT(!pair->chain.next || pair->key <= pair->chain.next->key);
}

void cpxPairUnchain(cpxPairs *pairs, cpxPair *pair) {
    if (pair->chained == CPX_UNCHAINED) return;
    const cpxPairLinks links = pair->chain;
    cpxPair **first = pair->chained == CPX_CHAINED ? &pairs->first : &pairs->waiting;
    *(links.previous ? &links.previous->chain.next : first) = links.next;
    if (links.next) links.next->chain.previous = links.previous;
    pair->chained = CPX_UNCHAINED;
}

void cpxPairCache(cpxPairs *pairs, cpxPair *pair, cpxPair *previous) {
    enterCache(pairs->space->cachedArbiters, &pair->arbiter);
    cpxPairChain(pairs, pair, previous);
}

void cpxPairCacheWaiting(cpxPairs *pairs, cpxPair *pair) {
    enterCache(pairs->space->cachedArbiters, &pair->arbiter);
    linkAt(pair, NULL, &pairs->waiting, CPX_WAITING);
}

static cpxPairLinks *siblingsOf(cpxPair *pair, uint32_t proxy) {
    return &pair->siblings[pair->proxies[1] == proxy];
}

void cpxPairLinkToProxies(cpxPairs *pairs, cpxPair *pair, uint32_t first, uint32_t second) {
    cpxProxy *proxies = pairs->phase->proxies.items;
    CPX_ASSERT(proxies[first].id < proxies[second].id);
    pair->key = cpxPairKey(proxies[first].id, proxies[second].id);
    pair->isPlain =
        proxies[first].layer == CPX_LAYER_PLAIN && proxies[second].layer == CPX_LAYER_PLAIN;
    pair->isEarly = false;
    pair->proxies[0] = first;
    pair->proxies[1] = second;
    for (int i = 0; i < 2; i++) {
        cpxProxy *proxy = &proxies[pair->proxies[i]];
        pair->siblings[i] = (cpxPairLinks){proxy->pairs, NULL};
        if (proxy->pairs) siblingsOf(proxy->pairs, pair->proxies[i])->previous = pair;
        proxy->pairs = pair;
    }
}

static void unlinkFromProxies(cpxPairs *pairs, cpxPair *pair) {
    for (int i = 0; i < 2; i++) {
        const uint32_t proxy = pair->proxies[i];
        const cpxPairLinks links = pair->siblings[i];
        *(links.previous ? &siblingsOf(links.previous, proxy)->next
                         : &pairs->phase->proxies.items[proxy].pairs) = links.next;
        if (links.next) siblingsOf(links.next, proxy)->previous = links.previous;
    }
    cpxPairUnchain(pairs, pair);
}

cpxPair *cpxPairNew(cpxPairs *pairs, uint32_t first, uint32_t second) {
    cpArray *pool = pairs->space->pooledArbiters;
    CPX_ASSERT(pool->num > 0 && !pairs->isOutOfSync);
    cpxPair *pair = pool->arr[--pool->num];
    const cpShape *a = pairs->phase->proxies.items[first].shape,
                  *b = pairs->phase->proxies.items[second].shape;
    if (a->klass->type > b->klass->type) CPX_SWAP(const cpShape *, a, b);
    pair->arbiter = (cpArbiter){.a = a,
                                .b = b,
                                .body_a = a->body,
                                .body_b = b->body,
                                .contacts = pair->contacts,
                                .stamp = pairs->space->stamp,
                                .state = CP_ARBITER_STATE_FIRST_COLLISION};
    pair->chained = CPX_UNCHAINED;
    pair->isFindable = false;
    cpxPairLinkToProxies(pairs, pair, first, second);
    return pair;
}

void cpxPairDeactivate(cpxPairs *pairs, cpxPair *pair) {
    cpArray *active = pairs->space->arbiters;
    const int slot = cpxListFind(active, &pair->arbiter, pair->slot);
    cpxPair *moved = slot < 0 ? NULL : cpxListRemove(active, slot);
    if (moved) moved->slot = slot;
}

void cpxPairRelease(cpxPairs *pairs, cpxPair *pair) {
    cpArbiter *arbiter = &pair->arbiter;
    const bool isListed = cpxIsListed(arbiter);
    const bool isCached = leaveCache(pairs->space->cachedArbiters, arbiter);
    if (isListed && isCached) cpxPairDeactivate(pairs, pair);
    if (isListed && !isCached) cpxChipmunkFree(arbiter->contacts);
    cpxUnlist(arbiter);
    unlinkFromProxies(pairs, pair);
    // If it is neither, Chipmunk has pooled it and is still in the middle of removing its shape.
    if (isListed || isCached) cpxListPush(pairs->space->pooledArbiters, arbiter);
}

void cpxPairsForget(cpxPairs *pairs, uint32_t proxy) {
    const cpxProxy *leaving = &pairs->phase->proxies.items[proxy];
    while (!pairs->isOutOfSync && leaving->pairs) unlinkFromProxies(pairs, leaving->pairs);
}

void cpxPairSleep(cpxPairs *pairs, cpxPair *pair) {
    CPX_ASSERT(pair->arbiter.contacts != pair->contacts);
    leaveCache(pairs->space->cachedArbiters, &pair->arbiter);
    cpxPairUnchain(pairs, pair);
}

void cpxPairWake(cpxPairs *pairs, cpxPair *pair) {
    cpArbiter *arbiter = &pair->arbiter;
    // It was never asleep if the game put its body to sleep beside an awake one.
    if (cpxFindArbiter(pairs->space, arbiter->a, arbiter->b) == arbiter) return;
    CPX_ASSERT(arbiter->contacts != pair->contacts);
    memcpy(pair->contacts, arbiter->contacts, (size_t)arbiter->count * sizeof *pair->contacts);
    cpxChipmunkFree(arbiter->contacts);
    arbiter->contacts = pair->contacts;
    arbiter->stamp = pairs->space->stamp;
    enterCache(pairs->space->cachedArbiters, arbiter);
    cpxPairActivate(pairs, pair);
    if (pair->chained == CPX_UNCHAINED) linkAt(pair, NULL, &pairs->waiting, CPX_WAITING);
    pair->isFindable = false;
    pairs->hasSleepChanges = true;
}

static cpxPair *mergeByKey(cpxPair *a, cpxPair *b) {
    cpxPair *first = NULL, **link = &first;
    while (a && b) {
        cpxPair **lower = b->key < a->key ? &b : &a;
        *link = *lower;
        link = &(*lower)->nextInLine;
        *lower = *link;
    }
    *link = a ? a : b;
    return first;
}

void cpxSorterAdd(cpxPairSorter *sorter, cpxPair *pair) {
    pair->nextInLine = NULL;
    cpxPair **list = sorter->lists;
    for (; *list; list++) {
        pair = mergeByKey(*list, pair);
        *list = NULL;
    }
    *list = pair;
}

cpxPair *cpxSorterFinish(const cpxPairSorter *sorter) {
    cpxPair *sorted = NULL;
    for (size_t i = 0; i < sizeof sorter->lists / sizeof *sorter->lists; i++)
        sorted = mergeByKey(sorter->lists[i], sorted);
    return sorted;
}

// The memory of pairs. It is the space's, since arbiters outlive a world, and it never shrinks: so
// a restore needs none, the space having once held every pair of the frame.

/// Its pairs are followed by a bin for each, for the space's cache.
struct cpxPairBlock {
    uintptr_t signature; ///< Tells it from Chipmunk's own buffers.
    cpxPairBlock *next;
    size_t count;
    cpxPair pairs[];
};

static uintptr_t signatureOf(const void *block) {
    return (uintptr_t)block ^ 0x63707850U ^ sizeof(cpxPair);
}

static void addBlock(cpxPairs *pairs, cpxPairBlock *block) {
    block->next = pairs->blocks;
    pairs->blocks = block;
    pairs->capacity += block->count;
}

void cpxPairsInit(cpxPairs *pairs, cpSpace *space, const cpxChipmunk *chipmunk,
                  cpxBroadphase *phase) {
    *pairs = (cpxPairs){space, chipmunk, phase, .stamp = space->stamp - 1, .isOutOfSync = true};
    for (int i = 0; i < space->allocatedBuffers->num; i++) {
        void *buffer = space->allocatedBuffers->arr[i];
        uintptr_t signature;
        memcpy(&signature, buffer, sizeof signature);
        if (signature == signatureOf(buffer)) addBlock(pairs, buffer);
    }
}

bool cpxIsPair(const cpxPairs *pairs, const cpArbiter *arbiter) {
    for (const cpxPairBlock *block = pairs->blocks; block; block = block->next) {
        if ((uintptr_t)arbiter - (uintptr_t)block->pairs < block->count * sizeof(cpxPair))
            return true;
    }
    return false;
}

/// With more slots than entries, Chipmunk never has to grow the table when it wakes an arbiter.
static bool growTable(const cpxChipmunk *chipmunk, cpHashSet *set, size_t count) {
    if (count < set->size) return true;
    size_t bytes = (count + 1) * sizeof *set->table;
    cpxBin **table = cpxChipmunkAllocate(chipmunk, &bytes);
    if (!table) return false;
    const unsigned size = (unsigned)(bytes / sizeof *table);
    for (unsigned i = 0; i < set->size; i++) {
        for (cpxBin *bin = set->table[i], *next = NULL; bin; bin = next) {
            next = bin->next;
            bin->next = table[bin->hash % size];
            table[bin->hash % size] = bin;
        }
    }
    cpxChipmunkFree(set->table);
    set->table = table;
    set->size = size;
    return true;
}

bool cpxPairsReserve(cpxPairs *pairs, size_t count) {
    enum { FEWEST = 24, EACH = sizeof(cpxPair) + sizeof(cpxBin) };
    if (count <= pairs->capacity) return true;
    cpSpace *space = pairs->space;
    const cpxChipmunk *chipmunk = pairs->chipmunk;
    size_t bytes =
        sizeof(cpxPairBlock) + (count - pairs->capacity + pairs->capacity / 4 + FEWEST) * EACH;
    cpxPairBlock *block = cpxChipmunkAllocate(chipmunk, &bytes);
    if (!block) return false;
    *block = (cpxPairBlock){signatureOf(block), NULL, (bytes - sizeof *block) / EACH};
    const size_t total = pairs->capacity + block->count;
    if (!cpxListReserve(chipmunk, space->allocatedBuffers,
                        (size_t)space->allocatedBuffers->num + 1) ||
        !cpxListReserve(chipmunk, space->pooledArbiters, total) ||
        !cpxListReserve(chipmunk, space->arbiters, total) ||
        !growTable(chipmunk, space->cachedArbiters, total)) {
        cpxChipmunkFree(block);
        return false;
    }
    cpxListPush(space->allocatedBuffers, block);
    addBlock(pairs, block);
    cpxBin *bins = (cpxBin *)(void *)(block->pairs + block->count);
    for (size_t i = block->count; i-- > 0;) {
        cpxListPush(space->pooledArbiters, &block->pairs[i].arbiter);
        bins[i].next = space->cachedArbiters->pooledBins;
        space->cachedArbiters->pooledBins = &bins[i];
    }
    return true;
}

// Each body's list of its contacts. The order decides that of cpBodyEachArbiter and of waking, and
// so is state: see cpxPair's `listedAt`.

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

int cpxUnlistActive(cpxPairs *pairs) {
    cpArray *active = pairs->space->arbiters;
    // Unless the game has put a body to sleep beside an awake one.
    const bool mayBeMixed = pairs->space->sleepingComponents->num > 0;
    const uint32_t unlisting = ++pairs->unlistings;
    int grounded = 0;
    for (int i = 0; i < active->num; i++) {
        cpArbiter *arbiter = active->arr[i];
        if (i + 16 < active->num) {
            const cpArbiter *soon = active->arr[i + 8];
            cpxPrefetchBytes(active->arr[i + 16], offsetof(cpxPair, nextInLine));
            CPX_PREFETCH(&soon->body_a->arbiterList);
            CPX_PREFETCH(&soon->body_b->arbiterList);
        }
        cpxPairOf(arbiter)->unlisting = unlisting;
        arbiter->state = CP_ARBITER_STATE_NORMAL;
        active->arr[grounded] = arbiter;
        grounded += !cpxIsDynamic(arbiter->body_a) || !cpxIsDynamic(arbiter->body_b);
        if (mayBeMixed) {
            cpxUnlist(arbiter);
        } else {
            clear(arbiter->body_a, arbiter, &arbiter->thread_a);
            clear(arbiter->body_b, arbiter, &arbiter->thread_b);
        }
    }
    pairs->wereActive = active->num;
    active->num = 0;
    return grounded;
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

// Following what Chipmunk did to the arbiters: waking or sleeping a body at the game's word or,
// before there was a world and in a plain cpSpaceStep, anything at all.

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

void cpxPairsChainWaiting(cpxPairs *pairs) {
    if (!pairs->waiting) return;
    cpxPairSorter sorter = {{NULL}};
    while (pairs->waiting) {
        cpxPair *pair = pairs->waiting;
        cpxPairUnchain(pairs, pair);
        // One whose contacts are elsewhere has gone back to sleep.
        if (pair->arbiter.contacts == pair->contacts) cpxSorterAdd(&sorter, pair);
    }
    chainAll(pairs, cpxSorterFinish(&sorter));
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
    chainAll(pairs, cpxSorterFinish(&woken));
    cpxPairsChainWaiting(pairs);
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
    cpxPairLinkToProxies(pairs, pair, proxies[0], proxies[1]);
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
