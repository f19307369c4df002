// Tables to and from structs. One schema describes a kind of row for both directions, with the
// range of each value, so nothing is written that would not be read.
#ifndef CPX_ROWS_H
#define CPX_ROWS_H

#include "../base/assert.h"
#include "table.h"

#include <inttypes.h>

typedef struct cpxFloats {
    const cpFloat *items;
    size_t count;
} cpxFloats;

typedef struct cpxNumbers {
    const uint64_t *items;
    size_t count;
} cpxNumbers;

typedef struct cpxColumn {
    const char *name;
    cpxCellType type;
    size_t offset, size;
    double least, most;       ///< If they are NaN, so may the value be.
    size_t floatSize;         ///< Of each float in the struct.
    const char *const *words; ///< A choice's, by its value in the struct. NULL ends them.
} cpxColumn;

/// A float holds this, and a double its square.
#define CPX_MOST_VALUE 1e30
/// A double holds every whole number up to this.
#define CPX_MOST_ID 1e15

// Ranges.
#define CPX_FINITE -CPX_MOST_VALUE, CPX_MOST_VALUE
#define CPX_AMOUNT 0, CPX_MOST_VALUE
#define CPX_AMOUNT_OR_INFINITY 0, INFINITY
#define CPX_NOT_NAN -INFINITY, INFINITY
#define CPX_ANYTHING NAN, NAN
#define CPX_FLAG 0, 1
#define CPX_ID 0, CPX_MOST_ID

/// Columns for the members of the struct that the macro `ROW` names. A range comes last.
#define CPX_COLUMN(name, type, member, ...) \
    { name, CPX_CELL_##type, offsetof(ROW, member), sizeof(((ROW *)NULL)->member), __VA_ARGS__ }
#define CPX_UNSIGNED(name, member, ...) CPX_COLUMN(name, UNSIGNED, member, __VA_ARGS__, 0, NULL)
#define CPX_SIGNED(name, member, ...) CPX_COLUMN(name, SIGNED, member, __VA_ARGS__, 0, NULL)
#define CPX_CHOICE(name, member, words) CPX_COLUMN(name, CHOICE, member, 0, 0, 0, words)
#define CPX_FLOATS(name, member, ...) \
    CPX_COLUMN(name, FLOATS, member, __VA_ARGS__, sizeof(cpFloat), NULL)
#define CPX_DOUBLES(name, member, ...) \
    CPX_COLUMN(name, FLOATS, member, __VA_ARGS__, sizeof(double), NULL)
#define CPX_REFERENCE(name, member) CPX_COLUMN(name, REFERENCE, member, 0, 0, 0, NULL)
#define CPX_TEXT(name, member) CPX_COLUMN(name, TEXT, member, 0, 0, 0, NULL)
#define CPX_BYTES(name, member) CPX_COLUMN(name, BYTES, member, 0, 0, 0, NULL)
#define CPX_NUMBER_LIST(name, member) CPX_COLUMN(name, UNSIGNED_LIST, member, 0, 0, 0, NULL)
#define CPX_FLOAT_LIST(name, member, ...) \
    CPX_COLUMN(name, FLOAT_LIST, member, __VA_ARGS__, sizeof(cpFloat), NULL)

typedef struct cpxSchema {
    const char *name;
    size_t keyCount; ///< As a table's. With none, it has one row.
    const cpxColumn *columns;
    size_t columnCount, rowSize;
} cpxSchema;

#define CPX_SCHEMA(name, keyCount, columns) \
    { name, keyCount, columns, sizeof(columns) / sizeof *(columns), sizeof(ROW) }

enum { CPX_MOST_ROW_BYTES = 1024, CPX_MOST_OWN_COLUMNS = 64 };

/// Either direction's progress. After the first failure, every call does nothing.
typedef struct cpxRows {
    cpxStatus status;
    const char *caller;
    bool isReading;
    const cpxSchema *schema;
} cpxRows;

/// Each sets the message, unless there has been a failure already, and returns false. A reason
/// reads as "its mass is 0". `row` is of the table in hand, or NULL if the reason names the object.
bool cpxRefuseRow(cpxRows *rows, const void *row, const char *format, ...) CPX_PRINTF(3);
bool cpxRowsFail(cpxRows *rows, cpxStatus status, const void *row, const char *format, ...)
    CPX_PRINTF(4);
bool cpxRowsOutOfMemory(cpxRows *rows);

/// Refuses the row unless `value` is in the column's range.
bool cpxRefuseValue(cpxRows *rows, const void *row, const cpxColumn *column, double value);

static inline bool cpxCheckValue(cpxRows *rows, const void *row, const cpxColumn *column,
                                 double value) {
    return (value >= column->least && value <= column->most) || isnan(column->least) ||
           cpxRefuseValue(rows, row, column, value);
}

/// An unsigned member of 1, 4 or 8 bytes.
static inline uint64_t cpxUnsignedAt(const uint8_t *at, size_t size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (size == sizeof wide) memcpy(&wide, at, sizeof wide);
    if (size == sizeof narrow) memcpy(&narrow, at, sizeof narrow);
    return size < sizeof narrow ? *at : wide | narrow;
}

// Writing.

/// Stand in a row for a pointer or a function that has no name. Writing the row then fails.
#define CPX_UNKNOWN_REFERENCE ((cpxReference){CPX_REFERENCE_KINDS, 0, 0})
#define CPX_UNKNOWN_FUNC ((cpxSlice){NULL, 1})

typedef struct cpxWriter {
    cpxRows rows;
    cpxBytes *out;
    size_t start, countAt; ///< Of the table's section, and its count of rows.
    uint32_t rowCount;
    size_t mostRowBytes; ///< Less its lists' items.
    uint8_t above[CPX_MOST_ROW_BYTES];
} cpxWriter;

/// A table with no rows is left out.
void cpxBeginTable(cpxWriter *writer, const cpxSchema *schema);
void cpxPutRow(cpxWriter *writer, const void *row);
void cpxEndTable(cpxWriter *writer);

/// A whole table of one row.
void cpxPutOnlyRow(cpxWriter *writer, const cpxSchema *schema, const void *row);

// Reading.

typedef struct cpxReader {
    cpxRows rows;
    cpxSaveIndex index;
    cpxTable table;
    size_t sources[CPX_MOST_OWN_COLUMNS];          ///< The table's column for each of the schema's.
    size_t lists[CPX_MOST_OWN_COLUMNS], listCount; ///< Those of `sources` that are lists.
    CPX_ARRAY(cpFloat) floats;
    CPX_ARRAY(uint64_t) numbers;
} cpxReader;

/// A table that the save lacks has no rows.
void cpxBeginReading(cpxReader *reader, const cpxSchema *schema);

/// Zeroes `row`, and fills in the columns that the save has. Its lists last until the next call.
/// False after the last row, or a failure.
bool cpxTakeRow(cpxReader *reader, void *row);

/// A whole table that must have one row, and no lists.
bool cpxTakeOnlyRow(cpxReader *reader, const cpxSchema *schema, void *row);

void cpxReaderFree(cpxReader *reader);

#endif
