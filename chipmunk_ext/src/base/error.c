#include "error.h"

#include <stdarg.h>
#include <stdio.h>

#ifdef _MSC_VER
#define THREAD_LOCAL __declspec(thread)
#else
#define THREAD_LOCAL _Thread_local
#endif

static THREAD_LOCAL char message[512];

const char *cpxGetError(void) {
    return message;
}

int cpxGetVersion(void) {
    return CPX_VERSION;
}

cpxStatus cpxFail(cpxStatus status, const char *caller, const char *format, ...) {
    const size_t used = (size_t)snprintf(message, sizeof message, "%s: ", caller);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    return status;
}

cpxStatus cpxFailMemory(const char *caller) {
    return cpxFail(CPX_ERROR_MEMORY, caller,
                   "out of memory; free some, or give the history a smaller budget");
}

bool cpxIsBadAmount(double value, const char *name, const char *caller) {
    if (isfinite(value) && value >= 0) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "%s is %g; pass a finite number, 0 or more", name, value);
    return true;
}
