// Compact frames: making one from the outline of an exact frame, and resuming bodies from one.
#include "format.h"

_Static_assert((int)CPX_BODY_MAX_BYTES <= (int)CPX_MOVER_MAX_BYTES, "the history reads this much");

cpxOutlineHead cpxFrameOutline(const cpxBytes *footer) {
    return (cpxOutlineHead){cpxFooterOf(footer).outlineSize, cpxFooterOf(footer).bodies};
}

bool cpxFrameCompact(const cpxBytes *outline, cpFloat dt, cpxCompactFrame *compactFrame) {
    const cpxFooter footer = cpxFooterOf(outline);
    const uint8_t *in = cpxOutlineOf(outline);
    if (!CPX_RESERVE(compactFrame->movers, footer.bodies) ||
        !CPX_RESERVE(compactFrame->pairings, footer.pairs))
        return false;
    compactFrame->movers.count = footer.bodies;
    for (uint32_t i = 0; i < footer.bodies; i++) {
        cpxMover *mover = &compactFrame->movers.items[i];
        cpBody body;
        CPX_GET(in, mover->id);
        in = cpxGetMotion(in, &body);
        const cpVect origin = {body.transform.tx, body.transform.ty};
        mover->pose = (cpxPose){origin, body.a};
        mover->next = (cpxPose){cpvadd(origin, cpvmult(body.v, dt)), body.a + body.w * dt};
        // It is pushed out of overlaps, and its origin swings round its centre of gravity.
        const cpVect swing = cpvmult(cpvperp(cpvsub(origin, body.p)), body.w + body.w_bias);
        mover->nudge = (cpxPose){cpvmult(cpvadd(body.v_bias, swing), dt), body.w_bias * dt};
    }
    size_t count = 0;
    cpxPairHead head = {0, 0, NULL};
    for (uint32_t i = 0; i < footer.pairs; i++) {
        in = cpxGetPairHead(in, &head);
        const unsigned state = head.flags & CPX_PAIR_STATE;
        const cpxPairingKind kind =
            head.flags & CPX_PAIR_ACTIVE ? CPX_PAIRING_SOLID : CPX_PAIRING_PASSING;
        compactFrame->pairings.items[count] = (cpxPairing){
            head.key, head.data, state == CP_ARBITER_STATE_IGNORE ? CPX_PAIRING_IGNORED : kind};
        count += state != CP_ARBITER_STATE_CACHED;
    }
    compactFrame->pairings.count = count;
    return true;
}

const uint8_t *cpxFrameGetPose(const uint8_t *in, uint32_t *id, cpxPose *pose) {
    cpBody body;
    memcpy(id, in, sizeof *id);
    in = cpxGetMotion(in + sizeof *id, &body);
    *pose = (cpxPose){{body.transform.tx, body.transform.ty}, body.a};
    return in;
}

static cpFloat finiteOrZero(cpFloat value) {
    return isfinite(value) ? value : 0;
}

void cpxResumeBodies(cpxWatch *watch, const cpxCompactFrame *compactFrame) {
    for (size_t i = 0; i < compactFrame->movers.count; i++) {
        const cpxMover *mover = &compactFrame->movers.items[i];
        cpBody *body = watch->ledger->entries.items[mover->id]->object;
        cpxSetPose(body, mover->pose);
        body->v_bias = body->f = cpvzero;
        body->w_bias = body->t = body->sleeping.idleTime = 0;
        if (body->m == (cpFloat)INFINITY) continue;
        const cpVect move = cpvsub(mover->next.position, mover->pose.position);
        body->v = cpv(finiteOrZero(move.x / watch->dt), finiteOrZero(move.y / watch->dt));
        body->w = finiteOrZero((mover->next.angle - body->a) / watch->dt);
    }
}
