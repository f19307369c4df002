// One player's machine: a world, its session, and what to show of how that goes. The session makes
// and reads the packets, and this does not care what carries them.
#ifndef DEMO_DUEL_PEER_H
#define DEMO_DUEL_PEER_H

#include "game.h"
#include "line.h"

/// In frames.
enum { INPUT_DELAY = 2, MAX_ROLLBACK = 24 };
enum { KEPT_DEPTHS = 120, MAX_FLASHES = 32, FLASH_FRAMES = 40, MAX_FINDING = 512 };

typedef enum PeerState {
    PEER_WAITING, ///< For a player to join, or to be let in.
    PEER_PLAYING,
    PEER_REFUSED, ///< The host turned it away, or never answered. There is no game.
    PEER_ALONE    ///< The other has gone, and the game goes on without them.
} PeerState;

/// What went wrong, for the player. Both are empty if nothing has.
typedef struct Trouble {
    char what[MAX_LINE], remedy[MAX_LINE];
} Trouble;

/// A feat that is being shown. All zero is none.
typedef struct Flash {
    Feat feat;
    cpxFrame frame;
} Flash;

typedef struct Tally {
    int rollbacks, deepest, badPackets, desyncs;
    uint8_t depths[KEPT_DEPTHS]; ///< How far it rolled back at each of the latest frames.
} Tally;

typedef struct Peer {
    int player; ///< RED hosts, TEAL joins, and NOBODY joins to watch.
    PeerState state;
    Stage stage;
    Game game;
    cpxSession *session; ///< NULL once it has left.
    int guests;
    cpxFrame sharedUntil; ///< Once it is alone, the last frame that the other was in.

    cpxFrame newest, previous; ///< The highest frame that has been stepped, and the last.
    double heldFor;            ///< Seconds since it made a frame.
    double ping;               ///< To the other player, or -1.
    Tally tally;
    Flash flashes[MAX_FLASHES];
    int flashCount; ///< Of all time: the oldest is overwritten.
    Trouble trouble;
    char finding[MAX_FINDING]; ///< The session's words for the last refusal or desync.
    double findingAge;         ///< In seconds.
} Peer;

/// `peer` must stay where it is. On failure cpxGetError says why. Call peerEnd either way.
bool peerStart(Peer *peer, int player, cpxPacketFunc send, void *data);
void peerEnd(Peer *peer);

/// Takes any bytes at all. Bad ones change nothing but the tally.
void peerReceive(Peer *peer, const Packet *packet);

/// The connection to that peer has closed.
void peerLose(Peer *peer, int other);

/// Says goodbye, and ends the session.
void peerLeave(Peer *peer);

/// Lets wall time pass with `held` down. A tap counts once, however short it was.
cpxStatus peerUpdate(Peer *peer, Buttons held, Buttons tapped, double seconds);

#endif
