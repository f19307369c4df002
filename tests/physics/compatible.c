// cpxWorldNew against Chipmunks that it cannot use. The suite's copy of physics/compatible.c calls
// the stand-ins below (see rules.mk), which are Chipmunk's own functions until a test says not.
#include "../support/rig.h"

#include "../../chipmunk_ext/src/track/internal.h"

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

/// `version`, if not NULL, is what Chipmunk claims to be until it has been refused.
static void expectRefusal(const char *version, const char *cause) {
    const char *const real = cpVersionString;
    cpSpace *space = cpSpaceNew();
    if (version) cpVersionString = version;
    EXPECT_REFUSAL(cpxWorldNew(space, DT), NULL, cause);
    defect = NONE;
    cpVersionString = real;
    cpxWorld *world = cpxWorldNew(space, DT);
    EXPECT_OK(cpxWorldStep(world));
    cpxWorldFree(world);
    cpSpaceFree(space);
}

TEST(anotherMajorVersionIsRefused) {
    expectRefusal("6.2.2", "version is 6.2.2");
    expectRefusal("70.0.0", "version is 70.0.0");
    expectRefusal("7.0.1", "7.0.2 or later");
    expectRefusal("2.0.1", "Munk2D 2 is not supported");
}

TEST(floatAgainstDoubleIsRefused) {
    defect = OTHER_FLOATS;
    expectRefusal(NULL, "CP_USE_DOUBLES");
}

TEST(aFastMathBuildThatConfusesBodyTypesIsRefused) {
    defect = FAST_MATH;
    expectRefusal(NULL, "-ffast-math");
}

TEST(anotherStructLayoutIsRefused) {
    defect = OTHER_SHAPES;
    expectRefusal(NULL, "struct layout");
    defect = OTHER_ARBITERS;
    expectRefusal(NULL, "struct layout");
}

TEST(theLibraryReportsItsHeadersVersion) {
    ck_assert_int_eq(cpxGetVersion(), CPX_VERSION);
}
