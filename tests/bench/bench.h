// Benchmarks. Each figure is a ratio of two timings taken turn about in one run.
#ifndef BENCH_H
#define BENCH_H

#include <chipmunk_ext/chipmunk_ext.h>
#include <stdbool.h>
#include <stdio.h>

#define DT (1.0 / 60)
#define BUDGET ((size_t)64 << 20)

/// After this many steps a pile of 1,000 is at rest and its history is full.
enum { FILLING = 650 };

// measure.c

/// Seconds of this thread's processor time, which other programs do not add to.
double now(void);

/// The heap in use, as the allocator counts it; 0 if it cannot say.
size_t heapBytes(void);

/// Ends the run if a call of the library failed.
void require(bool succeeded);

typedef struct Timing {
    double total, worst;
    long count;
} Timing;

void addTime(Timing *timing, double start);
double meanOf(Timing timing);

/// A space stepped by stock Chipmunk, or through its world if it has one.
typedef struct Subject {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
} Subject;

Subject stock(cpSpace *space);

/// With a budget of 0, it does not record.
Subject extended(cpSpace *space, size_t budget);
void step(Subject subject, int count);

/// Whether each new frame takes the pages of one that is compacted. Until then it takes new memory,
/// and what is measured is mostly how fast the system finds that.
bool isHistoryFull(Subject subject);

/// Steps both alike, at least FILLING times and until the subject's history is full.
void fillHistory(Subject subject, Subject baseline);
void freeSubject(Subject subject);

/// Steps both `steps` times, in short turns, and frees them. Prints and returns the time of
/// `subject` over that of `baseline`. A target of 0 is none, and with no name it prints nothing.
double reportSteps(const char *name, double target, Subject subject, Subject baseline, int steps);
void report(const char *name, double value, double target, const char *note);

// scenes.c: each builds the same space every time.
cpSpace *newSpace(cpFloat gravity);
cpShape *addWall(cpBody *body, cpVect a, cpVect b, cpFloat radius);
cpBody *addThing(cpSpace *space, cpVect position, cpFloat size, bool isBall);

/// Boxes and balls dropped into a bin whose floor is centred on `origin`.
void addPile(cpSpace *space, cpVect origin, int count);
cpSpace *newPile(int count);
cpSpace *newDrum(int count);
double randomBetween(uint64_t *state, double low, double high);

// redirected.c
Subject extendedWithFlags(cpSpace *space, size_t budget);
void setVelocityRedirected(cpBody *body, cpVect velocity);

void benchExamples(void);
void benchGames(void);
void benchPile(void);
void benchPileHour(void);
void benchDrumHour(void);
void benchCrowd(void);
void benchSleepers(void);
void benchTimers(void);
void benchBelts(void);
void benchLayouts(void);
void benchReplays(void);
void benchSession(void);
void benchTiles(void);
void benchFloors(void);
void benchHeap(void);
void benchGrowth(void);
void benchWorstCases(void);
void benchSaves(void);
void benchLocalTime(void);

#endif
