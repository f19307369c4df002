// Reading and replacing files. Paths are UTF-8 on every system.
#ifndef CPX_FILE_H
#define CPX_FILE_H

#include "container.h"

#include <stdio.h>

/// fopen. It sets errno and no message.
FILE *cpxOpenFile(const char *path, const char *mode);

/// Appends a save or a replay to an empty array, which the caller frees whatever happens. Of any
/// other file it reads only the first bytes, which are enough to refuse it by.
cpxStatus cpxReadFile(const char *path, cpxBytes *contents, const char *caller);

/// A file that is open for writing. It has no buffer, so what was written survives the process.
typedef struct cpxOutput {
    int descriptor;
} cpxOutput;

/// Writes a file beside `path`, waits for the disk to have it, and renames it. It follows symbolic
/// links, keeps the old file's permissions, and refuses what is read-only or not a regular file.
/// Unless `kept` is NULL, the new file stays open there. A failure leaves all as it was,
/// and the next call for that path removes what a kill left.
cpxStatus cpxReplaceFile(const char *path, cpxSlice contents, cpxOutput *kept, const char *caller);

/// If these fail, they set errno and no message.
bool cpxWriteOutput(cpxOutput output, cpxSlice contents);
/// Replaces bytes that were written before. The next write still goes at the end.
bool cpxRewriteOutput(cpxOutput output, size_t offset, cpxSlice contents);
bool cpxCloseOutput(cpxOutput output);

#endif
