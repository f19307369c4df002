#include "error.h"

#include "bytes.h"
#include "text.h"

#include <stdarg.h>
#include <stdio.h>

static CPX_THREAD_LOCAL cpxMessage message;

const char *cpxGetError(void) {
    return message.text;
}

int cpxGetVersion(void) {
    return CPX_VERSION;
}

cpxStatus cpxFail(cpxStatus status, const char *caller, const char *format, ...) {
    const size_t used = (size_t)snprintf(message.text, sizeof message.text, "%s: ", caller);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.text + used, sizeof message.text - used, format, arguments);
    va_end(arguments);
    cpxMakePrintable(message.text);
    return status;
}

cpxStatus cpxFailMemory(const char *caller) {
    return cpxFail(CPX_ERROR_MEMORY, caller,
                   "out of memory; free some, or give the history a smaller budget");
}

void cpxSaveMessage(cpxMessage *saved) {
    *saved = message;
}

void cpxRestoreMessage(const cpxMessage *saved) {
    message = *saved;
}

bool cpxRefuseBadAmount(double value, const char *name, const char *caller) {
    if (isfinite(value) && value >= 0) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "%s is %g; pass a finite number, 0 or more", name, value);
    return true;
}
