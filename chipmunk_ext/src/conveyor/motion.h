// Where a belt's segments and cleats are in the present frame.
#ifndef CPX_MOTION_H
#define CPX_MOTION_H

#include "belt.h"

/// Distances along a run. A run's spans meet exactly and cover it; an empty one waits its turn.
typedef struct cpxSpan {
    double from, to;
    double front; ///< Where the body is: `to`, but for the clipping.
} cpxSpan;

cpxSpan cpxSegmentSpan(const cpxPart *segment);

/// Sets a part's pose, velocity, extent and filter. It is every part's position function.
void cpxMovePart(cpBody *body, cpFloat dt);

static inline cpxPart *cpxFindPart(const cpShape *shape) {
    cpxPart *part = cpxPartOfShape(shape, cpxMovePart);
    return part && part->shape == shape ? part : NULL;
}

#endif
