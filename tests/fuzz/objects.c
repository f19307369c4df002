// Moves on bodies, shapes and constraints.
#include "fuzz.h"

/// Chipmunk aborts on a joint with no dynamic body, so these, whose type changes, get none.
static char changesType;

static cpBody *chooseBody(void) {
    return choose(8) == 7 ? cpSpaceGetStaticBody(game.space) : chooseSlot(CPX_OBJECT_BODY)->body;
}

static void addShapeTo(cpBody *body) {
    const cpVect corners[] = {{9, 0}, {7, 6}, {2, 9}, {-5, 8}, {-9, 1}, {-6, -7}, {0, -9}, {7, -6}};
    const int form = choose(4);
    cpShape *shape = form == 0   ? cpCircleShapeNew(body, 9, cpvzero)
                     : form == 1 ? cpSegmentShapeNew(body, cpv(-15, 0), cpv(15, 0), 3)
                     : form == 2 ? cpBoxShapeNew(body, 18, 18, 0)
                                 : cpPolyShapeNewRaw(body, 8, corners, 0);
    cpShapeSetFriction(shape, 0.8);
    if (TRY(cpxWorldAddShape(game.world, shape))) {
        *chooseSlot(CPX_OBJECT_SHAPE) = (cpxObject){.shape = shape};
    } else {
        cpShapeFree(shape);
    }
}

static void addBody(void) {
    cpBody *body = cpBodyNew(1, 100);
    cpBodySetPosition(body, choosePoint());
    if (choose(4) == 3) cpBodySetUserData(body, &changesType);
    if (!TRY(cpxWorldAddBody(game.world, body))) {
        cpBodyFree(body);
        return;
    }
    *chooseSlot(CPX_OBJECT_BODY) = (cpxObject){.body = body};
    if (choose(8) != 7) addShapeTo(body);
}

static void addShape(void) {
    cpBody *body = chooseBody();
    if (body) addShapeTo(body);
}

static void addJoint(void) {
    cpBody *a = chooseBody(), *b = chooseBody();
    if (!a || !b || cpBodyGetUserData(a) || cpBodyGetUserData(b)) return;
    const int form = choose(3);
    cpConstraint *joint = form == 0   ? cpPivotJointNew(a, b, choosePoint())
                          : form == 1 ? cpRatchetJointNew(a, b, 0, 1)
                                      : cpDampedSpringNew(a, b, cpvzero, cpvzero, 20, 30, 1);
    if (TRY(cpxWorldAddConstraint(game.world, joint))) {
        *chooseSlot(CPX_OBJECT_CONSTRAINT) = (cpxObject){.constraint = joint};
    } else {
        cpConstraintFree(joint);
    }
}

static void placeObject(void) {
    cpxWorld *world = game.world;
    const int action = choose(9);
    const cpxObject object = *chooseSlot((cpxObjectKind)(CPX_OBJECT_BODY + action / 3));
    if (action == 0) TRY(cpxWorldAddBody(world, object.body));
    if (action == 1) CALL(cpxWorldRemoveBody(world, object.body));
    if (action == 2) CALL(cpxWorldDestroyBody(world, object.body));
    if (action == 3) TRY(cpxWorldAddShape(world, object.shape));
    if (action == 4) CALL(cpxWorldRemoveShape(world, object.shape));
    if (action == 5) CALL(cpxWorldDestroyShape(world, object.shape));
    if (action == 6) TRY(cpxWorldAddConstraint(world, object.constraint));
    if (action == 7) CALL(cpxWorldRemoveConstraint(world, object.constraint));
    if (action == 8) CALL(cpxWorldDestroyConstraint(world, object.constraint));
}

static void changeType(cpBody *body) {
    // A change of type wakes neither the body nor what sleeps on it, and Chipmunk then aborts or
    // leaks their contacts.
    if (cpBodyGetType(body) == CP_BODY_TYPE_STATIC) cpBodyActivateStatic(body, NULL);
    cpBodyActivate(body);
    cpBodySetType(body, (cpBodyType)choose(3));
    if (cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC) return;
    cpBodySetMass(body, 1);
    cpBodySetMoment(body, 100);
}

static void editObject(void) {
    cpBody *body = chooseSlot(CPX_OBJECT_BODY)->body;
    cpShape *shape = chooseSlot(CPX_OBJECT_SHAPE)->shape;
    const int action = choose(5);
    if (game.isClosing) return;
    if (action == 0 && shape && cpShapeGetSpace(shape)) cpShapeSetSensor(shape, (cpBool)choose(2));
    if (!body || !cpBodyGetSpace(body)) return;
    if (action == 1 && cpBodyGetType(body) != CP_BODY_TYPE_STATIC)
        cpBodySetVelocity(body, choosePoint());
    if (action == 2) cpxWorldGetDrawPose(game.world, body);
    if (cpSpaceIsLocked(game.space)) return;
    if (action == 3 && cpBodyGetUserData(body)) changeType(body);
    if (action != 4) return;
    cpBodySetPosition(body, choosePoint());
    cpSpaceReindexShapesForBody(game.space, body);
}

static void goBehindTheWorldsBack(void) {
    if (game.depth) return;
    if (!game.ownBody) {
        game.ownBody = cpSpaceAddBody(game.space, cpBodyNew(1, 100));
        game.ownShape = cpSpaceAddShape(game.space, cpCircleShapeNew(game.ownBody, 9, cpv(50, 20)));
    } else if (cpBodyGetSpace(game.ownBody)) {
        cpSpaceRemoveShape(game.space, game.ownShape);
        cpSpaceRemoveBody(game.space, game.ownBody);
        cpShapeFree(game.ownShape);
        cpBodyFree(game.ownBody);
        game.ownShape = NULL;
        game.ownBody = NULL;
    }
}

static void onShape(cpShape *shape, void *data) {
    (void)data;
    cpxShapeGetConveyor(shape);
    react(HOOK_VISIT);
}

static void query(void) {
    const cpBB bounds = cpBBNewForCircle(choosePoint(), 40);
    if (!game.isClosing) cpSpaceBBQuery(game.space, bounds, CP_SHAPE_FILTER_ALL, onShape, NULL);
}

void moveObjects(void) {
    static void (*const moves[])(void) = {addBody,    addBody,     addShape,
                                          addJoint,   placeObject, placeObject,
                                          editObject, query,       goBehindTheWorldsBack};
    moves[choose(sizeof moves / sizeof *moves)]();
}
