// A session's insides.
//
// Three frames tell where it stands: confirmed <= valid <= present. The frames up to `valid` were
// played with the best input that there now is. Input that proves a guess wrong only lowers it; the
// next step goes back there and plays up to `present` again.
#ifndef CPX_SESSION_H
#define CPX_SESSION_H

#include "../base/error.h"
#include "../world/world.h"

#include <chipmunk_ext/session.h>

enum {
    CPX_LONGEST_LAG = 1000,   ///< The most frames of rollback, and of delay.
    CPX_FARTHEST_INPUT = 8192 ///< How far past the confirmed frame input may be.
};

#define CPX_NEVER INT64_MAX

/// A player's input for one frame.
typedef struct cpxPlayerInput {
    bool isReal; ///< Otherwise it is the guess that the frame was last played with.
    uint8_t bytes[];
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
    cpxFrame lastFrame; ///< CPX_NEVER until the player leaves.
    bool isLocal;
    int delay;
    cpxSendFunc send;
    void *data;
} cpxPlayerSeat;

struct cpxSession {
    cpxWorld *world;
    int maxRollback;
    cpxFrame start, confirmed, valid, present;
    cpxInputRing ring; ///< It starts at the confirmed frame, which the first guess repeats.
    cpxInputs next;    ///< The input of the frame that is about to be made.
    cpxPlayerSeat seats[];
};

// players.c

/// Makes room for the frames up to `frame`, which may move every cell. New cells are zeros. False
/// if memory ran out.
bool cpxRingReach(cpxInputRing *ring, cpxFrame frame);

/// Whether there is room for `frame`, which is not before `first`.
bool cpxRingHas(const cpxInputRing *ring, cpxFrame frame);

cpxPlayerInput *cpxRingAt(const cpxInputRing *ring, int player, cpxFrame frame);
void cpxRingDropBefore(cpxInputRing *ring, cpxFrame frame);

/// Takes and sends the local players' input that is due before the next new frame.
cpxStatus cpxSessionSend(cpxSession *session, const char *caller);

/// The frame up to which everyone's input is here.
cpxFrame cpxSessionArrived(const cpxSession *session);

/// Fills `next` for `frame`, guessing where it must. False if memory ran out.
bool cpxSessionChooseInput(cpxSession *session, cpxFrame frame);

#endif
