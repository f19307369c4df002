// The joints of sleepers, which no census expects, leaving by Chipmunk's own call.
#include "../support/rig.h"

#include "../../chipmunk_ext/src/world/world.h"

enum { BODIES = 3, JOINTS = 6 };

/// Three bodies at rest, tied to each other and to the level, and one that is left alone.
typedef struct Mobile {
    Rig rig;
    cpBody *bodies[BODIES], *bystander;
    cpConstraint *joints[JOINTS]; ///< Some may be NULL.
    uint64_t random;
    int restarts;
} Mobile;

static void countRestart(cpxWorld *world, const char *message, void *mobile) {
    (void)world;
    ((Mobile *)mobile)->restarts += strstr(message, "cpSpaceRemove") != NULL;
}

static cpConstraint *newJoint(Mobile *mobile) {
    const int first = randomBelow(&mobile->random, BODIES);
    const int second = randomBelow(&mobile->random, BODIES);
    cpBody *other =
        first == second ? cpSpaceGetStaticBody(mobile->rig.space) : mobile->bodies[second];
    return cpSimpleMotorNew(mobile->bodies[first], other, 0);
}

static void fallAsleep(const Mobile *mobile) {
    runSteps(mobile->rig, 10);
    for (int i = 0; i < BODIES; i++) ck_assert(cpBodyIsSleeping(mobile->bodies[i]));
}

static void setUp(Mobile *mobile, uint64_t seed) {
    *mobile = (Mobile){rigNew(MEBIBYTE), .random = seed};
    const Rig rig = mobile->rig;
    cpSpaceSetGravity(rig.space, cpvzero);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.05);
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countRestart, mobile));
    mobile->bystander = addBall(rig, cpv(0, 100), 5);
    for (int i = 0; i < BODIES; i++) mobile->bodies[i] = addBall(rig, cpv(50 * i, 0), 5);
    for (int i = 0; i < JOINTS; i++)
        mobile->joints[i] = cpxWorldAddConstraint(rig.world, newJoint(mobile));
    fallAsleep(mobile);
}

static void removePlainly(Mobile *mobile, int index) {
    cpSpaceRemoveConstraint(mobile->rig.space, mobile->joints[index]);
    cpConstraintFree(mobile->joints[index]);
    mobile->joints[index] = NULL;
}

/// An edit that the history can keep, to one of the joints.
static void editProperly(Mobile *mobile, int index) {
    cpxWorld *world = mobile->rig.world;
    cpConstraint **joint = &mobile->joints[index];
    if (!*joint) {
        *joint = cpxWorldAddConstraint(world, newJoint(mobile));
    } else if (randomBelow(&mobile->random, 2)) {
        EXPECT_OK(cpxWorldRemoveConstraint(world, *joint));
        ck_assert(cpxWorldAddConstraint(world, *joint));
    } else {
        EXPECT_OK(cpxWorldDestroyConstraint(world, *joint));
        *joint = NULL;
    }
}

static void seekOverAWaking(Mobile *mobile) {
    const cpxFrame asleep = cpxWorldGetFrame(mobile->rig.world);
    cpBodyActivate(mobile->bodies[randomBelow(&mobile->random, BODIES)]);
    runSteps(mobile->rig, 1 + randomBelow(&mobile->random, 8));
    EXPECT_OK(cpxHistorySeek(mobile->rig.history, asleep));
}

LOOP_TEST(aRemovalIsNoticedWhateverElseHappensToTheJoints, 4) {
    Mobile mobile;
    setUp(&mobile, (uint64_t)run);
    for (int round = 0; round < 200; round++) {
        const int victim = randomBelow(&mobile.random, JOINTS);
        const int edits = 1 + randomBelow(&mobile.random, 4);
        const int when = mobile.joints[victim] ? randomBelow(&mobile.random, edits + 1) : edits;
        if (round % 3 == 0) seekOverAWaking(&mobile);
        mobile.restarts = 0;
        for (int i = 0; i < edits; i++) {
            const int other = (victim + 1 + randomBelow(&mobile.random, JOINTS - 1)) % JOINTS;
            if (i == when) removePlainly(&mobile, victim);
            if (i != when) editProperly(&mobile, other);
        }
        runSteps(mobile.rig, 1);
        EXPECT(mobile.restarts == (when < edits), "%d restarts in round %d", mobile.restarts,
               round);
        expectExactReplay(mobile.rig, 2 + round % 8);
        fallAsleep(&mobile);
    }
    rigFree(mobile.rig);
}

LOOP_TEST(aRemovalIsNoticedJustAfterASeekToWhenTheyWereAwake, JOINTS) {
    Mobile mobile;
    setUp(&mobile, 1);
    // With no other joint to miss it as a neighbour.
    for (int i = 0; i < JOINTS; i++) {
        if (i != run) EXPECT_OK(cpxWorldDestroyConstraint(mobile.rig.world, mobile.joints[i]));
    }
    for (int i = 0; i < BODIES; i++) cpBodyActivate(mobile.bodies[i]);
    const cpxFrame awake = cpxWorldGetFrame(mobile.rig.world) + 1;
    fallAsleep(&mobile);
    EXPECT_OK(cpxHistorySeek(mobile.rig.history, awake));
    ck_assert(!cpBodyIsSleeping(mobile.bodies[0]));
    removePlainly(&mobile, run);
    runSteps(mobile.rig, 1);
    ck_assert_int_eq(mobile.restarts, 1);
    rigFree(mobile.rig);
}

LOOP_TEST(aRemovalCostsOtherSleepersNothing, JOINTS) {
    Mobile mobile;
    setUp(&mobile, 1);
    const cpxTracked *bystander = cpxTrackerFind(mobile.rig.world->tracker, mobile.bystander);
    const uint32_t lastSeen = bystander->epoch;
    removePlainly(&mobile, run);
    runSteps(mobile.rig, 1);
    ck_assert_int_eq(mobile.restarts, 1);
    ck_assert_uint_eq(bystander->epoch, lastSeen);
    rigFree(mobile.rig);
}
