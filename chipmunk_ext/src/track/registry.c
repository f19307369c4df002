// The life of a record: made when the tracker first meets an object, and moved from place to place.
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
        CPX_APPEND(*members, tracked);
        tracked->setSlots[set] = (uint32_t)members->count;
        return;
    }
    cpxTracked *last = members->items[--members->count];
    members->items[tracked->setSlots[set] - 1] = last;
    last->setSlots[set] = tracked->setSlots[set];
    tracked->setSlots[set] = 0;
}

void cpxSetMissing(cpxTracked *tracked) {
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
    tracked->tracker->isQuiet = false;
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

static void move(cpxTracked *tracked, cpxPlace place, uint64_t id) {
    cpxTracker *tracker = tracked->tracker;
    const bool isAttachment = tracked->kind != CPX_OBJECT_BODY;
    const int arrivals = (place == CPX_PLACE_IN_PLAY) - (tracked->entry.place == CPX_PLACE_IN_PLAY);
    if (tracked->isCustom) tracker->customCount += (size_t)arrivals;
    if (tracked->isEmbedded) tracker->embeddedCount += (size_t)arrivals;
    if (isAttachment) cpxLeaveNeighbours(tracked);
    cpxLedgerPlace(tracker->ledger, &tracked->entry, place);
    if (isAttachment) cpxJoinNeighbours(tracked);
    if (place == CPX_PLACE_IN_PLAY) {
        tracked->wasAdded = true;
        tracked->isRogue = false;
    }
    if (place != CPX_PLACE_NONE) tracked->isDestroyed = false;
    setId(tracked, place == CPX_PLACE_IN_PLAY ? id : 0);
    cpxSetMember(tracked, CPX_SET_EXPECTED, isUsed(tracked));
    cpxSetMember(tracked, CPX_SET_MISSING, false);
    tracked->isMissing = false;
    tracker->isQuiet = false;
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
    // The ledger has moved it already, but the tracker's books go by where it was.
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
    // If the game has wiped every tag, a known joint still vouches.
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (cpxGetTag(CPX_OBJECT_CONSTRAINT, joint) == CPX_TAG_IN_PLAY) return true;
    }
    return false;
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
static bool makeRoom(cpxTracker *tracker, cpxObjectKind kind) {
    const size_t all = tracker->records.count + 1, alike = tracker->counts[kind] + 1;
    const size_t shapes = tracker->counts[CPX_OBJECT_SHAPE],
                 joints = tracker->counts[CPX_OBJECT_CONSTRAINT];
    const cpxChipmunk *chipmunk = &tracker->physics.chipmunk;
    const cpSpace *space = tracker->space;
    if (!cpxMapReserve(&tracker->records, all) || !cpxMapReserve(&tracker->byId, all - shapes) ||
        !cpxMapReserve(&tracker->removed, shapes + 2 * joints + 2) ||
        !CPX_RESERVE(tracker->sets[CPX_SET_EXPECTED], all) ||
        !CPX_RESERVE(tracker->sets[CPX_SET_MISSING], all))
        return false;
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
        headSize + imageSize + objectSize + CPX_ALLOCATION_OVERHEAD + 8 * sizeof(cpxMapSlot);
    if (!tracked || !makeRoom(tracker, kind) ||
        !cpxLedgerAdd(tracker->ledger, &tracked->entry, klass, object,
                      (uint8_t *)tracked + headSize, imageSize, weight)) {
        cpxFree(tracked);
        return NULL;
    }
    cpxMapPut(&tracker->records, (uintptr_t)object, tracked);
    tracker->counts[kind]++;
    tracked->tracker = tracker;
    tracked->kind = (uint8_t)kind;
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
        // Once tagged it would vouch for its bodies, which may be new ones at old addresses.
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
    // One that the world owns and has removed stays fully recorded.
    if (tracked->entry.place == CPX_PLACE_REMOVED && (tracked->isRogue || tracked->isOwned))
        return tracked;
    tracked->isRogue = true;
    cpxSetPlace(tracked, CPX_PLACE_REMOVED);
    return tracked;
}
