// The calls for immunity and winding, from inside a step.
#include "../support/rig.h"

typedef struct Hero {
    cpBody *body;
    int steps;
} Hero;

static void countStep(cpxWorld *world, void *steps) {
    (void)world;
    ++*(int *)steps;
}

static void callAll(cpxWorld *world, void *data) {
    Hero *hero = data;
    // A function that a step sets goes back with that step, so it is set early.
    if (cpxWorldGetFrame(world) == 2)
        EXPECT_OK(cpxWorldSetImmuneFunc(world, countStep, &hero->steps));
    if (cpxWorldGetFrame(world) != 10) return;
    EXPECT_OK(cpxWorldSetImmune(world, (cpxObject){CPX_OBJECT_BODY, .body = hero->body}, cpTrue));
    EXPECT_OK(cpxWorldAddImmuneState(world, &hero->steps, sizeof hero->steps));
    EXPECT_OK(cpxHistoryStartWinding(cpxWorldGetHistory(world), -1));
}

TEST(aStepMayMakeAHeroImmuneAndTurnTimeBack) {
    const Rig rig = rigNew(MEBIBYTE);
    Hero hero = {addBall(rig, cpvzero, 4), 0};
    cpBodySetVelocity(hero.body, cpv(60, 0));
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, callAll, &hero));
    runSteps(rig, 10 + 4);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 10 - 4);
    ck_assert_int_eq(hero.steps, 8 + 4);
    ck_assert_double_eq_tol(cpBodyGetPosition(hero.body).x, 10 + 4, 1e-3);
    rigFree(rig);
}
