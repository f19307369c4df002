// A seeded mix of the world's calls and Chipmunk's own, on awake, sleeping, static and shapeless
// bodies. Freed addresses come round again, and no removal may hide behind another edit.
#include "../support/rig.h"

enum { BODIES = 8, SHAPES = 10, JOINTS = 8, ROUNDS = 150 };

typedef struct Slot {
    cpxObject object; ///< Of no kind if the slot is empty.
    cpxFrame born;
    uint64_t id; ///< As of the last step.
} Slot;

typedef struct Game {
    Rig rig;
    Slot bodies[BODIES], shapes[SHAPES], joints[JOINTS]; ///< These rewind.
    uint64_t random;
    int restarts;
    bool hasLostOne; ///< A plain removal took something that a frame has.
} Game;

static void countRestart(cpxWorld *world, const char *message, void *game) {
    (void)world;
    ((Game *)game)->restarts += strstr(message, "cpSpaceRemove") != NULL;
}

static void freeObject(cpxObject object) {
    cpBodyFree(object.body);
    cpShapeFree(object.shape);
    cpConstraintFree(object.constraint);
}

static void freeIfReleased(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)data;
    if (event == CPX_OBJECT_RELEASED && object.isGameOwned) freeObject(object);
}

static bool isChosen(Game *game, int oneIn) {
    return randomBelow(&game->random, oneIn) == 0;
}

static cpBody *pickBody(Game *game) {
    cpBody *body = game->bodies[randomBelow(&game->random, BODIES)].object.body;
    return body ? body : cpSpaceGetStaticBody(game->rig.space);
}

static void fill(Game *game, Slot *slot, cpxObject object) {
    const Rig rig = game->rig;
    if (isChosen(game, 2)) {
        if (object.body) cpSpaceAddBody(rig.space, object.body);
        if (object.shape) cpSpaceAddShape(rig.space, object.shape);
        if (object.constraint) cpSpaceAddConstraint(rig.space, object.constraint);
    } else {
        ck_assert(!object.body || cpxWorldAddBody(rig.world, object.body));
        ck_assert(!object.shape || cpxWorldAddShape(rig.world, object.shape));
        ck_assert(!object.constraint || cpxWorldAddConstraint(rig.world, object.constraint));
    }
    *slot = (Slot){object, cpxWorldGetFrame(rig.world), 0};
}

static void addBody(Game *game, Slot *slot) {
    cpBody *body = isChosen(game, 3) ? cpBodyNewStatic() : cpBodyNew(1, 50);
    cpBodySetPosition(body, cpv(randomBetween(&game->random, -40, 40), 0));
    fill(game, slot, (cpxObject){CPX_OBJECT_BODY, .body = body});
}

static void addShape(Game *game, Slot *slot) {
    cpShape *shape = cpCircleShapeNew(pickBody(game), 5, cpvzero);
    fill(game, slot, (cpxObject){CPX_OBJECT_SHAPE, .shape = shape});
}

static void addJoint(Game *game, Slot *slot) {
    cpBody *a = pickBody(game), *b = pickBody(game);
    if (a == b || cpBodyGetType(a) != CP_BODY_TYPE_DYNAMIC) return;
    fill(game, slot, (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = cpSimpleMotorNew(a, b, 0)});
}

static void empty(Game *game, Slot *slot, bool mayBePlain) {
    const Rig rig = game->rig;
    const cpxObject object = slot->object;
    // What no frame has seen yet may or may not have been noticed, so it leaves properly.
    if (mayBePlain && isChosen(game, 2) && slot->born < cpxWorldGetFrame(rig.world)) {
        if (object.body) cpSpaceRemoveBody(rig.space, object.body);
        if (object.shape) cpSpaceRemoveShape(rig.space, object.shape);
        if (object.constraint) cpSpaceRemoveConstraint(rig.space, object.constraint);
        freeObject(object);
        game->hasLostOne = true;
    } else {
        if (object.body) EXPECT_OK(cpxWorldDestroyBody(rig.world, object.body));
        if (object.shape) EXPECT_OK(cpxWorldDestroyShape(rig.world, object.shape));
        if (object.constraint) EXPECT_OK(cpxWorldDestroyConstraint(rig.world, object.constraint));
    }
    *slot = (Slot){0};
}

static void removeBody(Game *game, Slot *slot, bool mayBePlain) {
    const cpBody *body = slot->object.body;
    for (int i = 0; i < JOINTS; i++) {
        const cpConstraint *joint = game->joints[i].object.constraint;
        if (joint && (cpConstraintGetBodyA(joint) == body || cpConstraintGetBodyB(joint) == body))
            empty(game, &game->joints[i], mayBePlain);
    }
    for (int i = 0; i < SHAPES; i++) {
        const cpShape *shape = game->shapes[i].object.shape;
        if (shape && cpShapeGetBody(shape) == body) empty(game, &game->shapes[i], mayBePlain);
    }
    empty(game, slot, mayBePlain);
}

static void noteShape(cpBody *body, cpShape *shape, void *found) {
    (void)body, (void)shape;
    *(bool *)found = true;
}

static void noteJoint(cpBody *body, cpConstraint *joint, void *found) {
    (void)body, (void)joint;
    *(bool *)found = true;
}

/// Moves a body between the space's lists, or otherwise changes how it is watched.
static void disturb(Game *game) {
    cpBody *body = pickBody(game), *other = pickBody(game);
    bool hasShape = false, hasJoint = false;
    cpBodyEachShape(body, noteShape, &hasShape);
    cpBodyEachConstraint(body, noteJoint, &hasJoint);
    const bool isStatic = cpBodyGetType(body) == CP_BODY_TYPE_STATIC;
    if (isStatic && isChosen(game, 2)) EXPECT_OK(cpxWorldSealBody(game->rig.world, body));
    if (body == cpSpaceGetStaticBody(game->rig.space)) return;
    cpBodyActivate(body);
    if (!isStatic && !hasShape && !hasJoint) {
        cpBodySleepWithGroup(body, cpBodyIsSleeping(other) ? other : NULL);
    } else if (!hasJoint && isChosen(game, 2)) {
        if (isStatic) cpBodyActivateStatic(body, NULL);
        cpBodySetType(body, isStatic ? CP_BODY_TYPE_DYNAMIC : CP_BODY_TYPE_STATIC);
        if (isStatic) cpBodySetMass(body, 1);
        if (isStatic) cpBodySetMoment(body, 50);
    }
}

/// Empties a slot, fills it, or does both, so that the newcomer may get the same address.
static void edit(Game *game, bool mayBePlain) {
    if (isChosen(game, 3)) disturb(game);
    const int kind = randomBelow(&game->random, 3);
    Slot *slot = kind == 0   ? &game->bodies[randomBelow(&game->random, BODIES)]
                 : kind == 1 ? &game->shapes[randomBelow(&game->random, SHAPES)]
                             : &game->joints[randomBelow(&game->random, JOINTS)];
    if (slot->object.kind != CPX_OBJECT_NONE) {
        (kind == 0 ? removeBody : empty)(game, slot, mayBePlain);
        if (isChosen(game, 4)) return;
    }
    (kind == 0 ? addBody : kind == 1 ? addShape : addJoint)(game, slot);
}

static void expectLastingIds(const Game *game, Slot *slots, int count) {
    for (Slot *slot = slots; slot < slots + count; slot++) {
        if (slot->object.kind == CPX_OBJECT_NONE) continue;
        const uint64_t id = cpxWorldGetObjectId(game->rig.world, slot->object);
        EXPECT(id && (!slot->id || id == slot->id), "an object that stayed has another id");
        slot->id = id;
    }
}

/// It comes back, or plays on from there.
static void visitThePast(Game *game) {
    const Rig rig = game->rig;
    const cpxFrame present = cpxWorldGetFrame(rig.world);
    const cpxFrame past = present - randomBelow(&game->random, 30);
    const cpxFrame first = cpxHistoryGetFirstFrame(rig.history);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxHistorySeek(rig.history, past > first ? past : first));
    if (isChosen(game, 2)) return;
    EXPECT_OK(cpxHistorySeek(rig.history, present));
    EXPECT(cpxWorldGetHash(rig.world) == hash, "frame %d changed", (int)present);
}

LOOP_TEST(theHistoryRestartsJustWhenSomethingLeftBehindItsBack, 60) {
    Game game = {rigNew(4 * MEBIBYTE), .random = (uint64_t)run};
    const Rig rig = game.rig;
    cpSpaceSetGravity(rig.space, cpvzero);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.05);
    cpSpaceSetIdleSpeedThreshold(rig.space, 1000);
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countRestart, &game));
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, freeIfReleased, NULL));
    EXPECT_OK(cpxWorldAddState(rig.world, game.bodies, sizeof game.bodies));
    EXPECT_OK(cpxWorldAddState(rig.world, game.shapes, sizeof game.shapes));
    EXPECT_OK(cpxWorldAddState(rig.world, game.joints, sizeof game.joints));
    // Something must move for a replay to show anything.
    cpBodySetAngularVelocity(cpxWorldAddBody(rig.world, cpBodyNewKinematic()), 1);
    for (int round = 0; round < ROUNDS; round++) {
        const bool mayBePlain = isChosen(&game, 2);
        game.restarts = game.hasLostOne = 0;
        for (int edits = 1 + randomBelow(&game.random, 4); edits; edits--) edit(&game, mayBePlain);
        if (isChosen(&game, 10)) cpSpaceStep(rig.space, DT);
        runSteps(rig, 1);
        EXPECT(game.restarts == game.hasLostOne, "%d restarts in round %d", game.restarts, round);
        expectLastingIds(&game, game.bodies, BODIES);
        expectLastingIds(&game, game.shapes, SHAPES);
        expectLastingIds(&game, game.joints, JOINTS);
        expectExactReplay(rig, 1 + randomBelow(&game.random, 8));
        if (isChosen(&game, 3)) visitThePast(&game);
    }
    for (int i = 0; i < BODIES; i++) {
        if (game.bodies[i].object.body) removeBody(&game, &game.bodies[i], false);
    }
    for (int i = 0; i < SHAPES; i++) empty(&game, &game.shapes[i], false);
    rigFree(rig);
}

LOOP_TEST(aNewBodyInTheVeryPlaceOfAnOldOneIsNewJustOnce, 2) {
    Game game = {rigNew(MEBIBYTE), .random = 0};
    const Rig rig = game.rig;
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countRestart, &game));
    cpBody *post = cpSpaceAddBody(rig.space, cpBodyNewStatic()), *ball = addBall(rig, cpvzero, 5);
    ck_assert(cpxWorldAddBody(rig.world, cpBodyNewStatic()));
    cpBody *last = cpSpaceAddBody(rig.space, cpBodyNewStatic());
    runSteps(rig, 2);
    cpSpaceRemoveBody(rig.space, post);
    cpBodySetType(post, CP_BODY_TYPE_DYNAMIC); // As cpBodyInit expects.
    cpBodySetType(cpBodyInit(post, 0, 0), CP_BODY_TYPE_STATIC);
    cpSpaceAddBody(rig.space, post);
    cpSpaceRemoveBody(rig.space, last); // The newcomer moves up into the old one's slot.
    cpBodyFree(last);
    if (run) ck_assert(cpxWorldAddConstraint(rig.world, cpSimpleMotorNew(post, ball, 0)));
    runSteps(rig, 1);
    const cpxObject object = {CPX_OBJECT_BODY, .body = post};
    const uint64_t id = cpxWorldGetObjectId(rig.world, object);
    addBall(rig, cpv(50, 0), 5);
    runSteps(rig, 2);
    ck_assert_int_eq(game.restarts, 1);
    ck_assert_uint_eq(cpxWorldGetObjectId(rig.world, object), id);
    rigFree(rig);
    cpBodyFree(post);
}
