// Runs one suite without Check, in this one process: Windows has no fork, and under an emulator a
// process for each test would take far longer than the tests.
//
//     cpx-tests SUITE            all of its tests
//     cpx-tests SUITE apart      each in a process of its own, for tests of global state
//     cpx-tests SUITE NUMBER     one of them, counting from 0
//
// If CPX_TEST_RUNS is set, a looping test makes at most that many of its runs, spread over them
// all.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for fork
#include "check.h"

#include "../../support/allocator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <process.h>
#else
#include <sys/wait.h>
#include <unistd.h>
#endif

enum { MAX_CASES = 16384 };

/// After some crashes wine exits with 0, so that cannot stand for a child's success.
enum { CHILD_PASSED = 42 };

typedef struct Case {
    const TTest *test;
    int run;
} Case;

static Case cases[MAX_CASES];
static int caseCount;
static jmp_buf failed;

void registerTest(const TTest *test, int runs) {
    const char *text = getenv("CPX_TEST_RUNS");
    const long most = text ? strtol(text, NULL, 10) : runs, count = most < runs ? most : runs;
    for (long i = 1; i <= count; i++) {
        if (caseCount == MAX_CASES) abort();
        cases[caseCount++] = (Case){test, (int)(i * runs / count - 1)};
    }
}

void failTest(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: ", file, line);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    longjmp(failed, 1);
}

static bool isOfSuite(Case item, const char *suite) {
    const char *name = item.test->file + strlen(item.test->file);
    while (name > item.test->file && name[-1] != '/' && name[-1] != '\\') name--;
    return strcspn(name, ".") == strlen(suite) && strncmp(name, suite, strlen(suite)) == 0;
}

static bool passes(const Case *item) {
    failAllocations(0, 0);
    if (setjmp(failed)) return false;
    item->test->fn(item->run);
    return true;
}

static bool passesApart(const Case *item, char *const *argv, int number) {
#ifdef _WIN32
    (void)item;
    char text[16];
    (void)snprintf(text, sizeof text, "%d", number);
    return _spawnl(_P_WAIT, argv[0], "cpx-tests", argv[1], text, NULL) == CHILD_PASSED;
#else
    (void)argv, (void)number;
    int status = 0;
    const pid_t child = fork();
    if (child == 0) _exit(passes(item) ? CHILD_PASSED : EXIT_FAILURE);
    return waitpid(child, &status, 0) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == CHILD_PASSED;
#endif
}

int main(int argc, char **argv) {
    if (argc < 2) {
        printf("Usage: cpx-tests SUITE [apart | NUMBER]\n");
        return EXIT_FAILURE;
    }
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    const bool isApart = argc > 2 && strcmp(argv[2], "apart") == 0;
    const long only = argc > 2 && !isApart ? strtol(argv[2], NULL, 10) : -1;
    int count = 0, failures = 0;
    for (const Case *item = cases; item < cases + caseCount; item++) {
        if (!isOfSuite(*item, argv[1])) continue;
        const int number = count++;
        if (number == only) return passes(item) ? CHILD_PASSED : EXIT_FAILURE;
        if (only >= 0 || (isApart ? passesApart(item, argv, number) : passes(item))) continue;
        printf("Failed: number %d, %s, run %d\n", number, item->test->name, item->run);
        failures++;
    }
    if (only >= 0 || count == 0) {
        printf("There is no such test.\n");
        return EXIT_FAILURE;
    }
    printf(failures ? "%d tests, %d failed\n" : "%d tests, all passed\n", count, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
