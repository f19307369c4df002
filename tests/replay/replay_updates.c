// Replays in a later version of their game, whose archive function has changed.
#include "../../chipmunk_ext/src/format/container.h"
#include "../support/replay_rig.h"

enum { SAVED_AT = 900, LAST = 1000 };

/// What a version archives beside the values that play depends on.
typedef enum Extra {
    NOTHING,
    NUMBER,
    LOOSE_BODY,
    SECOND_SCORE, ///< Another value of a name that is there already.
    SMALL_BYTES,
    LARGE_BYTES,
    AROUND_THE_SAVE, ///< A value that only some frames have.
    BETWEEN_SAVES,
    EXTRAS
} Extra;

typedef struct Version {
    Rig rig;
    Extra extra;
    cpBody *ball, *loose;
    int64_t score;
    cpxFrame pushAt, cheatAt; ///< Where its physics and its score stray, or 0.
} Version;

static void play(cpxWorld *world, void *data) {
    Version *game = data;
    const cpxFrame frame = cpxWorldGetFrame(world);
    game->score += frame + (frame == game->cheatAt);
    cpBodySetForce(game->ball, cpv(frame == game->pushAt ? 2 : 1, 0));
}

static void describe(cpxArchive *archive, void *data) {
    Version *game = data;
    const cpxFrame frame = cpxWorldGetFrame(game->rig.world);
    game->ball = cpxArchiveBody(archive, "ball", game->ball);
    if (game->extra == NUMBER || (game->extra == AROUND_THE_SAVE && frame > 800 && frame < 950) ||
        (game->extra == BETWEEN_SAVES && frame > 300 && frame < 400))
        cpxArchiveInt(archive, game->extra == NUMBER ? "number" : "sometimes", frame);
    if (game->extra == LOOSE_BODY) {
        if (cpxArchiveIsLoading(archive)) game->loose = NULL;
        game->loose = cpxArchiveBody(archive, "loose", game->loose);
    }
    if (game->extra == SMALL_BYTES || game->extra == LARGE_BYTES)
        cpxArchiveBytes(archive, game->extra == SMALL_BYTES ? "bytes" : "more bytes",
                        (char[]){"ab"}, game->extra == SMALL_BYTES ? 1 : 2);
    game->score = cpxArchiveInt(archive, "score", game->score);
    if (game->extra == SECOND_SCORE) cpxArchiveInt(archive, "score", 7);
}

static void start(Version *game, Extra extra) {
    *game = (Version){.rig = rigNew(0), .extra = extra};
    cpxWorld *world = game->rig.world;
    game->ball = cpxWorldAddBody(world, cpBodyNew(1, 1));
    game->loose = cpxWorldAddBody(world, cpBodyNew(1, 1));
    EXPECT_OK(cpxWorldRemoveBody(world, game->loose));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, play, game));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describe, game));
    EXPECT_OK(cpxWorldSetWarningFunc(world, NULL, NULL));
}

static void putSection(cpxBytes *file, const char *tag, cpxSlice contents) {
    const size_t at = file->count;
    EXPECT(cpxBeginSection(file, tag), "out of memory");
    for (size_t i = 0; i < contents.size; i++)
        EXPECT(CPX_PUSH(*file, contents.bytes[i]), "out of memory");
    EXPECT(cpxEndSection(file, at), "out of memory");
}

/// The block in format 1, with no parts to its hash. This game has no input.
static void putOldBlock(cpxBytes *file, cpxSlice block) {
    enum { STEP_BYTES = 6, END_BYTES = 17 };
    cpxCursor in = {block, false};
    const uint64_t from = cpxTakeVarint(&in), count = (in.rest.size - END_BYTES) / STEP_BYTES;
    uint8_t old[64] = {0};
    const uint8_t *end = cpxPutU64(cpxPutVarint(cpxPutVarint(old, from), count),
                                   cpxU64At(block.bytes + block.size - END_BYTES + 1));
    putSection(file, "STEP", (cpxSlice){old, (size_t)(end - old) + (size_t)count});
}

/// Leaves the file as 1.1.0 would have written it.
static void dropHashParts(const char *path) {
    size_t size = 0;
    uint8_t *bytes = readWhole(path, &size);
    cpxCursor in = {{bytes + CPX_HEADER_BYTES, size - CPX_HEADER_BYTES}, false};
    cpxBytes file = {0};
    EXPECT(cpxAppendHeader(&file, CPX_FILE_REPLAY), "out of memory");
    cpxPutU32(file.items + CPX_HEADER_BYTES - sizeof(uint32_t), 1);
    for (cpxSection section; cpxTakeSection(&in, &section) == CPX_SECTION_WHOLE;) {
        if (strcmp(section.tag, "PLAY") == 0) {
            putOldBlock(&file, section.contents);
        } else {
            putSection(&file, section.tag, section.contents);
        }
    }
    writeWhole(path, file.items, file.count);
    cpxFree(file.items);
    free(bytes);
}

typedef struct Recording {
    char path[64];
    uint64_t ending;
} Recording;

static uint64_t endingOf(const Version *game) {
    return cpxWorldGetHash(game->rig.world) ^ (uint64_t)game->score;
}

static Recording record(Extra extra, bool isOldFile) {
    Recording recording;
    nameTake(recording.path, sizeof recording.path);
    Version game;
    start(&game, extra);
    EXPECT(cpxReplayRecord(game.rig.world, recording.path), "%s", cpxGetError());
    runSteps(game.rig, LAST);
    recording.ending = endingOf(&game);
    rigFree(game.rig);
    if (isOldFile) dropHashParts(recording.path);
    return recording;
}

/// Returns the one frame whose step reported a difference, or 0. The ending must be the recorded
/// one.
static cpxFrame playBack(const Recording *recording, Extra extra, cpxFrame pushAt,
                         cpxFrame cheatAt) {
    Version game;
    start(&game, extra);
    game.pushAt = pushAt;
    game.cheatAt = cheatAt;
    EXPECT(cpxReplayPlay(game.rig.world, recording->path), "%s", cpxGetError());
    cpxFrame reportedAt = 0;
    for (cpxFrame frame = 1; frame <= LAST; frame++) {
        const cpxStatus status = cpxWorldStep(game.rig.world);
        if (status == CPX_OK) continue;
        EXPECT(status == CPX_ERROR_STATE && !reportedAt, "at %d: %s", (int)frame, cpxGetError());
        reportedAt = frame;
    }
    EXPECT(endingOf(&game) == recording->ending, "it ends differently");
    rigFree(game.rig);
    return reportedAt;
}

LOOP_TEST(aVersionThatPlaysAlikeIsNoDifference, 2 * EXTRAS) {
    const Extra recorded = (Extra)(run / 2);
    const bool isOldFile = run % 2;
    // Nothing in such a file shows that there ever was such a value.
    const int versions = isOldFile && recorded == BETWEEN_SAVES ? 0 : EXTRAS;
    const Recording recording = record(recorded, isOldFile);
    ck_assert_int_eq(playBack(&recording, recorded, 0, 0), 0);
    for (int extra = 0; extra < versions; extra++)
        EXPECT(!playBack(&recording, (Extra)extra, 0, 0), "version %d: %s", extra, cpxGetError());
    ck_assert_int_eq(remove(recording.path), 0);
}

static const struct {
    Extra recorded, played;
    bool isOldFile;
    cpxFrame physicsFoundAt, scoreFoundAt;
} strays[] = {
    {NOTHING, NOTHING, false, 120, 120},     {NOTHING, NOTHING, true, 120, 120},
    {NOTHING, NUMBER, false, 120, 120},      {NOTHING, NUMBER, true, 120, 120},
    {NUMBER, NOTHING, false, 120, SAVED_AT}, {NUMBER, NOTHING, true, SAVED_AT, SAVED_AT},
};

LOOP_TEST(aRealDifferenceIsReportedOnceAndPutRightAtTheNextSave, sizeof strays / sizeof *strays) {
    const Recording recording = record(strays[run].recorded, strays[run].isOldFile);
    ck_assert_int_eq(playBack(&recording, strays[run].played, 110, 0), strays[run].physicsFoundAt);
    ck_assert_int_eq(playBack(&recording, strays[run].played, 0, 110), strays[run].scoreFoundAt);
    ck_assert_int_eq(remove(recording.path), 0);
}
