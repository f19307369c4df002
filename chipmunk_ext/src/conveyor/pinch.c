#include "pinch.h"
#include "../physics/sanity.h"

/// Friction fades to nothing over this share of the belt's radius.
static const cpFloat give = 0.01F;

static bool isOnRoller(const cpxPart *segment, cpVect normal) {
    const cpVect direction = cpvrotate(segment->run->direction, segment->belt->state.rotation);
    return cpfabs(cpvdot(normal, direction)) > 1e-3F;
}

/// From 0 to 1. Cargo rests at about the slop, so on a straight run the fade starts further in.
static cpFloat gripLeft(const cpxTouch *touch, const cpxPart *segment) {
    const cpFloat depth =
        cpxTouchGetDepth(touch) - cpSpaceGetCollisionSlop(cpShapeGetSpace(touch->part));
    if (depth <= 0) return 1;
    const cpFloat span = give * segment->kit->path->radius;
    const cpFloat end = isOnRoller(segment, cpxTouchGetNormal(touch)) ? span : 1.25F * span;
    return depth < end ? cpfmin((end - depth) / span, 1) : 0;
}

bool cpxMayBePinched(const cpxTouch *touch, const cpxPart *part) {
    return part->run && part->belt->state.applied.speed != 0 && gripLeft(touch, part) < 1;
}

/// The belt's side of a gap.
typedef struct Jaw {
    cpVect normal; ///< From the belt to the cargo.
    cpVect drive;  ///< The way that the surface runs.
    bool isRoller, isPinching;
    bool isAhead; ///< The gap narrows in the way that the surface runs.
} Jaw;

// On a straight run, what presses on cargo is more often a stack, a stop, or a second belt that is
// meant to grip it. Only an immovable slope counts there.
static void findOtherJaw(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    Jaw *jaw = data;
    CP_ARBITER_GET_BODIES(arbiter, cargo, other)
    const cpVect normal = cpArbiterGetNormal(arbiter);
    const cpFloat facing = cpvdot(normal, jaw->normal), narrowing = cpvdot(normal, jaw->drive);
    if (jaw->isRoller
            ? facing > 0
            : facing > 0.1F && narrowing > 0.02F && cpBodyGetType(other) != CP_BODY_TYPE_DYNAMIC) {
        jaw->isPinching = true;
        jaw->isAhead |= narrowing > 0;
    }
}

// Cargo that has merely landed hard is deep too, and needs its grip to climb onto a roller.
void cpxEasePinch(const cpxTouch *touch, const cpxPart *segment) {
    const cpVect normal = cpxTouchGetNormal(touch);
    const cpVect drive =
        segment->belt->state.applied.speed > 0 ? cpvrperp(normal) : cpvperp(normal);
    Jaw jaw = {normal, drive, isOnRoller(segment, normal), false, false};
    cpBodyEachArbiter(cpShapeGetBody(touch->cargo), findOtherJaw, &jaw);
    if (!jaw.isPinching) return;
    // Chipmunk counts a renewed contact's old impulses as given, though it does not give them.
    // Taking that friction back would spin the cargo out.
    if (cpArbiterIsFirstContact(touch->arbiter)) cpxTouchForgetImpulses(touch);
    const cpFloat grip = gripLeft(touch, segment);
    cpArbiterSetFriction(touch->arbiter, cpArbiterGetFriction(touch->arbiter) * grip);

    // The solver would stop the cargo too, but in a narrow wedge only after hundreds of iterations.
    cpBody *cargo = cpShapeGetBody(touch->cargo);
    const cpVect velocity = cpBodyGetVelocity(cargo);
    const cpFloat inward =
        cpvdot(cpvsub(velocity, cpxBeltSweepAt(segment->belt, cpBodyGetPosition(cargo))), drive);
    if (grip == 0 && jaw.isAhead && inward > 0 && isfinite(inward) && cpxBodyIsSane(cargo))
        cpBodySetVelocity(cargo, cpvsub(velocity, cpvmult(drive, inward)));
}
