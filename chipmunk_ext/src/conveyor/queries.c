// What a game asks of a belt: its settings, how its surface moves, where to draw it, and its parts
// and cargo.
#include "../base/error.h"
#include "lanes.h"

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

/// The nearest point of the path to `point`, which are both local to the pose.
static cpVect nearestOnPath(const cpxPath *path, cpVect point, const cpxPathRun **nearestRun) {
    cpVect nearest = cpvzero;
    for (const cpxPathRun *run = path->runs; run < path->runs + path->runCount; run++) {
        const cpFloat along = cpvdot(cpvsub(point, run->start), run->direction);
        const cpVect foot = cpxRunPoint(run, cpfclamp(along, 0, run->length));
        if (run > path->runs && cpvdistsq(foot, point) >= cpvdistsq(nearest, point)) continue;
        nearest = foot;
        *nearestRun = run;
    }
    return nearest;
}

cpVect cpxConveyorGetVelocityAt(const cpxConveyor *belt, cpVect point) {
    if (CPX_REFUSE_NULL(belt) || cpxRefuseBadBeltValue(point.x, "the point's x", __func__) ||
        cpxRefuseBadBeltValue(point.y, "the point's y", __func__)) {
        return cpvzero;
    }
    const cpxBeltState *state = &belt->state;
    const cpxPath *path = belt->path;
    const cpFloat speed = state->hasStepped ? state->applied.speed : state->wanted.speed;
    const cpVect local = cpvunrotate(cpvsub(point, state->applied.pose.position), state->rotation);
    const cpxPathRun *run = path->runs;
    const cpVect foot = nearestOnPath(path, local, &run), offset = cpvsub(local, foot);

    if (path->isFloor) {
        const cpVect spot = cpxBeltToWorld(belt, cpvadd(foot, cpvclamp(offset, path->radius)));
        const cpxLeg leg = cpxLegOf(belt, path, run);
        const cpVect flow = cpxLegCarry(&leg, spot, 0, 0, CP_SHAPE_FILTER_ALL).flow;
        return cpvadd(cpvmult(flow, speed * (cpFloat)leg.way), cpxBeltSweepAt(belt, spot));
    }
    const bool isOnPath = cpvlength(offset) <= cpxRoundingOf(cpvlength(point) + cpvlength(foot));
    const cpVect normal = isOnPath ? cpvperp(run->direction) : cpvnormalize(offset);
    const cpVect spot = cpxBeltToWorld(belt, cpvadd(foot, cpvmult(normal, path->radius)));
    return cpvadd(cpvmult(cpvrotate(cpvrperp(normal), state->rotation), speed),
                  cpxBeltSweepAt(belt, spot));
}

/// The belt's move through the present frame. If that was not the last to be made, it follows from
/// the belt's velocities.
static cpxBeltMove moveToDraw(const cpxConveyor *belt) {
    const cpxClock *clock = &belt->world->clock;
    const cpxBeltState *state = &belt->state;
    const bool isWound = clock->drawing > CPX_DRAWING_FORWARDS;
    if (isWound || belt->belts->lastMade != cpxWorldGetFrame(belt->world)) {
        const double pace = isWound ? clock->stepsInFrame : 1;
        const double dt = pace * cpxWorldGetTimeStep(belt->world);
        const bool hasNewSpeed =
            state->speedFrame && state->speedFrame == belt->world->frame && dt > 0;
        return (cpxBeltMove){.move = cpvmult(state->sweepVelocity, (cpFloat)dt),
                             .turn = state->sweepSpin * (cpFloat)dt,
                             .travelBefore = hasNewSpeed
                                                 ? state->travelBefore
                                                 : cpxBeltTravel(belt) - state->applied.speed * dt};
    }
    return cpxBeltMoveSoFar(belt);
}

static double framesToDraw(const cpxConveyor *belt) {
    if (!cpxBeltIsInPlay(belt)) return 0;
    return cpxWorldGetDrawFrame(belt->world) - (double)cpxWorldGetFrame(belt->world);
}

cpxPose cpxConveyorGetDrawPose(const cpxConveyor *belt) {
    if (CPX_REFUSE_NULL(belt)) return (cpxPose){cpvzero, 0};
    const double frames = framesToDraw(belt);
    const cpxBeltMove lastMove = moveToDraw(belt);
    const cpxPose pose = belt->state.applied.pose;
    return (cpxPose){cpvadd(pose.position, cpvmult(lastMove.move, (cpFloat)frames)),
                     pose.angle + lastMove.turn * (cpFloat)frames};
}

double cpxConveyorGetDrawTravel(const cpxConveyor *belt) {
    if (CPX_REFUSE_NULL(belt)) return 0;
    const double frames = framesToDraw(belt), travel = cpxBeltTravel(belt);
    return travel + (travel - moveToDraw(belt).travelBefore) * frames;
}

cpFloat cpxConveyorGetOutlineLength(const cpxConveyor *belt) {
    return CPX_REFUSE_NULL(belt) ? 0 : (cpFloat)belt->path->outline.length;
}

cpxPose cpxConveyorGetOutlinePose(const cpxConveyor *belt, double distance) {
    if (CPX_REFUSE_NULL(belt)) return (cpxPose){cpvzero, 0};
    if (isfinite(distance)) return cpxOutlinePose(&belt->path->outline, distance);
    cpxFail(CPX_ERROR_ARGUMENT, __func__, "distance is %g; pass a finite number", distance);
    return (cpxPose){cpvzero, 0};
}

cpxStatus cpxWorldEachConveyor(cpxWorld *world, cpxConveyorFunc func, void *data) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseNull(func ? world : NULL, "func", __func__)) {
        return CPX_ERROR_ARGUMENT;
    }
    cpxWorldEnterCallback(world);
    cpxBelts *belts = world->belts;
    const size_t count = cpxBeltsListInPlay(belts);
    belts->visits++;
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxBeltListAt(belts, CPX_BELTS_IN_PLAY, i);
        if (cpxBeltIsInPlay(belt)) func(belt, data);
    }
    belts->visits--;
    cpxWorldLeaveCallback(world);
    return CPX_OK;
}

static cpxStatus checkVisit(const cpxConveyor *belt, bool hasFunc, const char *caller) {
    if (cpxRefuseNull(belt, "belt", caller) ||
        cpxRefuseNull(hasFunc ? belt : NULL, "func", caller)) {
        return CPX_ERROR_ARGUMENT;
    }
    return cpxRefuseGoneBelt(belt, caller) ? CPX_ERROR_STATE : CPX_OK;
}

static cpxStatus eachPart(cpxConveyor *belt, cpxPartKind kind, cpxConveyorShapeFunc func,
                          void *data, const char *caller) {
    const cpxStatus status = checkVisit(belt, func != NULL, caller);
    if (status != CPX_OK) return status;
    const cpxPartSet *set = belt->state.sets[kind];
    cpxWorldEnterCallback(belt->world);
    for (size_t i = 0; set && set == belt->state.sets[kind] && i < set->count; i++) {
        const cpxPart *part = cpxPartOfBody(cpShapeGetBody(set->shapes[i]));
        if (!cpxPartIsWaiting(part)) func(belt, part->shape, data);
    }
    cpxWorldLeaveCallback(belt->world);
    return CPX_OK;
}

cpxStatus cpxConveyorEachSegment(cpxConveyor *belt, cpxConveyorShapeFunc func, void *data) {
    return eachPart(belt, CPX_SEGMENTS, func, data, __func__);
}

cpxStatus cpxConveyorEachCleat(cpxConveyor *belt, cpxConveyorShapeFunc func, void *data) {
    return eachPart(belt, CPX_CLEATS, func, data, __func__);
}

typedef struct Search {
    const cpxConveyor *belt;
    const cpArbiter *first;
    bool isOutOfMemory;
} Search;

static void findFirstOnBelt(cpBody *cargo, cpArbiter *arbiter, void *data) {
    (void)cargo;
    Search *search = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (!search->first && cpxShapeGetConveyor(other) == search->belt) search->first = arbiter;
}

// A body is listed through the first of its own arbiters that is with the belt, and so once.
static void listCargo(cpBody *part, cpArbiter *arbiter, void *data) {
    (void)part;
    Search *search = data;
    CP_ARBITER_GET_BODIES(arbiter, own, cargo)
    search->first = NULL;
    cpBodyEachArbiter(cargo, findFirstOnBelt, search);
    if (search->first != arbiter) return;
    if (!CPX_PUSH(search->belt->belts->cargo, (cpxKeyed){0, {cargo}})) search->isOutOfMemory = true;
}

/// In a begin or pre-solve handler, awake cargo is not on the bodies' own lists of contacts. False
/// if memory ran out.
static bool listUnlistedCargo(const cpxConveyor *belt) {
    cpxKeyedArray *cargo = &belt->belts->cargo;
    const size_t start = cargo->count;
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        if (!cpxPartPushUnlistedCargo(&belt->belts->partOwner, cpxBeltPart(belt, i), cargo))
            return false;
    }
    const size_t end = cargo->count;
    if (end > start) cpxSort(cargo->items + start, end - start);
    cargo->count = start;
    for (size_t i = start; i < end; i++) {
        if (i == start || cargo->items[i].key != cargo->items[cargo->count - 1].key)
            CPX_APPEND(*cargo, cargo->items[i]);
    }
    return true;
}

cpxStatus cpxConveyorEachCargo(cpxConveyor *belt, cpxConveyorBodyFunc func, void *data) {
    const cpxStatus status = checkVisit(belt, func != NULL, __func__);
    if (status != CPX_OK) return status;

    // Listed first, since `func` may destroy bodies and so unlink their arbiters.
    cpxBelts *belts = belt->belts;
    const size_t start = belts->cargo.count;
    Search search = {belt, NULL, belts->partOwner.unlisted && !listUnlistedCargo(belt)};
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpBodyEachArbiter(cpShapeGetBody(cpxBeltPart(belt, i)), listCargo, &search);
    }
    cpxWorldEnterCallback(belt->world);
    for (size_t i = start; !search.isOutOfMemory && i < belts->cargo.count; i++) {
        cpBody *cargo = belts->cargo.items[i].as.item;
        if (cpBodyGetSpace(cargo)) func(belt, cargo, data);
    }
    belts->cargo.count = start;
    cpxWorldLeaveCallback(belt->world);
    return search.isOutOfMemory ? cpxFailMemory(__func__) : CPX_OK;
}
