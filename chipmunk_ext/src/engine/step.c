// The engine's part in a step.
#include "cache.h"

typedef struct Collider {
    const cpxEngine *engine;
    cpSpatialIndexQueryFunc collide;
} Collider;

void cpxEngineSetPartCollider(cpxEngine *engine, cpxPartCollider collider) {
    engine->partCollider = collider;
}

bool cpxEngineIsBusy(const cpxEngine *engine) {
    return engine->space->locked || engine->space->skipPostStep;
}

bool cpxEngineTakeStarved(cpxEngine *engine) {
    const bool wasStarved = engine->isStarved;
    engine->isStarved = false;
    return wasStarved;
}

static cpCollisionID collidePair(void *context, const cpxProxy *a, const cpxProxy *b,
                                 cpCollisionID id) {
    const Collider *collider = context;
    const cpxEngine *engine = collider->engine;
    if (!a->isPart && !b->isPart) return collider->collide(a->shape, b->shape, id, engine->space);
    const cpxPairCall call = {a->shape, b->shape, id, collider->collide, engine->space};
    return engine->partCollider(&call);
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

void cpxCollide(cpxEngine *engine, cpSpatialIndexQueryFunc collide) {
    Collider collider = {engine, collide};
    if (!cpxBroadphaseCollide(&engine->phase, collidePair, &collider)) engine->isStarved = true;
    wakeRousedBodies(engine->space);
    cpxSeparateArm(engine);
}

static void noteStrides(cpxEngine *engine, cpFloat dt) {
    const cpxRoster *awake = &engine->rosters[CPX_LIST_AWAKE];
    if (!CPX_RESERVE(engine->strides, awake->objects.count)) return;
    for (size_t i = 0; i < awake->objects.count; i++) {
        const cpBody *body = awake->objects.items[i];
        awake->records.items[i]->as.body.stride = (uint32_t)i;
        const cpVect move = cpvmult(cpvadd(body->v, body->v_bias), dt);
        CPX_APPEND(engine->strides,
                   (cpxStride){body, body->p, move, body->a, (body->w + body->w_bias) * dt});
    }
}

static void retag(cpBody *body, void *data) {
    (void)data;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
}

void cpxEngineStep(cpxEngine *engine, cpFloat dt, bool forDrawing) {
    cpSpace *space = engine->space;
    const bool isCounted = cpxEngineCensus(engine);
    if (!isCounted) engine->isStarved = true;
    if (engine->persistence != space->collisionPersistence) cpxDropExpiredContacts(engine);
    engine->persistence = space->collisionPersistence;
    engine->strides.count = 0;
    if (forDrawing && isCounted) noteStrides(engine, dt);

    engine->isSolving = true;
    space->skipPostStep = cpTrue;
    cpSpaceStep(space, dt);
    if (!isCounted) {
        // There is no list of the bare bodies, and without the broadphase no shape vouches for any.
        cpSpaceEachBody(space, retag, NULL);
        retag(space->staticBody, NULL);
    }
    space->skipPostStep = cpFalse;
    engine->isSolving = false;

    cpxSeparateDisarm(engine);
    cpxPrepareSleepingContacts(engine);
    for (size_t i = 0; isCounted && i < engine->bare.count; i++)
        cpxSetTag(CPX_OBJECT_BODY, engine->bare.items[i], CPX_TAG_IN_PLAY);
}

void cpxEngineRunPostStepCallbacks(cpxEngine *engine) {
    if (engine->space->postStepCallbacks->num) lockAndUnlock(engine->space);
}
