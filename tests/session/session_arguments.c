// The session's calls, given what they must refuse, and what a session makes others refuse.
#include "peer_rig.h"

static const Pad still = {0, 0, 0}, moving = {1, 0, 0};

TEST(nullIsRefused) {
    Peer *peer = spectatorNew(8);
    cpxBuffer save;
    EXPECT_REFUSAL(cpxSessionNew(NULL, 2, 1, 8), NULL, "world is NULL");
    cpxSessionFree(NULL);
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(NULL, 0, 0, NULL, NULL), CPX_ERROR_ARGUMENT,
                   "session is");
    EXPECT_REFUSAL(cpxSessionAddInput(NULL, 0, 1, &still), CPX_ERROR_ARGUMENT,
                   "cpxSessionAddInput");
    EXPECT_REFUSAL(cpxSessionAddInput(peer->session, 0, 1, NULL), CPX_ERROR_ARGUMENT, "input is");
    EXPECT_REFUSAL(cpxSessionRemovePlayer(NULL, 0, 1), CPX_ERROR_ARGUMENT,
                   "cpxSessionRemovePlayer");
    EXPECT_REFUSAL(cpxSessionGetInputFrame(NULL, 0), -1, "cpxSessionGetInputFrame");
    EXPECT_REFUSAL(cpxSessionGetConfirmedFrame(NULL), -1, "cpxSessionGetConfirmedFrame");
    EXPECT_REFUSAL(cpxSessionGetHash(NULL, 0), 0, "cpxSessionGetHash");
    EXPECT_REFUSAL(cpxSessionSave(NULL, 0, &save), CPX_ERROR_ARGUMENT, "cpxSessionSave");
    EXPECT_REFUSAL(cpxSessionSave(peer->session, 0, NULL), CPX_ERROR_ARGUMENT, "save is NULL");
    peerFree(peer);
}

TEST(aSessionNeedsSaneSettingsAndAHistoryThatCanRollBack) {
    const Rig rig = rigNew(0);
    cpxWorld *world = rig.world;
    cpBody *crate = addCrate(rig, cpvzero);
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 8), NULL, "cpxHistoryNew");
    cpxHistory *history = cpxHistoryNew(world, MEBIBYTE);
    EXPECT_REFUSAL(cpxSessionNew(world, 0, 1, 8), NULL, "players is 0");
    EXPECT_REFUSAL(cpxSessionNew(world, 65, 1, 8), NULL, "players is 65");
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 0, 8), NULL, "inputSize is 0");
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 257, 8), NULL, "inputSize is 257");
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, -1), NULL, "maxRollback is -1");
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 1001), NULL, "maxRollback is 1001");
    EXPECT_OK(cpxHistorySetExactFrames(history, 600));
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 600), NULL, "at least 601");
    EXPECT_OK(cpxHistorySetRecording(history, cpFalse));
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 8), NULL, "not recording");
    EXPECT_OK(cpxHistorySetRecording(history, cpTrue));
    EXPECT_OK(cpxHistoryStartRewind(history, 1));
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 8), NULL, "rewinding");
    EXPECT_OK(cpxHistoryStopRewind(history));
    EXPECT_OK(cpxHistoryUnregisterBody(history, crate));
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 8), NULL, "unregistered");
    EXPECT_OK(cpxHistoryRegisterBody(history, crate));
    ck_assert_int_eq(cpxHistoryGetLastFrame(history), -1);
    ck_assert_ptr_nonnull(cpxSessionNew(world, 64, 256, 599));
    EXPECT_REFUSAL(cpxSessionNew(world, 2, 1, 8), NULL, "already");
    runSteps(rig, 2);
    rigFree(rig);
}

TEST(absurdOrContradictoryInputIsRefused) {
    Peer *peer = spectatorNew(8);
    cpxSession *session = peer->session;
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(session, 2, 0, NULL, NULL), CPX_ERROR_RANGE, "0 to 1");
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(session, 0, -1, NULL, NULL), CPX_ERROR_ARGUMENT,
                   "delay");
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(session, 0, 1001, NULL, NULL), CPX_ERROR_RANGE,
                   "delay");
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL), CPX_ERROR_STATE, "already");
    EXPECT_REFUSAL(cpxSessionGetInputFrame(session, 2), -1, "player is 2");
    EXPECT_REFUSAL(cpxSessionAddInput(session, -1, 1, &still), CPX_ERROR_ARGUMENT, "player is -1");
    EXPECT_REFUSAL(cpxSessionAddInput(session, 2, 1, &still), CPX_ERROR_RANGE, "player is 2");
    EXPECT_REFUSAL(cpxSessionAddInput(session, 0, 1, &still), CPX_ERROR_ARGUMENT, "is local");
    EXPECT_REFUSAL(cpxSessionAddInput(session, 1, INT64_MIN, &still), CPX_ERROR_ARGUMENT,
                   "0 or more");
    EXPECT_REFUSAL(cpxSessionAddInput(session, 1, INT64_MAX, &still), CPX_ERROR_RANGE, "8192 past");
    EXPECT_REFUSAL(cpxSessionAddInput(session, 1, 8193, &still), CPX_ERROR_RANGE, "frame 8193");
    EXPECT_OK(cpxSessionAddInput(session, 1, 8192, &still));
    EXPECT_OK(cpxSessionAddInput(session, 1, 1, &moving));
    EXPECT_OK(cpxSessionAddInput(session, 1, 1, &moving));
    EXPECT_REFUSAL(cpxSessionAddInput(session, 1, 1, &still), CPX_ERROR_ARGUMENT, "other input");
    runSteps(peer->rig, 3);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(session), 1);
    EXPECT_OK(cpxSessionAddInput(session, 1, 1, &moving));
    EXPECT_REFUSAL(cpxSessionAddInput(session, 1, 1, &still), CPX_ERROR_ARGUMENT, "other input");
    runSteps(peer->rig, 1);
    ck_assert_int_eq(peerLog(peer, 4)->pads[1].push, 1);

    EXPECT_OK(cpxWorldSetInput(peer->rig.world, 0, "four", 4));
    EXPECT_REFUSAL(cpxWorldStep(peer->rig.world), CPX_ERROR_STATE, "inputSize is 3");
    ck_assert_int_eq(peerFrame(peer), 4);
    peerFree(peer);
}

TEST(framesMustBeConfirmedAndExactAndALeaverLeavesOnce) {
    Peer *peer = spectatorNew(8);
    cpxSession *session = peer->session;
    EXPECT_OK(cpxHistorySetExactFrames(peer->rig.history, 10));
    peerFeed(peer, 0, 1, 20);
    peerFeed(peer, 1, 1, 20);
    runSteps(peer->rig, 22);
    cpxBuffer save = {NULL, 0};
    EXPECT_REFUSAL(cpxSessionGetHash(session, 21), 0, "not confirmed");
    EXPECT_REFUSAL(cpxSessionGetHash(session, -1), 0, "not exact");
    EXPECT_REFUSAL(cpxSessionSave(session, 21, &save), CPX_ERROR_RANGE, "not confirmed");
    EXPECT_REFUSAL(cpxSessionSave(session, 12, &save), CPX_ERROR_RANGE, "first is 13");
    ck_assert(!save.data && cpxSessionGetHash(session, 13));
    EXPECT_REFUSAL(cpxSessionRemovePlayer(session, 2, 20), CPX_ERROR_RANGE, "player is 2");
    EXPECT_REFUSAL(cpxSessionRemovePlayer(session, 1, 19), CPX_ERROR_RANGE, "20 is confirmed");
    EXPECT_REFUSAL(cpxSessionRemovePlayer(session, 1, INT64_MAX), CPX_ERROR_RANGE, "8192 past");
    EXPECT_OK(cpxSessionRemovePlayer(session, 1, 20));
    EXPECT_OK(cpxSessionRemovePlayer(session, 1, 20));
    EXPECT_REFUSAL(cpxSessionRemovePlayer(session, 1, 21), CPX_ERROR_STATE, "after frame 20");
    EXPECT_REFUSAL(cpxSessionAddLocalPlayer(session, 1, 0, NULL, NULL), CPX_ERROR_STATE,
                   "has left");
    peerFree(peer);
}

#define EXPECT_PARTING(call) EXPECT_REFUSAL(call, CPX_ERROR_STATE, "cpxSessionFree")

TEST(whatWouldPartThePeersIsRefusedUntilTheSessionEnds) {
    Peer *peer = spectatorNew(8);
    cpxWorld *world = peer->rig.world;
    cpxHistory *history = peer->rig.history;
    cpxSnapshot *snapshot = cpxSnapshotNew(world);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(world, &save));
    runSteps(peer->rig, 5);
    const uint64_t hash = cpxWorldGetHash(world);
    EXPECT_PARTING(cpxHistorySeek(history, 2));
    EXPECT_PARTING(cpxHistoryStartRewind(history, 1));
    EXPECT_PARTING(cpxHistorySetRecording(history, cpFalse));
    EXPECT_PARTING(cpxHistorySetAutoRegister(history, cpFalse));
    EXPECT_PARTING(cpxHistoryUnregisterBody(history, peer->state.balls[0]));
    EXPECT_PARTING(cpxSnapshotRestore(snapshot));
    EXPECT_PARTING(cpxWorldLoad(world, save.data, save.size));
    EXPECT_REFUSAL(cpxHistorySetExactFrames(history, 8), CPX_ERROR_STATE, "at least 9");
    ck_assert(cpxWorldGetHash(world) == hash && peerFrame(peer) == 5);

    cpxSessionFree(peer->session);
    peer->session = NULL;
    EXPECT_OK(cpxWorldSetInput(world, 1, &moving, sizeof moving));
    runSteps(peer->rig, 10);
    ck_assert_int_eq(peerLog(peer, 15)->pads[1].push, 1);
    EXPECT_OK(cpxHistorySeek(history, 2));
    EXPECT_OK(cpxWorldLoad(world, save.data, save.size));
    cpxBufferFree(&save);
    peerFree(peer);
}

static void losePacket(int peer, const void *packet, size_t size, void *data) {
    (void)peer, (void)packet, (void)size, (void)data;
}

TEST(theNetworksCallsRefuseNullAndBadNumbers) {
    Peer *peer = spectatorNew(8);
    cpxSession *session = peer->session;
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    EXPECT_REFUSAL(cpxSessionHost(NULL, losePacket, NULL), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionHost(session, NULL, NULL), bad, "send is NULL");
    EXPECT_REFUSAL(cpxSessionJoin(NULL, losePacket, NULL), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionJoin(session, NULL, NULL), bad, "send is NULL");
    EXPECT_REFUSAL(cpxSessionReceive(NULL, 1, "x", 1), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionReceive(session, 1, "x", 1), CPX_ERROR_STATE, "no peers");
    EXPECT_REFUSAL(cpxSessionSetPeerFunc(NULL, NULL, NULL), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionDropPeer(NULL, 1), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionGetPing(NULL, 1), -1, "session is NULL");
    EXPECT_REFUSAL(cpxSessionGetPlayerPeer(NULL, 0), -1, "session is NULL");
    EXPECT_REFUSAL(cpxSessionGetPlayerPeer(session, 2), -1, "player is 2");
    EXPECT_REFUSAL(cpxSessionSetTimeout(NULL, 1), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionSetTimeout(session, NAN), bad, "seconds");
    EXPECT_REFUSAL(cpxSessionSetDelay(NULL, 0, 1), bad, "session is NULL");
    EXPECT_REFUSAL(cpxSessionSetDelay(session, 0, 1), bad, "not local");
    EXPECT_REFUSAL(cpxSessionSetDelay(session, 0, 1001), CPX_ERROR_RANGE, "delay is 1001");
    peerFree(peer);
}

TEST(aHostAndAGuestRefuseEachOthersCalls) {
    Peer *host = spectatorNew(8), *guest = spectatorNew(8);
    const cpxStatus bad = CPX_ERROR_ARGUMENT;
    EXPECT_OK(cpxSessionHost(host->session, losePacket, NULL));
    EXPECT_OK(cpxSessionJoin(guest->session, losePacket, NULL));
    EXPECT_REFUSAL(cpxSessionJoin(host->session, losePacket, NULL), CPX_ERROR_STATE,
                   "host already");
    EXPECT_REFUSAL(cpxSessionHost(guest->session, losePacket, NULL), CPX_ERROR_STATE,
                   "guest already");
    EXPECT_REFUSAL(cpxSessionReceive(host->session, 0, "x", 1), bad, "peer is 0");
    EXPECT_REFUSAL(cpxSessionReceive(host->session, 1, NULL, 1), bad, "packet is NULL");
    EXPECT_REFUSAL(cpxSessionGetPing(guest->session, 1), -1, "only to its host");
    EXPECT_REFUSAL(cpxSessionDropPeer(guest->session, 0), CPX_ERROR_STATE, "only the host");
    peerFree(host);
    peerFree(guest);
}
