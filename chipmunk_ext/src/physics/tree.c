// Inserting, removing and finding the leaves of a bounding-volume tree.
#include "tree.h"

#include "../base/assert.h"
#include "../base/bytes.h"
#include "boxes.h"

static cpBB merged(cpBB a, cpBB b) {
    return (cpBB){cpfmin(a.l, b.l), cpfmin(a.b, b.b), cpfmax(a.r, b.r), cpfmax(a.t, b.t)};
}

/// The cost of a box. Unlike area, it does not vanish for shapes in a line.
static cpFloat halfPerimeter(cpBB box) {
    return (box.r - box.l) + (box.t - box.b);
}

static cpBB *boxAt(cpxTree *tree, int32_t slot) {
    return &tree->nodes.items[slot >> 1].boxes[slot & 1];
}

static int32_t childAt(const cpxTree *tree, int32_t slot) {
    return tree->nodes.items[slot >> 1].children[slot & 1];
}

static void putChild(cpxTree *tree, int32_t slot, int32_t child, cpBB box) {
    *boxAt(tree, slot) = box;
    tree->nodes.items[slot >> 1].children[slot & 1] = child;
    *(child < 0 ? &tree->slots.items[~child] : &tree->nodes.items[child].slot) = slot;
}

static inline float smallestAt(cpxTree *tree, int32_t slot) {
    const int32_t child = childAt(tree, slot);
    return child < 0 ? (float)halfPerimeter(*boxAt(tree, slot)) : tree->nodes.items[child].smallest;
}

/// Brings the node's `smallest` up to date with its children. True if it changed.
static inline bool noteSmallest(cpxTree *tree, int32_t node) {
    const float first = smallestAt(tree, 2 * node), second = smallestAt(tree, 2 * node + 1);
    const float before = tree->nodes.items[node].smallest;
    tree->nodes.items[node].smallest = first < second ? first : second;
    return tree->nodes.items[node].smallest != before;
}

bool cpxTreeReserve(cpxTree *tree, size_t leaves) {
    if (!CPX_RESERVE(tree->nodes, leaves + 1) || !CPX_RESERVE(tree->slots, leaves) ||
        !CPX_RESERVE(tree->queue, leaves + 2)) {
        return false;
    }
    if (!tree->nodes.count) tree->nodes.count = 1;
    return true;
}

void cpxTreeFree(cpxTree *tree) {
    cpxFree(tree->nodes.items);
    cpxFree(tree->slots.items);
    cpxFree(tree->queue.items);
}

/// Swaps a child of `node` with a nephew if that shrinks a box. This is what keeps the tree shallow
/// when shapes arrive in order, and lifts a huge shape above the small ones.
static void rotate(cpxTree *tree, int32_t node) {
    cpFloat bestGain = 0;
    int32_t uncle = 0, nephew = 0;
    for (int32_t slot = 2 * node; slot <= 2 * node + 1; slot++) {
        const int32_t child = childAt(tree, slot);
        if (child < 0) continue;
        for (int32_t inner = 2 * child; inner <= 2 * child + 1; inner++) {
            const cpFloat gain =
                halfPerimeter(*boxAt(tree, slot)) -
                halfPerimeter(merged(*boxAt(tree, slot ^ 1), *boxAt(tree, inner ^ 1)));
            if (gain <= bestGain) continue;
            bestGain = gain;
            uncle = slot ^ 1;
            nephew = inner;
        }
    }
    if (!uncle) return;
    const int32_t sinking = childAt(tree, uncle);
    const cpBB sinkingBox = *boxAt(tree, uncle);
    putChild(tree, uncle, childAt(tree, nephew), *boxAt(tree, nephew));
    putChild(tree, nephew, sinking, sinkingBox);
    *boxAt(tree, uncle ^ 1) = merged(sinkingBox, *boxAt(tree, nephew ^ 1));
    noteSmallest(tree, nephew >> 1);
}

/// Mends the boxes above `node`, as far up as they change.
static void refit(cpxTree *tree, int32_t node, bool rotating) {
    for (; node; node = tree->nodes.items[node].slot >> 1) {
        if (rotating) rotate(tree, node);
        const bool hasNewSmallest = noteSmallest(tree, node);
        const cpxNode *inner = &tree->nodes.items[node];
        const cpBB box = merged(inner->boxes[0], inner->boxes[1]);
        cpBB *outer = boxAt(tree, inner->slot);
        if (!hasNewSmallest && box.l == outer->l && box.b == outer->b && box.r == outer->r &&
            box.t == outer->t)
            return;
        *outer = box;
    }
}

static cpFloat distance(cpBB a, cpBB b) {
    const cpFloat x = a.l + a.r - b.l - b.r, y = a.b + a.t - b.b - b.t;
    return cpfmax(x, -x) + cpfmax(y, -y);
}

/// What it costs to put `box` below `slot`: how much the box there grows, and then the node that
/// joins it to a leaf, which is large if all the leaves are. Without that a long floor, which grows
/// by nothing, would draw each thing that lies on it, and the tree would become a list.
static inline cpFloat costOfJoining(cpxTree *tree, int32_t slot, cpBB box) {
    enum { ALIKE = 4 }; // Leaves up to this many times as large are as good as any.
    const cpBB there = *boxAt(tree, slot);
    return halfPerimeter(merged(there, box)) - halfPerimeter(there) +
           cpfmax(smallestAt(tree, slot) - ALIKE * halfPerimeter(box), 0);
}

/// The slot of the leaf to pair `box` with. `coins` settles ties, so that equal boxes spread
/// evenly.
static int32_t findSibling(cpxTree *tree, int32_t slot, cpBB box, uint32_t coins) {
    for (int32_t child = childAt(tree, slot); child >= 0;
         child = childAt(tree, slot), coins >>= 1) {
        const cpBB *boxes = tree->nodes.items[child].boxes;
        cpFloat first = costOfJoining(tree, 2 * child, box);
        cpFloat second = costOfJoining(tree, 2 * child + 1, box);
        if (first == second) {
            first = distance(boxes[0], box) + halfPerimeter(boxes[0]);
            second = distance(boxes[1], box) + halfPerimeter(boxes[1]);
        }
        slot = 2 * child + (first == second ? (int32_t)(coins & 1) : second < first);
    }
    return slot;
}

static void insertBelow(cpxTree *tree, int32_t top, uint32_t leaf, cpBB box) {
    const int32_t slot = findSibling(tree, top, box, leaf);
    const int32_t node = tree->freeNode ? tree->freeNode : (int32_t)tree->nodes.count++;
    if (tree->freeNode) tree->freeNode = tree->nodes.items[node].slot;
    const cpBB siblingBox = *boxAt(tree, slot);
    putChild(tree, 2 * node, childAt(tree, slot), siblingBox);
    putChild(tree, 2 * node + 1, ~(int32_t)leaf, box);
    putChild(tree, slot, node, merged(siblingBox, box));
    noteSmallest(tree, node);
    refit(tree, slot >> 1, true);
}

void cpxTreeInsert(cpxTree *tree, cpxLayer layer, uint32_t leaf, cpBB box) {
    CPX_ASSERT(leaf < tree->slots.capacity && box.l <= box.r && box.b <= box.t);
    if (tree->leafCounts[layer]++ == 0) {
        putChild(tree, (int32_t)layer, ~(int32_t)leaf, box);
    } else {
        insertBelow(tree, (int32_t)layer, leaf, box);
    }
}

/// Takes out a leaf that has a sibling, and returns the slot that the sibling moves up to.
static int32_t detach(cpxTree *tree, uint32_t leaf) {
    const int32_t slot = tree->slots.items[leaf];
    CPX_ASSERT(childAt(tree, slot) == ~(int32_t)leaf && slot >= CPX_LAYER_COUNT);
    const int32_t node = slot >> 1, above = tree->nodes.items[node].slot;
    putChild(tree, above, childAt(tree, slot ^ 1), *boxAt(tree, slot ^ 1));
    tree->nodes.items[node].slot = tree->freeNode;
    tree->freeNode = node;
    refit(tree, above >> 1, false);
    return above;
}

void cpxTreeRemove(cpxTree *tree, cpxLayer layer, uint32_t leaf) {
    CPX_ASSERT(tree->leafCounts[layer] > 0);
    if (--tree->leafCounts[layer] > 0) detach(tree, leaf);
}

void cpxTreeMove(cpxTree *tree, cpxLayer layer, uint32_t leaf, cpBB box) {
    CPX_ASSERT(tree->leafCounts[layer] > 0 && box.l <= box.r && box.b <= box.t);
    if (tree->leafCounts[layer] == 1) {
        putChild(tree, (int32_t)layer, ~(int32_t)leaf, box);
        return;
    }
    int32_t top = detach(tree, leaf);
    while (top >= CPX_LAYER_COUNT && !cpBBContainsBB(*boxAt(tree, top), box))
        top = tree->nodes.items[top >> 1].slot;
    insertBelow(tree, top, leaf, box);
}

/// A level is mostly laid out in order, and then so are its nodes: the last few of a search lie
/// side by side. In a tree that is too large for the cache, this fetches them together.
CPX_INLINE void prefetchAround(const cpxTree *tree, int32_t node, int32_t previous) {
    enum { NEAR = 8, AROUND = 3 };
    if (abs(node - previous) <= NEAR && node >= AROUND && (size_t)node + AROUND < tree->nodes.count)
        cpxPrefetchBytes(&tree->nodes.items[node - AROUND], (2 * AROUND + 1) * sizeof(cpxNode));
}

size_t cpxTreeFind(cpxTree *tree, cpxLayer layer, cpBB box, uint32_t *found) {
    if (!tree->leafCounts[layer] || !cpxBoxesMeet(box, *boxAt(tree, (int32_t)layer))) return 0;
    int32_t *queue = tree->queue.items;
    queue[0] = childAt(tree, (int32_t)layer);
    found[0] = (uint32_t)~queue[0];
    if (queue[0] < 0) return 1;
    enum { MOST_CACHED_NODES = 4096 };
    const bool isLarge = tree->nodes.count > MOST_CACHED_NODES;
    // Breadth first, writing every child and keeping only those that meet: which way a search turns
    // cannot be predicted, and this way no branch depends on it.
    size_t count = 0;
    for (size_t next = 0, end = 1; next < end; next++) {
        if (isLarge && next) prefetchAround(tree, queue[next], queue[next - 1]);
        const cpxNode *node = &tree->nodes.items[queue[next]];
        for (int side = 0; side < 2; side++) {
            const int32_t child = node->children[side];
            const bool meets = cpxBoxesMeet(box, node->boxes[side]);
            queue[end] = child;
            found[count] = (uint32_t)~child;
            end += (size_t)(meets & (child >= 0));
            count += (size_t)(meets & (child < 0));
        }
    }
    return count;
}
