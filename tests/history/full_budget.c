// What the history gives up, and when: nothing while its budget has room, and never in silence.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for fileno
#include "../support/rig.h"

#include <stdio.h>
#include <unistd.h>

static Rig pileNew(size_t budget) {
    const Rig rig = rigNew(budget);
    addFloor(rig);
    for (int i = 0; i < 4; i++) addCrate(rig, cpv(3 * i, 20 + 40 * i));
    return rig;
}

static cpxFrame exactCount(Rig rig) {
    return cpxWorldGetFrame(rig.world) + 1 - cpxHistoryGetFirstExactFrame(rig.history);
}

TEST(framesStayExactUntilTheBudgetIsFullAndNoneGoesUntilTheyAreFew) {
    const size_t budget = MEBIBYTE;
    const Rig rig = pileNew(budget);
    do runSteps(rig, 1);
    while (cpxHistoryGetFirstExactFrame(rig.history) == 1);
    ck_assert_uint_gt(cpxHistoryGetBytesFor(rig.history, CPX_USE_EXACT), budget * 9 / 10);
    const cpxFrame most = exactCount(rig);
    ck_assert_int_gt(most, 1000);

    // Changes to memory fill the budget sooner than compact frames would.
    uint64_t noise[32] = {0}, random = 0;
    EXPECT_OK(cpxWorldAddState(rig.world, noise, sizeof noise));
    while (cpxHistoryGetFirstFrame(rig.history) == 1) {
        for (int i = 0; i < 32; i++) noise[i] = nextRandom(&random);
        runSteps(rig, 1);
        EXPECT(cpxHistoryGetBytes(rig.history) <= budget, "over the budget");
    }
    ck_assert_int_le(exactCount(rig), 600);
    ck_assert_int_ge(exactCount(rig), 590);
    rigFree(rig);
}

TEST(aCountThatIsSetIsTheMost) {
    const Rig rig = pileNew(64 * MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 700));
    runSteps(rig, 800);
    ck_assert_int_eq(exactCount(rig), 700);
    rigFree(rig);
}

/// The change is larger than the budget, or else just leaves no room for anything older.
LOOP_TEST(aFrameThatTakesTheWholeBudgetIsAnErrorOnce, 2) {
    static uint8_t map[1 << 18];
    const Rig rig = pileNew(sizeof map / 2);
    memset(map, 0, sizeof map);
    EXPECT_OK(cpxWorldAddState(rig.world, map, sizeof map));
    runSteps(rig, 30);
    memset(map, 1, run ? sizeof map : sizeof map / 3);
    EXPECT_REFUSAL(cpxWorldStep(rig.world), CPX_ERROR_RANGE, "frame 31 is too large");
    runSteps(rig, 9);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(rig.history), 31);
    EXPECT_OK(cpxHistoryVerify(rig.history, 9, NULL));
    rigFree(rig);
}

/// Restores a snapshot at each of these frames, and counts the lines on standard error.
static int countPrinted(Rig rig, const int *frames, size_t count) {
    FILE *log = tmpfile();
    const int original = dup(STDERR_FILENO);
    ck_assert(log && original >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    for (size_t i = 0; i < count; i++) {
        runSteps(rig, frames[i] - (int)cpxWorldGetFrame(rig.world));
        EXPECT_OK(cpxHistoryRecord(rig.history));
        EXPECT_OK(cpxSnapshotRestore(cpxSnapshotNew(rig.world)));
    }
    ck_assert(fflush(stderr) == 0 && dup2(original, STDERR_FILENO) >= 0 && close(original) == 0);
    ck_assert(fseek(log, 0, SEEK_SET) == 0);
    int lines = 0;
    for (char line[600]; fgets(line, sizeof line, log); lines++)
        ck_assert(strstr(line, "chipmunk_ext: the history restarted") == line);
    ck_assert(fclose(log) == 0);
    return lines;
}

TEST(warningsArePrintedByDefaultEachOnce) {
    const Rig rig = rigNew(MEBIBYTE), silent = rigNew(MEBIBYTE);
    ck_assert_int_eq(countPrinted(rig, (int[]){1, 1, 1, 2, 2}, 5), 2);
    ck_assert_int_eq(countPrinted(rig, (int[]){3, 4, 5, 6, 7, 8}, 6), 2);
    EXPECT_OK(cpxWorldSetWarningFunc(silent.world, NULL, NULL));
    ck_assert_int_eq(countPrinted(silent, (int[]){1, 2}, 2), 0);
    rigFree(silent);
    rigFree(rig);
}
