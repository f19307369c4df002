#include "reading.h"

typedef struct Reader {
    Reading reading;
    bool labelled;
    const cpShape *shape; ///< The one being drawn.
    uint64_t properties;  ///< Of that shape.
} Reader;

void foldWord(uint64_t *digest, uint64_t word) {
    const uint64_t mixed = (*digest ^ word) * 0xD6E8FEB86659FD93U + 1;
    *digest = mixed ^ (mixed >> 32);
}

void foldFloat(uint64_t *digest, double value) {
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    foldWord(digest, word);
}

void foldVect(uint64_t *digest, cpVect value) {
    foldFloat(digest, value.x);
    foldFloat(digest, value.y);
}

static void foldFloats(uint64_t *digest, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) foldFloat(digest, values[i]);
}

#define FOLD(digest, ...)                             \
    foldFloats(digest, (const double[]){__VA_ARGS__}, \
               sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
#define XY(vector) (vector).x, (vector).y

static double labelOf(const Reader *reader, const Label *label) {
    if (!label) return -1;
    return reader->labelled ? label->number : 0;
}

/// A shape is known by its box, since its address means nothing in another run.
static void foldShapeName(const Reader *reader, uint64_t *digest, const cpShape *shape) {
    const cpBB box = cpShapeGetBB(shape);
    FOLD(digest, box.l, box.b, box.r, box.t, labelOf(reader, cpShapeGetUserData(shape)));
}

static void foldJointSettings(uint64_t *digest, const cpConstraint *joint) {
    if (cpConstraintIsPinJoint(joint))
        FOLD(digest, XY(cpPinJointGetAnchorA(joint)), XY(cpPinJointGetAnchorB(joint)),
             cpPinJointGetDist(joint));
    if (cpConstraintIsSlideJoint(joint))
        FOLD(digest, XY(cpSlideJointGetAnchorA(joint)), XY(cpSlideJointGetAnchorB(joint)),
             cpSlideJointGetMin(joint), cpSlideJointGetMax(joint));
    if (cpConstraintIsPivotJoint(joint))
        FOLD(digest, XY(cpPivotJointGetAnchorA(joint)), XY(cpPivotJointGetAnchorB(joint)));
    if (cpConstraintIsGrooveJoint(joint))
        FOLD(digest, XY(cpGrooveJointGetGrooveA(joint)), XY(cpGrooveJointGetGrooveB(joint)),
             XY(cpGrooveJointGetAnchorB(joint)));
    if (cpConstraintIsDampedSpring(joint))
        FOLD(digest, XY(cpDampedSpringGetAnchorA(joint)), XY(cpDampedSpringGetAnchorB(joint)),
             cpDampedSpringGetRestLength(joint), cpDampedSpringGetStiffness(joint),
             cpDampedSpringGetDamping(joint));
    if (cpConstraintIsDampedRotarySpring(joint))
        FOLD(digest, cpDampedRotarySpringGetRestAngle(joint),
             cpDampedRotarySpringGetStiffness(joint), cpDampedRotarySpringGetDamping(joint));
    if (cpConstraintIsRotaryLimitJoint(joint))
        FOLD(digest, cpRotaryLimitJointGetMin(joint), cpRotaryLimitJointGetMax(joint));
    if (cpConstraintIsRatchetJoint(joint))
        FOLD(digest, cpRatchetJointGetAngle(joint), cpRatchetJointGetPhase(joint),
             cpRatchetJointGetRatchet(joint));
    if (cpConstraintIsGearJoint(joint))
        FOLD(digest, cpGearJointGetPhase(joint), cpGearJointGetRatio(joint));
    if (cpConstraintIsSimpleMotor(joint)) FOLD(digest, cpSimpleMotorGetRate(joint));
}

static void readJoint(cpConstraint *joint, void *data) {
    Reader *reader = data;
    FOLD(&reader->reading.digests[ASPECT_JOINTS], cpConstraintGetImpulse(joint),
         labelOf(reader, cpConstraintGetUserData(joint)));
}

static void readBodyJoint(cpBody *body, cpConstraint *joint, void *data) {
    Reader *reader = data;
    uint64_t properties = body == cpConstraintGetBodyA(joint);
    FOLD(&properties, cpConstraintGetMaxForce(joint), cpConstraintGetErrorBias(joint),
         cpConstraintGetMaxBias(joint), cpConstraintGetCollideBodies(joint),
         !cpConstraintGetPreSolveFunc(joint), !cpConstraintGetPostSolveFunc(joint),
         labelOf(reader, cpConstraintGetUserData(joint)), labelOf(reader, cpBodyGetUserData(body)));
    foldJointSettings(&properties, joint);
    reader->reading.digests[ASPECT_PROPERTIES] += properties;
    readJoint(joint, reader);
}

static void readContact(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    Reader *reader = data;
    uint64_t contact = 0;
    uint64_t *digest = &contact;
    CP_ARBITER_GET_SHAPES(arbiter, own, other);
    foldShapeName(reader, digest, other);
    const cpContactPointSet set = cpArbiterGetContactPointSet(arbiter);
    for (int i = 0; i < set.count; i++)
        FOLD(digest, XY(set.points[i].pointA), XY(set.points[i].pointB), set.points[i].distance);
    foldVect(digest, set.normal);
    foldVect(digest, cpArbiterTotalImpulse(arbiter));
    foldVect(digest, cpArbiterGetSurfaceVelocity(arbiter));
    FOLD(digest, cpArbiterGetFriction(arbiter), cpArbiterGetRestitution(arbiter),
         cpArbiterIsFirstContact(arbiter), labelOf(reader, cpArbiterGetUserData(arbiter)));
    foldFloat(digest, cpArbiterTotalKE(arbiter));
    reader->reading.digests[ASPECT_CONTACTS] += contact;
    foldWord(&reader->reading.digests[ASPECT_CONTACT_ORDER], contact);
}

static void readBodyShape(cpBody *body, cpShape *shape, void *data) {
    (void)body;
    Reader *reader = data;
    foldShapeName(reader, &reader->reading.digests[ASPECT_OUTLINES], shape);
}

static void readBody(cpBody *body, void *data) {
    Reader *reader = data;
    const double label = labelOf(reader, cpBodyGetUserData(body));
    uint64_t properties = cpBodyGetType(body);
    FOLD(&properties, cpBodyGetMass(body), cpBodyGetMoment(body), label);
    foldVect(&properties, cpBodyGetCenterOfGravity(body));
    reader->reading.digests[ASPECT_PROPERTIES] += properties;

    uint64_t *motion = &reader->reading.digests[ASPECT_MOTION];
    foldVect(motion, cpBodyGetPosition(body));
    foldVect(motion, cpBodyGetRotation(body));
    foldVect(motion, cpBodyGetVelocity(body));
    foldVect(motion, cpBodyGetForce(body));
    FOLD(motion, cpBodyGetAngle(body), cpBodyGetAngularVelocity(body), cpBodyGetTorque(body),
         cpBodyIsSleeping(body), label);
    cpBodyEachShape(body, readBodyShape, reader);
    cpBodyEachConstraint(body, readBodyJoint, reader);
    cpBodyEachArbiter(body, readContact, reader);
}

// Debug drawing is the only public way to a shape's class and its outline in world coordinates.

static cpSpaceDebugColor startShape(cpShape *shape, void *data) {
    Reader *reader = data;
    const cpShapeFilter filter = cpShapeGetFilter(shape);
    reader->shape = shape;
    reader->properties = cpShapeGetCollisionType(shape);
    FOLD(&reader->properties, cpShapeGetFriction(shape), cpShapeGetElasticity(shape),
         cpShapeGetSensor(shape), cpShapeGetMass(shape), cpShapeGetMoment(shape),
         cpShapeGetArea(shape), filter.categories, filter.mask, filter.group != CP_NO_GROUP,
         labelOf(reader, cpShapeGetUserData(shape)),
         labelOf(reader, cpBodyGetUserData(cpShapeGetBody(shape))));
    foldVect(&reader->properties, cpShapeGetSurfaceVelocity(shape));
    foldVect(&reader->properties, cpShapeGetCenterOfGravity(shape));
    return (cpSpaceDebugColor){0};
}

static void finishShape(Reader *reader, cpFloat radius, const cpVect *outline, int count) {
    foldFloat(&reader->properties, radius);
    reader->reading.digests[ASPECT_PROPERTIES] += reader->properties;
    for (int i = 0; i < count; i++) foldVect(&reader->reading.digests[ASPECT_OUTLINES], outline[i]);
}

static void readCircle(cpVect centre, cpFloat angle, cpFloat radius, cpSpaceDebugColor outline,
                       cpSpaceDebugColor fill, void *data) {
    (void)angle, (void)outline, (void)fill;
    Reader *reader = data;
    foldVect(&reader->properties, cpCircleShapeGetOffset(reader->shape));
    finishShape(reader, radius, &centre, 1);
}

static void readSegment(cpVect a, cpVect b, cpFloat radius, cpSpaceDebugColor outline,
                        cpSpaceDebugColor fill, void *data) {
    (void)outline, (void)fill;
    Reader *reader = data;
    foldVect(&reader->properties, cpSegmentShapeGetA(reader->shape));
    foldVect(&reader->properties, cpSegmentShapeGetB(reader->shape));
    foldVect(&reader->properties, cpSegmentShapeGetNormal(reader->shape));
    finishShape(reader, radius, (const cpVect[]){a, b}, 2);
}

static void readPolygon(int count, const cpVect *corners, cpFloat radius, cpSpaceDebugColor outline,
                        cpSpaceDebugColor fill, void *data) {
    (void)outline, (void)fill;
    Reader *reader = data;
    for (int i = 0; i < count; i++)
        foldVect(&reader->properties, cpPolyShapeGetVert(reader->shape, i));
    finishShape(reader, radius, corners, count);
}

/// Summed, as the order in which contacts are drawn is not promised.
static void readContactMark(cpVect a, cpVect b, cpSpaceDebugColor colour, void *data) {
    (void)colour;
    Reader *reader = data;
    uint64_t mark = 0;
    FOLD(&mark, XY(a), XY(b));
    reader->reading.digests[ASPECT_CONTACTS] += mark;
}

static void readFound(cpShape *shape, void *data) {
    Reader *reader = data;
    foldShapeName(reader, &reader->reading.digests[ASPECT_QUERIES], shape);
}

static void readHit(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *data) {
    Reader *reader = data;
    readFound(shape, reader);
    FOLD(&reader->reading.digests[ASPECT_QUERIES], XY(point), XY(normal), alpha);
}

/// The probes lie where the tests keep their bodies: within a few hundred units of the origin.
static void readQueries(cpSpace *space, Reader *reader) {
    const cpShapeFilter all = CP_SHAPE_FILTER_ALL;
    const cpVect from = {-400, 40};
    const cpVect to = {400, -10};
    cpSpaceBBQuery(space, cpBBNew(-100, -250, 100, 100), all, readFound, reader);
    cpSpaceSegmentQuery(space, from, to, 2, all, readHit, reader);
    cpShape *first = cpSpaceSegmentQueryFirst(space, from, to, 0, all, NULL);
    cpShape *nearest = cpSpacePointQueryNearest(space, cpv(5, 25), 60, all, NULL);
    if (first) readFound(first, reader);
    if (nearest) readFound(nearest, reader);
}

Reading readWorld(cpxWorld *world, bool labelled) {
    cpSpace *space = cpxWorldGetSpace(world);
    Reader reader = {.labelled = labelled};
    // First, as any call to the world ends the effect of cpSpaceUseSpatialHash.
    reader.reading.digests[ASPECT_HASH] = cpxWorldGetHash(world);
    EXPECT(reader.reading.digests[ASPECT_HASH], "%s", cpxGetError());
    FOLD(&reader.reading.digests[ASPECT_PROPERTIES], XY(cpSpaceGetGravity(space)),
         cpSpaceGetIterations(space), cpSpaceGetDamping(space), cpSpaceGetCollisionSlop(space),
         cpSpaceGetCollisionBias(space), cpSpaceGetCollisionPersistence(space),
         cpSpaceGetIdleSpeedThreshold(space), cpSpaceGetSleepTimeThreshold(space),
         cpSpaceGetCurrentTimeStep(space), labelOf(&reader, cpSpaceGetUserData(space)));
    readBody(cpSpaceGetStaticBody(space), &reader);
    cpSpaceEachBody(space, readBody, &reader);
    cpSpaceEachConstraint(space, readJoint, &reader);
    cpSpaceDebugDrawOptions drawing = {
        .drawCircle = readCircle,
        .drawSegment = readContactMark,
        .drawFatSegment = readSegment,
        .drawPolygon = readPolygon,
        .flags = CP_SPACE_DEBUG_DRAW_SHAPES | CP_SPACE_DEBUG_DRAW_COLLISION_POINTS,
        .colorForShape = startShape,
        .data = &reader,
    };
    cpSpaceDebugDraw(space, &drawing);
    readQueries(space, &reader);

    return reader.reading;
}

const char *readingDifference(const Reading *a, const Reading *b) {
    static const char *const names[ASPECT_COUNT] = {"objects and their properties",
                                                    "the motion or order of bodies",
                                                    "the outlines or order of shapes",
                                                    "the impulses or order of joints",
                                                    "contacts",
                                                    "the order of contacts",
                                                    "query results",
                                                    "the game's own state",
                                                    "the hash"};
    for (int i = 0; i < ASPECT_COUNT; i++)
        if (a->digests[i] != b->digests[i]) return names[i];
    return NULL;
}
