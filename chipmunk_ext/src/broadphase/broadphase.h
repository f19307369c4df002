// The broadphase that takes the place of Chipmunk's.
//
// Pair order is solver order, and the order of Chipmunk's own tree depends on its past. Here every
// result is decided by the shapes' exact boxes and reported in order of shape id, so the trees and
// their fattened boxes affect speed alone and need no rewinding.
#ifndef CPX_BROADPHASE_H
#define CPX_BROADPHASE_H

#include "../base/sort.h"
#include "tree.h"

#include <chipmunk/chipmunk.h>

/// Chipmunk's two indexes: awake shapes, and static or sleeping ones.
typedef enum cpxSide { CPX_SIDE_AWAKE, CPX_SIDE_RESTING, CPX_SIDE_COUNT } cpxSide;

typedef struct cpxProxy {
    cpShape *shape; ///< NULL if the proxy is free.
    cpxBox fat;     ///< Its box in the tree; inside out if it is in none.
    cpxBox paired;  ///< The box that the candidates were found with, likewise.
    uint32_t id;
    uint32_t position; ///< In its side's members.
    uint8_t side;
    bool isPart, hasMoved;
} cpxProxy;

/// The id that Chipmunk's narrow phase returned for a pair. It warm-starts the next test of the
/// pair and so changes results: the one thing here that must rewind.
typedef struct cpxWarmStart {
    uint64_t key;
    cpCollisionID id;
} cpxWarmStart;

typedef CPX_ARRAY(cpxWarmStart) cpxWarmStarts;
typedef CPX_ARRAY(uint32_t) cpxIndexes;

typedef struct cpxRayStop {
    cpFloat time;
    uint32_t rank; ///< 0 for a node, which must open before any shape at its time; else 1 + id.
    int32_t child;
} cpxRayStop;

typedef struct cpxBroadphase {
    CPX_ARRAY(cpxProxy) proxies;
    CPX_ARRAY(cpBB) bounds; ///< By proxy: the shape's box when it was last indexed.
    cpxIndexes freeProxies, moved, found;
    cpxTree trees[CPX_SIDE_COUNT];
    cpxKeyedArray members[CPX_SIDE_COUNT]; ///< Id and proxy.
    bool isSorted[CPX_SIDE_COUNT];
    bool isLoose;      ///< Awake bounds may have left their fat boxes.
    unsigned turn;     ///< Which boxes are next to be tightened.
    cpFloat lookAhead; ///< Seconds of travel that a fat box allows for.

    cpxKeyedArray candidates, fresh, spare; ///< Pair key and two proxies, the lower id first.
    cpxWarmStarts warm, nextWarm;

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

/// Returns the shape's proxy.
uint32_t cpxBroadphaseInsert(cpxBroadphase *phase, cpShape *shape, uint32_t id, cpxSide side,
                             bool isPart);
void cpxBroadphaseRemove(cpxBroadphase *phase, uint32_t proxy);

/// Takes up a shape's new box.
void cpxBroadphaseUpdate(cpxBroadphase *phase, uint32_t proxy);

/// Brings the awake tree up to date after `bounds` were written directly and `isLoose` set.
void cpxBroadphaseFit(cpxBroadphase *phase);

/// Shrinks a few of the fat boxes that were made for shapes which have since slowed down.
void cpxBroadphaseTighten(cpxBroadphase *phase);

void cpxBroadphaseSortMembers(cpxBroadphase *phase, cpxSide side);

/// The smallest box of the tree's kind around `bounds`, clamped to a finite range.
cpxBox cpxBoxAround(cpBB bounds);

/// Runs the narrow phase on a pair and returns its next warm start.
typedef cpCollisionID (*cpxPairFunc)(void *context, const cpxProxy *a, const cpxProxy *b,
                                     cpCollisionID id);

/// Reports each overlapping pair with an awake shape in it, in order of key. It does so even if
/// memory runs out, but then may lose warm starts, and returns false.
bool cpxBroadphaseCollide(cpxBroadphase *phase, cpxPairFunc func, void *context);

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
