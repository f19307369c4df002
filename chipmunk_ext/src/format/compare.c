// Finding the differences between two saves, and putting each into words.
#include "table.h"

#include "../base/digest.h"
#include "../base/sort.h"
#include "../base/text.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct Comparison {
    cpxDifferenceFunc func;
    void *context;
    bool isOver, isOutOfMemory;
    cpxSaveIndex indexes[2];
    cpxTable tables[2];
    size_t partners[CPX_MOST_COLUMNS]; ///< The second table's column for each of the first's.
    /// For each row of a first table that goes by name, how many earlier rows have its name.
    CPX_ARRAY(uint32_t) repeats;
} Comparison;

static void report(Comparison *comparison, const char *format, ...) CPX_PRINTF(2);

static void report(Comparison *comparison, const char *format, ...) {
    cpxMessage message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    cpxMakePrintable(message.text);
    comparison->isOver = !comparison->func(message.text, comparison->context);
}

static bool areEqual(cpxCellType type, const cpxCell *a, const cpxCell *b) {
    if (type == CPX_CELL_UNSIGNED || type == CPX_CELL_SIGNED) return a->number == b->number;
    if (type == CPX_CELL_REFERENCE) return !CPX_DIFFER(a->reference, b->reference);
    return cpxSlicesAreEqual(a->data, b->data);
}

/// Narrows two long cells to where they part, which a phrase of the whole might not reach. Returns
/// the index of that item.
static size_t skipCommonStart(cpxCellType type, cpxCell cells[2]) {
    const size_t each = type == CPX_CELL_BYTES ? 1 : sizeof(double);
    if (type != CPX_CELL_BYTES && type != CPX_CELL_FLOAT_LIST) return 0;
    size_t at = 0;
    while (at < cells[0].data.size && at < cells[1].data.size &&
           cells[0].data.bytes[at] == cells[1].data.bytes[at])
        at++;
    for (int i = 0; i < 2 && at >= each; i++) {
        cells[i].data.bytes += at - at % each;
        cells[i].number -= at / each;
    }
    return at / each;
}

static void reportCells(Comparison *comparison, size_t column) {
    const cpxTable *tables = comparison->tables;
    const size_t partner = comparison->partners[column];
    const cpxHeading *first = &tables[0].headings[column], *second = &tables[1].headings[partner];
    cpxCell cells[2] = {tables[0].cells[column], tables[1].cells[partner]};
    const size_t skipped = first->type == second->type ? skipCommonStart(first->type, cells) : 0;
    char from[40] = "";
    if (skipped) (void)snprintf(from, sizeof from, ", from index %.0f on,", (double)skipped);
    char which[40] = "";
    const uint32_t earlier =
        comparison->repeats.count ? comparison->repeats.items[tables[0].rowsRead - 1] : 0;
    if (earlier) (void)snprintf(which, sizeof which, " (number %.0f of that name)", earlier + 1.0);
    report(comparison, "%s%s: %s%s is %s in the first save and %s in the second",
           cpxPhraseRow(&tables[0]).text, which, cpxPhraseName(first->name).text, from,
           cpxPhraseCell(first, &cells[0]).text, cpxPhraseCell(second, &cells[1]).text);
}

static bool differIn(const Comparison *comparison, size_t column) {
    const cpxTable *first = &comparison->tables[0], *second = &comparison->tables[1];
    const size_t partner = comparison->partners[column];
    const cpxCellType type = first->headings[column].type;
    // Who frees an object is no part of the world's state.
    if (cpxSlicesAreEqual(first->headings[column].name, cpxSliceOfText("gameOwned"))) return false;
    return partner != second->columnCount &&
           (type != second->headings[partner].type ||
            !areEqual(type, &first->cells[column], &second->cells[partner]));
}

/// False, with nothing reported, if the rows are of different objects.
static bool compareRows(Comparison *comparison) {
    const cpxTable *first = &comparison->tables[0];
    for (size_t i = 0; i < first->columnCount && !comparison->isOver; i++) {
        if (!differIn(comparison, i)) continue;
        if (i < first->keyCount) return false;
        reportCells(comparison, i);
    }
    return true;
}

static void reportLoneRow(Comparison *comparison, int side) {
    report(comparison, "%s is only in the %s save", cpxPhraseRow(&comparison->tables[side]).text,
           side ? "second" : "first");
}

/// Rows of the second table that wait for partners. A table is read only from the top, so these
/// are copies.
typedef struct Waiting {
    CPX_ARRAY(cpxCell) cells;
    cpxKeyedArray byObject; ///< A row's number, and for the first of a key how many are paired.
} Waiting;

static uint64_t hashOfObject(const cpxTable *table) {
    uint64_t hash = cpxChecksum(cpxSliceOfText(cpxPhraseRow(table).text));
    // Two names may be printed alike.
    for (size_t i = 0; i < table->keyCount; i++) {
        if (table->headings[i].type == CPX_CELL_TEXT)
            hash = cpxMix(hash, cpxChecksum(table->cells[i].data));
    }
    return hash;
}

/// From the row last read on. False if memory ran out.
static bool gather(Waiting *waiting, cpxTable *table) {
    do {
        const cpxKeyed keyed = {hashOfObject(table),
                                {.index = {(uint32_t)waiting->byObject.count, 0}}};
        if (!cpxKeyedPush(&waiting->byObject, keyed) ||
            !CPX_RESERVE(waiting->cells, waiting->cells.count + table->columnCount))
            return false;
        for (size_t i = 0; i < table->columnCount; i++) CPX_APPEND(waiting->cells, table->cells[i]);
    } while (cpxNextCells(table));
    cpxSort(waiting->byObject.items, waiting->byObject.count);
    return true;
}

/// Puts the next unpaired row with that key into `table`. False if there is none.
static bool takeWaiting(Waiting *waiting, uint64_t key, cpxTable *table) {
    cpxKeyed *sorted = waiting->byObject.items;
    const size_t count = waiting->byObject.count;
    size_t first = 0;
    for (size_t high = count; first < high;) {
        const size_t middle = first + (high - first) / 2;
        if (sorted[middle].key < key) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    if (first == count || sorted[first].key != key) return false;
    const size_t next = first + sorted[first].as.index[1];
    if (next == count || sorted[next].key != key) return false;
    sorted[first].as.index[1]++;
    memcpy(table->cells, &waiting->cells.items[sorted[next].as.index[0] * table->columnCount],
           table->columnCount * sizeof *table->cells);
    return true;
}

/// The rows last read are of different objects, so from there on they are paired by object.
static void compareOutOfStep(Comparison *comparison) {
    cpxTable *first = &comparison->tables[0], *second = &comparison->tables[1];
    report(comparison, "where the first save has %s, the second has %s", cpxPhraseRow(first).text,
           cpxPhraseRow(second).text);
    Waiting waiting = {0};
    if (!comparison->isOver && !gather(&waiting, second))
        comparison->isOver = comparison->isOutOfMemory = true;
    for (bool hasRow = true; hasRow && !comparison->isOver; hasRow = cpxNextCells(first)) {
        if (!takeWaiting(&waiting, hashOfObject(first), second) || !compareRows(comparison))
            reportLoneRow(comparison, 0);
    }
    for (size_t i = 0; i < waiting.byObject.count && !comparison->isOver; i++) {
        if (takeWaiting(&waiting, waiting.byObject.items[i].key, second))
            reportLoneRow(comparison, 1);
    }
    cpxFree(waiting.cells.items);
    cpxFree(waiting.byObject.items);
}

static cpxTable *openTable(Comparison *comparison, int side, cpxSlice name) {
    const cpxSaveIndex *index = &comparison->indexes[side];
    cpxOpenTable(&comparison->tables[side], index, cpxFindTable(index, name));
    return &comparison->tables[side];
}

/// Reads the table through. False if memory ran out.
static bool countRepeats(Comparison *comparison, cpxTable *table) {
    comparison->repeats.count = 0;
    if (table->keyCount != 1 || table->headings[0].type != CPX_CELL_TEXT) return true;
    cpxKeyedArray rows = {0};
    bool hasRoom = true;
    while (hasRoom && cpxNextCells(table)) {
        const cpxKeyed row = {cpxChecksum(table->cells[0].data), {.index = {(uint32_t)rows.count}}};
        hasRoom = cpxKeyedPush(&rows, row) && CPX_PUSH(comparison->repeats, 0);
    }
    cpxSort(rows.items, rows.count);
    uint32_t *repeats = comparison->repeats.items;
    for (size_t i = 1; hasRoom && i < rows.count; i++) {
        const cpxKeyed row = rows.items[i], before = rows.items[i - 1];
        if (row.key == before.key) repeats[row.as.index[0]] = repeats[before.as.index[0]] + 1;
    }
    cpxFree(rows.items);
    return hasRoom;
}

static void compareTables(Comparison *comparison, cpxSlice name) {
    cpxTable *tables = comparison->tables;
    if (!comparison->isOver && !countRepeats(comparison, openTable(comparison, 0, name)))
        comparison->isOver = comparison->isOutOfMemory = true;
    for (int side = 0; side < 2; side++) openTable(comparison, side, name);
    for (size_t i = 0; i < tables[0].columnCount; i++)
        comparison->partners[i] = cpxFindColumn(&tables[1], tables[0].headings[i].name);
    while (!comparison->isOver) {
        const bool hasFirst = cpxNextCells(&tables[0]), hasSecond = cpxNextCells(&tables[1]);
        if (!hasFirst && !hasSecond) return;
        if (hasFirst != hasSecond) {
            reportLoneRow(comparison, hasSecond);
        } else if (!compareRows(comparison)) {
            compareOutOfStep(comparison);
            return;
        }
    }
}

static cpxStatus indexAndCheck(cpxSaveIndex *index, cpxSlice save, cpxTable *table,
                               const char *caller) {
    cpxStatus status = cpxIndexSave(index, save, caller);
    for (size_t i = 0; status == CPX_OK && i < index->tableCount; i++) {
        cpxOpenTable(table, index, i);
        while (cpxNextCells(table)) continue;
        status = cpxCheckTable(table, caller);
    }
    return status;
}

static void compareSaves(Comparison *comparison) {
    const cpxSaveIndex *first = &comparison->indexes[0], *second = &comparison->indexes[1];
    for (size_t i = 0; i < first->tableCount; i++) compareTables(comparison, first->names[i]);
    for (size_t i = 0; i < second->tableCount; i++) {
        if (cpxFindTable(first, second->names[i]) == first->tableCount)
            compareTables(comparison, second->names[i]);
    }
}

cpxStatus cpxEachDifference(cpxSlice first, cpxSlice second, cpxDifferenceFunc func, void *context,
                            const char *caller) {
    Comparison *comparison = cpxAllocate(1, sizeof *comparison);
    if (!comparison) return cpxFailMemory(caller);
    comparison->func = func;
    comparison->context = context;
    cpxStatus status = indexAndCheck(&comparison->indexes[0], first, comparison->tables, caller);
    if (status == CPX_OK)
        status = indexAndCheck(&comparison->indexes[1], second, comparison->tables, caller);
    if (status == CPX_OK) compareSaves(comparison);
    if (comparison->isOutOfMemory) status = cpxFailMemory(caller);
    cpxFree(comparison->repeats.items);
    cpxFree(comparison);
    return status;
}
