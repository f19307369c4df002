#include "fitness.h"

typedef struct Inspector {
    Audit *audit;
    const cpShape *shape; ///< The one that Chipmunk is describing.
} Inspector;

// A grip on a body that is far easier to turn than to move would abort Chipmunk as unsolvable.
static bool canBeGripped(cpBody *body, const cpShape *shape) {
    const cpVect centre = cpBodyLocalToWorld(body, cpBodyGetCenterOfGravity(body));
    return cpBodyGetMass(body) <= 100 && cpBodyGetMoment(body) >= 10 &&
           cpBBContainsBB(cpBBNewForCircle(centre, 150), cpShapeGetBB(shape));
}

static cpSpaceDebugColor checkShape(cpShape *shape, void *data) {
    Inspector *inspector = data;
    cpBody *body = cpShapeGetBody(shape);
    inspector->shape = shape;
    auditThat(inspector->audit, "look for a shape", hasLook(shape) || !cpShapeGetUserData(shape));
    auditThat(inspector->audit, "body for a shape",
              cpBodyGetSpace(body) &&
                  (cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC || canBeGripped(body, shape)));
    return (cpSpaceDebugColor){0, 0, 0, 0};
}

// Asking a shape for what its class lacks aborts Chipmunk, and its look says what to ask for.
static void checkForm(const Inspector *inspector, Form form) {
    auditThat(inspector->audit, "look for a shape",
              !hasLook(inspector->shape) || formOf(inspector->shape) == form);
}

static void checkCircle(cpVect at, cpFloat angle, cpFloat radius, cpSpaceDebugColor outline,
                        cpSpaceDebugColor fill, void *inspector) {
    (void)at, (void)angle, (void)radius, (void)outline, (void)fill;
    checkForm(inspector, FORM_BALL);
}

static void checkSegment(cpVect a, cpVect b, cpFloat radius, cpSpaceDebugColor outline,
                         cpSpaceDebugColor fill, void *inspector) {
    (void)a, (void)b, (void)radius, (void)outline, (void)fill;
    checkForm(inspector, FORM_BAR);
}

static void checkPolygon(int count, const cpVect *corners, cpFloat radius,
                         cpSpaceDebugColor outline, cpSpaceDebugColor fill, void *inspector) {
    (void)corners, (void)radius, (void)outline, (void)fill;
    checkForm(inspector, count == 4 ? FORM_BOX : FORM_COUNT);
}

// Its tread is drawn mark by mark.
static void checkBelt(cpxConveyor *belt, void *audit) {
    auditThat(audit, "length for a belt", cpxConveyorGetOutlineLength(belt) <= 10 * STAGE_WIDTH);
}

static void refuseShape(cpBody *hand, cpShape *shape, void *audit) {
    (void)hand, (void)shape;
    auditThat(audit, "hand", false);
}

static void checkGrip(cpBody *hand, cpConstraint *grip, void *audit) {
    (void)hand;
    auditThat(audit, "grip", cpConstraintIsPivotJoint(grip));
}

void auditFitness(Audit *audit, cpBody *hand) {
    cpSpace *space = audit->stage->space;
    auditThat(audit, "collision persistence", cpSpaceGetCollisionPersistence(space) > 0);
    if (hand) cpBodyEachShape(hand, refuseShape, audit);
    if (hand) cpBodyEachConstraint(hand, checkGrip, audit);
    cpxWorldEachConveyor(audit->stage->world, checkBelt, audit);

    // Debug drawing is the one public way to learn a shape's class.
    cpSpaceDebugDraw(space, &(cpSpaceDebugDrawOptions){.drawCircle = checkCircle,
                                                       .drawFatSegment = checkSegment,
                                                       .drawPolygon = checkPolygon,
                                                       .flags = CP_SPACE_DEBUG_DRAW_SHAPES,
                                                       .colorForShape = checkShape,
                                                       .data = &(Inspector){audit, NULL}});
}
