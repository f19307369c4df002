// Telling the programmer what no call fails for.
#ifndef CPX_WARNING_H
#define CPX_WARNING_H

#include "../base/error.h"

#include <chipmunk_ext/world.h>

typedef struct cpxWarner {
    cpxWarningFunc func;
    void *data;
} cpxWarner;

/// Calls the game's warning function, if it has one, as a callback. It may edit the space, so
/// call this only where the game's code can run. The error message stays as it was.
void cpxWorldWarn(cpxWorld *world, const char *format, ...) CPX_PRINTF(2);

#endif
