// A belt's getters.
#include "../base/error.h"
#include "belt.h"

cpFloat cpxConveyorGetSpeed(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.wanted.speed;
}

cpFloat cpxConveyorGetFriction(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.wanted.friction;
}

cpFloat cpxConveyorGetElasticity(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.wanted.elasticity;
}

cpShapeFilter cpxConveyorGetFilter(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? cpShapeFilterNew(0, 0, 0) : belt->state.wanted.filter;
}

cpCollisionType cpxConveyorGetCollisionType(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.wanted.collisionType;
}

cpDataPointer cpxConveyorGetUserData(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? NULL : belt->state.wanted.userData;
}

cpxPose cpxConveyorGetPose(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? (cpxPose){cpvzero, 0} : belt->state.wanted.pose;
}

cpFloat cpxConveyorGetSegmentLength(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.segmentLength;
}

int cpxConveyorGetCleatCount(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : (int)belt->state.cleats.count;
}

cpFloat cpxConveyorGetCleatHeight(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.cleats.height;
}

cpFloat cpxConveyorGetCleatRadius(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->state.cleats.radius;
}

cpBool cpxConveyorIsFloor(const cpxConveyor *belt) {
    return !CPX_REFUSE_NULL(belt) && belt->path->isFloor;
}

cpFloat cpxConveyorGetGravity(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->gravity;
}

cpBool cpxConveyorGetCentering(const cpxConveyor *belt) {
    return !CPX_REFUSE_NULL(belt) && belt->state.wanted.isCentering;
}

int cpxConveyorGetPointCount(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->path->pointCount;
}

cpVect cpxConveyorGetPoint(const cpxConveyor *belt, int index) {
    if (CPX_REFUSE_NULL(belt)) return cpvzero;
    if (index >= 0 && index < belt->path->pointCount) return belt->path->points[index];
    cpxFail(CPX_ERROR_RANGE, __func__, "index is %d; pass one from 0 to %d", index,
            belt->path->pointCount - 1);
    return cpvzero;
}

cpFloat cpxConveyorGetRadius(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : belt->path->radius;
}

double cpxConveyorGetTravel(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : cpxBeltTravel(belt);
}
