// A small game to record: two players push two balls about among crates that a timer drops. Its
// score stirs in every byte of input, so any input that is lost or misplaced changes it for good.
//
// A committed replay was recorded with it, so its rules must stay as they are.
#ifndef TESTS_ARCADE_H
#define TESTS_ARCADE_H

#include <chipmunk_ext/chipmunk_ext.h>
#include <stdbool.h>

enum { ARCADE_CRATES = 4 };

typedef struct ArcadeState {
    uint64_t score;
    cpBody *balls[2], *crates[ARCADE_CRATES];
    int dropped;
} ArcadeState;

typedef struct Arcade {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history; ///< NULL if the budget was 0.
    ArcadeState state;

    // The rest does not rewind.
    cpFloat wind;   ///< Stands for a build that computes differently.
    uint64_t bonus; ///< Stands for a game that scores differently.
    int steps, replayedSteps, warnings;
    char warning[512]; ///< The last one.
} Arcade;

/// With `isBuilt` false the world is empty, but ready to load.
Arcade *arcadeNew(size_t budget, bool isBuilt);
void arcadeFree(Arcade *arcade);

/// Sets input that depends on `seed` and the next frame alone. Its sizes and players vary.
void arcadeSetInput(const Arcade *arcade, uint64_t seed);

#endif
