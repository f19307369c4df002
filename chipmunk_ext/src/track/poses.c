// Bodies' poses outside a step: between two frames for drawing, carried over a seek, and measured
// for the history's tolerance.
#include "frame_layout.h"
#include "internal.h"
#include <chipmunk_ext/portable.h>

static cpxStride *strideOf(const cpxTracker *tracker, const cpxTracked *tracked) {
    if (tracked->as.body.stride >= tracker->strides.count) return NULL;
    cpxStride *stride = &tracker->strides.items[tracked->as.body.stride];
    return stride->body == tracked->entry.object ? stride : NULL;
}

void cpxNoteStrides(cpxTracker *tracker, cpFloat dt) {
    const cpxListCopy *awake = &tracker->listCopies[CPX_LIST_AWAKE];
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
            CPX_APPEND(*strides, (cpxStride){body, body->p, move, body->a, turn, .seconds = dt});
        }
    }
}

static cpxTracked *trackedOf(const cpxTracker *tracker, const cpxMover *mover) {
    return (cpxTracked *)tracker->ledger->entries.items[mover->id];
}

/// A frame does not say what was a teleport. A move was none if the body's speed at either end
/// accounts for it, or if it made much the same move in the neighbouring frame.
static bool isSmooth(cpFloat distance, cpFloat speeds, cpFloat allowance, cpFloat change) {
    return distance <= 2 * speeds + allowance || change <= distance / 2;
}

/// Leaves in `mover` where its centre of gravity was, in `next` the whole move, and in `nudge` as
/// much of that as is to be drawn.
static void judgeMover(const cpxTracker *tracker, cpxMover *mover, cpFloat steps, bool followsOn) {
    const cpxTracked *tracked = trackedOf(tracker, mover);
    const cpBody *body = tracked->entry.object;
    const cpxStride *old = followsOn ? strideOf(tracker, tracked) : NULL;
    const cpxPose neighbour = old ? old->whole : (cpxPose){cpvzero, 0};
    const cpFloat then = cpvdist(mover->next.position, mover->pose.position) +
                         cpvlength(mover->nudge.position),
                  spinThen = cpfabs(mover->next.angle - mover->pose.angle);
    const cpVect centre =
        cpvadd(mover->pose.position, cpvrotate(body->cog, cpvforangle(mover->pose.angle)));
    const cpVect move = cpvsub(body->p, centre);
    const cpFloat turn = body->a - mover->pose.angle;
    // Overlaps are pushed apart with no velocity, and compact frames are rounded.
    const bool slid =
        isSmooth(cpvlength(move), steps * cpfmax(then, cpvlength(body->v) * tracker->dt),
                 2 * tracker->space->collisionSlop, cpvdist(move, neighbour.position));
    const bool turned =
        isSmooth(cpfabs(turn), steps * cpfmax(spinThen, cpfabs(body->w) * tracker->dt),
                 (cpFloat)0.02, cpfabs(turn - neighbour.angle));
    mover->pose.position = centre;
    mover->next = (cpxPose){move, turn};
    mover->nudge = (cpxPose){slid ? move : cpvzero, turned ? turn : 0};
}

void cpxStrideFromMovers(cpxTracker *tracker, cpxMovers *movers, cpFloat steps, bool followsOn) {
    for (size_t i = 0; i < movers->count; i++)
        judgeMover(tracker, &movers->items[i], steps, followsOn);
    cpxStrides *strides = &tracker->strides;
    const cpArray *awake = tracker->space->dynamicBodies;
    const cpFloat seconds = steps * tracker->dt;
    strides->count = 0;
    if (!CPX_RESERVE(*strides, movers->count + (size_t)awake->num)) return;
    for (size_t i = 0; i < movers->count; i++) {
        const cpxMover *mover = &movers->items[i];
        cpxTracked *tracked = trackedOf(tracker, mover);
        if (tracked->entry.place == CPX_PLACE_NONE) continue;
        tracked->as.body.stride = (uint32_t)strides->count;
        CPX_APPEND(*strides,
                   (cpxStride){tracked->entry.object, mover->pose.position, mover->nudge.position,
                               mover->pose.angle, mover->nudge.angle, seconds, mover->next});
    }
    // A belt's parts are in no frame. With no move, they are drawn by their velocities.
    for (int i = 0; i < awake->num; i++) {
        const cpBody *body = awake->arr[i];
        cpxTracked *tracked = cpxTrackerFind(tracker, body);
        if (!tracked || !tracked->isPart) continue;
        tracked->as.body.stride = (uint32_t)strides->count;
        CPX_APPEND(*strides, (cpxStride){body, body->p, .angle = body->a, .seconds = seconds});
    }
}

void cpxTrustStride(cpxTracker *tracker, uint64_t id) {
    const cpxTracked *tracked = cpxMapGet(&tracker->byId, id);
    cpxStride *stride =
        tracked && tracked->kind == CPX_OBJECT_BODY ? strideOf(tracker, tracked) : NULL;
    if (!stride) return;
    // A move makes whole turns at once.
    stride->move = stride->whole.position;
    stride->turn = (cpFloat)remainder(stride->whole.angle, 2 * CP_PI);
    stride->angle += stride->whole.angle - stride->turn;
}

cpxPose cpxSmoothStride(const cpxTracker *tracker, const cpBody *body) {
    const cpxStride *stride = strideOf(tracker, cpxTrackerFind(tracker, body));
    return stride ? (cpxPose){stride->move, stride->turn} : (cpxPose){cpvzero, 0};
}

void cpxForgetStrides(cpxTracker *tracker) {
    tracker->strides.count = 0;
}

/// Bodies turn about their centre of gravity, so that is the point to move in a straight line.
static cpxPose poseAbout(const cpBody *body, cpVect centre, cpFloat angle) {
    if (cpveql(body->cog, cpvzero)) return (cpxPose){centre, angle};
    return (cpxPose){cpvsub(centre, cpvrotate(body->cog, cpvforangle(angle))), angle};
}

/// Where its velocity takes it in `seconds`.
static cpxPose poseAfter(const cpBody *body, cpFloat seconds) {
    if (!body->space || cpxIsResting(body)) return cpxPoseOf(body);
    const cpVect centre = cpvadd(body->p, cpvmult(cpvadd(body->v, body->v_bias), seconds));
    return poseAbout(body, centre, body->a + (body->w + body->w_bias) * seconds);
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
        return poseAfter(body, -share * stride->seconds);
    return poseAbout(body, slid ? cpvsub(body->p, cpvmult(move, share)) : body->p,
                     turned ? body->a - turn * share : body->a);
}

// Setting a pose, which wakes nothing, and carrying a body over a seek.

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
    for (cpArbiter *arbiter = body->arbiterList, *next = NULL; arbiter; arbiter = next) {
        next = cpArbiterNext(arbiter, body);
        // A static body may have shapes in another space too, whose arbiters are no pairs of ours.
        if (arbiter->a->space != pairs->space) continue;
        cpxPair *pair = cpxPairOf(arbiter);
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
         arbiter = cpArbiterNext(arbiter, body)) {
        if (arbiter->a->space == tracker->space) cpxWake(tracker, cpxArbiterPartner(arbiter, body));
    }
    if (hasMoved) dropContacts(&tracker->physics.pairs, body);
    cpxSetPose(body, carried->pose);
    body->v = carried->velocity;
    body->w = carried->spin;
    body->v_bias = cpvzero;
    body->w_bias = 0;
    cpxSetTag(tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    cpxReindexBody(tracker, body);
}

// The awake bodies, and how large they are.

void cpxEachAwakeBody(const cpxTracker *tracker, cpSpaceBodyIteratorFunc func, void *data) {
    const cpArray *awake = tracker->space->dynamicBodies;
    for (int i = 0; i < awake->num; i++) func(awake->arr[i], data);
}

/// A line or a sliver counts by its length, and a point not at all.
static double thicknessOf(const cpShape *shape) {
    const double length = cpfmax(shape->bb.r - shape->bb.l, shape->bb.t - shape->bb.b);
    if (!(length > 0)) return INFINITY;
    const double thickness = shape->massInfo.area / length;
    return thickness > length / 32 ? thickness : length / 32;
}

cpxScale cpxMeasureMovers(const cpxTracker *tracker) {
    const cpArray *awake = tracker->space->dynamicBodies;
    double thinnest = INFINITY, farthest = 0;
    for (int i = 0; i < awake->num; i++) {
        const cpBody *body = awake->arr[i];
        double thickness = thinnest;
        for (const cpShape *shape = body->shapeList; shape; shape = shape->next) {
            const double own = thicknessOf(shape);
            if (own < thickness) thickness = own;
        }
        // A belt's parts are not in the frames.
        if (thickness < thinnest && !cpxTrackerFind(tracker, body)->isPart) thinnest = thickness;
        if (cpvlengthsq(body->cog) > farthest) farthest = cpvlengthsq(body->cog);
    }
    return (cpxScale){thinnest, cpxSqrt(farthest)};
}
