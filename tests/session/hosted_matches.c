// Seeded matches over a bad line, in which guests come, go, vanish, return and are put wrong.
#include "party_rig.h"

static void addGuest(Party *party, int peer) {
    party->maxRollback = 4 + randomBelow(&party->random, 28);
    party->delay = randomBelow(&party->random, 5);
    Member *member = partyAdd(party, peer, peer < party->players ? peer : WATCHES);
    member->speed = randomBetween(&party->random, 0.98, 1.02);
}

/// Returns whether it put a guest wrong.
static bool disturb(Party *party, int peer, int how) {
    Member *member = party->members[peer];
    if (!member) {
        addGuest(party, peer);
    } else if (!member->isIn || member->cheatsAt) {
        return false;
    } else if (how == 0 && party->saving == SAVES) {
        member->cheatsAt = memberFrame(member) + 1;
        return true;
    } else if (how <= 2) {
        member->isCutOff = how == 2;
        partyRemove(party, peer);
    } else if (how == 3) {
        member->isIn = false;
        memset(member->frames, 0, sizeof member->frames);
        EXPECT_OK(cpxSessionJoin(member->session, memberSend, member));
    } else if (member->player != WATCHES) {
        EXPECT_OK(cpxSessionSetDelay(member->session, peer, randomBelow(&party->random, 8)));
    }
    return false;
}

static bool isSettled(const Party *party, int peers) {
    for (int peer = 1; peer < peers; peer++) {
        const Member *member = party->members[peer];
        if (!member->isIn || member->cheatsAt) return false;
    }
    return true;
}

SAMPLED_TEST(everyConfirmedFrameMatchesTheTwin, 140, 23) {
    const int peers = 2 + run % 7;
    Party *party = partyNew(peers > 3 ? peers - 1 : peers, (uint64_t)run);
    party->latency = 0.1 * (3 - run % 4);
    party->jitter = party->latency / 3;
    party->loss = 0.15 * (2 - run % 3);
    party->repeats = party->damage = 0.03;
    party->saving = run % 5 == 3 ? CANNOT_SAVE : SAVES;
    party->usesStep = run % 11 == 4;
    party->maxRollback = 30;
    const Member *host = partyAdd(party, 0, 0);
    EXPECT_OK(cpxSessionSetTimeout(host->session, 3));
    for (int peer = 1; peer < peers; peer++) addGuest(party, peer);
    int cheats = 0;
    for (int turn = 0; turn < 6; turn++) {
        partyRun(party, turn ? 50 : 200);
        cheats += disturb(party, 1 + randomBelow(&party->random, peers - 1), (run + turn) % 5);
    }
    for (int peer = 1; peer < peers; peer++) {
        if (!party->members[peer]) addGuest(party, peer);
    }
    for (int tick = 0; !isSettled(party, peers); tick++) {
        EXPECT(tick < 900, "a guest is still out: %s", host->messages[CPX_PEER_LEFT]);
        partyRun(party, 1);
    }
    const cpxFrame settled = memberFrame(host);
    partyRun(party, 150);
    for (int peer = 0; peer < peers; peer++)
        ck_assert_int_gt(party->members[peer]->checked, settled + 10);
    ck_assert_int_le(host->events[CPX_PEER_DESYNCED], cheats);
    ck_assert_int_eq(host->events[CPX_PEER_REFUSED], 0);
    ck_assert_int_eq(host->events[CPX_PEER_JOINED] - host->events[CPX_PEER_LEFT], peers - 1);
    partyFree(party);
}

TEST(sixtyFourPlayersAgree) {
    Party *party = partyNew(PARTY_PEERS, 1);
    party->latency = 0.02;
    party->loss = 0.05;
    party->delay = 5;
    for (int peer = 0; peer < PARTY_PEERS; peer++) partyAdd(party, peer, peer);
    const Member *host = party->members[0];
    partyAwait(party, host, CPX_PEER_JOINED, PARTY_PEERS - 1);
    partyRun(party, OR_SOAK(40, 400));
    for (int peer = 0; peer < PARTY_PEERS; peer++) {
        const Member *member = party->members[peer];
        ck_assert(member->frames[member->checked].present == UINT64_MAX);
        ck_assert_int_eq(cpxSessionGetPlayerPeer(member->session, 63 - peer), 63 - peer);
    }
    partyFree(party);
}

TEST(theLargestInputFillsSeveralPackets) {
    Party *party = partyNew(3, 1);
    party->latency = 0.1;
    party->inputSize = 256;
    party->maxRollback = 16;
    for (int peer = 0; peer < 3; peer++) partyAdd(party, peer, peer);
    partyRun(party, 200);
    ck_assert_int_gt(party->members[2]->checked, 160);
    ck_assert_int_gt(party->members[0]->packetsSent, 3 * 2 * 200);
    partyFree(party);
}
