// The calls that differ for a game built with the library's flags, which put this header
// first in each of its files.
#include <chipmunk_ext/redirect.h>

#include "bench.h"

Subject extendedWithFlags(cpSpace *space, size_t budget) {
    cpxWorld *world = cpxWorldNew(space, DT);
    const Subject subject = {space, world, cpxHistoryNew(world, budget)};
    require(subject.history != NULL);
    return subject;
}

void setVelocityRedirected(cpBody *body, cpVect velocity) {
    cpBodySetVelocity(body, velocity);
}
