// The life of a record: made when the watch first meets an object, and moved from place to place.
#include "internal.h"

cpSpace *cpxObjectSpace(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return cpBodyGetSpace(object);
    return kind == CPX_OBJECT_SHAPE ? cpShapeGetSpace(object) : cpConstraintGetSpace(object);
}

bool cpxWatchIsCustom(const cpxWatch *watch, cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return false;
    return kind == CPX_OBJECT_CONSTRAINT ? !cpxJointKindOf(object)
                                         : !cpxIsStockShape(&watch->physics.chipmunk, object);
}

cpxTracked *cpxAsTracked(cpxEntry *entry) {
    return entry && entry->object && entry->klass->release == cpxTrackedRelease
               ? (cpxTracked *)entry
               : NULL;
}

cpxTracked *cpxWatchFind(const cpxWatch *watch, const void *object) {
    return cpxMapGet(&watch->records, (uintptr_t)object);
}

void cpxWatchSetRegistration(cpxWatch *watch, cpxRegistration registration) {
    watch->registration = registration;
}

void cpxSetMember(cpxTracked *tracked, cpxSet set, bool isMember) {
    if (cpxIsIn(tracked, set) == isMember) return;
    cpxRecords *members = &tracked->watch->sets[set];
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

void cpxStir(cpxTracked *tracked) {
    if (!isUsed(tracked) || tracked->isMissing) return;
    tracked->watch->isQuiet = false;
    cpxSetMember(tracked, CPX_SET_EXPECTED, true);
    cpxLedgerTouch(tracked->watch->ledger, &tracked->entry);
    cpxStirRestingJoints(tracked);
}

/// In a restore, another record may have taken its id already.
static void setId(cpxTracked *tracked, uint64_t id) {
    cpxMap *byId = &tracked->watch->byId;
    if (tracked->id == id) return;
    if (cpxMapGet(byId, tracked->id) == tracked) cpxMapRemove(byId, tracked->id);
    tracked->id = id;
    if (!id) return;
    cpxMapRemove(byId, id);
    cpxMapPut(byId, id, tracked);
}

static void move(cpxTracked *tracked, cpxPlace place, uint64_t id) {
    cpxWatch *watch = tracked->watch;
    const bool isAttachment = tracked->kind != CPX_OBJECT_BODY;
    const int arrivals = (place == CPX_PLACE_IN_PLAY) - (tracked->entry.place == CPX_PLACE_IN_PLAY);
    if (tracked->isCustom) watch->customCount += (size_t)arrivals;
    if (tracked->isEmbedded) watch->embeddedCount += (size_t)arrivals;
    if (isAttachment) cpxLeaveNeighbours(tracked);
    cpxLedgerPlace(watch->ledger, &tracked->entry, place);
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
    watch->isQuiet = false;
}

void cpxSetPlace(cpxTracked *tracked, cpxPlace place) {
    uint64_t id = 0;
    if (place == CPX_PLACE_IN_PLAY && tracked->kind != CPX_OBJECT_SHAPE) {
        const cpxList list = cpxListFor((cpxObjectKind)tracked->kind, tracked->entry.object);
        id = ++tracked->watch->serials.last[list] * CPX_ID_SERIES + CPX_SERIES_MOVING_BODY + list;
    }
    move(tracked, place, id);
}

cpSpace *cpxRestorePlace(const cpxTarget *target, uint64_t id) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    // The ledger has moved it already, but the watch's books go by where it was.
    tracked->entry.place = (uint8_t)target->formerPlace;
    move(tracked, target->place, id);
    return target->place == CPX_PLACE_IN_PLAY ? tracked->watch->space : NULL;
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
    if (isTagged || tracked->as.body.shapeCount || tracked->watch->isStepping) return true;
    // Its shapes are out of the broadphase after cpSpaceUseSpatialHash, and a plain step wipes its
    // tag.
    if (!tracked->watch->isAttached && body->shapeList &&
        cpxGetTag(CPX_OBJECT_SHAPE, body->shapeList) == CPX_TAG_IN_PLAY)
        return true;
    // If the game has wiped every tag, a known joint still vouches.
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (cpxGetTag(CPX_OBJECT_CONSTRAINT, joint) == CPX_TAG_IN_PLAY) return true;
    }
    return false;
}

cpxTracked *cpxWatchIdentify(cpxWatch *watch, cpxObjectKind kind, void *object) {
    cpxTracked *tracked = cpxWatchFind(watch, object);
    if (!tracked || (tracked->kind == kind && cpxIsGenuine(tracked))) return tracked;
    if (tracked->isIndexed) return NULL;
    cpxLose(tracked);
    return NULL;
}

/// Every structure gets room for one more now, so that nothing later can fail: not a restore, not
/// waking, and not Chipmunk's own calls to add.
static bool makeRoom(cpxWatch *watch, cpxObjectKind kind) {
    const size_t all = watch->records.count + 1, alike = watch->counts[kind] + 1;
    const size_t shapes = watch->counts[CPX_OBJECT_SHAPE],
                 joints = watch->counts[CPX_OBJECT_CONSTRAINT];
    const cpxChipmunk *chipmunk = &watch->physics.chipmunk;
    const cpSpace *space = watch->space;
    if (!cpxMapReserve(&watch->records, all) || !cpxMapReserve(&watch->byId, all - shapes) ||
        !cpxMapReserve(&watch->removed, shapes + 2 * joints + 2) ||
        !CPX_RESERVE(watch->sets[CPX_SET_EXPECTED], all) ||
        !CPX_RESERVE(watch->sets[CPX_SET_MISSING], all))
        return false;
    if (kind == CPX_OBJECT_SHAPE) return cpxBroadphaseReserve(watch->physics.phase, alike);
    if (kind == CPX_OBJECT_CONSTRAINT) return cpxListReserve(chipmunk, space->constraints, alike);
    return cpxListReserve(chipmunk, space->dynamicBodies, alike) &&
           cpxListReserve(chipmunk, space->staticBodies, alike);
}

static uint32_t countIndexedShapes(const cpxWatch *watch, const cpBody *body) {
    uint32_t count = 0;
    CP_BODY_FOREACH_SHAPE(body, shape) {
        const cpxTracked *tracked = cpxWatchFind(watch, shape);
        count += tracked && tracked->isIndexed;
    }
    return count;
}

static cpxTracked *newRecord(cpxWatch *watch, cpxObjectKind kind, void *object) {
    const cpxEntryClass *klass = &cpxBodyEntry;
    const cpxJointKind *jointKind = NULL;
    size_t imageSize = 0, objectSize = sizeof(cpBody);
    if (kind == CPX_OBJECT_BODY) {
        imageSize = cpxBodyImageSize(object);
    } else if (kind == CPX_OBJECT_SHAPE) {
        klass = &cpxShapeEntry;
        imageSize = cpxShapeImageSize(watch, object);
        objectSize = cpxShapeHeapSize(watch, object);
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
    if (!tracked || !makeRoom(watch, kind) ||
        !cpxLedgerAdd(watch->ledger, &tracked->entry, klass, object, (uint8_t *)tracked + headSize,
                      imageSize, weight)) {
        cpxFree(tracked);
        return NULL;
    }
    cpxMapPut(&watch->records, (uintptr_t)object, tracked);
    watch->counts[kind]++;
    tracked->watch = watch;
    tracked->kind = (uint8_t)kind;
    tracked->list = CPX_LIST_COUNT;
    tracked->registration = (uint8_t)watch->registration;
    tracked->isCustom = cpxWatchIsCustom(watch, kind, object);
    tracked->isEmbedded = watch->rewinds && watch->rewinds(cpxSpaceOwner(watch->space), object);
    if (kind == CPX_OBJECT_BODY) tracked->as.body.shapeCount = countIndexedShapes(watch, object);
    if (kind == CPX_OBJECT_CONSTRAINT) tracked->as.joint.kind = jointKind;
    return tracked;
}

void cpxNoteEntry(cpxTracked *tracked) {
    cpxWatch *watch = tracked->watch;
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) {
        // Once tagged it would vouch for its bodies, which may be new ones at old addresses.
        const cpConstraint *joint = tracked->entry.object;
        cpxWatchIdentify(watch, CPX_OBJECT_BODY, joint->a);
        cpxWatchIdentify(watch, CPX_OBJECT_BODY, joint->b);
    }
    cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
    cpxSetTag(watch, (cpxObjectKind)tracked->kind, tracked->entry.object, CPX_TAG_IN_PLAY);
}

cpxTracked *cpxTrackAlone(cpxWatch *watch, cpxObjectKind kind, void *object) {
    const bool isInSpace = cpxObjectSpace(kind, object) == watch->space;
    cpxTracked *tracked = cpxWatchIdentify(watch, kind, object);
    if (tracked && tracked->isMissing && isInSpace && kind != CPX_OBJECT_SHAPE) {
        cpxLose(tracked);
        tracked = NULL;
    }
    if (!tracked && !cpxWatchFind(watch, object)) tracked = newRecord(watch, kind, object);
    if (tracked && isInSpace && tracked->entry.place != CPX_PLACE_IN_PLAY) cpxNoteEntry(tracked);
    return tracked;
}

cpxTracked *cpxWatchTrack(cpxWatch *watch, cpxObjectKind kind, void *object) {
    const cpxTracked *known = cpxWatchIdentify(watch, kind, object);
    const bool isArrival = kind != CPX_OBJECT_SHAPE &&
                           cpxObjectSpace(kind, object) == watch->space &&
                           !(known && known->entry.place == CPX_PLACE_IN_PLAY);
    if (isArrival && !cpxNoteArrivals(watch, cpxListFor(kind, object))) return NULL;
    return cpxTrackAlone(watch, kind, object);
}

cpxTracked *cpxTrackRogue(cpxWatch *watch, cpBody *body) {
    cpxTracked *tracked = cpxWatchTrack(watch, CPX_OBJECT_BODY, body);
    if (!tracked || tracked->entry.place == CPX_PLACE_IN_PLAY) return tracked;
    // One that the world owns and has removed stays fully recorded.
    if (tracked->entry.place == CPX_PLACE_REMOVED && (tracked->isRogue || tracked->isOwned))
        return tracked;
    tracked->isRogue = true;
    cpxSetPlace(tracked, CPX_PLACE_REMOVED);
    return tracked;
}
