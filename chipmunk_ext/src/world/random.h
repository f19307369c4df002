// The world's random numbers.
#ifndef CPX_RANDOM_H
#define CPX_RANDOM_H

#include "feature.h"

/// The upper half of SplitMix64's next word. Any state is a good one, and its period is 2^64.
/// Games' replays depend on the sequence, so it can never change.
static inline uint32_t cpxNextRandom(uint64_t *state) {
    uint64_t word = *state += 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
    return (uint32_t)((word ^ (word >> 31)) >> 32);
}

typedef struct cpxGenerator {
    cpxFeature feature;
    cpxEntry entry;
    uint64_t state, image;
} cpxGenerator;

/// False if memory ran out.
bool cpxGeneratorInit(cpxWorld *world);

#endif
