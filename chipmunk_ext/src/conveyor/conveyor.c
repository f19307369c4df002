// Creating, destroying and visiting belts.
#include "../base/error.h"
#include "kit.h"
#include "motion.h"

bool cpxBeltIsGone(const cpxConveyor *belt, const char *caller) {
    if (cpxBeltIsInPlay(belt)) return cpxWorldIsClosed(belt->world, caller);
    cpxFail(CPX_ERROR_STATE, caller,
            "the belt was destroyed, or a rewind took it away; stop using it unless it returns");
    return true;
}

cpxObject cpxBeltDescribe(const cpxEntry *entry) {
    cpxConveyor *belt = (cpxConveyor *)((char *)entry->object - offsetof(cpxConveyor, state));
    return (cpxObject){
        .kind = CPX_OBJECT_CONVEYOR, .conveyor = belt, .userData = belt->state.wanted.userData};
}

static void enlist(cpxConveyor *belt) {
    cpxMapPut(&belt->belts->bySerial, belt->serial, belt);
    cpxRostersJoin(belt);
}

static void delist(cpxConveyor *belt) {
    cpxMapRemove(&belt->belts->bySerial, belt->serial);
}

static void unloadBelt(const cpxTarget *target) {
    if (target->formerPlace != CPX_PLACE_NONE) delist((cpxConveyor *)target->entry);
}

static void loadBelt(const cpxTarget *target) {
    if (target->place != CPX_PLACE_NONE) enlist((cpxConveyor *)target->entry);
}

static void releaseBelt(cpxEntry *entry) {
    cpxConveyor *belt = (cpxConveyor *)entry;
    cpxRostersLeave(belt);
    belt->belts->count--;
    cpxFree(belt);
}

static const cpxEntryClass beltClass = {.rank = CPX_RANK_FEATURE,
                                        .unload = unloadBelt,
                                        .load = loadBelt,
                                        .describe = cpxBeltDescribe,
                                        .release = releaseBelt};

cpxConveyor *cpxBeltOfEntry(cpxEntry *entry) {
    return entry->klass == &beltClass ? (cpxConveyor *)entry : NULL;
}

static bool enterBelt(cpxConveyor *belt, size_t bytes) {
    cpxBelts *belts = belt->belts;
    cpxLedger *ledger = cpxWorldLedger(belt->world);
    if (!cpxRostersReserve(belts, belts->count + 1) ||
        !cpxMapReserve(&belts->bySerial, belts->count + 1))
        return false;
    if (!cpxLedgerAdd(ledger, &belt->entry, &beltClass, &belt->state, &belt->image,
                      sizeof belt->state, bytes)) {
        return false;
    }
    cpxKit *segments = cpxKitNewSegments(belt, 0);
    if (!segments || !cpxKitInstall(belt, CPX_KIT_SEGMENTS, segments)) {
        cpxLedgerForget(ledger, &belt->entry);
        return false;
    }
    belts->count++;
    belt->serial = ++belts->lastSerial;
    cpxLedgerTouch(ledger, &belts->counterEntry);
    cpxLedgerPlace(ledger, &belt->entry, CPX_PLACE_IN_PLAY);
    enlist(belt);
    return true;
}

static cpxConveyor *newBelt(cpxWorld *world, int count, const cpVect *points, cpFloat radius,
                            const char *caller) {
    if (cpxWorldIsClosed(world, caller) || cpxIsBadPath(count, points, radius, caller)) return NULL;
    const size_t bytes = sizeof(cpxConveyor) + cpxPathBytes(count);
    cpxConveyor *belt = cpxAllocate(1, bytes);
    if (belt) {
        belt->world = world;
        belt->belts = cpxBeltsOf(world);
        belt->path = cpxPathMake(belt->room, count, points, radius);
        belt->state.rotation = cpv(1, 0);
        belt->state.wanted.friction = 1;
        belt->state.wanted.filter = CP_SHAPE_FILTER_ALL;
        belt->state.applied = belt->state.wanted;
        if (enterBelt(belt, bytes)) return belt;
    }
    cpxFree(belt);
    cpxFailMemory(caller);
    return NULL;
}

cpxConveyor *cpxConveyorNew(cpxWorld *world, cpVect a, cpVect b, cpFloat radius) {
    const cpVect points[] = {a, b};
    return newBelt(world, 2, points, radius, __func__);
}

cpxConveyor *cpxConveyorNewPath(cpxWorld *world, int count, const cpVect *points, cpFloat radius) {
    return newBelt(world, count, points, radius, __func__);
}

cpxStatus cpxConveyorDestroy(cpxConveyor *belt) {
    if (CPX_MISSING(belt)) return CPX_ERROR_ARGUMENT;
    if (cpxBeltIsGone(belt, __func__)) return CPX_ERROR_STATE;
    // First, so that the separate callbacks cannot change or destroy it.
    cpxLedgerPlace(cpxWorldLedger(belt->world), &belt->entry, CPX_PLACE_NONE);
    delist(belt);
    if (cpxKitRemoveAll(belt)) return CPX_OK;
    cpxLedgerPlace(cpxWorldLedger(belt->world), &belt->entry, CPX_PLACE_IN_PLAY);
    enlist(belt);
    return cpxFailMemory(__func__);
}

cpxConveyor *cpxShapeGetConveyor(const cpShape *shape) {
    if (CPX_MISSING(shape)) return NULL;
    const cpxPart *part = cpxFindPart(shape);
    return part ? part->belt : NULL;
}

cpxStatus cpxWorldEachConveyor(cpxWorld *world, cpxConveyorFunc func, void *data) {
    if (CPX_MISSING(world) || cpxIsMissing(func ? world : NULL, "func", __func__)) {
        return CPX_ERROR_ARGUMENT;
    }
    cpxWorldEnterCallback(world);
    cpxBelts *belts = cpxBeltsOf(world);
    const size_t count = cpxBeltsListInPlay(belts);
    belts->visits++;
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxRosterAt(belts, CPX_BELTS_IN_PLAY, i);
        if (cpxBeltIsInPlay(belt)) func(belt, data);
    }
    belts->visits--;
    cpxWorldLeaveCallback(world);
    return CPX_OK;
}

static cpxStatus checkVisit(const cpxConveyor *belt, bool hasFunc, const char *caller) {
    if (cpxIsMissing(belt, "belt", caller) || cpxIsMissing(hasFunc ? belt : NULL, "func", caller)) {
        return CPX_ERROR_ARGUMENT;
    }
    return cpxBeltIsGone(belt, caller) ? CPX_ERROR_STATE : CPX_OK;
}

static cpxStatus eachPart(cpxConveyor *belt, cpxKitKind kind, cpxConveyorShapeFunc func, void *data,
                          const char *caller) {
    const cpxStatus status = checkVisit(belt, func != NULL, caller);
    if (status != CPX_OK) return status;
    const cpxKit *kit = belt->state.kits[kind];
    cpxWorldEnterCallback(belt->world);
    for (size_t i = 0; kit && kit == belt->state.kits[kind] && i < kit->count; i++) {
        const cpxPart *part = cpxPartOfBody(cpShapeGetBody(kit->shapes[i]));
        if (!part->isWaiting) func(belt, part->shape, data);
    }
    cpxWorldLeaveCallback(belt->world);
    return CPX_OK;
}

cpxStatus cpxConveyorEachSegment(cpxConveyor *belt, cpxConveyorShapeFunc func, void *data) {
    return eachPart(belt, CPX_KIT_SEGMENTS, func, data, __func__);
}

cpxStatus cpxConveyorEachCleat(cpxConveyor *belt, cpxConveyorShapeFunc func, void *data) {
    return eachPart(belt, CPX_KIT_CLEATS, func, data, __func__);
}

typedef struct Search {
    const cpxConveyor *belt;
    const cpArbiter *first;
    bool isOutOfMemory;
} Search;

static void findFirstOnBelt(cpBody *cargo, cpArbiter *arbiter, void *data) {
    (void)cargo;
    Search *search = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (!search->first && cpxShapeGetConveyor(other) == search->belt) search->first = arbiter;
}

// A body is listed through the first of its own arbiters that is with the belt, and so once.
static void listCargo(cpBody *part, cpArbiter *arbiter, void *data) {
    (void)part;
    Search *search = data;
    CP_ARBITER_GET_BODIES(arbiter, own, cargo)
    search->first = NULL;
    cpBodyEachArbiter(cargo, findFirstOnBelt, search);
    if (search->first != arbiter) return;
    if (!CPX_PUSH(search->belt->belts->cargo, cargo)) search->isOutOfMemory = true;
}

cpxStatus cpxConveyorEachCargo(cpxConveyor *belt, cpxConveyorBodyFunc func, void *data) {
    const cpxStatus status = checkVisit(belt, func != NULL, __func__);
    if (status != CPX_OK) return status;

    // Listed first, since `func` may destroy bodies and so unlink their arbiters.
    cpxBelts *belts = belt->belts;
    const size_t start = belts->cargo.count;
    Search search = {belt, NULL, false};
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpBodyEachArbiter(cpShapeGetBody(cpxBeltPart(belt, i)), listCargo, &search);
    }
    cpxWorldEnterCallback(belt->world);
    for (size_t i = start; !search.isOutOfMemory && i < belts->cargo.count; i++) {
        cpBody *cargo = belts->cargo.items[i];
        if (cpBodyGetSpace(cargo)) func(belt, cargo, data);
    }
    belts->cargo.count = start;
    cpxWorldLeaveCallback(belt->world);
    return search.isOutOfMemory ? cpxFailMemory(__func__) : CPX_OK;
}
