// The right of way where floors meet.
//
// In the open, small crates that arrive together slide past each other and go on abreast. Bulky
// ones, or any between walls, have no room for that and would form an arch. So the one nearer to
// the meeting point goes first, and the other waits. The one behind the first is further off than
// the one that waited, so full arms take turns like a zip, with nothing remembered from step to
// step.
#include "lanes.h"

/// Cargo on its way through a junction.
typedef struct Traveller {
    cpxDrag *drag;
    const cpShape *shape;
    cpxLeg leg;
    cpVect centre, end; ///< Its centre of gravity, and the end of its leg.
    cpFloat reach;      ///< Half the diagonal of its box.
    cpFloat distance;   ///< To the meeting point; negative once it is past.
} Traveller;

static Traveller travellerOf(cpxDrag *drag) {
    const cpxRider rider = cpxRiderOfDrag(drag);
    const cpxLeg leg = cpxLegOfSegment(rider.segment);
    const cpBB box = cpShapeGetBB(rider.shape);
    return (Traveller){.drag = drag,
                       .shape = rider.shape,
                       .leg = leg,
                       .centre = rider.centre,
                       .end = cpvadd(leg.start, cpvmult(leg.direction, leg.length)),
                       .reach = cpvlength(cpv(box.r - box.l, box.t - box.b)) / 2};
}

/// Whether it is thicker than 60% of the floor's width.
static bool isBulky(const Traveller *traveller) {
    return -cpShapePointQuery(traveller->shape, traveller->centre, NULL) >
           0.6F * traveller->leg.path->radius;
}

typedef struct Lookout {
    cpVect ahead;
    bool isBlocked;
} Lookout;

static void noteBlockage(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    Lookout *lookout = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (!cpShapeGetSensor(other) && cpvdot(cpArbiterGetNormal(arbiter), lookout->ahead) > 0.5F)
        lookout->isBlocked = true;
}

static bool isBlocked(const Traveller *traveller) {
    Lookout lookout = {traveller->leg.direction, false};
    cpBodyEachArbiter(traveller->drag->body, noteBlockage, &lookout);
    return lookout.isBlocked;
}

/// Cargo that has come in from the side has yet to reach the centre line, too.
static cpFloat distanceTo(const Traveller *traveller, cpVect meeting) {
    const cpVect way = traveller->leg.direction;
    return cpvdot(cpvsub(meeting, traveller->centre), way) +
           cpfabs(cpvcross(cpvsub(traveller->end, traveller->centre), way));
}

static void giveWay(const Traveller *follower, const Traveller *leader, bool isWalled) {
    const cpFloat gap = follower->reach + leader->reach;
    // Bulky cargo that is pushed from behind as it turns would wedge, so it has to be clear away.
    if (leader->distance <= (isWalled && isBulky(leader) ? -gap : 0)) return;
    // Or a gate that is shut across one arm would stop the others too.
    if (leader->distance > gap && isBlocked(leader)) return;
    // The follower always gets to wait well within the junction's reach, where later arrivals see
    // it.
    const cpFloat ahead = cpfmax(leader->distance, 0);
    const cpFloat furthest = cpflerp(CPX_JUNCTION_REACH * follower->leg.path->radius, ahead, 0.25F);
    const cpFloat room = follower->distance - cpfmin(ahead + gap, furthest);
    const cpFloat dt = (cpFloat)cpxWorldPhysicsStep(follower->leg.belt->world);
    follower->drag->speedLimit = cpfmin(follower->drag->speedLimit, cpfmax(room, 0) / dt);
}

/// Both must find the same answer, whichever of them asks, or each would wait for the other.
static bool goesFirst(const Traveller *a, const Traveller *b) {
    const cpFloat lead = b->distance - a->distance;
    if (cpfabs(lead) > 1e-3F * (a->reach + b->reach)) return lead > 0;
    const cpVect u = a->leg.direction, v = b->leg.direction;
    return u.x != v.x ? u.x > v.x : u.y > v.y;
}

typedef struct Junction {
    const cpxFloors *floors;
    Traveller arrival; ///< The junction is at the end of its leg.
    bool isWalled;
} Junction;

static void noteWall(cpShape *shape, void *data) {
    Junction *junction = data;
    const Traveller *arrival = &junction->arrival;
    if (!junction->isWalled)
        junction->isWalled =
            cpShapePointQuery(shape, arrival->end, NULL) < 2 * arrival->leg.path->radius;
}

static void takeTurnsWith(cpShape *shape, void *data) {
    Junction *junction = data;
    cpxDrag *drag = cpxFloorsFindDrag(junction->floors, cpShapeGetBody(shape));
    if (!drag) return;
    Traveller *own = &junction->arrival, other = travellerOf(drag);
    const cpVect u = own->leg.direction, v = other.leg.direction;
    const cpFloat sine = cpvcross(u, v), across = cpvcross(cpvsub(own->end, other.end), v);
    if (cpvdot(u, v) > 0.99F || cpfabs(across) > 1.5F * other.leg.path->radius) return;
    const cpVect meeting = cpfabs(sine) > 0.1F ? cpvsub(own->end, cpvmult(u, across / sine))
                                               : cpvlerp(own->end, other.end, 0.5F);
    own->distance = distanceTo(own, meeting);
    other.distance = distanceTo(&other, meeting);
    if (goesFirst(own, &other)) {
        giveWay(&other, own, junction->isWalled);
    } else {
        giveWay(own, &other, junction->isWalled);
    }
}

// Only cargo at the end of a leg looks about it. It settles with through traffic for both of them.
void cpxTakeTurns(const cpxFloors *floors, cpxDrag *drag) {
    Junction junction = {floors, travellerOf(drag), false};
    const Traveller *own = &junction.arrival;
    const cpShapeFilter filter = cpShapeGetFilter(own->shape);
    if (!cpxLegNearsJunction(&own->leg, own->centre, filter)) return;
    cpSpace *space = cpShapeGetSpace(own->shape);
    const cpFloat radius = own->leg.path->radius;
    cpxEachScenery(space, cpBBNewForCircle(own->end, 2 * radius), filter, noteWall, &junction);
    if (!junction.isWalled && !isBulky(own)) return;
    cpSpaceBBQuery(space, cpBBNewForCircle(own->end, CPX_JUNCTION_REACH * radius), filter,
                   takeTurnsWith, &junction);
}
