// Cargo must not feel where one segment ends and the next begins.
#include "../support/belt_rig.h"

enum { STYLES = 4, MINUTE = 3600 };
static const cpFloat segmentLengths[STYLES] = {0, BELT_LENGTH, 50, 12};

/// A minute on two segments. Slats bring more seams than that in a tenth of the time.
static int stepsFor(int run) {
    return run % STYLES == 1 ? MINUTE : MINUTE / 10;
}

static Rig rigWithBelt(int run) {
    const Rig rig = rigNew(0);
    addLevelBelt(rig, segmentLengths[run % STYLES], run / STYLES);
    return rig;
}

static double topSpeed(Rig rig, cpBody *const *bodies, int count, int steps) {
    double speed = 0;
    for (int step = 0; step < steps; step++) {
        runSteps(rig, 1);
        for (int i = 0; i < count; i++)
            speed = fmax(speed, cpvlength(cpBodyGetVelocity(bodies[i])));
    }
    return speed;
}

/// Lengths are in units of `scale`.
static void expectSteadyHold(Rig rig, cpBody *crate, int steps, double scale) {
    runSteps(rig, 120);
    const cpFloat height = cpBodyGetPosition(crate).y;
    double hop = 0, pushError = 0;
    for (int step = 0; step < steps; step++) {
        runSteps(rig, 1);
        const BeltContact contact = beltContact(crate);
        EXPECT(contact.count == 1, "%d contacts in step %d", contact.count, step);
        hop = fmax(hop, fabs(cpBodyGetPosition(crate).y - height) / scale);
        pushError = fmax(pushError, fabs(contact.impulse.x / DT / (GRIP * GRAVITY * scale) - 1));
    }
    EXPECT_BELOW(hop, 0.001);
    EXPECT_BELOW(pushError, 0.01);
}

LOOP_TEST(heldCrateNeitherHopsNorLosesItsPush, STYLES *PHASES) {
    const Rig rig = rigWithBelt(run);
    addStop(rig, 400);
    expectSteadyHold(rig, addCrate(rig, cpv(380, RIDE_HEIGHT)), stepsFor(run), 1);
    rigFree(rig);
}

LOOP_TEST(heldCrateIsAsSteadyInMetres, PHASES) {
    const double metres = 0.01;
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpv(0, -GRAVITY * metres));
    cpSpaceSetCollisionSlop(rig.space, 0.1 * metres);
    cpxConveyor *belt = cpxConveyorNew(rig.world, cpvzero, cpv(6, 0), BELT_RADIUS * metres);
    EXPECT_OK(cpxConveyorSetFriction(belt, 0.8));
    EXPECT_OK(cpxConveyorSetSpeed(belt, BELT_SPEED * metres));
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, 6));
    windBelt(rig, belt, run * 0.7521);
    addStop(rig, 4);
    expectSteadyHold(rig, addBox(rig, cpv(3.8, RIDE_HEIGHT * metres), 0.3, 0.3), MINUTE, metres);
    rigFree(rig);
}

SAMPLED_TEST(heldStackStandsStill, STYLES *PHASES, 3) {
    const Rig rig = rigWithBelt(run);
    addStop(rig, 400);
    cpBody *crates[5];
    for (int i = 0; i < 5; i++) crates[i] = addCrate(rig, cpv(385, RIDE_HEIGHT + 29.95 * i));
    runSteps(rig, 240);
    const double speed = topSpeed(rig, crates, 5, stepsFor(run));
    EXPECT(cpBodyGetPosition(crates[4]).y > 140, "the stack has fallen");
    EXPECT_BELOW(speed, 2);
    rigFree(rig);
}

SAMPLED_TEST(heldQueueStandsStill, STYLES *PHASES, 3) {
    const Rig rig = rigWithBelt(run);
    cpSpaceSetCollisionSlop(rig.space, 0.5);
    addStop(rig, 500);
    cpBody *crates[10];
    for (int i = 0; i < 10; i++) crates[i] = addCrate(rig, cpv(480 - 35 * i, RIDE_HEIGHT));
    runSteps(rig, 300);
    // With floats a queue rides up by rounding, as on a plain segment, and hops after 40 seconds.
    const double speed = topSpeed(rig, crates, 10, stepsFor(run) / OR_FLOATS(1, 2));
    EXPECT_BELOW(speed, 0.5);
    rigFree(rig);
}

LOOP_TEST(rollingBallStaysLevel, STYLES *PHASES) {
    const Rig rig = rigWithBelt(run);
    cpSpaceSetCollisionSlop(rig.space, 0.5);
    addStop(rig, 400);
    cpBody *ball = addBall(rig, cpv(300, RIDE_HEIGHT - 0.4), 15);
    double verticalSpeed = 0;
    for (int step = 0; step < stepsFor(run); step++) {
        runSteps(rig, 1);
        verticalSpeed = fmax(verticalSpeed, fabs(cpBodyGetVelocity(ball).y));
    }
    EXPECT_BELOW(fabs(cpBodyGetAngularVelocity(ball) * 15 - BELT_SPEED), 0.001);
    EXPECT_BELOW(verticalSpeed, 0.01);
    rigFree(rig);
}

// The solver starts from the last step's impulses; a tall stack shows it if a seam loses them.
LOOP_TEST(slatsFeelLikeOneSegment, PHASES) {
    cpVect ends[2];
    for (int i = 0; i < 2; i++) {
        const Rig rig = rigNew(0);
        addLevelBelt(rig, i ? 12 : 0, run);
        addStop(rig, 400);
        cpBody *top = NULL;
        for (int j = 0; j < 5; j++) top = addCrate(rig, cpv(385, RIDE_HEIGHT + 29.95 * j));
        runSteps(rig, 100);
        ends[i] = cpBodyGetPosition(top);
        rigFree(rig);
    }
    EXPECT_BELOW(cpvdist(ends[0], ends[1]), 1e-6);
}

LOOP_TEST(contactIsWithASegmentBeneathAndIsNeverReportedBroken, STYLES) {
    const Rig rig = rigWithBelt(run);
    addStop(rig, 500);
    Tally tally = {0};
    tallyCollisions(rig, &tally);
    cpBody *crate = addCrate(rig, cpv(50, RIDE_HEIGHT));
    for (int step = 0; step < 900; step++) {
        runSteps(rig, 1);
        const cpShape *part = beltContact(crate).part;
        EXPECT(part && cpBBIntersects(cpShapeGetBB(part), cpShapeGetBB(shapeOf(crate))),
               "no segment beneath carries the crate in step %d", step);
        EXPECT(tally.begins > tally.separates, "the contact was reported broken");
        EXPECT(step > 200 || tally.begins == 1, "a riding crate changed segments");
    }
    EXPECT((tally.begins == 2) == (run == 0), "%d begins", tally.begins);
    rigFree(rig);
}

static cpBool ignoreTheFirst(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    return ++*(int *)data > 1;
}

// As with a one-way platform, through which a character is halfway.
TEST(ignoredContactStaysIgnoredAcrossSeams) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpvzero);
    addLevelBelt(rig, 12, 0);
    int begins = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = ignoreTheFirst;
    handler->userData = &begins;
    cpBody *crate = addCrate(rig, cpv(300, 15));
    runSteps(rig, 120);
    ck_assert_int_gt(begins, 2);
    ck_assert(cpveql(cpBodyGetPosition(crate), cpv(300, 15)));
    rigFree(rig);
}

static int compareStarts(const void *a, const void *b) {
    const cpFloat left = partStart(*(cpShape *const *)a).x,
                  right = partStart(*(cpShape *const *)b).x;
    return (left > right) - (left < right);
}

static void expectWholeBelt(cpxConveyor *belt, cpFloat segmentLength) {
    Parts parts = segmentsOf(belt);
    qsort(parts.shapes, (size_t)parts.count, sizeof *parts.shapes, compareStarts);
    const cpVect velocity = cpv(cpxConveyorGetSpeed(belt), 0);
    cpVect edge = cpvzero;
    for (int i = 0; i < parts.count; i++) {
        cpBody *body = cpShapeGetBody(parts.shapes[i]);
        const cpVect start = partStart(parts.shapes[i]), end = partEnd(parts.shapes[i]);
        EXPECT(cpvnear(start, edge, OR_FLOATS(1e-9, 2e-4)), "a hole or overlap from %g to %g",
               edge.x, start.x);
        EXPECT(segmentLength == 0 || end.x - start.x < segmentLength + OR_FLOATS(1e-9, 2e-4),
               "a segment too long");
        EXPECT(cpBodyGetType(body) == CP_BODY_TYPE_KINEMATIC, "a segment is not kinematic");
        EXPECT(cpveql(cpBodyGetVelocity(body), velocity), "a segment has the wrong velocity");
        edge = end;
    }
    EXPECT(cpvnear(edge, cpv(BELT_LENGTH, 0), OR_FLOATS(1e-9, 2e-4)), "the belt ends at %g",
           edge.x);
}

LOOP_TEST(noSpeedOpensAHoleOrAddsASegment, STYLES * 5) {
    const cpFloat speeds[] = {100, -77.7, 50000, 36000, CPX_CONVEYOR_MAX_VALUE};
    const cpFloat segmentLength = segmentLengths[run % STYLES];
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, segmentLength, 0);
    addStop(rig, 400);
    cpBody *crate = addCrate(rig, cpv(385, RIDE_HEIGHT));
    const int bodies = countBodies(rig);
    EXPECT(bodies == 2 + (segmentLength > 0 ? BELT_LENGTH / segmentLength : 0), "%d bodies",
           bodies);
    for (int step = 0; step < 200; step++) {
        const bool flips = step >= 100 && step % 2;
        EXPECT_OK(cpxConveyorSetSpeed(belt, flips ? -speeds[run / STYLES] : speeds[run / STYLES]));
        runSteps(rig, 1);
        expectWholeBelt(belt, segmentLength);
        EXPECT(fabs(cpBodyGetPosition(crate).y - RIDE_HEIGHT) < 0.2, "the crate is at height %g",
               cpBodyGetPosition(crate).y);
    }
    EXPECT(countBodies(rig) == bodies, "the count of bodies has changed");
    rigFree(rig);
}

static void countShape(cpShape *shape, void *data) {
    (void)shape;
    ++*(int *)data;
}

TEST(queriesMissASegmentThatWaitsItsTurn) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, 400, 0);
    int found = 0;
    cpSpaceBBQuery(rig.space, cpBBNew(-999, -99, 999, 99), CP_SHAPE_FILTER_ALL, countShape, &found);
    ck_assert(countBodies(rig) == 3 && segmentsOf(belt).count == 2 && found == 2);
    rigFree(rig);
}

TEST(twoSegmentsTakeTurns) {
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addLevelBelt(rig, BELT_LENGTH, 0);
    runSteps(rig, 60);
    const Parts parts = segmentsOf(belt);
    ck_assert_int_eq(parts.count, 2);
    cpShape *entering = parts.shapes[partStart(parts.shapes[0]).x > 1];
    cpShape *leaving = parts.shapes[entering == parts.shapes[0]];
    const cpFloat bodyX = cpBodyGetPosition(cpShapeGetBody(entering)).x;
    runSteps(rig, 60);
    EXPECT_BELOW(fabs(cpBodyGetPosition(cpShapeGetBody(entering)).x - bodyX - 100), 1e-9);
    EXPECT(cpvnear(partEnd(entering), cpv(200, 0), 1e-9), "the first has not grown");
    runSteps(rig, 360);
    EXPECT(cpvnear(partEnd(leaving), cpv(200, 0), 1e-9), "the second has not come round");
    rigFree(rig);
}

// Steady, and then with a new speed in every step, which is a sum of that many terms.
LOOP_TEST(travelAndSpacingDoNotDrift, 2) {
    const int steps = getenv("CPX_FIGURES") ? 10000000 : OR_SOAK(100000, 1000000);
    const cpFloat speeds[] = {123.456789, run ? 98.7654321 : 123.456789};
    const Rig rig = rigNew(0);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(BELT_LENGTH, 0), 0);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, BELT_LENGTH));
    for (int step = 0; step <= steps; step++) {
        EXPECT_OK(cpxConveyorSetSpeed(belt, speeds[step % 2]));
        EXPECT_OK(cpxWorldStep(rig.world));
    }
    const long double exact = ((long double)speeds[0] + speeds[1]) / 2 * DT * steps;
    const double drift = (double)fabsl(cpxConveyorGetTravel(belt) - exact);
    EXPECT_BELOW(drift, 1e-14 * steps);
    expectWholeBelt(belt, BELT_LENGTH);
    const Parts parts = segmentsOf(belt);
    const double seam = fmin(partEnd(parts.shapes[0]).x, partEnd(parts.shapes[1]).x);
    EXPECT_BELOW((double)fabsl(seam - fmodl(exact, BELT_LENGTH)), OR_FLOATS(1e-6, 1e-4));
    rigFree(rig);
}
