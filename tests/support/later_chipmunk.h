// Upstream's commits after 7.0.3, and Munk2D, abort when a shape is added before its body, and have
// another fingerprint.
#ifndef TESTS_LATER_CHIPMUNK_H
#define TESTS_LATER_CHIPMUNK_H

#include <chipmunk/chipmunk.h>
#include <stdbool.h>

/// Upstream's version number has not changed. But 7.0.3 puts a circle's contact with a rounded box
/// inside the box, and the later ones do not.
static inline bool isLaterChipmunk(void) {
    cpShape *circle = cpCircleShapeNew(NULL, 2, cpv(0, 3)), *box = cpBoxShapeNew(NULL, 2, 2, 1);
    cpShapeUpdate(circle, cpTransformIdentity);
    cpShapeUpdate(box, cpTransformIdentity);
    const bool isOnSurface = cpShapesCollide(circle, box).points[0].pointB.y > 1;
    cpShapeFree(circle);
    cpShapeFree(box);
    return isOnSurface;
}

#endif
