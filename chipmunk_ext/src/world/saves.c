// The order of a save and of a load.
#include "saves.h"

#include "world.h"

/// A timer's clock, in millionths of a step, must fit 63 bits with room to spare.
#define MOST_FRAMES 1e12

typedef struct Row {
    cpxFrame frame;
    double dt;
    uint32_t floatBits;
    uint64_t random;
    cpxPaceState pace;
} Row;

#define ROW Row
static const cpxColumn columns[] = {
    CPX_UNSIGNED("frame", frame, 0, MOST_FRAMES),
    CPX_DOUBLES("timeStep", dt, 1e-9, 1e9),
    CPX_UNSIGNED("floatBits", floatBits, 32, 64),
    CPX_UNSIGNED("random", random, CPX_ANYTHING),
    CPX_UNSIGNED("paceFrame", pace.frame, 0, MOST_FRAMES),
    CPX_DOUBLES("paceTime", pace.time, CPX_AMOUNT),
    CPX_DOUBLES("physicsStep", pace.lastStep, 1 / CPX_MOST_VALUE, CPX_MOST_VALUE),
};
static const cpxSchema schema = CPX_SCHEMA("world", 0, columns);

enum { FLOAT_BITS = 8 * sizeof(cpFloat) };

static void writeTables(cpxWorld *world, cpxSaving *saving) {
    const Row row = {world->frame, world->dt, FLOAT_BITS, world->generator.state,
                     world->pace.state};
    cpxPutOnlyRow(&saving->writer, &schema, &row);
    CPX_EACH_FEATURE(world, introduce) feature->klass->introduce(feature, saving);
    cpxSaveValues(world, saving);
    // In case the archive function changed something after all.
    if (!cpxWorldCatchUp(world)) cpxRowsStarve(&saving->writer.rows);
    if (saving->writer.rows.status != CPX_OK) return;
    CPX_EACH_FEATURE(world, save) feature->klass->save(feature, saving);
    cpxSaveSpace(saving);
}

cpxStatus cpxWriteSave(cpxWorld *world, cpxBytes *save, const char *caller) {
    if (!cpxWorldCatchUp(world) || !cpxAppendHeader(save, CPX_FILE_SAVE))
        return cpxFailMemory(caller);
    cpxSaving saving = {{{CPX_OK, caller, false, NULL}, .out = save},
                        .watch = world->watch,
                        .funcs = &world->archive.funcs};
    cpxBeginFuncs(saving.funcs);
    writeTables(world, &saving);
    cpxSavingFree(&saving);
    if (saving.writer.rows.status != CPX_OK) return saving.writer.rows.status;
    const size_t start = save->count;
    return cpxBeginSection(save, "DONE") && cpxEndSection(save, start) ? CPX_OK
                                                                       : cpxFailMemory(caller);
}

static bool readHead(cpxReader *reader, cpxSlice save, Row *row, const char *caller) {
    reader->rows = (cpxRows){cpxIndexSave(&reader->index, save, caller), caller, true, NULL};
    return cpxTakeOnlyRow(reader, &schema, row);
}

cpxStatus cpxPeekSave(cpxSlice save, cpxSaveSummary *summary, const char *caller) {
    cpxReader *reader = cpxAllocate(1, sizeof *reader);
    if (!reader) return cpxFailMemory(caller);
    Row row;
    if (readHead(reader, save, &row, caller))
        *summary = (cpxSaveSummary){row.frame, row.dt, row.floatBits};
    const cpxStatus status = reader->rows.status;
    cpxReaderFree(reader);
    cpxFree(reader);
    return status;
}

/// A game that is built with floats may well hold its time step in one.
static bool hasTimeStep(const cpxWorld *world, const Row *row) {
    return row->dt == world->dt ||
           (row->floatBits != FLOAT_BITS && (float)row->dt == (float)world->dt);
}

/// Loads with no step between them must not pile up the objects that they replace.
static void releaseLastLoad(cpxWorld *world) {
    if (!world->hasJustLoaded) return;
    cpxWorldEnterCallback(world);
    cpxLedgerSweep(&world->ledger, &world->reporter);
    cpxWorldLeaveCallback(world);
}

static bool prepare(cpxWorld *world, cpxLoading *loading, cpxValues *values, const Row *row) {
    cpxRows *rows = &loading->reader.rows;
    if (!loading->isLenient && !hasTimeStep(world, row))
        return cpxRowsFail(rows, CPX_ERROR_STATE, NULL,
                           "the save's time step is %.17g s and this world's is %.17g; give "
                           "cpxWorldNew the same dt",
                           row->dt, world->dt);
    releaseLastLoad(world);
    if (!cpxWorldCatchUp(world)) return cpxRowsStarve(rows);
    loading->frame = row->frame;
    loading->dt = row->dt;
    cpxBeginFuncs(loading->funcs);
    cpxLearnRolesInSpace(loading->funcs, world->watch);
    cpxReadValues(values, loading);
    CPX_EACH_FEATURE(world, prepareLoad) feature->klass->prepareLoad(feature, loading);
    if (cpxPrepareSpace(loading)) cpxCheckValues(values, loading);
    if (rows->status == CPX_OK) return true;
    cpxAbandonSpace(loading);
    CPX_EACH_FEATURE(world, abandonLoad) feature->klass->abandonLoad(feature);
    return false;
}

static void replace(cpxWorld *world, cpxLoading *loading, const Row *row) {
    CPX_EACH_FEATURE(world, replaced) feature->klass->replaced(feature);
    cpxClearSpace(loading);
    cpxClockJump(&world->clock);
    world->frame = row->frame;
    world->generator.state = row->random;
    world->pace.state = row->pace;
    cpxLedgerTouch(&world->ledger, &world->generator.entry);
    cpxLedgerTouch(&world->ledger, &world->pace.entry);
    CPX_EACH_FEATURE(world, load) feature->klass->load(feature);
    cpxFillSpace(loading);
    world->hasJustLoaded = true;
    world->hasWarnedOfRunaway = false;
}

cpxStatus cpxReadSave(cpxWorld *world, cpxSlice save, cpxLoadMode mode, const char *caller) {
    if (cpxWorldIsShared(world, caller)) return CPX_ERROR_STATE;
    cpxLoading *loading = cpxAllocate(1, sizeof *loading);
    if (!loading) return cpxFailMemory(caller);
    loading->watch = world->watch;
    loading->funcs = &world->archive.funcs;
    loading->isLenient = mode == CPX_LOAD_LENIENT;
    cpxValues values = {0};
    Row row;
    if (readHead(&loading->reader, save, &row, caller) && prepare(world, loading, &values, &row)) {
        replace(world, loading, &row);
        cpxLoadValues(world, &values, loading, caller);
    }
    const cpxStatus status = loading->reader.rows.status;
    cpxValuesFree(&values);
    cpxLoadingFree(loading);
    cpxFree(loading);
    return status;
}

cpxHashes cpxWorldGetHashes(cpxWorld *world) {
    cpxHashes hashes = cpxBeginHashes(cpxWorldGetHash(world));
    if (hashes.world) cpxHashValues(world, &hashes);
    return hashes;
}

uint64_t cpxWorldGetWholeHash(cpxWorld *world) {
    return cpxWorldGetHashes(world).whole;
}
