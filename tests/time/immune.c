// What is immune lives on through winding and seeks, and is put back by restores, loads and Verify.
#include "../support/rig.h"

#include <stdio.h>
#include <unistd.h>

static cpxObject bodyObject(cpBody *body) {
    return (cpxObject){CPX_OBJECT_BODY, .body = body};
}

static cpBody *makeImmune(Rig rig, cpBody *body) {
    EXPECT_OK(cpxWorldSetImmune(rig.world, bodyObject(body), cpTrue));
    return body;
}

static void wind(Rig rig, double speed, int steps) {
    EXPECT_OK(cpxHistoryStartWinding(rig.history, speed));
    runSteps(rig, steps);
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
}

static const double speeds[] = {-1, -0.25, -2, 0};

/// It bounces on the floor, and each of its steps is bit for bit that of a twin which only plays.
LOOP_TEST(aBodyLivesOnAtItsOwnPaceWhileTheRestIsExactlyAsItWas, 4) {
    const Rig rig = rigNew(MEBIBYTE), twin = rigNew(0);
    cpBody *balls[2], *crates[2];
    for (int i = 0; i < 2; i++) {
        cpShapeSetElasticity(addFloor(i ? twin : rig), 1);
        balls[i] = addBall(i ? twin : rig, cpv(0, 150), 5);
        cpShapeSetElasticity(shapeOf(balls[i]), 0.7);
        cpBodySetVelocity(balls[i], cpv(-20, 0));
        crates[i] = addCrate(i ? twin : rig, cpv(200, 900));
    }
    makeImmune(rig, balls[0]);
    cpVect path[101];
    for (int frame = 1; frame <= 100; frame++) {
        runSteps(rig, 1);
        runSteps(twin, 1);
        path[frame] = cpBodyGetPosition(crates[1]);
    }
    ck_assert(cpxWorldGetHash(rig.world) == cpxWorldGetHash(twin.world));
    EXPECT_OK(cpxHistoryStartWinding(rig.history, speeds[run]));
    for (int i = 0; i < 80; i++) {
        if (i == 40) ck_assert_int_eq(cpxWorldGetFrame(rig.world), 100 + (int)(40 * speeds[run]));
        if (i == 40) EXPECT_OK(cpxHistoryStopRewind(rig.history));
        runSteps(rig, 1);
        runSteps(twin, 1);
        const cpxFrame frame = cpxWorldGetFrame(rig.world);
        EXPECT(cpveql(cpBodyGetPosition(balls[0]), cpBodyGetPosition(balls[1])), "step %d", i);
        EXPECT(frame > 100 || cpveql(cpBodyGetPosition(crates[0]), path[frame]), "step %d", i);
    }
    rigFree(twin);
    rigFree(rig);
}

typedef struct Heard {
    int events[3];
} Heard;

static void hear(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *heard) {
    (void)world;
    if (object.kind == CPX_OBJECT_BODY) ((Heard *)heard)->events[event]++;
}

TEST(aSeekLeavesItsSpawnItsDeathItsEditsAndItsIds) {
    const Rig rig = rigNew(MEBIBYTE);
    Heard heard = {{0}};
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, hear, &heard));
    cpBody *doomed = makeImmune(rig, addBall(rig, cpv(-100, 0), 5));
    cpBody *pooled = makeImmune(rig, addBall(rig, cpv(-200, 0), 5));
    cpBody *hero = makeImmune(rig, addCrate(rig, cpvzero));
    cpShape *box = shapeOf(hero);
    runSteps(rig, 10);
    cpBody *late = makeImmune(rig, addCrate(rig, cpv(100, 0)));
    cpShape *hat = cpxWorldAddShape(rig.world, cpCircleShapeNew(hero, 3, cpv(0, 20)));
    cpShapeSetFriction(hat, 0.25);
    cpBodySetMass(hero, 7);
    EXPECT_OK(cpxWorldDestroyShape(rig.world, box));
    EXPECT_OK(cpxWorldDestroyBody(rig.world, doomed));
    EXPECT_OK(cpxWorldRemoveBody(rig.world, pooled));
    runSteps(rig, 10);
    const uint64_t id = cpxWorldGetObjectId(rig.world, bodyObject(late));
    const cpVect position = cpBodyGetPosition(late), velocity = cpBodyGetVelocity(late);

    static const cpxFrame frames[] = {3, 15, 20, 1};
    for (int i = 0; i < 4; i++) {
        EXPECT_OK(cpxHistorySeek(rig.history, frames[i]));
        ck_assert(cpBodyGetSpace(late) && !cpBodyGetSpace(doomed) && !cpBodyGetSpace(pooled));
        ck_assert(cpveql(cpBodyGetPosition(late), position));
        ck_assert(cpveql(cpBodyGetVelocity(late), velocity));
        ck_assert(shapeOf(hero) == hat && !cpShapeGetSpace(box) && cpBodyGetMass(hero) == 7);
        ck_assert(cpShapeGetFriction(hat) == 0.25);
        ck_assert(cpSpacePointQueryNearest(rig.space, position, 0, CP_SHAPE_FILTER_ALL, NULL));
        ck_assert(cpxWorldGetObjectId(rig.world, bodyObject(late)) == id);
    }
    ck_assert(!heard.events[CPX_OBJECT_LEFT] && !heard.events[CPX_OBJECT_RETURNED]);
    ck_assert(cpxWorldGetObjectId(rig.world, bodyObject(addBall(rig, cpv(300, 0), 5))) > id);
    ck_assert(cpxWorldAddBody(rig.world, pooled));

    // A rewound pointer to the dead one is good for as long as a frame has it.
    runSteps(rig, 10);
    ck_assert_int_eq(heard.events[CPX_OBJECT_RELEASED], 0);
    cpxHistoryFree(rig.history);
    runSteps(rig, 1);
    ck_assert_int_eq(heard.events[CPX_OBJECT_RELEASED], 1);
    rigFree(rig);
}

/// A game whose immune function fires a shot when it is told to, and counts.
static struct {
    struct {
        int steps, rings, shots;
        cpBody *shot;
    } immune;
    int steps, rings, sounds;
} game;

static void ring(cpxWorld *world, cpxTimer timer, void *rings) {
    (void)world, (void)timer;
    ++*(int *)rings;
}

static void ringImmune(cpxWorld *world, cpxTimer timer, void *data) {
    (void)data;
    ring(world, timer, &game.immune.rings);
}

static void playImmune(cpxWorld *world, void *data) {
    (void)data;
    uint8_t fires = 0;
    game.immune.steps++;
    game.steps++;
    EXPECT_OK(cpxWorldGetInput(world, 0, &fires, 1));
    if (!fires) return;
    game.immune.shots++;
    game.immune.shot = cpSpaceAddBody(cpxWorldGetSpace(world), cpBodyNew(1, 1));
    EXPECT_OK(cpxWorldEmitEvent(world, &fires, 1));
    ck_assert(cpxTimerAfter(world, 5 * DT, ringImmune, NULL).id);
}

static void hearSound(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                      size_t size, void *data) {
    (void)world, (void)frame, (void)event, (void)size, (void)data;
    game.sounds += phase == CPX_EVENT_NEW;
}

static void describe(cpxArchive *archive, void *data) {
    (void)data;
    game.immune.steps = (int)cpxArchiveInt(archive, "steps", game.immune.steps);
    game.immune.rings = (int)cpxArchiveInt(archive, "rings", game.immune.rings);
}

static Rig gameNew(void) {
    const Rig rig = rigNew(MEBIBYTE);
    memset(&game, 0, sizeof game);
    EXPECT_OK(cpxWorldAddImmuneState(rig.world, &game.immune, sizeof game.immune));
    EXPECT_OK(cpxWorldAddState(rig.world, &game.steps, 2 * sizeof(int)));
    EXPECT_OK(cpxWorldSetImmuneFunc(rig.world, playImmune, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(rig.world, hearSound, NULL));
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, describe, NULL));
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "ring", (cpxAnyFunc)ringImmune, CPX_ROLE_TIMER));
    return rig;
}

TEST(whatTheImmuneFunctionMakesWhileWindingIsImmune) {
    const Rig rig = gameNew();
    runSteps(rig, 20);
    cpBody *later = addBall(rig, cpv(100, 0), 5);
    const cpxTimer laterTimer = cpxTimerAfter(rig.world, 9, ring, &game.rings);
    runSteps(rig, 20);
    wind(rig, -2, 15);
    EXPECT_OK(cpxWorldTapInput(rig.world, 0, &(uint8_t){1}, 1));
    wind(rig, -1, 3);
    cpBody *shot = game.immune.shot;
    const uint64_t id = cpxWorldGetObjectId(rig.world, bodyObject(shot));
    ck_assert(game.immune.shots == 1 && game.sounds == 1 && game.immune.rings == 0);
    ck_assert(game.immune.steps == 58 && game.steps == 7);
    wind(rig, 10, 3);
    ck_assert(game.immune.rings == 1 && cpBodyGetSpace(later) && cpBodyGetSpace(shot));
    ck_assert(id && cpxWorldGetObjectId(rig.world, bodyObject(shot)) == id);
    ck_assert(cpxTimerIsRunning(rig.world, laterTimer));
    ck_assert_double_eq_tol(cpBodyGetVelocity(shot).y, -6 * GRAVITY * DT, 1e-3);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, shot));
    rigFree(rig);
}

TEST(aTimerRunsOnWhileWindingAndStandsInASeek) {
    const Rig rig = gameNew();
    const cpxTimer beat = cpxTimerEvery(rig.world, 10 * DT, ringImmune, NULL),
                   paused = cpxTimerAfter(rig.world, 50 * DT, ringImmune, NULL),
                   spent = cpxTimerAfter(rig.world, 15 * DT, ringImmune, NULL);
    ck_assert(cpxTimerEvery(rig.world, 10 * DT, ring, &game.rings).id);
    const cpxTimer immune[] = {beat, paused, spent};
    for (int i = 0; i < 3; i++)
        EXPECT_OK(
            cpxWorldSetImmune(rig.world, (cpxObject){CPX_OBJECT_TIMER, .timer = immune[i]}, 1));
    runSteps(rig, 33);
    EXPECT_OK(cpxTimerPause(rig.world, paused));
    EXPECT_OK(cpxHistorySeek(rig.history, 12));
    ck_assert_double_eq_tol(cpxTimerGetRemaining(rig.world, beat), 7 * DT, 1e-9);
    ck_assert(game.immune.rings == 4 && game.rings == 1 && !cpxTimerIsRunning(rig.world, spent));
    wind(rig, -1, 27);
    ck_assert(game.immune.rings == 7 && game.rings == 0);
    ck_assert_double_eq_tol(cpxTimerGetRemaining(rig.world, paused), 17 * DT, 1e-9);
    runSteps(rig, 20);
    ck_assert(game.immune.rings == 9 && game.rings == 2);
    rigFree(rig);
}

/// A world that has been wound back, with an immune ball and timer that are older than its frame.
static Rig woundNew(cpBody **ball) {
    const Rig rig = gameNew();
    addFloor(rig);
    addCrate(rig, cpv(0, 40));
    runSteps(rig, 20);
    *ball = makeImmune(rig, addBall(rig, cpv(0, 60), 5));
    const cpxTimer beat = cpxTimerEvery(rig.world, 10 * DT, ringImmune, NULL);
    EXPECT_OK(cpxWorldSetImmune(rig.world, (cpxObject){CPX_OBJECT_TIMER, .timer = beat}, cpTrue));
    runSteps(rig, 20);
    wind(rig, -1, 25);
    return rig;
}

TEST(verifyPutsEverythingBackAndPassesOverAResumption) {
    cpBody *ball = NULL;
    const Rig rig = woundNew(&ball);
    Heard heard = {{0}};
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, hear, &heard));
    for (int i = 0; i < 4; i++) {
        const uint64_t hash = cpxWorldGetHash(rig.world);
        const int steps = game.immune.steps;
        EXPECT_OK(cpxHistoryVerifyMemory(rig.history, 10, NULL));
        ck_assert(cpxWorldGetHash(rig.world) == hash && game.immune.steps == steps);
        ck_assert_int_eq(heard.events[CPX_OBJECT_LEFT], heard.events[CPX_OBJECT_RETURNED]);
        if (i == 0) EXPECT_OK(cpxHistoryRecord(rig.history));
        if (i > 0) runSteps(rig, 2);
        if (i == 2) wind(rig, -1, 1);
    }
    ck_assert(cpBodyGetSpace(ball) && heard.events[CPX_OBJECT_LEFT]);
    rigFree(rig);
}

LOOP_TEST(aRestoreAndALoadPutEverythingBackAndItIsStillImmune, 3) {
    cpBody *ball = NULL;
    Rig rig = woundNew(&ball);
    const uint64_t id = cpxWorldGetObjectId(rig.world, bodyObject(ball));
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(game.immune.steps, 65);
        runSteps(rig, 20);
        wind(rig, -1, 15);
        hashes[i] = cpxWorldGetHash(rig.world);
        ck_assert_int_eq(game.immune.rings, 8);
        if (run == 2) rigFree(rig), rig = gameNew();
        EXPECT_OK(run ? cpxWorldLoad(rig.world, save.data, save.size)
                      : cpxSnapshotRestore(snapshot));
        ck_assert(cpxWorldFindObject(rig.world, id).body);
    }
    ck_assert(hashes[0] == hashes[1]);
    cpxBufferFree(&save);
    rigFree(rig);
}

TEST(aReplayShowsWhatSurvivedTheRewind) {
    char path[64];
    (void)snprintf(path, sizeof path, "immune-%ld.replay", (long)getpid());
    Rig rig = gameNew();
    addFloor(rig);
    makeImmune(rig, addBall(rig, cpv(0, 900), 5));
    addCrate(rig, cpv(0, 200));
    cpxReplay *replay = cpxReplayRecord(rig.world, path);
    runSteps(rig, 40);
    wind(rig, -1, 20);
    runSteps(rig, 30);
    const uint64_t hash = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxReplayClose(replay));
    rigFree(rig);

    rig = gameNew();
    replay = cpxReplayPlay(rig.world, path);
    ck_assert(replay && remove(path) == 0);
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(cpxReplaySeek(replay, 10));
        runSteps(rig, (int)cpxReplayGetLastFrame(replay) - 10);
        ck_assert(cpxWorldGetHash(rig.world) == hash && game.immune.steps == 90);
    }
    rigFree(rig);
}

static void freeWorld(cpxWorld *world, void *data) {
    (void)data;
    cpxHistoryFree(cpxWorldGetHistory(world));
    cpxWorldFree(world);
}

TEST(theImmuneFunctionMayFreeTheWorldWhileWinding) {
    cpBody *ball = NULL;
    const Rig rig = woundNew(&ball);
    EXPECT_OK(cpxWorldSetImmuneFunc(rig.world, freeWorld, NULL));
    EXPECT_OK(cpxHistoryStartWinding(rig.history, -1));
    EXPECT_OK(cpxWorldAdvance(rig.world, 5 * DT));
    ck_assert(!cpxSpaceGetWorld(rig.space));
    cpSpaceFree(rig.space);
}

TEST(anUnmarkedBodyRewindsAgainAndAnUnregisteredOneStands) {
    const Rig rig = gameNew();
    cpBody *ball = makeImmune(rig, addBall(rig, cpvzero, 5)), *still = addBall(rig, cpv(99, 0), 5);
    EXPECT_OK(cpxHistoryUnregisterBody(rig.history, still));
    runSteps(rig, 20);
    const cpVect position = cpBodyGetPosition(still), velocity = cpBodyGetVelocity(still);
    wind(rig, -1, 5);
    ck_assert(cpveql(cpBodyGetPosition(still), position));
    ck_assert(cpveql(cpBodyGetVelocity(still), velocity));
    EXPECT_OK(cpxWorldSetImmune(rig.world, bodyObject(ball), cpFalse));
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert(cpveql(cpBodyGetPosition(ball), cpvzero));
    rigFree(rig);
}

/// Its own scale, which it got after the frame that is wound to, and a zone that it falls into.
TEST(localTimeGoesOnForItWhileWinding) {
    const Rig rig = rigNew(MEBIBYTE), twin = rigNew(0);
    cpBody *balls[2];
    for (int i = 0; i < 2; i++) {
        const Rig each = i ? twin : rig;
        cpShape *zone = cpxWorldAddShape(
            each.world, cpCircleShapeNew(cpSpaceGetStaticBody(each.space), 60, cpv(0, -200)));
        cpShapeSetSensor(zone, cpTrue);
        EXPECT_OK(cpxWorldSetTimeZone(each.world, zone, 0.5, 10));
        runSteps(each, 50);
        balls[i] = addBall(each, cpvzero, 5);
        runSteps(each, 5);
        EXPECT_OK(cpxWorldSetBodyTimeScale(each.world, balls[i], 0.75));
        runSteps(each, 5);
    }
    makeImmune(rig, balls[0]);
    wind(rig, -1, 45);
    runSteps(twin, 45);
    ck_assert(cpxWorldGetBodyTimeScale(rig.world, balls[0]) == 0.375);
    runSteps(rig, 30);
    runSteps(twin, 30);
    ck_assert(cpveql(cpBodyGetPosition(balls[0]), cpBodyGetPosition(balls[1])));
    rigFree(twin);
    rigFree(rig);
}
