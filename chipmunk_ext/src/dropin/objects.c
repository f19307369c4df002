// What the drop-in adds to redirect.h. The world owns each body, shape and constraint from its
// making, so that a rewind can undo the making too; but to the game they stay its own, to move to
// another space or to free after this one.
#include "dropin.h"

#include <chipmunk_ext/redirect_calls.h>

static bool knows(const cpxWorld *world, const cpBody *body) {
    return body && cpxTrackerFind(world->tracker, body);
}

/// Any other body may be a plain space's, and be freed behind the world's back.
static bool isOnKnownBodies(const cpxWorld *world, cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return true;
    if (kind == CPX_OBJECT_SHAPE) return knows(world, cpShapeGetBody(object));
    return knows(world, cpConstraintGetBodyA(object)) && knows(world, cpConstraintGetBodyB(object));
}

/// With no memory for a record it stays the game's, which costs a leak at worst.
static void keep(cpxWorld *world, cpxObjectKind kind, void *object) {
    cpxTracked *tracked = cpxTrackerTrack(world->tracker, kind, object);
    if (!tracked) return;
    tracked->isOwned = tracked->returnsToGame = true;
    cpxTrackerRemove(tracked, CPX_PLACE_REMOVED);
}

void *cpxDropinObjectNew(cpxObjectKind kind, void *object) {
    if (!cpxDropin.heap || !object || cpxDropinIsWorker()) return object;
    cpxMap *isNew = &cpxDropin.isNewObject;
    if (!cpxMapGet(isNew, (uintptr_t)object) && cpxMapReserve(isNew, isNew->count + 1) &&
        CPX_PUSH(cpxDropin.newObjects, object))
        cpxMapPut(isNew, (uintptr_t)object, object);
    cpxWorld *world = cpxDropin.world ? cpxDropin.world : cpxDropin.root;
    for (size_t i = 0; !isOnKnownBodies(world, kind, object); i++) {
        if (i == cpxDropin.group.worlds.count) return object;
        world = cpxDropin.group.worlds.items[i];
    }
    keep(world, kind, object);
    return object;
}

void cpxDropinHandOverLooseObjects(cpxWorld *world) {
    const cpxEntries *entries = &cpxDropin.root->ledger.entries;
    CPX_ARRAY(cpxObject) objects = {0};
    bool isNeeded = false;
    for (size_t i = 0; i < entries->count && !isNeeded; i++) {
        const cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_REMOVED || cpxIsFreedBody(tracked))
            continue;
        const cpxObject object = {(cpxObjectKind)tracked->kind, .userData = tracked->entry.object};
        isNeeded =
            (cpxDropinCrossesLevels() && cpxIsInFrames(tracked)) || !CPX_PUSH(objects, object);
    }
    // Frames that can be gone back to need the root to go on recording them.
    if (isNeeded) objects.count = 0;
    for (size_t i = 0; i < objects.count; i++) {
        cpxTracked *tracked = cpxTrackerFind(cpxDropin.root->tracker, objects.items[i].userData);
        tracked->isReleased = true;
    }
    for (size_t i = 0; i < objects.count; i++) {
        cpxTracked *tracked = cpxTrackerFind(cpxDropin.root->tracker, objects.items[i].userData);
        if (tracked) cpxTrackerCutOff(tracked, CPX_LOSS_MOVED);
    }
    for (cpxObjectKind kind = CPX_OBJECT_BODY; kind <= CPX_OBJECT_CONSTRAINT; kind++) {
        for (size_t i = 0; i < objects.count; i++) {
            void *object = objects.items[i].userData;
            if (objects.items[i].kind == kind && isOnKnownBodies(world, kind, object))
                keep(world, kind, object);
        }
    }
    cpxFree(objects.items);
}

static bool isNew(const void *object) {
    return cpxMapGet(&cpxDropin.isNewObject, (uintptr_t)object) != NULL;
}

/// An address may be that of an object that is gone, so only records are read.
void cpxDropinSettleNewObjects(void) {
    for (size_t i = 0; i < cpxDropin.newObjects.count; i++) {
        const void *object = cpxDropin.newObjects.items[i];
        cpxMapRemove(&cpxDropin.isNewObject, (uintptr_t)object);
        cpxTracked *tracked = cpxDirectoryNext(object, NULL, NULL);
        const cpxWorld *world = tracked ? cpxWorldOf(tracked) : NULL;
        if (world && world->isDropin && !tracked->isOwned && !tracked->isInPlace &&
            !tracked->nextAtAddress && tracked->entry.place == CPX_PLACE_IN_PLAY &&
            object != cpSpaceGetStaticBody(world->space))
            tracked->isOwned = tracked->returnsToGame = true;
    }
    cpxDropin.newObjects.count = 0;
}

bool cpxDropinHasOldObjects(const cpxWorld *world) {
    const cpxEntries *entries = &world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        const cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (tracked && tracked->entry.place == CPX_PLACE_IN_PLAY && !isNew(tracked->entry.object) &&
            tracked->entry.object != cpSpaceGetStaticBody(world->space))
            return true;
    }
    return false;
}

static void freeBody(void *body) {
    cpx_cpBodyFree(body);
}

static void freeShape(void *shape) {
    cpx_cpShapeFree(shape);
}

static void freeConstraint(void *constraint) {
    cpx_cpConstraintFree(constraint);
}

void cpxDropinObjectFree(cpxObjectKind kind, void *object) {
    if (!object) return;
    if (cpxDropinIsInHeap(object)) {
        // The game made it in a block from its malloc, which Chipmunk's free does not know.
        if (kind == CPX_OBJECT_BODY) cpBodyDestroy(object);
        if (kind == CPX_OBJECT_SHAPE) cpShapeDestroy(object);
        if (kind == CPX_OBJECT_CONSTRAINT) cpConstraintDestroy(object);
        cpxDropinFree(object);
        return;
    }
    void (*release)(void *) = kind == CPX_OBJECT_BODY    ? freeBody
                              : kind == CPX_OBJECT_SHAPE ? freeShape
                                                         : freeConstraint;
    // No world records it, as a shape with no body, but a rewind may bring back a pointer to it.
    if (!cpxDropinIsWorker() && !isNew(object) && !cpxObjectSpace(kind, object) &&
        !cpxDirectoryNext(object, NULL, NULL)) {
        cpxDropinRelease(release, object);
    } else {
        release(object);
    }
}
