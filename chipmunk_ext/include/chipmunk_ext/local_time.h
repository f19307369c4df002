// Local time: slowing or freezing one body, all that is in a zone, or a timer.
#ifndef CHIPMUNK_EXT_LOCAL_TIME_H
#define CHIPMUNK_EXT_LOCAL_TIME_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// A scale is 0, or from 1/64 to 1. A slowed body takes the same path and weighs the same, and its
// motors, springs and sleep, and the belts under it, keep its time. It is harder to move, so no
// collision adds energy. At 0 nothing moves it, and it goes on as it was when it is freed.
//
// Chipmunk's getters show the mass that the game gave, and velocities in the world's time: at 1/4,
// a body that was doing 200 shows 50. Forces need no change. A velocity or an impulse that the game
// gives to a slowed dynamic body is in the world's time too, so multiply a jump by the body's
// scale; one given to a frozen body is what it will leave with, though zeros count only in a game
// that is compiled with redirect.h. A velocity function runs in the body's own time, with its `dt`
// and the body's velocity to match, and not at all at 0.
//
// A kinematic body obeys a velocity in its own time, so a platform's script needs no change, and
// may reverse the velocity that it reads. cpxWorldMoveBody takes one frame at any scale.
//
// All of this rewinds, is saved and counts in the hash. Each call is legal in any callback, takes
// effect from the next step, and changes nothing if it fails. A body or shape must be in the
// world's space and not part of a belt; when it leaves the space, what was set for it ends, and
// a body has the velocity of its own time again.

/// How fast time runs for `body`, apart from any zones. The default is 1.
CPX_EXPORT cpxStatus cpxWorldSetBodyTimeScale(cpxWorld *world, cpBody *body, double scale);

/// The body's own scale times those of the zones that it is in now. 1 for a body that is not in the
/// space, and on failure.
CPX_EXPORT double cpxWorldGetBodyTimeScale(const cpxWorld *world, const cpBody *body);

/// Makes a sensor a zone, which scales each body whose centre of gravity is inside it, whatever
/// their filters. It fades in from the outline to a depth of `edge`, in units of length; 0 is a
/// hard edge. Zones multiply, down to 1/64 unless one is 0, and spare the body that carries them. A
/// scale of 1 ends it.
CPX_EXPORT cpxStatus cpxWorldSetTimeZone(cpxWorld *world, cpShape *sensor, double scale,
                                         cpFloat edge);

/// The timer runs on `body`'s time, or for NULL on the world's, and keeps its progress. Its
/// duration and what remains of it are then in the body's seconds.
CPX_EXPORT cpxStatus cpxTimerSetClock(cpxWorld *world, cpxTimer timer, cpBody *body);

#ifdef __cplusplus
}
#endif

#endif
