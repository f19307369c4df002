// Poses: reading them, setting them without waking anything, and drawing between frames.
#include "cache.h"

cpxPose cpxPoseOf(const cpBody *body) {
    return (cpxPose){{body->transform.tx, body->transform.ty}, body->a};
}

void cpxSetPose(cpBody *body, cpxPose pose) {
    const cpVect rotation = cpvforangle(pose.angle);
    body->a = pose.angle;
    body->p = cpvadd(pose.position, cpvrotate(body->cog, rotation));
    body->transform = cpTransformNew(rotation.x, rotation.y, -rotation.y, rotation.x,
                                     pose.position.x, pose.position.y);
}

/// Bodies turn about their centre of gravity, so that is the point to move in a straight line.
static cpxPose poseAbout(const cpBody *body, cpVect centre, cpFloat angle) {
    if (cpveql(body->cog, cpvzero)) return (cpxPose){centre, angle};
    return (cpxPose){cpvsub(centre, cpvrotate(body->cog, cpvforangle(angle))), angle};
}

static const cpxStride *strideOf(const cpxEngine *engine, const cpxTracked *tracked) {
    if (tracked->as.body.stride >= engine->strides.count) return NULL;
    const cpxStride *stride = &engine->strides.items[tracked->as.body.stride];
    return stride->body == tracked->entry.object ? stride : NULL;
}

cpxPose cpxEnginePoseBefore(const cpxEngine *engine, const cpBody *body, cpFloat share) {
    const cpxTracked *tracked = cpxEngineFind(engine, body);
    const cpxStride *stride = tracked && share != 0 ? strideOf(engine, tracked) : NULL;
    if (!stride) return cpxPoseOf(body);
    // A move far from the one that its velocity promised was a teleport.
    const cpVect move = cpvsub(body->p, stride->position);
    const cpFloat turn = body->a - stride->angle;
    const bool slid = cpvdistsq(move, stride->move) <= cpvlengthsq(stride->move);
    const bool turned = cpfabs(turn - stride->turn) <= cpfabs(stride->turn);
    // A belt's segments wrap round, and a belt that changes places its parts ahead of the step.
    if (tracked->isPart && (!slid || cpveql(move, cpvzero)))
        return cpxEnginePoseAfter(body, -share * engine->dt);
    return poseAbout(body, slid ? cpvsub(body->p, cpvmult(move, share)) : body->p,
                     turned ? body->a - turn * share : body->a);
}

cpxPose cpxEnginePoseAfter(const cpBody *body, cpFloat seconds) {
    if (!body->space || cpxIsResting(body)) return cpxPoseOf(body);
    const cpVect centre = cpvadd(body->p, cpvmult(cpvadd(body->v, body->v_bias), seconds));
    return poseAbout(body, centre, body->a + (body->w + body->w_bias) * seconds);
}

cpxCarried cpxBodyCarry(cpBody *body) {
    return (cpxCarried){body, cpxPoseOf(body), body->v, body->w};
}

/// The pairs stay cached, so that each still separates or goes on touching in the next step.
static void dropContacts(cpArray *active, cpBody *body) {
    if (!body->arbiterList) return;
    while (body->arbiterList) {
        cpArbiter *arbiter = body->arbiterList;
        cpxUnthread(arbiter);
        arbiter->count = 0;
        arbiter->state = CP_ARBITER_STATE_NORMAL;
    }
    int kept = 0;
    for (int i = 0; i < active->num; i++) {
        if (cpxIsActive(active->arr[i])) active->arr[kept++] = active->arr[i];
    }
    active->num = kept;
}

void cpxEnginePutBack(cpxEngine *engine, const cpxCarried *carried) {
    cpBody *body = carried->body;
    const cpxPose pose = cpxPoseOf(body);
    const bool hasMoved =
        !cpveql(pose.position, carried->pose.position) || pose.angle != carried->pose.angle;
    if (!hasMoved && cpveql(body->v, carried->velocity) && body->w == carried->spin) return;
    cpxWake(body, NULL);
    if (hasMoved) dropContacts(engine->space->arbiters, body);
    cpxSetPose(body, carried->pose);
    body->v = carried->velocity;
    body->w = carried->spin;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    cpxReindexBody(engine, body);
}
