// The part of a load that may fail: reading the space's tables, and making room in the tracker.
#include "internal.h"

static bool isChipmunks(const cpxLoadedObject *arrival) {
    return arrival->kind <= CPX_OBJECT_CONSTRAINT && arrival->object;
}

/// Each part has its rows, and no later object can be given the id of one of these.
static bool checkArrivals(cpxLoading *loading) {
    cpxRows *rows = &loading->reader.rows;
    if (rows->status != CPX_OK) return false;
    const cpxLoadedObject *ground =
        cpxFindLoadedObject(loading, loading->staged->staticBodyId, CPX_OBJECT_BODY);
    if (!ground || !ground->hasRow) return cpxRefuseRow(rows, NULL, "the static body is missing");
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[i];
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

static bool track(cpxTracker *tracker, cpxLoadedObject *arrival) {
    if (arrival->object == tracker->space->staticBody) return true;
    // A body that was never added may have been freed unannounced, and this has its address.
    cpxTracked *former = cpxTrackerFind(tracker, arrival->object);
    if (former) cpxLose(former);
    arrival->tracked = cpxTrackAlone(tracker, arrival->kind, arrival->object);
    return arrival->tracked != NULL;
}

static bool makeRoom(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    const size_t pairs = loading->staged->pairs.count;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        cpxLoadedObject *arrival = &loading->arrivals.items[i];
        if (isChipmunks(arrival) && !track(tracker, arrival)) return false;
    }
    return cpxPairsCatchUp(&tracker->physics.pairs) &&
           cpxPairsReserve(&tracker->physics.pairs, pairs) &&
           CPX_RESERVE(tracker->late, 2 * pairs) && CPX_RESERVE(tracker->sorted, 4 * pairs) &&
           CPX_RESERVE(tracker->sorted, 2 * loading->arrivals.count) &&
           cpxListReserve(&tracker->physics.chipmunk, tracker->space->sleepingComponents,
                          loading->staged->groupCount);
}

bool cpxPrepareSpace(cpxLoading *loading) {
    cpxRows *rows = &loading->reader.rows;
    if (rows->status != CPX_OK) return false;
    loading->staged = cpxAllocate(1, sizeof *loading->staged);
    if (!loading->staged) return cpxRowsOutOfMemory(rows);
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
    return rows->status == CPX_OK && (makeRoom(loading) || cpxRowsOutOfMemory(rows));
}

void cpxAbandonSpace(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    cpxClearBlocks(&tracker->contactBlocks);
    for (size_t i = loading->arrivals.count; i-- > 0;) {
        const cpxLoadedObject *arrival = &loading->arrivals.items[i];
        if (arrival->tracked) {
            cpxLose(arrival->tracked);
            cpxLedgerForget(tracker->ledger, &arrival->tracked->entry);
            cpxFree(arrival->tracked);
        }
        if (arrival->isPart || arrival->object == tracker->space->staticBody) continue;
        if (arrival->kind == CPX_OBJECT_BODY) cpBodyFree(arrival->object);
        if (arrival->kind == CPX_OBJECT_SHAPE) cpShapeFree(arrival->object);
        if (arrival->kind == CPX_OBJECT_CONSTRAINT) cpConstraintFree(arrival->object);
    }
}
