#include "motion.h"

static double clip(double distance, double length) {
    return distance < 0 ? 0 : distance < length ? distance : length;
}

static cpxSpan spanOf(const cpxPart *segment) {
    const double pitch = segment->pitch, length = segment->run->length;
    const int count = segment->count;
    const double lap = cpxWrap(cpxBeltTravel(segment->belt) - segment->run->offset, count * pitch);
    if (count == 1) return (cpxSpan){0, length, lap};

    // Neighbours work out the edge between them by the same sum, so no rounding opens a hole.
    const int shift = (int)(lap / pitch);
    const int place = (segment->index + shift) % count;
    const double phase = lap - shift * pitch;
    const double back = phase + (place - 1) * pitch, front = phase + place * pitch;
    return (cpxSpan){place == 0 ? 0 : clip(back, length),
                     place == count - 1 ? length : clip(front, length), front};
}

/// Takes a placement from the belt's own frame to the world's.
static void place(const cpxPart *part, cpxPlacement *placement) {
    const cpxBeltState *state = &part->belt->state;
    const cpVect arm = cpvrotate(placement->position, state->rotation);
    const cpVect sweep = cpvadd(state->sweepVelocity, cpvmult(cpvperp(arm), state->sweepSpin));
    placement->position = cpvadd(state->applied.pose.position, arm);
    placement->rotation = cpvrotate(placement->rotation, state->rotation);
    placement->velocity = cpvadd(cpvrotate(placement->velocity, state->rotation), sweep);
    placement->angle += state->applied.pose.angle;
    placement->spin += state->sweepSpin;
    cpxPartPlace(part->shape, placement);
}

static void moveSegment(cpxPart *segment) {
    const cpxSettings *settings = &segment->belt->state.applied;
    const cpxRun *run = segment->run;
    const cpxSpan span = spanOf(segment);
    segment->span = span;
    cpxPlacement placement = {
        .position = cpxRunPoint(run, (cpFloat)span.front),
        .rotation = run->direction,
        .velocity = cpvmult(run->direction, settings->speed),
        .angle = run->angle,
        .from = (cpFloat)(span.from - span.front),
        .to = (cpFloat)(span.to - span.front),
        .filter = cpxPartIsWaiting(segment) ? CP_SHAPE_FILTER_NONE : settings->filter,
    };
    place(segment, &placement);
}

// A cleat stands square to the stretch of outline around it and not to the point beneath it. It
// starts to lean before a roller, so its tip does not whip round.
static double cleatAngle(const cpxKit *kit, double distance) {
    const double lap = kit->path->outline.length;
    const double reach = fmax(fmin(kit->cleats.height, lap / 4), lap * 1e-6);
    return cpxOutlineHeading(&kit->path->outline, distance, reach) + CP_PI / 2;
}

// The solver's velocities move the cargo in the next step, so a cleat's are those that take it to
// its next pose.
static void moveCleat(const cpxPart *cleat) {
    const cpxConveyor *belt = cleat->belt;
    const cpxKit *kit = cleat->kit;
    const double dt = cpxWorldPhysicsStep(belt->world);
    const double now = cpxBeltTravel(belt) + kit->cleats.lead + cleat->index * cleat->pitch;
    const double next = now + belt->state.applied.speed * dt;
    const cpVect foot = cpxOutlinePose(&kit->path->outline, now).position;
    const cpVect nextFoot = cpxOutlinePose(&kit->path->outline, next).position;
    const double angle = cleatAngle(kit, now);
    const cpFloat tip = kit->cleats.height - kit->cleats.radius;
    cpxPlacement placement = {
        .position = foot,
        .rotation = cpvforangle((cpFloat)angle),
        .velocity = cpvmult(cpvsub(nextFoot, foot), (cpFloat)(1 / dt)),
        .angle = (cpFloat)angle,
        .spin = (cpFloat)(remainder(cleatAngle(kit, next) - angle, 2 * CP_PI) / dt),
        .from = cpfmin(0, tip - kit->cleats.radius / 2),
        .to = tip,
        .filter = belt->state.applied.filter,
    };
    place(cleat, &placement);
}

void cpxMovePart(cpBody *body, cpFloat dt) {
    (void)dt;
    cpxPart *part = cpxPartOfBody(body);
    if (part->run) {
        moveSegment(part);
    } else {
        moveCleat(part);
    }
}
