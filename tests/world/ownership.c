// Each row of the ownership table, with its events.
#include "../support/rig.h"

typedef struct Events {
    int counts[3];
    int memory, memoryWhenTold;
    const void *watched;
} Events;

static void countEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Events *events = data;
    const void *watched = events->watched;
    if (watched && object.body != watched && object.shape != watched &&
        object.constraint != watched)
        return;
    events->counts[event]++;
    events->memoryWhenTold = events->memory;
}

static Rig newWatchedRig(Events *events, size_t budget) {
    const Rig rig = rigNew(budget);
    cpxWorldSetObjectFunc(rig.world, countEvent, events);
    cpxWorldAddState(rig.world, &events->memory, sizeof events->memory);
    if (budget) cpxHistorySetTolerance(rig.history, 0, 0);
    if (budget) cpxHistorySetExactFrames(rig.history, 20);
    return rig;
}

#define EXPECT_EVENTS(events, left, returned, released)                                 \
    EXPECT((events).counts[0] == (left) && (events).counts[1] == (returned) &&          \
               (events).counts[2] == (released),                                        \
           "left %d, returned %d, released %d", (events).counts[0], (events).counts[1], \
           (events).counts[2])

LOOP_TEST(anAddIsUndoneAndRedone, 2) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, MEBIBYTE);
    runSteps(rig, 5);
    cpBody *body = run ? cpSpaceAddBody(rig.space, cpBodyNew(1, 1))
                       : cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
    events.memory = 9;
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    ck_assert(!cpBodyGetSpace(body) && events.memoryWhenTold == 0);
    EXPECT_EVENTS(events, 1, 0, 0);
    EXPECT_OK(cpxHistorySeek(rig.history, 6));
    ck_assert(cpBodyGetSpace(body) && events.memoryWhenTold == 9);
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    EXPECT_EVENTS(events, 2, 1, 0);
    runSteps(rig, 1);
    EXPECT_EVENTS(events, 2, 1, 1);
    if (run) cpBodyFree(body);
    rigFree(rig);
    EXPECT_EVENTS(events, 2, 1, 1);
}

TEST(aDestroyedBodyReturnsWithItsAttachments) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, MEBIBYTE);
    cpBody *body = addCrate(rig, cpvzero);
    cpShape *shape = shapeOf(body);
    cpConstraint *pin = cpSpaceAddConstraint(
        rig.space, cpPinJointNew(body, cpSpaceGetStaticBody(rig.space), cpvzero, cpv(50, 0)));
    cpBodySetUserData(body, &events);
    runSteps(rig, 5);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, body));
    ck_assert(!cpBodyGetSpace(body) && !cpShapeGetSpace(shape) && !cpConstraintGetSpace(pin));
    EXPECT_REFUSAL(cpxWorldDestroyBody(rig.world, body), CPX_ERROR_STATE, "destroyed already");
    EXPECT_REFUSAL(cpxWorldAddShape(rig.world, shape), NULL, "destroyed already");
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 4));
    EXPECT_EVENTS(events, 0, 3, 0);
    ck_assert(shapeOf(body) == shape && cpConstraintGetSpace(pin) &&
              cpBodyGetUserData(body) == &events);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    EXPECT_REFUSAL(cpxWorldDestroyBody(rig.world, body), CPX_ERROR_STATE, "drop the pointer");
    runSteps(rig, 14);
    EXPECT_EVENTS(events, 3, 3, 0);
    runSteps(rig, 1);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(rig.history), 6);
    EXPECT_EVENTS(events, 3, 3, 3);
    rigFree(rig);
}

TEST(withNoHistoryReleaseWaitsForTheStepsEnd) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, 0);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, addCrate(rig, cpvzero)));
    EXPECT_EVENTS(events, 0, 0, 0);
    runSteps(rig, 1);
    EXPECT_EVENTS(events, 0, 0, 2);
    rigFree(rig);
}

TEST(aPooledBodyRewindsWhileItIsOut) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, MEBIBYTE);
    cpBody *body = addCrate(rig, cpvzero);
    cpShape *shape = shapeOf(body);
    runSteps(rig, 2);
    EXPECT_OK(cpxWorldRemoveBody(rig.world, body));
    EXPECT_REFUSAL(cpxWorldRemoveBody(rig.world, body), CPX_ERROR_STATE, "not in the space");
    EXPECT_REFUSAL(cpxWorldAddShape(rig.world, shape), NULL, "add the body first");
    cpBodySetAngle(body, 1);
    runSteps(rig, 48);
    cpBodySetAngle(body, 2);
    ck_assert(cpxWorldAddBody(rig.world, body) && cpxWorldAddShape(rig.world, shape));
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 45));
    ck_assert(!cpBodyGetSpace(body) && cpBodyGetAngle(body) == 1);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, body));
    runSteps(rig, 25);
    EXPECT_EVENTS(events, 2, 0, 2);
    rigFree(rig);
}

TEST(aRemovedObjectOfTheGamesIsHandedBack) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, MEBIBYTE);
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    runSteps(rig, 5);
    EXPECT_OK(cpxWorldRemoveBody(rig.world, body));
    runSteps(rig, 19);
    EXPECT_EVENTS(events, 0, 0, 0);
    runSteps(rig, 1);
    EXPECT_EVENTS(events, 0, 0, 1);
    cpBodyFree(body);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    runSteps(rig, 30);
    rigFree(rig);
    EXPECT_EVENTS(events, 0, 0, 1);
}

/// Takes an object out directly and makes a new one in its memory, as free and malloc may.
static void replaceInPlace(Rig rig, int kind, cpBody *bare, cpShape *shape, cpConstraint *joint) {
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    if (kind == 0) {
        cpSpaceRemoveBody(rig.space, bare);
        cpSpaceAddBody(rig.space, cpBodyInit(bare, 1, 1));
    } else if (kind == 1) {
        cpSpaceRemoveShape(rig.space, shape);
        cpSpaceAddShape(rig.space,
                        (cpShape *)cpCircleShapeInit((cpCircleShape *)shape, ground, 5, cpvzero));
    } else {
        cpBody *other = cpConstraintGetBodyA(joint);
        cpSpaceRemoveConstraint(rig.space, joint);
        // Every constraint is longer than this, which covers the padding that Init leaves alone.
        memset(joint, 0, 96);
        cpSpaceAddConstraint(rig.space, (cpConstraint *)cpPinJointInit((cpPinJoint *)joint, other,
                                                                       ground, cpvzero, cpvzero));
    }
}

LOOP_TEST(aNewObjectAtAnOldAddressIsNotMistakenForIt, 6) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, MEBIBYTE);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    cpSpaceSetGravity(rig.space, cpvzero);
    if (run >= 3) cpSpaceSetSleepTimeThreshold(rig.space, 0.05);
    cpConstraint *joint = cpxWorldAddConstraint(
        rig.world, cpPinJointNew(addCrate(rig, cpv(90, 0)), ground, cpvzero, cpvzero));
    cpShape *shape = cpxWorldAddShape(rig.world, cpCircleShapeNew(ground, 5, cpvzero));
    cpBody *bare = cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
    events.watched = run % 3 == 0 ? (void *)bare : run % 3 == 1 ? (void *)shape : joint;
    runSteps(rig, 10);
    ck_assert_int_eq(cpBodyIsSleeping(bare), run >= 3);
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    replaceInPlace(rig, run % 3, bare, shape, joint);
    runSteps(rig, 2);
    EXPECT_REFUSAL(cpxHistorySeek(rig.history, 5), CPX_ERROR_RANGE, "cpSpaceRemove");
    EXPECT_REFUSAL(cpxSnapshotRestore(snapshot), CPX_ERROR_STATE, "lapsed");
    EXPECT_OK(cpxHistorySeek(rig.history, 11));
    rigFree(rig);
    if (run % 3 == 0) cpBodyFree(bare);
    if (run % 3 == 1) cpShapeFree(shape);
    if (run % 3 == 2) cpConstraintFree(joint);
    EXPECT_EVENTS(events, 0, 0, run % 3 == 2);
}

LOOP_TEST(aDirectRemovalIsNeverReadAgain, 4) {
    const Rig rig = rigNew(run & 1 ? MEBIBYTE : 0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    cpBody *kept = addCrate(rig, cpv(0, 15)), *body = addCrate(rig, cpv(50, 15));
    cpShape *shape = shapeOf(body);
    cpConstraint *pin =
        cpxWorldAddConstraint(rig.world, cpPinJointNew(kept, body, cpvzero, cpvzero));
    runSteps(rig, 40);
    ck_assert(cpBodyIsSleeping(body));
    cpSpaceRemoveConstraint(rig.space, pin);
    cpConstraintFree(pin);
    if (run & 2) runSteps(rig, 1);
    if (run == 3) ck_assert_int_eq(cpxHistoryGetFirstFrame(rig.history), 41);
    cpSpaceRemoveShape(rig.space, shape);
    cpSpaceRemoveBody(rig.space, body);
    cpShapeFree(shape);
    cpBodyFree(body);
    if (run & 1) {
        EXPECT_REFUSAL(cpxHistorySeek(rig.history, cpxWorldGetFrame(rig.world)), CPX_ERROR_RANGE,
                       "cpSpaceRemove");
        cpBodySetVelocity(kept, cpv(0, 90));
        expectExactReplay(rig, 30);
    }
    rigFree(rig);
}

TEST(destroyAcceptsWhatLeftSinceTheLastRecordedFrame) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *body = addCrate(rig, cpvzero);
    cpShape *shape = shapeOf(body);
    runSteps(rig, 5);
    cpxHistorySetRecording(rig.history, cpFalse);
    cpSpaceRemoveShape(rig.space, shape);
    cpSpaceRemoveBody(rig.space, body);
    runSteps(rig, 3);
    EXPECT_OK(cpxWorldDestroyShape(rig.world, shape));
    EXPECT_OK(cpxWorldDestroyBody(rig.world, body));
    EXPECT_OK(cpxHistoryRecord(rig.history));
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    ck_assert(cpBodyGetSpace(body) && shapeOf(body) == shape);
    rigFree(rig);
}

static void removeAndAddAgain(cpShape *shape, void *world) {
    cpBody *body = cpShapeGetBody(shape);
    EXPECT_OK(cpxWorldRemoveBody(world, body));
    ck_assert(cpxWorldAddBody(world, body) && cpxWorldAddShape(world, shape));
    EXPECT_OK(cpxWorldDestroyShape(world, shape));
    ck_assert_int_eq(cpxWorldDestroyShape(world, shape), CPX_ERROR_STATE);
}

TEST(callsInAQueryWaitAndKeepTheirOrder) {
    const Rig rig = rigNew(0);
    cpBody *body = addCrate(rig, cpvzero);
    cpSpaceBBQuery(rig.space, cpBBNew(-1, -1, 1, 1), CP_SHAPE_FILTER_ALL, removeAndAddAgain,
                   rig.world);
    ck_assert(shapeOf(body));
    runSteps(rig, 1);
    ck_assert(cpBodyGetSpace(body) && !shapeOf(body));
    rigFree(rig);
}

static void countJoint(cpBody *body, cpConstraint *joint, void *count) {
    (void)body, (void)joint;
    ++*(int *)count;
}

static int jointCount(cpBody *body) {
    int count = 0;
    cpBodyEachConstraint(body, countJoint, &count);
    return count;
}

LOOP_TEST(aMouseBodyRewindsWithItsJoint, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *crate = addCrate(rig, cpvzero), *mouse = cpBodyNewKinematic();
    runSteps(rig, 5);
    cpConstraint *grip = cpxWorldAddConstraint(rig.world, cpPivotJointNew(mouse, crate, cpvzero));
    runSteps(rig, 5);
    cpBodySetPosition(mouse, cpv(7, 0));
    EXPECT_OK(run ? cpxWorldDestroyBody(rig.world, mouse)
                  : cpxWorldDestroyConstraint(rig.world, grip));
    runSteps(rig, 5);
    for (cpxFrame frame = 15; frame > 0; frame--) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        ck_assert_int_eq(jointCount(mouse), frame > 5 && frame <= 10);
        ck_assert(!cpBodyGetSpace(mouse) && cpBodyGetPosition(mouse).x == (frame > 10 ? 7 : 0));
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    runSteps(rig, 3);
    rigFree(rig);
    if (!run) cpBodyFree(mouse);
}

TEST(aStaticBodyNeedNotBeAddedToCarryShapes) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ledge = cpBodyNewStatic(), *crate = addCrate(rig, cpv(0, 40));
    runSteps(rig, 1);
    cpShape *top =
        cpxWorldAddShape(rig.world, cpSegmentShapeNew(ledge, cpv(-50, 0), cpv(50, 0), 0));
    expectExactReplay(rig, 60);
    ck_assert_double_eq_tol(cpBodyGetPosition(crate).y, 15, 0.2);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert(!cpBodyGetSpace(ledge) && shapeOf(ledge) == top);
    rigFree(rig);
    ck_assert(!shapeOf(ledge));
    cpBodyFree(ledge);
}

TEST(anotherWorldsObjectsAreRefused) {
    const Rig rig = rigNew(0), other = rigNew(0);
    cpBody *body = addCrate(other, cpvzero);
    cpShape *shape = shapeOf(body);
    for (int isOut = 0; isOut < 2; isOut++) {
        EXPECT_REFUSAL(cpxWorldAddBody(rig.world, body), NULL, "another");
        EXPECT_REFUSAL(cpxWorldDestroyBody(rig.world, body), CPX_ERROR_ARGUMENT, "another");
        EXPECT_REFUSAL(cpxWorldDestroyShape(rig.world, shape), CPX_ERROR_ARGUMENT, "another");
        if (!isOut) EXPECT_OK(cpxWorldRemoveBody(other.world, body));
    }
    rigFree(rig);
    rigFree(other);
}

TEST(freeingTheWorldTakesOutWhatWasAttachedToItsOwn) {
    Events events = {0};
    const Rig rig = newWatchedRig(&events, MEBIBYTE);
    cpBody *owned = addCrate(rig, cpvzero), *games = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpShape *extra = cpSpaceAddShape(rig.space, cpCircleShapeNew(owned, 3, cpvzero));
    cpConstraint *pin =
        cpSpaceAddConstraint(rig.space, cpPinJointNew(owned, games, cpvzero, cpv(9, 0)));
    runSteps(rig, 3);
    cpxWorldFree(rig.world);
    EXPECT_EVENTS(events, 0, 0, 4);
    ck_assert(!cpShapeGetSpace(extra) && !cpConstraintGetSpace(pin) && jointCount(games) == 0);
    const cpFloat height = cpBodyGetPosition(games).y;
    cpSpaceStep(rig.space, DT);
    ck_assert_double_lt(cpBodyGetPosition(games).y, height);
    cpSpaceFree(rig.space);
    cpShapeFree(extra);
    cpConstraintFree(pin);
    cpBodyFree(games);
}

TEST(aStaticBodyThatWasNeverAddedRewindsWithItsShapes) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *door = cpBodyNewStatic();
    const cpShape *panel = cpxWorldAddShape(rig.world, cpBoxShapeNew(door, 100, 10, 0));
    runSteps(rig, 5);
    cpBodySetPosition(door, cpv(500, 0));
    cpSpaceReindexShapesForBody(rig.space, door);
    runSteps(rig, 5);
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(cpxHistorySeek(rig.history, 5 + i));
        ck_assert_double_eq(cpBodyGetPosition(door).x, 500 * i);
        ck_assert_ptr_eq(
            cpSpacePointQueryNearest(rig.space, cpv(500 * i, 0), 0, CP_SHAPE_FILTER_ALL, NULL),
            panel);
    }
    EXPECT_OK(cpxWorldDestroyBody(rig.world, door));
    rigFree(rig);
}

TEST(aShapeInRecycledMemoryIsNotTakenForAnotherWorlds) {
    const Rig rig = rigNew(0);
    enum { ROOM = 512 };
    for (int i = 0; i < 10; i++) {
        cpShape *shape =
            (cpShape *)cpCircleShapeInit(malloc(ROOM), cpSpaceGetStaticBody(rig.space), 5, cpvzero);
        EXPECT(cpxWorldAddShape(rig.world, shape), "%s", cpxGetError());
        EXPECT_OK(cpxWorldDestroyShape(rig.world, shape));
        runSteps(rig, 1);
    }
    rigFree(rig);
}

static void freeWhatIsTheGames(cpxWorld *world, cpxObjectEvent event, cpxObject object,
                               void *order) {
    (void)world;
    if (event != CPX_OBJECT_RELEASED) return;
    ((char *)order)[strlen(order)] = (object.isGameOwned ? "-BSC" : "-bsc")[object.kind];
    if (!object.isGameOwned) return;
    cpBodyFree(object.body);
    cpConstraintFree(object.constraint);
}

TEST(releasedSaysWhoFreesAndKeepsBodiesForLast) {
    const Rig rig = rigNew(0);
    char order[16] = "";
    cpxWorldSetObjectFunc(rig.world, freeWhatIsTheGames, order);
    cpBody *ground = cpSpaceGetStaticBody(rig.space), *doomed = addCrate(rig, cpvzero);
    cpBody *pooled = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpxWorldAddShape(rig.world, cpCircleShapeNew(pooled, 5, cpvzero));
    cpSpaceAddConstraint(rig.space, cpPinJointNew(ground, doomed, cpv(9, 0), cpvzero));
    cpSpaceAddConstraint(rig.space, cpPinJointNew(ground, pooled, cpv(9, 0), cpvzero));
    EXPECT_OK(cpxWorldDestroyBody(rig.world, doomed));
    runSteps(rig, 1);
    ck_assert(strcmp(order, "csb") == 0 || strcmp(order, "scb") == 0);
    EXPECT_OK(cpxWorldRemoveBody(rig.world, pooled));
    runSteps(rig, 5);
    rigFree(rig);
    ck_assert_str_eq(order + 3, "CsB");
}
