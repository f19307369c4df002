// One step of the physics. Its stages are Chipmunk's, in Chipmunk's order, so that every callback
// sees what it would there.
#include "physics.h"

void cpxCacheAwakeShapes(cpxPhysics *physics) {
    enum { BATCH = 16 };
    cpxBroadphase *phase = physics->phase;
    const cpxProxy *proxies = phase->proxies.items;
    const cpxKeyed *awake = phase->members[CPX_SIDE_AWAKE].items;
    const size_t count = phase->members[CPX_SIDE_AWAKE].count;
    for (size_t start = 0; start < count; start += BATCH) {
        const size_t end = start + BATCH < count ? start + BATCH : count;
        // A box is returned in pieces, and to copy it at once would stall until they were written.
        cpBB boxes[BATCH];
        for (size_t i = start; i < end; i++) {
            cpShape *shape = proxies[awake[i].as.index[0]].shape;
            if (i + 8 < count) cpxPrefetchShape(proxies[awake[i + 8].as.index[0]].shape, 8);
            boxes[i - start] = shape->klass->cacheData(shape, shape->body->transform);
        }
        for (size_t i = start; i < end; i++) {
            const uint32_t proxy = awake[i].as.index[0];
            phase->bounds.items[proxy] = proxies[proxy].shape->bb = boxes[i - start];
        }
    }
    phase->isLoose = true;
}

/// Moves the arbiters that the parts' owner solves itself to the end, and returns how many come
/// before.
static int offerToPartOwner(cpxPhysics *physics, cpFloat dt) {
    cpArray *active = physics->space->arbiters;
    cpxPartOwner *owner = physics->partOwner;
    if (!owner || !owner->hasOwnContacts) return active->num;
    int kept = 0;
    for (int i = 0; i < active->num; i++) {
        cpxPair *pair = active->arr[i];
        if (!pair->isPlain && owner->claim(owner, &pair->arbiter, dt)) continue;
        active->arr[i] = active->arr[kept];
        ((cpxPair *)active->arr[i])->slot = i;
        active->arr[pair->slot = kept++] = pair;
    }
    return kept;
}

static void listFound(const cpSpace *space, int count) {
    void *const *pairs = space->arbiters->arr;
    for (int i = 0; i < count; i++) {
        if (i + 16 < count) {
            const cpxPair *soon = pairs[i + 8], *later = pairs[i + 16];
            CPX_PREFETCH(&later->arbiter.body_a);
            CPX_PREFETCH(&later->arbiter.thread_b);
            CPX_PREFETCH(&later->listedAt);
            CPX_PREFETCH(&soon->arbiter.body_a->arbiterList);
            CPX_PREFETCH(&soon->arbiter.body_b->arbiterList);
        }
        cpxPairList(pairs[i], space->stamp);
    }
}

static bool canMoveABody(const cpConstraint *joint) {
    return cpxIsDynamic(joint->a) || cpxIsDynamic(joint->b);
}

/// `joints`, less those between two bodies that are not dynamic, whose sums would divide by zero.
static const cpArray *findSolvable(cpxPhysics *physics, const cpArray *joints) {
    int first = 0;
    while (first < joints->num && canMoveABody(joints->arr[first])) first++;
    if (first == joints->num) return joints;
    const bool hasRoom = CPX_RESERVE(physics->solvableRoom, (size_t)joints->num);
    physics->isOutOfMemory |= !hasRoom;
    physics->solvableJoints = (cpArray){0, joints->num, physics->solvableRoom.items};
    for (int i = 0; hasRoom && i < joints->num; i++) {
        if (canMoveABody(joints->arr[i])) {
            cpxListPush(&physics->solvableJoints, joints->arr[i]);
        } else {
            cpxClearImpulse(physics, joints->arr[i]);
        }
    }
    return &physics->solvableJoints;
}

/// A callback may lengthen the list.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define FOR_EACH(Type, item, list)                    \
    for (int index = 0; index < (list)->num; index++) \
        for (Type *item = (list)->arr[index]; item; item = NULL)
// NOLINTEND(bugprone-macro-parentheses)

/// `parts` is NULL unless the belts solve some of the contacts themselves.
static void solve(cpxPhysics *physics, cpxPartOwner *parts, cpFloat dtRatio) {
    cpxSolver *solver = &physics->solver;
    cpxPullsWarmStart(physics->pulls, dtRatio);
    cpxSolverWarmStart(solver);
    if (parts) parts->warmStart(parts, dtRatio);
    cpxSolverWarmStartJoints(solver);
    for (int i = 0; i < physics->space->iterations; i++) {
        // Contacts have the last iterations to themselves, so that a wall holds against any pull.
        if (2 * i < physics->space->iterations) cpxPullsIterate(physics->pulls);
        cpxSolverIterate(solver);
        if (parts) parts->iterate(parts);
        cpxSolverIterateJoints(solver);
    }
    cpxSolverFinish(solver);
}

static void callPostSolve(cpSpace *space, const cpArray *joints) {
    for (int i = 0; i < joints->num; i++) {
        cpConstraint *joint = joints->arr[i];
        if (joint->postSolve) joint->postSolve(joint, space);
    }
    if (cpxHasHandlers(space)) {
        FOR_EACH(cpArbiter, arbiter, space->arbiters) {
            arbiter->handler->postSolveFunc(arbiter, space, arbiter->handler->userData);
        }
    }
}

bool cpxStep(cpxPhysics *physics, cpFloat dt, bool isContinuous) {
    cpSpace *space = physics->space;
    const cpArray *active = space->arbiters, *joints = space->constraints;
    cpxSolver *solver = &physics->solver;
    cpxPartOwner *parts = physics->partOwner;
    const cpFloat dtRatio = space->curr_dt == 0 ? 0 : dt / space->curr_dt;
    const bool hasLocalTime = physics->slow.zones.count || physics->slow.bodies.count;
    CPX_ASSERT(dt > 0 && !space->locked);
    space->curr_dt = dt;
    cpxPairsSetStamp(&physics->pairs, space->stamp + 1);
    const int grounded = cpxUnlistActive(&physics->pairs);
    if (isContinuous) cpxListSunkBodies(physics, grounded);
    if (parts) parts->unlisted = &physics->pairs;

    // Move the bodies, and find what touches. Begin and pre-solve callbacks run here.
    space->locked++;
    cpxMoveBodies(physics, dt, isContinuous);
    cpxCacheAwakeShapes(physics);
    if (isContinuous) cpxStopTunnelling(physics);
    if (hasLocalTime) cpxScaleAfterMoving(physics, 0, dt);
    cpxFindContacts(physics);
    const int found = active->num, moved = space->dynamicBodies->num;
    cpxUnlock(physics);

    // Wake what was touched, whose own contacts become active too. Then let what is idle sleep.
    cpxWakeTouched(physics, found, dt);
    if (hasLocalTime) cpxScaleAfterMoving(physics, moved, dt);
    listFound(space, found);
    if (parts) parts->unlisted = NULL;
    if (!physics->immune) cpxSleepIdleGroups(physics);
    const int allJoints = space->constraints->num;
    if (physics->immune) cpxLeaveOutRewound(physics);

    // Separate callbacks.
    space->locked++;
    cpxEndStalePairs(physics);

    // Contacts take their bounce, and joints their error, from before gravity and forces act.
    const int contacts = offerToPartOwner(physics, dt);
    if (hasLocalTime) joints = cpxScaleMasses(physics);
    joints = findSolvable(physics, joints);
    const cpFloat correction = 1 - cpfpow(space->collisionBias, dt);
    solver->pulls = *physics->pulls;
    cpxSolverPrepare(solver, active, contacts, joints,
                     (cpxSolverStep){dt, dtRatio, space->collisionSlop, correction / dt});
    cpxShareMemo memo = CPX_NO_SHARE;
    bool hasCustomJoints = false;
    FOR_EACH(cpConstraint, joint, joints) {
        if (index + 8 < joints->num) cpxPrefetchBytes(joints->arr[index + 8], sizeof(cpPivotJoint));
        hasCustomJoints |= joint->preSolve || joint->postSolve;
        if (joint->preSolve) joint->preSolve(joint, space);
        hasCustomJoints |= cpxPrepareJoint(physics, joint, dt, &memo);
    }
    cpxPullsPrepare(physics->pulls, dt);
    const bool hasCustomBodies = cpxAccelerateBodies(physics, dt);
    if (hasLocalTime) cpxScaleJoints(physics, joints);

    // Solve for the velocities, starting from the last step's impulses.
    solve(physics, contacts < active->num ? parts : NULL, dtRatio);
    if (hasLocalTime) cpxUnscaleMasses(physics);
    cpxStopRunaways(physics);
    if (parts && parts->hasOwnContacts) parts->finish(parts, dt);

    // Post-solve callbacks.
    const bool runsGameCode = hasCustomBodies || hasCustomJoints || cpxHasHandlers(space);
    if (runsGameCode) callPostSolve(space, joints);
    if (hasLocalTime) cpxUnscaleContacts(physics);
    if (physics->immune) space->constraints->num = allJoints;
    cpxUnlock(physics);
    return runsGameCode;
}
