// What local time costs a pile, as a step over that of the same pile with none.
#include "bench.h"

enum { BODIES = 1000, SETTLING = 300, STEPS = 1500 };

typedef enum Use { NEVER_USED, ENDED, EMPTY_ZONE, HALF_IN_ZONE } Use;

/// Each has the sensor, so that only local time differs.
static Subject newSubject(Use use, size_t budget) {
    cpSpace *space = newPile(BODIES);
    const cpBB box = use == EMPTY_ZONE ? cpBBNew(5000, 0, 6000, 99) : cpBBNew(0, -99, 2000, 3000);
    cpShape *zone = cpSpaceAddShape(space, cpBoxShapeNew2(cpSpaceGetStaticBody(space), box, 0));
    cpShapeSetSensor(zone, cpTrue);
    cpShapeSetFilter(zone, CP_SHAPE_FILTER_NONE);
    const Subject subject = extended(space, budget);
    step(subject, SETTLING);
    if (use != NEVER_USED) require(cpxWorldSetTimeZone(subject.world, zone, 0.25, 20) == CPX_OK);
    step(subject, 1);
    if (use == ENDED) require(cpxWorldSetTimeZone(subject.world, zone, 1, 0) == CPX_OK);
    step(subject, budget ? FILLING : SETTLING);
    return subject;
}

static void reportUse(const char *name, double target, Use use, size_t budget) {
    reportSteps(name, target, newSubject(use, budget), newSubject(NEVER_USED, budget), STEPS);
}

/// Sensors all over the pile, so small that only the search for a body's zones costs anything.
static Subject newSpeckled(double scale) {
    const Subject subject = newSubject(NEVER_USED, 0);
    cpBody *ground = cpSpaceGetStaticBody(subject.space);
    for (int row = 0; row < 10; row++) {
        for (int column = -20; column < 20; column++) {
            const cpVect centre = cpv((cpFloat)(37 * column), (cpFloat)(30 * row));
            cpShape *zone = cpSpaceAddShape(subject.space, cpCircleShapeNew(ground, 0.5, centre));
            cpShapeSetSensor(zone, cpTrue);
            cpShapeSetFilter(zone, CP_SHAPE_FILTER_NONE);
            require(cpxWorldSetTimeZone(subject.world, zone, scale, 0) == CPX_OK);
        }
    }
    return subject;
}

void benchLocalTime(void) {
    reportUse("no zone any longer", 1.02, ENDED, 0);
    reportUse("a zone with nothing in it", 0, EMPTY_ZONE, 0);
    reportSteps("400 small zones", 0, newSpeckled(0.25), newSpeckled(1), STEPS);
    reportUse("half of the bodies in a zone", 1.2, HALF_IN_ZONE, 0);
    reportUse("the same, both recorded", 1.2, HALF_IN_ZONE, BUDGET);
}
