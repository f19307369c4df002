// A save and a load, each from top to bottom, and their public calls.
#include "save.h"
#include "../format/file.h"
#include "../format/table.h"
#include "../world/timeline.h"
#include "../world/world.h"
#include <chipmunk_ext/save.h>

#include "../history/history.h"
#include "../track/strides.h"
#include "../world/immunity.h"
#include "../world/local_time.h"
#include "../world/moves.h"
#include "loading.h"

/// A timer's clock, in millionths of a step, must fit 63 bits with room to spare.
#define MOST_FRAMES 1e12

typedef struct WorldRow {
    cpxFrame frame;
    double dt;
    uint32_t floatBits;
    uint64_t random;
    cpxPaceState pace;
    uint64_t discrete;
} WorldRow;

#define ROW WorldRow
static const cpxColumn worldColumns[] = {
    CPX_UNSIGNED("frame", frame, 0, MOST_FRAMES),
    CPX_DOUBLES("timeStep", dt, 1e-9, 1e9),
    CPX_UNSIGNED("floatBits", floatBits, 32, 64),
    CPX_UNSIGNED("random", random, CPX_ANYTHING),
    CPX_UNSIGNED("paceFrame", pace.frame, 0, MOST_FRAMES),
    CPX_DOUBLES("paceTime", pace.time, CPX_AMOUNT),
    CPX_DOUBLES("physicsStep", pace.lastStep, 1 / CPX_MOST_VALUE, CPX_MOST_VALUE),
    CPX_UNSIGNED("discrete", discrete, 0, 1),
};
static const cpxSchema worldSchema = CPX_SCHEMA("world", 0, worldColumns);
#undef ROW

typedef struct DropinRow {
    cpxGenerators generators;
    cpxFrame ticks;
} DropinRow;

#define ROW DropinRow
static const cpxColumn dropinColumns[] = {
    CPX_UNSIGNED("random", generators.random, CPX_ANYTHING),
    CPX_UNSIGNED("random48", generators.random48, CPX_ANYTHING),
    CPX_UNSIGNED("ticks", ticks, 0, MOST_FRAMES),
};
static const cpxSchema dropinSchema = CPX_SCHEMA("dropin", 0, dropinColumns);
#undef ROW

enum { FLOAT_BITS = 8 * sizeof(cpFloat) };

static void writeTables(cpxWorld *world, cpxSaving *saving) {
    const WorldRow row = {world->frame,           world->dt,         FLOAT_BITS,
                          world->generator.state, world->pace.state, world->discrete.state};
    cpxPutOnlyRow(&saving->writer, &worldSchema, &row);
    if (world->group && !world->playsRelease1) {
        const DropinRow dropin = {*world->group->generators, *world->group->ticks};
        cpxPutOnlyRow(&saving->writer, &dropinSchema, &dropin);
    }
    cpxRegisterBelts(world->belts, saving);
    cpxSaveValues(world, saving);
    // In case the archive function changed something after all.
    if (!cpxCatchUp(world)) cpxRowsOutOfMemory(&saving->writer.rows);
    if (saving->writer.rows.status != CPX_OK) return;
    cpxSaveTimers(world->timers, saving);
    cpxSaveBelts(world->belts, saving);
    cpxSaveMoves(world->moves, saving);
    cpxSaveTrails(world->trails, saving);
    cpxSaveLocalTime(world->localTime, saving);
    cpxSaveSpace(saving);
}

static bool refuseRetired(const cpxWorld *world, const char *caller) {
    if (world->isRetired)
        cpxFail(CPX_ERROR_STATE, caller,
                "this world's level has ended, and no save spans levels; use cpxDropinRecord");
    return world->isRetired;
}

cpxStatus cpxWriteSave(cpxWorld *world, cpxBytes *save, const char *caller) {
    if (refuseRetired(world, caller)) return CPX_ERROR_STATE;
    if (!cpxCatchUp(world) || !cpxAppendHeader(save, CPX_FILE_SAVE)) return cpxFailMemory(caller);
    cpxSaving saving = {{{CPX_OK, caller, false, NULL}, .out = save},
                        .world = world,
                        .tracker = world->tracker,
                        .funcs = &world->funcs};
    writeTables(world, &saving);
    cpxRows *rows = &saving.writer.rows;
    const size_t start = save->count;
    if (rows->status == CPX_OK && !(cpxBeginSection(save, "DONE") && cpxEndSection(save, start) &&
                                    cpxNoteSave(&saving, cpxFileKey(cpxSliceOf(save)))))
        cpxRowsOutOfMemory(rows);
    cpxSavingFree(&saving);
    return rows->status;
}

static bool readHead(cpxReader *reader, cpxSlice save, WorldRow *row, const char *caller) {
    reader->rows = (cpxRows){cpxIndexSave(&reader->index, save, caller), caller, true, NULL};
    return cpxTakeOnlyRow(reader, &worldSchema, row);
}

cpxStatus cpxPeekSave(cpxSlice save, cpxSaveSummary *summary, const char *caller) {
    cpxReader *reader = cpxAllocate(1, sizeof *reader);
    if (!reader) return cpxFailMemory(caller);
    WorldRow row;
    if (readHead(reader, save, &row, caller))
        *summary = (cpxSaveSummary){row.frame, row.dt, row.floatBits};
    const cpxStatus status = reader->rows.status;
    cpxReaderFree(reader);
    cpxFree(reader);
    return status;
}

static bool checkTimeStep(const cpxWorld *world, cpxLoading *loading, const WorldRow *row) {
    // A game that is built with floats may well hold its time step in one.
    if (loading->isLenient || row->dt == world->dt ||
        (row->floatBits != FLOAT_BITS && (float)row->dt == (float)world->dt))
        return true;
    return cpxRowsFail(&loading->reader.rows, CPX_ERROR_STATE, NULL,
                       "the save's time step is %.17g s and this world's is %.17g; give "
                       "cpxWorldNew the same dt",
                       row->dt, world->dt);
}

/// Loads with no step between them must not pile up the objects that they replace.
static void releaseLastLoad(cpxWorld *world) {
    if (world->hasJustLoaded) cpxWorldSweep(world);
}

/// A second load of the same save keeps the objects that this one makes.
static bool noteLoad(const cpxLoading *loading, uint64_t checksum) {
    if (!cpxBeginNotingSave(loading->world, checksum)) return false;
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *loaded = &loading->arrivals.items[i];
        if (loaded->entry && !loaded->isPart)
            cpxNoteSavedEntry(loading->world, loaded->entry, loaded->id);
    }
    return true;
}

/// False if memory ran out.
static bool makeRoomForMarks(const cpxLoading *loading) {
    cpxEntries *immune = &loading->world->ledger.immune;
    size_t count = 0;
    for (size_t i = 0; i < loading->arrivals.count; i++)
        count += loading->arrivals.items[i].isImmune;
    return !count ||
           (cpxAddImmunity(loading->world) && CPX_RESERVE(*immune, immune->count + count));
}

static void markImmune(const cpxLoading *loading) {
    for (size_t i = 0; i < loading->arrivals.count; i++) {
        const cpxLoadedObject *loaded = &loading->arrivals.items[i];
        if (loaded->entry && !loaded->isPart &&
            !cpxLedgerSetImmune(&loading->world->ledger, loaded->entry, loaded->isImmune))
            cpxNoteLostMark(loading->tracker);
    }
}

/// False if the way back is lost, and the world stays as the load has left it.
static bool undo(cpxLoading *loading, cpxSnapshot *before) {
    cpxMessage failure;
    cpxSaveMessage(&failure);
    cpxTakeBackData(loading);
    if (before && cpxUndoSince(before)) {
        cpxUndoMarks(loading);
        cpxReleaseLoadedData(loading);
        cpxRestoreMessage(&failure);
        return true;
    }
    cpxTakeBackData(loading);
    loading->reader.rows.status =
        cpxFail(CPX_ERROR_STATE, loading->reader.rows.caller,
                "the load failed and could not be undone, as no snapshot would work; load another "
                "save. %s",
                failure.text);
    return false;
}

/// False if the save has none, as one of a game without the drop-in.
static bool readDropinRow(cpxReader *reader, DropinRow *row) {
    return cpxFindTable(&reader->index, cpxSliceOfText(dropinSchema.name)) <
               reader->index.tableCount &&
           cpxTakeOnlyRow(reader, &dropinSchema, row);
}

static void dropPast(cpxWorld *world) {
    if (world->history) {
        cpxHistoryRestart(world->history, CPX_RESTART_LOAD);
        cpxHistoryStopRewind(world->history);
    }
    cpxTellGroup(world, CPX_WORLD_JUMPED);
    cpxForgetStrides(world->tracker);
    cpxClockJump(&world->clock);
    world->breakCount++;
}

static void load(cpxWorld *world, cpxLoading *loading, cpxValues *values, const WorldRow *row,
                 uint64_t checksum, uint64_t originalsChecksum) {
    cpxRows *rows = &loading->reader.rows;
    const cpxFrame left = world->frame;

    // Keep a way back, and find which of the save's objects are still here.
    releaseLastLoad(world);
    cpxSnapshot *before = NULL;
    if (cpxTakeSnapshot(world, &before) == CPX_ERROR_MEMORY ||
        !cpxFindSavedEntries(world, originalsChecksum, &loading->originals))
        cpxRowsOutOfMemory(rows);

    // Read and check every table, and make a copy of each object apart from the world.
    loading->frame = row->frame;
    loading->dt = row->dt;
    DropinRow dropin;
    const bool hasDropin = world->group && readDropinRow(&loading->reader, &dropin);
    cpxReadValues(values, loading);
    cpxPrepareTimers(world->timers, loading);
    cpxPrepareBelts(world->belts, loading);
    cpxPrepareMoves(world->moves, loading);
    cpxPrepareTrails(world->trails, loading);
    cpxPrepareLocalTime(world->localTime, loading);
    if (cpxPrepareSpace(loading)) cpxCheckValues(values, loading);
    if (rows->status == CPX_OK && !(makeRoomForMarks(loading) && noteLoad(loading, checksum)))
        cpxRowsOutOfMemory(rows);
    if (rows->status != CPX_OK) {
        cpxAbandonSpace(loading);
        cpxAbandonTimers(world->timers);
        cpxAbandonBelts(world->belts);
        cpxLocalTimeDropArriving(world->localTime);
        cpxDiscardSnapshot(before);
        return;
    }

    // With no archive function, the game still has its pointers to what the save lacks.
    if (!world->archiveFunc && !world->replay && !world->isDropin) cpxLeaveObjectsToGame(world);

    // Take everything out, and put in the save's objects: the originals, or else the copies.
    cpxClearSpace(loading);
    cpxMoveCopies(loading);
    world->frame = row->frame;
    world->generator.state = row->random;
    world->pace.state = row->pace;
    if (hasDropin) {
        *world->group->generators = dropin.generators;
        *world->group->ticks = dropin.ticks;
    }
    cpxWorldSetContinuous(world, !row->discrete);
    world->pace.state.steps = 1;
    cpxLedgerMarkDirty(&world->ledger, &world->generator.entry);
    cpxLedgerMarkDirty(&world->ledger, &world->pace.entry);
    cpxLoadTimers(world->timers, loading);
    cpxLoadBelts(world->belts, loading);
    cpxMovesTakeArriving(world->moves);
    cpxLoadTrails(world->trails);
    cpxLocalTimeTakeArriving(world->localTime);
    cpxFillSpace(loading);
    cpxWorldAllowAddingAgain(world);
    world->hasJustLoaded = true;
    cpxValidate(world->tracker, CPX_VALIDATE_OBJECTS);

    // The game's archive function reads its own values, and may refuse them.
    cpxLoadValues(world, values, loading);
    const bool isUndone = rows->status != CPX_OK && undo(loading, before);
    cpxDiscardSnapshot(before);
    if (isUndone) return;

    // The load stands, so the past goes.
    markImmune(loading);
    dropPast(world);
    if (originalsChecksum == checksum) cpxTimelineJump(world, checksum, left);
    world->hasWarnedOfRunaway = false;
    cpxReleaseReplacedData(loading);
    cpxForgetUnusedBodies(world->tracker);
    if (!world->archiveFunc && !loading->isLenient && cpxHasGameData(values))
        cpxWorldWarn(world,
                     "%s: the save has values of the game's, which were not loaded; call "
                     "cpxWorldSetArchiveFunc first",
                     rows->caller);
}

/// The objects that are kept are those that had the same ids in the save `originals`.
static cpxStatus readSave(cpxWorld *world, cpxSlice save, cpxSlice originals, cpxLoadMode mode,
                          const char *caller) {
    if (cpxRefuseInSession(world, caller) || refuseRetired(world, caller)) return CPX_ERROR_STATE;
    cpxLoading *loading = cpxAllocate(1, sizeof *loading);
    if (!loading) return cpxFailMemory(caller);
    loading->world = world;
    loading->tracker = world->tracker;
    loading->funcs = &world->funcs;
    loading->isLenient = mode == CPX_LOAD_LENIENT;
    cpxValues values = {0};
    WorldRow row;
    if (readHead(&loading->reader, save, &row, caller) && checkTimeStep(world, loading, &row))
        load(world, loading, &values, &row, cpxFileKey(save), cpxFileKey(originals));
    const cpxStatus status = loading->reader.rows.status;
    cpxValuesFree(&values);
    cpxLoadingFree(loading);
    cpxFree(loading);
    return status;
}

cpxStatus cpxReadSave(cpxWorld *world, cpxSlice save, cpxLoadMode mode, const char *caller) {
    return readSave(world, save, save, mode, caller);
}

cpxStatus cpxReadEditedSave(cpxWorld *world, cpxSlice save, cpxSlice unedited, const char *caller) {
    return readSave(world, save, unedited, CPX_LOAD_STRICT, caller);
}

void cpxBufferFree(cpxBuffer *buffer) {
    if (!buffer) return;
    cpxFree(buffer->data);
    *buffer = (cpxBuffer){NULL, 0};
}

static bool isBusy(const cpxWorld *world, const char *caller) {
    return cpxRefuseClosedWorld(world, caller) || cpxRefuseInCallback(world, caller);
}

/// A save that the game has asked for, and will want to load in another run.
static cpxStatus saveForGame(cpxWorld *world, cpxBytes *bytes, const char *caller) {
    const cpxStatus status = cpxWriteSave(world, bytes, caller);
    if (status == CPX_OK && world->timeline) cpxTimelineMark(world, cpxFileKey(cpxSliceOf(bytes)));
    if (status == CPX_OK && cpxPlayHasChangedFuncs(world))
        cpxWorldWarn(world,
                     "%s: play has changed a collision handler or a step function, which no save "
                     "holds; set it again after a load, or set it up once and have it read the "
                     "game's state",
                     caller);
    return status;
}

cpxStatus cpxWorldSave(cpxWorld *world, cpxBuffer *save) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(save)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    cpxBytes bytes = {0};
    const cpxStatus status = saveForGame(world, &bytes, __func__);
    if (status == CPX_OK) {
        *save = (cpxBuffer){bytes.items, bytes.count};
    } else {
        cpxFree(bytes.items);
    }
    return status;
}

cpxStatus cpxWorldSaveFile(cpxWorld *world, const char *path) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(path)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    cpxBytes bytes = {0};
    cpxStatus status = saveForGame(world, &bytes, __func__);
    if (status == CPX_OK) status = cpxReplaceFile(path, cpxSliceOf(&bytes), NULL, __func__);
    cpxFree(bytes.items);
    return status;
}

cpxStatus cpxWorldLoad(cpxWorld *world, const void *save, size_t size) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(save)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    return cpxReadSave(world, (cpxSlice){save, size}, CPX_LOAD_STRICT, __func__);
}

cpxStatus cpxWorldLoadFile(cpxWorld *world, const char *path) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(path)) return CPX_ERROR_ARGUMENT;
    if (isBusy(world, __func__)) return CPX_ERROR_STATE;
    cpxBytes bytes = {0};
    cpxStatus status = cpxReadFile(path, &bytes, __func__);
    if (status == CPX_OK)
        status = cpxReadSave(world, cpxSliceOf(&bytes), CPX_LOAD_STRICT, __func__);
    cpxFree(bytes.items);
    return status;
}

static bool failAtFirst(const char *difference, void *status) {
    *(cpxStatus *)status = cpxFail(CPX_ERROR_STATE, "cpxSaveCompare", "%s", difference);
    return false;
}

cpxStatus cpxSaveCompare(const void *a, size_t aSize, const void *b, size_t bSize) {
    if (CPX_REFUSE_NULL(a) || CPX_REFUSE_NULL(b)) return CPX_ERROR_ARGUMENT;
    cpxStatus verdict = CPX_OK;
    const cpxStatus status = cpxEachDifference((cpxSlice){a, aSize}, (cpxSlice){b, bSize},
                                               failAtFirst, &verdict, __func__);
    return status == CPX_OK ? verdict : status;
}
