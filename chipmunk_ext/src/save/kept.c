// The objects that a load keeps at their addresses.
//
// A load makes a new copy of every object, so that a bad save touches nothing. Once all is checked,
// each copy whose original is still alive is moved into it. That may replace the original's user
// data, which the game must then hear of to free it: it is RELEASED on a stand-in.
#include "../conveyor/belt.h"
#include "../history/restore.h"
#include "../world/timers.h"
#include "internal.h"

struct cpxKeptObject {
    cpxEntry *entry;
    cpxObjectKind kind;
    void *copy, *original;
    size_t size;
    cpxStandIn *standIn; ///< NULL if the game could have nothing to free.
    cpxReference data;   ///< Its user data in the save.
};

typedef struct StandIn {
    cpxStandIn base;
    cpBody blankBody; ///< For a shape or a joint to be attached to.
    max_align_t object[];
} StandIn;

static void **userDataOf(cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_BODY) return &((cpBody *)object)->userData;
    if (kind == CPX_OBJECT_SHAPE) return &((cpShape *)object)->userData;
    if (kind == CPX_OBJECT_CONSTRAINT) return &((cpConstraint *)object)->userData;
    if (kind == CPX_OBJECT_CONVEYOR) return &((cpxConveyor *)object)->state.wanted.userData;
    return &((cpxTimerRecord *)object)->state.data;
}

static cpxObject describeStandIn(const cpxEntry *entry) {
    const cpxObject object = ((const cpxStandIn *)entry)->object;
    return object.userData ? object : (cpxObject){0};
}

static void giveUpStandIn(cpxEntry *entry) {
    StandIn *standIn = (StandIn *)entry;
    *userDataOf(standIn->base.object.kind, standIn->object) = standIn->base.object.userData;
}

static void releaseStandIn(cpxEntry *entry) {
    const cpxConveyor *belt = ((const cpxStandIn *)entry)->object.conveyor;
    if (belt) cpxPathDrop(belt->path);
    cpxFree(entry);
}

#define STAND_IN_CLASS(rank) \
    { (rank), .describe = describeStandIn, .giveUp = giveUpStandIn, .release = releaseStandIn }

/// By kind, so that they are released in the same order as real objects.
static const cpxEntryClass standInClasses[] = {
    [CPX_OBJECT_BODY] = STAND_IN_CLASS(CPX_RANK_BODY),
    [CPX_OBJECT_SHAPE] = STAND_IN_CLASS(CPX_RANK_ATTACHMENT),
    [CPX_OBJECT_CONSTRAINT] = STAND_IN_CLASS(CPX_RANK_ATTACHMENT),
    [CPX_OBJECT_CONVEYOR] = STAND_IN_CLASS(CPX_RANK_FIRST),
    [CPX_OBJECT_TIMER] = STAND_IN_CLASS(CPX_RANK_FIRST)};

static void detachShapeCopy(cpShape *shape, cpBody *body) {
    shape->space = NULL;
    shape->next = shape->prev = NULL;
    shape->body = body;
    if (shape->klass->type != CP_POLY_SHAPE) return;
    cpPolyShape *polygon = (cpPolyShape *)shape;
    polygon->planes = polygon->_planes;
    if (polygon->count > CP_POLY_SHAPE_INLINE_ALLOC) polygon->count = 0;
}

/// Cuts a stand-in's copy of an object off from all that the original is linked to.
static cpxObject detachCopy(StandIn *standIn, cpxObjectKind kind) {
    void *object = standIn->object;
    cpBody *blank = cpBodyInit(&standIn->blankBody, 1, 1);
    if (kind == CPX_OBJECT_TIMER) return (cpxObject){.kind = kind};
    if (kind == CPX_OBJECT_CONVEYOR) {
        cpxConveyor *belt = object;
        belt->entry.place = CPX_PLACE_NONE;
        cpxPathHold(belt->path);
        return (cpxObject){kind, .conveyor = belt};
    }
    if (kind == CPX_OBJECT_BODY) {
        cpBody *body = object;
        body->space = NULL;
        body->shapeList = NULL;
        body->arbiterList = NULL;
        body->constraintList = NULL;
        body->sleeping.root = body->sleeping.next = NULL;
    } else if (kind == CPX_OBJECT_SHAPE) {
        detachShapeCopy(object, blank);
    } else {
        cpConstraint *joint = object;
        joint->space = NULL;
        joint->next_a = joint->next_b = NULL;
        joint->a = joint->b = blank;
    }
    return cpxDescribeObject(kind, object);
}

/// NULL if memory ran out.
static cpxStandIn *newStandIn(cpxWorld *world, const cpxKeptObject *kept) {
    StandIn *standIn = cpxAllocate(1, sizeof *standIn + kept->size);
    if (!standIn || !cpxLedgerAdd(&world->ledger, &standIn->base.entry, &standInClasses[kept->kind],
                                  NULL, NULL, 0, 0)) {
        cpxFree(standIn);
        return NULL;
    }
    memcpy(standIn->object, kept->original, kept->size);
    standIn->base.object = detachCopy(standIn, kept->kind);
    standIn->base.object.userData = *userDataOf(kept->kind, kept->original);
    if (kept->kind <= CPX_OBJECT_CONSTRAINT)
        cpxSetTag(world->tracker, kept->kind, standIn->object, CPX_TAG_KEPT);
    return &standIn->base;
}

void cpxKeepObject(cpxLoading *loading, cpxLoadedObject *loaded, cpxEntry *entry, void *copy,
                   void *original, size_t size) {
    cpxKeptObject kept = {entry, loaded->kind, copy, original, .size = size};
    const cpxObject object = entry->klass->describe(entry);
    const bool needsStandIn = object.kind && (object.userData || loading->world->archiveFunc);
    const cpxKeyed place = {(uintptr_t)copy, {.index = {(uint32_t)loading->kept.count}}};
    const bool hasRoom = CPX_RESERVE(loading->kept, loading->kept.count + 1) &&
                         cpxKeyedPush(&loading->copies, place);
    if (hasRoom && needsStandIn) kept.standIn = newStandIn(loading->world, &kept);
    if (!hasRoom || (needsStandIn && !kept.standIn)) {
        cpxRowsOutOfMemory(&loading->reader.rows);
        return;
    }
    CPX_APPEND(loading->kept, kept);
    loaded->entry = entry;
    loaded->isKept = true;
}

/// The one whose copy has that address in it, or NULL.
static cpxKeptObject *keptAt(const cpxLoading *loading, const void *address) {
    const cpxKeyed *copies = loading->copies.items;
    size_t after;
    CPX_BISECT(after, loading->copies.count, copies[after].key <= (uintptr_t)address);
    if (!after) return NULL;
    cpxKeptObject *kept = &loading->kept.items[copies[after - 1].as.index[0]];
    return (uintptr_t)address - (uintptr_t)kept->copy < kept->size ? kept : NULL;
}

void *cpxFinalAddress(const cpxLoading *loading, void *address) {
    const cpxKeptObject *kept = address ? keptAt(loading, address) : NULL;
    return kept ? (uint8_t *)kept->original + ((uintptr_t)address - (uintptr_t)kept->copy)
                : address;
}

#define REDIRECT(pointer) ((pointer) = cpxFinalAddress(loading, pointer))

static void redirectLinks(const cpxLoading *loading, cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_BODY) {
        cpBody *body = object;
        REDIRECT(body->constraintList);
        REDIRECT(body->sleeping.root);
        REDIRECT(body->sleeping.next);
    } else if (kind == CPX_OBJECT_CONSTRAINT) {
        cpConstraint *joint = object;
        REDIRECT(joint->a);
        REDIRECT(joint->b);
        REDIRECT(joint->next_a);
        REDIRECT(joint->next_b);
    }
}

/// The original takes over the copy's vertices, if they are in a block of their own.
static void movePolygon(cpPolyShape *original, cpPolyShape *copy) {
    if (original->count > CP_POLY_SHAPE_INLINE_ALLOC) cpxChipmunkFree(original->planes);
    *original = *copy;
    if (copy->count <= CP_POLY_SHAPE_INLINE_ALLOC) original->planes = original->_planes;
}

static void moveCopy(const cpxKeptObject *kept) {
    if (kept->kind == CPX_OBJECT_BODY) {
        cpxFillBody(kept->original, kept->copy);
    } else if (kept->kind == CPX_OBJECT_SHAPE &&
               ((cpShape *)kept->copy)->klass->type == CP_POLY_SHAPE) {
        movePolygon(kept->original, kept->copy);
    } else {
        memcpy(kept->original, kept->copy, kept->size);
    }
    if (!((cpxTracked *)kept->entry)->isPart) cpxChipmunkFree(kept->copy);
}

void cpxMoveCopies(cpxLoading *loading) {
    cpxSort(loading->copies.items, loading->copies.count);
    for (size_t i = 0; i < loading->fixups.count; i++) {
        cpxFixup *fixup = &loading->fixups.items[i];
        cpxKeptObject *kept = keptAt(loading, fixup->slot);
        if (kept && fixup->slot == userDataOf(kept->kind, kept->copy))
            kept->data = fixup->reference;
        REDIRECT(fixup->slot);
    }
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *loaded = &loading->arrivals.items[i];
        if (loaded->object)
            redirectLinks(loading, loaded->kind, cpxStagedBody(loading, loaded->object));
    }
    for (size_t i = 0; i < loading->kept.count; i++) {
        if (loading->kept.items[i].kind <= CPX_OBJECT_CONSTRAINT) moveCopy(&loading->kept.items[i]);
    }
    // A shape's body comes last, since the copy of a belt's part is freed with the one that it has.
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        cpxLoadedObject *loaded = &loading->arrivals.items[i];
        REDIRECT(loaded->object);
        if (loaded->object && loaded->kind == CPX_OBJECT_SHAPE)
            REDIRECT(((cpShape *)loaded->object)->body);
    }
}

// User data that the load, or its undoing, has left with no object.

static void noteOrphan(cpxLoading *loading, void *data) {
    if (data && !cpxMapGet(&loading->orphans, (uintptr_t)data))
        cpxMapPut(&loading->orphans, (uintptr_t)data, data);
}

/// Data that has only moved to another object is no orphan.
static void dropOrphansInUse(cpxLoading *loading, bool countsDestroyed) {
    const cpxEntries *entries = &loading->world->ledger.entries;
    for (size_t i = 0; loading->orphans.count && i < entries->count; i++) {
        const cpxEntry *entry = entries->items[i];
        if (entry && entry->object && entry->klass->describe && !entry->isSilent &&
            (countsDestroyed || entry->place != CPX_PLACE_NONE))
            cpxMapRemove(&loading->orphans, (uintptr_t)entry->klass->describe(entry).userData);
    }
}

static bool isOrphan(const cpxLoading *loading, const void *data) {
    return cpxMapGet(&loading->orphans, (uintptr_t)data) != NULL;
}

/// A game that keeps its own object inside its entity must not be told to free that entity. The old
/// one is taken to be as large as the new.
static bool liesInOldData(const cpxLoading *loading, const cpxKeptObject *kept) {
    if (kept->data.kind != CPX_REFERENCE_MEMORY || !kept->entry->object ||
        !kept->entry->klass->describe(kept->entry).isGameOwned)
        return false;
    const uint64_t start = (uintptr_t)kept->standIn->object.userData - kept->data.offset;
    return (uintptr_t)kept->original - start < loading->memory.items[kept->data.number].size;
}

void cpxReleaseReplacedData(cpxLoading *loading) {
    for (size_t i = 0; i < loading->kept.count; i++) {
        const cpxStandIn *standIn = loading->kept.items[i].standIn;
        if (standIn) noteOrphan(loading, standIn->object.userData);
    }
    dropOrphansInUse(loading, false);
    for (size_t i = 0; i < loading->kept.count; i++) {
        const cpxKeptObject *kept = &loading->kept.items[i];
        if (kept->standIn && liesInOldData(loading, kept))
            cpxMapRemove(&loading->orphans, (uintptr_t)kept->standIn->object.userData);
    }
    for (size_t i = 0; i < loading->kept.count; i++) {
        cpxKeptObject *kept = &loading->kept.items[i];
        if (!kept->standIn || !kept->entry->object) continue;
        void **old = &kept->standIn->object.userData;
        if (*old == *userDataOf(kept->kind, kept->original) || (*old && !isOrphan(loading, *old)))
            continue;
        cpxSnapshotsSwapData(loading->world, kept->entry, kept->standIn);
        kept->standIn = NULL;
    }
}

void cpxTakeBackData(cpxLoading *loading) {
    for (size_t i = 0; i < loading->kept.count; i++) {
        const cpxKeptObject *kept = &loading->kept.items[i];
        if (kept->standIn && kept->entry->object)
            CPX_SWAP(void *, kept->standIn->object.userData,
                     *userDataOf(kept->kind, kept->original));
    }
}

/// The user data of a new object, unless it is NULL or just a number from the file.
static void *pointerOf(const cpxEntry *entry) {
    void *data = entry->klass->describe(entry).userData;
    return (uintptr_t)data >= CPX_LEAST_ADDRESS ? data : NULL;
}

void cpxReleaseLoadedData(cpxLoading *loading) {
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *loaded = &loading->arrivals.items[i];
        if (!loaded->entry || loaded->isKept) continue;
        loaded->entry->isSilent = true;
        noteOrphan(loading, pointerOf(loaded->entry));
    }
    for (size_t i = 0; i < loading->kept.count; i++) {
        const cpxStandIn *standIn = loading->kept.items[i].standIn;
        if (standIn) noteOrphan(loading, pointerOf(&standIn->entry));
    }
    dropOrphansInUse(loading, true);
    for (size_t i = 0; i < loading->arrivals.count; i++)
        cpxMapRemove(&loading->orphans, (uintptr_t)loading->arrivals.items[i].object);
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *loaded = &loading->arrivals.items[i];
        if (loaded->entry && !loaded->isKept)
            loaded->entry->isSilent = !isOrphan(loading, pointerOf(loaded->entry));
    }
    for (size_t i = 0; i < loading->kept.count; i++) {
        cpxKeptObject *kept = &loading->kept.items[i];
        if (kept->standIn && isOrphan(loading, kept->standIn->object.userData))
            kept->standIn = NULL;
    }
}

void cpxDropUnusedStandIns(cpxLoading *loading) {
    for (size_t i = 0; i < loading->kept.count; i++) {
        cpxStandIn *standIn = loading->kept.items[i].standIn;
        if (!standIn) continue;
        cpxLedgerForget(&loading->world->ledger, &standIn->entry);
        releaseStandIn(&standIn->entry);
    }
}
