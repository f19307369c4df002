// The differences between two saves, found by the names of their tables and columns.
#ifndef CPX_COMPARE_H
#define CPX_COMPARE_H

#include "table.h"

/// Hears one difference, as a sentence with no full stop. False ends the comparison.
typedef bool (*cpxDifferenceFunc)(const char *difference, void *context);

/// CPX_OK unless a save is malformed or memory ran out. Rows are paired by their objects, wherever
/// those are. A column that only one save has, as a later release's may, is passed over.
cpxStatus cpxEachDifference(cpxSlice first, cpxSlice second, cpxDifferenceFunc func, void *context,
                            const char *caller);

#endif
