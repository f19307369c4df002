// Many zones and many slowed bodies at once.
#include "../support/rig.h"

enum { BODIES = 128, MOST_ZONES = 40 };

static cpVect randomPoint(uint64_t *random, double reach) {
    const cpFloat x = (cpFloat)randomBetween(random, -reach, reach);
    return cpv(x, (cpFloat)randomBetween(random, -reach, reach));
}

static cpShape *addRandomZone(Rig rig, uint64_t *random) {
    cpBody *carrier = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpBodySetPosition(carrier, randomPoint(random, 100));
    const cpVect size = cpvadd(cpv(120, 120), randomPoint(random, 60));
    const int kind = randomBelow(random, 4);
    if (kind == 3) cpBodySetAngle(carrier, (cpFloat)randomBetween(random, 0, 3));
    cpShape *zone =
        cpxWorldAddShape(rig.world, kind == 0   ? cpCircleShapeNew(carrier, size.x / 2, cpv(9, 0))
                                    : kind == 1 ? cpSegmentShapeNew(carrier, cpvzero, size, 30)
                                                : cpBoxShapeNew(carrier, size.x, size.y, 5));
    cpShapeSetSensor(zone, cpTrue);
    const double scale = randomBetween(random, 0.7, 1);
    EXPECT_OK(cpxWorldSetTimeZone(rig.world, zone, scale, (cpFloat)(10 * randomBelow(random, 3))));
    return zone;
}

/// The getter tries every zone in full, and the step takes short cuts. Each body only spins, at 1
/// in its own time, so its spin is the scale that the step found.
LOOP_TEST(theStepFindsTheScaleThatTheGetterGives, 3) {
    static const int counts[] = {3, 10, MOST_ZONES};
    const Rig rig = rigNew(0);
    uint64_t random = (uint64_t)run;
    cpBody *bodies[BODIES];
    cpShape *zones[MOST_ZONES] = {NULL};
    for (int i = 0; i < BODIES; i++) {
        bodies[i] = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
        cpBodySetPosition(bodies[i], randomPoint(&random, 170));
        cpBodySetAngularVelocity(bodies[i], 1);
    }
    int slowed = 0;
    for (int step = 0; step < 30; step++) {
        for (int i = 0; i < counts[run]; i++) {
            const int choice = randomBelow(&random, 8);
            if (!zones[i]) {
                zones[i] = addRandomZone(rig, &random);
            } else if (choice == 0) {
                EXPECT_OK(cpxWorldDestroyBody(rig.world, cpShapeGetBody(zones[i])));
                zones[i] = NULL;
            } else if (choice == 1) {
                cpBodySetPosition(cpShapeGetBody(zones[i]), randomPoint(&random, 100));
            }
        }
        runSteps(rig, 1);
        for (int i = 0; i < BODIES; i++) {
            const cpFloat scale = (cpFloat)cpxWorldGetBodyTimeScale(rig.world, bodies[i]);
            EXPECT(cpBodyGetAngularVelocity(bodies[i]) == scale,
                   "step %d, body %d: %.17g, not %.17g", step, i,
                   cpBodyGetAngularVelocity(bodies[i]), scale);
            slowed += scale < 1;
        }
    }
    ck_assert_int_gt(slowed, 300);
    rigFree(rig);
}

TEST(theHashOfManySlowedBodiesIsTheSameWhicheverWasSlowedFirst) {
    uint64_t hashes[2];
    for (int order = 0; order < 2; order++) {
        const Rig rig = rigNew(0);
        cpBody *bodies[BODIES];
        for (int i = 0; i < BODIES; i++) bodies[i] = addBall(rig, cpv((cpFloat)(20 * i), 0), 5);
        for (int i = 0; i < BODIES; i++)
            EXPECT_OK(
                cpxWorldSetBodyTimeScale(rig.world, bodies[order ? i * 37 % BODIES : i], 0.5));
        hashes[order] = cpxWorldGetHash(rig.world);
        rigFree(rig);
    }
    ck_assert(hashes[0] == hashes[1]);
}
