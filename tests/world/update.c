// The update function: a game's own tick, with substeps and pauses, as one frame.
#include "../../chipmunk_ext/src/world/world.h"
#include "../support/allocator.h"
#include "../support/rig.h"

typedef struct Ticker {
    Rig rig;
    int substeps; ///< 0 is a pause.
    int ticks;
    char order[16];
} Ticker;

static void tick(cpxWorld *world, void *data) {
    Ticker *ticker = data;
    ticker->ticks++;
    for (int i = 0; i < ticker->substeps; i++)
        cpxSpaceStep(cpxWorldGetSpace(world), (float)(DT / ticker->substeps));
}

static void start(Ticker *ticker, int substeps) {
    *ticker = (Ticker){rigNew(4 * MEBIBYTE), .substeps = substeps};
    EXPECT_OK(cpxWorldSetUpdateFunc(ticker->rig.world, tick, ticker));
}

LOOP_TEST(substepsMoveABodyAsStockChipmunkDoes, 4) {
    Ticker ticker;
    start(&ticker, run + 1);
    const cpBody *ball = addBall(ticker.rig, cpvzero, 5);
    cpSpace *plain = cpSpaceNew();
    cpSpaceSetGravity(plain, cpv(0, -GRAVITY));
    cpBody *twin = cpSpaceAddBody(plain, cpBodyNew(1, 1));
    ck_assert(!cpxSpaceGetWorld(plain) && cpxSpaceGetWorld(ticker.rig.space) == ticker.rig.world);
    runSteps(ticker.rig, 30);
    for (int i = 0; i < 30 * (run + 1); i++) cpxSpaceStep(plain, (float)(DT / (run + 1)));
    ck_assert(cpBodyGetPosition(twin).y < -100);
    ck_assert(cpveql(cpBodyGetPosition(ball), cpBodyGetPosition(twin)));
    ck_assert(ticker.ticks == 30 && cpxHistoryGetLastFrame(ticker.rig.history) == 30);
    cpSpaceFree(plain);
    cpBodyFree(twin);
    rigFree(ticker.rig);
}

static void note(Ticker *ticker, char letter) {
    ticker->order[strlen(ticker->order)] = letter;
}

static void noteBefore(cpxWorld *world, void *ticker) {
    (void)world;
    note(ticker, 'b');
}

static void noteTimer(cpxWorld *world, cpxTimer timer, void *ticker) {
    (void)world, (void)timer;
    note(ticker, 't');
}

static void noteUpdate(cpxWorld *world, void *ticker) {
    note(ticker, 'u');
    tick(world, ticker);
}

static void notePhysics(cpBody *body, cpFloat dt) {
    (void)dt;
    note(cpBodyGetUserData(body), 'p');
}

static void noteAfter(cpxWorld *world, void *ticker) {
    (void)world;
    note(ticker, 'a');
}

LOOP_TEST(allButThePhysicsGoesOnceATick, 2) {
    Ticker ticker;
    start(&ticker, run ? 3 : 0);
    cpxWorld *world = ticker.rig.world;
    cpBody *ball = addBall(ticker.rig, cpvzero, 5);
    cpBodySetUserData(ball, &ticker);
    cpBodySetPositionUpdateFunc(ball, notePhysics);
    EXPECT_OK(cpxWorldSetPreStepFunc(world, noteBefore, &ticker));
    EXPECT_OK(cpxWorldSetUpdateFunc(world, noteUpdate, &ticker));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, noteAfter, &ticker));
    ck_assert(cpxTimerEvery(world, DT, noteTimer, &ticker).id);
    runSteps(ticker.rig, 1);
    ck_assert_str_eq(ticker.order, run ? "btupppa" : "btua");
    rigFree(ticker.rig);
}

static cpBool destroyOnTouch(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)data;
    CP_ARBITER_GET_BODIES(arbiter, ball, ground);
    EXPECT_OK(cpxWorldDestroyBody(cpxSpaceGetWorld(space), ball));
    return cpFalse;
}

static void stepAndMissTheBall(cpxWorld *world, void *ball) {
    ck_assert(cpBodyGetSpace(ball));
    cpxSpaceStep(cpxWorldGetSpace(world), DT / 2);
    ck_assert(!cpBodyGetSpace(ball));
    cpxSpaceStep(cpxWorldGetSpace(world), DT / 2);
}

TEST(queuedCallsAreDoneWhenEachSubstepReturns) {
    const Rig rig = rigNew(0);
    addFloor(rig);
    cpBody *ball = addBall(rig, cpv(0, 4), 5);
    cpShapeSetCollisionType(shapeOf(ball), 1);
    cpSpaceAddCollisionHandler(rig.space, 1, 0)->beginFunc = destroyOnTouch;
    EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, stepAndMissTheBall, ball));
    runSteps(rig, 1);
    rigFree(rig);
}

TEST(physicsTimeStandsStillInAPauseAndRewinds) {
    Ticker ticker;
    start(&ticker, 3);
    cpxWorld *world = ticker.rig.world;
    runSteps(ticker.rig, 10);
    ck_assert(cpxWorldPhysicsTime(world) == 10 && cpxWorldPhysicsStep(world) == (float)(DT / 3));
    ticker.substeps = 0;
    runSteps(ticker.rig, 5);
    ck_assert(cpxWorldPhysicsTime(world) == 10);
    cpxSpaceStep(ticker.rig.space, DT / 4);
    ck_assert(fabs(cpxWorldPhysicsTime(world) - 10.25) <= OR_FLOATS(0, 1e-7) &&
              cpxWorldGetFrame(world) == 15);
    EXPECT_OK(cpxWorldSetUpdateFunc(world, NULL, NULL));
    runSteps(ticker.rig, 2);
    ck_assert(fabs(cpxWorldPhysicsTime(world) - 12.25) <= OR_FLOATS(0, 1e-7) &&
              cpxWorldPhysicsStep(world) == DT);
    EXPECT_OK(cpxHistorySeek(ticker.rig.history, 13));
    ck_assert(cpxWorldPhysicsTime(world) == 10 && cpxWorldPhysicsStep(world) == (float)(DT / 3));
    EXPECT_OK(cpxHistorySeek(ticker.rig.history, 4));
    ck_assert(cpxWorldPhysicsTime(world) == 4);
    rigFree(ticker.rig);
}

TEST(ticksThatAddUpToTheStepCostNothingMore) {
    Ticker ticker;
    start(&ticker, 7);
    const Rig plain = rigNew(4 * MEBIBYTE);
    const Rig rigs[] = {ticker.rig, plain};
    for (int i = 0; i < 2; i++) {
        EXPECT_OK(cpxHistorySetExactFrames(rigs[i].history, 10));
        runSteps(rigs[i], 20000);
    }
    ck_assert_uint_le(cpxHistoryGetBytes(ticker.rig.history), cpxHistoryGetBytes(plain.history));
    const long allocations = allocationCount();
    runSteps(ticker.rig, 10);
    ck_assert_int_eq(allocationCount(), allocations);
    rigFree(plain);
    rigFree(ticker.rig);
}

/// Pauses, substeps, wakes and spawns, all by the world's generator.
static void tickAtRandom(cpxWorld *world, void *data) {
    const Rig *rig = data;
    const uint32_t substeps = cpxWorldRandom(world) % 4;
    for (uint32_t i = 0; i <= substeps; i++) {
        const uint32_t choice = cpxWorldRandom(world) % 60;
        const cpVect at = cpv(cpxWorldRandom(world) % 400, 15);
        cpShape *near = cpSpacePointQueryNearest(rig->space, at, 0, CP_SHAPE_FILTER_ALL, NULL);
        if (choice < 3) addCrate(*rig, cpvadd(at, cpv(0, 60)));
        if (choice == 3 && near) EXPECT_OK(cpxWorldDestroyBody(world, cpShapeGetBody(near)));
        if (choice == 4 && near) cpBodySetVelocity(cpShapeGetBody(near), cpv(20, 90));
        if (i < substeps) cpxSpaceStep(rig->space, DT / substeps);
    }
}

LOOP_TEST(anUnevenGameReplaysFromEveryFrame, 6) {
    enum { FRAMES = 250 };
    Rig rig = rigNew(64 * MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    EXPECT_OK(cpxWorldSetSeed(rig.world, (uint64_t)run));
    EXPECT_OK(cpxWorldSetUpdateFunc(rig.world, tickAtRandom, &rig));
    expectExactReplay(rig, FRAMES);
    for (cpxFrame frame = FRAMES; frame >= 6; frame--) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        EXPECT_OK(cpxHistoryVerify(rig.history, 6, NULL));
    }
    rigFree(rig);
}

static void countWarning(cpxWorld *world, const char *message, void *count) {
    (void)world;
    EXPECT(strstr(message, "cpxWorldSetUpdateFunc"), "no remedy in \"%s\"", message);
    ++*(int *)count;
}

TEST(withNoUpdateFunctionItAddsUpToWholeSteps) {
    const Rig rig = rigNew(MEBIBYTE);
    int warnings = 0;
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countWarning, &warnings));
    cpxSpaceStep(rig.space, (float)DT);
    cpxSpaceStep(rig.space, 0);
    ck_assert(cpxHistoryGetLastFrame(rig.history) == 1 && warnings == 0);
    cpxSpaceStep(rig.space, DT / 2);
    cpxSpaceStep(rig.space, DT / 2);
    ck_assert(cpxWorldGetFrame(rig.world) == 2 && warnings == 0);
    rigFree(rig);
}
