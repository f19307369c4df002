// A belt that swings a long way in one step.
#include "../support/belt_rig.h"

typedef enum Cargo { CARGO_CRATE, CARGO_BALL, CARGO_PLANK, CARGO_COUNT } Cargo;

/// The lowest that the cargo is above the belt's axis, after the belt has swung about its middle.
static double clearanceAfterSwing(Cargo kind, bool hasSlats, cpFloat x, cpFloat angle) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpv(-150, 0), cpv(150, 0), hasSlats ? 1 : 0);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, hasSlats ? 25 : 0));
    const cpVect half = kind == CARGO_PLANK ? cpv(45, 4) : cpv(15, 15);
    const cpVect place = {x, BELT_RADIUS + half.y - 0.05};
    const cpBody *body = kind == CARGO_BALL ? addBall(rig, place, half.y)
                                            : addBox(rig, place, 2 * half.x, 2 * half.y);
    runSteps(rig, 10);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpvzero, angle}));
    runSteps(rig, 1);
    const cpVect rotation = cpvforangle(angle),
                 tilt = cpvunrotate(cpBodyGetRotation(body), rotation);
    const cpFloat reach =
        kind == CARGO_BALL ? half.y : fabs(tilt.y) * half.x + fabs(tilt.x) * half.y;
    const double clearance = cpvunrotate(cpBodyGetPosition(body), rotation).y - reach;
    rigFree(rig);
    return clearance;
}

LOOP_TEST(swingDoesNotPassThroughCargoThatTouches, 2 * CARGO_COUNT) {
    double sink = 0;
    for (int x = -100; x <= 100; x += 25) {
        for (int degrees = -175; degrees <= 175; degrees += 10) {
            const double clearance =
                clearanceAfterSwing((Cargo)(run / 2), run % 2, x, degrees * DEGREE);
            sink = fmax(sink, BELT_RADIUS - clearance);
        }
    }
    EXPECT_BELOW(sink, 0.5);
}

// Asleep, or being carried, on a bent belt that swings about its end and then straight on again.
LOOP_TEST(swingKeepsCargoOnTopWhateverItWasDoing, 4) {
    const cpVect points[] = {{0, 0}, {150, 0}, {300, 40}};
    for (int degrees = 15; degrees <= 60; degrees += 15) {
        const Rig rig = rigNew(0);
        cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
        cpxConveyor *belt = addPathBelt(rig, 3, points, run % 2 ? BELT_SPEED : 0);
        cpBody *body =
            run / 2 ? addBall(rig, cpv(60, RIDE_HEIGHT), 15) : addCrate(rig, cpv(60, RIDE_HEIGHT));
        runSteps(rig, 52);
        ck_assert(cpBodyIsSleeping(body) == !(run % 2));
        for (int swing = 1; swing <= 2; swing++) {
            const cpFloat angle = swing * degrees * DEGREE;
            EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpvzero, angle}));
            runSteps(rig, 1);
            const cpFloat height = cpvunrotate(cpBodyGetPosition(body), cpvforangle(angle)).y;
            EXPECT(height > BELT_RADIUS, "swing %d of %d degrees leaves it at %g", swing, degrees,
                   height);
        }
        rigFree(rig);
    }
}

// The belt drops away from under a crate, or takes its tip past one.
LOOP_TEST(swingLeavesAloneWhatItMovesAwayFrom, 2) {
    const Rig rig = floorRigNew(0);
    cpxConveyor *belt = addBelt(rig, cpv(-150, 0), cpv(150, 0), 0);
    const cpVect place = run ? cpv(150 + RIDE_HEIGHT, 0) : cpv(-100, RIDE_HEIGHT);
    cpBody *crate = addCrate(rig, place);
    runSteps(rig, 10);
    ck_assert_int_eq(beltContact(crate).count, 1);
    EXPECT_OK(cpxConveyorSetPose(belt, (cpxPose){cpvzero, 60 * DEGREE}));
    runSteps(rig, 1);
    ck_assert(cpveql(cpBodyGetPosition(crate), place) && cpBodyGetAngle(crate) == 0);
    rigFree(rig);
}
