#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for mkdtemp
#include "folder.h"

#ifndef _WIN32
#include "test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Folder enterFolder(void) {
    Folder folder = {"/tmp/cpx-demo-XXXXXX", ""};
    EXPECT(getcwd(folder.before, sizeof folder.before) && mkdtemp(folder.path) &&
               chdir(folder.path) == 0,
           "no temporary folder");
    return folder;
}

void leaveFolder(const Folder *folder, const char *file) {
    EXPECT(remove(file) == 0 && chdir(folder->before) == 0 && rmdir(folder->path) == 0,
           "%s is not the one file that was written", file);
}
#endif
