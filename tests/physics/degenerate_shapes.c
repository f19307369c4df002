// The narrow phase on shapes with spare vertices, with no area or with no length. Chipmunk's own
// goes wrong on some of them, so both are judged by a slow measure of how deeply two shapes
// overlap.
#include "../../chipmunk_ext/src/physics/narrow.h"

#include "../support/rig.h"

enum { PAIRS = 300, MOST_CORNERS = 8, MOST_VERTICES = 4 * MOST_CORNERS };

#define SLACK OR_FLOATS(1e-5, 2e-2)

typedef enum Kind {
    CIRCLE,
    SEGMENT,
    PLAIN,
    SPLIT,           ///< It has vertices in the middle of its sides.
    REPEATED,        ///< Some of its vertices come twice.
    NEARLY_REPEATED, ///< The same, but for rounding.
    CROWDED,         ///< So many split and repeated vertices that Chipmunk's search is used.
    SLIVER,
    FLAT, ///< Three vertices in a line.
    TWO_VERTICES,
    ONE_VERTEX,
    ZERO_LENGTH,
    KINDS
} Kind;

/// A shape, and its core in the world.
typedef struct Specimen {
    cpShape *shape;
    cpShape *twin; ///< The same outline with only its corners.
    cpVect vertices[MOST_VERTICES];
    int count;
    cpFloat radius;
} Specimen;

static int addCorners(cpVect *hull, Kind kind, uint64_t *seed) {
    const int corners = kind == CROWDED ? MOST_CORNERS : 3 + randomBelow(seed, 3);
    for (int i = 0; i < corners; i++) {
        const cpVect spoke = cpvforangle(2 * CP_PI * (i + randomBetween(seed, 0, 0.4)) / corners);
        hull[i] = cpv(14 * spoke.x, (kind == SLIVER ? 1e-2F : 10) * spoke.y);
    }
    return corners;
}

static int addOutline(cpVect *vertices, const cpVect *hull, int corners, Kind kind,
                      uint64_t *seed) {
    int count = 0;
    for (int i = 0; i < corners; i++) {
        vertices[count++] = hull[i];
        if ((kind == REPEATED || kind == CROWDED) && randomBelow(seed, 2))
            vertices[count++] = hull[i];
        if (kind == NEARLY_REPEATED && randomBelow(seed, 2)) {
            const cpVect way = cpvforangle(randomBetween(seed, 0, 2 * CP_PI));
            vertices[count++] = cpvadd(hull[i], cpvmult(way, OR_FLOATS(1e-14, 2e-6)));
        }
        for (int k = 0; k < 2 && (kind == SPLIT || kind == CROWDED); k++) {
            const cpFloat share = randomBetween(seed, 0.1, 0.4) + 0.5 * k;
            if (randomBelow(seed, 3))
                vertices[count++] = cpvlerp(hull[i], hull[(i + 1) % corners], share);
        }
    }
    return count;
}

static Specimen newSpecimen(cpBody *body, Kind kind, uint64_t *seed) {
    Specimen made = {.vertices = {{-12, 1}, {12, -1}, {0, 0}}, .count = 1};
    if (randomBelow(seed, 2)) made.radius = randomBetween(seed, 0.1, kind == CIRCLE ? 9 : 3);
    if (kind == SEGMENT || kind == TWO_VERTICES) made.count = 2;
    if (kind == FLAT) made.count = 3;
    if (kind >= PLAIN && kind <= SLIVER) {
        cpVect hull[MOST_CORNERS];
        const int corners = addCorners(hull, kind, seed);
        made.count = addOutline(made.vertices, hull, corners, kind, seed);
        made.twin = cpPolyShapeNewRaw(body, corners, hull, made.radius);
    }
    cpVect turned[MOST_VERTICES];
    const int first = randomBelow(seed, made.count);
    for (int i = 0; i < made.count; i++) turned[i] = made.vertices[(first + i) % made.count];

    made.shape = kind == CIRCLE ? cpCircleShapeNew(body, made.radius, turned[0])
                 : kind == SEGMENT || kind == ZERO_LENGTH
                     ? cpSegmentShapeNew(body, turned[0], turned[made.count - 1], made.radius)
                     : cpPolyShapeNewRaw(body, made.count, turned, made.radius);
    cpBodySetPosition(body, cpv(randomBetween(seed, 0, 25), randomBetween(seed, 0, 25)));
    cpBodySetAngle(body, randomBelow(seed, 4) ? randomBetween(seed, 0, 2 * CP_PI) : 0);
    cpShapeCacheBB(made.shape);
    if (made.twin) cpShapeCacheBB(made.twin);
    for (int i = 0; i < made.count; i++) made.vertices[i] = cpBodyLocalToWorld(body, turned[i]);
    return made;
}

/// How far the shape reaches in a direction.
static cpFloat extent(const Specimen *specimen, cpVect direction) {
    cpFloat most = -INFINITY;
    for (int i = 0; i < specimen->count; i++)
        most = cpfmax(most, cpvdot(specimen->vertices[i], direction));
    return most + specimen->radius;
}

static cpFloat overlapAlong(const Specimen *a, const Specimen *b, cpVect way) {
    const cpVect normal = cpvnormalize(way);
    return cpveql(normal, cpvzero) ? INFINITY : extent(a, normal) + extent(b, cpvneg(normal));
}

/// The least overlap is square to an edge, or along a line from one core's vertex to the other's.
static cpFloat leastOverlap(const Specimen *a, const Specimen *b) {
    cpFloat least = INFINITY;
    for (int i = 0; i < a->count; i++) {
        const cpVect edge = cpvsub(a->vertices[(i + 1) % a->count], a->vertices[i]);
        least = cpfmin(least, overlapAlong(a, b, cpvrperp(edge)));
        for (int k = 0; k < b->count; k++)
            least = cpfmin(least, overlapAlong(a, b, cpvsub(b->vertices[k], a->vertices[i])));
    }
    for (int k = 0; k < b->count; k++) {
        const cpVect edge = cpvsub(b->vertices[(k + 1) % b->count], b->vertices[k]);
        least = cpfmin(least, overlapAlong(a, b, cpvperp(edge)));
    }
    return least;
}

/// The normal is the best, and the deepest contact is as deep as the overlap and straight across
/// it.
static bool isRight(const Specimen *a, const Specimen *b, const cpxManifold *manifold) {
    const cpFloat overlap = leastOverlap(a, b);
    if (!manifold->count) return overlap < SLACK;
    cpFloat nearest = INFINITY;
    for (int i = 0; i < manifold->count; i++) {
        const cpVect across = cpvsub(manifold->points[i].onA, manifold->points[i].onB);
        nearest = cpfmin(nearest, cpvdist(across, cpvmult(manifold->normal, overlap)));
    }
    return overlap > -SLACK && overlapAlong(a, b, manifold->normal) < overlap + SLACK &&
           nearest < 10 * SLACK;
}

/// Spare vertices change neither how many contacts there are, nor where.
static bool isLikeTwins(const Specimen *a, const Specimen *b, const cpxManifold *manifold) {
    cpxManifold twins;
    if (!cpxCollideShapes(a->twin ? a->twin : a->shape, b->twin ? b->twin : b->shape, &twins))
        twins.count = 0;
    bool isSame = manifold->count == twins.count;
    for (int i = 0; isSame && i < twins.count; i++) {
        isSame = cpvnear(manifold->points[i].onA, twins.points[i].onA, 10 * SLACK) &&
                 cpvnear(manifold->points[i].onB, twins.points[i].onB, 10 * SLACK);
    }
    return isSame;
}

static cpxManifold chipmunksManifold(const cpShape *a, const cpShape *b) {
    const cpContactPointSet set = cpShapesCollide(a, b);
    cpxManifold manifold = {.normal = set.normal, .count = set.count};
    for (int i = 0; i < set.count; i++) {
        manifold.points[i].onA = set.points[i].pointA;
        manifold.points[i].onB = set.points[i].pointB;
    }
    return manifold;
}

LOOP_TEST(contactsAreAsDeepAsTheOverlap, KINDS) {
    uint64_t seed = (uint64_t)run;
    cpBody *bodies[2] = {cpBodyNew(1, 1), cpBodyNew(1, 1)};
    int touching = 0;
    for (Kind other = 0; other < KINDS; other++) {
        // Between nearly repeated vertices is a tiny face, which may rightly bear the contact.
        const bool hasSpecks = run == NEARLY_REPEATED || other == NEARLY_REPEATED;
        int wrong = 0, wrongInChipmunk = 0;
        for (int pair = 0; pair < PAIRS; pair++) {
            Specimen a = newSpecimen(bodies[0], (Kind)run, &seed);
            Specimen b = newSpecimen(bodies[1], other, &seed);
            if (a.shape->klass->type > b.shape->klass->type) CPX_SWAP(Specimen, a, b);
            cpxManifold ours;
            if (!cpxCollideShapes(a.shape, b.shape, &ours)) ours.count = 0;
            const cpxManifold theirs = chipmunksManifold(a.shape, b.shape);
            touching += ours.count > 0;
            wrong += !isRight(&a, &b, &ours) || (!hasSpecks && !isLikeTwins(&a, &b, &ours));
            wrongInChipmunk += !isRight(&a, &b, &theirs);
            cpShape *const made[] = {a.shape, a.twin, b.shape, b.twin};
            for (int i = 0; i < 4; i++) cpShapeFree(made[i]);
        }
        EXPECT(wrong == 0, "kinds %d and %d: %d wrong, and %d in Chipmunk", run, other, wrong,
               wrongInChipmunk);
    }
    ck_assert_int_gt(touching, PAIRS / 2);
    for (int i = 0; i < 2; i++) cpBodyFree(bodies[i]);
}

// Rounding can make the far end of a tiny face seem the highest vertex, and Chipmunk then takes
// that face for the top.
TEST(aNeedleLiesOnATopThatEndsInTinyFaces) {
    const cpFloat cut = OR_FLOATS(2e-15, 1e-6);
    const cpVect crate[] = {{-10, -10},     {10, -10},       {10, 10 - cut},
                            {10 - cut, 10}, {-10 + cut, 10}, {-10, 10 - cut}};
    cpBody *body = cpBodyNew(1, 1);
    cpShape *top = cpPolyShapeNewRaw(body, 6, crate, 0);
    cpShape *needle = cpPolyShapeNewRaw(body, 2, (cpVect[]){{-3, 9}, {4, 9.5F}}, 0);
    for (int turn = 0; turn < 1000; turn++) {
        cpBodySetAngle(body, (cpFloat)turn);
        cpShapeCacheBB(top);
        cpShapeCacheBB(needle);
        cpxManifold manifold;
        EXPECT(cpxCollideShapes(top, needle, &manifold), "no contact at an angle of %d", turn);
        for (int i = 0; i < manifold.count; i++) {
            const cpVect at = cpBodyWorldToLocal(body, manifold.points[i].onA);
            EXPECT(cpvnear(at, cpv(at.x < 0 ? -3 : 4, 10), SLACK), "%g, %g at an angle of %d", at.x,
                   at.y, turn);
        }
    }
    cpShapeFree(top);
    cpShapeFree(needle);
    cpBodyFree(body);
}

// A ball or a crate, sharp or rounded, beside or astride each of the spare vertices of a slab.
LOOP_TEST(thingsRestOnASideThatHasSpareVertices, 4 * 8) {
    const bool isBall = run & 1;
    const cpFloat rounding = run & 2;
    const cpVect slab[] = {{-200, -50}, {200, -50}, {200, 0}, {100, 0},
                           {0, 0},      {0, 0},     {-90, 0}, {-200, 0}};
    cpVect turned[8];
    for (int i = 0; i < 8; i++) turned[i] = slab[(i + run / 4) % 8];
    const Rig rig = rigNew(0);
    cpxWorldAddShape(rig.world, cpPolyShapeNewRaw(rig.space->staticBody, 8, turned, rounding));
    const cpFloat places[] = {-150, -85, -45, 5, 50, 95, 150}, height = CRATE / 2 + rounding;
    cpBody *things[7];
    for (int i = 0; i < 7; i++) {
        const cpVect start = {places[i], height};
        things[i] = isBall ? addBall(rig, start, CRATE / 2) : addCrate(rig, start);
    }
    runSteps(rig, 60);
    for (int i = 0; i < 7; i++) {
        const cpVect at = cpBodyGetPosition(things[i]);
        EXPECT(cpvnear(at, cpv(places[i], height), 0.3F), "from %g to %g, %g", places[i], at.x,
               at.y);
    }
    rigFree(rig);
}
