#include "gaps.h"

#include "../physics/part.h"
#include "../physics/sanity.h"
#include "motion.h"

/// So that no speed, however great, holds up a step.
enum { MOST_SAMPLES = 64 };

bool cpxNoteIfSmall(cpxSmallCargoList *list, const cpxTouch *touch, const cpxPart *part) {
    const cpxConveyor *belt = part->belt;
    const cpFloat stride =
        cpfabs(belt->state.applied.speed) * (cpFloat)cpxWorldPhysicsStep(belt->world);
    const cpBB box = cpShapeGetBB(touch->cargo);
    const cpFloat size = cpfmin(box.r - box.l, box.t - box.b);
    if (!part->run || stride == 0 || !(size < cpfmax(3 * stride, part->kit->path->radius / 2)) ||
        cpShapeGetSensor(touch->cargo) || cpShapeGetSensor(touch->part) ||
        cpBodyGetType(cpShapeGetBody(touch->cargo)) != CP_BODY_TYPE_DYNAMIC) {
        return false;
    }
    if (CPX_PUSH(*list, (cpxSmallCargo){part, touch->cargo})) return true;
    cpxTouchOutOfMemory(touch);
    return false;
}

/// The next move of the largest circle about the cargo's centre of gravity that fits in it.
typedef struct Move {
    cpxSmallCargo cargo;
    cpVect from, by;
    cpFloat radius, dt;
    bool isStuck;
} Move;

typedef struct Clearance {
    cpFloat distance;
    cpVect away;
    cpFloat gain; ///< What the whole move would add to the distance, if the side were flat.
} Clearance;

/// From one side of a gap, after `share` of the move. A segment stands for its whole run.
static Clearance clearanceFrom(const Move *move, const cpShape *side, cpFloat share) {
    const cpxPart *part = cpxFindPart(side);
    const bool isRun = part && part->run;
    const cpVect velocity = isRun ? cpxBeltSweepAt(part->belt, move->from)
                                  : cpBodyGetVelocityAtWorldPoint(cpShapeGetBody(side), move->from);
    const cpVect by = cpvsub(move->by, cpvmult(velocity, move->dt));
    const cpVect point = cpvadd(move->from, cpvmult(by, share));
    if (!isRun) {
        cpPointQueryInfo nearest;
        cpShapePointQuery(side, point, &nearest);
        return (Clearance){nearest.distance, nearest.gradient, cpvdot(by, nearest.gradient)};
    }
    const cpxRun *run = part->run;
    const cpVect start = cpxBeltToWorld(part->belt, run->start);
    const cpVect end = cpxBeltToWorld(part->belt, cpxRunPoint(run, run->length));
    const cpVect offset = cpvsub(point, cpClosetPointOnSegment(point, start, end));
    const cpVect away = cpvnormalize(offset);
    return (Clearance){cpvlength(offset) - part->kit->path->radius, away, cpvdot(by, away)};
}

/// Infinity where the two do not face each other.
static cpFloat widthOfGap(const Move *move, const cpShape *other, cpFloat share) {
    const Clearance a = clearanceFrom(move, move->cargo.segment->shape, share);
    const Clearance b = clearanceFrom(move, other, share);
    return cpvdot(a.away, b.away) < 0 ? a.distance + b.distance : (cpFloat)INFINITY;
}

static bool areOfOneBelt(const cpShape *a, const cpShape *b) {
    const cpxPart *first = cpxFindPart(a), *second = cpxFindPart(b);
    return first && second && first->belt == second->belt;
}

static void crossOffIfTouched(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    const cpShape **side = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (*side && (other == *side || areOfOneBelt(other, *side))) *side = NULL;
}

/// Whether the cargo is in it with no contact, as when a handler lets it through.
static bool isPassingThrough(const Move *move, const cpShape *side) {
    if (clearanceFrom(move, side, 0).distance >= move->radius) return false;
    cpBodyEachArbiter(cpShapeGetBody(move->cargo.shape), crossOffIfTouched, (void *)&side);
    return side != NULL;
}

static bool isInTheWay(const Move *move, const cpShape *side) {
    return !cpShapeGetSensor(side) && cpBodyGetType(cpShapeGetBody(side)) != CP_BODY_TYPE_DYNAMIC &&
           !isPassingThrough(move, side);
}

/// The share of the move between two looks at it.
static cpFloat strideOf(const Move *move) {
    return 1 / cpfceil(cpfclamp(2 * cpvlength(move->by) / move->radius, 1, MOST_SAMPLES));
}

// Shapes are convex, so a move that keeps outside a tangent keeps outside the shape.
static void slideAlong(cpShape *side, void *data) {
    Move *move = data;
    if (!isInTheWay(move, side)) return;
    Clearance last = clearanceFrom(move, side, 0);
    const cpFloat least = cpfmin(move->radius / 2, last.distance), stride = strideOf(move);
    for (int i = 0; (cpFloat)i * stride < 1; i++) {
        const cpFloat share = (cpFloat)i * stride;
        const Clearance next = clearanceFrom(move, side, cpfmin(share + stride, 1));
        if (next.distance < least) {
            const cpFloat end = last.distance + (1 - share) * last.gain;
            move->by = cpvadd(move->by, cpvmult(last.away, cpfmax(least - end, 0)));
            return;
        }
        last = next;
    }
}

static void stopAtGap(cpShape *other, void *data) {
    Move *move = data;
    if (areOfOneBelt(other, move->cargo.segment->shape) || !isInTheWay(move, other)) return;
    // Cargo that is in too far already may still come out.
    const cpFloat least = cpfmin(move->radius, widthOfGap(move, other, 0)), stride = strideOf(move);
    for (int i = 0; (cpFloat)i * stride < 1; i++) {
        const cpFloat share = (cpFloat)i * stride;
        if (widthOfGap(move, other, cpfmin(share + stride, 1)) < least) {
            move->by = cpvmult(move->by, share);
            move->isStuck |= i == 0;
            return;
        }
    }
}

static void meetShapes(Move *move, cpSpaceBBQueryFunc func) {
    const cpFloat reach = move->radius + cpvlength(move->by);
    cpSpaceBBQuery(cpShapeGetSpace(move->cargo.shape), cpBBNewForCircle(move->from, reach),
                   cpShapeGetFilter(move->cargo.shape), func, move);
}

void cpxStopAtClosedGaps(cpxSmallCargo cargo, cpFloat dt) {
    cpBody *body = cpShapeGetBody(cargo.shape);
    if (!cpxBodyIsSane(body) || cpBodyIsSleeping(body)) return;
    const cpVect centre = cpBodyLocalToWorld(body, cpBodyGetCenterOfGravity(body));
    const cpVect wanted = cpxGetNextMove(body, dt);
    Move move = {cargo, centre, wanted, -cpShapePointQuery(cargo.shape, centre, NULL), dt, false};
    if (!(move.radius > 0) || !isfinite(cpvlength(wanted)) ||
        isPassingThrough(&move, cargo.segment->shape)) {
        return;
    }
    meetShapes(&move, slideAlong);
    meetShapes(&move, stopAtGap);
    // Or gravity would go on adding to a speed that takes it nowhere.
    if (move.isStuck) cpBodySetVelocity(body, cpxBeltSweepAt(cargo.segment->belt, centre));
    if (!cpveql(move.by, wanted)) cpxSetNextMove(body, move.by, dt);
}
