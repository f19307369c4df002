// Chipmunk's setters, as redirect.h renames them. Each calls Chipmunk's own, and then tells any
// world that knows the object, so that the edit is recorded and queries see it.
#include "../physics/bodies.h"
#include "local_time.h"

#include <chipmunk/chipmunk_unsafe.h>
#include <chipmunk_ext/redirect_calls.h>

/// The world of a record, unless it is closing or must play as release 1.1 did, which heard
/// nothing.
static const cpxWorld *mendingWorld(const cpxTracked *tracked) {
    const cpxWorld *world = tracked ? cpxWorldOf(tracked) : NULL;
    return world && !world->playsRelease1 && !tracked->isPart ? world : NULL;
}

static void noteEdit(cpxObjectKind kind, const void *object) {
    CPX_EACH_RECORD(tracked, kind, object) cpxTrackerNoteEdit(tracked);
}

/// For an edit that changes where shapes are.
static void noteMove(cpxObjectKind kind, const void *object) {
    CPX_EACH_RECORD(tracked, kind, object) {
        cpxTrackerNoteEdit(tracked);
        if (mendingWorld(tracked)) cpxTrackerReindex(tracked);
    }
}

// What is awake is compared in every frame anyway, and these two spare it the search for its world.

static void noteBodyEdit(const cpBody *body) {
    if (cpxBodyIsResting(body)) noteEdit(CPX_OBJECT_BODY, body);
}

static void noteShapeEdit(const cpShape *shape) {
    const cpBody *body = cpShapeGetBody(shape);
    if (body && cpxBodyIsResting(body)) noteEdit(CPX_OBJECT_SHAPE, shape);
}

/// The game may go on to free the user data that it is replacing, which older frames still have.
static void noteUserDataEdit(cpxObjectKind kind, const void *object) {
    CPX_EACH_RECORD(tracked, kind, object) {
        cpxTrackerNoteEdit(tracked);
        if (!cpxHasLooseUserData(tracked)) continue;
        tracked->hadLooseUserData = true;
        if (!tracked->isReleased || tracked->isOwned) continue;
        cpxTrackerCutOff(tracked, CPX_LOSS_USER_DATA);
        return;
    }
}

// Bodies.

void cpx_cpBodySetPosition(cpBody *body, cpVect pos) {
    cpxSetPosition(body, pos);
    noteMove(CPX_OBJECT_BODY, body);
}

void cpx_cpBodySetAngle(cpBody *body, cpFloat a) {
    cpxSetAngle(body, a);
    noteMove(CPX_OBJECT_BODY, body);
}

// Chipmunk loses track of the contacts and joints that sleep with a body whose type changes.
void cpx_cpBodySetType(cpBody *body, cpBodyType type) {
    if (type == cpBodyGetType(body)) return;
    CPX_EACH_RECORD(tracked, CPX_OBJECT_BODY, body) {
        if (mendingWorld(tracked)) cpxTrackerWakeAround(tracked->tracker, body);
    }
    cpBodySetType(body, type);
    cpxFollowMassChange(body);
    noteMove(CPX_OBJECT_BODY, body);
}

void cpx_cpBodySetUserData(cpBody *body, cpDataPointer userData) {
    noteUserDataEdit(CPX_OBJECT_BODY, body);
    cpBodySetUserData(body, userData);
}

void cpx_cpBodySetMoment(cpBody *body, cpFloat i) {
    cpBodySetMoment(body, i);
    noteBodyEdit(body);
}

void cpx_cpBodySetCenterOfGravity(cpBody *body, cpVect cog) {
    cpBodySetCenterOfGravity(body, cog);
    noteBodyEdit(body);
}

// A frozen body shows zeros already, but one of them is -0: see track/hidden.c.

static bool isPlainZero(cpVect rate) {
    return cpveql(rate, cpvzero) && !signbit(rate.x) && !signbit(rate.y);
}

static void noteStop(const cpBody *body, cpxStopped stopped) {
    CPX_EACH_RECORD(tracked, CPX_OBJECT_BODY, body) {
        const cpxWorld *world = mendingWorld(tracked);
        if (world && !world->isClosing)
            cpxLocalTimeStop(world->localTime, body, tracked->id, stopped);
    }
}

void cpx_cpBodySetVelocity(cpBody *body, cpVect velocity) {
    if (isPlainZero(velocity) && !isPlainZero(cpBodyGetVelocity(body)))
        noteStop(body, CPX_STOPPED_MOVING);
    cpBodySetVelocity(body, velocity);
    noteBodyEdit(body);
}

void cpx_cpBodySetAngularVelocity(cpBody *body, cpFloat angularVelocity) {
    if (isPlainZero(cpv(angularVelocity, 0)) &&
        !isPlainZero(cpv(cpBodyGetAngularVelocity(body), 0)))
        noteStop(body, CPX_STOPPED_TURNING);
    cpBodySetAngularVelocity(body, angularVelocity);
    noteBodyEdit(body);
}

void cpx_cpBodySetForce(cpBody *body, cpVect force) {
    cpBodySetForce(body, force);
    noteBodyEdit(body);
}

void cpx_cpBodySetTorque(cpBody *body, cpFloat torque) {
    cpBodySetTorque(body, torque);
    noteBodyEdit(body);
}

void cpx_cpBodySetVelocityUpdateFunc(cpBody *body, cpBodyVelocityFunc velocityFunc) {
    cpBodySetVelocityUpdateFunc(body, velocityFunc);
    noteBodyEdit(body);
}

void cpx_cpBodySetPositionUpdateFunc(cpBody *body, cpBodyPositionFunc positionFunc) {
    cpBodySetPositionUpdateFunc(body, positionFunc);
    noteBodyEdit(body);
}

void cpx_cpBodyApplyForceAtWorldPoint(cpBody *body, cpVect force, cpVect point) {
    cpBodyApplyForceAtWorldPoint(body, force, point);
    noteBodyEdit(body);
}

void cpx_cpBodyApplyForceAtLocalPoint(cpBody *body, cpVect force, cpVect point) {
    cpBodyApplyForceAtLocalPoint(body, force, point);
    noteBodyEdit(body);
}

void cpx_cpBodyApplyImpulseAtWorldPoint(cpBody *body, cpVect impulse, cpVect point) {
    cpBodyApplyImpulseAtWorldPoint(body, impulse, point);
    noteBodyEdit(body);
}

void cpx_cpBodyApplyImpulseAtLocalPoint(cpBody *body, cpVect impulse, cpVect point) {
    cpBodyApplyImpulseAtLocalPoint(body, impulse, point);
    noteBodyEdit(body);
}

// Shapes.

void cpx_cpShapeSetBody(cpShape *shape, cpBody *body) {
    const cpBody *former = cpShapeGetBody(shape);
    cpShapeSetBody(shape, body);
    cpxTracked *tracked = cpxNextRecord(CPX_OBJECT_SHAPE, shape, NULL);
    if (tracked && cpxWorldOf(tracked) && body != former) cpxTrackerNoteNewBody(tracked);
}

void cpx_cpShapeSetUserData(cpShape *shape, cpDataPointer userData) {
    noteUserDataEdit(CPX_OBJECT_SHAPE, shape);
    cpShapeSetUserData(shape, userData);
}

void cpx_cpShapeSetMass(cpShape *shape, cpFloat mass) {
    cpShapeSetMass(shape, mass);
    cpxFollowMassChange(cpShapeGetBody(shape));
    noteShapeEdit(shape);
}

void cpx_cpShapeSetDensity(cpShape *shape, cpFloat density) {
    cpShapeSetDensity(shape, density);
    cpxFollowMassChange(cpShapeGetBody(shape));
    noteShapeEdit(shape);
}

void cpx_cpShapeSetSensor(cpShape *shape, cpBool sensor) {
    cpShapeSetSensor(shape, sensor);
    noteShapeEdit(shape);
}

void cpx_cpShapeSetElasticity(cpShape *shape, cpFloat elasticity) {
    cpShapeSetElasticity(shape, elasticity);
    noteShapeEdit(shape);
}

void cpx_cpShapeSetFriction(cpShape *shape, cpFloat friction) {
    cpShapeSetFriction(shape, friction);
    noteShapeEdit(shape);
}

void cpx_cpShapeSetSurfaceVelocity(cpShape *shape, cpVect surfaceVelocity) {
    cpShapeSetSurfaceVelocity(shape, surfaceVelocity);
    noteShapeEdit(shape);
}

void cpx_cpShapeSetCollisionType(cpShape *shape, cpCollisionType collisionType) {
    cpShapeSetCollisionType(shape, collisionType);
    noteShapeEdit(shape);
}

void cpx_cpShapeSetFilter(cpShape *shape, cpShapeFilter filter) {
    cpShapeSetFilter(shape, filter);
    noteShapeEdit(shape);
}

void cpx_cpCircleShapeSetRadius(cpShape *shape, cpFloat radius) {
    cpCircleShapeSetRadius(shape, radius);
    cpxFollowShapeChange(shape);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

void cpx_cpCircleShapeSetOffset(cpShape *shape, cpVect offset) {
    cpCircleShapeSetOffset(shape, offset);
    cpxFollowShapeChange(shape);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

void cpx_cpSegmentShapeSetNeighbors(cpShape *shape, cpVect prev, cpVect next) {
    cpSegmentShapeSetNeighbors(shape, prev, next);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

void cpx_cpSegmentShapeSetEndpoints(cpShape *shape, cpVect a, cpVect b) {
    cpSegmentShapeSetEndpoints(shape, a, b);
    cpxFollowShapeChange(shape);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

void cpx_cpSegmentShapeSetRadius(cpShape *shape, cpFloat radius) {
    cpSegmentShapeSetRadius(shape, radius);
    cpxFollowShapeChange(shape);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

void cpx_cpPolyShapeSetRadius(cpShape *shape, cpFloat radius) {
    cpPolyShapeSetRadius(shape, radius);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

/// A polygon with new vertices has no outline at all until it is cached, so that cannot wait.
static void noteNewVerts(cpShape *shape) {
    if (cpShapeGetSpace(shape) && mendingWorld(cpxNextRecord(CPX_OBJECT_SHAPE, shape, NULL)))
        cpShapeCacheBB(shape);
    noteMove(CPX_OBJECT_SHAPE, shape);
}

void cpx_cpPolyShapeSetVerts(cpShape *shape, int count, cpVect *verts, cpTransform transform) {
    cpPolyShapeSetVerts(shape, count, verts, transform);
    cpxFollowShapeChange(shape);
    noteNewVerts(shape);
}

void cpx_cpPolyShapeSetVertsRaw(cpShape *shape, int count, cpVect *verts) {
    cpPolyShapeSetVertsRaw(shape, count, verts);
    cpxFollowShapeChange(shape);
    noteNewVerts(shape);
}

// Constraints.

void cpx_cpConstraintSetPreSolveFunc(cpConstraint *constraint,
                                     cpConstraintPreSolveFunc preSolveFunc) {
    cpConstraintSetPreSolveFunc(constraint, preSolveFunc);
    noteEdit(CPX_OBJECT_CONSTRAINT, constraint);
}

void cpx_cpConstraintSetPostSolveFunc(cpConstraint *constraint,
                                      cpConstraintPostSolveFunc postSolveFunc) {
    cpConstraintSetPostSolveFunc(constraint, postSolveFunc);
    noteEdit(CPX_OBJECT_CONSTRAINT, constraint);
}

void cpx_cpConstraintSetUserData(cpConstraint *constraint, cpDataPointer userData) {
    noteUserDataEdit(CPX_OBJECT_CONSTRAINT, constraint);
    cpConstraintSetUserData(constraint, userData);
}

// The space, and sleep.

void cpx_cpSpaceEachBody(cpSpace *space, cpSpaceBodyIteratorFunc func, void *data) {
    const cpxWorld *world = cpxSpaceGetWorld(space);
    if (!world || world->playsRelease1 || !cpxTrackerEachBody(world->tracker, func, data))
        cpSpaceEachBody(space, func, data);
}

void cpx_cpSpaceSetSleepTimeThreshold(cpSpace *space, cpFloat sleepTimeThreshold) {
    const cpxWorld *world = cpxSpaceGetWorld(space);
    cpSpaceSetSleepTimeThreshold(space, sleepTimeThreshold);
    if (world && !world->playsRelease1 && sleepTimeThreshold == (cpFloat)INFINITY)
        cpxTrackerWakeAll(world->tracker);
}

// A world has a broadphase of its own.
void cpx_cpSpaceUseSpatialHash(cpSpace *space, cpFloat dim, int count) {
    const cpxWorld *world = cpxSpaceGetWorld(space);
    if (!world || world->playsRelease1) cpSpaceUseSpatialHash(space, dim, count);
}

void cpx_cpBodySleepWithGroup(cpBody *body, cpBody *group) {
    const cpxTracked *tracked =
        cpBodyGetSpace(body) ? cpxNextRecord(CPX_OBJECT_BODY, body, NULL) : NULL;
    if (mendingWorld(tracked)) {
        cpxSleepWithNeighbours(body, group);
    } else {
        cpBodySleepWithGroup(body, group);
    }
}

void cpx_cpBodySleep(cpBody *body) {
    cpx_cpBodySleepWithGroup(body, NULL);
}
