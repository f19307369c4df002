// Finding a step's pairs. Candidates are the pairs whose fat boxes meet. They are kept in order
// from step to step, so a step searches and sorts only for the shapes that left their fat boxes.
#include "broadphase.h"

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
