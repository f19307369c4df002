#include "peer.h"

#include <stdio.h>
#include <string.h>

static int otherOf(const Peer *peer) {
    return PLAYER_COUNT - 1 - peer->player;
}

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

static void post(int player, cpxFrame frame, const void *input, size_t size, void *data) {
    (void)player;
    Peer *peer = data;
    memcpy(&peer->outbox[frame % MAX_INPUTS], input, size);
    peer->sent = frame;
}

bool peerStart(Peer *peer, int player) {
    *peer =
        (Peer){player, .build = {(uint32_t)cpxGetVersion(), RULES_VERSION, cpxGetFingerprint()}};
    Stage *stage = &peer->stage;
    stage->space = cpSpaceNew();
    stage->world = cpxWorldNew(stage->space, 1.0 / STEPS_PER_SECOND);
    stage->history = stage->world ? cpxHistoryNew(stage->world, 8 * MIB) : NULL;
    if (!stage->history || !gameStart(&peer->game, stage)) return false;
    cpxHistorySetTolerance(stage->history, 0, 0); // A rollback has no use for compact frames.
    cpxWorldSetPreStepFunc(stage->world, step, peer);
    cpxWorldSetEventFunc(stage->world, hear, peer);
    peer->session = cpxSessionNew(stage->world, PLAYER_COUNT, sizeof(Buttons), MAX_ROLLBACK);
    return peer->session &&
           cpxSessionAddLocalPlayer(peer->session, player, INPUT_DELAY, post, peer) == CPX_OK;
}

void peerEnd(Peer *peer) {
    desyncEnd(&peer->desync);
    cpxWorldFree(peer->stage.world);
    cpSpaceFree(peer->stage.space);
    peer->stage = (Stage){.space = NULL};
}

void peerGiveUp(Peer *peer, const char *what, const char *remedy) {
    if (peer->state == PEER_WAITING) {
        peer->state = PEER_REFUSED;
        complain(peer, what, remedy);
    } else if (peer->state == PEER_PLAYING) {
        peer->state = PEER_ALONE;
        cpxSessionRemovePlayer(peer->session, otherOf(peer), peer->received);
        cpxWorldSetTimeScale(peer->stage.world, 1);
        complain(peer, what, remedy);
    }
}

static bool acceptsBuild(Peer *peer, Build other) {
    const Build own = peer->build;
    char what[MAX_LINE];
    if (other.library != own.library || other.rules != own.rules) {
        (void)snprintf(what, sizeof what,
                       "The other player has version %u.%u.%u (rules %u); yours is %u.%u.%u (%u)",
                       other.library / 10000, other.library / 100 % 100, other.library % 100,
                       other.rules, own.library / 10000, own.library / 100 % 100, own.library % 100,
                       own.rules);
        complain(peer, what, "You both need the same version");
    } else if (other.fingerprint != own.fingerprint) {
        complain(peer, "The other player's build does its physics differently from yours",
                 "Use the same program, or both build it with PORTABLE=1");
    } else {
        return true;
    }
    return false;
}

static void noteDesync(Peer *peer, cpxFrame frame) {
    desyncBegin(&peer->desync, peer->session, frame);
    complain(peer, "Your game and the other player's have drifted apart",
             "Start again, with the same program on both sides");
}

// Whichever of a frame's two checksums comes second is compared with the first.
static void noteChecksum(Peer *peer, int player, Checksum checksum) {
    const cpxFrame slot = checksum.frame / CHECK_INTERVAL % KEPT_CHECKSUMS;
    const Checksum *rival = &peer->checksums[PLAYER_COUNT - 1 - player][slot];
    peer->checksums[player][slot] = checksum;
    if (!checksum.hash || !rival->hash || rival->frame != checksum.frame || peer->desync.frame)
        return;
    if (rival->hash != checksum.hash) {
        noteDesync(peer, checksum.frame);
    } else if (checksum.frame > peer->agreed) {
        peer->agreed = checksum.frame;
    }
}

// An honest peer cannot know what has not been sent, skip what has not been acknowledged, or play
// on without acknowledging. The last keeps the outbox from overflowing.
static bool isPossible(const Peer *peer, const Report *report) {
    const cpxFrame last = report->first + report->count - 1;
    return report->acknowledged <= peer->sent && report->checksum.frame <= report->acknowledged &&
           report->excerpt.frame <= peer->hashed && report->first >= 1 &&
           report->first <= peer->received + 1 && last - report->acknowledged <= MAX_INPUTS / 2;
}

static bool takeReport(Peer *peer, const Report *report) {
    if (!isPossible(peer, report)) return false;
    for (int i = 0; i < report->count; i++) {
        const cpxFrame frame = report->first + i;
        if (cpxSessionAddInput(peer->session, otherOf(peer), frame, &report->inputs[i]) != CPX_OK)
            return false;
    }
    peer->received = cpxSessionGetInputFrame(peer->session, otherOf(peer));
    if (report->acknowledged >= peer->acknowledged) {
        peer->acknowledged = report->acknowledged;
        peer->otherLead = report->lead;
    }
    noteChecksum(peer, otherOf(peer), report->checksum);
    if (report->excerpt.frame) noteDesync(peer, report->excerpt.frame);
    desyncReceive(&peer->desync, peer->player, &report->excerpt);
    return true;
}

void peerReceive(Peer *peer, const Packet *packet) {
    if (peer->state != PEER_WAITING && peer->state != PEER_PLAYING) return;
    Report report;
    if (peer->state == PEER_WAITING && packetReadBuild(packet, &report.build) &&
        !acceptsBuild(peer, report.build)) {
        peer->state = PEER_REFUSED;
    } else if (packetRead(packet, &report) && takeReport(peer, &report)) {
        peer->state = PEER_PLAYING;
        peer->silence = 0;
        if (!peer->desync.frame) complain(peer, "", "");
    } else {
        peer->tally.badPackets++;
        if (!peer->desync.frame) complain(peer, "A packet made no sense", "It was ignored");
    }
}

static int leadOf(const Peer *peer) {
    return (int)(cpxWorldGetFrame(peer->stage.world) - peer->received);
}

// Both leads include the line's delay, so their difference is the clocks'. The peer that is ahead
// does more than its share of the guessing, and slows a little until they are level.
static void easeOff(Peer *peer, double seconds) {
    const double advantage = (leadOf(peer) - peer->otherLead) / 2.0;
    peer->advantage += (advantage - peer->advantage) * fmin(2 * seconds, 1);
    cpxWorldSetTimeScale(peer->stage.world, 1 - cpfclamp(0.02 * (peer->advantage - 0.5), 0, 0.1));
}

cpxStatus peerUpdate(Peer *peer, Buttons buttons, double seconds) {
    if (peer->state == PEER_WAITING || peer->state == PEER_REFUSED) return CPX_OK;
    peer->silence += fmin(seconds, 0.25); // A stall on this side is not the other's fault.
    if (peer->silence > PATIENCE_SECONDS)
        peerGiveUp(peer, "The other player has stopped answering",
                   "Host and join again to play on");
    if (peer->state == PEER_PLAYING) easeOff(peer, seconds);

    cpxWorldSetInput(peer->stage.world, peer->player, &buttons, sizeof buttons);
    const cpxStatus status = cpxWorldAdvance(peer->stage.world, seconds);
    const cpxFrame due =
        cpxSessionGetConfirmedFrame(peer->session) / CHECK_INTERVAL * CHECK_INTERVAL;
    if (status == CPX_OK && peer->state == PEER_PLAYING && due > peer->hashed) {
        peer->hashed = due;
        noteChecksum(peer, peer->player, (Checksum){due, cpxSessionGetHash(peer->session, due)});
    }
    return status;
}

Packet peerPacket(Peer *peer) {
    const cpxFrame slot = peer->hashed / CHECK_INTERVAL % KEPT_CHECKSUMS;
    Report report = {peer->build,
                     peer->received,
                     leadOf(peer),
                     peer->checksums[peer->player][slot],
                     .first = peer->acknowledged + 1,
                     .excerpt = desyncExcerpt(&peer->desync)};
    for (cpxFrame frame = report.first; frame <= peer->sent && report.count < MAX_INPUTS; frame++)
        report.inputs[report.count++] = peer->outbox[frame % MAX_INPUTS];
    return packetWrite(&report);
}

bool peerHasFinished(const Peer *peer, cpxFrame frame) {
    return peer->received >= frame && cpxSessionGetConfirmedFrame(peer->session) >= frame &&
           (peer->state == PEER_ALONE ||
            (peer->state == PEER_PLAYING && peer->acknowledged >= frame));
}
