// cpxSpaceStep with no update function honours its time step, and the forces given for it.
#include "../support/rig.h"

static const int rates[] = {15, 30, 45, 90, 120, 144, 180, 1000};

LOOP_TEST(aSecondOfCallsIsASecondOfSteps, sizeof rates / sizeof *rates) {
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(cpxWorldSetTimeScale(rig.world, 0));
    cpBody *hovering = addBall(rig, cpvzero, 5), *spun = addBall(rig, cpv(100, 0), 5);
    for (int i = 0; i < rates[run]; i++) {
        cpBodyApplyForceAtLocalPoint(hovering, cpv(0, GRAVITY), cpvzero);
        cpBodySetTorque(spun, cpBodyGetMoment(spun));
        cpxSpaceStep(rig.space, (cpFloat)1 / (cpFloat)rates[run]);
        ck_assert_double_le(cpvlength(cpBodyGetVelocity(hovering)), OR_FLOATS(1e-6, 1e-2));
    }
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 60);
    ck_assert_double_eq_tol(cpBodyGetAngularVelocity(spun), 1, 1e-4);
    rigFree(rig);
}

TEST(aForceOfOneSubstepActsForThatLongUnlessASeekDiscardsIt) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ball = addBall(rig, cpvzero, 5), *gone = addBall(rig, cpv(100, 0), 5);
    runSteps(rig, 1);
    for (int seeks = 1; seeks >= 0; seeks--) {
        cpBodySetForce(ball, cpv(240, 0));
        cpBodySetForce(gone, cpv(240, 0));
        cpxSpaceStep(rig.space, (cpFloat)(DT / 4));
        EXPECT_OK(seeks ? cpxHistorySeek(rig.history, 1) : cpxWorldDestroyBody(rig.world, gone));
        cpxSpaceStep(rig.space, (cpFloat)(DT * 3 / 4));
        ck_assert_double_eq_tol(cpBodyGetVelocity(ball).x, !seeks, 1e-5);
    }
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 3);
    rigFree(rig);
}

TEST(aWaveringClockTakesOneStepEachTime) {
    const Rig rig = rigNew(0);
    for (int i = 1; i <= 100; i++) {
        cpxSpaceStep(rig.space, (cpFloat)(DT * (i < 50 ? 0.96 : 1.04)));
        ck_assert_int_eq(cpxWorldGetFrame(rig.world), i);
    }
    cpxSpaceStep(rig.space, 1e6);
    ck_assert(strstr(cpxGetError(), "at most 10000 steps") && cpxWorldGetFrame(rig.world) == 100);
    rigFree(rig);
}
