// From ids, references and names back to pointers and functions.
#include "internal.h"

static cpxObjectKind kindOfId(uint64_t id) {
    static const cpxObjectKind kinds[CPX_ID_SERIES] = {
        CPX_OBJECT_NONE,  CPX_OBJECT_BODY,      CPX_OBJECT_BODY,  CPX_OBJECT_CONSTRAINT,
        CPX_OBJECT_SHAPE, CPX_OBJECT_CONVEYOR,  CPX_OBJECT_TIMER, CPX_OBJECT_BODY,
        CPX_OBJECT_SHAPE, CPX_OBJECT_CONSTRAINT};
    return id < CPX_ID_SERIES || (double)id > CPX_MOST_ID ? CPX_OBJECT_NONE
                                                          : kinds[id % CPX_ID_SERIES];
}

static cpxLoadedObject *append(cpxLoading *loading, cpxLoadedObject arrival) {
    if (!cpxMapReserve(&loading->byId, loading->byId.count + 1) ||
        !CPX_PUSH(loading->arrivals, arrival)) {
        cpxRowsOutOfMemory(&loading->reader.rows);
        return NULL;
    }
    if (arrival.id) cpxMapPutNumber(&loading->byId, arrival.id, loading->arrivals.count);
    return &loading->arrivals.items[loading->arrivals.count - 1];
}

cpxLoadedObject *cpxAddLoadedObject(cpxLoading *loading, const void *row, uint64_t id,
                                    cpxObjectKind kind, void *object) {
    if (kindOfId(id) != kind || cpxMapGet(&loading->byId, id)) {
        cpxRefuseRow(&loading->reader.rows, row,
                     "the id %" PRIu64 " is used twice, or is of another kind", id);
        return NULL;
    }
    return append(loading,
                  (cpxLoadedObject){id, object, .kind = kind,
                                    .isLoose = id % CPX_ID_SERIES >= CPX_SERIES_LOOSE_BODY});
}

cpxLoadedObject *cpxFindLoadedObject(const cpxLoading *loading, uint64_t id, cpxObjectKind kind) {
    const size_t number = cpxMapGetNumber(&loading->byId, id);
    cpxLoadedObject *arrival = number ? &loading->arrivals.items[number - 1] : NULL;
    return arrival && (kind == CPX_OBJECT_NONE || arrival->kind == kind) ? arrival : NULL;
}

static bool addHalfOfPart(cpxLoading *loading, const void *row, uint64_t id, cpxObjectKind kind,
                          void *object, const void *original) {
    cpxLoadedObject *arrival =
        id ? cpxAddLoadedObject(loading, row, id, kind, object)
           : append(loading, (cpxLoadedObject){0, object, .kind = kind, .hasRow = true});
    if (!arrival) return false;
    arrival->isPart = true;
    cpxTracked *tracked = original ? cpxTrackerFind(loading->tracker, original) : NULL;
    if (tracked)
        cpxKeepObject(loading, arrival, &tracked->entry, object, tracked->entry.object,
                      kind == CPX_OBJECT_BODY ? sizeof(cpBody) : sizeof(cpSegmentShape));
    return !arrival->isLoose || cpxRefuseRow(&loading->reader.rows, row, "a part of it is loose");
}

bool cpxAddPart(cpxLoading *loading, const void *row, uint64_t shapeId, uint64_t bodyId,
                cpShape *shape, cpShape *original) {
    return addHalfOfPart(loading, row, bodyId, CPX_OBJECT_BODY, shape ? shape->body : NULL,
                         original ? original->body : NULL) &&
           addHalfOfPart(loading, row, shapeId, CPX_OBJECT_SHAPE, shape, original);
}

cpxAnyFunc cpxFuncOfName(cpxLoading *loading, const void *row, cpxSlice name, cpxFuncRole role,
                         cpxAnyFunc otherwise) {
    if (!name.size) return otherwise;
    for (size_t i = 0; i < loading->funcs->count; i++) {
        const cpxNamedFunc *named = &loading->funcs->items[i];
        if (!cpxSlicesAreEqual(name, cpxSliceOfText(named->name))) continue;
        cpxNamedFunc *first = cpxFindFunc(loading->funcs, named->func);
        return cpxCheckRole(&loading->reader.rows, row, first, role) ? named->func : otherwise;
    }
    if (!loading->isLenient)
        cpxRowsFail(&loading->reader.rows, CPX_ERROR_STATE, row,
                    "no function is named \"%s\"; name it with cpxWorldNameFuncAs first",
                    cpxPhraseName(name).text);
    return otherwise;
}

void cpxFixLater(cpxLoading *loading, cpxReference reference, void *slot) {
    _Static_assert(sizeof(cpGroup) == sizeof(uintptr_t) &&
                       sizeof(cpCollisionType) == sizeof(uintptr_t),
                   "groups and collision types must be as wide as pointers");
    if (reference.kind == CPX_REFERENCE_NUMBER && !reference.number) return;
    if (!CPX_PUSH(loading->fixups, (cpxFixup){reference, slot, 0}))
        cpxRowsOutOfMemory(&loading->reader.rows);
}

void cpxFixNewPartLater(cpxLoading *loading, cpShape *part, cpxReference userData,
                        cpxReference collisionType, cpxReference group) {
    cpxFixLater(loading, userData, &part->userData);
    cpxFixLater(loading, userData, &part->body->userData);
    cpxFixLater(loading, collisionType, &part->type);
    cpxFixLater(loading, group, &part->filter.group);
}

bool cpxCheckReference(cpxLoading *loading, cpxReference reference) {
    cpxRows *rows = &loading->reader.rows;
    const uint64_t number = reference.number;
    if (reference.kind == CPX_REFERENCE_NUMBER && reference.number > UINT32_MAX)
        return cpxRefuseRow(rows, NULL, "a reference is the number %" PRIu64 ", which is too large",
                            number);
    if (reference.kind == CPX_REFERENCE_OBJECT &&
        !cpxFindLoadedObject(loading, reference.number, CPX_OBJECT_NONE))
        return cpxRefuseRow(rows, NULL, "a reference is to object %" PRIu64 ", which is missing",
                            number);
    if (reference.kind == CPX_REFERENCE_MEMORY &&
        (reference.number >= loading->memory.count ||
         !loading->memory.items[reference.number].isMemory))
        return cpxRefuseRow(rows, NULL, "a reference is to address %" PRIu64 ", which is missing",
                            number);
    return true;
}

/// 0 if the memory does not reach that far, as before it is named.
static uintptr_t addressIn(const cpxMemoryName *memory, cpxReference reference) {
    return reference.offset < memory->size ? (uintptr_t)(memory->start + reference.offset) : 0;
}

uintptr_t cpxFollowReference(cpxLoading *loading, cpxReference reference) {
    switch (reference.kind) {
    case CPX_REFERENCE_NUMBER:
        return (uintptr_t)reference.number;
    case CPX_REFERENCE_WORLD:
        return (uintptr_t)cpxSpaceOwner(loading->tracker->space);
    case CPX_REFERENCE_SPACE:
        return (uintptr_t)loading->tracker->space;
    case CPX_REFERENCE_OBJECT:
        return (uintptr_t)cpxFindLoadedObject(loading, reference.number, CPX_OBJECT_NONE)->object;
    case CPX_REFERENCE_MEMORY:
        return addressIn(&loading->memory.items[reference.number], reference);
    default:
        return UINTPTR_MAX;
    }
}

void cpxPointIntoMemory(cpxLoading *loading, size_t row, const void *memory, size_t size) {
    cpxMemoryName *name = &loading->memory.items[row];
    const cpxMemoryName former = *name;
    *name = (cpxMemoryName){true, true, memory, memory ? size : 0, name->firstFixup};
    for (size_t number = name->firstFixup; number;) {
        const cpxFixup *fixup = &loading->fixups.items[number - 1];
        const uintptr_t address = cpxFollowReference(loading, fixup->reference);
        // The archive function may have put something of its own there already.
        const uintptr_t untouched = addressIn(&former, fixup->reference);
        if (memcmp(fixup->slot, &untouched, sizeof untouched) == 0)
            memcpy(fixup->slot, &address, sizeof address);
        number = fixup->next;
    }
}

bool cpxHasNullInto(const cpxLoading *loading, size_t row) {
    const uintptr_t null = 0;
    for (size_t number = loading->memory.items[row].firstFixup; number;) {
        const cpxFixup *fixup = &loading->fixups.items[number - 1];
        if (memcmp(fixup->slot, &null, sizeof null) == 0) return true;
        number = fixup->next;
    }
    return false;
}

void cpxLoadingFree(cpxLoading *loading) {
    cpxDropUnusedStandIns(loading);
    cpxMapFree(&loading->originals);
    cpxMapFree(&loading->orphans);
    cpxReaderFree(&loading->reader);
    cpxMapFree(&loading->byId);
    if (loading->staged) cpxFree(loading->staged->pairs.items);
    if (loading->staged) cpxFree(loading->staged->bodies.items);
    void *const blocks[] = {loading->arrivals.items, loading->fixups.items, loading->memory.items,
                            loading->jointIds.items, loading->kept.items,   loading->copies.items,
                            loading->staged};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) cpxFree(blocks[i]);
}
