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
