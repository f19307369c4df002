// Every operation in a world of the usual size and in one ten times as large.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for mkstemp
#include "town.h"

#include <unistd.h>

enum { USUAL = 1000 };

void ignoreTimer(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void findDrum(cpBody *body, void *town) {
    if (cpBodyGetType(body) == CP_BODY_TYPE_KINEMATIC) ((Town *)town)->drum = body;
    if (cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC) ((Town *)town)->ball = body;
}

void pinToLevel(const Town *town, cpBody *sleeper) {
    const cpVect hook = cpvadd(cpBodyGetPosition(sleeper), cpv(0, 20));
    require(cpxWorldAddConstraint(town->world, cpSlideJointNew(cpSpaceGetStaticBody(town->space),
                                                               sleeper, hook, cpvzero, 0, 40)));
}

static void addSleeper(Town *town, int index) {
    const int row = index / 100;
    const cpVect shelf = {1000 + 50 * (index % 100), 50 * row};
    cpBody *level = cpSpaceGetStaticBody(town->space);
    addWall(level, cpvadd(shelf, cpv(-15, 0)), cpvadd(shelf, cpv(15, 0)), 0);
    cpBody *body = addThing(town->space, cpvadd(shelf, cpv(0, 9.95)), 20, false);
    town->sleepers[index] = body;
    if (index < town->size / 10) pinToLevel(town, body);
}

static cpxConveyor *addBelt(const Town *town, int row) {
    cpxConveyor *belt = cpxConveyorNew(town->world, cpv(-2000, 50 * row), cpv(-1900, 50 * row), 10);
    require(belt);
    return belt;
}

static void sealIfPart(cpShape *shape, void *world) {
    if (cpxShapeGetConveyor(shape)) DO(cpxWorldSealBody(world, cpShapeGetBody(shape)));
}

static void destroyBelt(cpxConveyor *belt, void *data) {
    (void)data;
    DO(cpxConveyorDestroy(belt));
}

static Town newTown(int size) {
    Town town = {
        .space = newDrum(10), .heap = cpxHeapNew(), .size = size, .path = "/tmp/cpx-bench-XXXXXX"};
    require(close(mkstemp(town.path)) == 0);
    cpSpaceSetSleepTimeThreshold(town.space, 0.1);
    cpSpaceEachBody(town.space, findDrum, &town);
    town.world = cpxWorldNew(town.space, DT);
    cpxWorldSetWarningFunc(town.world, NULL, NULL); // Some operations restart the history.
    town.sleepers = calloc((size_t)size, sizeof(cpBody *));
    require(town.world && town.heap && town.sleepers);
    for (int i = 0; i < size; i++) {
        addSleeper(&town, i);
        require(cpxTimerAfter(town.world, 1e4 + i, ignoreTimer, NULL).id);
    }
    town.belt = addBelt(&town, 0);
    town.floor =
        cpxConveyorNewFloor(town.world, 2, (cpVect[]){{-500, -500}, {-400, -500}}, 30, 900);
    require(town.floor);
    DO(cpxWorldNameFuncAs(town.world, "ignore", (cpxAnyFunc)ignoreTimer, CPX_ROLE_TIMER));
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
    require(remove(town->path) == 0);
    return seconds;
}

static double timeRound(Town *town, const Operation *operation) {
    step((Subject){town->space, town->world, town->history}, 20);
    if (operation->begin) operation->begin(town);
    const double start = now();
    for (int i = 0; i < operation->repeats; i++, town->turn++) operation->run(town);
    const double seconds = now() - start;
    if (operation->end) operation->end(town);
    return seconds / operation->repeats;
}

void reportGrowth(const char *name, const double seconds[2], bool isOnWhole) {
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

static void measureEach(Town towns[2], const Operation *operation) {
    for (; operation->name; operation++) measure(towns, *operation);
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
    measureEach(towns, operations);
    // The game may edit a belt's parts, so each is compared in every frame until it is sealed.
    for (int i = 0; i < 2; i++) {
        for (int row = 1; row < towns[i].size / 10; row++) addBelt(&towns[i], row);
    }
    measure(towns, (Operation){"all: a recorded step beside stopped belts", advance, .repeats = 100,
                               .isOnWhole = true});
    for (int i = 0; i < 2; i++) cpSpaceEachShape(towns[i].space, sealIfPart, towns[i].world);
    measure(towns, (Operation){"a recorded step beside sealed belts", advance, .repeats = 100});
    for (int i = 0; i < 2; i++) {
        cpxWorldEachConveyor(towns[i].world, destroyBelt, NULL);
    }
    measureEach(towns, sharingOperations);
    for (int i = 0; i < 2; i++) seconds[i] = freeTown(&towns[i]);
    reportGrowth("all: free the world", seconds, true);
}
