// The differences between two saves, found by the names of their tables and columns.
#ifndef CPX_COMPARE_H
#define CPX_COMPARE_H

#include "table.h"

/// Hears one difference, as a sentence with no full stop. False ends the comparison.
typedef bool (*cpxDifferenceFunc)(const char *difference, void *context);

/// CPX_OK unless a save is malformed. Once two tables have different objects in a row, the rest of
/// those is passed over. So is a column that only one of them has, as a later release's may.
cpxStatus cpxEachDifference(cpxSlice first, cpxSlice second, cpxDifferenceFunc func, void *context,
                            const char *caller);

#endif
