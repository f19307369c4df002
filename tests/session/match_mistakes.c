// Mistakes that would part the peers, or hold them, and that a session mends or reports.
#include "../support/allocator.h"
#include "peer_rig.h"

#include <chipmunk_ext/redirect_calls.h>

enum { EDIT_KINDS = 8 };

static void doNothing(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void edit(Peer *peer, int kind) {
    cpxWorld *world = peer->rig.world;
    if (kind == 0) cpBodySetVelocity(peer->state.balls[0], cpv(0, 321));
    if (kind == 1) cpShapeSetFriction(shapeOf(peer->state.balls[1]), 0.125);
    if (kind == 2) addCrate(peer->rig, cpv(0, 400));
    if (kind == 3) EXPECT_OK(cpxWorldDestroyBody(world, peer->state.balls[0]));
    if (kind == 4) peer->state.score++;
    if (kind == 5) cpxWorldRandom(world);
    if (kind == 6) cpxTimerAfter(world, 1, doNothing, NULL);
    if (kind == 7) cpSpaceSetGravity(peer->rig.space, cpv(1, 1));
}

static void expectTwin(Peer *peer, cpxFrame frame) {
    Peer *twin = spectatorNew(0);
    for (int player = 0; player < 2; player++) peerFeed(twin, player, 1, frame);
    runSteps(twin->rig, (int)frame);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), frame);
    ck_assert(peerLog(peer, frame)->mark == peerLog(twin, frame)->mark);
    peerFree(twin);
    peerFree(peer);
}

// Neither a rollback nor any call that records or seeks may hide the edit.
LOOP_TEST(anEditBetweenStepsIsUndoneAndReported, 5 * EDIT_KINDS) {
    const int way = run / EDIT_KINDS;
    Peer *peer = spectatorNew(8);
    for (int player = 0; player < 2; player++) peerFeed(peer, player, 1, way == 1 ? 6 : 20);
    runSteps(peer->rig, 10);
    if (way == 2) ck_assert(cpxSessionGetHash(peer->session, 3) != 0);
    edit(peer, run % EDIT_KINDS);
    if (way == 3) ck_assert(cpxSessionGetHash(peer->session, 3) != 0);
    if (way == 4) EXPECT_OK(cpxHistoryRecord(peer->rig.history));
    for (int player = 0; player < 2; player++) peerFeed(peer, player, 1, 20);
    EXPECT_REFUSAL(cpxWorldStep(peer->rig.world), CPX_ERROR_STATE, "was undone");
    runSteps(peer->rig, 9);
    expectTwin(peer, 20);
}

static int meddlesIn;

static void meddle(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                   size_t size, void *data) {
    (void)world, (void)frame, (void)event, (void)size;
    if ((int)phase == meddlesIn) edit(data, 0);
}

static void meddleWithObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)object;
    if (event == CPX_OBJECT_LEFT) edit(data, 4);
}

LOOP_TEST(soIsOneFromTheEventOrObjectFunction, 4) {
    Peer *peer = spectatorNew(8);
    meddlesIn = run;
    EXPECT_OK(cpxWorldSetEventFunc(peer->rig.world, meddle, peer));
    if (run == 3) EXPECT_OK(cpxWorldSetObjectFunc(peer->rig.world, meddleWithObject, peer));
    int errors = 0;
    for (cpxFrame frame = 1; frame <= 120; frame++) {
        for (int player = 0; player < 2 && frame % 6 == 0; player++)
            peerFeed(peer, player, frame - 5, frame);
        errors += cpxWorldStep(peer->rig.world) == CPX_ERROR_STATE;
    }
    ck_assert_int_gt(errors, 0);
    expectTwin(peer, 120);
}

/// The game's own ball, which it takes out of the space and frees once it is told that it may.
typedef struct Litter {
    cpBody *body;
    cpShape *shape;
    int released;
    cpBody *bare; ///< It has no shape, so the world hides a mark in its update functions.
} Litter;

static void takeOutLitter(cpxWorld *world, void *data) {
    const Litter *litter = data;
    cpBodySetPositionUpdateFunc(litter->bare, cpBodyUpdatePosition);
    if (cpxWorldGetFrame(world) != 3) return;
    cpx_cpSpaceRemoveShape(cpxWorldGetSpace(world), litter->shape);
    cpx_cpSpaceRemoveBody(cpxWorldGetSpace(world), litter->body);
}

static void freeLitter(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    if (event != CPX_OBJECT_RELEASED || !object.isGameOwned) return;
    ((Litter *)data)->released++;
    if (object.kind == CPX_OBJECT_SHAPE) cpx_cpShapeFree(object.shape);
    if (object.kind == CPX_OBJECT_BODY) cpx_cpBodyFree(object.body);
}

TEST(freeingWhatIsReleasedIsNoEdit) {
    Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 8));
    EXPECT_OK(cpxHistorySetTolerance(rig.history, 0, 0));
    Litter litter = {cpSpaceAddBody(rig.space, cpBodyNew(1, 1)), NULL, 0,
                     cpxWorldAddBody(rig.world, cpBodyNew(1, 1))};
    litter.shape = cpSpaceAddShape(rig.space, cpCircleShapeNew(litter.body, 5, cpvzero));
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, takeOutLitter, &litter));
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, freeLitter, &litter));
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 4);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    runSteps(rig, 30);
    ck_assert_int_eq(litter.released, 2);
    cpxSessionFree(session);
    rigFree(rig);
}

static void changeMemory(cpxWorld *world, void *data) {
    static int late;
    Peer *peer = data;
    cpxHeap *heap = cpxHeapNew();
    EXPECT_REFUSAL(cpxWorldAddState(world, &late, sizeof late), CPX_ERROR_STATE,
                   "before the match");
    EXPECT_REFUSAL(cpxWorldAddHeap(world, heap), CPX_ERROR_STATE, "before the match");
    if (peer) EXPECT_REFUSAL(cpxWorldRemoveState(world, &peer->state), CPX_ERROR_STATE, "heap");
    cpxHeapFree(heap);
}

TEST(memoryCannotComeOrGoDuringAMatch) {
    Peer *peer = spectatorNew(8);
    int early = 0;
    EXPECT_OK(cpxWorldAddState(peer->rig.world, &early, sizeof early));
    EXPECT_OK(cpxWorldSetPostStepFunc(peer->rig.world, changeMemory, peer));
    runSteps(peer->rig, 2);
    changeMemory(peer->rig.world, NULL);
    EXPECT_OK(cpxWorldRemoveState(peer->rig.world, &early));
    EXPECT_REFUSAL(cpxWorldStep(peer->rig.world), CPX_ERROR_STATE, "cpxWorldRemoveState");
    cpxSessionFree(peer->session);
    EXPECT_OK(cpxWorldAddState(peer->rig.world, &early, sizeof early));
    peerFree(peer);
}

TEST(aSilentPlayerIsNamedAndTheMatchGoesOnIfTheInputComes) {
    Peer *peer = spectatorNew(2);
    peerFeed(peer, 0, 1, 20);
    for (int second = 0; second <= 60; second++) EXPECT_OK(cpxWorldAdvance(peer->rig.world, 1));
    EXPECT_REFUSAL(cpxWorldAdvance(peer->rig.world, 1), CPX_ERROR_STATE,
                   "player 1's input for frame 1");
    EXPECT_OK(cpxSessionSetTimeout(peer->session, 0));
    runSteps(peer->rig, 1);
    EXPECT_OK(cpxSessionSetTimeout(peer->session, 1));
    peerFeed(peer, 1, 1, 20);
    runSteps(peer->rig, 18);
    expectTwin(peer, 20);
}

TEST(aHeldFrameIsMadeAsSoonAsItsInputComes) {
    Peer *peer = spectatorNew(0);
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 1.05 * DT));
    for (int player = 0; player < 2; player++) peerFeed(peer, player, 1, 5);
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0));
    ck_assert_int_eq(peerFrame(peer), 0);
    for (int i = 0; i < 10; i++) {
        EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0.1 * DT));
        ck_assert_int_eq(peerFrame(peer), 1);
    }
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0.1 * DT));
    expectTwin(peer, 2);
}

TEST(freeingASessionFirstCorrectsItsGuesses) {
    Peer *peer = spectatorNew(30), *twin = spectatorNew(0);
    runSteps(peer->rig, 30);
    for (int player = 0; player < 2; player++) {
        peerFeed(peer, player, 1, 30);
        peerFeed(twin, player, 1, 30);
    }
    runSteps(twin->rig, 30);
    ck_assert(cpxWorldGetHash(peer->rig.world) != cpxWorldGetHash(twin->rig.world));
    cpxSessionFree(peer->session);
    ck_assert(cpxWorldGetHash(peer->rig.world) == cpxWorldGetHash(twin->rig.world));
    ck_assert_int_eq(peer->phases[CPX_EVENT_CONFIRMED], twin->phases[CPX_EVENT_CONFIRMED]);
    peerFree(peer);
    peerFree(twin);
}

static void spawnWithNoMemory(cpxWorld *world, void *tries) {
    if (cpxWorldGetFrame(world) != 3) return;
    if (++*(int *)tries == 1) failAllocations(0, 1);
    cpBody *body = cpBodyNew(1, 1);
    if (!cpxWorldAddBody(world, body)) cpBodyFree(body);
    failAllocations(0, 0);
}

static void countBody(cpBody *body, void *count) {
    (void)body;
    ++*(int *)count;
}

TEST(aFrameInWhichTheGamesOwnCallRanOutOfMemoryIsMadeAgain) {
    const Rig rig = rigNew(MEBIBYTE);
    int tries = 0, bodies = 0;
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, spawnWithNoMemory, &tries));
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    runSteps(rig, 2);
    EXPECT_REFUSAL(cpxWorldStep(rig.world), CPX_ERROR_MEMORY, "memory");
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(session), 2);
    runSteps(rig, 1);
    cpSpaceEachBody(rig.space, countBody, &bodies);
    ck_assert(tries == 2 && bodies == 1);
    rigFree(rig);
}

static void noteKeys(int player, cpxFrame frame, const void *input, size_t size, void *log) {
    (void)player, (void)size;
    ((char *)log)[frame - 1] = (char)('0' + *(const uint8_t *)input);
}

TEST(aChangeOfDelayKeepsHeldKeysDownAndSeesATapOnce) {
    const Rig rig = rigNew(MEBIBYTE);
    char log[16] = "";
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 1, noteKeys, log));
    EXPECT_OK(cpxWorldSetInput(rig.world, 0, "\1", 1));
    runSteps(rig, 1);
    for (int delay = 3; delay >= 1; delay -= 2) {
        EXPECT_OK(cpxSessionSetDelay(session, 0, delay));
        EXPECT_OK(cpxWorldTapInput(rig.world, 0, "\2", 1));
        runSteps(rig, delay == 3 ? 1 : 4);
    }
    ck_assert_str_eq(log, "0131131");
    rigFree(rig);
}

static void steer(cpxWorld *world, void *ball) {
    int8_t speed = 0;
    EXPECT_OK(cpxWorldGetInput(world, 0, &speed, 1));
    cpBodySetVelocity(ball, cpv(speed, 0));
}

TEST(smoothingSpreadsACorrectionAndTouchesOnlyThePicture) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *ball = addBall(rig, cpvzero, 5);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, steer, ball));
    EXPECT_OK(cpxWorldSetSmoothing(rig.world, 4 * DT));
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 30);
    runSteps(rig, 10);
    for (cpxFrame frame = 1; frame <= 20; frame++)
        EXPECT_OK(cpxSessionAddInput(session, 0, frame, &(int8_t){frame <= 8 ? 60 : 0}));
    EXPECT_OK(cpxWorldAdvance(rig.world, 0));
    for (int step = 0; step < 7; step++) {
        ck_assert_double_eq_tol(cpBodyGetPosition(ball).x, 8, 1e-4);
        ck_assert_double_eq_tol(cpxWorldGetDrawPose(rig.world, ball).position.x, fmin(2 * step, 8),
                                1e-4);
        runSteps(rig, 1);
    }
    rigFree(rig);
}
