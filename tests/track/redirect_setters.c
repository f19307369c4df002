// Chipmunk's own setters, and its traps, in a game that is compiled with redirect.h.
#include <chipmunk_ext/redirect.h>

#include "../support/rig.h"

#include <chipmunk/chipmunk_unsafe.h>

enum { BOXES = 6 };

/// Two stacks of three boxes, asleep on a sealed shelf.
typedef struct Yard {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    cpBody *shelf, *boxes[BOXES];
    cpShape *top, *ball, *rail, *outlines[BOXES];
    cpConstraint *rope;
} Yard;

static void steps(const Yard *yard, int count) {
    for (int i = 0; i < count; i++) EXPECT_OK(cpxWorldStep(yard->world));
}

static Yard yardNew(int stepCount) {
    Yard yard = {.space = cpSpaceNew()};
    cpSpaceSetGravity(yard.space, cpv(0, -GRAVITY));
    cpSpaceSetSleepTimeThreshold(yard.space, 0.2);
    cpxWorld *world = yard.world = cpxWorldNew(yard.space, DT);
    yard.history = cpxHistoryNew(world, 16 * MEBIBYTE);
    yard.shelf = cpxWorldAddBody(world, cpBodyNewStatic());
    yard.top = cpxWorldAddShape(world, cpBoxShapeNew2(yard.shelf, cpBBNew(-99, -9, 99, 0), 0));
    yard.ball = cpxWorldAddShape(world, cpCircleShapeNew(yard.shelf, 5, cpv(300, 0)));
    yard.rail = cpxWorldAddShape(world, cpSegmentShapeNew(yard.shelf, cpv(400, 0), cpv(450, 0), 1));
    cpShapeSetFriction(yard.top, 1);
    EXPECT_OK(cpxWorldSealBody(world, yard.shelf));
    for (int i = 0; i < BOXES; i++) {
        cpBody *box = yard.boxes[i] = cpxWorldAddBody(world, cpBodyNew(1, 70));
        cpBodySetPosition(box, cpv(i < 3 ? -50 : 50, 10 + 20 * (i % 3)));
        yard.outlines[i] = cpxWorldAddShape(world, cpBoxShapeNew(box, 20, 20, 0));
        cpShapeSetFriction(yard.outlines[i], 1);
    }
    yard.rope = cpxWorldAddConstraint(
        world, cpSlideJointNew(yard.boxes[0], yard.shelf, cpvzero, cpvzero, 0, 99));
    steps(&yard, stepCount);
    return yard;
}

static int countSleepers(const Yard *yard) {
    int count = 0;
    for (int i = 0; i < BOXES; i++) count += cpBodyIsSleeping(yard->boxes[i]);
    return count;
}

static Yard sleepingYardNew(void) {
    const Yard yard = yardNew(80);
    ck_assert(countSleepers(&yard) == BOXES);
    return yard;
}

/// It must still step, replay and save.
static void yardFree(Yard *yard) {
    EXPECT_OK(cpxHistoryRecord(yard->history));
    steps(yard, 30);
    EXPECT_OK(cpxHistoryVerify(yard->history, 30, NULL));
    cpSpaceFree(yard->space);
    cpxWorldFree(yard->world);
}

static void fall(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, gravity, damping, dt);
}

static void solved(cpConstraint *joint, cpSpace *space) {
    (void)joint, (void)space;
}

static cpVect triangle[] = {{-99, -9}, {99, -9}, {0, 0}};

enum { BODY_EDITS = 12, SHAPE_EDITS = 18, EDITS = BODY_EDITS + SHAPE_EDITS + 3 };

static void editBody(const Yard *yard, int which) {
    cpBody *shelf = yard->shelf;
    if (which == 0) cpBodySetUserData(yard->boxes[1], (void *)1);
    if (which == 1) cpBodySetVelocityUpdateFunc(yard->boxes[1], fall);
    if (which == 2) cpBodySetPosition(shelf, cpv(1, 0));
    if (which == 3) cpBodySetAngle(shelf, 0.01);
    if (which == 4) cpBodySetVelocity(shelf, cpv(1, 0));
    if (which == 5) cpBodySetAngularVelocity(shelf, 1);
    if (which == 6) cpBodySetForce(shelf, cpv(1, 0));
    if (which == 7) cpBodySetTorque(shelf, 1);
    if (which == 8) cpBodySetCenterOfGravity(shelf, cpv(1, 0));
    if (which == 9) cpBodySetMoment(shelf, 5);
    if (which == 10) cpBodyApplyForceAtLocalPoint(shelf, cpv(1, 0), cpvzero);
    if (which == 11) cpBodyApplyForceAtWorldPoint(shelf, cpv(1, 0), cpvzero);
}

static void editShape(const Yard *yard, int which) {
    if (which == 0) cpShapeSetUserData(yard->outlines[1], (void *)1);
    if (which == 1) cpPolyShapeSetRadius(yard->outlines[1], 1);
    if (which == 2) cpShapeSetUserData(yard->top, (void *)1);
    if (which == 3) cpShapeSetFriction(yard->top, 0.5);
    if (which == 4) cpShapeSetElasticity(yard->top, 0.5);
    if (which == 5) cpShapeSetSensor(yard->ball, cpTrue);
    if (which == 6) cpShapeSetSurfaceVelocity(yard->top, cpv(1, 0));
    if (which == 7) cpShapeSetCollisionType(yard->top, 3);
    if (which == 8) cpShapeSetFilter(yard->ball, CP_SHAPE_FILTER_NONE);
    if (which == 9) cpShapeSetMass(yard->top, 2);
    if (which == 10) cpShapeSetDensity(yard->top, 2);
    if (which == 11) cpCircleShapeSetRadius(yard->ball, 9);
    if (which == 12) cpCircleShapeSetOffset(yard->ball, cpv(310, 0));
    if (which == 13) cpSegmentShapeSetEndpoints(yard->rail, cpv(400, 0), cpv(460, 5));
    if (which == 14) cpSegmentShapeSetRadius(yard->rail, 4);
    if (which == 15) cpSegmentShapeSetNeighbors(yard->rail, cpv(390, 0), cpv(470, 0));
    if (which == 16) cpPolyShapeSetVerts(yard->top, 3, triangle, cpTransformIdentity);
    if (which == 17) cpPolyShapeSetVertsRaw(yard->top, 3, triangle);
}

/// The hash, with the user data that it leaves out and the boxes that it does not need.
static uint64_t readYard(const Yard *yard) {
    uint64_t hash = cpxWorldGetHash(yard->world) + (uintptr_t)cpBodyGetUserData(yard->boxes[1]) +
                    (uintptr_t)cpConstraintGetUserData(yard->rope);
    const cpShape *shapes[] = {yard->top, yard->ball, yard->rail, yard->outlines[1]};
    for (int i = 0; i < 4; i++) {
        const cpBB box = cpShapeGetBB(shapes[i]);
        hash = 31 * hash + (uintptr_t)cpShapeGetUserData(shapes[i]) +
               (uint64_t)(int64_t)(1000 * (box.r + box.t));
    }
    return hash;
}

LOOP_TEST(anEditToWhatSleepsOrIsSealedIsInItsOwnFrame, EDITS) {
    Yard yard = sleepingYardNew();
    const uint64_t before = readYard(&yard);
    editBody(&yard, run);
    editShape(&yard, run - BODY_EDITS);
    if (run == EDITS - 3) cpConstraintSetUserData(yard.rope, (void *)1);
    if (run == EDITS - 2) cpConstraintSetPreSolveFunc(yard.rope, solved);
    if (run == EDITS - 1) cpConstraintSetPostSolveFunc(yard.rope, solved);
    const uint64_t after = readYard(&yard);
    ck_assert(after != before && countSleepers(&yard) == BOXES);
    steps(&yard, 5);
    EXPECT_OK(cpxHistorySeek(yard.history, 80));
    ck_assert(readYard(&yard) == before);
    EXPECT_OK(cpxHistorySeek(yard.history, 81));
    ck_assert(readYard(&yard) == after);
    yardFree(&yard);
}

static cpShape *shapeAt(const Yard *yard, cpFloat x, cpFloat y) {
    return cpSpacePointQueryNearest(yard->space, cpv(x, y), 0, CP_SHAPE_FILTER_ALL, NULL);
}

static void liftShape(cpShape *shape, void *yard) {
    cpBodySetPosition(cpShapeGetBody(shape), cpv(0, 900));
    cpBodySetPosition(((Yard *)yard)->shelf, cpv(0, -900));
}

static void liftInStep(cpConstraint *joint, cpSpace *space) {
    (void)joint;
    Yard *yard = cpSpaceGetUserData(space);
    liftShape(yard->outlines[5], yard);
}

static void expectLifted(cpxWorld *world, void *data) {
    (void)world;
    const Yard *yard = data;
    ck_assert(shapeAt(yard, 0, 900) == yard->outlines[5] && shapeAt(yard, 300, -900) == yard->ball);
}

LOOP_TEST(queriesSeeAMoveWithNoReindex, 3) {
    Yard yard = yardNew(run == 2 ? 2 : 80);
    if (run == 0) liftShape(yard.outlines[5], &yard);
    if (run == 1)
        cpSpaceBBQuery(yard.space, cpBBNew(49, 49, 51, 51), CP_SHAPE_FILTER_ALL, liftShape, &yard);
    if (run == 2) {
        cpSpaceSetUserData(yard.space, &yard);
        cpConstraintSetPostSolveFunc(yard.rope, liftInStep);
        EXPECT_OK(cpxWorldSetPostStepFunc(yard.world, expectLifted, &yard));
        steps(&yard, 1);
        EXPECT_OK(cpxWorldSetPostStepFunc(yard.world, NULL, NULL));
    }
    expectLifted(yard.world, &yard);
    yardFree(&yard);
}

TEST(aPolygonCanBeQueriedStraightAfterNewVertices) {
    Yard yard = sleepingYardNew();
    cpVect corners[8];
    for (int i = 0; i < 8; i++) corners[i] = cpvmult(cpvforangle(i * CP_PI / 4), 9);
    cpPolyShapeSetVerts(yard.outlines[5], 8, corners, cpTransformIdentity);
    const cpVect beside = cpvadd(cpBodyGetPosition(yard.boxes[5]), cpv(15, 0));
    ck_assert(cpfabs(cpShapePointQuery(yard.outlines[5], beside, NULL) - 6) < 0.05);
    yardFree(&yard);
}

LOOP_TEST(aTypeMayChangeAmongSleepers, 4) {
    Yard yard = sleepingYardNew();
    cpBody *body = run < 2 ? yard.boxes[1] : yard.shelf;
    const cpBodyType types[] = {CP_BODY_TYPE_STATIC, CP_BODY_TYPE_KINEMATIC, CP_BODY_TYPE_KINEMATIC,
                                CP_BODY_TYPE_DYNAMIC};
    cpBodySetType(body, types[run]);
    if (run == 3) cpBodySetMass(body, 50), cpBodySetMoment(body, 5000);
    ck_assert(countSleepers(&yard) == (run < 2 ? 3 : 0));
    steps(&yard, 5);
    cpxBuffer save = {0};
    EXPECT_OK(cpxWorldSave(yard.world, &save));
    cpxBufferFree(&save);
    yardFree(&yard);
}

TEST(aJointWithNoBodyToMoveWaits) {
    Yard yard = sleepingYardNew();
    cpBody *box = yard.boxes[5];
    cpConstraint *pin = cpPinJointNew(box, yard.shelf, cpvzero, cpv(50, 200));
    cpxWorldAddConstraint(yard.world, pin);
    cpBodySetType(box, CP_BODY_TYPE_KINEMATIC);
    cpBodySetPosition(box, cpv(50, 100));
    steps(&yard, 10);
    ck_assert(cpBodyGetPosition(box).y == 100 && cpConstraintGetImpulse(pin) == 0);
    cpBodySetType(box, CP_BODY_TYPE_DYNAMIC);
    cpBodySetMass(box, 1), cpBodySetMoment(box, 70);
    steps(&yard, 1);
    ck_assert(cpConstraintGetImpulse(pin) > 0);
    yardFree(&yard);
}

typedef struct Walk {
    const Yard *yard;
    int visits[BOXES];
} Walk;

static void pushEach(cpBody *body, void *data) {
    Walk *walk = data;
    for (int i = 0; i < BOXES; i++) walk->visits[i] += walk->yard->boxes[i] == body;
    if (body != walk->yard->shelf) cpBodySetVelocity(body, cpv(0, 100));
}

TEST(aWalkThatWakesBodiesVisitsEachOnce) {
    Yard yard = sleepingYardNew();
    Walk walk = {.yard = &yard};
    cpSpaceEachBody(yard.space, pushEach, &walk);
    for (int i = 0; i < BOXES; i++) ck_assert(walk.visits[i] == 1);
    steps(&yard, 2);
    for (int i = 0; i < BOXES; i++) ck_assert(cpBodyGetVelocity(yard.boxes[i]).y > 50);
    yardFree(&yard);
}

TEST(turningSleepOffWakesAll) {
    Yard yard = sleepingYardNew();
    cpSpaceSetSleepTimeThreshold(yard.space, INFINITY);
    ck_assert(countSleepers(&yard) == 0);
    yardFree(&yard);
}

LOOP_TEST(aBodySleepsWithAllThatItTouches, 3) {
    Yard yard = yardNew(5);
    cpBodySleep(yard.boxes[run]);
    ck_assert(countSleepers(&yard) == 3);
    cpBodySleep(yard.boxes[(run + 1) % 3]);
    cpBodySleepWithGroup(yard.boxes[3 + run], yard.boxes[0]);
    steps(&yard, 2);
    ck_assert(countSleepers(&yard) == BOXES);
    cpBodyActivate(yard.boxes[5]);
    ck_assert(countSleepers(&yard) == 0);
    yardFree(&yard);
}

TEST(whatRestsOnAKinematicBodyStaysAwake) {
    Yard yard = yardNew(5);
    cpBodySetType(yard.shelf, CP_BODY_TYPE_KINEMATIC);
    steps(&yard, 2);
    cpBodySleep(yard.boxes[2]);
    ck_assert(countSleepers(&yard) == 0);
    yardFree(&yard);
}

TEST(aSpatialHashIsNotTaken) {
    Yard yard = sleepingYardNew();
    cpSpaceUseSpatialHash(yard.space, 5, 100);
    cpBodySetPosition(yard.shelf, cpv(0, -900));
    ck_assert(shapeAt(&yard, 300, -900) == yard.ball);
    yardFree(&yard);
}

// As in a file that was compiled without redirect.h.
#undef cpxWorldNew
#undef cpShapeSetFriction
#undef cpCircleShapeSetOffset
cpxWorld *cpxWorldNew(cpSpace *space, double dt);
void cpShapeSetFriction(cpShape *shape, cpFloat friction);
void cpCircleShapeSetOffset(cpShape *shape, cpVect offset);

enum { POSTS = 200 };

static Rig levelNew(bool isHeard, cpShape *posts[POSTS]) {
    Rig rig = {.space = cpSpaceNew()};
    rig.world = (isHeard ? cpxWorldNewRedirected : cpxWorldNew)(rig.space, DT);
    rig.history = cpxHistoryNew(rig.world, 16 * MEBIBYTE);
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, NULL, NULL));
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    for (int i = 0; i < POSTS; i++)
        posts[i] = cpxWorldAddShape(rig.world, cpCircleShapeNew(ground, 5, cpv(20 * i, 0)));
    runSteps(rig, 5);
    return rig;
}

static void expectFrictionToRewind(Rig rig, cpShape *post) {
    const cpxFrame frame = cpxWorldGetFrame(rig.world);
    const cpFloat friction = cpShapeGetFriction(post);
    cpShapeSetFriction(post, friction + 1);
    runSteps(rig, 2);
    EXPECT_OK(cpxHistorySeek(rig.history, frame));
    ck_assert(cpShapeGetFriction(post) == friction);
    EXPECT_OK(cpxHistorySeek(rig.history, frame + 1));
    ck_assert(cpShapeGetFriction(post) == friction + 1);
}

LOOP_TEST(anUnheardEditEndsTheFramesOnceAndIsNeverFiledWrongly, 2) {
    cpShape *posts[POSTS];
    const Rig rig = levelNew(true, posts);
    cpShapeSetFriction(posts[POSTS - 1], 1);
    runSteps(rig, run ? POSTS : 2);
    // That it goes unseen for a while is what shows that a frame compares next to nothing.
    ck_assert((cpxHistoryGetFirstFrame(rig.history) > 1) == run);
    EXPECT_REFUSAL(cpxHistorySeek(rig.history, 3), CPX_ERROR_RANGE, "every file");
    runSteps(rig, 2);
    expectFrictionToRewind(rig, posts[POSTS / 2]);
    rigFree(rig);
}

TEST(withNoHeaderAnOutlineThatIsNotReindexedIsFoundInTheEnd) {
    cpShape *posts[POSTS];
    const Rig rig = levelNew(false, posts);
    expectFrictionToRewind(rig, posts[POSTS / 2]);
    cpCircleShapeSetOffset(posts[POSTS - 1], cpvzero);
    runSteps(rig, POSTS);
    cpCircleShapeSetOffset(posts[POSTS / 3], cpvzero);
    runSteps(rig, 2);
    EXPECT_OK(cpxHistorySeek(rig.history, cpxWorldGetFrame(rig.world) - 2));
    ck_assert(cpCircleShapeGetOffset(posts[POSTS / 3]).x > 0);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert(cpCircleShapeGetOffset(posts[POSTS - 1]).x > 0);
    rigFree(rig);
}
