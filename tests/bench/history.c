// What recording, seeking and keeping an hour cost.
#include "bench.h"

enum { PILE = 1000, SETTLING = 300, HOUR = 216000, ROLLBACK = 8 };

/// A pile with a history, and the stock pile whose step is the unit of every figure.
typedef struct Trial {
    Subject subject, baseline;
    uint64_t seed;
    cpxFrame first, last; ///< The frames to seek among.
    long ticks;           ///< Game memory.
} Trial;

/// Does one thing, and returns the time at which the part to be timed began.
typedef double (*Action)(Trial *trial);

static double stepOnce(Trial *trial) {
    const double start = now();
    trial->ticks++;
    step(trial->subject, 1);
    return start;
}

static double stepStock(Trial *trial) {
    const double start = now();
    step(trial->baseline, 1);
    return start;
}

static double recordOnce(Trial *trial) {
    cpxHistorySetRecording(trial->subject.history, cpFalse);
    step(trial->subject, 1);
    cpxHistorySetRecording(trial->subject.history, cpTrue);
    const double start = now();
    require(cpxHistoryRecord(trial->subject.history) == CPX_OK);
    return start;
}

static double seekOnce(Trial *trial) {
    const double frame = randomBetween(&trial->seed, (double)trial->first, (double)trial->last + 1);
    const double start = now();
    require(cpxHistorySeek(trial->subject.history, (cpxFrame)frame) == CPX_OK);
    return start;
}

static double rollBack(Trial *trial) {
    step(trial->subject, 1);
    const double start = now();
    require(cpxHistorySeek(trial->subject.history,
                           cpxWorldGetFrame(trial->subject.world) - ROLLBACK) == CPX_OK);
    step(trial->subject, ROLLBACK);
    // As a share of one step, like the rest.
    const double end = now();
    return end - (end - start) / ROLLBACK;
}

/// Prints the action's mean and worst time in stock steps, and returns the worst.
static double timeAction(const char *name, double target, Trial *trial, Action action, int count) {
    enum { TURN = 20 };
    Timing actions = {0}, steps = {0};
    for (int done = 0; done < count; done += TURN) {
        for (int i = 0; i < TURN; i++) addTime(&actions, action(trial));
        step(trial->baseline, 1);
        for (int i = 0; i < TURN / 4; i++) addTime(&steps, stepStock(trial));
    }
    const double unit = meanOf(steps);
    char note[64];
    (void)snprintf(note, sizeof note, "worst %.2f, of %.0f us", actions.worst / unit, unit * 1e6);
    report(name, meanOf(actions) / unit, target, note);
    return actions.worst / unit;
}

static Trial newTrial(size_t budget) {
    const Trial trial = {extended(newPile(PILE), budget), stock(newPile(PILE)), 1, 0, 0, 0};
    step(trial.subject, SETTLING);
    step(trial.baseline, SETTLING);
    return trial;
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

static void doNothing(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
}

static void reportRecordedStep(const char *name, double target, bool hasHandler) {
    const Subject subject = extended(newPile(PILE), BUDGET), baseline = stock(newPile(PILE));
    if (hasHandler) {
        cpSpaceAddDefaultCollisionHandler(subject.space)->postSolveFunc = doNothing;
        cpSpaceAddDefaultCollisionHandler(baseline.space)->postSolveFunc = doNothing;
    }
    fillHistory(subject, baseline);
    reportSteps(name, target, subject, baseline, 2000);
}

void benchPile(void) {
    enum { EXACT = 100 };
    reportRecordedStep("a recorded step", 0.45, false);
    reportRecordedStep("the same with a collision handler", 0, true);
    Trial trial = newTrial(BUDGET);
    cpxHistory *history = trial.subject.history;
    cpxHistorySetExactFrames(history, EXACT + 1);
    timeAction("a stock step", 0, &trial, stepStock, 1000);
    timeAction("a recorded step, one at a time", 0, &trial, stepOnce, 1000);
    timeAction("8 frames back and replayed, over 8 stock steps", 0.45, &trial, rollBack, 200);
    timeAction("cpxHistoryRecord between steps", 0, &trial, recordOnce, 200);
    step(trial.subject, EXACT);
    trial.first = cpxHistoryGetFirstExactFrame(history);
    trial.last = cpxHistoryGetLastFrame(history);
    timeAction("a seek to an exact frame", 0, &trial, seekOnce, 1000);
    require(cpxHistorySeek(history, trial.last) == CPX_OK &&
            cpxHistoryStartRewind(history, 1) == CPX_OK);
    timeAction("a rewound frame, exact", 0, &trial, stepOnce, EXACT);
    timeAction("a rewound frame, compact", 0, &trial, stepOnce, 600);
    freeSubject(trial.subject);
    freeSubject(trial.baseline);
    report("bytes a body in an exact frame", bytesPerBody(), 150, "");
}

void benchPileHour(void) {
    Trial trial = newTrial(8 * BUDGET);
    cpxHistory *history = trial.subject.history;
    // Or exact frames would fill whatever room the hour leaves.
    require(cpxHistorySetExactFrames(history, 600) == CPX_OK);
    // As in a real game, its memory changes in every step.
    require(cpxWorldAddState(trial.subject.world, &trial.ticks, sizeof trial.ticks) == CPX_OK);
    while (trial.ticks < HOUR) stepOnce(&trial);
    trial.first = cpxHistoryGetFirstFrame(history);
    trial.last = cpxHistoryGetLastFrame(history);
    report("first frame kept", (double)trial.first, 1, "");
    report("MiB for the hour", (double)cpxHistoryGetBytes(history) / (1 << 20), 0, "");
    report("the worst jump", timeAction("a jump to any frame", 0, &trial, seekOnce, 1000), 10, "");
    freeSubject(trial.subject);
    freeSubject(trial.baseline);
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
    subject.history = cpxHistoryNew(subject.world, BUDGET);
    step(subject, HOUR);
    const size_t bytes = cpxHistoryGetBytes(subject.history);
    report("contacts that begin or end a frame", 2.0 * (double)begins / HOUR, 0, "");
    report("first frame kept", (double)cpxHistoryGetFirstFrame(subject.history), 1, "");
    report("MiB, by the history's count", (double)bytes / (1 << 20), 64, "");
    const cpxFrame compact = cpxHistoryGetFirstExactFrame(subject.history) - 1;
    report("frames that are still exact", (double)(HOUR - compact), 0, "");
    report("bytes a body in a compact frame",
           (double)cpxHistoryGetBytesFor(subject.history, CPX_USE_COMPACT) / (double)compact /
               BALLS,
           0, "with its contacts");
    const size_t heapBefore = heapBytes();
    cpxHistoryFree(subject.history);
    report("MiB, by the allocator's count", (double)(heapBefore - heapBytes()) / (1 << 20), 64,
           "what freeing the history gives back");
    freeSubject(subject);
}
