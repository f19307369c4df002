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

void cpxEngineRemove(cpxTracked *tracked, cpxPlace place) {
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
    // Whatever is aside may be edited at any time, so it is always among the watched.
    const cpxEntries *watched = &engine->ledger->watched;
    for (size_t i = 0; engine->asideCount && i < watched->count; i++) {
        cpxEntry *entry = watched->items[i];
        const cpxTracked *tracked = entry->place == CPX_PLACE_ASIDE ? cpxAsTracked(entry) : NULL;
        if (!tracked || !tracked->isOwned || tracked->kind == CPX_OBJECT_BODY) continue;
        const cpConstraint *joint = entry->object;
        const bool isAttached = tracked->kind == CPX_OBJECT_SHAPE
                                    ? cpShapeGetBody(entry->object) == body
                                    : joint->a == body || joint->b == body;
        if (isAttached) func(context, (cpxObjectKind)tracked->kind, entry->object);
    }
}
