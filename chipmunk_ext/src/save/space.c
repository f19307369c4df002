// The space in a save: its own row, the order of the tables that follow it, and how a load puts
// their objects in place of the old ones.
#include "../history/history.h"
#include "internal.h"

CPX_COVERS(cpxSpaceSettings, 11);

enum { MOST_ITERATIONS = 1000 };

typedef struct SpaceRow {
    cpSpace space;
    uint64_t staticBody, shapeCount;
    cpxSerials serials;
    cpxReference userData;
} SpaceRow;

#define ROW SpaceRow
static const cpxColumn spaceColumns[] = {
    CPX_FLOATS("gravity", space.gravity, CPX_FINITE),
    CPX_FLOATS("damping", space.damping, CPX_AMOUNT),
    CPX_UNSIGNED("iterations", space.iterations, 1, MOST_ITERATIONS),
    CPX_FLOATS("idleSpeedThreshold", space.idleSpeedThreshold, CPX_NOT_NAN),
    CPX_FLOATS("sleepTimeThreshold", space.sleepTimeThreshold, CPX_NOT_NAN),
    CPX_FLOATS("collisionSlop", space.collisionSlop, CPX_NOT_NAN),
    CPX_FLOATS("collisionBias", space.collisionBias, CPX_AMOUNT),
    CPX_UNSIGNED("collisionPersistence", space.collisionPersistence, 0, UINT32_MAX),
    CPX_FLOATS("currentTimeStep", space.curr_dt, CPX_AMOUNT),
    CPX_REFERENCE("userData", userData),
    CPX_UNSIGNED("staticBody", staticBody, 1, CPX_MOST_ID),
    CPX_UNSIGNED("movingBodiesAdded", serials.last[CPX_LIST_AWAKE], 0, CPX_MOST_ID / 100),
    CPX_UNSIGNED("staticBodiesAdded", serials.last[CPX_LIST_STATIC], 0, CPX_MOST_ID / 100),
    CPX_UNSIGNED("constraintsAdded", serials.last[CPX_LIST_JOINTS], 0, CPX_MOST_ID / 100),
    CPX_UNSIGNED("shapesAdded", shapeCount, CPX_ANYTHING),
};
static const cpxSchema spaceSchema = CPX_SCHEMA("space", 0, spaceColumns);
#undef ROW

void cpxSaveSpace(cpxSaving *saving) {
    cpSpace *space = saving->tracker->space;
    const SpaceRow row = {*space, cpxMentionObject(saving, CPX_OBJECT_BODY, space->staticBody),
                          space->shapeIDCounter, saving->tracker->serials,
                          cpxReferToData(saving, space->userData)};
    cpxPutOnlyRow(&saving->writer, &spaceSchema, &row);
    if (!cpxIsStatic(space->staticBody))
        cpxRefuseRow(&saving->writer.rows, &row, "its static body is not static");
    cpxSaveBodies(saving, false);
    cpxSaveShapes(saving, false);
    cpxSaveJoints(saving, false);
    cpxSaveContacts(saving);
    if (saving->writer.rows.status != CPX_OK) return;
    cpxMentionTheRest(saving);
    cpxSaveBodies(saving, true);
    cpxSaveShapes(saving, true);
    cpxSaveJoints(saving, true);
}

void cpxReadSpaceRow(cpxLoading *loading) {
    cpxStagedSpace *staged = loading->staged;
    SpaceRow row;
    if (!cpxTakeOnlyRow(&loading->reader, &spaceSchema, &row)) return;
    memcpy(&staged->space, &row.space, sizeof row.space);
    staged->space.shapeIDCounter = (cpHashValue)row.shapeCount;
    staged->serials = row.serials;
    staged->staticBodyId = row.staticBody;
    cpxFixLater(loading, row.userData, &loading->tracker->space->userData);
}

// The part of a load that may fail: reading the space's tables, and making room in the tracker.

static bool isChipmunks(const cpxLoadedObject *arrival) {
    return arrival->kind <= CPX_OBJECT_CONSTRAINT && arrival->object;
}

/// Each part has its rows, and no later object can be given the id of one of these.
static bool checkArrivals(cpxLoading *loading) {
    cpxRows *rows = &loading->reader.rows;
    if (rows->status != CPX_OK) return false;
    const cpxLoadedObject *ground =
        cpxFindLoadedObject(loading, loading->staged->staticBodyId, CPX_OBJECT_BODY);
    if (!ground || !ground->hasRow) return cpxRefuseRow(rows, NULL, "the static body is missing");
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[i];
        const uint64_t list = arrival->id % CPX_ID_SERIES - CPX_SERIES_MOVING_BODY;
        if (arrival->isPart && !arrival->hasRow)
            return cpxRefuseRow(rows, NULL, "part %" PRIu64 " of a belt is missing", arrival->id);
        if (list < CPX_LIST_GROUPS &&
            arrival->id / CPX_ID_SERIES > loading->staged->serials.last[list])
            return cpxRefuseRow(rows, NULL, "the id %" PRIu64 " has not been given yet",
                                arrival->id);
    }
    return true;
}

/// NULL for a timer, a belt, the space's static body or a part that is dropped.
static cpxTracked *recordOf(const cpxLoadedObject *arrival) {
    return arrival->kind <= CPX_OBJECT_CONSTRAINT ? (cpxTracked *)arrival->entry : NULL;
}

/// The size of the object that `copy` was saved from, or 0 unless it is alive and of the same
/// class.
static size_t sizeToKeep(const cpxTracked *original, const cpxLoadedObject *copy) {
    if (!original || original->kind != copy->kind || original->isPart || original->isCustom)
        return 0;
    const cpxTracker *tracker = original->tracker;
    const void *object = original->entry.object;
    // A body that was never added and is no longer used may have been freed unannounced.
    if (original->entry.place == CPX_PLACE_NONE && !original->isOwned && !original->wasAdded &&
        !cpxLedgerNeeds(tracker->ledger, &original->entry))
        return 0;
    const cpSpace *space = cpxObjectSpace(copy->kind, object);
    if ((space && space != tracker->space) || object == tracker->space->staticBody) return 0;
    if (copy->kind == CPX_OBJECT_BODY) return sizeof(cpBody);
    if (copy->kind == CPX_OBJECT_CONSTRAINT) {
        const cpxJointKind *kind = cpxJointKindOf(object);
        return kind == cpxJointKindOf(copy->object) ? kind->size : 0;
    }
    static const size_t sizes[] = {[CP_CIRCLE_SHAPE] = sizeof(cpCircleShape),
                                   [CP_SEGMENT_SHAPE] = sizeof(cpSegmentShape),
                                   [CP_POLY_SHAPE] = sizeof(cpPolyShape)};
    const cpShape *shape = object;
    return shape->klass == ((const cpShape *)copy->object)->klass ? sizes[shape->klass->type] : 0;
}

/// Gives it its original's record, or else a new one. False if memory ran out.
static bool track(cpxLoading *loading, cpxLoadedObject *arrival) {
    cpxTracker *tracker = loading->tracker;
    if (arrival->isKept || arrival->object == tracker->space->staticBody) return true;
    // A body that was never added may have been freed unannounced, and this has its address.
    cpxTracked *former = cpxTrackerFind(tracker, arrival->object);
    if (former) cpxLose(former);
    cpxTracked *original =
        arrival->isPart ? NULL : cpxAsTracked(cpxMapGet(&loading->originals, arrival->id));
    const size_t size = sizeToKeep(original, arrival);
    if (original && size) {
        cpxKeepObject(loading, arrival, &original->entry, arrival->object, original->entry.object,
                      size);
    } else {
        arrival->entry = (cpxEntry *)cpxTrackAlone(tracker, arrival->kind, arrival->object);
    }
    return arrival->entry != NULL;
}

/// What a restore of the present frame needs, for a game that fails a load because memory is short.
static bool makeRoomToUndo(cpxTracker *tracker) {
    enum { SPARE_ENTRIES = 256 };
    const cpArray *groups = tracker->space->sleepingComponents;
    size_t sleeping = 0;
    for (int i = 0; i < groups->num; i++) {
        CP_BODY_FOREACH_COMPONENT((cpBody *)groups->arr[i], body) {
            CP_BODY_FOREACH_ARBITER(body, arbiter) sleeping++;
        }
    }
    const size_t pairs = sleeping + tracker->space->cachedArbiters->entries,
                 entries = tracker->ledger->entries.count + SPARE_ENTRIES;
    return CPX_RESERVE(tracker->ledger->targets, entries) &&
           CPX_RESERVE(tracker->contactBlocks.all, sleeping) &&
           CPX_RESERVE(tracker->late, 2 * pairs) &&
           CPX_RESERVE(tracker->sorted, 4 * pairs + 2 * entries);
}

static bool makeRoom(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    const size_t pairs = loading->staged->pairs.count;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        cpxLoadedObject *arrival = &loading->arrivals.items[i];
        if (isChipmunks(arrival) && !track(loading, arrival)) return false;
    }
    return makeRoomToUndo(tracker) && cpxMapReserve(&loading->orphans, loading->arrivals.count) &&
           cpxPairsCatchUp(&tracker->physics.pairs) &&
           cpxPairsReserve(&tracker->physics.pairs, pairs) &&
           CPX_RESERVE(tracker->late, 2 * pairs) && CPX_RESERVE(tracker->sorted, 4 * pairs) &&
           CPX_RESERVE(tracker->sorted, 2 * loading->arrivals.count) &&
           cpxListReserve(&tracker->physics.chipmunk, tracker->space->sleepingComponents,
                          loading->staged->groupCount);
}

bool cpxPrepareSpace(cpxLoading *loading) {
    cpxRows *rows = &loading->reader.rows;
    if (rows->status != CPX_OK) return false;
    loading->staged = cpxAllocate(1, sizeof *loading->staged);
    if (!loading->staged) return cpxRowsOutOfMemory(rows);
    cpxReadSpaceRow(loading);
    cpxReadBodyRows(loading, false);
    cpxReadBodyRows(loading, true);
    if (rows->status == CPX_OK) {
        cpxReadShapeRows(loading, false);
        cpxReadShapeRows(loading, true);
        cpxReadJointRows(loading, false);
        cpxReadJointRows(loading, true);
    }
    if (!checkArrivals(loading)) return false;
    cpxLinkJoints(loading);
    cpxReadContactRows(loading);
    for (size_t i = 0; i < loading->fixups.count && rows->status == CPX_OK; i++)
        cpxCheckReference(loading, loading->fixups.items[i].reference);
    return rows->status == CPX_OK && (makeRoom(loading) || cpxRowsOutOfMemory(rows));
}

void cpxAbandonSpace(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    cpxClearBlocks(&tracker->contactBlocks);
    for (size_t i = loading->arrivals.count; i-- > 0;) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[i];
        cpxTracked *tracked = recordOf(arrival);
        if (tracked && !arrival->isKept) {
            cpxLose(tracked);
            cpxLedgerForget(tracker->ledger, &tracked->entry);
            cpxFree(tracked);
        }
        if (arrival->isPart || arrival->object == tracker->space->staticBody) continue;
        if (arrival->kind == CPX_OBJECT_BODY) cpBodyFree(arrival->object);
        if (arrival->kind == CPX_OBJECT_SHAPE) cpShapeFree(arrival->object);
        if (arrival->kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(arrival->object);
    }
}

// The part of a load that cannot fail: the old objects go and the new ones come. Like a restore it
// writes the structs directly, since Chipmunk's calls would wake, reorder, renumber and call back.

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
        if (tracked->isOwned || tracked->wasAdded) {
            cpxTrackerRemove(tracked, CPX_PLACE_NONE);
        } else {
            cpxSetPlace(tracked, CPX_PLACE_NONE);
        }
    }
}

void cpxForgetUnusedBodies(cpxTracker *tracker) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (tracked && tracked->entry.place == CPX_PLACE_NONE && !tracked->isOwned &&
            !tracked->wasAdded && !tracked->isSpawn &&
            !cpxLedgerNeeds(tracker->ledger, &tracked->entry))
            cpxLose(tracked);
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
        cpxTracked *body = liveAt(tracker, i, CPX_OBJECT_BODY);
        if (!body) continue;
        cpxMarkRestingJointsForScan(body);
        detachBody(tracker->space, body->entry.object);
    }
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxSpaceList(tracker->space, list)->num = 0;
        cpxLedgerMarkDirty(tracker->ledger, &tracker->lists[list]);
    }
    destroyAll(tracker, CPX_OBJECT_SHAPE);
    destroyAll(tracker, CPX_OBJECT_CONSTRAINT);
    destroyAll(tracker, CPX_OBJECT_BODY);
    CPX_ASSERT(!tracker->physics.pairs.first && !tracker->physics.phase->byId.count);
}

/// Returns its space.
static cpSpace *enter(cpxTracker *tracker, const cpxLoadedObject *arrival, cpxTracked *tracked) {
    const cpxPlace place = arrival->isLoose ? CPX_PLACE_REMOVED : CPX_PLACE_IN_PLAY;
    const cpxTarget target = {&tracked->entry, NULL, 0, place, (cpxPlace)tracked->entry.place};
    // A body that only joints or shapes use need not be saved again once they are gone.
    if (tracked->isOwned) tracked->wasAdded = !arrival->isUsed;
    tracked->isRogue = !tracked->isOwned && arrival->isLoose && arrival->kind == CPX_OBJECT_BODY &&
                       (arrival->isUsed || !tracked->wasAdded);
    tracked->isHashedWhenOut = arrival->isHashedWhenOut;
    cpSpace *space = cpxRestorePlace(&target, arrival->kind == CPX_OBJECT_SHAPE ? 0 : arrival->id);
    // The tag of a kept body takes the place of its bias, so one that has any had no tag.
    const cpBody *body = arrival->kind == CPX_OBJECT_BODY ? arrival->object : NULL;
    if (space || !body || (cpveql(body->v_bias, cpvzero) && body->w_bias == 0))
        cpxSetTag(tracker, arrival->kind, arrival->object,
                  space              ? CPX_TAG_IN_PLAY
                  : tracked->isRogue ? CPX_TAG_NONE
                                     : CPX_TAG_KEPT);
    return space;
}

/// Neither mark rewinds, so a body that is kept loses none. A session's bodies must all roll back.
static void markBody(cpxWorld *world, cpxLoadedObject *arrival, cpxTracked *tracked) {
    arrival->wasSealed = tracked->isSealed;
    arrival->formerRegistration = tracked->registration;
    if (arrival->isSealed) cpxTrackerSeal(tracked);
    if (arrival->isKept || arrival->isPart || arrival->registration == CPX_UNDECIDED ||
        world->session)
        return;
    tracked->registration = arrival->registration;
    if (world->history)
        world->history->hasUnregistered |= arrival->registration == CPX_UNREGISTERED;
}

void cpxUndoMarks(const cpxLoading *loading) {
    for (size_t i = 0; i < loading->staged->bodies.count; i++) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[loading->staged->bodies.items[i]];
        cpxTracked *tracked = cpxTrackerFind(loading->tracker, arrival->object);
        if (!tracked) continue;
        tracked->isSealed = arrival->wasSealed;
        tracked->registration = arrival->formerRegistration;
    }
}

/// The world keeps its removed shapes and joints, so the game must not be told to free their
/// bodies.
static void pinBody(const cpxTracker *tracker, const cpBody *body) {
    cpxTracked *tracked = cpxTrackerFind(tracker, body);
    if (tracked) tracked->isPinned = true;
}

static void fillBodies(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    cpSpace *space = tracker->space;
    cpxFillBody(space->staticBody, &loading->staged->staticBody);
    for (size_t i = 0; i < loading->staged->bodies.count; i++) {
        cpxLoadedObject *arrival = &loading->arrivals.items[loading->staged->bodies.items[i]];
        cpBody *body = arrival->object;
        cpxTracked *tracked = cpxTrackerFind(tracker, body);
        body->space = enter(tracker, arrival, tracked);
        markBody(loading->world, arrival, tracked);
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
        if (!recordOf(arrival) || !arrival->id) continue;
        if (arrival->kind == CPX_OBJECT_SHAPE) {
            const cpHashValue id = ((const cpShape *)arrival->object)->hashid;
            CPX_APPEND(*shapes,
                       (cpxKeyed){(uint32_t)(id - tracker->space->shapeIDCounter), {arrival}});
        } else if (arrival->kind == CPX_OBJECT_CONSTRAINT) {
            cpConstraint *joint = arrival->object;
            joint->space = enter(tracker, arrival, recordOf(arrival));
            if (!joint->space && recordOf(arrival)->isOwned) {
                pinBody(tracker, joint->a);
                pinBody(tracker, joint->b);
            }
            if (joint->space && !cpxSleepOwner(joint->a, joint->b)->sleeping.root)
                cpxListPush(tracker->space->constraints, joint);
        }
    }
    // Oldest first, so that each goes at the head of its body's list.
    cpxSort(shapes->items, shapes->count);
    for (size_t i = 0; i < shapes->count; i++) {
        const cpxLoadedObject *arrival = shapes->items[i].as.item;
        cpShape *shape = arrival->object;
        shape->space = enter(tracker, arrival, recordOf(arrival));
        if (shape->body) cpShapeCacheBB(shape);
        if (!shape->space && recordOf(arrival)->isOwned) pinBody(tracker, shape->body);
        if (!shape->space) continue;
        cpxLinkShape(tracker, shape);
        cpxIndexShape(recordOf(arrival), cpxSideOf(shape->body));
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
        if (!recordOf(arrival) || arrival->isKept) continue;
        recordOf(arrival)->isOwned = recordOf(arrival)->isGiven = true;
        recordOf(arrival)->isPart = arrival->isPart;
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
        if (!arrival->id) cpxTrackerAdd(recordOf(arrival));
    }
    // If there is no memory for it, the next one does the same.
    cpxTrackerScan(tracker);
}

void cpxFinishSpace(cpxLoading *loading) {
    cpxFindContactHandlers(loading);
}
