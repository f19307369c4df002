#include "contacts.h"

#include "../physics/part.h"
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
            segment->kit->shapes[segment->first + (segment->index + away) % count];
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

    const double stride = fabs(belt->state.applied.speed) * cpxWorldPhysicsStep(belt->world);
    const cpxPart *carrier = findCarrier(touch, segment, stretch.high - stretch.low + stride);
    if (carrier && isBeneath(carrier, touch->cargo)) return;
    collideWithRun(touch, line);
    if (carrier && touch->arbiter) {
        cpxTouchInherit(touch, cpxFindOpenArbiter(space, carrier->shape, touch->cargo));
    }
}

/// Which of its run's round ends a point of the surface is on: -1 or 1, or else 0.
static int roundEndAt(const cpxPart *segment, cpVect point, cpVect normal) {
    const Line line = lineOf(segment);
    const cpFloat radius = segment->kit->path->radius;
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
    const cpxPath *path = segment->kit->path;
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
    const cpVect difference = cpvsub(tangent, runDirection(segment->belt, segment->run));
    cpxTouchAddSurfaceVelocity(touch, cpvmult(difference, segment->belt->state.applied.speed));
}

void cpxCollideWithBelt(cpxTouch *touch, const cpxPart *part) {
    if (part->run && part->count > 1) {
        collideWithSlat(touch, part);
    } else {
        cpxTouchCollide(touch);
    }
    if (!part->run) return;
    if (touch->arbiter) dropBuriedContacts(touch, part, cpxTouchGetNormal(touch));
    if (touch->arbiter) followOutline(touch, part);
}

bool cpxIsFoundByQuery(cpShape *shape, const cpShape *probe) {
    const cpxPart *segment = cpxFindPart(shape);
    if (!segment || !segment->run || segment->kit->path->isFloor) return true;
    if (segment->count > 1) {
        const Line line = lineOf(segment);
        if (!isUnderMiddle(segment,
                           stretchBeneath(line, segment->kit->path->radius, cpShapeGetBB(probe))))
            return false;
        cpxPartStretch(shape, line.start, endOf(line));
    }
    const cpContactPointSet set = cpShapesCollide(shape, probe);
    for (int i = 0; i < set.count; i++) {
        if (!isBuried(segment, set.points[i].pointA, set.normal, probe)) return true;
    }
    return false;
}
