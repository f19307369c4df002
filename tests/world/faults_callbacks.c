// Every public function from every kind of callback: it works, or it refuses and says why.
#include "../support/yard.h"

typedef enum Place {
    PRE_STEP,
    POST_STEP,
    TIMER,
    BEGIN,
    PRE_SOLVE,
    POST_SOLVE,
    SEPARATE,
    SEPARATE_BY_REMOVAL,
    VELOCITY,
    POSITION,
    JOINT_SOLVE,
    CHIPMUNK_POST_STEP,
    QUERY,
    EACH_BODY,
    EACH_CONVEYOR,
    EACH_SEGMENT,
    EACH_CLEAT,
    EACH_CARGO,
    LEFT,
    RETURNED,
    RELEASED,
    PLACES
} Place;

// Global, since several of Chipmunk's callbacks have no context.
static Yard yard;
static Place armed = PLACES;
static struct {
    cpBody *body;
    cpShape *shape;
    cpConstraint *joint;
    cpxConveyor *belt;
    cpxTimer timer;
    long ticks;
} made;

static void ignoreShape(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt, (void)shape, (void)data;
}

static void ignoreCargo(cpxConveyor *belt, cpBody *body, void *data) {
    (void)belt, (void)body, (void)data;
}

static void countBelt(cpxConveyor *belt, void *count) {
    *(int *)count += belt != NULL;
}

static void expectTimeTravelRefused(cpxWorld *world, cpxHistory *history) {
    const char *words = "inside a callback";
    REFUSED(cpxWorldStep(world) == CPX_ERROR_STATE, words);
    REFUSED(cpxWorldAdvance(world, 1) == CPX_ERROR_STATE, words);
    REFUSED(cpxHistorySeek(history, 1) == CPX_ERROR_STATE, words);
    REFUSED(cpxHistoryRecord(history) == CPX_ERROR_STATE, words);
    REFUSED(cpxHistoryVerify(history, 1, NULL) == CPX_ERROR_STATE, words);
    REFUSED(!cpxSnapshotNew(world), words);
    REFUSED(cpxSnapshotRestore(yard.snapshot) == CPX_ERROR_STATE, words);
    REFUSED(!cpxWorldNew(yard.rig.space, DT), "the space");
    REFUSED(!cpxHistoryNew(world, MEBIBYTE), "already");
}

static void useWorld(cpxWorld *world) {
    if (cpSpaceIsLocked(yard.rig.space)) {
        REFUSED(!cpxWorldGetHash(world), "locked");
    } else {
        ck_assert(cpxWorldGetHash(world));
    }
    ck_assert(cpxWorldGetSpace(world) == yard.rig.space && cpxWorldGetTimeStep(world) == DT);
    ck_assert(cpxWorldGetDrawFrame(world) == (double)cpxWorldGetFrame(world));
    ck_assert(cpxWorldGetDrawPose(world, yard.bob).angle == cpBodyGetAngle(yard.bob));
    ck_assert(!cpxWorldIsReplaying(world) && cpxSnapshotGetFrame(yard.snapshot) == 0);
    ck_assert(cpxWorldSetTimeScale(world, 2) == CPX_OK && cpxWorldGetTimeScale(world) == 2);
    ck_assert(cpxWorldSetMaxSteps(world, 3) == CPX_OK && cpxWorldGetMaxSteps(world) == 3);
    EXPECT_OK(cpxWorldSetPreStepFunc(world, NULL, NULL));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, NULL, NULL));
    EXPECT_OK(cpxWorldSetObjectFunc(world, NULL, NULL));
    EXPECT_OK(cpxWorldRemoveState(world, yard.ticks));
    EXPECT_OK(cpxWorldAddState(world, &made.ticks, sizeof made.ticks));
}

static void useHistory(cpxHistory *history) {
    cpxPose pose;
    EXPECT_OK(cpxHistoryGetPose(history, yard.bob, 1, &pose));
    ck_assert(cpvnear(pose.position, cpv(-300, 300), 1));
    ck_assert(cpxHistoryGetFirstFrame(history) <= cpxHistoryGetFirstExactFrame(history));
    ck_assert(cpxHistoryGetLastFrame(history) >= YARD_FRAME && cpxHistoryGetBytes(history));
    EXPECT_OK(cpxHistorySetTolerance(history, 0.1, 0.01));
    EXPECT_OK(cpxHistorySetExactFrames(history, 12));
    ck_assert(cpxHistorySetRecording(history, cpTrue) == CPX_OK && cpxHistoryIsRecording(history));
    ck_assert(cpxHistoryStartRewind(history, 1) == CPX_OK && cpxHistoryIsRewinding(history));
    EXPECT_OK(cpxHistoryStopRewind(history));
    EXPECT_OK(cpxHistorySetAutoRegister(history, cpTrue));
    EXPECT_OK(cpxHistoryUnregisterBody(history, yard.bob));
    ck_assert(!cpxHistoryIsBodyRegistered(history, yard.bob));
    EXPECT_OK(cpxHistoryRegisterBody(history, yard.bob));
}

static void useTimers(cpxWorld *world) {
    const cpxTimer spare = cpxTimerNew(world, 1, countTick, &made.ticks);
    ck_assert(cpxTimerAfter(world, 0, countTick, &made.ticks).id);
    made.timer = cpxTimerEvery(world, 9, countTick, &made.ticks);
    EXPECT_OK(cpxTimerStart(world, spare));
    EXPECT_OK(cpxTimerPause(world, spare));
    EXPECT_OK(cpxTimerSetDuration(world, spare, 2));
    EXPECT_OK(cpxTimerStop(world, spare));
    ck_assert(cpxTimerGetDuration(world, spare) == 2 && cpxTimerGetRemaining(world, spare) == 2);
    ck_assert(cpxTimerGetProgress(world, spare) == 0 && !cpxTimerIsRunning(world, spare));
    EXPECT_OK(cpxTimerCancel(world, yard.timer));
}

/// The crate and the rod, which several of the callbacks are about, go too.
static void useObjects(cpxWorld *world) {
    cpBody *body = made.body = cpxWorldAddBody(world, cpBodyNew(1, 100));
    cpBodySetPosition(body, cpv(-700, 500));
    made.shape = cpxWorldAddShape(world, cpCircleShapeNew(body, 5, cpvzero));
    made.joint = cpxWorldAddConstraint(world, cpGearJointNew(body, yard.bob, 0, 1));
    EXPECT_OK(cpxWorldRemoveConstraint(world, made.joint));
    EXPECT_OK(cpxWorldRemoveShape(world, made.shape));
    EXPECT_OK(cpxWorldRemoveBody(world, body));
    ck_assert(cpxWorldAddBody(world, body) && cpxWorldAddShape(world, made.shape));
    ck_assert(cpxWorldAddConstraint(world, made.joint));
    EXPECT_OK(cpxWorldDestroyConstraint(world, yard.rod));
    EXPECT_OK(cpxWorldDestroyShape(world, shapeOf(yard.bob)));
    EXPECT_OK(cpxWorldDestroyBody(world, yard.crate));
}

static void changeBelt(cpxConveyor *belt) {
    EXPECT_OK(cpxConveyorSetSpeed(belt, -50));
    EXPECT_OK(cpxConveyorSetFriction(belt, 0.5));
    EXPECT_OK(cpxConveyorSetElasticity(belt, 0.25));
    EXPECT_OK(cpxConveyorSetFilter(belt, cpShapeFilterNew(7, 1, 1)));
    EXPECT_OK(cpxConveyorSetCollisionType(belt, 9));
    EXPECT_OK(cpxConveyorSetUserData(belt, &made));
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{0, 2}, 0}));
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, 200));
    EXPECT_OK(cpxConveyorSetCleats(belt, 3, 8, 2));
    EXPECT_OK(cpxConveyorEachSegment(belt, ignoreShape, NULL));
    EXPECT_OK(cpxConveyorEachCleat(belt, ignoreShape, NULL));
    EXPECT_OK(cpxConveyorEachCargo(belt, ignoreCargo, NULL));
    ck_assert(cpxConveyorGetSpeed(belt) == -50 && cpxConveyorGetFriction(belt) == 0.5);
    ck_assert(cpxConveyorGetElasticity(belt) == 0.25 && cpxConveyorGetFilter(belt).group == 7);
    ck_assert(cpxConveyorGetCollisionType(belt) == 9 && cpxConveyorGetUserData(belt) == &made);
    ck_assert(cpxConveyorGetPose(belt).position.y == 2 && cpxConveyorGetSegmentLength(belt) == 200);
    ck_assert(cpxConveyorGetPointCount(belt) == 2 && cpxConveyorGetPoint(belt, 0).x == 0);
    ck_assert(cpxConveyorGetRadius(belt) == 10 && cpxConveyorGetTravel(belt) >= 0);
}

static void useBelts(cpxWorld *world) {
    const cpVect path[] = {{0, 700}, {300, 700}};
    changeBelt(yard.belt);
    changeBelt(made.belt = cpxConveyorNewPath(world, 2, path, 10));
    EXPECT_OK(cpxConveyorDestroy(cpxConveyorNew(world, path[0], path[1], 1)));
    EXPECT_OK(cpxConveyorDestroy(yard.belt));
    int count = 0;
    EXPECT_OK(cpxWorldEachConveyor(world, countBelt, &count));
    ck_assert(count == 1 && !cpxShapeGetConveyor(made.shape));
}

static void reach(Place place) {
    if (place != armed) return;
    armed = PLACES;
    expectTimeTravelRefused(yard.rig.world, yard.rig.history);
    useWorld(yard.rig.world);
    useHistory(yard.rig.history);
    useTimers(yard.rig.world);
    useObjects(yard.rig.world);
    useBelts(yard.rig.world);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
// clang-format off
static void onPreStep(cpxWorld *world, void *data) { reach(PRE_STEP); }
static void onPostStep(cpxWorld *world, void *data) { reach(POST_STEP); }
static void onTimer(cpxWorld *world, cpxTimer timer, void *data) { reach(TIMER); }
static cpBool onBegin(cpArbiter *arbiter, cpSpace *space, void *data) { return reach(BEGIN), cpTrue; }
static cpBool onPreSolve(cpArbiter *arbiter, cpSpace *space, void *data) { return reach(PRE_SOLVE), cpTrue; }
static void onPostSolve(cpArbiter *arbiter, cpSpace *space, void *data) { reach(POST_SOLVE); }
static void onSeparate(cpArbiter *arbiter, cpSpace *space, void *data) { reach(cpArbiterIsRemoval(arbiter) ? SEPARATE_BY_REMOVAL : SEPARATE); }
static void onVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) { reach(VELOCITY); }
static void onPosition(cpBody *body, cpFloat dt) { reach(POSITION); }
static void onChipmunkPostStep(cpSpace *space, void *key, void *data) { reach(CHIPMUNK_POST_STEP); }
static void onJointSolve(cpConstraint *joint, cpSpace *space) { reach(JOINT_SOLVE); cpSpaceAddPostStepCallback(space, onChipmunkPostStep, NULL, NULL); }
static void onQuery(cpShape *shape, void *data) { reach(QUERY); }
static void onBody(cpBody *body, void *data) { reach(EACH_BODY); }
static void onConveyor(cpxConveyor *belt, void *data) { reach(EACH_CONVEYOR); }
static void onSegment(cpxConveyor *belt, cpShape *shape, void *data) { reach(EACH_SEGMENT); }
static void onCleat(cpxConveyor *belt, cpShape *shape, void *data) { reach(EACH_CLEAT); }
static void onCargo(cpxConveyor *belt, cpBody *body, void *data) { reach(EACH_CARGO); }
static void onObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) { reach((Place)(LEFT + event)); }
// clang-format on
// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

static void hookEverything(Rig rig) {
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(rig.space, 0, 0);
    handler->beginFunc = onBegin;
    handler->preSolveFunc = onPreSolve;
    handler->postSolveFunc = onPostSolve;
    handler->separateFunc = onSeparate;
    cpBody *ghost = addBall(rig, cpv(-900, 900), 1);
    cpBodySetVelocityUpdateFunc(ghost, onVelocity);
    cpBodySetPositionUpdateFunc(ghost, onPosition);
    cpConstraintSetPreSolveFunc(yard.rod, onJointSolve);
    cpxTimerAfter(rig.world, 0, onTimer, NULL);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, onPreStep, NULL));
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, onPostStep, NULL));
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, onObject, NULL));
}

/// Brings about each kind of callback, until the armed one has run.
static void provoke(Rig rig) {
    cpBody *hopper = addBall(rig, cpv(-500, 5), 10), *sitter = addBall(rig, cpv(-600, 9.9), 10);
    runSteps(rig, 1);
    cpBodySetPosition(hopper, cpv(-500, 100));
    runSteps(rig, 2);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, sitter));
    cpSpaceBBQuery(rig.space, cpBBNew(-999, -999, 999, 999), CP_SHAPE_FILTER_ALL, onQuery, NULL);
    cpSpaceEachBody(rig.space, onBody, NULL);
    EXPECT_OK(cpxWorldEachConveyor(rig.world, onConveyor, NULL));
    if (armed != PLACES) EXPECT_OK(cpxConveyorEachSegment(yard.belt, onSegment, NULL));
    if (armed != PLACES) EXPECT_OK(cpxConveyorEachCleat(yard.belt, onCleat, NULL));
    if (armed != PLACES) EXPECT_OK(cpxConveyorEachCargo(yard.belt, onCargo, NULL));
    if (armed != PLACES) EXPECT_OK(cpxHistorySeek(rig.history, YARD_FRAME + 3));
    if (armed != PLACES) EXPECT_OK(cpxHistorySeek(rig.history, YARD_FRAME));
    if (armed != PLACES) runSteps(rig, 4);
}

LOOP_TEST(everyCallWorksOrRefusesInEveryCallback, PLACES) {
    yardInit(&yard);
    const Rig rig = yard.rig;
    made.ticks = 0;
    hookEverything(rig);
    armed = (Place)run;
    provoke(rig);
    ck_assert_msg(armed == PLACES, "the callback never ran");

    runSteps(rig, 3);
    ck_assert(cpBodyGetSpace(made.body) && cpShapeGetSpace(made.shape));
    ck_assert(cpConstraintGetSpace(made.joint) && !cpConstraintGetSpace(yard.rod));
    ck_assert(!cpBodyGetSpace(yard.crate) && !shapeOf(yard.bob));
    ck_assert(made.ticks == 1 && cpxTimerIsRunning(rig.world, made.timer));
    ck_assert(cpxConveyorGetTravel(made.belt) < 0);
    expectExactReplay(rig, 10);
    EXPECT_OK(cpxSnapshotRestore(yard.snapshot));
    ck_assert(cpBodyGetSpace(yard.crate) && cpxConveyorGetSpeed(yard.belt) == 100);
    rigFree(rig);
}

static void makeThingsWhileClosing(cpxWorld *world, cpxObjectEvent event, cpxObject object,
                                   void *calls) {
    (void)event, (void)object;
    const char *words = "being freed";
    cpBody *body = cpBodyNew(1, 1);
    REFUSED(!cpxWorldAddBody(world, body), words);
    REFUSED(cpxWorldDestroyBody(world, body) == CPX_ERROR_STATE, words);
    REFUSED(!cpxConveyorNew(world, cpvzero, cpv(9, 0), 1), words);
    REFUSED(!cpxTimerAfter(world, 1, countTick, NULL).id, words);
    REFUSED(!cpxHistoryNew(world, MEBIBYTE), words);
    REFUSED(cpxWorldAddState(world, calls, 1) == CPX_ERROR_STATE, words);
    REFUSED(!cpxWorldGetHash(world), words);
    REFUSED(!cpxSnapshotNew(world), "inside a callback");
    REFUSED(cpxWorldStep(world) == CPX_ERROR_STATE, "inside a callback");
    REFUSED(cpxTimerStart(world, yard.timer) == CPX_ERROR_ARGUMENT, "expired");
    ck_assert(cpxWorldRemoveState(world, yard.ticks) == CPX_OK || *(int *)calls > 0);
    int belts = 0;
    EXPECT_OK(cpxWorldEachConveyor(world, countBelt, &belts));
    ck_assert_int_eq(belts, 0);
    cpxWorldFree(world);
    cpBodyFree(body);
    ++*(int *)calls;
}

TEST(aWorldThatIsBeingFreedTakesNothingNew) {
    int calls = 0;
    yardInit(&yard);
    EXPECT_OK(cpxWorldSetObjectFunc(yard.rig.world, makeThingsWhileClosing, &calls));
    rigFree(yard.rig);
    ck_assert_int_eq(calls, 8);
}
