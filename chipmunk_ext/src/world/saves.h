// Saving and loading a whole world, for the features that stand on it.
#ifndef CPX_WORLD_SAVES_H
#define CPX_WORLD_SAVES_H

#include "../format/table.h"

/// Appends a save to an empty array, which the caller frees whatever happens. Between steps only,
/// which the caller checks.
cpxStatus cpxWriteSave(cpxWorld *world, cpxBytes *save, const char *caller);

typedef enum cpxLoadMode {
    CPX_LOAD_STRICT,
    /// For another game's save. A function with no name here becomes Chipmunk's own, or does
    /// nothing. Memory that is not named again is NULL with no warning, and the time step may
    /// differ.
    CPX_LOAD_LENIENT
} cpxLoadMode;

/// Between steps only, which the caller checks. It leaves the clock's settings and leftover, and
/// the input and its source, as they are.
cpxStatus cpxReadSave(cpxWorld *world, cpxSlice save, cpxLoadMode mode, const char *caller);

typedef struct cpxSaveSummary {
    cpxFrame frame;
    double dt;
    uint32_t floatBits; ///< Of the cpFloat of the build that wrote it.
} cpxSaveSummary;

/// Checks every checksum, but reads only the first table.
cpxStatus cpxPeekSave(cpxSlice save, cpxSaveSummary *summary, const char *caller);

/// The world's hash mixed with what the archive function describes. 0 if memory ran out.
uint64_t cpxWorldGetWholeHash(cpxWorld *world);

#endif
