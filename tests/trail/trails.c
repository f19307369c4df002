// Trails, and ray casts into the past.
#include "../support/allocator.h"
#include "../support/rig.h"

static cpxPose poseOf(const cpBody *body) {
    return (cpxPose){cpBodyGetPosition(body), cpBodyGetAngle(body)};
}

static bool areEqual(cpxPose a, cpxPose b) {
    return cpveql(a.position, b.position) && a.angle == b.angle;
}

static cpBody *throwCrate(Rig rig) {
    cpBody *crate = addCrate(rig, cpv(0, 100));
    cpBodySetVelocity(crate, cpv(120, 300));
    cpBodySetAngularVelocity(crate, 2);
    return crate;
}

LOOP_TEST(aTrailHasTheLastPosesExactly, 5) {
    enum { STEPS = 300 };
    const int length = (const int[]){1, 2, 64, 65, 200}[run];
    const Rig rig = rigNew(0);
    cpBody *crate = throwCrate(rig);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, length));
    cpxPose poses[STEPS + 1], pose;
    for (int frame = 0; frame <= STEPS; frame++, runSteps(rig, 1)) {
        poses[frame] = poseOf(crate);
        const int kept = frame < length ? frame + 1 : length;
        for (int ago = 0; ago < kept; ago++) {
            EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, ago, &pose));
            EXPECT(areEqual(pose, poses[frame - ago]), "frame %d, %d ago", frame, ago);
        }
        EXPECT_REFUSAL(cpxWorldGetTrailPose(rig.world, crate, kept - 0.5, &pose), CPX_ERROR_RANGE,
                       "poses");
    }
    rigFree(rig);
}

TEST(aFractionLiesBetweenTwoPosesAndAShorterTrailKeepsTheNewest) {
    const Rig rig = rigNew(0);
    cpBody *crate = throwCrate(rig);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 200));
    runSteps(rig, 150);
    cpxPose newer, older, between;
    EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, 3, &newer));
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 5));
    EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, 4, &older));
    EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, 3.25, &between));
    ck_assert(cpvnear(between.position, cpvlerp(newer.position, older.position, 0.25), 1e-3));
    ck_assert(fabs(between.angle - (newer.angle - 2 * DT / 4)) < 1e-4);
    ck_assert_int_eq(cpxWorldGetTrailPose(rig.world, crate, 5, &older), CPX_ERROR_RANGE);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 0));
    EXPECT_REFUSAL(cpxWorldGetTrailPose(rig.world, crate, 0, &older), CPX_ERROR_STATE, "no trail");
    rigFree(rig);
}

TEST(aTrailRewindsIsSavedAndCountsInTheHash) {
    const Rig rig = rigNew(16 * MEBIBYTE), other = rigNew(0);
    addFloor(rig);
    cpBody *crate = throwCrate(rig);
    const uint64_t without = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 100));
    ck_assert(cpxWorldGetHash(rig.world) != without);
    runSteps(rig, 50);
    expectExactReplay(rig, 200);

    cpxBuffer save;
    cpxPose before, after;
    const uint64_t id = cpxWorldGetObjectId(rig.world, (cpxObject){CPX_OBJECT_BODY, .body = crate});
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    EXPECT_OK(cpxWorldLoad(other.world, save.data, save.size));
    ck_assert(cpxWorldGetHash(other.world) == cpxWorldGetHash(rig.world));
    EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, 99, &before));
    EXPECT_OK(
        cpxWorldGetTrailPose(other.world, cpxWorldFindObject(other.world, id).body, 99, &after));
    ck_assert(areEqual(before, after));

    EXPECT_OK(cpxWorldDestroyBody(rig.world, crate));
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 250));
    EXPECT_OK(cpxWorldGetTrailPose(rig.world, crate, 99, &after));
    ck_assert(areEqual(before, after));
    cpxBufferFree(&save);
    rigFree(other);
    rigFree(rig);
}

TEST(aFullTrailAllocatesNothing) {
    const Rig rig = rigNew(0);
    EXPECT_OK(cpxWorldSetTrail(rig.world, throwCrate(rig), 100));
    runSteps(rig, 300);
    const long before = allocationCount();
    runSteps(rig, 300);
    ck_assert_int_eq(allocationCount(), before);
    rigFree(rig);
}

TEST(aShotIntoThePastHitsWhatThePresentOneHitThen) {
    const Rig rig = rigNew(0);
    addFloor(rig);
    cpBody *crate = throwCrate(rig), *untrailed = addBall(rig, cpv(-200, 10), 10);
    EXPECT_OK(cpxWorldSetTrail(rig.world, crate, 20));
    runSteps(rig, 10);
    const cpVect start = cpv(20, 400), end = cpv(25, -50);
    cpSegmentQueryInfo then, now;
    ck_assert(cpSpaceSegmentQueryFirst(rig.space, start, end, 1, CP_SHAPE_FILTER_ALL, &then) ==
              shapeOf(crate));
    runSteps(rig, 19);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    for (int ago = 19; ago < 1000; ago *= 10) {
        ck_assert(cpxWorldSegmentQueryPast(rig.world, ago, start, end, 1, CP_SHAPE_FILTER_ALL,
                                           &now) == shapeOf(crate));
        ck_assert(cpvnear(now.point, then.point, 1e-2) && cpvnear(now.normal, then.normal, 1e-3));
        ck_assert(fabs(now.alpha - then.alpha) < 1e-4);
    }
    const cpShape *floor =
        cpxWorldSegmentQueryPast(rig.world, 0, start, end, 1, CP_SHAPE_FILTER_ALL, NULL);
    ck_assert(floor && floor != shapeOf(crate));
    // Where the crate is now, there was nothing.
    const cpVect at = cpBodyGetPosition(crate);
    ck_assert(!cpxWorldSegmentQueryPast(rig.world, 19, cpvadd(at, cpv(0, 50)), at, 0,
                                        CP_SHAPE_FILTER_ALL, NULL));
    ck_assert(cpxWorldSegmentQueryPast(rig.world, 19, cpv(-200, 50), cpv(-200, -50), 0,
                                       CP_SHAPE_FILTER_ALL, NULL) == shapeOf(untrailed));
    ck_assert(cpxWorldGetHash(rig.world) == hash);

    cpShapeSetFilter(shapeOf(crate), cpShapeFilterNew(7, CP_ALL_CATEGORIES, CP_ALL_CATEGORIES));
    ck_assert(cpxWorldSegmentQueryPast(rig.world, 19, start, end, 1,
                                       cpShapeGetFilter(shapeOf(crate)), NULL) == floor);
    cpShapeSetSensor(shapeOf(crate), cpTrue);
    ck_assert(cpxWorldSegmentQueryPast(rig.world, 19, start, end, 1, CP_SHAPE_FILTER_ALL, NULL) ==
              floor);
    rigFree(rig);
}

typedef struct Lookback {
    cpBody *body;
    cpxStatus status;
    cpxPose pose;
} Lookback;

static void lookBack(cpxWorld *world, void *data) {
    Lookback *look = data;
    look->status = cpxHistoryGetPose(cpxWorldGetHistory(world), look->body,
                                     cpxWorldGetFrame(world) - 5, &look->pose);
}

// A late joiner has no history, so play must not depend on one.
TEST(aSessionsStepReadsThePastFromTheTrail) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    Lookback look = {.body = throwCrate(rig)};
    runSteps(rig, 10);
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, lookBack, &look));
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    runSteps(rig, 1);
    ck_assert_int_eq(look.status, CPX_ERROR_STATE);
    cpxSessionFree(session);
    EXPECT_OK(cpxWorldSetTrail(rig.world, look.body, 8));
    session = cpxSessionNew(rig.world, 1, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    runSteps(rig, 4);
    ck_assert_int_eq(look.status, CPX_ERROR_STATE);
    runSteps(rig, 6);
    cpxPose recorded;
    EXPECT_OK(look.status);
    EXPECT_OK(cpxHistoryGetPose(rig.history, look.body, 16, &recorded));
    ck_assert(areEqual(look.pose, recorded));
    rigFree(rig);
}
