// The calls of local_time.h, from inside the physics.
#include "../support/rig.h"

typedef struct Spell {
    cpxWorld *world;
    cpBody *target;
    cpShape *zone;
    cpxTimer timer;
} Spell;

static void ignoreTimer(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void callAll(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)gravity, (void)damping, (void)dt;
    const Spell *spell = cpBodyGetUserData(body);
    if (cpxWorldGetFrame(spell->world) != 4) return;
    EXPECT_OK(cpxWorldSetBodyTimeScale(spell->world, spell->target, 0.5));
    EXPECT_OK(cpxWorldSetTimeZone(spell->world, spell->zone, 0.5, 0));
    EXPECT_OK(cpxTimerSetClock(spell->world, spell->timer, spell->target));
    ck_assert(cpxWorldGetBodyTimeScale(spell->world, spell->target) == 0.25);
}

TEST(eachCallTakesEffectFromTheNextStep) {
    const Rig rig = rigNew(MEBIBYTE);
    cpShape *zone = cpCircleShapeNew(cpSpaceGetStaticBody(rig.space), 400, cpvzero);
    cpShapeSetSensor(zone, cpTrue);
    Spell spell = {rig.world, addBall(rig, cpvzero, 4), cpxWorldAddShape(rig.world, zone),
                   cpxTimerAfter(rig.world, 1, ignoreTimer, NULL)};
    cpBodySetVelocity(spell.target, cpv(60, 0));
    cpBody *caller = addCrate(rig, cpv(-500, 0));
    cpBodySetUserData(caller, &spell);
    cpBodySetVelocityUpdateFunc(caller, callAll);
    expectExactReplay(rig, 4 + 8);
    ck_assert_double_eq_tol(cpBodyGetPosition(spell.target).x, 4 + 2, 1e-3);
    ck_assert_double_eq_tol(cpxTimerGetProgress(rig.world, spell.timer), (4 + 2) * DT, 1e-6);
    rigFree(rig);
}
