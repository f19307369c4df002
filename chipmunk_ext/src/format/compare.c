#include "compare.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct Comparison {
    cpxDifferenceFunc func;
    void *context;
    bool isOver;
    cpxSaveIndex indexes[2];
    cpxTable tables[2];
    size_t partners[CPX_MOST_COLUMNS]; ///< The second table's column for each of the first's.
} Comparison;

static void report(Comparison *comparison, const char *format, ...) CPX_PRINTF(2);

static void report(Comparison *comparison, const char *format, ...) {
    cpxMessage message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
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
    report(comparison, "%s: %s%s is %s in the first save and %s in the second",
           cpxPhraseRow(&tables[0]).text, cpxPhraseName(first->name).text, from,
           cpxPhraseCell(first, &cells[0]).text, cpxPhraseCell(second, &cells[1]).text);
}

/// False if the rows are of different objects.
static bool compareRows(Comparison *comparison) {
    const cpxTable *first = &comparison->tables[0], *second = &comparison->tables[1];
    for (size_t i = 0; i < first->columnCount && !comparison->isOver; i++) {
        const size_t partner = comparison->partners[i];
        const cpxCellType type = first->headings[i].type;
        if (partner == second->columnCount ||
            (type == second->headings[partner].type &&
             areEqual(type, &first->cells[i], &second->cells[partner])))
            continue;
        if (i < first->keyCount) {
            report(comparison, "where the first save has %s, the second has %s",
                   cpxPhraseRow(first).text, cpxPhraseRow(second).text);
            return false;
        }
        reportCells(comparison, i);
    }
    return true;
}

static void compareTables(Comparison *comparison, cpxSlice name) {
    cpxTable *tables = comparison->tables;
    for (int i = 0; i < 2; i++)
        cpxOpenTable(&tables[i], &comparison->indexes[i],
                     cpxFindTable(&comparison->indexes[i], name));
    for (size_t i = 0; i < tables[0].columnCount; i++)
        comparison->partners[i] = cpxFindColumn(&tables[1], tables[0].headings[i].name);
    while (!comparison->isOver) {
        const bool hasFirst = cpxNextCells(&tables[0]), hasSecond = cpxNextCells(&tables[1]);
        if (!hasFirst && !hasSecond) return;
        if (hasFirst != hasSecond) {
            report(comparison, "%s is only in the %s save", cpxPhraseRow(&tables[hasSecond]).text,
                   hasFirst ? "first" : "second");
        } else if (!compareRows(comparison)) {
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
    cpxFree(comparison);
    return status;
}
