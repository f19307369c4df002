#include "script.h"

#include "../support/rig.h"
#include "host.h"

enum { GESTURE_FRAMES = 25 };

typedef enum Gesture { DRAG, CLICK, SLASH, GESTURE_COUNT } Gesture;

typedef struct Pick {
    uint64_t *random;
    int seen;
    cpBody *body;
} Pick;

static void consider(cpShape *shape, void *data) {
    Pick *pick = data;
    cpBody *body = cpShapeGetBody(shape);
    if (cpBodyGetType(body) != CP_BODY_TYPE_KINEMATIC &&
        randomBelow(pick->random, ++pick->seen) == 0)
        pick->body = body;
}

/// The choice depends on the order of a query's callbacks.
static cpBody *pickBody(Script *script, cpSpace *space) {
    Pick pick = {&script->random, 0, NULL};
    cpSpaceBBQuery(space, cpBBNew(-1000, -300, 1000, 300), hostMouseFilter(), consider, &pick);
    return pick.body;
}

static void beginGesture(Script *script, cpxWorld *world, Gesture gesture) {
    cpBody *body = pickBody(script, cpxWorldGetSpace(world));
    const cpVect target = body ? cpBodyGetPosition(body) : cpvzero;
    const cpVect stroke = cpvmult(cpvforangle(randomBetween(&script->random, 0, 2 * CP_PI)), 250);
    script->from = gesture == SLASH ? cpvsub(target, stroke) : target;
    script->to = cpvadd(target, stroke);
    script->arrowKeys.x = (cpFloat)(randomBelow(&script->random, 3) - 1);
    script->arrowKeys.y = (cpFloat)(randomBelow(&script->random, 3) - 1);
    if (gesture != DRAG || !body || cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC) return;
    script->grip = cpPivotJointNew2(script->hand, body, cpvzero, cpvzero);
    cpConstraintSetMaxForce(script->grip, 1e5);
    cpConstraintSetMaxBias(script->grip, 200);
    EXPECT(cpxWorldAddConstraint(world, script->grip), "%s", cpxGetError());
}

void scriptAct(Script *script, cpxWorld *world) {
    const cpxFrame frame = cpxWorldGetFrame(world);
    const Gesture gesture = (Gesture)(frame / GESTURE_FRAMES % GESTURE_COUNT);
    const int age = (int)(frame % GESTURE_FRAMES);
    const bool held = age < GESTURE_FRAMES - 1;
    if (age == 0) beginGesture(script, world, gesture);
    if (!held && script->grip) {
        EXPECT_OK(cpxWorldDestroyConstraint(world, script->grip));
        script->grip = NULL;
    }
    const cpVect mouse = cpvlerp(script->from, script->to, (cpFloat)age / GESTURE_FRAMES);
    // No frame holds the hand, so all of its state is set anew for each step.
    cpBodySetPosition(script->hand, mouse);
    cpBodySetVelocity(script->hand, cpvsub(script->to, script->from));
    hostSetControls((Controls){mouse, script->arrowKeys, gesture != DRAG && held,
                               gesture == CLICK && age == 0});
}
