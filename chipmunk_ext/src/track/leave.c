// Leaving a space as a plain one. The world may be freed because memory ran out, so this cannot
// rely on a scan: it finds what is really in the space by itself.
#include "internal.h"

static void notePresent(void *context, cpxObjectKind kind, void *object) {
    cpxTracker *tracker = context;
    cpxTracked *tracked = cpxTrackerIdentify(tracker, kind, object);
    if (tracked && (!tracked->isMissing || !tracker->isAttached)) tracked->epoch = tracker->epoch;
}

static void noteBody(cpBody *body, void *tracker) {
    notePresent(tracker, CPX_OBJECT_BODY, body);
    cpxTrackerEachAttachment(tracker, body, notePresent, tracker);
}

static void noteShape(cpShape *shape, void *tracker) {
    notePresent(tracker, CPX_OBJECT_SHAPE, shape);
}

static void noteConstraint(cpConstraint *constraint, void *tracker) {
    notePresent(tracker, CPX_OBJECT_CONSTRAINT, constraint);
}

static void takeOut(void *tracker, cpxObjectKind kind, void *object) {
    cpxTrackerTakeOut(tracker, kind, object, CPX_PLACE_REMOVED);
}

static void loseInPlay(cpxTracker *tracker, bool presentToo) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_IN_PLAY) continue;
        const bool isPresent = tracked->epoch == tracker->epoch;
        if (isPresent && presentToo)
            cpxSetTag(tracker, (cpxObjectKind)tracked->kind, tracked->entry.object, CPX_TAG_NONE);
        if (presentToo || !isPresent) cpxLose(tracked);
    }
}

/// So that no removal has to search.
static void noteSlots(cpxTracker *tracker) {
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(tracker->space, list);
        for (int i = 0; i < array->num; i++) {
            cpxTracked *tracked = cpxTrackerFind(tracker, array->arr[i]);
            if (tracked) cpxNoteWhereSeen(tracked, list, (size_t)i);
        }
    }
}

void cpxTrackerLeaveSpace(cpxTracker *tracker) {
    cpSpace *space = tracker->space;
    // Post-step callbacks may free objects, so they wait until none is in use here.
    space->skipPostStep = cpTrue;
    cpxTrackerAttach(tracker);
    tracker->epoch++;
    noteBody(space->staticBody, tracker);
    cpSpaceEachBody(space, noteBody, tracker);
    cpSpaceEachShape(space, noteShape, tracker);
    cpSpaceEachConstraint(space, noteConstraint, tracker);
    loseInPlay(tracker, false);
    noteSlots(tracker);
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || !tracked->isOwned || tracked->entry.place == CPX_PLACE_NONE) continue;
        if (tracked->kind == CPX_OBJECT_BODY)
            cpxTrackerEachAttachment(tracker, tracked->entry.object, takeOut, tracker);
        cpxTrackerRemove(tracked, CPX_PLACE_NONE);
    }
    loseInPlay(tracker, true);
    cpxLeaveShelf(tracker);
    cpxTrackerSetOwner(tracker, NULL, NULL);
    space->skipPostStep = cpFalse;
    cpxTrackerRunPostStepCallbacks(tracker);
}
