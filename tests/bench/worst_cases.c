// Growth in scenes that the town of growth.c lacks, each made to be hard on one operation.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for mkstemp
#include "town.h"

#include <unistd.h>

/// Builds a scene of that size and returns the seconds that one operation on it takes.
typedef double (*Trial)(int size);

static void ignoreEvent(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                        size_t size, void *data) {
    (void)world, (void)phase, (void)frame, (void)event, (void)size, (void)data;
}

/// Only the first depends on the player.
static void emitEvents(cpxWorld *world, void *count) {
    uint8_t keys = 0;
    cpxWorldGetInput(world, 0, &keys, sizeof keys);
    for (int i = 0; i < *(const int *)count; i++) {
        const int event[2] = {i, i ? 0 : keys};
        DO(cpxWorldEmitEvent(world, event, sizeof event));
    }
}

static double rollBackEvents(int count) {
    enum { FRAMES = 8 };
    const Subject subject = extended(newSpace(0), BUDGET);
    DO(cpxWorldSetEventFunc(subject.world, ignoreEvent, NULL));
    DO(cpxWorldSetPreStepFunc(subject.world, emitEvents, &count));
    cpxSession *session = cpxSessionNew(subject.world, 1, 1, FRAMES);
    require(session);
    step(subject, FRAMES);
    DO(cpxSessionAddInput(session, 0, 1, &(uint8_t){1}));
    const double start = now();
    DO(cpxWorldAdvance(subject.world, 0));
    const double seconds = now() - start;
    freeSubject(subject);
    return seconds;
}

enum { SPACING = 20 };

static Subject newSleepingRow(int count) {
    const Subject subject = extended(newSpace(900), 0);
    cpSpaceSetSleepTimeThreshold(subject.space, 0.1);
    require(
        cpxWorldAddShape(subject.world, cpSegmentShapeNew(cpSpaceGetStaticBody(subject.space),
                                                          cpvzero, cpv(SPACING * count, 0), 0)));
    for (int i = 0; i < count; i++) {
        cpBody *ball = cpxWorldAddBody(subject.world, cpBodyNew(1, 50));
        require(ball);
        cpBodySetPosition(ball, cpv(SPACING * i, 4.95));
        require(cpxWorldAddShape(subject.world, cpCircleShapeNew(ball, 5, cpvzero)));
    }
    step(subject, 20);
    return subject;
}

static double freeRow(int count) {
    const Subject subject = newSleepingRow(count);
    const double start = now();
    cpxWorldFree(subject.world);
    const double seconds = now() - start;
    cpSpaceFree(subject.space);
    return seconds;
}

static double queryRow(int count) {
    enum { QUERIES = 5000 };
    const Subject subject = newSleepingRow(count);
    const double start = now();
    for (int i = 0; i < QUERIES; i++) {
        const cpVect place = {SPACING * (i * 37 % count), 8};
        require(cpSpacePointQueryNearest(subject.space, place, 1, CP_SHAPE_FILTER_ALL, NULL));
    }
    const double seconds = now() - start;
    freeSubject(subject);
    return seconds / QUERIES;
}

static void *allocateLarge(cpxHeap *heap, uint64_t *seed) {
    void *block = cpxHeapAlloc(heap, (size_t)randomBetween(seed, 520, 2000));
    require(block);
    return block;
}

static double churnHeap(int count) {
    enum { UNTIMED = 20000, TIMED = 10000 };
    uint64_t seed = 1;
    cpxHeap *heap = cpxHeapNew();
    void **blocks = calloc((size_t)count, sizeof *blocks);
    require(heap && blocks);
    for (int i = 0; i < count; i++) blocks[i] = allocateLarge(heap, &seed);
    double start = 0;
    for (int turn = 0; turn < UNTIMED + TIMED; turn++) {
        if (turn == UNTIMED) start = now();
        void **block = &blocks[(size_t)randomBetween(&seed, 0, count)];
        cpxHeapDealloc(heap, *block);
        *block = allocateLarge(heap, &seed);
    }
    const double seconds = now() - start;
    cpxHeapFree(heap);
    free(blocks);
    return seconds / TIMED;
}

/// Each has a crate on it, and begins `spacing` from the one before.
static double stepFloors(int count, cpVect spacing) {
    enum { STEPS = 30 };
    const Subject subject = extended(newSpace(0), BUDGET);
    for (int i = 0; i < count; i++) {
        const cpVect a = cpvmult(spacing, i), line[] = {a, {a.x + 200, a.y}};
        cpxConveyor *floor = cpxConveyorNewFloor(subject.world, 2, line, 40, 900);
        require(floor);
        DO(cpxConveyorSetSpeed(floor, 100));
        addThing(subject.space, cpv(a.x + 170, a.y), 30, false);
    }
    step(subject, 5);
    const double start = now();
    step(subject, STEPS);
    const double seconds = now() - start;
    freeSubject(subject);
    return seconds / STEPS;
}

static double stepFloorsAbreast(int count) {
    return stepFloors(count, cpv(0, 100));
}

static double stepFloorsInLine(int count) {
    return stepFloors(count, cpv(200, 0));
}

/// The mean over the last 150 frames, so that work done for many frames at once is shared out.
static double stepBackThroughReplay(int frames) {
    enum { BACK = 150 };
    char path[] = "/tmp/cpx-bench-XXXXXX";
    require(close(mkstemp(path)) == 0);
    const Subject subject = extended(newDrum(20), BUDGET);
    cpxReplay *replay = cpxReplayRecord(subject.world, path);
    require(replay);
    step(subject, frames);
    DO(cpxReplayClose(replay));
    replay = cpxReplayPlay(subject.world, path);
    require(replay);
    const cpxFrame last = cpxReplayGetLastFrame(replay) - 1;
    DO(cpxReplaySeek(replay, last));
    const double start = now();
    for (cpxFrame back = 1; back <= BACK; back++) DO(cpxReplaySeek(replay, last - back));
    const double seconds = now() - start;
    freeSubject(subject);
    require(remove(path) == 0);
    return seconds / BACK;
}

void benchWorstCases(void) {
    static const struct {
        const char *name;
        Trial trial;
        int usualSize;
        bool isOnWhole;
    } cases[] = {
        {"all: a rollback in which 1 of 300 events changed", rollBackEvents, 300, true},
        {"all: free 1,500 sleepers on one long segment", freeRow, 1500, true},
        {"a point query among them", queryRow, 1500, false},
        {"free and allocate 1 of 6,000 large heap blocks", churnHeap, 6000, false},
        {"all: a recorded step of 400 loaded floors, abreast", stepFloorsAbreast, 400, true},
        {"all: the same, end to end", stepFloorsInLine, 400, true},
        {"step back a frame in a replay of 180 frames", stepBackThroughReplay, 180, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double seconds[2] = {INFINITY, INFINITY};
        for (int round = 0; round < 2 * ROUNDS; round++) {
            const int size = cases[i].usualSize * (round % 2 ? TIMES : 1);
            seconds[round % 2] = fmin(seconds[round % 2], cases[i].trial(size));
        }
        reportGrowth(cases[i].name, seconds, cases[i].isOnWhole);
    }
}
