// The names of the program's variables, for messages.
#ifndef CPX_SYMBOLS_H
#define CPX_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cpxSymbol {
    char name[120];
    size_t offset; ///< Of the address, within the variable.
} cpxSymbol;

/// Finds the global or static variable at `address` in the executable's own symbol table. False if
/// it is not there, as in a stripped one, and on any system but Linux.
bool cpxFindVariable(const void *address, cpxSymbol *symbol);

#endif
