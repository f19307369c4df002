// A floor's friction on the bodies that ride on it, solved beside the contacts and joints.
#include "part.h"

#include "solver.h"

/// Wedged cargo pushes sideways harder than it is pushed along, so a guard may give this many times
/// its crowd's thrust.
static const cpFloat leverage = 4;

void cpxDragPrepare(cpxDrag *drag, cpxRates change) {
    cpBody *body = drag->body;
    cpArbiter *arbiter = drag->arbiter;
    CPX_ASSERT(arbiter->count == 1 && (arbiter->body_a == body || arbiter->body_b == body));
    const cpFloat sign = arbiter->body_b == body ? 1 : -1;

    // The arbiter's surface velocity lacks the shapes' own along its normal, where a floor needs
    // it.
    const cpFloat lacking = cpvdot(cpvsub(arbiter->b->surfaceV, arbiter->a->surfaceV), arbiter->n);
    const cpVect extra = cpvadd(arbiter->surface_vr, cpvmult(arbiter->n, lacking));
    drag->surface.velocity = cpvsub(drag->surface.velocity, cpvmult(extra, sign));
    arbiter->n = cpvmult(drag->along, sign);
    cpxSetContactMasses(arbiter, arbiter->contacts);

    // The weight is taken to rest at the radius of gyration.
    drag->spinGrip = drag->grip * cpfsqrt(body->m * body->i_inv);
    if (drag->keepsAngle && body->i_inv > 0) drag->spinGrip = (cpFloat)INFINITY;
    drag->given = (cpxRates){cpvzero, 0};
    drag->givenBias = 0;
    body->v = cpvadd(body->v, change.velocity);
    if (body->i_inv > 0) body->w += change.spin;
    drag->start = body->v;
}

void cpxDragsWarmStart(cpxDrag *drags, size_t count, cpFloat dtRatio) {
    for (size_t i = 0; i < count; i++) {
        cpxDrag *drag = &drags[i];
        if (drag->arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION) continue;
        const struct cpContact *contact = drag->arbiter->contacts;
        drag->given.velocity =
            cpvmult(cpv(contact->jnAcc, contact->jtAcc), dtRatio * drag->body->m_inv);
        drag->body->v = cpvadd(drag->body->v, cpvrotate(drag->given.velocity, drag->along));
    }
}

// Overlaps are undone by a velocity of their own, which would squeeze a crushed queue out sideways.
static void holdInLine(cpxDrag *drag) {
    cpBody *body = drag->body;
    const cpVect across = cpvperp(drag->along);
    const cpFloat given =
        cpfclamp(drag->givenBias - cpvdot(body->v_bias, across), -drag->grip, drag->grip);
    body->v_bias = cpvadd(body->v_bias, cpvmult(across, given - drag->givenBias));
    drag->givenBias = given;
}

static void sumThrusts(cpxDrag *drags, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const cpxDrag *drag = &drags[i];
        if (!drag->crowd) continue;
        cpxDrag *first = &drags[drag->crowd - 1];
        const cpFloat lost =
            cpvdot(cpvsub(drag->start, drag->body->v), drag->along) + drag->given.velocity.x;
        first->thrust = (first == drag ? 0 : first->thrust) + cpfmax(lost, 0) * drag->mass;
    }
}

/// The greatest speed that friction takes out before the edge, with half of its grip to spare.
static cpFloat safeSpeed(const cpxDrag *drag, const cpxEdge *edge) {
    const cpFloat grip = drag->grip / 2;
    return cpfmin(edge->room, cpfsqrt(grip * (2 * edge->room + grip / 4)) - grip / 2);
}

// What a crowd's members give each other sideways comes from what they lose along their lanes, so
// that bounds the guard. A speed that the body had already is its own, and is left to friction.
static void guard(cpxDrag *drag, const cpxEdge *edge, cpFloat thrust) {
    cpBody *body = drag->body;
    const cpFloat own = cpvdot(drag->start, edge->out) - edge->floorSpeed - drag->grip;
    const cpFloat speed = cpvdot(body->v, edge->out) - edge->floorSpeed;
    const cpFloat excess =
        cpfclamp(speed - cpfmax(safeSpeed(drag, edge), own), 0, leverage * thrust * body->m_inv);
    body->v = cpvsub(body->v, cpvmult(edge->out, excess));
    drag->given.velocity =
        cpvsub(drag->given.velocity, cpvmult(cpvunrotate(edge->out, drag->along), excess));

    const cpFloat roomLeft = cpfmax(edge->room - cpfmax(speed - excess, 0), 0);
    const cpFloat squeeze = cpvdot(body->v_bias, edge->out) - roomLeft;
    if (squeeze > 0 && thrust > 0) body->v_bias = cpvsub(body->v_bias, cpvmult(edge->out, squeeze));
}

// The whole queue behind presses on a body that gives way, so this acts like a gate.
static void holdBack(const cpxDrag *drag) {
    cpBody *body = drag->body;
    const cpFloat speed = cpvdot(body->v, drag->along), limit = drag->speedLimit;
    if (speed > limit) body->v = cpvsub(body->v, cpvmult(drag->along, speed - limit));
    const cpFloat squeeze = cpvdot(body->v_bias, drag->along) - cpfmax(limit - speed, 0);
    if (squeeze > 0) body->v_bias = cpvsub(body->v_bias, cpvmult(drag->along, squeeze));
}

// A body that grips gets the surface's motion to the bit. With no gravity in the space, Chipmunk
// lets nothing sleep that has any speed at all.
void cpxDragsIterate(cpxDrag *drags, size_t count, bool hasCrowds) {
    if (hasCrowds) sumThrusts(drags, count);
    for (size_t i = 0; i < count; i++) {
        cpxDrag *drag = &drags[i];
        cpBody *body = drag->body;
        const cpxRates before = drag->given;
        const cpFloat grip = drag->grip;
        const cpVect slip = cpvunrotate(cpvsub(drag->surface.velocity, body->v), drag->along);
        const cpVect wanted = cpvadd(before.velocity, slip);
        const cpVect given =
            drag->isSplit && !drag->isSliding
                ? cpv(cpfclamp(wanted.x, -grip, grip), cpfclamp(wanted.y, -grip, grip))
                : cpvclamp(wanted, grip);
        body->v = cpveql(given, wanted)
                      ? drag->surface.velocity
                      : cpvadd(body->v, cpvrotate(cpvsub(given, before.velocity), drag->along));

        const cpFloat wantedSpin = before.spin + drag->surface.spin - body->w;
        const cpFloat spin = cpfclamp(wantedSpin, -drag->spinGrip, drag->spinGrip);
        body->w = spin == wantedSpin ? drag->surface.spin : body->w + (spin - before.spin);

        if (drag->isSplit && !cpveql(body->v_bias, cpvzero)) holdInLine(drag);
        drag->given = (cpxRates){given, spin};
        if (isfinite(drag->speedLimit)) holdBack(drag);
        for (int k = 0; drag->crowd && k < CPX_EDGES; k++) {
            if (drag->edges[k].isGuarded)
                guard(drag, &drag->edges[k], drags[drag->crowd - 1].thrust);
        }
        drag->arbiter->contacts->jnAcc = drag->given.velocity.x * drag->mass;
        drag->arbiter->contacts->jtAcc = drag->given.velocity.y * drag->mass;
    }
}
