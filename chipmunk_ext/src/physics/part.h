// Parts: a body with one segment shape, which a belt places itself instead of integrating.
#ifndef CPX_PART_H
#define CPX_PART_H

#include <chipmunk_ext/types.h>

/// The belt's own record of a part. It shares the body's block, so it needs no user data slot.
typedef struct cpxPart cpxPart;

typedef struct cpxPlacement {
    cpVect position, rotation, velocity;
    cpFloat angle, spin;
    cpFloat from, to; ///< The shape's extent along the body's x axis.
    cpShapeFilter filter;
} cpxPlacement;

/// The shape of a new kinematic body, with a zeroed record of `size` bytes. NULL if memory ran out.
cpShape *cpxPartNew(size_t size, cpBodyPositionFunc move, cpFloat radius);

/// Frees a part that the world never took. NULL is ignored.
void cpxPartFree(cpShape *shape);

cpxPart *cpxPartOfBody(cpBody *body);

/// The record of the part made with `move` that `shape` is attached to, or NULL.
cpxPart *cpxPartOfShape(const cpShape *shape, cpBodyPositionFunc move);

/// Wakes nothing, and leaves the shape's cached data as it was.
void cpxPartPlace(cpShape *shape, const cpxPlacement *placement);

#endif
