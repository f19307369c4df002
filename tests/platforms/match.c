// A match on rollback netcode, over a line that delays each input by a varying number of ticks.
#include "game.h"

enum { PLAYERS = 2, SPECTATOR = PLAYERS, PEERS };
enum { TICKS = 300, JOINING_TICK = 150, MAX_ROLLBACK = 8, MOST_LAG = 12, FRAMES = TICKS + 8 };

typedef struct Packet {
    int8_t stick;
    int due; ///< The tick at which it arrives. 0 until it is sent.
} Packet;

typedef struct Peer {
    Game game;
    cpxSession *session;
    uint64_t heard;             ///< Every event, in its order and with its phase.
    uint64_t confirmed[FRAMES]; ///< Each frame's confirmed events.
    int cancellations, holds;
} Peer;

typedef struct Match {
    Peer peers[PEERS];
    Packet line[PLAYERS][FRAMES];
    int tick;
} Match;

static void sendInput(int player, cpxFrame frame, const void *input, size_t size, void *data) {
    Match *match = data;
    REQUIRE(frame < FRAMES && size == sizeof(int8_t));
    const int lag = 1 + (int)(mixWord((uint64_t)player, (uint64_t)frame) % MOST_LAG);
    match->line[player][frame] = (Packet){*(const int8_t *)input, match->tick + lag};
}

static void hear(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                 size_t size, void *data) {
    (void)world;
    Peer *peer = data;
    REQUIRE(frame < FRAMES && size == sizeof(double));
    const double blow = *(const double *)event;
    peer->heard = mixNumber(mixWord(mixWord(peer->heard, phase), (uint64_t)frame), blow);
    // A sum, since a peer confirms events in the order in which it first heard them.
    if (phase == CPX_EVENT_CONFIRMED) peer->confirmed[frame] += mixNumber(0, blow);
    if (phase == CPX_EVENT_CANCELLED) peer->cancellations++;
}

static void startSession(Peer *peer) {
    OK(cpxWorldSetEventFunc(peer->game.world, hear, peer));
    peer->session = cpxSessionNew(peer->game.world, PLAYERS, sizeof(int8_t), MAX_ROLLBACK);
    REQUIRE(peer->session != NULL);
}

static void seatPlayer(Match *match, int player) {
    Peer *peer = &match->peers[player];
    gameInit(&peer->game, WORKS);
    gameBuild(&peer->game, WORKS);
    startSession(peer);
    OK(cpxSessionAddLocalPlayer(peer->session, player, 2 * player, sendInput, match));
}

/// Returns the frame of the save that the spectator starts from.
static cpxFrame admitSpectator(Match *match) {
    cpxSession *host = match->peers[0].session;
    const cpxFrame frame = cpxSessionGetConfirmedFrame(host);
    cpxBuffer save;
    OK(cpxSessionSave(host, frame, &save));
    Peer *spectator = &match->peers[SPECTATOR];
    gameInit(&spectator->game, WORKS);
    OK(cpxWorldLoad(spectator->game.world, save.data, save.size));
    cpxBufferFree(&save);
    startSession(spectator);
    return frame;
}

static void deliver(const Match *match, int to, int from) {
    cpxSession *session = match->peers[to].session;
    for (cpxFrame frame = cpxSessionGetInputFrame(session, from) + 1; frame < FRAMES; frame++) {
        const Packet *packet = &match->line[from][frame];
        if (packet->due && packet->due <= match->tick)
            OK(cpxSessionAddInput(session, from, frame, &packet->stick));
    }
}

static void tickPeer(Match *match, int index) {
    Peer *peer = &match->peers[index];
    for (int player = 0; player < PLAYERS; player++) {
        if (player == index)
            gameSteer(&peer->game, player, false);
        else
            deliver(match, index, player);
    }
    const cpxFrame before = cpxWorldGetFrame(peer->game.world);
    OK(cpxWorldStep(peer->game.world));
    if (cpxWorldGetFrame(peer->game.world) == before) peer->holds++;
}

/// The newest frame that the first `count` peers have confirmed, on whose hash they must agree.
static cpxFrame agree(const Match *match, int count, uint64_t *hash) {
    cpxFrame frame = FRAMES;
    for (int i = 0; i < count; i++) {
        const cpxFrame confirmed = cpxSessionGetConfirmedFrame(match->peers[i].session);
        if (confirmed < frame) frame = confirmed;
    }
    const uint64_t hosts = cpxSessionGetHash(match->peers[0].session, frame);
    REQUIRE(hosts != 0);
    for (int i = 1; i < count; i++)
        REQUIRE(cpxSessionGetHash(match->peers[i].session, frame) == hosts);
    *hash = mixWord(mixWord(*hash, (uint64_t)frame), hosts);
    return frame;
}

uint64_t playMatch(uint64_t *heard) {
    // Static, so that on the web its address is as low as a game's can be.
    static Match match;
    for (int player = 0; player < PLAYERS; player++) seatPlayer(&match, player);
    uint64_t hash = 0;
    cpxFrame joined = 0, agreed = 0;
    for (match.tick = 1; match.tick <= TICKS; match.tick++) {
        if (match.tick == JOINING_TICK) joined = admitSpectator(&match);
        const int count = match.tick < JOINING_TICK ? PLAYERS : PEERS;
        for (int i = 0; i < count; i++) tickPeer(&match, i);
        if (match.tick % 20 == 0) agreed = agree(&match, count, &hash);
    }
    REQUIRE(agreed > joined + 100 && match.peers[0].holds + match.peers[1].holds > 0);

    *heard = 0;
    for (int i = 0; i < PEERS; i++) {
        Peer *peer = &match.peers[i];
        for (cpxFrame frame = i == SPECTATOR ? joined + 1 : 1; frame <= agreed; frame++)
            REQUIRE(peer->confirmed[frame] == match.peers[0].confirmed[frame]);
        REQUIRE(i == SPECTATOR || peer->cancellations > 0);
        *heard = mixWord(*heard, peer->heard);
        gameFree(&peer->game);
    }
    return hash;
}
