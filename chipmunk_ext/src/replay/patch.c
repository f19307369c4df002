// Taking the motion out of a save and putting it back, cell by cell. A skeleton is each table's
// name and then its contents, both as strings.
#include "patch.h"

#include "../format/delta.h"

static const char editCaller[] = "a replay's edit";

/// The columns that are motion, up to a NULL. All are floats, and a body's idle time comes first.
static const char *const bodyMotion[] = {"idleTime",
                                         "position",
                                         "center",
                                         "angle",
                                         "rotation",
                                         "velocity",
                                         "angularVelocity",
                                         "force",
                                         "torque",
                                         "biasVelocity",
                                         "biasAngularVelocity",
                                         NULL};
static const char *const jointMotion[] = {"impulse", "angle", NULL};

enum { MOST_MOTION = sizeof bodyMotion / sizeof *bodyMotion };

/// It is too large for some stacks.
typedef struct Work {
    const cpxDisturbed *disturbed;
    cpxSaveIndex index, motionIndex; ///< What is being copied, and where its motion comes from.
    cpxTable table, motionTable;
    cpxBytes rows; ///< The table that is being written.
    size_t countAt;
    uint32_t rowCount;
    cpxCell row[CPX_MOST_COLUMNS], above[CPX_MOST_COLUMNS], blank[CPX_MOST_COLUMNS];
    cpxMap byId;
    CPX_ARRAY(cpxSlice) motion;
    bool isOutOfMemory;
} Work;

static cpxStatus finish(Work *work, cpxStatus status) {
    if (work->isOutOfMemory) status = CPX_ERROR_MEMORY;
    cpxFree(work->rows.items);
    cpxFree(work->motion.items);
    cpxMapFree(&work->byId);
    cpxFree(work);
    return status;
}

static uint8_t *room(Work *work, cpxBytes *out, size_t size) {
    uint8_t *at = cpxBytesRoom(out, size);
    work->isOutOfMemory |= !at;
    return at;
}

static void append(Work *work, cpxBytes *out, cpxSlice bytes) {
    uint8_t *at = bytes.size ? room(work, out, bytes.size) : NULL;
    if (at) cpxBytesKeep(out, (uint8_t *)memcpy(at, bytes.bytes, bytes.size) + bytes.size);
}

static void appendString(Work *work, cpxBytes *out, cpxSlice bytes) {
    uint8_t *at = room(work, out, CPX_VARINT_BYTES + bytes.size);
    if (at) cpxBytesKeep(out, cpxPutSlice(at, bytes));
}

static bool isNamed(cpxSlice name, const char *text) {
    return cpxSlicesAreEqual(name, cpxSliceOfText(text));
}

static void openNamed(cpxTable *table, const cpxSaveIndex *index, cpxSlice name) {
    cpxOpenTable(table, index, cpxFindTable(index, name));
}

static cpxDisturbance disturbanceOf(const Work *work, uint64_t id) {
    return (cpxDisturbance)cpxMapGetNumber(&work->disturbed->byId, id);
}

// Writing a table again, with the headings that it had.

/// False if it is malformed, or has too few keys.
static bool beginTable(Work *work, size_t number, size_t keys) {
    cpxTable *table = &work->table;
    cpxOpenTable(table, &work->index, number);
    if (table->in.hasFailed || table->keyCount < keys) return false;
    const cpxSlice contents = work->index.contents[number];
    work->rows.count = work->rowCount = 0;
    append(work, &work->rows, (cpxSlice){contents.bytes, contents.size - table->in.rest.size});
    work->countAt = work->rows.count - sizeof(uint32_t);
    memcpy(work->blank, table->cells, table->columnCount * sizeof(cpxCell));
    memcpy(work->above, table->cells, table->columnCount * sizeof(cpxCell));
    return !work->isOutOfMemory;
}

static bool mayLeaveOut(cpxCellType type, const cpxCell *cell, const cpxCell *above) {
    if (type >= CPX_CELL_TEXT) return cell->number == 0;
    if (type == CPX_CELL_FLOATS) return cpxSlicesAreEqual(cell->data, above->data);
    return cell->number == above->number && cell->reference.kind == above->reference.kind &&
           cell->reference.number == above->reference.number &&
           cell->reference.offset == above->reference.offset;
}

static uint8_t *putCell(uint8_t *out, cpxCellType type, const cpxCell *cell) {
    const cpxReference *reference = &cell->reference;
    if (type == CPX_CELL_UNSIGNED || type == CPX_CELL_CHOICE)
        return cpxPutVarint(out, cell->number);
    if (type == CPX_CELL_SIGNED)
        return cpxPutVarint(out, (cell->number << 1) ^ (0 - (cell->number >> 63)));
    if (type == CPX_CELL_REFERENCE) {
        out = cpxPutVarint(cpxPutVarint(out, reference->kind), reference->number);
        return reference->kind == CPX_REFERENCE_MEMORY ? cpxPutVarint(out, reference->offset) : out;
    }
    if (type != CPX_CELL_FLOATS) out = cpxPutVarint(out, cell->number);
    return (uint8_t *)memcpy(out, cell->data.bytes, cell->data.size) + cell->data.size;
}

static void putRow(Work *work, const cpxCell *cells) {
    const cpxTable *table = &work->table;
    const size_t maskSize = (table->columnCount + 7) / 8;
    size_t most = maskSize;
    for (size_t i = 0; i < table->columnCount; i++)
        most += (size_t)3 * CPX_VARINT_BYTES + cells[i].data.size;
    uint8_t *mask = room(work, &work->rows, most);
    if (!mask) return;
    uint8_t *out = (uint8_t *)memset(mask, 0, maskSize) + maskSize;
    for (size_t i = 0; i < table->columnCount; i++) {
        if (mayLeaveOut(table->headings[i].type, &cells[i], &work->above[i])) continue;
        mask[i / 8] |= (uint8_t)(1U << i % 8);
        out = putCell(out, table->headings[i].type, &cells[i]);
        work->above[i] = cells[i];
    }
    cpxBytesKeep(&work->rows, out);
    work->rowCount++;
}

/// Gives its contents. False if the table that was read is malformed.
static bool endTable(Work *work, cpxSlice *contents) {
    cpxPutU32(work->rows.items + work->countAt, work->rowCount);
    *contents = cpxSliceOf(&work->rows);
    return !work->table.in.hasFailed;
}

// Bodies and joints, whose first column is an id.

static const char *const *motionColumnsOf(cpxSlice name) {
    return isNamed(name, "body") ? bodyMotion : isNamed(name, "constraint") ? jointMotion : NULL;
}

/// Returns how many there are, or 0 if one is missing or is not of floats.
static size_t findMotion(const cpxTable *table, const char *const *names, size_t *columns) {
    size_t count = 0;
    for (; names[count]; count++) {
        columns[count] = cpxFindColumn(table, cpxSliceOfText(names[count]));
        if (columns[count] == table->columnCount ||
            table->headings[columns[count]].type != CPX_CELL_FLOATS)
            return 0;
    }
    return count;
}

/// Motion that is taken out becomes that of the row above, which takes no room.
static bool stripObjects(Work *work, size_t number, cpxSlice *contents) {
    cpxTable *table = &work->table;
    size_t columns[MOST_MOTION];
    if (!beginTable(work, number, 1)) return false;
    const size_t count = findMotion(table, motionColumnsOf(table->name), columns);
    while (cpxNextCells(table)) {
        memcpy(work->row, table->cells, table->columnCount * sizeof(cpxCell));
        const bool isKept = disturbanceOf(work, table->cells[0].number) == CPX_DISTURBED;
        for (size_t i = 0; i < count && !isKept; i++)
            work->row[columns[i]] = work->above[columns[i]];
        putRow(work, work->row);
    }
    return endTable(work, contents);
}

/// Notes for each id in the other save's table 1 + its row, and fills `motion` row by row.
static size_t readMotion(Work *work, cpxSlice name) {
    cpxTable *table = &work->motionTable;
    openNamed(table, &work->motionIndex, name);
    size_t columns[MOST_MOTION];
    const char *const *names = motionColumnsOf(name);
    const size_t count = names ? findMotion(table, names, columns) : 0;
    cpxMapClear(&work->byId);
    work->motion.count = 0;
    work->isOutOfMemory |= !cpxMapReserve(&work->byId, table->rowCount) ||
                           !CPX_RESERVE(work->motion, count * table->rowCount);
    while (!work->isOutOfMemory && cpxNextCells(table)) {
        cpxMapPutNumber(&work->byId, table->cells[0].number, table->rowsRead);
        for (size_t i = 0; i < count; i++) CPX_APPEND(work->motion, table->cells[columns[i]].data);
    }
    return count;
}

static bool fillObjects(Work *work, size_t number, cpxSlice *contents) {
    cpxTable *table = &work->table;
    size_t columns[MOST_MOTION];
    const size_t stride = readMotion(work, work->index.names[number]);
    if (!beginTable(work, number, 1)) return false;
    const size_t count = stride ? findMotion(table, motionColumnsOf(table->name), columns) : 0;
    while (cpxNextCells(table)) {
        memcpy(work->row, table->cells, table->columnCount * sizeof(cpxCell));
        const cpxDisturbance disturbance = disturbanceOf(work, table->cells[0].number);
        const size_t source = cpxMapGetNumber(&work->byId, table->cells[0].number);
        for (size_t i = 0; i < count && source && disturbance != CPX_DISTURBED; i++) {
            const cpxSlice motion = work->motion.items[(source - 1) * stride + i];
            if (motion.size != work->row[columns[i]].data.size) return false;
            const bool isReset = i == 0 && disturbance == CPX_IDLE_TIME_RESET;
            work->row[columns[i]].data = isReset ? work->blank[columns[i]].data : motion;
        }
        putRow(work, work->row);
    }
    return endTable(work, contents);
}

// Contacts, whose first two columns are their shapes' ids.

static bool isContactDisturbed(const Work *work, const cpxCell *cells) {
    return disturbanceOf(work, cells[0].number) || disturbanceOf(work, cells[1].number);
}

/// A reference to an object or to memory goes by numbers that any edit may shift.
static bool disturbContactsThatRefer(Work *work, cpxDisturbed *disturbed) {
    cpxTable *table = &work->table;
    openNamed(table, &work->index, cpxSliceOfText("contact"));
    while (cpxNextCells(table)) {
        bool refers = false;
        for (size_t i = 0; i < table->columnCount; i++)
            refers |= table->cells[i].reference.kind == CPX_REFERENCE_OBJECT ||
                      table->cells[i].reference.kind == CPX_REFERENCE_MEMORY;
        if (refers && !cpxDisturbedAdd(disturbed, table->cells[0].number, CPX_DISTURBED))
            return false;
    }
    return true;
}

static bool stripContacts(Work *work, size_t number, cpxSlice *contents) {
    if (!beginTable(work, number, 2)) return false;
    while (cpxNextCells(&work->table)) {
        if (isContactDisturbed(work, work->table.cells)) putRow(work, work->table.cells);
    }
    return endTable(work, contents);
}

/// Fills `byId` with the shapes that are in the space after the edits.
static void listShapes(Work *work) {
    cpxTable *table = &work->table;
    openNamed(table, &work->index, cpxSliceOfText("shape"));
    cpxMapClear(&work->byId);
    work->isOutOfMemory |= !cpxMapReserve(&work->byId, table->rowCount);
    while (!work->isOutOfMemory && cpxNextCells(table)) {
        if (!cpxMapGet(&work->byId, table->cells[0].number))
            cpxMapPutNumber(&work->byId, table->cells[0].number, 1);
    }
}

/// Moves on to the other save's next contact that the edits left alone. False if there is none.
static bool nextOldContact(Work *work) {
    const cpxCell *cells = work->motionTable.cells;
    while (cpxNextCells(&work->motionTable)) {
        if (!isContactDisturbed(work, cells) && cpxMapGet(&work->byId, cells[0].number) &&
            cpxMapGet(&work->byId, cells[1].number))
            return true;
    }
    return false;
}

/// Contacts are in order of the lower id, and then of the higher.
static bool comesFirst(const cpxCell *a, const cpxCell *b) {
    const bool swapsA = a[0].number > a[1].number, swapsB = b[0].number > b[1].number;
    return a[swapsA].number != b[swapsB].number ? a[swapsA].number < b[swapsB].number
                                                : a[!swapsA].number < b[!swapsB].number;
}

static bool fillContacts(Work *work, size_t number, cpxSlice *contents) {
    cpxTable *table = &work->table, *old = &work->motionTable;
    listShapes(work);
    if (!beginTable(work, number, 2)) return false;
    openNamed(old, &work->motionIndex, table->name);

    // The file may be from a release with other columns.
    const cpxCell *sources[CPX_MOST_COLUMNS];
    const size_t count = table->columnCount;
    for (size_t i = 0; i < count; i++) {
        const cpxHeading *heading = &table->headings[i];
        const size_t found = cpxFindColumn(old, heading->name);
        const bool isAlike = found < old->columnCount &&
                             old->headings[found].type == heading->type &&
                             old->headings[found].width == heading->width;
        sources[i] = isAlike ? &old->cells[found] : &work->blank[i];
    }
    for (bool hasNew = cpxNextCells(table), hasOld = nextOldContact(work); hasNew || hasOld;) {
        if (hasNew && (!hasOld || comesFirst(table->cells, old->cells))) {
            putRow(work, table->cells);
            hasNew = cpxNextCells(table);
        } else {
            for (size_t i = 0; i < count; i++) work->row[i] = *sources[i];
            putRow(work, work->row);
            hasOld = nextOldContact(work);
        }
    }
    return endTable(work, contents);
}

// Whole saves.

static cpxStatus strip(Work *work, cpxBytes *skeleton) {
    skeleton->count = 0;
    for (size_t i = 0; i < work->index.tableCount; i++) {
        const cpxSlice name = work->index.names[i];
        cpxSlice contents = work->index.contents[i];
        if ((motionColumnsOf(name) && !stripObjects(work, i, &contents)) ||
            (isNamed(name, "contact") && !stripContacts(work, i, &contents)))
            return CPX_ERROR_FORMAT;
        appendString(work, skeleton, name);
        appendString(work, skeleton, contents);
    }
    return CPX_OK;
}

static cpxStatus fill(Work *work, cpxBytes *save) {
    save->count = 0;
    if (!cpxAppendHeader(save, CPX_FILE_SAVE)) return CPX_ERROR_MEMORY;
    for (size_t i = 0; i < work->index.tableCount; i++) {
        const cpxSlice name = work->index.names[i];
        cpxSlice contents = work->index.contents[i];
        if ((motionColumnsOf(name) && !fillObjects(work, i, &contents)) ||
            (isNamed(name, "contact") && !fillContacts(work, i, &contents)))
            return CPX_ERROR_FORMAT;
        const size_t start = save->count;
        if (!cpxBeginSection(save, "TABL")) return CPX_ERROR_MEMORY;
        appendString(work, save, name);
        append(work, save, contents);
        if (!cpxEndSection(save, start)) return CPX_ERROR_MEMORY;
    }
    const size_t start = save->count;
    return cpxBeginSection(save, "DONE") && cpxEndSection(save, start) ? CPX_OK : CPX_ERROR_MEMORY;
}

static bool indexSkeleton(cpxSaveIndex *index, cpxSlice skeleton) {
    cpxCursor in = {skeleton, false};
    for (index->tableCount = 0; in.rest.size && !in.hasFailed; index->tableCount++) {
        const cpxSlice name = cpxTakeSlice(&in);
        if (index->tableCount == CPX_MOST_TABLES || cpxFindTable(index, name) < index->tableCount)
            return false;
        index->names[index->tableCount] = name;
        index->contents[index->tableCount] = cpxTakeSlice(&in);
    }
    return !in.hasFailed;
}

cpxStatus cpxSkeletonOfSave(cpxSlice fileSave, cpxBytes *skeleton) {
    static const cpxDisturbed none;
    Work *work = cpxAllocate(1, sizeof *work);
    if (!work) return CPX_ERROR_MEMORY;
    work->disturbed = &none;
    const cpxStatus status = cpxIndexSave(&work->index, fileSave, editCaller);
    return finish(work, status == CPX_OK ? strip(work, skeleton) : status);
}

static bool putPatchHead(cpxBytes *patch, cpxSlice save, const cpxDisturbed *disturbed) {
    patch->count = 0;
    uint8_t *out = cpxBytesRoom(patch, (disturbed->ids.count + 2) * CPX_VARINT_BYTES);
    if (!out) return false;
    out = cpxPutVarint(cpxPutU64(out, cpxChecksum(save)), disturbed->ids.count);
    for (size_t i = 0; i < disturbed->ids.count; i++) {
        const uint64_t id = disturbed->ids.items[i];
        out = cpxPutVarint(out, id << 1 | (cpxMapGetNumber(&disturbed->byId, id) == CPX_DISTURBED));
    }
    cpxBytesKeep(patch, out);
    return true;
}

/// Leaves `in` at the delta. With `disturbed` NULL it only passes over the list.
static cpxStatus takePatchHead(cpxCursor *in, cpxDisturbed *disturbed) {
    cpxTakeU64(in);
    for (uint64_t count = cpxTakeVarint(in); count > 0 && !in->hasFailed; count--) {
        const uint64_t word = cpxTakeVarint(in);
        if (disturbed &&
            !cpxDisturbedAdd(disturbed, word >> 1, word & 1 ? CPX_DISTURBED : CPX_IDLE_TIME_RESET))
            return CPX_ERROR_MEMORY;
    }
    return in->hasFailed ? CPX_ERROR_FORMAT : CPX_OK;
}

cpxStatus cpxWritePatch(cpxSlice lastSkeleton, cpxSlice save, cpxDisturbed *disturbed,
                        cpxBytes *skeleton, cpxBytes *patch) {
    Work *work = cpxAllocate(1, sizeof *work);
    if (!work) return CPX_ERROR_MEMORY;
    work->disturbed = disturbed;
    cpxStatus status = cpxIndexSave(&work->index, save, editCaller);
    if (status == CPX_OK)
        status =
            disturbContactsThatRefer(work, disturbed) ? strip(work, skeleton) : CPX_ERROR_MEMORY;
    status = finish(work, status);
    if (status != CPX_OK) return status;
    return putPatchHead(patch, save, disturbed) &&
                   cpxWriteDelta(patch, lastSkeleton, cpxSliceOf(skeleton))
               ? CPX_OK
               : CPX_ERROR_MEMORY;
}

bool cpxPatchLeadsTo(cpxSlice patch, cpxSlice save) {
    return patch.size >= sizeof(uint64_t) && cpxU64At(patch.bytes) == cpxChecksum(save);
}

cpxStatus cpxSkeletonOfPatch(cpxSlice lastSkeleton, cpxSlice patch, cpxBytes *skeleton) {
    cpxCursor in = {patch, false};
    const cpxStatus status = takePatchHead(&in, NULL);
    return status == CPX_OK ? cpxApplyDelta(in.rest, lastSkeleton, skeleton) : status;
}

cpxStatus cpxApplyPatch(cpxSlice patch, cpxSlice skeleton, cpxSlice save, cpxBytes *edited) {
    Work *work = cpxAllocate(1, sizeof *work);
    if (!work) return CPX_ERROR_MEMORY;
    cpxDisturbed disturbed = {0};
    work->disturbed = &disturbed;
    cpxStatus status = takePatchHead(&(cpxCursor){patch, false}, &disturbed);
    if (status == CPX_OK) status = cpxIndexSave(&work->motionIndex, save, editCaller);
    if (status == CPX_OK)
        status = indexSkeleton(&work->index, skeleton) ? fill(work, edited) : CPX_ERROR_FORMAT;
    cpxDisturbedFree(&disturbed);
    return finish(work, status);
}
