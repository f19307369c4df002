// What the hand and the drawing take for granted in every scene, checked after a load.
#ifndef DEMO_FITNESS_H
#define DEMO_FITNESS_H

#include "../scenes/audit.h"

/// Call it once the looks have been archived. `hand` may be NULL, if that is a fault already.
void auditFitness(Audit *audit, cpBody *hand);

#endif
