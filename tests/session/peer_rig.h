// One peer of a small game, with its own account of each frame and of the sounds that it heard.
//
// Players push balls along a belt and drop crates on it. The score stirs in all input, so any that
// is lost or misplaced changes it for good.
#ifndef TESTS_PEER_RIG_H
#define TESTS_PEER_RIG_H

#include "../support/rig.h"

enum { PEER_PLAYERS = 8, PEER_CRATES = 5, PEER_FRAMES = 1024 };

typedef struct Pad {
    int8_t push;
    uint8_t drops, spare;
} Pad;

typedef struct PeerState {
    uint64_t score;
    int64_t dropped;
    cpBody *balls[PEER_PLAYERS], *crates[PEER_CRATES];
    cpxConveyor *belt;
} PeerState;

/// These are equal for two peers that played a frame alike.
typedef struct FrameLog {
    uint64_t mark;             ///< The world's hash and the score.
    uint64_t emitted;          ///< The sum of a digest of each sound.
    uint64_t heard, confirmed; ///< The same of those that are NEW and not CANCELLED, or CONFIRMED.
    Pad pads[PEER_PLAYERS];
} FrameLog;

typedef struct Peer {
    Rig rig;
    cpxSession *session; ///< NULL until peerJoin.
    int players;
    PeerState state;

    // The rest does not rewind.
    FrameLog log[PEER_FRAMES]; ///< By frame, and round again.
    int replayedSteps, objectEvents, phases[3];
    cpxFrame cheatsAt; ///< In this frame it alone adds to the score, or if negative moves a ball.
} Peer;

/// With `isBuilt` false the world is empty, but ready to load.
Peer *peerNew(int players, size_t budget, bool isBuilt);
void peerJoin(Peer *peer, int maxRollback);
void peerFree(Peer *peer);

/// Two players, both remote so far, in a session at frame 0.
Peer *spectatorNew(int maxRollback);

FrameLog *peerLog(Peer *peer, cpxFrame frame);
cpxFrame peerFrame(const Peer *peer);

/// A pad that depends on its arguments alone, and changes every few frames.
Pad padFor(uint64_t seed, int player, cpxFrame frame);

/// Adds padFor(1, ...) for those frames, both included.
void peerFeed(const Peer *peer, int player, cpxFrame first, cpxFrame last);

#endif
