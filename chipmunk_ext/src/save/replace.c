// The part of a load that cannot fail: the old objects go and the new ones come. Like a restore it
// writes the structs directly, since Chipmunk's calls would wake, reorder, renumber and call back.
#include "internal.h"

/// The record at that index of the ledger, if it is of a live object of that kind.
static cpxTracked *liveAt(const cpxTracker *tracker, size_t index, cpxObjectKind kind) {
    cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[index]);
    return tracked && tracked->kind == kind && tracked->entry.place != CPX_PLACE_NONE ? tracked
                                                                                      : NULL;
}

static void detachShape(cpxTracked *tracked) {
    cpxPhysics *physics = &tracked->tracker->physics;
    cpShape *shape = tracked->entry.object;
    if (!tracked->isIndexed) return;
    const cpxProxy *proxy = &physics->phase->proxies.items[tracked->as.shape.proxy];
    while (proxy->pairs) cpxPairRelease(&physics->pairs, proxy->pairs);
    cpxUnlinkShape(shape);
    cpxUnindexShape(tracked);
    shape->space = NULL;
    shape->hashid = 0;
}

/// The joints that it has in another space stay.
static void detachBody(const cpSpace *space, cpBody *body) {
    for (cpConstraint **link = &body->constraintList; *link;) {
        cpConstraint *joint = *link, **next = joint->a == body ? &joint->next_a : &joint->next_b;
        if (joint->space != space) {
            link = next;
            continue;
        }
        *link = *next;
        *next = NULL;
    }
    if (body->space != space || body == space->staticBody) return;
    body->sleeping.root = body->sleeping.next = NULL;
    body->space = NULL;
}

static void destroyAll(cpxTracker *tracker, cpxObjectKind kind) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = liveAt(tracker, i, kind);
        if (!tracked || tracked->entry.object == tracker->space->staticBody) continue;
        if (kind == CPX_OBJECT_CONSTRAINT && tracked->entry.place == CPX_PLACE_IN_PLAY)
            ((cpConstraint *)tracked->entry.object)->space = NULL;
        // The game hears of no body that was never added, so it may free one at once.
        if (tracked->isOwned || tracked->wasAdded) {
            cpxTrackerRemove(tracked, CPX_PLACE_NONE);
        } else {
            cpxLose(tracked);
        }
    }
}

void cpxClearSpace(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    const size_t count = tracker->ledger->entries.count;
    cpxUnlistActive(&tracker->physics.pairs);
    for (size_t i = 0; i < count; i++) {
        cpxTracked *shape = liveAt(tracker, i, CPX_OBJECT_SHAPE);
        if (shape) detachShape(shape);
    }
    for (size_t i = 0; i < count; i++) {
        const cpxTracked *body = liveAt(tracker, i, CPX_OBJECT_BODY);
        if (body) detachBody(tracker->space, body->entry.object);
    }
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxSpaceList(tracker->space, list)->num = 0;
        cpxLedgerMarkDirty(tracker->ledger, &tracker->lists[list]);
    }
    destroyAll(tracker, CPX_OBJECT_SHAPE);
    destroyAll(tracker, CPX_OBJECT_CONSTRAINT);
    destroyAll(tracker, CPX_OBJECT_BODY);
    cpxForgetStrides(tracker);
    tracker->lostHistory = false;
    CPX_ASSERT(!tracker->physics.pairs.first && !tracker->physics.phase->byId.count);
}

/// Returns its space.
static cpSpace *enter(cpxTracker *tracker, const cpxLoadedObject *arrival, cpxTracked *tracked) {
    const cpxPlace place = arrival->isLoose ? CPX_PLACE_REMOVED : CPX_PLACE_IN_PLAY;
    const cpxTarget target = {&tracked->entry, NULL, 0, place, (cpxPlace)tracked->entry.place};
    // A body that only joints or shapes use need not be saved again once they are gone.
    tracked->wasAdded = !arrival->isUsed;
    cpSpace *space = cpxRestorePlace(&target, arrival->kind == CPX_OBJECT_SHAPE ? 0 : arrival->id);
    // The tag of a kept body takes the place of its bias, so one that has any had no tag.
    const cpBody *body = arrival->kind == CPX_OBJECT_BODY ? arrival->object : NULL;
    if (space || !body || (cpveql(body->v_bias, cpvzero) && body->w_bias == 0))
        cpxSetTag(tracker, arrival->kind, arrival->object, space ? CPX_TAG_IN_PLAY : CPX_TAG_KEPT);
    return space;
}

/// What is still on the static body's lists belongs to another space, and stays.
static void fillStaticBody(cpBody *body, const cpBody *staged) {
    const cpBody former = *body;
    *body = *staged;
    body->shapeList = former.shapeList;
    body->arbiterList = former.arbiterList;
    cpxPrependJoints(body, former.constraintList);
}

static void fillBodies(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    cpSpace *space = tracker->space;
    fillStaticBody(space->staticBody, &loading->staged->staticBody);
    for (size_t i = 0; i < loading->staged->bodies.count; i++) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[loading->staged->bodies.items[i]];
        cpBody *body = arrival->object;
        body->space = enter(tracker, arrival, cpxTrackerFind(tracker, body));
        if (!body->space || body == space->staticBody) continue;
        if (body->sleeping.root == body) cpxListPush(space->sleepingComponents, body);
        if (!body->sleeping.root)
            cpxListPush(cpxSpaceList(space, cpxListFor(CPX_OBJECT_BODY, body)), body);
    }
}

static void fillAttachments(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    cpxKeyedArray *shapes = &tracker->sorted;
    shapes->count = 0;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        cpxLoadedObject *arrival = &loading->arrivals.items[i];
        if (!arrival->tracked || !arrival->id) continue;
        if (arrival->kind == CPX_OBJECT_SHAPE) {
            const cpHashValue id = ((const cpShape *)arrival->object)->hashid;
            CPX_APPEND(*shapes,
                       (cpxKeyed){(uint32_t)(id - tracker->space->shapeIDCounter), {arrival}});
        } else if (arrival->kind == CPX_OBJECT_CONSTRAINT) {
            cpConstraint *joint = arrival->object;
            joint->space = enter(tracker, arrival, arrival->tracked);
            if (joint->space && !cpxSleepOwner(joint->a, joint->b)->sleeping.root)
                cpxListPush(tracker->space->constraints, joint);
        }
    }
    // Oldest first, so that each goes at the head of its body's list.
    cpxSort(shapes->items, shapes->count);
    for (size_t i = 0; i < shapes->count; i++) {
        const cpxLoadedObject *arrival = shapes->items[i].as.item;
        cpShape *shape = arrival->object;
        shape->space = enter(tracker, arrival, arrival->tracked);
        if (shape->body) cpShapeCacheBB(shape);
        if (!shape->space) continue;
        cpxLinkShape(tracker, shape);
        cpxIndexShape(arrival->tracked, cpxSideOf(shape->body));
    }
}

static void applyFixups(cpxLoading *loading) {
    for (size_t i = 0; i < loading->fixups.count; i++) {
        cpxFixup *fixup = &loading->fixups.items[i];
        const uintptr_t address = cpxFollowReference(loading, fixup->reference);
        memcpy(fixup->slot, &address, sizeof address);
        if (fixup->reference.kind != CPX_REFERENCE_MEMORY) continue;
        cpxMemoryName *memory = &loading->memory.items[fixup->reference.number];
        fixup->next = memory->firstFixup;
        memory->firstFixup = i + 1;
    }
}

void cpxFillSpace(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    uint8_t settings[sizeof(cpSpace)];
    cpxSaveFields(CPX_FIELDS(cpxSpaceSettings), &loading->staged->space, settings);
    cpxLoadFields(CPX_FIELDS(cpxSpaceSettings), tracker->space, settings);
    tracker->serials = loading->staged->serials;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[i];
        if (!arrival->tracked) continue;
        arrival->tracked->isOwned = true;
        arrival->tracked->isPart = arrival->isPart;
    }
    fillBodies(loading);
    fillAttachments(loading);
    cpxFillContacts(loading);
    applyFixups(loading);
    tracker->needsFullScan = true;
    tracker->physics.isOutOfMemory = false;
    tracker->trust = CPX_TRUST_NONE;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[i];
        if (!arrival->id) cpxTrackerAdd(arrival->tracked);
    }
    // If there is no memory for it, the next one does the same.
    cpxTrackerScan(tracker);
}

void cpxFinishSpace(cpxLoading *loading) {
    cpxFindContactHandlers(loading);
}
