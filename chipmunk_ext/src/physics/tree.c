#include "tree.h"

static cpBB merged(cpBB a, cpBB b) {
    return (cpBB){cpfmin(a.l, b.l), cpfmin(a.b, b.b), cpfmax(a.r, b.r), cpfmax(a.t, b.t)};
}

/// The cost of a box. Unlike area, it does not vanish for shapes in a line.
static cpFloat girth(cpBB box) {
    return (box.r - box.l) + (box.t - box.b);
}

static cpBB *boxAt(cpxTree *tree, int32_t seat) {
    return &tree->nodes.items[seat >> 1].boxes[seat & 1];
}

static int32_t childAt(const cpxTree *tree, int32_t seat) {
    return tree->nodes.items[seat >> 1].children[seat & 1];
}

static void seatChild(cpxTree *tree, int32_t seat, int32_t child, cpBB box) {
    *boxAt(tree, seat) = box;
    tree->nodes.items[seat >> 1].children[seat & 1] = child;
    *(child < 0 ? &tree->seats.items[~child] : &tree->nodes.items[child].seat) = seat;
}

static float smallestAt(cpxTree *tree, int32_t seat) {
    const int32_t child = childAt(tree, seat);
    return child < 0 ? (float)girth(*boxAt(tree, seat)) : tree->nodes.items[child].smallest;
}

/// Brings the node's `smallest` up to date with its children. True if it changed.
static bool noteSmallest(cpxTree *tree, int32_t node) {
    const float first = smallestAt(tree, 2 * node), second = smallestAt(tree, 2 * node + 1);
    const float before = tree->nodes.items[node].smallest;
    tree->nodes.items[node].smallest = first < second ? first : second;
    return tree->nodes.items[node].smallest != before;
}

bool cpxTreeReserve(cpxTree *tree, size_t leaves) {
    if (!CPX_RESERVE(tree->nodes, leaves + 1) || !CPX_RESERVE(tree->seats, leaves) ||
        !CPX_RESERVE(tree->queue, leaves + 2)) {
        return false;
    }
    if (!tree->nodes.count) tree->nodes.count = 1;
    return true;
}

void cpxTreeFree(cpxTree *tree) {
    cpxFree(tree->nodes.items);
    cpxFree(tree->seats.items);
    cpxFree(tree->queue.items);
}

/// Swaps a child of `node` with a nephew if that shrinks a box. This is what keeps the tree shallow
/// when shapes arrive in order, and lifts a huge shape above the small ones.
static void rotate(cpxTree *tree, int32_t node) {
    cpFloat bestGain = 0;
    int32_t uncle = 0, nephew = 0;
    for (int32_t seat = 2 * node; seat <= 2 * node + 1; seat++) {
        const int32_t child = childAt(tree, seat);
        if (child < 0) continue;
        for (int32_t inner = 2 * child; inner <= 2 * child + 1; inner++) {
            const cpFloat gain = girth(*boxAt(tree, seat)) -
                                 girth(merged(*boxAt(tree, seat ^ 1), *boxAt(tree, inner ^ 1)));
            if (gain <= bestGain) continue;
            bestGain = gain;
            uncle = seat ^ 1;
            nephew = inner;
        }
    }
    if (!uncle) return;
    const int32_t sinking = childAt(tree, uncle);
    const cpBB sinkingBox = *boxAt(tree, uncle);
    seatChild(tree, uncle, childAt(tree, nephew), *boxAt(tree, nephew));
    seatChild(tree, nephew, sinking, sinkingBox);
    *boxAt(tree, uncle ^ 1) = merged(sinkingBox, *boxAt(tree, nephew ^ 1));
    noteSmallest(tree, nephew >> 1);
}

/// Mends the boxes above `node`, as far up as they change.
static void refit(cpxTree *tree, int32_t node, bool rotating) {
    for (; node; node = tree->nodes.items[node].seat >> 1) {
        if (rotating) rotate(tree, node);
        const bool hasNewSmallest = noteSmallest(tree, node);
        const cpxNode *inner = &tree->nodes.items[node];
        const cpBB box = merged(inner->boxes[0], inner->boxes[1]);
        cpBB *outer = boxAt(tree, inner->seat);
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

/// What it costs to put `box` below `seat`: how much the box there grows, and then the node that
/// joins it to a leaf, which is large if all the leaves are. Without that a long floor, which grows
/// by nothing, would draw each thing that lies on it, and the tree would become a list.
static cpFloat costOfJoining(cpxTree *tree, int32_t seat, cpBB box) {
    enum { ALIKE = 4 }; // Leaves up to this many times as large are as good as any.
    const cpBB there = *boxAt(tree, seat);
    return girth(merged(there, box)) - girth(there) +
           cpfmax(smallestAt(tree, seat) - ALIKE * girth(box), 0);
}

/// The seat of the leaf to pair `box` with. `coins` settles ties, so that equal boxes spread
/// evenly.
static int32_t findSibling(cpxTree *tree, int32_t seat, cpBB box, uint32_t coins) {
    for (int32_t child = childAt(tree, seat); child >= 0;
         child = childAt(tree, seat), coins >>= 1) {
        const cpBB *boxes = tree->nodes.items[child].boxes;
        cpFloat first = costOfJoining(tree, 2 * child, box);
        cpFloat second = costOfJoining(tree, 2 * child + 1, box);
        if (first == second) {
            first = distance(boxes[0], box) + girth(boxes[0]);
            second = distance(boxes[1], box) + girth(boxes[1]);
        }
        seat = 2 * child + (first == second ? (int32_t)(coins & 1) : second < first);
    }
    return seat;
}

void cpxTreeInsert(cpxTree *tree, cpxLayer layer, uint32_t leaf, cpBB box) {
    if (tree->leafCounts[layer]++ == 0) {
        seatChild(tree, (int32_t)layer, ~(int32_t)leaf, box);
        return;
    }
    const int32_t seat = findSibling(tree, (int32_t)layer, box, leaf);
    const int32_t node = tree->freeNode ? tree->freeNode : (int32_t)tree->nodes.count++;
    if (tree->freeNode) tree->freeNode = tree->nodes.items[node].seat;
    const cpBB siblingBox = *boxAt(tree, seat);
    seatChild(tree, 2 * node, childAt(tree, seat), siblingBox);
    seatChild(tree, 2 * node + 1, ~(int32_t)leaf, box);
    seatChild(tree, seat, node, merged(siblingBox, box));
    noteSmallest(tree, node);
    refit(tree, seat >> 1, true);
}

void cpxTreeRemove(cpxTree *tree, cpxLayer layer, uint32_t leaf) {
    if (--tree->leafCounts[layer] == 0) return;
    const int32_t seat = tree->seats.items[leaf];
    const int32_t node = seat >> 1, above = tree->nodes.items[node].seat;
    seatChild(tree, above, childAt(tree, seat ^ 1), *boxAt(tree, seat ^ 1));
    tree->nodes.items[node].seat = tree->freeNode;
    tree->freeNode = node;
    refit(tree, above >> 1, false);
}

size_t cpxTreeFind(cpxTree *tree, cpxLayer layer, cpBB box, uint32_t *found) {
    if (!tree->leafCounts[layer] || !cpxBoxesMeet(box, *boxAt(tree, (int32_t)layer))) return 0;
    int32_t *queue = tree->queue.items;
    queue[0] = childAt(tree, (int32_t)layer);
    found[0] = (uint32_t)~queue[0];
    if (queue[0] < 0) return 1;
    // Breadth first, writing every child and keeping only those that meet: which way a search turns
    // cannot be predicted, and this way no branch depends on it.
    size_t count = 0;
    for (size_t next = 0, end = 1; next < end; next++) {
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
