// A tracker's life: taking over a space, stepping it, and leaving it a plain one again.
#include "../base/error.h"
#include "internal.h"

const char *cpxTrackerWhyUnsupported(const cpxTracker *tracker) {
    return tracker->embeddedCount
               ? "the space has an object that is embedded in memory that rewinds; make it with "
                 "cp*New and keep a pointer to it there"
               : "the space has a shape or constraint of a custom class; use Chipmunk's own "
                 "classes";
}

static cpxStatus checkSpace(const cpSpace *space, const char *caller) {
    if (space->locked || space->skipPostStep) {
        return cpxFail(
            CPX_ERROR_STATE, caller,
            "the space is locked; make the world outside its steps, queries and callbacks");
    }
    if (!cpxSpaceOwner(space)) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "the space has a world already; use that one, or free it first");
}

static bool isLeaving(const cpxPhysics *physics, const void *object) {
    const void *tracker = (const char *)physics - offsetof(cpxTracker, physics);
    const cpxTracked *tracked = cpxTrackerFind(tracker, object);
    return tracked && tracked->queued && tracked->intent != CPX_PLACE_IN_PLAY;
}

cpxStatus cpxTrackerNew(cpSpace *space, double dt, cpxLedger *ledger, cpxTracker **tracker,
                        const char *caller) {
    cpxChipmunk chipmunk;
    cpxStatus status = cpxCheckChipmunk(&chipmunk, caller);
    if (status == CPX_OK) status = checkSpace(space, caller);
    if (status != CPX_OK) return status;
    cpxTracker *made = *tracker = cpxAllocate(1, sizeof *made);
    if (!made) return cpxFailMemory(caller);
    made->space = made->physics.space = space;
    made->ledger = ledger;
    made->dt = (cpFloat)dt;
    made->latestStamp = space->stamp;
    if (!cpxNewBroadphase(made)) return cpxFailMemory(caller);
    cpxPhysics *physics = &made->physics;
    physics->chipmunk = chipmunk;
    physics->wakeGroupOf = cpxWakeGroupOf;
    physics->isLeaving = isLeaving;
    cpxPairsInit(&physics->pairs, space, &physics->chipmunk, physics->phase);
    cpxSolverInit(&physics->solver);
    const bool succeeded = cpxAddSpaceEntries(made) &&
                           cpxTrackAlone(made, CPX_OBJECT_BODY, space->staticBody) &&
                           cpxTrackerScan(made);
    if (succeeded && !made->customCount) return CPX_OK;
    cpxTrackerLeaveSpace(made);
    if (!succeeded) return cpxFailMemory(caller);
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the space has a shape or constraint of a custom class, which cannot be "
                   "recorded; use Chipmunk's own classes");
}

void cpxTrackerFree(cpxTracker *tracker) {
    if (!tracker) return;
    cpxSolverFree(&tracker->physics.solver);
    cpxSlowFree(&tracker->physics.slow);
    cpxContinuousFree(&tracker->physics.continuous);
    cpxMap *const maps[] = {&tracker->records, &tracker->byId, &tracker->removed,
                            &tracker->names.bodies, &tracker->names.labels};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++) cpxMapFree(maps[i]);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxFree(tracker->listCopies[list].objects.items);
        cpxFree(tracker->listCopies[list].records.items);
    }
    for (int type = 0; type < CP_NUM_SHAPES; type++) {
        cpxFree(tracker->statics[type].rows.items);
        cpxFree(tracker->statics[type].copies.items);
    }
    void *const arrays[] = {tracker->sets[CPX_SET_EXPECTED].items,
                            tracker->sets[CPX_SET_MISSING].items,
                            tracker->sets[CPX_SET_MOVED].items,
                            tracker->sleepers.items,
                            tracker->physics.solvableRoom.items,
                            tracker->strides.items,
                            tracker->bare.items,
                            tracker->skipsNextScan.items,
                            tracker->contactBlocks.all.items,
                            tracker->faceBlocks.all.items,
                            tracker->sorted.items,
                            tracker->late.items,
                            tracker->heads.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(tracker);
}

// The tracker's part in a step.

void cpxTrackerSetPulls(cpxTracker *tracker, const cpxPulls *pulls) {
    tracker->physics.pulls = pulls;
}

void cpxTrackerSetPartOwner(cpxTracker *tracker, cpxPartOwner *owner) {
    tracker->physics.partOwner = owner;
}

cpxSlow *cpxTrackerGetSlow(cpxTracker *tracker) {
    return &tracker->physics.slow;
}

void cpxTrackerBeginSlowStep(cpxTracker *tracker, cpFloat dt) {
    cpxScaleBeforeMoving(&tracker->physics, dt);
}

void cpxTrackerEndSlowStep(cpxTracker *tracker) {
    cpxSlow *slow = &tracker->physics.slow;
    CPX_ASSERT(!slow->hasScaledMasses && !slow->contacts.count && !slow->motors.count);
    if (slow->bodies.count) cpxMapClear(&slow->byBody);
    slow->zones.count = slow->bodies.count = 0;
    tracker->physics.isOutOfMemory |= slow->isOutOfMemory;
    slow->isOutOfMemory = false;
}

bool cpxTrackerIsBusy(const cpxTracker *tracker) {
    return tracker->space->locked || tracker->space->skipPostStep;
}

bool cpxTrackerTakeOutOfMemory(cpxTracker *tracker) {
    const bool wasOutOfMemory = tracker->physics.isOutOfMemory;
    tracker->physics.isOutOfMemory = false;
    return wasOutOfMemory;
}

cpBody *cpxTrackerGetRunaway(const cpxTracker *tracker) {
    return tracker->physics.runaway;
}

void cpxTrackerExpectEdits(cpxTracker *tracker) {
    tracker->trust = CPX_TRUST_NONE;
}

void cpxTrackerRefreshShapes(cpxTracker *tracker) {
    if (tracker->trust == CPX_TRUST_ALL) return;
    cpxCacheAwakeShapes(&tracker->physics);
    tracker->trust = CPX_TRUST_SHAPES;
}

static void retag(cpBody *body, void *tracker) {
    cpxSetTag(tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
}

void cpxTrackerStep(cpxTracker *tracker, cpFloat dt, bool isContinuous, bool forDrawing) {
    cpSpace *space = tracker->space;
    cpxPhysics *physics = &tracker->physics;
    CPX_ASSERT(!tracker->isStepping && !space->locked);
    const bool isScanned = cpxTrackerScan(tracker);
    physics->isOutOfMemory |= !isScanned;
    if (forDrawing && isScanned) cpxNoteStrides(tracker, dt);

    tracker->isStepping = true;
    space->skipPostStep = cpTrue;
    bool ranGameCode = true;
    if (physics->pairs.isOutOfSync) {
        // There was no memory to take the space back from Chipmunk's own index or arbiters.
        cpSpaceStep(space, dt);
        cpxStopRunaways(physics);
    } else {
        cpxPairsCatchUp(&physics->pairs);
        ranGameCode = cpxStep(physics, dt, isContinuous);
    }
    tracker->trust = ranGameCode ? CPX_TRUST_NONE : CPX_TRUST_ALL;
    if (isScanned) {
        for (size_t i = 0; i < tracker->bare.count; i++) retag(tracker->bare.items[i], tracker);
    } else {
        cpSpaceEachBody(space, retag, tracker);
        retag(space->staticBody, tracker);
    }
    tracker->isStepping = false;
    cpxReindexMoved(tracker);
    space->skipPostStep = cpFalse;
}

static void skipShape(cpShape *shape, void *data) {
    (void)shape, (void)data;
}

// It does so at the end of any query, such as this one that finds nothing.
void cpxRunChipmunksUnlock(cpSpace *space) {
    if (space->postStepCallbacks->num || space->rousedBodies->num)
        cpSpaceBBQuery(space, cpBBNew(0, 0, 0, 0), CP_SHAPE_FILTER_NONE, skipShape, NULL);
}

void cpxTrackerRunPostStepCallbacks(cpxTracker *tracker) {
    if (!tracker->space->postStepCallbacks->num) return;
    cpxTrackerExpectEdits(tracker);
    cpxRunChipmunksUnlock(tracker->space);
}

// Leaving a space as a plain one. The world may be freed because memory ran out, so this cannot
// rely on a scan: it finds what is really in the space by itself.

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

static void loseInPlay(cpxTracker *tracker, bool presentToo) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_IN_PLAY) continue;
        const bool isPresent = tracked->epoch == tracker->epoch;
        if (isPresent && presentToo) cpxUntag(tracked);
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

/// For a walk down the ledger: starts fetching what the removal of the records to come will need.
static void prefetchBefore(const cpxTracker *tracker, size_t id) {
    if (id < 16) return;
    cpxEntry *const *entry = &tracker->ledger->entries.items[id];
    if (entry[-16]) cpxPrefetchBytes(entry[-16], sizeof(cpxTracked));
    const cpxTracked *soon = cpxAsTracked(entry[-8]);
    if (!soon) return;
    cpxPrefetchBytes(soon->entry.object, sizeof(cpBody));
    cpxMapPrefetch(&tracker->records, (uintptr_t)soon->entry.object);
    if (soon->id) cpxMapPrefetch(&tracker->byId, soon->id);
    if (soon->isIndexed) cpxMapPrefetch(&tracker->physics.phase->byId, soon->as.shape.id);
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
    // Newest first. Each is then at the end of its lists, and has gone before the ground that it
    // sleeps on, whose removal would wake them all.
    for (size_t i = tracker->ledger->entries.count; i-- > 0;) {
        prefetchBefore(tracker, i);
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || !tracked->isOwned || tracked->entry.place == CPX_PLACE_NONE) continue;
        if (tracked->kind == CPX_OBJECT_BODY)
            cpxTrackerTakeOutAttachments(tracker, tracked->entry.object, CPX_PLACE_REMOVED);
        cpxTrackerRemove(tracked, CPX_PLACE_NONE);
    }
    loseInPlay(tracker, true);
    cpxLeaveBroadphase(tracker);
    cpxTrackerSetOwner(tracker, NULL, NULL);
    space->skipPostStep = cpFalse;
    cpxTrackerRunPostStepCallbacks(tracker);
}
