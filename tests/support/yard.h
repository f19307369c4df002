// A running world with one of everything, for tests that make every call on it.
#ifndef TESTS_YARD_H
#define TESTS_YARD_H

#include "rig.h"

typedef struct Yard {
    Rig rig;
    cpxConveyor *belt; ///< Running, with cleats.
    cpBody *crate;     ///< On the belt.
    cpBody *bob;       ///< Swings on `rod`.
    cpConstraint *rod;
    cpxTimer timer;        ///< Repeats, and counts in `ticks`.
    cpxSnapshot *snapshot; ///< Of frame 0.
    long ticks[2];         ///< Game state.
} Yard;

enum { YARD_FRAME = 20 };

/// Builds it and plays to YARD_FRAME. Free it with rigFree.
void yardInit(Yard *yard);

/// A timer function that adds 1 to the long at `data`.
void countTick(cpxWorld *world, cpxTimer timer, void *data);

void coverError(const char *call);
void expectMessage(bool wasRefused, const char *call, const char *words);

/// `refusal` is an expression that starts with a call, and is true if that was refused. The call
/// must leave a fresh message that starts with its own name and has `words` in it.
#define REFUSED(refusal, words) (coverError(#refusal), expectMessage(refusal, #refusal, words))

#endif
