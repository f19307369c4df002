// From overlapping boxes to active pairs, by way of the game's handlers. The broadphase reports in
// order of key, which is the chain's order too, so one walk along both finds each pair without a
// lookup.
#include "physics.h"

/// Whether a joint keeps the two from colliding. It would be on both lists, and either may hold the
/// joints of a whole level, so the search ends with the shorter.
static bool areJoined(cpBody *a, cpBody *b) {
    for (cpConstraint *ofA = a->constraintList, *ofB = b->constraintList; ofA && ofB;
         ofA = cpConstraintNext(ofA, a), ofB = cpConstraintNext(ofB, b)) {
        if (!ofA->collideBodies && cpxJointPartner(ofA, a) == b) return true;
        if (!ofB->collideBodies && cpxJointPartner(ofB, b) == a) return true;
    }
    return false;
}

static inline bool mayCollide(const cpShape *a, const cpShape *b) {
    return a->body != b->body && !cpShapeFilterReject(a->filter, b->filter) &&
           !areJoined(a->body, b->body);
}

bool cpxMayCollide(const cpShape *a, const cpShape *b) {
    return mayCollide(a, b);
}

/// Goes along the chain to `key`. On the way it notes the pairs that have not touched, and
/// activates those that touched early, since the solver's order is that of the keys.
static inline void advance(cpxSearch *search, uint64_t key) {
    const cpTimestamp stamp = search->physics->space->stamp;
    for (cpxPair *pair = search->ahead; pair && pair->key < key;
         pair = search->ahead = pair->chain.next) {
        search->passed = pair;
        if (pair->isEarly) {
            pair->isEarly = false;
            if (pair->arbiter.count) cpxPairActivate(&search->physics->pairs, pair);
        }
        if (pair->arbiter.stamp == stamp) continue;
        *search->staleEnd = pair;
        search->staleEnd = &pair->nextInLine;
    }
}

static cpxPair *beginPair(cpxSearch *search) {
    cpxPairs *pairs = &search->physics->pairs;
    if (!pairs->space->pooledArbiters->num && !cpxPairsReserve(pairs, pairs->capacity + 1)) {
        search->physics->isOutOfMemory = true;
        return NULL;
    }
    cpxPair *pair = cpxPairNew(pairs, search->overlap.as.index[0], search->overlap.as.index[1]);
    if (search->staleEnd) {
        cpxPairCache(pairs, pair, search->passed);
    } else {
        cpxPairCacheWaiting(pairs, pair);
    }
    return search->ahead = pair;
}

static inline void updateContacts(cpArbiter *arbiter, const cpxManifold *manifold) {
    cpVect impulses[CP_MAX_CONTACTS_PER_ARBITER];
    for (int i = 0; i < manifold->count; i++) {
        impulses[i] = cpvzero;
        for (int k = 0; k < arbiter->count; k++) {
            const struct cpContact *old = &arbiter->contacts[k];
            if (old->hash == manifold->points[i].hash) impulses[i] = cpv(old->jnAcc, old->jtAcc);
        }
    }
    cpxApplyManifold(arbiter, manifold);
    for (int i = 0; i < manifold->count; i++) {
        arbiter->contacts[i].jnAcc = impulses[i].x;
        arbiter->contacts[i].jtAcc = impulses[i].y;
    }
}

/// Runs begin and pre-solve, either of which may turn the pair down.
static bool askGame(cpxPhysics *physics, cpArbiter *arbiter) {
    cpSpace *space = physics->space;
    cpxFindHandlers(physics, arbiter);
    const cpCollisionHandler *handler = arbiter->handler;
    if (arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION &&
        !handler->beginFunc(arbiter, space, handler->userData))
        arbiter->state = CP_ARBITER_STATE_IGNORE;
    return arbiter->state != CP_ARBITER_STATE_IGNORE &&
           handler->preSolveFunc(arbiter, space, handler->userData);
}

void cpxRejectPair(cpxPair *pair) {
    pair->arbiter.count = 0;
    if (pair->arbiter.state != CP_ARBITER_STATE_IGNORE)
        pair->arbiter.state = CP_ARBITER_STATE_NORMAL;
}

static inline cpxPair *touchPair(cpxSearch *search, const cpxManifold *manifold, bool isSolid) {
    cpxPhysics *physics = search->physics;
    CPX_ASSERT(manifold->count > 0 && manifold->count <= CP_MAX_CONTACTS_PER_ARBITER);
    advance(search, search->overlap.key);
    const bool isKnown = search->ahead && search->ahead->key == search->overlap.key;
    cpxPair *pair = isKnown ? search->ahead : beginPair(search);
    if (!pair || pair->isEarly) return NULL;
    if (isKnown && pair->slot >= 0)
        cpxPrefetchPairAt(physics->space->arbiters, physics->pairs.wereActive, pair->slot + 16);
    if (pair->chain.next) CPX_PREFETCH(&pair->chain.next->key);
    cpArbiter *arbiter = &pair->arbiter;
    updateContacts(arbiter, manifold);
    arbiter->stamp = physics->space->stamp;
    if (arbiter->state == CP_ARBITER_STATE_CACHED)
        arbiter->state = CP_ARBITER_STATE_FIRST_COLLISION;

    const bool isWanted = (isKnown && !cpxHasHandlers(physics->space)) || askGame(physics, arbiter);
    const bool canPush = (isSolid || !(arbiter->a->sensor || arbiter->b->sensor)) &&
                         (cpxIsDynamic(arbiter->body_a) || cpxIsDynamic(arbiter->body_b));
    if (!isWanted || !canPush || arbiter->state == CP_ARBITER_STATE_IGNORE) {
        cpxRejectPair(pair);
        return NULL;
    }
    cpxPairActivate(&physics->pairs, pair);
    return pair;
}

cpxPair *cpxTouchPair(cpxSearch *search, const cpxManifold *manifold, bool isSolid) {
    return touchPair(search, manifold, isSolid);
}

static void collideOverlaps(void *context, const cpxKeyed *overlaps, size_t count) {
    cpxSearch *search = context;
    cpxPartOwner *owner = search->physics->partOwner;
    const cpxBroadphase *phase = search->physics->phase;
    for (size_t i = 0; i < count; i++) {
        // A callback that makes a shape may move the proxies.
        const cpxProxy *proxies = phase->proxies.items;
        const cpxProxy *a = &proxies[overlaps[i].as.index[0]],
                       *b = &proxies[overlaps[i].as.index[1]];
        if (i + 8 < count) {
            const cpShape *soon = proxies[overlaps[i + 4].as.index[1]].shape;
            cpxPrefetchShape(proxies[overlaps[i + 8].as.index[1]].shape, 4);
            CPX_PREFETCH(&soon->body->constraintList);
            CPX_PREFETCH(&soon->body->p);
        }
        if (!mayCollide(a->shape, b->shape)) continue;
        if (search->physics->immune &&
            !cpxHasImmuneEnd(search->physics, a->shape->body, b->shape->body))
            continue;
        search->overlap = overlaps[i];
        if (a->layer == CPX_LAYER_PARTS || b->layer == CPX_LAYER_PARTS) {
            if (b->layer == CPX_LAYER_PARTS) CPX_SWAP(const cpxProxy *, a, b);
            CPX_ASSERT(owner && b->layer == CPX_LAYER_PLAIN);
            owner->collide(owner, &(cpxTouch){search, a->shape, b->shape, NULL, !search->staleEnd});
            continue;
        }
        const bool isFlipped = a->shape->klass->type > b->shape->klass->type;
        cpxManifold manifold;
        const cpShape *first = isFlipped ? b->shape : a->shape,
                      *second = isFlipped ? a->shape : b->shape;
        // An early touch is the one chance to stop a body, even at a segment's end.
        if (!(search->staleEnd ? cpxCollideShapes(first, second, &manifold)
                               : cpxCollideWholeShapes(first, second, &manifold)))
            continue;
        const bool areAwake = a->side == CPX_SIDE_AWAKE && b->side == CPX_SIDE_AWAKE;
        cpxPair *pair = touchPair(search, &manifold, false);
        if (pair) pair->isFindable = areAwake;
    }
}

void cpxTouchEarly(cpxPhysics *physics, uint32_t first, uint32_t second) {
    const cpxProxy *proxies = physics->phase->proxies.items;
    if (proxies[first].id > proxies[second].id) CPX_SWAP(uint32_t, first, second);
    const cpxKeyed overlap = {cpxPairKey(proxies[first].id, proxies[second].id),
                              {.index = {first, second}}};
    cpxPair *known =
        cpxPairOf(cpxFindArbiter(physics->space, proxies[first].shape, proxies[second].shape));
    // Waking can leave two pairs with one key, and the search would take the first.
    while (known && known->chain.previous && known->chain.previous->key == overlap.key)
        known = known->chain.previous;
    cpxSearch search = {physics, NULL, known, NULL, overlap};
    collideOverlaps(&search, &overlap, 1);

    cpxPair *pair = search.ahead;
    if (!pair || pair->arbiter.stamp != physics->space->stamp) return;
    if (!pair->isEarly && pair->arbiter.count) cpxPairDeactivate(&physics->pairs, pair);
    pair->isEarly = true;
    pair->isFindable = false;
}

static void surveyOverlaps(void *context, const cpxKeyed *overlaps, size_t count) {
    const cpxPhysics *physics = context;
    const cpxProxy *proxies = physics->phase->proxies.items;
    for (size_t i = 0; i < count; i++) {
        const cpxProxy *a = &proxies[overlaps[i].as.index[0]],
                       *b = &proxies[overlaps[i].as.index[1]];
        for (int side = 0; side < 2 && i + 8 < count; side++) {
            cpxPrefetchBytes(proxies[overlaps[i + 8].as.index[side]].shape, sizeof(cpShape));
            cpxPrefetchBytes(proxies[overlaps[i + 4].as.index[side]].shape->body,
                             sizeof(cpBody) + 64); // With a part's record.
        }
        if (b->layer == CPX_LAYER_PARTS) CPX_SWAP(const cpxProxy *, a, b);
        if (a->layer == CPX_LAYER_PARTS && a->shape->sensor && mayCollide(a->shape, b->shape))
            physics->partOwner->survey(physics->partOwner, a->shape, b->shape);
    }
}

void cpxFindContacts(cpxPhysics *physics) {
    cpxSearch search = {physics, NULL, physics->pairs.first, &physics->stale, {0, {NULL}}};
    if (!cpxBroadphaseFindPairs(physics->phase)) physics->isOutOfMemory = true;
    if (physics->partOwner && physics->partOwner->hasOwnContacts)
        cpxBroadphaseEachOverlap(physics->phase, surveyOverlaps, physics);
    cpxBroadphaseEachOverlap(physics->phase, collideOverlaps, &search);
    advance(&search, UINT64_MAX);
    *search.staleEnd = NULL;
}

void cpxEndStalePairs(cpxPhysics *physics) {
    cpSpace *space = physics->space;
    for (cpxPair *pair = physics->stale; pair; pair = pair->nextInLine) {
        cpArbiter *arbiter = &pair->arbiter;
        if (arbiter->state != CP_ARBITER_STATE_CACHED) {
            // Resting shapes are not tested, so a sensor over a sleeper has not parted from it.
            if (cpxIsResting(arbiter->body_a) && cpxIsResting(arbiter->body_b)) continue;
            arbiter->state = CP_ARBITER_STATE_CACHED;
            arbiter->handler->separateFunc(arbiter, space, arbiter->handler->userData);
            arbiter->state = CP_ARBITER_STATE_CACHED;
        }
        if (space->stamp - arbiter->stamp >= space->collisionPersistence)
            cpxPairRelease(&physics->pairs, pair);
    }
    // A step refuses a persistence of 0, but a callback may have set it since.
    if (space->collisionPersistence == 0) space->collisionPersistence = 1;
}

// Finding the game's collision handlers for a pair.

static cpBool allow(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpTrue;
}

static void pass(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
}

/// Never written, like Chipmunk's own, which is private.
cpCollisionHandler cpxNoHandler = {
    CP_WILDCARD_COLLISION_TYPE, CP_WILDCARD_COLLISION_TYPE, allow, allow, pass, pass, NULL};

cpCollisionHandler *cpxFindHandler(const cpSpace *space, cpCollisionType a, cpCollisionType b,
                                   cpCollisionHandler *otherwise) {
    const cpHashSet *set = space->collisionHandlers;
    for (const cpxBin *bin = set->table[CP_HASH_PAIR(a, b) % set->size]; bin; bin = bin->next) {
        cpCollisionHandler *handler = bin->element;
        if ((handler->typeA == a && handler->typeB == b) ||
            (handler->typeA == b && handler->typeB == a))
            return handler;
    }
    return otherwise;
}

// The wildcards are set even if the space has none, as the game may install one and then seek back.
static cpxHandlerMemo lookUp(cpSpace *space, cpCollisionType a, cpCollisionType b) {
    cpCollisionHandler *pair = cpxFindHandler(space, a, b, &space->defaultHandler);
    const bool swapped = pair->typeA != a && pair->typeA != CP_WILDCARD_COLLISION_TYPE;
    return (cpxHandlerMemo){
        {a, b},
        pair,
        cpxFindHandler(space, swapped ? b : a, CP_WILDCARD_COLLISION_TYPE, &cpxNoHandler),
        cpxFindHandler(space, swapped ? a : b, CP_WILDCARD_COLLISION_TYPE, &cpxNoHandler),
        space->collisionHandlers->entries,
        swapped};
}

void cpxFindHandlers(cpxPhysics *physics, cpArbiter *arbiter) {
    const cpCollisionType a = arbiter->a->type, b = arbiter->b->type;
    const uint32_t mixed = ((uint32_t)(uintptr_t)a * 5 + (uint32_t)(uintptr_t)b) * 0x9E3779B1U;
    cpxHandlerMemo *memo = &physics->memos[(mixed >> 24) % CPX_HANDLER_MEMOS];
    if (!memo->pair || memo->types[0] != a || memo->types[1] != b ||
        memo->handlerCount != physics->space->collisionHandlers->entries)
        *memo = lookUp(physics->space, a, b);
    arbiter->handler = memo->pair;
    arbiter->handlerA = memo->a;
    arbiter->handlerB = memo->b;
    arbiter->swapped = memo->swapped;
}
