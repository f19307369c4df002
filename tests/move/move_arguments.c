// Bad arguments to cpxWorldMoveBody.
#include "../support/rig.h"

static void refusePart(cpBody *body, void *world) {
    EXPECT_REFUSAL(cpxWorldMoveBody(world, body, (cpxPose){{1, 1}, 0}), CPX_ERROR_ARGUMENT, "belt");
}

TEST(onlyAKinematicBodyOfTheWorldsOwnIsMoved) {
    const Rig rig = rigNew(0), other = rigNew(0);
    const cpxPose pose = {{5, 5}, 0};
    ck_assert(cpxConveyorNew(rig.world, cpv(0, -99), cpv(200, -99), 10));
    cpSpaceEachBody(rig.space, refusePart, rig.world);
    ck_assert(strstr(cpxGetError(), "belt"));
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNewKinematic()),
           *crate = addCrate(rig, cpvzero);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_REFUSAL(cpxWorldMoveBody(NULL, body, pose), CPX_ERROR_ARGUMENT, "world is NULL");
    EXPECT_REFUSAL(cpxWorldMoveBody(rig.world, NULL, pose), CPX_ERROR_ARGUMENT, "body is NULL");
    EXPECT_REFUSAL(cpxWorldMoveBody(other.world, body, pose), CPX_ERROR_ARGUMENT, "add it first");
    EXPECT_REFUSAL(cpxWorldMoveBody(rig.world, crate, pose), CPX_ERROR_ARGUMENT, "not kinematic");
    EXPECT_REFUSAL(cpxWorldMoveBody(rig.world, body, (cpxPose){{0, NAN}, 0}), CPX_ERROR_ARGUMENT,
                   "finite");
    EXPECT_REFUSAL(cpxWorldMoveBody(rig.world, body, (cpxPose){cpvzero, INFINITY}),
                   CPX_ERROR_ARGUMENT, "finite");
    ck_assert(cpxWorldGetHash(rig.world) == hash);
    rigFree(rig);
    rigFree(other);
}
