// The tracker's records: one is made when it first meets an object, moves from place to place with
// it, and ends when the object is released or lost. They also give objects their ids.
#include "internal.h"

cpSpace *cpxObjectSpace(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return cpBodyGetSpace(object);
    return kind == CPX_OBJECT_SHAPE ? cpShapeGetSpace(object) : cpConstraintGetSpace(object);
}

bool cpxTrackerIsCustom(const cpxTracker *tracker, cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return false;
    return kind == CPX_OBJECT_CONSTRAINT ? !cpxJointKindOf(object)
                                         : !cpxIsStockShape(&tracker->physics.chipmunk, object);
}

cpxTracked *cpxAsTracked(cpxEntry *entry) {
    return entry && entry->object && entry->klass->release == cpxTrackedRelease
               ? (cpxTracked *)entry
               : NULL;
}

cpxTracked *cpxTrackerFind(const cpxTracker *tracker, const void *object) {
    return cpxMapGet(&tracker->records, (uintptr_t)object);
}

void cpxTrackerSetRegistration(cpxTracker *tracker, cpxRegistration registration) {
    tracker->registration = registration;
}

void cpxSetMember(cpxTracked *tracked, cpxSet set, bool isMember) {
    if (cpxIsIn(tracked, set) == isMember) return;
    cpxRecords *members = &tracked->tracker->sets[set];
    if (isMember) {
        CPX_ASSERT(members->count < members->capacity);
        CPX_ENLIST(*members, tracked, setSlots[set]);
    } else {
        CPX_DELIST(*members, tracked, setSlots[set]);
    }
}

void cpxSetMissing(cpxTracked *tracked) {
    CPX_ASSERT(tracked->entry.place == CPX_PLACE_IN_PLAY);
    tracked->isMissing = true;
    cpxSetMember(tracked, CPX_SET_MISSING, true);
    cpxSetMember(tracked, CPX_SET_EXPECTED, false);
}

static bool isUsed(const cpxTracked *tracked) {
    const cpxPlace place = (cpxPlace)tracked->entry.place;
    return tracked->kind != CPX_OBJECT_SHAPE &&
           (place == CPX_PLACE_IN_PLAY || (place == CPX_PLACE_REMOVED && tracked->isRogue));
}

void cpxMarkForScan(cpxTracked *tracked) {
    if (!isUsed(tracked) || tracked->isMissing) return;
    tracked->tracker->isScanCurrent = false;
    cpxSetMember(tracked, CPX_SET_EXPECTED, true);
    cpxLedgerMarkDirty(tracked->tracker->ledger, &tracked->entry);
    cpxMarkRestingJointsForScan(tracked);
}

/// In a restore, another record may have taken its id already.
static void setId(cpxTracked *tracked, uint64_t id) {
    cpxMap *byId = &tracked->tracker->byId;
    if (tracked->id == id) return;
    if (cpxMapGet(byId, tracked->id) == tracked) cpxMapRemove(byId, tracked->id);
    tracked->id = id;
    if (!id) return;
    cpxMapRemove(byId, id);
    cpxMapPut(byId, id, tracked);
}

bool cpxTakeId(cpxTracked *tracked, uint64_t id) {
    const bool isFree = !cpxMapGet(&tracked->tracker->byId, id);
    if (isFree) setId(tracked, id);
    return isFree;
}

static void move(cpxTracked *tracked, cpxPlace place, uint64_t id) {
    cpxTracker *tracker = tracked->tracker;
    CPX_ASSERT(tracked->entry.object);
    const bool isAttachment = tracked->kind != CPX_OBJECT_BODY;
    const int arrivals = (place == CPX_PLACE_IN_PLAY) - (tracked->entry.place == CPX_PLACE_IN_PLAY);
    if (tracked->isCustom) tracker->customCount += (size_t)arrivals;
    if (tracked->isEmbedded) tracker->embeddedCount += (size_t)arrivals;
    if (isAttachment) cpxLeaveNeighbours(tracked);
    cpxLedgerPlace(tracker->ledger, &tracked->entry, place);
    if (isAttachment) cpxJoinNeighbours(tracked);
    if (place == CPX_PLACE_IN_PLAY) {
        tracked->wasAdded = true;
        tracked->isRogue = tracked->isReleased = false;
    }
    if (place != CPX_PLACE_NONE) tracked->isDestroyed = false;
    setId(tracked, place == CPX_PLACE_IN_PLAY ? id : 0);
    cpxSetMember(tracked, CPX_SET_EXPECTED, isUsed(tracked));
    cpxSetMember(tracked, CPX_SET_MISSING, false);
    tracked->isMissing = false;
    tracker->isScanCurrent = false;
}

void cpxSetPlace(cpxTracked *tracked, cpxPlace place) {
    uint64_t id = 0;
    if (place == CPX_PLACE_IN_PLAY && tracked->kind != CPX_OBJECT_SHAPE) {
        const cpxList list = cpxListFor((cpxObjectKind)tracked->kind, tracked->entry.object);
        id = ++tracked->tracker->serials.last[list] * CPX_ID_SERIES + CPX_SERIES_MOVING_BODY + list;
    }
    move(tracked, place, id);
}

cpSpace *cpxRestorePlace(const cpxTarget *target, uint64_t id) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    // The ledger has moved it already, but the tracker's counts and sets go by where it was.
    tracked->entry.place = (uint8_t)target->formerPlace;
    move(tracked, target->place, id);
    return target->place == CPX_PLACE_IN_PLAY ? tracked->tracker->space : NULL;
}

bool cpxIsGenuine(const cpxTracked *tracked) {
    // The game may not free what is out of play, so nothing else can be at its address.
    if (tracked->entry.place != CPX_PLACE_IN_PLAY) return true;
    const bool isTagged =
        cpxGetTag((cpxObjectKind)tracked->kind, tracked->entry.object) != CPX_TAG_NONE;
    if (tracked->kind == CPX_OBJECT_SHAPE) return tracked->isIndexed || isTagged;
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) {
        const cpConstraint *joint = tracked->entry.object;
        const cpxJointKind *kind = tracked->as.joint.kind;
        return isTagged && joint->a == tracked->bodies[0] && joint->b == tracked->bodies[1] &&
               (!kind || kind->matches(joint));
    }
    cpBody *body = tracked->entry.object;
    if (isTagged || tracked->as.body.shapeCount || tracked->tracker->isStepping) return true;
    // Its shapes are out of the broadphase after cpSpaceUseSpatialHash, and a plain step wipes its
    // tag.
    if (!tracked->tracker->isAttached && body->shapeList &&
        cpxGetTag(CPX_OBJECT_SHAPE, body->shapeList) == CPX_TAG_IN_PLAY)
        return true;
    // If the game has wiped every tag, a tagged joint on it shows that it is the same body.
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (cpxGetTag(CPX_OBJECT_CONSTRAINT, joint) == CPX_TAG_IN_PLAY) return true;
    }
    // The game moves such a body itself, which wipes its tag. But its freeing would have been
    // heard.
    const cpxChipmunk *chipmunk = &tracked->tracker->physics.chipmunk;
    return tracked->tracker->hearsCalls && !cpxHasStockVelocity(chipmunk, body) &&
           !cpxHasStockPosition(chipmunk, body);
}

cpxTracked *cpxTrackerIdentify(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    cpxTracked *tracked = cpxTrackerFind(tracker, object);
    if (!tracked || (tracked->kind == kind && cpxIsGenuine(tracked))) return tracked;
    if (tracked->isIndexed) return NULL;
    cpxLose(tracked);
    return NULL;
}

/// Every structure gets room for one more now, so that nothing later can fail: not a restore, not
/// waking, and not Chipmunk's own calls to add.
static bool makeRoomForRecord(cpxTracker *tracker, cpxObjectKind kind) {
    const size_t all = tracker->records.count + 1, alike = tracker->counts[kind] + 1;
    const size_t shapes = tracker->counts[CPX_OBJECT_SHAPE],
                 joints = tracker->counts[CPX_OBJECT_CONSTRAINT];
    const cpxChipmunk *chipmunk = &tracker->physics.chipmunk;
    const cpSpace *space = tracker->space;
    if (!cpxMapReserve(&tracker->records, all) || !cpxMapReserve(&tracker->byId, all - shapes) ||
        !cpxMapReserve(&tracker->removed, shapes + 2 * joints + 2))
        return false;
    for (cpxSet set = CPX_SET_EXPECTED; set < CPX_SET_COUNT; set++) {
        if (!CPX_RESERVE(tracker->sets[set], all)) return false;
    }
    if (kind == CPX_OBJECT_SHAPE) return cpxBroadphaseReserve(tracker->physics.phase, alike);
    if (kind == CPX_OBJECT_CONSTRAINT) return cpxListReserve(chipmunk, space->constraints, alike);
    return cpxListReserve(chipmunk, space->dynamicBodies, alike) &&
           cpxListReserve(chipmunk, space->staticBodies, alike);
}

static uint32_t countIndexedShapes(const cpxTracker *tracker, const cpBody *body) {
    uint32_t count = 0;
    CP_BODY_FOREACH_SHAPE(body, shape) {
        const cpxTracked *tracked = cpxTrackerFind(tracker, shape);
        count += tracked && tracked->isIndexed;
    }
    return count;
}

static cpxTracked *newRecord(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    CPX_ASSERT(!cpxTrackerFind(tracker, object));
    const cpxEntryClass *klass = &cpxBodyEntry;
    const cpxJointKind *jointKind = NULL;
    size_t imageSize = 0, objectSize = sizeof(cpBody);
    if (kind == CPX_OBJECT_BODY) {
        imageSize = cpxBodyImageSize(object);
    } else if (kind == CPX_OBJECT_SHAPE) {
        klass = &cpxShapeEntry;
        imageSize = cpxShapeImageSize(tracker, object);
        objectSize = cpxShapeHeapSize(tracker, object);
    } else {
        klass = &cpxJointEntry;
        jointKind = cpxJointKindOf(object);
        imageSize = cpxJointImageSize(jointKind);
        objectSize = jointKind ? jointKind->size : sizeof(cpConstraint);
    }
    const size_t headSize = cpxPadded(sizeof(cpxTracked));
    cpxTracked *tracked = cpxAllocate(1, headSize + imageSize);
    const size_t weight =
        headSize + imageSize + objectSize + CPX_ALLOCATION_OVERHEAD + 12 * sizeof(cpxMapSlot);
    if (!tracked || !makeRoomForRecord(tracker, kind) ||
        !cpxLedgerAdd(tracker->ledger, &tracked->entry, klass, object,
                      (uint8_t *)tracked + headSize, imageSize, weight)) {
        cpxFree(tracked);
        return NULL;
    }
    tracked->tracker = tracker;
    tracked->kind = (uint8_t)kind;
    if (!cpxDirectoryAdd(tracked, object)) {
        cpxLedgerForget(tracker->ledger, &tracked->entry);
        cpxFree(tracked);
        return NULL;
    }
    cpxMapPut(&tracker->records, (uintptr_t)object, tracked);
    tracker->counts[kind]++;
    tracked->isInPlace = cpxHasInPlaceTag(kind, object);
    tracked->list = CPX_LIST_COUNT;
    tracked->registration = (uint8_t)tracker->registration;
    tracked->isCustom = cpxTrackerIsCustom(tracker, kind, object);
    tracked->isEmbedded =
        tracker->rewinds && tracker->rewinds(cpxSpaceOwner(tracker->space), object);
    if (kind == CPX_OBJECT_BODY) tracked->as.body.shapeCount = countIndexedShapes(tracker, object);
    if (kind == CPX_OBJECT_CONSTRAINT) tracked->as.joint.kind = jointKind;
    return tracked;
}

void cpxNoteEntry(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) {
        // Its tag would make its bodies count as genuine, and they may be new ones at old
        // addresses.
        const cpConstraint *joint = tracked->entry.object;
        cpxTrackerIdentify(tracker, CPX_OBJECT_BODY, joint->a);
        cpxTrackerIdentify(tracker, CPX_OBJECT_BODY, joint->b);
    }
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag(tracker, (cpxObjectKind)tracked->kind, tracked->entry.object, CPX_TAG_IN_PLAY);
}

cpxTracked *cpxTrackAlone(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    const bool isInSpace = cpxObjectSpace(kind, object) == tracker->space;
    cpxTracked *tracked = cpxTrackerIdentify(tracker, kind, object);
    if (tracked && tracked->isMissing && isInSpace && kind != CPX_OBJECT_SHAPE) {
        cpxLose(tracked);
        tracked = NULL;
    }
    if (!tracked && !cpxTrackerFind(tracker, object)) tracked = newRecord(tracker, kind, object);
    if (tracked && isInSpace && tracked->entry.place != CPX_PLACE_IN_PLAY) cpxNoteEntry(tracked);
    return tracked;
}

cpxTracked *cpxTrackerTrack(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    const cpxTracked *known = cpxTrackerIdentify(tracker, kind, object);
    const bool isArrival = kind != CPX_OBJECT_SHAPE &&
                           cpxObjectSpace(kind, object) == tracker->space &&
                           !(known && known->entry.place == CPX_PLACE_IN_PLAY);
    if (isArrival && !cpxNoteArrivals(tracker, cpxListFor(kind, object))) return NULL;
    return cpxTrackAlone(tracker, kind, object);
}

cpxTracked *cpxTrackRogue(cpxTracker *tracker, cpBody *body) {
    cpxTracked *tracked = cpxTrackerTrack(tracker, CPX_OBJECT_BODY, body);
    if (!tracked || tracked->entry.place == CPX_PLACE_IN_PLAY) return tracked;
    // These are recorded whether or not anything uses them.
    if (tracked->entry.place == CPX_PLACE_REMOVED &&
        (tracked->isRogue || tracked->isOwned || tracked->staysRecorded))
        return tracked;
    tracked->isRogue = true;
    cpxSetPlace(tracked, CPX_PLACE_REMOVED);
    return tracked;
}

// The end of a record: released with its object, or lost when that left behind the world's back.

static void unmap(cpxTracked *tracked) {
    CPX_ASSERT(cpxTrackerFind(tracked->tracker, tracked->entry.object) == tracked);
    cpxTracker *tracker = tracked->tracker;
    if (tracked->entry.place != CPX_PLACE_NONE) cpxSetPlace(tracked, CPX_PLACE_NONE);
    cpxNoteWhereSeen(tracked, CPX_LIST_COUNT, 0);
    cpxSetMember(tracked, CPX_SET_MOVED, false);
    cpxDirectoryRemove(tracked, tracked->entry.object);
    cpxMapRemove(&tracker->records, (uintptr_t)tracked->entry.object);
    tracker->counts[tracked->kind]--;
    tracker->listCopiesAreStale |= tracked->kind != CPX_OBJECT_SHAPE;
    tracked->entry.object = NULL;
}

void cpxUnmap(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    // Shapes and sleeping joints may have stayed behind on a body that is now a rogue.
    if (tracked->kind == CPX_OBJECT_BODY &&
        (tracked->as.body.shapeCount || tracked->anchorsSleepers))
        tracker->needsFullScan = true;
    cpxSetPlace(tracked, CPX_PLACE_NONE);
    unmap(tracked);
}

void cpxTrackerDetach(cpxTracked *tracked) {
    cpxUntag(tracked);
    cpxUnmap(tracked);
}

bool cpxTrackerReattach(cpxTracked *tracked, void *object) {
    cpxTracker *tracker = tracked->tracker;
    CPX_ASSERT(!tracked->entry.object && tracked->entry.place == CPX_PLACE_NONE);
    tracked->nextAtAddress = NULL;
    if (!makeRoomForRecord(tracker, (cpxObjectKind)tracked->kind) ||
        !cpxDirectoryAdd(tracked, object))
        return false;
    cpxMapPut(&tracker->records, (uintptr_t)object, tracked);
    tracker->counts[tracked->kind]++;
    tracked->entry.object = object;
    cpxTrackerKeep(tracked);
    cpxLedgerMarkDirty(tracker->ledger, &tracked->entry);
    return true;
}

void cpxLose(cpxTracked *tracked) {
    cpxTracker *tracker = tracked->tracker;
    if (!tracker->lostHistory && cpxLedgerNeeds(tracker->ledger, &tracked->entry)) {
        tracker->lostHistory = true;
        tracker->loss = CPX_LOSS_UNHEARD;
    }
    cpxUnmap(tracked);
}

bool cpxTrackerForgetLost(cpxTracker *tracker) {
    const cpxRecords *missing = &tracker->sets[CPX_SET_MISSING];
    while (missing->count) cpxLose(missing->items[missing->count - 1]);
    const bool lostHistory = tracker->lostHistory;
    tracker->lostHistory = false;
    return lostHistory;
}

static bool isUndoneSpawn(const cpxTracked *tracked) {
    return tracked->isSpawn && tracked->entry.place == CPX_PLACE_NONE;
}

cpxObject cpxTrackedDescribe(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const bool wasNeverAdded = !tracked->isOwned && !tracked->wasAdded;
    if (!entry->object || tracked->isPart || tracked->isReleased || wasNeverAdded)
        return (cpxObject){0};
    cpxObject object = cpxDescribeObject((cpxObjectKind)tracked->kind, entry->object);
    object.isGameOwned = !(tracked->isOwned || isUndoneSpawn(tracked)) || tracked->isInPlace;
    return object;
}

bool cpxTrackedIsBorrowed(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    if (!entry->object || tracked->isOwned || tracked->queued || tracked->isRogue ||
        tracked->isPinned || tracked->isReleased)
        return false;
    // Later frames may have it in a pool.
    if (entry->place != CPX_PLACE_REMOVED) return !tracked->staysRecorded && !tracked->isSpawn;
    // Chipmunk lets a body leave before its shapes and joints do.
    const cpBody *body = tracked->kind == CPX_OBJECT_BODY ? entry->object : NULL;
    const bool isInUse =
        body && (tracked->as.body.shapeCount ||
                 (tracked->staysRecorded &&
                  cpxOwnJointFrom(tracked->tracker->space, body->constraintList, entry->object)));
    return !tracked->isHashedWhenOut && !isInUse;
}

bool cpxHasEndedOutOfPlay(cpxEntry *entry) {
    if (entry->imagePlace != CPX_PLACE_REMOVED) return false;
    const cpxTracked *tracked = cpxAsTracked(entry);
    if (!tracked) return !entry->object;
    // A freed body stays in its place for as long as a removed shape or joint refers to it.
    return entry->place == CPX_PLACE_NONE ? !tracked->isHashedWhenOut
                                          : tracked->isReleased && cpxIsFreedBody(tracked);
}

void cpxTrackedGiveUp(cpxEntry *entry) {
    cpxTracked *tracked = (cpxTracked *)entry;
    // Any other is the game's for good, since it is about to be told so.
    tracked->isOwned |= isUndoneSpawn(tracked);
    tracked->isSpawn = false;
    // The game may keep it in a pool, whose state must go on rewinding.
    if (entry->place == CPX_PLACE_REMOVED && tracked->staysRecorded && cpxWorldOf(tracked)) {
        tracked->isReleased = true;
        return;
    }
    // As the world closes. A move would be too late once the ledger has forgotten the entry.
    if (tracked->isOwned && entry->place != CPX_PLACE_NONE) cpxSetPlace(tracked, CPX_PLACE_NONE);
    tracked->isDestroyed = true;
    if (tracked->isOwned || !entry->object) return;
    tracked->tracker->hasStrays |=
        entry->place == CPX_PLACE_NONE && tracked->wasAdded && !tracked->isInPlace;
    // A rogue may be gone by now, and was never tagged.
    if (tracked->wasAdded) cpxUntag(tracked);
    unmap(tracked);
}

bool cpxTrackerTakeStrays(cpxTracker *tracker) {
    const bool hasStrays = tracker->hasStrays;
    tracker->hasStrays = false;
    return hasStrays;
}

void cpxTrackerHandBack(cpxTracked *tracked) {
    // The end of a record leaves the tag on an object of the game's that was never added.
    if (tracked->isOwned && !tracked->wasAdded) cpxUntag(tracked);
    tracked->isOwned = tracked->isSpawn = false;
}

void cpxTrackedRelease(cpxEntry *entry) {
    cpxTracked *tracked = (cpxTracked *)entry;
    void *object = entry->object;
    CPX_ASSERT(!object || tracked->isOwned);
    if (object) {
        // malloc may hand the block to the game's next object, and Chipmunk's Init keeps padding.
        cpxUntag(tracked);
        unmap(tracked);
    }
    // One that was made in place can have come to the world with its body.
    if (object && !tracked->isInPlace) {
        if (tracked->kind == CPX_OBJECT_BODY) cpBodyFree(object);
        if (tracked->kind == CPX_OBJECT_SHAPE) cpShapeFree(object);
        if (tracked->kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(object);
    }
    cpxFree(tracked->firstState);
    cpxFree(tracked);
}

// Objects' ids. A shape's follows from Chipmunk's own number for it. Bodies and joints are numbered
// in the order of the space's lists, each list in a series of its own, since nothing tells in which
// order the game added to different ones.

uint64_t cpxTrackerGetId(cpxTracker *tracker, cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_SHAPE)
        return cpxIdOfShapeNumber((uint32_t)((const cpShape *)object)->hashid);
    const cpxTracked *tracked = cpxTrackerTrack(tracker, kind, object);
    return tracked ? tracked->id : 0;
}

typedef struct Search {
    uint32_t id;
    cpShape *found;
} Search;

static void matchShapeId(void *shape, void *data) {
    Search *search = data;
    if ((uint32_t)((const cpShape *)shape)->hashid == search->id) search->found = shape;
}

static cpShape *findShape(const cpxTracker *tracker, uint32_t id) {
    const cpxProxy *proxy = cpxBroadphaseFind(tracker->physics.phase, id);
    if (tracker->isAttached) return proxy ? proxy->shape : NULL;
    Search search = {id, NULL};
    cpSpatialIndexEach(tracker->space->dynamicShapes, matchShapeId, &search);
    cpSpatialIndexEach(tracker->space->staticShapes, matchShapeId, &search);
    return search.found;
}

/// Whether the object is in the space for certain, which it takes no scan to see.
static inline bool isSurelyInPlay(const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_BODY && tracked->as.body.shapeCount)
        return ((const cpBody *)tracked->entry.object)->space == tracked->tracker->space;
    return tracked->list < CPX_LIST_COUNT && cpxIsWhereSeen(tracked, (cpxList)tracked->list) &&
           cpxIsGenuine(tracked);
}

bool cpxTrackerFindId(cpxTracker *tracker, uint64_t id, cpxObject *object) {
    *object = (cpxObject){0};
    if (!cpxTrackerAttach(tracker)) return false;
    if (id % CPX_ID_SERIES == CPX_SERIES_SHAPE) {
        const uint64_t number = id / CPX_ID_SERIES - 1;
        cpShape *shape = number < UINT32_MAX ? findShape(tracker, (uint32_t)number) : NULL;
        if (shape) *object = cpxDescribeObject(CPX_OBJECT_SHAPE, shape);
        return true;
    }
    const cpxTracked *tracked = cpxMapGet(&tracker->byId, id);
    const size_t list = (size_t)(id % CPX_ID_SERIES) - CPX_SERIES_MOVING_BODY;
    if (!tracked && list < CPX_LIST_GROUPS && !cpxNoteArrivals(tracker, (cpxList)list))
        return false;
    tracked = cpxMapGet(&tracker->byId, id);
    // The step took a scan, and nothing can leave until it ends.
    if (tracked && !isSurelyInPlay(tracked) && !tracker->isStepping &&
        !tracker->space->rousedBodies->num) {
        if (!cpxTrackerScan(tracker)) return false;
        tracked = cpxMapGet(&tracker->byId, id);
    }
    if (tracked && !tracked->isMissing)
        *object = cpxDescribeObject((cpxObjectKind)tracked->kind, tracked->entry.object);
    return true;
}

// Each pass waits for memory, and its loop is short enough for many fetches to overlap.
void cpxTrackerFindBodies(const cpxTracker *tracker, cpxKeyedArray *ids) {
    for (size_t i = 0; i < ids->count; i++) {
        const cpxTracked *tracked = ids->items[i].as.item =
            cpxMapGet(&tracker->byId, ids->items[i].key);
        if (!tracked) continue;
        CPX_PREFETCH(&tracked->entry.object);
        CPX_PREFETCH(&tracked->as);
    }
    for (size_t i = 0; i < ids->count; i++) {
        const cpxTracked *tracked = ids->items[i].as.item;
        const bool isSure = tracked && tracked->kind == CPX_OBJECT_BODY && !tracked->isMissing &&
                            isSurelyInPlay(tracked);
        ids->items[i].as.item = isSure ? tracked->entry.object : NULL;
    }
}
