#include "hand.h"

#include "../scenes/props.h"

cpBody *handNew(const Stage *stage) {
    return cpxWorldAddBody(stage->world, cpBodyNewKinematic());
}

static void keepJoint(cpBody *body, cpConstraint *joint, void *data) {
    (void)body;
    cpConstraint **grip = data;
    *grip = joint;
}

cpConstraint *handGrip(cpBody *hand) {
    cpConstraint *grip = NULL;
    cpBodyEachConstraint(hand, keepJoint, &grip);
    return grip;
}

static void grab(cpBody *hand, const Stage *stage, cpVect point) {
    cpBody *body = bodyAt(stage, point);
    if (!body) return;
    cpBodySetPosition(hand, point);
    cpConstraint *grip = cpPivotJointNew(hand, body, point);
    cpConstraintSetMaxForce(grip, 12000 * cpBodyGetMass(body));
    cpConstraintSetMaxBias(grip, 600);
    cpxWorldAddConstraint(stage->world, grip);
}

void handStep(cpBody *hand, const Stage *stage, const Input *input) {
    cpConstraint *grip = handGrip(hand);
    if (grip && (input->pressed[KEY_GRAB] || !input->held[KEY_GRAB]))
        cpxWorldDestroyConstraint(stage->world, grip);
    if (input->pressed[KEY_GRAB]) grab(hand, stage, input->pointer);

    // An empty hand keeps still, or moving the mouse would change the world's hash.
    const cpVect target = cpBBClampVect(cpBBNew(0, 0, STAGE_WIDTH, STAGE_HEIGHT), input->pointer);
    const cpVect velocity = cpvmult(cpvsub(target, cpBodyGetPosition(hand)), 15);
    cpBodySetVelocity(hand, handGrip(hand) ? cpvclamp(velocity, 1200) : cpvzero);
}
