// Visiting a world's belts, and a belt's parts and cargo.
#include "../base/error.h"
#include "motion.h"

cpxStatus cpxWorldEachConveyor(cpxWorld *world, cpxConveyorFunc func, void *data) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseNull(func ? world : NULL, "func", __func__)) {
        return CPX_ERROR_ARGUMENT;
    }
    cpxWorldEnterCallback(world);
    cpxBelts *belts = world->belts;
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
    if (cpxRefuseNull(belt, "belt", caller) ||
        cpxRefuseNull(hasFunc ? belt : NULL, "func", caller)) {
        return CPX_ERROR_ARGUMENT;
    }
    return cpxRefuseGoneBelt(belt, caller) ? CPX_ERROR_STATE : CPX_OK;
}

static cpxStatus eachPart(cpxConveyor *belt, cpxKitKind kind, cpxConveyorShapeFunc func, void *data,
                          const char *caller) {
    const cpxStatus status = checkVisit(belt, func != NULL, caller);
    if (status != CPX_OK) return status;
    const cpxKit *kit = belt->state.kits[kind];
    cpxWorldEnterCallback(belt->world);
    for (size_t i = 0; kit && kit == belt->state.kits[kind] && i < kit->count; i++) {
        const cpxPart *part = cpxPartOfBody(cpShapeGetBody(kit->shapes[i]));
        if (!cpxPartIsWaiting(part)) func(belt, part->shape, data);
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
