// A session that carries itself: a host, and guests that each talk only to the host.
//
// The host says what every seat's input was. It takes each guest's, passes it on, and writes
// "absent" for a seat that nobody holds, so a join or a leave is only more input, and all peers
// agree on its frame. A guest says hello, is sent the host's world, catches up, and is then given
// its seats from a frame a little way ahead.
//
// cpxSessionReceive only takes note of a packet, so it is safe anywhere. All else happens at the
// two ends of cpxWorldAdvance or cpxWorldStep (loop/rollback.c): an update before the steps, which
// may save, load and call the game, and the sending after them.
#ifndef CPX_SESSION_NETWORK_H
#define CPX_SESSION_NETWORK_H

#include "packet.h"

enum {
    CPX_CHECK_INTERVAL = 16, ///< Frames that are multiples of this are hashed and compared.
    CPX_KEPT_CHECKS = 128,
    CPX_LAST_COPIES = 8 ///< How many times a packet is sent if nothing will answer it.
};

#define CPX_NEEDS_ARCHIVE \
    "the guest has no archive function, by which to find its objects again after a load"

/// One end of the line between the host and a guest. Times are on the session's clock.
typedef struct cpxConnection {
    int peer;
    uint64_t token;
    uint64_t sequence;           ///< Of the last status sent.
    cpxTiming newest;            ///< From the newest status received.
    bool wasHeard, hasNewStatus; ///< Since the last update.
    double heardAt, newestAt;
    double ping; ///< Smoothed, or -1.
} cpxConnection;

/// What a guest is sent to join or be repaired: two varints, a u64 and three slices.
typedef struct cpxWelcome {
    cpxFrame frame;
    cpxFrame silentUntil; ///< Events up to this frame happened before the guest came.
    uint64_t startHash;
    cpxSlice startData;
    cpxSlice save;      ///< If it is empty, the guest is to play all the input from `frame`.
    cpxSlice whyNoSave; ///< Text.
} cpxWelcome;

typedef struct cpxHost cpxHost;
typedef struct cpxGuest cpxGuest;

struct cpxNetwork {
    cpxHost *host; ///< One of these two is NULL.
    cpxGuest *guest;
    cpxPacketFunc send;
    void *data;
    uint64_t fingerprint;
    bool asksToJoin; ///< The next update is to start a join.
    double sentAt;
    cpxCheck checks[CPX_KEPT_CHECKS]; ///< By frame, and round again.
};

// connection.c

cpxConnection cpxConnectionNew(int peer, uint64_t token);

/// Notes a sound packet. True if it is a status, and the newest yet.
bool cpxConnectionHear(cpxConnection *connection, const cpxPacket *packet);

/// Dates what was heard, and returns for how long the other end has been silent.
double cpxConnectionUpdate(cpxConnection *connection, double now);

void cpxSendPacket(cpxSession *session, const cpxConnection *connection, cpxPacket *packet);

/// Sends a status or a host's last END, with each player's input after `acknowledged` and up to
/// `last`.
void cpxSendStatus(cpxSession *session, cpxConnection *connection, cpxPacket *packet,
                   const cpxFrame *acknowledged, const cpxFrame *last);

/// Sends END, CPX_LAST_COPIES times.
void cpxSendEnd(cpxSession *session, const cpxConnection *connection, const cpxNotice *notice);

/// Takes all of the input in a packet's streams, or none. `seats` may be in it, from `firstFrame`.
cpxStatus cpxTakeStreams(cpxSession *session, const cpxPacket *packet, uint64_t seats,
                         cpxFrame firstFrame, const char *caller);

cpxStatus cpxFailPacket(const char *fault, const char *caller);

static inline bool cpxHasChunk(const cpxChunksHad *had, size_t index) {
    const size_t bit = index % CPX_CHUNK_WINDOW;
    return index < had->count || had->later[bit / 64] >> bit % 64 & 1;
}

static inline size_t cpxChunkCount(size_t bytes) {
    return (bytes + CPX_CHUNK_BYTES - 1) / CPX_CHUNK_BYTES;
}

// network.c

cpxNotice cpxMakeNotice(cpxPeerEvent event, const char *format, ...) CPX_PRINTF(2);
cpxNotice cpxMakeJoinNotice(int peer, uint64_t seats, cpxFrame firstFrame);

/// An error message, less the function's name that it starts with.
const char *cpxWithoutCaller(const char *message);

/// Calls the game's peer function, or warns.
void cpxTellGame(cpxSession *session, int peer, const cpxNotice *notice);

/// Where the hash of `frame` is kept. It may hold that of another.
cpxCheck *cpxCheckFor(const cpxSession *session, cpxFrame frame);

/// A hash of the world and its frame number. 0 if memory ran out.
uint64_t cpxStartHash(cpxWorld *world);

/// A step to `frame` has ended. Hashes it if it is one to compare, and the step succeeded.
void cpxNetworkNoteFrame(cpxSession *session, cpxFrame frame, bool hasSucceeded);

/// `seconds` have passed: acts on what has arrived, and on what has not.
cpxStatus cpxNetworkUpdate(cpxSession *session, double seconds, const char *caller);
void cpxNetworkSend(cpxSession *session);

/// Says goodbye, and frees it. A session with no network is ignored.
void cpxNetworkClose(cpxSession *session);

// host.c and guest.c. `wait` is the time that has passed, but no more than a quarter of a second,
// so that no peer is blamed for a stall of this one's.

cpxHost *cpxHostNew(cpxSession *session);
cpxStatus cpxHostReceive(cpxSession *session, int peer, const cpxPacket *packet,
                         const char *caller);
cpxStatus cpxHostUpdate(cpxSession *session, double wait, const char *caller);
void cpxHostSend(cpxSession *session);
void cpxHostClose(cpxSession *session);

/// NULL if there is no such guest.
const cpxConnection *cpxHostGetConnection(const cpxHost *host, int peer);
int cpxHostGetHolder(const cpxSession *session, int player);

/// The next update puts it out.
void cpxHostDrop(cpxHost *host, int peer);

cpxGuest *cpxGuestNew(void);

/// Starts to join, leaving the match first if it is in one.
void cpxGuestAsk(cpxSession *session);
cpxStatus cpxGuestReceive(cpxSession *session, const cpxPacket *packet, const char *caller);
cpxStatus cpxGuestUpdate(cpxSession *session, double wait, const char *caller);
void cpxGuestSend(cpxSession *session);
void cpxGuestClose(cpxSession *session);

/// NULL if it has no host.
const cpxConnection *cpxGuestGetConnection(const cpxGuest *guest);
int cpxGuestGetHolder(const cpxSession *session, int player);

/// Whether it has played so far past what its host has played or heard that it must hold.
bool cpxGuestIsTooFarAhead(const cpxSession *session);

/// A guest keeps level with the host by running its clock at this rate, which is near 1, and when
/// it is far behind, by making this many more frames beside the `steps` that are due.
double cpxGuestGetRate(const cpxGuest *guest);
int64_t cpxGuestGetExtraSteps(const cpxSession *session, int64_t steps);

#endif
