// A host and its guests in one process, over a line that delays, loses, repeats and damages.
//
// Each player who is present has a ball to push, and can drop a crate. The score stirs in all input
// and who is present, so anything lost or misplaced changes it for good. Every frame that a member
// confirms is compared with the others', and at the end with a twin that has no session.
#ifndef TESTS_PARTY_RIG_H
#define TESTS_PARTY_RIG_H

#include "../support/rig.h"

enum { PARTY_PEERS = 64, PARTY_FRAMES = 2400, PARTY_PACKET = 1200, WATCHES = -1 };

/// The start of a player's input. Any more bytes are filler that changes in every frame.
typedef struct Keys {
    int8_t push;
    uint8_t drops;
} Keys;

typedef struct MemberState {
    uint64_t score;
    cpBody *balls[PARTY_PEERS], *crate;
} MemberState;

typedef struct MemberFrame {
    uint64_t mark, present; ///< A hash of the frame, and a bit for each player who was in it.
    int sounds, heard, confirmed;
} MemberFrame;

typedef struct Party Party;

typedef struct Member {
    Party *party;
    int peer, player;
    Rig rig;
    cpxSession *session;
    MemberState state;

    // The rest does not rewind.
    double speed;  ///< Of its clock. At 0 it makes no calls at all.
    bool isCutOff; ///< Its packets are lost, both ways.
    bool isIn, isWrong;
    cpxFrame cheatsAt; ///< In this frame it alone adds to the score, or if negative spins a ball.
    cpxFrame checked, joinedAt;
    int events[4], deepest, replayed;
    char messages[4][512]; ///< The last of each kind of peer event.
    size_t bytesSent, packetsSent;
    MemberFrame frames[PARTY_FRAMES];
} Member;

typedef struct Parcel {
    double due;
    int from, to;
    bool isDamaged;
    size_t size;
    uint8_t bytes[PARTY_PACKET];
} Parcel;

/// A world with no archive function can be saved only if it has no game memory, so that kind plays
/// in lockstep.
typedef enum Saving { SAVES, CANNOT_SAVE, HAS_NO_ARCHIVE } Saving;

struct Party {
    // Set these before adding anyone. The line can change at any time.
    int players, maxRollback, delay, scenery;
    size_t inputSize;
    Saving saving;
    bool usesStep;
    double latency, jitter, loss, repeats, damage;

    uint64_t random;
    double now;
    Member *members[PARTY_PEERS];
    Parcel *parcels;
    size_t parcelCount, parcelRoom;
    MemberFrame truth[PARTY_FRAMES]; ///< As it was first confirmed.
    Keys (*sent)[PARTY_FRAMES];      ///< By player.
    long comparisons;
};

/// On a perfect line, with a rollback of 8 and a delay of 2.
Party *partyNew(int players, uint64_t seed);

/// Fails unless a twin that is given the players' real input makes every confirmed frame.
void partyFree(Party *party);

/// Peer 0 hosts, and any other joins. `player` may be WATCHES.
Member *partyAdd(Party *party, int peer, int player);

/// Frees its world, which says goodbye unless it is cut off.
void partyRemove(Party *party, int peer);

/// The packet function, whose data is the member.
void memberSend(int peer, const void *packet, size_t size, void *data);

void partyRun(Party *party, int ticks);

/// Runs until the member has heard that event `count` times, and returns the ticks that it took.
int partyAwait(Party *party, const Member *member, cpxPeerEvent event, int count);

cpxFrame memberFrame(const Member *member);

#define EXPECT_TOLD(member, event, words)                                   \
    EXPECT(strstr((member)->messages[event], words), "\"%s\" lacks \"%s\"", \
           (member)->messages[event], words)

#endif
