// Bad arguments to the calls of local_time.h.
#include "../support/rig.h"

static void ignoreTimer(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void refusePart(cpBody *body, void *world) {
    EXPECT_REFUSAL(cpxWorldSetBodyTimeScale(world, body, 0.5), CPX_ERROR_ARGUMENT, "belt");
}

TEST(badArgumentsChangeNothing) {
    const Rig rig = rigNew(0), other = rigNew(0);
    cpxWorld *world = rig.world;
    ck_assert(cpxConveyorNew(world, cpv(0, -99), cpv(200, -99), 10));
    cpSpaceEachBody(rig.space, refusePart, world);
    ck_assert(strstr(cpxGetError(), "belt"));
    cpShape *zone = shapeOf(addBall(rig, cpv(99, 99), 9));
    cpShapeSetSensor(zone, cpTrue);
    EXPECT_OK(cpxWorldSetTimeZone(world, zone, 0.5, 0));
    cpBody *crate = addCrate(rig, cpvzero), *stranger = addCrate(other, cpvzero);
    const cpxTimer timer = cpxTimerAfter(world, 1, ignoreTimer, NULL);
    const uint64_t hash = cpxWorldGetHash(world);
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    const double badScales[] = {-0.5, 0.01, 1.01, NAN, INFINITY};
    for (int i = 0; i < 5; i++) {
        EXPECT_REFUSAL(cpxWorldSetBodyTimeScale(world, crate, badScales[i]), bad, "1/64");
        EXPECT_REFUSAL(cpxWorldSetTimeZone(world, zone, badScales[i], 0), bad, "1/64");
    }
    EXPECT_REFUSAL(cpxWorldSetBodyTimeScale(NULL, crate, 1), bad, "world is NULL");
    EXPECT_REFUSAL(cpxWorldSetBodyTimeScale(world, NULL, 1), bad, "body is NULL");
    EXPECT_REFUSAL(cpxWorldSetBodyTimeScale(world, stranger, 0), bad, "add it first");
    EXPECT_REFUSAL(cpxWorldGetBodyTimeScale(NULL, crate), 1, "world is NULL");
    EXPECT_REFUSAL(cpxWorldGetBodyTimeScale(world, NULL), 1, "body is NULL");
    EXPECT_REFUSAL(cpxWorldSetTimeZone(NULL, zone, 1, 0), bad, "world is NULL");
    EXPECT_REFUSAL(cpxWorldSetTimeZone(world, NULL, 1, 0), bad, "sensor is NULL");
    EXPECT_REFUSAL(cpxWorldSetTimeZone(world, zone, 0, -1), bad, "edge");
    EXPECT_REFUSAL(cpxWorldSetTimeZone(world, zone, 0, NAN), bad, "edge");
    EXPECT_REFUSAL(cpxWorldSetTimeZone(world, shapeOf(crate), 0, 0), bad, "cpShapeSetSensor");
    EXPECT_REFUSAL(cpxWorldSetTimeZone(other.world, zone, 0, 0), bad, "add it first");
    EXPECT_REFUSAL(cpxTimerSetClock(NULL, timer, crate), bad, "world is NULL");
    EXPECT_REFUSAL(cpxTimerSetClock(world, (cpxTimer){99}, crate), bad, "expired");
    EXPECT_REFUSAL(cpxTimerSetClock(world, timer, stranger), bad, "add it first");
    ck_assert(cpxWorldGetHash(world) == hash);
    rigFree(rig);
    rigFree(other);
}
