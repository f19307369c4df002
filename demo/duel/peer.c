#include "peer.h"

#include <stdio.h>
#include <string.h>

static void complain(Peer *peer, const char *what, const char *remedy) {
    (void)snprintf(peer->trouble.what, sizeof peer->trouble.what, "%s", what);
    (void)snprintf(peer->trouble.remedy, sizeof peer->trouble.remedy, "%s", remedy);
}

// A step that does not follow the last one is the first of a rollback.
static void step(cpxWorld *world, void *data) {
    Peer *peer = data;
    Tally *tally = &peer->tally;
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (frame <= peer->previous) {
        const int depth = (int)(peer->newest - frame + 1);
        tally->rollbacks++;
        tally->depths[peer->newest % KEPT_DEPTHS] = (uint8_t)depth;
        if (depth > tally->deepest) tally->deepest = depth;
    } else if (frame > peer->newest) {
        peer->newest = frame;
        peer->heldFor = 0;
        tally->depths[frame % KEPT_DEPTHS] = 0;
    }
    peer->previous = frame;
    gameApplyRules(&peer->game);
}

static void hear(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                 size_t size, void *data) {
    (void)world;
    Peer *peer = data;
    const Feat *feat = event;
    if (phase == CPX_EVENT_NEW)
        peer->flashes[peer->flashCount++ % MAX_FLASHES] = (Flash){*feat, frame};
    if (phase != CPX_EVENT_CANCELLED) return;
    for (Flash *flash = peer->flashes; flash < peer->flashes + MAX_FLASHES; flash++) {
        if (flash->frame != frame || memcmp(&flash->feat, feat, size) != 0) continue;
        flash->frame = 0;
        return;
    }
}

static void setState(Peer *peer, PeerState state) {
    peer->state = state;
    if (state == PEER_PLAYING) complain(peer, "", "");
    cpxWorldSetTimeScale(peer->stage.world, state != PEER_REFUSED);
}

static void loseHost(Peer *peer) {
    if (peer->state == PEER_WAITING) {
        setState(peer, PEER_REFUSED);
        complain(peer, "The host does not answer", "Check the address, and that it is running");
    } else if (peer->state == PEER_PLAYING) {
        setState(peer, PEER_ALONE);
        peer->sharedUntil = cpxSessionGetConfirmedFrame(peer->session);
        complain(peer, "The other player has left", "Join again to play on");
    }
}

// Spectators come and go too, so the host goes by who holds the other seat.
static void checkSeat(Peer *peer) {
    const bool isTaken = cpxSessionGetPlayerPeer(peer->session, TEAL) >= 0;
    if (isTaken) setState(peer, PEER_PLAYING);
    if (isTaken || peer->state != PEER_PLAYING) return;
    setState(peer, PEER_ALONE);
    peer->sharedUntil = cpxSessionGetInputFrame(peer->session, TEAL);
    complain(peer, "The other player has left", "Anyone may join in their place");
}

static void hearOfPeer(cpxSession *session, cpxPeerEvent event, int other, const char *message,
                       void *data) {
    (void)session, (void)other;
    Peer *peer = data;
    if (event == CPX_PEER_REFUSED || event == CPX_PEER_DESYNCED) {
        (void)snprintf(peer->finding, sizeof peer->finding, "%s", message);
        peer->findingAge = 0;
    }
    peer->tally.desyncs += event == CPX_PEER_DESYNCED;
    if (peer->player == RED) {
        peer->guests += (event == CPX_PEER_JOINED) - (event == CPX_PEER_LEFT);
        checkSeat(peer);
    } else if (event == CPX_PEER_JOINED) {
        setState(peer, PEER_PLAYING);
    } else if (event == CPX_PEER_LEFT) {
        loseHost(peer);
    } else if (event == CPX_PEER_REFUSED) {
        setState(peer, PEER_REFUSED);
        complain(peer, "The host turned you away", "There is no game");
    }
}

bool peerStart(Peer *peer, int player, cpxPacketFunc send, void *data) {
    *peer = (Peer){player, .ping = -1};
    Stage *stage = &peer->stage;
    stage->space = cpSpaceNew();
    stage->world = cpxWorldNew(stage->space, 1.0 / STEPS_PER_SECOND);
    stage->history = stage->world ? cpxHistoryNew(stage->world, 8 * MIB) : NULL;
    if (!stage->history || !gameStart(&peer->game, stage)) return false;
    cpxHistorySetTolerance(stage->history, 0, 0); // A rollback has no use for compact frames.
    cpxWorldSetPreStepFunc(stage->world, step, peer);
    cpxWorldSetEventFunc(stage->world, hear, peer);
    cpxWorldSetSmoothing(stage->world, 0.08);
    cpxWorldSetTimeScale(stage->world, player != RED); // The round waits for its second player.

    cpxSession *session = peer->session =
        cpxSessionNew(stage->world, PLAYER_COUNT, sizeof(Buttons), MAX_ROLLBACK);
    return session && cpxSessionSetPeerFunc(session, hearOfPeer, peer) == CPX_OK &&
           (player == NOBODY ||
            cpxSessionAddLocalPlayer(session, player, INPUT_DELAY, NULL, NULL) == CPX_OK) &&
           (player == RED ? cpxSessionHost : cpxSessionJoin)(session, send, data) == CPX_OK;
}

void peerEnd(Peer *peer) {
    cpxWorldFree(peer->stage.world);
    cpSpaceFree(peer->stage.space);
    peer->stage = (Stage){.space = NULL};
}

void peerReceive(Peer *peer, const Packet *packet) {
    if (peer->session)
        peer->tally.badPackets +=
            cpxSessionReceive(peer->session, packet->peer, packet->bytes, packet->size) != CPX_OK;
}

void peerLeave(Peer *peer) {
    cpxSessionFree(peer->session);
    peer->session = NULL;
}

void peerLose(Peer *peer, int other) {
    if (!peer->session) return;
    if (peer->player == RED) {
        cpxSessionDropPeer(peer->session, other);
    } else {
        loseHost(peer);
        peerLeave(peer);
    }
}

cpxStatus peerUpdate(Peer *peer, Buttons held, Buttons tapped, double seconds) {
    cpxWorld *world = peer->stage.world;
    if (peer->player != NOBODY) {
        cpxWorldSetInput(world, peer->player, &held, sizeof held);
        cpxWorldTapInput(world, peer->player, &tapped, sizeof tapped);
    }
    peer->heldFor += seconds;
    peer->findingAge += seconds;
    const cpxStatus status = cpxWorldAdvance(world, seconds);
    if (peer->state != PEER_PLAYING || !peer->session) return status;
    const int other = peer->player == RED ? cpxSessionGetPlayerPeer(peer->session, TEAL) : 0;
    if (other >= 0) peer->ping = cpxSessionGetPing(peer->session, other);
    return status;
}
