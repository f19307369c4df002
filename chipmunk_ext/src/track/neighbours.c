// Which shapes and joints are next to which, among those of one body.
//
// For a joint in play, the neighbours mirror its bodies' own lists. Those are linked one way only,
// and a static body's may be long and asleep: this is how a joint's removal finds the one before
// it, whose link changes. For a removed shape or joint they are a list of the tracker's own.
#include "internal.h"

static cpxNeighbours *neighboursOn(cpxTracked *attachment, const cpBody *body) {
    return &attachment->neighbours[attachment->bodies[0] != body];
}

static int sidesOf(const cpxTracked *attachment) {
    return attachment->bodies[0] == attachment->bodies[1] ? 1 : 2;
}

/// Either may be NULL. A joint that loses the one after it must be looked at again.
static void connect(cpxTracked *before, cpxTracked *after, const cpBody *body) {
    cpxTracked *const left = after ? neighboursOn(after, body)->before : NULL;
    cpxTracked *const right = before ? neighboursOn(before, body)->after : NULL;
    if (left) neighboursOn(left, body)->after = NULL;
    if (right) neighboursOn(right, body)->before = NULL;
    if (left && left != before) cpxMarkForScan(left);
    if (before) neighboursOn(before, body)->after = after;
    if (after) neighboursOn(after, body)->before = before;
}

/// Its list of joints is in its image, and it may be sealed.
static void markBodyDirty(const cpxTracker *tracker, const cpBody *body) {
    cpxTracked *tracked = cpxTrackerFind(tracker, body);
    if (tracked) cpxLedgerMarkDirty(tracker->ledger, &tracked->entry);
}

static void setFirstRemoved(cpxTracker *tracker, const cpBody *body, cpxTracked *first) {
    cpxMapRemove(&tracker->removed, (uintptr_t)body);
    if (first) cpxMapPut(&tracker->removed, (uintptr_t)body, first);
}

static bool hasNeighbours(const cpxTracked *attachment) {
    return attachment->entry.place == CPX_PLACE_REMOVED ||
           (attachment->entry.place == CPX_PLACE_IN_PLAY &&
            attachment->kind == CPX_OBJECT_CONSTRAINT);
}

// It goes by the neighbours, so it must come before one of them leaves.
void cpxMarkRestingJointsForScan(cpxTracked *body) {
    if (!body || body->kind != CPX_OBJECT_BODY || !body->as.body.firstJoint) return;
    for (cpxTracked *joint = body->as.body.firstJoint; joint;
         joint = neighboursOn(joint, body->entry.object)->after)
        cpxMarkForScan(joint);
    body->as.body.firstJoint = NULL;
    cpxMarkForScan(body);
}

void cpxJoinNeighbours(cpxTracked *attachment) {
    if (!hasNeighbours(attachment)) return;
    cpxTracker *tracker = attachment->tracker;
    cpxGetBodies(attachment, attachment->bodies);
    for (int side = 0; side < sidesOf(attachment); side++) {
        const cpBody *body = attachment->bodies[side];
        if (attachment->entry.place == CPX_PLACE_IN_PLAY) {
            markBodyDirty(tracker, body);
        } else {
            connect(attachment, cpxMapGet(&tracker->removed, (uintptr_t)body), body);
            setFirstRemoved(tracker, body, attachment);
        }
    }
}

void cpxLeaveNeighbours(cpxTracked *attachment) {
    if (!hasNeighbours(attachment)) return;
    for (int side = 0; side < sidesOf(attachment); side++) {
        const cpBody *body = attachment->bodies[side];
        cpxMarkRestingJointsForScan(cpxTrackerFind(attachment->tracker, body));
        const cpxNeighbours former = attachment->neighbours[side];
        connect(former.before, former.after, body);
        if (attachment->entry.place == CPX_PLACE_IN_PLAY) {
            markBodyDirty(attachment->tracker, body);
            if (former.before) cpxMarkForScan(former.before);
        } else if (!former.before) {
            setFirstRemoved(attachment->tracker, body, former.after);
        }
    }
}

bool cpxNoteNeighbours(cpxTracked *joint) {
    cpxTracker *tracker = joint->tracker;
    cpConstraint *object = joint->entry.object;
    for (int side = 0; side < sidesOf(joint); side++) {
        cpBody *body = side ? object->b : object->a;
        if (body->constraintList == object && joint->neighbours[side].before) {
            connect(NULL, joint, body);
            markBodyDirty(tracker, body);
        }
        cpConstraint *next = cpxOwnJointFrom(tracker->space, cpConstraintNext(object, body), body);
        tracker->hasSeenOutsideJoints |= next != cpConstraintNext(object, body);
        const cpxTracked *noted = joint->neighbours[side].after;
        if (next == (noted ? noted->entry.object : NULL)) continue;
        cpxTracked *after = next ? cpxTrackerTrack(tracker, CPX_OBJECT_CONSTRAINT, next) : NULL;
        if (next && !after) return false;
        connect(joint, after, body);
        markBodyDirty(tracker, body);
    }
    return true;
}

/// Whether a joint can be read: the game may have removed and freed it since the last scan.
static bool isSurelyAlive(const cpxTracked *joint) {
    if (cpxIsWhereSeen(joint, CPX_LIST_JOINTS)) return true;
    // Removing a sleeping joint wakes its bodies.
    for (int side = 0; side < 2 && !cpxIsIn(joint, CPX_SET_EXPECTED); side++) {
        const cpxTracked *body = cpxTrackerFind(joint->tracker, joint->bodies[side]);
        if (body && body->as.body.firstJoint && !cpxIsIn(body, CPX_SET_EXPECTED)) return true;
    }
    return false;
}

static cpConstraint **linkAfter(cpConstraint *joint, const cpBody *body) {
    return joint->a == body ? &joint->next_a : &joint->next_b;
}

void cpxUnlinkJoint(cpxTracker *tracker, cpConstraint *joint, cpBody *body) {
    cpxTracked *tracked = cpxTrackerFind(tracker, joint);
    const cpxTracked *noted = tracked && tracked->entry.place == CPX_PLACE_IN_PLAY
                                  ? neighboursOn(tracked, body)->before
                                  : NULL;
    cpConstraint *before = noted && isSurelyAlive(noted) ? noted->entry.object : NULL;
    if (before && ((before->a != body && before->b != body) || *linkAfter(before, body) != joint))
        before = NULL;
    cpConstraint **link = before ? linkAfter(before, body) : &body->constraintList;
    for (; *link != joint; link = linkAfter(before, body)) before = *link;
    *link = *linkAfter(joint, body);
    cpxTracked *changed = cpxTrackerFind(tracker, before ? (const void *)before : body);
    if (changed) cpxLedgerMarkDirty(tracker->ledger, &changed->entry);
}

/// The record of the target if that is a body, or of one of its bodies if it is a joint; or NULL.
static cpxTracked *bodyOf(const cpxTarget *target, int side) {
    cpxTracked *tracked = cpxAsTracked(target->entry);
    if (tracked && tracked->kind == CPX_OBJECT_CONSTRAINT) {
        // A removed joint can outlive its body, and another object may have that address by now.
        const cpConstraint *joint = tracked->entry.object;
        tracked = cpxTrackerFind(tracked->tracker, side ? joint->b : joint->a);
    }
    return tracked && tracked->kind == CPX_OBJECT_BODY ? tracked : NULL;
}

/// Saves a walk along a level's many joints. A new joint goes at the head of a list, so one of
/// another space is either still there or behind a joint of ours that a scan has looked at.
static bool mayHaveOutsideJoints(const cpxTracked *tracked) {
    const cpxTracker *tracker = tracked->tracker;
    if (tracked->isRogue) return true;
    if (tracked->isMissing) return false;
    const cpConstraint *first = ((const cpBody *)tracked->entry.object)->constraintList;
    return first && (first->space != tracker->space || tracker->hasSeenOutsideJoints);
}

void cpxDetachOutsideJoints(const cpxTarget *target) {
    for (int side = 0; side < 2; side++) {
        cpxTracked *tracked = bodyOf(target, side);
        if (!tracked || tracked->hasDetachedJoints || !mayHaveOutsideJoints(tracked)) continue;
        tracked->hasDetachedJoints = true;
        cpBody *body = tracked->entry.object;
        cpConstraint **detached = &tracked->as.body.outsideJoints;
        for (cpConstraint **link = &body->constraintList; *link;) {
            cpConstraint *joint = *link;
            if (joint->space == tracked->tracker->space) {
                link = linkAfter(joint, body);
                continue;
            }
            *link = *linkAfter(joint, body);
            *detached = joint;
            detached = linkAfter(joint, body);
        }
        *detached = NULL;
    }
}

void cpxPrependJoints(cpBody *body, cpConstraint *chain) {
    cpConstraint **end = &chain;
    while (*end) end = linkAfter(*end, body);
    *end = body->constraintList;
    body->constraintList = chain;
}

void cpxReattachOutsideJoints(const cpxTarget *target) {
    for (int side = 0; side < 2; side++) {
        cpxTracked *tracked = bodyOf(target, side);
        if (!tracked || !tracked->hasDetachedJoints) continue;
        tracked->hasDetachedJoints = false;
        cpxPrependJoints(tracked->entry.object, tracked->as.body.outsideJoints);
    }
}

cpxTracked *cpxNextRemoved(const cpxTracker *tracker, const cpBody *body,
                           const cpxTracked *previous) {
    if (!previous) return cpxMapGet(&tracker->removed, (uintptr_t)body);
    return previous->neighbours[previous->bodies[0] != body].after;
}

void cpxTrackerEachRemoved(cpxTracker *tracker, const cpBody *body, cpxAttachmentFunc func,
                           void *context) {
    for (cpxTracked *tracked = cpxMapGet(&tracker->removed, (uintptr_t)body), *next = NULL; tracked;
         tracked = next) {
        // `func` may take it off the list.
        next = neighboursOn(tracked, body)->after;
        if (!tracked->isOwned || tracked->returnsToGame) continue;
        const cpBody *bodies[2];
        cpxGetBodies(tracked, bodies);
        if (bodies[0] == body || bodies[1] == body)
            func(context, (cpxObjectKind)tracked->kind, tracked->entry.object);
    }
}
