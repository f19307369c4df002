// Falling asleep and waking. Both leave the space as Chipmunk would, since the game may do either
// through Chipmunk.
#include "physics.h"

/// Through the space's indexes, where the tracker hears of it.
static void moveShapes(const cpSpace *space, const cpBody *body, cpSpatialIndex *from,
                       cpSpatialIndex *to) {
    CP_BODY_FOREACH_SHAPE(body, shape) {
        if (shape->space != space) continue;
        cpSpatialIndexRemove(from, shape, shape->hashid);
        cpSpatialIndexInsert(to, shape, shape->hashid);
    }
}

/// The tracker keeps room in the space's lists for every object that it knows, so this can fail
/// only for one that there was no memory to note either.
static void pushOrNoteFailure(cpxPhysics *physics, cpArray *list, void *item) {
    if (cpxListReserve(&physics->chipmunk, list, (size_t)list->num + 1)) {
        cpxListPush(list, item);
    } else {
        physics->isOutOfMemory = true;
    }
}

static void wakeBody(cpxPhysics *physics, cpBody *body) {
    cpSpace *space = physics->space;
    CPX_ASSERT(!body->sleeping.root && !cpxIsStatic(body));
    pushOrNoteFailure(physics, space->dynamicBodies, body);
    moveShapes(space, body, space->staticShapes, space->dynamicShapes);
    CP_BODY_FOREACH_ARBITER(body, arbiter) {
        if (cpxSleepsWith(arbiter, body)) cpxPairWake(&physics->pairs, cpxPairOf(arbiter));
    }
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (cpxSleepOwner(joint->a, joint->b) == body)
            pushOrNoteFailure(physics, space->constraints, joint);
    }
}

void cpxUnlock(cpxPhysics *physics) {
    cpSpace *space = physics->space;
    CPX_ASSERT(space->locked > 0);
    if (--space->locked) return;
    for (int i = 0; i < space->rousedBodies->num; i++)
        wakeBody(physics, space->rousedBodies->arr[i]);
    space->rousedBodies->num = 0;
}

void cpxWakeGroup(cpxPhysics *physics, int index) {
    cpArray *groups = physics->space->sleepingComponents;
    CPX_ASSERT(!physics->space->locked && index >= 0 && index < groups->num);
    for (cpBody *body = groups->arr[index], *next = NULL; body; body = next) {
        next = body->sleeping.next;
        body->sleeping.root = body->sleeping.next = NULL;
        body->sleeping.idleTime = 0;
        wakeBody(physics, body);
    }
    cpxListRemove(groups, index);
}

static bool maySleep(const cpSpace *space) {
    return space->sleepTimeThreshold != (cpFloat)INFINITY;
}

/// In each body's own time. A frozen one is never idle, as what it rests on may leave unnoticed.
static void countIdleTime(const cpxPhysics *physics, cpFloat dt) {
    const cpSpace *space = physics->space;
    // By default a body is idle below the speed that gravity gives in one step.
    const cpFloat speed = space->idleSpeedThreshold;
    const cpFloat square = speed != 0 ? speed * speed : cpvlengthsq(space->gravity) * dt * dt;
    for (int i = 0; i < space->dynamicBodies->num; i++) {
        cpBody *body = space->dynamicBodies->arr[i];
        if (!cpxIsDynamic(body)) continue;
        const cpFloat scale = cpxScaleInStep(&physics->slow, body);
        const bool isBusy =
            scale == 0 || cpBodyKineticEnergy(body) > body->m * square * (scale * scale);
        body->sleeping.idleTime = isBusy ? 0 : body->sleeping.idleTime + dt * scale;
    }
}

/// What a kinematic body touches or is joined to is never idle.
static void meet(cpxPhysics *physics, cpBody *a, cpBody *b) {
    if (cpxIsKinematic(a) && cpxIsDynamic(b)) b->sleeping.idleTime = 0;
    if (cpxIsKinematic(b) && cpxIsDynamic(a)) a->sleeping.idleTime = 0;
    if (a->sleeping.root) physics->wakeGroupOf(physics, a);
    if (b->sleeping.root) physics->wakeGroupOf(physics, b);
}

void cpxWakeTouched(cpxPhysics *physics, int count, cpFloat dt) {
    const cpSpace *space = physics->space;
    if (!maySleep(space) && !space->sleepingComponents->num) return;
    if (maySleep(space)) countIdleTime(physics, dt);
    for (int i = 0; i < count; i++) {
        const cpArbiter *arbiter = space->arbiters->arr[i];
        meet(physics, arbiter->body_a, arbiter->body_b);
    }
    for (int i = 0; i < space->constraints->num; i++) {
        const cpConstraint *joint = space->constraints->arr[i];
        if (cpxIsKinematic(joint->a) || cpxIsKinematic(joint->b)) meet(physics, joint->a, joint->b);
    }
}

/// A group as it is gathered, breadth first, along the links that chain it once it sleeps.
typedef struct Group {
    const cpSpace *space;
    cpBody *root, *last;
} Group;

/// Stands as the root of bodies whose group stays awake. No real group has this root.
static cpBody *awakeMarker(const cpSpace *space) {
    return space->staticBody;
}

/// False if the body keeps the group awake.
static bool join(Group *group, cpBody *body) {
    if (cpxIsStatic(body)) return true;
    if (body->sleeping.root) return body->sleeping.root != awakeMarker(group->space);
    if (!cpxIsDynamic(body) || body->space != group->space ||
        body->sleeping.idleTime < group->space->sleepTimeThreshold)
        return false;
    body->sleeping.root = group->root;
    if (group->last) group->last->sleeping.next = body;
    group->last = body;
    return true;
}

static bool gatherIdle(const cpSpace *space, cpBody *root) {
    Group group = {space, root, NULL};
    if (!join(&group, root)) return false;
    CP_BODY_FOREACH_COMPONENT(root, body) {
        CP_BODY_FOREACH_ARBITER(body, arbiter) {
            if (!join(&group, cpxArbiterPartner(arbiter, body))) return false;
        }
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            if (!join(&group, cpxJointPartner(joint, body))) return false;
        }
    }
    return true;
}

/// Chipmunk frees a sleeping arbiter's contacts when it wakes it, so each needs a block. With
/// `giving` false, they are taken away again. False if memory ran out.
static bool giveBlocks(cpBody *root, bool giving) {
    CP_BODY_FOREACH_COMPONENT(root, body) {
        CP_BODY_FOREACH_ARBITER(body, arbiter) {
            struct cpContact *own = cpxPairOf(arbiter)->contacts;
            if (!cpxSleepsWith(arbiter, body) || (arbiter->contacts == own) != giving) continue;
            struct cpContact *block = giving ? cpxChipmunkNewContacts() : own;
            if (!block) return false;
            if (!giving) cpxChipmunkFree(arbiter->contacts);
            for (int i = 0; giving && i < arbiter->count; i++) {
                // The solver will not come to set these, and cpArbiterTotalKE reads them.
                cpxSetContactMasses(arbiter, &own[i]);
                block[i] = own[i];
            }
            arbiter->contacts = block;
        }
    }
    return true;
}

static bool putToSleep(cpxPhysics *physics, cpBody *root) {
    cpSpace *space = physics->space;
    cpArray *groups = space->sleepingComponents;
    if (!cpxListReserve(&physics->chipmunk, groups, (size_t)groups->num + 1) ||
        !giveBlocks(root, true)) {
        giveBlocks(root, false);
        physics->isOutOfMemory = true;
        return false;
    }
    cpxListPush(groups, root);
    CP_BODY_FOREACH_COMPONENT(root, body) {
        moveShapes(space, body, space->dynamicShapes, space->staticShapes);
        CP_BODY_FOREACH_ARBITER(body, arbiter) {
            if (!cpxSleepsWith(arbiter, body)) continue;
            cpxPairSleep(&physics->pairs, cpxPairOf(arbiter));
        }
    }
    return true;
}

/// Takes the sleepers' arbiters and joints out of the solver's lists, keeping the others' order.
static void dropSleepers(const cpSpace *space) {
    cpArray *active = space->arbiters, *joints = space->constraints;
    int kept = 0;
    for (int i = 0; i < active->num; i++) {
        cpxPair *pair = active->arr[i];
        if (pair->arbiter.contacts == pair->contacts) active->arr[pair->slot = kept++] = pair;
    }
    active->num = kept;
    kept = 0;
    for (int i = 0; i < joints->num; i++) {
        cpConstraint *joint = joints->arr[i];
        if (!cpxSleepOwner(joint->a, joint->b)->sleeping.root) joints->arr[kept++] = joint;
    }
    joints->num = kept;
}

void cpxSleepIdleGroups(cpxPhysics *physics) {
    const cpSpace *space = physics->space;
    if (!maySleep(space)) return;
    cpArray *awake = space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) {
        cpBody *root = awake->arr[i];
        if (root->sleeping.root || (gatherIdle(space, root) && putToSleep(physics, root))) continue;
        for (cpBody *body = root, *next = NULL; body; body = next) {
            next = body->sleeping.next;
            body->sleeping.root = awakeMarker(space);
            body->sleeping.next = NULL;
        }
    }
    int kept = 0;
    for (int i = 0; i < awake->num; i++) {
        cpBody *body = awake->arr[i];
        if (body->sleeping.root != awakeMarker(space)) continue;
        body->sleeping.root = NULL;
        awake->arr[kept++] = body;
    }
    if (kept < awake->num) dropSleepers(space);
    awake->num = kept;
}
