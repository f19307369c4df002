#include "crowds.h"

/// The sines of the least angles at which a push counts as outwards, and two lanes as crossing.
static const cpFloat leastLean = 0.1F, crossing = 0.5F;

static void noteJoint(cpBody *body, cpConstraint *joint, void *hasJoint) {
    (void)body, (void)joint;
    *(bool *)hasJoint = true;
}

bool cpxIsDriven(const cpShape *cargo) {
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

// Each member points to an earlier one, and the first to itself.
cpxDrag *cpxCrowdsFindLeader(const cpxFloors *floors, cpxDrag *drag) {
    cpxDrag *drags = floors->drags.items;
    while (drag != &drags[drag->crowd - 1]) {
        drag->crowd = drags[drag->crowd - 1].crowd;
        drag = &drags[drag->crowd - 1];
    }
    return drag;
}

static cpxDrag *enrol(const cpxFloors *floors, cpxDrag *drag) {
    if (!drag->crowd) drag->crowd = 1 + (size_t)(drag - floors->drags.items);
    return cpxCrowdsFindLeader(floors, drag);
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

void cpxCrowdsJoin(cpxFloors *floors, cpxDrag *drag) {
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

void cpxCrowdsOpenEdges(const cpxFloors *floors, cpxDrag *drag) {
    cpBodyEachArbiter(drag->body, openEdges, &(Member){floors, drag});
}
