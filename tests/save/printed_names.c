// Names and paths reach messages as valid UTF-8 that a terminal does not act on.
#include "../support/rig.h"

#include <stdio.h>

typedef struct Named {
    const char *name;
    int value;
} Named;

static void describe(cpxArchive *archive, void *data) {
    const Named *named = data;
    cpxArchiveInt(archive, named->name, named->value);
}

/// Leaves the message for two saves that differ in a value of that name.
static void compareByName(const char *name) {
    const Rig rig = rigNew(0);
    Named named = {name, 0};
    cpxBuffer saves[2] = {{NULL, 0}};
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, describe, &named));
    for (; named.value < 2; named.value++) EXPECT_OK(cpxWorldSave(rig.world, &saves[named.value]));
    rigFree(rig);
    ck_assert_int_eq(cpxSaveCompare(saves[0].data, saves[0].size, saves[1].data, saves[1].size),
                     CPX_ERROR_STATE);
    for (int i = 0; i < 2; i++) cpxBufferFree(&saves[i]);
}

static const char *const names[][2] = {
    {"<\033[2J\n\177>", "<?[2J?"
                        "?>"},      // ASCII's controls.
    {"<\302\233x\233x>", "<?x?x>"}, // The one-letter CSI, and its bare byte.
    {"<\342\200\256x>", "<?x>"},    // NOLINT(misc-misleading-bidirectional): right to left.
    {"<\300\257x\355\240\200x\346x>", "<??x???x?x>"}, // Overlong, a surrogate, and cut short.
    {"<\303\251\346\227\245\360\237\216\256>", "<\303\251\346\227\245\360\237\216\256>"},
};

LOOP_TEST(onlyWhatIsPrintableIsKept, sizeof names / sizeof *names) {
    compareByName(names[run][0]);
    EXPECT(strstr(cpxGetError(), names[run][1]), "%s", cpxGetError());
    const Rig rig = rigNew(0);
    EXPECT_REFUSAL(cpxWorldLoadFile(rig.world, names[run][0]), CPX_ERROR_IO, names[run][1]);
    rigFree(rig);
}

LOOP_TEST(aLongNameIsCutBetweenCharacters, 3) {
    char name[256] = "xx";
    for (int at = run; at < 240; at += 3) memcpy(name + at, "\346\227\245", 4);
    compareByName(name);
    EXPECT(strstr(cpxGetError(), "\346\227\245...") && !strchr(cpxGetError(), '?'), "%s",
           cpxGetError());
}
