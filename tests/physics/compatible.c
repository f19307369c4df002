// cpxWorldNew against Chipmunks that it cannot use. The suite's copy of physics/compatible.c calls
// the stand-ins below (see rules.mk), which are Chipmunk's own functions until a test says not.
#include "../support/rig.h"

#include "../../chipmunk_ext/src/watch/internal.h"

typedef enum Defect { NONE, OTHER_FLOATS, FAST_MATH, OTHER_SHAPES, OTHER_ARBITERS } Defect;
static Defect defect;

cpFloat fakeMomentForBox(cpFloat mass, cpFloat width, cpFloat height) {
    return defect == OTHER_FLOATS ? 0 : cpMomentForBox(mass, width, height);
}

cpBodyType fakeBodyGetType(cpBody *body) {
    return defect == FAST_MATH ? CP_BODY_TYPE_DYNAMIC : cpBodyGetType(body);
}

/// With another layout, what Chipmunk writes does not show where the headers say.
void fakeShapeSetCollisionType(cpShape *shape, cpCollisionType type) {
    if (defect != OTHER_SHAPES) cpShapeSetCollisionType(shape, type);
}

static void moveStamp(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body, (void)data;
    arbiter->stamp = 0;
}

void fakeSpaceStep(cpSpace *space, cpFloat dt) {
    cpSpaceStep(space, dt);
    if (defect == OTHER_ARBITERS) cpBodyEachArbiter(cpSpaceGetStaticBody(space), moveStamp, NULL);
}

static void expectRefusal(const char *cause) {
    cpSpace *space = cpSpaceNew();
    EXPECT_REFUSAL(cpxWorldNew(space, DT), NULL, cause);
    defect = NONE;
    cpVersionString = "7.0.3";
    cpxWorld *world = cpxWorldNew(space, DT);
    EXPECT_OK(cpxWorldStep(world));
    cpxWorldFree(world);
    cpSpaceFree(space);
}

TEST(anotherMajorVersionIsRefused) {
    cpVersionString = "6.2.2";
    expectRefusal("version is 6.2.2");
    cpVersionString = "70.0.0";
    expectRefusal("version is 70.0.0");
}

TEST(floatAgainstDoubleIsRefused) {
    defect = OTHER_FLOATS;
    expectRefusal("CP_USE_DOUBLES");
}

TEST(aFastMathBuildThatConfusesBodyTypesIsRefused) {
    defect = FAST_MATH;
    expectRefusal("-ffast-math");
}

TEST(anotherStructLayoutIsRefused) {
    defect = OTHER_SHAPES;
    expectRefusal("struct layout");
    defect = OTHER_ARBITERS;
    expectRefusal("struct layout");
}

TEST(theLibraryReportsItsHeadersVersion) {
    ck_assert_int_eq(cpxGetVersion(), CPX_VERSION);
}
