// Time as a game mechanic: winding it both ways, and things that a rewind cannot touch.
#ifndef CHIPMUNK_EXT_TIME_CONTROL_H
#define CHIPMUNK_EXT_TIME_CONTROL_H

#include "objects.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/// cpxHistoryStartRewind with a direction: `speed` frames for each step's time, back if it is below
/// 0 and forward through the kept frames if above. 0 holds. It waits at either end until
/// cpxHistoryStopRewind, after which play goes on from where it is. Call it again to change the
/// speed. Legal in a step; CPX_ERROR_STATE in a session.
CPX_EXPORT cpxStatus cpxHistoryStartWinding(cpxHistory *history, double speed);

#ifdef __cplusplus
}
#endif

#endif
