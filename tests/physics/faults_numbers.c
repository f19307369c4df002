// Bodies whose numbers have blown up. The world keeps running, and a rewind undoes the damage.
#include "../support/yard.h"

// Where Chipmunk has assertions its setters abort on NaN, so the tests write the struct, as the
// arithmetic of a build without them would.
#include "../../chipmunk_ext/src/track/internal.h"
#include <float.h>

static const double wild[] = {NAN, INFINITY, -INFINITY, DBL_MAX, -1e300, 1e19, FLT_MAX};
enum { WILD_COUNT = sizeof wild / sizeof *wild, AXES = 3, CROWD = 40 };

static void holdStill(cpBody *body, cpFloat dt) {
    (void)body, (void)dt;
}

static void keepVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)body, (void)gravity, (void)damping, (void)dt;
}

/// In x, in x and y, or in angle.
static void blowUp(cpBody *body, int axis, cpFloat value) {
    cpBodySetPositionUpdateFunc(body, holdStill);
    cpBodySetVelocityUpdateFunc(body, keepVelocity);
    if (axis < 2) body->p.x = body->v.x = value;
    if (axis == 1) body->p.y = value;
    if (axis == 2) body->a = body->w = value;
    body->transform = cpTransformRigid(body->p, body->a);
}

static void countShape(cpShape *shape, void *count) {
    *(int *)count += cpShapeGetCollisionType(shape) == 1;
}

static void expectCrowdFound(cpSpace *space) {
    int count = 0;
    cpSpaceBBQuery(space, cpBBNew(-4100, -5, -1000, 100), CP_SHAPE_FILTER_ALL, countShape, &count);
    ck_assert_int_eq(count, CROWD);
    cpShape *hit = cpSpaceSegmentQueryFirst(space, cpv(-4000, 99), cpv(-4000, -99), 0,
                                            cpShapeFilterNew(0, 1, 1), NULL);
    ck_assert(hit && cpShapeGetCollisionType(hit) == 1);
}

/// A row of balls on the floor, and two that touch nothing, since NaN in a contact makes Chipmunk
/// abort.
static void addCrowd(Rig rig, cpBody *victims[2]) {
    for (int i = 0; i < CROWD; i++)
        cpShapeSetCollisionType(shapeOf(addBall(rig, cpv(-4000 + 30 * i, 10), 10)), 1);
    for (int i = 0; i < 2; i++) {
        victims[i] = addBall(rig, cpv(-3900 + 100 * i, 500), 10);
        cpShapeSetFilter(shapeOf(victims[i]), cpShapeFilterNew(0, 2, 0));
    }
}

LOOP_TEST(aRewindUndoesABodyThatBlewUp, WILD_COUNT *AXES) {
    Yard yard;
    cpBody *victims[2];
    yardInit(&yard);
    const Rig rig = yard.rig;
    addCrowd(rig, victims);
    runSteps(rig, 5);
    const cpxFrame sane = cpxWorldGetFrame(rig.world);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    runSteps(rig, 20);
    const uint64_t laterHash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxHistorySeek(rig.history, sane));

    for (int i = 0; i < 2; i++) blowUp(victims[i], run % AXES, (cpFloat)wild[run / AXES]);
    for (int i = 0; i < 20; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    expectCrowdFound(rig.space);
    EXPECT_OK(cpxHistorySeek(rig.history, sane + 10));
    expectCrowdFound(rig.space);

    EXPECT_OK(cpxHistorySeek(rig.history, sane));
    ck_assert_uint_eq(cpxWorldGetHash(rig.world), hash);
    runSteps(rig, 20);
    ck_assert_uint_eq(cpxWorldGetHash(rig.world), laterHash);
    rigFree(rig);
}

LOOP_TEST(aBodyThatBlewUpSpoilsNoCompactPose, WILD_COUNT *AXES) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *victim = addBall(rig, cpvzero, 1), *bystander = addBall(rig, cpv(50, 0), 1);
    cpShapeSetFilter(shapeOf(victim), CP_SHAPE_FILTER_NONE);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 2));
    cpFloat heights[31];
    for (int frame = 1; frame <= 30; frame++) {
        if (frame == 11) blowUp(victim, run % AXES, (cpFloat)wild[run / AXES]);
        runSteps(rig, 1);
        heights[frame] = cpBodyGetPosition(bystander).y;
    }
    for (int frame = 1; frame <= 30; frame++) {
        cpxPose pose;
        EXPECT_OK(cpxHistoryGetPose(rig.history, bystander, frame, &pose));
        ck_assert(cpvnear(pose.position, cpv(50, heights[frame]), 0.1));
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 20));
    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    ck_assert(cpvnear(cpBodyGetPosition(victim), cpv(0, heights[10]), 0.1));
    ck_assert(cpfabs(cpBodyGetVelocity(victim).x) < 10);
    runSteps(rig, 5);
    ck_assert(cpvnear(cpBodyGetPosition(victim), cpv(0, heights[15]), 2));
    rigFree(rig);
}

TEST(aCrateFlungFarByChipmunksOwnCallsComesBack) {
    Yard yard;
    yardInit(&yard);
    const uint64_t hash = cpxWorldGetHash(yard.rig.world);
    runSteps(yard.rig, 1);
    cpBodySetPosition(yard.crate, cpv(0, 500));
    cpBodySetVelocity(yard.crate, cpv(1e30, -1e30));
    runSteps(yard.rig, 30);
    ck_assert(cpBodyGetPosition(yard.crate).x > 1e29);
    EXPECT_OK(cpxHistorySeek(yard.rig.history, YARD_FRAME));
    ck_assert_uint_eq(cpxWorldGetHash(yard.rig.world), hash);
    rigFree(yard.rig);
}
