// For suites that are games compiled with dropin.h. Each test runs in a process of its own, and so
// finds the drop-in layer unstarted.
#ifndef TESTS_DROPIN_RIG_H
#define TESTS_DROPIN_RIG_H

#include <chipmunk_ext/dropin.h>

#include "../support/rig.h"

CPX_STATE static cpSpace *space;

static inline void startDropin(void) {
    EXPECT_OK(cpxDropinStart(DT, 16 * MEBIBYTE));
}

static inline void failOnWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    ck_abort_msg("%s", message);
}

static inline void makeSpace(void) {
    space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -GRAVITY));
}

/// Starts the layer and makes a space in which any warning fails the test.
static inline void startQuietGame(void) {
    startDropin();
    makeSpace();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), failOnWarning, NULL));
}

static inline void stepSpace(void) {
    cpSpaceStep(space, DT);
}

static inline void runTicks(void (*tick)(void), int count, double rewindSpeed) {
    for (int i = 0; i < count; i++) EXPECT_OK(cpxDropinTick(tick, rewindSpeed));
}

static inline cpxHistory *dropinHistory(void) {
    return cpxWorldGetHistory(cpxDropinGetWorld());
}

static inline cpxFrame dropinFrame(void) {
    return cpxWorldGetFrame(cpxDropinGetWorld());
}

#endif
