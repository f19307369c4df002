// A zone's geometry is taken on its body, as a shape's cache is stale once the game moves it.
#include "zones.h"

#include "private.h"

static cpFloat distanceToSegment(cpVect point, cpVect a, cpVect b) {
    return cpvdist(point, cpveql(a, b) ? a : cpClosetPointOnSegment(point, a, b));
}

/// Chipmunk keeps a polygon's own planes after those that it has cached.
static const struct cpSplittingPlane *planesOf(const cpPolyShape *polygon) {
    return polygon->planes + polygon->count;
}

static cpFloat depthInPolygon(const cpPolyShape *polygon, cpVect point) {
    const struct cpSplittingPlane *planes = planesOf(polygon);
    cpFloat outside = (cpFloat)-INFINITY;
    for (int i = 0; i < polygon->count; i++)
        outside = cpfmax(outside, cpvdot(planes[i].n, cpvsub(point, planes[i].v0)));
    if (polygon->count > 2 && (outside <= 0 || outside > polygon->r)) return polygon->r - outside;
    // In the rounded rim, a corner may be the nearest point.
    outside = (cpFloat)INFINITY;
    for (int i = 0, last = polygon->count - 1; i < polygon->count; last = i++)
        outside = cpfmin(outside, distanceToSegment(point, planes[last].v0, planes[i].v0));
    return polygon->r - outside;
}

/// Below 0 outside the shape.
static cpFloat depthIn(const cpShape *shape, cpVect worldPoint) {
    const cpTransform *to = &shape->body->transform;
    const cpVect point = cpvunrotate(cpvsub(worldPoint, cpv(to->tx, to->ty)), cpv(to->a, to->b));
    if (shape->klass->type == CP_POLY_SHAPE)
        return depthInPolygon((const cpPolyShape *)shape, point);
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        return circle->r - cpvdist(point, circle->c);
    }
    const cpSegmentShape *segment = (const cpSegmentShape *)shape;
    return segment->r - distanceToSegment(point, segment->a, segment->b);
}

// A zone's two boxes only save work, so no rounding may make them disagree with depthIn.

/// Not infinite, so that the tree can take its perimeter.
static const cpBB everywhere = {-1e30F, -1e30F, 1e30F, 1e30F};
static const cpBB noArea = {1, 1, -1, -1};

static cpFloat marginOf(cpBB box) {
    return (cpfabs(box.l) + cpfabs(box.b) + cpfabs(box.r) + cpfabs(box.t)) / 65536;
}

static cpBB widened(cpBB box, cpFloat by) {
    return cpBBNew(box.l - by, box.b - by, box.r + by, box.t + by);
}

static cpBB boundsOf(const cpShape *shape) {
    const cpCircleShape *circle = (const cpCircleShape *)shape;
    const cpSegmentShape *segment = (const cpSegmentShape *)shape;
    const cpPolyShape *polygon = (const cpPolyShape *)shape;
    cpBB box;
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        box = cpBBNewForCircle(circle->c, circle->r);
    } else if (shape->klass->type == CP_SEGMENT_SHAPE) {
        box = cpBBMerge(cpBBNewForCircle(segment->a, segment->r),
                        cpBBNewForCircle(segment->b, segment->r));
    } else {
        box = cpBBNewForCircle(planesOf(polygon)[0].v0, polygon->r);
        for (int i = 1; i < polygon->count; i++)
            box = cpBBMerge(box, cpBBNewForCircle(planesOf(polygon)[i].v0, polygon->r));
    }
    box = cpTransformbBB(shape->body->transform, box);
    const cpFloat margin = marginOf(box);
    return isfinite(margin) ? widened(box, margin) : everywhere;
}

/// What is past the edge is convex, so it holds any box whose corners it holds. The first try fits
/// an upright box, and the second a circle.
static cpBB coreOf(const cpxZone *zone) {
    const cpFloat margin = marginOf(zone->bounds), depth = (cpFloat)zone->edge + margin;
    const cpBB inner = widened(zone->bounds, -depth - 2 * margin);
    const cpFloat shares[] = {0.5F, 0.35F};
    for (int i = 0; i < 2; i++) {
        const cpBB box = cpBBNewForExtents(cpBBCenter(inner), (inner.r - inner.l) * shares[i],
                                           (inner.t - inner.b) * shares[i]);
        if (depthIn(zone->shape, cpv(box.l, box.b)) > depth &&
            depthIn(zone->shape, cpv(box.r, box.t)) > depth &&
            depthIn(zone->shape, cpv(box.l, box.t)) > depth &&
            depthIn(zone->shape, cpv(box.r, box.b)) > depth)
            return box;
    }
    return noArea;
}

static double product(double scale, double factor) {
    if (scale == 0 || factor == 0) return 0;
    return scale * factor > CPX_LEAST_SCALE ? scale * factor : CPX_LEAST_SCALE;
}

double cpxApplyZone(const cpxZone *zone, const cpBody *body, double scale) {
    const double depth = body == zone->shape->body ? -1 : depthIn(zone->shape, body->p);
    if (!(depth > 0)) return scale;
    return product(scale, depth >= zone->edge ? zone->scale
                                              : 1 + (zone->scale - 1) * (depth / zone->edge));
}

/// False if memory ran out.
static bool updateIndex(const cpxZones *zones, cpxZoneIndex *index) {
    if (!cpxTreeReserve(&index->tree, zones->count) || !CPX_RESERVE(index->leaves, zones->count) ||
        !CPX_RESERVE(index->found, zones->count + 1))
        return false;
    while (index->leaves.count > zones->count)
        cpxTreeRemove(&index->tree, CPX_LAYER_PLAIN, (uint32_t)--index->leaves.count);
    for (uint32_t i = 0; i < zones->count; i++) {
        const cpBB box = zones->items[i].bounds;
        if (i == index->leaves.count) {
            cpxTreeInsert(&index->tree, CPX_LAYER_PLAIN, i, box);
            CPX_APPEND(index->leaves, box);
        } else if (!cpBBContainsBB(index->leaves.items[i], box) ||
                   !cpBBContainsBB(box, index->leaves.items[i])) {
            cpxTreeMove(&index->tree, CPX_LAYER_PLAIN, i, box);
            index->leaves.items[i] = box;
        }
    }
    return true;
}

void cpxPlaceZones(cpxZones *zones, cpxZoneIndex *index) {
    enum { FEW_ZONES = 8 };
    const bool areFew = zones->count <= FEW_ZONES;
    for (size_t i = 0; i < zones->count; i++) {
        cpxZone *zone = &zones->items[i];
        zone->bounds = boundsOf(zone->shape);
        // Each of many zones has too few bodies to repay the search for its core.
        zone->core = areFew ? coreOf(zone) : noArea;
    }
    index->isUsed = !areFew && updateIndex(zones, index);
}

static double applyIndexed(const cpxZones *zones, cpxZoneIndex *index, const cpBody *body,
                           double scale) {
    uint32_t *found = index->found.items;
    const size_t count =
        cpxTreeFind(&index->tree, CPX_LAYER_PLAIN, cpBBNewForCircle(body->p, 0), found);
    for (size_t i = 1; i < count; i++) {
        const uint32_t leaf = found[i];
        size_t at = i;
        for (; at > 0 && found[at - 1] > leaf; at--) found[at] = found[at - 1];
        found[at] = leaf;
    }
    for (size_t i = 0; i < count; i++) scale = cpxApplyZone(&zones->items[found[i]], body, scale);
    return scale;
}

double cpxApplyZones(const cpxZones *zones, cpxZoneIndex *index, const cpBody *body, double scale) {
    if (index->isUsed) return applyIndexed(zones, index, body, scale);
    for (size_t i = 0; i < zones->count; i++) {
        const cpxZone *zone = &zones->items[i];
        if (!cpBBContainsVect(zone->bounds, body->p) || body == zone->shape->body) continue;
        scale = cpBBContainsVect(zone->core, body->p) ? product(scale, zone->scale)
                                                      : cpxApplyZone(zone, body, scale);
    }
    return scale;
}

void cpxZoneIndexFree(cpxZoneIndex *index) {
    cpxTreeFree(&index->tree);
    cpxFree(index->leaves.items);
    cpxFree(index->found.items);
}
