// Chipmunk's 23 demos, compiled unedited with dropin.h, one after another as the levels of a game.
#include <chipmunk_ext/dropin.h>

#include "../corpus/port.h"
#include "../corpus/script.h"
#include "../support/reading.h"
#include "../support/rig.h"

enum { DEMO_COUNT = 23, FRAMES = 150, MOST_FRAMES = 600 };

static Scene scene, nextScene;
CPX_STATE static cpSpace *space;
CPX_STATE static Script script;

// As the demos' own application ends a scene.

static void freeShape(cpSpace *where, void *shape, void *data) {
    (void)data;
    cpSpaceRemoveShape(where, shape);
    cpShapeFree(shape);
}

static void freeConstraint(cpSpace *where, void *constraint, void *data) {
    (void)data;
    cpSpaceRemoveConstraint(where, constraint);
    cpConstraintFree(constraint);
}

static void freeBody(cpSpace *where, void *body, void *data) {
    (void)data;
    cpSpaceRemoveBody(where, body);
    cpBodyFree(body);
}

static void postShape(cpShape *shape, void *where) {
    cpSpaceAddPostStepCallback(where, freeShape, shape, NULL);
}

static void postConstraint(cpConstraint *constraint, void *where) {
    cpSpaceAddPostStepCallback(where, freeConstraint, constraint, NULL);
}

static void postBody(cpBody *body, void *where) {
    cpSpaceAddPostStepCallback(where, freeBody, body, NULL);
}

void portClose(cpSpace *space) {
    cpSpaceEachShape(space, postShape, space);
    cpSpaceEachConstraint(space, postConstraint, space);
    cpSpaceEachBody(space, postBody, space);
}

static void changeScene(void) {
    if (space) scene.destroy(space);
    cpBodyFree(script.hand);
    scene = nextScene;
    space = scene.init ? scene.init() : NULL;
    script = (Script){.random = 7, .hand = space ? cpBodyNewKinematic() : NULL};
}

static void tick(void) {
    cpxWorld *world = cpxDropinGetWorld();
    if (cpxWorldGetFrame(world) < scene.openingFrames)
        hostSetControls((Controls){.mouse = scene.opening});
    else
        scriptAct(&script, world);
    scene.update(space, scene.dt);
}

static void failOnWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    ck_abort_msg("%s: %s", scene.name, message);
}

static void expectFrame(const Reading *expected, const char *when) {
    cpxWorld *world = cpxDropinGetWorld();
    const Reading reading = readWorld(world, false);
    const char *difference = readingDifference(&reading, &expected[cpxWorldGetFrame(world)]);
    EXPECT(!difference, "%s: frame %d differs %s, in %s", scene.name, (int)cpxWorldGetFrame(world),
           when, difference);
}

static void playRewindAndVerify(void) {
    static Reading expected[MOST_FRAMES];
    const int length = scene.openingFrames + FRAMES;
    cpxWorld *world = cpxDropinGetWorld();
    EXPECT_OK(cpxWorldSetWarningFunc(world, failOnWarning, NULL));
    for (int frame = 1; frame <= length; frame++) {
        EXPECT_OK(cpxDropinTick(tick, 0));
        expected[frame] = readWorld(world, false);
    }
    EXPECT(readingDifference(&expected[1], &expected[length]), "%s stood still", scene.name);
    EXPECT(cpxHistoryVerifyMemory(cpxWorldGetHistory(world), FRAMES - 1, NULL) == CPX_OK, "%s: %s",
           scene.name, cpxGetError());
    while (cpxWorldGetFrame(world) > 1) {
        EXPECT_OK(cpxDropinTick(tick, 7));
        expectFrame(expected, "when rewound");
    }
    while (cpxWorldGetFrame(world) < length) {
        EXPECT_OK(cpxDropinTick(tick, 0));
        expectFrame(expected, "when played again");
    }
}

TEST(everyDemoRewindsAndVerifies) {
    EXPECT_OK(cpxDropinStart(DT, 2048 * MEBIBYTE));
    for (int index = 0; index <= DEMO_COUNT; index++) {
        nextScene = index < DEMO_COUNT ? hostScene(index) : (Scene){0};
        EXPECT_OK(cpxDropinTick(changeScene, 0));
        if (space) playRewindAndVerify();
    }
    ck_assert(!cpxDropinGetWorld());
}
