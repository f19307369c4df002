// A step while time is wound, in which only the immune bodies can be moved.
#include "physics.h"

void cpxMakeImmovable(cpxPhysics *physics, cpBody *body) {
    // Its pace is the winding's, whatever local time it was on.
    cpxSlow *slow = &physics->slow;
    cpxSlowBody *slowed =
        slow->zones.count || slow->bodies.count ? cpxListSlowBody(slow, body) : NULL;
    if (slowed) *slowed = (cpxSlowBody){body, 0, 1, 1, .isAsListed = true, .isExempt = true};
    body->m = body->i = (cpFloat)INFINITY;
    body->m_inv = body->i_inv = 0;
    body->v = body->v_bias = cpvzero;
    body->w = body->w_bias = 0;
    body->velocity_func = physics->chipmunk.updateVelocity;
    body->position_func = physics->chipmunk.updatePosition;
}

/// One that has nothing to move would divide by zero.
static bool canMoveAnEnd(const cpConstraint *joint) {
    return cpxOnlyTurns(joint) ? joint->a->i_inv + joint->b->i_inv > 0
                               : joint->a->m_inv + joint->b->m_inv > 0;
}

void cpxLeaveOutRewound(cpxPhysics *physics) {
    const cpSpace *space = physics->space;
    for (int i = 0; i < space->dynamicBodies->num; i++) {
        cpBody *body = space->dynamicBodies->arr[i];
        if (cpxIsDynamic(body) && !cpxHasImmuneEnd(physics, body, body))
            cpxMakeImmovable(physics, body);
    }
    for (int i = space->arbiters->num; i-- > 0;) {
        cpArbiter *arbiter = space->arbiters->arr[i];
        if (cpxIsDynamic(arbiter->body_a) || cpxIsDynamic(arbiter->body_b)) continue;
        cpxUnlist(arbiter);
        cpxPairDeactivate(&physics->pairs, cpxPairOf(arbiter));
    }
    cpArray *joints = space->constraints;
    int kept = 0;
    for (int i = 0; i < joints->num; i++) {
        cpConstraint *joint = joints->arr[i];
        if (!cpxHasImmuneEnd(physics, joint->a, joint->b) || !canMoveAnEnd(joint)) continue;
        joints->arr[i] = joints->arr[kept];
        joints->arr[kept++] = joint;
    }
    joints->num = kept;
}
