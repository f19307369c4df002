// Whether the Chipmunk that was linked is the one whose headers this was compiled with.
//
// Each check trusts only what the earlier ones have shown, so a mismatch is found before any
// pointer in a struct is followed.
#include "../base/error.h"
#include "cache.h"

#if CP_VERSION_MAJOR != 7
#error "chipmunk_ext knows the structs of Chipmunk 7 only: compile it with that version's headers"
#endif

static const char *linkedVersion(void) {
#ifdef _MSC_VER
    // MSVC cannot import a variable that Chipmunk's header marks for export. The layout check
    // still catches another version's DLL.
    return "7";
#else
    return cpVersionString;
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
    const cpxBin *first = cache->buffers->arr[0];
    return arbiter->contacts->r1.y == -5 && arbiter->contacts->hash == 0 &&
           first->element == arbiter &&
           cache->pooledBins == first + CP_BUFFER_BYTES / sizeof(cpxBin) - 1 &&
           cpxWatchFindArbiter(space, arbiter->a, arbiter->b) == arbiter;
}

cpxStatus cpxCheckChipmunk(cpxShapeClasses *classes, const char *caller) {
    if (strtol(linkedVersion(), NULL, 10) != CP_VERSION_MAJOR) {
        return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                       "Chipmunk's version is %.20s; build and link against Chipmunk 7",
                       linkedVersion());
    }
    if (!hasSameFloats()) {
        return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                       "chipmunk_ext was built with cpFloat as %s and Chipmunk was not; give both "
                       "the same CP_USE_DOUBLES",
                       CP_USE_DOUBLES ? "double" : "float");
    }
    if (!tellsBodyTypesApart()) {
        return cpxFail(
            CPX_ERROR_UNSUPPORTED, caller,
            "this Chipmunk cannot tell body types apart; rebuild it without -ffast-math");
    }
    const Probe probe = newProbe();
    const bool matches = objectsMatch(probe) && arbitersMatch(probe);
    for (int type = 0; matches && type < CP_NUM_SHAPES; type++)
        classes->byType[type] = probe.shapes[type]->klass;
    freeProbe(probe);
    if (matches) return CPX_OK;
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "Chipmunk's struct layout differs from its headers'; build chipmunk_ext with "
                   "the same headers and CP_* definitions as the Chipmunk that it links to");
}
