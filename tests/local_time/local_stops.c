// Stopping and removing slowed bodies, in a game that is compiled with redirect.h.
#include <chipmunk_ext/redirect.h>

#include "../support/rig.h"

static const cpVect thrown = {120, 40};

static cpBody *throwBall(Rig rig, double scale) {
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *ball = addBall(rig, cpvzero, 5);
    cpBodySetVelocity(ball, thrown);
    cpBodySetAngularVelocity(ball, 3);
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, ball, scale));
    runSteps(rig, 3);
    return ball;
}

static void expectToLeaveWith(Rig rig, cpBody *ball, cpVect velocity, cpFloat spin) {
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, ball, 1));
    runSteps(rig, 1);
    const cpVect actual = cpBodyGetVelocity(ball);
    EXPECT(cpveql(actual, velocity) && cpBodyGetAngularVelocity(ball) == spin,
           "it does %g, %g and turns at %g", actual.x, actual.y, cpBodyGetAngularVelocity(ball));
}

/// It has been frozen, and then saved and loaded, sought in an exact or a compact frame, or given
/// another velocity.
LOOP_TEST(aFrozenBodyCanBeStopped, 10) {
    const Rig rig = rigNew(MEBIBYTE);
    const bool stopsSpin = run % 2;
    const int before = run / 2;
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 5));
    cpBody *ball = throwBall(rig, 0);
    runSteps(rig, 100);
    if (before == 1) {
        cpxBuffer save;
        EXPECT_OK(cpxWorldSave(rig.world, &save));
        EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
        cpxBufferFree(&save);
    }
    if (before == 2 || before == 3) EXPECT_OK(cpxHistorySeek(rig.history, before == 2 ? 101 : 20));
    if (before == 4) cpBodySetVelocity(ball, thrown);
    if (stopsSpin) {
        cpBodySetAngularVelocity(ball, 0);
    } else {
        cpBodySetVelocity(ball, cpvzero);
    }
    runSteps(rig, 2);
    expectToLeaveWith(rig, ball, stopsSpin ? thrown : cpvzero, stopsSpin ? 0 : 3);
    rigFree(rig);
}

static void limitSpeed(cpxWorld *world, void *ball) {
    (void)world;
    cpBodySetVelocity(ball, cpvclamp(cpBodyGetVelocity(ball), 500));
    cpBodySetAngularVelocity(ball, cpfclamp(cpBodyGetAngularVelocity(ball), -9, 9));
}

TEST(writingBackWhatAFrozenBodyShowsDoesNotStopIt) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ball = throwBall(rig, 0);
    cpBodySetVelocity(addBall(rig, cpv(-20, 0), 5), cpv(60, 0));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, limitSpeed, ball));
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, limitSpeed, ball));
    expectExactReplay(rig, 30);
    cpBodySetPosition(ball, cpv(0, 100));
    expectToLeaveWith(rig, ball, thrown, 3);
    rigFree(rig);
}

/// Slowed or frozen, dynamic or kinematic, and by either call.
LOOP_TEST(aRemovedBodyHasTheVelocityOfItsOwnTime, 8) {
    const Rig rig = rigNew(MEBIBYTE);
    const double scale = run % 2 ? 0.25 : 0;
    cpBody *ball = throwBall(rig, 1);
    if (run / 2 % 2) cpBodySetType(ball, CP_BODY_TYPE_KINEMATIC);
    cpBodySetVelocity(ball, thrown);
    cpBodySetAngularVelocity(ball, 3);
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, ball, scale));
    runSteps(rig, 3);
    if (run < 4) {
        EXPECT_OK(cpxWorldRemoveBody(rig.world, ball));
    } else {
        cpSpaceRemoveShape(rig.space, shapeOf(ball));
        cpSpaceRemoveBody(rig.space, ball);
    }
    ck_assert(cpveql(cpBodyGetVelocity(ball), thrown));
    runSteps(rig, 2);
    cpSpaceAddBody(rig.space, ball);
    expectToLeaveWith(rig, ball, thrown, 3);

    EXPECT_OK(cpxHistorySeek(rig.history, 6));
    ck_assert(cpveql(cpBodyGetVelocity(ball), cpvmult(thrown, (cpFloat)scale)));
    expectToLeaveWith(rig, ball, thrown, 3);
    rigFree(rig);
}
