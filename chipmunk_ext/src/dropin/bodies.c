// A world removes or destroys a body's shapes and constraints with it. Chipmunk leaves them be.
#include "dropin.h"

#include <float.h>

typedef struct Attachments {
    cpxTracker *tracker;
    CPX_ARRAY(cpxTracked *) records;
    bool failed;
} Attachments;

static void noteAttachment(void *context, cpxObjectKind kind, void *object) {
    Attachments *attachments = context;
    cpxTracked *tracked = cpxTrackerTrack(attachments->tracker, kind, object);
    attachments->failed |= !tracked || !CPX_PUSH(attachments->records, tracked);
}

/// Games count on the attachments' staying in: to go through them next, or to freeze the body until
/// they add it again.
cpxStatus cpxDropinRemoveBodyAlone(cpxWorld *world, cpBody *body) {
    Attachments attachments = {.tracker = world->tracker};
    cpxTrackerEachAttachment(attachments.tracker, body, noteAttachment, &attachments);
    const cpxStatus status =
        attachments.failed ? cpxFailMemory("cpSpaceRemoveBody") : cpxWorldRemoveBody(world, body);
    const cpxTracked *owner = cpxTrackerFind(attachments.tracker, body);
    for (size_t i = attachments.records.count; status == CPX_OK && i-- > 0;) {
        cpxTracked *tracked = attachments.records.items[i];
        if (tracked->entry.place == CPX_PLACE_REMOVED && !owner->isDestroyed)
            cpxTrackerAdd(tracked);
    }
    cpxFree(attachments.records.items);
    return status;
}

/// Once the queued calls have run.
static cpxPlace placeToBe(const cpxTracked *tracked) {
    return (cpxPlace)(tracked->queued ? tracked->intent : tracked->entry.place);
}

/// As its torque, this marks a removed body that the game has freed; so the mark rewinds.
static const cpFloat givenUp = -FLT_MIN;

bool cpxDropinIsGivenUp(const cpxWorld *world, const cpBody *body) {
    const cpxTracked *tracked = body ? cpxTrackerFind(world->tracker, body) : NULL;
    return tracked && tracked->kind == CPX_OBJECT_BODY && tracked->isOwned &&
           placeToBe(tracked) == CPX_PLACE_REMOVED && cpBodyGetTorque(body) == givenUp;
}

static cpxStatus takeOut(cpxWorld *world, const cpxTracked *tracked) {
    void *object = tracked->entry.object;
    if (placeToBe(tracked) != CPX_PLACE_IN_PLAY) return CPX_OK;
    if (tracked->kind == CPX_OBJECT_BODY) return cpxWorldRemoveBody(world, object);
    if (tracked->kind == CPX_OBJECT_SHAPE) return cpxWorldRemoveShape(world, object);
    return cpxWorldRemoveConstraint(world, object);
}

/// The game may yet free those attachments, at any time and even after the space, or put a shape on
/// another body.
cpxStatus cpxDropinGiveUpBody(cpxWorld *world, cpBody *body) {
    Attachments attachments = {.tracker = world->tracker};
    cpxTracked *owner = cpxTrackerTrack(attachments.tracker, CPX_OBJECT_BODY, body);
    if (!owner || owner->isPart || body == cpSpaceGetStaticBody(cpxWorldGetSpace(world)))
        return cpxWorldDestroyBody(world, body);
    cpxTrackerEachAttachment(attachments.tracker, body, noteAttachment, &attachments);
    cpxTrackerEachRemoved(attachments.tracker, body, noteAttachment, &attachments);
    cpxStatus status = attachments.failed ? cpxFailMemory("cpBodyFree") : CPX_OK;
    bool isNeeded = false;
    for (size_t i = 0; status == CPX_OK && i < attachments.records.count; i++) {
        isNeeded |= placeToBe(attachments.records.items[i]) != CPX_PLACE_NONE;
        status = takeOut(world, attachments.records.items[i]);
    }
    cpxFree(attachments.records.items);
    if (status != CPX_OK) return status;
    if (!isNeeded) return cpxWorldDestroyBody(world, body);
    owner->isOwned = true;
    status = takeOut(world, owner);
    // It can still be asleep only inside an iteration, which waking it would upset.
    if (status == CPX_OK && !cpBodyIsSleeping(body)) cpBodySetTorque(body, givenUp);
    return status;
}
