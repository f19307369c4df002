// Bad arguments to the calls for immunity and winding.
#include "../support/rig.h"

static cpxObject bodyObject(cpBody *body) {
    return (cpxObject){CPX_OBJECT_BODY, .body = body};
}

TEST(whatCannotBeImmuneIsRefused) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxWorld *world = rig.world;
    cpBody *ball = addBall(rig, cpvzero, 5), *stranger = cpBodyNew(1, 1);
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    EXPECT_REFUSAL(cpxWorldSetImmune(NULL, bodyObject(ball), 1), bad, "world is NULL");
    EXPECT_REFUSAL(cpxWorldSetImmune(world, bodyObject(NULL), 1), bad, "body is NULL");
    EXPECT_REFUSAL(cpxWorldSetImmune(world, bodyObject(stranger), 1), bad, "add it first");
    EXPECT_REFUSAL(cpxWorldSetImmune(world, bodyObject(cpSpaceGetStaticBody(rig.space)), 1), bad,
                   "own");
    EXPECT_REFUSAL(
        cpxWorldSetImmune(world, (cpxObject){CPX_OBJECT_SHAPE, .shape = shapeOf(ball)}, 1), bad,
        "its body");
    EXPECT_REFUSAL(cpxWorldSetImmune(world, (cpxObject){CPX_OBJECT_TIMER, .timer = {9}}, 1), bad,
                   "expired");
    EXPECT_REFUSAL(cpxWorldAddImmuneState(world, NULL, 1), bad, "memory is NULL");
    EXPECT_REFUSAL(cpxWorldAddImmuneState(world, &ball, 0), bad,
                   "cpxWorldAddImmuneState: the size");
    EXPECT_REFUSAL(cpxWorldSetImmuneFunc(NULL, NULL, NULL), bad, "world is NULL");
    EXPECT_OK(cpxWorldSetImmune(world, bodyObject(ball), cpTrue));
    EXPECT_REFUSAL(cpxSessionNew(world, 1, 1, 8), NULL, "unmark");
    EXPECT_OK(cpxWorldSetImmune(world, bodyObject(ball), cpFalse));
    ck_assert(cpxSessionNew(world, 1, 1, 8));
    EXPECT_REFUSAL(cpxWorldSetImmune(world, bodyObject(ball), 1), CPX_ERROR_STATE, "peers");
    cpBodyFree(stranger);
    rigFree(rig);
}

TEST(badWindingIsRefused) {
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_REFUSAL(cpxHistoryStartWinding(NULL, 1), CPX_ERROR_ARGUMENT, "history is NULL");
    EXPECT_REFUSAL(cpxHistoryStartWinding(rig.history, NAN), CPX_ERROR_ARGUMENT, "finite");
    ck_assert(!cpxHistoryIsRewinding(rig.history));
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    runSteps(rig, 3);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 0);
    EXPECT_REFUSAL(cpxSessionNew(rig.world, 1, 1, 8), NULL, "cpxHistoryStopRewind");
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    ck_assert(cpxSessionNew(rig.world, 1, 1, 8));
    EXPECT_REFUSAL(cpxHistoryStartWinding(rig.history, 0), CPX_ERROR_STATE, "peers");
    rigFree(rig);
}
