#include "world.h"

#include <stdarg.h>
#include <stdio.h>

void cpxWorldWarn(cpxWorld *world, const char *format, ...) {
    if (!world->warner.func) return;
    cpxMessage message;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    cpxWorldEnterCallback(world);
    world->warner.func(world, message.text, world->warner.data);
    cpxWorldLeaveCallback(world);
}
