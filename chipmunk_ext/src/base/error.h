// Setting the message that cpxGetError returns.
#ifndef CPX_ERROR_H
#define CPX_ERROR_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define CPX_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
#else
#define CPX_PRINTF(index)
#endif

/// Sets the message to "caller: text" and returns `status`. `caller` is the public function's name.
/// Names and paths may be passed as they are: what a terminal would act on is replaced.
cpxStatus cpxFail(cpxStatus status, const char *caller, const char *format, ...) CPX_PRINTF(3);

cpxStatus cpxFailMemory(const char *caller);

typedef struct cpxMessage {
    char text[512];
} cpxMessage;

void cpxSaveMessage(cpxMessage *saved);
void cpxRestoreMessage(const cpxMessage *saved);

/// True, with the message set, if the argument called `name` is NULL.
static inline bool cpxRefuseNull(const void *argument, const char *name, const char *caller) {
    if (argument) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller,
            "%s is NULL; pass a valid one, and check the call that made it", name);
    return true;
}

/// The same for a parameter of the public function that it is used in.
#define CPX_REFUSE_NULL(argument) cpxRefuseNull(argument, #argument, __func__)

/// True, with the message set, unless `value` is finite and not negative.
bool cpxRefuseBadAmount(double value, const char *name, const char *caller);

#endif
