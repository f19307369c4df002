// The narrow phase against Chipmunk's own, on random pairs of every kind.
#include "../../chipmunk_ext/src/physics/narrow.h"

#include "../support/rig.h"

enum { PAIRS = 20000, MOST_VERTICES = 14 };

static cpShape *newShape(cpBody *body, cpShapeType type, uint64_t *seed) {
    const cpFloat size = randomBetween(seed, 5, 15),
                  radius = randomBelow(seed, 2) * randomBetween(seed, 0.1, 3);
    if (type == CP_CIRCLE_SHAPE) return cpCircleShapeNew(body, size, cpv(radius, 0));
    if (type == CP_SEGMENT_SHAPE)
        return cpSegmentShapeNew(body, cpv(-size, 0), cpv(size, 1), radius);
    cpVect vertices[MOST_VERTICES];
    const int count = 3 + randomBelow(seed, MOST_VERTICES - 2);
    for (int i = 0; i < count; i++) {
        const cpVect spoke = cpvforangle(2 * CP_PI * (i + randomBetween(seed, 0, 0.4)) / count);
        vertices[i] = cpv(size * spoke.x, 10 * spoke.y);
    }
    return cpPolyShapeNew(body, count, vertices, cpTransformIdentity, radius);
}

static bool isNear(cpVect a, cpVect b) {
    return cpvdist(a, b) < (CP_USE_DOUBLES ? 1e-6 : 1e-2);
}

static bool agrees(const cpxManifold *ours, const cpContactPointSet *theirs) {
    bool isSame = ours->count == theirs->count && isNear(ours->normal, theirs->normal);
    for (int i = 0; isSame && i < ours->count; i++) {
        isSame = isNear(ours->points[i].onA, theirs->points[i].pointA) &&
                 isNear(ours->points[i].onB, theirs->points[i].pointB);
    }
    return isSame;
}

/// Against a circle, Chipmunk 7.0.3 swells a polygon inwards, which leaves the point inside it.
static void mendRoundedPolygon(cpContactPointSet *set, const cpShape *polygon) {
    const cpFloat radius = cpPolyShapeGetRadius(polygon);
    const cpVect mended = cpvsub(set->points[0].pointB, cpvmult(set->normal, 2 * radius));
    if (cpfabs(cpShapePointQuery(polygon, mended, NULL)) < radius / 16)
        set->points[0].pointB = mended;
}

LOOP_TEST(contactPointsAreChipmunks, 6) {
    static const cpShapeType kinds[][2] = {
        {CP_CIRCLE_SHAPE, CP_CIRCLE_SHAPE}, {CP_CIRCLE_SHAPE, CP_SEGMENT_SHAPE},
        {CP_CIRCLE_SHAPE, CP_POLY_SHAPE},   {CP_SEGMENT_SHAPE, CP_SEGMENT_SHAPE},
        {CP_SEGMENT_SHAPE, CP_POLY_SHAPE},  {CP_POLY_SHAPE, CP_POLY_SHAPE}};
    uint64_t seed = (uint64_t)run;
    cpBody *bodies[2] = {cpBodyNew(1, 1), cpBodyNew(1, 1)};
    int touching = 0, differing = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        cpShape *shapes[2];
        for (int i = 0; i < 2; i++) {
            cpBodySetPosition(bodies[i],
                              cpv(randomBetween(&seed, 0, 30), randomBetween(&seed, 0, 30)));
            cpBodySetAngle(bodies[i], randomBetween(&seed, 0, 2 * CP_PI));
            cpShapeCacheBB(shapes[i] = newShape(bodies[i], kinds[run][i], &seed));
        }
        cpContactPointSet theirs = cpShapesCollide(shapes[0], shapes[1]);
        if (theirs.count && kinds[run][0] == CP_CIRCLE_SHAPE && kinds[run][1] == CP_POLY_SHAPE)
            mendRoundedPolygon(&theirs, shapes[1]);
        cpxManifold ours;
        const bool touches = cpxCollideShapes(shapes[0], shapes[1], &ours);
        touching += touches;
        differing += touches ? !agrees(&ours, &theirs) : theirs.count > 0;
        for (int i = 0; i < 2; i++) cpShapeFree(shapes[i]);
    }
    ck_assert_int_gt(touching, PAIRS / 10);
    // Floats cannot tell which of two faces is nearer when they all but tie.
    ck_assert_int_le(differing, CP_USE_DOUBLES ? 0 : PAIRS / 1000);
    for (int i = 0; i < 2; i++) cpBodyFree(bodies[i]);
}

static cpBool countTouch(cpArbiter *arbiter, cpSpace *space, cpDataPointer count) {
    (void)arbiter, (void)space;
    ++*(int *)count;
    return cpTrue;
}

// A ball or a box leans on the end of a segment, where the game may say that another begins.
LOOP_TEST(aSegmentsEndGivesWayToItsNeighbour, 4) {
    const bool hasNeighbour = run & 1, isBall = run & 2;
    const Rig rig = rigNew(0);
    cpShape *floor = cpxWorldAddShape(
        rig.world, cpSegmentShapeNew(rig.space->staticBody, cpv(-100, 0), cpvzero, 5));
    if (hasNeighbour) cpSegmentShapeSetNeighbors(floor, cpv(-200, 0), cpv(100, 0));
    if (isBall) addBall(rig, cpv(15, 10), 15);
    if (!isBall) addCrate(rig, cpv(19, 10));
    int touches = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = countTouch;
    handler->userData = &touches;
    runSteps(rig, 1);
    ck_assert_int_eq(touches, !hasNeighbour);
    rigFree(rig);
}
