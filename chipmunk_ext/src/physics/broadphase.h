// The broadphase that takes the place of Chipmunk's.
//
// Pair order is solver order, and the order of Chipmunk's own tree depends on its past. Here every
// result is decided by the shapes' exact boxes and reported in order of shape id, so the trees and
// their fattened boxes affect speed alone and need no rewinding.
#ifndef CPX_PHYSICS_BROADPHASE_H
#define CPX_PHYSICS_BROADPHASE_H

#include "../base/map.h"
#include "../base/sort.h"
#include "tree.h"

/// Chipmunk's two indexes: awake shapes, and static or sleeping ones.
typedef enum cpxSide { CPX_SIDE_AWAKE, CPX_SIDE_RESTING, CPX_SIDE_COUNT } cpxSide;

typedef struct cpxProxy {
    cpShape *shape; ///< NULL if the proxy is free.
    cpBB fat;       ///< Its box in the tree; inside out if it is in none.
    cpBB paired;    ///< The box that the candidates were found with, likewise.
    uint32_t id;
    uint32_t position;     ///< In its side's members.
    struct cpxPair *pairs; ///< The first of its contact pairs, a list that the step keeps.
    uint8_t side, layer;
    bool hasMoved;
} cpxProxy;

typedef CPX_ARRAY(uint32_t) cpxIndexes;

typedef struct cpxRayStop {
    cpFloat time;
    uint32_t rank; ///< 0 for a node, which must open before any shape at its time; else 1 + id.
    int32_t child;
} cpxRayStop;

typedef struct cpxBroadphase {
    CPX_ARRAY(cpxProxy) proxies;
    CPX_ARRAY(cpBB) bounds; ///< By proxy: the shape's box when it was last indexed.
    cpxMap byId;            ///< 1 + the index of each proxy.
    cpxIndexes freeProxies, moved, found;
    cpxTree trees[CPX_SIDE_COUNT];
    cpxKeyedArray members[CPX_SIDE_COUNT]; ///< Id and proxy.
    bool isSorted[CPX_SIDE_COUNT];
    bool isLoose;      ///< Awake bounds may have left their fat boxes.
    unsigned turn;     ///< Which boxes are next to be tightened.
    cpFloat lookAhead; ///< Seconds of travel that a fat box allows for, in a crowd.

    cpxKeyedArray candidates, fresh, spare; ///< Pair key and two proxies, the lower id first.

    // Stacks, since a query's callback may run a query.
    cpxKeyedArray hits;
    CPX_ARRAY(cpxRayStop) stops;
} cpxBroadphase;

static inline uint64_t cpxPairKey(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/// Makes room for `count` shapes in all. Only this, pairs and queries allocate.
bool cpxBroadphaseReserve(cpxBroadphase *phase, size_t count);
void cpxBroadphaseFree(cpxBroadphase *phase);

/// The proxy of the shape with that id, or NULL. It moves when the broadphase grows.
static inline cpxProxy *cpxBroadphaseFind(const cpxBroadphase *phase, uint32_t id) {
    const size_t number = cpxMapGetNumber(&phase->byId, id);
    return number ? &phase->proxies.items[number - 1] : NULL;
}

static inline uint32_t cpxProxyIndex(const cpxBroadphase *phase, const cpxProxy *proxy) {
    return (uint32_t)(proxy - phase->proxies.items);
}

/// The proxies of a pair's key, the lower id first. Both shapes must be here.
static inline void cpxProxiesOfKey(const cpxBroadphase *phase, uint64_t key, uint32_t proxies[2]) {
    proxies[0] = cpxProxyIndex(phase, cpxBroadphaseFind(phase, (uint32_t)(key >> 32)));
    proxies[1] = cpxProxyIndex(phase, cpxBroadphaseFind(phase, (uint32_t)key));
}

/// Returns the shape's proxy. No other shape may have its id.
uint32_t cpxBroadphaseInsert(cpxBroadphase *phase, cpShape *shape, uint32_t id, cpxSide side,
                             cpxLayer layer);
void cpxBroadphaseRemove(cpxBroadphase *phase, uint32_t proxy);
void cpxBroadphaseSetSide(cpxBroadphase *phase, uint32_t proxy, cpxSide side);

/// Takes up a shape's new box.
void cpxBroadphaseUpdate(cpxBroadphase *phase, uint32_t proxy);

/// Brings the awake tree up to date after `bounds` were written directly and `isLoose` set.
void cpxBroadphaseFit(cpxBroadphase *phase);

/// Shrinks a few of the fat boxes that were made for shapes which have since slowed down.
void cpxBroadphaseTighten(cpxBroadphase *phase);

void cpxBroadphaseSortMembers(cpxBroadphase *phase, cpxSide side);

/// `bounds` clamped to the range that the trees can add up.
cpBB cpxBoxAround(cpBB bounds);

/// Hears of pairs whose boxes overlap: each is a key and two proxies, the lower id first.
typedef void (*cpxOverlapFunc)(void *context, const cpxKeyed *pairs, size_t count);

/// Brings the candidates up to date with the shapes' boxes. False if memory ran out.
bool cpxBroadphaseFindPairs(cpxBroadphase *phase);

/// Then reports each overlapping pair with an awake shape in it, in order of key, but never two
/// parts. It does so even if memory ran out, slowly.
void cpxBroadphaseEachOverlap(cpxBroadphase *phase, cpxOverlapFunc func, void *context);

/// Reports the shapes that meet `bounds`, in order of id.
void cpxBroadphaseQuery(cpxBroadphase *phase, cpxSide side, cpBB bounds,
                        cpSpatialIndexQueryFunc func, void *subject, void *data);

typedef struct cpxRay {
    cpVect start, end;
    cpFloat radius;
    cpFloat exit; ///< The fraction of its length past which nothing matters.
} cpxRay;

/// Reports the shapes whose boxes the ray enters, in that order and then by id. `func` returns the
/// new exit.
void cpxBroadphaseCast(cpxBroadphase *phase, cpxSide side, cpxRay ray,
                       cpSpatialIndexSegmentQueryFunc func, void *subject, void *data);

#endif
