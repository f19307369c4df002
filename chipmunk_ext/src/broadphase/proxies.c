// Keeping each shape's proxy in the right tree, in a box with room to move.
#include "broadphase.h"

#define FARTHEST 1e30

static const cpxBox nowhere = {FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX};

/// A float at or beyond `value` in the given direction.
static float outward(double value, double direction) {
    const double nudged = value + direction * (fabs(value) * 0x1p-22 + 1e-30);
    if (nudged > -FARTHEST && nudged < FARTHEST) return (float)nudged;
    return (float)(value > 0 ? FARTHEST : -FARTHEST);
}

cpxBox cpxBoxAround(cpBB bounds) {
    return (cpxBox){outward(bounds.l, -1), outward(bounds.b, -1), outward(bounds.r, 1),
                    outward(bounds.t, 1)};
}

static bool isInTree(const cpxProxy *proxy) {
    return proxy->fat.left <= proxy->fat.right;
}

static bool holds(cpxBox box, cpBB bounds) {
    return (box.left <= bounds.l) & (box.bottom <= bounds.b) & (bounds.r <= box.right) &
           (bounds.t <= box.top);
}

/// Generous, because a needless candidate costs far less than a move in the tree.
static cpBB fattened(const cpxBroadphase *phase, const cpShape *shape, cpBB bounds) {
    const cpFloat width = bounds.r - bounds.l, height = bounds.t - bounds.b;
    const cpFloat margin = cpfmin(width, height) / 8 + cpfmax(width, height) / 64;
    const cpFloat farthest = 32 * margin;
    const cpVect velocity = cpBodyGetVelocity(cpShapeGetBody(shape));
    const cpFloat x = cpfclamp(velocity.x * phase->lookAhead, -farthest, farthest);
    const cpFloat y = cpfclamp(velocity.y * phase->lookAhead, -farthest, farthest);
    const cpBB fat = {bounds.l + cpfmin(x, -margin), bounds.b + cpfmin(y, -margin),
                      bounds.r + cpfmax(x, margin), bounds.t + cpfmax(y, margin)};
    return cpBBContainsBB(fat, bounds) ? fat : bounds;
}

static void leaveTree(cpxBroadphase *phase, uint32_t index) {
    cpxProxy *proxy = &phase->proxies.items[index];
    if (isInTree(proxy)) cpxTreeRemove(&phase->trees[proxy->side], index);
    proxy->fat = nowhere;
    if (!proxy->hasMoved) CPX_APPEND(phase->moved, index);
    proxy->hasMoved = true;
}

static void reseat(cpxBroadphase *phase, uint32_t index) {
    leaveTree(phase, index);
    cpxProxy *proxy = &phase->proxies.items[index];
    const cpBB bounds = phase->bounds.items[index];
    // A box with a NaN in it meets nothing, and would poison every box above it.
    if (!(bounds.l <= bounds.r && bounds.b <= bounds.t)) return;
    const bool awake = proxy->side == CPX_SIDE_AWAKE;
    proxy->fat = cpxBoxAround(awake ? fattened(phase, proxy->shape, bounds) : bounds);
    cpxTreeInsert(&phase->trees[proxy->side], index, proxy->fat);
}

bool cpxBroadphaseReserve(cpxBroadphase *phase, size_t count) {
    for (int side = 0; side < CPX_SIDE_COUNT; side++) {
        if (!cpxTreeReserve(&phase->trees[side], count)) return false;
        if (!CPX_RESERVE(phase->members[side], 2 * count)) return false;
    }
    return CPX_RESERVE(phase->proxies, count) && CPX_RESERVE(phase->bounds, count) &&
           CPX_RESERVE(phase->freeProxies, count) && CPX_RESERVE(phase->moved, count) &&
           CPX_RESERVE(phase->found, count + 1);
}

void cpxBroadphaseFree(cpxBroadphase *phase) {
    for (int side = 0; side < CPX_SIDE_COUNT; side++) {
        cpxTreeFree(&phase->trees[side]);
        cpxFree(phase->members[side].items);
    }
    void *const arrays[] = {phase->proxies.items,  phase->bounds.items, phase->freeProxies.items,
                            phase->moved.items,    phase->found.items,  phase->candidates.items,
                            phase->fresh.items,    phase->spare.items,  phase->warm.items,
                            phase->nextWarm.items, phase->hits.items,   phase->stops.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
}

uint32_t cpxBroadphaseInsert(cpxBroadphase *phase, cpShape *shape, uint32_t id, cpxSide side,
                             bool isPart) {
    const bool reusing = phase->freeProxies.count > 0;
    const uint32_t index = reusing ? phase->freeProxies.items[--phase->freeProxies.count]
                                   : (uint32_t)phase->proxies.count++;
    cpxProxy *proxy = &phase->proxies.items[index];
    cpxKeyedArray *members = &phase->members[side];
    *proxy = (cpxProxy){shape,
                        nowhere,
                        nowhere,
                        id,
                        (uint32_t)members->count,
                        (uint8_t)side,
                        isPart,
                        reusing && proxy->hasMoved};
    if (members->count && members->items[members->count - 1].key > id)
        phase->isSorted[side] = false;
    CPX_APPEND(*members, (cpxKeyed){id, {.index = {index}}});
    phase->bounds.items[index] = cpShapeGetBB(shape);
    reseat(phase, index);
    return index;
}

void cpxBroadphaseRemove(cpxBroadphase *phase, uint32_t proxy) {
    leaveTree(phase, proxy);
    cpxProxy *leaving = &phase->proxies.items[proxy];
    cpxKeyedArray *members = &phase->members[leaving->side];
    const cpxKeyed last = members->items[--members->count];
    members->items[leaving->position] = last;
    phase->proxies.items[last.as.index[0]].position = leaving->position;
    phase->isSorted[leaving->side] = false;
    leaving->shape = NULL;
    leaving->paired = nowhere;
    CPX_APPEND(phase->freeProxies, proxy);
}

void cpxBroadphaseUpdate(cpxBroadphase *phase, uint32_t proxy) {
    const cpxProxy *moving = &phase->proxies.items[proxy];
    phase->bounds.items[proxy] = cpShapeGetBB(moving->shape);
    if (!holds(moving->fat, phase->bounds.items[proxy])) reseat(phase, proxy);
}

void cpxBroadphaseFit(cpxBroadphase *phase) {
    if (!phase->isLoose) return;
    phase->isLoose = false;
    const cpxKeyedArray *awake = &phase->members[CPX_SIDE_AWAKE];
    for (size_t i = 0; i < awake->count; i++) {
        const uint32_t index = awake->items[i].as.index[0];
        if (!holds(phase->proxies.items[index].fat, phase->bounds.items[index]))
            reseat(phase, index);
    }
}

void cpxBroadphaseTighten(cpxBroadphase *phase) {
    enum { STEPS_A_ROUND = 32 };
    const cpxKeyedArray *awake = &phase->members[CPX_SIDE_AWAKE];
    for (size_t i = phase->turn++ % STEPS_A_ROUND; i < awake->count; i += STEPS_A_ROUND) {
        const uint32_t index = awake->items[i].as.index[0];
        const cpxBox has = phase->proxies.items[index].fat;
        const cpBB needs =
            fattened(phase, phase->proxies.items[index].shape, phase->bounds.items[index]);
        if (cpBBArea(cpBBNew(has.left, has.bottom, has.right, has.top)) > 1.2F * cpBBArea(needs))
            reseat(phase, index);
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
