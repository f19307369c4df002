// Telling the programmer what no call fails for.
#ifndef CPX_WARNING_H
#define CPX_WARNING_H

#include "../base/error.h"

typedef struct cpxWarner {
    void (*func)(cpxWorld *world, const char *message, void *data);
    void *data;
} cpxWarner;

/// Calls the game's warning function, if it has one, as a callback.
void cpxWorldWarn(cpxWorld *world, const char *format, ...) CPX_PRINTF(2);

#endif
