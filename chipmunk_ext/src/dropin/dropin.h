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

typedef struct cpxDropinState {
    cpxHeap *heap; ///< NULL until cpxDropinStart.
    double dt;
    size_t maxBytes;
    cpxVariable marked;
    uint64_t random;
    /// For rand between ticks. Drawing calls it, and a replay, which does not draw, must not miss
    /// that.
    uint64_t sideRandom;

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

// libc.c

bool cpxDropinIsInHeap(const void *block);

/// Makes the numbers between ticks follow from the present frame, so that they too rewind.
void cpxDropinSeedSide(const cpxWorld *world);

// spaces.c

/// Before and after a tick. Frees the retired world, if there is one, and lets its successor have
/// the heap; or gives the heir a world.
void cpxDropinChangeLevel(void);

#endif
