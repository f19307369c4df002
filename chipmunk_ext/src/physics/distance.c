// The distance between two hulls: by separating axes where their cores overlap, and else between
// the nearest corner and edge.
#include "distance.h"

typedef struct cpSplittingPlane Face;

static const Face *facesOf(const cpxHull *hull) {
    return hull->polygon ? hull->polygon : hull->ends;
}

cpxHull cpxHullOfSegment(cpVect a, cpVect b, cpFloat radius) {
    const cpVect normal = cpvperp(cpvnormalize(cpvsub(b, a)));
    return (cpxHull){NULL, {{a, normal}, {b, cpvneg(normal)}}, 2, radius, cpvzero, {1, 0}};
}

cpxHull cpxHullOf(const cpShape *shape) {
    cpxHull hull = {.polygon = NULL};
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        hull.ends[0].v0 = circle->c;
        hull.count = 1;
        hull.radius = circle->r;
    } else if (shape->klass->type == CP_SEGMENT_SHAPE) {
        const cpSegmentShape *line = (const cpSegmentShape *)shape;
        hull.ends[0] = (Face){line->a, line->n};
        hull.ends[1] = (Face){line->b, cpvneg(line->n)};
        hull.count = 2;
        hull.radius = line->r;
    } else {
        const cpPolyShape *polygon = (const cpPolyShape *)shape;
        hull.polygon = polygon->planes + polygon->count;
        hull.count = polygon->count;
        hull.radius = polygon->r;
    }
    return cpxPlaceHull(hull, shape->body->transform);
}

static cpVect cornerOf(const cpxHull *hull, int index) {
    return cpvadd(hull->origin, cpvrotate(facesOf(hull)[index].v0, hull->heading));
}

static cpFloat coreExtent(const cpxHull *hull, cpVect direction) {
    const Face *faces = facesOf(hull);
    const cpVect local = cpvunrotate(direction, hull->heading);
    cpFloat most = cpvdot(faces[0].v0, local);
    for (int i = 1; i < hull->count; i++) most = cpfmax(most, cpvdot(faces[i].v0, local));
    return most + cpvdot(hull->origin, direction);
}

cpFloat cpxHullExtent(const cpxHull *hull, cpVect direction) {
    return coreExtent(hull, direction) + hull->radius;
}

/// Widens `gap` to the widest beyond a face of `hull`. `sign` is -1 if that is the first hull.
static void tryFaces(const cpxHull *hull, const cpxHull *other, cpFloat sign, cpxSeparation *gap) {
    for (int i = 0; i < hull->count; i++) {
        const cpVect normal = cpvrotate(facesOf(hull)[i].n, hull->heading);
        if (cpveql(normal, cpvzero)) continue;
        const cpFloat width = -coreExtent(other, cpvneg(normal)) - coreExtent(hull, normal);
        if (width > gap->distance) *gap = (cpxSeparation){width, cpvmult(normal, sign)};
    }
}

/// Shortens `way` to the shortest from an edge of `hull` to a corner of `other`, times `sign`.
static void tryEdges(const cpxHull *hull, const cpxHull *other, cpFloat sign, cpVect *way) {
    cpVect start = cornerOf(hull, hull->count - 1);
    for (int i = 0; i < (hull->count > 2 ? hull->count : 1); i++) {
        const cpVect end = cornerOf(hull, i), along = cpvsub(end, start);
        const cpFloat inverse = 1 / (cpvlengthsq(along) + CPFLOAT_MIN);
        for (int k = 0; k < other->count; k++) {
            const cpVect offset = cpvsub(cornerOf(other, k), start);
            const cpVect apart =
                cpvsub(offset, cpvmult(along, cpfclamp01(cpvdot(offset, along) * inverse)));
            if (cpvlengthsq(apart) < cpvlengthsq(*way)) *way = cpvmult(apart, sign);
        }
        start = end;
    }
}

cpxSeparation cpxSeparate(const cpxHull *a, const cpxHull *b) {
    const cpFloat none = -(cpFloat)INFINITY, radii = a->radius + b->radius;
    cpxSeparation cores = {none, {1, 0}};
    tryFaces(b, a, 1, &cores);
    tryFaces(a, b, -1, &cores);
    if (cores.distance >= 0 || cores.distance == none) {
        cpVect way = {(cpFloat)INFINITY, 0};
        tryEdges(b, a, 1, &way);
        if (a->count > 1) tryEdges(a, b, -1, &way);
        // Between two corners no face gives the way. Rounding alone must not pass for that.
        const cpFloat length = cpvlength(way);
        if (length > 0 && length > cores.distance * 1.0001F + radii * 1e-6F)
            cores.normal = cpvmult(way, 1 / length);
        cores.distance = length;
    }
    cores.distance -= radii;
    return cores;
}

cpxRadii cpxRadiiOf(const cpShape *shape) {
    const cpVect cog = shape->body->cog;
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        return (cpxRadii){circle->r, cpvdist(circle->c, cog)};
    }
    if (shape->klass->type == CP_SEGMENT_SHAPE) {
        const cpSegmentShape *line = (const cpSegmentShape *)shape;
        return (cpxRadii){line->r,
                          cpfsqrt(cpfmax(cpvdistsq(line->a, cog), cpvdistsq(line->b, cog)))};
    }
    const cpPolyShape *polygon = (const cpPolyShape *)shape;
    const struct cpSplittingPlane *faces = polygon->planes + polygon->count;
    cpFloat nearest = (cpFloat)INFINITY, farthest = 0;
    for (int i = 0; i < polygon->count; i++) {
        const cpFloat distance = cpvdot(faces[i].n, cpvsub(faces[i].v0, shape->massInfo.cog));
        // A repeated vertex has a face with no normal.
        if (distance != 0) nearest = cpfmin(nearest, distance);
        farthest = cpfmax(farthest, cpvdistsq(faces[i].v0, cog));
    }
    const bool hasInside = nearest > 0 && nearest < (cpFloat)INFINITY;
    return (cpxRadii){(hasInside ? nearest : 0) + polygon->r, cpfsqrt(farthest)};
}
