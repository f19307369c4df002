// Putting objects into the space and taking them out, on the world's behalf.
#include "cache.h"

static void addShape(cpxEngine *engine, cpShape *shape) {
    // Chipmunk after 7.0.3 asserts that even a static body has been added.
    cpBody *body = shape->body;
    cpSpace *bodySpace = body->space;
    if (!bodySpace) {
        cpxTrackRogue(engine, body);
        engine->pretender = body;
        body->space = engine->space;
    }
    cpSpaceAddShape(engine->space, shape);
    engine->pretender = NULL;
    body->space = bodySpace;
}

void cpxEngineAdd(cpxTracked *tracked) {
    cpxEngine *engine = tracked->engine;
    void *object = tracked->entry.object;
    if (tracked->kind == CPX_OBJECT_SHAPE) {
        addShape(engine, object);
        return;
    }
    if (tracked->kind == CPX_OBJECT_BODY) {
        cpSpaceAddBody(engine->space, object);
    } else {
        cpSpaceAddConstraint(engine->space, object);
    }
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag((cpxObjectKind)tracked->kind, object, CPX_TAG_IN_PLAY);
}

static void removeShape(cpxEngine *engine, cpShape *shape) {
    // Chipmunk would run post-step callbacks with the shape half removed.
    cpSpace *space = engine->space;
    const cpBool skipPostStep = space->skipPostStep;
    space->skipPostStep = cpTrue;
    cpxSeparateShape(engine, shape);
    cpSpaceRemoveShape(space, shape);
    space->skipPostStep = skipPostStep;
}

static void removeObject(cpxEngine *engine, cpxObjectKind kind, void *object) {
    if (cpxObjectSpace(kind, object) != engine->space) return;
    if (kind == CPX_OBJECT_BODY) cpSpaceRemoveBody(engine->space, object);
    if (kind == CPX_OBJECT_SHAPE) removeShape(engine, object);
    if (kind == CPX_OBJECT_CONSTRAINT) cpSpaceRemoveConstraint(engine->space, object);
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
        cpxTracked *body = cpxEngineFind(attachment->engine, bodies[i]);
        if (body) body->isPinned = true;
    }
}

void cpxEngineRemove(cpxTracked *tracked, cpxPlace place) {
    if (place == CPX_PLACE_ASIDE && tracked->isOwned && tracked->kind != CPX_OBJECT_BODY)
        pinBodies(tracked);
    removeObject(tracked->engine, (cpxObjectKind)tracked->kind, tracked->entry.object);
    tracked->isRogue = false;
    cpxSetPlace(tracked, place);
    tracked->isDestroyed = place == CPX_PLACE_NONE;
    cpxEngineKeep(tracked);
}

cpxTracked *cpxEngineTakeOut(cpxEngine *engine, cpxObjectKind kind, void *object, cpxPlace place) {
    cpxTracked *tracked = cpxEngineTrack(engine, kind, object);
    if (tracked) {
        cpxEngineRemove(tracked, place);
    } else {
        removeObject(engine, kind, object);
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

void cpxEngineEachAside(cpxEngine *engine, const cpBody *body, cpxAttachmentFunc func,
                        void *context) {
    // Backwards, since `func` may take the one that it is given off the list.
    for (size_t i = engine->aside.count; i-- > 0;) {
        const cpxTracked *tracked = engine->aside.items[i];
        if (!tracked->isOwned) continue;
        const cpBody *bodies[2];
        bodiesOf(tracked, bodies);
        if (bodies[0] == body || bodies[1] == body)
            func(context, (cpxObjectKind)tracked->kind, tracked->entry.object);
    }
}
