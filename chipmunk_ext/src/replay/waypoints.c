#include "waypoints.h"

#include "../save/save.h"

#include <chipmunk_ext/world.h>

/// Whether `frame` is one of the last few multiples before `goal` of some power of two.
static bool isWorthKeeping(cpxFrame frame, cpxFrame goal) {
    enum { LEAST_GAP = 8, MULTIPLES = 4 };
    const cpxFrame largestPower = frame & -frame;
    return frame < goal && largestPower >= LEAST_GAP && goal - frame <= MULTIPLES * largestPower;
}

/// Higher for one that is of less use: those past the goal, and then those far before it.
static cpxFrame uselessness(const cpxWaypoint *waypoint, cpxFrame goal) {
    if (!waypoint->frame) return INT64_MAX;
    return waypoint->frame > goal ? waypoint->frame : goal - waypoint->frame;
}

void cpxWaypointsPass(cpxWaypoints *waypoints, cpxWorld *world, cpxFrame goal,
                      cpxAgreement agreement) {
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (!isWorthKeeping(frame, goal)) return;
    cpxWaypoint *spare = waypoints->items;
    for (int i = 1; i < CPX_MOST_WAYPOINTS; i++) {
        if (uselessness(&waypoints->items[i], goal) > uselessness(spare, goal))
            spare = &waypoints->items[i];
    }
    cpxMessage before;
    cpxSaveMessage(&before);
    spare->save.count = 0;
    spare->frame = cpxWriteSave(world, &spare->save, __func__) == CPX_OK ? frame : 0;
    spare->agreement = agreement;
    cpxRestoreMessage(&before);
}

const cpxWaypoint *cpxWaypointBefore(const cpxWaypoints *waypoints, cpxFrame after,
                                     cpxFrame frame) {
    const cpxWaypoint *latest = NULL;
    for (int i = 0; i < CPX_MOST_WAYPOINTS; i++) {
        const cpxWaypoint *waypoint = &waypoints->items[i];
        if (waypoint->frame > (latest ? latest->frame : after) && waypoint->frame <= frame)
            latest = waypoint;
    }
    return latest;
}

void cpxWaypointsFree(cpxWaypoints *waypoints) {
    for (int i = 0; i < CPX_MOST_WAYPOINTS; i++) cpxFree(waypoints->items[i].save.items);
}
