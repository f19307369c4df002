// Check tests that register themselves, one suite to a file.
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <check.h>
#include <chipmunk_ext/chipmunk_ext.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void registerTest(const TTest *test, int runs);

/// A test that runs `runs` times, with `run` counting from 0.
#define LOOP_TEST(name, runs)                                        \
    static void name(int run);                                       \
    __attribute__((constructor)) static void name##Register(void) {  \
        static const TTest test = {#name, name, __FILE__, __LINE__}; \
        registerTest(&test, runs);                                   \
    }                                                                \
    static void name(int run __attribute__((unused)))

#define TEST(name) LOOP_TEST(name, 1)

/// A count or a length for `make test`, and a greater one for `make soak`.
#define OR_SOAK(quick, soak) (getenv("CPX_SOAK") ? (soak) : (quick))

/// A LOOP_TEST of which `make test` makes only every `stride`th run. Where `run` picks from several
/// lists at once, a stride that shares no factor with their lengths samples them all.
#define SAMPLED_TEST(name, runs, stride)                                   \
    static void name(int run);                                             \
    LOOP_TEST(name##Sampled, OR_SOAK(((runs)-1) / (stride) + 1, (runs))) { \
        name(OR_SOAK((stride), 1) * run);                                  \
    }                                                                      \
    static void name(int run)

/// A bound or an input for a build in which cpFloat is double, and one for a build with floats.
#define OR_FLOATS(forDoubles, forFloats) (CP_USE_DOUBLES ? (forDoubles) : (forFloats))

/// Unlike ck_assert, it reports nothing to the runner when it holds, so it is cheap in a long loop.
#define EXPECT(condition, ...)                       \
    do {                                             \
        if (!(condition)) ck_abort_msg(__VA_ARGS__); \
    } while (0)

#define EXPECT_OK(call) EXPECT((call) == CPX_OK, "%s failed: %s", #call, cpxGetError())

/// The call returns `result`, and the message has `words` in it.
#define EXPECT_REFUSAL(call, result, words)                                                \
    do {                                                                                   \
        EXPECT((call) == (result), "%s did not return %s", #call, #result);                \
        EXPECT(strstr(cpxGetError(), words), "\"%s\" lacks \"%s\"", cpxGetError(), words); \
    } while (0)

#endif
