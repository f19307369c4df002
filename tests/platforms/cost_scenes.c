// Chipmunk's benchmark scenes, which have no joints, and one of joints alone.
#include "cost.h"

#include "../bench/bench.h"

#include <ChipmunkDemo.h>
#include <string.h>

extern ChipmunkDemo bench_list[];

// The scenes name these two, but only their set-up functions are called here.
void ChipmunkDemoDefaultDrawImpl(cpSpace *space) {
    (void)space;
}

void ChipmunkDemoFreeSpaceChildren(cpSpace *space) {
    (void)space;
}

static Subject subject;

/// Every joint raises a number to a power in every step.
static void addChains(void) {
    enum { LINKS = 1000, LINKS_A_CHAIN = 10 };
    cpSpace *space = subject.space;
    cpSpaceSetGravity(space, cpv(0, -900));
    cpBody *last = NULL;
    for (int i = 0; i < LINKS; i++) {
        cpBody *link = cpSpaceAddBody(space, cpBodyNew(1, 30));
        cpBodySetPosition(link, cpv(20 * i + 10, 0));
        if (i % LINKS_A_CHAIN == 0) last = cpSpaceGetStaticBody(space);
        require(cpxWorldAddConstraint(subject.world, cpPivotJointNew(last, link, cpv(20 * i, 0))) !=
                NULL);
        last = link;
    }
}

static const char *startScene(int scene) {
    if (subject.space) freeSubject(subject);
    srand(1);
    if (scene == EXAMPLES) {
        subject = extended(cpSpaceNew(), BUDGET);
        addChains();
        return "1,000 joints";
    }
    subject = extended(bench_list[scene].initFunc(), BUDGET);
    return strrchr(bench_list[scene].name, ' ') + 1;
}

static double timeSteps(int steps) {
    const double start = now();
    step(subject, steps);
    return now() - start;
}

const Scenes scenes = {startScene, timeSteps};
