// Sketches: taking the outline of an exact frame, and rebuilding a space from one.
#include "format.h"

size_t cpxFrameOutlineSize(const cpxBytes *footer) {
    return cpxFooterOf(footer).outlineSize;
}

/// The same sums as Chipmunk's, so that `next` is usually the next frame's pose to the last bit.
static cpxPose nextPose(const cpBody *body, cpFloat dt) {
    const cpVect centre = cpvadd(body->p, cpvmult(cpvadd(body->v, body->v_bias), dt));
    const cpFloat turn = (body->w + body->w_bias) * dt;
    const cpVect origin = {body->transform.tx, body->transform.ty};
    if (!CPX_DIFFER(origin, body->p)) return (cpxPose){centre, body->a + turn};
    return (cpxPose){cpvadd(centre, cpvrotate(cpvsub(origin, body->p), cpvforangle(turn))),
                     body->a + turn};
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
        mover->pose = cpxPoseOf(&body);
        mover->next = nextPose(&body, dt);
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

bool cpxFrameFindPose(const cpxBytes *outline, uint32_t id, cpxPose *pose) {
    const cpxFooter footer = cpxFooterOf(outline);
    const uint8_t *in = cpxOutlineOf(outline);
    for (uint32_t i = 0; i < footer.bodies; i++) {
        uint32_t found;
        cpBody body;
        CPX_GET(in, found);
        in = cpxGetMotion(in, &body);
        if (found != id) continue;
        *pose = cpxPoseOf(&body);
        return true;
    }
    return false;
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
        cpVect centre = mover->next.position;
        if (!cpveql(body->cog, cpvzero))
            centre = cpvadd(centre, cpvrotate(body->cog, cpvforangle(mover->next.angle)));
        body->v = cpv(finiteOrZero((centre.x - body->p.x) / watch->dt),
                      finiteOrZero((centre.y - body->p.y) / watch->dt));
        body->w = finiteOrZero((mover->next.angle - body->a) / watch->dt);
    }
}
