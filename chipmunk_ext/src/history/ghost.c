// Starting a ghost: copying a body's past from the history into a trail for it to follow.
#include "../world/trails.h"
#include "history.h"

#include <inttypes.h>

static cpxStatus check(cpxWorld *world, cpBody *ghost, cpxFrame first, cpxFrame last,
                       const char *caller) {
    if (cpxRefuseInCallback(world, caller) || cpxRefuseInSession(world, caller))
        return CPX_ERROR_STATE;
    if (cpBodyGetType(ghost) != CP_BODY_TYPE_KINEMATIC)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the ghost is not kinematic; make it with cpBodyNewKinematic");
    if (first >= 0 && last >= first && last - first <= CPX_LONGEST_TRAIL) return CPX_OK;
    return cpxFail(last < first ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, caller,
                   "the frames are %" PRId64 " to %" PRId64 "; pass kept ones, the earlier first, "
                   "at most %d apart",
                   first, last, CPX_LONGEST_TRAIL);
}

cpxStatus cpxHistoryStartGhost(cpxHistory *history, cpBody *ghost, const cpBody *body,
                               cpxFrame first, cpxFrame last) {
    if (CPX_REFUSE_NULL(history) || CPX_REFUSE_NULL(ghost) || CPX_REFUSE_NULL(body))
        return CPX_ERROR_ARGUMENT;
    cpxWorld *world = history->world;
    uint64_t id = 0;
    cpxPose start, pose;
    cpxStatus status = check(world, ghost, first, last, __func__);
    if (status == CPX_OK) status = cpxCheckTrailBody(world, ghost, &id, __func__);
    if (status == CPX_OK) status = cpxReadPastPose(history, body, last, &pose, __func__);
    if (status == CPX_OK) status = cpxReadPastPose(history, body, first, &start, __func__);
    if (status != CPX_OK) return status;

    cpxTrail *trail = cpxTrailNew(world->trails, id, CPX_TRAIL_OF_GHOST, CPX_LONGEST_TRAIL);
    if (!trail) return cpxFailMemory(__func__);
    for (cpxFrame frame = first + 1; frame <= last; frame++) {
        status = cpxReadPastPose(history, body, frame, &pose, __func__);
        if (status != CPX_OK) return status;
        if (!cpxTrailPush(trail, pose)) return cpxFailMemory(__func__);
    }
    cpxTrailEnter(trail);
    cpxSetAngle(ghost, start.angle);
    cpxSetPosition(ghost, start.position);
    cpBodySetVelocity(ghost, cpvzero);
    cpBodySetAngularVelocity(ghost, 0);
    cpSpaceReindexShapesForBody(world->space, ghost);
    return CPX_OK;
}
