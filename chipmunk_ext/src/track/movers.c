// The awake bodies, and how large they are.
#include "frame_layout.h"

#include <chipmunk_ext/portable.h>

void cpxEachAwakeBody(const cpxTracker *tracker, cpSpaceBodyIteratorFunc func, void *data) {
    const cpArray *awake = tracker->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) func(awake->arr[i], data);
}

/// A line or a sliver counts by its length, and a point not at all.
static double thicknessOf(const cpShape *shape) {
    const double length = cpfmax(shape->bb.r - shape->bb.l, shape->bb.t - shape->bb.b);
    if (!(length > 0)) return INFINITY;
    const double thickness = shape->massInfo.area / length;
    return thickness > length / 32 ? thickness : length / 32;
}

cpxScale cpxMeasureMovers(const cpxTracker *tracker) {
    const cpArray *awake = tracker->space->dynamicBodies;
    double thinnest = INFINITY, farthest = 0;
    for (int i = 0; i < awake->num; i++) {
        const cpBody *body = awake->arr[i];
        double thickness = thinnest;
        for (const cpShape *shape = body->shapeList; shape; shape = shape->next) {
            const double own = thicknessOf(shape);
            if (own < thickness) thickness = own;
        }
        // A belt's parts are not in the frames.
        if (thickness < thinnest && !cpxTrackerFind(tracker, body)->isPart) thinnest = thickness;
        if (cpvlengthsq(body->cog) > farthest) farthest = cpvlengthsq(body->cog);
    }
    return (cpxScale){thinnest, cpxSqrt(farthest)};
}
