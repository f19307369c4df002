#include "internal.h"

static cpxStride *strideOf(const cpxTracker *tracker, const cpxTracked *tracked) {
    if (tracked->as.body.stride >= tracker->strides.count) return NULL;
    cpxStride *stride = &tracker->strides.items[tracked->as.body.stride];
    return stride->body == tracked->entry.object ? stride : NULL;
}

void cpxNoteStrides(cpxTracker *tracker, cpFloat dt) {
    const cpxRoster *awake = &tracker->rosters[CPX_LIST_AWAKE];
    cpxStrides *strides = &tracker->strides;
    const bool isFirst = strides->count == 0;
    if (!CPX_RESERVE(*strides, strides->count + awake->objects.count)) return;
    for (size_t i = 0; i < awake->objects.count; i++) {
        const cpBody *body = awake->objects.items[i];
        cpxTracked *tracked = awake->records.items[i];
        const cpVect move = cpvmult(cpvadd(body->v, body->v_bias), dt);
        const cpFloat turn = (body->w + body->w_bias) * dt;
        cpxStride *stride = isFirst ? NULL : strideOf(tracker, tracked);
        if (stride) {
            stride->move = cpvadd(stride->move, move);
            stride->turn += turn;
            stride->seconds += dt;
        } else {
            tracked->as.body.stride = (uint32_t)strides->count;
            CPX_APPEND(*strides, (cpxStride){body, body->p, move, body->a, turn, dt});
        }
    }
}

void cpxForgetStrides(cpxTracker *tracker) {
    tracker->strides.count = 0;
}

void cpxFreeStrides(cpxStrides *strides) {
    cpxFree(strides->items);
}

/// Bodies turn about their centre of gravity, so that is the point to move in a straight line.
static cpxPose poseAbout(const cpBody *body, cpVect centre, cpFloat angle) {
    if (cpveql(body->cog, cpvzero)) return (cpxPose){centre, angle};
    return (cpxPose){cpvsub(centre, cpvrotate(body->cog, cpvforangle(angle))), angle};
}

cpxPose cpxPoseBefore(const cpxTracker *tracker, const cpBody *body, cpFloat share) {
    const cpxTracked *tracked = cpxTrackerFind(tracker, body);
    const cpxStride *stride = tracked && share != 0 ? strideOf(tracker, tracked) : NULL;
    if (!stride) return cpxPoseOf(body);
    // A move far from the one that its velocity promised was a teleport.
    const cpVect move = cpvsub(body->p, stride->position);
    const cpFloat turn = body->a - stride->angle;
    const bool slid = cpvdistsq(move, stride->move) <= cpvlengthsq(stride->move);
    const bool turned = cpfabs(turn - stride->turn) <= cpfabs(stride->turn);
    // A belt's segments wrap round, and a belt that changes places its parts ahead of the step.
    if (tracked->isPart && (!slid || cpveql(move, cpvzero)))
        return cpxPoseAfter(body, -share * stride->seconds);
    return poseAbout(body, slid ? cpvsub(body->p, cpvmult(move, share)) : body->p,
                     turned ? body->a - turn * share : body->a);
}

cpxPose cpxPoseAfter(const cpBody *body, cpFloat seconds) {
    if (!body->space || cpxIsResting(body)) return cpxPoseOf(body);
    const cpVect centre = cpvadd(body->p, cpvmult(cpvadd(body->v, body->v_bias), seconds));
    return poseAbout(body, centre, body->a + (body->w + body->w_bias) * seconds);
}
