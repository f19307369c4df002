// Putting objects into the space and taking them out, on the world's behalf.
//
// Chipmunk's own removals search the space's lists and walk its whole cache of arbiters, and call
// separate in address order. These do the same work on what is involved alone, in order of key.
#include "../physics/bodies.h"
#include "internal.h"

static void addShape(cpxTracker *tracker, cpShape *shape) {
    // Chipmunk after 7.0.3 asserts that even a static body has been added.
    cpBody *body = shape->body;
    cpSpace *bodySpace = body->space;
    if (!bodySpace) {
        cpxTrackRogue(tracker, body);
        tracker->bodyBeingAttached = body;
        body->space = tracker->space;
    }
    cpxWake(tracker, body);
    cpSpaceAddShape(tracker->space, shape);
    cpxFollowShapeChange(shape);
    tracker->bodyBeingAttached = NULL;
    body->space = bodySpace;
}

void cpxTrackerAdd(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    void *object = tracked->entry.object;
    CPX_ASSERT(!tracker->space->locked && !cpxObjectSpace((cpxObjectKind)tracked->kind, object));
    if (tracked->kind == CPX_OBJECT_SHAPE) {
        addShape(tracker, object);
        return;
    }
    const cpxList list = cpxListFor((cpxObjectKind)tracked->kind, object);
    if (list == CPX_LIST_JOINTS) {
        cpxWake(tracker, ((cpConstraint *)object)->a);
        cpxWake(tracker, ((cpConstraint *)object)->b);
    }
    if (!cpxNoteArrivals(tracker, list)) tracker->needsFullScan = true;
    cpxNoteWhereSeen(tracked, list, (size_t)cpxSpaceList(tracker->space, list)->num);
    if (list == CPX_LIST_JOINTS) {
        cpSpaceAddConstraint(tracker->space, object);
    } else {
        cpSpaceAddBody(tracker->space, object);
    }
    cpxNoteEntry(tracked);
    // If this finds no memory, the next scan tries again.
    for (int side = 0; side < 2 && list == CPX_LIST_JOINTS; side++) {
        cpBody *body = side ? ((cpConstraint *)object)->b : ((cpConstraint *)object)->a;
        if (!body->space) cpxTrackRogue(tracker, body);
    }
}

void cpxTrackerMute(cpxTracker *tracker, bool muted) {
    tracker->isMuted = muted;
}

static cpxPair *lineUpPairs(const cpxTracker *tracker, uint32_t proxy) {
    cpxPairSorter sorter = {{NULL}};
    for (cpxPair *pair = tracker->physics.phase->proxies.items[proxy].pairs; pair;
         pair = cpxNextSibling(pair, proxy))
        cpxSorterAdd(&sorter, pair);
    return cpxSorterFinish(&sorter);
}

static void endPairs(cpxTracker *tracker, const cpShape *shape, uint32_t proxy) {
    cpSpace *space = tracker->space;
    cpxPair *first = lineUpPairs(tracker, proxy);
    cpxWake(tracker, shape->body);
    for (const cpxPair *pair = first; pair && cpxIsStatic(shape->body); pair = pair->nextInLine) {
        if (cpxIsListed(&pair->arbiter))
            cpxWake(tracker, cpxArbiterPartner(&pair->arbiter, shape->body));
    }
    space->locked++;
    for (cpxPair *pair = first; pair; pair = pair->nextInLine) {
        cpArbiter *arbiter = &pair->arbiter;
        const bool isOpen = arbiter->state != CP_ARBITER_STATE_CACHED &&
                            cpxFindArbiter(space, arbiter->a, arbiter->b) == arbiter;
        arbiter->state = CP_ARBITER_STATE_INVALIDATED;
        if (isOpen && !tracker->isMuted)
            arbiter->handler->separateFunc(arbiter, space, arbiter->handler->userData);
        cpxPairRelease(&tracker->physics.pairs, pair);
    }
    cpxUnlock(&tracker->physics);
}

static void removeShape(cpxTracker *tracker, cpShape *shape) {
    cpSpace *space = tracker->space;
    const cpxTracked *tracked = cpxTrackerFind(tracker, shape);
    if (tracker->physics.pairs.isOutOfSync || !tracked || !tracked->isIndexed) {
        // Only when memory has run out. Chipmunk would run post-step callbacks with the shape half
        // removed.
        const cpBool skipPostStep = space->skipPostStep;
        space->skipPostStep = cpTrue;
        cpSpaceRemoveShape(space, shape);
        space->skipPostStep = skipPostStep;
        return;
    }
    endPairs(tracker, shape, tracked->as.shape.proxy);
    cpxUnlinkShape(shape);
    // This is the public way to have the body add up its shapes' masses again.
    if (shape->massInfo.m > 0 && cpxBodyIsSane(shape->body)) {
        cpShapeSetMass(shape, shape->massInfo.m);
        cpxFollowMassChange(shape->body);
    }
    cpxShapeLeft(tracker, shape);
    shape->space = NULL;
    shape->hashid = 0;
}

static void removeBody(cpxTracker *tracker, cpBody *body) {
    cpxWake(tracker, body);
    cpxTakeFromList(tracker, cpxListFor(CPX_OBJECT_BODY, body), body);
    body->space = NULL;
}

static void removeJoint(cpxTracker *tracker, cpConstraint *joint) {
    cpxWake(tracker, joint->a);
    cpxWake(tracker, joint->b);
    cpxTakeFromList(tracker, CPX_LIST_JOINTS, joint);
    cpxUnlinkJoint(tracker, joint, joint->a);
    cpxUnlinkJoint(tracker, joint, joint->b);
    joint->space = NULL;
}

static void removeObject(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    if (cpxObjectSpace(kind, object) != tracker->space) return;
    CPX_ASSERT(!tracker->space->locked);
    if (kind == CPX_OBJECT_BODY) removeBody(tracker, object);
    if (kind == CPX_OBJECT_SHAPE) removeShape(tracker, object);
    if (kind == CPX_OBJECT_CONSTRAINT) removeJoint(tracker, object);
}

/// The world keeps its own removed attachments, so the game must not be told to free their bodies.
static void pinBodies(const cpxTracked *attachment) {
    const cpBody *bodies[2];
    cpxGetBodies(attachment, bodies);
    for (int i = 0; i < 2; i++) {
        cpxTracked *body = cpxTrackerFind(attachment->tracker, bodies[i]);
        if (body) body->isPinned = true;
    }
}

/// Whether a removed shape or joint that is still recorded refers to the body.
static bool isReferredTo(const cpxTracked *body) {
    for (const cpxTracked *next = cpxNextRemoved(body->tracker, body->entry.object, NULL); next;
         next = cpxNextRemoved(body->tracker, body->entry.object, next)) {
        if (next->staysRecorded || next->isOwned) return true;
    }
    return false;
}

static void leaveOutOfHash(cpxTracked *body) {
    body->isHashedWhenOut = false;
    for (cpxTracked *next = cpxNextRemoved(body->tracker, body->entry.object, NULL); next;
         next = cpxNextRemoved(body->tracker, body->entry.object, next))
        next->isHashedWhenOut = false;
}

void cpxTrackerRemove(cpxTracked *tracked, cpxPlace place) {
    CPX_ASSERT(place != CPX_PLACE_IN_PLAY);
    const bool isBody = tracked->kind == CPX_OBJECT_BODY;
    const bool wasRemoved = tracked->entry.place == CPX_PLACE_REMOVED;
    const bool lingers =
        isBody && place == CPX_PLACE_NONE && tracked->isOwned && isReferredTo(tracked);
    if (place == CPX_PLACE_REMOVED && tracked->isOwned && !isBody) pinBodies(tracked);
    removeObject(tracked->tracker, (cpxObjectKind)tracked->kind, tracked->entry.object);
    tracked->isRogue = false;
    cpxSetPlace(tracked, lingers ? CPX_PLACE_REMOVED : place);
    tracked->isDestroyed = tracked->entry.place == CPX_PLACE_NONE;
    cpxTrackerKeep(tracked);
    if (lingers) {
        cpxMarkFreedBody(tracked);
        leaveOutOfHash(tracked);
    }
    for (int side = 0; side < 2 && !isBody && wasRemoved && place == CPX_PLACE_NONE; side++)
        cpxEndUnusedBody(tracked->tracker, tracked->bodies[side]);
}

void cpxEndUnusedBody(cpxTracker *tracker, const cpBody *body) {
    cpxTracked *tracked = body ? cpxTrackerFind(tracker, body) : NULL;
    if (tracked && cpxIsFreedBody(tracked) && !isReferredTo(tracked))
        cpxTrackerRemove(tracked, CPX_PLACE_NONE);
}

cpxTracked *cpxTrackerTakeOut(cpxTracker *tracker, cpxObjectKind kind, void *object,
                              cpxPlace place) {
    cpxTracked *tracked = cpxTrackerTrack(tracker, kind, object);
    if (tracked) {
        cpxTrackerRemove(tracked, place);
    } else {
        removeObject(tracker, kind, object);
    }
    return tracked;
}

void cpxTrackerEachAttachment(const cpxTracker *tracker, cpBody *body, cpxAttachmentFunc func,
                              void *context) {
    for (cpConstraint *joint = body->constraintList, *next = NULL; joint; joint = next) {
        next = cpConstraintNext(joint, body);
        if (joint->space == tracker->space) func(context, CPX_OBJECT_CONSTRAINT, joint);
    }
    for (cpShape *shape = body->shapeList, *next = NULL; shape; shape = next) {
        next = shape->next;
        if (shape->space == tracker->space) func(context, CPX_OBJECT_SHAPE, shape);
    }
}

typedef struct Removal {
    cpxTracker *tracker;
    cpxPlace place;
} Removal;

static void takeOutAttachment(void *context, cpxObjectKind kind, void *object) {
    const Removal *removal = context;
    cpxTrackerTakeOut(removal->tracker, kind, object, removal->place);
}

void cpxTrackerTakeOutAttachments(cpxTracker *tracker, cpBody *body, cpxPlace place) {
    cpxTrackerEachAttachment(tracker, body, takeOutAttachment, &(Removal){tracker, place});
}
