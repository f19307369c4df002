// What a world shares with the rest of the program: its space, static bodies and the game's
// structs.
#include <chipmunk/chipmunk_structs.h>

#include "../support/later_chipmunk.h"
#include "../support/rig.h"

TEST(aSpaceHasOneWorldWhateverItsIndex) {
    const Rig rig = rigNew(0);
    cpSpaceUseSpatialHash(rig.space, 20, 100);
    EXPECT_REFUSAL(cpxWorldNew(rig.space, DT), NULL, "world");
    ck_assert_ptr_eq(cpxSpaceGetWorld(rig.space), rig.world);
    rigFree(rig);
}

static void countShape(cpShape *shape, void *count) {
    (void)shape;
    ++*(int *)count;
}

static void countOnBody(cpBody *body, cpShape *shape, void *count) {
    (void)body;
    countShape(shape, count);
}

static void countJoint(cpBody *body, cpConstraint *joint, void *count) {
    (void)body, (void)joint;
    ++*(int *)count;
}

TEST(aStaticBodyKeepsItsShapesAndJointsInAnotherSpace) {
    if (isLaterChipmunk()) return; // It lets no body have shapes in two spaces.
    cpSpace *other = cpSpaceNew();
    cpBody *ground = cpBodyNewStatic(), *stranger = cpSpaceAddBody(other, cpBodyNew(1, 1));
    cpShape *early = cpSpaceAddShape(other, cpCircleShapeNew(ground, 5, cpv(0, 50)));
    const Rig rig = rigNew(MEBIBYTE);
    cpxWorldAddShape(rig.world, cpCircleShapeNew(ground, 5, cpvzero));
    cpBody *crate = addCrate(rig, cpv(100, 0));
    runSteps(rig, 3);
    cpShape *late = cpSpaceAddShape(other, cpCircleShapeNew(ground, 5, cpv(0, 90)));
    cpConstraint *pin = cpSpaceAddConstraint(other, cpPivotJointNew(ground, stranger, cpvzero));
    cpxWorldAddShape(rig.world, cpCircleShapeNew(ground, 5, cpv(0, -50)));
    cpxWorldAddConstraint(rig.world, cpPivotJointNew(ground, crate, cpvzero));
    runSteps(rig, 3);
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    int inSpace = 0, shapes = 0, joints = 0;
    cpSpaceEachShape(rig.space, countShape, &inSpace);
    cpBodyEachShape(ground, countOnBody, &shapes);
    cpBodyEachConstraint(ground, countJoint, &joints);
    ck_assert(inSpace == 2 && shapes == 3 && joints == 1);
    rigFree(rig);
    ck_assert(cpShapeGetSpace(early) == other && cpShapeGetSpace(late) == other);
    cpSpaceRemoveConstraint(other, pin);
    cpSpaceRemoveShape(other, early);
    cpSpaceRemoveShape(other, late);
    ck_assert(!ground->shapeList && !ground->constraintList);
    cpSpaceFree(other);
    cpConstraintFree(pin);
    cpShapeFree(early);
    cpShapeFree(late);
    cpBodyFree(stranger);
    cpBodyFree(ground);
}

static void countArbiter(cpBody *body, cpArbiter *arbiter, void *count) {
    (void)body, (void)arbiter;
    ++*(int *)count;
}

static void expectOnBody(cpBody *body, int shapes, int joints, int arbiters) {
    int counts[3] = {0};
    cpBodyEachShape(body, countOnBody, &counts[0]);
    cpBodyEachConstraint(body, countJoint, &counts[1]);
    cpBodyEachArbiter(body, countArbiter, &counts[2]);
    EXPECT(counts[0] == shapes && counts[1] == joints && counts[2] == arbiters,
           "%d shapes, %d joints and %d arbiters", counts[0], counts[1], counts[2]);
}

static void addTwoJoints(Rig rig, cpBody *ground, cpBody *crate) {
    for (int i = 0; i < 2; i++)
        cpxWorldAddConstraint(rig.world, cpSimpleMotorNew(ground, crate, 0));
}

// The space's own static body, or one that was added to it. The other space's joint is at the head
// of the body's list, or between the world's.
LOOP_TEST(aBodyInTheSpaceKeepsWhatItHasInAnother, 6) {
    if (isLaterChipmunk()) return;
    const bool isBetween = run & 1, isLoad = run / 2 == 1, isAdded = run / 2 == 2;
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ground =
        isAdded ? cpxWorldAddBody(rig.world, cpBodyNewStatic()) : cpSpaceGetStaticBody(rig.space);
    cpxWorldAddShape(rig.world, cpCircleShapeNew(ground, 5, cpvzero));
    cpBody *crate = addCrate(rig, cpv(100, 0));
    addTwoJoints(rig, ground, crate);
    runSteps(rig, 3);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));

    cpSpace *other = cpSpaceNew();
    cpBody *stranger = cpSpaceAddBody(other, cpBodyNew(1, 1));
    cpShape *shapes[] = {cpSpaceAddShape(other, cpCircleShapeNew(ground, 5, cpv(0, 9))),
                         cpSpaceAddShape(other, cpCircleShapeNew(stranger, 5, cpvzero))};
    cpConstraint *motor = cpSpaceAddConstraint(other, cpSimpleMotorNew(ground, stranger, 0));
    cpSpaceStep(other, DT);
    if (isBetween) addTwoJoints(rig, ground, crate);
    runSteps(rig, 3);

    for (int i = 0; i < 2; i++) {
        if (i && !isLoad) EXPECT_OK(cpxHistorySeek(rig.history, 6));
        if (i && !isLoad) expectOnBody(ground, 2, isBetween ? 5 : 3, 1);
        EXPECT_OK(isLoad ? cpxWorldLoad(rig.world, save.data, save.size)
                         : cpxHistorySeek(rig.history, 3));
        expectOnBody(ground, 2, 3, 1);
        ck_assert(cpxWorldGetHash(rig.world) == hash);
    }
    cpSpaceRemoveConstraint(other, motor);
    for (int i = 0; i < 2; i++) cpSpaceRemoveShape(other, shapes[i]);
    expectOnBody(ground, 1, 2, 0);
    expectExactReplay(rig, 5);
    rigFree(rig);
    cpSpaceFree(other);
    cpConstraintFree(motor);
    for (int i = 0; i < 2; i++) cpShapeFree(shapes[i]);
    cpBodyFree(stranger);
    cpxBufferFree(&save);
}

TEST(anUnregisteredStaticBodyKeepsItsContactsInAnotherSpace) {
    if (isLaterChipmunk()) return;
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ground = cpxWorldAddBody(rig.world, cpBodyNewStatic());
    cpxWorldAddShape(rig.world, cpCircleShapeNew(ground, 5, cpvzero));
    EXPECT_OK(cpxHistoryUnregisterBody(rig.history, ground));
    runSteps(rig, 3);
    cpBodySetPosition(ground, cpv(1, 0));
    cpSpaceReindexShapesForBody(rig.space, ground);
    runSteps(rig, 3);

    cpSpace *other = cpSpaceNew();
    cpBody *ball = cpSpaceAddBody(other, cpBodyNew(1, 1));
    cpShape *shapes[] = {cpSpaceAddShape(other, cpCircleShapeNew(ground, 5, cpv(0, 9))),
                         cpSpaceAddShape(other, cpCircleShapeNew(ball, 5, cpvzero))};
    cpSpaceStep(other, DT);
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    ck_assert(cpBodyGetPosition(ground).x == 1);
    expectOnBody(ground, 2, 0, 1);
    for (int i = 0; i < 2; i++) cpSpaceRemoveShape(other, shapes[i]);
    rigFree(rig);
    cpSpaceFree(other);
    for (int i = 0; i < 2; i++) cpShapeFree(shapes[i]);
    cpBodyFree(ball);
}

TEST(theGameMayIntegrateABodyWithNoShape) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *camera = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpBodySetVelocity(camera, cpv(60, 0));
    runSteps(rig, 20);
    cpBodyUpdatePosition(camera, 1);
    runSteps(rig, 10);
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    ck_assert_double_eq_tol(cpBodyGetPosition(camera).x, 10, 1e-3);
    rigFree(rig);
}

typedef struct Hero {
    int score;
    cpBody body;
} Hero;

TEST(anObjectThatArrivesInGameMemoryIsRefused) {
    const Rig rig = rigNew(MEBIBYTE);
    Hero hero = {0};
    EXPECT_OK(cpxWorldAddState(rig.world, &hero, sizeof hero));
    runSteps(rig, 2);
    cpBodyInit(&hero.body, 1, 1);
    EXPECT_REFUSAL(cpxWorldAddBody(rig.world, &hero.body), NULL, "embedded");
    cpSpaceAddBody(rig.space, &hero.body);
    EXPECT_REFUSAL(cpxWorldStep(rig.world), CPX_ERROR_UNSUPPORTED, "embedded");
    EXPECT_REFUSAL(cpxSnapshotNew(rig.world), NULL, "embedded");
    cpSpaceRemoveBody(rig.space, &hero.body);
    runSteps(rig, 2);
    rigFree(rig);
}

TEST(anEmbeddedObjectRewindsBesideTheMembersThatAreRegistered) {
    const Rig rig = rigNew(MEBIBYTE);
    Hero hero = {0};
    EXPECT_OK(cpxWorldAddState(rig.world, &hero.score, sizeof hero.score));
    cpSpaceAddBody(rig.space, cpBodyInit(&hero.body, 1, 1));
    runSteps(rig, 5);
    const cpVect position = cpBodyGetPosition(&hero.body);
    hero.score = 1;
    EXPECT_OK(cpxWorldRemoveBody(rig.world, &hero.body));
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    ck_assert(!hero.score && cpBodyGetSpace(&hero.body) && cpveql(hero.body.p, position));
    rigFree(rig);
}
