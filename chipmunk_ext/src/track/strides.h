// Drawing between frames: each awake body's stride through the last one.
#ifndef CPX_TRACK_STRIDES_H
#define CPX_TRACK_STRIDES_H

#include "../base/array.h"
#include "tracker.h"

/// A body's pose before the last frame, and the move that its velocity promised over all of that
/// frame's steps of physics.
typedef struct cpxStride {
    const cpBody *body;
    cpVect position, move;
    cpFloat angle, turn, seconds;
} cpxStride;

typedef CPX_ARRAY(cpxStride) cpxStrides;

/// Adds to the awake bodies' strides just before the physics runs for `dt`, after a scan.
void cpxNoteStrides(cpxTracker *tracker, cpFloat dt);

/// A frame has begun. Strides outlast a restore, for a seek that comes back to their frame.
void cpxForgetStrides(cpxTracker *tracker);

/// Where `body` was `share` of a frame before now, if that frame was for drawing.
cpxPose cpxPoseBefore(const cpxTracker *tracker, const cpBody *body, cpFloat share);

/// Where its velocity takes it in `seconds`.
cpxPose cpxPoseAfter(const cpBody *body, cpFloat seconds);

#endif
