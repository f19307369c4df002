// Poses: reading them, setting them without waking anything, and drawing between frames.
#include "../physics/cache.h"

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

void cpxBodyPutBack(cpxWatch *watch, const cpxCarried *carried) {
    cpBody *body = carried->body;
    const cpxPose pose = cpxPoseOf(body);
    const bool hasMoved =
        !cpveql(pose.position, carried->pose.position) || pose.angle != carried->pose.angle;
    if (!hasMoved && cpveql(body->v, carried->velocity) && body->w == carried->spin) return;
    cpxWake(body, NULL);
    if (hasMoved) dropContacts(watch->space->arbiters, body);
    cpxSetPose(body, carried->pose);
    body->v = carried->velocity;
    body->w = carried->spin;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    cpxReindexBody(watch, body);
}
