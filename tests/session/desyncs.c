// Hashes and saves of confirmed frames.
#include "peer_rig.h"

/// It is at frame 46, of which 40 are confirmed.
static Peer *playAhead(cpxFrame cheatsAt) {
    Peer *peer = spectatorNew(6);
    peer->cheatsAt = cheatsAt;
    peerFeed(peer, 0, 1, 60);
    peerFeed(peer, 1, 1, 40);
    runSteps(peer->rig, 50);
    ck_assert_int_eq(peerFrame(peer), 46);
    return peer;
}

static cpxStatus compareAt(const Peer *a, const Peer *b, cpxFrame frame) {
    cpxBuffer left, right;
    EXPECT_OK(cpxSessionSave(a->session, frame, &left));
    EXPECT_OK(cpxSessionSave(b->session, frame, &right));
    const cpxStatus status = cpxSaveCompare(left.data, left.size, right.data, right.size);
    cpxBufferFree(&left);
    cpxBufferFree(&right);
    return status;
}

LOOP_TEST(hashesFindTheFrameAndSavesNameTheField, 2) {
    Peer *honest = playAhead(0), *cheat = playAhead(run ? 25 : -25);
    for (cpxFrame frame = 0; frame <= 40; frame++) {
        const uint64_t hash = cpxSessionGetHash(honest->session, frame);
        ck_assert(hash && (hash == cpxSessionGetHash(cheat->session, frame)) == (frame < 25));
    }
    EXPECT_OK(compareAt(honest, cheat, 24));
    EXPECT_REFUSAL(compareAt(honest, cheat, 25), CPX_ERROR_STATE, run ? "score" : "body");
    peerFree(honest);
    peerFree(cheat);
}

TEST(aSaveAfterRollbacksIsTheOneThatPunctualPlayGives) {
    Peer *late = spectatorNew(6), *twin = peerNew(2, 0, true);
    runSteps(late->rig, 6);
    for (cpxFrame frame = 1; frame <= 120; frame++) {
        for (int player = 0; player < 2; player++) {
            const Pad pad = padFor(1, player, frame);
            EXPECT_OK(cpxWorldSetInput(twin->rig.world, player, &pad, sizeof pad));
            peerFeed(late, player, frame, frame);
        }
        runSteps(twin->rig, 1);
        runSteps(late->rig, 1);
        cpxBuffer wanted, save;
        EXPECT_OK(cpxWorldSave(twin->rig.world, &wanted));
        EXPECT_OK(cpxSessionSave(late->session, frame, &save));
        EXPECT_OK(cpxSaveCompare(wanted.data, wanted.size, save.data, save.size));
        ck_assert(save.size == wanted.size && memcmp(save.data, wanted.data, save.size) == 0);
        cpxBufferFree(&wanted);
        cpxBufferFree(&save);
    }
    ck_assert_int_gt(late->phases[CPX_EVENT_CANCELLED], 0);
    peerFree(late);
    peerFree(twin);
}

TEST(askingReportsNothing) {
    Peer *asked = playAhead(0), *twin = playAhead(0);
    ck_assert_int_gt(asked->state.dropped, PEER_CRATES);
    ck_assert(cpxSessionGetHash(asked->session, 3) != 0);
    cpxBuffer save;
    EXPECT_OK(cpxSessionSave(asked->session, 10, &save));
    cpxBufferFree(&save);
    ck_assert_int_eq(asked->objectEvents, twin->objectEvents);
    ck_assert_mem_eq(asked->phases, twin->phases, sizeof twin->phases);

    cpxSessionFree(asked->session);
    cpxSessionFree(twin->session);
    asked->session = twin->session = NULL;
    runSteps(asked->rig, 5);
    runSteps(twin->rig, 5);
    ck_assert(peerLog(asked, 51)->mark == peerLog(twin, 51)->mark);
    ck_assert_int_eq(asked->replayedSteps, 0);
    peerFree(asked);
    peerFree(twin);
}

TEST(verifyIsSilentAndLeavesARollbackToBeDone) {
    Peer *verified = playAhead(0), *twin = playAhead(0);
    peerFeed(verified, 1, 41, 50);
    peerFeed(twin, 1, 41, 50);
    EXPECT_OK(cpxHistoryVerifyMemory(verified->rig.history, 30, NULL));
    runSteps(verified->rig, 4);
    runSteps(twin->rig, 4);
    ck_assert_int_gt(twin->replayedSteps, 0);
    ck_assert(peerLog(verified, 50)->mark == peerLog(twin, 50)->mark);
    ck_assert_mem_eq(verified->phases, twin->phases, sizeof twin->phases);
    peerFree(verified);
    peerFree(twin);
}

TEST(aRollbackLongerThanTheBudgetHoldsIsExact) {
    Peer *peer = peerNew(2, 12000, true), *twin = spectatorNew(0);
    peerJoin(peer, 100);
    runSteps(peer->rig, 100);
    for (int player = 0; player < 2; player++) {
        peerFeed(peer, player, 1, 100);
        peerFeed(twin, player, 1, 100);
    }
    EXPECT_OK(cpxWorldAdvance(peer->rig.world, 0));
    runSteps(twin->rig, 100);
    ck_assert_int_eq(peer->replayedSteps, 100);
    ck_assert(peerLog(peer, 100)->mark == peerLog(twin, 100)->mark);
    peerFree(peer);
    peerFree(twin);
}

TEST(aRollbackPastAPlainRemovalSaysSo) {
    Peer *peer = spectatorNew(8);
    cpShape *shape = cpCircleShapeNew(cpSpaceGetStaticBody(peer->rig.space), 1, cpv(0, 500));
    cpSpaceAddShape(peer->rig.space, shape);
    runSteps(peer->rig, 2);
    cpSpaceRemoveShape(peer->rig.space, shape);
    runSteps(peer->rig, 2);
    peerFeed(peer, 0, 1, 1);
    EXPECT_REFUSAL(cpxWorldStep(peer->rig.world), CPX_ERROR_RANGE, "cpSpaceRemove*");
    peerFree(peer);
    cpShapeFree(shape);
}
