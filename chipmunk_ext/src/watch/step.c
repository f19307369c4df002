// The watch's part in a step.
#include "internal.h"

void cpxWatchSetPartOwner(cpxWatch *watch, cpxPartOwner *owner) {
    watch->physics.partOwner = owner;
}

bool cpxWatchIsBusy(const cpxWatch *watch) {
    return watch->space->locked || watch->space->skipPostStep;
}

bool cpxWatchTakeStarved(cpxWatch *watch) {
    const bool wasStarved = watch->physics.isStarved;
    watch->physics.isStarved = false;
    return wasStarved;
}

cpBody *cpxWatchGetRunaway(const cpxWatch *watch) {
    return watch->physics.runaway;
}

void cpxWatchExpectEdits(cpxWatch *watch) {
    watch->trust = CPX_TRUST_NONE;
}

void cpxWatchRefreshShapes(cpxWatch *watch) {
    if (watch->trust == CPX_TRUST_ALL) return;
    cpxCacheAwakeShapes(&watch->physics);
    watch->trust = CPX_TRUST_SHAPES;
}

static void retag(cpBody *body, void *watch) {
    cpxSetTag(watch, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
}

void cpxWatchStep(cpxWatch *watch, cpFloat dt, bool forDrawing) {
    cpSpace *space = watch->space;
    cpxPhysics *physics = &watch->physics;
    const bool isCounted = cpxWatchCensus(watch);
    physics->isStarved |= !isCounted;
    if (forDrawing && isCounted) cpxNoteStrides(watch, dt);

    watch->isStepping = true;
    space->skipPostStep = cpTrue;
    bool ranGameCode = true;
    if (physics->pairs.isForeign) {
        // There was no memory to take the space back from Chipmunk's own index or arbiters.
        cpSpaceStep(space, dt);
        cpxStopRunaways(physics);
    } else {
        cpxPairsCatchUp(&physics->pairs);
        ranGameCode = cpxStep(physics, dt);
    }
    watch->trust = ranGameCode ? CPX_TRUST_NONE : CPX_TRUST_ALL;
    if (isCounted) {
        for (size_t i = 0; i < watch->bare.count; i++) retag(watch->bare.items[i], watch);
    } else {
        cpSpaceEachBody(space, retag, watch);
        retag(space->staticBody, watch);
    }
    watch->isStepping = false;
    space->skipPostStep = cpFalse;
}

static void skipShape(cpShape *shape, void *data) {
    (void)shape, (void)data;
}

// Chipmunk runs them whenever its last lock comes off, as at the end of any query.
void cpxWatchRunPostStepCallbacks(cpxWatch *watch) {
    if (!watch->space->postStepCallbacks->num) return;
    cpxWatchExpectEdits(watch);
    cpSpaceBBQuery(watch->space, cpBBNew(0, 0, 0, 0), CP_SHAPE_FILTER_NONE, skipShape, NULL);
}
