// Platforms and turrets that cpxWorldMoveBody takes from pose to pose.
#include "../support/allocator.h"
#include "../support/rig.h"

static cpBody *addPlatform(Rig rig) {
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpBoxShapeNew(body, 200, 10, 0)), 1);
    return body;
}

static void expectRestingAt(const cpBody *body, cpxPose pose) {
    EXPECT(cpvdist(cpBodyGetPosition(body), pose.position) < OR_FLOATS(1e-12, 2e-5) &&
               cpBodyGetAngle(body) == pose.angle,
           "it is at %g, %g", cpBodyGetPosition(body).x, cpBodyGetPosition(body).y);
    EXPECT(cpveql(cpBodyGetVelocity(body), cpvzero) && cpBodyGetAngularVelocity(body) == 0,
           "it is still moving");
}

LOOP_TEST(aBodyArrivesInOneStepAndStays, 2) {
    const Rig rig = rigNew(0);
    const cpxPose pose = {{30.1, -7.3}, 0.7};
    cpBody *body = addPlatform(rig);
    if (run) cpBodySetCenterOfGravity(body, cpv(40, 9));
    cpBodySetVelocity(body, cpv(999, 0));
    EXPECT_OK(cpxWorldMoveBody(rig.world, body, (cpxPose){{-99, 0}, 0}));
    EXPECT_OK(cpxWorldMoveBody(rig.world, body, pose));
    ck_assert(cpveql(cpBodyGetPosition(body), cpvzero));
    for (int i = 0; i < 3; i++) {
        runSteps(rig, 1);
        expectRestingAt(body, pose);
    }
    rigFree(rig);
}

typedef struct Ride {
    cpBody *platform;
    int substeps;
    double share; ///< Of the world's step, in each of them.
} Ride;

static cpxPose poseAt(double frame) {
    return (cpxPose){{2 * frame, 0}, 0};
}

static void follow(cpxWorld *world, void *data) {
    const Ride *ride = data;
    EXPECT_OK(cpxWorldMoveBody(world, ride->platform, poseAt((double)cpxWorldGetFrame(world))));
}

static void update(cpxWorld *world, void *data) {
    const Ride *ride = data;
    for (int i = 0; i < ride->substeps; i++)
        cpxSpaceStep(cpxWorldGetSpace(world), DT * ride->share);
}

LOOP_TEST(ridersFollowAndItDrawsSmoothlyAtAnyPace, 5) {
    static const Ride rides[] = {
        {0}, {NULL, 3, 1.0 / 3}, {NULL, 1, 0.6}, {NULL, 2, 1}, {NULL, 4, 0.2}};
    const Rig rig = rigNew(MEBIBYTE);
    Ride ride = rides[run];
    ride.platform = addPlatform(rig);
    const cpBody *crate = addCrate(rig, cpv(0, 20));
    cpxWorldSetPreStepFunc(rig.world, follow, &ride);
    if (run) cpxWorldSetUpdateFunc(rig.world, update, &ride);
    runSteps(rig, 1);
    expectRestingAt(ride.platform, poseAt(1));
    runSteps(rig, 59);
    const double offset = cpBodyGetPosition(crate).x - cpBodyGetPosition(ride.platform).x;
    for (int i = 0; i < 200; i++) {
        EXPECT_OK(cpxWorldAdvance(rig.world, 1.0 / 144));
        expectRestingAt(ride.platform, poseAt((double)cpxWorldGetFrame(rig.world)));
        const double x = cpxWorldGetDrawPose(rig.world, ride.platform).position.x;
        EXPECT(fabs(x - 2 * cpxWorldGetDrawFrame(rig.world)) < OR_FLOATS(1e-9, 1e-4), "picture %d",
               i);
    }
    ck_assert_double_eq_tol(cpBodyGetPosition(crate).x - cpBodyGetPosition(ride.platform).x, offset,
                            0.5);
    expectExactReplay(rig, 30);
    rigFree(rig);
}

TEST(anAngleThatWrapsTurnsTheShortWay) {
    const Rig rig = rigNew(0);
    cpBody *turret = addPlatform(rig);
    cpBodySetAngle(turret, 3.1);
    EXPECT_OK(cpxWorldMoveBody(rig.world, turret, (cpxPose){cpvzero, -3.1}));
    EXPECT_OK(cpxWorldAdvance(rig.world, 1.5 * DT));
    expectRestingAt(turret, (cpxPose){cpvzero, -3.1});
    ck_assert_double_eq_tol(cpxWorldGetDrawPose(rig.world, turret).angle, -CP_PI, 1e-9);
    rigFree(rig);
}

TEST(aMoveWaitsThroughFramesWithNoPhysics) {
    const Rig rig = rigNew(0);
    Ride ride = {addPlatform(rig), 0, 1};
    cpxWorldSetUpdateFunc(rig.world, update, &ride);
    EXPECT_OK(cpxWorldMoveBody(rig.world, ride.platform, poseAt(9)));
    runSteps(rig, 5);
    expectRestingAt(ride.platform, poseAt(0));
    ride.substeps = 1;
    runSteps(rig, 1);
    expectRestingAt(ride.platform, poseAt(9));
    rigFree(rig);
}

static void followFromFrameTen(cpxWorld *world, void *data) {
    if (cpxWorldGetFrame(world) >= 10) follow(world, data);
}

LOOP_TEST(aWaitingMoveRewindsAndSoDoesTheFirst, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    Ride ride = {addPlatform(rig), 1, 0.5};
    addCrate(rig, cpv(0, 20));
    cpxWorldSetPostStepFunc(rig.world, followFromFrameTen, &ride);
    if (run) cpxWorldSetUpdateFunc(rig.world, update, &ride);
    runSteps(rig, 2);
    cpxSnapshot *early = cpxSnapshotNew(rig.world);
    expectExactReplay(rig, 20);
    expectExactReplay(rig, 8);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxWorldMoveBody(rig.world, ride.platform, poseAt(-5)));
    ck_assert(cpxWorldGetHash(rig.world) != hash);
    EXPECT_OK(cpxHistorySeek(rig.history, 15));
    runSteps(rig, 1);
    expectRestingAt(ride.platform, poseAt(15));
    EXPECT_OK(cpxSnapshotRestore(early));
    runSteps(rig, 28);
    ck_assert(cpxWorldGetHash(rig.world) == hash);
    rigFree(rig);
}

LOOP_TEST(aBodyThatLeavesOrChangesTypeForgetsItsMove, 4) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *body = cpBodyNewKinematic();
    ck_assert(run == 3 ? cpSpaceAddBody(rig.space, body) : cpxWorldAddBody(rig.world, body));
    EXPECT_OK(cpxWorldMoveBody(rig.world, body, poseAt(9)));
    if (run == 0) cpBodySetType(body, CP_BODY_TYPE_STATIC);
    if (run == 1)
        ck_assert(!cpxWorldRemoveBody(rig.world, body) && cpxWorldAddBody(rig.world, body));
    if (run == 2) EXPECT_OK(cpxWorldDestroyBody(rig.world, body));
    if (run == 3) cpSpaceRemoveBody(rig.space, body), cpBodyFree(body);
    if (run >= 2) body = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    runSteps(rig, 2);
    expectRestingAt(body, poseAt(0));
    rigFree(rig);
}

TEST(manyBodiesMoveThroughFailedAllocationsAndThenAllocateNothing) {
    enum { BODIES = 50 };
    const Rig rig = rigNew(0);
    cpBody *bodies[BODIES];
    int failures = 0;
    for (int i = 0; i < BODIES; i++) bodies[i] = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    for (int i = 0; i < BODIES; i++) {
        for (long allowed = 0;; allowed++, failures++) {
            failAllocations(allowed, 1);
            const cpxStatus status = cpxWorldMoveBody(rig.world, bodies[i], poseAt(-1));
            failAllocations(0, 0);
            if (status == CPX_OK) break;
            ck_assert_int_eq(status, CPX_ERROR_MEMORY);
        }
    }
    ck_assert_int_gt(failures, 3);
    long before = 0;
    for (int frame = 0; frame < 3; frame++) {
        before = allocationCount();
        for (int i = 0; i < BODIES; i++)
            EXPECT_OK(cpxWorldMoveBody(rig.world, bodies[i], poseAt(i + frame)));
        runSteps(rig, 1);
        for (int i = 0; i < BODIES; i++) expectRestingAt(bodies[i], poseAt(i + frame));
    }
    ck_assert_int_eq(allocationCount(), before);
    rigFree(rig);
}
