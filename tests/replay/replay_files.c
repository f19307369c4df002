// Replay files that are cut, damaged, forged or from elsewhere, and disks and memory that run out.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): it asks for fork and setrlimit
#include "../../chipmunk_ext/src/format/container.h"
#include "../support/allocator.h"
#include "../support/replay_rig.h"

#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static Take *finishedTake(int steps) {
    Take *take = takeNew(0);
    takePlay(take, steps, 1);
    takeEnd(take);
    return take;
}

static void expectRefused(const Arcade *arcade, const char *path, const char *words) {
    const uint64_t mark = markOf(arcade);
    EXPECT_REFUSAL(cpxReplayPlay(arcade->world, path), NULL, words);
    EXPECT(markOf(arcade) == mark, "a refusal changed the world");
}

#ifndef _WIN32
TEST(aKilledGameLeavesEveryStepThatHadReturned) {
    Take *take = finishedTake(720);
    const pid_t child = fork();
    if (child == 0) {
        Arcade *arcade = arcadeNew(0, true);
        cpxReplayRecord(arcade->world, take->path);
        for (int i = 0; i < 719; i++) {
            arcadeSetInput(arcade, 1);
            cpxWorldStep(arcade->world);
        }
        (void)raise(SIGKILL);
    }
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    Arcade *arcade = arcadeNew(0, false);
    ck_assert_int_eq(expectRun(take, arcade, playIn(arcade, take->path)), 719);
    EXPECT(strstr(arcade->warning, "never closed"), "no warning");
    arcadeFree(arcade);
    takeFree(take);
}
#endif

LOOP_TEST(aFileCutAnywherePlaysOrSaysSo, 2) {
    Take *take = finishedTake(50);
    size_t size = 0;
    uint8_t *bytes = readWhole(take->path, &size);
    Arcade *arcade = arcadeNew(0, true);
    cpxFrame reached = 50;
    for (size_t cut = size - 1; cut > 12; cut -= reached < 0 ? 12 : OR_SOAK(5, 1)) {
        // As after a power cut, if what is lost includes a whole checksum.
        const bool hasZeros = run && cut + 8 <= size;
        if (hasZeros) memset(bytes + cut, 0, size - cut);
        writeWhole(take->path, bytes, hasZeros ? size : cut);
        cpxReplay *replay = cpxReplayPlay(arcade->world, take->path);
        if (!replay && hasZeros && strstr(cpxGetError(), "damaged")) continue;
        EXPECT(replay || strstr(cpxGetError(), "cut short"), "%s", cpxGetError());
        const cpxFrame last = replay ? cpxReplayGetLastFrame(replay) : -1;
        EXPECT(last <= reached && last >= reached - 20, "it fell from %d to %d", (int)reached,
               (int)last);
        if (replay && last != reached) expectRun(take, arcade, replay);
        if (replay) EXPECT_OK(cpxReplayClose(replay));
        reached = last;
    }
    ck_assert_int_eq(reached, -1);
    arcadeFree(arcade);
    free(bytes);
    takeFree(take);
}

TEST(damageToAnyByteIsRefused) {
    enum { STOP_SIZE_FROM_END = 20 };
    Take *take = finishedTake(50);
    size_t size = 0;
    uint8_t *bytes = readWhole(take->path, &size);
    Arcade *arcade = arcadeNew(0, true);
    for (size_t at = 0; at < size; at++) {
        // A last section that claims to be longer is just what a cut looks like.
        if (at - (size - STOP_SIZE_FROM_END) < 4) continue;
        bytes[at] ^= (uint8_t)(1U << at % 8);
        writeWhole(take->path, bytes, size);
        expectRefused(arcade, take->path, at - 8 < 4 ? "replay" : "damaged");
        bytes[at] ^= (uint8_t)(1U << at % 8);
    }
    arcadeFree(arcade);
    free(bytes);
    takeFree(take);
}

TEST(aFileOfAnotherKindIsNamed) {
    Take *take = finishedTake(0);
    Arcade *arcade = arcadeNew(0, true);
    EXPECT_REFUSAL(cpxWorldLoadFile(arcade->world, take->path), CPX_ERROR_FORMAT, "cpxReplayPlay");
    Rig rig = rigNew(0);
    EXPECT_REFUSAL(cpxReplayPlay(rig.world, take->path), NULL, "dropCrate");
    rigFree(rig);

    EXPECT_OK(cpxWorldSaveFile(arcade->world, take->path));
    expectRefused(arcade, take->path, "cpxWorldLoadFile");
    writeWhole(take->path, "", 0);
    expectRefused(arcade, take->path, "empty");
    writeWhole(take->path, "\211CPXRPL\n\3\0\0\0", 12);
    expectRefused(arcade, take->path, "newer");
    writeWhole(take->path, "Dear diary, today", 17);
    expectRefused(arcade, take->path, "not a replay");
    (void)remove(take->path);
    expectRefused(arcade, take->path, "cannot read");
    arcadeFree(arcade);
    takeFree(take);
}

/// Rewrites a file with a section of right checksum in place of its last, or of its first.
static void forge(const char *path, const char *tag, const char *contents, size_t length) {
    size_t size = 0;
    uint8_t *bytes = readWhole(path, &size);
    cpxCursor in = {{bytes + CPX_HEADER_BYTES, size - CPX_HEADER_BYTES}, false};
    cpxBytes file = {0};
    EXPECT(cpxAppendHeader(&file, CPX_FILE_REPLAY), "out of memory");
    for (cpxSection section; cpxTakeSection(&in, &section) == CPX_SECTION_WHOLE;) {
        const bool isForged = strcmp(section.tag, strcmp(tag, "HEAD") ? "STOP" : "HEAD") == 0;
        const cpxSlice slice =
            isForged ? (cpxSlice){(const uint8_t *)contents, length} : section.contents;
        const size_t start = file.count;
        EXPECT(cpxBeginSection(&file, isForged ? tag : section.tag), "out of memory");
        for (size_t i = 0; i < slice.size; i++)
            EXPECT(CPX_PUSH(file, slice.bytes[i]), "out of memory");
        EXPECT(cpxEndSection(&file, start), "out of memory");
    }
    writeWhole(path, file.items, file.count);
    cpxFree(file.items);
    free(bytes);
}

#define NO_HASH "\0\0\0\0\0\0\0\0"
#define CHECK "\0\0\0\200"
#define FORGERY(tag, contents, words) \
    { tag, contents, sizeof(contents) - 1, words }

static const struct {
    const char *tag, *contents;
    size_t size;
    const char *words;
} forgeries[] = {
    FORGERY("HEAD", "short", "too short"),
    FORGERY("STEP", "\40\1" NO_HASH "\0", "does not have"),
    FORGERY("STEP", "\0\0" NO_HASH, "no frames"),
    FORGERY("STEP", "\0\377\377\377\377\377\377\377\177" NO_HASH "\0", "cut short"),
    FORGERY("STEP", "\1\377\377\377\377\377\377\377\377\177" NO_HASH "\0", "does not have"),
    FORGERY("STEP", "\0\1" NO_HASH "\1\100\0", "limits"),
    FORGERY("STEP", "\0\1" NO_HASH "\2\5\0\5\0", "limits"),
    FORGERY("STEP", "\0\1" NO_HASH "\1\0\201\2" NO_HASH NO_HASH NO_HASH NO_HASH NO_HASH, "limits"),
    FORGERY("STEP", "\0\1" NO_HASH "\1\0\2\3x", "cut short"),
    FORGERY("PLAY", "\40\200\0" CHECK "\0" NO_HASH NO_HASH, "does not have"),
    FORGERY("PLAY", "\0\0" NO_HASH NO_HASH, "no frames"),
    FORGERY("PLAY", "\0\200\0" CHECK "\0" NO_HASH, "too short"),
    FORGERY("PLAY", "\0\210\0" CHECK "\0" NO_HASH NO_HASH, "limits"),
    FORGERY("PLAY", "\0\202\177\0" CHECK "\0" NO_HASH NO_HASH, "cut short"),
    FORGERY("PLAY", "\0\200\0\0\0\0\0\0" NO_HASH NO_HASH, "cut short"),
    FORGERY("SAVE", "\177abc", "shorter than its save"),
    FORGERY("STRT", "\3abc", "not a save"),
    FORGERY("STOP", "\40\0\0\0\0\0\0\0", "does not have"),
};

LOOP_TEST(aRightChecksumDoesNotExcuseImpossibleContents, sizeof forgeries / sizeof *forgeries) {
    Take *take = finishedTake(31);
    forge(take->path, forgeries[run].tag, forgeries[run].contents, forgeries[run].size);
    Arcade *arcade = arcadeNew(0, true);
    expectRefused(arcade, take->path, forgeries[run].words);
    arcadeFree(arcade);
    takeFree(take);
}

TEST(whatALaterReleaseAddsIsPassedOver) {
    Take *take = finishedTake(31);
    forge(take->path, "STOP", "\37\0\0\0\0\0\0\0more", 12);
    expectPlayback(take);
    forge(take->path, "NEWS", "anything", 8);
    Arcade *arcade = arcadeNew(0, false);
    ck_assert_int_eq(expectRun(take, arcade, playIn(arcade, take->path)), 31);
    arcadeFree(arcade);
    takeFree(take);
}

TEST(anotherFingerprintGivesAWarningAndExplainsADifference) {
    Take *take = finishedTake(31);
    forge(take->path, "HEAD", "another!\xA0\x9C\1", 11); // From release 2.0.0.
    Arcade *arcade = arcadeNew(0, false);
    cpxReplay *replay = playIn(arcade, take->path);
    EXPECT(arcade->warnings == 1 && strstr(arcade->warning, "fingerprint"), "no warning");
    expectRun(take, arcade, replay);
    arcade->wind = 0.5;
    EXPECT_REFUSAL(cpxReplaySeek(replay, 20), CPX_ERROR_STATE, "computes differently");
    arcadeFree(arcade);
    takeFree(take);
}

#ifndef _WIN32
TEST(aFullDiskStopsTheRecordingButNotTheGame) {
    Take *take = takeNew(0);
    takePlay(take, 290, 1);
    size_t size = 0;
    free(readWhole(take->path, &size));
    struct rlimit before, limit;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    limit = (struct rlimit){size + 3, before.rlim_max};
    (void)signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    const cpxStatus status = cpxWorldStep(take->arcade->world);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    EXPECT_REFUSAL(status, CPX_ERROR_IO, "recording has stopped");
    ck_assert_int_eq(cpxWorldGetFrame(take->arcade->world), 291);

    takePlay(take, 30, 1);
    ck_assert_int_eq(cpxReplayGetLastFrame(take->replay), 290);
    EXPECT_REFUSAL(cpxReplayClose(take->replay), CPX_ERROR_IO, "cannot write");
    Arcade *arcade = arcadeNew(0, false);
    ck_assert_int_eq(expectRun(take, arcade, playIn(arcade, take->path)), 290);
    arcadeFree(arcade);
    takeFree(take);
}
#endif

TEST(aWorldThatCannotBeSavedForAWhileStillRecords) {
    static int stranger;
    Take *take = takeNew(0);
    cpBodySetUserData(take->arcade->state.balls[0], &stranger);
    takePlay(take, 1900, 1);
    EXPECT(take->arcade->warnings == 1 && strstr(take->arcade->warning, "cpxArchiveAddress"),
           "no warning");
    EXPECT_OK(cpxReplayClose(take->replay));
    EXPECT_REFUSAL(cpxReplayRecord(take->arcade->world, take->path), NULL, "cpxArchiveAddress");
    expectPlayback(take);
    takeFree(take);
}

TEST(freeingTheWorldCompletesTheFile) {
    Take *take = takeNew(16 * MEBIBYTE);
    takePlay(take, 100, 1);
    EXPECT_OK(cpxHistorySeek(take->arcade->history, 52));
    takePlay(take, 0, 1);
    arcadeFree(take->arcade);
    take->arcade = NULL;
    ck_assert_int_eq(expectPlayback(take), 52);
    takeFree(take);
}

TEST(runningOutOfMemoryChangesNeitherTheWorldNorTheFile) {
    Take *take = finishedTake(40);
    Arcade *arcade = arcadeNew(0, true);
    const uint64_t mark = markOf(arcade);
    for (int isRecording = 0; isRecording < 2; isRecording++) {
        cpxReplay *replay = NULL;
        for (long after = 0; !replay; after++) {
            if (isRecording) expectPlayback(take);
            EXPECT(markOf(arcade) == mark, "a failure changed the world");
            failAllocations(after, 1);
            replay = (isRecording ? cpxReplayRecord : cpxReplayPlay)(arcade->world, take->path);
            failAllocations(0, 0);
            EXPECT(replay || strstr(cpxGetError(), "memory"), "%s", cpxGetError());
            EXPECT(after > 0 || !replay, "it allocated nothing");
        }
        EXPECT_OK(cpxReplayClose(replay));
    }
    arcadeFree(arcade);
    takeFree(take);
}
