// The belts scene: each exhibit shows what its title says.
#include "../support/scene_rig.h"

enum { RAMP, QUEUE, LEAPFROG, SLATS, CLEATS, SLIPPERY, EXHIBIT_COUNT };

// The cargo in part of an exhibit, measured from its corner.
static const Seen *cargoOn(const Session *session, int exhibit, cpBB area) {
    return cargoIn(session,
                   cpBBOffset(area, cpxConveyorGetPose(beltAt(session, exhibit)).position));
}

static cpVect velocityOn(const Session *session, int exhibit, cpBB area) {
    const Seen *cargo = cargoOn(session, exhibit, area);
    EXPECT(cargo->count > 0, "exhibit %d has no cargo there", exhibit);
    return cpBodyGetVelocity(cpShapeGetBody(cargo->shapes[0]));
}

static void countSegment(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt, (void)shape;
    int *count = data;
    ++*count;
}

static int segmentsOf(const Session *session, int exhibit) {
    int count = 0;
    EXPECT_OK(cpxConveyorEachSegment(beltAt(session, exhibit), countSegment, &count));
    return count;
}

static const cpBB middle = {100, 120, 215, 150};

TEST(everyExhibitDeliversAndNothingPilesUp) {
    Session *session = openScene(&beltsScene);
    bool delivered[EXHIBIT_COUNT] = {false};
    for (int frame = 0; frame < 30 * STEPS_PER_SECOND; frame++) {
        playSteps(session, 1);
        for (int i = 0; i < EXHIBIT_COUNT; i++) {
            delivered[i] |= cargoOn(session, i, cpBBNew(220, 0, 406, 70))->count > 0;
            EXPECT(cargoOn(session, i, cpBBNew(0, 0, 200, 50))->count == 0, "%d spills cargo", i);
        }
    }
    for (int i = 0; i < EXHIBIT_COUNT; i++) EXPECT(delivered[i], "exhibit %d delivered nothing", i);
    ck_assert_int_lt(allCargo(session)->count, 35);
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}

TEST(theRampAndTheCleatsLift) {
    Session *session = openScene(&beltsScene);
    playSteps(session, 400);
    ck_assert_double_gt(velocityOn(session, RAMP, cpBBNew(160, 110, 280, 180)).y, 20);
    ck_assert_double_gt(velocityOn(session, CLEATS, cpBBNew(190, 150, 300, 240)).y, 20);
    sessionFree(session);
}

TEST(aQueueWaitsForTheGate) {
    Session *session = openScene(&beltsScene);
    const cpBB queue = {190, 120, 300, 150}, beyond = {310, 0, 406, 150};
    playSteps(session, 470);
    ck_assert_int_ge(cargoOn(session, QUEUE, queue)->count, 3);
    ck_assert_int_eq(cargoOn(session, QUEUE, beyond)->count, 0);
    playSteps(session, 80);
    ck_assert_int_ge(cargoOn(session, QUEUE, beyond)->count, 2);
    sessionFree(session);
}

TEST(segmentsCarryCratesButIceSlips) {
    Session *session = openScene(&beltsScene);
    playSteps(session, 300);
    ck_assert_int_eq(segmentsOf(session, LEAPFROG), 2);
    ck_assert_int_ge(segmentsOf(session, SLATS), 6);
    ck_assert_double_eq_tol(velocityOn(session, LEAPFROG, middle).x, 80, 0.1);
    ck_assert_double_eq_tol(velocityOn(session, SLATS, middle).x, 80, 0.1);
    ck_assert_double_lt(velocityOn(session, SLIPPERY, middle).x, 70);
    sessionFree(session);
}

TEST(speedAndFrictionChangeLiveAndRewind) {
    Session *session = openScene(&beltsScene);
    playSteps(session, 200);
    for (int i = 0; i < 3; i++) tapKey(session, KEY_LEFT);
    playSteps(session, 20);
    ck_assert_double_eq_tol(velocityOn(session, LEAPFROG, middle).x, -40, 0.1);

    for (int i = 0; i < 9; i++) tapKey(session, KEY_DOWN);
    playSteps(session, 9);
    tapKey(session, KEY_RIGHT);
    playSteps(session, 20);
    EXPECT_WORDS(shown(session)->status, "Speed 0  ← →     Friction 0.0");
    ck_assert_double_eq_tol(velocityOn(session, LEAPFROG, middle).x, -40, 0.1);

    playRewind(session, 60);
    EXPECT_WORDS(shown(session)->status, "Speed 80  ← →     Friction 1.0");
    sessionFree(session);
}
