#include "world.h"

#include <stdarg.h>
#include <stdio.h>

void cpxWarnerCall(cpxWarner *warner, cpxWorld *world, const char *text) {
    if (!warner->func || warner->isRunning) return;
    cpxMessage error;
    cpxSaveMessage(&error);
    warner->isRunning = true;
    warner->func(world, text, warner->data);
    warner->isRunning = false;
    cpxRestoreMessage(&error);
}

void cpxWorldWarn(cpxWorld *world, const char *format, ...) {
    if (!world->warner.func) return;
    cpxMessage message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    cpxWorldEnterCallback(world);
    cpxWarnerCall(&world->warner, world, message.text);
    cpxWorldLeaveCallback(world);
}

cpxStatus cpxWorldSetWarningFunc(cpxWorld *world, cpxWarningFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->warner.func = func;
    world->warner.data = data;
    return CPX_OK;
}
