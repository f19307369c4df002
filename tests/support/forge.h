// Rewriting a save with right checksums, as a later release or a stranger might. It shares no code
// with the library's writer.
#ifndef TESTS_FORGE_H
#define TESTS_FORGE_H

#include "../../chipmunk_ext/src/format/table.h"
#include "test.h"

enum { FORGED_ITEMS = 128 };

/// One cell, as the editor may change it. `items` has its numbers, floats or a reference's parts.
typedef struct Forged {
    char table[64], column[64];
    size_t row;
    cpxCellType type;
    size_t count; ///< Of items, or bytes of text.
    double items[FORGED_ITEMS];
    char text[FORGED_ITEMS];
} Forged;

typedef struct Forgery {
    /// Returns whether it changed the cell. A choice's item is its index. May be NULL.
    bool (*edit)(Forged *cell, void *context);
    void *context;
    bool isFromLater; ///< Adds a section, a table and columns, and reverses each table's columns.
    const char *without; ///< A table to leave out, or NULL.
} Forgery;

/// Free the result with cpxBufferFree.
cpxBuffer forge(cpxBuffer save, Forgery forgery);

/// Makes each section's checksum right, as far as there are sections.
void mendChecksums(cpxBuffer save);

/// A replay that jumps from each save to the next, and then takes `steps` with no input or hash.
cpxBuffer forgeReplay(const cpxBuffer *saves, size_t count, uint8_t steps);

enum { EVERY = -1, COUNT = -1 };

/// Sets one item, or the COUNT, of a column's cell in one row or in EVERY one.
typedef struct Lie {
    const char *table, *column;
    int row, item;
    double value;
    const char *words; ///< Of the refusal.
} Lie;

/// An editor whose context is a Lie.
bool tellLie(Forged *cell, void *context);

typedef struct Mutator {
    uint64_t random;
    int odds;        ///< One cell in this many is changed.
    double ids[256]; ///< Whole numbers from earlier cells.
    int idCount;
    char func[FORGED_ITEMS]; ///< A function's name from an earlier cell.
} Mutator;

/// An editor whose context is a Mutator.
bool mutateCell(Forged *cell, void *context);

#endif
