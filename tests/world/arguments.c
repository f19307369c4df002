// Every public function with bad arguments. Each test runs on a yard, which must then be the same
// as an untouched twin, now and later. The packaging checks see that no function is left out.
#include "../support/yard.h"

#define BAD(call, words) REFUSED((call) == CPX_ERROR_ARGUMENT, words)
#define NO(call) BAD(call, "is NULL")

static const double notFinite[] = {NAN, INFINITY, -INFINITY};
static const double notAmounts[] = {NAN, INFINITY, -INFINITY, -1, -1e-30};

#define FOR_EACH_BAD(values) \
    for (const double *bad = (values); bad < (values) + sizeof(values) / sizeof(double); bad++)

static void expectSame(Yard *a, Yard *b) {
#define SAME(getter, member) EXPECT(getter(a->member) == getter(b->member), #getter " changed")
    SAME(cpxWorldGetHash, rig.world);
    SAME(cpxWorldGetFrame, rig.world);
    SAME(cpxWorldGetDrawFrame, rig.world);
    SAME(cpxWorldGetTimeScale, rig.world);
    SAME(cpxWorldGetMaxSteps, rig.world);
    SAME(cpxHistoryGetFirstFrame, rig.history);
    SAME(cpxHistoryGetFirstExactFrame, rig.history);
    SAME(cpxHistoryGetLastFrame, rig.history);
    SAME(cpxHistoryGetBytes, rig.history);
    SAME(cpxHistoryIsRewinding, rig.history);
    ck_assert_int_eq(a->ticks[0], b->ticks[0]);
}

static void runOnYard(void (*misuse)(Yard *yard, Yard *other)) {
    Yard yard, twin;
    yardInit(&yard);
    yardInit(&twin);
    misuse(&yard, &twin);
    expectSame(&yard, &twin);
    EXPECT_OK(cpxWorldAdvance(yard.rig.world, 0.21));
    EXPECT_OK(cpxWorldAdvance(twin.rig.world, 0.21));
    expectSame(&yard, &twin);
    EXPECT_OK(cpxHistoryVerify(yard.rig.history, YARD_FRAME, NULL));
    rigFree(yard.rig);
    rigFree(twin.rig);
}

#define MISUSE(name)                                   \
    static void name##Misuse(Yard *yard, Yard *other); \
    TEST(name) {                                       \
        runOnYard(name##Misuse);                       \
    }                                                  \
    static void name##Misuse(Yard *yard, Yard *other __attribute__((unused)))

static void visitBelt(cpxConveyor *belt, void *data) {
    (void)belt, (void)data;
    ck_abort_msg("a refused call ran its function");
}

static void visitShape(cpxConveyor *belt, cpShape *shape, void *data) {
    visitBelt(belt, shape ? data : NULL);
}

static void visitBody(cpxConveyor *belt, cpBody *body, void *data) {
    visitBelt(belt, body ? data : NULL);
}

MISUSE(aMissingWorld) {
    cpxWorldFree(NULL);
    NO(cpxWorldStep(NULL));
    NO(cpxWorldAdvance(NULL, 1));
    NO(cpxWorldSetTimeScale(NULL, 1));
    NO(cpxWorldSetMaxSteps(NULL, 1));
    NO(cpxWorldSetPreStepFunc(NULL, NULL, NULL));
    NO(cpxWorldSetPostStepFunc(NULL, NULL, NULL));
    NO(cpxWorldSetObjectFunc(NULL, NULL, NULL));
    NO(cpxWorldAddState(NULL, yard, 1));
    NO(cpxWorldRemoveState(NULL, yard->ticks));
    NO(cpxWorldEachConveyor(NULL, visitBelt, NULL));
    REFUSED(cpxWorldGetFrame(NULL) == -1, "world is NULL");
    REFUSED(cpxWorldGetDrawFrame(NULL) == -1, "world is NULL");
    REFUSED(!cpxWorldGetSpace(NULL), "world is NULL");
    REFUSED(cpxWorldGetTimeStep(NULL) == 0, "world is NULL");
    REFUSED(cpxWorldGetTimeScale(NULL) == 0, "world is NULL");
    REFUSED(!cpxWorldGetMaxSteps(NULL), "world is NULL");
    REFUSED(!cpxWorldGetHash(NULL), "world is NULL");
    REFUSED(!cpxWorldIsReplaying(NULL), "world is NULL");
    REFUSED(cpxWorldGetDrawPose(NULL, yard->crate).position.x == 0, "world is NULL");
}

MISUSE(badWorldSettings) {
    cpxWorld *world = yard->rig.world;
    cpSpace *spare = cpSpaceNew();
    REFUSED(!cpxWorldNew(NULL, DT), "space is NULL");
    REFUSED(!cpxWorldNew(spare, 0), "dt is 0");
    REFUSED(!cpxWorldNew(yard->rig.space, DT), "has a world already");
    FOR_EACH_BAD(notAmounts) {
        REFUSED(!cpxWorldNew(spare, *bad), "dt is");
        BAD(cpxWorldAdvance(world, *bad), "seconds is");
        BAD(cpxWorldSetTimeScale(world, *bad), "scale is");
    }
    cpSpaceFree(spare);
    BAD(cpxWorldSetMaxSteps(world, 0), "count is 0");
    REFUSED(cpxWorldGetDrawPose(world, NULL).position.x == 0, "body is NULL");
    REFUSED(cpxWorldGetDrawPose(world, other->crate).position.x == 0, "another space");
    NO(cpxWorldEachConveyor(world, NULL, NULL));
}

MISUSE(badStateBlocks) {
    cpxWorld *world = yard->rig.world;
    NO(cpxWorldAddState(world, NULL, 8));
    BAD(cpxWorldAddState(world, other->ticks, 0), "size");
    BAD(cpxWorldAddState(world, other->ticks, SIZE_MAX), "size");
    BAD(cpxWorldAddState(world, yard->ticks, sizeof yard->ticks), "overlaps");
    BAD(cpxWorldAddState(world, &yard->ticks[1], 1), "overlaps");
    BAD(cpxWorldAddState(world, yard, sizeof *yard), "overlaps");
    NO(cpxWorldRemoveState(world, NULL));
    BAD(cpxWorldRemoveState(world, &yard->ticks[1]), "no block");
    BAD(cpxWorldRemoveState(world, other->ticks), "no block");
}

#define MISUSE_OBJECT(Add, Remove, Destroy, own, foreign) \
    REFUSED(!Add(NULL, own), "world is NULL");            \
    REFUSED(!Add(world, NULL), "is NULL");                \
    REFUSED(!Add(world, own), "already");                 \
    REFUSED(!Add(world, foreign), "another space");       \
    NO(Remove(NULL, own));                                \
    NO(Remove(world, NULL));                              \
    BAD(Remove(world, foreign), "another space");         \
    NO(Destroy(NULL, own));                               \
    NO(Destroy(world, NULL));                             \
    BAD(Destroy(world, foreign), "another space")

MISUSE(missingAndForeignObjects) {
    cpxWorld *world = yard->rig.world;
    MISUSE_OBJECT(cpxWorldAddBody, cpxWorldRemoveBody, cpxWorldDestroyBody, yard->crate,
                  other->crate);
    MISUSE_OBJECT(cpxWorldAddShape, cpxWorldRemoveShape, cpxWorldDestroyShape, shapeOf(yard->crate),
                  shapeOf(other->crate));
    MISUSE_OBJECT(cpxWorldAddConstraint, cpxWorldRemoveConstraint, cpxWorldDestroyConstraint,
                  yard->rod, other->rod);
    BAD(cpxWorldRemoveBody(world, cpSpaceGetStaticBody(yard->rig.space)), "static body");
    BAD(cpxWorldDestroyBody(world, cpSpaceGetStaticBody(yard->rig.space)), "static body");
}

static void expectShapeRefused(cpxWorld *world, cpBody *body, const char *words) {
    cpShape *shape = cpCircleShapeNew(body, 1, cpvzero);
    REFUSED(!cpxWorldAddShape(world, shape), words);
    REFUSED(cpxWorldRemoveShape(world, shape) == CPX_ERROR_STATE, "not in the space");
    cpShapeFree(shape);
}

static void expectJointRefused(cpxWorld *world, cpBody *a, cpBody *b, const char *words) {
    cpConstraint *joint = cpSimpleMotorNew(a, b, 1);
    REFUSED(!cpxWorldAddConstraint(world, joint), words);
    cpConstraintFree(joint);
}

static void misusePart(cpxConveyor *belt, cpShape *part, void *data) {
    const Yard *yard = data;
    cpxWorld *world = yard->rig.world;
    cpBody *body = cpShapeGetBody(part);
    cpxPose pose;
    ck_assert_ptr_eq(cpxShapeGetConveyor(part), belt);
    BAD(cpxWorldRemoveShape(world, part), "part of a belt");
    BAD(cpxWorldDestroyShape(world, part), "part of a belt");
    BAD(cpxWorldRemoveBody(world, body), "part of a belt");
    BAD(cpxWorldDestroyBody(world, body), "part of a belt");
    BAD(cpxHistoryUnregisterBody(yard->rig.history, body), "part of a belt");
    REFUSED(cpxHistoryGetPose(yard->rig.history, body, 1, &pose) == CPX_ERROR_UNSUPPORTED, "belt");
    expectShapeRefused(world, body, "belt's part");
    expectJointRefused(world, yard->crate, body, "belt's part");
}

MISUSE(attachmentsOnTheWrongBodies) {
    cpxWorld *world = yard->rig.world;
    cpBody *loose = cpBodyNew(1, 1);
    expectShapeRefused(world, NULL, "has no body");
    expectShapeRefused(world, loose, "add the body first");
    expectShapeRefused(world, other->crate, "another space");
    expectJointRefused(world, yard->crate, NULL, "has no body");
    expectJointRefused(world, yard->crate, yard->crate, "to itself");
    expectJointRefused(world, other->crate, yard->crate, "another space");
    cpBodyFree(loose);
    EXPECT_OK(cpxConveyorEachSegment(yard->belt, misusePart, yard));
    EXPECT_OK(cpxConveyorEachCleat(yard->belt, misusePart, yard));
}

MISUSE(aMissingHistoryOrSnapshot) {
    cpxPose pose;
    cpxHistoryFree(NULL);
    cpxSnapshotFree(NULL);
    REFUSED(!cpxHistoryNew(NULL, MEBIBYTE), "world is NULL");
    REFUSED(!cpxSnapshotNew(NULL), "world is NULL");
    NO(cpxSnapshotRestore(NULL));
    NO(cpxHistorySeek(NULL, 1));
    NO(cpxHistoryRecord(NULL));
    NO(cpxHistorySetExactFrames(NULL, 1));
    NO(cpxHistorySetTolerance(NULL, 1, 1));
    NO(cpxHistorySetRecording(NULL, cpTrue));
    NO(cpxHistorySetAutoRegister(NULL, cpTrue));
    NO(cpxHistoryStartRewind(NULL, 1));
    NO(cpxHistoryStopRewind(NULL));
    NO(cpxHistoryRegisterBody(NULL, yard->crate));
    NO(cpxHistoryUnregisterBody(NULL, yard->crate));
    NO(cpxHistoryGetPose(NULL, yard->crate, 1, &pose));
    NO(cpxHistoryVerify(NULL, 1, NULL));
    REFUSED(cpxSnapshotGetFrame(NULL) == -1, "snapshot is NULL");
    REFUSED(cpxHistoryGetFirstFrame(NULL) == -1, "history is NULL");
    REFUSED(cpxHistoryGetFirstExactFrame(NULL) == -1, "history is NULL");
    REFUSED(cpxHistoryGetLastFrame(NULL) == -1, "history is NULL");
    REFUSED(!cpxHistoryGetBytes(NULL), "history is NULL");
    REFUSED(!cpxHistoryIsRecording(NULL), "history is NULL");
    REFUSED(!cpxHistoryIsRewinding(NULL), "history is NULL");
    REFUSED(!cpxHistoryIsBodyRegistered(NULL, yard->crate), "history is NULL");
}

MISUSE(badHistorySettings) {
    cpxHistory *history = yard->rig.history;
    REFUSED(!cpxHistoryNew(yard->rig.world, 0), "maxBytes is 0");
    REFUSED(!cpxHistoryNew(yard->rig.world, MEBIBYTE), "already");
    BAD(cpxHistorySetExactFrames(history, 0), "count is 0");
    BAD(cpxHistorySetExactFrames(history, INT64_MIN), "count is");
    BAD(cpxHistoryStartRewind(history, 0), "speed is 0");
    FOR_EACH_BAD(notAmounts) {
        BAD(cpxHistorySetTolerance(history, *bad, 0), "distance is");
        BAD(cpxHistorySetTolerance(history, 0, *bad), "angle is");
        BAD(cpxHistoryStartRewind(history, *bad), "speed is");
    }
    NO(cpxHistoryRegisterBody(history, NULL));
    NO(cpxHistoryUnregisterBody(history, NULL));
    BAD(cpxHistoryRegisterBody(history, other->crate), "not in this history's world");
    BAD(cpxHistoryUnregisterBody(history, other->crate), "not in this history's world");
    REFUSED(!cpxHistoryIsBodyRegistered(history, NULL), "body is NULL");
}

MISUSE(framesThatAreNotKept) {
    cpxHistory *history = yard->rig.history;
    const cpxFrame frames[] = {INT64_MIN, -1, 0, YARD_FRAME + 1, INT64_MAX};
    cpxPose pose = {{1, 2}, 3};
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        REFUSED(cpxHistorySeek(history, frames[i]) == CPX_ERROR_RANGE, "from 1 to 20");
        REFUSED(cpxHistoryGetPose(history, yard->crate, frames[i], &pose) == CPX_ERROR_RANGE,
                "from 1 to 20");
        REFUSED(cpxHistoryVerify(history, frames[i], NULL) != CPX_OK, "pass");
    }
    NO(cpxHistoryGetPose(history, NULL, 1, &pose));
    NO(cpxHistoryGetPose(history, yard->crate, 1, NULL));
    BAD(cpxHistoryGetPose(history, other->crate, 1, &pose), "never seen");
    ck_assert(pose.position.x == 1 && pose.angle == 3);
}

#define MISUSE_TIMER_MAKER(Make)                                  \
    REFUSED(!Make(NULL, 1, countTick, NULL).id, "world is NULL"); \
    REFUSED(!Make(world, 1, NULL, NULL).id, "func is NULL");      \
    REFUSED(!Make(world, 1e300, countTick, NULL).id, "at most");  \
    FOR_EACH_BAD(notAmounts) REFUSED(!Make(world, *bad, countTick, NULL).id, "seconds is")

static void misuseTimer(cpxWorld *world, cpxTimer timer, const char *words) {
    BAD(cpxTimerStart(world, timer), words);
    BAD(cpxTimerPause(world, timer), words);
    BAD(cpxTimerStop(world, timer), words);
    BAD(cpxTimerCancel(world, timer), words);
    BAD(cpxTimerSetDuration(world, timer, 1), words);
    REFUSED(cpxTimerGetDuration(world, timer) == 0, words);
    REFUSED(cpxTimerGetRemaining(world, timer) == 0, words);
    REFUSED(cpxTimerGetProgress(world, timer) == 0, words);
    ck_assert(!cpxTimerIsRunning(world, timer));
}

MISUSE(badTimers) {
    cpxWorld *world = yard->rig.world;
    MISUSE_TIMER_MAKER(cpxTimerAfter);
    MISUSE_TIMER_MAKER(cpxTimerEvery);
    MISUSE_TIMER_MAKER(cpxTimerNew);
    REFUSED(!cpxTimerEvery(world, 0, countTick, NULL).id, "at least");
    BAD(cpxTimerSetDuration(world, yard->timer, DT / 2000), "at least");
    FOR_EACH_BAD(notAmounts) BAD(cpxTimerSetDuration(world, yard->timer, *bad), "seconds is");
    REFUSED(cpxTimerStart(world, yard->timer) == CPX_ERROR_STATE, "running already");
    misuseTimer(NULL, yard->timer, "world is NULL");
    misuseTimer(world, (cpxTimer){0}, "never was a timer");
    misuseTimer(world, (cpxTimer){yard->timer.id + 1}, "never was a timer");
    misuseTimer(world, (cpxTimer){UINT64_MAX}, "never was a timer");
}

static void misuseBelt(cpxConveyor *belt, cpxStatus status, const char *words) {
    REFUSED(cpxConveyorDestroy(belt) == status, words);
    REFUSED(cpxConveyorSetSpeed(belt, 1) == status, words);
    REFUSED(cpxConveyorSetFriction(belt, 1) == status, words);
    REFUSED(cpxConveyorSetElasticity(belt, 1) == status, words);
    REFUSED(cpxConveyorSetFilter(belt, CP_SHAPE_FILTER_ALL) == status, words);
    REFUSED(cpxConveyorSetCollisionType(belt, 1) == status, words);
    REFUSED(cpxConveyorSetUserData(belt, NULL) == status, words);
    REFUSED(cpxConveyorSetSegmentLength(belt, 1) == status, words);
    REFUSED(cpxConveyorSetCleats(belt, 1, 1, 1) == status, words);
    REFUSED(cpxConveyorSetPose(belt, (cpxPose){0}) == status, words);
    REFUSED(cpxConveyorEachSegment(belt, visitShape, NULL) == status, words);
    REFUSED(cpxConveyorEachCleat(belt, visitShape, NULL) == status, words);
    REFUSED(cpxConveyorEachCargo(belt, visitBody, NULL) == status, words);
}

MISUSE(aMissingOrDestroyedBelt) {
    misuseBelt(NULL, CPX_ERROR_ARGUMENT, "belt is NULL");
    REFUSED(cpxConveyorGetSpeed(NULL) == 0, "belt is NULL");
    REFUSED(cpxConveyorGetFriction(NULL) == 0, "belt is NULL");
    REFUSED(cpxConveyorGetElasticity(NULL) == 0, "belt is NULL");
    REFUSED(!cpxConveyorGetFilter(NULL).mask, "belt is NULL");
    REFUSED(!cpxConveyorGetCollisionType(NULL), "belt is NULL");
    REFUSED(!cpxConveyorGetUserData(NULL), "belt is NULL");
    REFUSED(cpxConveyorGetSegmentLength(NULL) == 0, "belt is NULL");
    REFUSED(cpxConveyorGetPose(NULL).angle == 0, "belt is NULL");
    REFUSED(!cpxConveyorGetPointCount(NULL), "belt is NULL");
    REFUSED(cpxConveyorGetPoint(NULL, 0).y == 0, "belt is NULL");
    REFUSED(cpxConveyorGetRadius(NULL) == 0, "belt is NULL");
    REFUSED(cpxConveyorGetTravel(NULL) == 0, "belt is NULL");
    REFUSED(!cpxShapeGetConveyor(NULL), "shape is NULL");
    EXPECT_OK(cpxConveyorDestroy(yard->belt));
    EXPECT_OK(cpxConveyorDestroy(other->belt));
    misuseBelt(yard->belt, CPX_ERROR_STATE, "was destroyed");
    EXPECT_OK(cpxHistorySeek(yard->rig.history, YARD_FRAME));
    EXPECT_OK(cpxHistorySeek(other->rig.history, YARD_FRAME));
}

MISUSE(badBeltPaths) {
    cpxWorld *world = yard->rig.world;
    const cpVect a = {0, 0}, b = {100, 0}, back[] = {a, b, a};
    REFUSED(!cpxConveyorNew(NULL, a, b, 1), "world is NULL");
    REFUSED(!cpxConveyorNew(world, a, a, 1), "point");
    REFUSED(!cpxConveyorNewPath(NULL, 2, back, 1), "world is NULL");
    REFUSED(!cpxConveyorNewPath(world, 2, NULL, 1), "points is NULL");
    REFUSED(!cpxConveyorNewPath(world, 1, back, 1), "count is 1");
    REFUSED(!cpxConveyorNewPath(world, CPX_CONVEYOR_MAX_POINTS + 1, back, 1), "count is");
    REFUSED(!cpxConveyorNewPath(world, 3, back, 1), "back");
    FOR_EACH_BAD(notAmounts) REFUSED(!cpxConveyorNew(world, a, b, *bad), "radius is");
    FOR_EACH_BAD(notFinite) REFUSED(!cpxConveyorNew(world, a, cpv(1, *bad), 1), "finite");
}

MISUSE(badBeltSettings) {
    cpxConveyor *belt = yard->belt;
    FOR_EACH_BAD(notFinite) {
        BAD(cpxConveyorSetSpeed(belt, *bad), "speed is");
        BAD(cpxConveyorSetPose(belt, ((cpxPose){{*bad, 1}, 1})), "x is");
        BAD(cpxConveyorSetPose(belt, ((cpxPose){{1, *bad}, 1})), "y is");
        BAD(cpxConveyorSetPose(belt, ((cpxPose){{1, 1}, *bad})), "angle is");
    }
    FOR_EACH_BAD(notAmounts) {
        BAD(cpxConveyorSetFriction(belt, *bad), "friction is");
        BAD(cpxConveyorSetElasticity(belt, *bad), "elasticity is");
        BAD(cpxConveyorSetSegmentLength(belt, *bad), "length is");
        BAD(cpxConveyorSetCleats(belt, 1, *bad, 1), "height is");
        BAD(cpxConveyorSetCleats(belt, 1, 1, *bad), "radius is");
    }
    BAD(cpxConveyorSetSpeed(belt, 10 * CPX_CONVEYOR_MAX_VALUE), "speed is");
    BAD(cpxConveyorSetCleats(belt, -1, 1, 1), "count is -1");
    REFUSED(cpxConveyorSetCleats(belt, INT32_MAX, 1, 1) == CPX_ERROR_RANGE, "at most");
    REFUSED(cpxConveyorSetSegmentLength(belt, 1e-30) == CPX_ERROR_RANGE, "at most");
    REFUSED(cpxConveyorGetPoint(belt, -1).y == 0, "index is -1");
    REFUSED(cpxConveyorGetPoint(belt, 2).y == 0, "index is 2");
    NO(cpxConveyorEachSegment(belt, NULL, NULL));
    NO(cpxConveyorEachCleat(belt, NULL, NULL));
    NO(cpxConveyorEachCargo(belt, NULL, NULL));
}
