// Cargo on a belt seen from the side: the segments must feel like one running surface, and the belt
// must not force cargo through a gap.
#include "../physics/bodies.h"
#include "../world/local_time.h"
#include "belt.h"

/// The sine by which a normal may lean over a neighbouring run and still count.
static const cpFloat allowedLean = 1e-3F;

/// A run in the world.
typedef struct Line {
    cpVect start, direction;
    cpFloat length;
} Line;

typedef struct Interval {
    double low, high;
} Interval;

static cpVect runDirection(const cpxConveyor *belt, const cpxPathRun *run) {
    return cpvrotate(run->direction, belt->state.rotation);
}

static Line lineOf(const cpxPart *segment) {
    const cpxPathRun *run = segment->run;
    return (Line){cpxBeltToWorld(segment->belt, run->start), runDirection(segment->belt, run),
                  run->length};
}

static void narrow(Interval *interval, double low, double high, double slope) {
    if (slope == 0) return;
    interval->low = fmax(interval->low, (slope > 0 ? low : high) / slope);
    interval->high = fmin(interval->high, (slope > 0 ? high : low) / slope);
}

/// The distances along `line` at which it is within `radius` of `box`, axis by axis.
static Interval stretchBeneath(Line line, cpFloat radius, cpBB box) {
    Interval interval = {0, line.length};
    const cpVect start = line.start;
    narrow(&interval, box.l - radius - start.x, box.r + radius - start.x, line.direction.x);
    narrow(&interval, box.b - radius - start.y, box.t + radius - start.y, line.direction.y);
    return interval;
}

static bool isBeneath(const cpxPart *segment, const cpShape *cargo) {
    return !cpxPartIsWaiting(segment) &&
           cpBBIntersects(cpShapeGetBB(segment->shape), cpShapeGetBB(cargo));
}

/// Another segment of the run, within `distance` of this one, that has been carrying the cargo.
static const cpxPart *findCarrier(const cpxTouch *touch, const cpxPart *segment, double distance) {
    const int count = segment->count;
    const int others = (int)fmin(count - 1, 2 * (distance / segment->pitch + 2));
    for (int i = 1; i <= others; i++) {
        const int away = i % 2 ? (i + 1) / 2 : count - i / 2;
        const cpShape *shape =
            segment->set->shapes[segment->first + (segment->index + away) % count];
        if (cpxFindOpenArbiter(cpShapeGetSpace(touch->part), shape, touch->cargo))
            return cpxFindPart(shape);
    }
    return NULL;
}

static bool isUnderMiddle(const cpxPart *segment, Interval stretch) {
    const double middle = fmax((stretch.low + stretch.high) / 2, DBL_MIN);
    return stretch.low <= stretch.high && segment->span.from < middle && middle <= segment->span.to;
}

static cpVect endOf(Line line) {
    return cpvadd(line.start, cpvmult(line.direction, line.length));
}

static void collideWithRun(cpxTouch *touch, Line line) {
    cpxTouchCollideAs(touch, line.start, endOf(line));
}

// Of the segments beneath a shape, one carries it and collides as if it were the whole run, so
// there is no seam to catch on. It keeps the job while any of it is beneath the shape; then the one
// under the middle takes over, impulses and all.
static void collideWithSlat(cpxTouch *touch, const cpxPart *segment) {
    const cpSpace *space = cpShapeGetSpace(touch->part);
    const cpxConveyor *belt = segment->belt;
    const Line line = lineOf(segment);
    if (cpxFindOpenArbiter(space, touch->part, touch->cargo) && isBeneath(segment, touch->cargo)) {
        collideWithRun(touch, line);
        return;
    }
    const Interval stretch = stretchBeneath(line, belt->path->radius, cpShapeGetBB(touch->cargo));
    if (!isUnderMiddle(segment, stretch)) return;

    const double travel = fabs(belt->state.applied.speed) * cpxWorldPhysicsStep(belt->world);
    const cpxPart *carrier = findCarrier(touch, segment, stretch.high - stretch.low + travel);
    if (carrier && isBeneath(carrier, touch->cargo)) return;
    collideWithRun(touch, line);
    if (carrier && touch->arbiter) {
        cpxTouchInherit(touch, cpxFindOpenArbiter(space, carrier->shape, touch->cargo));
    }
}

/// Which of its run's round ends a point of the surface is on: -1 or 1, or else 0.
static int roundEndAt(const cpxPart *segment, cpVect point, cpVect normal) {
    const Line line = lineOf(segment);
    const cpFloat radius = segment->set->path->radius;
    const cpVect rim = cpvadd(line.start, cpvmult(normal, radius));
    const cpFloat distance = cpvdot(cpvsub(point, rim), line.direction);
    const double slack =
        cpxRoundingOf(fabs(line.start.x) + fabs(line.start.y) + 2 * line.length + radius);
    return distance < slack ? -1 : distance > line.length - slack ? 1 : 0;
}

static bool isCoveredByAnotherBelt(const cpxEnd *own, cpVect normal, cpShapeFilter filter) {
    cpxEndSearch search = cpxSearchEnds(own);
    for (const cpxEnd *end; (end = cpxNextEnd(&search, filter));) {
        const cpxPath *path = end->belt->path;
        if (!path->isFloor && path->radius >= own->belt->path->radius - own->tolerance &&
            cpvdot(normal, end->inward) > allowedLean) {
            return true;
        }
    }
    return false;
}

/// Whether a contact with `cargo` is on a round end that the next run, or the next belt, covers.
static bool isBuried(const cpxPart *segment, cpVect point, cpVect normal, const cpShape *cargo) {
    const cpxConveyor *belt = segment->belt;
    const cpxPath *path = segment->set->path;
    const int way = roundEndAt(segment, point, normal);
    if (way == 0) return false;
    const int beside = cpxRunBeside(path, (int)(segment->run - path->runs), way);
    if (beside >= 0)
        return (cpFloat)way * cpvdot(normal, runDirection(belt, &path->runs[beside])) > allowedLean;
    return path == belt->path &&
           isCoveredByAnotherBelt(&belt->ends[way > 0], normal, cpShapeGetFilter(cargo));
}

// Cargo rests a little inside the surface, where it would trip over the round end of the next run.
static void dropBuriedContacts(cpxTouch *touch, const cpxPart *segment, cpVect normal) {
    // On a long run of floats, rounding can put a lone contact with the flat on the round end.
    if (cpArbiterGetCount(touch->arbiter) == 1 &&
        cpfabs(cpvdot(normal, runDirection(segment->belt, segment->run))) <= allowedLean)
        return;
    for (int i = cpArbiterGetCount(touch->arbiter) - 1; i >= 0; i--) {
        if (isBuried(segment, cpxTouchGetPoint(touch, i), normal, touch->cargo))
            cpxTouchDrop(touch, i);
    }
}

// The body moves along its run, but the surface must move along the outline: the difference is
// nothing on the carrying side, and makes the rollers and the return run.
static void followOutline(cpxTouch *touch, const cpxPart *segment) {
    const cpVect tangent = cpvrperp(cpxTouchGetNormal(touch));
    // Under slowed cargo, the surface keeps the cargo's time.
    const cpFloat scale = cpxScaleOfCargo(segment->belt->world, cpShapeGetBody(touch->cargo));
    const cpVect difference =
        cpvsub(cpvmult(tangent, scale), runDirection(segment->belt, segment->run));
    cpxTouchAddSurfaceVelocity(touch, cpvmult(difference, segment->belt->state.applied.speed));
}

// A cleat keeps slowed cargo's time as the tread does, and so must pass through the cargo. At the
// world's pace it would throw it out of a zone many times as fast as the belt.
static void slowCleat(cpxTouch *touch, const cpxPart *cleat) {
    const cpxConveyor *belt = cleat->belt;
    const cpFloat scale = cpxScaleOfCargo(belt->world, cpShapeGetBody(touch->cargo));
    if (scale == 1 || belt->state.applied.speed == 0) return;
    const cpVect point = cpxTouchGetPoint(touch, 0);
    const cpVect running = cpvsub(cpBodyGetVelocityAtWorldPoint(cpShapeGetBody(touch->part), point),
                                  cpxBeltSweepAt(belt, point));
    cpxTouchAddSurfaceVelocity(touch, cpvmult(running, scale - 1));
    // The solver would push an overlap out, and the cargo along with it.
    cpContactPointSet set = cpArbiterGetContactPointSet(touch->arbiter);
    for (int i = 0; i < set.count; i++)
        set.points[i].pointA = set.points[i].pointB =
            cpvlerp(set.points[i].pointA, set.points[i].pointB, 0.5F);
    cpArbiterSetContactPointSet(touch->arbiter, &set);
}

void cpxCollideWithBelt(cpxTouch *touch, const cpxPart *part) {
    CPX_ASSERT(!part->set->path->isFloor);
    if (part->run && part->count > 1) {
        collideWithSlat(touch, part);
    } else {
        cpxTouchCollide(touch);
    }
    if (!part->run && touch->arbiter) slowCleat(touch, part);
    if (!part->run) return;
    if (touch->arbiter) dropBuriedContacts(touch, part, cpxTouchGetNormal(touch));
    if (touch->arbiter) followOutline(touch, part);
}

bool cpxIsFoundByQuery(cpShape *shape, const cpShape *probe) {
    const cpxPart *segment = cpxFindPart(shape);
    if (!segment || !segment->run || segment->set->path->isFloor) return true;
    if (segment->count > 1) {
        const Line line = lineOf(segment);
        if (!isUnderMiddle(segment,
                           stretchBeneath(line, segment->set->path->radius, cpShapeGetBB(probe))))
            return false;
        cpxPartStretch(shape, line.start, endOf(line));
    }
    const cpContactPointSet set = cpShapesCollide(shape, probe);
    for (int i = 0; i < set.count; i++) {
        if (!isBuried(segment, set.points[i].pointA, set.normal, probe)) return true;
    }
    return false;
}

// Pinch points. Friction grows with pressure and a belt never gives way, so it would wedge cargo
// ever deeper into a gap that narrows, and at last through it. It lets such cargo slip instead.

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
    const cpFloat span = give * segment->set->path->radius;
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
    CPX_ASSERT(touch->arbiter && segment->run);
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

// Closed gaps, and cargo so small that one step could take it past their narrowest place before any
// contact had told the solver. So its next move is checked: it may sink only a quarter of its
// thickness into anything immovable, and it stops where a gap is half its thickness.

/// So that no speed, however great, holds up a step.
enum { MOST_SAMPLES = 64 };

static bool isSmallCargo(const cpShape *shape, const cpxPart *part) {
    const cpxConveyor *belt = part->belt;
    const cpFloat travel =
        cpfabs(belt->state.applied.speed) * (cpFloat)cpxWorldPhysicsStep(belt->world);
    const cpBB box = cpShapeGetBB(shape);
    const cpFloat size = cpfmin(box.r - box.l, box.t - box.b);
    return travel != 0 && size < cpfmax(3 * travel, part->set->path->radius / 2) &&
           !cpShapeGetSensor(shape) && cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_DYNAMIC;
}

bool cpxNoteIfSmall(cpxSmallCargoList *list, const cpxTouch *touch, const cpxPart *part) {
    if (!part->run || !isSmallCargo(touch->cargo, part) || cpShapeGetSensor(touch->part))
        return false;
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
    const cpxPathRun *run = part->run;
    const cpVect start = cpxBeltToWorld(part->belt, run->start);
    const cpVect end = cpxBeltToWorld(part->belt, cpxRunPoint(run, run->length));
    const cpVect offset = cpvsub(point, cpClosetPointOnSegment(point, start, end));
    const cpVect away = cpvnormalize(offset);
    return (Clearance){cpvlength(offset) - part->set->path->radius, away, cpvdot(by, away)};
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
static cpFloat sampleSpacing(const Move *move) {
    return 1 / cpfceil(cpfclamp(2 * cpvlength(move->by) / move->radius, 1, MOST_SAMPLES));
}

// Shapes are convex, so a move that keeps outside a tangent keeps outside the shape.
static void slideAlong(cpShape *side, void *data) {
    Move *move = data;
    if (!isInTheWay(move, side)) return;
    Clearance last = clearanceFrom(move, side, 0);
    const cpFloat least = cpfmin(move->radius / 2, last.distance), spacing = sampleSpacing(move);
    for (int i = 0; (cpFloat)i * spacing < 1; i++) {
        const cpFloat share = (cpFloat)i * spacing;
        const Clearance next = clearanceFrom(move, side, cpfmin(share + spacing, 1));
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
    const cpFloat least = cpfmin(move->radius, widthOfGap(move, other, 0)),
                  spacing = sampleSpacing(move);
    for (int i = 0; (cpFloat)i * spacing < 1; i++) {
        const cpFloat share = (cpFloat)i * spacing;
        if (widthOfGap(move, other, cpfmin(share + spacing, 1)) < least) {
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

static void checkNextMove(cpxSmallCargo cargo, cpFloat dt) {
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

typedef struct Pusher {
    const cpxPart *segment;
    cpFloat dt;
} Pusher;

// Cargo that others have lifted clear of the belt is still driven into the gap, through them.
static void checkIfLifted(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    const Pusher *pusher = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (!isBeneath(pusher->segment, other) && isSmallCargo(other, pusher->segment))
        checkNextMove((cpxSmallCargo){pusher->segment, other}, pusher->dt);
}

void cpxStopAtClosedGaps(cpxSmallCargo cargo, cpFloat dt) {
    checkNextMove(cargo, dt);
    cpBodyEachArbiter(cpShapeGetBody(cargo.shape), checkIfLifted, &(Pusher){cargo.segment, dt});
}
