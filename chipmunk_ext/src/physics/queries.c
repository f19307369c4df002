// Box and ray queries. Neither can report an error, so with no memory for its stack each falls back
// on a search of every shape, which gives the same answers in the same order.
#include "broadphase.h"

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

static void visit(Cast *cast, cpxRayStop stop) {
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
            visit(cast, stop);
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
        visit(cast, next);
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
