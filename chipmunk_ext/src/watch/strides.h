// Drawing between frames: each awake body's stride through the last one.
#ifndef CPX_STRIDES_H
#define CPX_STRIDES_H

#include "../base/array.h"
#include "watch.h"

/// A body's pose before the last step, and the move that its velocity promised.
typedef struct cpxStride {
    const cpBody *body;
    cpVect position, move;
    cpFloat angle, turn;
} cpxStride;

typedef CPX_ARRAY(cpxStride) cpxStrides;

/// Notes the awake bodies just before the physics runs for `dt`, after a census.
void cpxNoteStrides(cpxWatch *watch, cpFloat dt);

/// A frame that is not for drawing has begun, or a restore has.
void cpxForgetStrides(cpxWatch *watch);
void cpxFreeStrides(cpxStrides *strides);

/// Where `body` was `share` of a step before now, if the last step was for drawing.
cpxPose cpxPoseBefore(const cpxWatch *watch, const cpBody *body, cpFloat share);

/// Where its velocity takes it in `seconds`.
cpxPose cpxPoseAfter(const cpBody *body, cpFloat seconds);

#endif
