// Putting objects into the space and taking them out, on the world's behalf.
//
// Chipmunk's own removals search the space's lists and walk its whole cache of arbiters, and call
// separate in address order. These do the same work on what is involved alone, in order of key.
#include "../physics/sanity.h"
#include "internal.h"

static void addShape(cpxWatch *watch, cpShape *shape) {
    // Chipmunk after 7.0.3 asserts that even a static body has been added.
    cpBody *body = shape->body;
    cpSpace *bodySpace = body->space;
    if (!bodySpace) {
        cpxTrackRogue(watch, body);
        watch->pretender = body;
        body->space = watch->space;
    }
    cpxWake(watch, body);
    cpSpaceAddShape(watch->space, shape);
    watch->pretender = NULL;
    body->space = bodySpace;
}

void cpxWatchAdd(cpxTracked *tracked) {
    cpxWatch *watch = tracked->watch;
    void *object = tracked->entry.object;
    if (tracked->kind == CPX_OBJECT_SHAPE) {
        addShape(watch, object);
        return;
    }
    const cpxList list = cpxListFor((cpxObjectKind)tracked->kind, object);
    if (list == CPX_LIST_JOINTS) {
        cpxWake(watch, ((cpConstraint *)object)->a);
        cpxWake(watch, ((cpConstraint *)object)->b);
    }
    if (!cpxNoteArrivals(watch, list)) watch->needsFullCensus = true;
    cpxNoteWhereSeen(tracked, list, (size_t)cpxSpaceList(watch->space, list)->num);
    if (list == CPX_LIST_JOINTS) {
        cpSpaceAddConstraint(watch->space, object);
    } else {
        cpSpaceAddBody(watch->space, object);
    }
    cpxNoteEntry(tracked);
}

void cpxWatchMute(cpxWatch *watch, bool muted) {
    watch->isMuted = muted;
}

static cpxPair *lineUpPairs(const cpxWatch *watch, uint32_t proxy) {
    cpxPairSorter sorter = {{NULL}};
    for (cpxPair *pair = watch->physics.phase->proxies.items[proxy].pairs; pair;
         pair = cpxNextSibling(pair, proxy))
        cpxSorterAdd(&sorter, pair);
    return cpxSorterFinish(&sorter);
}

static void endPairs(cpxWatch *watch, const cpShape *shape, uint32_t proxy) {
    cpSpace *space = watch->space;
    cpxPair *first = lineUpPairs(watch, proxy);
    cpxWake(watch, shape->body);
    for (const cpxPair *pair = first; pair && cpxIsStatic(shape->body); pair = pair->nextInLine) {
        if (cpxIsListed(&pair->arbiter))
            cpxWake(watch, cpxArbiterPartner(&pair->arbiter, shape->body));
    }
    space->locked++;
    for (cpxPair *pair = first; pair; pair = pair->nextInLine) {
        cpArbiter *arbiter = &pair->arbiter;
        const bool isOpen = arbiter->state != CP_ARBITER_STATE_CACHED &&
                            cpxFindArbiter(space, arbiter->a, arbiter->b) == arbiter;
        arbiter->state = CP_ARBITER_STATE_INVALIDATED;
        if (isOpen && !watch->isMuted)
            arbiter->handler->separateFunc(arbiter, space, arbiter->handler->userData);
        cpxPairRelease(&watch->physics.pairs, pair);
    }
    cpxUnlock(&watch->physics);
}

static void removeShape(cpxWatch *watch, cpShape *shape) {
    cpSpace *space = watch->space;
    const cpxTracked *tracked = cpxWatchFind(watch, shape);
    if (watch->physics.pairs.isForeign || !tracked || !tracked->isIndexed) {
        // Only when memory has run out. Chipmunk would run post-step callbacks with the shape half
        // removed.
        const cpBool skipPostStep = space->skipPostStep;
        space->skipPostStep = cpTrue;
        cpSpaceRemoveShape(space, shape);
        space->skipPostStep = skipPostStep;
        return;
    }
    endPairs(watch, shape, tracked->as.shape.proxy);
    cpxUnlinkShape(shape);
    // This is the public way to have the body add up its shapes' masses again.
    if (shape->massInfo.m > 0 && cpxBodyIsSane(shape->body))
        cpShapeSetMass(shape, shape->massInfo.m);
    cpxShapeLeft(watch, shape);
    shape->space = NULL;
    shape->hashid = 0;
}

static void removeBody(cpxWatch *watch, cpBody *body) {
    cpxWake(watch, body);
    cpxTakeFromList(watch, cpxListFor(CPX_OBJECT_BODY, body), body);
    body->space = NULL;
}

static void removeJoint(cpxWatch *watch, cpConstraint *joint) {
    cpxWake(watch, joint->a);
    cpxWake(watch, joint->b);
    cpxTakeFromList(watch, CPX_LIST_JOINTS, joint);
    cpxUnlinkJoint(watch, joint, joint->a);
    cpxUnlinkJoint(watch, joint, joint->b);
    joint->space = NULL;
}

static void removeObject(cpxWatch *watch, cpxObjectKind kind, void *object) {
    if (cpxObjectSpace(kind, object) != watch->space) return;
    if (kind == CPX_OBJECT_BODY) removeBody(watch, object);
    if (kind == CPX_OBJECT_SHAPE) removeShape(watch, object);
    if (kind == CPX_OBJECT_CONSTRAINT) removeJoint(watch, object);
}

/// The world keeps its own removed attachments, so the game must not be told to free their bodies.
static void pinBodies(const cpxTracked *attachment) {
    const cpBody *bodies[2];
    cpxGetBodies(attachment, bodies);
    for (int i = 0; i < 2; i++) {
        cpxTracked *body = cpxWatchFind(attachment->watch, bodies[i]);
        if (body) body->isPinned = true;
    }
}

void cpxWatchRemove(cpxTracked *tracked, cpxPlace place) {
    if (place == CPX_PLACE_REMOVED && tracked->isOwned && tracked->kind != CPX_OBJECT_BODY)
        pinBodies(tracked);
    removeObject(tracked->watch, (cpxObjectKind)tracked->kind, tracked->entry.object);
    tracked->isRogue = false;
    cpxSetPlace(tracked, place);
    tracked->isDestroyed = place == CPX_PLACE_NONE;
    cpxWatchKeep(tracked);
}

cpxTracked *cpxWatchTakeOut(cpxWatch *watch, cpxObjectKind kind, void *object, cpxPlace place) {
    cpxTracked *tracked = cpxWatchTrack(watch, kind, object);
    if (tracked) {
        cpxWatchRemove(tracked, place);
    } else {
        removeObject(watch, kind, object);
    }
    return tracked;
}

void cpxWatchEachAttachment(const cpxWatch *watch, cpBody *body, cpxAttachmentFunc func,
                            void *context) {
    for (cpConstraint *joint = body->constraintList, *next = NULL; joint; joint = next) {
        next = cpConstraintNext(joint, body);
        if (joint->space == watch->space) func(context, CPX_OBJECT_CONSTRAINT, joint);
    }
    for (cpShape *shape = body->shapeList, *next = NULL; shape; shape = next) {
        next = shape->next;
        if (shape->space == watch->space) func(context, CPX_OBJECT_SHAPE, shape);
    }
}
