// The broadphase: each shape's proxy in a tree, in a box with room to move; the pairs that overlap;
// and queries.
#include "broadphase.h"

#include "../base/assert.h"
#include "boxes.h"

#define FARTHEST ((cpFloat)1e30)

static const cpBB nowhere = {FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX};

static cpFloat withinReach(cpFloat value) {
    return cpfclamp(value, -FARTHEST, FARTHEST);
}

cpBB cpxBoxAround(cpBB bounds) {
    return (cpBB){withinReach(bounds.l), withinReach(bounds.b), withinReach(bounds.r),
                  withinReach(bounds.t)};
}

static bool isInTree(const cpxProxy *proxy) {
    return proxy->fat.l <= proxy->fat.r;
}

/// Where shapes are far apart, a larger box adds few candidates.
static bool isSparse(const cpxBroadphase *phase) {
    return phase->candidates.count < 3 * phase->members[CPX_SIDE_AWAKE].count;
}

/// Generous, because a needless candidate costs far less than a move in the tree.
static cpBB fattened(const cpxBroadphase *phase, const cpShape *shape, cpBB bounds) {
    const cpFloat width = bounds.r - bounds.l, height = bounds.t - bounds.b;
    const cpFloat reach = isSparse(phase) ? 2 : 1;
    const cpFloat margin = reach * (cpfmin(width, height) / 8 + cpfmax(width, height) / 64);
    const cpVect travel =
        cpvmult(cpBodyGetVelocity(cpShapeGetBody(shape)), reach * phase->lookAhead);
    // A long box meets many others, but even a bullet's must last for a few steps.
    const cpFloat farthest =
        cpfmax(32 * margin, cpfmax((cpFloat)fabs(travel.x), (cpFloat)fabs(travel.y)) / 2);
    const cpFloat x = cpfclamp(travel.x, -farthest, farthest);
    const cpFloat y = cpfclamp(travel.y, -farthest, farthest);
    const cpBB fat = {bounds.l + cpfmin(x, -margin), bounds.b + cpfmin(y, -margin),
                      bounds.r + cpfmax(x, margin), bounds.t + cpfmax(y, margin)};
    return cpBBContainsBB(fat, bounds) ? fat : bounds;
}

static void noteMoved(cpxBroadphase *phase, uint32_t index) {
    cpxProxy *proxy = &phase->proxies.items[index];
    if (!proxy->hasMoved) CPX_APPEND(phase->moved, index);
    proxy->hasMoved = true;
}

static void leaveTree(cpxBroadphase *phase, uint32_t index) {
    cpxProxy *proxy = &phase->proxies.items[index];
    if (isInTree(proxy)) cpxTreeRemove(&phase->trees[proxy->side], (cpxLayer)proxy->layer, index);
    proxy->fat = nowhere;
    noteMoved(phase, index);
}

static void reinsert(cpxBroadphase *phase, uint32_t index) {
    cpxProxy *proxy = &phase->proxies.items[index];
    const cpBB bounds = phase->bounds.items[index];
    // A box with a NaN in it meets nothing, and would poison every box above it.
    if (!(bounds.l <= bounds.r && bounds.b <= bounds.t)) {
        leaveTree(phase, index);
        return;
    }
    const bool wasInTree = isInTree(proxy), awake = proxy->side == CPX_SIDE_AWAKE;
    proxy->fat = cpxBoxAround(awake ? fattened(phase, proxy->shape, bounds) : bounds);
    (wasInTree ? cpxTreeMove : cpxTreeInsert)(&phase->trees[proxy->side], (cpxLayer)proxy->layer,
                                              index, proxy->fat);
    noteMoved(phase, index);
}

bool cpxBroadphaseReserve(cpxBroadphase *phase, size_t count) {
    for (int side = 0; side < CPX_SIDE_COUNT; side++) {
        if (!cpxTreeReserve(&phase->trees[side], count)) return false;
        if (!CPX_RESERVE(phase->members[side], 2 * count)) return false;
    }
    return CPX_RESERVE(phase->proxies, count) && CPX_RESERVE(phase->bounds, count) &&
           CPX_RESERVE(phase->freeProxies, count) && CPX_RESERVE(phase->moved, count) &&
           CPX_RESERVE(phase->found, count + 2) && cpxMapReserve(&phase->byId, count);
}

void cpxBroadphaseFree(cpxBroadphase *phase) {
    for (int side = 0; side < CPX_SIDE_COUNT; side++) {
        cpxTreeFree(&phase->trees[side]);
        cpxFree(phase->members[side].items);
    }
    cpxMapFree(&phase->byId);
    void *const arrays[] = {phase->proxies.items, phase->bounds.items, phase->freeProxies.items,
                            phase->moved.items,   phase->found.items,  phase->candidates.items,
                            phase->fresh.items,   phase->spare.items,  phase->hits.items,
                            phase->stops.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
}

static void joinSide(cpxBroadphase *phase, uint32_t index, cpxSide side) {
    cpxProxy *proxy = &phase->proxies.items[index];
    cpxKeyedArray *members = &phase->members[side];
    proxy->side = (uint8_t)side;
    proxy->position = (uint32_t)members->count;
    if (members->count && members->items[members->count - 1].key > proxy->id)
        phase->isSorted[side] = false;
    CPX_APPEND(*members, (cpxKeyed){proxy->id, {.index = {index}}});
    phase->bounds.items[index] = cpShapeGetBB(proxy->shape);
    reinsert(phase, index);
}

static void leaveSide(cpxBroadphase *phase, uint32_t index) {
    CPX_ASSERT(phase->proxies.items[index].shape);
    leaveTree(phase, index);
    cpxProxy *proxy = &phase->proxies.items[index];
    cpxKeyedArray *members = &phase->members[proxy->side];
    CPX_ASSERT(members->items[proxy->position].as.index[0] == index);
    const cpxKeyed last = members->items[--members->count];
    members->items[proxy->position] = last;
    phase->proxies.items[last.as.index[0]].position = proxy->position;
    phase->isSorted[proxy->side] = false;
    proxy->paired = nowhere;
}

uint32_t cpxBroadphaseInsert(cpxBroadphase *phase, cpShape *shape, uint32_t id, cpxSide side,
                             cpxLayer layer) {
    CPX_ASSERT(!cpxBroadphaseFind(phase, id) && phase->byId.count < phase->proxies.capacity);
    const bool reusing = phase->freeProxies.count > 0;
    const uint32_t index = reusing ? phase->freeProxies.items[--phase->freeProxies.count]
                                   : (uint32_t)phase->proxies.count++;
    cpxProxy *proxy = &phase->proxies.items[index];
    *proxy = (cpxProxy){.shape = shape,
                        .fat = nowhere,
                        .paired = nowhere,
                        .id = id,
                        .layer = (uint8_t)layer,
                        .hasMoved = reusing && proxy->hasMoved};
    cpxMapPutNumber(&phase->byId, id, (size_t)index + 1);
    joinSide(phase, index, side);
    return index;
}

void cpxBroadphaseRemove(cpxBroadphase *phase, uint32_t proxy) {
    leaveSide(phase, proxy);
    cpxMapRemove(&phase->byId, phase->proxies.items[proxy].id);
    phase->proxies.items[proxy].shape = NULL;
    CPX_APPEND(phase->freeProxies, proxy);
}

void cpxBroadphaseSetSide(cpxBroadphase *phase, uint32_t proxy, cpxSide side) {
    leaveSide(phase, proxy);
    joinSide(phase, proxy, side);
}

void cpxBroadphaseUpdate(cpxBroadphase *phase, uint32_t proxy) {
    const cpxProxy *moving = &phase->proxies.items[proxy];
    phase->bounds.items[proxy] = cpShapeGetBB(moving->shape);
    if (!cpxBoxHolds(moving->fat, phase->bounds.items[proxy])) reinsert(phase, proxy);
}

void cpxBroadphaseFit(cpxBroadphase *phase) {
    if (!phase->isLoose) return;
    phase->isLoose = false;
    const cpxKeyedArray *awake = &phase->members[CPX_SIDE_AWAKE];
    for (size_t i = 0; i < awake->count; i++) {
        const uint32_t index = awake->items[i].as.index[0];
        if (!cpxBoxHolds(phase->proxies.items[index].fat, phase->bounds.items[index]))
            reinsert(phase, index);
    }
}

void cpxBroadphaseTighten(cpxBroadphase *phase) {
    enum { STEPS_A_ROUND = 32 };
    const cpxKeyedArray *awake = &phase->members[CPX_SIDE_AWAKE];
    const cpFloat excess = isSparse(phase) ? 2 : 1.2F;
    for (size_t i = phase->turn++ % STEPS_A_ROUND; i < awake->count; i += STEPS_A_ROUND) {
        const uint32_t index = awake->items[i].as.index[0];
        const cpBB has = phase->proxies.items[index].fat;
        const cpBB needs =
            fattened(phase, phase->proxies.items[index].shape, phase->bounds.items[index]);
        if (cpBBArea(has) > excess * cpBBArea(needs)) reinsert(phase, index);
    }
}

void cpxBroadphaseSortMembers(cpxBroadphase *phase, cpxSide side) {
    if (phase->isSorted[side]) return;
    phase->isSorted[side] = true;
    cpxKeyedArray *members = &phase->members[side];
    cpxSort(members->items, members->count);
    for (size_t i = 0; i < members->count; i++) {
        phase->proxies.items[members->items[i].as.index[0]].position = (uint32_t)i;
    }
}

// Finding a step's pairs. Candidates are the pairs whose fat boxes meet. They are kept in order
// from step to step, so a step searches and sorts only for the shapes that left their fat boxes.

static cpxKeyed pairOf(const cpxBroadphase *phase, uint32_t a, uint32_t b) {
    const uint32_t idA = phase->proxies.items[a].id, idB = phase->proxies.items[b].id;
    return (cpxKeyed){cpxPairKey(idA, idB), {.index = {idA < idB ? a : b, idA < idB ? b : a}}};
}

static bool findFreshPairs(cpxBroadphase *phase, uint32_t index, cpxSide side) {
    const cpxProxy *proxy = &phase->proxies.items[index];
    cpxTree *tree = &phase->trees[side];
    size_t count = cpxTreeFind(tree, CPX_LAYER_PLAIN, proxy->fat, phase->found.items);
    if (proxy->layer == CPX_LAYER_PLAIN)
        count += cpxTreeFind(tree, CPX_LAYER_PARTS, proxy->fat, phase->found.items + count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t otherIndex = phase->found.items[i];
        const cpxProxy *other = &phase->proxies.items[otherIndex];
        const bool isOthersToFind = other->hasMoved & (otherIndex <= index);
        if (isOthersToFind | cpxBoxesMeet(proxy->paired, other->paired)) continue;
        if (!cpxKeyedPush(&phase->fresh, pairOf(phase, index, otherIndex))) return false;
    }
    return true;
}

static bool isStillCandidate(const cpxBroadphase *phase, cpxKeyed pair) {
    const cpxProxy *a = &phase->proxies.items[pair.as.index[0]];
    const cpxProxy *b = &phase->proxies.items[pair.as.index[1]];
    if (!(a->hasMoved | b->hasMoved)) return true;
    // A proxy that was freed, reused or moved to the other side has no paired box, and all its
    // pairs are fresh.
    return cpxBoxesMeet(a->paired, b->paired) & cpxBoxesMeet(a->fat, b->fat);
}

static void mergeFreshPairs(cpxBroadphase *phase) {
    const cpxKeyed *fresh = phase->fresh.items;
    size_t taken = 0;
    cpxKeyed *out = phase->spare.items;
    for (size_t i = 0; i < phase->candidates.count; i++) {
        const cpxKeyed pair = phase->candidates.items[i];
        while (taken < phase->fresh.count && fresh[taken].key < pair.key) *out++ = fresh[taken++];
        *out = pair;
        out += isStillCandidate(phase, pair);
    }
    while (taken < phase->fresh.count) *out++ = fresh[taken++];
    phase->spare.count = (size_t)(out - phase->spare.items);
    CPX_SWAP(cpxKeyedArray, phase->candidates, phase->spare);
}

/// False if memory ran out; the next call then does the same work again.
static bool updateCandidates(cpxBroadphase *phase) {
    if (!phase->moved.count) return true;
    phase->fresh.count = 0;
    for (size_t i = 0; i < phase->moved.count; i++) {
        const uint32_t index = phase->moved.items[i];
        if (!findFreshPairs(phase, index, CPX_SIDE_AWAKE)) return false;
        if (phase->proxies.items[index].side != CPX_SIDE_AWAKE) continue;
        if (!findFreshPairs(phase, index, CPX_SIDE_RESTING)) return false;
    }
    if (!CPX_RESERVE(phase->spare, phase->candidates.count + phase->fresh.count + 1)) return false;
    cpxSort(phase->fresh.items, phase->fresh.count);
    mergeFreshPairs(phase);
    while (phase->moved.count) {
        cpxProxy *proxy = &phase->proxies.items[phase->moved.items[--phase->moved.count]];
        proxy->paired = proxy->fat;
        proxy->hasMoved = false;
    }
    return true;
}

static int boundsMeet(const cpxBroadphase *phase, cpxKeyed pair) {
    return cpxBoxesMeet(phase->bounds.items[pair.as.index[0]],
                        phase->bounds.items[pair.as.index[1]]);
}

static void reportCandidates(const cpxBroadphase *phase, cpxOverlapFunc func, void *context) {
    // Sifting a batch first keeps an unpredictable branch out of the loop.
    enum { BATCH = 256 };
    for (size_t next = 0; next < phase->candidates.count;) {
        cpxKeyed meeting[BATCH];
        size_t count = 0;
        for (; next < phase->candidates.count && count < BATCH; next++) {
            meeting[count] = phase->candidates.items[next];
            count += (size_t)boundsMeet(phase, phase->candidates.items[next]);
        }
        func(context, meeting, count);
    }
}

/// The member at `cursors` with the lowest id, of both sides; it is stepped past. False at the end.
static bool takeLowest(const cpxBroadphase *phase, size_t cursors[CPX_SIDE_COUNT],
                       uint32_t *proxy) {
    uint64_t lowest = UINT64_MAX;
    int chosen = -1;
    for (int side = 0; side < CPX_SIDE_COUNT; side++) {
        const cpxKeyedArray *members = &phase->members[side];
        if (cursors[side] == members->count || members->items[cursors[side]].key > lowest) continue;
        lowest = members->items[cursors[side]].key;
        chosen = side;
    }
    if (chosen >= 0) *proxy = phase->members[chosen].items[cursors[chosen]++].as.index[0];
    return chosen >= 0;
}

/// The same pairs in the same order, slowly and with no memory.
static void reportByBruteForce(cpxBroadphase *phase, cpxOverlapFunc func, void *context) {
    cpxBroadphaseSortMembers(phase, CPX_SIDE_AWAKE);
    cpxBroadphaseSortMembers(phase, CPX_SIDE_RESTING);
    size_t outer[CPX_SIDE_COUNT] = {0, 0};
    for (uint32_t a = 0, b = 0; takeLowest(phase, outer, &a);) {
        size_t inner[CPX_SIDE_COUNT] = {outer[CPX_SIDE_AWAKE], outer[CPX_SIDE_RESTING]};
        if (phase->proxies.items[a].side == CPX_SIDE_RESTING)
            inner[CPX_SIDE_RESTING] = phase->members[CPX_SIDE_RESTING].count;
        while (takeLowest(phase, inner, &b)) {
            const cpxKeyed pair = pairOf(phase, a, b);
            const bool areParts = phase->proxies.items[a].layer == CPX_LAYER_PARTS &&
                                  phase->proxies.items[b].layer == CPX_LAYER_PARTS;
            if (!areParts && boundsMeet(phase, pair)) func(context, &pair, 1);
        }
    }
}

bool cpxBroadphaseFindPairs(cpxBroadphase *phase) {
    cpxBroadphaseFit(phase);
    cpxBroadphaseTighten(phase);
    return updateCandidates(phase);
}

void cpxBroadphaseEachOverlap(cpxBroadphase *phase, cpxOverlapFunc func, void *context) {
    if (phase->moved.count) {
        reportByBruteForce(phase, func, context);
    } else {
        reportCandidates(phase, func, context);
    }
}

// Box and ray queries. Neither can report an error, so with no memory for its stack each falls back
// on a search of every shape, which gives the same answers in the same order.

static void queryEveryShape(cpxBroadphase *phase, cpxSide side, cpBB bounds,
                            cpSpatialIndexQueryFunc func, void *subject, void *data) {
    cpxBroadphaseSortMembers(phase, side);
    for (size_t i = 0; i < phase->members[side].count; i++) {
        const uint32_t index = phase->members[side].items[i].as.index[0];
        if (cpBBIntersects(bounds, phase->bounds.items[index]))
            func(subject, phase->proxies.items[index].shape, 0, data);
    }
}

void cpxBroadphaseQuery(cpxBroadphase *phase, cpxSide side, cpBB bounds,
                        cpSpatialIndexQueryFunc func, void *subject, void *data) {
    if (!phase->members[side].count) return;
    cpxBroadphaseFit(phase);
    size_t count = 0;
    for (cpxLayer layer = CPX_LAYER_PLAIN; layer < CPX_LAYER_COUNT; layer++)
        count += cpxTreeFind(&phase->trees[side], layer, cpxBoxAround(bounds),
                             phase->found.items + count);
    if (!count) return;
    const size_t base = phase->hits.count;
    if (count > phase->members[side].count / 4 + 8 || !CPX_RESERVE(phase->hits, base + 2 * count)) {
        // For a large share of the shapes this is also quicker than sorting.
        queryEveryShape(phase, side, bounds, func, subject, data);
        return;
    }
    size_t end = base;
    for (size_t i = 0; i < count; i++) {
        const cpxProxy *proxy = &phase->proxies.items[phase->found.items[i]];
        const cpBB other = phase->bounds.items[phase->found.items[i]];
        phase->hits.items[end] = (cpxKeyed){proxy->id, {proxy->shape}};
        end += (size_t)cpxBoxesMeet(bounds, other);
    }
    if (end > base + 1) cpxSort(phase->hits.items + base, end - base);
    phase->hits.count = end;
    for (size_t i = base; i < end; i++) func(subject, phase->hits.items[i].as.item, 0, data);
    phase->hits.count = base;
}

typedef struct Cast {
    cpxBroadphase *phase;
    cpxRay ray;
    cpVect inverse; ///< Of the ray's extent; huge but finite along an axis on which it has none.
    size_t base;    ///< Its heap of stops starts here in the stack.
    cpSpatialIndexSegmentQueryFunc func;
    void *subject, *data;
} Cast;

static cpFloat inverseOf(cpFloat extent) {
    return cpfabs(extent) > CPFLOAT_MIN ? 1 / extent : 1 / CPFLOAT_MIN;
}

/// When the ray enters a box, or INFINITY. A box inside another is never entered sooner.
static inline cpFloat entryTime(const Cast *cast, cpBB box) {
    const cpVect start = cast->ray.start;
    const cpFloat radius = cast->ray.radius;
    const cpFloat x0 = (box.l - radius - start.x) * cast->inverse.x,
                  x1 = (box.r + radius - start.x) * cast->inverse.x;
    const cpFloat y0 = (box.b - radius - start.y) * cast->inverse.y,
                  y1 = (box.t + radius - start.y) * cast->inverse.y;
    const cpFloat enters = cpfmax(cpfmax(cpfmin(x0, x1), cpfmin(y0, y1)), 0);
    const cpFloat leaves = cpfmin(cpfmin(cpfmax(x0, x1), cpfmax(y0, y1)), cast->ray.exit);
    return enters <= leaves ? enters : (cpFloat)INFINITY;
}

static inline cpxRayStop shapeStop(const Cast *cast, uint32_t index) {
    const cpxBroadphase *phase = cast->phase;
    return (cpxRayStop){entryTime(cast, phase->bounds.items[index]),
                        phase->proxies.items[index].id + 1, ~(int32_t)index};
}

static inline cpxRayStop childStop(const Cast *cast, const cpxNode *node, int side) {
    const cpFloat time = entryTime(cast, node->boxes[side]);
    if (node->children[side] < 0 && time <= 1)
        return shapeStop(cast, (uint32_t)~node->children[side]);
    return (cpxRayStop){time, 0, node->children[side]};
}

static bool isSooner(cpxRayStop a, cpxRayStop b) {
    return a.time < b.time || (a.time == b.time && a.rank < b.rank);
}

static inline void pushStop(const Cast *cast, cpxRayStop stop) {
    cpxRayStop *heap = cast->phase->stops.items + cast->base;
    size_t at = cast->phase->stops.count++ - cast->base;
    for (; at && isSooner(stop, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = stop;
}

static cpxRayStop popStop(const Cast *cast) {
    cpxRayStop *heap = cast->phase->stops.items + cast->base;
    CPX_ASSERT(cast->phase->stops.count > cast->base);
    const size_t count = --cast->phase->stops.count - cast->base;
    const cpxRayStop first = heap[0], last = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && isSooner(heap[child + 1], heap[child]);
        if (!isSooner(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void visitStop(Cast *cast, cpxRayStop stop) {
    cpShape *shape = cast->phase->proxies.items[~stop.child].shape;
    cast->ray.exit = cpfmin(cast->ray.exit, cast->func(cast->subject, shape, cast->data));
}

static void castThroughTree(Cast *cast, const cpxTree *tree) {
    for (int layer = 0; layer < CPX_LAYER_COUNT; layer++) {
        if (tree->leafCounts[layer]) pushStop(cast, childStop(cast, &tree->nodes.items[0], layer));
    }
    while (cast->phase->stops.count > cast->base) {
        cpxRayStop stop = popStop(cast);
        if (stop.time > cast->ray.exit) break;
        if (stop.child < 0) {
            visitStop(cast, stop);
            continue;
        }
        // Only shapes have to wait their turn: a node may be opened early, and that saves the heap.
        while (stop.child >= 0 && stop.time <= 1) {
            const cpxNode *node = &tree->nodes.items[stop.child];
            const cpxRayStop first = childStop(cast, node, 0), second = childStop(cast, node, 1);
            stop = first.time <= second.time ? first : second;
            const cpxRayStop later = first.time <= second.time ? second : first;
            if (later.time <= 1) pushStop(cast, later);
        }
        if (stop.time <= 1) pushStop(cast, stop);
    }
    cast->phase->stops.count = cast->base;
}

static void castAtEveryShape(Cast *cast, const cpxKeyedArray *members) {
    for (cpxRayStop last = {-1, 0, 0};;) {
        cpxRayStop next = {(cpFloat)INFINITY, 0, 0};
        for (size_t i = 0; i < members->count; i++) {
            const cpxRayStop stop = shapeStop(cast, members->items[i].as.index[0]);
            if (isSooner(last, stop) && isSooner(stop, next)) next = stop;
        }
        if (next.time > 1) return;
        visitStop(cast, next);
        last = next;
    }
}

void cpxBroadphaseCast(cpxBroadphase *phase, cpxSide side, cpxRay ray,
                       cpSpatialIndexSegmentQueryFunc func, void *subject, void *data) {
    cpxBroadphaseFit(phase);
    const cpxTree *tree = &phase->trees[side];
    if (!phase->members[side].count) return;
    const cpVect inverse = {inverseOf(ray.end.x - ray.start.x), inverseOf(ray.end.y - ray.start.y)};
    // A ray that runs exactly along a box's edge must count as inside it.
    ray.radius +=
        (cpfabs(ray.start.x) + cpfabs(ray.start.y) + 1) * (sizeof(cpFloat) == 8 ? 1e-12F : 1e-6F);
    ray.exit = cpfmin(ray.exit, 1);
    Cast cast = {phase, ray, inverse, phase->stops.count, func, subject, data};
    if (CPX_RESERVE(phase->stops, cast.base + phase->members[side].count)) {
        castThroughTree(&cast, tree);
    } else {
        castAtEveryShape(&cast, &phase->members[side]);
    }
}
