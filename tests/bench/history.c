// What recording, seeking and keeping an hour cost.
#include "bench.h"

enum { PILE = 1000, SETTLING = 300, HOUR = 216000 };

static void reportTiming(const char *name, Timing timing, double stockStep, double target) {
    char note[64];
    (void)snprintf(note, sizeof note, "worst %.2f", timing.worst / stockStep);
    report(name, meanOf(timing) / stockStep, target, note);
}

static void timeStep(Timing *timing, Subject subject) {
    const double start = now();
    step(subject, 1);
    addTime(timing, start);
}

static void timeSeek(Timing *timing, Subject subject, cpxFrame frame) {
    const double start = now();
    require(cpxHistorySeek(subject.history, frame) == CPX_OK);
    addTime(timing, start);
}

/// Stock steps of a settled pile, the unit of everything here.
static Timing timeStock(Subject baseline) {
    Timing steps = {0};
    step(baseline, 5);
    for (int i = 0; i < 300; i++) timeStep(&steps, baseline);
    return steps;
}

static Timing timeRecords(Subject subject) {
    Timing records = {0};
    cpxHistorySetRecording(subject.history, cpFalse);
    for (int i = 0; i < 1000; i++) {
        step(subject, 1);
        const double start = now();
        require(cpxHistoryRecord(subject.history) == CPX_OK);
        addTime(&records, start);
    }
    cpxHistorySetRecording(subject.history, cpTrue);
    return records;
}

static double bytesPerBody(void) {
    enum { FRAMES = 200 };
    const Subject subject = extended(newPile(PILE), 8 * BUDGET);
    step(subject, SETTLING);
    const size_t before = cpxHistoryGetBytes(subject.history);
    step(subject, FRAMES);
    const size_t growth = cpxHistoryGetBytes(subject.history) - before;
    freeSubject(subject);
    return (double)growth / FRAMES / PILE;
}

void benchPile(void) {
    const Subject subject = extended(newPile(PILE), BUDGET), baseline = stock(newPile(PILE));
    step(baseline, SETTLING);
    cpxHistorySetExactFrames(subject.history, 60);
    cpxHistorySetTolerance(subject.history, 0, 0);
    step(subject, SETTLING);
    const Timing records = timeRecords(subject), stockSteps = timeStock(baseline);
    const double unit = meanOf(stockSteps);
    printf("  in stock steps of %.0f us, whose own worst was %.2f\n", unit * 1e6,
           stockSteps.worst / unit);
    reportTiming("recording a frame", records, unit, 0.12);
    cpxHistorySetTolerance(subject.history, 0.05, 0.005);
    reportTiming("recording a frame and compacting another", timeRecords(subject), unit, 0);
    Timing steps = {0}, seeks = {0}, rewinds[2] = {{0, 0, 0}, {0, 0, 0}};
    for (int i = 0; i < 1000; i++) timeStep(&steps, subject);
    reportTiming("a whole step, with both", steps, unit, 0);
    const cpxFrame last = cpxHistoryGetLastFrame(subject.history);
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++)
        timeSeek(&seeks, subject, last - (cpxFrame)randomBetween(&seed, 0, 60));
    reportTiming("a seek to an exact frame", seeks, unit, 0.2);
    require(cpxHistorySeek(subject.history, last) == CPX_OK &&
            cpxHistoryStartRewind(subject.history, 1) == CPX_OK);
    for (int i = 1; i < 660; i++) timeStep(&rewinds[i >= 60], subject);
    reportTiming("a rewound frame, exact", rewinds[0], unit, 0);
    reportTiming("a rewound frame, compact", rewinds[1], unit, 0);
    freeSubject(subject);
    freeSubject(baseline);
    report("bytes a body in an exact frame", bytesPerBody(), 300, "");
}

void benchPileHour(void) {
    const Subject subject = extended(newPile(PILE), 8 * BUDGET), baseline = stock(newPile(PILE));
    // As in a real game, its memory changes in every step.
    long ticks = 0;
    require(cpxWorldAddState(subject.world, &ticks, sizeof ticks) == CPX_OK);
    Timing steps = {0}, jumps = {0};
    for (; ticks < HOUR; ticks++) timeStep(&steps, subject);
    require(cpxHistoryGetFirstFrame(subject.history) == 1);
    step(baseline, SETTLING);
    const double unit = meanOf(timeStock(baseline));
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++)
        timeSeek(&jumps, subject, (cpxFrame)randomBetween(&seed, 1, HOUR));
    reportTiming("a step, over the whole hour", steps, unit, 0);
    reportTiming("a jump to any frame", jumps, unit, 0);
    report("the worst jump", jumps.worst / unit, 10, "");
    report("MiB for the hour", (double)cpxHistoryGetBytes(subject.history) / (1 << 20), 0, "");
    freeSubject(subject);
    freeSubject(baseline);
}

static cpBool countBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer count) {
    (void)arbiter, (void)space;
    ++*(long *)count;
    return cpTrue;
}

void benchDrumHour(void) {
    enum { BALLS = 100 };
    Subject subject = extended(newDrum(BALLS), 0);
    long begins = 0;
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(subject.space);
    handler->beginFunc = countBegin;
    handler->userData = &begins;
    const size_t heapBefore = heapBytes();
    subject.history = cpxHistoryNew(subject.world, BUDGET);
    step(subject, HOUR / 2);
    const size_t halfway = cpxHistoryGetBytes(subject.history);
    step(subject, HOUR / 2);
    const size_t bytes = cpxHistoryGetBytes(subject.history);
    report("contacts that begin or end a frame", 2.0 * (double)begins / HOUR, 0, "");
    report("first frame kept", (double)cpxHistoryGetFirstFrame(subject.history), 1, "");
    report("MiB, by the history's count", (double)bytes / (1 << 20), 64, "");
    report("MiB, by the allocator's", (double)(heapBytes() - heapBefore) / (1 << 20), 64,
           "with Chipmunk's contact buffers");
    report("bytes a body in a compact frame", (double)(bytes - halfway) / (HOUR / 2.0) / BALLS, 0,
           "with its contacts");
    freeSubject(subject);
}
