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

void *cpxDropinObjectNew(cpxObjectKind kind, void *object) {
    cpxWorld *world = cpxDropin.world;
    if (!world || !object || !isOnKnownBodies(world, kind, object)) return object;
    // With no memory for a record it stays the game's, which costs a leak at worst.
    cpxTracked *tracked = cpxTrackerTrack(world->tracker, kind, object);
    if (!tracked) return object;
    tracked->isOwned = tracked->returnsToGame = true;
    cpxTrackerRemove(tracked, CPX_PLACE_REMOVED);
    return object;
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
    if (kind == CPX_OBJECT_BODY) cpx_cpBodyFree(object);
    if (kind == CPX_OBJECT_SHAPE) cpx_cpShapeFree(object);
    if (kind == CPX_OBJECT_CONSTRAINT) cpx_cpConstraintFree(object);
}
