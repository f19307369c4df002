// Leaving a space as a plain one. The world may be freed because memory ran out, so this cannot
// rely on a census: it finds what is really in the space by itself.
#include "internal.h"

static void notePresent(void *context, cpxObjectKind kind, void *object) {
    cpxEngine *engine = context;
    cpxTracked *tracked = cpxEngineIdentify(engine, kind, object);
    if (tracked && (!tracked->isMissing || !engine->isAttached)) tracked->epoch = engine->epoch;
}

static void noteBody(cpBody *body, void *engine) {
    notePresent(engine, CPX_OBJECT_BODY, body);
    cpxBodyEachAttachment(body, notePresent, engine);
}

static void noteShape(cpShape *shape, void *engine) {
    notePresent(engine, CPX_OBJECT_SHAPE, shape);
}

static void noteConstraint(cpConstraint *constraint, void *engine) {
    notePresent(engine, CPX_OBJECT_CONSTRAINT, constraint);
}

static void takeOut(void *engine, cpxObjectKind kind, void *object) {
    cpxEngineTakeOut(engine, kind, object, CPX_PLACE_ASIDE);
}

static void loseInPlay(cpxEngine *engine, bool presentToo) {
    for (size_t i = 0; i < engine->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(engine->ledger->entries.items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_IN_PLAY) continue;
        if (presentToo || tracked->epoch != engine->epoch) cpxLose(tracked);
    }
}

/// A shape that the game added directly, when there was no memory to note it, is in no index.
static void indexLeftovers(cpBody *body, void *data) {
    const cpSpace *space = data;
    cpSpatialIndex *index = cpxIsResting(body) ? space->staticShapes : space->dynamicShapes;
    CP_BODY_FOREACH_SHAPE(body, shape) {
        if (!cpSpatialIndexContains(space->staticShapes, shape, shape->hashid) &&
            !cpSpatialIndexContains(space->dynamicShapes, shape, shape->hashid))
            cpSpatialIndexInsert(index, shape, shape->hashid);
    }
}

void cpxEngineLeaveSpace(cpxEngine *engine) {
    cpSpace *space = engine->space;
    // Post-step callbacks may free objects, so they wait until none is in use here.
    space->skipPostStep = cpTrue;
    engine->epoch++;
    noteBody(space->staticBody, engine);
    cpSpaceEachBody(space, noteBody, engine);
    cpSpaceEachShape(space, noteShape, engine);
    cpSpaceEachConstraint(space, noteConstraint, engine);
    loseInPlay(engine, false);
    for (size_t i = 0; i < engine->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(engine->ledger->entries.items[i]);
        if (!tracked || !tracked->isOwned || tracked->entry.place == CPX_PLACE_NONE) continue;
        if (tracked->kind == CPX_OBJECT_BODY)
            cpxBodyEachAttachment(tracked->entry.object, takeOut, engine);
        cpxEngineRemove(tracked, CPX_PLACE_NONE);
    }
    cpxDetachIndex(engine);
    indexLeftovers(space->staticBody, space);
    cpSpaceEachBody(space, indexLeftovers, space);
    loseInPlay(engine, true);
    space->skipPostStep = cpFalse;
    cpxEngineRunPostStepCallbacks(engine);
}
