// The event calls, given what they must refuse.
#include "../support/allocator.h"
#include "../support/rig.h"

static void emitExtremes(cpxWorld *world, void *data) {
    static const uint8_t largest[65536];
    (void)data;
    EXPECT_REFUSAL(cpxWorldEmitEvent(world, NULL, 1), CPX_ERROR_ARGUMENT, "event is NULL");
    EXPECT_REFUSAL(cpxWorldEmitEvent(world, largest, SIZE_MAX), CPX_ERROR_RANGE, "at most 65536");
    EXPECT_OK(cpxWorldEmitEvent(world, NULL, 0));
    failAllocations(0, 1);
    EXPECT_REFUSAL(cpxWorldEmitEvent(world, largest, 5000), CPX_ERROR_MEMORY, "memory");
    EXPECT_OK(cpxWorldEmitEvent(world, largest, sizeof largest));
}

static void weigh(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                  size_t size, void *total) {
    (void)world, (void)phase, (void)frame, (void)event;
    *(size_t *)total += size + 1;
}

TEST(badEventsAreRefusedAndTheRestHeard) {
    const Rig rig = rigNew(0);
    size_t total = 0;
    EXPECT_REFUSAL(cpxWorldSetEventFunc(NULL, weigh, NULL), CPX_ERROR_ARGUMENT, "world is NULL");
    EXPECT_REFUSAL(cpxWorldEmitEvent(NULL, "a", 1), CPX_ERROR_ARGUMENT, "cpxWorldEmitEvent");
    EXPECT_REFUSAL(cpxWorldEmitEvent(rig.world, "a", 1), CPX_ERROR_STATE, "no step is running");
    failAllocations(0, 1);
    EXPECT_REFUSAL(cpxWorldSetEventFunc(rig.world, weigh, &total), CPX_ERROR_MEMORY, "memory");
    EXPECT_OK(cpxWorldSetEventFunc(rig.world, weigh, &total));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, emitExtremes, NULL));
    runSteps(rig, 1);
    ck_assert_uint_eq(total, 65536 + 2);
    rigFree(rig);
}
