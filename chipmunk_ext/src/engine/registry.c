// The life of a record: made when the engine first meets an object, released with it or lost.
#include "internal.h"

cpSpace *cpxObjectSpace(cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return cpBodyGetSpace(object);
    return kind == CPX_OBJECT_SHAPE ? cpShapeGetSpace(object) : cpConstraintGetSpace(object);
}

bool cpxEngineIsCustom(const cpxEngine *engine, cpxObjectKind kind, const void *object) {
    if (kind == CPX_OBJECT_BODY) return false;
    if (kind == CPX_OBJECT_CONSTRAINT) return !cpxJointLayoutOf(object);
    for (int type = 0; type < CP_NUM_SHAPES; type++) {
        if (((const cpShape *)object)->klass == engine->shapeClasses.byType[type]) return false;
    }
    return true;
}

cpxTracked *cpxAsTracked(cpxEntry *entry) {
    return entry && entry->object && entry->klass->release == cpxTrackedRelease
               ? (cpxTracked *)entry
               : NULL;
}

cpxTracked *cpxEngineFind(const cpxEngine *engine, const void *object) {
    return cpxMapGet(&engine->records, (uintptr_t)object);
}

void cpxEngineSetRegistration(cpxEngine *engine, cpxRegistration registration) {
    engine->registration = registration;
}

void cpxSetExpected(cpxTracked *tracked, bool expected) {
    cpxEngine *engine = tracked->engine;
    engine->expectedCount += (size_t)expected - (size_t)tracked->isExpected;
    tracked->isExpected = expected;
}

void cpxSetMissing(cpxTracked *tracked, bool missing) {
    tracked->engine->missingCount += (size_t)missing - (size_t)tracked->isMissing;
    tracked->isMissing = missing;
    if (missing) cpxSetExpected(tracked, false);
}

static void enterPlace(cpxTracked *tracked) {
    cpxEngine *engine = tracked->engine;
    engine->customCount += tracked->entry.place == CPX_PLACE_IN_PLAY && tracked->isCustom;
    if (tracked->entry.place != CPX_PLACE_ASIDE || tracked->kind == CPX_OBJECT_BODY) return;
    tracked->asideSlot = (uint32_t)engine->aside.count;
    CPX_APPEND(engine->aside, tracked);
}

static void leavePlace(const cpxTracked *tracked) {
    cpxEngine *engine = tracked->engine;
    engine->customCount -= tracked->entry.place == CPX_PLACE_IN_PLAY && tracked->isCustom;
    if (tracked->entry.place != CPX_PLACE_ASIDE || tracked->kind == CPX_OBJECT_BODY) return;
    cpxTracked *last = engine->aside.items[--engine->aside.count];
    last->asideSlot = tracked->asideSlot;
    engine->aside.items[last->asideSlot] = last;
}

void cpxSetPlace(cpxTracked *tracked, cpxPlace place) {
    cpxEngine *engine = tracked->engine;
    leavePlace(tracked);
    cpxLedgerPlace(engine->ledger, &tracked->entry, place);
    enterPlace(tracked);
    if (place == CPX_PLACE_IN_PLAY) {
        engine->freshShapes -= tracked->kind == CPX_OBJECT_SHAPE && !tracked->wasAdded;
        tracked->wasAdded = true;
        tracked->isRogue = false;
    }
    if (place != CPX_PLACE_NONE) tracked->isDestroyed = false;
    const bool isUsed =
        place == CPX_PLACE_IN_PLAY || (place == CPX_PLACE_ASIDE && tracked->isRogue);
    cpxSetExpected(tracked, isUsed && tracked->kind != CPX_OBJECT_SHAPE);
    cpxSetMissing(tracked, false);
    engine->isQuiet = false;
}

void cpxStir(cpxTracked *body) {
    cpxEngine *engine = body->engine;
    // A change of type shows in the arbiters only after the next step, which is two settles away.
    engine->unsettled = 3;
    engine->isQuiet = false;
    if (body->entry.place == CPX_PLACE_IN_PLAY && !body->isMissing) cpxSetExpected(body, true);
    cpxLedgerTouch(engine->ledger, &body->entry);
    if (body->isStirred) return;
    body->isStirred = CPX_PUSH(engine->stirred, body->entry.object);
    if (!body->isStirred) engine->isStarved = true;
}

cpBody *cpxStirredBody(const cpxEngine *engine, size_t index) {
    const cpxTracked *tracked = cpxEngineFind(engine, engine->stirred.items[index]);
    return tracked && tracked->isStirred && tracked->as.body.shapeCount ? tracked->entry.object
                                                                        : NULL;
}

static void unmap(cpxTracked *tracked) {
    cpxMapRemove(&tracked->engine->records, (uintptr_t)tracked->entry.object);
    tracked->engine->rostersAreStale = true;
    tracked->entry.object = NULL;
}

void cpxLose(cpxTracked *tracked) {
    cpxEngine *engine = tracked->engine;
    if (cpxLedgerNeeds(engine->ledger, &tracked->entry)) engine->lostHistory = true;
    cpxSetPlace(tracked, CPX_PLACE_NONE);
    unmap(tracked);
    // Shapes and joints may have stayed behind on a body that is now a rogue.
    engine->needsFullCensus = true;
}

bool cpxEngineForgetLost(cpxEngine *engine) {
    for (size_t i = 0; engine->missingCount && i < engine->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(engine->ledger->entries.items[i]);
        if (tracked && tracked->isMissing) cpxLose(tracked);
    }
    const bool lostHistory = engine->lostHistory;
    engine->lostHistory = false;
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
    if (isTagged || tracked->as.body.shapeCount || tracked->engine->isSolving) return true;
    // A game's own call to cpBodyUpdatePosition clears the tag, but a known joint still vouches.
    return body->constraintList &&
           cpxGetTag(CPX_OBJECT_CONSTRAINT, body->constraintList) == CPX_TAG_IN_PLAY;
}

cpxTracked *cpxEngineIdentify(cpxEngine *engine, cpxObjectKind kind, void *object) {
    cpxTracked *tracked = cpxEngineFind(engine, object);
    if (!tracked || (tracked->kind == kind && cpxIsGenuine(tracked))) return tracked;
    if (tracked->isIndexed) return NULL;
    cpxLose(tracked);
    return NULL;
}

static cpxTracked *newRecord(cpxEngine *engine, cpxObjectKind kind, void *object) {
    const cpxEntryClass *klass = &cpxBodyEntry;
    const cpxJointLayout *layout = NULL;
    size_t imageSize = 0, objectSize = sizeof(cpBody);
    if (kind == CPX_OBJECT_BODY) {
        imageSize = cpxBodyImageSize(object);
    } else if (kind == CPX_OBJECT_SHAPE) {
        klass = &cpxShapeEntry;
        imageSize = cpxShapeImageSize(engine, object);
        objectSize = cpxShapeHeapSize(engine, object);
        const size_t shapes = engine->shapesById.count + engine->freshShapes + 1;
        if (!cpxReserveShapes(engine, shapes)) return NULL;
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
    const size_t count = engine->records.count + 1;
    if (!tracked || !cpxMapReserve(&engine->records, count) || !CPX_RESERVE(engine->aside, count) ||
        !cpxLedgerAdd(engine->ledger, &tracked->entry, klass, object, (uint8_t *)tracked + headSize,
                      imageSize, weight)) {
        cpxFree(tracked);
        return NULL;
    }
    cpxMapPut(&engine->records, (uintptr_t)object, tracked);
    engine->freshShapes += kind == CPX_OBJECT_SHAPE;
    tracked->engine = engine;
    tracked->kind = (uint8_t)kind;
    tracked->registration = (uint8_t)engine->registration;
    tracked->isCustom = cpxEngineIsCustom(engine, kind, object);
    if (kind == CPX_OBJECT_CONSTRAINT) tracked->as.joint.layout = layout;
    return tracked;
}

cpxTracked *cpxEngineTrack(cpxEngine *engine, cpxObjectKind kind, void *object) {
    const bool isInSpace = cpxObjectSpace(kind, object) == engine->space;
    cpxTracked *tracked = cpxEngineIdentify(engine, kind, object);
    if (tracked && tracked->isMissing && isInSpace && kind != CPX_OBJECT_SHAPE) {
        cpxLose(tracked);
        tracked = NULL;
    }
    if (!tracked && !cpxEngineFind(engine, object)) tracked = newRecord(engine, kind, object);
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

cpxTracked *cpxTrackRogue(cpxEngine *engine, cpBody *body) {
    cpxTracked *tracked = cpxEngineTrack(engine, CPX_OBJECT_BODY, body);
    if (!tracked || tracked->entry.place == CPX_PLACE_IN_PLAY) return tracked;
    // One that the world owns and has set aside stays fully recorded.
    if (tracked->entry.place == CPX_PLACE_ASIDE && (tracked->isRogue || tracked->isOwned))
        return tracked;
    tracked->isRogue = true;
    cpxSetPlace(tracked, CPX_PLACE_ASIDE);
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
    tracked->engine->freshShapes -= tracked->kind == CPX_OBJECT_SHAPE && !tracked->wasAdded;
    cpxFree(tracked);
}
