// Tells whether frames played again after a rewind come out as they did the first time.
#ifndef DEMO_WITNESS_H
#define DEMO_WITNESS_H

#include "scene.h"

enum { WITNESS_FRAMES = 1 << 16 };

/// All zero at first. It must stay out of rewound memory, or it would forget the first run.
typedef struct Witness {
    uint64_t hashes[WITNESS_FRAMES]; ///< Of the newest frames, each at its number modulo the size.
    cpxFrame newest;                 ///< The end of the first run.
    cpxFrame previous;               ///< The frame last seen.
    cpxFrame matched;                ///< How many frames of the latest replay were the same.
    cpxFrame differed;               ///< The first frame that was not, or 0.
} Witness;

/// A post-step function whose data is a Witness. A replay that differs becomes the new first run.
void witnessStep(cpxWorld *world, void *data);

/// Shows the verdict on the latest replay as a badge, if there has been one.
void showWitness(Display *display, const Witness *witness);

#endif
