// One random game that uses every feature at once, beside a twin that only ever steps.
//
// A feature that is a part of play joins as an action in support/game.c, which both games take. One
// that must leave play as it was joins as a detour in mixed_game.c, which the twin never takes.
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "../support/game_saves.h"

enum { TRIAL_FRAMES = 200, TRIAL_PLAYERS = 2, TRIAL_SNAPSHOTS = 2 };

/// What the twin had in a frame.
typedef struct Expected {
    Reading reading;
    uint64_t random; ///< Once it had its input. It sums up all play until then.
    uint64_t sounds;
} Expected;

/// What a copy of the game had in a frame, when it last made it.
typedef struct Seen {
    uint64_t random;
    uint64_t heard, confirmed; ///< The sums of the sounds that are NEW and not CANCELLED, or that.
    bool isHeardKnown;         ///< False if the world may have forgotten what it reported.
} Seen;

typedef struct Trial Trial;

/// A running game with its own world.
typedef struct Copy {
    const Trial *trial;
    Game *game;
    Seen seen[TRIAL_FRAMES + 1];
} Copy;

struct Trial {
    uint64_t seed;
    uint64_t random;    ///< For the detours. The game has its own.
    const char *detour; ///< The last one, for messages.
    Expected expected[TRIAL_FRAMES + 1];
    Copy *copy;
    bool isCramped; ///< The budget is so small that a single frame may be exact.
    cpxSnapshot *snapshots[TRIAL_SNAPSHOTS];
    cpxBuffer save;       ///< Of any frame, or empty.
    cpxReplay *recording; ///< Or NULL.
    char path[64];        ///< Of the recording.
};

/// A detour leaves the game at any frame, equal to the twin's. It returns whether it did anything.
typedef bool Detour(Trial *trial);

// trial.c

/// Plays the twin to its end, and starts the game.
Trial *trialNew(uint64_t seed);
void trialFree(Trial *trial);

/// Such a game is never loaded, since no save holds its handlers.
bool trialChangesRules(const Trial *trial);

int trialRoll(Trial *trial, int limit);
uint8_t trialInput(const Trial *trial, int player, cpxFrame frame);

/// Gives the game a new history, whose budget is at random.
void trialNewHistory(Trial *trial);

/// One that starts as another game, and is ready for a load or a replay.
Copy *copyNewToLoad(const Trial *trial);
void copyFree(Copy *copy);
cpxFrame copyFrame(const Copy *copy);

/// Sets the input for the next frame, with `error` added to the twin's.
void copySetInput(const Copy *copy, int error);

/// Checks the result of a call that records a frame, which a cramped budget may find too large.
void copyExpectRecorded(const Copy *copy, cpxStatus status);

/// Steps with the twin's input, and compares the frame and its sounds.
void copyStep(Copy *copy);
void copySeek(const Copy *copy, cpxFrame frame);

/// Fails, with the seed and the frame, unless the present frame is the twin's.
void copyExpectSame(const Copy *copy, const char *when);

/// The same for what was seen of a frame that may be in the past.
void copyExpectSeen(const Copy *copy, cpxFrame frame);
void copyForgetSounds(Copy *copy);

// going_back.c
Detour seekAbout, visitCompactFrame, rewindAWhile, strayAndReturn, verifyAWhile, takeSnapshot,
    restoreSnapshot, replaceHistory;

// saving.c
Detour takeSave, loadSave, refuseLoad, moveToNewWorld, beginRecording, watchRecording;

// editing.c
Detour replayEdits;

// visitor.c
Detour windWithVisitor;

// match.c
Detour playMatch, hostMatch;

#endif
