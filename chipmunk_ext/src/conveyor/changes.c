#include "changes.h"

#include "../physics/part.h"
#include "kit.h"

void cpxBeltTouch(cpxConveyor *belt) {
    cpxLedgerMarkDirty(&belt->world->ledger, &belt->entry);
    cpxRostersJoin(belt);
}

/// Whether cargo could tell the two apart.
static bool feelAlike(const cpxSettings *a, const cpxSettings *b) {
    return cpxPosesAreEqual(a->pose, b->pose) && a->speed == b->speed &&
           a->friction == b->friction && a->elasticity == b->elasticity &&
           a->collisionType == b->collisionType && a->filter.group == b->filter.group &&
           a->filter.categories == b->filter.categories && a->filter.mask == b->filter.mask &&
           a->isCentering == b->isCentering;
}

static bool isFelt(const cpxBeltState *state) {
    return state->isSweeping || state->teleport != CPX_TELEPORT_NONE ||
           !feelAlike(&state->applied, &state->wanted);
}

bool cpxBeltHasNews(const cpxBeltState *state) {
    return isFelt(state) || !state->hasStepped || state->applied.userData != state->wanted.userData;
}

// Chipmunk can wake what sleeps on a body only while that body is static.
static void wakeCargo(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpBody *body = cpShapeGetBody(cpxBeltPart(belt, i));
        if (cpBodyGetType(body) == CP_BODY_TYPE_STATIC) cpBodyActivateStatic(body, NULL);
    }
}

// The step that brings a new speed still moves by the old one, as the cargo does.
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
    belt->stride.move = cpvadd(belt->stride.move, move);
    belt->stride.turn += turn;
    if (belt->path->isFloor || (!wasSweeping && !moves)) return;

    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) cpxPartMakeWay(cpxBeltPart(belt, i), jump);
}

/// Makes `settings` the applied ones. The parts' user data is the game's to overwrite, so it is
/// written only when the belt's has changed.
static void apply(cpxConveyor *belt, cpxSettings settings) {
    cpxBeltState *state = &belt->state;
    const bool relabels = settings.userData != state->applied.userData;
    const bool moves = !cpxPosesAreEqual(settings.pose, state->applied.pose);
    state->applied = settings;
    if (moves) {
        state->rotation = cpvforangle(settings.pose.angle);
        cpxEndsEnter(belt);
    }
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpxFitPart(belt, cpxBeltPart(belt, i));
        if (relabels) cpxLabelPart(belt, cpxBeltPart(belt, i));
    }
    cpxBeltTouch(belt);
}

static void land(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    wakeCargo(belt);
    cpxSettings settings = state->applied;
    settings.pose = state->landing;
    state->landing = (cpxPose){cpvzero, 0};
    state->teleport = CPX_TELEPORT_DONE;
    state->sweepVelocity = belt->stride.move = cpvzero;
    state->sweepSpin = belt->stride.turn = 0;
    apply(belt, settings);
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpShape *shape = cpxBeltPart(belt, i);
        if (cpShapeGetSpace(shape)) cpSpaceReindexShape(cpShapeGetSpace(shape), shape);
    }
}

static bool isHeldFast(const cpxConveyor *belt) {
    return cpSpaceIsLocked(cpxWorldGetSpace(belt->world)) &&
           (cpShapeGetSpace(cpxBeltPart(belt, 0)) ||
            cpShapeGetSpace(cpxBeltPart(belt, cpxBeltCountParts(belt) - 1)) ||
            belt->state.hasStepped);
}

void cpxBeltApplyAtOnce(cpxConveyor *belt) {
    if (isHeldFast(belt)) return;
    if (belt->state.teleport == CPX_TELEPORT_WANTED) land(belt);
    if (belt->state.hasStepped) return;
    cpxSettings settings = belt->state.wanted;
    settings.speed = 0;
    apply(belt, settings);
}

void cpxBeltApplyInStep(cpxConveyor *belt) {
    cpxBeltState *state = &belt->state;
    belt->stride = cpxBeltStrideSoFar(belt);
    if (state->teleport == CPX_TELEPORT_WANTED) land(belt);
    if (isFelt(state)) wakeCargo(belt);
    if (state->applied.speed != state->wanted.speed) bankTravel(belt);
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
