// As much of Check as the suite uses, for platforms that have no package of it.
#ifndef TESTS_RUNNER_CHECK_H
#define TESTS_RUNNER_CHECK_H

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct TTest {
    const char *name;
    void (*fn)(int run);
    const char *file;
    int line;
} TTest;

/// Reports the failure and leaves the test.
_Noreturn void failTest(const char *file, int line, const char *format, ...);

#define ck_abort_msg(...) failTest(__FILE__, __LINE__, __VA_ARGS__)
#define ck_abort() ck_abort_msg("failed")
// Check notes its place with this, in case of a crash.
#define _mark_point(file, line) ((void)0) // NOLINT(bugprone-reserved-identifier): its name there
#define ck_assert_msg(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))
#define ck_assert(condition) ck_assert_msg(condition, "not so: %s", #condition)

#define CHECK_PAIR(Type, format, a, b, holds, text)                                           \
    do {                                                                                      \
        Type const checkA = (a);                                                              \
        Type const checkB = (b);                                                              \
        ck_assert_msg(holds, "not so: %s, for " format " and " format, text, checkA, checkB); \
    } while (0)
#define CHECK_ORDER(Type, format, a, op, b) \
    CHECK_PAIR(Type, format, a, b, checkA op checkB, #a " " #op " " #b)

#define ck_assert_int_eq(a, b) CHECK_ORDER(long long, "%lld", a, ==, b)
#define ck_assert_int_ne(a, b) CHECK_ORDER(long long, "%lld", a, !=, b)
#define ck_assert_int_lt(a, b) CHECK_ORDER(long long, "%lld", a, <, b)
#define ck_assert_int_le(a, b) CHECK_ORDER(long long, "%lld", a, <=, b)
#define ck_assert_int_gt(a, b) CHECK_ORDER(long long, "%lld", a, >, b)
#define ck_assert_int_ge(a, b) CHECK_ORDER(long long, "%lld", a, >=, b)

#define ck_assert_uint_eq(a, b) CHECK_ORDER(unsigned long long, "%llu", a, ==, b)
#define ck_assert_uint_ne(a, b) CHECK_ORDER(unsigned long long, "%llu", a, !=, b)
#define ck_assert_uint_lt(a, b) CHECK_ORDER(unsigned long long, "%llu", a, <, b)
#define ck_assert_uint_le(a, b) CHECK_ORDER(unsigned long long, "%llu", a, <=, b)
#define ck_assert_uint_gt(a, b) CHECK_ORDER(unsigned long long, "%llu", a, >, b)
#define ck_assert_uint_ge(a, b) CHECK_ORDER(unsigned long long, "%llu", a, >=, b)

#define ck_assert_double_eq(a, b) CHECK_ORDER(double, "%.17g", a, ==, b)
#define ck_assert_double_ne(a, b) CHECK_ORDER(double, "%.17g", a, !=, b)
#define ck_assert_double_lt(a, b) CHECK_ORDER(double, "%.17g", a, <, b)
#define ck_assert_double_le(a, b) CHECK_ORDER(double, "%.17g", a, <=, b)
#define ck_assert_double_gt(a, b) CHECK_ORDER(double, "%.17g", a, >, b)
#define ck_assert_double_ge(a, b) CHECK_ORDER(double, "%.17g", a, >=, b)

#define ck_assert_double_eq_tol(a, b, tolerance) \
    CHECK_PAIR(double, "%.17g", a, b, fabs(checkA - checkB) < (tolerance), #a " is near " #b)

#define ck_assert_ptr_eq(a, b) CHECK_ORDER(const void *, "%p", a, ==, b)
#define ck_assert_ptr_ne(a, b) CHECK_ORDER(const void *, "%p", a, !=, b)
#define ck_assert_ptr_null(a) ck_assert_ptr_eq(a, NULL)
#define ck_assert_ptr_nonnull(a) ck_assert_ptr_ne(a, NULL)

#define ck_assert_str_eq(a, b) \
    CHECK_PAIR(const char *, "%s", a, b, strcmp(checkA, checkB) == 0, #a " is " #b)
#define ck_assert_str_ne(a, b) \
    CHECK_PAIR(const char *, "%s", a, b, strcmp(checkA, checkB) != 0, #a " is not " #b)
#define ck_assert_mem_eq(a, b, size) ck_assert(memcmp(a, b, size) == 0)
#define ck_assert_mem_ne(a, b, size) ck_assert(memcmp(a, b, size) != 0)

#endif
