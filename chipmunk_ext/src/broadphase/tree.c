#include "tree.h"

static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static cpxBox merged(cpxBox a, cpxBox b) {
    return (cpxBox){lesser(a.left, b.left), lesser(a.bottom, b.bottom), greater(a.right, b.right),
                    greater(a.top, b.top)};
}

/// The cost of a box. Unlike area, it does not vanish for shapes in a line.
static float girth(cpxBox box) {
    return (box.right - box.left) + (box.top - box.bottom);
}

static cpxBox *boxAt(cpxTree *tree, int32_t seat) {
    return &tree->nodes.items[seat >> 1].boxes[seat & 1];
}

static int32_t childAt(const cpxTree *tree, int32_t seat) {
    return tree->nodes.items[seat >> 1].children[seat & 1];
}

static void seatChild(cpxTree *tree, int32_t seat, int32_t child, cpxBox box) {
    *boxAt(tree, seat) = box;
    tree->nodes.items[seat >> 1].children[seat & 1] = child;
    *(child < 0 ? &tree->seats.items[~child] : &tree->nodes.items[child].seat) = seat;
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
    float bestGain = 0;
    int32_t uncle = 0, nephew = 0;
    for (int32_t seat = 2 * node; seat <= 2 * node + 1; seat++) {
        const int32_t child = childAt(tree, seat);
        if (child < 0) continue;
        for (int32_t inner = 2 * child; inner <= 2 * child + 1; inner++) {
            const float gain = girth(*boxAt(tree, seat)) -
                               girth(merged(*boxAt(tree, seat ^ 1), *boxAt(tree, inner ^ 1)));
            if (gain <= bestGain) continue;
            bestGain = gain;
            uncle = seat ^ 1;
            nephew = inner;
        }
    }
    if (!uncle) return;
    const int32_t sinking = childAt(tree, uncle);
    const cpxBox sinkingBox = *boxAt(tree, uncle);
    seatChild(tree, uncle, childAt(tree, nephew), *boxAt(tree, nephew));
    seatChild(tree, nephew, sinking, sinkingBox);
    *boxAt(tree, uncle ^ 1) = merged(sinkingBox, *boxAt(tree, nephew ^ 1));
}

/// Mends the boxes above `node`, as far up as they change.
static void refit(cpxTree *tree, int32_t node, bool rotating) {
    for (; node; node = tree->nodes.items[node].seat >> 1) {
        if (rotating) rotate(tree, node);
        const cpxNode *inner = &tree->nodes.items[node];
        const cpxBox box = merged(inner->boxes[0], inner->boxes[1]);
        cpxBox *outer = boxAt(tree, inner->seat);
        if (box.left == outer->left && box.bottom == outer->bottom && box.right == outer->right &&
            box.top == outer->top)
            return;
        *outer = box;
    }
}

static float distance(cpxBox a, cpxBox b) {
    const float x = a.left + a.right - b.left - b.right, y = a.bottom + a.top - b.bottom - b.top;
    return greater(x, -x) + greater(y, -y);
}

/// The seat of the leaf to pair `box` with. `coins` settles ties, so that equal boxes spread
/// evenly.
static int32_t findSibling(const cpxTree *tree, cpxBox box, uint32_t coins) {
    int32_t seat = 0;
    for (int32_t child = childAt(tree, 0); child >= 0; child = childAt(tree, seat), coins >>= 1) {
        const cpxBox *boxes = tree->nodes.items[child].boxes;
        float first = girth(merged(boxes[0], box)) - girth(boxes[0]);
        float second = girth(merged(boxes[1], box)) - girth(boxes[1]);
        if (first == second) {
            first = distance(boxes[0], box) + girth(boxes[0]);
            second = distance(boxes[1], box) + girth(boxes[1]);
        }
        seat = 2 * child + (first == second ? (int32_t)(coins & 1) : second < first);
    }
    return seat;
}

void cpxTreeInsert(cpxTree *tree, uint32_t leaf, cpxBox box) {
    if (tree->leafCount++ == 0) {
        seatChild(tree, 0, ~(int32_t)leaf, box);
        return;
    }
    const int32_t seat = findSibling(tree, box, leaf);
    const int32_t node = tree->freeNode ? tree->freeNode : (int32_t)tree->nodes.count++;
    if (tree->freeNode) tree->freeNode = tree->nodes.items[node].seat;
    const cpxBox siblingBox = *boxAt(tree, seat);
    seatChild(tree, 2 * node, childAt(tree, seat), siblingBox);
    seatChild(tree, 2 * node + 1, ~(int32_t)leaf, box);
    seatChild(tree, seat, node, merged(siblingBox, box));
    refit(tree, seat >> 1, true);
}

void cpxTreeRemove(cpxTree *tree, uint32_t leaf) {
    if (--tree->leafCount == 0) return;
    const int32_t seat = tree->seats.items[leaf];
    const int32_t node = seat >> 1, above = tree->nodes.items[node].seat;
    seatChild(tree, above, childAt(tree, seat ^ 1), *boxAt(tree, seat ^ 1));
    tree->nodes.items[node].seat = tree->freeNode;
    tree->freeNode = node;
    refit(tree, above >> 1, false);
}

size_t cpxTreeFind(cpxTree *tree, cpxBox box, uint32_t *found) {
    if (!tree->leafCount || !cpxBoxesMeet(box, *boxAt(tree, 0))) return 0;
    int32_t *queue = tree->queue.items;
    queue[0] = childAt(tree, 0);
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
