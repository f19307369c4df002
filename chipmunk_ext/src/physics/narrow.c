// Every shape is a core (a point, a segment or a convex polygon) swollen by a radius. The normal is
// the direction in which the cores are farthest apart, or overlap least. Two cores with edges then
// touch where the two sides that face each other overlap. A side is one face, unless the polygon
// has vertices in the middle of it.
#include "narrow.h"

#include "simd.h"

/// Above this many pairs of vertices, Chipmunk's search beats a test of every face.
enum { MOST_VERTEX_PAIRS = 144 };

/// Rounding cannot tell apart two faces that meet at less than this angle, in radians.
#define LEAST_TURN ((cpFloat)(CP_USE_DOUBLES ? 1e-6 : 1e-3))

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

/// A run of faces in one line, by their numbers.
typedef struct Side {
    int first, last;
} Side;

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

static inline int faceBefore(const Core *core, int face) {
    return (face ? face : core->count) - 1;
}

static inline int faceAfter(const Core *core, int face) {
    return face + 1 < core->count ? face + 1 : 0;
}

static inline Edge edgeOf(const Core *core, int face) {
    const int first = faceBefore(core, face);
    return (Edge){core->faces[first].v0, core->faces[face].v0, first, face};
}

/// Whether the face lies between a vertex and its repeat.
static inline bool isTiny(const Core *core, int face) {
    const Edge edge = edgeOf(core, face);
    const cpBB box = core->shape->bb;
    const cpFloat tiny = LEAST_TURN * (box.r - box.l + box.t - box.b);
    return cpvdistsq(edge.start, edge.end) <= tiny * tiny;
}

/// A tiny face's normal is zero or, if rounding has parted its ends, may point anywhere.
static inline bool isFalseFace(const Core *core, int face) {
    if (!isTiny(core, face)) return false;
    const cpVect normal = core->faces[face].n;
    return cpveql(normal, cpvzero) ||
           cpvcross(core->faces[faceBefore(core, face)].n, normal) < -LEAST_TURN ||
           cpvcross(normal, core->faces[faceAfter(core, face)].n) < -LEAST_TURN;
}

/// A zero normal is in line with any.
static inline bool areInLine(const Core *core, int face, int other) {
    const cpVect a = core->faces[face].n, b = core->faces[other].n;
    return cpfabs(cpvcross(a, b)) <= LEAST_TURN && cpvdot(a, b) >= 0;
}

/// The usual case, which is quick to see: the face is a whole side.
CPX_INLINE bool isBetweenCorners(const Core *core, int face) {
    const cpVect normal = core->faces[face].n;
    return core->count == 2 ||
           (cpvcross(core->faces[faceBefore(core, face)].n, normal) > LEAST_TURN &&
            cpvcross(normal, core->faces[faceAfter(core, face)].n) > LEAST_TURN);
}

static Side sideOf(const Core *core, int face) {
    Side side = {face, face};
    for (int next = faceBefore(core, face); next != face && areInLine(core, face, next);
         next = faceBefore(core, next))
        side.first = next;
    for (int next = faceAfter(core, face); next != face && areInLine(core, face, next);
         next = faceAfter(core, next))
        side.last = next;
    return side;
}

static inline Edge spanOf(const Core *core, Side side) {
    const int first = faceBefore(core, side.first);
    return (Edge){core->faces[first].v0, core->faces[side.last].v0, first, side.last};
}

/// The face of the side that `point` is beside, looking along `outwards`; or the nearest to that.
static int faceBeside(const Core *core, Side side, cpVect outwards, cpVect point) {
    int found = side.first;
    for (int face = side.first;; face = faceAfter(core, face)) {
        const bool isTrue = !isFalseFace(core, face);
        if (isTrue) found = face;
        const bool isPast = cpvcross(outwards, cpvsub(point, core->faces[face].v0)) > 0;
        if (face == side.last || (isTrue && !isPast)) return found;
    }
}

/// Which face wins cannot be predicted, so this has no branch.
static inline Gap widerGap(Gap gap, cpFloat width, int face) {
    return (Gap){cpfmax(width, gap.width), gap.face ^ ((gap.face ^ face) & -(width > gap.width))};
}

static int trueFaceTowards(const Core *core, cpVect direction) {
    Gap best = {-(cpFloat)INFINITY, 0};
    for (int i = 0; i < core->count; i++) {
        if (!isFalseFace(core, i)) best = widerGap(best, cpvdot(core->faces[i].n, direction), i);
    }
    return best.face;
}

CPX_INLINE int faceTowards(const Core *core, cpVect direction) {
    Gap best = {cpvdot(core->faces[0].n, direction), 0};
    for (int i = 1; i < core->count; i++)
        best = widerGap(best, cpvdot(core->faces[i].n, direction), i);
    return isFalseFace(core, best.face) ? trueFaceTowards(core, direction) : best.face;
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

/// Chipmunk 7.0.3 swells a polygon the wrong way, so the circle is lent the polygon's radius.
static bool askChipmunkForPoint(const cpCircleShape *circle, const Core *core,
                                cpxManifold *manifold) {
    cpCircleShape swollen = *circle;
    cpPolyShape bare = *(const cpPolyShape *)core->shape;
    swollen.r += core->radius;
    bare.r = 0;
    const cpContactPointSet set = cpShapesCollide(&swollen.shape, &bare.shape);
    if (!set.count) return false;
    // It finds no direction between two points.
    if (cpveql(set.normal, cpvzero))
        return collidePoints(circle, set.points[0].pointB, core->radius, cpv(1, 0), manifold);
    return touchAt(manifold, set.normal, set.points[0].pointA, 0 - core->radius,
                   set.points[0].pointB, core->radius);
}

static bool collideCirclePolygon(const cpCircleShape *circle, const cpShape *polygon,
                                 cpxManifold *manifold) {
    const Core core = polygonCore(polygon);
    const cpVect centre = circle->tc;
    Gap gap = {-(cpFloat)INFINITY, 0};
    for (int i = 0; i < core.count; i++)
        gap = widerGap(gap, cpvdot(core.faces[i].n, cpvsub(centre, core.faces[i].v0)), i);
    if (!hasTrueFaces(&core) || isFalseFace(&core, gap.face))
        return askChipmunkForPoint(circle, &core, manifold);
    if (!(gap.width <= circle->r + core.radius)) return false;

    if (gap.width > 0 && !isBetweenCorners(&core, gap.face)) {
        gap.face = faceBeside(&core, sideOf(&core, gap.face), core.faces[gap.face].n, centre);
        gap.width = cpvdot(core.faces[gap.face].n, cpvsub(centre, core.faces[gap.face].v0));
    }
    const cpVect outwards = core.faces[gap.face].n;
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

/// The edges run in opposite directions. That end of their overlap, 0 or 1, is a contact if it is
/// closed.
CPX_INLINE void clipEnd(const Core *a, Edge edgeA, const Core *b, Edge edgeB, int end,
                        cpVect normal, cpxManifold *manifold) {
    const Shadow shadowA = shadowOf(edgeA, normal), shadowB = shadowOf(edgeB, normal);
    const cpVect onA = cpvadd(pointOver(edgeA, shadowA, end ? shadowB.start : shadowB.end),
                              cpvmult(normal, a->radius));
    const cpVect onB = cpvsub(pointOver(edgeB, shadowB, end ? shadowA.end : shadowA.start),
                              cpvmult(normal, b->radius));
    manifold->points[manifold->count].onA = onA;
    manifold->points[manifold->count].onB = onB;
    manifold->points[manifold->count].hash =
        cpxHashOfVertices(a->shape, (cpHashValue)(end ? edgeA.last : edgeA.first), b->shape,
                          (cpHashValue)(end ? edgeB.first : edgeB.last));
    manifold->count += cpvdot(cpvsub(onB, onA), normal) <= 0;
}

/// Each end of the overlap may be on a different face.
static void clipLongSides(const Core *a, Side sideA, const Core *b, Side sideB, cpVect normal,
                          cpxManifold *manifold) {
    const Edge spanA = spanOf(a, sideA), spanB = spanOf(b, sideB);
    for (int end = 0; end < 2; end++) {
        const int faceA = faceBeside(a, sideA, normal, end ? spanB.start : spanB.end);
        const int faceB = faceBeside(b, sideB, cpvneg(normal), end ? spanA.end : spanA.start);
        clipEnd(a, edgeOf(a, faceA), b, edgeOf(b, faceB), end, normal, manifold);
    }
}

static bool clipSides(const Core *a, int faceA, const Core *b, int faceB, cpVect normal,
                      cpxManifold *manifold) {
    manifold->normal = normal;
    manifold->count = 0;
    if (isBetweenCorners(a, faceA) && isBetweenCorners(b, faceB)) {
        const Edge edgeA = edgeOf(a, faceA), edgeB = edgeOf(b, faceB);
        clipEnd(a, edgeA, b, edgeB, 0, normal, manifold);
        clipEnd(a, edgeA, b, edgeB, 1, normal, manifold);
    } else {
        clipLongSides(a, sideOf(a, faceA), b, sideOf(b, faceB), normal, manifold);
    }
    return manifold->count > 0;
}

/// Whether some vertex is no corner, being repeated or in the middle of a side.
static bool hasSpareVertex(const Core *core) {
    for (int i = 0; i < core->count; i++) {
        if (areInLine(core, i, faceAfter(core, i)) || isTiny(core, i)) return true;
    }
    return false;
}

/// Whether the points are the same but for rounding.
static bool hasPointsOf(const cpxManifold *manifold, const cpContactPointSet *set) {
    bool isSame = manifold->count == set->count;
    for (int i = 0; isSame && i < set->count; i++) {
        const cpVect a = set->points[i].pointA, b = set->points[i].pointB;
        const cpFloat slack = 16 * LEAST_TURN * LEAST_TURN * (cpvlength(a) + cpvlength(b));
        isSame = cpvnear(manifold->points[i].onA, a, slack) &&
                 cpvnear(manifold->points[i].onB, b, slack);
    }
    return isSame;
}

/// Chipmunk finds no direction between two points.
static bool collideNearestPoints(const Core *a, const Core *b, const cpContactPointSet *set,
                                 cpxManifold *manifold) {
    const cpCircleShape point = {.tc = set->points[0].pointA, .r = a->radius};
    return collidePoints(&point, set->points[0].pointB, b->radius, cpv(1, 0), manifold);
}

static bool askChipmunkForNormal(const Core *a, const Core *b, cpxManifold *manifold) {
    const cpContactPointSet set = cpShapesCollide(a->shape, b->shape);
    if (cpveql(set.normal, cpvzero)) return set.count && collideNearestPoints(a, b, &set, manifold);
    // Its points come without their names. Those of the same edges serve if they are as many.
    cpxManifold named;
    clipSides(a, faceTowards(a, set.normal), b, faceTowards(b, cpvneg(set.normal)), set.normal,
              &named);
    // It clips to one face of a side, which may be far from where the shapes touch.
    if (!hasPointsOf(&named, &set) && (hasSpareVertex(a) || hasSpareVertex(b))) {
        *manifold = named;
        return named.count > 0;
    }
    const bool hasNames = named.count == set.count;
    manifold->normal = set.normal;
    manifold->count = set.count;
    for (int i = 0; i < set.count; i++) {
        manifold->points[i].onA = set.points[i].pointA;
        manifold->points[i].onB = set.points[i].pointB;
        manifold->points[i].hash = hasNames ? named.points[i].hash : (cpHashValue)i;
    }
    return set.count > 0;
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

/// For cores that are apart: whether the nearest point of the other's side, seen from the side
/// `reference`, lies beyond that side's ends. If so, `*apart` is the way from that end to it.
static bool isCornerToCorner(Edge reference, cpVect normal, const Core *other, Side side,
                             cpVect *apart) {
    const Edge incident = spanOf(other, side);
    const bool startIsNearer = cpvdot(normal, cpvsub(incident.end, incident.start)) > 0;
    const cpVect nearest = startIsNearer ? incident.start : incident.end;
    const bool isBefore = cpvcross(normal, cpvsub(nearest, reference.start)) < 0;
    if (!isBefore && cpvcross(normal, cpvsub(nearest, reference.end)) <= 0) return false;
    const cpVect corner = isBefore ? reference.start : reference.end;
    const cpFloat share = nearestShare(incident.start, incident.end, corner);
    const Edge nearestFace = edgeOf(other, share == 0 ? side.first : side.last);
    *apart = cpvsub(pointAlong(nearestFace.start, nearestFace.end, share), corner);
    // Beside the middle of the other edge, the two faces are parallel but for rounding.
    return share == 0 || share == 1;
}

static bool collideCores(const Core *a, const Core *b, cpxManifold *manifold) {
    const cpFloat reach = a->radius + b->radius;
    const Gap gapA = widestGap(a, b);
    if (!(gapA.width <= reach))
        return isFalseFace(a, gapA.face) && askChipmunkForNormal(a, b, manifold);
    const Gap gapB = widestGap(b, a);
    if (!(gapB.width <= reach))
        return isFalseFace(b, gapB.face) && askChipmunkForNormal(a, b, manifold);

    // Indexed by side, since either is as likely to own the face.
    const Core *const cores[2] = {a, b};
    const int owner = gapB.width > gapA.width, other = !owner;
    int faces[2] = {gapA.face, gapB.face};
    cpVect outwards = cores[owner]->faces[faces[owner]].n, apart;
    if (isFalseFace(cores[owner], faces[owner])) return askChipmunkForNormal(a, b, manifold);
    faces[other] = faceTowards(cores[other], cpvneg(outwards));
    if (cpfmax(gapA.width, gapB.width) > 0 &&
        isCornerToCorner(spanOf(cores[owner], sideOf(cores[owner], faces[owner])), outwards,
                         cores[other], sideOf(cores[other], faces[other]), &apart)) {
        const cpFloat distance = cpvlength(apart);
        if (distance > reach) return false;
        // Corners that all but coincide give no direction, and the face's is as good.
        if (distance > reach * 1e-6F) outwards = cpvmult(apart, 1 / distance);
        faces[owner] = faceTowards(cores[owner], outwards);
        faces[other] = faceTowards(cores[other], cpvneg(outwards));
    }
    const cpVect normal = cpvmult(outwards, (cpFloat)(other - owner));
    return clipSides(a, faces[0], b, faces[1], normal, manifold);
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

bool cpxIsBump(const cpShape *shape, cpVect outwards) {
    if (!hasNeighbours(shape)) return false;
    const cpSegmentShape *segment = (const cpSegmentShape *)shape;
    const cpFloat along = cpvdot(outwards, cpvnormalize(cpvsub(segment->tb, segment->ta)));
    return cpfabs(along) > 0.2F && isOverNeighbour(shape, along < 0, outwards);
}

static const cpShape *withoutNeighbours(const cpShape *shape, cpSegmentShape *copy) {
    if (!hasNeighbours(shape)) return shape;
    *copy = *(const cpSegmentShape *)shape;
    copy->a_tangent = copy->b_tangent = cpvzero;
    return &copy->shape;
}

bool cpxCollideWholeShapes(const cpShape *a, const cpShape *b, cpxManifold *manifold) {
    cpSegmentShape copies[2];
    return cpxCollideShapes(withoutNeighbours(a, &copies[0]), withoutNeighbours(b, &copies[1]),
                            manifold);
}

// From a contact's hash back to the two vertices that it was made of, for saves.

/// A polygon may have had more vertices when the contact was found.
enum { FEWEST_TRIED = 16, MOST_VERTICES = 4096, UNKNOWN = CP_MAX_CONTACTS_PER_ARBITER };

/// CP_HASH_PAIR multiplies by an odd number, which this one undoes.
#define INVERSE ((cpHashValue)0xD860D4E515C09221U)

void cpxFeaturesOfHash(const cpShape *a, const cpShape *b, cpHashValue hash, uint64_t features[2]) {
    _Static_assert((cpHashValue)(INVERSE * (cpHashValue)CP_HASH_COEF) == 1,
                   "Chipmunk's hash has changed");
    features[0] = 0;
    features[1] = hash < UNKNOWN ? hash : UNKNOWN;
    if (hash < UNKNOWN) return;
    const int count = a->klass->type == CP_POLY_SHAPE ? ((const cpPolyShape *)a)->count : 0;
    for (cpHashValue i = 0; i < FEWEST_TRIED || i < (cpHashValue)count; i++) {
        const cpHashValue ofB = (hash ^ CP_HASH_PAIR(CP_HASH_PAIR(a->hashid, i), 0)) * INVERSE;
        const cpHashValue k = (ofB ^ CP_HASH_PAIR(b->hashid, 0)) * INVERSE;
        if (k >= MOST_VERTICES) continue;
        features[0] = i + 1;
        features[1] = k + 1;
        return;
    }
}

cpHashValue cpxHashOfFeatures(const cpShape *a, const cpShape *b, const uint64_t features[2]) {
    if (!features[0]) return (cpHashValue)features[1];
    return cpxHashOfVertices(a, (cpHashValue)(features[0] - 1), b, (cpHashValue)(features[1] - 1));
}
