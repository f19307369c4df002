// The game's part in a save: its archive function, the values that it describes, and the names of
// its functions.
#ifndef CPX_SAVE_ARCHIVE_H
#define CPX_SAVE_ARCHIVE_H

#include "loading.h"
#include "save.h"

typedef struct cpxValue cpxValue;

/// A save's values, as they wait for the archive function.
typedef struct cpxValues {
    CPX_ARRAY(cpxValue) all;
    cpxKeyedArray
        byName; ///< The first of each name counts, in `index[1]`, how many were asked for.
} cpxValues;

/// Runs the archive function, if there is one, and writes what it describes.
void cpxSaveValues(cpxWorld *world, cpxSaving *saving);

/// Before the space is prepared, and after.
void cpxReadValues(cpxValues *values, cpxLoading *loading);
void cpxCheckValues(const cpxValues *values, cpxLoading *loading);

/// Runs the archive function on a world that has been loaded, and warns of what it left.
void cpxLoadValues(cpxWorld *world, cpxValues *values, cpxLoading *loading, const char *caller);

/// Mixes what the archive function describes into `hashes`.
void cpxHashValues(cpxWorld *world, cpxHashes *hashes);

void cpxValuesFree(cpxValues *values);

#endif
