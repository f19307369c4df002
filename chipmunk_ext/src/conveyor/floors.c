// Floors in a step: which one carries each body, and how. Nothing here outlasts the step.
#include "lanes.h"

struct cpxBid {
    const cpxPart *segment;
    const cpShape *shape;
    const cpBody *body;
    cpxCover cover;   ///< Of the body's centre of gravity.
    bool wasCarrying; ///< Worked out only when the body passes to another segment.
    cpxBid *next;     ///< For the same body.
    size_t drag;      ///< In a body's first bid: 1 + the index of its drag, or 0.
};

static cpVect centreOf(const cpBody *body) {
    return cpBodyLocalToWorld(body, cpBodyGetCenterOfGravity(body));
}

static cpxLeg legOf(const cpxPart *segment) {
    return cpxLegOf(segment->belt, segment->set->path, segment->run);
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

/// A stopped floor and its sleeping cargo are both at rest, so that floor makes no bid.
static bool sleepsAbove(cpBody *body, const cpxConveyor *floor) {
    uint64_t newest = 0;
    if (cpBodyIsSleeping(body)) cpBodyEachArbiter(body, noteNewestFloor, &newest);
    return newest > floor->serial;
}

void cpxFloorsSurvey(cpxFloors *floors, const cpxPart *segment, cpShape *shape) {
    cpBody *body = cpShapeGetBody(shape);
    if (!isCargo(shape) || sleepsAbove(body, segment->belt)) return;
    const cpxLeg leg = legOf(segment);
    const cpxCover cover = cpxLegCovers(&leg, centreOf(body), cpShapeGetFilter(shape));
    if (!cpxMapReserve(&floors->bidsByBody, floors->bids.count + 1) ||
        !CPX_PUSH(floors->bids, (cpxBid){segment, shape, body, cover, false, NULL, 0})) {
        floors->isOutOfMemory = true;
    }
}

static cpxBid *bidsFor(const cpxFloors *floors, const cpBody *body) {
    return cpxMapGet(&floors->bidsByBody, (uintptr_t)body);
}

/// Once the survey is over, and the bids have stopped moving in memory.
static void linkBids(cpxFloors *floors) {
    for (size_t i = 0; i < floors->bids.count; i++) {
        cpxBid *bid = &floors->bids.items[i], *first = bidsFor(floors, bid->body);
        if (first) {
            bid->next = first->next;
            first->next = bid;
        } else {
            cpxMapPut(&floors->bidsByBody, (uintptr_t)bid->body, bid);
        }
    }
}

static bool outbids(const cpxBid *a, const cpxBid *b) {
    if (a->cover != b->cover) return a->cover > b->cover;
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
    const cpxBid *bid = bids;
    while (bid && (bid->segment != segment || bid->shape != touch->cargo)) bid = bid->next;
    if (!bid || bid->cover == CPX_COVER_NONE || isOutbid(bid, bids)) return;

    cpxTouchAt(touch, centreOf(body), legOf(segment).direction);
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

/// The drag of a body that a running floor carries and that may join a crowd, or NULL.
static cpxDrag *findDrag(const cpxFloors *floors, const cpBody *body) {
    const cpxBid *first = bidsFor(floors, body);
    return first && first->drag ? &floors->drags.items[first->drag - 1] : NULL;
}

/// The sines of the least angles at which a push counts as outwards, and two lanes as crossing.
static const cpFloat leastLean = 0.1F, crossing = 0.5F;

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
    return findDrag(member->floors, other);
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
    if (cpfabs(cpvcross(member->drag->along, other->along)) > crossing)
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

/// A body on a floor, in one step.
typedef struct Load {
    const cpBody *body;
    cpVect centre;
    cpShapeFilter filter;
    cpFloat dt;
} Load;

/// The solver's velocities move the body in the next step, so the surface's are along the chord to
/// where it will be by then. They leave out the floor's own motion.
static cpxRates treadMotion(const Load *load, const cpxLeg *leg, cpVect point, cpFloat pace) {
    const cpFloat distance = pace * load->dt;
    const cpFloat pull =
        leg->belt->state.applied.isCentering ? distance / (distance + leg->path->radius) : 0;
    const cpxRide ride = cpxLegCarry(leg, point, distance, pull, load->filter);
    return (cpxRates){cpvmult(cpvsub(ride.point, point), 1 / load->dt), ride.turn / load->dt};
}

/// Friction alone could not hold cargo through a corner, so the change that the floor's layout
/// makes to the tread's motion under it is given outright, in so far as it was keeping up. A change
/// of speed is left to friction.
static cpxRates steer(const Load *load, const cpxLeg *former, const cpxLeg *leg, cpxRates now) {
    const cpxRates none = {cpvzero, 0};
    const cpFloat pace = cpfabs(former->belt->state.applied.speed);
    if (pace == 0 || cpxDoublesBack(former->direction, leg->direction)) return none;
    if (pace != cpfabs(leg->belt->state.applied.speed))
        now = treadMotion(load, leg, load->centre, pace);

    const cpVect velocity =
        cpvsub(cpBodyGetVelocity(load->body), cpxBeltSweepAt(former->belt, load->centre));
    const cpxRates before =
        treadMotion(load, former, cpvsub(load->centre, cpvmult(velocity, load->dt)), pace);
    const cpFloat along = cpvdot(velocity, before.velocity);
    if (!(along > 0)) return none;
    const cpFloat share = cpfmin(along / cpvlengthsq(before.velocity), 1);
    return (cpxRates){cpvmult(cpvsub(now.velocity, before.velocity), share),
                      (now.spin - before.spin) * share};
}

/// Adds the floor's own motion, taking it that the next step repeats the last.
static cpxRates withSweep(const Load *load, const cpxBeltState *state, cpxRates tread) {
    if (!state->isSweeping) return tread;
    const cpVect arm = cpvsub(load->centre, state->applied.pose.position);
    const cpVect turned = cpvrotate(cpvadd(arm, cpvmult(tread.velocity, load->dt)),
                                    cpvforangle(state->sweepSpin * load->dt));
    return (cpxRates){cpvadd(state->sweepVelocity, cpvmult(cpvsub(turned, arm), 1 / load->dt)),
                      tread.spin + state->sweepSpin};
}

/// A side floor that ran straight on to the middle of another would shove that one's cargo off it.
/// So with centring it bends into the other, as if they shared an end. `outlet` is room for that.
/// Where it lies on top of the other it moves as that one does, whose cargo must pass over it.
static cpxLeg legUnder(const cpxFloors *floors, const Load *load, const cpxPart *segment,
                       cpVect point, cpxLeg *outlet) {
    cpxLeg leg = legOf(segment);
    const cpxSettings *settings = &segment->belt->state.applied;
    if (!settings->isCentering || settings->speed == 0 || !cpxLegIsEnding(&leg, point)) return leg;
    for (const cpxBid *bid = bidsFor(floors, load->body); bid; bid = bid->next) {
        if (bid->segment == segment || bid->segment->belt->state.applied.speed == 0) continue;
        const cpxLeg other = legOf(bid->segment);
        if (other.belt->serial < leg.belt->serial && cpxLegJoins(&leg, &other, load->filter) &&
            cpxLegCovers(&other, point, load->filter) != CPX_COVER_NONE)
            return other;
        if (!leg.outlet && cpxLegFindOutlet(&leg, &other, outlet)) leg.outlet = outlet;
    }
    return leg;
}

static const cpxPart *formerCarrier(const cpxFloors *floors, const cpBody *body) {
    const cpxBid *bid = bidsFor(floors, body);
    while (bid && !bid->wasCarrying) bid = bid->next;
    return bid ? bid->segment : NULL;
}

void cpxFloorsPrepare(cpxFloors *floors, cpArbiter *arbiter, const cpxPart *segment, cpShape *cargo,
                      cpFloat dt) {
    const size_t count = floors->drags.count + 1;
    if (!CPX_RESERVE(floors->drags, count) || !CPX_RESERVE(floors->edges, count * CPX_EDGES)) {
        floors->isOutOfMemory = true;
        return;
    }
    const cpxConveyor *belt = segment->belt;
    cpBody *body = cpShapeGetBody(cargo);
    const Load load = {body, centreOf(body), cpShapeGetFilter(cargo), dt};
    cpxLeg outlet, formerOutlet;
    const cpxLeg leg = legUnder(floors, &load, segment, load.centre, &outlet);
    const cpFloat pace = cpfabs(leg.belt->state.applied.speed);
    const cpFloat grip = cpfmax(cpArbiterGetFriction(arbiter), 0) * belt->gravity * dt;
    cpxRates tread = {cpvzero, 0}, change = {cpvzero, 0};
    if (pace > 0 && grip > 0) {
        tread = treadMotion(&load, &leg, load.centre, pace);
        const cpxPart *carrier =
            cpArbiterIsFirstContact(arbiter) ? formerCarrier(floors, body) : NULL;
        const cpVect before = cpvsub(load.centre, cpvmult(cpBodyGetVelocity(body), dt));
        const cpxLeg former =
            legUnder(floors, &load, carrier ? carrier : segment, before, &formerOutlet);
        change = steer(&load, &former, &leg, tread);
    }
    const cpFloat length = cpvlength(tread.velocity);
    cpxDrag *drag = &floors->drags.items[floors->drags.count++];
    *drag = (cpxDrag){.body = body,
                      .arbiter = arbiter,
                      .surface = withSweep(&load, &belt->state, tread),
                      .along = length > 0 ? cpvmult(tread.velocity, 1 / length) : leg.direction,
                      .grip = grip,
                      .isSplit = pace > 0};
    cpxDragPrepare(drag, change);
    cpxBid *first = bidsFor(floors, body);
    if (!first || pace == 0 || grip == 0 || isDriven(cargo)) return;
    first->drag = floors->drags.count;
    joinCrowds(floors, drag);
}

static cpxEdge edgeAt(const Load *load, const cpxConveyor *belt, cpVect out, cpFloat distance) {
    // Cargo is held a little inside, since at the very edge the least nudge would lose it.
    const cpFloat room = cpfmax(distance - belt->path->radius / 10, 0) / load->dt;
    return (cpxEdge){out, cpvdot(cpxBeltSweepAt(belt, load->centre), out), room, isfinite(room)};
}

static void findEdges(const cpxFloors *floors, cpxDrag *drag) {
    CP_ARBITER_GET_SHAPES(drag->arbiter, a, b)
    const bool isCargoFirst = cpShapeGetBody(a) == drag->body;
    const cpxPart *segment = cpxFindPart(isCargoFirst ? b : a);
    const Load load = {drag->body, centreOf(drag->body), cpShapeGetFilter(isCargoFirst ? a : b),
                       (cpFloat)cpxWorldPhysicsStep(segment->belt->world)};
    cpxLeg outlet;
    const cpxLeg leg = legUnder(floors, &load, segment, load.centre, &outlet);
    const cpFloat lane = cpxLegCarry(&leg, load.centre, 0, 0, load.filter).lane;
    // In a bend, a move keeps to its lane if it has the heading that the lane has halfway.
    const cpVect velocity = cpvsub(drag->start, cpxBeltSweepAt(segment->belt, load.centre));
    const cpVect halfway = cpvadd(load.centre, cpvmult(velocity, load.dt / 2));
    const cpVect left = cpvperp(cpvnormalize(cpxLegCarry(&leg, halfway, 0, 0, load.filter).flow));
    drag->edges[0] = edgeAt(&load, leg.belt, left, leg.path->radius - lane);
    drag->edges[1] = edgeAt(&load, leg.belt, cpvneg(left), leg.path->radius + lane);
    drag->edges[2] = edgeAt(&load, leg.belt, cpvneg(leg.direction),
                            cpxLegRoomBehind(&leg, load.centre, load.filter));
}

void cpxFloorsGuardCrowds(cpxFloors *floors) {
    for (size_t i = 0; i < floors->drags.count; i++) {
        cpxDrag *drag = &floors->drags.items[i];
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
