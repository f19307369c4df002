// Tables to and from structs: how either direction fails, then the writer, then the reader.
#include "rows.h"
#include "../base/assert.h"
#include <float.h>

#include <stdarg.h>
#include <stdio.h>

static cpxPhrase phraseRow(const cpxSchema *schema, const uint8_t *row) {
    cpxPhrase phrase = {""};
    (void)snprintf(phrase.text, sizeof phrase.text, "%s%s", schema->keyCount ? "" : "the ",
                   schema->name);
    for (size_t i = 0; i < schema->keyCount; i++) {
        const cpxColumn *key = &schema->columns[i];
        cpxCell cell = {.number = cpxUnsignedAt(row + key->offset, key->size)};
        if (key->type == CPX_CELL_TEXT) memcpy(&cell.data, row + key->offset, sizeof cell.data);
        const size_t used = strlen(phrase.text);
        (void)snprintf(phrase.text + used, sizeof phrase.text - used, "%s%.60s", i ? "/" : " ",
                       cpxPhraseCell(&(cpxHeading){.type = key->type}, &cell).text);
    }
    return phrase;
}

static bool fail(cpxRows *rows, cpxStatus status, const void *row, const char *reason,
                 const char *remedy) {
    if (rows->status != CPX_OK) return false;
    const cpxPhrase subject = row ? phraseRow(rows->schema, row) : (cpxPhrase){"the world"};
    rows->status = cpxFail(status, rows->caller, "cannot %s %s: %s%s",
                           rows->isReading ? "load" : "save", subject.text, reason, remedy);
    return false;
}

bool cpxRowsFail(cpxRows *rows, cpxStatus status, const void *row, const char *format, ...) {
    cpxMessage reason;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return fail(rows, status, row, reason.text, "");
}

bool cpxRefuseRow(cpxRows *rows, const void *row, const char *format, ...) {
    cpxMessage reason;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return rows->isReading ? fail(rows, CPX_ERROR_FORMAT, row, reason.text,
                                  "; the save is impossible, so use another")
                           : fail(rows, CPX_ERROR_RANGE, row, reason.text,
                                  "; a load would refuse that, so mend it first");
}

bool cpxRowsOutOfMemory(cpxRows *rows) {
    if (rows->status == CPX_OK) rows->status = cpxFailMemory(rows->caller);
    return false;
}

bool cpxRefuseValue(cpxRows *rows, const void *row, const cpxColumn *column, double value) {
    if (isnan(value)) return cpxRefuseRow(rows, row, "its %s is NaN", column->name);
    return cpxRefuseRow(rows, row, "its %s is %g, and must be from %g to %g", column->name, value,
                        column->least, column->most);
}

// From structs to a table.

static size_t countWords(const cpxColumn *column) {
    size_t count = 0;
    while (column->words && column->words[count]) count++;
    return count;
}

static bool appendHeading(cpxBytes *bytes, const cpxColumn *column) {
    const size_t wordCount = countWords(column);
    uint8_t *out = cpxBytesRoom(bytes, (wordCount + 2) * (CPX_MOST_NAME + CPX_VARINT_BYTES));
    if (!out) return false;
    out = cpxPutVarint(cpxPutSlice(out, cpxSliceOfText(column->name)), column->type);
    if (column->type == CPX_CELL_FLOATS) out = cpxPutVarint(out, column->size / column->floatSize);
    if (column->type == CPX_CELL_CHOICE) out = cpxPutVarint(out, wordCount);
    for (size_t i = 0; i < wordCount; i++) out = cpxPutSlice(out, cpxSliceOfText(column->words[i]));
    cpxBytesKeep(bytes, out);
    return true;
}

static bool appendHeadings(cpxWriter *writer, const cpxSchema *schema) {
    cpxBytes *bytes = writer->out;
    uint8_t *out = cpxBeginSection(bytes, "TABL")
                       ? cpxBytesRoom(bytes, CPX_MOST_NAME + 3 * CPX_VARINT_BYTES)
                       : NULL;
    if (!out) return false;
    out = cpxPutSlice(out, cpxSliceOfText(schema->name));
    cpxBytesKeep(bytes, cpxPutVarint(cpxPutVarint(out, schema->columnCount), schema->keyCount));
    for (size_t i = 0; i < schema->columnCount; i++) {
        if (!appendHeading(bytes, &schema->columns[i])) return false;
    }
    if (!cpxBytesRoom(bytes, sizeof(uint32_t))) return false;
    writer->countAt = bytes->count;
    bytes->count += sizeof(uint32_t);
    return true;
}

void cpxBeginTable(cpxWriter *writer, const cpxSchema *schema) {
    CPX_ASSERT(schema->rowSize <= CPX_MOST_ROW_BYTES &&
               schema->columnCount <= CPX_MOST_OWN_COLUMNS);
    writer->rows.schema = schema;
    writer->start = writer->out->count;
    writer->rowCount = 0;
    writer->mostRowBytes = schema->columnCount * (CPX_MOST_WIDTH * sizeof(double) + 1);
    memset(writer->above, 0, schema->rowSize);
    if (writer->rows.status == CPX_OK && !appendHeadings(writer, schema))
        cpxRowsOutOfMemory(&writer->rows);
}

void cpxEndTable(cpxWriter *writer) {
    if (writer->rows.status != CPX_OK) return;
    cpxPutU32(writer->out->items + writer->countAt, writer->rowCount);
    if (!writer->rowCount) {
        writer->out->count = writer->start;
    } else if (!cpxEndSection(writer->out, writer->start)) {
        cpxRowsOutOfMemory(&writer->rows);
    }
}

static inline uint8_t *putFloats(cpxRows *rows, const void *row, const cpxColumn *column,
                                 cpxSlice floats, uint8_t *out) {
    for (size_t at = 0; at < floats.size; at += column->floatSize) {
        double value = 0;
        float narrow = 0;
        if (column->floatSize == sizeof value) {
            memcpy(&value, floats.bytes + at, sizeof value);
        } else {
            memcpy(&narrow, floats.bytes + at, sizeof narrow);
            value = narrow;
        }
        cpxCheckValue(rows, row, column, value);
        out = cpxPutDouble(out, value);
    }
    return out;
}

static uint8_t *putReference(cpxRows *rows, const void *row, const cpxColumn *column,
                             uint8_t *out) {
    cpxReference reference;
    memcpy(&reference, (const uint8_t *)row + column->offset, sizeof reference);
    if (reference.kind == CPX_REFERENCE_KINDS)
        cpxRowsFail(rows, CPX_ERROR_UNSUPPORTED, row,
                    "its %s is an address that is none of the world's objects; name the memory "
                    "with cpxArchiveAddress, or use a number under 65536",
                    column->name);
    out = cpxPutVarint(cpxPutVarint(out, reference.kind), reference.number);
    return reference.kind == CPX_REFERENCE_MEMORY ? cpxPutVarint(out, reference.offset) : out;
}

static inline uint8_t *putFixed(cpxRows *rows, const void *row, const cpxColumn *column,
                                uint8_t *out) {
    const uint8_t *at = (const uint8_t *)row + column->offset;
    if (column->type == CPX_CELL_FLOATS)
        return putFloats(rows, row, column, (cpxSlice){at, column->size}, out);
    if (column->type == CPX_CELL_REFERENCE) return putReference(rows, row, column, out);
    const uint64_t number = cpxUnsignedAt(at, column->size);
    if (column->type == CPX_CELL_UNSIGNED) cpxCheckValue(rows, row, column, (double)number);
    if (column->type != CPX_CELL_SIGNED) return cpxPutVarint(out, number);
    cpxCheckValue(rows, row, column, (double)(int64_t)number);
    return cpxPutVarint(out, number << 1 ^ (0 - (number >> 63)));
}

/// Text, bytes and both kinds of list are alike in a struct.
typedef struct Items {
    const void *items;
    size_t count;
} Items;

static Items itemsAt(const void *row, const cpxColumn *column) {
    Items items;
    memcpy(&items, (const uint8_t *)row + column->offset, sizeof items);
    return items;
}

static uint8_t *putItems(cpxRows *rows, const void *row, const cpxColumn *column, uint8_t *out) {
    const Items list = itemsAt(row, column);
    if (!list.items) {
        cpxRowsFail(rows, CPX_ERROR_UNSUPPORTED, row,
                    "its %s has no name; give it one with cpxWorldNameFuncAs", column->name);
        return out;
    }
    if (column->type < CPX_CELL_UNSIGNED_LIST)
        return cpxPutSlice(out, (cpxSlice){list.items, list.count});
    out = cpxPutVarint(out, list.count);
    if (column->type == CPX_CELL_FLOAT_LIST)
        return putFloats(rows, row, column, (cpxSlice){list.items, list.count * sizeof(cpFloat)},
                         out);
    for (size_t i = 0; i < list.count; i++)
        out = cpxPutVarint(out, ((const uint64_t *)list.items)[i]);
    return out;
}

/// The commonest sizes compile to a few instructions.
static inline bool differ(const uint8_t *a, const uint8_t *b, size_t size) {
    if (size == 8) return cpxDiffer(a, b, 8);
    if (size == 16) return cpxDiffer(a, b, 16);
    if (size == 24) return cpxDiffer(a, b, 24);
    return size == 1 ? *a != *b : cpxDiffer(a, b, size) != 0;
}

/// Room for the rest of a row, which has got as far as `out`, and for a list. NULL if there is
/// none.
static uint8_t *roomFor(cpxWriter *writer, const void *row, const uint8_t *out,
                        uint64_t listBytes) {
    cpxBytes *bytes = writer->out;
    cpxBytesKeep(bytes, out);
    if (bytes->count + listBytes > CPX_MOST_FILE_BYTES) {
        cpxRefuseRow(&writer->rows, row, "the save would be over 1 GiB");
        return NULL;
    }
    uint8_t *room = cpxBytesRoom(bytes, writer->mostRowBytes + (size_t)listBytes);
    if (!room) cpxRowsOutOfMemory(&writer->rows);
    return room;
}

void cpxPutRow(cpxWriter *writer, const void *row) {
    cpxRows *rows = &writer->rows;
    if (rows->status != CPX_OK) return;
    const cpxSchema *schema = rows->schema;
    const size_t start = writer->out->count, maskBytes = (schema->columnCount + 7) / 8;
    uint8_t *out = roomFor(writer, row, writer->out->items + start, 0);
    if (!out) return;
    out += maskBytes;
    uint64_t mask = 0;
    for (size_t i = 0; i < schema->columnCount; i++) {
        const cpxColumn *column = &schema->columns[i];
        if (column->type >= CPX_CELL_TEXT) {
            const uint64_t count = itemsAt(row, column).count;
            if (!count) continue;
            const bool isBytes = column->type < CPX_CELL_UNSIGNED_LIST;
            out = roomFor(writer, row, out, isBytes ? count : count * CPX_VARINT_BYTES);
            if (!out) return;
            out = putItems(rows, row, column, out);
        } else {
            const bool isNew = differ((const uint8_t *)row + column->offset,
                                      writer->above + column->offset, column->size);
            // The zeros above the first row may be out of range.
            if (!isNew && !writer->rowCount) putFixed(rows, row, column, out);
            if (!isNew) continue;
            out = putFixed(rows, row, column, out);
        }
        mask |= (uint64_t)1 << i;
    }
    for (size_t i = 0; i < maskBytes; i++) writer->out->items[start + i] = (uint8_t)(mask >> 8 * i);
    cpxBytesKeep(writer->out, out);
    memcpy(writer->above, row, schema->rowSize);
    writer->rowCount++;
}

void cpxPutOnlyRow(cpxWriter *writer, const cpxSchema *schema, const void *row) {
    cpxBeginTable(writer, schema);
    cpxPutRow(writer, row);
    cpxEndTable(writer);
}

// From a table to structs. Columns are matched by name, so the save may have others, or lack some.

static bool isWellFormed(cpxReader *reader) {
    if (reader->rows.status == CPX_OK)
        reader->rows.status = cpxCheckTable(&reader->table, reader->rows.caller);
    return reader->rows.status == CPX_OK;
}

void cpxBeginReading(cpxReader *reader, const cpxSchema *schema) {
    cpxTable *table = &reader->table;
    if (reader->rows.status != CPX_OK) return;
    CPX_ASSERT(schema->columnCount <= CPX_MOST_OWN_COLUMNS);
    reader->rows.schema = schema;
    reader->listCount = 0;
    cpxOpenTable(table, &reader->index, cpxFindTable(&reader->index, cpxSliceOfText(schema->name)));
    for (size_t i = 0; isWellFormed(reader) && i < schema->columnCount; i++) {
        const cpxColumn *column = &schema->columns[i];
        reader->sources[i] = cpxFindColumn(table, cpxSliceOfText(column->name));
        if (reader->sources[i] == table->columnCount) continue;
        const cpxHeading *heading = &table->headings[reader->sources[i]];
        if (column->type >= CPX_CELL_UNSIGNED_LIST)
            reader->lists[reader->listCount++] = reader->sources[i];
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
    for (size_t list = 0; list < reader->listCount; list++) {
        const size_t i = reader->lists[list], count = (size_t)table->cells[i].number;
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
        cpxRefuseRow(&reader->rows, NULL, "the \"%s\" table has %zu rows, not 1", schema->name,
                     reader->table.rowCount);
    return cpxTakeRow(reader, row) && !cpxNextCells(&reader->table) && isWellFormed(reader);
}

void cpxReaderFree(cpxReader *reader) {
    cpxFree(reader->floats.items);
    cpxFree(reader->numbers.items);
}
