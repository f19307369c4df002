// A game whose every move is read from the fuzzer's input, between steps and inside callbacks.
//
// It passes the library anything, but never a freed pointer, and it keeps to what Chipmunk itself
// accepts without aborting.
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <chipmunk_ext/chipmunk_ext.h>
#include <stdbool.h>

enum { POOL_SIZE = 12, SNAPSHOTS = 3, MOST_FRAMES = 400 };

typedef struct Game {
    const uint8_t *input, *inputEnd;
    uint64_t random;
    long choicesLeft;
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    cpxSnapshot *snapshots[SNAPSHOTS];
    /// By kind. An object stays until it is RELEASED, and an empty slot is a NULL argument.
    cpxObject pools[CPX_OBJECT_TIMER + 1][POOL_SIZE];
    cpBody *ownBody; ///< The game's own, which comes and goes behind the world's back.
    cpShape *ownShape;
    uint8_t memory[64];

    int depth;          ///< Of callbacks.
    unsigned liveHooks; ///< A bit for each kind of callback that makes moves.
    long reactions;
    int stepsLeft;
    bool isVerifying, isClosing;
    bool hasUnregistered; ///< Seeks are no longer exact.
    bool wasDisturbed;    ///< A move was made after the frame was recorded or restored.
    uint64_t frameHashes[MOST_FRAMES + 1], snapshotHashes[SNAPSHOTS]; ///< 0 if not known.
} Game;

extern Game game;

/// From 0 to `limit` - 1. The fuzzer's inputs are short and repetitive, and most faults take a long
/// and varied game, so when the input runs out it seeds a generator that goes on for a while.
int choose(int limit);

/// Mostly from 0 to `most`, and now and then a value that no call should accept.
double chooseAmount(double most);
cpVect choosePoint(void);
cpxObject *chooseSlot(cpxObjectKind kind);

/// Aborts, so that the fuzzer keeps the input.
void require(bool holds, const char *what);

/// The world's hash, whatever allocations are due to fail.
uint64_t peekHash(void);

/// Lets `after` more of the library's allocations through, then fails `count`.
void planFamine(long after, long count);

void beginCall(void);
bool endCall(bool succeeded, const char *call);

/// True if the call succeeded. If not, it must have set the message and left the world as it was.
#define TRY(succeeded) (beginCall(), endCall(succeeded, #succeeded))
#define CALL(call) TRY((call) == CPX_OK)

typedef enum Hook { HOOK_STEP, HOOK_TIMER, HOOK_CONTACT, HOOK_VISIT, HOOK_OBJECT, HOOKS } Hook;

/// What a callback does: a move or none.
void react(Hook hook);

void moveObjects(void);
void moveBelts(void);
void moveTimers(void);
void moveTime(void);
void moveSettings(void);

#endif
