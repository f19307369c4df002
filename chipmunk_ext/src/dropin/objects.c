// The life of the game's bodies, shapes and constraints. The world owns each from its making, so
// that a rewind can undo the making and the freeing too; but to the game they stay its own, to move
// to another space or to free after this one.
#include "dropin.h"

static cpxTracked *recordIn(const cpxWorld *world, cpxObjectKind kind, void *object) {
    return world ? cpxWatchIdentify(cpxWorldWatch(world), kind, object) : NULL;
}

static bool knows(const cpxWorld *world, const cpBody *body) {
    return body && cpxWatchFind(cpxWorldWatch(world), body);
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
    cpxTracked *tracked = cpxWatchTrack(cpxWorldWatch(world), kind, object);
    if (!tracked) return object;
    tracked->isOwned = true;
    cpxWatchRemove(tracked, CPX_PLACE_REMOVED);
    return object;
}

void cpxDropinDisownAll(cpxWorld *world) {
    const cpxEntries *entries = &cpxWorldLedger(world)->entries;
    for (size_t i = 0; i < entries->count; i++) {
        cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked && !tracked->isPart && tracked->entry.place != CPX_PLACE_NONE)
            tracked->isOwned = false;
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

typedef struct Attachments {
    cpxWatch *watch;
    CPX_ARRAY(cpxTracked *) records;
    bool failed;
} Attachments;

static void noteAttachment(void *context, cpxObjectKind kind, void *object) {
    Attachments *attachments = context;
    cpxTracked *tracked = cpxWatchTrack(attachments->watch, kind, object);
    attachments->failed |= !tracked || !CPX_PUSH(attachments->records, tracked);
}

/// A world takes a body's shapes and constraints out with it. Chipmunk leaves them in, and games
/// count on that: to go through them next, or to freeze the body until they add it again.
static cpxStatus removeBodyAlone(cpxWorld *world, cpBody *body) {
    Attachments attachments = {.watch = cpxWorldWatch(world)};
    cpxWatchEachAttachment(attachments.watch, body, noteAttachment, &attachments);
    const cpxStatus status =
        attachments.failed ? cpxFailMemory("cpSpaceRemoveBody") : cpxWorldRemoveBody(world, body);
    const cpxTracked *owner = cpxWatchFind(attachments.watch, body);
    for (size_t i = attachments.records.count; status == CPX_OK && i-- > 0;) {
        cpxTracked *tracked = attachments.records.items[i];
        if (tracked->entry.place == CPX_PLACE_REMOVED && !owner->isDestroyed) cpxWatchAdd(tracked);
    }
    cpxFree(attachments.records.items);
    return status;
}

static bool isDestroyed(const cpxWorld *world, cpxObjectKind kind, void *object) {
    const cpxTracked *tracked = recordIn(world, kind, object);
    return tracked && tracked->isDestroyed;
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
    if (isDestroyed(world, kind, object)) return;
    cpxDropinReport(kind == CPX_OBJECT_BODY    ? removeBodyAlone(world, object)
                    : kind == CPX_OBJECT_SHAPE ? cpxWorldRemoveShape(world, object)
                                               : cpxWorldRemoveConstraint(world, object));
}

static bool has(const cpxWorld *world, cpxObjectKind kind, void *object) {
    return world && (cpxObjectSpace(kind, object) == cpxWorldGetSpace(world) ||
                     recordIn(world, kind, object));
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
    const bool isInSpace = cpxObjectSpace(kind, object) != NULL;
    if (isInSpace) cpxWatchMute(cpxWorldWatch(world), true);
    const cpxStatus status = kind == CPX_OBJECT_BODY    ? cpxWorldDestroyBody(world, object)
                             : kind == CPX_OBJECT_SHAPE ? cpxWorldDestroyShape(world, object)
                                                        : cpxWorldDestroyConstraint(world, object);
    if (isInSpace) cpxWatchMute(cpxWorldWatch(world), false);
    cpxDropinReport(status);
}
