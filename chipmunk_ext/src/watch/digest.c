// The physics' part of the world's hash. It leaves out addresses, and whatever settling may still
// change, so that the hash is the same in the post-step function as after it.
#include "../physics/cache.h"

static uint64_t mixFloats(uint64_t hash, const void *floats, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(cpFloat); i++)
        hash = cpxMixFloat(hash, ((const cpFloat *)floats)[i]);
    return hash;
}

static uint64_t hashShape(const cpxWatch *watch, const cpShape *shape) {
    uint64_t hash = cpxMix(cpxMix(0, (uint32_t)shape->hashid), shape->sensor);
    hash = mixFloats(hash, &shape->e, CPX_SPAN(cpShape, e, surfaceV) + sizeof(cpVect));
    hash =
        cpxMixFilter(cpxMixLabel(cpxMixFloat(hash, shape->massInfo.m), shape->type), shape->filter);
    if (cpxWatchIsCustom(watch, CPX_OBJECT_SHAPE, shape)) return hash;
    if (shape->klass->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        return cpxMixFloat(cpxMixVect(hash, circle->c), circle->r);
    }
    if (shape->klass->type == CP_SEGMENT_SHAPE) {
        const cpSegmentShape *segment = (const cpSegmentShape *)shape;
        hash = cpxMixVect(cpxMixVect(hash, segment->a_tangent), segment->b_tangent);
        return cpxMixFloat(mixFloats(hash, &segment->a, CPX_SPAN(cpSegmentShape, a, ta)),
                           segment->r);
    }
    const cpPolyShape *poly = (const cpPolyShape *)shape;
    for (int i = 0; i < poly->count; i++) hash = cpxMixVect(hash, poly->planes[poly->count + i].v0);
    return cpxMixFloat(hash, poly->r);
}

static uint64_t hashJoint(const cpConstraint *joint) {
    uint64_t hash = cpxMix(0, joint->collideBodies);
    hash = mixFloats(hash, &joint->maxForce, CPX_SPAN(cpConstraint, maxForce, collideBodies));
    const cpxJointLayout *layout = cpxJointLayoutOf(joint);
    if (!layout) return hash;
    size_t settingsEnd = layout->settingsEnd;
    if (cpConstraintIsDampedSpring(joint)) settingsEnd = offsetof(cpDampedSpring, springForceFunc);
    if (cpConstraintIsDampedRotarySpring(joint))
        settingsEnd = offsetof(cpDampedRotarySpring, springTorqueFunc);
    hash = mixFloats(cpxMix(hash, layout->size), joint + 1, settingsEnd - sizeof *joint);
    return mixFloats(hash, (const uint8_t *)joint + layout->impulse, layout->impulseSize);
}

static uint64_t hashArbiter(const cpArbiter *arbiter, bool withContacts) {
    uint64_t hash = cpxMix(cpxMix(0, cpxArbiterKey(arbiter)), (uint64_t)arbiter->state);
    for (int i = 0; withContacts && i < arbiter->count; i++) {
        hash =
            cpxMixFloat(cpxMixFloat(hash, arbiter->contacts[i].jnAcc), arbiter->contacts[i].jtAcc);
    }
    return hash;
}

static void addBody(cpxDigest *digest, cpBody *body) {
    uint64_t hash = mixFloats(0, &body->m, CPX_SPAN(cpBody, m, transform));
    hash = cpxMixFloat(cpxMixFloat(cpxMixVect(hash, body->v_bias), body->w_bias),
                       body->sleeping.idleTime);
    hash = cpxMix(hash, body->sleeping.root != NULL);
    CP_BODY_FOREACH_SHAPE(body, shape) hash = cpxMix(hash, (uint32_t)shape->hashid);
    // A sum, since the list's order may not have settled.
    uint64_t contacts = 0;
    if (!cpxIsStatic(body)) {
        CP_BODY_FOREACH_ARBITER(body, arbiter) contacts += hashArbiter(arbiter, true);
    }
    digest->add(digest, cpxDescribeObject(CPX_OBJECT_BODY, body), cpxMix(hash, contacts));
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        const bool isTurn = joint->a == body || !joint->a->space;
        if (isTurn)
            digest->add(digest, cpxDescribeObject(CPX_OBJECT_CONSTRAINT, joint), hashJoint(joint));
    }
}

static uint64_t hashSpace(const cpxWatch *watch) {
    const cpSpace *space = watch->space;
    uint64_t hash = cpxMix(cpxMix(0, (uint64_t)space->iterations), space->collisionPersistence);
    hash = mixFloats(hash, &space->gravity, CPX_SPAN(cpSpace, gravity, collisionPersistence));
    hash = cpxMix(hash, space->shapeIDCounter);
    for (size_t i = 0; i < watch->phase.warm.count; i++) {
        hash = cpxMix(cpxMix(hash, watch->phase.warm.items[i].key), watch->phase.warm.items[i].id);
    }
    for (size_t i = 0; i < watch->arbiters.count; i++) {
        const cpArbiter *arbiter = watch->arbiters.items[i].as.item;
        if (arbiter->state != CP_ARBITER_STATE_CACHED)
            hash = cpxMix(hash, hashArbiter(arbiter, false));
    }
    return hash;
}

bool cpxWatchDigest(cpxWatch *watch, cpxDigest *digest) {
    const cpSpace *space = watch->space;
    if (!cpxWatchAttach(watch) || !cpxCacheGatherAll(watch)) return false;
    for (cpxList list = CPX_LIST_AWAKE; list <= CPX_LIST_STATIC; list++) {
        const cpArray *bodies = cpxSpaceList(space, list);
        for (int i = 0; i < bodies->num; i++) addBody(digest, bodies->arr[i]);
    }
    for (int i = 0; i < space->sleepingComponents->num; i++) {
        CP_BODY_FOREACH_COMPONENT((cpBody *)space->sleepingComponents->arr[i], body)
        addBody(digest, body);
    }
    addBody(digest, space->staticBody);
    cpxBroadphase *phase = &watch->phase;
    for (cpxSide side = CPX_SIDE_AWAKE; side < CPX_SIDE_COUNT; side++) {
        cpxBroadphaseSortMembers(phase, side);
        for (size_t i = 0; i < phase->members[side].count; i++) {
            cpShape *shape = phase->proxies.items[phase->members[side].items[i].as.index[0]].shape;
            digest->add(digest, cpxDescribeObject(CPX_OBJECT_SHAPE, shape),
                        hashShape(watch, shape));
        }
    }
    digest->add(digest, (cpxObject){0}, hashSpace(watch));
    return true;
}
