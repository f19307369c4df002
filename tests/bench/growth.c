// Every operation in a world of the usual size and in one ten times as large.
#include "town.h"

enum { USUAL = 1000, TIMES = 10, ROUNDS = 5 };

void ignoreTimer(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void findDrum(cpBody *body, void *town) {
    if (cpBodyGetType(body) == CP_BODY_TYPE_KINEMATIC) ((Town *)town)->drum = body;
    if (cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC) ((Town *)town)->ball = body;
}

static void addSleeper(Town *town, int index) {
    const int row = index / 100;
    const cpVect shelf = {1000 + 50 * (index % 100), 50 * row};
    cpBody *level = cpSpaceGetStaticBody(town->space);
    addWall(level, cpvadd(shelf, cpv(-15, 0)), cpvadd(shelf, cpv(15, 0)), 0);
    cpBody *body = addThing(town->space, cpvadd(shelf, cpv(0, 9.95)), 20, false);
    town->sleepers[index] = body;
    if (index >= town->size / 10) return;
    const cpVect hook = cpvadd(shelf, cpv(0, 30));
    require(cpxWorldAddConstraint(town->world, cpSlideJointNew(level, body, hook, cpvzero, 0, 40)));
}

static cpxConveyor *addBelt(const Town *town, int row) {
    cpxConveyor *belt = cpxConveyorNew(town->world, cpv(-2000, 50 * row), cpv(-1900, 50 * row), 10);
    require(belt);
    return belt;
}

static Town newTown(int size) {
    Town town = {.space = newDrum(10), .heap = cpxHeapNew(), .size = size};
    cpSpaceSetSleepTimeThreshold(town.space, 0.1);
    cpSpaceEachBody(town.space, findDrum, &town);
    town.world = cpxWorldNew(town.space, DT);
    town.sleepers = calloc((size_t)size, sizeof(cpBody *));
    require(town.world && town.heap && town.sleepers);
    for (int i = 0; i < size; i++) {
        addSleeper(&town, i);
        require(cpxTimerAfter(town.world, 1e4 + i, ignoreTimer, NULL).id);
    }
    town.belt = addBelt(&town, 0);
    require(cpxWorldSealBody(town.world, cpSpaceGetStaticBody(town.space)) == CPX_OK);
    town.history = cpxHistoryNew(town.world, BUDGET);
    require(town.history && cpxHistorySetExactFrames(town.history, 60) == CPX_OK);
    step((Subject){town.space, town.world, town.history}, 120);
    for (int i = 0; i < size; i++) require(cpxHeapAlloc(town.heap, 64));
    return town;
}

/// Returns the seconds that freeing its world took.
static double freeTown(Town *town) {
    const double start = now();
    cpxWorldFree(town->world);
    const double seconds = now() - start;
    freeSubject(stock(town->space));
    cpxHeapFree(town->heap);
    free(town->sleepers);
    return seconds;
}

static double timeRound(Town *town, const Operation *operation) {
    step((Subject){town->space, town->world, town->history}, 20);
    const double start = now();
    for (int i = 0; i < operation->repeats; i++, town->turn++) operation->run(town);
    return (now() - start) / operation->repeats;
}

static void reportGrowth(const char *name, const double seconds[2], bool isOnWhole) {
    char note[64];
    (void)snprintf(note, sizeof note, "of %.2f us", seconds[0] * 1e6);
    report(name, seconds[1] / seconds[0], isOnWhole ? 2 * TIMES : 3, note);
}

static void measure(Town towns[2], Operation operation) {
    double seconds[2] = {INFINITY, INFINITY};
    for (int i = 0; i < 2 * ROUNDS; i++)
        seconds[i % 2] = fmin(seconds[i % 2], timeRound(&towns[i % 2], &operation));
    reportGrowth(operation.name, seconds, operation.isOnWhole);
}

void benchGrowth(void) {
    Town towns[2];
    double seconds[2];
    for (int i = 0; i < 2; i++) {
        const double start = now();
        towns[i] = newTown(i ? TIMES * USUAL : USUAL);
        seconds[i] = now() - start;
    }
    reportGrowth("all: make a world and let it fall asleep", seconds, true);
    for (const Operation *operation = operations; operation->name; operation++)
        measure(towns, *operation);
    // The game may edit a belt's parts, so each is compared in every frame.
    for (int i = 0; i < 2; i++) {
        for (int row = 1; row < towns[i].size / 10; row++) addBelt(&towns[i], row);
    }
    measure(towns,
            (Operation){"all: a recorded step beside stopped belts", operations[0].run, 100, true});
    for (int i = 0; i < 2; i++) seconds[i] = freeTown(&towns[i]);
    reportGrowth("all: free the world", seconds, true);
}
