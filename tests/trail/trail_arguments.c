// Bad arguments to the calls for trails, recalls and ghosts.
#include "../support/rig.h"

TEST(badArgumentsAreRefused) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *crate = addCrate(rig, cpvzero), *outside = cpBodyNew(1, 1);
    cpBody *ghost = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpxPose pose;
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    EXPECT_REFUSAL(cpxWorldSetTrail(NULL, crate, 1), bad, "world is NULL");
    EXPECT_REFUSAL(cpxWorldSetTrail(rig.world, outside, 1), bad, "add it first");
    EXPECT_REFUSAL(cpxWorldSetTrail(rig.world, crate, -1), bad, "frames is -1");
    EXPECT_REFUSAL(cpxWorldSetTrail(rig.world, crate, 1000001), CPX_ERROR_RANGE, "1000000");
    EXPECT_REFUSAL(cpxWorldRecallBody(rig.world, crate, 1, 1), CPX_ERROR_STATE, "no trail");
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 9));
    EXPECT_OK(cpxWorldSetTrail(rig.world, ghost, 9));
    runSteps(rig, 5);
    EXPECT_REFUSAL(cpxWorldGetTrailPose(rig.world, crate, NAN, &pose), bad, "ago");
    EXPECT_REFUSAL(cpxWorldRecallBody(rig.world, crate, -1, 1), bad, "speed");
    EXPECT_REFUSAL(cpxWorldRecallBody(rig.world, crate, 1, NAN), bad, "maxForce");
    EXPECT_REFUSAL(cpxWorldRecallBody(rig.world, ghost, 1, 1), bad, "not dynamic");
    EXPECT_REFUSAL(cpxWorldSegmentQueryPast(rig.world, 1, cpvzero, cpv(INFINITY, 0), 0,
                                            CP_SHAPE_FILTER_ALL, NULL),
                   NULL, "not finite");
    EXPECT_REFUSAL(cpxWorldIsBodyRecalled(NULL, crate), cpFalse, "world is NULL");
    EXPECT_REFUSAL(cpxWorldIsBodyRecalled(rig.world, NULL), cpFalse, "body is NULL");
    EXPECT_REFUSAL(
        cpxWorldSegmentQueryPast(NULL, 1, cpvzero, cpvzero, 0, CP_SHAPE_FILTER_ALL, NULL), NULL,
        "world is NULL");
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_REFUSAL(cpxHistoryStartGhost(rig.history, crate, crate, 1, 2), bad, "not kinematic");
    EXPECT_REFUSAL(cpxHistoryStartGhost(rig.history, ghost, crate, 2, 1), bad, "earlier first");
    EXPECT_REFUSAL(cpxHistoryStartGhost(rig.history, ghost, crate, 1, 6), CPX_ERROR_RANGE,
                   "not kept");
    ck_assert(cpxWorldGetHash(rig.world) == hash);
    cpBodyFree(outside);
    rigFree(rig);
}
