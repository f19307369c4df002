// What recording a replay adds to a step, and how large an hour of it is.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for mkstemp
#include "../../demo/play/files.h"
#include "../../demo/play/panel.h"
#include "../../demo/play/player.h"
#include "bench.h"

#include <sys/stat.h>
#include <unistd.h>

enum { HOUR = 3600 * STEPS_PER_SECOND, TURN = 60 };

/// The scripted player sorts the parcels. A restless one also drags the mouse in every frame.
static void playTurn(Session *session, bool isRestless, Timing *timing) {
    const double start = now();
    for (int i = 0; i < TURN; i++) {
        const double phase = (double)cpxWorldGetFrame(session->stage.world) / 20;
        if (isRestless) pointerMove(session, cpv(300 + 100 * cos(phase), 520 + 50 * sin(phase)));
        sortParcels(session);
        require(sessionStep(session) == CPX_OK);
    }
    addTime(timing, start);
}

static void measureFactory(const char *path, bool isRestless) {
    Session *recorded = sessionNew(&factoryScene), *plain = sessionNew(&factoryScene);
    if (!recorded || !plain) abort();
    require(startRecording(recorded, path));
    if (isRestless) {
        sessionPress(recorded, KEY_GRAB);
        sessionPress(plain, KEY_GRAB);
    }
    Timing with = {0, 0, 0}, without = {0, 0, 0};
    for (int frame = 0; frame < HOUR; frame += TURN) {
        // Whichever goes second finds the processor trained on these very frames, so they swap.
        const bool isRecordedFirst = frame / TURN % 2;
        if (isRecordedFirst) playTurn(recorded, isRestless, &with);
        playTurn(plain, isRestless, &without);
        if (!isRecordedFirst) playTurn(recorded, isRestless, &with);
    }
    sessionFree(recorded);
    sessionFree(plain);
    struct stat file;
    require(stat(path, &file) == 0);
    char note[64];
    (void)snprintf(note, sizeof note, "of %.1f us", meanOf(without) / TURN * 1e6);
    report(isRestless ? "the same, dragging the mouse all the time"
                      : "factory scene, over not recording",
           with.total / without.total, 1.1, note);
    report("  MB in an hour", (double)file.st_size / 1e6, 8, "");
}

static void push(Subject subject, cpBody *body) {
    (void)subject;
    cpBodyApplyImpulseAtLocalPoint(body, cpv(1, 1), cpvzero);
}

static void rollDice(Subject subject, cpBody *body) {
    (void)body;
    cpxWorldRandom(subject.world);
}

static void measureEdits(const char *path, const char *name, void (*edit)(Subject, cpBody *)) {
    enum { STEPS = 300 };
    Subject subjects[2];
    cpBody *bodies[2];
    Timing timings[2] = {{0, 0, 0}, {0, 0, 0}};
    for (int i = 0; i < 2; i++) {
        subjects[i] = extended(newPile(1000), BUDGET);
        bodies[i] = addThing(subjects[i].space, cpv(0, 2000), 10, true);
        step(subjects[i], STEPS);
    }
    struct stat before, after;
    require(cpxReplayRecord(subjects[0].world, path) != NULL && stat(path, &before) == 0);
    for (int turn = 0; turn < 2 * STEPS / 10; turn++) {
        const int i = (turn + turn / 2) % 2;
        const double start = now();
        for (int left = 10; left > 0; left--) {
            edit(subjects[i], bodies[i]);
            step(subjects[i], 1);
        }
        addTime(&timings[i], start);
    }
    require(stat(path, &after) == 0);
    char note[64];
    (void)snprintf(note, sizeof note, "%d bytes a step",
                   (int)((after.st_size - before.st_size) / STEPS));
    report(name, timings[0].total / timings[1].total, 0, note);
    for (int i = 0; i < 2; i++) freeSubject(subjects[i]);
}

/// A pile of 100 beside as many sleeping boxes and static tiles as `count`, in the default build.
static Subject newTown(int count) {
    cpSpace *space = newPile(100);
    cpSpaceSetSleepTimeThreshold(space, 1e6);
    for (int i = 0; i < count; i++) {
        const cpVect at = cpv(5000 + 30 * (cpFloat)i, 0);
        addWall(cpSpaceGetStaticBody(space), cpvadd(at, cpv(0, -50)), cpvadd(at, cpv(20, -50)), 1);
        cpBodySleep(addThing(space, at, 10, false));
    }
    return extendedWithFlags(space, BUDGET);
}

static void measureTown(const char *path, const char *name, int count) {
    const Subject subject = newTown(count);
    require(cpxReplayRecord(subject.world, path) != NULL);
    reportSteps(name, 0, subject, newTown(count), 2000);
}

void benchReplays(void) {
    char path[] = "/tmp/cpx-bench-XXXXXX";
    require(close(mkstemp(path)) == 0);
    for (int hasHistory = 1; hasHistory >= 0; hasHistory--) {
        const size_t budget = hasHistory ? BUDGET : 0;
        const Subject subject = extended(newPile(1000), budget);
        require(cpxReplayRecord(subject.world, path) != NULL);
        reportSteps(hasHistory ? "pile of 1,000, over not recording" : "the same with no history",
                    1.1, subject, extended(newPile(1000), budget), 2000);
    }
    measureTown(path, "a pile of 100", 0);
    measureTown(path, "the same among 5,000 sleepers and 5,000 tiles", 5000);
    measureEdits(path, "the pile, with a push before every step", push);
    measureEdits(path, "the same with an edit that takes a patch", rollDice);
    measureFactory(path, false);
    measureFactory(path, true);
    (void)remove(path);
}
