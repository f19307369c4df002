// Belts' parts: making and placing them, editing their contacts, and moving cargo out of their way.
#include "part.h"
#include "physics.h"

typedef struct PartBlock {
    cpBody body;
    double record[];
} PartBlock;

cpShape *cpxPartNew(size_t size, cpBodyPositionFunc move, cpFloat radius) {
    // Chipmunk will free both, so they come from its allocator. A polygon is its roomiest object.
    CPX_ASSERT(sizeof(PartBlock) + size <= sizeof(cpPolyShape));
    PartBlock *block = (PartBlock *)cpPolyShapeAlloc();
    cpSegmentShape *segment = cpSegmentShapeAlloc();
    if (!block || !segment) {
        cpxChipmunkFree(block);
        cpxChipmunkFree(segment);
        return NULL;
    }
    cpBody *body = cpBodyInit(&block->body, 0, 0);
    cpBodySetType(body, CP_BODY_TYPE_KINEMATIC);
    cpBodySetPositionUpdateFunc(body, move);
    return &cpSegmentShapeInit(segment, body, cpvzero, cpv(1, 0), radius)->shape;
}

void cpxPartFree(cpShape *shape) {
    if (!shape) return;
    cpxChipmunkFree(shape->body);
    cpxChipmunkFree(shape);
}

cpxPart *cpxPartOfBody(cpBody *body) {
    return (cpxPart *)((PartBlock *)body)->record;
}

cpxPart *cpxPartOfShape(const cpShape *shape, cpBodyPositionFunc move) {
    cpBody *body = shape->body;
    return body && body->position_func == move ? cpxPartOfBody(body) : NULL;
}

void cpxPrefetchPart(const cpxPart *part) {
    cpxPrefetchBytes((const char *)part - offsetof(PartBlock, record), sizeof(PartBlock) + 64);
}

void cpxPrefetchCargo(const cpShape *shape, const cpBody *body) {
    cpxPrefetchShape(shape, 4);
    cpxPrefetchBytes(body, sizeof *body);
}

// Chipmunk's setters would wake bodies and take a sine and a cosine, and cpSegmentShapeSetEndpoints
// flips the normal that the constructor gave.
void cpxPartPlace(cpShape *shape, const cpxPlacement *placement) {
    cpBody *body = shape->body;
    const cpVect position = placement->position, rotation = placement->rotation;
    body->p = position;
    body->v = placement->velocity;
    body->a = placement->angle;
    body->w = placement->spin;
    body->transform =
        cpTransformNew(rotation.x, rotation.y, -rotation.y, rotation.x, position.x, position.y);
    // Only cargo that has gone to NaN leaves anything but a zero here, and it must not last.
    if (!cpveql(body->v_bias, cpvzero)) body->v_bias = cpvzero;
    if (body->w_bias != 0) body->w_bias = 0;

    cpSegmentShape *segment = (cpSegmentShape *)shape;
    segment->a = cpv(placement->from, 0);
    segment->b = cpv(placement->to, 0);
    shape->filter = placement->filter;
}

// Contacts

// An arbiter's normal points from its shape `a` to its shape `b`, whichever of them the part is.
static cpFloat outwardSign(const cpArbiter *arbiter, const cpShape *part) {
    return arbiter->a == part ? 1 : -1;
}

/// From the centre of gravity of `shape`'s body.
static cpVect contactOffset(const cpArbiter *arbiter, int index, const cpShape *shape) {
    return arbiter->a == shape ? arbiter->contacts[index].r1 : arbiter->contacts[index].r2;
}

bool cpxShapeIsScenery(const cpShape *shape) {
    return shape->body->m_inv == 0 && !shape->sensor &&
           cpBodyGetType(shape->body) == CP_BODY_TYPE_STATIC;
}

typedef struct SceneryQuery {
    cpBB box;
    cpShapeFilter filter;
    cpSpaceBBQueryFunc func;
} SceneryQuery;

static cpCollisionID visitScenery(void *context, void *found, cpCollisionID id, void *data) {
    const SceneryQuery *query = context;
    cpShape *shape = found;
    if (!cpShapeFilterReject(shape->filter, query->filter) &&
        cpBBIntersects(query->box, shape->bb) && cpxShapeIsScenery(shape))
        query->func(shape, data);
    return id;
}

void cpxEachScenery(const cpSpace *space, cpBB box, cpShapeFilter filter, cpSpaceBBQueryFunc func,
                    void *data) {
    CPX_ASSERT(space->locked);
    cpSpatialIndexQuery(space->staticShapes, &(SceneryQuery){box, filter, func}, box, visitScenery,
                        data);
}

/// An arbiter's shapes are in order of type, and then of id.
static bool isPartFirst(const cpxTouch *touch) {
    const cpShapeType part = touch->part->klass->type, cargo = touch->cargo->klass->type;
    return part != cargo ? part < cargo
                         : (uint32_t)touch->part->hashid < (uint32_t)touch->cargo->hashid;
}

static void report(cpxTouch *touch, const cpxManifold *manifold, bool isSolid) {
    cpxPair *pair = cpxTouchPair(touch->search, manifold, isSolid);
    touch->arbiter = pair ? &pair->arbiter : NULL;
}

void cpxTouchCollide(cpxTouch *touch) {
    const bool isFirst = isPartFirst(touch);
    cpxManifold manifold;
    if (cpxCollideShapes(isFirst ? touch->part : touch->cargo, isFirst ? touch->cargo : touch->part,
                         &manifold))
        report(touch, &manifold, false);
}

void cpxTouchAt(cpxTouch *touch, cpVect point, cpVect normal) {
    const cpxManifold manifold = {
        isPartFirst(touch) ? normal : cpvneg(normal), 1, {{point, point, 0}}};
    report(touch, &manifold, !touch->cargo->sensor);
}

void cpxTouchOutOfMemory(const cpxTouch *touch) {
    touch->search->physics->isOutOfMemory = true;
}

void cpxTouchCollideAs(cpxTouch *touch, cpVect a, cpVect b) {
    CPX_ASSERT(touch->part->klass->type == CP_SEGMENT_SHAPE);
    cpSegmentShape *segment = (cpSegmentShape *)touch->part;
    const cpVect ownA = segment->ta, ownB = segment->tb;
    segment->ta = a;
    segment->tb = b;
    cpxTouchCollide(touch);
    segment->ta = ownA;
    segment->tb = ownB;
}

cpVect cpxTouchGetNormal(const cpxTouch *touch) {
    return cpvmult(touch->arbiter->n, outwardSign(touch->arbiter, touch->part));
}

cpVect cpxTouchGetPoint(const cpxTouch *touch, int index) {
    return cpvadd(touch->part->body->p, contactOffset(touch->arbiter, index, touch->part));
}

cpFloat cpxTouchGetDepth(const cpxTouch *touch) {
    return cpxDepthOf(touch->arbiter);
}

void cpxTouchDrop(cpxTouch *touch, int index) {
    cpArbiter *arbiter = touch->arbiter;
    CPX_ASSERT(index >= 0 && index < arbiter->count);
    arbiter->contacts[index] = arbiter->contacts[--arbiter->count];
    if (arbiter->count > 0) return;

    cpxPairDeactivate(&touch->search->physics->pairs, cpxPairOf(arbiter));
    cpxRejectPair(cpxPairOf(arbiter));
    touch->arbiter = NULL;
}

void cpxTouchAddSurfaceVelocity(cpxTouch *touch, cpVect velocity) {
    cpArbiter *arbiter = touch->arbiter;
    // Chipmunk takes the bounce from the bodies' velocities alone, so the surface adds its share.
    const cpVect bounce = cpvmult(arbiter->n, arbiter->e * cpvdot(velocity, arbiter->n));
    arbiter->surface_vr = cpvsub(
        arbiter->surface_vr, cpvmult(cpvadd(velocity, bounce), outwardSign(arbiter, touch->part)));
}

static struct cpContact *nearestContact(const cpxTouch *touch, cpVect offset) {
    const cpArbiter *arbiter = touch->arbiter;
    CPX_ASSERT(arbiter->count > 0);
    const int last = arbiter->count - 1;
    const cpFloat toFirst = cpvdistsq(contactOffset(arbiter, 0, touch->cargo), offset);
    const cpFloat toLast = cpvdistsq(contactOffset(arbiter, last, touch->cargo), offset);
    return &arbiter->contacts[toLast < toFirst ? last : 0];
}

void cpxTouchForgetImpulses(const cpxTouch *touch) {
    cpArbiter *arbiter = touch->arbiter;
    for (int i = 0; i < arbiter->count; i++)
        arbiter->contacts[i].jnAcc = arbiter->contacts[i].jtAcc = 0;
}

void cpxTouchInherit(cpxTouch *touch, const cpArbiter *former) {
    cpArbiter *arbiter = touch->arbiter;
    if (former->state == CP_ARBITER_STATE_IGNORE) {
        while (touch->arbiter) cpxTouchDrop(touch, 0);
        cpArbiterIgnore(arbiter);
        return;
    }
    if (former->stamp + 1 != arbiter->stamp || former->count == 0) return;

    cpxTouchForgetImpulses(touch);
    for (int i = 0; i < former->count; i++) {
        struct cpContact *heir = nearestContact(touch, contactOffset(former, i, touch->cargo));
        heir->jnAcc += former->contacts[i].jnAcc;
        heir->jtAcc += former->contacts[i].jtAcc;
    }
    // Chipmunk applies no cached impulse on a first contact, and to the cargo this is none.
    arbiter->state = CP_ARBITER_STATE_NORMAL;
}

bool cpxPartPushUnlistedCargo(const cpxPartOwner *owner, const cpShape *part,
                              cpxKeyedArray *cargo) {
    const cpxPairs *pairs = owner->unlisted;
    if (!part->space) return true; // It waits to be added.
    const cpxProxy *proxy = cpxBroadphaseFind(pairs->phase, (uint32_t)part->hashid);
    const uint32_t index = cpxProxyIndex(pairs->phase, proxy);
    for (const cpxPair *pair = proxy->pairs; pair; pair = cpxNextSibling(pair, index)) {
        cpBody *body = pair->arbiter.a == part ? pair->arbiter.body_b : pair->arbiter.body_a;
        if (pair->unlisting == pairs->unlistings &&
            !cpxKeyedPush(cargo, (cpxKeyed){body->shapeList->hashid, {body}}))
            return false;
    }
    return true;
}

const cpArbiter *cpxFindOpenArbiter(const cpSpace *space, const cpShape *a, const cpShape *b) {
    const cpArbiter *arbiter = cpxFindArbiter(space, a, b);
    return arbiter && arbiter->state != CP_ARBITER_STATE_CACHED ? arbiter : NULL;
}

// Shape queries

cpCollisionID cpxVisitInShapeQuery(void *probe, void *shape, cpCollisionID id, void *query) {
    const cpxShapeQuery *asked = query;
    const cpSpatialIndexQueryFunc visit = asked->physics->chipmunk.shapeQueryFunc;
    cpShape *found = shape;
    if (found->klass->type != CP_SEGMENT_SHAPE || shape == probe)
        return visit(probe, shape, id, asked->data);
    const cpSegmentShape *segment = shape;
    const cpVect a = segment->ta, b = segment->tb;
    if (asked->physics->partOwner->isFound(found, probe)) id = visit(probe, shape, id, asked->data);
    cpxPartStretch(found, a, b);
    return id;
}

void cpxPartStretch(cpShape *part, cpVect a, cpVect b) {
    ((cpSegmentShape *)part)->ta = a;
    ((cpSegmentShape *)part)->tb = b;
}

// Moving cargo out of the way of a part that is about to jump

/// A part's contact with a dynamic body.
typedef struct Push {
    const cpxJump *jump;
    const cpArbiter *arbiter;
    const cpShape *part;
    cpShape *cargo;
    cpVect normal; ///< From the part to the cargo.
} Push;

/// From the centre of gravity of `shape`'s body.
static cpVect offsetOf(const Push *push, int index, const cpShape *shape) {
    const struct cpContact *contact = &push->arbiter->contacts[index];
    return push->arbiter->a == shape ? contact->r1 : contact->r2;
}

static cpVect pointOf(const Push *push, int index) {
    return cpvadd(push->part->body->p, offsetOf(push, index, push->part));
}

static cpVect afterJump(const cpxJump *jump, cpVect point) {
    const cpVect arm = cpvrotate(cpvsub(point, jump->pivot), cpvforangle(jump->turn));
    return cpvadd(cpvadd(jump->pivot, jump->shift), arm);
}

/// One of them may have been teleported since they touched.
static bool areStillClose(const Push *push) {
    const cpBB box = push->part->bb;
    const cpFloat margin = cpvlength(push->part->body->v) * push->jump->dt;
    return cpBBIntersects(cpBBNew(box.l - margin, box.b - margin, box.r + margin, box.t + margin),
                          cpShapeCacheBB(push->cargo));
}

/// Whether the contact is on a round end that the jump takes sideways, or away. After the turn its
/// normal would point at a place where the cargo has never been.
static bool isGlancing(const Push *push) {
    const cpVect axis = cpBodyGetRotation(push->part->body);
    if (cpfabs(cpvdot(axis, push->normal)) < 0.1F) return false;
    const cpVect arm = cpvsub(pointOf(push, 0), push->jump->pivot);
    const cpVect heading = cpvadd(push->jump->shift, cpvmult(cpvperp(arm), push->jump->turn));
    return cpvdot(heading, push->normal) < 0.1F * cpvlength(heading);
}

/// How far the cargo must go along its normal, if both of them turn by `rotation` and it also spins
/// at `spin`. It is the least of the contacts' needs, so that none opens; the solver does the rest.
static cpFloat shortfall(const Push *push, cpVect rotation, cpFloat spin) {
    const cpxJump *jump = push->jump;
    const cpBody *body = push->cargo->body;
    const cpVect normal = cpvrotate(push->normal, rotation);
    cpFloat least = INFINITY;
    for (int i = 0; i < push->arbiter->count; i++) {
        const cpVect point = pointOf(push, i), offset = offsetOf(push, i, push->cargo);
        const cpFloat depth =
            cpfmax(cpvdot(cpvsub(point, cpvadd(body->p, offset)), push->normal), 0);
        const cpVect arm = cpvrotate(offset, rotation);
        const cpVect velocity = cpvadd(cpvadd(body->v, body->v_bias), cpvmult(cpvperp(arm), spin));
        const cpVect foot = cpvadd(cpvadd(body->p, arm), cpvmult(velocity, jump->dt));
        least = cpfmin(least, cpvdot(cpvsub(afterJump(jump, point), foot), normal) - depth);
    }
    return least;
}

/// Whether the surface, where it is going, would cut the box of cargo that kept its angle.
static bool wouldCut(const Push *push, cpVect rotation) {
    const cpBB box = push->cargo->bb;
    const cpVect normal = cpvrotate(push->normal, rotation);
    const cpVect corner = {normal.x > 0 ? box.l : box.r, normal.y > 0 ? box.b : box.t};
    const cpVect moved = cpvadd(corner, cpvmult(push->cargo->body->v, push->jump->dt));
    return cpvdot(cpvsub(afterJump(push->jump, pointOf(push, 0)), moved), normal) > 0;
}

static void makeWay(const Push *push) {
    const cpxJump *jump = push->jump;
    cpBody *body = push->cargo->body;
    const bool isTurned = !isGlancing(push);
    const cpVect rotation = isTurned ? cpvforangle(jump->turn) : cpv(1, 0);
    // Set and not added, since the body may touch several parts.
    const cpFloat gain = jump->turn / jump->dt - jump->formerSpin;
    const bool isSpun = isTurned && body->i_inv > 0 && cpfabs(gain) > cpfabs(body->w_bias);
    const cpFloat bias = isSpun ? gain : body->w_bias;
    const cpFloat spin = body->w + bias - (isTurned ? jump->turn / jump->dt : 0);

    // Tumbling cargo will be on another corner by then, so its centre is kept at its height
    // instead.
    const cpFloat needed = shortfall(push, rotation, cpfabs(spin * jump->dt) < 0.2F ? spin : 0);
    if (needed > 0 || (isSpun && wouldCut(push, rotation))) body->w_bias = bias;
    if (needed > 0)
        body->v_bias =
            cpvadd(body->v_bias, cpvmult(cpvrotate(push->normal, rotation), needed / jump->dt));
}

static void makeWayAt(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    Push *push = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (own != push->part || arbiter->count == 0 ||
        cpBodyGetType(other->body) != CP_BODY_TYPE_DYNAMIC)
        return;
    push->arbiter = arbiter;
    push->cargo = other;
    push->normal = cpArbiterGetNormal(arbiter);
    if (areStillClose(push)) makeWay(push);
}

void cpxPartMakeWay(const cpShape *part, cpxJump jump) {
    Push push = {.jump = &jump, .part = part};
    cpBodyEachArbiter(part->body, makeWayAt, &push);
}

cpVect cpxGetNextMove(const cpBody *body, cpFloat dt) {
    return cpvmult(cpvadd(body->v, body->v_bias), dt);
}

void cpxSetNextMove(cpBody *body, cpVect move, cpFloat dt) {
    body->v_bias = cpvsub(cpvmult(move, 1 / dt), body->v);
}
