// Telling the programmer what no call fails for.
#ifndef CPX_WARNING_H
#define CPX_WARNING_H

#include "../base/error.h"

#include <chipmunk_ext/world.h>

typedef struct cpxWarner {
    cpxWarningFunc func;
    void *data;
    bool isRunning;
} cpxWarner;

/// Calls the function, unless there is none or it is running: were it told of its own failed calls,
/// it would make them again without end. The error message stays as it was. `world` may be NULL.
void cpxWarnerCall(cpxWarner *warner, cpxWorld *world, const char *text);

/// Calls the game's warning function, if it has one, as a callback. It may edit the space, so
/// call this only where the game's code can run.
void cpxWorldWarn(cpxWorld *world, const char *format, ...) CPX_PRINTF(2);

#endif
