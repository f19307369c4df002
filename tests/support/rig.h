// A world to test in, and the things that most tests put in it.
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "test.h"

#define DT (1.0 / 60)
#define GRAVITY 900.0
#define CRATE 30.0
#define MEBIBYTE ((size_t)1 << 20)

typedef struct Rig {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history; ///< NULL if the budget was 0.
} Rig;

/// A 60 Hz world with gravity.
Rig rigNew(size_t budget);
void rigFree(Rig rig);

/// A static floor whose top is at y = 0, with friction 0.8.
cpShape *addFloor(Rig rig);

/// Both have mass 1 and friction 0.8, and belong to the world.
cpBody *addCrate(Rig rig, cpVect position);
cpBody *addBall(Rig rig, cpVect position, cpFloat radius);

/// The shape most recently added to `body`.
cpShape *shapeOf(cpBody *body);

void runSteps(Rig rig, int count);

/// Steps `count` frames, seeks back and fails at the first frame whose hash differs in the replay.
void expectExactReplay(Rig rig, int count);

/// A seeded generator (SplitMix64) whose whole state is the caller's one word.
uint64_t nextRandom(uint64_t *state);
int randomBelow(uint64_t *state, int limit);
double randomBetween(uint64_t *state, double low, double high);

/// The number in that environment variable, or else `fallback`.
uint64_t fuzzSetting(const char *name, uint64_t fallback);

#endif
