// The host: it lets guests in, sends them its world and everyone's input, and puts them out.
#include "network.h"

#include "../history/history.h"

#include <inttypes.h>

enum {
    /// All of the match's input is kept until it takes this much, for a guest that needs it all.
    KEPT_INPUT_BYTES = 16 << 20,
    CHUNKS_A_FRAME = 16
};

#define SECONDS_BETWEEN_SAVES 1.0  ///< For any one guest, however often it asks.
#define SECONDS_TO_BE_REPLACED 0.5 ///< Until it is silent for this long, a hello may be an old one.

/// Each second of play makes up for this many seconds of waiting for a guest. A long line may slow
/// a match to a tenth, as it does in lockstep, but a guest that is itself slow only by a tenth.
#define FORGIVEN_FOR_LINE 10.0
#define FORGIVEN_FOR_LAGGING 0.1

typedef enum VisitorStage { VISITOR_NONE, VISITOR_ARRIVING, VISITOR_IN, VISITOR_GONE } VisitorStage;

/// A welcome on its way.
typedef struct Upload {
    cpxBytes bytes;
    cpxChunksHad had;
    size_t sent;                     ///< The chunks before this one have been sent at least once.
    double sentAt[CPX_CHUNK_WINDOW]; ///< By index, modulo the window.
    double stalledFor;
} Upload;

/// The host's account of one guest.
typedef struct Visitor {
    VisitorStage stage;
    cpxConnection connection;
    uint64_t seats, startHash; ///< As its hello had them.
    bool refusesSave;
    cpxFrame firstFrame; ///< Of its seats, once it is in.
    cpxProgress progress;
    double askedAt;
    cpxFrame acknowledged[CPX_MOST_PLAYERS]; ///< Once a request has been served.
    double heldFor;                          ///< How long the match has lately waited for it.
    double laggedFor; ///< The same, but only while it had the input that it needed to go on.

    uint64_t request, served, reported;
    cpxFrame wanted;
    Upload upload;

    // For the next update to act on.
    bool hasReport, hasEnded, isDropped;
    cpxNotice report;
    cpxNotice end; ///< What it said; or once it is gone, what it is told whenever it is heard.
} Visitor;

/// One of the game's peer numbers, which outlasts the guests that use it.
typedef struct Door {
    Visitor visitor;
    uint64_t helloToken; ///< Not 0 if `hello` is waiting.
    cpxHello hello;
    double nextSaveAt;
} Door;

struct cpxHost {
    uint64_t startHash;
    cpxFrame updatedAt; ///< The present frame at the last update.
    int nextToServe;
    Door doors[CPX_MOST_PEERS]; ///< The first is not used.
};

static bool isHere(const Visitor *visitor) {
    return visitor->stage == VISITOR_ARRIVING || visitor->stage == VISITOR_IN;
}

static void endUpload(Visitor *visitor) {
    cpxFree(visitor->upload.bytes.items);
    visitor->upload = (Upload){0};
}

cpxHost *cpxHostNew(cpxSession *session) {
    cpxHost *host = cpxAllocate(1, sizeof *host);
    if (!host) return NULL;
    host->updatedAt = session->present;
    session->keepFrom = session->start;
    for (int player = 0; player < session->ring.players; player++) {
        session->seats[player].isVacant = !session->seats[player].isLocal;
        cpxRingAt(&session->ring, player, session->start)->isPresent = false;
    }
    return host;
}

const cpxConnection *cpxHostGetConnection(const cpxHost *host, int peer) {
    const Visitor *visitor = &host->doors[peer].visitor;
    return isHere(visitor) && !visitor->isDropped ? &visitor->connection : NULL;
}

int cpxHostGetHolder(const cpxSession *session, int player) {
    const cpxPlayerSeat *seat = &session->seats[player];
    if (seat->isLocal) return 0;
    return seat->isVacant || session->network->host->doors[seat->guest].visitor.isDropped
               ? -1
               : seat->guest;
}

void cpxHostDrop(cpxHost *host, int peer) {
    host->doors[peer].visitor.isDropped = true;
}

// Receiving.

static void takeStatus(const cpxSession *session, Visitor *visitor, const cpxPacket *packet) {
    const cpxGuestStatus *status = &packet->guest;
    visitor->request = packet->request;
    visitor->wanted = status->wanted;
    if (!visitor->served) return;
    visitor->progress = status->progress;
    Upload *upload = &visitor->upload;
    if (packet->request == visitor->served && status->chunks.count >= upload->had.count) {
        if (status->chunks.count > upload->had.count ||
            memcmp(status->chunks.later, upload->had.later, sizeof upload->had.later) != 0)
            upload->stalledFor = 0;
        upload->had = status->chunks;
    }
    if (status->progress == CPX_PROGRESS_LOADING) return;
    for (int player = 0; player < session->ring.players; player++) {
        const cpxFrame had =
            cpxEarlier(status->acknowledged[player], session->seats[player].arrived);
        visitor->acknowledged[player] = cpxLater(visitor->acknowledged[player], had);
    }
}

cpxStatus cpxHostReceive(cpxSession *session, int peer, const cpxPacket *packet,
                         const char *caller) {
    if (packet->kind == CPX_PACKET_CHUNK || packet->kind == CPX_PACKET_HOST_STATUS)
        return cpxFailPacket("is one that only a host sends", caller);
    Door *door = &session->network->host->doors[peer];
    Visitor *visitor = &door->visitor;
    if (packet->token != visitor->connection.token) {
        if (packet->kind != CPX_PACKET_HELLO) return CPX_OK;
        door->helloToken = packet->token;
        door->hello = packet->hello;
        return CPX_OK;
    }
    if (!isHere(visitor) || visitor->hasEnded || visitor->isDropped) {
        visitor->connection.wasHeard |= packet->kind != CPX_PACKET_END;
        return CPX_OK;
    }
    const uint64_t seats = visitor->stage == VISITOR_IN ? visitor->seats : 0;
    const cpxStatus status = cpxTakeStreams(session, packet, seats, visitor->firstFrame, caller);
    if (status != CPX_OK) return status;
    if (cpxConnectionHear(&visitor->connection, packet)) takeStatus(session, visitor, packet);
    if (packet->kind == CPX_PACKET_END) {
        visitor->hasEnded = true;
        visitor->end = packet->notice;
    } else if (packet->kind == CPX_PACKET_REPORT && packet->request > visitor->reported &&
               packet->request > 1 && packet->request <= visitor->served) {
        visitor->reported = packet->request;
        visitor->hasReport = true;
        visitor->report = packet->notice;
    }
    return CPX_OK;
}

// Coming and going.

/// Frees its seats, whose input is absent after the last that came. Both ends hear `notice`.
static void putOut(cpxSession *session, Visitor *visitor, cpxNotice notice) {
    for (int player = 0; player < session->ring.players && isHere(visitor); player++) {
        if (!(visitor->seats & cpxSeatBit(player))) continue;
        session->seats[player].guest = 0;
        session->seats[player].isVacant = true;
    }
    const bool wasIn = visitor->stage == VISITOR_IN;
    const int peer = visitor->connection.peer;
    endUpload(visitor);
    visitor->stage = VISITOR_GONE;
    visitor->end = notice;
    visitor->connection.wasHeard = !visitor->hasEnded;
    // The game hears LEFT once for each JOINED.
    if (notice.event != CPX_PEER_LEFT || wasIn) cpxTellGame(session, peer, &notice);
    if (notice.event == CPX_PEER_LEFT || !wasIn) return;
    notice = cpxMakeNotice(CPX_PEER_LEFT, "peer %d has left, since it could not go on", peer);
    cpxTellGame(session, peer, &notice);
}

/// The game has not heard of a guest that is still on its way in, and so could not put it out. One
/// that has taken longer than the timeout therefore gives way to another who wants its seat.
static bool isTaken(const cpxSession *session, int player) {
    const cpxPlayerSeat *seat = &session->seats[player];
    if (!seat->guest) return seat->isLocal;
    const Visitor *holder = &session->network->host->doors[seat->guest].visitor;
    return holder->stage == VISITOR_IN || !cpxIsTimedOut(session, session->now - holder->askedAt);
}

/// False if the guest may come in.
static bool findRefusal(const cpxSession *session, const cpxHello *hello, cpxNotice *refusal) {
    const cpxInputRing *ring = &session->ring;
    if (hello->version != CPX_VERSION) {
        *refusal = cpxMakeNotice(CPX_PEER_REFUSED,
                                 "the guest is another build, with version %" PRIu64
                                 " of chipmunk_ext where the host has %d; use the same on both",
                                 hello->version, CPX_VERSION);
    } else if (hello->fingerprint != session->network->fingerprint) {
        *refusal = cpxMakeNotice(CPX_PEER_REFUSED,
                                 "the guest is another build, or on a processor that computes "
                                 "differently from the host's; use portable builds on both");
    } else if (hello->dt != session->world->dt || hello->players != (uint64_t)ring->players ||
               hello->inputSize != ring->inputSize) {
        *refusal = cpxMakeNotice(
            CPX_PEER_REFUSED,
            "the guest is another build of the game: it has %" PRIu64 " players, %" PRIu64
            " bytes of input and a time step of %.17g s, and the host %d, %zu and %.17g s",
            hello->players, hello->inputSize, hello->dt, ring->players, ring->inputSize,
            session->world->dt);
    } else {
        int player = 0;
        while (player < ring->players &&
               !(hello->seats & cpxSeatBit(player) && isTaken(session, player)))
            player++;
        if (player == ring->players) return false;
        *refusal = cpxMakeNotice(
            CPX_PEER_REFUSED, "the seat of player %d is taken; ask for another, or watch", player);
    }
    return true;
}

/// Puts out the guests that have been promised any of these seats.
static void clearSeats(cpxSession *session, uint64_t seats) {
    for (int peer = 1; peer < CPX_MOST_PEERS; peer++) {
        Visitor *visitor = &session->network->host->doors[peer].visitor;
        if (visitor->stage == VISITOR_ARRIVING && visitor->seats & seats)
            putOut(session, visitor,
                   cpxMakeNotice(CPX_PEER_LEFT, "peer %d was too slow to take its seat", peer));
    }
}

static void answerHello(cpxSession *session, int peer) {
    Door *door = &session->network->host->doors[peer];
    Visitor *visitor = &door->visitor;
    const cpxHello hello = door->hello;
    const uint64_t token = door->helloToken;
    const double now = session->now;
    if (isHere(visitor) && now - visitor->connection.heardAt >= SECONDS_TO_BE_REPLACED)
        putOut(session, visitor,
               cpxMakeNotice(CPX_PEER_LEFT, "peer %d has left, to join again", peer));
    door->helloToken = 0;
    if (isHere(visitor)) return;
    *visitor = (Visitor){.connection = cpxConnectionNew(peer, token),
                         .seats = hello.seats,
                         .startHash = hello.startHash,
                         .refusesSave = hello.refusesSave};
    cpxNotice refusal;
    if (findRefusal(session, &hello, &refusal)) {
        putOut(session, visitor, refusal);
        return;
    }
    clearSeats(session, hello.seats);
    visitor->stage = VISITOR_ARRIVING;
    visitor->connection.heardAt = visitor->askedAt = now;
    for (int player = 0; player < session->ring.players; player++) {
        if (hello.seats & cpxSeatBit(player)) session->seats[player].guest = peer;
    }
}

/// Gives it its seats, from the first frame that no peer has been told they are vacant in.
static bool letIn(cpxSession *session, Visitor *visitor) {
    cpxFrame last = session->present + session->vacantLead;
    for (int player = 0; player < session->ring.players; player++) {
        if (visitor->seats & cpxSeatBit(player))
            last = cpxLater(last, session->seats[player].arrived);
    }
    if (!cpxRingReach(&session->ring, last)) return false;
    for (int player = 0; player < session->ring.players; player++) {
        if (!(visitor->seats & cpxSeatBit(player))) continue;
        cpxSessionFill(session, player, last, NULL);
        session->seats[player].isVacant = false;
    }
    visitor->stage = VISITOR_IN;
    visitor->firstFrame = last + 1;
    const int peer = visitor->connection.peer;
    const cpxNotice notice = cpxMakeJoinNotice(peer, visitor->seats, visitor->firstFrame);
    cpxTellGame(session, peer, &notice);
    return true;
}

static cpxFrame keptFrames(const cpxSession *session) {
    return (cpxFrame)(KEPT_INPUT_BYTES /
                      ((size_t)session->ring.players * cpxRingCellSize(&session->ring)));
}

/// It has all the input up to this frame, or needs none.
static cpxFrame leastAcknowledged(const cpxSession *session, const Visitor *visitor) {
    cpxFrame least = session->confirmed;
    for (int player = 0; player < session->ring.players && visitor->served; player++)
        least = cpxEarlier(least, visitor->acknowledged[player]);
    return least;
}

/// Its input is here up to this frame.
static cpxFrame leastArrived(const cpxSession *session, const Visitor *visitor) {
    cpxFrame least = CPX_LAST_FRAME;
    for (int player = 0; player < session->ring.players && visitor->stage == VISITOR_IN; player++) {
        if (visitor->seats & cpxSeatBit(player))
            least = cpxEarlier(least, session->seats[player].arrived);
    }
    return least;
}

/// Whether it has said that it has the others' input for frames that it has yet to give its own
/// for.
static bool isLagging(const cpxSession *session, const Visitor *visitor) {
    cpxFrame playable = session->present + 1;
    for (int player = 0; player < session->ring.players; player++) {
        if (!(visitor->seats & cpxSeatBit(player)))
            playable = cpxEarlier(playable, visitor->acknowledged[player]);
    }
    return leastArrived(session, visitor) < playable;
}

static void countWaiting(const cpxSession *session, Visitor *visitor, double wait) {
    const double played =
        (double)(session->present - session->network->host->updatedAt) * session->world->dt;
    visitor->heldFor = fmax(visitor->heldFor - played * FORGIVEN_FOR_LINE, 0);
    visitor->laggedFor = fmax(visitor->laggedFor - played * FORGIVEN_FOR_LAGGING, 0);
    if (!session->isHeld || leastArrived(session, visitor) != cpxSessionArrived(session)) return;
    if (!cpxSessionMayGoOn(session)) visitor->heldFor += wait;
    if (isLagging(session, visitor)) visitor->laggedFor += wait;
}

/// Why it must go, or NULL. A guest that is heard but gives nothing is no better than a silent one.
static const char *findFault(cpxSession *session, Visitor *visitor, double wait) {
    const double silence = cpxConnectionUpdate(&visitor->connection, session->now);
    countWaiting(session, visitor, wait);
    Upload *upload = &visitor->upload;
    if (upload->had.count >= cpxChunkCount(upload->bytes.count)) endUpload(visitor);
    if (upload->bytes.count) upload->stalledFor += wait;

    if (visitor->isDropped) return "the host put it out";
    if (cpxIsTimedOut(session, silence)) return "it was silent for too long";
    if (cpxIsTimedOut(session, fmax(visitor->heldFor, visitor->laggedFor)))
        return "the match waited too long for its input";
    if (cpxIsTimedOut(session, upload->stalledFor)) return "it did not take the host's world";
    if (session->confirmed - leastAcknowledged(session, visitor) > 2 * keptFrames(session))
        return "it fell too far behind";
    return NULL;
}

static cpxStatus updateVisitor(cpxSession *session, Visitor *visitor, double wait,
                               const char *caller) {
    const int peer = visitor->connection.peer;
    if (visitor->hasReport) {
        const cpxNotice report = visitor->report;
        visitor->hasReport = false;
        cpxTellGame(session, peer, &report);
    }
    const char *fault = findFault(session, visitor, wait);
    if (visitor->hasEnded && visitor->end.event != CPX_PEER_LEFT) {
        putOut(session, visitor, visitor->end);
    } else if (visitor->hasEnded) {
        putOut(session, visitor, cpxMakeNotice(CPX_PEER_LEFT, "peer %d has left", peer));
    } else if (fault) {
        putOut(session, visitor, cpxMakeNotice(CPX_PEER_LEFT, "peer %d has left: %s", peer, fault));
    } else if (visitor->stage == VISITOR_ARRIVING && visitor->progress == CPX_PROGRESS_READY &&
               !letIn(session, visitor)) {
        return cpxFailMemory(caller);
    }
    return CPX_OK;
}

// Sending the world.

static bool putWelcome(cpxBytes *bytes, const cpxWelcome *welcome) {
    uint8_t *out = cpxBytesRoom(bytes, (size_t)6 * CPX_VARINT_BYTES + welcome->startData.size +
                                           welcome->save.size + welcome->whyNoSave.size);
    if (!out) return false;
    out = cpxPutVarint(cpxPutVarint(out, (uint64_t)welcome->frame), (uint64_t)welcome->silentUntil);
    out = cpxPutSlice(cpxPutU64(out, welcome->startHash), welcome->startData);
    cpxBytesKeep(bytes, cpxPutSlice(cpxPutSlice(out, welcome->save), welcome->whyNoSave));
    return true;
}

/// A repair is by the frame that differs while that is kept, so that the guest can name the cause.
static cpxFrame frameToSave(const cpxSession *session, const Visitor *visitor) {
    const bool isKept = visitor->wanted >= cpxStoreFirstExact(session->world->history) &&
                        visitor->wanted >= session->start && visitor->wanted <= session->confirmed;
    return visitor->served && isKept ? visitor->wanted : session->confirmed;
}

/// Leaves `save` empty, and says why, if the world cannot be sent. Only memory is an error.
static cpxStatus trySave(cpxSession *session, cpxFrame frame, cpxBytes *save, cpxMessage *why,
                         const char *caller) {
    cpxStatus status = cpxSessionWriteSave(session, frame, save, caller);
    if (status == CPX_OK && save->count > CPX_LARGEST_WORLD - 2 * CPX_CHUNK_BYTES)
        status = cpxFail(CPX_ERROR_RANGE, caller, "its save is over the limit of 256 MiB");
    if (status == CPX_OK) return status;
    save->count = 0;
    cpxSaveMessage(why);
    return status == CPX_ERROR_MEMORY ? status : CPX_OK;
}

static cpxStatus serve(cpxSession *session, Visitor *visitor, const char *caller) {
    const cpxHost *host = session->network->host;
    const bool isJoin = !visitor->served,
               hasAllInput = session->ring.first <= session->start &&
                             session->confirmed - session->start <= keptFrames(session);
    cpxWelcome welcome = {frameToSave(session, visitor), session->confirmed, host->startHash,
                          .startData = {session->startData.items, session->startData.count}};
    cpxBytes save = {0};
    cpxMessage why = {""};
    const bool isRefused = isJoin && visitor->refusesSave,
               isNeedless = isJoin && hasAllInput && visitor->startHash == host->startHash;
    cpxStatus status =
        isRefused || isNeedless ? CPX_OK : trySave(session, welcome.frame, &save, &why, caller);
    const char *reason = isRefused ? CPX_NEEDS_ARCHIVE : cpxWithoutCaller(why.text);
    welcome.save = cpxSliceOf(&save);
    welcome.whyNoSave = cpxSliceOfText(reason);
    if (isJoin && !save.count) welcome.frame = session->start;
    endUpload(visitor);
    if (status == CPX_OK && isJoin && !save.count && !hasAllInput) {
        putOut(session, visitor,
               cpxMakeNotice(CPX_PEER_REFUSED,
                             "the match is past the %" PRId64 " frames that can be joined by "
                             "input, and no save can be used: %s",
                             keptFrames(session), reason));
    } else if (status == CPX_OK && putWelcome(&visitor->upload.bytes, &welcome)) {
        for (int player = 0; player < session->ring.players && isJoin; player++)
            visitor->acknowledged[player] = welcome.frame;
        visitor->served = visitor->request;
    } else {
        status = cpxFailMemory(caller);
    }
    cpxFree(save.items);
    return status;
}

/// A save is costly, so each update makes at most one, and the guests take turns.
static cpxStatus serveOne(cpxSession *session, const char *caller) {
    cpxHost *host = session->network->host;
    const double now = session->now;
    for (int i = 0; i < CPX_MOST_PEERS; i++) {
        Door *door = &host->doors[host->nextToServe];
        host->nextToServe = (host->nextToServe + 1) % CPX_MOST_PEERS;
        Visitor *visitor = &door->visitor;
        if (!isHere(visitor) || visitor->request <= visitor->served || now < door->nextSaveAt)
            continue;
        const cpxStatus status = serve(session, visitor, caller);
        if (status == CPX_OK) door->nextSaveAt = now + SECONDS_BETWEEN_SAVES;
        return status;
    }
    return CPX_OK;
}

/// Vacant seats are written far enough ahead that no guest waits for them, and input is kept for as
/// long as a guest may need it.
static void planInput(cpxSession *session) {
    const bool keepsAll = session->confirmed - session->start <= keptFrames(session);
    session->keepFrom = keepsAll ? session->start : CPX_NEVER;
    double ping = 0;
    for (int peer = 1; peer < CPX_MOST_PEERS; peer++) {
        const Visitor *visitor = &session->network->host->doors[peer].visitor;
        if (!isHere(visitor)) continue;
        ping = fmax(ping, visitor->connection.ping);
        session->keepFrom = cpxEarlier(session->keepFrom, leastAcknowledged(session, visitor));
    }
    session->vacantLead =
        (int)fmin(ceil((0.25 + fmin(ping, 1)) / session->world->dt), CPX_LONGEST_LAG);
}

cpxStatus cpxHostUpdate(cpxSession *session, double wait, const char *caller) {
    cpxHost *host = session->network->host;
    cpxStatus status = CPX_OK;
    if (!host->startHash) {
        status = cpxSessionBeginMatch(session, caller);
        if (status != CPX_OK) return status;
        host->startHash = cpxStartHash(session->world);
        if (!host->startHash) return cpxFailMemory(caller);
    }
    // Guests leave before others come, so that one may take another's seat at once.
    for (int peer = 1; peer < CPX_MOST_PEERS && status == CPX_OK; peer++) {
        Visitor *visitor = &host->doors[peer].visitor;
        if (isHere(visitor)) status = updateVisitor(session, visitor, wait, caller);
    }
    for (int peer = 1; peer < CPX_MOST_PEERS; peer++) {
        if (host->doors[peer].helloToken) answerHello(session, peer);
    }
    host->updatedAt = session->present;
    if (status == CPX_OK) status = serveOne(session, caller);
    planInput(session);
    return status;
}

static void sendChunks(cpxSession *session, Visitor *visitor) {
    Upload *upload = &visitor->upload;
    // On a long line a chunk goes again before it can be answered, or each loss would cost a
    // second.
    const double now = session->now, patience = fmin(1.25 * visitor->connection.ping + 0.05, 0.25);
    const size_t first = upload->had.count, count = cpxChunkCount(upload->bytes.count);
    int sent = 0;
    for (size_t i = first; i < count && i < first + CPX_CHUNK_WINDOW && sent < CHUNKS_A_FRAME;
         i++) {
        double *sentAt = &upload->sentAt[i % CPX_CHUNK_WINDOW];
        if (cpxHasChunk(&upload->had, i) || (i < upload->sent && now - *sentAt < patience))
            continue;
        *sentAt = now;
        if (upload->sent <= i) upload->sent = i + 1;
        const size_t start = i * CPX_CHUNK_BYTES;
        const cpxSlice bytes = {upload->bytes.items + start,
                                i + 1 < count ? CPX_CHUNK_BYTES : upload->bytes.count - start};
        cpxSendPacket(session, &visitor->connection,
                      &(cpxPacket){.kind = CPX_PACKET_CHUNK,
                                   .request = visitor->served,
                                   .chunk = {upload->bytes.count, i, bytes}});
        sent++;
    }
}

/// Each seat's input after `acknowledged` and up to `last` is due to it. Both start as zeros.
static void findDueInput(const cpxSession *session, const Visitor *visitor, cpxFrame *acknowledged,
                         cpxFrame *last) {
    if (visitor->progress == CPX_PROGRESS_LOADING) return;
    for (int player = 0; player < session->ring.players; player++) {
        const bool isItsOwn = visitor->stage == VISITOR_IN && visitor->seats & cpxSeatBit(player);
        acknowledged[player] = visitor->acknowledged[player];
        last[player] = isItsOwn ? visitor->firstFrame - 1 : session->seats[player].arrived;
    }
}

static void sendStatusToGuest(cpxSession *session, Visitor *visitor) {
    const cpxFrame checked = session->confirmed - session->confirmed % CPX_CHECK_INTERVAL;
    const cpxCheck *check = cpxCheckFor(session, checked);
    const cpxFrame arrived = leastArrived(session, visitor);
    cpxPacket packet = {.kind = CPX_PACKET_HOST_STATUS,
                        .host = {.frame = session->present,
                                 .confirmed = session->confirmed,
                                 .check = check->frame == checked ? *check : (cpxCheck){0},
                                 .peer = visitor->connection.peer,
                                 .firstFrame = visitor->firstFrame,
                                 .acknowledged = arrived < CPX_LAST_FRAME ? arrived : 0,
                                 .reported = visitor->reported}};
    cpxFrame acknowledged[CPX_MOST_PLAYERS] = {0}, last[CPX_MOST_PLAYERS] = {0};
    for (int player = 0; player < session->ring.players; player++)
        packet.host.holders[player] = cpxHostGetHolder(session, player);
    findDueInput(session, visitor, acknowledged, last);
    cpxSendStatus(session, &visitor->connection, &packet, acknowledged, last);
}

void cpxHostSend(cpxSession *session) {
    for (int peer = 1; peer < CPX_MOST_PEERS; peer++) {
        Visitor *visitor = &session->network->host->doors[peer].visitor;
        if (isHere(visitor)) {
            sendStatusToGuest(session, visitor);
            sendChunks(session, visitor);
        } else if (visitor->stage == VISITOR_GONE && visitor->connection.wasHeard) {
            visitor->connection.wasHeard = false;
            cpxSendPacket(session, &visitor->connection,
                          &(cpxPacket){.kind = CPX_PACKET_END, .notice = visitor->end});
        }
    }
}

/// The guest needs all the input that the host has, and cannot ask again. So that goes in the END
/// itself.
static void sayGoodbyeToGuest(cpxSession *session, Visitor *visitor) {
    cpxPacket packet = {.kind = CPX_PACKET_END,
                        .notice = {CPX_PEER_LEFT, "the host has left"},
                        .hasLastFrames = true};
    cpxFrame acknowledged[CPX_MOST_PLAYERS] = {0};
    findDueInput(session, visitor, acknowledged, packet.lastFrames);
    for (int i = 0; i < CPX_LAST_COPIES; i++)
        cpxSendStatus(session, &visitor->connection, &packet, acknowledged, packet.lastFrames);
}

void cpxHostClose(cpxSession *session) {
    cpxHost *host = session->network->host;
    for (int peer = 1; peer < CPX_MOST_PEERS; peer++) {
        Visitor *visitor = &host->doors[peer].visitor;
        if (isHere(visitor)) sayGoodbyeToGuest(session, visitor);
        endUpload(visitor);
    }
    cpxFree(host);
}
