#include "part_push.h"

#include <chipmunk/chipmunk_structs.h>
#include <stdbool.h>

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

static void visit(cpBody *body, cpArbiter *arbiter, void *data) {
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
    cpBodyEachArbiter(part->body, visit, &push);
}

cpVect cpxGetNextMove(const cpBody *body, cpFloat dt) {
    return cpvmult(cpvadd(body->v, body->v_bias), dt);
}

void cpxSetNextMove(cpBody *body, cpVect move, cpFloat dt) {
    body->v_bias = cpvsub(cpvmult(move, 1 / dt), body->v);
}
