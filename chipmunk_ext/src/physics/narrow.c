// Every shape is a core (a point, a segment or a convex polygon) swollen by a radius. The normal is
// the direction in which the cores are farthest apart, or overlap least. Two cores with edges then
// touch where the two edges that face each other overlap.
#include "narrow.h"

#include "lanes.h"

/// Above this many pairs of vertices, Chipmunk's search beats a test of every face.
enum { MOST_VERTEX_PAIRS = 144 };

typedef struct cpSplittingPlane Face; ///< Its normal, and the vertex at which it ends.

/// A segment's or polygon's core, anticlockwise.
typedef struct Core {
    const cpShape *shape;
    const Face *faces;
    int count;
    cpFloat radius;
} Core;

/// A face of a core, and how far the other core lies beyond it.
typedef struct Gap {
    cpFloat width;
    int face;
} Gap;

typedef struct Edge {
    cpVect start, end;
    int first, last; ///< The numbers of those vertices.
} Edge;

static Core polygonCore(const cpShape *shape) {
    const cpPolyShape *polygon = (const cpPolyShape *)shape;
    return (Core){shape, polygon->planes, polygon->count, polygon->r};
}

static Core segmentCore(const cpShape *shape, Face faces[2]) {
    const cpSegmentShape *segment = (const cpSegmentShape *)shape;
    // cpSegmentShapeSetEndpoints puts the normal on the other side from the constructor's.
    const bool isOnRight = cpvcross(segment->tn, cpvsub(segment->tb, segment->ta)) > 0;
    const cpVect right = isOnRight ? segment->tn : cpvneg(segment->tn);
    faces[0] = (Face){segment->ta, cpvneg(right)};
    faces[1] = (Face){segment->tb, right};
    return (Core){shape, faces, 2, segment->r};
}

/// False for a polygon that is flat or inside out, which the raw constructors allow.
static inline bool hasTrueFaces(const Core *core) {
    if (core->shape->klass->type == CP_SEGMENT_SHAPE)
        return !cpveql(core->faces[0].v0, core->faces[1].v0);
    return core->count > 2 && cpvcross(core->faces[0].n, core->faces[1].n) > 0;
}

static inline Edge edgeOf(const Core *core, int face) {
    const int first = (face ? face : core->count) - 1;
    return (Edge){core->faces[first].v0, core->faces[face].v0, first, face};
}

/// Which face wins cannot be predicted, so this has no branch.
static inline Gap widerGap(Gap gap, cpFloat width, int face) {
    return (Gap){cpfmax(width, gap.width), gap.face ^ ((gap.face ^ face) & -(width > gap.width))};
}

static inline int faceTowards(const Core *core, cpVect direction) {
    Gap best = {cpvdot(core->faces[0].n, direction), 0};
    for (int i = 1; i < core->count; i++)
        best = widerGap(best, cpvdot(core->faces[i].n, direction), i);
    return best.face;
}

/// How far along a line the nearest point to `point` is, from 0 to 1.
static cpFloat nearestShare(cpVect start, cpVect end, cpVect point) {
    const cpVect along = cpvsub(end, start);
    return cpfclamp01(cpvdot(along, cpvsub(point, start)) / cpvlengthsq(along));
}

static cpVect pointAlong(cpVect start, cpVect end, cpFloat share) {
    return cpvadd(start, cpvmult(cpvsub(end, start), share));
}

/// Whether a normal out of a segment's end leans over the neighbour that the game says is there.
static bool isOverNeighbour(const cpShape *shape, bool atStart, cpVect outwards) {
    const cpSegmentShape *segment = (const cpSegmentShape *)shape;
    const cpVect tangent = atStart ? segment->a_tangent : segment->b_tangent;
    return cpvdot(outwards, cpTransformVect(shape->body->transform, tangent)) > 0;
}

static bool hasNeighbours(const cpShape *shape) {
    const cpSegmentShape *segment = (const cpSegmentShape *)shape;
    return shape->klass->type == CP_SEGMENT_SHAPE &&
           !(cpveql(segment->a_tangent, cpvzero) && cpveql(segment->b_tangent, cpvzero));
}

// One point of contact

static bool touchAt(cpxManifold *manifold, cpVect normal, cpVect a, cpFloat radiusA, cpVect b,
                    cpFloat radiusB) {
    manifold->normal = normal;
    manifold->count = 1;
    manifold->points[0].onA = cpvadd(a, cpvmult(normal, radiusA));
    manifold->points[0].onB = cpvsub(b, cpvmult(normal, radiusB));
    manifold->points[0].hash = 0;
    return true;
}

/// A circle against a swollen point. `otherwise` is the normal if the two coincide.
static inline bool collidePoints(const cpCircleShape *circle, cpVect point, cpFloat radius,
                                 cpVect otherwise, cpxManifold *manifold) {
    const cpVect apart = cpvsub(point, circle->tc);
    const cpFloat reach = circle->r + radius, square = cpvlengthsq(apart);
    if (!(square < reach * reach)) return false;
    const cpVect normal = square > 0 ? cpvmult(apart, 1 / cpfsqrt(square)) : otherwise;
    return touchAt(manifold, normal, circle->tc, circle->r, point, radius);
}

static bool collideCircleSegment(const cpCircleShape *circle, const cpSegmentShape *segment,
                                 cpxManifold *manifold) {
    const cpFloat share = nearestShare(segment->ta, segment->tb, circle->tc);
    const cpVect nearest = pointAlong(segment->ta, segment->tb, share);
    if (!collidePoints(circle, nearest, segment->r, segment->tn, manifold)) return false;
    return (share > 0 && share < 1) ||
           !isOverNeighbour(&segment->shape, share == 0, cpvneg(manifold->normal));
}

static bool askChipmunkForPoint(const cpShape *a, const cpShape *b, cpxManifold *manifold) {
    const cpContactPointSet set = cpShapesCollide(a, b);
    return set.count &&
           touchAt(manifold, set.normal, set.points[0].pointA, 0, set.points[0].pointB, 0);
}

static bool collideCirclePolygon(const cpCircleShape *circle, const cpShape *polygon,
                                 cpxManifold *manifold) {
    const Core core = polygonCore(polygon);
    const cpVect centre = circle->tc;
    Gap gap = {-(cpFloat)INFINITY, 0};
    for (int i = 0; i < core.count; i++)
        gap = widerGap(gap, cpvdot(core.faces[i].n, cpvsub(centre, core.faces[i].v0)), i);
    const cpVect outwards = core.faces[gap.face].n;
    if (!hasTrueFaces(&core) || cpveql(outwards, cpvzero))
        return askChipmunkForPoint(&circle->shape, polygon, manifold);
    if (!(gap.width <= circle->r + core.radius)) return false;

    const Edge edge = edgeOf(&core, gap.face);
    const bool isBefore = cpvcross(outwards, cpvsub(centre, edge.start)) < 0;
    const bool isPast = cpvcross(outwards, cpvsub(centre, edge.end)) > 0;
    if (gap.width > 0 && (isBefore || isPast))
        return collidePoints(circle, isBefore ? edge.start : edge.end, core.radius,
                             cpvneg(outwards), manifold);
    return touchAt(manifold, cpvneg(outwards), centre, circle->r,
                   cpvsub(centre, cpvmult(outwards, gap.width)), core.radius);
}

// Two edges

/// An edge seen along the normal: where it starts, and one over how far it reaches.
typedef struct Shadow {
    cpFloat start, end, inverse;
} Shadow;

static Shadow shadowOf(Edge edge, cpVect normal) {
    const cpFloat start = cpvcross(edge.start, normal), end = cpvcross(edge.end, normal);
    return (Shadow){start, end, 1 / (end - start + CPFLOAT_MIN)};
}

static cpVect pointOver(Edge edge, Shadow shadow, cpFloat across) {
    return pointAlong(edge.start, edge.end, cpfclamp01((across - shadow.start) * shadow.inverse));
}

/// The edges run in opposite directions. Each end of their overlap is a contact if it is closed.
static bool clipEdges(const Core *a, int faceA, const Core *b, int faceB, cpVect normal,
                      cpxManifold *manifold) {
    const Edge edgeA = edgeOf(a, faceA), edgeB = edgeOf(b, faceB);
    const Shadow shadowA = shadowOf(edgeA, normal), shadowB = shadowOf(edgeB, normal);
    const cpVect swellA = cpvmult(normal, a->radius), swellB = cpvmult(normal, b->radius);
    int count = 0;
    CPX_UNROLLED
    for (int end = 0; end < 2; end++) {
        const cpVect onA =
            cpvadd(pointOver(edgeA, shadowA, end ? shadowB.start : shadowB.end), swellA);
        const cpVect onB =
            cpvsub(pointOver(edgeB, shadowB, end ? shadowA.end : shadowA.start), swellB);
        manifold->points[count].onA = onA;
        manifold->points[count].onB = onB;
        manifold->points[count].hash =
            cpxHashOfVertices(a->shape, (cpHashValue)(end ? edgeA.last : edgeA.first), b->shape,
                              (cpHashValue)(end ? edgeB.first : edgeB.last));
        count += cpvdot(cpvsub(onB, onA), normal) <= 0;
    }
    manifold->normal = normal;
    manifold->count = count;
    return count > 0;
}

static bool askChipmunkForNormal(const Core *a, const Core *b, cpxManifold *manifold) {
    const cpContactPointSet set = cpShapesCollide(a->shape, b->shape);
    if (!set.count) return false;
    manifold->normal = set.normal;
    manifold->count = set.count;
    // Its points come without their names. Those of the same edges serve if they are as many.
    cpxManifold named;
    const bool hasNames = clipEdges(a, faceTowards(a, set.normal), b,
                                    faceTowards(b, cpvneg(set.normal)), set.normal, &named) &&
                          named.count == set.count;
    for (int i = 0; i < set.count; i++) {
        manifold->points[i].onA = set.points[i].pointA;
        manifold->points[i].onB = set.points[i].pointB;
        manifold->points[i].hash = hasNames ? named.points[i].hash : (cpHashValue)i;
    }
    return true;
}

/// The face of `core` that `other` lies farthest beyond. Spare lanes repeat a face.
CPX_INLINE Gap widestGap(const Core *core, const Core *other) {
    Gap gap = {-(cpFloat)INFINITY, 0};
    for (int first = 0; first < core->count; first += LANES) {
        Lanes x = {0}, y = {0}, ownX = {0}, ownY = {0};
        CPX_UNROLLED
        for (int lane = 0; lane < LANES; lane++) {
            const Face *face = &core->faces[first + lane < core->count ? first + lane : first];
            LANE(x, lane) = face->n.x, LANE(y, lane) = face->n.y;
            LANE(ownX, lane) = face->v0.x, LANE(ownY, lane) = face->v0.y;
        }
        Lanes nearest = x * other->faces[0].v0.x + y * other->faces[0].v0.y;
        for (int k = 1; k < other->count; k++)
            nearest = smaller(nearest, x * other->faces[k].v0.x + y * other->faces[k].v0.y);
        const Lanes widths = nearest - (x * ownX + y * ownY);
        CPX_UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            gap = widerGap(gap, LANE(widths, lane), first + lane);
    }
    return gap;
}

/// For cores that are apart: whether the nearest point of `incident`, seen from the face
/// `reference`, lies beyond the face's ends. If so, `*apart` is the way from that end to it.
static bool isCornerToCorner(Edge reference, cpVect normal, Edge incident, cpVect *apart) {
    const bool startIsNearer = cpvdot(normal, cpvsub(incident.end, incident.start)) > 0;
    const cpVect nearest = startIsNearer ? incident.start : incident.end;
    const bool isBefore = cpvcross(normal, cpvsub(nearest, reference.start)) < 0;
    if (!isBefore && cpvcross(normal, cpvsub(nearest, reference.end)) <= 0) return false;
    const cpVect corner = isBefore ? reference.start : reference.end;
    const cpFloat share = nearestShare(incident.start, incident.end, corner);
    *apart = cpvsub(pointAlong(incident.start, incident.end, share), corner);
    // Beside the middle of the other edge, the two faces are parallel but for rounding.
    return share == 0 || share == 1;
}

static bool collideCores(const Core *a, const Core *b, cpxManifold *manifold) {
    const cpFloat reach = a->radius + b->radius;
    const Gap gapA = widestGap(a, b);
    if (!(gapA.width <= reach)) return false;
    const Gap gapB = widestGap(b, a);
    if (!(gapB.width <= reach)) return false;

    // Indexed by side, since either is as likely to own the face.
    const Core *const cores[2] = {a, b};
    const int owner = gapB.width > gapA.width, other = !owner;
    int faces[2] = {gapA.face, gapB.face};
    cpVect outwards = cores[owner]->faces[faces[owner]].n, apart;
    if (cpveql(outwards, cpvzero)) return askChipmunkForNormal(a, b, manifold);
    faces[other] = faceTowards(cores[other], cpvneg(outwards));
    if (cpfmax(gapA.width, gapB.width) > 0 &&
        isCornerToCorner(edgeOf(cores[owner], faces[owner]), outwards,
                         edgeOf(cores[other], faces[other]), &apart)) {
        const cpFloat distance = cpvlength(apart);
        if (distance > reach) return false;
        // Corners that all but coincide give no direction, and the face's is as good.
        if (distance > reach * 1e-6F) outwards = cpvmult(apart, 1 / distance);
        faces[owner] = faceTowards(cores[owner], outwards);
        faces[other] = faceTowards(cores[other], cpvneg(outwards));
    }
    const cpVect normal = cpvmult(outwards, (cpFloat)(other - owner));
    return clipEdges(a, faces[0], b, faces[1], normal, manifold);
}

bool cpxCollideShapes(const cpShape *a, const cpShape *b, cpxManifold *manifold) {
    const cpShapeType typeA = a->klass->type, typeB = b->klass->type;
    CPX_ASSERT(typeA <= typeB);
    if (typeA == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)a, *second = (const cpCircleShape *)b;
        if (typeB == CP_CIRCLE_SHAPE)
            return collidePoints(circle, second->tc, second->r, cpv(1, 0), manifold);
        return typeB == CP_SEGMENT_SHAPE
                   ? collideCircleSegment(circle, (const cpSegmentShape *)b, manifold)
                   : collideCirclePolygon(circle, b, manifold);
    }
    Face facesA[2], facesB[2];
    const Core coreA = typeA == CP_SEGMENT_SHAPE ? segmentCore(a, facesA) : polygonCore(a);
    const Core coreB = typeB == CP_SEGMENT_SHAPE ? segmentCore(b, facesB) : polygonCore(b);
    // Two segments in line have no face that parts them.
    const bool facesSuffice = typeB == CP_POLY_SHAPE && hasTrueFaces(&coreA) &&
                              hasTrueFaces(&coreB) &&
                              (int64_t)coreA.count * coreB.count <= MOST_VERTEX_PAIRS;
    if (!facesSuffice) return askChipmunkForNormal(&coreA, &coreB, manifold);
    if (!collideCores(&coreA, &coreB, manifold)) return false;
    // A normal that is square to the segment leans over neither neighbour.
    const bool isOnEnd =
        !cpveql(manifold->normal, coreA.faces[0].n) && !cpveql(manifold->normal, coreA.faces[1].n);
    if (!hasNeighbours(a) || !isOnEnd) return true;
    const bool atStart = cpvdot(manifold->normal, cpvsub(coreA.faces[1].v0, coreA.faces[0].v0)) < 0;
    return !isOverNeighbour(a, atStart, manifold->normal);
}
