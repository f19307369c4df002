// What a session sends, guesses, holds, confirms and draws.
#include "../support/allocator.h"
#include "peer_rig.h"

typedef struct Outbox {
    cpxFrame last;
    Pad pads[64];
} Outbox;

static void keep(int player, cpxFrame frame, const void *input, size_t size, void *data) {
    Outbox *outbox = data;
    ck_assert(player == 0 && frame == ++outbox->last && size == sizeof(Pad));
    memcpy(&outbox->pads[frame], input, size);
}

static int pushAt(Peer *peer, int player, cpxFrame frame) {
    return peerLog(peer, frame)->pads[player].push;
}

static void addPush(const Peer *peer, int player, cpxFrame frame, int8_t push) {
    EXPECT_OK(cpxSessionAddInput(peer->session, player, frame, &(Pad){push, 0, 0}));
}

static void stepWith(const Peer *peer, int8_t push) {
    EXPECT_OK(cpxWorldSetInput(peer->rig.world, 0, &push, 1));
    EXPECT_OK(cpxWorldStep(peer->rig.world));
}

TEST(localInputIsDelayedAndSentOnceBeforeAHold) {
    Peer *peer = spectatorNew(4);
    Outbox outbox = {0};
    EXPECT_OK(cpxSessionAddLocalPlayer(peer->session, 0, 2, keep, &outbox));
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0));
    ck_assert_int_eq(outbox.last, 0);
    for (int8_t push = 1; push <= 9; push++) stepWith(peer, push);
    ck_assert_int_eq(peerFrame(peer), 4);
    ck_assert_int_eq(outbox.last, 7);
    for (int frame = 1; frame <= 7; frame++) {
        ck_assert_int_eq(outbox.pads[frame].push, frame > 2 ? frame - 2 : 0);
        if (frame <= 4) ck_assert_int_eq(pushAt(peer, 0, frame), outbox.pads[frame].push);
    }
    addPush(peer, 1, 1, 0);
    stepWith(peer, 50);
    ck_assert_int_eq(peerFrame(peer), 5);
    ck_assert_int_eq(outbox.last, 7);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), 1);
    ck_assert_int_eq(peer->replayedSteps, 0);
    peerFree(peer);
}

TEST(aGuessRepeatsTheLastInputAndOnlyAWrongOneRollsBack) {
    Peer *peer = spectatorNew(8);
    peerFeed(peer, 0, 1, 20);
    runSteps(peer->rig, 8);
    addPush(peer, 1, 6, 60);
    addPush(peer, 1, 3, 30);
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0));
    for (int frame = 1; frame <= 8; frame++)
        ck_assert_int_eq(pushAt(peer, 1, frame), frame / 3 * 30);
    ck_assert_int_eq(peer->replayedSteps, 6);
    ck_assert_int_eq(cpxSessionGetInputFrame(peer->session, 1), 0);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), 0);

    addPush(peer, 1, 2, 0);
    addPush(peer, 1, 1, 0);
    addPush(peer, 1, 4, 30);
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0));
    ck_assert_int_eq(peer->replayedSteps, 6);
    ck_assert_int_eq(cpxSessionGetInputFrame(peer->session, 1), 4);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), 4);
    ck_assert_int_eq(peerFrame(peer), 8);
    peerFree(peer);
}

TEST(noRollbackIsLockstep) {
    Peer *peer = spectatorNew(0);
    EXPECT_OK(cpxHistorySetExactFrames(peer->rig.history, 1));
    peerFeed(peer, 0, 1, 9);
    peerFeed(peer, 1, 1, 3);
    runSteps(peer->rig, 9);
    ck_assert_int_eq(peerFrame(peer), 3);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), 3);
    peerFree(peer);
}

TEST(theLeastExactWindowServesTheLongestRollback) {
    Peer *peer = spectatorNew(6);
    EXPECT_OK(cpxHistorySetExactFrames(peer->rig.history, 7));
    for (cpxFrame frame = 1; frame <= 60; frame++) {
        runSteps(peer->rig, 7);
        ck_assert_int_eq(peerFrame(peer), frame + 5);
        addPush(peer, 0, frame, (int8_t)frame);
        addPush(peer, 1, frame, 0);
    }
    ck_assert_int_eq(peer->replayedSteps, 59 * 6);
    peerFree(peer);
}

TEST(aPlayerWhoLeavesIsUndoneAndNotWaitedFor) {
    Peer *peer = spectatorNew(8);
    peerFeed(peer, 0, 1, 30);
    addPush(peer, 1, 1, 10);
    addPush(peer, 1, 5, 50);
    runSteps(peer->rig, 20);
    ck_assert_int_eq(pushAt(peer, 1, 9), 50);
    EXPECT_OK(cpxSessionRemovePlayer(peer->session, 1, 2));
    runSteps(peer->rig, 20);
    ck_assert_int_eq(pushAt(peer, 1, 9), 0);
    // Their last frame is still needed.
    ck_assert_int_eq(peerFrame(peer), 9);
    addPush(peer, 1, 2, 20);
    addPush(peer, 1, 3, 30);
    runSteps(peer->rig, 20);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), 29);
    for (int frame = 1; frame <= 29; frame++)
        ck_assert_int_eq(pushAt(peer, 1, frame), frame <= 2 ? 10 * frame : 0);
    peerFree(peer);
}

TEST(aLateJoinerTakesASeatAfterTheInputThatItWasGiven) {
    Peer *peer = spectatorNew(8);
    peerFeed(peer, 0, 1, 10);
    peerFeed(peer, 1, 1, 3000);
    Outbox outbox = {.last = 10};
    EXPECT_OK(cpxSessionAddLocalPlayer(peer->session, 0, 2, keep, &outbox));
    for (int i = 0; i < 12; i++) stepWith(peer, 77);
    ck_assert_int_eq(outbox.last, 14);
    for (int frame = 1; frame <= 12; frame++)
        ck_assert_int_eq(pushAt(peer, 0, frame), frame <= 10 ? padFor(1, 0, frame).push : 77);
    ck_assert_int_eq(cpxSessionGetInputFrame(peer->session, 1), 3000);
    peerFree(peer);
}

TEST(aLateJoinerIsToldOfALeaverAsEveryOtherPeerWas) {
    Peer *host = spectatorNew(8), *joiner = peerNew(2, MEBIBYTE, false);
    peerFeed(host, 0, 1, 40);
    peerFeed(host, 1, 1, 10);
    EXPECT_OK(cpxSessionRemovePlayer(host->session, 1, 10));
    runSteps(host->rig, 40);
    cpxBuffer save;
    EXPECT_OK(cpxSessionSave(host->session, 20, &save));
    EXPECT_OK(cpxWorldLoad(joiner->rig.world, save.data, save.size));
    cpxBufferFree(&save);
    peerJoin(joiner, 8);
    EXPECT_OK(cpxSessionRemovePlayer(joiner->session, 1, 10));
    peerFeed(joiner, 0, 21, 40);
    runSteps(joiner->rig, 20);
    EXPECT_OK(cpxSessionRemovePlayer(joiner->session, 1, 10));
    const uint64_t hash = cpxSessionGetHash(host->session, 40);
    ck_assert(hash && hash == cpxSessionGetHash(joiner->session, 40));
    peerFree(host);
    peerFree(joiner);
}

TEST(setUpAfterTheSessionBeganSurvivesARollback) {
    Peer *peer = spectatorNew(8);
    const cpBody *crate = addCrate(peer->rig, cpv(0, 500));
    runSteps(peer->rig, 3);
    addPush(peer, 0, 1, 10);
    runSteps(peer->rig, 1);
    ck_assert_int_eq(peer->replayedSteps, 3);
    ck_assert_ptr_eq(cpBodyGetSpace(crate), peer->rig.space);
    peerFree(peer);
}

/// By the manual's rule, over a line that takes 3 ticks.
TEST(aPeerThatRunsAheadEasesOff) {
    enum { LATENCY = 3, HEAD_START = 10, TICKS = 300 };
    Peer *peers[] = {spectatorNew(20), spectatorNew(20)};
    cpxFrame frames[2][TICKS] = {{0}}, leads[2][TICKS] = {{0}};
    for (int i = 0; i < 2; i++) peerFeed(peers[i], i, 1, TICKS + HEAD_START);
    runSteps(peers[0]->rig, HEAD_START);
    for (int tick = LATENCY; tick < TICKS; tick++) {
        for (int i = 0; i < 2; i++) {
            cpxWorld *world = peers[i]->rig.world;
            const cpxSession *session = peers[i]->session;
            peerFeed(peers[i], !i, cpxSessionGetInputFrame(session, !i) + 1,
                     frames[!i][tick - LATENCY]);
            leads[i][tick] = peerFrame(peers[i]) - cpxSessionGetInputFrame(session, !i);
            const cpxFrame ahead = (leads[i][tick] - leads[!i][tick - LATENCY]) / 2;
            EXPECT_OK(cpxWorldSetTimeScale(world, ahead > 0 ? 0.95 : 1));
            EXPECT_OK(cpxWorldAdvance(world, DT));
            frames[i][tick] = peerFrame(peers[i]);
        }
    }
    ck_assert_int_le(llabs(peerFrame(peers[0]) - peerFrame(peers[1])), 1);
    ck_assert_int_ge(peerFrame(peers[1]), TICKS - LATENCY - 1);
    peerFree(peers[0]);
    peerFree(peers[1]);
}

static double drawnHeight(const Peer *peer, const cpBody *body) {
    return cpxWorldGetDrawPose(peer->rig.world, body).position.y;
}

TEST(drawingIsSmoothThroughARollbackAndNeverFallsBackInAHold) {
    Peer *peer = spectatorNew(8);
    cpxWorld *world = peer->rig.world;
    const cpBody *falling = addCrate(peer->rig, cpv(0, 9000));
    double last = 9000;
    for (int tick = 1, fed = 0; tick <= 200; tick++) {
        EXPECT_OK(cpxWorldAdvance(world, 0.37 * DT));
        const double height = drawnHeight(peer, falling), moment = cpxWorldGetDrawFrame(world);
        EXPECT(height <= last, "the picture fell back in tick %d", tick);
        last = height;
        if (tick % 40 < 30 && fed < peerFrame(peer) - 2) {
            fed++;
            addPush(peer, 0, fed, (int8_t)fed);
            addPush(peer, 1, fed, 0);
        }
        EXPECT_OK(cpxWorldAdvance(world, 0));
        ck_assert(cpxSessionGetHash(peer->session, fed) != 0);
        EXPECT(drawnHeight(peer, falling) == height && cpxWorldGetDrawFrame(world) == moment,
               "the picture moved in tick %d", tick);
    }
    ck_assert_int_gt(peer->replayedSteps, 100);
    for (int tick = 1; tick <= 60; tick++) {
        EXPECT_OK(cpxWorldAdvance(world, 0.37 * DT));
        EXPECT(drawnHeight(peer, falling) <= last, "the picture fell back in the hold");
        last = drawnHeight(peer, falling);
    }
    ck_assert(last == cpBodyGetPosition(falling).y);
    peerFree(peer);
}

static void click(cpxWorld *world, void *data) {
    (void)data;
    uint8_t input = 0;
    EXPECT_OK(cpxWorldGetInput(world, 1, &input, 1));
    EXPECT_OK(cpxWorldEmitEvent(world, &input, 1));
}

static void count(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                  size_t size, void *counts) {
    (void)world, (void)frame, (void)event, (void)size;
    ((int *)counts)[phase]++;
}

TEST(memoryIsFlatThroughAnHourOfRollbacks) {
    enum { WARM = 1000 };
    const cpxFrame hour = 216000, last = OR_SOAK(hour / 10, hour);
    const Rig rig = rigNew(MEBIBYTE);
    int counts[3] = {0};
    EXPECT_OK(cpxHistorySetTolerance(rig.history, 0, 0));
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 16));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, click, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(rig.world, count, counts));
    cpxSession *session = cpxSessionNew(rig.world, 2, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 1, NULL, NULL));
    runSteps(rig, 2);
    long allocations = 0;
    for (cpxFrame frame = 1; frame <= last; frame++) {
        if (frame == WARM) allocations = allocationCount();
        EXPECT_OK(cpxSessionAddInput(session, 1, frame, &(uint8_t){(uint8_t)(frame / 4)}));
        EXPECT_OK(cpxWorldStep(rig.world));
    }
    // Each of the history's three tapes may yet want a page, when all cross into one together.
    ck_assert_int_le(allocationCount(), allocations + 3);
    ck_assert_int_eq(counts[CPX_EVENT_CONFIRMED], last);
    ck_assert_int_eq(counts[CPX_EVENT_CANCELLED], last / 4 * 2);
    rigFree(rig);
}

static void pushBalls(cpxWorld *world, void *data) {
    const Peer *peer = data;
    for (int player = 0; player < 2; player++) {
        Pad pad;
        cpxWorldGetInput(world, player, &pad, sizeof pad);
        cpBodySetForce(peer->state.balls[player], cpv(6 * pad.push, 0));
    }
}

/// Returns the hash of the last frame, or 0 if allocation `failure` never came.
static uint64_t playStarved(int lag, long failure) {
    enum { FRAMES = 30 };
    Peer *peer = peerNew(2, MEBIBYTE, true);
    cpxWorld *world = peer->rig.world;
    EXPECT_OK(cpxWorldSetPreStepFunc(world, pushBalls, peer));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, NULL, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(world, NULL, NULL));
    // The first step needs memory for these, and misses their contacts and the floor without it.
    for (int i = 0; i < 3; i++) addCrate(peer->rig, cpv(150, 60 + 10 * i));
    cpxConveyorSetSpeed(cpxConveyorNewFloor(world, 2, (cpVect[]){{100, 70}, {200, 70}}, 60, 300),
                        50);
    const long before = allocationCount();
    failAllocations(failure, failure >= 0);
    cpxSession *session = cpxSessionNew(world, 2, sizeof(Pad), 8);
    if (!session) session = cpxSessionNew(world, 2, sizeof(Pad), 8);
    EXPECT(session, "%s", cpxGetError());
    for (cpxFrame frame = 1; frame <= FRAMES; frame++) {
        for (int tries = 0; peerFrame(peer) < frame + lag; tries++)
            EXPECT(cpxWorldStep(world) == CPX_OK || tries <= lag, "%s", cpxGetError());
        for (int player = 0; player < 2; player++) {
            const Pad pad = {(int8_t)(frame / 2 % 3), 0, 0};
            if (cpxSessionAddInput(session, player, frame, &pad) != CPX_OK)
                EXPECT_OK(cpxSessionAddInput(session, player, frame, &pad));
        }
        if (lag) cpxSessionGetHash(session, cpxSessionGetConfirmedFrame(session));
    }
    const bool hasFailed = allocationCount() > before + failure;
    failAllocations(0, 0);
    EXPECT_OK(cpxWorldAdvance(world, 0));
    const uint64_t hash = cpxSessionGetHash(session, FRAMES);
    EXPECT(hash, "%s", cpxGetError());
    peerFree(peer);
    return hasFailed ? hash : 0;
}

LOOP_TEST(aSessionCarriesOnAfterMemoryRunsOut, 2) {
    const uint64_t wanted = playStarved(4 * run, -1);
    long failure = 0;
    for (uint64_t hash = 0; (hash = playStarved(4 * run, failure)) != 0; failure++)
        EXPECT(hash == wanted, "failing allocation %ld changed the match", failure);
    ck_assert_int_gt(failure, 5);
}
