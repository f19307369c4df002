// Winding goes both ways at any speed, and is drawn between two frames' poses.
#include "../support/rig.h"

#define NEAR OR_FLOATS(1e-6, 1e-2)

enum { FRAMES = 90 };

static void windSteps(Rig rig, double speed, int steps) {
    EXPECT_OK(cpxHistoryStartWinding(rig.history, speed));
    runSteps(rig, steps);
}

TEST(itGoesBothWaysAndWaitsAtEitherEnd) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    cpBody *crate = addCrate(rig, cpv(0, 200));
    uint64_t hashes[FRAMES + 1];
    for (int frame = 1; frame <= FRAMES; frame++) {
        runSteps(rig, 1);
        hashes[frame] = cpxWorldGetHash(rig.world);
    }
    static const struct {
        double speed;
        int steps, frame;
    } legs[] = {{-1, 10, 80}, {0, 5, 80}, {0.25, 8, 82},      {-3, 4, 70},    {-0.5, 6, 67},
                {-9, 20, 1},  {2, 3, 7},  {1e300, 2, FRAMES}, {-1e300, 1, 1}, {7, 5, 36}};
    for (size_t i = 0; i < sizeof legs / sizeof *legs; i++) {
        cpBodySetPosition(crate, cpv(500, 500));
        windSteps(rig, legs[i].speed, legs[i].steps);
        ck_assert_int_eq(cpxWorldGetFrame(rig.world), legs[i].frame);
        ck_assert(cpxWorldGetHash(rig.world) == hashes[legs[i].frame]);
        ck_assert(cpxHistoryIsRewinding(rig.history));
    }
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    runSteps(rig, 1);
    ck_assert(cpxHistoryGetLastFrame(rig.history) == 37 &&
              cpxWorldGetHash(rig.world) == hashes[37]);
    rigFree(rig);
}

TEST(itJumpsAGapBothWays) {
    const Rig rig = rigNew(MEBIBYTE);
    const cpBody *ball = addBall(rig, cpvzero, 5);
    for (int i = 0; i < 3; i++) {
        EXPECT_OK(cpxHistorySetRecording(rig.history, i != 1));
        runSteps(rig, 10);
    }
    windSteps(rig, -2, 6);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 8);
    windSteps(rig, 1, 2);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT / 2));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 21);
    ck_assert(cpveql(cpxWorldGetDrawPose(rig.world, ball).position, cpBodyGetPosition(ball)));
    rigFree(rig);
}

/// Whether the picture was on the frame, a whole one behind it, or in between.
LOOP_TEST(theTimeOfTenStepsGoesTenFramesAndPlayGoesOnWithoutAJump, 3) {
    const Rig rig = rigNew(MEBIBYTE);
    runSteps(rig, 40);
    if (run) EXPECT_OK(cpxWorldAdvance(rig.world, run == 1 ? DT : 1.3 * DT));
    const cpxFrame start = cpxWorldGetFrame(rig.world);
    const double shown = cpxWorldGetDrawFrame(rig.world);
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    for (int i = 0; i < 40; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT / 4));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), start - 10);
    ck_assert_double_eq_tol(cpxWorldGetDrawFrame(rig.world), shown - 10, 1e-6);
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    ck_assert_double_eq_tol(cpxWorldGetDrawFrame(rig.world), shown - 10, 1e-6);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), start - 9);
    rigFree(rig);
}

/// This file has no redirect.h, so only a look at every object can miss one. The first picture of a
/// frame reads the bodies, though it may restore nothing, and must look. Later ones need not.
LOOP_TEST(aBodyThatWasFreedUnheardIsMissedBeforeAPictureReadsIt, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, NULL, NULL));
    cpBody *body = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    runSteps(rig, 20);
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -0.1));
    if (run) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    cpSpaceRemoveBody(rig.space, body);
    cpBodyFree(body);
    EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 20);
    // Once it is missed, the frames that had it are gone.
    ck_assert_int_eq(cpxHistoryGetFirstFrame(rig.history) == 1, run);
    for (int i = 0; i < 20; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    ck_assert_int_ne(cpxHistoryGetFirstFrame(rig.history), 1);
    rigFree(rig);
}

typedef struct Fair {
    cpBody *bodies[4]; ///< A lift, its rider, a ball that bounces, and a body that stops each step.
    cpxConveyor *belt;
    cpVect positions[FRAMES + 1][4];
    double travels[FRAMES + 1];
} Fair;

static void startRides(cpxWorld *world, void *data) {
    Fair *fair = data;
    const cpxFrame frame = cpxWorldGetFrame(world);
    // It jerks, and so nothing but the move itself says that this is no teleport.
    const cpVect to = cpvadd(cpBodyGetPosition(fair->bodies[0]), cpv(0, frame % 5 ? 0 : 2));
    EXPECT_OK(cpxWorldMoveBody(world, fair->bodies[0], (cpxPose){to, 0}));
    cpBodySetVelocity(fair->bodies[3], cpv(300, 0));
    EXPECT_OK(cpxConveyorSetSpeed(fair->belt, (cpFloat)(frame % 7 * 40)));
}

static void noteRides(cpxWorld *world, void *data) {
    Fair *fair = data;
    cpBodySetVelocity(fair->bodies[3], cpvzero);
    for (int i = 0; i < 4; i++)
        fair->positions[cpxWorldGetFrame(world)][i] = cpBodyGetPosition(fair->bodies[i]);
    fair->travels[cpxWorldGetFrame(world)] = cpxConveyorGetTravel(fair->belt);
}

static void expectBetweenFrames(Rig rig, const Fair *fair, int bodies, double near) {
    const double moment = cpxWorldGetDrawFrame(rig.world), share = moment - floor(moment);
    const int frame = (int)floor(moment);
    for (int i = 0; i < bodies; i++) {
        const cpVect drawn = cpxWorldGetDrawPose(rig.world, fair->bodies[i]).position;
        const cpVect wanted =
            cpvlerp(fair->positions[frame][i], fair->positions[frame + 1][i], (cpFloat)share);
        EXPECT(cpvdist(drawn, wanted) < near, "at %g, body %d is drawn %g away", moment, i,
               cpvdist(drawn, wanted));
    }
    const double travel = fair->travels[frame] * (1 - share) + fair->travels[frame + 1] * share;
    ck_assert_double_eq_tol(cpxConveyorGetDrawTravel(fair->belt), travel, NEAR);
}

LOOP_TEST(everyPictureLiesBetweenTwoFramesPoses, 2) {
    static Fair fair;
    const Rig rig = rigNew(MEBIBYTE);
    if (run) EXPECT_OK(cpxHistorySetExactFrames(rig.history, 5));
    cpShapeSetElasticity(addFloor(rig), 1);
    fair.bodies[0] = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpBodySetPosition(fair.bodies[0], cpv(0, 100));
    cpxWorldAddShape(rig.world, cpBoxShapeNew(fair.bodies[0], 100, 10, 0));
    fair.bodies[1] = addCrate(rig, cpv(0, 105 + CRATE / 2));
    fair.bodies[2] = addBall(rig, cpv(200, 40), 5);
    cpShapeSetElasticity(shapeOf(fair.bodies[2]), 0.9);
    fair.bodies[3] = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    fair.belt = cpxConveyorNew(rig.world, cpv(0, 900), cpv(300, 900), 10);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, startRides, &fair));
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, noteRides, &fair));
    runSteps(rig, FRAMES);

    static const double speeds[] = {-1, -0.3, 0, 0.7, -4.5, 2, -1};
    for (int i = 0; i < 7 * 30; i++) {
        const double before = cpxWorldGetDrawFrame(rig.world), speed = speeds[i / 30];
        EXPECT_OK(cpxHistoryStartWinding(rig.history, speed));
        EXPECT_OK(cpxWorldAdvance(rig.world, 0.41 * DT));
        ck_assert_double_eq_tol(cpxWorldGetDrawFrame(rig.world) - before, 0.41 * speed, 1e-6);
        // The last body is known to move steadily only from one frame to the next.
        const bool isSteady = fabs(speed) <= 1 && i % 30 > 8 && speed < 0;
        expectBetweenFrames(rig, &fair, isSteady ? 4 : 3, run ? 0.15 : NEAR);
    }
    rigFree(rig);
}
