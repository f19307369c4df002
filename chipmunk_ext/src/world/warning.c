#include "world.h"

#include <stdarg.h>
#include <stdio.h>

void cpxWorldWarn(cpxWorld *world, const char *format, ...) {
    if (!world->warner.func) return;
    cpxMessage message, error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    cpxSaveMessage(&error);
    cpxWorldEnterCallback(world);
    world->warner.func(world, message.text, world->warner.data);
    cpxWorldLeaveCallback(world);
    cpxRestoreMessage(&error);
}

cpxStatus cpxWorldSetWarningFunc(cpxWorld *world, cpxWarningFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    world->warner = (cpxWarner){func, data};
    return CPX_OK;
}
