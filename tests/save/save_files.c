// Saves on disk.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)
#include "../../chipmunk_ext/src/format/file.h"
#include "../support/workshop.h"

#include <stdio.h>
#include <stdlib.h>

TEST(aFileWithAnyNameIsWrittenAndReplaced) {
    const char *path = "saved-\xC3\xA9\xE2\x98\x83.tmp";
    Workshop *shop = workshopNew(), *copy = workshopNewEmpty();
    EXPECT_OK(cpxWorldSaveFile(copy->rig.world, path));
    EXPECT_OK(cpxWorldSaveFile(shop->rig.world, path));
    EXPECT_OK(cpxWorldLoadFile(copy->rig.world, path));
#ifdef _WIN32
    ck_assert_int_eq(_wremove(L"saved-\xE9\x2603.tmp"), 0);
#else
    ck_assert_int_eq(remove(path), 0);
#endif
    cpxBuffer save = saveOf(shop->rig.world);
    EXPECT_REFUSAL(cpxWorldLoadFile(copy->rig.world, path), CPX_ERROR_IO, path);
    EXPECT_REFUSAL(cpxWorldLoadFile(copy->rig.world, "."), CPX_ERROR_IO, "cannot read");
    FILE *text = fopen("not-a-save.tmp", "w");
    ck_assert(text && fprintf(text, "%200s\n", "Only words.") > 0 && fclose(text) == 0);
    EXPECT_REFUSAL(cpxWorldLoadFile(copy->rig.world, "not-a-save.tmp"), CPX_ERROR_FORMAT,
                   "not a save");
    ck_assert_int_eq(remove("not-a-save.tmp"), 0);
    EXPECT_REFUSAL(cpxWorldSaveFile(copy->rig.world, "."), CPX_ERROR_IO, "not a regular file");
    EXPECT_REFUSAL(cpxWorldSaveFile(copy->rig.world, "no/such/folder"), CPX_ERROR_IO,
                   "cannot write");
    expectWorldToBe(copy->rig.world, save);
    cpxBufferFree(&save);
    workshopFree(shop);
    workshopFree(copy);
}

#if defined(__linux__) && !defined(__EMSCRIPTEN__)

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Folder {
    char path[32], save[48], link[48], all[48];
} Folder;

static Folder newFolder(void) {
    Folder folder = {.path = "saves-XXXXXX"};
    ck_assert(mkdtemp(folder.path));
    (void)snprintf(folder.save, sizeof folder.save, "%s/save", folder.path);
    (void)snprintf(folder.link, sizeof folder.link, "%s/link", folder.path);
    (void)snprintf(folder.all, sizeof folder.all, "%s/*", folder.path);
    return folder;
}

static size_t countFiles(const Folder *folder) {
    glob_t found;
    ck_assert_int_eq(glob(folder->all, 0, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/// Returns how many files it had.
static size_t removeFolder(const Folder *folder) {
    glob_t found;
    ck_assert_int_eq(glob(folder->all, 0, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) ck_assert_int_eq(remove(found.gl_pathv[i]), 0);
    globfree(&found);
    ck_assert_int_eq(rmdir(folder->path), 0);
    return count;
}

/// A limit on a file's size stands for a full disk, and its signal for a kill in mid-write.
LOOP_TEST(aFullDiskOrAKillLeavesTheOldFileWhole, 2) {
    const Folder folder = newFolder();
    Workshop *shop = workshopNew();
    cpxBuffer old = saveOf(shop->rig.world);
    EXPECT_OK(cpxWorldSaveFile(shop->rig.world, folder.save));
    runSteps(shop->rig, 1);
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGXFSZ, run ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        _exit(cpxWorldSaveFile(shop->rig.world, folder.save));
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(run ? WIFSIGNALED(status) : WEXITSTATUS(status) == CPX_ERROR_IO);
    EXPECT_OK(cpxWorldLoadFile(shop->rig.world, folder.save));
    expectWorldToBe(shop->rig.world, old);
    ck_assert_uint_eq(countFiles(&folder), 1 + (size_t)run);
    EXPECT_OK(cpxWorldSaveFile(shop->rig.world, folder.save));
    ck_assert_uint_eq(removeFolder(&folder), 1);
    cpxBufferFree(&old);
    workshopFree(shop);
}

static void stopHere(int number) {
    (void)number;
    (void)raise(SIGSTOP);
}

TEST(aSaveSparesTheFileOfOneThatIsUnderWay) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGXFSZ, stopHere);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
        _exit(cpxWorldSaveFile(rig.world, folder.save));
    }
    int status = 0;
    ck_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    const cpxStatus saved = cpxWorldSaveFile(rig.world, folder.save);
    ck_assert(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    ck_assert_int_eq(saved, CPX_OK);
    ck_assert_uint_eq(removeFolder(&folder), 2);
    rigFree(rig);
}

TEST(aLinkAndPermissionsAreKept) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    EXPECT_OK(cpxWorldSaveFile(rig.world, folder.save));
    ck_assert(chmod(folder.save, 0600) == 0 && symlink("save", folder.link) == 0);
    runSteps(rig, 2);
    EXPECT_OK(cpxWorldSaveFile(rig.world, folder.link));
    runSteps(rig, 2);
    EXPECT_OK(cpxWorldLoadFile(rig.world, folder.save));
    struct stat status;
    ck_assert_int_eq(stat(folder.save, &status), 0);
    ck_assert_uint_eq(removeFolder(&folder), 2);
    ck_assert(cpxWorldGetFrame(rig.world) == 2 && (status.st_mode & 0777) == 0600);
    rigFree(rig);
}

/// Writes a save, or a replay of no steps.
static bool writeFile(cpxWorld *world, const char *path, bool isReplay) {
    if (!isReplay) return cpxWorldSaveFile(world, path) == CPX_OK;
    cpxReplay *replay = cpxReplayRecord(world, path);
    return replay && cpxReplayClose(replay) == CPX_OK;
}

static int nextDescriptor(void) {
    const int descriptor = open("/dev/null", O_RDONLY);
    ck_assert_int_eq(close(descriptor), 0);
    return descriptor;
}

static ino_t inodeOf(const char *path) {
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_ino;
}

LOOP_TEST(aReadOnlyFileIsRefusedAndKept, 2) {
    enum { NOBODY = 65534 };
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    ck_assert(writeFile(rig.world, folder.save, run));
    ck_assert(chmod(folder.save, 0444) == 0 && chmod(folder.path, 0777) == 0);
    const ino_t old = inodeOf(folder.save);
    const uid_t user = geteuid(); // Root may write anything.
    if (user == 0) ck_assert_int_eq(seteuid(NOBODY), 0);
    const bool isWritten = writeFile(rig.world, folder.save, run);
    ck_assert_int_eq(seteuid(user), 0);
    EXPECT_REFUSAL(isWritten, false, "cannot write");
    ck_assert(inodeOf(folder.save) == old);
    ck_assert_uint_eq(removeFolder(&folder), 1);
    rigFree(rig);
}

LOOP_TEST(aFailedWriteLeavesNoFileAndNoDescriptor, 2) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    ck_assert(writeFile(rig.world, folder.save, run));
    const ino_t old = inodeOf(folder.save);
    const int descriptor = nextDescriptor();
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    // Check writes to a file too, so nothing is asserted under the limit.
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    const bool isWritten = writeFile(rig.world, folder.save, run);
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_REFUSAL(isWritten, false, "cannot write");
    ck_assert(inodeOf(folder.save) == old && nextDescriptor() == descriptor);
    ck_assert_uint_eq(removeFolder(&folder), 1);
    rigFree(rig);
}

TEST(aProgramThatTheGameStartsDoesNotInheritTheRecording) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    const int descriptor = nextDescriptor();
    ck_assert(cpxReplayRecord(rig.world, folder.save));
    ck_assert_int_eq(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
    rigFree(rig);
    ck_assert_int_eq(fcntl(descriptor, F_GETFD), -1);
    removeFolder(&folder);
}

LOOP_TEST(linksToNothingGetTheirTargetAndALoopIsRefused, 2) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    char outer[64];
    (void)snprintf(outer, sizeof outer, "%s/outer", folder.path);
    ck_assert(symlink("link", outer) == 0 && symlink("save", folder.link) == 0);
    ck_assert(writeFile(rig.world, outer, run));
    ck_assert(remove(folder.save) == 0 && symlink("outer", folder.save) == 0);
    EXPECT_REFUSAL(writeFile(rig.world, outer, run), false, "cannot write");
    ck_assert_uint_eq(removeFolder(&folder), 3);
    rigFree(rig);
}

LOOP_TEST(theLongestNameIsTakenAndALongerOneRefused, 2) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    char path[320];
    (void)snprintf(path, sizeof path, "%s/%0255d", folder.path, 0);
    EXPECT(writeFile(rig.world, path, run), "%s", cpxGetError());
    (void)snprintf(path, sizeof path, "%s/%0256d", folder.path, 0);
    EXPECT_REFUSAL(writeFile(rig.world, path, run), false, "cannot write");
    ck_assert_uint_eq(removeFolder(&folder), 1);
    rigFree(rig);
}

LOOP_TEST(aFileOverTheLimitIsRefusedUnread, 2) {
    const Folder folder = newFolder();
    const Rig rig = rigNew(0);
    ck_assert(writeFile(rig.world, folder.save, run));
    ck_assert_int_eq(truncate(folder.save, CPX_MOST_FILE_BYTES + 1), 0);
    cpxBytes contents = {0};
    EXPECT_REFUSAL(cpxReadFile(folder.save, &contents, "test"), CPX_ERROR_FORMAT, "over the limit");
    ck_assert_uint_lt(contents.capacity, 4096);
    cpxFree(contents.items);
    removeFolder(&folder);
    rigFree(rig);
}

#endif
