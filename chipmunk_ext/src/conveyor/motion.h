// Where a belt's segments and cleats are in the present frame.
#ifndef CPX_MOTION_H
#define CPX_MOTION_H

#include "belt.h"

/// Sets a part's pose, velocity, extent and filter. It is every part's position function.
void cpxMovePart(cpBody *body, cpFloat dt);

static inline cpxPart *cpxFindPart(const cpShape *shape) {
    cpxPart *part = cpxPartOfShape(shape, cpxMovePart);
    return part && part->shape == shape ? part : NULL;
}

#endif
