// A space that is given Chipmunk's spatial hash while it has a world.
#include "../support/rig.h"

TEST(plainStepsOnTheHashKeepTheHistoryAndTheIds) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    addFloor(rig);
    const cpxObject ball = {CPX_OBJECT_BODY, .body = addBall(rig, cpv(0, 50), 10)};
    const uint64_t id = cpxWorldGetObjectId(rig.world, ball);
    runSteps(rig, 10);
    const uint64_t before = cpxWorldGetHash(rig.world);
    cpSpaceUseSpatialHash(rig.space, 20, 100);
    for (int i = 0; i < 3; i++) cpSpaceStep(rig.space, DT);
    runSteps(rig, 1);
    ck_assert(cpxWorldGetObjectId(rig.world, ball) == id);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    ck_assert(cpxWorldGetHash(rig.world) == before);
    rigFree(rig);
}
