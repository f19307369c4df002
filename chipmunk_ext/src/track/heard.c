// What the tracker does about the calls of Chipmunk's that it hears, through redirect.h.
#include "internal.h"

void cpxTrackerHearCalls(cpxTracker *tracker) {
    tracker->hearsCalls = tracker->trustsSetters = true;
}

bool cpxTrackerHearsCalls(const cpxTracker *tracker) {
    return tracker->hearsCalls;
}

// Edits.

bool cpxBodyIsResting(const cpBody *body) {
    return cpxIsResting(body);
}

void cpxTrackerNoteEdit(cpxTracked *tracked) {
    // A world's last callbacks may come after its ledger has let go of other entries.
    if (!cpxWorldOf(tracked)) return;
    cpxLedgerMarkDirty(tracked->tracker->ledger, &tracked->entry);
}

/// A shape whose body is waking keeps its side of the broadphase until the space is unlocked.
static void recache(cpxTracked *shape) {
    if (!shape || !shape->isIndexed) return;
    cpxTracker *tracker = shape->tracker;
    if (!tracker->space->locked) {
        cpxReindexShape(shape);
        return;
    }
    cpShapeCacheBB(shape->entry.object);
    cpxBroadphaseUpdate(tracker->physics.phase, shape->as.shape.proxy);
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
}

void cpxTrackerReindex(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    if (tracker->isStepping || tracker->queryDepth) {
        cpxSetMember(tracked, CPX_SET_MOVED, true);
    } else if (tracked->kind == CPX_OBJECT_SHAPE) {
        recache(tracked);
    } else if (tracked->as.body.shapeCount) {
        const cpBody *body = tracked->entry.object;
        CP_BODY_FOREACH_SHAPE(body, shape) recache(cpxTrackerFind(tracker, shape));
    }
}

void cpxReindexMoved(cpxTracker *tracker) {
    const cpxRecords *moved = &tracker->sets[CPX_SET_MOVED];
    while (moved->count && !tracker->isStepping && !tracker->queryDepth) {
        cpxTracked *tracked = moved->items[moved->count - 1];
        cpxSetMember(tracked, CPX_SET_MOVED, false);
        cpxTrackerReindex(tracked);
    }
}

// Sleep.

void cpxTrackerWakeAround(cpxTracker *tracker, cpBody *body) {
    if (tracker->space->locked) return;
    if (body->sleeping.root) cpxWake(tracker, body);
    if (!cpxIsStatic(body)) return;
    CP_BODY_FOREACH_ARBITER(body, arbiter) {
        cpBody *other = cpxArbiterPartner(arbiter, body);
        if (other->sleeping.root) cpxWake(tracker, other);
    }
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        cpBody *other = cpxJointPartner(joint, body);
        if (other->sleeping.root) cpxWake(tracker, other);
    }
}

void cpxTrackerWakeAll(cpxTracker *tracker) {
    const cpArray *groups = tracker->space->sleepingComponents;
    while (groups->num) {
        cpBody *root = groups->arr[groups->num - 1];
        if (tracker->space->locked) {
            cpBodyActivate(root);
        } else {
            cpxWake(tracker, root);
        }
        // Only a root whose type was changed unheard stays.
        if (root->sleeping.root) return;
    }
}

/// False if the body is one that cannot sleep, and so keeps the group awake.
static bool joinGroup(cpBody *root, cpBody *body) {
    if (cpxIsResting(body)) return true;
    if (!cpxIsDynamic(body) || body->space != root->space) return false;
    cpBodySleepWithGroup(body, root);
    return true;
}

static bool joinNeighbours(cpBody *root, cpBody *body) {
    bool canSleep = true;
    CP_BODY_FOREACH_ARBITER(body, arbiter) {
        canSleep &= joinGroup(root, cpxArbiterPartner(arbiter, body));
    }
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        canSleep &= joinGroup(root, cpxJointPartner(joint, body));
    }
    return canSleep;
}

void cpxSleepWithNeighbours(cpBody *body, cpBody *group) {
    if (body->sleeping.root) {
        if (!group || group->sleeping.root == body->sleeping.root) return;
        cpBodyActivate(body);
    }
    // The group's first body may have been kept awake in the way below.
    if (group && !group->sleeping.root) group = NULL;
    cpBodySleepWithGroup(body, group);
    cpBody *root = body->sleeping.root;
    bool canSleep = joinNeighbours(root, body);
    // Chipmunk puts each newcomer just after the root, so each pass covers those that the last
    // added.
    for (const cpBody *done = group ? body : NULL; root->sleeping.next != done;) {
        cpBody *newest = root->sleeping.next;
        for (cpBody *member = newest; member != done; member = member->sleeping.next)
            canSleep &= joinNeighbours(root, member);
        done = newest;
    }
    if (!canSleep) cpBodyActivate(root);
}

/// Waking a group takes it out of the list that is being walked, so the sleepers are noted first.
bool cpxTrackerEachBody(cpxTracker *tracker, cpSpaceBodyIteratorFunc func, void *data) {
    cpSpace *space = tracker->space;
    const cpArray *groups = space->sleepingComponents;
    const size_t first = tracker->sleepers.count;
    if (!groups->num || !CPX_RESERVE(tracker->sleepers, first + tracker->counts[CPX_OBJECT_BODY]))
        return false;
    for (int i = 0; i < groups->num; i++) {
        CP_BODY_FOREACH_COMPONENT((cpBody *)groups->arr[i], body) {
            if (CPX_PUSH(tracker->sleepers, body)) continue;
            tracker->sleepers.count = first;
            return false;
        }
    }
    space->locked++;
    for (int i = 0; i < space->dynamicBodies->num; i++) func(space->dynamicBodies->arr[i], data);
    for (int i = 0; i < space->staticBodies->num; i++) func(space->staticBodies->arr[i], data);
    for (size_t i = first; i < tracker->sleepers.count; i++) func(tracker->sleepers.items[i], data);
    tracker->sleepers.count = first;
    if (!--space->locked) cpxRunChipmunksUnlock(space);
    return true;
}

// Objects that leave the space.

static cpxTracked *bodyRecord(const cpxTracked *attachment, int side) {
    const cpBody *bodies[2];
    cpxGetBodies(attachment, bodies);
    return bodies[side] ? cpxTrackerFind(attachment->tracker, bodies[side]) : NULL;
}

void cpxTrackerKeepRecording(cpxTracked *tracked) {
    cpxTracked *records[] = {tracked, NULL, NULL};
    for (int side = 0; side < 2 && tracked->kind != CPX_OBJECT_BODY; side++)
        records[1 + side] = bodyRecord(tracked, side);
    // A game may free memory of its own with no call at all.
    for (int i = 0; i < 3; i++) {
        if (records[i] && records[i]->isInPlace) return;
    }
    for (int i = 0; i < 3; i++) {
        if (records[i]) records[i]->staysRecorded = true;
    }
}

bool cpxIsHashedWhenOut(const cpxTracker *tracker, const void *object) {
    const cpxTracked *tracked = cpxTrackerFind(tracker, object);
    return tracked && tracked->isHashedWhenOut;
}

bool cpxIsOnFreedBody(const cpxTracked *tracked) {
    return tracked->kind != CPX_OBJECT_BODY &&
           (cpxIsFreedBody(bodyRecord(tracked, 0)) || cpxIsFreedBody(bodyRecord(tracked, 1)));
}

void cpxTrackerNoteNewBody(cpxTracked *shape) {
    if (shape->entry.place != CPX_PLACE_REMOVED) return;
    cpxTracker *tracker = shape->tracker;
    const cpBody *former = shape->bodies[0];
    cpBody *body = ((cpShape *)shape->entry.object)->body;
    cpxSetPlace(shape, CPX_PLACE_REMOVED);
    cpxEndUnusedBody(tracker, former);
    // Frames will have the new body's address, so its freeing must be heard.
    if (!body || (body->space && body->space != tracker->space)) return;
    cpxTracked *tracked = cpxTrackRogue(tracker, body);
    if (tracked && !tracked->isInPlace) tracked->staysRecorded = true;
    if (tracked && shape->isOwned) tracked->isPinned = true;
}

void cpxTrackerRemoveFreed(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    void *object = tracked->entry.object;
    // A level's objects are often freed while still in its space, which calls no separate callback.
    const bool wasMuted = tracker->isMuted;
    tracker->isMuted |= cpxObjectSpace((cpxObjectKind)tracked->kind, object) != NULL;
    if (tracked->kind == CPX_OBJECT_BODY) {
        cpxTrackerTakeOutAttachments(tracker, object, CPX_PLACE_REMOVED);
        for (cpxTracked *next = cpxNextRemoved(tracker, object, NULL); next;
             next = cpxNextRemoved(tracker, object, next))
            cpxTrackerKeepRecording(next);
    }
    cpxTrackerRemove(tracked, CPX_PLACE_NONE);
    tracker->isMuted = wasMuted;
}

// Objects that go beyond the world's reach.

bool cpxIsInFrames(const cpxTracked *tracked) {
    const cpxEntry *entry = &tracked->entry;
    return entry->holds > tracked->queued ||
           (tracked->tracker->ledger->anchored && entry->imagePlace != CPX_PLACE_NONE);
}

void cpxEndFramesWith(const cpxTracked *tracked, cpxLoss reason) {
    cpxTracker *tracker = tracked->tracker;
    if (tracked->isReleased || !cpxIsInFrames(tracked)) return;
    tracker->lostHistory = tracker->hasHeardLoss = true;
    tracker->loss = reason;
}

bool cpxTrackerTakeHeardLoss(cpxTracker *tracker) {
    const bool hasHeardLoss = tracker->hasHeardLoss;
    tracker->hasHeardLoss = false;
    return hasHeardLoss;
}

const char *cpxTrackerWhyLost(const cpxTracker *tracker) {
    static const char *const reasons[] = {
        [CPX_LOSS_UNHEARD] = "an object left by cpSpaceRemove* alone; use cpxWorldDestroy*, or "
                             "compile with -includechipmunk_ext/redirect.h",
        [CPX_LOSS_USER_DATA] = "cp*Free was given an object whose user data does not rewind; "
                               "allocate that from a cpxHeap, or use dropin.h",
        [CPX_LOSS_DESTROYED] = "cp*Destroy ended an object; make it with cp*New and end it with "
                               "cp*Free, or wait for CPX_OBJECT_RELEASED",
        [CPX_LOSS_REUSED] = "cp*Init was given the memory of an earlier object; make objects with "
                            "cp*New, or wait for CPX_OBJECT_RELEASED",
        [CPX_LOSS_MOVED] = "an object was added to another space; free it, and make a new one "
                           "there",
        [CPX_LOSS_STATIC_EDIT] = "a static shape was edited unheard; use Chipmunk's setters, and "
                                 "compile every file with -includechipmunk_ext/redirect.h"};
    return reasons[tracker->loss];
}

/// What was removed from a body can come back only with it.
static void cutOffRemoved(cpxTracker *tracker, const cpBody *body, cpxLoss reason) {
    for (cpxTracked *tracked = cpxNextRemoved(tracker, body, NULL), *next = NULL; tracked;
         tracked = next) {
        next = cpxNextRemoved(tracker, body, tracked);
        if (!tracked->isOwned || tracked->returnsToGame) {
            cpxTrackerCutOff(tracked, reason);
        } else if (reason != CPX_LOSS_MOVED) {
            cpxTrackerRemove(tracked, CPX_PLACE_NONE);
        }
    }
}

void cpxTrackerCutOff(cpxTracked *tracked, cpxLoss reason) {
    cpxTracker *tracker = tracked->tracker;
    void *object = tracked->entry.object;
    const bool isBody = tracked->kind == CPX_OBJECT_BODY, wasMuted = tracker->isMuted;
    const bool isAttached = !isBody && tracked->entry.place != CPX_PLACE_NONE;
    cpxEndFramesWith(tracked, reason);
    if (reason == CPX_LOSS_DESTROYED && !tracker->space->locked && cpxWorldOf(tracked)) {
        tracker->isMuted = true;
        if (isBody) cpxTrackerTakeOutAttachments(tracker, object, CPX_PLACE_REMOVED);
        cpxTrackerRemove(tracked, CPX_PLACE_REMOVED);
        tracker->isMuted = wasMuted;
    }
    if (isBody) cutOffRemoved(tracker, object, reason);
    if (reason != CPX_LOSS_REUSED) cpxUntag(tracked);
    cpxUnmap(tracked);
    for (int side = 0; side < 2 && isAttached; side++)
        cpxEndUnusedBody(tracker, tracked->bodies[side]);
}
