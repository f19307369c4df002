// Putting objects into the space and taking them out, on the world's behalf.
#include "../physics/cache.h"

static void addShape(cpxWatch *watch, cpShape *shape) {
    // Chipmunk after 7.0.3 asserts that even a static body has been added.
    cpBody *body = shape->body;
    cpSpace *bodySpace = body->space;
    if (!bodySpace) {
        cpxTrackRogue(watch, body);
        watch->pretender = body;
        body->space = watch->space;
    }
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
    if (tracked->kind == CPX_OBJECT_BODY) {
        cpSpaceAddBody(watch->space, object);
    } else {
        cpSpaceAddConstraint(watch->space, object);
    }
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag((cpxObjectKind)tracked->kind, object, CPX_TAG_IN_PLAY);
}

static void removeShape(cpxWatch *watch, cpShape *shape) {
    // Chipmunk would run post-step callbacks with the shape half removed.
    cpSpace *space = watch->space;
    const cpBool skipPostStep = space->skipPostStep;
    space->skipPostStep = cpTrue;
    cpxSeparateShape(watch, shape);
    cpSpaceRemoveShape(space, shape);
    space->skipPostStep = skipPostStep;
}

static void removeObject(cpxWatch *watch, cpxObjectKind kind, void *object) {
    if (cpxObjectSpace(kind, object) != watch->space) return;
    if (kind == CPX_OBJECT_BODY) cpSpaceRemoveBody(watch->space, object);
    if (kind == CPX_OBJECT_SHAPE) removeShape(watch, object);
    if (kind == CPX_OBJECT_CONSTRAINT) cpSpaceRemoveConstraint(watch->space, object);
}

static void bodiesOf(const cpxTracked *attachment, const cpBody *bodies[2]) {
    const cpShape *shape = attachment->entry.object;
    const cpConstraint *joint = attachment->entry.object;
    bodies[0] = attachment->kind == CPX_OBJECT_SHAPE ? shape->body : joint->a;
    bodies[1] = attachment->kind == CPX_OBJECT_SHAPE ? shape->body : joint->b;
}

/// The world keeps its own removed attachments, so the game must not be told to free their bodies.
static void pinBodies(const cpxTracked *attachment) {
    const cpBody *bodies[2];
    bodiesOf(attachment, bodies);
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

void cpxBodyEachAttachment(cpBody *body, cpxAttachmentFunc func, void *context) {
    for (cpConstraint *joint = body->constraintList, *next = NULL; joint; joint = next) {
        next = cpConstraintNext(joint, body);
        func(context, CPX_OBJECT_CONSTRAINT, joint);
    }
    for (cpShape *shape = body->shapeList, *next = NULL; shape; shape = next) {
        next = shape->next;
        func(context, CPX_OBJECT_SHAPE, shape);
    }
}

void cpxWatchEachAside(cpxWatch *watch, const cpBody *body, cpxAttachmentFunc func, void *context) {
    // Backwards, since `func` may take the one that it is given off the list.
    for (size_t i = watch->aside.count; i-- > 0;) {
        const cpxTracked *tracked = watch->aside.items[i];
        if (!tracked->isOwned) continue;
        const cpBody *bodies[2];
        bodiesOf(tracked, bodies);
        if (bodies[0] == body || bodies[1] == body)
            func(context, (cpxObjectKind)tracked->kind, tracked->entry.object);
    }
}
