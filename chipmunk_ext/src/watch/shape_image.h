// A shape's image, which leaves out whatever cpShapeCacheBB rebuilds.
#ifndef CPX_SHAPE_IMAGE_H
#define CPX_SHAPE_IMAGE_H

#include "internal.h"

enum {
    CPX_MASS_BYTES = CPX_SPAN(cpShape, body, bb),
    CPX_SURFACE_BYTES = sizeof(cpShape) - offsetof(cpShape, sensor),
    CPX_FILTER_AT = CPX_SPAN(cpShape, sensor, filter),
    CPX_LINKS_AT = CPX_SPAN(cpShape, sensor, next),
    CPX_AXIS_BYTES = CPX_SPAN(cpSegmentShape, a, ta),
    CPX_ENDS_BYTES = CPX_SPAN(cpSegmentShape, r, b_tangent) + sizeof(cpVect)
};

typedef struct cpxShapeCommon {
    uint8_t mass[CPX_MASS_BYTES];       ///< From `body` on.
    uint8_t surface[CPX_SURFACE_BYTES]; ///< From `sensor` on.
} cpxShapeCommon;

typedef struct cpxShapeImage {
    cpxShapeCommon common;
    union {
        struct {
            cpVect centre;
            cpFloat radius;
        } circle;
        struct {
            uint8_t axis[CPX_AXIS_BYTES], ends[CPX_ENDS_BYTES];
        } segment;
        struct {
            cpFloat radius, count; ///< Its local planes follow.
        } poly;
    } as;
} cpxShapeImage;

enum { CPX_PLANES_AT = (offsetof(cpxShapeImage, as) + 2 * sizeof(cpFloat) + 7) / 8 * 8 };

static inline size_t cpxPlaneBytes(int count) {
    return (size_t)count * sizeof(struct cpSplittingPlane);
}

static inline uint64_t cpxGeometryDiffers(const cpShape *shape, const cpxShapeImage *image) {
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        return CPX_DIFFER(circle->c, image->as.circle.centre) |
               CPX_DIFFER(circle->r, image->as.circle.radius);
    }
    if (shape->klass->type == CP_SEGMENT_SHAPE) {
        const cpSegmentShape *segment = (const cpSegmentShape *)shape;
        return CPX_DIFFER(image->as.segment.axis, segment->a) |
               CPX_DIFFER(image->as.segment.ends, segment->r);
    }
    const cpPolyShape *poly = (const cpPolyShape *)shape;
    return CPX_DIFFER(poly->r, image->as.poly.radius) ||
           (cpFloat)poly->count != image->as.poly.count ||
           memcmp(poly->planes + poly->count, (const uint8_t *)image + CPX_PLANES_AT,
                  cpxPlaneBytes(poly->count)) != 0;
}

static inline uint64_t cpxShapeDiffers(const cpShape *shape, const cpxShapeImage *image) {
    return CPX_DIFFER(image->common.mass, shape->body) |
           CPX_DIFFER(image->common.surface, shape->sensor) | cpxGeometryDiffers(shape, image);
}

/// Takes over watching a static shape that matches its image. False if memory ran out.
bool cpxFileStatic(cpxTracked *shape);

#endif
