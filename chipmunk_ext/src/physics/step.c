// The engine's part in a step.
#include "cache.h"

typedef struct Collider {
    const cpxWatch *watch;
    cpSpatialIndexQueryFunc collide;
} Collider;

void cpxWatchSetPartCollider(cpxWatch *watch, cpxPartCollider collider) {
    watch->partCollider = collider;
}

bool cpxWatchIsBusy(const cpxWatch *watch) {
    return watch->space->locked || watch->space->skipPostStep;
}

bool cpxWatchTakeStarved(cpxWatch *watch) {
    const bool wasStarved = watch->isStarved;
    watch->isStarved = false;
    return wasStarved;
}

static cpCollisionID collidePair(void *context, const cpxProxy *a, const cpxProxy *b,
                                 cpCollisionID id) {
    const Collider *collider = context;
    const cpxWatch *watch = collider->watch;
    if (!a->isPart && !b->isPart) return collider->collide(a->shape, b->shape, id, watch->space);
    const cpxPairCall call = {a->shape, b->shape, id, collider->collide, watch->space};
    return watch->partCollider(&call);
}

static void skipConstraint(cpConstraint *constraint, void *data) {
    (void)constraint, (void)data;
}

/// Chipmunk wakes roused bodies, and runs post-step callbacks, whenever its last lock comes off.
static void lockAndUnlock(cpSpace *space) {
    cpSpaceEachConstraint(space, skipConstraint, NULL);
}

/// Left to Chipmunk, a body woken by a begin or pre-solve callback would have its arbiters put on
/// its list a second time, which aborts or hangs. So they are woken here, and taken off.
static void wakeRousedBodies(cpSpace *space) {
    if (!space->rousedBodies->num) return;
    const int before = space->arbiters->num;
    space->locked--;
    lockAndUnlock(space);
    space->locked++;
    for (int i = before; i < space->arbiters->num; i++) cpxUnthread(space->arbiters->arr[i]);
}

void cpxCollide(cpxWatch *watch, cpSpatialIndexQueryFunc collide) {
    Collider collider = {watch, collide};
    if (!cpxBroadphaseCollide(&watch->phase, collidePair, &collider)) watch->isStarved = true;
    wakeRousedBodies(watch->space);
    cpxSeparateArm(watch);
}

static void retag(cpBody *body, void *data) {
    (void)data;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
}

void cpxWatchStep(cpxWatch *watch, cpFloat dt, bool forDrawing) {
    cpSpace *space = watch->space;
    const bool isCounted = cpxWatchCensus(watch);
    if (!isCounted) watch->isStarved = true;
    if (watch->persistence != space->collisionPersistence) cpxDropExpiredContacts(watch);
    watch->persistence = space->collisionPersistence;
    if (forDrawing && isCounted) cpxNoteStrides(watch, dt);

    watch->isSolving = true;
    space->skipPostStep = cpTrue;
    cpSpaceStep(space, dt);
    if (!isCounted) {
        // There is no list of the bare bodies, and without the broadphase no shape vouches for any.
        cpSpaceEachBody(space, retag, NULL);
        retag(space->staticBody, NULL);
    }
    space->skipPostStep = cpFalse;
    watch->isSolving = false;

    cpxSeparateDisarm(watch);
    cpxPrepareSleepingContacts(watch);
    for (size_t i = 0; isCounted && i < watch->bare.count; i++)
        cpxSetTag(CPX_OBJECT_BODY, watch->bare.items[i], CPX_TAG_IN_PLAY);
}

void cpxWatchRunPostStepCallbacks(cpxWatch *watch) {
    if (watch->space->postStepCallbacks->num) lockAndUnlock(watch->space);
}

void cpxWatchExpectEdits(cpxWatch *watch) {
    (void)watch;
}

cpxWorld *cpxSpaceOwner(const cpSpace *space) {
    return space->cachedArbiters->defaultValue;
}

void cpxWatchSetOwner(cpxWatch *watch, cpxWorld *world) {
    watch->space->cachedArbiters->defaultValue = world;
}
