#include "cache.h"

enum {
    BINS_PER_BUFFER = CP_BUFFER_BYTES / sizeof(cpxBin),
    ARBITERS_PER_BUFFER = CP_BUFFER_BYTES / sizeof(cpArbiter)
};

static cpxBin **chainOf(const cpHashSet *set, cpHashValue hash) {
    return &set->table[hash % set->size];
}

cpArbiter *cpxWatchFindArbiter(const cpSpace *space, const cpShape *a, const cpShape *b) {
    for (const cpxBin *bin = *chainOf(space->cachedArbiters, CP_HASH_PAIR(a, b)); bin;
         bin = bin->next) {
        cpArbiter *arbiter = bin->element;
        if ((arbiter->a == a && arbiter->b == b) || (arbiter->a == b && arbiter->b == a))
            return arbiter;
    }
    return NULL;
}

static inline bool gatherOne(cpArbiter *arbiter, cpxArbiterTest test, const void *context,
                             cpxKeyedArray *found) {
    return !test(arbiter, context) ||
           cpxKeyedPush(found, (cpxKeyed){cpxArbiterKey(arbiter), {arbiter}});
}

/// The bins' buffers are quicker to scan than the table's chains, unless they are mostly empty.
static bool scansBuffers(const cpHashSet *set) {
    return set->entries > (unsigned)set->buffers->num * BINS_PER_BUFFER / 6;
}

bool cpxCacheGather(const cpSpace *space, cpxArbiterTest test, const void *context,
                    cpxKeyedArray *found) {
    const cpHashSet *set = space->cachedArbiters;
    unsigned left = set->entries;
    for (int buffer = 0; scansBuffers(set) && left; buffer++) {
        const cpxBin *bins = set->buffers->arr[buffer];
        for (size_t i = 0; i < BINS_PER_BUFFER; i++) {
            if (!bins[i].element) continue;
            if (!gatherOne(bins[i].element, test, context, found)) return false;
            left--;
        }
    }
    for (unsigned i = 0; left; i++) {
        for (const cpxBin *bin = set->table[i]; bin; bin = bin->next, left--) {
            if (!gatherOne(bin->element, test, context, found)) return false;
        }
    }
    return true;
}

static bool isIdle(const cpArbiter *arbiter, const void *context) {
    const cpSpace *space = context;
    return arbiter->stamp != space->stamp || !cpxIsActive(arbiter);
}

bool cpxCacheGatherAll(cpxWatch *watch) {
    const cpSpace *space = watch->space;
    const size_t active = (size_t)space->arbiters->num;
    cpxKeyedArray *all = &watch->arbiters;
    all->count = 0;
    if (!CPX_RESERVE(*all, 2 * active)) return false;
    // The active ones are nearly always in order already.
    for (size_t i = 0; i < active; i++) {
        cpArbiter *arbiter = space->arbiters->arr[i];
        CPX_APPEND(*all, (cpxKeyed){cpxArbiterKey(arbiter), {arbiter}});
    }
    if (space->cachedArbiters->entries > active && !cpxCacheGather(space, isIdle, space, all))
        return false;
    cpxSort(all->items, all->count);
    return true;
}

bool cpxArrayReserve(cpArray *array, size_t count) {
    if (count <= (size_t)array->max) return true;
    const size_t capacity = count + count / 2;
    void **items = cpxReallocate(array->arr, capacity, sizeof *items);
    if (!items) return false;
    array->arr = items;
    array->max = (int)capacity;
    return true;
}

static bool growPool(cpSpace *space, size_t total) {
    if (!cpxArrayReserve(space->allocatedBuffers, (size_t)space->allocatedBuffers->num + 2))
        return false;
    if (!cpxArrayReserve(space->pooledArbiters, total + ARBITERS_PER_BUFFER)) return false;
    cpArbiter *buffer = cpxAllocate(ARBITERS_PER_BUFFER, sizeof *buffer);
    if (!buffer) return false;
    space->allocatedBuffers->arr[space->allocatedBuffers->num++] = buffer;
    for (size_t i = 0; i < ARBITERS_PER_BUFFER; i++) cpxArbiterGiveBack(space, &buffer[i]);
    return true;
}

bool cpxCacheReserve(cpSpace *space, size_t count, size_t sleeping) {
    // The cache's table and bins need no care: they never shrink, and once held this very frame.
    size_t available = (size_t)space->pooledArbiters->num + space->cachedArbiters->entries;
    for (; available < count; available += ARBITERS_PER_BUFFER) {
        if (!growPool(space, available)) return false;
    }
    return cpxArrayReserve(space->pooledArbiters, available + sleeping) &&
           cpxArrayReserve(space->arbiters, count);
}

void cpxArbiterGiveBack(cpSpace *space, cpArbiter *arbiter) {
    space->pooledArbiters->arr[space->pooledArbiters->num++] = arbiter;
}

static void releaseBin(cpSpace *space, cpxBin *bin) {
    cpHashSet *set = space->cachedArbiters;
    cpxArbiterGiveBack(space, bin->element);
    *bin = (cpxBin){NULL, 0, set->pooledBins};
    set->pooledBins = bin;
    set->entries--;
}

void cpxCacheClear(cpSpace *space) {
    cpHashSet *set = space->cachedArbiters;
    // With nothing asleep, whole lists can go at once.
    const bool hasSleepers = space->sleepingComponents->num > 0;
    for (int i = 0; i < space->arbiters->num; i++) {
        cpArbiter *arbiter = space->arbiters->arr[i];
        if (hasSleepers) {
            cpxUnthread(arbiter);
        } else {
            arbiter->body_a->arbiterList = arbiter->body_b->arbiterList = NULL;
        }
    }
    space->arbiters->num = 0;
    if (!set->entries) return;
    for (int buffer = scansBuffers(set) ? set->buffers->num : 0; buffer-- > 0;) {
        cpxBin *bins = set->buffers->arr[buffer];
        for (size_t i = BINS_PER_BUFFER; i-- > 0;) {
            if (bins[i].element) releaseBin(space, &bins[i]);
        }
    }
    for (unsigned i = 0; set->entries; i++) {
        for (cpxBin *bin = set->table[i], *next = NULL; bin; bin = next) {
            next = bin->next;
            releaseBin(space, bin);
        }
    }
    memset(set->table, 0, set->size * sizeof *set->table);
}

cpArbiter *cpxArbiterTake(cpSpace *space, const cpShape *a, const cpShape *b) {
    cpArbiter *arbiter = space->pooledArbiters->arr[--space->pooledArbiters->num];
    arbiter->a = a;
    arbiter->b = b;
    arbiter->body_a = a->body;
    arbiter->body_b = b->body;
    arbiter->thread_a = arbiter->thread_b = (struct cpArbiterThread){NULL, NULL};
    arbiter->e = a->e * b->e;
    arbiter->u = a->u * b->u;
    arbiter->surface_vr = cpvzero;
    arbiter->data = NULL;
    arbiter->count = 0;
    arbiter->contacts = NULL;
    arbiter->stamp = space->stamp;
    return arbiter;
}

void cpxCacheInsert(cpSpace *space, cpArbiter *arbiter) {
    cpHashSet *set = space->cachedArbiters;
    const cpHashValue hash = CP_HASH_PAIR(arbiter->a, arbiter->b);
    cpxBin **chain = chainOf(set, hash), *bin = set->pooledBins;
    set->pooledBins = bin->next;
    *bin = (cpxBin){arbiter, hash, *chain};
    *chain = bin;
    set->entries++;
}

bool cpxCacheDiscard(cpSpace *space, cpArbiter *arbiter) {
    if (!cpxArrayReserve(space->pooledArbiters, (size_t)space->pooledArbiters->num + 1))
        return false;
    cpxBin **link = chainOf(space->cachedArbiters, CP_HASH_PAIR(arbiter->a, arbiter->b));
    while ((*link)->element != arbiter) link = &(*link)->next;
    cpxBin *bin = *link;
    *link = bin->next;
    releaseBin(space, bin);
    return true;
}

static cpBool allow(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpTrue;
}

static void pass(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
}

/// Never written, like Chipmunk's own, which is private.
static cpCollisionHandler noHandler = {
    CP_WILDCARD_COLLISION_TYPE, CP_WILDCARD_COLLISION_TYPE, allow, allow, pass, pass, NULL};

static cpCollisionHandler *findHandler(const cpSpace *space, cpCollisionType a, cpCollisionType b,
                                       cpCollisionHandler *otherwise) {
    for (const cpxBin *bin = *chainOf(space->collisionHandlers, CP_HASH_PAIR(a, b)); bin;
         bin = bin->next) {
        cpCollisionHandler *handler = bin->element;
        if ((handler->typeA == a && handler->typeB == b) ||
            (handler->typeA == b && handler->typeB == a))
            return handler;
    }
    return otherwise;
}

void cpxArbiterFindHandlers(cpSpace *space, cpArbiter *arbiter) {
    const cpCollisionType types[2] = {arbiter->a->type, arbiter->b->type};
    const cpCollisionHandler *handler = arbiter->handler =
        findHandler(space, types[0], types[1], &space->defaultHandler);
    const bool swapped = handler->typeA != types[0] && handler->typeA != CP_WILDCARD_COLLISION_TYPE;
    arbiter->swapped = swapped;
    arbiter->handlerA = findHandler(space, types[swapped], CP_WILDCARD_COLLISION_TYPE, &noHandler);
    arbiter->handlerB = findHandler(space, types[!swapped], CP_WILDCARD_COLLISION_TYPE, &noHandler);
}
