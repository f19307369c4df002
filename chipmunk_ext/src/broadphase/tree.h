// A bounding-volume tree over numbered leaves. Its shape depends on its past, so nothing that a
// game can see may depend on the order in which it finds things.
#ifndef CPX_TREE_H
#define CPX_TREE_H

#include "../base/array.h"

typedef struct cpxBox {
    float left, bottom, right, top;
} cpxBox;

/// A node holds both children's boxes, so that one fetch tests two. Each child's place is a seat,
/// numbered 2 * node + side. Node 0 is there only to seat the root.
typedef struct cpxNode {
    cpxBox boxes[2];
    int32_t children[2]; ///< A node, or ~leaf.
    int32_t seat;        ///< Its own; for a free node, the next free one.
} cpxNode;

typedef struct cpxTree {
    CPX_ARRAY(cpxNode) nodes;
    CPX_ARRAY(int32_t) seats; ///< By leaf.
    CPX_ARRAY(int32_t) queue;
    int32_t freeNode;
    size_t leafCount;
} cpxTree;

/// 0 or 1, so that several tests can be joined without a branch.
static inline int cpxBoxesMeet(cpxBox a, cpxBox b) {
    return (a.left <= b.right) & (b.left <= a.right) & (a.bottom <= b.top) & (b.bottom <= a.top);
}

/// Makes room for leaves numbered below `leaves`; nothing else here allocates.
bool cpxTreeReserve(cpxTree *tree, size_t leaves);
void cpxTreeFree(cpxTree *tree);

/// The box must be finite.
void cpxTreeInsert(cpxTree *tree, uint32_t leaf, cpxBox box);
void cpxTreeRemove(cpxTree *tree, uint32_t leaf);

/// Writes the leaves that meet `box` to `found`, which has room for all and one more.
size_t cpxTreeFind(cpxTree *tree, cpxBox box, uint32_t *found);

#endif
