// Cleats, on belts plain and odd.
#include "../support/belt_rig.h"

static cpxConveyor *addLift(Rig rig, cpVect top, double wind) {
    cpxConveyor *belt = addBelt(rig, cpvzero, top, BELT_SPEED);
    EXPECT_OK(cpxConveyorSetCleats(belt, 10, 25, 3));
    windBelt(rig, belt, wind);
    return belt;
}

/// Steps until `cargo` has gone over `top`, and returns the deepest that a part was in it.
static double liftOver(Rig rig, cpBody *cargo, cpVect top) {
    double sink = 0, height = 0;
    for (int step = 0; step < 900 && cpBodyGetPosition(cargo).x < top.x + 60; step++) {
        runSteps(rig, 1);
        sink = fmax(sink, beltContact(cargo).depth);
        height = fmax(height, cpBodyGetPosition(cargo).y);
    }
    EXPECT(height > top.y + BELT_RADIUS, "the cargo rose only to %g", height);
    return sink;
}

// A ball or a crate rides a cleat from the lower roller over the upper one.
LOOP_TEST(cleatsLiftFrictionlessCargo, 4 * PHASES) {
    const Rig rig = rigNew(0);
    const cpVect uphill = cpvforangle(60 * DEGREE), top = cpvmult(uphill, 400);
    cpxConveyor *belt = addLift(rig, top, run * 0.77);
    const cpVect place = cpvrotate(cpv(cpxConveyorGetTravel(belt) + 18, RIDE_HEIGHT), uphill);
    cpBody *cargo = run % 2 ? addCrate(rig, place) : addBall(rig, place, 15);
    cpBodySetAngle(cargo, 60 * DEGREE);
    cpBodySetVelocity(cargo, cpvmult(uphill, BELT_SPEED));
    cpShapeSetFriction(shapeOf(cargo), 0);
    const double sink = liftOver(rig, cargo, top);
    EXPECT_BELOW(sink, 2);
    rigFree(rig);
}

// A chute rolls the ball to the lower roller, where the cleats come up from beneath. Like any first
// contact in Chipmunk, the blow may be as deep as one step's approach.
LOOP_TEST(cleatsScoopUpAFrictionlessBall, 4 * PHASES) {
    const Rig rig = rigNew(0);
    const cpVect top = cpvmult(cpvforangle(60 * DEGREE), 400);
    addLift(rig, top, run * 2.7);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    cpxWorldAddShape(rig.world, cpSegmentShapeNew(ground, cpv(-100, 20), cpv(-10, -2), 2));
    cpBody *ball = addBall(rig, cpv(-60, 27.3), 15);
    cpShapeSetFriction(shapeOf(ball), 0);
    const double blow = liftOver(rig, ball, top);
    EXPECT_BELOW(blow, 5 * BELT_SPEED * DT);
    rigFree(rig);
}

LOOP_TEST(cleatsGoRoundTheOutlineAtTheVelocityTheyClaim, 4) {
    const cpVect points[] = {{0, 0}, {200, 0}, {300, 100}, {500, 100}};
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addPathBelt(rig, run & 1 ? 4 : 2, points, run & 2 ? -300 : 300);
    EXPECT_OK(cpxConveyorSetCleats(belt, 10, 25, 3));
    runSteps(rig, 1);
    const Parts cleats = cleatsOf(belt), segments = segmentsOf(belt);
    ck_assert_int_eq(cleats.count, 10);
    cpBody *body = cpShapeGetBody(cleats.shapes[3]);
    cpBB swept = cpShapeGetBB(cleats.shapes[3]);
    for (int step = 0; step < 250; step++) {
        const cpVect foot = cpvadd(cpBodyGetPosition(body), cpvmult(cpBodyGetVelocity(body), DT));
        const cpFloat angle = cpBodyGetAngle(body) + cpBodyGetAngularVelocity(body) * DT;
        runSteps(rig, 1);
        EXPECT(cpvnear(cpBodyGetPosition(body), foot, OR_FLOATS(1e-9, 2e-4)),
               "the velocity was wrong");
        EXPECT(cpvnear(cpBodyGetRotation(body), cpvforangle(angle), OR_FLOATS(1e-9, 2e-4)),
               "the spin was wrong");
        cpFloat clearance = INFINITY;
        for (int i = 0; i < segments.count; i++) {
            clearance = cpfmin(clearance, cpShapePointQuery(segments.shapes[i], foot, NULL));
        }
        EXPECT(fabs(clearance) < 0.02, "the foot is %g off the surface", clearance);
        swept = cpBBMerge(swept, cpShapeGetBB(cleats.shapes[3]));
    }
    const cpVect end = points[run & 1 ? 3 : 1];
    EXPECT(cpBBContainsBB(swept, cpBBNew(-34, -34.99, end.x + 34, end.y + 34.99)), "no full lap");
    EXPECT(swept.t < end.y + 35.01, "a cleat reaches %g", swept.t);
    rigFree(rig);
}

TEST(cleatsAreEvenlySpacedAndMoveWithTheTread) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, 0, 0);
    EXPECT_OK(cpxConveyorSetCleats(belt, 10, 25, 3));
    runSteps(rig, 30);
    const Parts cleats = cleatsOf(belt);
    const double pitch = 2 * (BELT_LENGTH + CP_PI * BELT_RADIUS) / 10;
    for (int i = 0; i < 4; i++) {
        const cpVect foot = cpv(cpxConveyorGetTravel(belt) + i * pitch, BELT_RADIUS);
        EXPECT_BELOW(cpvdist(partStart(cleats.shapes[i]), foot), 1e-9);
    }
    EXPECT_OK(cpxConveyorSetCleats(belt, 0, 0, 0));
    ck_assert_int_eq(cleatsOf(belt).count, 0);
    ck_assert_int_eq(countBodies(rig), 1);
    rigFree(rig);
}

static cpFloat pick(uint64_t *random, cpFloat a, cpFloat b, cpFloat c, cpFloat d) {
    const cpFloat choices[] = {a, b, c, d};
    return choices[randomBelow(random, 4)];
}

static cpxConveyor *addOddBelt(Rig rig, uint64_t *random) {
    cpVect points[6] = {{0, 0}};
    cpFloat heading = 0;
    for (int i = 1; i < 6; i++) {
        heading += pick(random, 0, 1e-7, 0.3, 2.6) * (randomBelow(random, 2) ? 1 : -1);
        points[i] =
            cpvadd(points[i - 1], cpvmult(cpvforangle(heading), pick(random, 1e-3, 2, 50, 90)));
    }
    const int count = 2 + randomBelow(random, 5);
    cpxConveyor *belt = cpxConveyorNewPath(rig.world, count, points, pick(random, 0, 1e-6, 5, 40));
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, pick(random, 0, 3, 50, 1e12)));
    const cpFloat height = pick(random, OR_FLOATS(1e-300, 1e-37), 1, 20, 500);
    EXPECT_OK(cpxConveyorSetCleats(belt, 3, height, pick(random, 0, 1e-6, 2, 30)));
    return belt;
}

// Chipmunk aborts on a body that is not finite, so the cargo is a witness too.
LOOP_TEST(oddBeltsStayFinite, 100) {
    uint64_t random = (uint64_t)run;
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addOddBelt(rig, &random);
    for (int step = 0; step < 60; step++) {
        if (step % 10 == 0) {
            EXPECT_OK(cpxConveyorSetSpeed(belt, pick(&random, 0, -100, 50000, 1e12)));
            const cpVect place = cpv(randomBetween(&random, -10, 90), 10);
            cpShapeSetFriction(shapeOf(step % 20 ? addCrate(rig, place) : addBall(rig, place, 9)),
                               1);
        }
        runSteps(rig, 1);
        const Parts cleats = cleatsOf(belt);
        for (int i = 0; i < cleats.count; i++) {
            const cpVect tip = partEnd(cleats.shapes[i]);
            const cpVect velocity =
                cpBodyGetVelocityAtWorldPoint(cpShapeGetBody(cleats.shapes[i]), tip);
            EXPECT(cpvlength(tip) < 1200 && isfinite(cpvlength(velocity)), "cleat %d is lost", i);
        }
    }
    rigFree(rig);
}
