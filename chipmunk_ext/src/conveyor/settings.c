// A belt's setters.
#include "../base/error.h"
#include "changes.h"
#include "kit.h"

/// Whether a setter may go on. `isBad` is its verdict on the value, with the message set.
static cpxStatus checkChange(const cpxConveyor *belt, bool isBad, const char *caller) {
    if (cpxRefuseNull(belt, "belt", caller) || isBad) return CPX_ERROR_ARGUMENT;
    return cpxRefuseGoneBelt(belt, caller) ? CPX_ERROR_STATE : CPX_OK;
}

/// For a setting that only one kind of belt has.
static cpxStatus refuseKind(const cpxConveyor *belt, const char *setting, const char *caller) {
    return cpxFail(CPX_ERROR_ARGUMENT, caller, "%s has no %s; pass a belt from %s",
                   belt->path->isFloor ? "a floor" : "a belt seen from the side", setting,
                   belt->path->isFloor ? "cpxConveyorNew or cpxConveyorNewPath"
                                       : "cpxConveyorNewFloor");
}

static cpxStatus announce(cpxConveyor *belt) {
    cpxBeltTouch(belt);
    cpxBeltApplyAtOnce(belt);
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

cpxStatus cpxConveyorSetCentering(cpxConveyor *belt, cpBool centering) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    if (!belt->path->isFloor) return refuseKind(belt, "centering", __func__);
    belt->state.wanted.isCentering = centering != cpFalse;
    return announce(belt);
}

static bool isBadPose(cpxPose pose, const char *caller) {
    return cpxIsBadBeltValue(pose.position.x, "the pose's x", caller) ||
           cpxIsBadBeltValue(pose.position.y, "the pose's y", caller) ||
           cpxIsBadBeltValue(pose.angle, "the pose's angle", caller);
}

cpxStatus cpxConveyorSetPose(cpxConveyor *belt, cpxPose pose) {
    const cpxStatus status = checkChange(belt, isBadPose(pose, __func__), __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.pose = pose;
    return announce(belt);
}

cpxStatus cpxConveyorTeleport(cpxConveyor *belt, cpxPose pose) {
    const cpxStatus status = checkChange(belt, isBadPose(pose, __func__), __func__);
    if (status != CPX_OK) return status;
    cpxBeltState *state = &belt->state;
    state->wanted.pose = pose;
    const bool isAtRest = state->sweepSpin == 0 && cpveql(state->sweepVelocity, cpvzero);
    if (!isAtRest || state->teleport == CPX_TELEPORT_WANTED ||
        !cpxPosesAreEqual(pose, state->applied.pose)) {
        state->landing = pose;
        state->teleport = CPX_TELEPORT_WANTED;
    }
    return announce(belt);
}

static cpxStatus refit(cpxConveyor *belt, cpxLayout layout, const char *caller) {
    const double count = cpxCountSegments(layout.path, layout.segmentLength);
    if (count > CPX_CONVEYOR_MAX_SEGMENTS) {
        return cpxFail(
            CPX_ERROR_RANGE, caller,
            "a segment length of %g makes %g segments, and a belt has at most %d; make it longer",
            (double)layout.segmentLength, count, CPX_CONVEYOR_MAX_SEGMENTS);
    }
    return cpxBeltRefit(belt, layout) ? CPX_OK : cpxFailMemory(caller);
}

static bool hasPoints(const cpxPath *path, int count, const cpVect *points) {
    if (count != path->pointCount || !points) return false;
    for (int i = 0; i < count; i++) {
        if (!cpveql(points[i], path->points[i])) return false;
    }
    return true;
}

cpxStatus cpxConveyorSetPoints(cpxConveyor *belt, int count, const cpVect *points) {
    cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK || hasPoints(belt->path, count, points)) return status;
    const cpxPath *old = belt->path;
    const bool isFloor = old->isFloor;
    cpxLayout layout = cpxBeltLayout(belt);
    status = cpxPathNew(&layout.path, count, points, old->radius, isFloor, __func__);
    if (status != CPX_OK) return status;

    // Each cleat is as far through its lap as it was.
    const double travel = cpxBeltTravel(belt), lap = layout.path->outline.length;
    const double share =
        cpxWrap(travel + layout.cleats.lead, old->outline.length) / old->outline.length;
    if (layout.cleats.count > 0) layout.cleats.lead = cpxWrap(share * lap - travel, lap);
    status = refit(belt, layout, __func__);
    cpxPathDrop(layout.path);
    if (status == CPX_OK && isFloor && cpxBeltIsInPlay(belt) &&
        belt->state.teleport == CPX_TELEPORT_NONE) {
        // It has been put down anew, perhaps under sleepers.
        belt->state.teleport = CPX_TELEPORT_DONE;
        cpxBeltTouch(belt);
    }
    return status;
}

cpxStatus cpxConveyorSetSegmentLength(cpxConveyor *belt, cpFloat length) {
    const bool isBad = cpxIsBadBeltAmount(length, "length", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK || length == belt->state.segmentLength) return status;
    if (belt->path->isFloor) return refuseKind(belt, "slats", __func__);
    cpxLayout layout = cpxBeltLayout(belt);
    layout.segmentLength = length;
    return refit(belt, layout, __func__);
}

static bool areBadCleats(int count, cpFloat height, cpFloat radius, const char *caller) {
    if (cpxRefuseBadAmount(count, "count", caller) ||
        cpxIsBadBeltAmount(height, "height", caller) ||
        cpxIsBadBeltAmount(radius, "radius", caller)) {
        return true;
    }
    if (count == 0 || height > 0) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "height is 0; give cleats a height, or a count of 0");
    return true;
}

static bool hasCleats(const cpxConveyor *belt, int count, cpFloat height, cpFloat radius) {
    const cpxCleats *cleats = &belt->state.cleats;
    return cleats->count == (size_t)count &&
           (count == 0 || (cleats->height == height && cleats->radius == radius));
}

cpxStatus cpxConveyorSetCleats(cpxConveyor *belt, int count, cpFloat height, cpFloat radius) {
    const bool isBad = areBadCleats(count, height, radius, __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK || hasCleats(belt, count, height, radius)) return status;
    if (count > CPX_CONVEYOR_MAX_CLEATS) {
        return cpxFail(CPX_ERROR_RANGE, __func__, "count is %d; give a belt at most %d cleats",
                       count, CPX_CONVEYOR_MAX_CLEATS);
    }
    if (belt->path->isFloor) return refuseKind(belt, "cleats", __func__);
    cpxLayout layout = cpxBeltLayout(belt);
    layout.cleats.count = (size_t)count;
    layout.cleats.height = count > 0 ? height : 0;
    layout.cleats.radius = count > 0 ? radius : 0;
    if (layout.cleats.count != belt->state.cleats.count) layout.cleats.lead = 0;
    return refit(belt, layout, __func__);
}
