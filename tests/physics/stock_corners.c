// Corners of Chipmunk's behaviour that a world's step must keep.
#include "../support/rig.h"

/// The angle of a kinematic plank with a moment, once balls have landed on one end.
static cpFloat seesawAngle(bool isStock, int balls, bool hasSpring) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    cpBody *plank = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpBodySetMoment(plank, 2e5);
    ck_assert(cpxWorldAddShape(rig.world, cpBoxShapeNew(plank, 400, 10, 0)));
    for (int i = 0; i < balls; i++) addBall(rig, cpv(30 + 25 * i, 15), 10);
    cpBody *weight = addBall(rig, cpv(0, -500), 10);
    ck_assert(!hasSpring ||
              cpxWorldAddConstraint(rig.world, cpDampedRotarySpringNew(plank, weight, 0, 10, 10)));
    for (int i = 0; isStock && i < 20; i++) cpSpaceStep(rig.space, DT);
    if (!isStock) runSteps(rig, 20);
    const cpFloat angle = cpBodyGetAngle(plank);
    runSteps(rig, 1);
    expectExactReplay(rig, 10);
    rigFree(rig);
    return angle;
}

// One ball takes the plain loop, and six the vectors.
LOOP_TEST(aKinematicBodyWithAMomentIsTurnedByWhatHitsIt, 4) {
    const int balls = run % 2 ? 6 : 1;
    const cpFloat stocks = seesawAngle(true, balls, run >= 2);
    ck_assert_double_lt(stocks, -0.005);
    ck_assert_double_eq_tol(seesawAngle(false, balls, run >= 2), stocks, -0.02 * stocks);
}

static void addEnergy(cpBody *body, cpArbiter *arbiter, void *sum) {
    (void)body;
    *(cpFloat *)sum += cpArbiterTotalKE(arbiter);
}

// Chipmunk does not work out the masses of a contact in the step that puts it to sleep.
TEST(aContactThatAPlainStepPutToSleepHasItsOwnMasses) {
    const Rig rig = rigNew(4 * MEBIBYTE);
    addFloor(rig);
    cpBody *ball = addBall(rig, cpv(0, 9.95), 10);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    runSteps(rig, 5);
    for (int i = 0; i < 5; i++) cpSpaceStep(rig.space, DT);
    ck_assert(cpBodyIsSleeping(ball));
    runSteps(rig, 1);
    cpFloat energy = 0;
    cpBodyEachArbiter(ball, addEnergy, &energy);
    ck_assert_double_eq_tol(energy, GRAVITY * DT * GRAVITY * DT, 1);
    rigFree(rig);
}

// Runs 1 and 2 bury the joint under others, on one body or the other.
LOOP_TEST(aJointKeepsItsBodiesFromCollidingHoweverManyEachHas, 3) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *const bodies[] = {addBall(rig, cpvzero, 10), addBall(rig, cpv(5, 0), 10),
                              addBall(rig, cpv(500, 0), 10)};
    cpConstraint *joint = cpDampedRotarySpringNew(bodies[0], bodies[1], 0, 0, 0);
    cpConstraintSetCollideBodies(cpxWorldAddConstraint(rig.world, joint), cpFalse);
    for (int i = 0; run && i < 5; i++)
        ck_assert(cpxWorldAddConstraint(
            rig.world, cpDampedRotarySpringNew(bodies[run - 1], bodies[2], 0, 0, 0)));
    runSteps(rig, 5);
    ck_assert(cpveql(cpBodyGetPosition(bodies[0]), cpvzero));
    cpConstraintSetCollideBodies(joint, cpTrue);
    runSteps(rig, 5);
    ck_assert_double_lt(cpBodyGetPosition(bodies[0]).x, -1);
    rigFree(rig);
}
