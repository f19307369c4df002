// The packets between a host and its guests. A number is a varint unless it says u8 or u64, which
// is little-endian.
//
//   packet        u8 kind, u64 token, body, u64 checksum of all before it
//   HELLO         version, u64 fingerprint, u64 time step, players, input size, u64 seats,
//                 u64 start hash, whether it refuses a save
//   END           event, text; and from a host that is leaving, each seat's last frame, streams
//   REPORT        request, text
//   CHUNK         request, size of the whole, index, up to 1,024 bytes
//   HOST_STATUS   timing, frame, confirmed frame, checked frame, u64 its hash, the guest's number,
//                 its first frame, its input that has come, reports heard, 1 + each seat's holder,
//                 streams
//   GUEST_STATUS  timing, progress, request, wanted frame, chunks, 2 u64 of later chunks, the least
//                 frame acknowledged, each seat's above that, streams
//   timing        sequence, stamp, echo, the echo's age
//   stream        seat, first frame, runs, 0
//   run           2 * frames + whether the player is present, and if so their input
//
// Nothing is sent reliably. A status goes each way in every frame, with all the input that the
// other end has not acknowledged, and the rest is repeated until a status shows that it came. The
// token is chosen by the guest for each join, so that the packets of an earlier one are ignored.
// END up to its text, and the version in HELLO, must never change, so that any two releases can
// refuse each other.
#ifndef CPX_SESSION_PACKET_H
#define CPX_SESSION_PACKET_H

#include "../format/wire.h"
#include "session.h"

enum {
    CPX_PACKET_BYTES = 1200,
    CPX_MOST_PEERS = 64, ///< The host included.
    CPX_CHUNK_BYTES = 1024,
    CPX_CHUNK_WINDOW = 128,        ///< How far past the first missing chunk others are sent.
    CPX_LARGEST_WORLD = 256 << 20, ///< In bytes, as it is sent.
    CPX_LONGEST_STREAM = 1024,     ///< In frames.
    CPX_TEXT_BYTES = 400
};

/// Far more than a match can reach, and far too little to overflow.
#define CPX_LAST_FRAME ((cpxFrame)1 << 40)

typedef enum cpxPacketKind {
    CPX_PACKET_HELLO = 1, ///< A guest asks to join.
    CPX_PACKET_END,       ///< Either end has finished with the other.
    CPX_PACKET_REPORT,    ///< A guest says what a desync was.
    CPX_PACKET_CHUNK,     ///< A piece of the host's world.
    CPX_PACKET_HOST_STATUS,
    CPX_PACKET_GUEST_STATUS
} cpxPacketKind;

typedef struct cpxHello {
    uint64_t version, fingerprint;
    double dt;
    uint64_t players, inputSize;
    uint64_t seats; ///< A bit for each that it asks for.
    /// If the guest would rather keep its own objects than load a save, the hash of its start.
    uint64_t startHash;
    bool refusesSave; ///< A load would replace objects that its game could not find again.
} cpxHello;

/// Something to tell the game.
typedef struct cpxNotice {
    cpxPeerEvent event;
    char text[CPX_TEXT_BYTES];
} cpxNotice;

typedef struct cpxChunk {
    size_t total, index;
    cpxSlice bytes;
} cpxChunk;

/// Times are in milliseconds.
typedef struct cpxTiming {
    uint64_t sequence;
    uint64_t stamp;   ///< The sender's clock, never 0.
    uint64_t echo;    ///< The newest stamp that it has received, or 0.
    uint64_t echoAge; ///< How long ago that was.
} cpxTiming;

typedef struct cpxCheck {
    cpxFrame frame;
    uint64_t hash; ///< 0 for none.
} cpxCheck;

typedef struct cpxHostStatus {
    cpxFrame frame, confirmed;
    cpxCheck check;
    int peer;              ///< The host's number for this guest.
    cpxFrame firstFrame;   ///< From this frame on the guest has its seats; 0 until it is in.
    cpxFrame acknowledged; ///< The guest's input has come up to this frame.
    uint64_t reported;     ///< The request whose REPORT came last.
    int holders[CPX_MOST_PLAYERS];
} cpxHostStatus;

typedef enum cpxProgress {
    CPX_PROGRESS_LOADING,
    CPX_PROGRESS_CATCHING_UP,
    CPX_PROGRESS_READY
} cpxProgress;

/// Which chunks have come: the first `count`, and a bit for each one in the window after those.
typedef struct cpxChunksHad {
    size_t count;
    uint64_t later[CPX_CHUNK_WINDOW / 64]; ///< By the chunk's index, modulo the window.
} cpxChunksHad;

typedef struct cpxGuestStatus {
    cpxProgress progress;
    cpxFrame wanted; ///< For a repair, the frame that differs.
    cpxChunksHad chunks;
    cpxFrame acknowledged[CPX_MOST_PLAYERS];
} cpxGuestStatus;

typedef struct cpxPacket {
    cpxPacketKind kind;
    uint64_t token;
    /// Counts the times that the guest has asked for the host's world: 1 to join, and one more for
    /// each repair.
    uint64_t request;
    cpxTiming timing;
    union {
        cpxHello hello;
        cpxNotice notice;
        cpxChunk chunk;
        cpxHostStatus host;
        cpxGuestStatus guest;
    };
    /// In the END of a host that is leaving: the guest is to have each seat's input up to here.
    bool hasLastFrames;
    cpxFrame lastFrames[CPX_MOST_PLAYERS];
    cpxSlice streams;
} cpxPacket;

/// Writes all but the streams and the checksum, and returns the end. A status leaves room for at
/// least one frame of input.
uint8_t *cpxPutPacket(uint8_t *out, const cpxPacket *packet, int players);

/// Writes as many of the player's frames from `*next` to `last` as fit before `end`, and moves
/// `*next` past them.
uint8_t *cpxPutStream(uint8_t *out, const uint8_t *end, const cpxInputRing *ring, int player,
                      cpxFrame *next, cpxFrame last);

/// False unless the bytes are a whole packet with every number in range. `packet` points into them.
bool cpxReadPacket(cpxSlice bytes, const cpxInputRing *ring, cpxPacket *packet);

/// Frames in which a player's input was the same.
typedef struct cpxInputRun {
    int player;
    cpxFrame first, last;
    const uint8_t *input; ///< NULL if the player was absent.
} cpxInputRun;

/// Start one with just `in` set, to a packet's streams.
typedef struct cpxRunReader {
    cpxCursor in;
    cpxInputRun run;
    uint64_t seen;    ///< A bit for each seat whose stream has begun.
    cpxFrame longest; ///< The last frame that the open stream may have, or 0 between streams.
} cpxRunReader;

/// Moves `run` on. False at the end, or with `in.hasFailed` if the bytes are not sound.
bool cpxNextRun(cpxRunReader *reader, const cpxInputRing *ring);

#endif
