#include "contacts.h"

#include "../physics/part_contact.h"
#include "motion.h"

#include <float.h>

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

static cpVect runDirection(const cpxConveyor *belt, const cpxRun *run) {
    return cpvrotate(run->direction, belt->state.rotation);
}

static Line lineOf(const cpxPart *segment) {
    const cpxRun *run = segment->run;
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
    return !segment->isWaiting && cpBBIntersects(cpShapeGetBB(segment->shape), cpShapeGetBB(cargo));
}

/// Another segment of the run, within `distance` of this one, that has been carrying the cargo.
static const cpxPart *findCarrier(const cpxTouch *touch, const cpxPart *segment, double distance) {
    const int count = segment->count;
    const int others = (int)fmin(count - 1, 2 * (distance / segment->pitch + 2));
    for (int i = 1; i <= others; i++) {
        const int away = i % 2 ? (i + 1) / 2 : count - i / 2;
        const cpShape *shape =
            segment->kit->shapes[segment->first + (segment->index + away) % count];
        if (cpxFindOpenArbiter(cpShapeGetSpace(touch->part), shape, touch->cargo))
            return cpxFindPart(shape);
    }
    return NULL;
}

static void collideWithRun(cpxTouch *touch, Line line) {
    cpxTouchCollideAs(touch, line.start, cpvadd(line.start, cpvmult(line.direction, line.length)));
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
    const Interval stretch = stretchBeneath(line, belt->path.radius, cpShapeGetBB(touch->cargo));
    const double middle = fmax((stretch.low + stretch.high) / 2, DBL_MIN);
    const cpxSpan span = cpxSegmentSpan(segment);
    if (!(stretch.low <= stretch.high && span.from < middle && middle <= span.to)) return;

    const double stride = fabs(belt->state.applied.speed) * cpxWorldGetTimeStep(belt->world);
    const cpxPart *carrier = findCarrier(touch, segment, stretch.high - stretch.low + stride);
    if (carrier && isBeneath(carrier, touch->cargo)) return;
    collideWithRun(touch, line);
    if (carrier && touch->arbiter) {
        cpxTouchInherit(touch, cpxFindOpenArbiter(space, carrier->shape, touch->cargo));
    }
}

/// Whether a contact `distance` along the run is on an end that the next run covers.
static bool isBuried(const cpxPart *segment, Line line, cpFloat distance, cpVect normal) {
    const cpxConveyor *belt = segment->belt;
    const cpxRun *run = segment->run;
    const double slack = cpxRoundingOf(fabs(line.start.x) + fabs(line.start.y) + 2 * line.length +
                                       belt->path.radius);
    if (distance < slack && run > belt->path.runs) {
        return -cpvdot(normal, runDirection(belt, run - 1)) > allowedLean;
    }
    if (distance > line.length - slack && run < belt->path.runs + belt->path.runCount - 1) {
        return cpvdot(normal, runDirection(belt, run + 1)) > allowedLean;
    }
    return false;
}

// Cargo rests a little inside the surface, where it would trip over the round end of the next run.
static void dropBuriedContacts(cpxTouch *touch, const cpxPart *segment) {
    const Line line = lineOf(segment);
    const cpVect normal = cpxTouchGetNormal(touch);
    const cpVect rim = cpvadd(line.start, cpvmult(normal, segment->belt->path.radius));
    for (int i = cpArbiterGetCount(touch->arbiter) - 1; i >= 0; i--) {
        const cpFloat distance = cpvdot(cpvsub(cpxTouchGetPoint(touch, i), rim), line.direction);
        if (isBuried(segment, line, distance, normal)) cpxTouchDrop(touch, i);
    }
}

// The body moves along its run, but the surface must move along the outline: the difference is
// nothing on the carrying side, and makes the rollers and the return run.
static void followOutline(cpxTouch *touch, const cpxPart *segment) {
    const cpVect tangent = cpvrperp(cpxTouchGetNormal(touch));
    const cpVect difference = cpvsub(tangent, runDirection(segment->belt, segment->run));
    cpxTouchAddSurfaceVelocity(touch, cpvmult(difference, segment->belt->state.applied.speed));
}

void cpxCollideWithBelt(cpxPartOwner *owner, cpxTouch *touch) {
    (void)owner;
    // Running or not, a belt is part of the level, whose pieces do not report touching each other.
    if (cpxShapeIsScenery(touch->cargo)) return;

    const cpxPart *part = cpxFindPart(touch->part);
    const bool isSegment = part && part->run;
    if (isSegment && part->count > 1) {
        collideWithSlat(touch, part);
    } else {
        cpxTouchCollide(touch);
    }
    if (!isSegment) return;
    if (touch->arbiter && part->belt->path.runCount > 1) dropBuriedContacts(touch, part);
    if (touch->arbiter) followOutline(touch, part);
}
