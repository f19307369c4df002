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
    cpxWatchEachAttachment(watch, body, notePresent, watch);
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
        const bool isPresent = tracked->epoch == watch->epoch;
        if (isPresent && presentToo)
            cpxSetTag(watch, (cpxObjectKind)tracked->kind, tracked->entry.object, CPX_TAG_NONE);
        if (presentToo || !isPresent) cpxLose(tracked);
    }
}

/// So that no removal has to search.
static void noteSlots(cpxWatch *watch) {
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(watch->space, list);
        for (int i = 0; i < array->num; i++) {
            cpxTracked *tracked = cpxWatchFind(watch, array->arr[i]);
            if (tracked) cpxNoteWhereSeen(tracked, list, (size_t)i);
        }
    }
}

void cpxWatchLeaveSpace(cpxWatch *watch) {
    cpSpace *space = watch->space;
    // Post-step callbacks may free objects, so they wait until none is in use here.
    space->skipPostStep = cpTrue;
    cpxWatchAttach(watch);
    watch->epoch++;
    noteBody(space->staticBody, watch);
    cpSpaceEachBody(space, noteBody, watch);
    cpSpaceEachShape(space, noteShape, watch);
    cpSpaceEachConstraint(space, noteConstraint, watch);
    loseInPlay(watch, false);
    noteSlots(watch);
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked || !tracked->isOwned || tracked->entry.place == CPX_PLACE_NONE) continue;
        if (tracked->kind == CPX_OBJECT_BODY)
            cpxWatchEachAttachment(watch, tracked->entry.object, takeOut, watch);
        cpxWatchRemove(tracked, CPX_PLACE_NONE);
    }
    loseInPlay(watch, true);
    cpxLeaveShelf(watch);
    cpxWatchSetOwner(watch, NULL, NULL);
    space->skipPostStep = cpFalse;
    cpxWatchRunPostStepCallbacks(watch);
}
