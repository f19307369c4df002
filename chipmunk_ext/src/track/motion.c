// Setting a pose without waking anything, and carrying a body over a seek.
#include "frame_layout.h"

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
static void dropContacts(cpxPairs *pairs, cpBody *body) {
    while (body->arbiterList) {
        cpxPair *pair = cpxPairOf(body->arbiterList);
        cpxUnlist(&pair->arbiter);
        cpxPairDeactivate(pairs, pair);
        pair->arbiter.state = CP_ARBITER_STATE_NORMAL;
        cpxRejectPair(pair);
    }
}

void cpxBodyPutBack(cpxTracker *tracker, const cpxCarried *carried) {
    cpBody *body = carried->body;
    const cpxPose pose = cpxPoseOf(body);
    const bool hasMoved =
        !cpveql(pose.position, carried->pose.position) || pose.angle != carried->pose.angle;
    if (!hasMoved && cpveql(body->v, carried->velocity) && body->w == carried->spin) return;
    cpxWake(tracker, body);
    for (cpArbiter *arbiter = cpxIsStatic(body) ? body->arbiterList : NULL; arbiter;
         arbiter = cpArbiterNext(arbiter, body))
        cpxWake(tracker, cpxArbiterPartner(arbiter, body));
    if (hasMoved) dropContacts(&tracker->physics.pairs, body);
    cpxSetPose(body, carried->pose);
    body->v = carried->velocity;
    body->w = carried->spin;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    cpxSetTag(tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    cpxReindexBody(tracker, body);
}
