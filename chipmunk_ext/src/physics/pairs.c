// A pair's passage from state to state.
#include "pairs.h"

static cpxBin **binsOf(const cpHashSet *set, cpHashValue hash) {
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

static void enchain(cpxPair *pair, cpxPair *previous, cpxPair **from, cpxChaining chaining) {
    pair->chain = (cpxPairLinks){*from, previous};
    if (*from) (*from)->chain.previous = pair;
    *from = pair;
    pair->chained = (uint8_t)chaining;
}

void cpxPairChain(cpxPairs *pairs, cpxPair *pair, cpxPair *previous) {
    CPX_ASSERT(pair->chained == CPX_UNCHAINED && (!previous || previous->key <= pair->key));
    enchain(pair, previous, previous ? &previous->chain.next : &pairs->first, CPX_CHAINED);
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

static cpxPairLinks *siblingsOf(cpxPair *pair, uint32_t proxy) {
    return &pair->siblings[pair->proxies[1] == proxy];
}

void cpxPairHang(cpxPairs *pairs, cpxPair *pair, uint32_t first, uint32_t second) {
    cpxProxy *proxies = pairs->phase->proxies.items;
    CPX_ASSERT(proxies[first].id < proxies[second].id);
    pair->key = cpxPairKey(proxies[first].id, proxies[second].id);
    pair->isPlain =
        proxies[first].layer == CPX_LAYER_PLAIN && proxies[second].layer == CPX_LAYER_PLAIN;
    pair->proxies[0] = first;
    pair->proxies[1] = second;
    for (int i = 0; i < 2; i++) {
        cpxProxy *proxy = &proxies[pair->proxies[i]];
        pair->siblings[i] = (cpxPairLinks){proxy->pairs, NULL};
        if (proxy->pairs) siblingsOf(proxy->pairs, pair->proxies[i])->previous = pair;
        proxy->pairs = pair;
    }
}

static void unhang(cpxPairs *pairs, cpxPair *pair) {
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
    cpxPairHang(pairs, pair, first, second);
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
    unhang(pairs, pair);
    // If it is neither, Chipmunk has pooled it and is still in the middle of removing its shape.
    if (isListed || isCached) cpxListPush(pairs->space->pooledArbiters, arbiter);
}

void cpxPairsForget(cpxPairs *pairs, uint32_t proxy) {
    const cpxProxy *leaving = &pairs->phase->proxies.items[proxy];
    while (!pairs->isOutOfSync && leaving->pairs) unhang(pairs, leaving->pairs);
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
    memcpy(pair->contacts, arbiter->contacts, (size_t)arbiter->count * sizeof *pair->contacts);
    cpxChipmunkFree(arbiter->contacts);
    arbiter->contacts = pair->contacts;
    arbiter->stamp = pairs->space->stamp;
    enterCache(pairs->space->cachedArbiters, arbiter);
    cpxPairActivate(pairs, pair);
    if (pair->chained == CPX_UNCHAINED) enchain(pair, NULL, &pairs->waiting, CPX_WAITING);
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
