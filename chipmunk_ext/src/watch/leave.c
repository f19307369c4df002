// Leaving a space as a plain one. The world may be freed because memory ran out, so this cannot
// rely on a census: it finds what is really in the space by itself.
#include "internal.h"

static void notePresent(void *context, cpxObjectKind kind, void *object) {
    cpxWatch *watch = context;
    cpxTracked *tracked = cpxWatchIdentify(watch, kind, object);
    if (tracked && (!tracked->isMissing || !watch->isAttached)) tracked->epoch = watch->epoch;
}

static void noteBody(cpBody *body, void *watch) {
    notePresent(watch, CPX_OBJECT_BODY, body);
    cpxBodyEachAttachment(body, notePresent, watch);
}

static void noteShape(cpShape *shape, void *watch) {
    notePresent(watch, CPX_OBJECT_SHAPE, shape);
}

static void noteConstraint(cpConstraint *constraint, void *watch) {
    notePresent(watch, CPX_OBJECT_CONSTRAINT, constraint);
}

static void takeOut(void *watch, cpxObjectKind kind, void *object) {
    cpxWatchTakeOut(watch, kind, object, CPX_PLACE_REMOVED);
}

static void loseInPlay(cpxWatch *watch, bool presentToo) {
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_IN_PLAY) continue;
        if (presentToo || tracked->epoch != watch->epoch) cpxLose(tracked);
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

void cpxWatchLeaveSpace(cpxWatch *watch) {
    cpSpace *space = watch->space;
    // Post-step callbacks may free objects, so they wait until none is in use here.
    space->skipPostStep = cpTrue;
    watch->epoch++;
    noteBody(space->staticBody, watch);
    cpSpaceEachBody(space, noteBody, watch);
    cpSpaceEachShape(space, noteShape, watch);
    cpSpaceEachConstraint(space, noteConstraint, watch);
    loseInPlay(watch, false);
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked || !tracked->isOwned || tracked->entry.place == CPX_PLACE_NONE) continue;
        if (tracked->kind == CPX_OBJECT_BODY)
            cpxBodyEachAttachment(tracked->entry.object, takeOut, watch);
        cpxWatchRemove(tracked, CPX_PLACE_NONE);
    }
    cpxDetachIndex(watch);
    indexLeftovers(space->staticBody, space);
    cpSpaceEachBody(space, indexLeftovers, space);
    loseInPlay(watch, true);
    cpxWatchSetOwner(watch, NULL);
    space->skipPostStep = cpFalse;
    cpxWatchRunPostStepCallbacks(watch);
}
