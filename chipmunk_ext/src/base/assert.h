// Invariants of the library itself, never checks of the game's input. They are compiled in only
// with CPX_ASSERTIONS, which the tests define, since the library promises a game not to abort.
#ifndef CPX_ASSERT_H
#define CPX_ASSERT_H

#ifdef CPX_ASSERTIONS
#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void cpxAssertionFailed(const char *file, int line, const char *text) {
    (void)fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, text);
    abort();
}

#define CPX_ASSERT(condition) \
    ((condition) ? (void)0 : cpxAssertionFailed(__FILE__, __LINE__, #condition))
#else
#define CPX_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
