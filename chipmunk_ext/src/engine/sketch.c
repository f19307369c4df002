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

bool cpxFrameSketch(const cpxBytes *outline, cpFloat dt, cpxSketch *sketch) {
    const cpxFooter footer = cpxFooterOf(outline);
    const uint8_t *in = cpxOutlineOf(outline);
    if (!CPX_RESERVE(sketch->movers, footer.bodies) || !CPX_RESERVE(sketch->pairings, footer.pairs))
        return false;
    sketch->movers.count = footer.bodies;
    for (uint32_t i = 0; i < footer.bodies; i++) {
        cpxMover *mover = &sketch->movers.items[i];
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
        sketch->pairings.items[count] = (cpxPairing){
            head.key, head.data, state == CP_ARBITER_STATE_IGNORE ? CPX_PAIRING_IGNORED : kind};
        count += state != CP_ARBITER_STATE_CACHED;
    }
    sketch->pairings.count = count;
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

void cpxSketchBodies(cpxEngine *engine, const cpxSketch *sketch) {
    for (size_t i = 0; i < sketch->movers.count; i++) {
        const cpxMover *mover = &sketch->movers.items[i];
        cpBody *body = engine->ledger->entries.items[mover->id]->object;
        cpxSetPose(body, mover->pose);
        body->v_bias = body->f = cpvzero;
        body->w_bias = body->t = body->sleeping.idleTime = 0;
        if (body->m == (cpFloat)INFINITY) continue;
        cpVect centre = mover->next.position;
        if (!cpveql(body->cog, cpvzero))
            centre = cpvadd(centre, cpvrotate(body->cog, cpvforangle(mover->next.angle)));
        body->v = cpv(finiteOrZero((centre.x - body->p.x) / engine->dt),
                      finiteOrZero((centre.y - body->p.y) / engine->dt));
        body->w = finiteOrZero((mover->next.angle - body->a) / engine->dt);
    }
}

static cpFloat *radiusOf(cpShape *shape) {
    if (shape->klass->type == CP_CIRCLE_SHAPE) return &((cpCircleShape *)shape)->r;
    return shape->klass->type == CP_SEGMENT_SHAPE ? &((cpSegmentShape *)shape)->r
                                                  : &((cpPolyShape *)shape)->r;
}

/// Rounding may have parted two shapes that touched, so `a` is swollen until they meet again.
static cpContactPointSet collideLoosely(cpShape *a, const cpShape *b, cpFloat slop) {
    enum { TRIES = 8 };
    cpContactPointSet set = {0};
    cpFloat *radius = radiusOf(a), swelling = 0;
    const cpFloat trueRadius = *radius;
    for (int i = 0; i < TRIES && !set.count; i++) {
        swelling = i ? cpfmax(4 * swelling, cpfmax(slop, 1e-4F)) : 0;
        *radius = trueRadius + swelling;
        const cpBB reach = {a->bb.l - swelling, a->bb.b - swelling, a->bb.r + swelling,
                            a->bb.t + swelling};
        if (cpBBIntersects(reach, b->bb)) set = cpShapesCollide(a, b);
    }
    *radius = trueRadius;
    for (int i = 0; i < set.count; i++)
        set.points[i].pointA = cpvsub(set.points[i].pointA, cpvmult(set.normal, swelling));
    return set;
}

/// Finds a pair's normal again and, if it is solid, its contacts, with no impulses.
static void findContacts(cpArbiter *arbiter, cpShape *a, bool isSolid) {
    const cpContactPointSet set = collideLoosely(a, arbiter->b, a->space->collisionSlop);
    arbiter->n = set.normal;
    arbiter->count = isSolid ? set.count : 0;
    for (int i = 0; i < arbiter->count; i++) {
        struct cpContact *contact = &arbiter->contacts[i];
        *contact = (struct cpContact){.r1 = cpvsub(set.points[i].pointA, arbiter->body_a->p),
                                      .r2 = cpvsub(set.points[i].pointB, arbiter->body_b->p)};
        cpxSetContactMasses(arbiter, contact);
    }
}

void cpxSketchContacts(cpxEngine *engine, const cpxSketch *sketch) {
    for (size_t i = 0; i < sketch->pairings.count; i++) {
        const cpxPairing *pairing = &sketch->pairings.items[i];
        cpShape *shapes[2];
        cpxShapesOfKey(engine, pairing->key, shapes);
        const bool isFlipped = shapes[0]->klass->type > shapes[1]->klass->type;
        cpArbiter *arbiter = cpxArbiterTake(engine->space, shapes[isFlipped], shapes[!isFlipped]);
        arbiter->state = pairing->kind == CPX_PAIRING_IGNORED ? CP_ARBITER_STATE_IGNORE
                                                              : CP_ARBITER_STATE_NORMAL;
        arbiter->data = pairing->data;
        arbiter->contacts = engine->contacts + i * CP_MAX_CONTACTS_PER_ARBITER;
        cpxArbiterFindHandlers(engine->space, arbiter);
        findContacts(arbiter, shapes[isFlipped], pairing->kind == CPX_PAIRING_SOLID);
        // Games count on every arbiter in a body's list having a contact.
        cpxArbiterEnter(engine->space, arbiter, arbiter->count > 0);
    }
    const cpArray *joints = engine->space->constraints;
    for (int i = 0; i < joints->num; i++) {
        const cpxJointLayout *layout = cpxEngineFind(engine, joints->arr[i])->as.joint.layout;
        memset((uint8_t *)joints->arr[i] + layout->impulse, 0, layout->impulseSize);
    }
}
