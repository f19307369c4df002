// A session's insides.
//
// Three frames tell where it stands: confirmed <= valid <= present. The frames up to `valid` were
// played with the best input that there now is. Input that proves a guess wrong only lowers it; the
// next step goes back there and plays up to `present` again. The repair of a desync does the same
// from a save, and only then is `valid` below `confirmed`.
//
// loop/rollback.c takes the steps, and network.h has the protocol.
#ifndef CPX_SESSION_H
#define CPX_SESSION_H

#include "../base/error.h"
#include "../format/wire.h"
#include "../world/world.h"

#include <chipmunk_ext/session.h>

enum {
    CPX_LONGEST_LAG = 1000,    ///< The most frames of rollback, and of delay.
    CPX_FARTHEST_INPUT = 8192, ///< How far past the confirmed frame input may be.
    CPX_OLDEST_INPUT = 256,    ///< How far before it input is kept, to notice a contradiction.
    CPX_LARGEST_START_DATA = 256
};

#define CPX_NEVER INT64_MAX

static inline cpxFrame cpxEarlier(cpxFrame a, cpxFrame b) {
    return a < b ? a : b;
}

static inline cpxFrame cpxLater(cpxFrame a, cpxFrame b) {
    return a > b ? a : b;
}

static inline uint64_t cpxSeatBit(int player) {
    return (uint64_t)1 << player;
}

/// A player's input for one frame.
typedef struct cpxPlayerInput {
    bool isReal; ///< Otherwise it is the guess that the frame was last played with.
    bool isPresent;
    uint8_t bytes[]; ///< They mean nothing if the player is absent.
} cpxPlayerInput;

/// A ring with a row of cells, one to a player, for each frame from `first` on.
typedef struct cpxInputRing {
    uint8_t *rows;
    size_t capacity; ///< In rows.
    size_t inputSize;
    int players;
    cpxFrame first;
} cpxInputRing;

/// One player's place in the match.
typedef struct cpxPlayerSeat {
    cpxFrame arrived;   ///< All of the player's input up to this frame is here.
    cpxFrame lastFrame; ///< CPX_NEVER until cpxSessionRemovePlayer.
    bool isVacant;      ///< This peer is to write that the player is absent.
    int guest;          ///< On a host, the peer that holds it or has been promised it, or 0.

    bool isLocal, hasTakenInput;
    cpxFrame firstFrame; ///< Input before this frame is the host's to give.
    int delay;
    cpxSendFunc send;
    void *data;
} cpxPlayerSeat;

/// What is added to a body's draw pose to hide a correction. It fades to nothing at `endsAt`.
typedef struct cpxGlide {
    const cpBody *body;
    uint64_t id; ///< The body's, since another may come to have its address.
    cpxPose offset;
    double endsAt, seconds;
    cpxPose before; ///< Its draw pose as the last rollback began.
} cpxGlide;

typedef struct cpxNetwork cpxNetwork;

struct cpxSession {
    cpxWorld *world;
    int maxRollback;
    cpxFrame start, confirmed, valid, present;
    cpxInputRing ring;
    cpxInputs next; ///< The input of the frame that is about to be made.
    bool hasInput;

    // Time, in the seconds that the game has given.
    double now;
    double timeout; ///< Below 0 for the default.
    double heldFor;
    bool isHeld;     ///< The last frame that was due could not be made.
    double leftover; ///< The part of a step that cpxWorldStep has in hand, for a guest's pacing.

    // Edits between steps, which the other peers would not make.
    bool mayBeEdited; ///< The game's code has run since they were last looked for.
    uint64_t toldAtLook, restoresAtRecord; ///< The world's counts, then and at the last record.
    bool hasUndoneEdit;                    ///< The running step, or the next, is to say so.
    size_t stateBlocks;                    ///< How many the world had as the match began.

    CPX_ARRAY(cpxGlide) glides; ///< By the id of the body's ledger entry.

    // What the protocol asks of the steps. `network` is NULL if the game has a protocol of its own.
    cpxNetwork *network;
    bool isWaiting;         ///< A guest that has no world to play yet.
    bool hasNews;           ///< A frame or some input has come about since packets were last sent.
    int vacantLead;         ///< Vacant seats are written this many frames ahead.
    cpxFrame keepFrom;      ///< Input from this frame on is still needed.
    cpxFrame lastToConfirm; ///< Later frames are not final, whatever input is here.
    cpxFrame silentUntil;   ///< Frames up to this one are played with no events.
    cpxPeerFunc peerFunc;
    void *peerData;

    /// For the drop-in, which stands above the loop. A host sends `startData` to each guest. The
    /// guest's `applyStartData` is given it at each join, between steps, with the world as the game
    /// set it up: before that is compared with the host's start, or is replaced by a save.
    struct {
        uint8_t items[CPX_LARGEST_START_DATA];
        size_t count;
    } startData;
    void (*applyStartData)(cpxSession *session, cpxSlice data);

    cpxPlayerSeat seats[];
};

// players.c

static inline size_t cpxRingCellSize(const cpxInputRing *ring) {
    return sizeof(cpxPlayerInput) + ring->inputSize;
}

/// Makes room for the frames up to `frame`, which may move every cell. New cells are zeros. False
/// if memory ran out.
bool cpxRingReach(cpxInputRing *ring, cpxFrame frame);

cpxPlayerInput *cpxRingAt(const cpxInputRing *ring, int player, cpxFrame frame);
void cpxRingDropBefore(cpxInputRing *ring, cpxFrame frame);

/// Whether the cell has `input`. Here and below, NULL stands for a player who is absent.
bool cpxRingHolds(const cpxInputRing *ring, int player, cpxFrame frame, const void *input);

/// Makes `input` the player's for each frame that has none, up to `last`. The ring has room.
void cpxSessionFill(cpxSession *session, int player, cpxFrame last, const void *input);

/// Takes the input of local players and vacant seats that is due before the next new frame.
cpxStatus cpxSessionTakeInput(cpxSession *session, const char *caller);

/// The frame up to which everyone's input is here.
cpxFrame cpxSessionArrived(const cpxSession *session);

/// Whether enough is here to make a new frame.
bool cpxSessionMayGoOn(const cpxSession *session);

/// Fills `next` for `frame`, guessing where it must. False if memory ran out.
bool cpxSessionChooseInput(cpxSession *session, cpxFrame frame);

cpxStatus cpxSessionCheckPlayer(const cpxSession *session, int player, const char *caller);

// session.c

/// Frees it, leaving the world as it is. NULL is ignored.
void cpxSessionClose(cpxSession *session);

/// Ends the game's set-up: records the present frame, and from now on undoes edits between steps.
cpxStatus cpxSessionBeginMatch(cpxSession *session, const char *caller);

/// If the world is not as its frame was recorded, puts it back and sets `hasUndoneEdit`.
cpxStatus cpxSessionUndoEdits(cpxSession *session, const char *caller);

/// Whether a wait of that long is past the timeout.
bool cpxIsTimedOut(const cpxSession *session, double seconds);

/// cpxSessionSave, to an empty array which the caller frees whatever happens.
cpxStatus cpxSessionWriteSave(cpxSession *session, cpxFrame frame, cpxBytes *save,
                              const char *caller);

/// Bracket a guest's own load or restore, which would be refused in a session.
void cpxSessionSuspend(cpxSession *session);
void cpxSessionResume(cpxSession *session);

/// After a guest has joined: forgets all input, and starts from the world's frame.
void cpxSessionRestart(cpxSession *session);

/// After a repair: the frames since the world's are to be played again.
void cpxSessionPlayAgain(cpxSession *session, const char *caller);

/// After the host has gone: the other players are absent from now on.
void cpxSessionPlayAlone(cpxSession *session);

// smoothing.c

/// Bracket a rollback. If memory runs out, it is just not smoothed.
void cpxSmoothingBegin(cpxSession *session);
void cpxSmoothingEnd(cpxSession *session);

cpxPose cpxSmoothPose(const cpxSession *session, const cpBody *body, cpxPose pose);

#endif
