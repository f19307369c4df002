// A belt's setters, and how what they ask for reaches its parts: in the next step, or at once where
// that is promised.
#include "../base/error.h"
#include "belt.h"

static void markDirty(cpxConveyor *belt) {
    cpxLedgerMarkDirty(&belt->world->ledger, &belt->entry);
    cpxBeltListsUpdate(belt);
}

/// Whether cargo could tell the two apart.
static bool feelAlike(const cpxSettings *a, const cpxSettings *b) {
    return cpxPosesAreEqual(a->pose, b->pose) && a->speed == b->speed &&
           a->friction == b->friction && a->elasticity == b->elasticity &&
           a->collisionType == b->collisionType && a->filter.group == b->filter.group &&
           a->filter.categories == b->filter.categories && a->filter.mask == b->filter.mask &&
           a->isCentering == b->isCentering;
}

/// Whether the next step changes anything that cargo could notice.
static bool isFelt(const cpxBeltState *state) {
    return state->isSweeping || state->teleport != CPX_TELEPORT_NONE ||
           !feelAlike(&state->applied, &state->wanted);
}

bool cpxBeltHasChanges(const cpxBeltState *state) {
    return isFelt(state) || !state->hasStepped || state->applied.userData != state->wanted.userData;
}

// Chipmunk can wake what sleeps on a body only while that body is static.
static void wakeCargo(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpBody *body = cpShapeGetBody(cpxBeltPart(belt, i));
        if (cpBodyGetType(body) == CP_BODY_TYPE_STATIC) cpBodyActivateStatic(body, NULL);
    }
}

// Adds the travel at the old speed to the total, by compensated summation. The step that brings a
// new speed still moves by the old one, as the cargo does.
static void bankTravel(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    const double now = cpxWorldPhysicsTime(belt->world);
    const double added = cpxBeltTravelSince(belt, now), sum = state->travel + added;
    const double kept = sum - state->travel;
    state->travelError = (state->travel - (sum - kept)) + (added - kept);
    state->travel = sum;
    state->since = now;
}

// Chipmunk moves bodies before it solves, so cargo would learn of a change of pace a step late,
// from inside the belt or beyond it.
static void sweep(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    const cpxPose from = state->applied.pose, to = state->wanted.pose;
    const cpFloat dt = (cpFloat)cpxWorldPhysicsStep(belt->world);
    const cpVect move = cpvsub(to.position, from.position);
    const cpFloat turn = (cpFloat)remainder(to.angle - from.angle, 2 * CP_PI);
    const bool wasSweeping = state->isSweeping, moves = turn != 0 || !cpveql(move, cpvzero);
    const cpxJump jump = {from.position, move, turn, dt, state->sweepSpin};
    state->sweepVelocity = cpvmult(move, 1 / dt);
    state->sweepSpin = turn / dt;
    // Being kinematic for a step, a belt wakes whatever it has been put down on.
    state->isSweeping = moves || state->teleport == CPX_TELEPORT_DONE;
    belt->lastMove.move = cpvadd(belt->lastMove.move, move);
    belt->lastMove.turn += turn;
    if (belt->path->isFloor || (!wasSweeping && !moves)) return;

    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) cpxPartMakeWay(cpxBeltPart(belt, i), jump);
}

/// Makes `settings` the applied ones. The parts' user data is the game's to overwrite, so it is
/// written only when the belt's has changed.
static void apply(cpxConveyor *belt, cpxSettings settings) {
    cpxBeltState *state = &belt->state;
    const bool hasNewUserData = settings.userData != state->applied.userData;
    const bool moves = !cpxPosesAreEqual(settings.pose, state->applied.pose);
    state->applied = settings;
    if (moves) {
        state->rotation = cpvforangle(settings.pose.angle);
        cpxEndsEnter(belt);
    }
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpxApplySettingsToPart(belt, cpxBeltPart(belt, i));
        if (hasNewUserData) cpxApplyUserDataToPart(belt, cpxBeltPart(belt, i));
    }
    markDirty(belt);
}

static void teleport(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    CPX_ASSERT(state->teleport == CPX_TELEPORT_WANTED);
    wakeCargo(belt);
    cpxSettings settings = state->applied;
    settings.pose = state->landing;
    state->landing = (cpxPose){cpvzero, 0};
    state->teleport = CPX_TELEPORT_DONE;
    state->sweepVelocity = belt->lastMove.move = cpvzero;
    state->sweepSpin = belt->lastMove.turn = 0;
    apply(belt, settings);
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpShape *shape = cpxBeltPart(belt, i);
        if (cpShapeGetSpace(shape)) cpSpaceReindexShape(cpShapeGetSpace(shape), shape);
    }
}

/// Parts cannot be moved while they are in a locked space.
static bool arePartsLocked(const cpxConveyor *belt) {
    return cpSpaceIsLocked(cpxWorldGetSpace(belt->world)) &&
           (cpShapeGetSpace(cpxBeltPart(belt, 0)) ||
            cpShapeGetSpace(cpxBeltPart(belt, cpxBeltCountParts(belt) - 1)) ||
            belt->state.hasStepped);
}

void cpxBeltApplyAtOnce(cpxConveyor *belt) {
    if (arePartsLocked(belt)) return;
    if (belt->state.teleport == CPX_TELEPORT_WANTED) teleport(belt);
    if (belt->state.hasStepped) return;
    cpxSettings settings = belt->state.wanted;
    settings.speed = 0;
    apply(belt, settings);
}

void cpxBeltApplyInStep(cpxConveyor *belt) {
    CPX_ASSERT(cpxBeltIsInPlay(belt));
    cpxBeltState *state = &belt->state;
    belt->lastMove = cpxBeltMoveSoFar(belt);
    if (state->teleport == CPX_TELEPORT_WANTED) teleport(belt);
    if (isFelt(state)) wakeCargo(belt);
    if (state->applied.speed != state->wanted.speed) {
        bankTravel(belt);
        state->speedFrame = belt->world->frame;
        state->travelBefore = belt->lastMove.travelBefore;
    }
    if (state->hasStepped) {
        sweep(belt);
    } else if (belt->path->isFloor && state->wanted.speed == 0) {
        // As after a teleport: sleepers that it was laid under must wake to become its cargo.
        state->isSweeping = true;
    }
    state->hasStepped = true;
    state->teleport = CPX_TELEPORT_NONE;
    apply(belt, state->wanted);
}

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

static cpxStatus commitChange(cpxConveyor *belt) {
    markDirty(belt);
    cpxBeltApplyAtOnce(belt);
    return CPX_OK;
}

cpxStatus cpxConveyorSetSpeed(cpxConveyor *belt, cpFloat speed) {
    const cpxStatus status =
        checkChange(belt, cpxRefuseBadBeltValue(speed, "speed", __func__), __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.speed = speed;
    return commitChange(belt);
}

cpxStatus cpxConveyorSetFriction(cpxConveyor *belt, cpFloat friction) {
    const bool isBad = cpxRefuseBadBeltAmount(friction, "friction", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.friction = friction;
    return commitChange(belt);
}

cpxStatus cpxConveyorSetElasticity(cpxConveyor *belt, cpFloat elasticity) {
    const bool isBad = cpxRefuseBadBeltAmount(elasticity, "elasticity", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.elasticity = elasticity;
    return commitChange(belt);
}

cpxStatus cpxConveyorSetFilter(cpxConveyor *belt, cpShapeFilter filter) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.filter = filter;
    return commitChange(belt);
}

cpxStatus cpxConveyorSetCollisionType(cpxConveyor *belt, cpCollisionType type) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.collisionType = type;
    return commitChange(belt);
}

cpxStatus cpxConveyorSetUserData(cpxConveyor *belt, cpDataPointer userData) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.userData = userData;
    return commitChange(belt);
}

cpxStatus cpxConveyorSetCentering(cpxConveyor *belt, cpBool centering) {
    const cpxStatus status = checkChange(belt, false, __func__);
    if (status != CPX_OK) return status;
    if (!belt->path->isFloor) return refuseKind(belt, "centering", __func__);
    belt->state.wanted.isCentering = centering != cpFalse;
    return commitChange(belt);
}

static bool refuseBadPose(cpxPose pose, const char *caller) {
    return cpxRefuseBadBeltValue(pose.position.x, "the pose's x", caller) ||
           cpxRefuseBadBeltValue(pose.position.y, "the pose's y", caller) ||
           cpxRefuseBadBeltValue(pose.angle, "the pose's angle", caller);
}

cpxStatus cpxConveyorSetPose(cpxConveyor *belt, cpxPose pose) {
    const cpxStatus status = checkChange(belt, refuseBadPose(pose, __func__), __func__);
    if (status != CPX_OK) return status;
    belt->state.wanted.pose = pose;
    return commitChange(belt);
}

cpxStatus cpxConveyorTeleport(cpxConveyor *belt, cpxPose pose) {
    const cpxStatus status = checkChange(belt, refuseBadPose(pose, __func__), __func__);
    if (status != CPX_OK) return status;
    cpxBeltState *state = &belt->state;
    state->wanted.pose = pose;
    const bool isAtRest = state->sweepSpin == 0 && cpveql(state->sweepVelocity, cpvzero);
    if (!isAtRest || state->teleport == CPX_TELEPORT_WANTED ||
        !cpxPosesAreEqual(pose, state->applied.pose)) {
        state->landing = pose;
        state->teleport = CPX_TELEPORT_WANTED;
    }
    return commitChange(belt);
}

static cpxStatus rebuild(cpxConveyor *belt, cpxLayout layout, const char *caller) {
    const double count = cpxCountSegments(layout.path, layout.segmentLength);
    if (count > CPX_CONVEYOR_MAX_SEGMENTS) {
        return cpxFail(
            CPX_ERROR_RANGE, caller,
            "a segment length of %g makes %g segments, and a belt has at most %d; make it longer",
            (double)layout.segmentLength, count, CPX_CONVEYOR_MAX_SEGMENTS);
    }
    return cpxBeltRebuild(belt, layout) ? CPX_OK : cpxFailMemory(caller);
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
    status = rebuild(belt, layout, __func__);
    cpxPathDrop(layout.path);
    if (status == CPX_OK && isFloor && cpxBeltIsInPlay(belt) &&
        belt->state.teleport == CPX_TELEPORT_NONE) {
        // It has been put down anew, perhaps under sleepers.
        belt->state.teleport = CPX_TELEPORT_DONE;
        markDirty(belt);
    }
    return status;
}

cpxStatus cpxConveyorSetSegmentLength(cpxConveyor *belt, cpFloat length) {
    const bool isBad = cpxRefuseBadBeltAmount(length, "length", __func__);
    const cpxStatus status = checkChange(belt, isBad, __func__);
    if (status != CPX_OK || length == belt->state.segmentLength) return status;
    if (belt->path->isFloor) return refuseKind(belt, "slats", __func__);
    cpxLayout layout = cpxBeltLayout(belt);
    layout.segmentLength = length;
    return rebuild(belt, layout, __func__);
}

static bool refuseBadCleats(int count, cpFloat height, cpFloat radius, const char *caller) {
    if (cpxRefuseBadAmount(count, "count", caller) ||
        cpxRefuseBadBeltAmount(height, "height", caller) ||
        cpxRefuseBadBeltAmount(radius, "radius", caller)) {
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
    const bool isBad = refuseBadCleats(count, height, radius, __func__);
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
    return rebuild(belt, layout, __func__);
}
