// A body's numbers can blow up, and the step goes on. But a debug build of Chipmunk aborts in any
// setter that meets them, so the library asks first.
#ifndef CPX_SANITY_H
#define CPX_SANITY_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

static inline bool cpxIsFinite(cpVect vector) {
    return isfinite(vector.x) && isfinite(vector.y);
}

static inline bool cpxBodyIsSane(const cpBody *body) {
    return cpxIsFinite(cpBodyGetPosition(body)) && cpxIsFinite(cpBodyGetVelocity(body)) &&
           isfinite(cpBodyGetAngle(body)) && isfinite(cpBodyGetAngularVelocity(body));
}

#endif
