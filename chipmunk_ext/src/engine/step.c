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

/// A group falls asleep before Chipmunk prepares its contacts, whose masses are then whatever the
/// recycled memory held. cpArbiterTotalKE reads them.
static void prepareSleepingContacts(const cpxEngine *engine) {
    for (size_t i = 0; i < engine->stirred.count; i++) {
        cpBody *body = engine->stirred.items[i];
        const cpxTracked *tracked = cpxFind(engine, body);
        if (!tracked || !tracked->isStirred || !tracked->as.body.shapeCount || cpxIsStatic(body))
            continue;
        CP_BODY_FOREACH_ARBITER(body, arbiter) {
            for (int k = 0; k < arbiter->count; k++)
                cpxSetContactMasses(arbiter, &arbiter->contacts[k]);
        }
    }
}

static bool isIdle(const cpArbiter *arbiter, const void *context) {
    (void)context;
    return !cpxIsActive(arbiter);
}

static const cpxKeyedArray *gatherIdle(cpxEngine *engine) {
    engine->arbiters.count = 0;
    if (!cpxCacheGather(engine->space, isIdle, NULL, &engine->arbiters)) engine->isStarved = true;
    return &engine->arbiters;
}

/// An idle arbiter's contacts are in a ring that is recycled after the collision persistence, and
/// so sooner than it expects if that is shortened.
static void dropExpiredContacts(cpxEngine *engine) {
    const cpSpace *space = engine->space;
    const cpxKeyedArray *idle = gatherIdle(engine);
    for (size_t i = 0; i < idle->count; i++) {
        cpArbiter *arbiter = idle->items[i].as.item;
        if (space->stamp - arbiter->stamp >= space->collisionPersistence) arbiter->count = 0;
    }
}

/// Between resting bodies it outlives the persistence, and would read the ring's later contents on
/// waking.
static void dropDormantContacts(cpxEngine *engine) {
    const cpxKeyedArray *idle = gatherIdle(engine);
    for (size_t i = 0; i < idle->count; i++) {
        cpArbiter *arbiter = idle->items[i].as.item;
        if (!cpxIsDormant(arbiter)) continue;
        arbiter->count = 0;
        if (arbiter->state == CP_ARBITER_STATE_CACHED && !cpxCacheDiscard(engine->space, arbiter))
            engine->isStarved = true;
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
    if (engine->persistence != space->collisionPersistence) dropExpiredContacts(engine);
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
    prepareSleepingContacts(engine);
    for (size_t i = 0; isCounted && i < engine->bare.count; i++)
        cpxSetTag(CPX_OBJECT_BODY, engine->bare.items[i], CPX_TAG_IN_PLAY);
}

void cpxEngineRunPostStepCallbacks(cpxEngine *engine) {
    if (engine->space->postStepCallbacks->num) lockAndUnlock(engine->space);
}

void cpxEngineSettle(cpxEngine *engine) {
    if (!engine->unsettled) return;
    // The census must see the stirred bodies before they are forgotten.
    if (!cpxEngineCensus(engine)) engine->isStarved = true;
    for (size_t i = 0; i < engine->stirred.count; i++) {
        cpBody *body = engine->stirred.items[i];
        const cpxTracked *tracked = cpxFind(engine, body);
        if (tracked && tracked->isStirred && tracked->as.body.shapeCount && cpxIsResting(body))
            cpxReindexBody(engine, body);
    }
    cpxOrderThreads(engine);
    dropDormantContacts(engine);
    engine->unsettled--;
}
