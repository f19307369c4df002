// Local time as state: timers' clocks, rewinds, saves, hashes, bad arguments and lack of memory.
#include "../support/allocator.h"
#include "../support/forge.h"
#include "../support/rig.h"

static void noteFrame(cpxWorld *world, cpxTimer timer, void *frame) {
    (void)timer;
    if (frame) *(cpxFrame *)frame = cpxWorldGetFrame(world);
}

static cpShape *addZone(Rig rig, cpBB box, double scale, cpFloat edge) {
    cpShape *zone =
        cpxWorldAddShape(rig.world, cpBoxShapeNew2(cpSpaceGetStaticBody(rig.space), box, 0));
    cpShapeSetSensor(zone, cpTrue);
    EXPECT_OK(cpxWorldSetTimeZone(rig.world, zone, scale, edge));
    return zone;
}

LOOP_TEST(aTimerTakesLongerByItsBodysScale, 5) {
    const double scale = (const double[]){1, 0.5, 1.0 / 3, 0.1, 1.0 / 64}[run];
    const Rig rig = rigNew(0);
    cpBody *crate = addCrate(rig, cpvzero);
    cpxFrame fired = 0;
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, crate, scale));
    EXPECT_OK(cpxTimerSetClock(rig.world, cpxTimerAfter(rig.world, 0.5, noteFrame, &fired), crate));
    runSteps(rig, 2000);
    ck_assert_int_eq(fired, lround(30 / scale));
    rigFree(rig);
}

// The link is ended by the game, or by the body's leaving.
LOOP_TEST(aTimerKeepsItsProgressFromClockToClock, 2) {
    const Rig rig = rigNew(0);
    addFloor(rig);
    cpBody *crate = addCrate(rig, cpv(0, 15));
    cpxFrame fired = 0, firedAtOnce = 0;
    const cpxTimer timer = cpxTimerAfter(rig.world, 1, noteFrame, &fired);
    runSteps(rig, 20);
    cpShape *zone = addZone(rig, cpBBNew(-50, -50, 50, 50), 0.25, 0);
    EXPECT_OK(cpxTimerSetClock(rig.world, timer, crate));
    runSteps(rig, 40);
    EXPECT_OK(cpxTimerPause(rig.world, timer));
    runSteps(rig, 5);
    EXPECT_OK(cpxTimerStart(rig.world, timer));
    EXPECT_OK(cpxWorldSetTimeZone(rig.world, zone, 0, 0));
    EXPECT_OK(
        cpxTimerSetClock(rig.world, cpxTimerAfter(rig.world, 0, noteFrame, &firedAtOnce), crate));
    runSteps(rig, 35);
    ck_assert_double_eq_tol(cpxTimerGetProgress(rig.world, timer), 0.5, 1e-9);
    ck_assert_int_eq(firedAtOnce, 0);
    EXPECT_OK(run ? cpxWorldDestroyBody(rig.world, crate)
                  : cpxTimerSetClock(rig.world, timer, NULL));
    runSteps(rig, 100);
    ck_assert_int_eq(fired, 130);
    ck_assert_int_eq(firedAtOnce, run ? 101 : 0);
    rigFree(rig);
}

/// Crates thrown through two zones, a frozen one, a slow platform and a timer on its time.
static Rig newScene(size_t budget) {
    const Rig rig = rigNew(budget);
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "note", (cpxAnyFunc)noteFrame, CPX_ROLE_TIMER));
    addFloor(rig);
    addZone(rig, cpBBNew(0, 0, 100, 300), 0.3, 20);
    addZone(rig, cpBBNew(60, 0, 160, 300), 0.7, 0);
    for (int i = 0; i < 8; i++)
        cpBodySetVelocity(addCrate(rig, cpv(-40 - 35 * i, 20 + 30 * i)), cpv(400, 100));
    cpBody *frozen = addCrate(rig, cpv(120, 60));
    cpBody *platform = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpBodySetVelocity(frozen, cpv(70, 80));
    cpBodySetVelocity(platform, cpv(100, 5));
    EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, frozen, 0));
    EXPECT_OK(
        cpxTimerSetClock(rig.world, cpxTimerEvery(rig.world, 0.1, noteFrame, NULL), platform));
    runSteps(rig, 20);
    return rig;
}

TEST(itRewinds) {
    const Rig rig = newScene(8 * MEBIBYTE);
    expectExactReplay(rig, 120);
    rigFree(rig);
}

// Their rounded velocities must not be taken for ones that the game has given.
TEST(frozenAndKinematicBodiesResumeFromACompactFrame) {
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 2));
    cpSpaceSetGravity(rig.space, cpvzero);
    cpBody *const bodies[] = {addBall(rig, cpv(0.123, 77.7), 5),
                              cpxWorldAddBody(rig.world, cpBodyNewKinematic())};
    const cpVect velocity = {12.34, -5.67};
    for (int i = 0; i < 2; i++) {
        cpBodySetVelocity(bodies[i], velocity);
        cpBodySetAngularVelocity(bodies[i], 1);
        EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, bodies[i], 0.3 * i));
    }
    runSteps(rig, 100);
    ck_assert_int_gt(cpxHistoryGetFirstExactFrame(rig.history), 37);
    EXPECT_OK(cpxHistorySeek(rig.history, 37));
    for (int i = 0; i < 2; i++) EXPECT_OK(cpxWorldSetBodyTimeScale(rig.world, bodies[i], 1));
    runSteps(rig, 1);
    for (int i = 0; i < 2; i++) {
        ck_assert(cpveql(cpBodyGetVelocity(bodies[i]), velocity));
        ck_assert(cpBodyGetAngularVelocity(bodies[i]) == 1);
    }
    rigFree(rig);
}

// It has entered the zone since the frame that is sought, or has left it.
LOOP_TEST(anUnregisteredBodyKeepsItsSpeedThroughASeek, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetGravity(rig.space, cpvzero);
    addZone(rig, cpBBNew(10, -9, 20, 9), 0.25, 0);
    cpBody *ball = addBall(rig, cpvzero, 1);
    cpBodySetVelocity(ball, cpv(60, 0));
    EXPECT_OK(cpxHistoryUnregisterBody(rig.history, ball));
    runSteps(rig, run ? 70 : 30);
    EXPECT_OK(cpxHistorySeek(rig.history, run ? 30 : 5));
    runSteps(rig, 60);
    ck_assert(cpBodyGetPosition(ball).x > 20 && cpBodyGetVelocity(ball).x == 60);
    rigFree(rig);
}

TEST(aSaveGoesOnAlikeInAnotherWorld) {
    const Rig rig = newScene(0), other = newScene(0);
    runSteps(other, 50);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    EXPECT_OK(cpxWorldLoad(other.world, save.data, save.size));
    for (int step = 0; step < 100; step++) {
        EXPECT(cpxWorldGetHash(rig.world) == cpxWorldGetHash(other.world), "step %d", step);
        runSteps(rig, 1);
        runSteps(other, 1);
    }
    cpxBufferFree(&save);
    rigFree(rig);
    rigFree(other);
}

TEST(aForgedSaveIsRefusedOrHarmless) {
    static Lie lies[] = {{"bodyTime", "scale", 0, 0, 1e-9, "1/64"},
                         {"bodyTime", "applied", 0, 0, 1e-300, "1/64"},
                         {"bodyTime", "heldX", 0, 0, 1e29, "heldX"},
                         {"bodyTime", "body", 0, 0, 14, "another kind"},
                         {"bodyTime", "body", EVERY, 0, 11, "repeated"},
                         {"timeZone", "scale", 0, 0, 2, "scale"},
                         {"timeZone", "edge", 0, 0, -1, "edge"},
                         {"timerClock", "body", 0, 0, 14, "another kind"},
                         {"timeZone", "shape", 1, 0, 99994, NULL},
                         {"timerClock", "body", 0, 0, 99991, NULL},
                         {"timerClock", "timer", 0, 0, 99996, NULL},
                         {"bodyTime", "applied", EVERY, 0, 0, NULL},
                         {"bodyTime", "heldSpin", EVERY, 0, 1e15, NULL}};
    for (size_t i = 0; i < sizeof lies / sizeof *lies; i++) {
        const Rig rig = newScene(0);
        cpxBuffer save;
        EXPECT_OK(cpxWorldSave(rig.world, &save));
        cpxBuffer forged = forge(save, (Forgery){.edit = tellLie, .context = &lies[i]});
        const uint64_t hash = cpxWorldGetHash(rig.world);
        if (lies[i].words) {
            EXPECT_REFUSAL(cpxWorldLoad(rig.world, forged.data, forged.size), CPX_ERROR_FORMAT,
                           lies[i].words);
        } else {
            EXPECT_OK(cpxWorldLoad(rig.world, forged.data, forged.size));
        }
        ck_assert((cpxWorldGetHash(rig.world) == hash) == (lies[i].words != NULL));
        runSteps(rig, 20);
        cpxBufferFree(&save);
        cpxBufferFree(&forged);
        rigFree(rig);
    }
}

TEST(eachSettingCountsInTheHashUntilItIsUndone) {
    const Rig rig = rigNew(0);
    cpShape *zone = addZone(rig, cpBBNew(0, 0, 9, 9), 1, 0);
    cpBody *crate = addCrate(rig, cpvzero);
    const cpxTimer timer = cpxTimerAfter(rig.world, 1, noteFrame, NULL);
    const uint64_t plain = cpxWorldGetHash(rig.world);
    for (int i = 0; i < 6; i++) {
        const bool isSet = i % 2 == 0;
        EXPECT_OK(i < 2   ? cpxWorldSetBodyTimeScale(rig.world, crate, isSet ? 0.5 : 1)
                  : i < 4 ? cpxWorldSetTimeZone(rig.world, zone, isSet ? 0.5 : 1, 3)
                          : cpxTimerSetClock(rig.world, timer, isSet ? crate : NULL));
        ck_assert((cpxWorldGetHash(rig.world) != plain) == isSet);
    }
    rigFree(rig);
}

static cpBool freezeOnTouch(cpArbiter *arbiter, cpSpace *space, cpDataPointer world) {
    (void)space;
    CP_ARBITER_GET_BODIES(arbiter, a, b)
    EXPECT_OK(cpxWorldSetBodyTimeScale(world, cpBodyGetMass(a) == 1 ? a : b, 0));
    return cpTrue;
}

TEST(aScaleThatACollisionSetsHoldsFromTheNextStep) {
    const Rig rig = rigNew(MEBIBYTE);
    cpShapeSetElasticity(addFloor(rig), 1);
    addZone(rig, cpBBNew(-50, 0, 50, 25), 0.5, 0);
    cpBody *ball = addBall(rig, cpv(0, 60), 15);
    cpShapeSetElasticity(shapeOf(ball), 1);
    cpShapeSetCollisionType(shapeOf(ball), 1);
    cpCollisionHandler *handler = cpSpaceAddWildcardHandler(rig.space, 1);
    handler->beginFunc = freezeOnTouch;
    handler->userData = rig.world;
    expectExactReplay(rig, 60);
    ck_assert(cpxWorldGetBodyTimeScale(rig.world, ball) == 0);
    ck_assert(cpveql(cpBodyGetVelocity(ball), cpvzero) && cpBodyGetPosition(ball).y > 30);
    rigFree(rig);
}

TEST(aStepThatRunsOutOfMemorySaysSoAndLosesNoSpeed) {
    int failures = 0;
    for (long allowed = 0; allowed < 40; allowed++) {
        const Rig rig = rigNew(0);
        cpSpaceSetGravity(rig.space, cpvzero);
        addZone(rig, cpBBNew(0, -9, 20, 9), 0.25, 0);
        cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
        cpBodySetPosition(body, cpv(-1.5, 0));
        cpBodySetVelocity(body, cpv(60, 0));
        runSteps(rig, 1);
        failAllocations(allowed, 1);
        failures += cpxWorldStep(rig.world) == CPX_ERROR_MEMORY;
        failAllocations(0, 0);
        runSteps(rig, 100);
        ck_assert(cpBodyGetPosition(body).x > 20 && cpBodyGetVelocity(body).x == 60);
        rigFree(rig);
    }
    ck_assert_int_gt(failures, 1);
}

TEST(crossingAZoneAgainAllocatesNothing) {
    const Rig rig = rigNew(0);
    addZone(rig, cpBBNew(-50, -60, 50, -20), 0.5, 5);
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
    long before = 0;
    for (int fall = 0; fall < 2; fall++) {
        before = allocationCount();
        cpBodySetPosition(body, cpvzero);
        cpBodySetVelocity(body, cpvzero);
        runSteps(rig, 60);
        ck_assert(cpBodyGetPosition(body).y < -60);
    }
    ck_assert_int_eq(allocationCount(), before);
    rigFree(rig);
}
