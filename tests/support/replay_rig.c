#include "replay_rig.h"

#include <unistd.h>

uint64_t markOf(const Arcade *arcade) {
    return cpxWorldGetHash(arcade->world) ^ arcade->state.score;
}

void nameTake(char *path, size_t size) {
    static int count;
    (void)snprintf(path, size, "take-%ld-%d.replay", (long)getpid(), count++);
}

Take *takeNew(size_t budget) {
    Take *take = calloc(1, sizeof *take);
    EXPECT(take, "out of memory");
    nameTake(take->path, sizeof take->path);
    take->arcade = arcadeNew(budget, true);
    take->replay = cpxReplayRecord(take->arcade->world, take->path);
    EXPECT(take->replay, "%s", cpxGetError());
    return take;
}

static void dropFuture(Take *take) {
    const cpxFrame now = cpxReplayGetFrame(take->replay);
    for (cpxFrame frame = now + 1; frame <= take->last; frame++) take->marks[frame] = 0;
    take->last = now;
}

void takePlay(Take *take, int steps, uint64_t seed) {
    dropFuture(take);
    for (int i = 0; i < steps; i++) {
        arcadeSetInput(take->arcade, seed);
        EXPECT_OK(cpxWorldStep(take->arcade->world));
        EXPECT(++take->last < MOST_FRAMES, "the take is too long");
        take->marks[take->last] = markOf(take->arcade);
    }
}

void takeEnd(Take *take) {
    dropFuture(take);
    ck_assert_int_eq(cpxReplayGetLastFrame(take->replay), take->last);
    EXPECT_OK(cpxReplayClose(take->replay));
    arcadeFree(take->arcade);
    take->arcade = NULL;
}

void takeFree(Take *take) {
    if (take->arcade) arcadeFree(take->arcade);
    (void)remove(take->path);
    free(take);
}

cpxReplay *playIn(const Arcade *arcade, const char *path) {
    cpxReplay *replay = cpxReplayPlay(arcade->world, path);
    EXPECT(replay, "%s", cpxGetError());
    return replay;
}

int expectRun(const Take *take, const Arcade *arcade, const cpxReplay *replay) {
    int steps = 0;
    for (; cpxReplayGetFrame(replay) < cpxReplayGetLastFrame(replay); steps++) {
        arcadeSetInput(arcade, 999);
        EXPECT_OK(cpxWorldStep(arcade->world));
        const cpxFrame frame = cpxReplayGetFrame(replay);
        EXPECT(markOf(arcade) == take->marks[frame], "frame %d differs", (int)frame);
    }
    return steps;
}

int expectPlayback(const Take *take) {
    Arcade *arcade = arcadeNew(0, false);
    const cpxReplay *replay = playIn(arcade, take->path);
    ck_assert_int_eq(cpxReplayGetLastFrame(replay), take->last);
    const int steps = expectRun(take, arcade, replay);
    EXPECT(!arcade->warnings, "%s", arcade->warning);
    arcadeFree(arcade);
    return steps;
}

uint8_t *readWhole(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    EXPECT(file && fseek(file, 0, SEEK_END) == 0, "cannot open %s", path);
    *size = (size_t)ftell(file);
    uint8_t *bytes = malloc(*size + 1);
    EXPECT(bytes && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, *size, file) == *size,
           "cannot read %s", path);
    (void)fclose(file);
    return bytes;
}

// Some file systems wait for the disk when a file is truncated, but not for a new one.
void writeWhole(const char *path, const void *bytes, size_t size) {
    (void)remove(path);
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
           path);
}
