// The drop-in layer's insides: the library's one global.
#ifndef CPX_DROPIN_H
#define CPX_DROPIN_H

#include "../base/error.h"
#include "../world/world.h"

#define CPX_DROPIN_NO_REDIRECT
#include <chipmunk_ext/dropin.h>

typedef struct cpxVariable {
    void *bytes;
    size_t size;
} cpxVariable;

typedef struct cpxRelease cpxRelease;

typedef struct cpxReleases {
    cpxRelease *first, *last;
} cpxReleases;

/// The state of rand and random, and that of drand48.
typedef struct cpxGenerators {
    uint64_t random, random48;
} cpxGenerators;

typedef struct cpxDropinState {
    cpxHeap *heap; ///< NULL until cpxDropinStart.
    double dt;
    size_t maxBytes;
    cpxVariable marked;
    cpxGenerators play;
    /// For calls between ticks. Drawing makes them, and a replay, which does not draw, must not
    /// miss that.
    cpxGenerators side;

    cpxWorld *world;
    /// A world whose space the game freed in its tick. It goes once that step has ended.
    cpxWorld *retired;
    /// A space made since the last tick began or ended, while another had the world. If that one
    /// goes before the next such moment, this is the next level's.
    cpSpace *heir;
    cpxFrame earlierTicks; ///< Those from before `world`.
    cpxFrame ticksBeforeRetired;

    void (*tick)(void);
    bool isTicking; ///< In cpxDropinTick, and so not in a replay by Verify.
    cpxVariable inputs[CPX_MOST_PLAYERS];
    int inputCount;

    cpxReleases waiting; ///< In the order of their ticks, which may yet be undone.
    cpxReleases settled; ///< Dealt with, but still in the ledger.
    cpxReleases due;     ///< Out of the ledger, and to be called.
    bool isReleasing;

    cpxWarner warner; ///< While there is no world to hold it.
    bool hasWarnedOfPlainSpace;
    bool mustEndHistory; ///< Rewinding `world` is no longer safe.
} cpxDropinState;

extern cpxDropinState cpxDropin;

// dropin.c

/// Makes the last error a warning too, since a ported game looks at no result. Returns `status`.
cpxStatus cpxDropinReport(cpxStatus status);

/// The update function of every world that is made here.
void cpxDropinUpdate(cpxWorld *world, void *data);

/// Whether a tick, or a replay of one, is running. False inside a release function.
bool cpxDropinIsInTick(void);

/// The generators to draw from now: play's in a tick and while the game is set up, else the side's.
cpxGenerators *cpxDropinGetGenerators(void);

/// Each seed that the game gives passes through here, and the result is the one to use.
uint64_t cpxDropinChooseSeed(uint64_t seed);

/// Makes the numbers between ticks follow from the present frame, so that they too rewind.
void cpxDropinSeedSide(const cpxWorld *world);

// releases.c

/// Calls the release functions that no frame or snapshot is holding back.
void cpxDropinRunDueReleases(void);

/// Calls all that wait, as before their library closes. If any did, the history starts afresh.
void cpxDropinRunAllReleases(void);

/// As a tick begins, since between ticks a session would take it for an edit.
void cpxDropinDropSettledReleases(void);

/// Whether a marked variable or a block of the heap holds `address`. It reads them all.
bool cpxDropinIsPointedTo(const void *address);

// libc.c

bool cpxDropinIsInHeap(const void *block);

// spaces.c

/// Ends the history and the snapshots.
void cpxDropinForgetPast(void);

/// Before and after a tick. Frees the retired world, if there is one, and lets its successor have
/// the heap; or gives the heir a world.
void cpxDropinChangeLevel(void);

#endif
