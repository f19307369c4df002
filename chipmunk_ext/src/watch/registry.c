// The life of a record: made when the watch first meets an object, released with it or lost.
#include "internal.h"

cpSpace *cpxObjectSpace(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return cpBodyGetSpace(object);
    return kind == CPX_OBJECT_SHAPE ? cpShapeGetSpace(object) : cpConstraintGetSpace(object);
}

bool cpxWatchIsCustom(const cpxWatch *watch, cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return false;
    if (kind == CPX_OBJECT_CONSTRAINT) return !cpxJointLayoutOf(object);
    for (int type = 0; type < CP_NUM_SHAPES; type++) {
        if (((const cpShape *)object)->klass == watch->shapeClasses.byType[type]) return false;
    }
    return true;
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

void cpxSetExpected(cpxTracked *tracked, bool expected) {
    cpxWatch *watch = tracked->watch;
    watch->expectedCount += (size_t)expected - (size_t)tracked->isExpected;
    tracked->isExpected = expected;
}

void cpxSetMissing(cpxTracked *tracked, bool missing) {
    tracked->watch->missingCount += (size_t)missing - (size_t)tracked->isMissing;
    tracked->isMissing = missing;
    if (missing) cpxSetExpected(tracked, false);
}

static void enterPlace(cpxTracked *tracked) {
    cpxWatch *watch = tracked->watch;
    watch->customCount += tracked->entry.place == CPX_PLACE_IN_PLAY && tracked->isCustom;
    if (tracked->entry.place != CPX_PLACE_REMOVED || tracked->kind == CPX_OBJECT_BODY) return;
    tracked->asideSlot = (uint32_t)watch->aside.count;
    CPX_APPEND(watch->aside, tracked);
}

static void leavePlace(const cpxTracked *tracked) {
    cpxWatch *watch = tracked->watch;
    watch->customCount -= tracked->entry.place == CPX_PLACE_IN_PLAY && tracked->isCustom;
    if (tracked->entry.place != CPX_PLACE_REMOVED || tracked->kind == CPX_OBJECT_BODY) return;
    cpxTracked *last = watch->aside.items[--watch->aside.count];
    last->asideSlot = tracked->asideSlot;
    watch->aside.items[last->asideSlot] = last;
}

void cpxSetPlace(cpxTracked *tracked, cpxPlace place) {
    cpxWatch *watch = tracked->watch;
    leavePlace(tracked);
    cpxLedgerPlace(watch->ledger, &tracked->entry, place);
    enterPlace(tracked);
    if (place == CPX_PLACE_IN_PLAY) {
        watch->freshShapes -= tracked->kind == CPX_OBJECT_SHAPE && !tracked->wasAdded;
        tracked->wasAdded = true;
        tracked->isRogue = false;
    }
    if (place != CPX_PLACE_NONE) tracked->isDestroyed = false;
    const bool isUsed =
        place == CPX_PLACE_IN_PLAY || (place == CPX_PLACE_REMOVED && tracked->isRogue);
    cpxSetExpected(tracked, isUsed && tracked->kind != CPX_OBJECT_SHAPE);
    cpxSetMissing(tracked, false);
    watch->isQuiet = false;
}

void cpxStir(cpxTracked *body) {
    cpxWatch *watch = body->watch;
    // A change of type shows in the arbiters only after the next step, which is two settles away.
    watch->unsettled = 3;
    watch->isQuiet = false;
    if (body->entry.place == CPX_PLACE_IN_PLAY && !body->isMissing) cpxSetExpected(body, true);
    cpxLedgerTouch(watch->ledger, &body->entry);
    if (body->isStirred) return;
    body->isStirred = CPX_PUSH(watch->stirred, body->entry.object);
    if (!body->isStirred) watch->isStarved = true;
}

cpBody *cpxStirredBody(const cpxWatch *watch, size_t index) {
    const cpxTracked *tracked = cpxWatchFind(watch, watch->stirred.items[index]);
    return tracked && tracked->isStirred && tracked->as.body.shapeCount ? tracked->entry.object
                                                                        : NULL;
}

static void unmap(cpxTracked *tracked) {
    cpxMapRemove(&tracked->watch->records, (uintptr_t)tracked->entry.object);
    tracked->watch->rostersAreStale = true;
    tracked->entry.object = NULL;
}

void cpxLose(cpxTracked *tracked) {
    cpxWatch *watch = tracked->watch;
    if (cpxLedgerNeeds(watch->ledger, &tracked->entry)) watch->lostHistory = true;
    cpxSetPlace(tracked, CPX_PLACE_NONE);
    unmap(tracked);
    // Shapes and joints may have stayed behind on a body that is now a rogue.
    watch->needsFullCensus = true;
}

bool cpxWatchForgetLost(cpxWatch *watch) {
    for (size_t i = 0; watch->missingCount && i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (tracked && tracked->isMissing) cpxLose(tracked);
    }
    const bool lostHistory = watch->lostHistory;
    watch->lostHistory = false;
    return lostHistory;
}

bool cpxIsGenuine(const cpxTracked *tracked) {
    // The game may not free what is out of play, so nothing else can be at its address.
    if (tracked->entry.place != CPX_PLACE_IN_PLAY) return true;
    const bool isTagged =
        cpxGetTag((cpxObjectKind)tracked->kind, tracked->entry.object) != CPX_TAG_NONE;
    if (tracked->kind == CPX_OBJECT_SHAPE) return tracked->isIndexed || isTagged;
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) {
        const cpConstraint *joint = tracked->entry.object;
        const cpxJointLayout *layout = tracked->as.joint.layout;
        return isTagged && joint->a == tracked->as.joint.a && joint->b == tracked->as.joint.b &&
               (!layout || layout->matches(joint));
    }
    const cpBody *body = tracked->entry.object;
    if (isTagged || tracked->as.body.shapeCount || tracked->watch->isSolving) return true;
    // A game's own call to cpBodyUpdatePosition clears the tag, but a known joint still vouches.
    return body->constraintList &&
           cpxGetTag(CPX_OBJECT_CONSTRAINT, body->constraintList) == CPX_TAG_IN_PLAY;
}

cpxTracked *cpxWatchIdentify(cpxWatch *watch, cpxObjectKind kind, void *object) {
    cpxTracked *tracked = cpxWatchFind(watch, object);
    if (!tracked || (tracked->kind == kind && cpxIsGenuine(tracked))) return tracked;
    if (tracked->isIndexed) return NULL;
    cpxLose(tracked);
    return NULL;
}

static cpxTracked *newRecord(cpxWatch *watch, cpxObjectKind kind, void *object) {
    const cpxEntryClass *klass = &cpxBodyEntry;
    const cpxJointLayout *layout = NULL;
    size_t imageSize = 0, objectSize = sizeof(cpBody);
    if (kind == CPX_OBJECT_BODY) {
        imageSize = cpxBodyImageSize(object);
    } else if (kind == CPX_OBJECT_SHAPE) {
        klass = &cpxShapeEntry;
        imageSize = cpxShapeImageSize(watch, object);
        objectSize = cpxShapeHeapSize(watch, object);
        const size_t shapes = watch->shapesById.count + watch->freshShapes + 1;
        if (!cpxReserveShapes(watch, shapes)) return NULL;
    } else {
        klass = &cpxJointEntry;
        layout = cpxJointLayoutOf(object);
        imageSize = cpxJointImageSize(layout);
        objectSize = layout ? layout->size : sizeof(cpConstraint);
    }
    const size_t headSize = cpxPadded(sizeof(cpxTracked));
    cpxTracked *tracked = cpxAllocate(1, headSize + imageSize);
    const size_t weight =
        headSize + imageSize + objectSize + CPX_ALLOCATION_OVERHEAD + 4 * sizeof(cpxMapSlot);
    const size_t count = watch->records.count + 1;
    if (!tracked || !cpxMapReserve(&watch->records, count) || !CPX_RESERVE(watch->aside, count) ||
        !cpxLedgerAdd(watch->ledger, &tracked->entry, klass, object, (uint8_t *)tracked + headSize,
                      imageSize, weight)) {
        cpxFree(tracked);
        return NULL;
    }
    cpxMapPut(&watch->records, (uintptr_t)object, tracked);
    watch->freshShapes += kind == CPX_OBJECT_SHAPE;
    tracked->watch = watch;
    tracked->kind = (uint8_t)kind;
    tracked->registration = (uint8_t)watch->registration;
    tracked->isCustom = cpxWatchIsCustom(watch, kind, object);
    if (kind == CPX_OBJECT_CONSTRAINT) tracked->as.joint.layout = layout;
    return tracked;
}

cpxTracked *cpxWatchTrack(cpxWatch *watch, cpxObjectKind kind, void *object) {
    const bool isInSpace = cpxObjectSpace(kind, object) == watch->space;
    cpxTracked *tracked = cpxWatchIdentify(watch, kind, object);
    if (tracked && tracked->isMissing && isInSpace && kind != CPX_OBJECT_SHAPE) {
        cpxLose(tracked);
        tracked = NULL;
    }
    if (!tracked && !cpxWatchFind(watch, object)) tracked = newRecord(watch, kind, object);
    if (!tracked) return NULL;
    if (kind == CPX_OBJECT_CONSTRAINT) {
        tracked->as.joint.a = ((const cpConstraint *)object)->a;
        tracked->as.joint.b = ((const cpConstraint *)object)->b;
    }
    if (isInSpace && tracked->entry.place != CPX_PLACE_IN_PLAY) {
        cpxSetPlace(tracked, CPX_PLACE_IN_PLAY);
        cpxSetTag(kind, object, CPX_TAG_IN_PLAY);
    }
    return tracked;
}

cpxTracked *cpxTrackRogue(cpxWatch *watch, cpBody *body) {
    cpxTracked *tracked = cpxWatchTrack(watch, CPX_OBJECT_BODY, body);
    if (!tracked || tracked->entry.place == CPX_PLACE_IN_PLAY) return tracked;
    // One that the world owns and has set aside stays fully recorded.
    if (tracked->entry.place == CPX_PLACE_REMOVED && (tracked->isRogue || tracked->isOwned))
        return tracked;
    tracked->isRogue = true;
    cpxSetPlace(tracked, CPX_PLACE_REMOVED);
    return tracked;
}

cpxObject cpxDescribeObject(cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_BODY)
        return (cpxObject){kind, .body = object, .userData = cpBodyGetUserData(object)};
    if (kind == CPX_OBJECT_SHAPE)
        return (cpxObject){kind, .shape = object, .userData = cpShapeGetUserData(object)};
    return (cpxObject){kind, .constraint = object, .userData = cpConstraintGetUserData(object)};
}

cpxObject cpxTrackedDescribe(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const bool isStranger = !tracked->isOwned && !tracked->wasAdded;
    if (!entry->object || tracked->isPart || isStranger) return (cpxObject){0};
    cpxObject object = cpxDescribeObject((cpxObjectKind)tracked->kind, entry->object);
    object.isGameOwned = !tracked->isOwned;
    return object;
}

bool cpxTrackedIsBorrowed(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    return entry->object && !tracked->isOwned && !tracked->queued && !tracked->isRogue &&
           !tracked->isPinned;
}

void cpxTrackedGiveUp(cpxEntry *entry) {
    cpxTracked *tracked = (cpxTracked *)entry;
    tracked->isDestroyed = true;
    if (tracked->isOwned || !entry->object) return;
    // A rogue may be gone by now, and was never tagged.
    if (tracked->wasAdded) cpxSetTag((cpxObjectKind)tracked->kind, entry->object, CPX_TAG_NONE);
    if (entry->place != CPX_PLACE_NONE) cpxSetPlace(tracked, CPX_PLACE_NONE);
    unmap(tracked);
}

void cpxTrackedRelease(cpxEntry *entry) {
    cpxTracked *tracked = (cpxTracked *)entry;
    void *object = entry->object;
    if (object) {
        // malloc may hand the block to the game's next object, and Chipmunk's Init keeps padding.
        cpxSetTag((cpxObjectKind)tracked->kind, object, CPX_TAG_NONE);
        unmap(tracked);
        if (tracked->kind == CPX_OBJECT_BODY) cpBodyFree(object);
        if (tracked->kind == CPX_OBJECT_SHAPE) cpShapeFree(object);
        if (tracked->kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(object);
    }
    tracked->watch->freshShapes -= tracked->kind == CPX_OBJECT_SHAPE && !tracked->wasAdded;
    cpxFree(tracked);
}
