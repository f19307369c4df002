// One player's machine: a world, its rollback session, and the packets that keep it with the
// other's. It does not care what carries them.
#ifndef DEMO_DUEL_PEER_H
#define DEMO_DUEL_PEER_H

#include "desync.h"

/// All in frames, but the patience.
enum { INPUT_DELAY = 2, MAX_ROLLBACK = 24, CHECK_INTERVAL = 20, PATIENCE_SECONDS = 5 };
enum { KEPT_CHECKSUMS = 16, KEPT_DEPTHS = 120, MAX_FLASHES = 32, FLASH_FRAMES = 40 };

typedef enum PeerState {
    PEER_WAITING, ///< For the other's first packet.
    PEER_PLAYING,
    PEER_REFUSED, ///< The other has another build, or never came. There is no game.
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
    int rollbacks, deepest, badPackets;
    uint8_t depths[KEPT_DEPTHS]; ///< How far it rolled back at each of the latest frames.
} Tally;

typedef struct Peer {
    int player;
    PeerState state;
    Build build;
    Stage stage;
    Game game;
    cpxSession *session;

    Buttons outbox[MAX_INPUTS];  ///< By frame, modulo the size.
    cpxFrame sent, acknowledged; ///< The newest frame in the outbox, and that the other has.
    cpxFrame received;           ///< The other's input is here up to this frame.
    double silence;              ///< Seconds since the last good packet.
    int otherLead;
    double advantage; ///< How many frames this peer has lately run ahead of the other.

    Checksum checksums[PLAYER_COUNT][KEPT_CHECKSUMS];
    cpxFrame hashed, agreed; ///< The newest frame with a checksum, and with two equal ones.
    Desync desync;

    cpxFrame newest, previous; ///< The highest frame that has been stepped, and the last.
    Tally tally;
    Flash flashes[MAX_FLASHES];
    int flashCount; ///< Of all time: the oldest is overwritten.
    Trouble trouble;
} Peer;

/// `peer` must stay where it is. On failure cpxGetError says why. Call peerEnd either way.
bool peerStart(Peer *peer, int player);
void peerEnd(Peer *peer);

/// Takes any bytes at all. Bad ones change nothing but the tally and the trouble.
void peerReceive(Peer *peer, const Packet *packet);

/// Lets wall time pass with `buttons` held.
cpxStatus peerUpdate(Peer *peer, Buttons buttons, double seconds);

/// What to send now.
Packet peerPacket(Peer *peer);

/// Stops waiting for the other player, and tells this one why. Only the first call counts.
void peerGiveUp(Peer *peer, const char *what, const char *remedy);

/// Whether `frame` has been played with both players' own input, and the other no longer needs
/// this peer to get there.
bool peerHasFinished(const Peer *peer, cpxFrame frame);

#endif
