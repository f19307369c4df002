// A save as tables that describe themselves, read with no world and no knowledge of what is in it.
//
// A table has named, typed columns, and a row for each object. A row stores only the cells that
// differ from the row above, so it can be read only from the top.
#ifndef CPX_FORMAT_TABLE_H
#define CPX_FORMAT_TABLE_H

#include "container.h"

enum { CPX_MOST_TABLES = 64, CPX_MOST_COLUMNS = 128, CPX_MOST_WIDTH = 8, CPX_MOST_NAME = 255 };

/// The values are the file's.
typedef enum cpxCellType {
    CPX_CELL_UNSIGNED,
    CPX_CELL_SIGNED,
    CPX_CELL_CHOICE, ///< One of the words that the column lists.
    CPX_CELL_FLOATS, ///< As many as the column's width.
    CPX_CELL_REFERENCE,
    // A row that leaves out one of these has it empty, and not as the row above.
    CPX_CELL_TEXT,
    CPX_CELL_BYTES,
    CPX_CELL_UNSIGNED_LIST,
    CPX_CELL_FLOAT_LIST,
    CPX_CELL_TYPES
} cpxCellType;

/// The values are the file's.
typedef enum cpxReferenceKind {
    CPX_REFERENCE_NUMBER,
    CPX_REFERENCE_WORLD,
    CPX_REFERENCE_SPACE,
    CPX_REFERENCE_OBJECT,   ///< `number` is its id.
    CPX_REFERENCE_MEMORY,   ///< `number` is the row of the game's value that names it, from 0.
    CPX_REFERENCE_WILDCARD, ///< All ones, however wide a pointer is.
    CPX_REFERENCE_KINDS
} cpxReferenceKind;

/// User data, a group or a collision type, without its address. All zeros is NULL. A cell may have
/// a kind that a later release added.
typedef struct cpxReference {
    uint64_t kind, number, offset;
} cpxReference;

typedef struct cpxCell {
    /// An integer, a choice's index or a list's length. A signed one is its two's complement.
    uint64_t number;
    cpxReference reference;
    /// A choice's word, text, bytes, varints or doubles. None of it ends in a zero.
    cpxSlice data;
} cpxCell;

static inline double cpxCellFloat(const cpxCell *cell, size_t index) {
    return cpxDoubleAt(cell->data.bytes + index * sizeof(double));
}

typedef struct cpxHeading {
    cpxSlice name;
    cpxCellType type;
    size_t width;   ///< How many floats, or how many words to choose from.
    cpxSlice words; ///< Those, each after its size.
} cpxHeading;

typedef struct cpxTable {
    cpxSlice name;
    size_t keyCount; ///< How many of the first columns tell which object a row is.
    size_t columnCount, rowCount, rowsRead;
    cpxHeading headings[CPX_MOST_COLUMNS];
    cpxCell cells[CPX_MOST_COLUMNS]; ///< Of the row last read.
    cpxCursor in;
} cpxTable;

/// A save whose checksums are right. It points into the save's bytes.
typedef struct cpxSaveIndex {
    size_t tableCount;
    cpxSlice names[CPX_MOST_TABLES], contents[CPX_MOST_TABLES];
} cpxSaveIndex;

cpxStatus cpxIndexSave(cpxSaveIndex *index, cpxSlice save, const char *caller);

/// The number of the table with that name, or else `tableCount`.
size_t cpxFindTable(const cpxSaveIndex *index, cpxSlice name);

/// Reads the headings. A number of `tableCount` gives a table with no columns and no rows.
void cpxOpenTable(cpxTable *table, const cpxSaveIndex *index, size_t number);

/// The number of the column with that name, or else `columnCount`.
size_t cpxFindColumn(const cpxTable *table, cpxSlice name);

/// Fills in the cells. False after the last row, or if the table is malformed.
bool cpxNextCells(cpxTable *table);

/// CPX_ERROR_FORMAT if what has been read of it was malformed.
cpxStatus cpxCheckTable(const cpxTable *table, const char *caller);

/// For messages. Long values are cut short.
typedef struct cpxPhrase {
    char text[160];
} cpxPhrase;

/// With anything that a terminal would act on replaced.
cpxPhrase cpxPhraseName(cpxSlice name);
cpxPhrase cpxPhraseCell(const cpxHeading *heading, const cpxCell *cell);

/// The row last read, as "body 31".
cpxPhrase cpxPhraseRow(const cpxTable *table);

// compare.c: the differences between two saves, found by the names of their tables and columns.

/// Hears one difference, as a sentence with no full stop. False ends the comparison.
typedef bool (*cpxDifferenceFunc)(const char *difference, void *context);

/// CPX_OK unless a save is malformed or memory ran out. Rows are paired by their objects, wherever
/// those are. A column that only one save has, as a later release's may, is passed over.
cpxStatus cpxEachDifference(cpxSlice first, cpxSlice second, cpxDifferenceFunc func, void *context,
                            const char *caller);

#endif
