#include "part_drag.h"

#include "solver.h"

void cpxDragPrepare(cpxDrag *drag, cpxRates change) {
    cpBody *body = drag->body;
    cpArbiter *arbiter = drag->arbiter;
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
    drag->given = (cpxRates){cpvzero, 0};
    drag->givenBias = 0;
    body->v = cpvadd(body->v, change.velocity);
    if (body->i_inv > 0) body->w += change.spin;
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

// A body that grips gets the surface's motion to the bit. With no gravity in the space, Chipmunk
// lets nothing sleep that has any speed at all.
void cpxDragsIterate(cpxDrag *drags, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cpxDrag *drag = &drags[i];
        cpBody *body = drag->body;
        const cpxRates before = drag->given;
        const cpFloat grip = drag->grip;
        const cpVect slip = cpvunrotate(cpvsub(drag->surface.velocity, body->v), drag->along);
        const cpVect wanted = cpvadd(before.velocity, slip);
        const cpVect given =
            drag->isSplit ? cpv(cpfclamp(wanted.x, -grip, grip), cpfclamp(wanted.y, -grip, grip))
                          : cpvclamp(wanted, grip);
        body->v = cpveql(given, wanted)
                      ? drag->surface.velocity
                      : cpvadd(body->v, cpvrotate(cpvsub(given, before.velocity), drag->along));

        const cpFloat wantedSpin = before.spin + drag->surface.spin - body->w;
        const cpFloat spin = cpfclamp(wantedSpin, -drag->spinGrip, drag->spinGrip);
        body->w = spin == wantedSpin ? drag->surface.spin : body->w + (spin - before.spin);

        if (drag->isSplit && !cpveql(body->v_bias, cpvzero)) holdInLine(drag);
        drag->given = (cpxRates){given, spin};
        drag->arbiter->contacts->jnAcc = given.x * body->m;
        drag->arbiter->contacts->jtAcc = given.y * body->m;
    }
}
