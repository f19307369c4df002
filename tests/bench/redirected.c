// The calls of games.c that differ for a game built with the library's flags, which put this header
// first in each of its files.
#include <chipmunk_ext/redirect.h>

#include "bench.h"

cpxWorld *newRedirectedWorld(cpSpace *space) {
    return cpxWorldNew(space, DT);
}

void setVelocityRedirected(cpBody *body, cpVect velocity) {
    cpBodySetVelocity(body, velocity);
}
