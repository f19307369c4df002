// Adding, removing and destroying bodies, shapes and constraints. Each goes through a queue, which
// runs at once unless the space is locked.
#include "../base/assert.h"
#include "local_time.h"

/// From now on the world frees it, whatever is rewound.
static void takeOwnership(cpxTracked *tracked) {
    tracked->isOwned = true;
    tracked->returnsToGame = false;
}

void cpxQueueCall(cpxWorld *world, cpxCall call) {
    cpxTracked *tracked = call.tracked;
    CPX_APPEND(world->queue, call);
    cpxLedgerHold(&tracked->entry, CPX_PLACE_REMOVED);
    tracked->queued++;
    tracked->intent = (uint8_t)call.place;
    if (call.place == CPX_PLACE_NONE && call.kind == CPX_CALL_WORLD) takeOwnership(tracked);
}

/// A body's attachments on their way out with it.
typedef struct Escort {
    cpxWorld *world;
    cpxPlace place;
    size_t count;
    bool failed;
} Escort;

static void countAttachment(void *context, cpxObjectKind kind, void *object) {
    Escort *escort = context;
    escort->failed |= !cpxTrackerTrack(escort->world->tracker, kind, object);
    escort->count++;
}

static void queueAttachment(void *context, cpxObjectKind kind, void *object) {
    (void)kind;
    const Escort *escort = context;
    cpxTracked *tracked = cpxTrackerFind(escort->world->tracker, object);
    // One of the game's whose removal is queued already will no longer be attached.
    const cpxPlace future = cpxFuturePlace(tracked);
    if (future > escort->place && (future == CPX_PLACE_IN_PLAY || tracked->isOwned))
        cpxQueueCall(escort->world, (cpxCall){tracked, escort->place, CPX_CALL_WORLD});
}

static void eachEscorted(cpxTracked *tracked, cpxAttachmentFunc func, Escort *escort) {
    if (tracked->kind != CPX_OBJECT_BODY) return;
    cpxTrackerEachAttachment(escort->world->tracker, tracked->entry.object, func, escort);
    if (escort->place == CPX_PLACE_NONE)
        cpxTrackerEachRemoved(escort->world->tracker, tracked->entry.object, func, escort);
}

bool cpxQueueLeave(cpxWorld *world, cpxTracked *tracked, cpxPlace place) {
    Escort escort = {world, place, 0, false};
    eachEscorted(tracked, countAttachment, &escort);
    if (escort.failed || !CPX_RESERVE(world->queue, world->queue.count + escort.count + 1))
        return false;
    eachEscorted(tracked, queueAttachment, &escort);
    cpxQueueCall(world, (cpxCall){tracked, place, CPX_CALL_WORLD});
    return true;
}

static void takeAlong(void *context, cpxObjectKind kind, void *object) {
    const Escort *escort = context;
    cpxTracked *tracked = cpxTrackerTakeOut(escort->world->tracker, kind, object, escort->place);
    if (tracked && escort->place == CPX_PLACE_NONE) takeOwnership(tracked);
}

static bool isGone(const cpxWorld *world, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    return tracked && (tracked->isDestroyed || cpxIsFreedBody(tracked));
}

/// Something may have happened to the object, or to its bodies, while the call waited.
static bool canAdd(const cpxWorld *world, const cpxTracked *tracked) {
    void *object = tracked->entry.object;
    if (cpxObjectSpace((cpxObjectKind)tracked->kind, object)) return false;
    if (tracked->kind == CPX_OBJECT_SHAPE)
        return cpShapeGetBody(object) && !isGone(world, cpShapeGetBody(object));
    return tracked->kind == CPX_OBJECT_BODY || !(isGone(world, cpConstraintGetBodyA(object)) ||
                                                 isGone(world, cpConstraintGetBodyB(object)));
}

static void run(cpxWorld *world, cpxCall call) {
    cpxTracked *tracked = call.tracked;
    if (!tracked->entry.object) return;
    if (call.place == CPX_PLACE_IN_PLAY) {
        if (canAdd(world, tracked)) cpxTrackerAdd(tracked);
        return;
    }
    if (tracked->isDestroyed) return;
    if (call.kind == CPX_CALL_FREED) {
        cpxTrackerRemoveFreed(tracked);
        return;
    }
    // Whatever was attached to a body after its call was queued.
    Escort escort = {world, call.place, 0, false};
    if (call.kind == CPX_CALL_WORLD) eachEscorted(tracked, takeAlong, &escort);
    const uint64_t id = tracked->id;
    cpxTrackerRemove(tracked, call.place);
    if (tracked->kind == CPX_OBJECT_BODY && call.place == CPX_PLACE_REMOVED)
        cpxLocalTimeLeave(world->localTime, tracked->entry.object, id);
}

void cpxWorldFlush(cpxWorld *world) {
    // A removal's separate callbacks may queue more, and add post-step callbacks that do the same.
    while (world->queue.count && !world->isFlushing && !cpSpaceIsLocked(world->space)) {
        cpxWorldEnterCallback(world);
        cpxTrackerExpectEdits(world->tracker);
        cpxTrackerAttach(world->tracker);
        world->isFlushing = true;
        for (size_t i = 0; i < world->queue.count; i++) {
            const cpxCall call = world->queue.items[i];
            run(world, call);
            CPX_ASSERT(call.tracked->queued > 0);
            call.tracked->queued--;
            cpxLedgerDrop(&world->ledger, &call.tracked->entry, CPX_PLACE_REMOVED);
        }
        world->queue.count = 0;
        world->isFlushing = false;
        cpxTrackerRunPostStepCallbacks(world->tracker);
        cpxWorldLeaveCallback(world);
    }
}

void cpxWorldRunPending(cpxWorld *world) {
    cpxTrackerRunPostStepCallbacks(world->tracker);
    cpxWorldFlush(world);
}

static bool trackPart(cpxWorld *world, cpShape *shape) {
    return cpxTrackerTrack(world->tracker, CPX_OBJECT_BODY, cpShapeGetBody(shape)) &&
           cpxTrackerTrack(world->tracker, CPX_OBJECT_SHAPE, shape);
}

static void forgetPart(cpxWorld *world, const cpShape *shape) {
    cpxTracked *records[] = {cpxTrackerFind(world->tracker, shape),
                             cpxTrackerFind(world->tracker, cpShapeGetBody(shape))};
    for (int i = 0; i < 2; i++) {
        if (records[i]) cpxLose(records[i]);
    }
}

bool cpxWorldSwapParts(cpxWorld *world, cpShape *const *old, size_t oldCount, cpShape *const *fresh,
                       size_t freshCount) {
    bool succeeded = CPX_RESERVE(world->queue, world->queue.count + 2 * (oldCount + freshCount));
    for (size_t i = 0; succeeded && i < freshCount; i++) succeeded = trackPart(world, fresh[i]);
    for (size_t i = 0; !succeeded && i < freshCount; i++) forgetPart(world, fresh[i]);
    if (!succeeded) return false;
    for (size_t i = 0; i < 2 * oldCount; i++) {
        const cpShape *shape = old[i / 2];
        cpxTracked *tracked =
            cpxTrackerFind(world->tracker, i % 2 ? (const void *)cpShapeGetBody(shape) : shape);
        if (tracked) cpxQueueCall(world, (cpxCall){tracked, CPX_PLACE_NONE, CPX_CALL_WORLD});
    }
    for (size_t i = 0; i < 2 * freshCount; i++) {
        const cpShape *shape = fresh[i / 2];
        cpxTracked *tracked =
            cpxTrackerFind(world->tracker, i % 2 ? (const void *)shape : cpShapeGetBody(shape));
        tracked->isOwned = tracked->isPart = true;
        cpxQueueCall(world, (cpxCall){tracked, CPX_PLACE_IN_PLAY, CPX_CALL_WORLD});
    }
    cpxWorldFlush(world);
    return true;
}

// The public calls that add, remove and destroy: their checks, made before anything is queued.

typedef struct Request {
    cpxWorld *world;
    cpxObjectKind kind;
    void *object;
    const char *caller;
} Request;

const char *cpxNounOf(cpxObjectKind kind) {
    static const char *const nouns[] = {"", "body", "shape", "constraint"};
    return nouns[kind];
}

static cpxStatus refuseRequest(const Request *request, cpxStatus status, const char *reason) {
    return cpxFail(status, request->caller, "the %s %s", cpxNounOf(request->kind), reason);
}

static bool belongsElsewhere(const cpxWorld *world, cpxObjectKind kind, const void *object) {
    const cpSpace *space = cpxObjectSpace(kind, object);
    if (space) return space != world->space;
    if (cpxTrackerFind(world->tracker, object) || !cpxObjectIsKept(kind, object)) return false;
    // What left another space by cpSpaceRemove* is the game's to put where it likes.
    const cpxTracked *other = cpxNextRecord(kind, object, NULL);
    return !other || !other->staysRecorded;
}

bool cpxIsDestroyed(const cpxTracked *tracked) {
    return tracked->queued ? tracked->intent == CPX_PLACE_NONE
                           : tracked->isDestroyed || cpxIsFreedBody(tracked);
}

/// The checks that all these calls share. `*known` becomes the object's record, if it has one.
static cpxStatus identify(const Request *request, cpxTracked **known) {
    cpxWorld *world = request->world;
    if (cpxRefuseNull(world, "world", request->caller) ||
        cpxRefuseNull(request->object, cpxNounOf(request->kind), request->caller))
        return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, request->caller)) return CPX_ERROR_STATE;
    if (belongsElsewhere(world, request->kind, request->object)) {
        return refuseRequest(request, CPX_ERROR_ARGUMENT,
                             "belongs to another space or world; pass that one's world");
    }
    if (!cpxTrackerAttach(world->tracker)) return cpxFailMemory(request->caller);
    *known = cpxTrackerIdentify(world->tracker, request->kind, request->object);
    if (!*known && cpxWorldRewindsAddress(world, request->object)) {
        return refuseRequest(
            request, CPX_ERROR_UNSUPPORTED,
            "is embedded in memory that rewinds, which would corrupt the space; make it "
            "with cp*New and keep a pointer to it there");
    }
    if (*known && cpxIsDestroyed(*known))
        return refuseRequest(
            request, CPX_ERROR_STATE,
            "has been destroyed already; drop the pointer, or use cpxWorldRemove* to keep it");
    return CPX_OK;
}

/// The same for adding, removing and destroying.
static cpxStatus checkRequest(const Request *request, cpxTracked **known) {
    const cpxStatus status = identify(request, known);
    if (*known && (*known)->isPart)
        return refuseRequest(request, CPX_ERROR_ARGUMENT,
                             "is part of a belt; use cpxConveyorDestroy");
    return status;
}

bool cpxWillBeInSpace(const cpxWorld *world, cpxObjectKind kind, const void *object) {
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, object);
    if (tracked && tracked->queued) return tracked->intent == CPX_PLACE_IN_PLAY;
    return cpxObjectSpace(kind, object) == world->space;
}

static cpxStatus checkBodyOf(const Request *request, cpBody *body) {
    const cpxWorld *world = request->world;
    if (!body)
        return refuseRequest(request, CPX_ERROR_ARGUMENT,
                             "has no body; give it one, such as cpSpaceGetStaticBody");
    if (belongsElsewhere(world, CPX_OBJECT_BODY, body))
        return refuseRequest(request, CPX_ERROR_ARGUMENT,
                             "is on a body of another space or world; add it there");
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    if (tracked && cpxIsDestroyed(tracked))
        return refuseRequest(request, CPX_ERROR_STATE,
                             "is on a body that has been destroyed; give it a live one");
    if (tracked && tracked->isPart)
        return refuseRequest(
            request, CPX_ERROR_ARGUMENT,
            "is on a belt's part, which the belt moves and recycles; give it a body of its own");
    // Chipmunk aborts when it puts a joint's dynamic body to sleep and that is not in the space.
    const bool needsSpace = request->kind == CPX_OBJECT_SHAPE
                                ? cpBodyGetType(body) != CP_BODY_TYPE_STATIC
                                : cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC && tracked &&
                                      (tracked->wasAdded || tracked->isOwned);
    if (needsSpace && !cpxWillBeInSpace(world, CPX_OBJECT_BODY, body)) {
        return refuseRequest(request, CPX_ERROR_STATE,
                             "is on a body that is not in the space; add the body first");
    }
    return CPX_OK;
}

static cpxStatus checkAdd(const Request *request) {
    if (cpxWillBeInSpace(request->world, request->kind, request->object))
        return refuseRequest(request, CPX_ERROR_STATE, "is in the space already; add it once");
    if (cpxTrackerIsCustom(request->world->tracker, request->kind, request->object)) {
        return refuseRequest(
            request, CPX_ERROR_UNSUPPORTED,
            "is of a custom class, which cannot be recorded; use one of Chipmunk's own");
    }
    if (request->kind == CPX_OBJECT_BODY) return CPX_OK;
    if (request->kind == CPX_OBJECT_SHAPE)
        return checkBodyOf(request, cpShapeGetBody(request->object));
    cpBody *a = cpConstraintGetBodyA(request->object), *b = cpConstraintGetBodyB(request->object);
    if (a && a == b)
        return refuseRequest(request, CPX_ERROR_ARGUMENT,
                             "joins a body to itself; give it two bodies");
    const cpxStatus status = checkBodyOf(request, a);
    return status == CPX_OK ? checkBodyOf(request, b) : status;
}

cpxTracked *cpxPrepareAdd(cpxWorld *world, cpxObjectKind kind, void *object) {
    cpxTracked *tracked = cpxTrackerIdentify(world->tracker, kind, object);
    // In play but in no space: it left unheard, and its past is lost.
    if (tracked && !tracked->queued && tracked->entry.place == CPX_PLACE_IN_PLAY) cpxLose(tracked);
    const bool hasRoom = CPX_RESERVE(world->queue, world->queue.count + 1) &&
                         (kind != CPX_OBJECT_SHAPE ||
                          cpxTrackerTrack(world->tracker, CPX_OBJECT_BODY, cpShapeGetBody(object)));
    return hasRoom ? cpxTrackerTrack(world->tracker, kind, object) : NULL;
}

/// For the calls by which the world would come to free the object.
static bool refuseInPlace(const Request *request, const cpxTracked *tracked) {
    if (tracked ? !tracked->isInPlace : !cpxHasInPlaceTag(request->kind, request->object))
        return false;
    refuseRequest(request, CPX_ERROR_ARGUMENT,
                  "was made by cp*Init in the game's own memory, which the world cannot free; use "
                  "cpSpaceAdd* and cpSpaceRemove*, or make it with cp*New");
    return true;
}

static void *addObject(Request request) {
    cpxTracked *tracked = NULL;
    if (checkRequest(&request, &tracked) != CPX_OK || checkAdd(&request) != CPX_OK ||
        refuseInPlace(&request, tracked))
        return NULL;
    cpxWorld *world = request.world;
    cpxTakeFromOtherWorlds(world->space, request.kind, request.object);
    tracked = cpxPrepareAdd(world, request.kind, request.object);
    if (!tracked) {
        cpxFailMemory(request.caller);
        return NULL;
    }
    takeOwnership(tracked);
    tracked->isGiven = tracked->isHashedWhenOut = true;
    if (!cpxObjectSpace(request.kind, request.object)) cpxTrackerKeep(tracked);
    cpxQueueCall(world, (cpxCall){tracked, CPX_PLACE_IN_PLAY, CPX_CALL_WORLD});
    cpxWorldFlush(world);
    return request.object;
}

static cpxStatus leave(Request request, cpxPlace place) {
    cpxTracked *tracked = NULL;
    const cpxStatus status = checkRequest(&request, &tracked);
    if (status != CPX_OK) return status;
    cpxWorld *world = request.world;
    if (request.object == cpSpaceGetStaticBody(world->space)) {
        return refuseRequest(
            &request, CPX_ERROR_ARGUMENT,
            "is the space's own static body, which stays; take out its shapes instead");
    }
    if (place == CPX_PLACE_NONE && refuseInPlace(&request, tracked)) return CPX_ERROR_ARGUMENT;
    if (place == CPX_PLACE_REMOVED && !cpxWillBeInSpace(world, request.kind, request.object)) {
        return refuseRequest(
            &request, CPX_ERROR_STATE,
            "is not in the space; add it first, or use cpxWorldDestroy* to be rid of it");
    }
    if (tracked && tracked->isOwned && cpxFuturePlace(tracked) == CPX_PLACE_NONE) {
        return refuseRequest(
            &request, CPX_ERROR_STATE,
            "does not exist at this frame, and the world will free it; drop the pointer");
    }
    tracked = cpxTrackerTrack(world->tracker, request.kind, request.object);
    if (!tracked || !cpxQueueLeave(world, tracked, place)) return cpxFailMemory(request.caller);
    cpxWorldFlush(world);
    return CPX_OK;
}

cpxStatus cpxWorldSealBody(cpxWorld *world, cpBody *body) {
    const Request request = {world, CPX_OBJECT_BODY, body, __func__};
    cpxTracked *tracked = NULL;
    const cpxStatus status = identify(&request, &tracked);
    if (status != CPX_OK) return status;
    if (cpBodyGetType(body) != CP_BODY_TYPE_STATIC && !(tracked && tracked->isPart))
        return refuseRequest(&request, CPX_ERROR_ARGUMENT,
                             "is not static; seal only bodies that stand still");
    if (!tracked && !cpBodyGetSpace(body))
        return refuseRequest(&request, CPX_ERROR_STATE,
                             "is not in the space; add it, or a shape of it, first");
    tracked = cpxTrackerTrack(world->tracker, CPX_OBJECT_BODY, body);
    if (!tracked) return cpxFailMemory(__func__);
    cpxTrackerSeal(tracked);
    return CPX_OK;
}

cpBody *cpxWorldAddBody(cpxWorld *world, cpBody *body) {
    return addObject((Request){world, CPX_OBJECT_BODY, body, __func__});
}

cpShape *cpxWorldAddShape(cpxWorld *world, cpShape *shape) {
    return addObject((Request){world, CPX_OBJECT_SHAPE, shape, __func__});
}

cpConstraint *cpxWorldAddConstraint(cpxWorld *world, cpConstraint *constraint) {
    return addObject((Request){world, CPX_OBJECT_CONSTRAINT, constraint, __func__});
}

cpxStatus cpxWorldRemoveBody(cpxWorld *world, cpBody *body) {
    return leave((Request){world, CPX_OBJECT_BODY, body, __func__}, CPX_PLACE_REMOVED);
}

cpxStatus cpxWorldRemoveShape(cpxWorld *world, cpShape *shape) {
    return leave((Request){world, CPX_OBJECT_SHAPE, shape, __func__}, CPX_PLACE_REMOVED);
}

cpxStatus cpxWorldRemoveConstraint(cpxWorld *world, cpConstraint *constraint) {
    return leave((Request){world, CPX_OBJECT_CONSTRAINT, constraint, __func__}, CPX_PLACE_REMOVED);
}

cpxStatus cpxWorldDestroyBody(cpxWorld *world, cpBody *body) {
    return leave((Request){world, CPX_OBJECT_BODY, body, __func__}, CPX_PLACE_NONE);
}

cpxStatus cpxWorldDestroyShape(cpxWorld *world, cpShape *shape) {
    return leave((Request){world, CPX_OBJECT_SHAPE, shape, __func__}, CPX_PLACE_NONE);
}

cpxStatus cpxWorldDestroyConstraint(cpxWorld *world, cpConstraint *constraint) {
    return leave((Request){world, CPX_OBJECT_CONSTRAINT, constraint, __func__}, CPX_PLACE_NONE);
}
