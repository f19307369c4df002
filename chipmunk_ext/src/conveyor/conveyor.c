// Creating and destroying belts, and their entries in the ledger.
#include "../base/error.h"
#include "belt.h"

/// Roughly a belt's share of the lists and maps that the world keeps.
static const size_t bytesOnLists = 3 * CPX_BELT_LISTS * sizeof(cpxKeyed) + 9 * sizeof(cpxMapSlot);

bool cpxRefuseGoneBelt(const cpxConveyor *belt, const char *caller) {
    if (cpxBeltIsInPlay(belt)) return cpxRefuseClosedWorld(belt->world, caller);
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
    CPX_ASSERT(belt->serial > 0);
    cpxMapPut(&belt->belts->bySerial, belt->serial, belt);
    belt->belts->floorCount += belt->path->isFloor;
    cpxBeltListsUpdate(belt);
    cpxBeltAdoptPath(belt);
}

static void delist(cpxConveyor *belt) {
    CPX_ASSERT(belt->belts->floorCount >= belt->path->isFloor);
    cpxMapRemove(&belt->belts->bySerial, belt->serial);
    belt->belts->floorCount -= belt->path->isFloor;
    cpxEndsWithdraw(belt);
}

static void withdrawBelt(const cpxTarget *target) {
    if (target->formerPlace != CPX_PLACE_NONE) delist((cpxConveyor *)target->entry);
}

static void applyBelt(const cpxTarget *target) {
    if (target->place != CPX_PLACE_NONE) enlist((cpxConveyor *)target->entry);
}

static void releaseBelt(cpxEntry *entry) {
    cpxConveyor *belt = (cpxConveyor *)entry;
    cpxBeltListsRemove(belt);
    CPX_ASSERT(belt->belts->count > 0);
    belt->belts->count--;
    cpxPathDrop(belt->path);
    cpxFree(belt);
}

static const cpxEntryClass beltClass = {.rank = CPX_RANK_FIRST,
                                        .withdraw = withdrawBelt,
                                        .apply = applyBelt,
                                        .describe = cpxBeltDescribe,
                                        .release = releaseBelt};

cpxConveyor *cpxBeltOfEntry(cpxEntry *entry) {
    return entry->klass == &beltClass ? (cpxConveyor *)entry : NULL;
}

static bool addToLedger(cpxConveyor *belt) {
    cpxBelts *belts = belt->belts;
    cpxLedger *ledger = &belt->world->ledger;
    const size_t count = belts->count + 1;
    return cpxBeltListsReserve(belts, count) && cpxMapReserve(&belts->bySerial, count) &&
           cpxMapReserve(&belts->ends, 2 * count) &&
           cpxLedgerAdd(ledger, &belt->entry, &beltClass, &belt->state, &belt->image,
                        sizeof belt->state, sizeof *belt + bytesOnLists);
}

cpxConveyor *cpxBeltNewUnplaced(cpxBelts *belts, cpxPath *path, const cpxBeltState *state) {
    cpxConveyor *belt = cpxAllocate(1, sizeof *belt);
    if (!belt) return NULL;
    belt->world = belts->world;
    belt->belts = belts;
    belt->path = path;
    memcpy(&belt->state, state, sizeof *state);
    if (!addToLedger(belt)) {
        cpxFree(belt);
        return NULL;
    }
    belts->count++;
    return belt;
}

void cpxBeltPlace(cpxConveyor *belt, cpxPlace place) {
    cpxLedger *ledger = &belt->world->ledger;
    cpxLedgerPlace(ledger, &belt->entry, place);
    for (cpxPartKind kind = 0; kind < CPX_PART_KINDS; kind++) {
        if (belt->state.sets[kind]) cpxLedgerPlace(ledger, &belt->state.sets[kind]->entry, place);
    }
    (place == CPX_PLACE_IN_PLAY ? enlist : delist)(belt);
}

static bool enterBelt(cpxConveyor *belt) {
    cpxBelts *belts = belt->belts;
    cpxLedger *ledger = &belt->world->ledger;
    if (!addToLedger(belt)) return false;
    if (!cpxBeltRebuild(belt, cpxBeltLayout(belt))) {
        cpxEndsWithdraw(belt);
        cpxLedgerForget(ledger, &belt->entry);
        return false;
    }
    belts->count++;
    belt->serial = ++belts->lastSerial;
    cpxLedgerMarkDirty(ledger, &belts->counterEntry);
    cpxLedgerPlace(ledger, &belt->entry, CPX_PLACE_IN_PLAY);
    enlist(belt);
    return true;
}

/// Takes over the hold on `path`.
static cpxConveyor *newBelt(cpxWorld *world, cpxPath *path, cpFloat gravity, const char *caller) {
    cpxConveyor *belt = cpxAllocate(1, sizeof *belt);
    if (belt) {
        belt->world = world;
        belt->belts = world->belts;
        belt->gravity = gravity;
        belt->path = path;
        belt->state.rotation = cpv(1, 0);
        belt->state.wanted.friction = 1;
        belt->state.wanted.filter = CP_SHAPE_FILTER_ALL;
        belt->state.wanted.isCentering = path->isFloor;
        belt->state.applied = belt->state.wanted;
        if (enterBelt(belt)) return belt;
    }
    cpxFree(belt);
    cpxPathDrop(path);
    cpxFailMemory(caller);
    return NULL;
}

static cpxConveyor *newSideBelt(cpxWorld *world, int count, const cpVect *points, cpFloat radius,
                                const char *caller) {
    cpxPath *path = NULL;
    if (cpxRefuseClosedWorld(world, caller) ||
        cpxPathNew(&path, count, points, radius, false, caller) != CPX_OK)
        return NULL;
    return newBelt(world, path, 0, caller);
}

cpxConveyor *cpxConveyorNew(cpxWorld *world, cpVect a, cpVect b, cpFloat radius) {
    const cpVect points[] = {a, b};
    return newSideBelt(world, 2, points, radius, __func__);
}

cpxConveyor *cpxConveyorNewPath(cpxWorld *world, int count, const cpVect *points, cpFloat radius) {
    return newSideBelt(world, count, points, radius, __func__);
}

cpxConveyor *cpxConveyorNewFloor(cpxWorld *world, int count, const cpVect *points, cpFloat width,
                                 cpFloat gravity) {
    if (cpxRefuseClosedWorld(world, __func__) || cpxRefuseBadBeltAmount(width, "width", __func__) ||
        cpxRefuseBadBeltAmount(gravity, "gravity", __func__)) {
        return NULL;
    }
    if (width < 1 / CPX_CONVEYOR_MAX_VALUE) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "width is %g; give the floor room for its cargo",
                (double)width);
        return NULL;
    }
    cpxPath *path = NULL;
    if (cpxPathNew(&path, count, points, width / 2, true, __func__) != CPX_OK) return NULL;
    return newBelt(world, path, gravity, __func__);
}

cpxStatus cpxConveyorDestroy(cpxConveyor *belt) {
    if (CPX_REFUSE_NULL(belt)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseGoneBelt(belt, __func__)) return CPX_ERROR_STATE;
    // First, so that the separate callbacks cannot change or destroy it.
    cpxLedgerPlace(&belt->world->ledger, &belt->entry, CPX_PLACE_NONE);
    delist(belt);
    cpxLayout layout = cpxBeltLayout(belt);
    layout.path = NULL;
    if (cpxBeltRebuild(belt, layout)) return CPX_OK;
    cpxLedgerPlace(&belt->world->ledger, &belt->entry, CPX_PLACE_IN_PLAY);
    enlist(belt);
    return cpxFailMemory(__func__);
}

cpxConveyor *cpxShapeGetConveyor(const cpShape *shape) {
    if (CPX_REFUSE_NULL(shape)) return NULL;
    const cpxPart *part = cpxFindPart(shape);
    return part ? part->belt : NULL;
}
