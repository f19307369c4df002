// What the demo prints on standard error.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for dup2
#include "../support/scene_rig.h"

#include <stdio.h>
#include <unistd.h>

TEST(aRestartPrintsNothingButOtherWarningsAreStillPrinted) {
    FILE *errors = tmpfile();
    ck_assert(errors && dup2(fileno(errors), STDERR_FILENO) >= 0);
    Session *session = openScene(scenes[0]);
    playSteps(session, 10);
    tapKey(session, KEY_RESTART);
    playSteps(session, 10);
    ck_assert_int_eq(lseek(STDERR_FILENO, 0, SEEK_END), 0);

    EXPECT_OK(cpxSnapshotRestore(session->beginning));
    ck_assert_int_gt(lseek(STDERR_FILENO, 0, SEEK_END), 0);
    sessionFree(session);
    ck_assert_int_eq(fclose(errors), 0);
}
