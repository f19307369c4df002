// Whether the Chipmunk that was linked is the one whose headers this was compiled with.
//
// Each check trusts only what the earlier ones have shown, so a mismatch is found before any
// pointer in a struct is followed.
//
// Compiled alone: the tests link a stand-in for it.
#include "../base/error.h"
#include "physics.h"

static cpxStatus checkVersion(const char *caller) {
#ifdef _MSC_VER
    // MSVC cannot import a variable that Chipmunk's header marks for export. The layout check
    // still catches another version's DLL.
    (void)caller;
    return CPX_OK;
#else
    const long major = strtol(cpVersionString, NULL, 10);
    const bool isTooOld =
        strcmp(cpVersionString, "7.0.0") == 0 || strcmp(cpVersionString, "7.0.1") == 0;
    if (major == CP_VERSION_MAJOR && !isTooOld) return CPX_OK;
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "Chipmunk's version is %.20s%s; build and link against the same Chipmunk 7, "
                   "7.0.2 or later, or Munk2D 1",
                   cpVersionString, major == 2 ? ", and Munk2D 2 is not supported" : "");
#endif
}

static bool hasSameFloats(void) {
    return cpMomentForBox(3, 1, 3) > 2.4F && cpMomentForBox(3, 1, 3) < 2.6F;
}

static bool tellsBodyTypesApart(void) {
    cpBody *dynamic = cpBodyNew(1, 1), *kinematic = cpBodyNewKinematic(),
           *fixed = cpBodyNewStatic();
    const bool tells = cpBodyGetType(dynamic) == CP_BODY_TYPE_DYNAMIC &&
                       cpBodyGetType(kinematic) == CP_BODY_TYPE_KINEMATIC &&
                       cpBodyGetType(fixed) == CP_BODY_TYPE_STATIC;
    cpBodyFree(dynamic);
    cpBodyFree(kinematic);
    cpBodyFree(fixed);
    return tells;
}

typedef struct Probe {
    cpSpace *space;
    cpBody *body;
    cpShape *shapes[CP_NUM_SHAPES];
    cpConstraint *joint;
} Probe;

static Probe newProbe(void) {
    Probe probe = {cpSpaceNew(), cpBodyNew(2, 3), {NULL}, NULL};
    cpBody *ground = cpSpaceGetStaticBody(probe.space);
    cpSpaceAddBody(probe.space, probe.body);
    probe.shapes[CP_CIRCLE_SHAPE] =
        cpSpaceAddShape(probe.space, cpCircleShapeNew(probe.body, 5, cpvzero));
    probe.shapes[CP_SEGMENT_SHAPE] =
        cpSpaceAddShape(probe.space, cpSegmentShapeNew(ground, cpv(-9, -5), cpv(9, -5), 1));
    probe.shapes[CP_POLY_SHAPE] = cpBoxShapeNew(probe.body, 4, 4, 7);
    probe.joint =
        cpSpaceAddConstraint(probe.space, cpPinJointNew(ground, probe.body, cpv(11, 0), cpvzero));
    cpBodySetUserData(probe.body, probe.space);
    cpShapeSetCollisionType(probe.shapes[CP_CIRCLE_SHAPE], 13);
    cpSpaceStep(probe.space, 1);
    return probe;
}

static void freeProbe(Probe probe) {
    cpSpaceFree(probe.space);
    cpConstraintFree(probe.joint);
    for (int type = 0; type < CP_NUM_SHAPES; type++) cpShapeFree(probe.shapes[type]);
    cpBodyFree(probe.body);
}

static bool objectsMatch(Probe probe) {
    const cpBody *body = probe.body;
    const cpCircleShape *circle = (const cpCircleShape *)probe.shapes[CP_CIRCLE_SHAPE];
    const cpSegmentShape *segment = (const cpSegmentShape *)probe.shapes[CP_SEGMENT_SHAPE];
    const cpPolyShape *poly = (const cpPolyShape *)probe.shapes[CP_POLY_SHAPE];
    return cpSpaceGetStaticBody(probe.space) == &probe.space->_staticBody &&
           probe.space->staticBody == &probe.space->_staticBody && probe.space->stamp == 1 &&
           probe.space->shapeIDCounter == 2 && cpxIsStatic(probe.space->staticBody) &&
           body->m == 2 && body->userData == probe.space && body->constraintList == probe.joint &&
           circle->shape.type == 13 && circle->shape.filter.group == CP_NO_GROUP &&
           circle->r == 5 && segment->shape.hashid == 1 && segment->r == 1 && poly->r == 7 &&
           poly->count == 4 && poly->planes == poly->_planes && probe.joint->b == body &&
           ((const cpPinJoint *)probe.joint)->dist == 11;
}

static bool arbitersMatch(Probe probe) {
    const cpSpace *space = probe.space;
    const cpHashSet *cache = space->cachedArbiters;
    if (space->arbiters->num != 1 || cache->entries != 1 || cache->size < 2 || cache->defaultValue)
        return false;
    const cpArbiter *arbiter = space->arbiters->arr[0];
    if (arbiter->body_a != probe.body || arbiter->handler != &space->defaultHandler ||
        arbiter->stamp != 1 || arbiter->count != 1)
        return false;
    const cpContactBufferHeader *ring = space->contactBuffersHead;
    const cpxBin *first = cache->buffers->arr[0];
    return arbiter->contacts->r1.y == -5 && arbiter->contacts->hash == 0 &&
           first->element == arbiter && ring->stamp == 1 && ring->next == ring &&
           ring->count == 1 && cache->pooledBins == first + CP_BUFFER_BYTES / sizeof(cpxBin) - 1 &&
           cpxFindArbiter(space, arbiter->a, arbiter->b) == arbiter;
}

static bool spaceHashMatches(cpxChipmunk *chipmunk) {
    cpSpatialIndex *index = cpSpaceHashNew(17, 100, NULL, NULL);
    const cpxSpaceHashHead *hash = (const cpxSpaceHashHead *)index;
    const bool matches =
        hash->cellSize == 17 && hash->cellCount >= 100 && hash->cellCount < 400 && hash->cells;
    chipmunk->spaceHashClass = index->klass;
    cpSpatialIndexFree(index);
    return matches;
}

/// An index that only notes the function that it is queried with.
typedef struct Spy {
    cpSpatialIndex base;
    cpSpatialIndexQueryFunc func;
} Spy;

static void noteFunc(cpSpatialIndex *index, void *subject, cpBB bounds,
                     cpSpatialIndexQueryFunc func, void *data) {
    (void)subject, (void)bounds, (void)data;
    ((Spy *)index)->func = func;
}

// A space that stays locked, and a shape with no body, leave the query nothing else to look at.
static cpSpatialIndexQueryFunc findShapeQueryFunc(void) {
    cpSpatialIndexClass klass = {.query = noteFunc};
    Spy spy = {.base.klass = &klass};
    cpSpace space = {.staticShapes = &spy.base, .dynamicShapes = &spy.base, .locked = 1};
    cpShape probe = {.body = NULL};
    cpSpaceShapeQuery(&space, &probe, NULL, NULL);
    return spy.func;
}

cpxStatus cpxCheckChipmunk(cpxChipmunk *chipmunk, const char *caller) {
    if (checkVersion(caller) != CPX_OK) return CPX_ERROR_UNSUPPORTED;
    if (!hasSameFloats()) {
        return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                       "chipmunk_ext was built with cpFloat as %s and Chipmunk was not; give both "
                       "the same CP_USE_DOUBLES",
                       CP_USE_DOUBLES ? "double" : "float");
    }
    if (!tellsBodyTypesApart()) {
        return cpxFail(
            CPX_ERROR_UNSUPPORTED, caller,
            "this Chipmunk cannot tell body types apart; rebuild it without -ffast-math, as the "
            "portable build does for you (PORTABLE=1 for make, CPX_PORTABLE for CMake)");
    }
    const Probe probe = newProbe();
    const bool matches = objectsMatch(probe) && arbitersMatch(probe) && spaceHashMatches(chipmunk);
    chipmunk->updateVelocity = probe.body->velocity_func;
    chipmunk->updatePosition = probe.body->position_func;
    for (int type = 0; matches && type < CP_NUM_SHAPES; type++)
        chipmunk->shapeClasses[type] = probe.shapes[type]->klass;
    freeProbe(probe);
    if (matches) chipmunk->shapeQueryFunc = findShapeQueryFunc();
    if (matches) return CPX_OK;
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "Chipmunk's struct layout differs from its headers'; build chipmunk_ext with "
                   "the same headers and CP_* definitions as the Chipmunk that it links to");
}
