// Saves that a seek takes on its way, so that the next seek need not start from the file's, which
// may be half a minute back. They are close together near the seek's goal and twice as far apart at
// twice the distance, so going back a frame at a time takes few steps for each, in few saves.
#ifndef CPX_WAYPOINTS_H
#define CPX_WAYPOINTS_H

#include "../format/wire.h"

#include <chipmunk_ext/types.h>

enum { CPX_MOST_WAYPOINTS = 16 };

/// How a playback compares with its recording.
typedef struct cpxAgreement {
    cpxFrame matchedAt; ///< The last frame that is known to be as it was recorded.
    cpxFrame partedBy;  ///< The first since then that is known not to be, or 0.
} cpxAgreement;

typedef struct cpxWaypoint {
    cpxFrame frame; ///< 0 if it is not in use.
    cpxBytes save;
    cpxAgreement agreement;
} cpxWaypoint;

/// All zeros is none.
typedef struct cpxWaypoints {
    cpxWaypoint items[CPX_MOST_WAYPOINTS];
} cpxWaypoints;

/// Saves the world if its frame is one to keep on the way to `goal`. A save that fails is left out.
void cpxWaypointsPass(cpxWaypoints *waypoints, cpxWorld *world, cpxFrame goal,
                      cpxAgreement agreement);

/// The latest that is later than `after` and no later than `frame`, or NULL.
const cpxWaypoint *cpxWaypointBefore(const cpxWaypoints *waypoints, cpxFrame after, cpxFrame frame);

void cpxWaypointsFree(cpxWaypoints *waypoints);

#endif
