// What a game asks of a belt's surface: how it moves, and where to draw it.
#include "../base/error.h"
#include "../world/world.h"
#include "lanes.h"

/// The nearest point of the path to `point`, which are both local to the pose.
static cpVect nearestOnPath(const cpxPath *path, cpVect point, const cpxRun **nearestRun) {
    cpVect nearest = cpvzero;
    for (const cpxRun *run = path->runs; run < path->runs + path->runCount; run++) {
        const cpFloat along = cpvdot(cpvsub(point, run->start), run->direction);
        const cpVect foot = cpxRunPoint(run, cpfclamp(along, 0, run->length));
        if (run > path->runs && cpvdistsq(foot, point) >= cpvdistsq(nearest, point)) continue;
        nearest = foot;
        *nearestRun = run;
    }
    return nearest;
}

cpVect cpxConveyorGetVelocityAt(const cpxConveyor *belt, cpVect point) {
    if (CPX_REFUSE_NULL(belt) || cpxIsBadBeltValue(point.x, "the point's x", __func__) ||
        cpxIsBadBeltValue(point.y, "the point's y", __func__)) {
        return cpvzero;
    }
    const cpxBeltState *state = &belt->state;
    const cpxPath *path = belt->path;
    const cpFloat speed = state->hasStepped ? state->applied.speed : state->wanted.speed;
    const cpVect local = cpvunrotate(cpvsub(point, state->applied.pose.position), state->rotation);
    const cpxRun *run = path->runs;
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

/// The belt's move through the last frame, if the moment to draw is in it. If that moment is still
/// to come, the move that its velocities promise, which is how its cargo is drawn too.
static cpxBeltStride strideToDraw(const cpxConveyor *belt, double frames) {
    const cpxBelts *belts = belt->belts;
    const cpxBeltState *state = &belt->state;
    if (frames > 0 || belts->lastMade != cpxWorldGetFrame(belt->world)) {
        const double pace = frames > 0 ? belt->world->clock.pace : 1;
        const double dt = pace * cpxWorldGetTimeStep(belt->world);
        return (cpxBeltStride){.move = cpvmult(state->sweepVelocity, (cpFloat)dt),
                               .turn = state->sweepSpin * (cpFloat)dt,
                               .travelBefore = cpxBeltTravel(belt) - state->applied.speed * dt};
    }
    return cpxBeltStrideSoFar(belt);
}

static double framesToDraw(const cpxConveyor *belt) {
    if (!cpxBeltIsInPlay(belt)) return 0;
    return cpxWorldGetDrawFrame(belt->world) - (double)cpxWorldGetFrame(belt->world);
}

cpxPose cpxConveyorGetDrawPose(const cpxConveyor *belt) {
    if (CPX_REFUSE_NULL(belt)) return (cpxPose){cpvzero, 0};
    const double frames = framesToDraw(belt);
    const cpxBeltStride stride = strideToDraw(belt, frames);
    const cpxPose pose = belt->state.applied.pose;
    return (cpxPose){cpvadd(pose.position, cpvmult(stride.move, (cpFloat)frames)),
                     pose.angle + stride.turn * (cpFloat)frames};
}

double cpxConveyorGetDrawTravel(const cpxConveyor *belt) {
    if (CPX_REFUSE_NULL(belt)) return 0;
    const double frames = framesToDraw(belt), travel = cpxBeltTravel(belt);
    return travel + (travel - strideToDraw(belt, frames).travelBefore) * frames;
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
