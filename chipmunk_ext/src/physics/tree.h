// A bounding-volume tree over numbered leaves. Its shape depends on its past, so nothing that a
// game can see may depend on the order in which it finds things.
#ifndef CPX_PHYSICS_TREE_H
#define CPX_PHYSICS_TREE_H

#include "../base/array.h"

#include <chipmunk/chipmunk.h>

/// A tree has two roots, so that a search can pass by all of the belts' parts.
typedef enum cpxLayer { CPX_LAYER_PLAIN, CPX_LAYER_PARTS, CPX_LAYER_COUNT } cpxLayer;

/// A node holds both children's boxes, so that one fetch tests two. Each child's place is a slot,
/// numbered 2 * node + side. Node 0 is there only to hold the roots.
typedef struct cpxNode {
    cpBB boxes[2];
    int32_t children[2]; ///< A node, or ~leaf.
    int32_t slot;        ///< Its own; for a free node, the next free one.
    float smallest;      ///< The half perimeter of the smallest leaf below it.
} cpxNode;

typedef struct cpxTree {
    CPX_ARRAY(cpxNode) nodes;
    CPX_ARRAY(int32_t) slots; ///< By leaf.
    CPX_ARRAY(int32_t) queue;
    int32_t freeNode;
    size_t leafCounts[CPX_LAYER_COUNT];
} cpxTree;

/// Makes room for leaves numbered below `leaves`; nothing else here allocates.
bool cpxTreeReserve(cpxTree *tree, size_t leaves);
void cpxTreeFree(cpxTree *tree);

/// The box must be finite.
void cpxTreeInsert(cpxTree *tree, cpxLayer layer, uint32_t leaf, cpBB box);
void cpxTreeRemove(cpxTree *tree, cpxLayer layer, uint32_t leaf);

/// Gives a leaf a new box. It is quicker than removing and inserting it, if that is near the old.
void cpxTreeMove(cpxTree *tree, cpxLayer layer, uint32_t leaf, cpBB box);

/// Writes the leaves that meet `box` to `found`, which has room for all and one more.
size_t cpxTreeFind(cpxTree *tree, cpxLayer layer, cpBB box, uint32_t *found);

#endif
