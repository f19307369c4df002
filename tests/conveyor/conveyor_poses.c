// Belts that move as a whole.
#include "../support/belt_rig.h"

TEST(beltIsPlacedBeforeItsFirstStepAndSweepsAfter) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(100, 0), 0);
    cpShape *shape = segmentsOf(belt).shapes[0];
    cpBody *body = cpShapeGetBody(shape);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{500, 0}, CP_PI - 0.05}));
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(410, 0), 0, CP_SHAPE_FILTER_ALL, NULL));
    runSteps(rig, 1);
    ck_assert(cpBodyGetType(body) == CP_BODY_TYPE_STATIC);

    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{502, 0}, -CP_PI + 0.05}));
    ck_assert(cpvnear(partStart(shape), cpv(500, 0), OR_FLOATS(1e-9, 1e-4)));
    runSteps(rig, 1);
    ck_assert(cpvnear(partStart(shape), cpv(502, 0), OR_FLOATS(1e-9, 1e-4)));
    ck_assert(cpvnear(cpBodyGetVelocityAtWorldPoint(body, cpv(502, 0)), cpv(120, 0),
                      OR_FLOATS(1e-9, 1e-4)));
    EXPECT_BELOW(fabs(cpBodyGetAngularVelocity(body) - 6), OR_FLOATS(1e-9, 1e-4));

    runSteps(rig, 1);
    ck_assert(cpBodyGetType(body) == CP_BODY_TYPE_STATIC);
    ck_assert(cpveql(cpBodyGetVelocity(body), cpvzero) && cpBodyGetAngularVelocity(body) == 0);
    ck_assert(cpSpacePointQueryNearest(rig.space, cpv(410, -12), 0, CP_SHAPE_FILTER_ALL, NULL));
    rigFree(rig);
}

// From rest at once, up to a speed at which the belt clears the crate in a single step.
LOOP_TEST(liftCarriesItsCargo, 8) {
    const cpFloat rises[] = {1, 5, 20, 100};
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.3);
    cpxConveyor *belt = addLevelBelt(rig, run % 2 ? 20 : 0, 0);
    EXPECT_OK(cpxConveyorSetSpeed(belt, run % 2 ? BELT_SPEED : 0));
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 60);
    double sink = 0;
    for (int step = 1; step <= 60; step++) {
        const cpFloat height = step * rises[run / 2];
        EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{0, height}, 0}));
        runSteps(rig, 1);
        sink = fmax(sink, fabs(height + RIDE_HEIGHT - cpBodyGetPosition(crate).y));
    }
    EXPECT_BELOW(sink, 1);
    EXPECT_BELOW(fabs(cpBodyGetVelocity(crate).x - cpxConveyorGetSpeed(belt)), 0.001);
    rigFree(rig);
}

TEST(liftDoesNotPushCargoThatHasTurnedKinematic) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(300, 0), 0);
    cpBody *crate = addCrate(rig, cpv(100, RIDE_HEIGHT));
    runSteps(rig, 10);
    cpBodySetType(crate, CP_BODY_TYPE_KINEMATIC);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){{0, 5}, 0}));
    runSteps(rig, 1);
    EXPECT_BELOW(fabs(cpBodyGetPosition(crate).y - RIDE_HEIGHT), 0.01);
    rigFree(rig);
}

LOOP_TEST(swingingDiverterCarriesItsCargo, 2 * PHASES) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(300, 0), BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, run % 2 ? 20 : 0));
    cpBody *crate = addCrate(rig, cpv(30, RIDE_HEIGHT));
    runSteps(rig, 15 + run);
    double sink = 0;
    cpVect local = cpvzero;
    for (int step = 1; step <= 120; step++) {
        const cpFloat angle = 20 * DEGREE * sin(step * DT * CP_PI);
        EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpvzero, angle}));
        runSteps(rig, 1);
        local = cpvunrotate(cpBodyGetPosition(crate), cpvforangle(angle));
        sink = fmax(sink, fmax(RIDE_HEIGHT - local.y, beltContact(crate).depth));
    }
    EXPECT(local.x > 220 && local.y < RIDE_HEIGHT + 3, "the crate is at %g, %g", local.x, local.y);
    EXPECT_BELOW(sink, 1);
    rigFree(rig);
}
