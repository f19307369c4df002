// The session's calls from inside a step, and from the callbacks that a session itself causes.
#include "peer_rig.h"

static int calls;

static void meddle(cpxWorld *world, void *data) {
    const Peer *peer = data;
    cpxSession *session = peer->session;
    cpxBuffer save;
    calls++;
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 8), NULL, "between steps");
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(session, 1, 0, NULL, NULL), CPX_ERROR_STATE, "between");
    EXPECT_REFUSAL(cpxSessionGetHash(session, 0), 0, "between steps");
    EXPECT_REFUSAL(cpxSessionSave(session, 0, &save), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxWorldStep(world), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxHistoryStartRewind(peer->rig.history, 1), CPX_ERROR_STATE, "peers");
    ck_assert_int_le(cpxSessionGetConfirmedFrame(session), cpxSessionGetInputFrame(session, 1));
}

static void meddleInSend(int player, cpxFrame frame, const void *input, size_t size, void *data) {
    (void)player, (void)size;
    const Peer *peer = data;
    meddle(peer->rig.world, data);
    // This makes the session's store of input grow, which `input` must outlast.
    peerFeed(peer, 1, frame + 500, frame + 500);
    EXPECT_OK(cpxSessionAddInput(peer->session, 1, frame, input));
}

static void meddleInArchive(cpxArchive *archive, void *data) {
    (void)archive;
    meddle(((const Peer *)data)->rig.world, data);
}

TEST(stepsSendsAndHashesAreCallbacks) {
    Peer *peer = spectatorNew(0);
    calls = 0;
    EXPECT_OK(cpxWorldSetPostStepFunc(peer->rig.world, meddle, peer));
    EXPECT_OK(cpxWorldSetArchiveFunc(peer->rig.world, meddleInArchive, peer));
    EXPECT_OK(cpxSessionAddLocalPlayer(peer->session, 0, 0, meddleInSend, peer));
    runSteps(peer->rig, 5);
    ck_assert(cpxSessionGetHash(peer->session, 2) != 0);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(peer->session), 5);
    ck_assert_int_eq(calls, 11);
    peerFree(peer);
}

/// Input for earlier frames and this one comes during steps, and during the rollbacks it causes.
static void receive(cpxWorld *world, void *data) {
    const Peer *peer = data;
    const cpxFrame next = cpxSessionGetInputFrame(peer->session, 0) + 1;
    if (cpxWorldGetFrame(world) % 7 < 3) peerFeed(peer, 0, next, next + 1);
    if (cpxWorldGetFrame(world) == 12) EXPECT_OK(cpxSessionRemovePlayer(peer->session, 1, 9));
}

TEST(inputMayArriveAndPlayersLeaveInsideAStep) {
    Peer *peer = spectatorNew(30), *twin = spectatorNew(0);
    EXPECT_OK(cpxWorldSetPostStepFunc(peer->rig.world, receive, peer));
    peerFeed(peer, 1, 1, 9);
    runSteps(peer->rig, 60);
    const cpxFrame confirmed = cpxSessionGetConfirmedFrame(peer->session);
    ck_assert(confirmed > 40 && peer->replayedSteps > 5);

    peerFeed(twin, 0, 1, 60);
    peerFeed(twin, 1, 1, 9);
    EXPECT_OK(cpxSessionRemovePlayer(twin->session, 1, 9));
    runSteps(twin->rig, 60);
    ck_assert(cpxSessionGetHash(peer->session, confirmed) ==
              cpxSessionGetHash(twin->session, confirmed));
    peerFree(peer);
    peerFree(twin);
}

static void losePacket(int peer, const void *packet, size_t size, void *data) {
    (void)peer, (void)packet, (void)size, (void)data;
}

static void meddleAsHost(cpxWorld *world, void *data) {
    cpxSession *session = data;
    calls++;
    EXPECT_REFUSAL(cpxSessionHost(session, losePacket, NULL), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxSessionJoin(session, losePacket, NULL), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxSessionReceive(session, 1, "x", 1), CPX_ERROR_FORMAT, "damaged");
    EXPECT_OK(cpxSessionSetPeerFunc(session, NULL, NULL));
    EXPECT_OK(cpxSessionDropPeer(session, 1));
    EXPECT_OK(cpxSessionSetDelay(session, 0, 1));
    EXPECT_OK(cpxSessionSetTimeout(session, 9));
    EXPECT_OK(cpxWorldSetSmoothing(world, 0.1));
    ck_assert(cpxSessionGetPing(session, 1) == -1);
    ck_assert(cpxSessionGetPlayerPeer(session, 0) == 0 &&
              cpxSessionGetPlayerPeer(session, 1) == -1);
    ck_assert(cpxWorldIsPlayerPresent(world, 0) && !cpxWorldIsPlayerPresent(world, 1));
    if (cpxWorldGetFrame(world) < 5) return;
    // The free waits for the end of the step.
    cpxSessionFree(session);
    EXPECT_OK(cpxSessionSetTimeout(session, 9));
}

TEST(onlyHostingAndJoiningAreRefusedInAHostsStep) {
    Peer *peer = spectatorNew(8);
    calls = 0;
    EXPECT_OK(cpxSessionAddLocalPlayer(peer->session, 0, 0, NULL, NULL));
    EXPECT_OK(cpxSessionHost(peer->session, losePacket, NULL));
    EXPECT_OK(cpxWorldSetPostStepFunc(peer->rig.world, meddleAsHost, peer->session));
    runSteps(peer->rig, 5);
    peer->session = NULL;
    ck_assert_int_eq(calls, 5);
    EXPECT_OK(cpxHistorySeek(peer->rig.history, 2));
    peerFree(peer);
}

static void tapInFrame2(cpxWorld *world, void *data) {
    (void)data;
    ck_assert_int_eq(cpxWorldIsPlayerPresent(world, 0), cpxWorldGetFrame(world) == 3);
    if (cpxWorldGetFrame(world) == 2) EXPECT_OK(cpxWorldTapInput(world, 0, "x", 1));
}

TEST(aTapInAStepIsTheNextStepsInput) {
    const Rig rig = rigNew(0);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, tapInFrame2, NULL));
    runSteps(rig, 3);
    ck_assert(cpxWorldIsPlayerPresent(rig.world, 0));
    rigFree(rig);
}
