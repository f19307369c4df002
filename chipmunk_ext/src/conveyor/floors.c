// Floors in a step: which one carries each body, and how. Nothing here outlasts the step.
#include "../world/local_time.h"
#include "lanes.h"

struct cpxBid {
    const cpxPart *segment;
    const cpShape *shape;
    const cpBody *body;
    cpxCover cover; ///< Of the body's centre of gravity.
    cpxPrecedence precedence;
    bool wasCarrying; ///< Worked out only when the body passes to another segment.
    cpxBid *next;     ///< For the same body.
    size_t drag;      ///< In a body's first bid: 1 + the index of its drag, or 0.
};

static cpVect centreOf(const cpBody *body) {
    return cpBodyLocalToWorld(body, cpBodyGetCenterOfGravity(body));
}

static bool isRunning(const cpxConveyor *floor) {
    return floor->state.applied.speed != 0;
}

static bool isCargo(const cpShape *shape) {
    return !cpShapeGetSensor(shape) && cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_DYNAMIC;
}

void cpxFloorsClear(cpxFloors *floors) {
    for (size_t i = 0; i < floors->bids.count && floors->bidsByBody.count; i++)
        cpxMapRemove(&floors->bidsByBody, (uintptr_t)floors->bids.items[i].body);
    floors->bids.count = floors->drags.count = floors->edges.count = 0;
}

static void noteNewestFloor(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    uint64_t *newest = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    const cpxPart *part = cpxFindPart(other);
    if (part && part->set->path->isFloor && part->belt->serial > *newest)
        *newest = part->belt->serial;
}

/// Whether the body sleeps on a newer stopped floor. That one makes no bid, as both are at rest.
static bool sleepsAbove(cpBody *body, const cpxConveyor *floor) {
    uint64_t newest = 0;
    if (!isRunning(floor) && cpBodyIsSleeping(body))
        cpBodyEachArbiter(body, noteNewestFloor, &newest);
    return newest > floor->serial;
}

void cpxFloorsSurvey(cpxFloors *floors, const cpxPart *segment, cpShape *shape) {
    cpBody *body = cpShapeGetBody(shape);
    if (!isCargo(shape) || sleepsAbove(body, segment->belt)) return;
    const cpxLeg leg = cpxLegOfSegment(segment);
    const cpxCover cover = cpxLegCovers(&leg, centreOf(body), cpShapeGetFilter(shape));
    if (!cpxMapReserve(&floors->bidsByBody, floors->bids.count + 1) ||
        !CPX_PUSH(floors->bids,
                  (cpxBid){segment, shape, body, cover, .precedence = CPX_PRECEDENCE_THROUGH})) {
        floors->isOutOfMemory = true;
    }
}

static cpxBid *bidsFor(const cpxFloors *floors, const cpBody *body) {
    return cpxMapGet(&floors->bidsByBody, (uintptr_t)body);
}

/// Each stage takes the bodies in the order of their bids, and a large factory does not fit in the
/// cache.
static void prefetchAfter(const cpxFloors *floors, const cpxBid *bid) {
    if (!bid || floors->bids.items + floors->bids.count - bid <= 8) return;
    const cpxBid *later = bid + 8;
    const cpxPart *soon = bid[4].segment;
    cpxMapPrefetch(&floors->bidsByBody, (uintptr_t)later->body);
    cpxPrefetchCargo(later->shape, later->body);
    cpxPrefetchPart(later->segment);
    cpxPrefetchBytes(&soon->belt->state, offsetof(cpxBeltState, wanted));
    cpxPrefetchBytes(soon->belt->ends, sizeof soon->belt->ends);
    CPX_PREFETCH(&soon->set->path);
    CPX_PREFETCH(soon->run);
    CPX_PREFETCH(soon->shape);
}

static bool isRunningUnder(const cpxBid *bid) {
    return bid->cover != CPX_COVER_NONE && isRunning(bid->segment->belt);
}

static void lowerPrecedence(cpxBid *bid, const cpxBid *rival) {
    if (!isRunningUnder(bid) || !isRunningUnder(rival) ||
        bid->segment->belt == rival->segment->belt)
        return;
    const cpxLeg leg = cpxLegOfSegment(bid->segment), other = cpxLegOfSegment(rival->segment);
    const cpxPrecedence precedence =
        cpxLegPrecedence(&leg, &other, centreOf(bid->body), cpShapeGetFilter(bid->shape));
    if (precedence < bid->precedence) bid->precedence = precedence;
}

/// Once the survey is over, and the bids have stopped moving in memory.
static void linkBids(cpxFloors *floors) {
    for (size_t i = 0; i < floors->bids.count; i++) {
        cpxBid *bid = &floors->bids.items[i], *first = bidsFor(floors, bid->body);
        for (cpxBid *rival = first; rival; rival = rival->next) {
            lowerPrecedence(bid, rival);
            lowerPrecedence(rival, bid);
        }
        if (first) {
            bid->next = first->next;
            first->next = bid;
        } else {
            cpxMapPut(&floors->bidsByBody, (uintptr_t)bid->body, bid);
        }
    }
}

/// A floor that runs beats one that has stopped. Only floors that cross or lie one on the other are
/// told apart by age: the newer is on top.
static bool outbids(const cpxBid *a, const cpxBid *b) {
    if (isRunningUnder(a) != isRunningUnder(b)) return isRunningUnder(a);
    if (a->cover != b->cover) return a->cover > b->cover;
    if (a->precedence != b->precedence) return a->precedence > b->precedence;
    if (a->segment->belt != b->segment->belt)
        return a->segment->belt->serial > b->segment->belt->serial;
    const cpFloat lead = cpShapeGetFriction(a->shape) - cpShapeGetFriction(b->shape);
    return lead != 0 ? lead > 0 : a < b;
}

static const cpArbiter *arbiterOf(const cpxBid *bid) {
    return cpxFindOpenArbiter(cpShapeGetSpace(bid->shape), bid->segment->shape, bid->shape);
}

/// A floor that one of the game's handlers has turned down leaves the body to the next.
static bool isOutbid(const cpxBid *bid, const cpxBid *rivals) {
    for (const cpxBid *rival = rivals; rival; rival = rival->next) {
        if (rival == bid || !outbids(rival, bid)) continue;
        const cpArbiter *arbiter = arbiterOf(rival);
        if (!arbiter || cpArbiterGetCount(arbiter) > 0) return true;
    }
    return false;
}

void cpxFloorsCollide(cpxFloors *floors, cpxTouch *touch, const cpxPart *segment) {
    if (!isCargo(touch->cargo)) {
        cpxTouchCollide(touch);
        return;
    }
    if (!floors->bidsByBody.count) linkBids(floors);
    const cpBody *body = cpShapeGetBody(touch->cargo);
    cpxBid *bids = bidsFor(floors, body);
    prefetchAfter(floors, bids);
    const cpxBid *bid = bids;
    while (bid && (bid->segment != segment || bid->shape != touch->cargo)) bid = bid->next;
    if (!bid || bid->cover == CPX_COVER_NONE || isOutbid(bid, bids)) return;

    cpxTouchAt(touch, centreOf(body), cpxLegOfSegment(segment).direction);
    if (!touch->arbiter || !cpArbiterIsFirstContact(touch->arbiter)) return;
    for (cpxBid *other = bids; other; other = other->next) {
        const cpArbiter *arbiter = other == bid ? NULL : arbiterOf(other);
        other->wasCarrying = arbiter && cpArbiterGetCount(arbiter) > 0;
    }
}

// Crowds: cargo that touches other cargo on running floors. A queue presses with the grip of all
// its members, and a parcel that merges strikes with its whole speed. One body's friction cannot
// withstand that, so a floor's edges guard a crowd against its own shoving, though not against
// anything else that pushes it.

cpxDrag *cpxFloorsFindDrag(const cpxFloors *floors, const cpBody *body) {
    const cpxBid *first = bidsFor(floors, body);
    return first && first->drag ? &floors->drags.items[first->drag - 1] : NULL;
}

/// The sines of the least angles at which a push counts as outwards, and two lanes as crossing.
static const cpFloat leastLean = 0.1F, crossing = 0.5F;

/// The sine of the least angle at which the tread drives cargo against a wall, and not along it.
static const cpFloat leastWallLean = 0.3F;

static void noteJoint(cpBody *body, cpConstraint *joint, void *hasJoint) {
    (void)body, (void)joint;
    *(bool *)hasJoint = true;
}

/// Whether the game is moving the body by a force, a joint or its feet. It then joins no crowd.
static bool isDriven(const cpShape *cargo) {
    cpBody *body = cpShapeGetBody(cargo);
    bool hasJoint = false;
    cpBodyEachConstraint(body, noteJoint, &hasJoint);
    return hasJoint || !cpveql(cpBodyGetForce(body), cpvzero) ||
           !cpveql(cpShapeGetSurfaceVelocity(cargo), cpvzero);
}

typedef struct Member {
    const cpxFloors *floors;
    cpxDrag *drag;
} Member;

static cpxDrag *dragBeyond(const Member *member, cpArbiter *arbiter) {
    if (arbiter == member->drag->arbiter) return NULL;
    CP_ARBITER_GET_BODIES(arbiter, own, other)
    return cpxFloorsFindDrag(member->floors, other);
}

/// The first drag, so far, of a crowd: a union-find in which each member points to an earlier one.
static cpxDrag *findLeader(const cpxFloors *floors, cpxDrag *drag) {
    cpxDrag *drags = floors->drags.items;
    CPX_ASSERT(drag->crowd > 0 && drag->crowd <= floors->drags.count);
    while (drag != &drags[drag->crowd - 1]) {
        drag->crowd = drags[drag->crowd - 1].crowd;
        drag = &drags[drag->crowd - 1];
    }
    return drag;
}

static cpxDrag *enrol(const cpxFloors *floors, cpxDrag *drag) {
    if (!drag->crowd) drag->crowd = 1 + (size_t)(drag - floors->drags.items);
    return findLeader(floors, drag);
}

static void join(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    const Member *member = data;
    cpxDrag *other = dragBeyond(member, arbiter);
    if (!other) return;
    cpxDrag *a = enrol(member->floors, member->drag), *b = enrol(member->floors, other);
    a->crowd = b->crowd = a < b ? a->crowd : b->crowd;
    // Or a side floor's queue would pin a parcel against the far edge for good.
    if (cpfabs(cpvcross(member->drag->along, other->along)) > crossing || member->drag->isSliding ||
        other->isSliding)
        cpArbiterSetFriction(arbiter, 0);
}

/// Joins the crowds of `drag` and of the bodies that it touches and that have their drags already.
static void joinCrowds(cpxFloors *floors, cpxDrag *drag) {
    cpBodyEachArbiter(drag->body, join, &(Member){floors, drag});
}

static void openEdges(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    const Member *member = data;
    if (arbiter == member->drag->arbiter || dragBeyond(member, arbiter)) return;
    for (cpxEdge *edge = member->drag->edges; edge < member->drag->edges + CPX_EDGES; edge++) {
        if (cpvdot(cpArbiterGetNormal(arbiter), edge->out) < -leastLean) edge->isGuarded = false;
    }
}

/// Opens each edge that something outside the crowd is pushing the body towards.
static void openPushedEdges(const cpxFloors *floors, cpxDrag *drag) {
    cpBodyEachArbiter(drag->body, openEdges, &(Member){floors, drag});
}

// How the carrying floor drags a body.

static cpxRider riderOf(const cpxPart *segment, const cpShape *cargo) {
    cpBody *body = cpShapeGetBody(cargo);
    return (cpxRider){.segment = segment,
                      .shape = cargo,
                      .body = body,
                      .centre = centreOf(body),
                      .filter = cpShapeGetFilter(cargo),
                      .dt = (cpFloat)cpxWorldPhysicsStep(segment->belt->world),
                      .timeScale = cpxScaleOfCargo(segment->belt->world, body)};
}

cpxRider cpxRiderOfDrag(const cpxDrag *drag) {
    CP_ARBITER_GET_SHAPES(drag->arbiter, a, b)
    const bool isCargoFirst = cpShapeGetBody(a) == drag->body;
    return riderOf(cpxFindPart(isCargoFirst ? b : a), isCargoFirst ? a : b);
}

/// The solver's velocities move the body in the next step, so the surface's are along the chord to
/// where it will be by then. They leave out the floor's own motion.
static cpxRates treadMotion(const cpxRider *rider, const cpxLeg *leg, cpVect point, cpFloat pace) {
    const cpFloat distance = pace * rider->timeScale * rider->dt;
    // Centring would cancel a bend's turn, and aim the body straight at what holds it up.
    const cpFloat pull = leg->belt->state.applied.isCentering && !rider->isHeldInBend
                             ? distance / (distance + leg->path->radius)
                             : 0;
    const cpxRide ride = cpxLegCarry(leg, point, distance, pull, rider->filter);
    return (cpxRates){cpvmult(cpvsub(ride.point, point), 1 / rider->dt), ride.turn / rider->dt};
}

/// What a body touches besides its floor.
typedef struct Obstacles {
    const cpxRider *rider;
    const cpxLeg *leg;
    cpVect heading; ///< Of the tread under it.
    bool isTouching, isAgainstWall;
} Obstacles;

static bool isBesideFloor(const Obstacles *obstacles, const cpArbiter *arbiter) {
    const cpxLeg *leg = obstacles->leg;
    for (int i = 0; i < cpArbiterGetCount(arbiter); i++) {
        const cpVect point = cpArbiterGetPointB(arbiter, i);
        const cpFloat lane = cpxLegCarry(leg, point, 0, 0, obstacles->rider->filter).lane;
        if (cpfabs(lane) < 0.9F * leg->path->radius) return false;
    }
    return true;
}

// A wall beside the floor is a guide rail. With friction, cargo would wedge on it for good.
static void meetObstacle(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    Obstacles *obstacles = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (cpShapeGetSensor(other)) return;
    obstacles->isTouching = true;
    if (!cpxShapeIsScenery(other) || !isBesideFloor(obstacles, arbiter)) return;
    cpArbiterSetFriction(arbiter, 0);
    if (cpvdot(cpArbiterGetNormal(arbiter), obstacles->heading) > leastWallLean)
        obstacles->isAgainstWall = true;
}

/// Whether the body is near an edge, and has been nearing it at more than half of `grip`.
static bool isSkiddingOff(const cpxRider *rider, const cpxLeg *leg, cpVect velocity, cpFloat grip) {
    const cpFloat lane = cpfabs(cpxLegCarry(leg, rider->centre, 0, 0, rider->filter).lane);
    if (lane < 0.75F * leg->path->radius) return false;
    const cpVect before = cpvsub(rider->centre, cpvmult(velocity, rider->dt));
    return lane - cpfabs(cpxLegCarry(leg, before, 0, 0, rider->filter).lane) > grip / 2 * rider->dt;
}

/// Lets a body slide on that a junction drives against a wall, or that is held up in a bend.
static void easePastObstacles(cpxRider *rider, const cpxLeg *leg, cpxRates *tread, cpxDrag *drag) {
    Obstacles obstacles = {rider, leg, cpvnormalize(tread->velocity), false, false};
    cpBodyEachArbiter(rider->body, meetObstacle, &obstacles);
    const cpVect velocity =
        cpvsub(cpBodyGetVelocity(rider->body), cpxBeltSweepAt(leg->belt, rider->centre));
    const bool isInBend = tread->spin != 0;
    const bool lags = cpvdot(velocity, tread->velocity) < cpvlengthsq(tread->velocity) / 2;
    rider->isHeldInBend = isInBend && lags && obstacles.isTouching;
    // One that is skidding off the bend needs its grip across the floor.
    drag->isSliding = obstacles.isAgainstWall ||
                      (rider->isHeldInBend && !isSkiddingOff(rider, leg, velocity, drag->grip));
    // Or it would pivot on the wall's corner, and lie across the way.
    drag->keepsAngle = obstacles.isAgainstWall && !isInBend;
    if (rider->isHeldInBend)
        *tread = treadMotion(rider, leg, rider->centre, cpfabs(leg->belt->state.applied.speed));
}

/// Friction alone could not hold cargo through a corner, so the change that the floor's layout
/// makes to the tread's motion under it is given outright, in so far as it was keeping up. A change
/// of speed is left to friction.
static cpxRates steer(const cpxRider *rider, const cpxLeg *former, const cpxLeg *leg,
                      cpxRates now) {
    const cpxRates none = {cpvzero, 0};
    const cpFloat pace = cpfabs(former->belt->state.applied.speed);
    if (pace == 0 || cpxDoublesBack(former->direction, leg->direction)) return none;
    if (pace != cpfabs(leg->belt->state.applied.speed))
        now = treadMotion(rider, leg, rider->centre, pace);

    const cpVect velocity =
        cpvsub(cpBodyGetVelocity(rider->body), cpxBeltSweepAt(former->belt, rider->centre));
    const cpxRates before =
        treadMotion(rider, former, cpvsub(rider->centre, cpvmult(velocity, rider->dt)), pace);
    const cpFloat along = cpvdot(velocity, before.velocity);
    if (!(along > 0)) return none;
    const cpFloat share = cpfmin(along / cpvlengthsq(before.velocity), 1);
    return (cpxRates){cpvmult(cpvsub(now.velocity, before.velocity), share),
                      (now.spin - before.spin) * share};
}

/// Adds the floor's own motion, taking it that the next step repeats the last.
static cpxRates withSweep(const cpxRider *rider, const cpxBeltState *state, cpxRates tread) {
    if (!state->isSweeping) return tread;
    const cpVect arm = cpvsub(rider->centre, state->applied.pose.position);
    const cpVect turned = cpvrotate(cpvadd(arm, cpvmult(tread.velocity, rider->dt)),
                                    cpvforangle(state->sweepSpin * rider->dt));
    return (cpxRates){cpvadd(state->sweepVelocity, cpvmult(cpvsub(turned, arm), 1 / rider->dt)),
                      tread.spin + state->sweepSpin};
}

/// A side floor that ran straight on to the middle of another would shove that one's cargo off it.
/// So with centring it bends into the other, as if they shared an end. `outlet` is room for that.
static cpxLeg legUnder(const cpxFloors *floors, const cpxRider *rider, const cpxPart *segment,
                       cpVect point, cpxLeg *outlet) {
    cpxLeg leg = cpxLegOfSegment(segment);
    const cpxSettings *settings = &segment->belt->state.applied;
    if (!settings->isCentering || settings->speed == 0 || !cpxLegIsEnding(&leg, point)) return leg;
    for (const cpxBid *bid = bidsFor(floors, rider->body); bid; bid = bid->next) {
        if (bid->segment == segment || bid->segment->belt->state.applied.speed == 0) continue;
        const cpxLeg other = cpxLegOfSegment(bid->segment);
        if (!leg.outlet && cpxLegFindOutlet(&leg, &other, outlet)) leg.outlet = outlet;
    }
    return leg;
}

static const cpxPart *formerCarrier(const cpxFloors *floors, const cpBody *body) {
    const cpxBid *bid = bidsFor(floors, body);
    while (bid && !bid->wasCarrying) bid = bid->next;
    return bid ? bid->segment : NULL;
}

/// What steering adds to the body's motion in this step, by the floor that carried it in the last.
static cpxRates steerOnto(const cpxFloors *floors, const cpxRider *rider, const cpArbiter *arbiter,
                          const cpxLeg *leg, cpxRates tread) {
    const cpxPart *carrier =
        cpArbiterIsFirstContact(arbiter) ? formerCarrier(floors, rider->body) : NULL;
    const cpVect before = cpvsub(rider->centre, cpvmult(cpBodyGetVelocity(rider->body), rider->dt));
    cpxLeg outlet;
    const cpxLeg former =
        legUnder(floors, rider, carrier ? carrier : rider->segment, before, &outlet);
    return steer(rider, &former, leg, tread);
}

void cpxFloorsPrepare(cpxFloors *floors, cpArbiter *arbiter, const cpxPart *segment, cpShape *cargo,
                      cpFloat dt) {
    const size_t count = floors->drags.count + 1;
    if (!CPX_RESERVE(floors->drags, count) || !CPX_RESERVE(floors->edges, count * CPX_EDGES)) {
        floors->isOutOfMemory = true;
        return;
    }
    const cpxConveyor *belt = segment->belt;
    cpxRider rider = riderOf(segment, cargo);
    const cpFloat square = rider.timeScale * rider.timeScale;
    if (square == 0) return;
    cpxLeg outlet;
    const cpxLeg leg = legUnder(floors, &rider, segment, rider.centre, &outlet);
    const cpFloat pace = cpfabs(belt->state.applied.speed);
    cpxDrag *drag = &floors->drags.items[floors->drags.count++];
    *drag =
        (cpxDrag){.body = rider.body,
                  .arbiter = arbiter,
                  .grip = cpfmax(cpArbiterGetFriction(arbiter), 0) * belt->gravity * dt * square,
                  .mass = cpBodyGetMass(rider.body) / square,
                  .isSplit = pace > 0,
                  .speedLimit = (cpFloat)INFINITY};
    const bool isCarried = pace > 0 && drag->grip > 0, isPassive = isCarried && !isDriven(cargo);
    cpxRates tread = {cpvzero, 0}, change = {cpvzero, 0};
    if (isCarried) {
        tread = treadMotion(&rider, &leg, rider.centre, pace);
        change = steerOnto(floors, &rider, arbiter, &leg, tread);
    }
    if (isPassive) easePastObstacles(&rider, &leg, &tread, drag);
    const cpFloat length = cpvlength(tread.velocity);
    drag->surface = withSweep(&rider, &belt->state, tread);
    drag->along = length > 0 ? cpvmult(tread.velocity, 1 / length) : leg.direction;
    cpxDragPrepare(drag, change);
    cpxBid *first = bidsFor(floors, rider.body);
    prefetchAfter(floors, first);
    if (!first || !isPassive) return;
    first->drag = floors->drags.count;
    joinCrowds(floors, drag);
}

static cpxEdge edgeAt(const cpxRider *rider, const cpxConveyor *belt, cpVect out,
                      cpFloat distance) {
    // Cargo is held a little inside, since at the very edge the least nudge would lose it.
    const cpFloat room = cpfmax(distance - belt->path->radius / 10, 0) / rider->dt;
    return (cpxEdge){out, cpvdot(cpxBeltSweepAt(belt, rider->centre), out), room, isfinite(room)};
}

static void findEdges(const cpxFloors *floors, cpxDrag *drag) {
    const cpxRider rider = cpxRiderOfDrag(drag);
    const cpxPart *segment = rider.segment;
    cpxLeg outlet;
    const cpxLeg leg = legUnder(floors, &rider, segment, rider.centre, &outlet);
    const cpFloat lane = cpxLegCarry(&leg, rider.centre, 0, 0, rider.filter).lane;
    // In a bend, a move keeps to its lane if it has the heading that the lane has halfway.
    const cpVect velocity = cpvsub(drag->start, cpxBeltSweepAt(segment->belt, rider.centre));
    const cpVect halfway = cpvadd(rider.centre, cpvmult(velocity, rider.dt / 2));
    const cpVect left = cpvperp(cpvnormalize(cpxLegCarry(&leg, halfway, 0, 0, rider.filter).flow));
    drag->edges[0] = edgeAt(&rider, leg.belt, left, leg.path->radius - lane);
    drag->edges[1] = edgeAt(&rider, leg.belt, cpvneg(left), leg.path->radius + lane);
    drag->edges[2] = edgeAt(&rider, leg.belt, cpvneg(leg.direction),
                            cpxLegRoomBehind(&leg, rider.centre, rider.filter));
}

void cpxFloorsGuardCrowds(cpxFloors *floors) {
    for (size_t i = 0; i < floors->drags.count; i++) {
        cpxDrag *drag = &floors->drags.items[i];
        if (i + 8 < floors->drags.count) CPX_PREFETCH(drag[8].arbiter);
        const cpxBid *first = bidsFor(floors, drag->body);
        prefetchAfter(floors, first);
        if (first && first->drag) cpxTakeTurns(floors, drag);
        if (!drag->crowd) continue;
        drag->crowd = findLeader(floors, drag)->crowd;
        drag->edges = &floors->edges.items[floors->edges.count];
        floors->edges.count += CPX_EDGES;
        CPX_ASSERT(floors->edges.count <= floors->edges.capacity);
        findEdges(floors, drag);
        openPushedEdges(floors, drag);
    }
}

void cpxFloorsFree(cpxFloors *floors) {
    cpxFree(floors->bids.items);
    cpxMapFree(&floors->bidsByBody);
    cpxFree(floors->drags.items);
    cpxFree(floors->edges.items);
}
