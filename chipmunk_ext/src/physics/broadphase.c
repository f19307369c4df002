// Keeping each shape's proxy in the right tree, in a box with room to move.
#include "broadphase.h"

#include "../base/assert.h"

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

static bool holds(cpBB box, cpBB bounds) {
    return (box.l <= bounds.l) & (box.b <= bounds.b) & (bounds.r <= box.r) & (bounds.t <= box.t);
}

/// Generous, because a needless candidate costs far less than a move in the tree.
static cpBB fattened(const cpxBroadphase *phase, const cpShape *shape, cpBB bounds) {
    const cpFloat width = bounds.r - bounds.l, height = bounds.t - bounds.b;
    const cpFloat margin = cpfmin(width, height) / 8 + cpfmax(width, height) / 64;
    const cpVect travel = cpvmult(cpBodyGetVelocity(cpShapeGetBody(shape)), phase->lookAhead);
    // A long box meets many others, but even a bullet's must last for a few steps.
    const cpFloat farthest = cpfmax(32 * margin, cpfmax(cpfabs(travel.x), cpfabs(travel.y)) / 2);
    const cpFloat x = cpfclamp(travel.x, -farthest, farthest);
    const cpFloat y = cpfclamp(travel.y, -farthest, farthest);
    const cpBB fat = {bounds.l + cpfmin(x, -margin), bounds.b + cpfmin(y, -margin),
                      bounds.r + cpfmax(x, margin), bounds.t + cpfmax(y, margin)};
    return cpBBContainsBB(fat, bounds) ? fat : bounds;
}

static void leaveTree(cpxBroadphase *phase, uint32_t index) {
    cpxProxy *proxy = &phase->proxies.items[index];
    if (isInTree(proxy)) cpxTreeRemove(&phase->trees[proxy->side], (cpxLayer)proxy->layer, index);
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
    cpxTreeInsert(&phase->trees[proxy->side], (cpxLayer)proxy->layer, index, proxy->fat);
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
    reseat(phase, index);
}

static void leaveSide(cpxBroadphase *phase, uint32_t index) {
    leaveTree(phase, index);
    cpxProxy *proxy = &phase->proxies.items[index];
    cpxKeyedArray *members = &phase->members[proxy->side];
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
        const cpBB has = phase->proxies.items[index].fat;
        const cpBB needs =
            fattened(phase, phase->proxies.items[index].shape, phase->bounds.items[index]);
        if (cpBBArea(has) > 1.2F * cpBBArea(needs)) reseat(phase, index);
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
