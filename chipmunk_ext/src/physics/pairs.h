// Pairs: Chipmunk's arbiters, with what the step keeps beside each.
//
// A pair is in one of four states:
//
//   active  cached, in space->arbiters and on both bodies' contact lists: the solver has it
//   idle    only cached: a sensor's, a rejected one, or one that has lately ended
//   asleep  only on the contact lists, with its contacts in a block that Chipmunk may free
//   free    in space->pooledArbiters
//
// The space's own cache, pool and lists are always valid, so whatever the game does through
// Chipmunk works, and cpxPairsCatchUp then follows. Besides, the cached pairs form a chain in
// order of key, and all of a shape's pairs hang from its proxy.
#ifndef CPX_PAIRS_H
#define CPX_PAIRS_H

#include "broadphase.h"
#include "private.h"

typedef struct cpxPair cpxPair;

typedef struct cpxPairLinks {
    cpxPair *next, *previous;
} cpxPairLinks;

/// A pair that wakes waits in a second chain, in no order, until the next catch-up.
typedef enum cpxChaining { CPX_UNCHAINED, CPX_CHAINED, CPX_WAITING } cpxChaining;

struct cpxPair {
    cpArbiter arbiter;
    /// The stamp of the step that put it on the contact lists. Those run from the latest to the
    /// earliest and then by falling key: an order that a step leaves by itself, whatever sleeps or
    /// wakes, and that a restore can give again.
    cpTimestamp listedAt;
    int slot; ///< Probably its index in space->arbiters.
    uint64_t key;
    cpxPairLinks chain;
    uint8_t chained;     ///< A cpxChaining.
    bool isFindable;     ///< Its contacts came straight from the narrow phase, on two awake shapes.
    bool isPlain;        ///< Neither shape is a belt's part.
    uint32_t unlisting;  ///< Which cpxUnlistActive last found it active. It does not rewind.
    bool isEarly;        ///< Only in a step: cpxTouchEarly has met it, and the search has not.
    cpxPair *nextInLine; ///< For whoever is lining pairs up.
    struct cpContact contacts[CP_MAX_CONTACTS_PER_ARBITER];
    uint32_t proxies[2];
    cpxPairLinks siblings[2]; ///< Among the pairs of each proxy.
};

typedef struct cpxPairBlock cpxPairBlock;

typedef struct cpxPairs {
    cpSpace *space;
    const cpxChipmunk *chipmunk;
    cpxBroadphase *phase;
    cpxPairBlock *blocks;
    size_t capacity;
    cpxPair *first, *waiting; ///< Of each chain.
    cpTimestamp stamp;        ///< The space's, when the pairs were last in order.
    uint32_t unlistings;      ///< How often cpxUnlistActive has run.
    int wereActive; ///< How long space->arbiters was before that. Its stale end serves to prefetch
                    ///< by.
    bool hasSleepChanges; ///< Some may have fallen asleep or woken since the last catch-up.
    bool isOutOfSync;     ///< Chipmunk has had the arbiters to itself: only its structures hold.
} cpxPairs;

static inline cpxPair *cpxPairOf(cpArbiter *arbiter) {
    return (cpxPair *)arbiter;
}

/// Starts fetching the pair at `index` of a list of `count` arbiters, if there is one.
CPX_INLINE void cpxPrefetchPairAt(const cpArray *arbiters, int count, int index) {
    if (index < count && arbiters->arr[index])
        cpxPrefetchBytes(arbiters->arr[index], offsetof(cpxPair, proxies));
}

/// Whether it is active or asleep.
static inline bool cpxIsListed(const cpArbiter *arbiter) {
    return arbiter->thread_a.prev || arbiter->body_a->arbiterList == arbiter;
}

static inline bool cpxSleepsWith(const cpArbiter *arbiter, const cpBody *body) {
    return cpxSleepOwner(arbiter->body_a, arbiter->body_b) == body;
}

static inline uint64_t cpxArbiterKey(const cpArbiter *arbiter) {
    return cpxPairKey((uint32_t)arbiter->a->hashid, (uint32_t)arbiter->b->hashid);
}

/// How far the shapes overlap, at the deeper contact.
static inline cpFloat cpxDepthOf(const cpArbiter *arbiter) {
    const cpVect span = cpvsub(arbiter->body_a->p, arbiter->body_b->p);
    cpFloat depth = 0;
    for (int i = 0; i < arbiter->count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        depth = cpfmax(depth, cpvdot(cpvadd(span, cpvsub(contact->r1, contact->r2)), arbiter->n));
    }
    return depth;
}

/// The next of a proxy's pairs.
static inline cpxPair *cpxNextSibling(const cpxPair *pair, uint32_t proxy) {
    return pair->siblings[pair->proxies[1] == proxy].next;
}

// Memory

/// Finds the pairs that an earlier world left in the space.
void cpxPairsInit(cpxPairs *pairs, cpSpace *space, const cpxChipmunk *chipmunk,
                  cpxBroadphase *phase);

/// Makes `count` pairs in all, with room for them in each of the space's structures. False if
/// memory ran out.
bool cpxPairsReserve(cpxPairs *pairs, size_t count);

/// Whether an arbiter is the start of a pair, and not one that Chipmunk made.
bool cpxIsPair(const cpxPairs *pairs, const cpArbiter *arbiter);

// States

/// A pair from the pool, which must have one, for two proxies with the lower id first. It is in no
/// state yet, and has no contacts.
cpxPair *cpxPairNew(cpxPairs *pairs, uint32_t first, uint32_t second);

/// Gives a pair its key, and hangs it from its shapes' proxies.
void cpxPairLinkToProxies(cpxPairs *pairs, cpxPair *pair, uint32_t first, uint32_t second);

/// Takes a pair out of whatever state it is in, and pools it.
void cpxPairRelease(cpxPairs *pairs, cpxPair *pair);

/// Lets go of a shape's pairs, which Chipmunk has pooled in removing it.
void cpxPairsForget(cpxPairs *pairs, uint32_t proxy);

/// Caches a pair, and chains it after `previous`, or first for NULL.
void cpxPairCache(cpxPairs *pairs, cpxPair *pair, cpxPair *previous);
/// The same, but it waits for its place.
void cpxPairCacheWaiting(cpxPairs *pairs, cpxPair *pair);
void cpxPairChain(cpxPairs *pairs, cpxPair *pair, cpxPair *previous);
void cpxPairUnchain(cpxPairs *pairs, cpxPair *pair);

/// The cached arbiter of two shapes, or NULL.
cpArbiter *cpxFindArbiter(const cpSpace *space, const cpShape *a, const cpShape *b);

/// Hands a pair to the solver, or takes it back. The contact lists are apart from this.
static inline void cpxPairActivate(cpxPairs *pairs, cpxPair *pair) {
    pair->slot = pairs->space->arbiters->num;
    cpxListPush(pairs->space->arbiters, &pair->arbiter);
}

void cpxPairDeactivate(cpxPairs *pairs, cpxPair *pair);

/// From active to asleep, with its contacts in the block that it has been given, and back.
void cpxPairSleep(cpxPairs *pairs, cpxPair *pair);
void cpxPairWake(cpxPairs *pairs, cpxPair *pair);

/// Sorts pairs by key without memory: list `i` is in order, and empty or 2^i long. All zeros is an
/// empty one.
typedef struct cpxPairSorter {
    cpxPair *lists[32];
} cpxPairSorter;

void cpxSorterAdd(cpxPairSorter *sorter, cpxPair *pair);

/// The first, from which `nextInLine` leads on.
cpxPair *cpxSorterFinish(const cpxPairSorter *sorter);

// Following what Chipmunk did to the arbiters

/// Follows what Chipmunk did to the arbiters, and chains those that woke. Every shape must be in
/// the broadphase. False if memory ran out, which can happen only if they are out of sync.
bool cpxPairsCatchUp(cpxPairs *pairs);

/// Gives the waiting pairs their places in the chain.
void cpxPairsChainWaiting(cpxPairs *pairs);

/// Sets the space's stamp, once no contact is in Chipmunk's ring.
void cpxPairsSetStamp(cpxPairs *pairs, cpTimestamp stamp);

// The bodies' contact lists

static inline void cpxListAtHead(cpBody *body, cpArbiter *arbiter, struct cpArbiterThread *links) {
    cpArbiter *next = body->arbiterList;
    *links = (struct cpArbiterThread){next, NULL};
    if (next) cpArbiterThreadForBody(next, body)->prev = arbiter;
    body->arbiterList = arbiter;
}

/// Puts a pair at the head of both its bodies' contact lists.
static inline void cpxPairList(cpxPair *pair, cpTimestamp stamp) {
    cpArbiter *arbiter = &pair->arbiter;
    pair->listedAt = stamp;
    cpxListAtHead(arbiter->body_a, arbiter, &arbiter->thread_a);
    cpxListAtHead(arbiter->body_b, arbiter, &arbiter->thread_b);
}

/// Takes an arbiter off them, if it is on.
void cpxUnlist(cpArbiter *arbiter);

/// Takes every active pair off them, and out of the solver's hands. Those with an immovable body
/// are left at the start of the emptied array, and it returns how many they are.
int cpxUnlistActive(cpxPairs *pairs);

/// Puts pairs that were listed in earlier steps in their places. `late` has room to be sorted, and
/// `scratch` for four times as many.
void cpxListInOrder(const cpxPairs *pairs, cpxKeyedArray *late, cpxKeyedArray *scratch);

#endif
