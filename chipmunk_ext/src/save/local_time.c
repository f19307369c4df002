// Local time in a save: a table for each kind of record.
#include "../world/local_time.h"
#include "loading.h"

#define SPEED -CPX_MOST_HELD_VELOCITY, CPX_MOST_HELD_VELOCITY

#define ROW cpxLocalState
static const cpxColumn localBodyColumns[] = {
    CPX_UNSIGNED("body", id, CPX_ID),      CPX_DOUBLES("scale", scale, 0, 1),
    CPX_DOUBLES("applied", applied, 0, 1), CPX_DOUBLES("heldX", x, SPEED),
    CPX_DOUBLES("heldY", y, SPEED),        CPX_DOUBLES("heldSpin", spin, SPEED),
};
static const cpxColumn zoneColumns[] = {
    CPX_UNSIGNED("shape", id, CPX_ID),
    CPX_DOUBLES("scale", scale, 0, 1),
    CPX_DOUBLES("edge", edge, 0, DBL_MAX),
};
static const cpxColumn clockColumns[] = {
    CPX_UNSIGNED("timer", id, CPX_ID),
    CPX_UNSIGNED("body", clock, CPX_ID),
};
static const cpxSchema localSchemas[CPX_LOCAL_KINDS] = {
    [CPX_LOCAL_BODY] = CPX_SCHEMA("bodyTime", 1, localBodyColumns),
    [CPX_LOCAL_ZONE] = CPX_SCHEMA("timeZone", 1, zoneColumns),
    [CPX_LOCAL_CLOCK] = CPX_SCHEMA("timerClock", 1, clockColumns),
};
#undef ROW

void cpxSaveLocalTime(cpxLocalTime *local, cpxSaving *saving) {
    for (cpxLocalKind kind = CPX_LOCAL_BODY; kind < CPX_LOCAL_KINDS; kind++) {
        const cpxKeyedArray *sorted = cpxSortLocalRecords(local, kind);
        cpxBeginTable(&saving->writer, &localSchemas[kind]);
        for (size_t i = 0; i < sorted->count; i++)
            cpxPutRow(&saving->writer, &((const cpxLocalRecord *)sorted->items[i].as.item)->state);
        cpxEndTable(&saving->writer);
    }
}

static bool isBodyId(uint64_t id) {
    return id % CPX_ID_SERIES == CPX_SERIES_MOVING_BODY ||
           id % CPX_ID_SERIES == CPX_SERIES_STATIC_BODY;
}

/// An id may name an object that has gone, as it may in a world, but never one of another kind.
static const char *faultOfLocal(const cpxLocalState *row, uint64_t lastId) {
    const uint64_t series = row->id % CPX_ID_SERIES;
    const bool isRightKind = row->kind == CPX_LOCAL_BODY ? isBodyId(row->id)
                             : row->kind == CPX_LOCAL_ZONE
                                 ? series == CPX_SERIES_SHAPE
                                 : series == CPX_SERIES_TIMER && isBodyId(row->clock);
    if (!isRightKind) return "it names another kind of object";
    if (row->id <= lastId) return "it is repeated or out of order";
    if (!cpxIsTimeScale(row->scale) || !cpxIsTimeScale(row->applied))
        return "a scale is between 0 and 1/64";
    return NULL;
}

void cpxPrepareLocalTime(cpxLocalTime *local, cpxLoading *loading) {
    cpxReader *reader = &loading->reader;
    for (cpxLocalKind kind = CPX_LOCAL_BODY; kind < CPX_LOCAL_KINDS; kind++) {
        cpxBeginReading(reader, &localSchemas[kind]);
        uint64_t lastId = 0;
        for (cpxLocalState row = {0}; cpxTakeRow(reader, &row); lastId = row.id) {
            row.kind = kind;
            const char *fault = faultOfLocal(&row, lastId);
            if (fault) {
                cpxRefuseRow(&reader->rows, &row, "%s", fault);
            } else if (!cpxLocalTimeAddArriving(local, row)) {
                cpxRowsOutOfMemory(&reader->rows);
            }
        }
    }
}
