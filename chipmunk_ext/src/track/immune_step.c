// How immune bodies move with the rewound ones: following a joint, stepping alone, and being drawn.
#include "immune_internal.h"

/// A point of a body, and how it moves.
typedef struct ChainHandle {
    cpVect position, velocity;
    cpFloat angle, spin;
} ChainHandle;

/// Immune bodies that are joined to each other, and to just one rewound body: their leader. When
/// that is put somewhere else they go along, or the joint would fling them. With two leaders there
/// is no one way to go, and the solver must find it.
struct cpxChain {
    size_t first, count;       ///< Among the followers.
    const cpConstraint *joint; ///< The firmest of those to the leader.
    const cpBody *leader;
    cpVect anchor; ///< On the leader.
    /// A joint that would be strained unless they turned about the anchor, by `ratio` times the
    /// turn of `driver`, its rewound end. NULL if there is none.
    const cpConstraint *drive;
    const cpBody *driver;
    cpFloat ratio;
    bool isWelded;      ///< They cannot swing, so they share the driver's spin too.
    bool isTorn;        ///< It has two leaders, or a body that cannot be moved.
    ChainHandle handle; ///< Where the anchor was when they last moved.
};

struct cpxGlide {
    cpxPose from, to;
    cpxPose stride; ///< At the start, to tell a teleport by.
};

static bool isRigid(const cpConstraint *joint) {
    return cpConstraintIsPivotJoint(joint) || cpConstraintIsPinJoint(joint) ||
           cpConstraintIsGrooveJoint(joint);
}

static int gripOf(const cpConstraint *joint) {
    return isRigid(joint) + cpConstraintIsPivotJoint(joint);
}

/// A joint with no bias only brakes, and so holds nothing in place.
static bool leads(const cpConstraint *joint, cpxFollowing following) {
    const bool isRope = cpConstraintIsSlideJoint(joint) || cpConstraintIsDampedSpring(joint);
    return joint->maxBias > 0 && joint->maxForce > 0 &&
           (isRigid(joint) || (isRope && following == CPX_FOLLOW_ALL));
}

static cpVect anchorOn(const cpConstraint *joint, const cpBody *body) {
    const bool isA = joint->a == body;
    if (cpConstraintIsPivotJoint(joint))
        return isA ? cpPivotJointGetAnchorA(joint) : cpPivotJointGetAnchorB(joint);
    if (cpConstraintIsPinJoint(joint))
        return isA ? cpPinJointGetAnchorA(joint) : cpPinJointGetAnchorB(joint);
    if (cpConstraintIsSlideJoint(joint))
        return isA ? cpSlideJointGetAnchorA(joint) : cpSlideJointGetAnchorB(joint);
    if (cpConstraintIsDampedSpring(joint))
        return isA ? cpDampedSpringGetAnchorA(joint) : cpDampedSpringGetAnchorB(joint);
    return isA ? cpGrooveJointGetGrooveA(joint) : cpGrooveJointGetAnchorB(joint);
}

static ChainHandle handleOf(const cpxChain *chain) {
    ChainHandle handle = {cpBodyLocalToWorld(chain->leader, chain->anchor),
                          cpBodyGetVelocityAtLocalPoint(chain->leader, chain->anchor),
                          chain->handle.angle, chain->handle.spin};
    if (!chain->drive || !chain->drive->space) return handle;
    handle.angle = chain->driver->a * chain->ratio;
    if (chain->isWelded) handle.spin = chain->driver->w * chain->ratio;
    return handle;
}

/// How far the joint turns `follower` when its other end turns by 1.
static cpFloat ratioOf(const cpConstraint *joint, const cpBody *follower) {
    if (!(joint->maxBias > 0 && joint->maxForce > 0) || cpConstraintIsSimpleMotor(joint)) return 0;
    if (cpConstraintIsDampedRotarySpring(joint)) return cpDampedRotarySpringGetStiffness(joint) > 0;
    if (!cpConstraintIsGearJoint(joint)) return 1;
    const cpFloat ratio = cpGearJointGetRatio(joint);
    return joint->a == follower || ratio == 0 ? ratio : 1 / ratio;
}

/// Notes what a joint from `follower` to a rewound body adds to the chain's own. Ropes, or a gear
/// beside a rod, let it swing: given the driver's spin, it would be flung round the anchor.
static void addDrive(cpxChain *chain, const cpConstraint *joint, const cpBody *follower,
                     cpxFollowing following) {
    cpFloat ratio = 1;
    if (cpxOnlyTurns(joint)) {
        ratio = ratioOf(joint, follower);
        if (ratio == 0 || chain->drive) return;
        chain->isWelded =
            cpConstraintIsPivotJoint(chain->joint) && !cpConstraintIsRatchetJoint(joint);
    } else {
        if (!leads(joint, following)) return;
        const bool isRail = cpConstraintIsGrooveJoint(joint) && joint->a == chain->leader;
        if (!isRail && cpveql(anchorOn(joint, chain->leader), chain->anchor)) return;
        chain->isWelded |= isRigid(joint);
    }
    chain->drive = joint;
    chain->driver = cpxJointPartner(joint, follower);
    chain->ratio = ratio;
}

static void findDrive(const cpxImmuneBodies *immune, cpxChain *chain, cpxFollowing following) {
    for (size_t i = chain->first; i < chain->first + chain->count; i++) {
        cpBody *body = immune->followers.items[i];
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            if (joint->space == immune->tracker->space &&
                !cpxMapGet(&immune->inSpace, (uintptr_t)cpxJointPartner(joint, body)))
                addDrive(chain, joint, body, following);
        }
    }
}

static void addFollower(cpxImmuneBodies *immune, cpBody *body) {
    if (cpxMapGet(&immune->chained, (uintptr_t)body)) return;
    cpxMapPut(&immune->chained, (uintptr_t)body, body);
    CPX_APPEND(immune->followers, body);
}

static cpxChain gatherChain(cpxImmuneBodies *immune, cpBody *start, cpxFollowing following) {
    cpxChain chain = {.first = immune->followers.count};
    addFollower(immune, start);
    for (size_t i = chain.first; i < immune->followers.count; i++, chain.count++) {
        cpBody *body = immune->followers.items[i];
        chain.isTorn |= !cpxIsDynamic(body);
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            cpBody *other = cpxJointPartner(joint, body);
            if (joint->space != immune->tracker->space || !leads(joint, following)) continue;
            if (cpxMapGet(&immune->inSpace, (uintptr_t)other)) {
                addFollower(immune, other);
            } else {
                chain.isTorn |= chain.leader && other != chain.leader;
                chain.leader = other;
                if (!chain.joint || gripOf(joint) > gripOf(chain.joint)) chain.joint = joint;
            }
        }
    }
    return chain;
}

bool cpxFindFollowers(cpxImmuneBodies *immune, cpxFollowing following) {
    const cpxEntries *marked = &immune->tracker->ledger->immune;
    cpxMapClear(&immune->inSpace);
    cpxMapClear(&immune->chained);
    immune->followers.count = immune->chains.count = 0;
    if (!cpxMapReserve(&immune->inSpace, marked->count) ||
        !cpxMapReserve(&immune->chained, marked->count) ||
        !CPX_RESERVE(immune->followers, marked->count) ||
        !CPX_RESERVE(immune->chains, marked->count))
        return false;
    for (size_t i = 0; i < marked->count; i++) {
        cpxTracked *tracked = cpxAsTracked(marked->items[i]);
        if (tracked && tracked->entry.place == CPX_PLACE_IN_PLAY)
            cpxMapPut(&immune->inSpace, (uintptr_t)tracked->entry.object, tracked);
    }
    for (size_t i = 0; i < marked->count; i++) {
        cpBody *body = marked->items[i]->object;
        if (!body || !cpxMapGet(&immune->inSpace, (uintptr_t)body)) continue;
        cpxChain chain = gatherChain(immune, body, following);
        if (!chain.leader || chain.isTorn) continue;
        chain.anchor = anchorOn(chain.joint, chain.leader);
        findDrive(immune, &chain, following);
        chain.handle = handleOf(&chain);
        CPX_APPEND(immune->chains, chain);
    }
    return true;
}

static cpVect velocityAt(ChainHandle handle, cpVect point) {
    return cpvadd(handle.velocity, cpvmult(cpvperp(cpvsub(point, handle.position)), handle.spin));
}

/// The body keeps its place and its velocity as they are seen from the handle.
static void moveWithHandle(cpBody *body, ChainHandle from, ChainHandle to) {
    const cpFloat turn = to.angle - from.angle;
    const cpVect rotation = cpvforangle(turn);
    const cpVect own = cpvsub(body->v, velocityAt(from, body->p));
    const cpVect arm = cpvsub(cpxPoseOf(body).position, from.position);
    cpxSetPose(body, (cpxPose){cpvadd(to.position, cpvrotate(arm, rotation)), body->a + turn});
    body->v = cpvadd(velocityAt(to, body->p), cpvrotate(own, rotation));
    body->w += to.spin - from.spin;
}

void cpxFollowLeaders(cpxImmuneBodies *immune) {
    for (size_t i = 0; i < immune->chains.count; i++) {
        cpxChain *chain = &immune->chains.items[i];
        if (!chain->joint->space) continue;
        const ChainHandle now = handleOf(chain);
        if (!CPX_DIFFER(now, chain->handle)) continue;
        for (size_t k = chain->first; k < chain->first + chain->count; k++) {
            cpBody *body = immune->followers.items[k];
            cpxWake(immune->tracker, body);
            moveWithHandle(body, chain->handle, now);
            cpxReindexBody(immune->tracker, body);
        }
        chain->handle = now;
    }
}

// Drawing. The world winds a whole step at a time, so every body glides from where the last step
// left it.

/// The body's glide, which starts at `from` if it is new. NULL if memory ran out.
static cpxGlide *glideOf(cpxImmuneBodies *immune, const cpBody *body, cpxPose from) {
    size_t number = cpxMapGetNumber(&immune->glideOf, (uintptr_t)body);
    if (!number) {
        number = immune->glides.count + 1;
        if (!cpxMapReserve(&immune->glideOf, number) ||
            !CPX_PUSH(immune->glides, (cpxGlide){from, .to = from}))
            return NULL;
        cpxMapPutNumber(&immune->glideOf, (uintptr_t)body, number);
    }
    return &immune->glides.items[number - 1];
}

static bool isRewound(const cpxTracked *tracked) {
    return tracked && !tracked->isPart && !tracked->entry.immuneSlot;
}

void cpxBeginGlides(cpxImmuneBodies *immune, cpFloat share) {
    const cpxTracker *tracker = immune->tracker;
    const cpArray *awake = tracker->space->dynamicBodies;
    cpxMapClear(&immune->glideOf);
    immune->glides.count = 0;
    for (int i = 0; i < awake->num; i++) {
        const cpBody *body = awake->arr[i];
        if (!isRewound(cpxTrackerFind(tracker, body))) continue;
        cpxGlide *glide = glideOf(immune, body, cpxPoseBefore(tracker, body, share));
        if (glide) glide->stride = cpxSmoothStride(tracker, body);
    }
}

static void aimGlide(cpxGlide *glide, cpxPose to, cpxPose stride, cpFloat rate) {
    const cpFloat frames = 2 * cpfmax(cpfabs(rate), 1);
    const cpFloat reach = cpfmax(cpvlength(stride.position), cpvlength(glide->stride.position));
    const cpFloat swing = cpfmax(cpfabs(stride.angle), cpfabs(glide->stride.angle));
    if (cpvdist(glide->from.position, to.position) > frames * reach)
        glide->from.position = to.position;
    if (cpfabs(glide->from.angle - to.angle) > frames * swing) glide->from.angle = to.angle;
    glide->to = to;
}

cpxPose cpxGlidePose(const cpxImmuneBodies *immune, const cpBody *body, cpFloat progress) {
    const size_t number = cpxMapGetNumber(&immune->glideOf, (uintptr_t)body);
    if (!number || cpxIsResting(body) || !body->space) return cpxPoseOf(body);
    const cpxGlide *glide = &immune->glides.items[number - 1];
    return (cpxPose){cpvlerp(glide->from.position, glide->to.position, progress),
                     cpflerp(glide->from.angle, glide->to.angle, progress)};
}

// Stepping.

/// Makes it a kinematic body that the step will bring to where it was at the moment reached.
static void poseRewound(cpxImmuneBodies *immune, cpBody *body, cpFloat share, cpFloat rate) {
    cpxTracker *tracker = immune->tracker;
    const cpxPose pose = cpxPoseBefore(tracker, body, share),
                  stride = cpxSmoothStride(tracker, body);
    cpxGlide *glide = glideOf(immune, body, pose);
    if (glide) aimGlide(glide, pose, stride, rate);
    CPX_APPEND(immune->posed, cpxBodyCarry(body));
    cpxMakeImmovable(&tracker->physics, body);
    cpxSetTag(tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    const cpVect centre = cpvadd(pose.position, cpvrotate(body->cog, cpvforangle(pose.angle)));
    const cpFloat angle = pose.angle - stride.angle * rate;
    const cpVect start = cpvsub(centre, cpvmult(stride.position, rate));
    cpxSetPose(body, (cpxPose){cpvsub(start, cpvrotate(body->cog, cpvforangle(angle))), angle});
    body->v = cpvmult(stride.position, rate / tracker->dt);
    body->w = stride.angle * rate / tracker->dt;
}

/// With no pair between two rewound shapes, no callback can run for one.
static void dropRewoundPairs(cpxImmuneBodies *immune) {
    cpxPhysics *physics = &immune->tracker->physics;
    for (cpxPair *pair = physics->pairs.first, *next = NULL; pair; pair = next) {
        next = pair->chain.next;
        if (!cpxHasImmuneEnd(physics, pair->arbiter.body_a, pair->arbiter.body_b))
            cpxPairRelease(&physics->pairs, pair);
    }
}

/// Notes where the immune bodies and the belts' parts start or end the step.
static void noteGlides(cpxImmuneBodies *immune, bool isEnd) {
    const cpxTracker *tracker = immune->tracker;
    const cpArray *awake = tracker->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) {
        const cpBody *body = awake->arr[i];
        const cpxTracked *tracked = cpxTrackerFind(tracker, body);
        cpxGlide *glide =
            !tracked || isRewound(tracked) ? NULL : glideOf(immune, body, cpxPoseOf(body));
        if (!glide) continue;
        glide->to = cpxPoseOf(body);
        if (!isEnd) glide->from = glide->to;
        if (tracked->isPart)
            glide->from = (cpxPose){cpvsub(glide->to.position, cpvmult(body->v, tracker->dt)),
                                    glide->to.angle - body->w * tracker->dt};
    }
}

bool cpxStepImmuneBodies(cpxImmuneBodies *immune, cpFloat share, cpFloat rate, bool isContinuous) {
    cpxTracker *tracker = immune->tracker;
    cpxPhysics *physics = &tracker->physics;
    const cpArray *awake = tracker->space->dynamicBodies;
    if (!cpxTrackerScan(tracker) || !cpxFindFollowers(immune, CPX_FOLLOW_RIGID)) return false;
    for (size_t i = 0; i < immune->chains.count; i++)
        cpxWake(tracker, immune->followers.items[immune->chains.items[i].first]);
    if (!cpxPairsCatchUp(&physics->pairs) || !CPX_RESERVE(immune->posed, (size_t)awake->num))
        return false;
    physics->immune = &immune->inSpace;
    dropRewoundPairs(immune);
    immune->posed.count = 0;
    for (int i = 0; i < awake->num; i++) {
        if (isRewound(cpxTrackerFind(tracker, awake->arr[i])))
            poseRewound(immune, awake->arr[i], share, rate);
    }
    cpxFollowLeaders(immune);

    noteGlides(immune, false);
    cpxTrackerStep(tracker, tracker->dt, isContinuous, false);
    noteGlides(immune, true);
    physics->immune = NULL;
    for (int i = 0; i < awake->num; i++)
        cpxSetTag(tracker, CPX_OBJECT_BODY, awake->arr[i], CPX_TAG_IN_PLAY);

    // Between steps the world is at the frame, and so the followers must be too.
    for (size_t i = 0; i < immune->chains.count; i++)
        immune->chains.items[i].handle = handleOf(&immune->chains.items[i]);
    for (size_t i = 0; i < immune->posed.count; i++) {
        const cpxCarried *posed = &immune->posed.items[i];
        cpxSetPose(posed->body, posed->pose);
        posed->body->v = posed->velocity;
        posed->body->w = posed->spin;
    }
    cpxFollowLeaders(immune);
    return true;
}
