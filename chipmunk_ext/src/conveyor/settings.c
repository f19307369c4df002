// A belt's setters and getters.
#include "../base/error.h"
#include "kit.h"

/// Whether a setter may go on. `isBad` is its verdict on the value, with the message set.
static cpxStatus checkChange(const cpxConveyor *belt, bool isBad, const char *caller) {
    if (cpxIsMissing(belt, "belt", caller) || isBad) return CPX_ERROR_ARGUMENT;
    return cpxBeltIsGone(belt, caller) ? CPX_ERROR_STATE : CPX_OK;
}

static cpxStatus announce(cpxConveyor *belt) {
    cpxBeltTouch(belt);
    cpxBeltPreview(belt);
    return CPX_OK;
}

cpxStatus cpxConveyorSetSpeed(cpxConveyor *belt, cpFloat speed) {
    const cpxStatus status =
        checkChange(belt, cpxIsBadBeltValue(speed, "speed", __func__), __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.speed = speed;
    return announce(belt);
}

cpxStatus cpxConveyorSetFriction(cpxConveyor *belt, cpFloat friction) {
    const bool isBad = cpxIsBadBeltAmount(friction, "friction", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.friction = friction;
    return announce(belt);
}

cpxStatus cpxConveyorSetElasticity(cpxConveyor *belt, cpFloat elasticity) {
    const bool isBad = cpxIsBadBeltAmount(elasticity, "elasticity", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.elasticity = elasticity;
    return announce(belt);
}

cpxStatus cpxConveyorSetFilter(cpxConveyor *belt, cpShapeFilter filter) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.filter = filter;
    return announce(belt);
}

cpxStatus cpxConveyorSetCollisionType(cpxConveyor *belt, cpCollisionType type) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.collisionType = type;
    return announce(belt);
}

cpxStatus cpxConveyorSetUserData(cpxConveyor *belt, cpDataPointer userData) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.userData = userData;
    return announce(belt);
}

cpxStatus cpxConveyorSetPose(cpxConveyor *belt, cpxPose pose) {
    const bool isBad = cpxIsBadBeltValue(pose.position.x, "the pose's x", __func__) ||
                       cpxIsBadBeltValue(pose.position.y, "the pose's y", __func__) ||
                       cpxIsBadBeltValue(pose.angle, "the pose's angle", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.pose = pose;
    return announce(belt);
}

cpxStatus cpxConveyorSetSegmentLength(cpxConveyor *belt, cpFloat length) {
    const bool isBad = cpxIsBadBeltAmount(length, "length", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK || length == belt->state.segmentLength) return status;
    const double count = cpxCountSegments(&belt->path, length);
    if (count > CPX_CONVEYOR_MAX_SEGMENTS) {
        return cpxFail(
            CPX_ERROR_RANGE, __func__,
            "a length of %g makes %g segments, and a belt has at most %d; make it longer",
            (double)length, count, CPX_CONVEYOR_MAX_SEGMENTS);
    }
    cpxKit *kit = cpxKitNewSegments(belt, length);
    if (!kit) return cpxFailMemory(__func__);

    const cpFloat former = belt->state.segmentLength;
    belt->state.segmentLength = length;
    cpxBeltTouch(belt);
    if (cpxKitInstall(belt, CPX_KIT_SEGMENTS, kit)) return CPX_OK;
    belt->state.segmentLength = former;
    return cpxFailMemory(__func__);
}

static bool areBadCleats(int count, cpFloat height, cpFloat radius, const char *caller) {
    if (cpxIsBadAmount(count, "count", caller) || cpxIsBadBeltAmount(height, "height", caller) ||
        cpxIsBadBeltAmount(radius, "radius", caller)) {
        return true;
    }
    if (count == 0 || height > 0) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "height is 0; give cleats a height, or a count of 0");
    return true;
}

static bool hasCleats(const cpxConveyor *belt, int count, cpFloat height, cpFloat radius) {
    const cpxKit *kit = belt->state.kits[CPX_KIT_CLEATS];
    if (!kit) return count == 0;
    return kit->count == (size_t)count && kit->height == height && kit->radius == radius;
}

cpxStatus cpxConveyorSetCleats(cpxConveyor *belt, int count, cpFloat height, cpFloat radius) {
    const bool isBad = areBadCleats(count, height, radius, __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK || hasCleats(belt, count, height, radius)) return status;
    if (count > CPX_CONVEYOR_MAX_CLEATS) {
        return cpxFail(CPX_ERROR_RANGE, __func__, "count is %d; give a belt at most %d cleats",
                       count, CPX_CONVEYOR_MAX_CLEATS);
    }
    cpxKit *kit = count > 0 ? cpxKitNewCleats(belt, count, height, radius) : NULL;
    if (count > 0 && !kit) return cpxFailMemory(__func__);
    cpxBeltTouch(belt);
    return cpxKitInstall(belt, CPX_KIT_CLEATS, kit) ? CPX_OK : cpxFailMemory(__func__);
}

cpFloat cpxConveyorGetSpeed(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->state.wanted.speed;
}

cpFloat cpxConveyorGetFriction(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->state.wanted.friction;
}

cpFloat cpxConveyorGetElasticity(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->state.wanted.elasticity;
}

cpShapeFilter cpxConveyorGetFilter(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? cpShapeFilterNew(0, 0, 0) : belt->state.wanted.filter;
}

cpCollisionType cpxConveyorGetCollisionType(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->state.wanted.collisionType;
}

cpDataPointer cpxConveyorGetUserData(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? NULL : belt->state.wanted.userData;
}

cpxPose cpxConveyorGetPose(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? (cpxPose){cpvzero, 0} : belt->state.wanted.pose;
}

cpFloat cpxConveyorGetSegmentLength(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->state.segmentLength;
}

int cpxConveyorGetPointCount(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->path.pointCount;
}

cpVect cpxConveyorGetPoint(const cpxConveyor *belt, int index) {
    if (CPX_MISSING(belt)) return cpvzero;
    if (index >= 0 && index < belt->path.pointCount) return belt->path.points[index];
    cpxFail(CPX_ERROR_RANGE, __func__, "index is %d; pass one from 0 to %d", index,
            belt->path.pointCount - 1);
    return cpvzero;
}

cpFloat cpxConveyorGetRadius(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : belt->path.radius;
}

double cpxConveyorGetTravel(const cpxConveyor *belt) {
    return CPX_MISSING(belt) ? 0 : cpxBeltTravel(belt);
}
