// Following a floor's surface along its runs, round its corners and on to the next floor.
#include "lanes.h"

/// So that no speed, however great, holds up a step.
enum { MOST_CORNERS = 256 };

/// In half widths, the furthest that a corner can reach along a run.
static const cpFloat longestReach = 3.75F;

static cpxLeg legAt(const cpxConveyor *belt, const cpxPath *path, int index, int way) {
    const cpxPathRun *run = &path->runs[index];
    const cpVect start = cpxBeltToWorld(belt, way > 0 ? run->start : cpxRunPoint(run, run->length));
    const cpVect direction = cpvmult(cpvrotate(run->direction, belt->state.rotation), (cpFloat)way);
    return (cpxLeg){belt, path, index, way, start, direction, run->length, NULL};
}

cpxLeg cpxLegOf(const cpxConveyor *belt, const cpxPath *path, const cpxPathRun *run) {
    return legAt(belt, path, (int)(run - path->runs), belt->state.applied.speed < 0 ? -1 : 1);
}

static cpVect pointAlong(const cpxLeg *leg, cpFloat distance) {
    return cpvadd(leg->start, cpvmult(leg->direction, distance));
}

/// How far along the leg the point is, and how far to its left.
static cpVect placeOn(const cpxLeg *leg, cpVect point) {
    return cpvunrotate(cpvsub(point, leg->start), leg->direction);
}

static cpxLeg reversed(cpxLeg leg) {
    leg.start = pointAlong(&leg, leg.length);
    leg.direction = cpvneg(leg.direction);
    leg.way = -leg.way;
    leg.outlet = NULL;
    return leg;
}

static cpFloat reachBetween(const cpxLeg *from, const cpxLeg *to) {
    return cpxCornerReach(from->direction, to->direction, from->path->radius);
}

static bool canFollow(const cpxLeg *leg, const cpxLeg *next) {
    const cpFloat radius = leg->path->radius, slack = radius * 1e-4F;
    return next->path->isFloor && cpfabs(next->path->radius - radius) <= slack &&
           !cpxDoublesBack(leg->direction, next->direction) &&
           reachBetween(leg, next) <= cpfmin(leg->length, next->length) + slack;
}

static bool runsWith(const cpxLeg *leg, const cpxLeg *next) {
    const cpFloat speeds = leg->belt->state.applied.speed * next->belt->state.applied.speed;
    return speeds * (cpFloat)(leg->way * next->way) > 0;
}

/// Where several floors meet: one that runs the same way, then the straightest, then the one on the
/// side of `point`, then the one on the left.
static bool followsBetter(const cpxLeg *leg, const cpxLeg *a, const cpxLeg *b, cpVect point) {
    if (runsWith(leg, a) != runsWith(leg, b)) return runsWith(leg, a);
    const cpVect apart = cpvsub(a->direction, b->direction);
    const cpFloat straighter = cpvdot(leg->direction, apart);
    if (cpfabs(straighter) > 1e-4F) return straighter > 0;
    const cpFloat left = cpvcross(leg->direction, apart);
    if (left != 0) return (left > 0) == (placeOn(leg, point).y >= 0);
    return a->belt != b->belt ? a->belt->serial > b->belt->serial : a->way > b->way;
}

static bool findNextFloor(const cpxLeg *leg, cpVect point, cpShapeFilter filter, cpxLeg *next) {
    // The ends are those of the newest path, while an older one lasts until the space is unlocked.
    if (leg->path != leg->belt->path) return false;
    bool isFound = false;
    cpxEndSearch search = cpxSearchEnds(&leg->belt->ends[leg->way > 0]);
    for (const cpxEnd *end; (end = cpxNextEnd(&search, filter));) {
        const cpxPath *path = end->belt->path;
        const bool isFirst = end == &end->belt->ends[0];
        const cpxLeg other =
            legAt(end->belt, path, isFirst ? 0 : path->runCount - 1, isFirst ? 1 : -1);
        if (!canFollow(leg, &other) || (isFound && !followsBetter(leg, &other, next, point)))
            continue;
        *next = other;
        isFound = true;
    }
    return isFound;
}

static bool findNext(const cpxLeg *leg, cpVect point, cpShapeFilter filter, cpxLeg *next) {
    const int index = cpxRunBeside(leg->path, leg->run, leg->way);
    if (index >= 0) {
        *next = legAt(leg->belt, leg->path, index, leg->way);
    } else if (!findNextFloor(leg, point, filter, next)) {
        if (!leg->outlet) return false;
        *next = *leg->outlet;
    }
    return true;
}

bool cpxLegIsEnding(const cpxLeg *leg, cpVect point) {
    return leg->length - placeOn(leg, point).x < longestReach * leg->path->radius &&
           cpxRunBeside(leg->path, leg->run, leg->way) < 0;
}

bool cpxLegFindOutlet(const cpxLeg *leg, const cpxLeg *other, cpxLeg *outlet) {
    const cpVect end = pointAlong(leg, leg->length), place = placeOn(other, end);
    if (cpfabs(place.y) > other->path->radius / 2 || place.x < 0 || place.x >= other->length ||
        cpxDoublesBack(leg->direction, other->direction) ||
        reachBetween(leg, other) > leg->length) {
        return false;
    }
    *outlet = *other;
    outlet->start = end;
    outlet->length -= place.x;
    return true;
}

static bool findPrevious(const cpxLeg *leg, cpVect point, cpShapeFilter filter, cpxLeg *previous) {
    const cpxLeg back = reversed(*leg);
    if (!findNext(&back, point, filter, previous)) return false;
    *previous = reversed(*previous);
    return true;
}

/// Whether the floor that follows the leg's end takes another for the one before it.
static bool isPassedOver(const cpxLeg *leg, const cpxLeg *next, cpVect point,
                         cpShapeFilter filter) {
    cpxLeg previous;
    return !findPrevious(next, point, filter, &previous) || previous.belt != leg->belt;
}

/// Whether the leg ends on `other`, at an angle and not far past its centre line.
static bool endsOn(const cpxLeg *leg, const cpxLeg *other) {
    const cpFloat sine = cpvcross(other->direction, leg->direction), radius = other->path->radius;
    const cpFloat across = placeOn(other, pointAlong(leg, leg->length)).y;
    const cpFloat overshoot = sine > 0 ? across : -across;
    return cpxRunBeside(leg->path, leg->run, leg->way) < 0 && cpfabs(sine) > 0.1F &&
           overshoot <= radius / 2 && overshoot >= -2 * radius;
}

cpxPrecedence cpxLegPrecedence(const cpxLeg *leg, const cpxLeg *other, cpVect point,
                               cpShapeFilter filter) {
    cpxLeg next;
    if (endsOn(leg, other)) {
        return findNextFloor(leg, point, filter, &next) && !isPassedOver(leg, &next, point, filter)
                   ? CPX_PRECEDENCE_FEEDER
                   : CPX_PRECEDENCE_SIDE;
    }
    // A branch is a merge, run backwards.
    const cpxLeg back = reversed(*leg);
    const bool isBranch = cpvnear(leg->start, other->start, leg->path->radius / 2) &&
                          findNextFloor(&back, point, filter, &next) &&
                          isPassedOver(&back, &next, point, filter);
    return isBranch ? CPX_PRECEDENCE_SIDE : CPX_PRECEDENCE_THROUGH;
}

bool cpxLegNearsJunction(const cpxLeg *leg, cpVect point, cpShapeFilter filter) {
    cpxLeg next;
    return leg->length - placeOn(leg, point).x < CPX_JUNCTION_REACH * leg->path->radius &&
           (!findNext(leg, point, filter, &next) ||
            cpfabs(cpvcross(leg->direction, next.direction)) > 0.1F);
}

cpFloat cpxLegRoomBehind(const cpxLeg *leg, cpVect point, cpShapeFilter filter) {
    cpxLeg previous;
    return findPrevious(leg, point, filter, &previous) ? (cpFloat)INFINITY : placeOn(leg, point).x;
}

/// For a point that is past the leg's end, or within `slack` of it.
static cpxCover coverAtEnd(const cpxLeg *leg, cpVect point, cpFloat slack, cpShapeFilter filter) {
    const cpVect offset = cpvsub(point, pointAlong(leg, leg->length));
    const bool isOnEnd = cpvdot(offset, leg->direction) <= slack;
    const bool isLast = cpxRunBeside(leg->path, leg->run, leg->way) < 0;
    // The outside of a corner is round.
    cpxLeg next;
    const bool isCovered = isOnEnd || (cpvlength(offset) <= leg->path->radius + slack &&
                                       findNext(leg, point, filter, &next) &&
                                       cpvdot(cpvsub(point, next.start), next.direction) < 0);
    return !isCovered ? CPX_COVER_NONE : isLast ? CPX_COVER_FRINGE : CPX_COVER_FULL;
}

cpxCover cpxLegCovers(const cpxLeg *leg, cpVect point, cpShapeFilter filter) {
    const cpVect place = placeOn(leg, point);
    const cpFloat radius = leg->path->radius;
    const cpFloat slack =
        (cpFloat)cpxRoundingOf(cpfabs(leg->start.x) + cpfabs(leg->start.y) + leg->length + radius) +
        radius * 1e-9F;
    if (!(cpfabs(place.y) <= radius + slack)) return CPX_COVER_NONE;
    if (place.x >= leg->length - slack) return coverAtEnd(leg, point, slack, filter);
    if (place.x > slack) return CPX_COVER_FULL;
    const cpxLeg back = reversed(*leg);
    return coverAtEnd(&back, point, slack, filter);
}

/// A ride in progress, with the distance that is left.
typedef struct Walk {
    cpxRide ride;
    cpFloat distance, pull;
} Walk;

/// Takes a point that has reached the corner round it. False if the distance runs out first.
static bool turnCorner(Walk *walk, const cpxLeg *from, const cpxLeg *to) {
    const cpFloat angle = (cpFloat)cpxTurnBetween(from->direction, to->direction);
    if (angle == 0) return true;
    const cpFloat radius = from->path->radius, side = angle > 0 ? 1 : -1;
    const cpVect inward = cpvmult(cpvperp(from->direction), side);
    const cpVect pivot =
        cpvadd(pointAlong(from, from->length - reachBetween(from, to)), cpvmult(inward, radius));
    cpVect spoke = cpvsub(walk->ride.point, pivot);
    const cpFloat done =
        cpfatan2(cpfmax(cpvdot(spoke, from->direction), 0), -cpvdot(spoke, inward));
    const cpFloat rest = cpfmax(side * angle - done, 0);
    const cpFloat turn = cpfmin(walk->distance / radius, rest);
    spoke = cpvrotate(spoke, cpvforangle(side * turn));
    if (turn < rest) spoke = cpvlerp(spoke, cpvmult(cpvnormalize(spoke), radius), walk->pull);
    walk->ride =
        (cpxRide){cpvadd(pivot, spoke), walk->ride.turn + side * turn,
                  cpvmult(cpvperp(spoke), side / radius), side * (radius - cpvlength(spoke))};
    walk->distance = cpfmax(walk->distance - turn * radius, 0);
    return turn == rest;
}

/// A point near a leg's start may still be in the corner before it. Moves `leg` back until the
/// point is not, and returns whether it did, with the leg that it last left as `next`.
static bool backUp(cpxLeg *leg, cpxLeg *next, cpVect point, cpShapeFilter filter) {
    int count = 0;
    for (cpxLeg previous; count < MOST_CORNERS; count++) {
        const cpFloat along = placeOn(leg, point).x;
        if (along >= longestReach * leg->path->radius ||
            !findPrevious(leg, point, filter, &previous) || along >= reachBetween(&previous, leg)) {
            break;
        }
        *next = *leg;
        *leg = previous;
    }
    return count > 0;
}

cpxRide cpxLegCarry(const cpxLeg *first, cpVect point, cpFloat distance, cpFloat pull,
                    cpShapeFilter filter) {
    Walk walk = {{.point = point}, distance, pull};
    cpxLeg leg = *first, next = leg;
    bool knowsNext = backUp(&leg, &next, point, filter);
    for (int i = 0; i < MOST_CORNERS; i++, leg = next, knowsNext = false) {
        const cpFloat rest = leg.length - placeOn(&leg, walk.ride.point).x;
        const bool isNearEnd = rest - walk.distance < longestReach * leg.path->radius;
        if (!knowsNext && !(isNearEnd && findNext(&leg, point, filter, &next))) break;
        const cpFloat straight = rest - reachBetween(&leg, &next);
        if (walk.distance <= straight) break;
        walk.ride.point = cpvadd(walk.ride.point, cpvmult(leg.direction, cpfmax(straight, 0)));
        walk.distance -= cpfmax(straight, 0);
        if (!turnCorner(&walk, &leg, &next)) return walk.ride;
    }
    const cpFloat lane = placeOn(&leg, walk.ride.point).y;
    const cpVect move = cpv(walk.distance, -pull * lane);
    return (cpxRide){cpvadd(walk.ride.point, cpvrotate(move, leg.direction)), walk.ride.turn,
                     leg.direction, lane + move.y};
}
