// From a table to structs. Columns are matched by name, so the save may have others, or lack some.
#include "rows.h"

#include <float.h>

static bool isWellFormed(cpxReader *reader) {
    if (reader->rows.status == CPX_OK)
        reader->rows.status = cpxCheckTable(&reader->table, reader->rows.caller);
    return reader->rows.status == CPX_OK;
}

void cpxBeginReading(cpxReader *reader, const cpxSchema *schema) {
    cpxTable *table = &reader->table;
    if (reader->rows.status != CPX_OK) return;
    reader->rows.schema = schema;
    cpxOpenTable(table, &reader->index, cpxFindTable(&reader->index, cpxSliceOfText(schema->name)));
    for (size_t i = 0; isWellFormed(reader) && i < schema->columnCount; i++) {
        const cpxColumn *column = &schema->columns[i];
        reader->sources[i] = cpxFindColumn(table, cpxSliceOfText(column->name));
        if (reader->sources[i] == table->columnCount) continue;
        const cpxHeading *heading = &table->headings[reader->sources[i]];
        if (heading->type != column->type ||
            (column->type == CPX_CELL_FLOATS && heading->width != column->size / column->floatSize))
            cpxRefuseRow(&reader->rows, NULL, "a %s's %s is of the wrong type", schema->name,
                         column->name);
    }
}

static void setUnsigned(uint8_t *at, size_t size, uint64_t number) {
    const uint32_t narrow = (uint32_t)number;
    if (size == sizeof number) memcpy(at, &number, sizeof number);
    if (size == sizeof narrow) memcpy(at, &narrow, sizeof narrow);
    if (size < sizeof narrow) *at = (uint8_t)number;
}

static void getFloats(cpxRows *rows, const void *row, const cpxColumn *column, const cpxCell *cell,
                      uint8_t *out) {
    for (size_t i = 0; i < cell->number; i++, out += column->floatSize) {
        const double value = cpxCellFloat(cell, i);
        cpxCheckValue(rows, row, column, value);
        if (column->floatSize == sizeof value) {
            memcpy(out, &value, sizeof value);
        } else {
            const float narrow = (float)(fabs(value) > FLT_MAX ? value * INFINITY : value);
            memcpy(out, &narrow, sizeof narrow);
        }
    }
}

static void refuseAsNewer(cpxRows *rows, const void *row, const cpxColumn *column,
                          const char *what) {
    cpxRowsFail(rows, CPX_ERROR_FORMAT, row,
                "its %s (%s) is unknown, and may be newer than this library; update chipmunk_ext",
                column->name, what);
}

static uint64_t getChoice(cpxRows *rows, const void *row, const cpxColumn *column, cpxSlice word) {
    for (size_t i = 0; column->words[i]; i++) {
        if (cpxSlicesAreEqual(word, cpxSliceOfText(column->words[i]))) return i;
    }
    refuseAsNewer(rows, row, column, cpxPhraseName(word).text);
    return 0;
}

static void getList(cpxReader *reader, uint8_t *row, const cpxColumn *column, const cpxCell *cell) {
    const size_t count = (size_t)cell->number;
    if (!count) return;
    if (column->type == CPX_CELL_FLOAT_LIST) {
        cpFloat *floats = reader->floats.items + reader->floats.count;
        reader->floats.count += count;
        getFloats(&reader->rows, row, column, cell, (uint8_t *)floats);
        memcpy(row + column->offset, &(cpxFloats){floats, count}, sizeof(cpxFloats));
        return;
    }
    const cpxNumbers list = {reader->numbers.items + reader->numbers.count, count};
    cpxCursor in = {cell->data, false};
    for (size_t i = 0; i < count; i++) CPX_APPEND(reader->numbers, cpxTakeVarint(&in));
    memcpy(row + column->offset, &list, sizeof list);
}

static void getCell(cpxReader *reader, uint8_t *row, const cpxColumn *column, const cpxCell *cell) {
    uint8_t *at = row + column->offset;
    switch (column->type) {
    case CPX_CELL_UNSIGNED:
    case CPX_CELL_SIGNED:
        setUnsigned(at, column->size, cell->number);
        cpxCheckValue(&reader->rows, row, column,
                      column->type == CPX_CELL_SIGNED ? (double)(int64_t)cell->number
                                                      : (double)cell->number);
        break;
    case CPX_CELL_CHOICE:
        setUnsigned(at, column->size, getChoice(&reader->rows, row, column, cell->data));
        break;
    case CPX_CELL_FLOATS:
        getFloats(&reader->rows, row, column, cell, at);
        break;
    case CPX_CELL_REFERENCE:
        memcpy(at, &cell->reference, sizeof cell->reference);
        if (cell->reference.kind >= CPX_REFERENCE_KINDS)
            refuseAsNewer(&reader->rows, row, column, "a kind of reference");
        break;
    case CPX_CELL_TEXT:
    case CPX_CELL_BYTES:
        memcpy(at, &cell->data, sizeof cell->data);
        break;
    default:
        getList(reader, row, column, cell);
    }
}

static bool makeRoomForLists(cpxReader *reader) {
    const cpxTable *table = &reader->table;
    size_t floats = 0, numbers = 0;
    for (size_t i = 0; i < table->columnCount; i++) {
        const size_t count = (size_t)table->cells[i].number;
        floats += table->headings[i].type == CPX_CELL_FLOAT_LIST ? count : 0;
        numbers += table->headings[i].type == CPX_CELL_UNSIGNED_LIST ? count : 0;
    }
    reader->floats.count = reader->numbers.count = 0;
    return (CPX_RESERVE(reader->floats, floats) && CPX_RESERVE(reader->numbers, numbers)) ||
           cpxRowsOutOfMemory(&reader->rows);
}

bool cpxTakeRow(cpxReader *reader, void *row) {
    cpxTable *table = &reader->table;
    if (reader->rows.status != CPX_OK) return false;
    const bool hasRow = cpxNextCells(table);
    if (!isWellFormed(reader) || !hasRow || !makeRoomForLists(reader)) return false;
    const cpxSchema *schema = reader->rows.schema;
    memset(row, 0, schema->rowSize);
    for (size_t i = 0; i < schema->columnCount; i++) {
        const cpxColumn *column = &schema->columns[i];
        if (reader->sources[i] < table->columnCount) {
            getCell(reader, row, column, &table->cells[reader->sources[i]]);
        } else if (column->least > 0) {
            cpxRefuseRow(&reader->rows, row, "it has no %s", column->name);
        }
    }
    return reader->rows.status == CPX_OK;
}

bool cpxTakeOnlyRow(cpxReader *reader, const cpxSchema *schema, void *row) {
    cpxBeginReading(reader, schema);
    if (reader->rows.status == CPX_OK && reader->table.rowCount != 1)
        cpxRefuseRow(&reader->rows, NULL, "the \"%s\" table has %.0f rows, not 1", schema->name,
                     (double)reader->table.rowCount);
    return cpxTakeRow(reader, row) && !cpxNextCells(&reader->table) && isWellFormed(reader);
}

void cpxReaderFree(cpxReader *reader) {
    cpxFree(reader->floats.items);
    cpxFree(reader->numbers.items);
}
