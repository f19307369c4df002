// A ported game's warning function, which uses the same redirected calls as the rest of it.
#include "dropin_rig.h"

static int warnings;

static void logCopy(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    EXPECT(++warnings == 1, "a second warning came: %s", message);
    char *copy = malloc(strlen(message) + 1);
    EXPECT(copy, "%s", cpxGetError());
    memcpy(copy, message, strlen(message) + 1);
    EXPECT(strstr(copy, "object function"), "%s", copy);
    free(copy);
}

static void allocateOnRelease(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)event, (void)object, (void)data;
    free(malloc(16));
}

TEST(itMayAllocateWhileItHearsOfTheObjectFunction) {
    startDropin();
    makeSpace();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), logCopy, NULL));
    EXPECT_OK(cpxWorldSetObjectFunc(cpxDropinGetWorld(), allocateOnRelease, NULL));
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, 1));
    cpSpaceRemoveBody(space, body);
    cpBodyFree(body);
    runTicks(stepSpace, 1, 0);
    ck_assert_int_eq(warnings, 1);
}

static void hearAndErr(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    EXPECT(++warnings < 10, "it hears of its own mistakes: %s", message);
    EXPECT_REFUSAL(cpxDropinTick(NULL, 0), CPX_ERROR_ARGUMENT, "tick is NULL");
    EXPECT(strstr(message, "variable"), "the message became \"%s\"", message);
}

LOOP_TEST(itIsNotCalledInsideItselfWithAWorldOrBetweenLevels, 2) {
    startDropin();
    makeSpace();
    EXPECT_OK(cpxWorldSetWarningFunc(cpxDropinGetWorld(), hearAndErr, NULL));
    if (run) cpSpaceFree(space);
    for (int count = 1; count <= 2; count++) {
        EXPECT_REFUSAL(cpxDropinAddInput(NULL, 1), CPX_ERROR_ARGUMENT, "variable");
        ck_assert_int_eq(warnings, count);
    }
}
