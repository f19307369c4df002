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

static cpSpace *newScene(int index) {
    srand(1);
    return bench_list[index].initFunc();
}

void benchExamples(void) {
    enum { STEPS = 1000 };
    double logSum = 0;
    for (int i = 0; i < bench_count; i++) {
        const char *name = strrchr(bench_list[i].name, ' ') + 1;

        logSum +=
            log(reportSteps(name, 1.6, extended(newScene(i), BUDGET), stock(newScene(i)), STEPS));
    }

    report("geometric mean, recording over stock", exp(logSum / bench_count), 1.08, "");
}

#else

void benchExamples(void) {
    printf("  skipped: libchipmunk-dev's examples are not installed\n");
}

#endif
