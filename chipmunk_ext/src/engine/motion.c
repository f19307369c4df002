// Poses: reading them, setting them without waking anything, and drawing between frames.
#include "internal.h"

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

cpxPose cpxEnginePoseBefore(const cpxEngine *engine, const cpBody *body, cpFloat share) {
    const cpxTracked *tracked = cpxFind(engine, body);
    if (!tracked || tracked->as.body.stride >= engine->strides.count || share == 0)
        return cpxPoseOf(body);
    const cpxStride *stride = &engine->strides.items[tracked->as.body.stride];
    if (stride->body != body) return cpxPoseOf(body);
    // A move far from the one that its velocity promised was a teleport.
    const cpVect move = cpvsub(body->p, stride->position);
    const cpFloat turn = body->a - stride->angle;
    const bool slid = cpvdistsq(move, stride->move) <= cpvlengthsq(stride->move);
    const bool turned = cpfabs(turn - stride->turn) <= cpfabs(stride->turn);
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

void cpxEnginePutBack(cpxEngine *engine, const cpxCarried *carried) {
    cpBody *body = carried->body;
    const cpxPose pose = cpxPoseOf(body);
    const bool hasMoved =
        !cpveql(pose.position, carried->pose.position) || pose.angle != carried->pose.angle;
    if (!hasMoved && cpveql(body->v, carried->velocity) && body->w == carried->spin) return;
    if (cpxIsStatic(body)) {
        cpBodyActivateStatic(body, NULL);
    } else {
        cpBodyActivate(body);
    }
    cpxSetPose(body, carried->pose);
    body->v = carried->velocity;
    body->w = carried->spin;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    cpxReindexBody(engine, body);
}
