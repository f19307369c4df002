// Chipmunk's own 17 benchmark scenes, compiled from where its package puts them.
#include "bench.h"

#ifdef HAVE_EXAMPLES
#include <ChipmunkDemo.h>
#include <string.h>

extern ChipmunkDemo bench_list[];
extern int bench_count;

// The scenes name these two, but only their set-up functions are called here.
void ChipmunkDemoDefaultDrawImpl(cpSpace *space) {
    (void)space;
}

void ChipmunkDemoFreeSpaceChildren(cpSpace *space) {
    (void)space;
}

static cpBool accept(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
    return cpTrue;
}

static cpSpace *newScene(int index) {
    srand(1);
    cpSpace *space = bench_list[index].initFunc();
    // Its own callback aborts when two balls meet, as in a long run they do, in stock Chipmunk too.
    if (strstr(bench_list[index].name, "NoCollide"))
        cpSpaceAddCollisionHandler(space, 2, 2)->beginFunc = accept;
    return space;
}

static void reportScenes(const char *title, double target, bool isFull, bool hasFlags) {
    enum { STEPS = 1000 };
    double logSum = 0, worst = 0;
    for (int i = 0; i < bench_count; i++) {
        const Subject subject = (hasFlags ? extendedWithFlags : extended)(newScene(i), BUDGET);
        const Subject baseline = stock(newScene(i));
        if (isFull) fillHistory(subject, baseline);
        const char *name = target > 0 ? strrchr(bench_list[i].name, ' ') + 1 : NULL;
        const double ratio = reportSteps(name, 0, subject, baseline, STEPS);
        logSum += log(ratio);
        worst = fmax(worst, ratio);
    }
    report(title, exp(logSum / bench_count), target, "");
    report("  the worst of them", worst, target > 0 ? 1.5 : 0, "");
}

void benchExamples(void) {
    reportScenes("geometric mean, the history full", 0.55, true, true);
    reportScenes("the same without the library's flags", 0, true, false);
    reportScenes("with them, and the history growing from nothing", 0, false, true);
}

#else

void benchExamples(void) {
    printf("  skipped: libchipmunk-dev's examples are not installed\n");
}

#endif
