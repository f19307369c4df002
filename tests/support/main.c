#include "test.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_SUITES = 512, TIMEOUT_SECONDS = 300 };

static struct {
    const char *file;
    char name[64];
    TCase *tests;
} suites[MAX_SUITES];
static int suiteCount;

void registerTest(const TTest *test, int runs) {
    if (suiteCount == 0 || strcmp(suites[suiteCount - 1].file, test->file) != 0) {
        if (suiteCount == MAX_SUITES) abort();
        const char *name = strrchr(test->file, '/') + 1;
        suites[suiteCount].file = test->file;
        (void)snprintf(suites[suiteCount].name, sizeof suites->name, "%.*s",
                       (int)strcspn(name, "."), name);
        suites[suiteCount].tests = tcase_create(suites[suiteCount].name);
        tcase_set_timeout(suites[suiteCount++].tests, TIMEOUT_SECONDS);
    }
    tcase_add_loop_test(suites[suiteCount - 1].tests, test, 0, runs);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--list") == 0) {
        for (int i = 0; i < suiteCount; i++) puts(suites[i].name);
        return EXIT_SUCCESS;
    }
    // Chipmunk prints a banner for its first space: once here, and not in every forked test.
    cpSpaceFree(cpSpaceNew());
    int ran = 0, failed = 0;
    for (int i = 0; i < suiteCount; i++) {
        const char *only = getenv("CK_RUN_SUITE");
        if (only && strcmp(only, suites[i].name) != 0) continue;
        Suite *suite = suite_create(suites[i].name);
        suite_add_tcase(suite, suites[i].tests);
        SRunner *runner = srunner_create(suite);
        // A process has one drop-in, so its tests fork whatever CK_FORK says.
        if (strstr(suites[i].file, "/dropin/")) srunner_set_fork_status(runner, CK_FORK);
        srunner_run_all(runner, CK_ENV);
        ran += srunner_ntests_run(runner);
        failed += srunner_ntests_failed(runner);
        srunner_free(runner);
    }
    return ran > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
