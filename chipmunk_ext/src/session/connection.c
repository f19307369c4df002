// What the two ends of a line do alike: time it, and carry input over it.
#include "network.h"

#include "../base/assert.h"
#include "../format/container.h"

enum {
    MOST_PACKETS_A_STATUS = 16,
    /// Input that is further past the confirmed frame is passed over, and comes again.
    FARTHEST_STREAM = 2 * CPX_LONGEST_LAG + 48
};

static uint64_t milliseconds(double seconds) {
    return (uint64_t)fmin(seconds * 1000 + 0.5, 1e18);
}

cpxConnection cpxConnectionNew(int peer, uint64_t token) {
    return (cpxConnection){.peer = peer, .token = token, .wasHeard = true, .ping = -1};
}

bool cpxConnectionHear(cpxConnection *connection, const cpxPacket *packet) {
    connection->wasHeard = true;
    if (packet->timing.sequence <= connection->newest.sequence) return false;
    connection->newest = packet->timing;
    connection->hasNewStatus = true;
    return true;
}

double cpxConnectionUpdate(cpxConnection *connection, double now) {
    const cpxTiming *newest = &connection->newest;
    if (connection->wasHeard) connection->heardAt = now;
    if (connection->hasNewStatus) connection->newestAt = now;
    if (connection->hasNewStatus && newest->echo) {
        const double sentAt = ((double)newest->echo - 1) / 1000;
        const double trip = fmax(now - sentAt - (double)newest->echoAge / 1000, 0);
        connection->ping += (trip - connection->ping) / (connection->ping < 0 ? 1 : 8);
    }
    connection->wasHeard = connection->hasNewStatus = false;
    return now - connection->heardAt;
}

/// There is room for the checksum at `end`.
static void sendBytes(cpxSession *session, int peer, uint8_t *bytes, uint8_t *end) {
    end = cpxPutU64(end, cpxChecksum((cpxSlice){bytes, (size_t)(end - bytes)}));
    CPX_ASSERT(end - bytes <= CPX_PACKET_BYTES);
    cpxWorldEnterCallback(session->world);
    session->network->send(peer, bytes, (size_t)(end - bytes), session->network->data);
    cpxWorldLeaveCallback(session->world);
}

void cpxSendPacket(cpxSession *session, const cpxConnection *connection, cpxPacket *packet) {
    uint8_t bytes[CPX_PACKET_BYTES];
    packet->token = connection->token;
    sendBytes(session, connection->peer, bytes, cpxPutPacket(bytes, packet, session->ring.players));
}

void cpxSendEnd(cpxSession *session, const cpxConnection *connection, const cpxNotice *notice) {
    cpxPacket packet = {.kind = CPX_PACKET_END, .notice = *notice};
    for (int i = 0; i < CPX_LAST_COPIES; i++) cpxSendPacket(session, connection, &packet);
}

/// The player whose input the other end needs soonest.
static int findNeediest(int players, const cpxFrame *acknowledged, const cpxFrame *last) {
    int neediest = 0;
    cpxFrame least = CPX_NEVER;
    for (int player = 0; player < players; player++) {
        if (acknowledged[player] >= last[player] || acknowledged[player] >= least) continue;
        neediest = player;
        least = acknowledged[player];
    }
    return neediest;
}

void cpxSendStatus(cpxSession *session, cpxConnection *connection, cpxPacket *packet,
                   const cpxFrame *acknowledged, const cpxFrame *last) {
    const cpxInputRing *ring = &session->ring;
    const double now = session->now;
    packet->token = connection->token;
    packet->timing =
        (cpxTiming){++connection->sequence, milliseconds(now) + 1, connection->newest.stamp,
                    connection->hasNewStatus ? 0 : milliseconds(now - connection->newestAt)};
    uint8_t bytes[CPX_PACKET_BYTES];
    uint8_t *const streams = cpxPutPacket(bytes, packet, ring->players), *out = streams;
    const uint8_t *const end = bytes + sizeof bytes - sizeof(uint64_t);

    // What does not fit goes on in further packets, each with the same status.
    const int neediest = findNeediest(ring->players, acknowledged, last);
    int sent = 0;
    for (int i = 0; i < ring->players; i++) {
        const int player = (neediest + i) % ring->players;
        const cpxFrame until =
            cpxEarlier(last[player], acknowledged[neediest] + CPX_LONGEST_STREAM);
        for (cpxFrame next = acknowledged[player] + 1; next <= until;) {
            out = cpxPutStream(out, end, ring, player, &next, until);
            if (next > until) break;
            CPX_ASSERT(out > streams);
            sendBytes(session, connection->peer, bytes, out);
            if (++sent == MOST_PACKETS_A_STATUS) return;
            out = streams;
        }
    }
    sendBytes(session, connection->peer, bytes, out);
}

cpxStatus cpxFailPacket(const char *fault, const char *caller) {
    return cpxFail(CPX_ERROR_FORMAT, caller, "the packet %s; it was ignored, so carry on", fault);
}

static bool contradicts(const cpxSession *session, const cpxInputRun *run) {
    const cpxFrame last = cpxEarlier(run->last, session->seats[run->player].arrived);
    const cpxFrame known = cpxLater(session->ring.first, session->start + 1);
    for (cpxFrame frame = cpxLater(run->first, known); frame <= last; frame++) {
        if (!cpxRingHolds(&session->ring, run->player, frame, run->input)) return true;
    }
    return false;
}

cpxStatus cpxTakeStreams(cpxSession *session, const cpxPacket *packet, uint64_t seats,
                         cpxFrame firstFrame, const char *caller) {
    const cpxFrame farthest = session->confirmed + FARTHEST_STREAM;
    cpxFrame reach = session->confirmed;
    cpxRunReader reader = {.in = {packet->streams, false}};
    const cpxInputRun *run = &reader.run;
    while (cpxNextRun(&reader, &session->ring)) {
        // Only the host may say that a player is absent.
        if (!(seats & cpxSeatBit(run->player)) || run->first < firstFrame ||
            (!run->input && session->network->host))
            return cpxFailPacket("has input for a seat that its sender does not hold", caller);
        if (contradicts(session, run))
            return cpxFailPacket("contradicts input that came before it", caller);
        reach = cpxLater(reach, cpxEarlier(run->last, farthest));
    }
    if (!cpxRingReach(&session->ring, reach)) return cpxFailMemory(caller);

    // Input after a gap is passed over too, since it is sent until it is acknowledged.
    reader = (cpxRunReader){.in = {packet->streams, false}};
    while (cpxNextRun(&reader, &session->ring)) {
        if (run->first <= session->seats[run->player].arrived + 1)
            cpxSessionFill(session, run->player, cpxEarlier(run->last, farthest), run->input);
    }
    return CPX_OK;
}
