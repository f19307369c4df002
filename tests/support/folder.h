// A temporary working directory, for tests of the demo, which names its own files. POSIX only.
#ifndef TESTS_FOLDER_H
#define TESTS_FOLDER_H

typedef struct Folder {
    char path[32], before[4096];
} Folder;

Folder enterFolder(void);

/// Fails unless `file` is all that is in it.
void leaveFolder(const Folder *folder, const char *file);

#endif
