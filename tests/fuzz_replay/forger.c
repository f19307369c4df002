// Makes a replay with right checksums out of the fuzzer's bytes, and then plays, seeks and rewinds
// it as they say. The saves in it are real ones, since saves have a fuzzer of their own.
#include "../../chipmunk_ext/src/format/container.h"
#include "../support/arcade.h"

#include <stdio.h>

enum { SAVE_COUNT = 5, ACTION_COUNT = 12 };

static const char path[] = "forged.replay";
static const int savedFrames[SAVE_COUNT] = {0, 2, 5, 9, 50};
static cpxBuffer saves[SAVE_COUNT];

static void insist(bool holds) {
    if (holds) return;
    (void)fprintf(stderr, "the last error was: %s\n", cpxGetError());
    abort();
}

static void makeSaves(void) {
    Arcade *arcade = arcadeNew(0, true);
    for (int i = 0; i < SAVE_COUNT; i++) {
        while (cpxWorldGetFrame(arcade->world) < savedFrames[i])
            insist(cpxWorldStep(arcade->world) == CPX_OK);
        insist(cpxWorldSave(arcade->world, &saves[i]) == CPX_OK);
    }
    arcadeFree(arcade);
}

static uint8_t takeByte(cpxCursor *in) {
    const cpxSlice taken = cpxTakeBytes(in, 1);
    return taken.size ? *taken.bytes : 0;
}

static void append(cpxBytes *file, cpxSlice bytes) {
    for (size_t i = 0; i < bytes.size; i++) insist(CPX_PUSH(*file, bytes.bytes[i]));
}

/// A few frames, whose input is the fuzzer's bytes and then no change.
static void appendSteps(cpxBytes *file, cpxCursor *in) {
    static const uint8_t zeros[16];
    const uint8_t head[10] = {takeByte(in) % 64, takeByte(in) % 16, takeByte(in) % 2};
    append(file, (cpxSlice){head, sizeof head});
    append(file, cpxTakeBytes(in, takeByte(in) % 16));
    append(file, (cpxSlice){zeros, sizeof zeros});
}

/// The same in format 2, where some steps have edits: the fuzzer's own bytes.
static void appendPlay(cpxBytes *file, cpxCursor *in) {
    static const uint8_t noInputAndCheck[] = {0, 0, 0, 0, 0x80}, end[17];
    insist(CPX_PUSH(*file, takeByte(in) % 64));
    for (int left = takeByte(in) % 8; left > 0; left--) {
        const uint8_t flags = takeByte(in) % 8;
        insist(CPX_PUSH(*file, 0x80 | flags));
        if (flags % 4 == 1 || flags % 4 == 2) {
            const cpxSlice edit = cpxTakeBytes(in, takeByte(in) % 48);
            const size_t head = flags % 4 == 2 ? sizeof(uint64_t) : 0;
            insist(CPX_PUSH(*file, (uint8_t)(head + edit.size)));
            append(file, (cpxSlice){end, head});
            append(file, edit);
        }
        append(file, (cpxSlice){noInputAndCheck, sizeof noInputAndCheck});
    }
    append(file, (cpxSlice){end, sizeof end});
}

/// The kind's top bit asks for the fuzzer's own bytes in place of likely ones.
static void appendSection(cpxBytes *file, uint8_t kind, cpxCursor *in) {
    static const char *const tags[8] = {"HEAD", "STRT", "SAVE", "STEP",
                                        "PLAY", "PLAY", "STOP", "NEWS"};
    const char *tag = tags[kind % 8];
    const size_t start = file->count;
    insist(cpxBeginSection(file, tag));
    if (kind >> 7) {
        append(file, cpxTakeBytes(in, takeByte(in)));
    } else if (!strcmp(tag, "STRT") || !strcmp(tag, "SAVE")) {
        const cpxBuffer save = saves[kind / 8 % SAVE_COUNT];
        uint8_t *out = cpxBytesRoom(file, CPX_VARINT_BYTES + save.size);
        insist(out != NULL);
        cpxBytesKeep(file, cpxPutSlice(out, (cpxSlice){save.data, save.size}));
        append(file, (cpxSlice){(const uint8_t[2]){takeByte(in) % 64, kind / 64}, 2});
    } else if (!strcmp(tag, "STEP")) {
        appendSteps(file, in);
    } else if (!strcmp(tag, "PLAY")) {
        appendPlay(file, in);
    } else {
        append(file, (cpxSlice){(const uint8_t[9]){kind / 8}, 9});
    }
    insist(cpxEndSection(file, start));
}

static void forge(cpxCursor *in) {
    cpxBytes file = {0};
    insist(cpxAppendHeader(&file, CPX_FILE_REPLAY));
    const uint8_t plan = takeByte(in);
    if (plan % 16 < 4) file.items[CPX_HEADER_BYTES - sizeof(uint32_t)] = 1;
    if (plan % 16 < 15) appendSection(&file, 0, in);
    if (plan % 16 < 14) appendSection(&file, 1, in);
    while (in->rest.size) appendSection(&file, takeByte(in), in);
    if (plan / 16 > 11 && file.count > plan % 64U) file.count -= plan % 64U;
    (void)remove(path);
    FILE *out = fopen(path, "wb");
    insist(out && fwrite(file.items, 1, file.count, out) == file.count && fclose(out) == 0);
    cpxFree(file.items);
}

static void act(const Arcade *arcade, cpxReplay *replay, cpxFrame first, uint8_t action) {
    const cpxFrame last = cpxReplayGetLastFrame(replay), before = cpxReplayGetFrame(replay);
    const cpxFrame target = action / 4;
    if (action % 4 == 0) {
        const cpxStatus status = cpxReplaySeek(replay, target);
        insist((status == CPX_ERROR_RANGE) == (target < first || target > last));
        insist(status == CPX_OK || status == CPX_ERROR_STATE || status == CPX_ERROR_RANGE);
        insist(status == CPX_ERROR_RANGE || cpxReplayGetFrame(replay) <= target);
    } else if (action % 4 == 1) {
        cpxHistorySeek(arcade->history, cpxWorldGetFrame(arcade->world) - target % 8);
    } else if (action == 2) {
        insist(cpxWorldLoad(arcade->world, saves[3].data, saves[3].size) == CPX_OK);
    } else {
        const cpxStatus status = cpxWorldStep(arcade->world);
        const cpxFrame after = cpxReplayGetFrame(replay);
        insist(before < first || before >= last ? status == CPX_ERROR_RANGE && after == before
                                                : after > before && after <= last);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!saves[0].data) makeSaves();
    cpxCursor in = {{bytes, size}, false};
    const cpxSlice actions = cpxTakeBytes(&in, ACTION_COUNT);
    forge(&in);
    Arcade *arcade = arcadeNew((size_t)1 << 20, true);
    cpxHistorySetExactFrames(arcade->history, 2);
    const uint64_t hash = cpxWorldGetHash(arcade->world);
    cpxReplay *replay = cpxReplayPlay(arcade->world, path);
    insist(replay || cpxWorldGetHash(arcade->world) == hash);
    const cpxFrame first = replay ? cpxReplayGetFrame(replay) : 0;
    for (size_t i = 0; replay && i < actions.size; i++)
        act(arcade, replay, first, actions.bytes[i]);
    arcadeFree(arcade);
    return 0;
}
