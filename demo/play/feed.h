// Feeds the player's input to the world, so that a replay file gets it, and keeps it for the scene
// that plays it again after a rewind.
#ifndef DEMO_FEED_H
#define DEMO_FEED_H

#include "latch.h"

enum { PACKED_INPUT_BYTES = 11, LOGGED_FRAMES = 1 << 16 };

/// An Input with no padding and no byte order of its own, as a file must have it.
typedef struct PackedInput {
    uint8_t bytes[PACKED_INPUT_BYTES];
} PackedInput;

/// All zero at first. It stays out of rewound memory, or it would forget the future.
typedef struct InputLog {
    PackedInput inputs[LOGGED_FRAMES]; ///< Each at its frame's number modulo the size.
    cpxFrame oldest, newest;           ///< It has the frames after `oldest`, up to `newest`.
} InputLog;

/// Whether the next step will have its logged input, there being some and no key down. `log` may
/// be NULL, here and below.
bool feedIsRepeating(const cpxWorld *world, const Latch *latch, const InputLog *log);

/// Sets the next step's input. The latch keeps it until a step takes it.
void feedOffer(cpxWorld *world, const Latch *latch, const InputLog *log);

/// In a step: this frame's input. It then offers the next frame's.
Input feedTake(cpxWorld *world, Latch *latch, InputLog *log);

/// After a restart or a load, the logged future is another game's.
void feedForget(InputLog *log);

#endif
