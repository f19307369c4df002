// cpxWorldMoveBody from inside the physics.
#include "../support/rig.h"

typedef struct Lift {
    cpxWorld *world;
    cpBody *body;
} Lift;

static cpBool slide(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    const Lift *lift = data;
    const cpxPose pose = {{(cpFloat)cpxWorldGetFrame(lift->world) / 4, 0}, 0};
    EXPECT_OK(cpxWorldMoveBody(lift->world, lift->body, pose));
    return cpTrue;
}

TEST(aMoveFromACollisionCallbackIsMadeInTheNextStep) {
    const Rig rig = rigNew(MEBIBYTE);
    Lift lift = {rig.world, cpxWorldAddBody(rig.world, cpBodyNewKinematic())};
    cpxWorldAddShape(rig.world, cpBoxShapeNew(lift.body, 200, 10, 0));
    addCrate(rig, cpv(0, 19.95));
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->preSolveFunc = slide;
    handler->userData = &lift;
    for (int frame = 1; frame < 20; frame++) {
        runSteps(rig, 1);
        ck_assert_double_eq_tol(cpBodyGetPosition(lift.body).x, (frame - 1) / 4.0, 1e-12);
        ck_assert(cpveql(cpBodyGetVelocity(lift.body), cpvzero));
    }
    expectExactReplay(rig, 10);
    rigFree(rig);
}
