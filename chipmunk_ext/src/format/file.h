// Reading and replacing files. Paths are UTF-8 on every system.
#ifndef CPX_FILE_H
#define CPX_FILE_H

#include "container.h"

#include <stdio.h>

/// fopen. It sets errno and no message.
FILE *cpxOpenFile(const char *path, const char *mode);

/// CPX_ERROR_IO, with errno's reason. `verb` is "read" or "write".
cpxStatus cpxFailFile(const char *verb, const char *path, const char *caller);

/// Appends a save or a replay to an empty array, which the caller frees whatever happens. Of any
/// other file it reads only the first bytes, which are enough to refuse it by.
cpxStatus cpxReadFile(const char *path, cpxBytes *contents, const char *caller);

/// Writes a file beside `path`, waits for the disk to have it, and renames it. It follows a
/// symbolic link, keeps the old file's permissions, and refuses what is not a regular file.
cpxStatus cpxReplaceFile(const char *path, cpxSlice contents, const char *caller);

#endif
