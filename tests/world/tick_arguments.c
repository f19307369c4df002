// What the calls of tick.h do with bad arguments, and with no memory.
#include "../support/allocator.h"
#include "../support/rig.h"

TEST(nullIsRefused) {
    int input = 0;
    EXPECT_REFUSAL(cpxWorldSetUpdateFunc(NULL, NULL, NULL), CPX_ERROR_ARGUMENT, "world is NULL");
    ck_assert(!cpxSpaceGetWorld(NULL) && strstr(cpxGetError(), "cpxWorldSetUpdateFunc"));
    EXPECT_REFUSAL(cpxWorldSetInput(NULL, 0, &input, 4), CPX_ERROR_ARGUMENT, "cpxWorldSetInput");
    EXPECT_REFUSAL(cpxWorldGetInput(NULL, 0, &input, 4), CPX_ERROR_ARGUMENT, "cpxWorldGetInput");
    EXPECT_REFUSAL(cpxWorldRandom(NULL), 0, "cpxWorldRandom");
    EXPECT_REFUSAL(cpxWorldSetContinuous(NULL, cpTrue), CPX_ERROR_ARGUMENT,
                   "cpxWorldSetContinuous");
    EXPECT_REFUSAL(cpxWorldIsContinuous(NULL), cpFalse, "cpxWorldIsContinuous");
    EXPECT_REFUSAL(cpxWorldSetSeed(NULL, 1), CPX_ERROR_ARGUMENT, "cpxWorldSetSeed");
    cpxSpaceStep(NULL, DT);
    ck_assert(strstr(cpxGetError(), "space is NULL"));
}

LOOP_TEST(aBadTimeStepMovesNothing, 3) {
    const cpFloat steps[] = {-DT, NAN, INFINITY};
    const Rig rig = rigNew(0);
    cpxSpaceStep(rig.space, steps[run]);
    ck_assert(strstr(cpxGetError(), "dt is") && cpxWorldGetFrame(rig.world) == 0);
    rigFree(rig);
}

TEST(badInputChangesNothing) {
    const Rig rig = rigNew(0);
    cpxWorld *world = rig.world;
    char input[257] = "left";
    EXPECT_OK(cpxWorldSetInput(world, 63, input, 5));
    strcpy(input, "up"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy): it fits
    EXPECT_REFUSAL(cpxWorldSetInput(world, 64, input, 1), CPX_ERROR_RANGE, "0 to 63");
    EXPECT_REFUSAL(cpxWorldSetInput(world, -1, input, 1), CPX_ERROR_ARGUMENT, "0 to 63");
    EXPECT_REFUSAL(cpxWorldSetInput(world, 63, input, 257), CPX_ERROR_RANGE, "256");
    EXPECT_REFUSAL(cpxWorldSetInput(world, 63, NULL, 1), CPX_ERROR_ARGUMENT, "input is NULL");
    EXPECT_REFUSAL(cpxWorldGetInput(world, 64, input, 8), CPX_ERROR_RANGE, "0 to 63");
    EXPECT_REFUSAL(cpxWorldGetInput(world, 63, input, 4), CPX_ERROR_ARGUMENT, "5 bytes");
    failAllocations(0, 2);
    EXPECT_REFUSAL(cpxWorldSetInput(world, 63, input, 256), CPX_ERROR_MEMORY, "memory");
    EXPECT_REFUSAL(cpxWorldStep(world), CPX_ERROR_MEMORY, "memory");
    ck_assert(cpxWorldGetFrame(world) == 0 && strcmp(input, "up") == 0);
    EXPECT_OK(cpxWorldGetInput(world, 63, input, sizeof input));
    ck_assert_str_eq(input, "left");
    rigFree(rig);
}

TEST(badTapsPlayersAndSmoothingAreRefused) {
    const Rig rig = rigNew(0);
    const uint8_t bits[257] = {1};
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    EXPECT_REFUSAL(cpxWorldTapInput(NULL, 0, bits, 1), bad, "world is NULL");
    EXPECT_REFUSAL(cpxWorldTapInput(rig.world, 0, NULL, 1), bad, "bits is NULL");
    EXPECT_REFUSAL(cpxWorldTapInput(rig.world, -1, bits, 1), bad, "player is -1");
    EXPECT_REFUSAL(cpxWorldTapInput(rig.world, 0, bits, 257), CPX_ERROR_RANGE, "size is 257");
    runSteps(rig, 1);
    ck_assert(!cpxWorldIsPlayerPresent(rig.world, 0));
    EXPECT_REFUSAL(cpxWorldIsPlayerPresent(NULL, 0), cpFalse, "world is NULL");
    EXPECT_REFUSAL(cpxWorldIsPlayerPresent(rig.world, 64), cpFalse, "player is 64");
    EXPECT_REFUSAL(cpxWorldSetSmoothing(NULL, 1), bad, "world is NULL");
    EXPECT_REFUSAL(cpxWorldSetSmoothing(rig.world, -1), bad, "seconds");
    EXPECT_REFUSAL(cpxWorldSetSmoothing(rig.world, NAN), bad, "seconds");
    rigFree(rig);
}
