// The event calls from inside a step, and from the event function itself.
#include "../support/rig.h"

static void hearOnce(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                     size_t size, void *heard) {
    ck_assert(phase == CPX_EVENT_NEW && frame == cpxWorldGetFrame(world));
    ck_assert(size == 1 && *(const char *)event == 'b');
    ++*(int *)heard;
    EXPECT_REFUSAL(cpxWorldEmitEvent(world, "x", 1), CPX_ERROR_STATE, "no step is running");
    EXPECT_REFUSAL(cpxWorldStep(world), CPX_ERROR_STATE, "between steps");
    EXPECT_OK(cpxWorldSetEventFunc(world, NULL, NULL));
}

static void emit(cpxWorld *world, void *heard) {
    const int before = *(int *)heard;
    EXPECT_OK(cpxWorldEmitEvent(world, "a", 1));
    EXPECT_OK(cpxWorldSetEventFunc(world, hearOnce, heard));
    EXPECT_OK(cpxWorldEmitEvent(world, "b", 1));
    EXPECT_OK(cpxWorldEmitEvent(world, "c", 1));
    ck_assert_int_eq(*(int *)heard, before);
}

TEST(theFunctionMayBeSetInAStepAndRemoveItself) {
    const Rig rig = rigNew(MEBIBYTE);
    int heard = 0;
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, emit, &heard));
    runSteps(rig, 3);
    ck_assert_int_eq(heard, 3);
    rigFree(rig);
}
