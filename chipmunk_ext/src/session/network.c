// The public calls of a session that carries itself, and what its host and its guests share.
#include "network.h"

#include "../base/text.h"
#include "../save/save.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

cpxNotice cpxMakeNotice(cpxPeerEvent event, const char *format, ...) {
    cpxNotice notice = {event, ""};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    cpxMakePrintable(notice.text);
    return notice;
}

cpxNotice cpxMakeJoinNotice(int peer, uint64_t seats, cpxFrame firstFrame) {
    return seats
               ? cpxMakeNotice(CPX_PEER_JOINED, "peer %d has joined, and plays from frame %" PRId64,
                               peer, firstFrame)
               : cpxMakeNotice(CPX_PEER_JOINED, "peer %d has joined, to watch", peer);
}

const char *cpxWithoutCaller(const char *message) {
    const char *colon = strstr(message, ": ");
    return colon ? colon + 2 : message;
}

void cpxTellGame(cpxSession *session, int peer, const cpxNotice *notice) {
    session->mayBeEdited = true;
    if (!session->peerFunc) {
        cpxWorldWarn(session->world, "%s", notice->text);
        return;
    }
    cpxWorldEnterCallback(session->world);
    session->peerFunc(session, notice->event, peer, notice->text, session->peerData);
    cpxWorldLeaveCallback(session->world);
}

cpxCheck *cpxCheckFor(const cpxSession *session, cpxFrame frame) {
    return &session->network->checks[frame / CPX_CHECK_INTERVAL % CPX_KEPT_CHECKS];
}

uint64_t cpxStartHash(cpxWorld *world) {
    const uint64_t hash = cpxWorldGetWholeHash(world);
    return hash ? cpxMix(hash, (uint64_t)world->frame) | 1 : 0;
}

void cpxNetworkNoteFrame(cpxSession *session, cpxFrame frame, bool hasSucceeded) {
    if (frame % CPX_CHECK_INTERVAL) return;
    *cpxCheckFor(session, frame) =
        (cpxCheck){frame, hasSucceeded ? cpxWorldGetWholeHash(session->world) : 0};
}

cpxStatus cpxNetworkUpdate(cpxSession *session, double seconds, const char *caller) {
    cpxNetwork *network = session->network;
    if (network->asksToJoin) cpxGuestAsk(session);
    network->asksToJoin = false;
    // A save that fails, say, is no failure of the step.
    cpxMessage before;
    cpxSaveMessage(&before);
    const double wait = fmin(seconds, 0.25);
    const cpxStatus status = network->host ? cpxHostUpdate(session, wait, caller)
                                           : cpxGuestUpdate(session, wait, caller);
    if (status == CPX_OK) cpxRestoreMessage(&before);
    return status;
}

void cpxNetworkSend(cpxSession *session) {
    cpxNetwork *network = session->network;
    // However fast the game loops, that is about once a frame.
    if (!session->hasNews && session->now - network->sentAt < 0.99 * session->world->dt) return;
    session->hasNews = false;
    network->sentAt = session->now;
    // The game's function may fail in a call of its own, which must not hide the step's error.
    cpxMessage before;
    cpxSaveMessage(&before);
    if (network->host) {
        cpxHostSend(session);
    } else {
        cpxGuestSend(session);
    }
    cpxRestoreMessage(&before);
}

void cpxNetworkClose(cpxSession *session) {
    if (!session->network) return;
    if (session->network->host) {
        cpxHostClose(session);
    } else {
        cpxGuestClose(session);
    }
    cpxFree(session->network);
    session->network = NULL;
}

static cpxStatus checkFresh(const cpxSession *session, const char *caller) {
    if (cpxRefuseInCallback(session->world, caller)) return CPX_ERROR_STATE;
    if (session->network)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the session is a %s already; free it, and make a new one",
                       session->network->host ? "host" : "guest");
    for (int player = 0; player < session->ring.players; player++) {
        const cpxPlayerSeat *seat = &session->seats[player];
        if (session->hasInput || seat->lastFrame != CPX_NEVER || session->present > session->start)
            return cpxFail(CPX_ERROR_STATE, caller,
                           "the session has been stepped, or given input; free it, and call this "
                           "on a new one");
    }
    return CPX_OK;
}

static cpxStatus openNetwork(cpxSession *session, bool isHost, const char *caller) {
    const cpxStatus status = checkFresh(session, caller);
    if (status != CPX_OK) return status;
    cpxNetwork *network = cpxAllocate(1, sizeof *network);
    if (network && isHost) network->host = cpxHostNew(session);
    if (network && !isHost) network->guest = cpxGuestNew();
    if (!network || (!network->host && !network->guest)) {
        cpxFree(network);
        return cpxFailMemory(caller);
    }
    session->network = network;
    session->hasNews = true;
    return CPX_OK;
}

cpxStatus cpxSessionHost(cpxSession *session, cpxPacketFunc send, void *data) {
    if (CPX_REFUSE_NULL(session) || cpxRefuseNull(send ? "" : NULL, "send", __func__))
        return CPX_ERROR_ARGUMENT;
    const cpxStatus status = openNetwork(session, true, __func__);
    if (status != CPX_OK) return status;
    session->network->send = send;
    session->network->data = data;
    return CPX_OK;
}

cpxStatus cpxSessionJoin(cpxSession *session, cpxPacketFunc send, void *data) {
    if (CPX_REFUSE_NULL(session) || cpxRefuseNull(send ? "" : NULL, "send", __func__))
        return CPX_ERROR_ARGUMENT;
    const bool isAgain = session->network && session->network->guest;
    const cpxStatus status = isAgain ? CPX_OK : openNetwork(session, false, __func__);
    if (status != CPX_OK || !session->network) return status;
    session->network->send = send;
    session->network->data = data;
    session->network->asksToJoin = true;
    return CPX_OK;
}

/// Fails unless this session can have a line to `peer`.
static cpxStatus checkPeer(const cpxSession *session, int peer, const char *caller) {
    if (cpxRefuseNull(session, "session", caller)) return CPX_ERROR_ARGUMENT;
    if (!session->network)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the session has no peers; call cpxSessionHost or cpxSessionJoin first");
    if (session->network->guest && peer != 0)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "peer is %d, but a guest talks only to its host; pass 0", peer);
    if (session->network->host && (peer < 1 || peer >= CPX_MOST_PEERS))
        return cpxFail(peer < 1 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, caller,
                       "peer is %d; number the guests from 1 to %d", peer, CPX_MOST_PEERS - 1);
    return CPX_OK;
}

cpxStatus cpxSessionReceive(cpxSession *session, int peer, const void *packet, size_t size) {
    const cpxStatus status = checkPeer(session, peer, __func__);
    if (status != CPX_OK) return status;
    if (size && CPX_REFUSE_NULL(packet)) return CPX_ERROR_ARGUMENT;
    cpxPacket read;
    if (!cpxReadPacket((cpxSlice){packet, size}, &session->ring, &read))
        return cpxFailPacket("is damaged, or is not a session's", __func__);
    return session->network->host ? cpxHostReceive(session, peer, &read, __func__)
                                  : cpxGuestReceive(session, &read, __func__);
}

cpxStatus cpxSessionSetPeerFunc(cpxSession *session, cpxPeerFunc func, void *data) {
    if (CPX_REFUSE_NULL(session)) return CPX_ERROR_ARGUMENT;
    session->peerFunc = func;
    session->peerData = data;
    return CPX_OK;
}

cpxStatus cpxSessionDropPeer(cpxSession *session, int peer) {
    if (session && session->network && session->network->guest)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "only the host can put a peer out; to leave, free the session");
    const cpxStatus status = checkPeer(session, peer, __func__);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): checkPeer has seen a network
    if (status == CPX_OK) cpxHostDrop(session->network->host, peer);
    return status;
}

int cpxSessionGetPlayerPeer(const cpxSession *session, int player) {
    if (cpxSessionCheckPlayer(session, player, __func__) != CPX_OK || !session->network) return -1;
    return session->network->host ? cpxHostGetHolder(session, player)
                                  : cpxGuestGetHolder(session, player);
}

double cpxSessionGetPing(const cpxSession *session, int peer) {
    if (checkPeer(session, peer, __func__) != CPX_OK) return -1;
    const cpxNetwork *network = session->network;
    const cpxConnection *connection = network->host ? cpxHostGetConnection(network->host, peer)
                                                    : cpxGuestGetConnection(network->guest);
    return connection ? connection->ping : -1;
}
