// The queue of adds, removals and destroys.
#include "world.h"

void cpxQueueCall(cpxWorld *world, cpxTracked *tracked, cpxPlace place) {
    CPX_APPEND(world->queue, (cpxCall){tracked, place});
    cpxLedgerHold(&tracked->entry, CPX_PLACE_REMOVED);
    tracked->queued++;
    tracked->intent = (uint8_t)place;
    if (place == CPX_PLACE_NONE) tracked->isOwned = true;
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
        cpxQueueCall(escort->world, tracked, escort->place);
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
    cpxQueueCall(world, tracked, place);
    return true;
}

static void takeAlong(void *context, cpxObjectKind kind, void *object) {
    const Escort *escort = context;
    cpxTracked *tracked = cpxTrackerTakeOut(escort->world->tracker, kind, object, escort->place);
    if (tracked && escort->place == CPX_PLACE_NONE) tracked->isOwned = true;
}

static bool isGone(const cpxWorld *world, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    return tracked && tracked->isDestroyed;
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
    // Whatever was attached to a body after its call was queued.
    Escort escort = {world, call.place, 0, false};
    eachEscorted(tracked, takeAlong, &escort);
    cpxTrackerRemove(tracked, call.place);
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
        if (tracked) cpxQueueCall(world, tracked, CPX_PLACE_NONE);
    }
    for (size_t i = 0; i < 2 * freshCount; i++) {
        const cpShape *shape = fresh[i / 2];
        cpxTracked *tracked =
            cpxTrackerFind(world->tracker, i % 2 ? (const void *)shape : cpShapeGetBody(shape));
        tracked->isOwned = tracked->isPart = true;
        cpxQueueCall(world, tracked, CPX_PLACE_IN_PLAY);
    }
    cpxWorldFlush(world);
    return true;
}
