// Trails: a body's recent poses as part of the world, to recall it along, to shoot at, or to haunt.
#ifndef CHIPMUNK_EXT_TRAIL_H
#define CHIPMUNK_EXT_TRAIL_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// Trails, recalls and ghosts rewind, are saved and count in the hash, so play may depend on them.
// Each ends when its body leaves the space. All but cpxHistoryStartGhost are legal in any callback.

/// Keeps the last `frames` poses of `body` exactly, with or without a history: one from the end of
/// each step, and between steps the present one. A new length keeps the newest, and 0 ends the
/// trail. CPX_ERROR_RANGE above 1,000,000.
CPX_EXPORT cpxStatus cpxWorldSetTrail(cpxWorld *world, cpBody *body, cpxFrame frames);

/// Where `body` was `ago` frames before the last finished one; a fraction lies between two.
/// CPX_ERROR_RANGE past the trail's end, and CPX_ERROR_STATE if it has no trail.
CPX_EXPORT cpxStatus cpxWorldGetTrailPose(const cpxWorld *world, const cpBody *body, double ago,
                                          cpxPose *pose);

/// cpSpaceSegmentQueryFirst, with each body that has a trail where it was `ago` frames back, or at
/// its oldest pose: a shot as a lagging player saw it. Nothing moves or wakes. `info` may be NULL.
CPX_EXPORT cpShape *cpxWorldSegmentQueryPast(cpxWorld *world, double ago, cpVect start, cpVect end,
                                             cpFloat radius, cpShapeFilter filter,
                                             cpSegmentQueryInfo *info);

/// From the next step a dynamic body retraces its trail, `speed` frames a step, using it up, while
/// the world goes on. It is weightless and pulled by at most `maxForce`, which may be INFINITY, so
/// it carries riders and waits at a wall. Speed 0 holds it, and its time scale slows it. The
/// trail's end, or a `maxForce` of 0, lets it go at rest. CPX_ERROR_STATE if it has no trail.
CPX_EXPORT cpxStatus cpxWorldRecallBody(cpxWorld *world, cpBody *body, double speed,
                                        cpFloat maxForce);
CPX_EXPORT cpBool cpxWorldIsBodyRecalled(const cpxWorld *world, const cpBody *body);

/// Kinematic `ghost` jumps to where `body` was in the history's frame `first`, follows it a frame a
/// step to `last` as by cpxWorldMoveBody, and rests. The poses are copied now, so call it when a
/// rewind ends, before the next step cuts them off. A second call replaces the first. It fails as
/// cpxHistoryGetPose does for any of those frames. Not legal in a callback or a session.
CPX_EXPORT cpxStatus cpxHistoryStartGhost(cpxHistory *history, cpBody *ghost, const cpBody *body,
                                          cpxFrame first, cpxFrame last);

#ifdef __cplusplus
}
#endif

#endif
