// The part of a load that may fail: reading the space's tables, and making room in the watch.
#include "internal.h"

static bool isChipmunks(const cpxArrival *arrival) {
    return arrival->kind <= CPX_OBJECT_CONSTRAINT && arrival->object;
}

/// Each part has its rows, and no later object can be given the id of one of these.
static bool checkArrivals(cpxLoading *loading) {
    cpxRows *rows = &loading->reader.rows;
    if (rows->status != CPX_OK) return false;
    const cpxArrival *ground =
        cpxFindArrival(loading, loading->staged->staticBodyId, CPX_OBJECT_BODY);
    if (!ground || !ground->hasRow) return cpxRefuseRow(rows, NULL, "the static body is missing");
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxArrival *arrival = &loading->arrivals.items[i];
        const uint64_t list = arrival->id % CPX_ID_SERIES - CPX_SERIES_MOVING_BODY;
        if (arrival->isPart && !arrival->hasRow)
            return cpxRefuseRow(rows, NULL, "part %.0f of a belt is missing", (double)arrival->id);
        if (list < CPX_LIST_GROUPS &&
            arrival->id / CPX_ID_SERIES > loading->staged->serials.last[list])
            return cpxRefuseRow(rows, NULL, "the id %.0f has not been given yet",
                                (double)arrival->id);
    }
    return true;
}

static bool track(cpxWatch *watch, cpxArrival *arrival) {
    if (arrival->object == watch->space->staticBody) return true;
    // A body that was never added may have been freed unannounced, and this has its address.
    cpxTracked *former = cpxWatchFind(watch, arrival->object);
    if (former) cpxLose(former);
    arrival->tracked = cpxTrackAlone(watch, arrival->kind, arrival->object);
    return arrival->tracked != NULL;
}

static bool makeRoom(cpxLoading *loading) {
    cpxWatch *watch = loading->watch;
    const size_t pairs = loading->staged->pairs.count;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        cpxArrival *arrival = &loading->arrivals.items[i];
        if (isChipmunks(arrival) && !track(watch, arrival)) return false;
    }
    return cpxPairsCatchUp(&watch->physics.pairs) &&
           cpxPairsReserve(&watch->physics.pairs, pairs) && CPX_RESERVE(watch->late, 2 * pairs) &&
           CPX_RESERVE(watch->sorted, 4 * pairs) &&
           CPX_RESERVE(watch->sorted, 2 * loading->arrivals.count) &&
           cpxListReserve(&watch->physics.chipmunk, watch->space->sleepingComponents,
                          loading->staged->groupCount);
}

bool cpxPrepareSpace(cpxLoading *loading) {
    cpxRows *rows = &loading->reader.rows;
    if (rows->status != CPX_OK) return false;
    loading->staged = cpxAllocate(1, sizeof *loading->staged);
    if (!loading->staged) return cpxRowsStarve(rows);
    cpxReadSpaceRow(loading);
    cpxReadBodyRows(loading, false);
    cpxReadBodyRows(loading, true);
    if (rows->status == CPX_OK) {
        cpxReadShapeRows(loading, false);
        cpxReadShapeRows(loading, true);
        cpxReadJointRows(loading, false);
        cpxReadJointRows(loading, true);
    }
    if (!checkArrivals(loading)) return false;
    cpxLinkJoints(loading);
    cpxReadContactRows(loading);
    for (size_t i = 0; i < loading->fixups.count && rows->status == CPX_OK; i++)
        cpxCheckReference(loading, loading->fixups.items[i].reference);
    return rows->status == CPX_OK && (makeRoom(loading) || cpxRowsStarve(rows));
}

void cpxAbandonSpace(cpxLoading *loading) {
    cpxWatch *watch = loading->watch;
    cpxClearBlocks(&watch->contactBlocks);
    for (size_t i = loading->arrivals.count; i-- > 0;) {
        const cpxArrival *arrival = &loading->arrivals.items[i];
        if (arrival->tracked) {
            cpxLose(arrival->tracked);
            cpxLedgerForget(watch->ledger, &arrival->tracked->entry);
            cpxFree(arrival->tracked);
        }
        if (arrival->isPart || arrival->object == watch->space->staticBody) continue;
        if (arrival->kind == CPX_OBJECT_BODY) cpBodyFree(arrival->object);
        if (arrival->kind == CPX_OBJECT_SHAPE) cpShapeFree(arrival->object);
        if (arrival->kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(arrival->object);
    }
}
