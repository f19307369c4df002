#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for clock_gettime
#include "bench.h"

#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

size_t heapBytes(void) {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    const struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
#else
    return 0;
#endif
}

void require(bool succeeded) {
    if (succeeded) return;
    printf("%s\n", cpxGetError());
    exit(EXIT_FAILURE);
}

void addTime(Timing *timing, double start) {
    const double seconds = now() - start;
    timing->total += seconds;
    timing->worst = fmax(timing->worst, seconds);
    timing->count++;
}

double meanOf(Timing timing) {
    return timing.total / (double)timing.count;
}

Subject stock(cpSpace *space) {
    return (Subject){space, NULL, NULL};
}

Subject extended(cpSpace *space, size_t budget) {
    Subject subject = {space, cpxWorldNew(space, DT), NULL};
    if (budget) subject.history = cpxHistoryNew(subject.world, budget);
    require(subject.world && (subject.history || !budget));
    return subject;
}

void step(Subject subject, int count) {
    for (int i = 0; i < count; i++) {
        if (subject.world) require(cpxWorldAdvance(subject.world, DT) == CPX_OK);
        if (!subject.world) cpSpaceStep(subject.space, DT);
    }
}

bool isHistoryFull(Subject subject) {
    return cpxHistoryGetFirstExactFrame(subject.history) > cpxHistoryGetFirstFrame(subject.history);
}

void fillHistory(Subject subject, Subject baseline) {
    int count = 0;
    for (; count < FILLING || !isHistoryFull(subject); count++) step(subject, 1);
    step(baseline, count);
}

typedef struct Leftovers {
    void **items;
    size_t count, capacity;
} Leftovers;

static void keep(Leftovers *leftovers, void *item) {
    if (leftovers->count == leftovers->capacity) {
        leftovers->capacity = 2 * leftovers->capacity + 64;
        void **items = realloc(leftovers->items, leftovers->capacity * sizeof *items);
        require(items != NULL);
        leftovers->items = items;
    }
    leftovers->items[leftovers->count++] = item;
}

static void keepBody(cpBody *body, void *leftovers) {
    keep(leftovers, body);
}

static void keepShape(cpShape *shape, void *leftovers) {
    keep(leftovers, shape);
}

static void keepJoint(cpConstraint *joint, void *leftovers) {
    keep(leftovers, joint);
}

void freeSubject(Subject subject) {
    cpxWorldFree(subject.world);
    Leftovers bodies = {0}, shapes = {0}, joints = {0};
    cpSpaceEachConstraint(subject.space, keepJoint, &joints);
    cpSpaceEachBody(subject.space, keepBody, &bodies);
    cpSpaceEachShape(subject.space, keepShape, &shapes);
    cpSpaceFree(subject.space);
    for (size_t i = 0; i < joints.count; i++) cpConstraintFree(joints.items[i]);
    for (size_t i = 0; i < shapes.count; i++) cpShapeFree(shapes.items[i]);
    for (size_t i = 0; i < bodies.count; i++) cpBodyFree(bodies.items[i]);
    free(joints.items);
    free(shapes.items);
    free(bodies.items);
}

/// Steps both in short turns. `baselineStep` becomes the mean seconds of one of the baseline's
/// steps.
static double compareSteps(Subject subject, Subject baseline, int steps, double *baselineStep) {
    enum { TURN = 50 };
    Timing timings[2] = {{0, 0, 0}, {0, 0, 0}};
    for (int turn = 0; turn < 2 * (steps / TURN); turn++) {
        const double start = now();
        step(turn % 2 ? subject : baseline, TURN);
        addTime(&timings[turn % 2], start);
    }
    *baselineStep = meanOf(timings[0]) / TURN;
    return timings[1].total / timings[0].total;
}

void report(const char *name, double value, double target, const char *note) {
    printf("  %-50s %9.3f ", name, value);
    if (target > 0) printf("%8g %-6s", target, value <= target ? "" : "MISSED");
    printf("%*s %s\n", target > 0 ? 0 : 15, "", note);
    (void)fflush(stdout);
}

double reportSteps(const char *name, double target, Subject subject, Subject baseline, int steps) {
    double seconds = 0;
    const double ratio = compareSteps(subject, baseline, steps, &seconds);
    char note[64];
    (void)snprintf(note, sizeof note, "of %.1f us", seconds * 1e6);
    if (name) report(name, ratio, target, note);
    freeSubject(subject);
    freeSubject(baseline);
    return ratio;
}
