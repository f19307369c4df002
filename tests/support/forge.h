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

#endif
