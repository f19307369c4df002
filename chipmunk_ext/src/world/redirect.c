// Chipmunk's calls that add, remove and free, as redirect.h renames them. Each is offered to the
// world that knows its space or object, and is Chipmunk's own if no world takes it.
#include "../physics/bodies.h"
#include "world.h"

#include <chipmunk_ext/redirect_calls.h>

/// These calls return no status, so a refusal is a warning. Returns true: the call is dealt with.
static bool refuse(cpxWorld *world, const char *caller, cpxObjectKind kind, const char *reason) {
    cpxWorldWarn(world, "%s: the %s %s", caller, cpxNounOf(kind), reason);
    return true;
}

static const char isBeltPart[] = "is part of a belt, and was left alone; use cpxConveyorDestroy";
static const char isOwnStaticBody[] =
    "is the space's own static body, which stays; take out its shapes instead";

/// The world that will add the object to `space` or remove it, or NULL if that is for Chipmunk.
static cpxWorld *worldFor(const cpSpace *space, cpxObjectKind kind, const void *object) {
    cpxWorld *world = cpxSpaceGetWorld(space);
    // Release 1.1 heard these calls only in the drop-in, and Chipmunk wakes bodies in another
    // order.
    if (!world || world->isClosing || (world->playsRelease1 && !world->isDropin)) return NULL;
    const bool canRecord =
        !cpxTrackerIsCustom(world->tracker, kind, object) && !cpxWorldRewindsAddress(world, object);
    return canRecord && cpxTrackerAttach(world->tracker) ? world : NULL;
}

static bool isFreed(const cpxTracked *tracked) {
    return tracked && cpxIsDestroyed(tracked);
}

// Adding.

/// The drop-in records an object from its making. One that turns out to be for a plain space was
/// never the world's business, so losing it ends no frame.
static void leaveFramesBe(cpxTracked *tracked) {
    tracked->isReleased = true;
    if (tracked->kind != CPX_OBJECT_BODY) return;
    const cpBody *body = tracked->entry.object;
    for (cpxTracked *next = cpxNextRemoved(tracked->tracker, body, NULL); next;
         next = cpxNextRemoved(tracked->tracker, body, next))
        next->isReleased |= !next->wasAdded;
}

void cpxTakeFromOtherWorlds(const cpSpace *space, cpxObjectKind kind, const void *object) {
    if (cpxObjectSpace(kind, object)) return;
    for (cpxTracked *tracked = cpxNextRecord(kind, object, NULL), *next = NULL; tracked;
         tracked = next) {
        next = cpxNextRecord(kind, object, tracked);
        const cpxWorld *world = cpxWorldOf(tracked);
        // A body may have shapes and joints in other spaces than its own.
        if ((world && world->space == space) || tracked->isRogue || tracked->isPart) continue;
        if (tracked->entry.place == CPX_PLACE_IN_PLAY) continue;
        if (world && world->group && world->group->transfer(tracked, space)) return;
        if (world && world->isDropin && !tracked->wasAdded && !cpxSpaceGetWorld(space))
            leaveFramesBe(tracked);
        cpxTrackerCutOff(tracked, CPX_LOSS_MOVED);
    }
}

/// Why a shape or constraint cannot go on this body, or NULL.
static const char *checkBody(const cpxWorld *world, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    if (tracked && tracked->kind == CPX_OBJECT_BODY && tracked->isPart) {
        return "was not added, since it is on a belt's part, which the belt moves and recycles; "
               "give it a body of its own";
    }
    return isFreed(tracked) ? "was not added, since its body has been freed; give it a live one"
                            : NULL;
}

static bool add(cpSpace *space, cpxObjectKind kind, void *object, const char *caller) {
    cpxTakeFromOtherWorlds(space, kind, object);
    cpxWorld *world = worldFor(space, kind, object);
    if (!world) {
        world = cpxSpaceGetWorld(space);
        if (world && world->group && cpxWorldRewindsAddress(world, object))
            cpxTellGroup(world, CPX_WORLD_GOT_EMBEDDED);
        return false;
    }
    const cpSpace *present = cpxObjectSpace(kind, object);
    if (present && present != space) return false;
    cpxTracked *tracked = cpxTrackerIdentify(world->tracker, kind, object);
    if (cpxWillBeInSpace(world, kind, object))
        return refuse(world, caller, kind, "is in the space already; add it once");
    if (isFreed(tracked))
        return refuse(world, caller, kind, "was not added, since it is gone; make a new one");
    if (kind != CPX_OBJECT_BODY) {
        const bool isShape = kind == CPX_OBJECT_SHAPE;
        const cpBody *a = isShape ? cpShapeGetBody(object) : cpConstraintGetBodyA(object),
                     *b = isShape ? a : cpConstraintGetBodyB(object);
        if (!a || !b)
            return refuse(world, caller, kind, "was not added, since it has no body; give it one");
        const char *reason = checkBody(world, a) ? checkBody(world, a) : checkBody(world, b);
        if (reason) return refuse(world, caller, kind, reason);
    }
    tracked = cpxPrepareAdd(world, kind, object);
    if (!tracked) return false;
    if (world->isStepping && !tracked->isOwned && !tracked->wasAdded &&
        !cpxWasJustMade(world, object))
        cpxKeepFirstState(tracked, kind == CPX_OBJECT_SHAPE &&
                                       cpxWasJustMade(world, cpShapeGetBody(object)));
    cpxQueueCall(world, (cpxCall){tracked, CPX_PLACE_IN_PLAY, CPX_CALL_ALONE});
    cpxWorldFlush(world);
    return true;
}

cpBody *cpx_cpSpaceAddBody(cpSpace *space, cpBody *body) {
    return add(space, CPX_OBJECT_BODY, body, "cpSpaceAddBody") ? body : cpSpaceAddBody(space, body);
}

cpShape *cpx_cpSpaceAddShape(cpSpace *space, cpShape *shape) {
    if (add(space, CPX_OBJECT_SHAPE, shape, "cpSpaceAddShape")) return shape;
    cpxFollowShapeChange(cpSpaceAddShape(space, shape));
    return shape;
}

cpConstraint *cpx_cpSpaceAddConstraint(cpSpace *space, cpConstraint *constraint) {
    return add(space, CPX_OBJECT_CONSTRAINT, constraint, "cpSpaceAddConstraint")
               ? constraint
               : cpSpaceAddConstraint(space, constraint);
}

// Removing.

static bool takeOut(cpSpace *space, cpxObjectKind kind, void *object, const char *caller) {
    cpxWorld *world = worldFor(space, kind, object);
    if (!world) return false;
    cpxTracked *tracked = cpxTrackerIdentify(world->tracker, kind, object);
    if (tracked && tracked->isPart) return refuse(world, caller, kind, isBeltPart);
    if (object == cpSpaceGetStaticBody(space)) return refuse(world, caller, kind, isOwnStaticBody);
    // It went with its body, which the game freed first.
    if (tracked && (isFreed(tracked) || cpxIsOnFreedBody(tracked))) return true;
    if (!cpxWillBeInSpace(world, kind, object))
        return refuse(world, caller, kind, "is not in the space; remove it once");
    tracked = cpxTrackerTrack(world->tracker, kind, object);
    if (!tracked || !CPX_RESERVE(world->queue, world->queue.count + 1)) return false;
    cpxTrackerKeepRecording(tracked);
    // The game may free an object on RELEASED, whose time depends on the history.
    tracked->isHashedWhenOut |= tracked->staysRecorded && (world->isDropin || !world->objectFunc);
    cpxQueueCall(world, (cpxCall){tracked, CPX_PLACE_REMOVED, CPX_CALL_ALONE});
    cpxWorldFlush(world);
    return true;
}

void cpx_cpSpaceRemoveBody(cpSpace *space, cpBody *body) {
    if (!takeOut(space, CPX_OBJECT_BODY, body, "cpSpaceRemoveBody")) cpSpaceRemoveBody(space, body);
}

void cpx_cpSpaceRemoveShape(cpSpace *space, cpShape *shape) {
    if (takeOut(space, CPX_OBJECT_SHAPE, shape, "cpSpaceRemoveShape")) return;
    cpSpaceRemoveShape(space, shape);
    cpxFollowShapeChange(shape);
}

void cpx_cpSpaceRemoveConstraint(cpSpace *space, cpConstraint *constraint) {
    if (!takeOut(space, CPX_OBJECT_CONSTRAINT, constraint, "cpSpaceRemoveConstraint"))
        cpSpaceRemoveConstraint(space, constraint);
}

// Freeing.

bool cpxHasLooseUserData(const cpxTracked *tracked) {
    enum { LEAST_ADDRESS = 0x10000 };
    const cpxWorld *world = cpxWorldOf(tracked);
    const void *data =
        cpxDescribeObject((cpxObjectKind)tracked->kind, tracked->entry.object).userData;
    if (!world || world->isDropin || (uintptr_t)data < LEAST_ADDRESS) return false;
    return data != world && data != world->space && !cpxTrackerFind(world->tracker, data) &&
           !cpxWorldRewindsAddress(world, data);
}

/// The record of an object that the game is about to end, or NULL. Only one world can keep it, so
/// any other is cut off from it.
static cpxTracked *findOnlyRecord(cpxObjectKind kind, void *object) {
    cpxTracked *found = NULL;
    for (cpxTracked *tracked = cpxNextRecord(kind, object, NULL), *next = NULL; tracked;
         tracked = next) {
        next = cpxNextRecord(kind, object, tracked);
        const cpxWorld *world = cpxWorldOf(tracked);
        if (world && !cpxTrackerIdentify(tracked->tracker, kind, object)) continue;
        if (tracked->entry.place == CPX_PLACE_IN_PLAY && !cpxObjectSpace(kind, object)) {
            cpxLose(tracked);
        } else if (found) {
            cpxTrackerCutOff(tracked, CPX_LOSS_DESTROYED);
        } else {
            found = tracked;
        }
    }
    return found;
}

static bool refuseToEnd(cpxWorld *world, const cpxTracked *tracked, const char *caller) {
    const cpxObjectKind kind = (cpxObjectKind)tracked->kind;
    if (tracked->isPart) return refuse(world, caller, kind, isBeltPart);
    return tracked->entry.object == cpSpaceGetStaticBody(world->space) &&
           tracked->entry.place == CPX_PLACE_IN_PLAY &&
           refuse(world, caller, kind, isOwnStaticBody);
}

/// True if a world will free the object.
static bool handOver(cpxObjectKind kind, void *object, const char *caller) {
    cpxTracked *tracked = object ? findOnlyRecord(kind, object) : NULL;
    if (!tracked) {
        cpxTakeAllocated(object);
        return false;
    }
    cpxWorld *world = cpxWorldOf(tracked);
    if (world && refuseToEnd(world, tracked, caller)) return true;
    if (tracked->isOwned && isFreed(tracked)) return true;
    tracked->returnsToGame |= !tracked->isOwned;
    tracked->isOwned = true;
    tracked->isInPlace = false;
    if (!world || world->isClosing) return tracked->isReleased = true;

    const bool canComeBack = !tracked->hadLooseUserData && !cpxHasLooseUserData(tracked);
    const bool isKept = world->isDropin || (canComeBack && cpxIsInFrames(tracked));
    if (!isKept) cpxEndFramesWith(tracked, CPX_LOSS_USER_DATA);
    tracked->isReleased |= !isKept;
    const cpxCall call = {tracked, CPX_PLACE_NONE, CPX_CALL_FREED};
    if (CPX_RESERVE(world->queue, world->queue.count + 1)) {
        cpxQueueCall(world, call);
        cpxWorldFlush(world);
    } else if (!cpSpaceIsLocked(world->space)) {
        cpxTrackerRemoveFreed(tracked);
    }
    if (isKept || !tracked->entry.object) return true;
    if (tracked->entry.place != CPX_PLACE_NONE || tracked->queued) {
        // It must wait for the queue, or for the shapes and joints that are still on it.
        if (kind == CPX_OBJECT_BODY && !tracked->queued) cpBodySetUserData(object, NULL);
        return true;
    }
    cpxTrackerCutOff(tracked, CPX_LOSS_USER_DATA);
    return false;
}

void cpx_cpBodyFree(cpBody *body) {
    if (!handOver(CPX_OBJECT_BODY, body, "cpBodyFree")) cpBodyFree(body);
}

void cpx_cpShapeFree(cpShape *shape) {
    if (!handOver(CPX_OBJECT_SHAPE, shape, "cpShapeFree")) cpShapeFree(shape);
}

void cpx_cpConstraintFree(cpConstraint *constraint) {
    if (!handOver(CPX_OBJECT_CONSTRAINT, constraint, "cpConstraintFree"))
        cpConstraintFree(constraint);
}

/// The game may be about to free the object's memory. True if the object must stay as it is.
static bool letGo(cpxObjectKind kind, void *object, const char *caller) {
    cpxTracked *tracked = findOnlyRecord(kind, object);
    if (!tracked) return false;
    cpxWorld *world = cpxWorldOf(tracked);
    if (world && refuseToEnd(world, tracked, caller)) return true;
    if (world && tracked->entry.place == CPX_PLACE_IN_PLAY && cpSpaceIsLocked(world->space)) {
        return refuse(world, caller, kind,
                      "is in a space that is locked; end it in a post-step callback");
    }
    cpxTrackerCutOff(tracked, CPX_LOSS_DESTROYED);
    return false;
}

void cpx_cpBodyDestroy(cpBody *body) {
    if (!letGo(CPX_OBJECT_BODY, body, "cpBodyDestroy")) cpBodyDestroy(body);
}

void cpx_cpShapeDestroy(cpShape *shape) {
    if (!letGo(CPX_OBJECT_SHAPE, shape, "cpShapeDestroy")) cpShapeDestroy(shape);
}

void cpx_cpConstraintDestroy(cpConstraint *constraint) {
    if (!letGo(CPX_OBJECT_CONSTRAINT, constraint, "cpConstraintDestroy"))
        cpConstraintDestroy(constraint);
}

static void endSpace(cpSpace *space, void (*end)(cpSpace *space)) {
    cpxWorld *world = cpxSpaceGetWorld(space);
    if (!world) {
        end(space);
        return;
    }
    world->endSpace = end;
    cpxTrackerMute(world->tracker, true);
    if (world->waitingFrees & CPX_FREE_WORLD) world->endWorld(world);
}

void cpx_cpSpaceFree(cpSpace *space) {
    endSpace(space, cpSpaceFree);
}

void cpx_cpSpaceDestroy(cpSpace *space) {
    endSpace(space, cpSpaceDestroy);
}
