// The space's arbiters: its cache and pool of them, and the lists that link them to bodies.
//
// An arbiter is active (cached, in space->arbiters and on both bodies' lists), idle (only cached: a
// sensor's, a rejected one, or one that has ended) or asleep (only on the lists, owning its
// contacts).
#ifndef CPX_CACHE_H
#define CPX_CACHE_H

#include "../watch/internal.h"

// Chipmunk's hash set, whose struct is in no header. cpxCheckChipmunk tests this copy of it.
typedef struct cpxBin {
    void *element;
    cpHashValue hash;
    struct cpxBin *next;
} cpxBin;

struct cpHashSet {
    unsigned int entries, size;
    cpHashSetEqlFunc equal;
    void *defaultValue;
    cpxBin **table;
    cpxBin *pooledBins;
    cpArray *buffers;
};

static inline bool cpxIsActive(const cpArbiter *arbiter) {
    return arbiter->thread_a.prev || arbiter->body_a->arbiterList == arbiter;
}

/// Chipmunk leaves such an arbiter in the cache as it is, for as long as both bodies rest.
static inline bool cpxIsDormant(const cpArbiter *arbiter) {
    return cpxIsResting(arbiter->body_a) && cpxIsResting(arbiter->body_b);
}

static inline bool cpxHasHandlers(const cpSpace *space) {
    return space->usesWildcards || space->collisionHandlers->entries;
}

/// The body whose sleep takes the arbiter out of the cache, by Chipmunk's rule.
static inline const cpBody *cpxSleepOwner(const cpArbiter *arbiter) {
    return cpxIsStatic(arbiter->body_a) ? arbiter->body_b : arbiter->body_a;
}

/// The effective masses along the normal and the tangent, as Chipmunk's solver prepares them.
static inline cpVect cpxContactMasses(const cpArbiter *arbiter, const struct cpContact *contact) {
    const cpVect axes[2] = {arbiter->n, cpvperp(arbiter->n)};
    cpFloat masses[2];
    for (int i = 0; i < 2; i++) {
        masses[i] = 1 / (k_scalar_body(arbiter->body_a, contact->r1, axes[i]) +
                         k_scalar_body(arbiter->body_b, contact->r2, axes[i]));
    }
    return cpv(masses[0], masses[1]);
}

static inline void cpxSetContactMasses(const cpArbiter *arbiter, struct cpContact *contact) {
    const cpVect masses = cpxContactMasses(arbiter, contact);
    contact->nMass = masses.x;
    contact->tMass = masses.y;
}

typedef bool (*cpxArbiterTest)(const cpArbiter *arbiter, const void *context);

/// Appends the cached arbiters that pass `test`, with their keys. False if memory ran out.
bool cpxCacheGather(const cpSpace *space, cpxArbiterTest test, const void *context,
                    cpxKeyedArray *found);

/// Puts every cached arbiter in `watch->arbiters`, in order of key.
bool cpxCacheGatherAll(cpxWatch *watch);

/// Makes room to return every arbiter to the pool, and to take and cache `count`.
bool cpxCacheReserve(cpSpace *space, size_t count, size_t sleeping);

/// Returns every cached arbiter to the pool.
void cpxCacheClear(cpSpace *space);

/// A blank arbiter from the pool, which must have one.
cpArbiter *cpxArbiterTake(cpSpace *space, const cpShape *a, const cpShape *b);
void cpxArbiterGiveBack(cpSpace *space, cpArbiter *arbiter);
void cpxCacheInsert(cpSpace *space, cpArbiter *arbiter);

/// Takes an idle arbiter out of the cache and pools it. False if memory ran out.
bool cpxCacheDiscard(cpSpace *space, cpArbiter *arbiter);

/// Sets an arbiter's handlers as Chipmunk would for its shapes' types.
void cpxArbiterFindHandlers(cpSpace *space, cpArbiter *arbiter);

bool cpxArrayReserve(cpArray *array, size_t count);

// threads.c

/// Puts an arbiter at the head of both its bodies' lists, or takes it off them.
void cpxThread(cpArbiter *arbiter);
void cpxUnthread(cpArbiter *arbiter);

/// Puts the stirred bodies' lists in their standard order, and forgets that they were stirred.
void cpxOrderThreads(cpxWatch *watch);

// settle.c
void cpxPrepareSleepingContacts(const cpxWatch *watch);
void cpxDropExpiredContacts(cpxWatch *watch);

// separate.c
void cpxSeparateInit(cpxWatch *watch);

/// Bracket the part of a step in which Chipmunk calls separate.
void cpxSeparateArm(cpxWatch *watch);
void cpxSeparateDisarm(cpxWatch *watch);

/// Runs the separate callbacks of a shape that is about to be removed.
void cpxSeparateShape(cpxWatch *watch, cpShape *shape);

#endif
