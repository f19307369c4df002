// Drawing between frames: each awake body's stride through the last one.
#ifndef CPX_TRACK_STRIDES_H
#define CPX_TRACK_STRIDES_H

#include "../base/array.h"
#include "frame.h"

/// A body's pose before the last frame, and the move that its velocity promised over all of that
/// frame's steps of physics.
typedef struct cpxStride {
    const cpBody *body;
    cpVect position, move;
    cpFloat angle, turn, seconds;
    cpxPose whole; ///< While winding, the move and the turn that it made, even by a teleport.
} cpxStride;

typedef CPX_ARRAY(cpxStride) cpxStrides;

/// Adds to the awake bodies' strides just before the physics runs for `dt`, after a scan.
void cpxNoteStrides(cpxTracker *tracker, cpFloat dt);

/// Replaces the strides with those from `movers`, the bodies of the frame before, which this uses
/// up. The present frame had `steps` fixed steps of physics. With `followsOn`, the old strides are
/// of a neighbouring frame.
void cpxStrideFromMovers(cpxTracker *tracker, cpxMovers *movers, cpFloat steps, bool followsOn);

/// Says that such a stride was no teleport, for the body with this id.
void cpxTrustStride(cpxTracker *tracker, uint64_t id);

/// The move and the turn that are drawn for such a stride: none for a teleport.
cpxPose cpxSmoothStride(const cpxTracker *tracker, const cpBody *body);

/// A frame has begun. Strides outlast a restore, for a seek that comes back to their frame.
void cpxForgetStrides(cpxTracker *tracker);

/// Where `body` was `share` of a frame before now, if that frame was for drawing.
cpxPose cpxPoseBefore(const cpxTracker *tracker, const cpBody *body, cpFloat share);

#endif
