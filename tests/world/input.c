// Players' input, and the generator.
#include "../support/allocator.h"
#include "../support/rig.h"

static void readInput(cpxWorld *world, void *seen) {
    EXPECT_OK(cpxWorldGetInput(world, 0, seen, sizeof(int)));
}

static void setAndRead(cpxWorld *world, void *seen) {
    const int next = 9;
    EXPECT_OK(cpxWorldSetInput(world, 0, &next, sizeof next));
    readInput(world, seen);
}

TEST(inputHoldsFromTheNextStepAndDoesNotRewind) {
    const Rig rig = rigNew(MEBIBYTE);
    int seen = -1;
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, readInput, &seen));
    runSteps(rig, 1);
    ck_assert_int_eq(seen, 0);
    for (int input = 1; input <= 3; input++) {
        EXPECT_OK(cpxWorldSetInput(rig.world, 0, &input, sizeof input));
        runSteps(rig, 2);
        ck_assert_int_eq(seen, input);
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    runSteps(rig, 1);
    ck_assert_int_eq(seen, 3);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, setAndRead, &seen));
    runSteps(rig, 1);
    ck_assert_int_eq(seen, 3);
    runSteps(rig, 1);
    ck_assert_int_eq(seen, 9);
    rigFree(rig);
}

TEST(playersOfAnySizesKeepTheirOwn) {
    static uint8_t expected[64][256];
    const Rig rig = rigNew(0);
    uint64_t random = 1;
    for (int i = 0; i < 2000; i++) {
        const int player = randomBelow(&random, 64), other = randomBelow(&random, 64);
        const int size = i % 5 ? randomBelow(&random, 257) : 0;
        for (int k = 0; k < 256; k++)
            expected[player][k] = k < size ? (uint8_t)nextRandom(&random) : 0;
        EXPECT_OK(cpxWorldSetInput(rig.world, player, expected[player], (size_t)size));
        uint8_t input[256];
        memset(input, 0xFF, sizeof input);
        EXPECT_OK(cpxWorldGetInput(rig.world, other, input, sizeof input));
        EXPECT(memcmp(input, expected[other], sizeof input) == 0, "wrong after %d calls", i);
    }
    rigFree(rig);
}

TEST(changingInputAllocatesNothing) {
    const Rig rig = rigNew(0);
    long allocations = 0;
    for (int i = 0; i < 100; i++) {
        if (i == 10) allocations = allocationCount();
        EXPECT_OK(cpxWorldSetInput(rig.world, i % 2, &i, sizeof i));
        runSteps(rig, 1);
    }
    ck_assert_int_eq(allocationCount(), allocations);
    rigFree(rig);
}

TEST(theGeneratorIsSplitMix64AndRewinds) {
    const Rig rig = rigNew(MEBIBYTE);
    ck_assert_uint_eq(cpxWorldRandom(rig.world), 0xE220A839);
    uint64_t oracle = 42;
    EXPECT_OK(cpxWorldSetSeed(rig.world, oracle));
    EXPECT_OK(cpxHistoryRecord(rig.history));
    const uint64_t hash = cpxWorldGetHash(rig.world);
    const uint32_t first = (uint32_t)(nextRandom(&oracle) >> 32);
    ck_assert_uint_eq(cpxWorldRandom(rig.world), first);
    ck_assert(cpxWorldGetHash(rig.world) != hash);
    for (int i = 0; i < 50; i++) {
        runSteps(rig, 1);
        ck_assert_uint_eq(cpxWorldRandom(rig.world), nextRandom(&oracle) >> 32);
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 0));
    ck_assert_uint_eq(cpxWorldRandom(rig.world), first);
    rigFree(rig);
}
