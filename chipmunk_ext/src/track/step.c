// The tracker's part in a step.
#include "internal.h"

void cpxTrackerSetPartOwner(cpxTracker *tracker, cpxPartOwner *owner) {
    tracker->physics.partOwner = owner;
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

void cpxTrackerStep(cpxTracker *tracker, cpFloat dt, bool forDrawing) {
    cpSpace *space = tracker->space;
    cpxPhysics *physics = &tracker->physics;
    const bool isCounted = cpxTrackerScan(tracker);
    physics->isOutOfMemory |= !isCounted;
    if (forDrawing && isCounted) cpxNoteStrides(tracker, dt);

    tracker->isStepping = true;
    space->skipPostStep = cpTrue;
    bool ranGameCode = true;
    if (physics->pairs.isOutOfSync) {
        // There was no memory to take the space back from Chipmunk's own index or arbiters.
        cpSpaceStep(space, dt);
        cpxStopRunaways(physics);
    } else {
        cpxPairsCatchUp(&physics->pairs);
        ranGameCode = cpxStep(physics, dt);
    }
    tracker->trust = ranGameCode ? CPX_TRUST_NONE : CPX_TRUST_ALL;
    if (isCounted) {
        for (size_t i = 0; i < tracker->bare.count; i++) retag(tracker->bare.items[i], tracker);
    } else {
        cpSpaceEachBody(space, retag, tracker);
        retag(space->staticBody, tracker);
    }
    tracker->isStepping = false;
    space->skipPostStep = cpFalse;
}

static void skipShape(cpShape *shape, void *data) {
    (void)shape, (void)data;
}

// Chipmunk runs them whenever its last lock comes off, as at the end of any query.
void cpxTrackerRunPostStepCallbacks(cpxTracker *tracker) {
    if (!tracker->space->postStepCallbacks->num) return;
    cpxTrackerExpectEdits(tracker);
    cpSpaceBBQuery(tracker->space, cpBBNew(0, 0, 0, 0), CP_SHAPE_FILTER_NONE, skipShape, NULL);
}
