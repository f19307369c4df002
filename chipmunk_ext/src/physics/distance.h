// How far apart two shapes are, or how deep in each other, in poses that they need not have.
#ifndef CPX_PHYSICS_DISTANCE_H
#define CPX_PHYSICS_DISTANCE_H

#include "private.h"

/// A point, a segment or a convex polygon, swollen by a radius and placed in the world.
typedef struct cpxHull {
    const struct cpSplittingPlane *polygon; ///< Its corners and normals, unless they are in `ends`.
    struct cpSplittingPlane ends[2];
    int count;
    cpFloat radius;
    cpVect origin, heading;
} cpxHull;

typedef struct cpxSeparation {
    cpFloat distance; ///< Negative if they overlap.
    cpVect normal;    ///< The way that takes the first hull from the second.
} cpxSeparation;

/// Where its body is. It points into a polygon's vertices, so it must not outlast a call of the
/// game's code.
cpxHull cpxHullOf(const cpShape *shape);
cpxHull cpxHullOfSegment(cpVect a, cpVect b, cpFloat radius);

static inline cpxHull cpxPlaceHull(cpxHull hull, cpTransform transform) {
    hull.origin = cpv(transform.tx, transform.ty);
    hull.heading = cpv(transform.a, transform.b);
    return hull;
}

/// How far the hull reaches along a unit vector.
cpFloat cpxHullExtent(const cpxHull *hull, cpVect direction);

cpxSeparation cpxSeparate(const cpxHull *a, const cpxHull *b);

/// Two radii of a shape, from its own geometry and not from its cache, which may be stale.
typedef struct cpxRadii {
    cpFloat inner; ///< Of the largest circle about its centroid that fits in it.
    cpFloat arm;   ///< From its body's centre of gravity to its farthest corner, before rounding.
} cpxRadii;

cpxRadii cpxRadiiOf(const cpShape *shape);

#endif
