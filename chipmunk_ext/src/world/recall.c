// Moving bodies along trails: a recalled one back along its own, and a ghost forwards.
//
// A recalled body is pulled inside the solver, towards the velocity that keeps it on its trail, so
// riders and walls push back. Its place on the trail moves on only while it is keeping up.
#include "../physics/part.h"
#include "local_time.h"
#include "trails.h"

void cpxGhostsBeginFrame(cpxTrails *trails) {
    trails->isOutOfMemory = false;
    const cpxKeyedArray *all = cpxTrailsInOrder(trails);
    for (size_t i = 0; i < all->count; i++) {
        cpxTrail *trail = all->items[i].as.item;
        if (trail->state.kind != CPX_TRAIL_OF_GHOST || !cpxTrailIsRunning(trail)) continue;
        cpBody *ghost = trail->state.count ? cpxTrailBody(trail) : NULL;
        const bool canMove = ghost && cpBodyGetType(ghost) == CP_BODY_TYPE_KINEMATIC;
        if (canMove) {
            const cpxPose next = cpxTrailPoseAt(trail, trail->state.count);
            trails->isOutOfMemory |=
                cpxWorldMoveBody(trails->world, ghost, next) == CPX_ERROR_MEMORY;
            cpxTrailDropOldest(trail);
        }
        if (!canMove || !trail->state.count) cpxTrailEnd(trail);
    }
}

/// A move of a body's centre of gravity, and a turn.
typedef struct Offset {
    cpVect shift;
    cpFloat turn;
} Offset;

static Offset offsetBetween(Offset from, Offset to) {
    return (Offset){cpvsub(to.shift, from.shift), to.turn - from.turn};
}

/// From the world's origin to that place on the trail.
static Offset placeAt(const cpxTrail *trail, const cpBody *body, double ago) {
    const cpxPose pose = cpxTrailPoseAt(trail, ago);
    const cpVect arm = cpvrotate(cpBodyGetCenterOfGravity(body), cpvforangle(pose.angle));
    return (Offset){cpvadd(pose.position, arm), pose.angle};
}

static Offset placeOf(const cpBody *body) {
    return (Offset){cpBodyLocalToWorld(body, cpBodyGetCenterOfGravity(body)), cpBodyGetAngle(body)};
}

/// The arm at which the pull turns the body: its radius of gyration, or 0 if it cannot turn.
static cpFloat armOf(const cpBody *body) {
    const cpFloat squared = cpBodyGetMoment(body) / cpBodyGetMass(body);
    return isfinite(squared) ? cpfsqrt(squared) : 0;
}

static cpFloat lengthOf(Offset offset, const cpBody *body) {
    return cpvlength(offset.shift) + cpfabs(offset.turn) * armOf(body);
}

static void widenToShape(cpBody *body, cpShape *shape, void *width) {
    (void)body;
    const cpBB box = cpShapeGetBB(shape);
    *(cpFloat *)width = cpfmax(*(cpFloat *)width, cpfmin(box.r - box.l, box.t - box.b));
}

/// Contacts may have moved since the trail was laid, so a body that is a little off counts as on
/// it.
static cpFloat slackOf(const cpSpace *space, cpBody *body) {
    cpFloat width = 0;
    cpBodyEachShape(body, widenToShape, &width);
    return cpSpaceGetCollisionSlop(space) + width / 8;
}

/// How deep a hit may have left the body in a wall or a floor at this end of the trail: as far as
/// it lately moved in one frame. It cannot be pulled in so deep again, and must not wait to be.
static cpFloat depthAfterHit(const cpxTrail *trail, const cpBody *body) {
    enum { FRAMES_TO_SURFACE = 30 };
    cpFloat depth = 0;
    for (uint32_t ago = 0; ago < FRAMES_TO_SURFACE && ago + 1 < trail->state.count; ago++) {
        const Offset move = offsetBetween(placeAt(trail, body, ago + 1), placeAt(trail, body, ago));
        depth = cpfmax(depth, lengthOf(move, body));
    }
    return depth;
}

/// The share of `distance` to make up in a second: all in one step, unless the body could then not
/// brake in time. Half of the acceleration is left for riders.
static cpFloat catchUpRate(cpFloat distance, cpFloat acceleration, cpFloat dt) {
    return distance > 0 ? cpfmin(1 / dt, cpfsqrt(acceleration / distance)) : 0;
}

static void limit(cpxPull *pull, cpFloat impulse) {
    const cpFloat arm = armOf(pull->body);
    pull->maxImpulse = impulse;
    pull->maxTwist = arm > 0 ? impulse * arm : 0;
}

static void aim(cpxPull *pull, Offset error, Offset stride, cpFloat mass, cpFloat dt) {
    const cpFloat acceleration = pull->maxImpulse / (dt * mass);
    const cpFloat rate = catchUpRate(cpvlength(error.shift), acceleration, dt);
    const cpFloat turnRate = catchUpRate(cpfabs(error.turn) * armOf(pull->body), acceleration, dt);
    pull->velocity = cpvadd(cpvmult(stride.shift, 1 / dt), cpvmult(error.shift, rate));
    pull->spin = stride.turn / dt + error.turn * turnRate;
}

/// Chipmunk moves a body first and solves after, so a step's pull makes the next step's move.
static cpxPull planPull(cpxTrail *trail, cpBody *body, cpFloat dt) {
    const cpxWorld *world = trail->trails->world;
    cpxRecall *recall = &trail->state.recall;
    const cpFloat scale = cpxScaleInStep(world->localTime->slow, body);
    cpxPull pull = {.body = body};
    if (scale == 0) return pull;
    // It goes back in its own time, and to the solver a slowed body is heavier: see
    // physics/slowed.c.
    const double frames = recall->speed * dt * scale / world->dt;
    const cpFloat mass = cpBodyGetMass(body) / (scale * scale);
    limit(&pull, (cpFloat)recall->maxForce * dt);
    Offset goal = placeAt(trail, body, recall->ago);
    Offset stride = offsetBetween(goal, placeAt(trail, body, recall->ago + frames));
    if (!recall->hasBegun) {
        // So the first move needs a pull of its own.
        recall->hasBegun = true;
        aim(&pull, offsetBetween(placeOf(body), goal), stride, mass, dt);
        // Outside the solver the body has its own mass.
        cpxPull first = pull;
        limit(&first, pull.maxImpulse * scale * scale);
        cpxPullOnce(&first);
    }
    const Offset next = {cpvadd(placeOf(body).shift, cpxGetNextMove(body, dt)),
                         cpBodyGetAngle(body) + cpBodyGetAngularVelocity(body) * dt};
    const Offset ahead = {cpvadd(goal.shift, stride.shift), goal.turn + stride.turn};
    // It is keeping up if it is near its place, or will be once it has moved.
    const cpFloat excess = cpfmin(lengthOf(offsetBetween(placeOf(body), goal), body),
                                  lengthOf(offsetBetween(next, ahead), body)) -
                           slackOf(world->space, body);
    if (excess <= 0 || excess <= depthAfterHit(trail, body)) {
        recall->ago = fmin(recall->ago + frames, trail->state.count - 1);
        goal = ahead;
        stride = offsetBetween(goal, placeAt(trail, body, recall->ago + frames));
    } else {
        // Something is in the way, and the solver cannot hold a wall against a pull with no bound.
        const cpFloat enough = mass * lengthOf(offsetBetween(next, goal), body) / dt;
        limit(&pull, cpfmin(pull.maxImpulse, 2 * enough));
        stride = (Offset){cpvzero, 0};
    }
    aim(&pull, offsetBetween(next, goal), stride, mass, dt);
    pull.impulse = cpv((cpFloat)recall->impulse[0], (cpFloat)recall->impulse[1]);
    pull.twist = (cpFloat)recall->impulse[2];
    return pull;
}

static void endRecall(cpxTrail *trail, cpBody *body) {
    trail->state.recall = (cpxRecall){0};
    if (!body || cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC || !cpxBodyIsSane(body)) return;
    cpxTrackerExpectEdits(trail->trails->world->tracker);
    cpBodySetVelocity(body, cpvzero);
    cpBodySetAngularVelocity(body, 0);
    cpxLocalTime *local = trail->trails->world->localTime;
    cpxLocalTimeStop(local, body, trail->state.body, CPX_STOPPED_MOVING);
    cpxLocalTimeStop(local, body, trail->state.body, CPX_STOPPED_TURNING);
}

void cpxRecallsWake(cpxTrails *trails) {
    cpxWorld *world = trails->world;
    const cpxKeyedArray *all = cpxTrailsInOrder(trails);
    trails->pulls.count = 0;
    for (size_t i = 0; i < all->count; i++) {
        cpxTrail *trail = all->items[i].as.item;
        if (trail->state.recall.maxForce == 0 || !cpxTrailIsRunning(trail)) continue;
        cpxLedgerMarkDirty(&world->ledger, &trail->entry);
        cpBody *body = trail->state.count ? cpxTrailBody(trail) : NULL;
        if (!body || cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC || !cpxBodyIsSane(body)) {
            endRecall(trail, body);
            continue;
        }
        cpxTrackerExpectEdits(world->tracker);
        cpBodyActivate(body);
        CPX_APPEND(trails->pulls, (cpxPull){.body = body});
    }
}

void cpxRecallsPull(cpxTrails *trails, double seconds) {
    cpxWorld *world = trails->world;
    for (size_t i = 0; i < trails->pulls.count; i++) {
        cpxPull *pull = &trails->pulls.items[i];
        cpxTrail *trail = cpxTrailOfBody(world, pull->body);
        if (trail) *pull = planPull(trail, pull->body, (cpFloat)seconds);
    }
    cpxTrackerSetPulls(world->tracker, &trails->pulls);
}

void cpxRecallsFinish(cpxTrails *trails) {
    for (size_t i = 0; i < trails->pulls.count; i++) {
        const cpxPull *pull = &trails->pulls.items[i];
        // A callback may have ended the trail or the recall.
        cpxTrail *trail = cpxTrailOfBody(trails->world, pull->body);
        if (!trail || !trail->state.recall.hasBegun) continue;
        cpxRecall *recall = &trail->state.recall;
        const bool isFinite = cpxIsFinite(pull->impulse) && isfinite(pull->twist);
        recall->impulse[0] = isFinite ? pull->impulse.x : 0;
        recall->impulse[1] = isFinite ? pull->impulse.y : 0;
        recall->impulse[2] = isFinite ? pull->twist : 0;
        for (; recall->ago >= 1 && trail->state.count > 1; recall->ago--) cpxTrailDropNewest(trail);
        const Offset error = offsetBetween(placeOf(pull->body), placeAt(trail, pull->body, 0));
        if (trail->state.count == 1 && recall->speed > 0 &&
            lengthOf(error, pull->body) <= slackOf(trails->world->space, pull->body))
            endRecall(trail, pull->body);
    }
    trails->pulls.count = 0;
}

cpxStatus cpxWorldRecallBody(cpxWorld *world, cpBody *body, double speed, cpFloat maxForce) {
    uint64_t id = 0;
    const cpxStatus status = cpxCheckTrailBody(world, body, &id, __func__);
    if (status != CPX_OK) return status;
    if (cpxRefuseBadAmount(speed, "speed", __func__)) return CPX_ERROR_ARGUMENT;
    if (!(maxForce >= 0))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "maxForce is %g; pass a force, INFINITY, or 0 to let the body go",
                       (double)maxForce);
    cpxTrail *trail = cpxFindTrail(world->trails, id, CPX_TRAIL_BEHIND);
    if (maxForce == 0 && !(trail && trail->state.recall.maxForce > 0)) return CPX_OK;
    if (!trail)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "the body has no trail; give it one with cpxWorldSetTrail, and let it move");
    if (maxForce > 0 && cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "the body is not dynamic; take a kinematic one back with "
                       "cpxWorldGetTrailPose and cpxWorldMoveBody");
    cpxLedgerMarkDirty(&world->ledger, &trail->entry);
    if (maxForce > 0) {
        trail->state.recall.speed = fmin(speed, CPX_LONGEST_TRAIL);
        trail->state.recall.maxForce = maxForce;
        return CPX_OK;
    }
    endRecall(trail, body);
    for (size_t i = 0; i < world->trails->pulls.count; i++) {
        cpxPull *pull = &world->trails->pulls.items[i];
        if (pull->body == body) *pull = (cpxPull){.body = body};
    }
    return CPX_OK;
}

cpBool cpxWorldIsBodyRecalled(const cpxWorld *world, const cpBody *body) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(body)) return cpFalse;
    const cpxTrail *trail = cpxTrailOfBody(world, body);
    return trail && trail->state.recall.maxForce > 0;
}
