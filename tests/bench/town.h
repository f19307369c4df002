// A world with many of everything at rest, and a few bodies awake: what the growth benchmark
// operates on.
#ifndef BENCH_TOWN_H
#define BENCH_TOWN_H

#include "bench.h"

typedef struct Town {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    cpxHeap *heap;
    int size;          ///< Of sleepers, their shelves, timers and heap blocks.
    cpBody **sleepers; ///< The first tenth are pinned to the static body.
    cpBody *drum, *ball;
    cpxConveyor *belt, *floor;
    cpxSession *session;
    cpxBuffer save;
    char path[32]; ///< Of a file for it to write.
    int turn;      ///< Counts the operations.
} Town;

/// Something to time. Those that edit the space take a step too, which may bear the cost.
typedef struct Operation {
    const char *name;
    void (*run)(Town *town);
    int repeats;
    bool isOnWhole; ///< It involves every object, so it should grow as they do.
    void (*begin)(Town *town), (*end)(Town *town); ///< Around each round, untimed; or NULL.
} Operation;

/// In each, the last has no name. The second ends by replacing the town's objects.
extern const Operation operations[], sharingOperations[];

#define DO(call) require((call) == CPX_OK)

/// The larger world is TIMES the usual one, and each timing is the least of ROUNDS.
enum { TIMES = 10, ROUNDS = 5 };

/// `seconds` are those at the usual size and at the larger.
void reportGrowth(const char *name, const double seconds[2], bool isOnWhole);

void advance(Town *town);
void pinToLevel(const Town *town, cpBody *sleeper);
void ignoreTimer(cpxWorld *world, cpxTimer timer, void *data);

#endif
