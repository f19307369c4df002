// Records the arcade, and keeps its own account of the run that stood to check a replay against.
#ifndef TESTS_REPLAY_RIG_H
#define TESTS_REPLAY_RIG_H

#include "arcade.h"
#include "rig.h"

#include <stdio.h>

enum { MOST_FRAMES = 8192 };

typedef struct Take {
    Arcade *arcade; ///< NULL once the take has ended.
    cpxReplay *replay;
    char path[64];
    cpxFrame last;
    /// Of each of the replay's frames that a step of the standing run made; 0 for the others.
    uint64_t marks[MOST_FRAMES];
} Take;

/// The world's hash and the score.
uint64_t markOf(const Arcade *arcade);

/// Makes up a name for a temporary replay.
void nameTake(char *path, size_t size);

/// Starts recording to a new temporary file, which takeFree removes.
Take *takeNew(size_t budget);
void takePlay(Take *take, int steps, uint64_t seed);

/// Closes the recording and frees its game.
void takeEnd(Take *take);
void takeFree(Take *take);

/// Fails if it cannot be opened.
cpxReplay *playIn(const Arcade *arcade, const char *path);

/// Steps to the end, with other input set, and checks each frame. Returns the count of steps.
int expectRun(const Take *take, const Arcade *arcade, const cpxReplay *replay);

/// The same from the start, in a new world.
int expectPlayback(const Take *take);

/// The caller frees the bytes.
uint8_t *readWhole(const char *path, size_t *size);
void writeWhole(const char *path, const void *bytes, size_t size);

#endif
