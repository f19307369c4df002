// What the history keeps, and what that costs.
#include "../support/allocator.h"
#include "../support/rig.h"

static void addJuggledBalls(Rig rig, int count) {
    cpShapeSetElasticity(addFloor(rig), 1);
    for (int i = 0; i < count; i++)
        cpShapeSetElasticity(
            shapeOf(addBall(rig, cpv(12.5 * (i - i % 2), 40 + 50 * (i % 2) + i), 10)), 0.99);
}

LOOP_TEST(theBudgetHoldsAtEverySize, 12) {
    const size_t budget = (size_t)512 << run;
    const Rig rig = rigNew(budget);
    addJuggledBalls(rig, 20);
    uint64_t seed = 3;
    for (int i = 0; i < 3000; i++) {
        runSteps(rig, 1);
        const cpxFrame first = cpxHistoryGetFirstFrame(rig.history),
                       now = cpxWorldGetFrame(rig.world);
        EXPECT(cpxHistoryGetLastFrame(rig.history) == now, "the newest frame was not kept");
        EXPECT(cpxHistoryGetBytes(rig.history) <= budget || (first == now && budget < 8192),
               "%zu bytes at step %d", cpxHistoryGetBytes(rig.history), i);
        if (i % 500 != 250) continue;
        EXPECT_OK(cpxHistorySeek(rig.history, first + randomBelow(&seed, (int)(now - first + 1))));
        EXPECT(cpxHistoryGetBytes(rig.history) <= budget || first == now,
               "a seek overran the budget");
    }
    const cpxFrame kept =
        cpxHistoryGetLastFrame(rig.history) - cpxHistoryGetFirstFrame(rig.history);
    EXPECT(budget < 131072 || kept > 400, "only %d frames in %zu bytes", (int)kept, budget);
    rigFree(rig);
}

static cpxFrame exactFrames(Rig rig) {
    return cpxHistoryGetLastFrame(rig.history) - cpxHistoryGetFirstExactFrame(rig.history) + 1;
}

TEST(exactFramesShrinkToHalfTheBudgetOrWithNoToleranceKeepAll) {
    const Rig half = rigNew(MEBIBYTE / 2), whole = rigNew(MEBIBYTE / 2);
    cpxHistorySetTolerance(whole.history, 0, 0);
    addJuggledBalls(half, 30);
    addJuggledBalls(whole, 30);
    while (cpxHistoryGetFirstFrame(half.history) <= 1) runSteps(half, 1);
    runSteps(whole, 800);
    ck_assert_double_eq_tol((double)exactFrames(half) / (double)exactFrames(whole), 0.48, 0.03);
    ck_assert_int_gt(cpxWorldGetFrame(half.world), 800);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(whole.history),
                     cpxHistoryGetFirstExactFrame(whole.history));
    EXPECT_OK(cpxHistorySetTolerance(half.history, 0, 0));
    ck_assert_int_eq(cpxHistoryGetFirstFrame(half.history),
                     cpxHistoryGetFirstExactFrame(half.history));
    rigFree(half);
    rigFree(whole);
}

TEST(theExactWindowFollowsItsSetting) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    addJuggledBalls(rig, 2);
    runSteps(rig, 700);
    ck_assert_int_eq(exactFrames(rig), 700);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 10));
    ck_assert(exactFrames(rig) == 10 && cpxHistoryGetFirstFrame(rig.history) == 1);
    rigFree(rig);
}

static void doNothing(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

TEST(whatRestsAddsNoBytes) {
    size_t growth[2];
    for (int isCrowded = 0; isCrowded < 2; isCrowded++) {
        const Rig rig = rigNew(4 * MEBIBYTE);
        cpSpaceSetSleepTimeThreshold(rig.space, 0.2);
        addJuggledBalls(rig, 10);
        for (int i = 0; isCrowded && i < 100; i++) {
            addCrate(rig, cpv(40 * i, -485));
            cpxWorldAddShape(rig.world,
                             cpSegmentShapeNew(cpSpaceGetStaticBody(rig.space),
                                               cpv(40 * i - 18, -500), cpv(40 * i + 18, -500), 0));
            cpxTimerAfter(rig.world, 1000, doNothing, NULL);
        }
        runSteps(rig, 60);
        const size_t before = cpxHistoryGetBytes(rig.history);
        runSteps(rig, 500);
        growth[isCrowded] = cpxHistoryGetBytes(rig.history) - before;
        rigFree(rig);
    }
    ck_assert_uint_gt(growth[0], OR_FLOATS(200000, 100000));
    ck_assert_uint_le(growth[1], growth[0] + 20000);
}

static void chain(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    cpxTimerAfter(world, 0.5, chain, data);
}

LOOP_TEST(aSteadyStepAllocatesNothing, 2) {
    const Rig rig = rigNew(run ? MEBIBYTE / 8 : 0);
    cpSpaceSetGravity(rig.space, cpvzero);
    for (int i = 0; i < 10; i++) {
        cpBodySetAngularVelocity(addBall(rig, cpv(19.95 * i, 0), 10), i % 2 ? 3 : -3);
    }
    cpSpaceAddDefaultCollisionHandler(rig.space);
    cpxConveyorSetSpeed(cpxConveyorNew(rig.world, cpv(0, -99), cpv(200, -99), 10), 50);
    cpxTimerAfter(rig.world, 0, chain, NULL);
    for (int i = 0; i < 8000; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert(!run || cpxHistoryGetFirstFrame(rig.history) > 2000);
    const long before = allocationCount();
    for (int i = 0; i < 4000; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_eq(allocationCount() - before, 0);
    rigFree(rig);
}

static void countReleases(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *count) {
    (void)world;
    *(int *)count += event == CPX_OBJECT_RELEASED && object.kind == CPX_OBJECT_BODY;
}

LOOP_TEST(destroyedObjectsCountAgainstTheBudget, 2) {
    enum { SPAWNS = 3000 };
    // A sleeper's record also holds its motion and its contacts.
    const size_t leastBytesACrate = run ? OR_FLOATS(3000, 2000) : 1000;
    const Rig rig = rigNew(MEBIBYTE / 4);
    int released = 0;
    addFloor(rig);
    if (run) cpSpaceSetSleepTimeThreshold(rig.space, DT / 2);
    cpxWorldSetObjectFunc(rig.world, countReleases, &released);
    for (int i = 0; i < SPAWNS; i++) {
        cpBody *crate = addCrate(rig, cpv(0, 14.95));
        runSteps(rig, 1);
        EXPECT(cpBodyIsSleeping(crate) == run, "it did not sleep as meant");
        EXPECT_OK(cpxWorldDestroyBody(rig.world, crate));
    }
    ck_assert_int_gt(SPAWNS - released, 20);
    ck_assert_int_lt(SPAWNS - released, MEBIBYTE / 4 / leastBytesACrate);
    rigFree(rig);
}

TEST(aBurstOfBodiesDoesNotCostTheCompactFrames) {
    const Rig rig = rigNew(MEBIBYTE);
    addJuggledBalls(rig, 4);
    runSteps(rig, 2000);
    for (int i = 0; i < 320; i++) addCrate(rig, cpv(-4980 + 31 * i, 14.95));
    runSteps(rig, 20);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(rig.history), 1);
    ck_assert_uint_le(cpxHistoryGetBytes(rig.history), MEBIBYTE);
    rigFree(rig);
}
