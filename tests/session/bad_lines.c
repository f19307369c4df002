// Seeded matches over a line with delay, jitter, loss, repeats and outages. Each has a late joiner
// and a replay file, and some a player who leaves. All must match a twin that had no session.
#include "peer_rig.h"

#include <stdio.h>
#include <unistd.h>

enum { FRAMES = 240, JOIN_FRAME = 90, LEAVE_FRAME = 150, MOST_PACKETS = 1 << 16 };

typedef struct Packet {
    int due, to, player;
    cpxFrame frame;
} Packet;

typedef struct Match {
    uint64_t seed, random;
    int players, tick, latency, jitter, lossPercent, holds;
    int leaver;                    ///< -1 if everyone stays.
    Peer *peers[PEER_PLAYERS + 1]; ///< One for each player, and then the late joiner.
    int maxRollback[PEER_PLAYERS + 1], outageEnd[PEER_PLAYERS + 1];
    cpxFrame start[PEER_PLAYERS + 1], hashed[PEER_PLAYERS + 1];
    uint64_t hashes[PEER_FRAMES]; ///< From the first peer to confirm each frame.
    Pad sent[PEER_PLAYERS][PEER_FRAMES];
    cpxFrame lastSent[PEER_PLAYERS];
    Packet packets[MOST_PACKETS];
    int packetCount;
} Match;

static void noteSent(int player, cpxFrame frame, const void *input, size_t size, void *data) {
    Match *match = data;
    EXPECT(frame == ++match->lastSent[player] && size == sizeof(Pad), "frame %d is out of turn",
           (int)frame);
    memcpy(&match->sent[player][frame], input, size);
}

/// Each tick, a player sends again what has not been acknowledged, and now and then what has.
static void post(Match *match, int player, int to) {
    const cpxFrame acknowledged = cpxSessionGetInputFrame(match->peers[to]->session, player);
    const cpxFrame first = acknowledged + 1 - randomBelow(&match->random, 3);
    for (cpxFrame frame = first; frame <= match->lastSent[player] && frame < first + 16; frame++) {
        if (frame < 1 || randomBelow(&match->random, 100) < match->lossPercent) continue;
        EXPECT(match->packetCount < MOST_PACKETS, "the line is full");
        const int due = match->tick + match->latency + randomBelow(&match->random, match->jitter);
        match->packets[match->packetCount++] = (Packet){due, to, player, frame};
    }
}

static void carry(Match *match) {
    for (int to = 0; to <= match->players && match->peers[to]; to++) {
        if (randomBelow(&match->random, 150) == 0) match->outageEnd[to] = match->tick + 30;
        for (int player = 0; player < match->players; player++) {
            if (player != to && match->tick >= match->outageEnd[to]) post(match, player, to);
        }
    }
    for (int i = match->packetCount - 1; i >= 0; i--) {
        const Packet packet = match->packets[i];
        if (packet.due > match->tick) continue;
        match->packets[i] = match->packets[--match->packetCount];
        EXPECT_OK(cpxSessionAddInput(match->peers[packet.to]->session, packet.player, packet.frame,
                                     &match->sent[packet.player][packet.frame]));
    }
}

/// Word of the leaver reaches each peer at its own time, mostly after it has guessed past there.
static void spreadLeaving(Match *match, int index) {
    if (match->leaver < 0 || peerFrame(match->peers[index]) < LEAVE_FRAME - 20) return;
    if (index == match->leaver ||
        (match->lastSent[match->leaver] == LEAVE_FRAME && randomBelow(&match->random, 20) == 0))
        EXPECT_OK(cpxSessionRemovePlayer(match->peers[index]->session, match->leaver, LEAVE_FRAME));
}

static void compareHashes(Match *match, int index) {
    cpxSession *session = match->peers[index]->session;
    while (match->hashed[index] < cpxSessionGetConfirmedFrame(session)) {
        const cpxFrame frame = ++match->hashed[index];
        // Odd peers ask seldom, so that the match does not depend on the asking.
        if (index % 2 && frame % 50) continue;
        const uint64_t hash = cpxSessionGetHash(session, frame);
        EXPECT(hash, "%s", cpxGetError());
        if (!match->hashes[frame]) match->hashes[frame] = hash;
        EXPECT(hash == match->hashes[frame], "peer %d's hash of frame %d differs", index,
               (int)frame);
    }
}

static void tickPeer(Match *match, int index) {
    const Peer *peer = match->peers[index];
    cpxWorld *world = peer->rig.world;
    const Pad pad = padFor(match->seed, index, match->tick);
    EXPECT_OK(cpxWorldSetInput(world, index, &pad, sizeof pad));
    spreadLeaving(match, index);
    const cpxFrame before = peerFrame(peer);
    if (before >= FRAMES) {
        EXPECT_OK(cpxWorldAdvance(world, 0));
    } else if (index % 2 || before > FRAMES - 5) {
        EXPECT_OK(cpxWorldStep(world));
        match->holds += peerFrame(peer) == before;
    } else {
        EXPECT_OK(cpxWorldAdvance(world, randomBetween(&match->random, 0, 2.5 * DT)));
    }
    EXPECT(peerFrame(peer) - cpxSessionGetConfirmedFrame(peer->session) <=
               match->maxRollback[index],
           "peer %d is too far ahead", index);
    compareHashes(match, index);
}

static void join(Match *match, int index, Peer *peer) {
    match->peers[index] = peer;
    match->start[index] = match->hashed[index] = peerFrame(peer);
    match->maxRollback[index] = index ? randomBelow(&match->random, 12) : 8;
    EXPECT_OK(cpxHistorySetExactFrames(peer->rig.history, match->maxRollback[index] + 5));
    peerJoin(peer, match->maxRollback[index]);
}

static void admitLateJoiner(Match *match) {
    const cpxFrame frame = cpxSessionGetConfirmedFrame(match->peers[0]->session);
    if (match->peers[match->players] || frame < JOIN_FRAME) return;
    cpxBuffer save;
    EXPECT_OK(cpxSessionSave(match->peers[0]->session, frame, &save));
    Peer *joiner = peerNew(match->players, 8 * MEBIBYTE, false);
    EXPECT_OK(cpxWorldLoad(joiner->rig.world, save.data, save.size));
    cpxBufferFree(&save);
    join(match, match->players, joiner);
}

static Match *matchNew(int run) {
    Match *match = calloc(1, sizeof *match);
    EXPECT(match, "out of memory");
    match->seed = match->random = (uint64_t)run + 1;
    match->players = run % 4 == 3 ? 5 + run / 4 % 4 : 2 + run % 4;
    match->leaver = run % 3 == 1 ? 1 : -1;
    match->latency = 3 + randomBelow(&match->random, 5);
    match->jitter = 1 + randomBelow(&match->random, 8);
    match->lossPercent = randomBelow(&match->random, 50);
    for (int i = 0; i < match->players; i++) {
        join(match, i, peerNew(match->players, 8 * MEBIBYTE, true));
        EXPECT_OK(cpxSessionAddLocalPlayer(match->peers[i]->session, i,
                                           randomBelow(&match->random, 4), noteSent, match));
    }
    return match;
}

static void play(Match *match) {
    for (bool isOver = false; !isOver; match->tick++) {
        EXPECT(match->tick < 40 * FRAMES, "the match is stuck");
        carry(match);
        admitLateJoiner(match);
        isOver = true;
        for (int i = 0; i <= match->players && match->peers[i]; i++) {
            tickPeer(match, i);
            isOver &= cpxSessionGetConfirmedFrame(match->peers[i]->session) == FRAMES;
        }
    }
}

static Peer *playTwin(const Match *match) {
    Peer *twin = peerNew(match->players, 0, true);
    for (cpxFrame frame = 1; frame <= FRAMES; frame++) {
        for (int i = 0; i < match->players; i++)
            EXPECT_OK(cpxWorldSetInput(twin->rig.world, i, &match->sent[i][frame], sizeof(Pad)));
        EXPECT_OK(cpxWorldStep(twin->rig.world));
    }
    return twin;
}

static void expectTwin(Peer *peer, cpxFrame start, Peer *twin) {
    for (cpxFrame frame = start + 1; frame <= FRAMES; frame++) {
        const FrameLog *log = peerLog(peer, frame), *truth = peerLog(twin, frame);
        EXPECT(log->mark == truth->mark, "frame %d differs, from a start at %d", (int)frame,
               (int)start);
        EXPECT(log->heard == truth->emitted && log->confirmed == truth->emitted,
               "the sounds of frame %d differ", (int)frame);
    }
}

static void expectReplay(const char *path, Peer *twin) {
    Peer *viewer = peerNew(twin->players, MEBIBYTE, false);
    cpxReplay *replay = cpxReplayPlay(viewer->rig.world, path);
    EXPECT(replay, "%s", cpxGetError());
    ck_assert_int_eq(cpxReplayGetLastFrame(replay), FRAMES);
    EXPECT_REFUSAL(cpxSessionNew(viewer->rig.world, 2, 1, 0), NULL, "from a replay");
    EXPECT_OK(cpxReplaySeek(replay, FRAMES / 2));
    EXPECT_OK(cpxReplaySeek(replay, 0));
    ck_assert_int_eq(viewer->phases[CPX_EVENT_NEW], 0);
    runSteps(viewer->rig, FRAMES);
    expectTwin(viewer, 0, twin);
    ck_assert_int_eq(viewer->phases[CPX_EVENT_CANCELLED], 0);
    peerFree(viewer);
}

LOOP_TEST(everyConfirmedFrameAndSoundMatchesThePunctualTwin, OR_SOAK(6, 16)) {
    char path[64];
    (void)snprintf(path, sizeof path, "match-%ld.replay", (long)getpid());
    Match *match = matchNew(run);
    const Peer *host = match->peers[0];
    cpxReplay *recording = cpxReplayRecord(host->rig.world, path);
    EXPECT(recording, "%s", cpxGetError());
    play(match);
    EXPECT_OK(cpxReplayClose(recording));
    EXPECT(host->replayedSteps > 50 && host->phases[CPX_EVENT_CANCELLED] && match->holds,
           "the line was too kind: %d steps replayed, %d sounds cancelled, %d holds",
           host->replayedSteps, host->phases[CPX_EVENT_CANCELLED], match->holds);
    if (match->leaver >= 0) ck_assert_int_eq(match->lastSent[match->leaver], LEAVE_FRAME);

    Peer *twin = playTwin(match);
    expectReplay(path, twin);
    (void)remove(path);
    ck_assert_int_eq(host->phases[CPX_EVENT_CONFIRMED], twin->phases[CPX_EVENT_NEW]);
    for (int i = 0; i <= match->players; i++) {
        expectTwin(match->peers[i], match->start[i], twin);
        peerFree(match->peers[i]);
    }
    peerFree(twin);
    free(match);
}
