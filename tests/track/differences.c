// Worlds that differ in one thing have different hashes.
#include "../support/rig.h"

typedef enum Difference {
    JOINT_BODY,
    JOINT_SIDES,
    JOINT_KIND,
    JOINT_LIMIT,
    JOINT_CALLBACK,
    SHAPE_BODY,
    ROGUE_POSE,
    GROUP,
    COLLISION_TYPE,
    NEIGHBOURS,
    VELOCITY_FUNC,
    SLEEP_GROUP,
    NO_DIFFERENCE
} Difference;

static void doNothing(cpConstraint *joint, cpSpace *space) {
    (void)joint, (void)space;
}

static void hover(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)body, (void)gravity, (void)damping, (void)dt;
}

static void addJoint(Rig rig, cpBody *const bodies[3], Difference difference) {
    cpBody *other = bodies[difference == JOINT_BODY ? 2 : 1];
    cpBody *a = difference == JOINT_SIDES ? other : bodies[0],
           *b = difference == JOINT_SIDES ? bodies[0] : other;
    const cpFloat most = difference == JOINT_LIMIT ? 2 : 1;
    cpConstraint *joint = cpxWorldAddConstraint(
        rig.world, difference == JOINT_KIND ? cpGearJointNew(a, b, 0, most)
                                            : cpRotaryLimitJointNew(a, b, 0, most));
    if (difference == JOINT_CALLBACK) cpConstraintSetPreSolveFunc(joint, doNothing);
}

static uint64_t hashWith(Difference difference) {
    const Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 1);
    cpBody *bodies[3], *sleepers[3], *wall = cpBodyNewStatic();
    for (int i = 0; i < 3; i++) {
        bodies[i] = addBall(rig, cpv(50 * i, 0), 5);
        sleepers[i] = addBall(rig, cpv(50 * i, 100), 5);
    }
    addJoint(rig, bodies, difference);
    cpxWorldAddShape(rig.world, cpCircleShapeNew(bodies[difference == SHAPE_BODY], 1, cpvzero));
    cpBodySetPosition(wall, cpv(difference == ROGUE_POSE, -100));
    cpShape *ledge = cpxWorldAddShape(rig.world, cpSegmentShapeNew(wall, cpvzero, cpv(9, 0), 1));
    if (difference == NEIGHBOURS) cpSegmentShapeSetNeighbors(ledge, cpv(-9, 0), cpv(20, 0));
    if (difference == COLLISION_TYPE) cpShapeSetCollisionType(ledge, 3);
    if (difference == GROUP)
        cpShapeSetFilter(ledge, cpShapeFilterNew(1, CP_ALL_CATEGORIES, CP_ALL_CATEGORIES));
    if (difference == VELOCITY_FUNC) cpBodySetVelocityUpdateFunc(bodies[2], hover);
    cpBodySleep(sleepers[0]);
    cpBodySleep(sleepers[1]);
    cpBodySleepWithGroup(sleepers[2], sleepers[difference == SLEEP_GROUP]);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, wall));
    rigFree(rig);
    return hash;
}

LOOP_TEST(theHashSeesIt, NO_DIFFERENCE + 1) {
    ck_assert_int_eq(hashWith((Difference)run) == hashWith(NO_DIFFERENCE), run == NO_DIFFERENCE);
}
