// Saving and loading a whole world, and hashing one.
#ifndef CPX_SAVE_SAVE_H
#define CPX_SAVE_SAVE_H

#include "../base/digest.h"
#include "../format/table.h"
#include "../world/world.h"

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
/// the input, as they are.
cpxStatus cpxReadSave(cpxWorld *world, cpxSlice save, cpxLoadMode mode, const char *caller);

/// The same for a save that was worked out from `unedited`, one that the world has just made. Its
/// objects are kept as they would be by a load of that one.
cpxStatus cpxReadEditedSave(cpxWorld *world, cpxSlice save, cpxSlice unedited, const char *caller);

void cpxNamedFuncsFree(cpxNamedFuncs *funcs);

/// NULL is ignored.
void cpxKnownSavesFree(cpxKnownSaves *known);

typedef struct cpxSaveSummary {
    cpxFrame frame;
    double dt;
    uint32_t floatBits; ///< Of the cpFloat of the build that wrote it.
} cpxSaveSummary;

/// Checks every checksum, but reads only the first table.
cpxStatus cpxPeekSave(cpxSlice save, cpxSaveSummary *summary, const char *caller);

/// One value of the archive function's, as a hash sees it.
typedef struct cpxValueDigest {
    uint64_t name, bytes; ///< Their checksums.
    uint64_t type, size;
    int64_t integer;
    double number;
} cpxValueDigest;

typedef CPX_ARRAY(cpxValueDigest) cpxValueDigests;

/// Each replaces what is in `list`: with what the archive function describes now, and with what it
/// described in a save.
cpxStatus cpxListValues(cpxWorld *world, cpxValueDigests *list, const char *caller);
cpxStatus cpxListSavedValues(cpxSlice save, cpxValueDigests *list, const char *caller);

typedef struct cpxHashes {
    uint64_t world;  ///< cpxWorldGetHash.
    uint64_t whole;  ///< That, mixed with each value. It is 0 only if `world` is.
    uint64_t layout; ///< Of the values' names, types and sizes alone.
} cpxHashes;

/// Of a world with that hash, before any value is added.
static inline cpxHashes cpxBeginHashes(uint64_t world) {
    return (cpxHashes){world, world, 0};
}

void cpxHashValue(cpxHashes *hashes, const cpxValueDigest *value);

/// Of the world and what the archive function describes. All 0 if memory ran out.
cpxHashes cpxWorldGetHashes(cpxWorld *world);
uint64_t cpxWorldGetWholeHash(cpxWorld *world);

/// Of the state that is not in Chipmunk's objects, as timers and belts. 0 if memory ran out.
uint64_t cpxWorldGetOwnHash(cpxWorld *world);

/// Gives `digest` a hash of each object. False if memory ran out.
bool cpxWorldDigest(cpxWorld *world, cpxDigest *digest);

#endif
