// What continuous collision works with in a step. None of it outlasts the step.
#ifndef CPX_PHYSICS_CONTINUOUS_H
#define CPX_PHYSICS_CONTINUOUS_H

#include "../base/sort.h"
#include "distance.h"

/// A body's move in this step, from where its centre of gravity and its angle were.
typedef struct cpxSweep {
    cpBody *body;
    cpVect from, move;
    cpFloat angle, turn; ///< The turn is noted last, just before the sweep.
    bool isSunk;         ///< It began the step deep in something immovable.
} cpxSweep;

typedef struct cpxCast cpxCast;

typedef struct cpxContinuous {
    CPX_ARRAY(cpxSweep) sweeps;     ///< The dynamic bodies to sweep.
    CPX_ARRAY(cpBody *) kinematics; ///< All that are awake.
    CPX_ARRAY(uint32_t) widened;    ///< The proxies of their fast shapes.
    CPX_ARRAY(cpxCast) casts;       ///< One sweep's.
    cpxKeyedArray sweepOrder, castOrder;
} cpxContinuous;

/// Whether some corner of the shape moves by three quarters of its inner radius. Less takes it
/// through nothing, unless it is sunk by the other quarter.
bool cpxIsShapeFast(const cpShape *shape, cpVect move, cpFloat turn);

/// True of most shapes that are slow, and quick to see. A convex shape reaches under 3 radii of
/// gyration from its centroid, and its inner radius is over its area divided by 8 of them.
CPX_INLINE bool cpxIsPlainlySlow(const cpShape *shape, cpVect move, cpFloat turn) {
    const struct cpShapeMassInfo *mass = &shape->massInfo;
    const cpVect offset = cpvsub(mass->cog, shape->body->cog);
    // Not cpfabs, which is a branch, and the way that a body turns cannot be predicted.
    const cpFloat angle = (cpFloat)fabs(turn);
    cpFloat room = -angle * ((cpFloat)fabs(offset.x) + (cpFloat)fabs(offset.y));
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        room += ((const cpCircleShape *)shape)->r * 0.75F;
    } else if (shape->klass->type == CP_POLY_SHAPE) {
        const cpFloat gyration = cpfsqrt((cpFloat)fabs(mass->i)) + ((const cpPolyShape *)shape)->r;
        room += mass->area * (0.75F / 8) / gyration - angle * 3 * gyration;
    }
    return room > 0 && cpvlengthsq(move) < room * room;
}

CPX_INLINE bool cpxIsFast(const cpBody *body, cpVect move, cpFloat turn) {
    for (const cpShape *shape = body->shapeList; shape; shape = shape->next) {
        if (!cpxIsPlainlySlow(shape, move, turn) && cpxIsShapeFast(shape, move, turn)) return true;
    }
    return false;
}

void cpxContinuousFree(cpxContinuous *continuous);

#endif
