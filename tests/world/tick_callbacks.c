// The calls of tick.h from inside callbacks.
#include "../support/rig.h"

static int calls;

static void tick(cpxWorld *world, void *data) {
    (void)data;
    cpxSpaceStep(cpxWorldGetSpace(world), DT);
}

static void callEverything(cpSpace *space, const char *refusal) {
    cpxWorld *world = cpxSpaceGetWorld(space);
    int input = 1;
    EXPECT_OK(cpxWorldSetInput(world, 0, &input, sizeof input));
    EXPECT_OK(cpxWorldGetInput(world, 0, &input, sizeof input));
    EXPECT_OK(cpxWorldSetContinuous(world, cpFalse));
    ck_assert(!cpxWorldIsContinuous(world));
    EXPECT_OK(cpxWorldSetSeed(world, 0));
    ck_assert_uint_eq(cpxWorldRandom(world), 0xE220A839);
    EXPECT_OK(cpxWorldSetUpdateFunc(world, tick, NULL));
    const cpFloat lastStep = cpSpaceGetCurrentTimeStep(space);
    cpxSpaceStep(space, DT / 5);
    EXPECT(strstr(cpxGetError(), refusal), "\"%s\" lacks \"%s\"", cpxGetError(), refusal);
    ck_assert(cpSpaceGetCurrentTimeStep(space) == lastStep);
    calls++;
}

static void afterUnlock(cpSpace *space, void *key, void *data) {
    (void)key, (void)data;
    callEverything(space, "callback");
}

static cpBool onBegin(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)data;
    callEverything(space, "callback");
    cpSpaceAddPostStepCallback(space, afterUnlock, space, NULL);
    return cpTrue;
}

static void onObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)event, (void)data;
    if (object.body) callEverything(cpxWorldGetSpace(world), "callback");
}

LOOP_TEST(onlyThePhysicsIsRefusedInCallbacks, 2) {
    const Rig rig = rigNew(0);
    addFloor(rig);
    cpBody *ball = addBall(rig, cpv(0, 4), 5);
    cpSpaceAddDefaultCollisionHandler(rig.space)->beginFunc = onBegin;
    EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, run ? tick : NULL, NULL));
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, onObject, NULL));
    calls = 0;
    runSteps(rig, 1);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, ball));
    runSteps(rig, 1);
    ck_assert_int_eq(calls, 3);
    rigFree(rig);
}

static void rollAtTheEnd(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)event, (void)object, (void)data;
    calls += cpxWorldRandom(world) != 0;
}

TEST(theGeneratorWorksWhileTheWorldIsFreed) {
    const Rig rig = rigNew(0);
    addBall(rig, cpvzero, 5);
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, rollAtTheEnd, NULL));
    calls = 0;
    rigFree(rig);
    ck_assert_int_eq(calls, 2);
}
