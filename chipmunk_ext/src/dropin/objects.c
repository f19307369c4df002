// The life of the game's bodies, shapes and constraints. The world owns each from its making, so
// that a rewind can undo the making and the freeing too; but to the game they stay its own, to move
// to another space or to free after this one.
#include "dropin.h"

static cpxTracked *recordIn(const cpxWorld *world, cpxObjectKind kind, void *object) {
    return world ? cpxTrackerIdentify(world->tracker, kind, object) : NULL;
}

static bool knows(const cpxWorld *world, const cpBody *body) {
    return body && cpxTrackerFind(world->tracker, body);
}

/// Any other body may be a plain space's, and be freed behind the world's back.
static bool isOnKnownBodies(const cpxWorld *world, cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return true;
    if (kind == CPX_OBJECT_SHAPE) return knows(world, cpShapeGetBody(object));
    return knows(world, cpConstraintGetBodyA(object)) && knows(world, cpConstraintGetBodyB(object));
}

void *cpxDropinObjectNew(cpxObjectKind kind, void *object) {
    cpxWorld *world = cpxDropin.world;
    if (!world || !object || !isOnKnownBodies(world, kind, object)) return object;
    // With no memory for a record it stays the game's, which costs a leak at worst.
    cpxTracked *tracked = cpxTrackerTrack(world->tracker, kind, object);
    if (!tracked) return object;
    tracked->isOwned = true;
    cpxTrackerRemove(tracked, CPX_PLACE_REMOVED);
    return object;
}

void cpxDropinDisownAll(cpxWorld *world) {
    const cpxEntries *entries = &world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (!tracked || tracked->isPart || tracked->entry.place == CPX_PLACE_NONE) continue;
        if (!cpxDropinIsGivenUp(world, tracked->entry.object)) tracked->isOwned = false;
    }
}

/// An object that goes to another space is out of the world's reach.
static void loseUnlessIn(const cpSpace *space, cpxWorld *world, cpxObjectKind kind, void *object) {
    if (!world || cpxWorldGetSpace(world) == space) return;
    cpxTracked *tracked = recordIn(world, kind, object);
    if (tracked && tracked->entry.place == CPX_PLACE_REMOVED) cpxLose(tracked);
}

static bool addThroughWorld(cpxWorld *world, cpxObjectKind kind, void *object) {
    const cpxTracked *tracked = recordIn(world, kind, object);
    if (!tracked || !tracked->isOwned) return false;
    if (kind == CPX_OBJECT_BODY) return cpxWorldAddBody(world, object);
    if (kind == CPX_OBJECT_SHAPE) return cpxWorldAddShape(world, object);
    return cpxWorldAddConstraint(world, object);
}

/// A restore would write over such an object, so the level plays on without rewind.
static void checkEmbedded(const cpxWorld *world, const void *object) {
    if (!world || world != cpxDropin.world || !cpxWorldRewindsAddress(world, object)) return;
    cpxDropin.mustEndHistory = true;
    cpxDropinReport(
        cpxFail(CPX_ERROR_UNSUPPORTED, "cpSpaceAdd*",
                "the object was made with cp*Init in memory that rewinds, so this level "
                "cannot; make it with cp*New, and keep a pointer to it there"));
}

void *cpxDropinObjectAdd(cpSpace *space, cpxObjectKind kind, void *object) {
    checkEmbedded(cpxSpaceGetWorld(space), object);
    loseUnlessIn(space, cpxDropin.world, kind, object);
    loseUnlessIn(space, cpxDropin.retired, kind, object);
    if (addThroughWorld(cpxSpaceGetWorld(space), kind, object)) return object;
    // Chipmunk allows more than a world does, such as a shape before its body.
    if (kind == CPX_OBJECT_BODY) return cpSpaceAddBody(space, object);
    if (kind == CPX_OBJECT_SHAPE) return cpSpaceAddShape(space, object);
    return cpSpaceAddConstraint(space, object);
}

static bool isDestroyed(const cpxWorld *world, cpxObjectKind kind, void *object) {
    const cpxTracked *tracked = recordIn(world, kind, object);
    return tracked && tracked->isDestroyed;
}

typedef struct Bodies {
    cpBody *a, *b;
} Bodies;

/// Those that a shape or constraint is on.
static Bodies bodiesOf(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return (Bodies){NULL, NULL};
    if (kind == CPX_OBJECT_SHAPE) return (Bodies){cpShapeGetBody(object), NULL};
    return (Bodies){cpConstraintGetBodyA(object), cpConstraintGetBodyB(object)};
}

void cpxDropinObjectRemove(cpSpace *space, cpxObjectKind kind, void *object) {
    cpxWorld *world = cpxSpaceGetWorld(space);
    if (!world || cpxWorldRewindsAddress(world, object)) {
        if (kind == CPX_OBJECT_BODY) cpSpaceRemoveBody(space, object);
        if (kind == CPX_OBJECT_SHAPE) cpSpaceRemoveShape(space, object);
        if (kind == CPX_OBJECT_CONSTRAINT) cpSpaceRemoveConstraint(space, object);
        return;
    }
    // It went with its body, which the game freed first.
    const Bodies bodies = bodiesOf(kind, object);
    if (isDestroyed(world, kind, object) || cpxDropinIsGivenUp(world, bodies.a) ||
        cpxDropinIsGivenUp(world, bodies.b)) {
        return;
    }
    cpxDropinReport(kind == CPX_OBJECT_BODY    ? cpxDropinRemoveBodyAlone(world, object)
                    : kind == CPX_OBJECT_SHAPE ? cpxWorldRemoveShape(world, object)
                                               : cpxWorldRemoveConstraint(world, object));
}

static bool has(const cpxWorld *world, cpxObjectKind kind, void *object) {
    return world && (cpxObjectSpace(kind, object) == cpxWorldGetSpace(world) ||
                     recordIn(world, kind, object));
}

static cpxStatus destroy(cpxWorld *world, cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_BODY) return cpxDropinGiveUpBody(world, object);
    const Bodies bodies = bodiesOf(kind, object);
    cpxStatus status = kind == CPX_OBJECT_SHAPE ? cpxWorldDestroyShape(world, object)
                                                : cpxWorldDestroyConstraint(world, object);
    if (status == CPX_OK && cpxDropinIsGivenUp(world, bodies.a))
        status = cpxDropinGiveUpBody(world, bodies.a);
    if (status == CPX_OK && cpxDropinIsGivenUp(world, bodies.b))
        status = cpxDropinGiveUpBody(world, bodies.b);
    return status;
}

void cpxDropinObjectFree(cpxObjectKind kind, void *object) {
    if (!object) return;
    if (cpxDropinIsInHeap(object)) {
        if (kind == CPX_OBJECT_BODY) cpBodyDestroy(object);
        if (kind == CPX_OBJECT_SHAPE) cpShapeDestroy(object);
        if (kind == CPX_OBJECT_CONSTRAINT) cpConstraintDestroy(object);
        cpxDropinFree(object);
        return;
    }
    cpxWorld *world = has(cpxDropin.world, kind, object)     ? cpxDropin.world
                      : has(cpxDropin.retired, kind, object) ? cpxDropin.retired
                                                             : NULL;
    if (!world) {
        if (kind == CPX_OBJECT_BODY) cpBodyFree(object);
        if (kind == CPX_OBJECT_SHAPE) cpShapeFree(object);
        if (kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(object);
        return;
    }
    if (isDestroyed(world, kind, object)) return;
    // A level's objects are often freed while still in its space, which calls no separate callback.
    const bool mutes = cpxObjectSpace(kind, object) && world != cpxDropin.retired;
    if (mutes) cpxTrackerMute(world->tracker, true);
    const cpxStatus status = destroy(world, kind, object);
    if (mutes) cpxTrackerMute(world->tracker, false);
    cpxDropinReport(status);
}
