// The calls for trails, recalls and ghosts, from inside the physics.
#include "../support/rig.h"

typedef struct Chase {
    Rig rig;
    cpBody *runner, *ghost;
} Chase;

static void callAll(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)gravity, (void)damping, (void)dt;
    const Chase *chase = cpBodyGetUserData(body);
    cpxWorld *world = chase->rig.world;
    if (cpxWorldGetFrame(world) == 1) EXPECT_OK(cpxWorldSetTrail(world, chase->runner, 60));
    if (cpxWorldGetFrame(world) != 20) return;
    cpxPose past;
    EXPECT_OK(cpxWorldGetTrailPose(world, chase->runner, 10, &past));
    ck_assert_double_eq_tol(past.position.x, 90, 0.01);
    const cpVect above = cpvadd(past.position, cpv(0, 50));
    ck_assert(cpxWorldSegmentQueryPast(world, 10, above, past.position, 0, CP_SHAPE_FILTER_ALL,
                                       NULL) == shapeOf(chase->runner));
    EXPECT_REFUSAL(cpxHistoryStartGhost(chase->rig.history, chase->ghost, chase->runner, 1, 5),
                   CPX_ERROR_STATE, "between steps");
    EXPECT_OK(cpxWorldRecallBody(world, chase->runner, 1, INFINITY));
    ck_assert(cpxWorldIsBodyRecalled(world, chase->runner));
}

TEST(onlyStartingAGhostIsRefusedInAStep) {
    const Rig rig = rigNew(MEBIBYTE);
    Chase chase = {rig, addBall(rig, cpvzero, 4), cpxWorldAddBody(rig.world, cpBodyNewKinematic())};
    cpBodySetVelocity(chase.runner, cpv(600, 0));
    cpBody *caller = addCrate(rig, cpv(-500, 0));
    cpBodySetUserData(caller, &chase);
    cpBodySetVelocityUpdateFunc(caller, callAll);
    expectExactReplay(rig, 30);
    ck_assert(cpBodyGetPosition(chase.runner).x < 150);
    rigFree(rig);
}
