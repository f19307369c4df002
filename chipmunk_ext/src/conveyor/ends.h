// Finding the belts that share an end, by a grid of where each belt's two ends are in the world.
#ifndef CPX_ENDS_H
#define CPX_ENDS_H

#include "belts.h"

typedef struct cpxEnd cpxEnd;
struct cpxEnd {
    const cpxConveyor *belt; ///< NULL unless it is in the grid.
    cpVect point;
    cpVect inward;     ///< The direction from it along its belt.
    cpFloat tolerance; ///< How far from it another end may be.
    uint64_t cell;
    cpxEnd *next; ///< In the same cell.
};

/// Enters the belt's ends as its applied pose and its path have them. A loop has none.
void cpxEndsEnter(cpxConveyor *belt);
void cpxEndsWithdraw(cpxConveyor *belt);

typedef struct cpxEndSearch {
    const cpxEnd *own, *next;
    uint64_t cells[4];
    int cellCount;
} cpxEndSearch;

cpxEndSearch cpxSearchEnds(const cpxEnd *own);

/// The next other end at that point whose belt meets shapes with `filter`, or NULL. Their
/// order does not rewind, so nothing may depend on it.
const cpxEnd *cpxNextEnd(cpxEndSearch *search, cpShapeFilter filter);

static inline bool cpxFiltersMeet(cpShapeFilter a, cpShapeFilter b) {
    return (a.group == CP_NO_GROUP || a.group != b.group) && (a.categories & b.mask) &&
           (b.categories & a.mask);
}

#endif
