// Reading a replay file. It comes from anyone, so nothing in it is believed unchecked.
#include "reader.h"

#include "../base/assert.h"
#include "../save/save.h"

#define MOST_FRAMES UINT64_C(1000000000000000)

typedef struct Parser {
    cpxRecording *recording;
    const char *caller;
    size_t offset;      ///< Of the section being read.
    cpxFrame lastStart; ///< Steps go on from this frame or a later one.
} Parser;

static cpxStatus failSection(const Parser *parser, const char *fault) {
    return cpxFail(CPX_ERROR_FORMAT, parser->caller,
                   "the replay is damaged: its section at byte %zu %s; use another copy",
                   parser->offset, fault);
}

/// Forgets all that comes after `frame`.
static void cut(cpxRecording *recording, cpxFrame frame) {
    while (recording->saves.count &&
           recording->saves.items[recording->saves.count - 1].frame > frame)
        recording->saves.count--;
    while (recording->blocks.count &&
           recording->blocks.items[recording->blocks.count - 1].from >= frame)
        recording->blocks.count--;
    while (recording->patches.count &&
           recording->patches.items[recording->patches.count - 1].frame >= frame)
        recording->patches.count--;
    cpxStepBlock *last =
        recording->blocks.count ? &recording->blocks.items[recording->blocks.count - 1] : NULL;
    if (last && last->to > frame) {
        last->to = frame;
        last->hash = 0;
    }
}

static cpxStatus readSave(Parser *parser, cpxCursor body, bool isStart) {
    cpxRecording *recording = parser->recording;
    const cpxSlice bytes = cpxTakeSlice(&body);
    if (body.hasFailed) return failSection(parser, "is shorter than its save");
    cpxSaveSummary summary;
    const cpxStatus status = cpxPeekSave(bytes, &summary, parser->caller);
    if (status != CPX_OK) return status;
    if (recording->saves.count && summary.dt != recording->dt)
        return failSection(parser, "changes the time step");
    recording->dt = summary.dt;
    const uint64_t frame = recording->format > 1 ? cpxTakeVarint(&body) : (uint64_t)summary.frame;
    const bool followsChangedFuncs = recording->format > 1 && cpxTakeVarint(&body) & 1;
    if (body.hasFailed || frame > MOST_FRAMES) return failSection(parser, "has no sound frame");
    const cpxRecordingSave save = {(cpxFrame)frame, bytes, isStart, followsChangedFuncs};
    if (isStart) {
        cut(recording, save.frame);
        if (recording->saves.count &&
            recording->saves.items[recording->saves.count - 1].frame == save.frame)
            recording->saves.count--;
        recording->last = parser->lastStart = save.frame;
    } else if (save.frame > recording->last ||
               save.frame <= recording->saves.items[recording->saves.count - 1].frame) {
        return failSection(parser, "has a save that is out of order");
    }
    return CPX_PUSH(recording->saves, save) ? CPX_OK : cpxFailMemory(parser->caller);
}

/// Each frame takes at least a byte, so no seek can be longer than the file is.
static cpxStatus readSteps(Parser *parser, cpxCursor body) {
    cpxRecording *recording = parser->recording;
    const uint64_t from = cpxTakeVarint(&body), count = cpxTakeVarint(&body),
                   hash = cpxTakeU64(&body);
    if (body.hasFailed || count == 0) return failSection(parser, "has no frames");
    if (from < (uint64_t)parser->lastStart || from > (uint64_t)recording->last ||
        count > INT64_MAX - from)
        return failSection(parser, "goes on from a frame that the replay does not have");
    cpxStepBlock block = {(cpxFrame)from, (cpxFrame)(from + count), hash, .steps = body.rest,
                          .hasOnlyInput = true};
    for (uint64_t i = 0; i < count; i++) {
        if (cpxReadStep(&block, &body, &(cpxRecordedStep){0}, NULL) != CPX_OK)
            return failSection(parser, "has input that is cut short or past the limits");
    }
    block.worldHash = cpxTakeU32(&body);
    block.layoutHash = cpxTakeU32(&body);
    block.hasParts = !body.hasFailed;
    cut(recording, block.from);
    recording->last = block.to;
    return CPX_PUSH(recording->blocks, block) ? CPX_OK : cpxFailMemory(parser->caller);
}

/// A block that `isCut` was still being written, and counts as far as its steps are whole.
static cpxStatus readPlay(Parser *parser, cpxCursor body, bool isCut) {
    cpxRecording *recording = parser->recording;
    const uint64_t from = cpxTakeVarint(&body);
    if (body.hasFailed || from < (uint64_t)parser->lastStart || from > (uint64_t)recording->last)
        return isCut ? CPX_OK
                     : failSection(parser, "goes on from a frame that the replay does not have");
    cpxStepBlock block = {(cpxFrame)from, (cpxFrame)from, .steps = body.rest};
    for (cpxRecordedStep step; body.rest.size && *body.rest.bytes; block.to++) {
        if (cpxReadStep(&block, &body, &step, NULL) != CPX_OK) {
            if (isCut) break;
            return failSection(parser, "has a step that is cut short or past the limits");
        }
        if (block.to == block.from) cut(recording, block.from);
        if (step.edit == CPX_STEP_PATCH &&
            !CPX_PUSH(recording->patches, (cpxRecordingPatch){block.to, step.editBytes}))
            return cpxFailMemory(parser->caller);
    }
    if (block.to == block.from) return isCut ? CPX_OK : failSection(parser, "has no frames");
    if (!isCut) {
        cpxTakeBytes(&body, 1);
        block.hash = cpxTakeU64(&body);
        block.worldHash = cpxTakeU32(&body);
        block.layoutHash = cpxTakeU32(&body);
        block.hasParts = true;
        if (body.hasFailed) return failSection(parser, "is too short");
    }
    recording->last = block.to;
    return CPX_PUSH(recording->blocks, block) ? CPX_OK : cpxFailMemory(parser->caller);
}

static cpxStatus readStop(Parser *parser, cpxCursor body) {
    cpxRecording *recording = parser->recording;
    const uint64_t frame = cpxTakeU64(&body);
    if (body.hasFailed || frame < (uint64_t)recording->saves.items[0].frame ||
        frame > (uint64_t)recording->last)
        return failSection(parser, "ends at a frame that the replay does not have");
    cut(recording, (cpxFrame)frame);
    recording->isClosed = true;
    return CPX_OK;
}

static cpxStatus readHead(Parser *parser, cpxCursor body) {
    parser->recording->fingerprint = cpxTakeU64(&body);
    parser->recording->libraryVersion = cpxTakeVarint(&body);
    return body.hasFailed ? failSection(parser, "is too short") : CPX_OK;
}

/// One of a kind that a later release has added is passed over.
static cpxStatus readSection(Parser *parser, const cpxSection *section) {
    const cpxCursor body = {section->contents, false};
    const bool isSteps = !strcmp(section->tag, CPX_TAG_STEPS),
               isPlay = !strcmp(section->tag, CPX_TAG_PLAY) && parser->recording->format > 1,
               isSave = !strcmp(section->tag, CPX_TAG_SAVE),
               isStop = !strcmp(section->tag, CPX_TAG_STOP);
    if ((parser->offset == CPX_HEADER_BYTES) != !strcmp(section->tag, CPX_TAG_HEAD) ||
        parser->recording->isClosed ||
        (!parser->recording->saves.count && (isSteps || isPlay || isSave || isStop)))
        return failSection(parser, "is out of order");
    if (parser->offset == CPX_HEADER_BYTES) return readHead(parser, body);
    if (isSave || !strcmp(section->tag, CPX_TAG_START)) return readSave(parser, body, !isSave);
    if (isSteps) return readSteps(parser, body);
    if (isPlay) return readPlay(parser, body, false);
    return isStop ? readStop(parser, body) : CPX_OK;
}

/// A section that runs past the end of such a file was not cut by a crash: its size is damaged.
static bool endsInStop(cpxSlice file) {
    enum { STOP_BYTES = 24 };
    if (file.size < STOP_BYTES) return false;
    cpxCursor in = {{file.bytes + file.size - STOP_BYTES, STOP_BYTES}, false};
    cpxSection section;
    return cpxTakeSection(&in, &section) == CPX_SECTION_WHOLE && !strcmp(section.tag, CPX_TAG_STOP);
}

/// After a power cut, some file systems show zeros where the last writes should be. `rest` is what
/// follows a section's checksum.
static bool endsInZeros(cpxSlice rest) {
    const uint8_t *at = rest.bytes - sizeof(uint64_t), *end = rest.bytes + rest.size;
    while (at < end && !*at) at++;
    return at == end;
}

/// `rest` is the file from the section's tag on.
static cpxStatus readCutSection(Parser *parser, cpxSlice rest) {
    enum { TAG_BYTES = 4 };
    cpxCursor in = {rest, false};
    const cpxSlice tag = cpxTakeBytes(&in, TAG_BYTES);
    cpxTakeU32(&in);
    if (in.hasFailed || !cpxSlicesAreEqual(tag, cpxSliceOfText(CPX_TAG_PLAY)) ||
        parser->recording->format < 2 || !parser->recording->saves.count)
        return CPX_OK;
    return readPlay(parser, in, true);
}

static cpxStatus readSections(Parser *parser, cpxSlice file) {
    cpxCursor in = {file, false};
    cpxStatus status = cpxTakeHeader(&in, CPX_FILE_REPLAY, parser->caller);
    if (status == CPX_OK)
        parser->recording->format = cpxU32At(file.bytes + CPX_HEADER_BYTES - sizeof(uint32_t));
    while (status == CPX_OK && in.rest.size) {
        const cpxSlice rest = in.rest;
        parser->offset = file.size - in.rest.size;
        cpxSection section;
        const cpxSectionState state = cpxTakeSection(&in, &section);
        if (state == CPX_SECTION_WHOLE) {
            status = readSection(parser, &section);
        } else if (parser->recording->isClosed) {
            return failSection(parser, "comes after the end");
        } else if (state == CPX_SECTION_CUT) {
            return endsInStop(file) ? failSection(parser, "has a wrong size")
                                    : readCutSection(parser, rest);
        } else {
            return endsInZeros(in.rest) ? CPX_OK : failSection(parser, "has a wrong checksum");
        }
    }
    return status;
}

cpxStatus cpxRecordingRead(cpxRecording *recording, cpxSlice file, const char *caller) {
    *recording = (cpxRecording){0};
    const cpxStatus status = readSections(&(Parser){recording, caller, 0, 0}, file);
    if (status != CPX_OK || !recording->saves.count) {
        cpxRecordingFree(recording);
        if (status != CPX_OK) return status;
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "the replay is cut short before its first save ends; use another copy");
    }
    recording->first = recording->saves.items[0].frame;
    recording->last = recording->blocks.count
                          ? recording->blocks.items[recording->blocks.count - 1].to
                          : recording->first;
    // No step leads on from a start beyond that, nor to it.
    cut(recording, recording->last);
    return CPX_OK;
}

void cpxRecordingFree(cpxRecording *recording) {
    cpxFree(recording->saves.items);
    cpxFree(recording->blocks.items);
    cpxFree(recording->patches.items);
    *recording = (cpxRecording){0};
}

const cpxRecordingSave *cpxRecordingSaveBefore(const cpxRecording *recording, cpxFrame frame) {
    CPX_ASSERT(recording->saves.count > 0);
    size_t after = 0;
    CPX_BISECT(after, recording->saves.count, recording->saves.items[after].frame <= frame);
    return &recording->saves.items[after ? after - 1 : 0];
}

const cpxStepBlock *cpxRecordingBlockAfter(const cpxRecording *recording, cpxFrame frame) {
    size_t index = 0;
    CPX_BISECT(index, recording->blocks.count, recording->blocks.items[index].to <= frame);
    return index < recording->blocks.count ? &recording->blocks.items[index] : NULL;
}

// A frame of input: a count of players, then for each its number, its input's size, a bit for each
// byte that has changed, and those bytes.

enum { PLAYER_HEAD_BYTES = 3 }; ///< At most: its number and its size.

static size_t maskBytes(size_t size) {
    return (size + 7) / 8;
}

static uint8_t *putPlayer(uint8_t *out, int player, const uint8_t *old, size_t oldSize,
                          const uint8_t *input, size_t size) {
    *out++ = (uint8_t)player;
    uint8_t *mask = cpxPutVarint(out, size);
    out = (uint8_t *)memset(mask, 0, maskBytes(size)) + maskBytes(size);
    for (size_t i = 0; i < size; i++) {
        if (input[i] == (i < oldSize ? old[i] : 0)) continue;
        mask[i / 8] |= (uint8_t)(1U << i % 8);
        *out++ = input[i];
    }
    return out;
}

static bool writeInputChanges(cpxBytes *out, const cpxInputs *before, const cpxInputs *after) {
    const size_t countAt = out->count;
    if (!CPX_PUSH(*out, 0)) return false;
    for (int player = cpxInputsNextChange(before, after, 0); player < CPX_MOST_PLAYERS;
         player = cpxInputsNextChange(before, after, player + 1)) {
        size_t oldSize = 0, size = 0;
        const uint8_t *old = cpxInputsGet(before, player, &oldSize);
        const uint8_t *input = cpxInputsGet(after, player, &size);
        uint8_t *room = cpxBytesRoom(out, PLAYER_HEAD_BYTES + maskBytes(size) + size);
        if (!room) return false;
        cpxBytesKeep(out, putPlayer(room, player, old, oldSize, input, size));
        out->items[countAt]++;
    }
    return true;
}

static uint8_t takeByte(cpxCursor *in) {
    const cpxSlice taken = cpxTakeBytes(in, 1);
    return taken.size ? *taken.bytes : 0;
}

static cpxStatus readPlayer(cpxCursor *in, int player, cpxInputs *inputs) {
    const uint64_t size = cpxTakeVarint(in);
    if (size > CPX_MOST_INPUT_BYTES) return CPX_ERROR_FORMAT;
    const uint8_t *mask = cpxTakeBytes(in, maskBytes((size_t)size)).bytes;
    size_t oldSize = 0;
    const uint8_t *old = inputs ? cpxInputsGet(inputs, player, &oldSize) : NULL;
    uint8_t input[CPX_MOST_INPUT_BYTES];
    for (size_t i = 0; i < size && !in->hasFailed; i++)
        input[i] = mask[i / 8] >> i % 8 & 1 ? takeByte(in) : i < oldSize ? old[i] : 0;
    if (in->hasFailed) return CPX_ERROR_FORMAT;
    return !inputs || cpxInputsSet(inputs, player, input, (size_t)size) ? CPX_OK : CPX_ERROR_MEMORY;
}

static cpxStatus readInputChanges(cpxCursor *in, cpxInputs *inputs) {
    int previous = -1;
    for (int count = takeByte(in); count > 0; count--) {
        const int player = takeByte(in);
        if (player <= previous || player >= CPX_MOST_PLAYERS) return CPX_ERROR_FORMAT;
        const cpxStatus status = readPlayer(in, player, inputs);
        if (status != CPX_OK) return status;
        previous = player;
    }
    return in->hasFailed ? CPX_ERROR_FORMAT : CPX_OK;
}

// A step: a byte of flags, its edits, its input and its check. Neither its first byte nor its last
// is ever 0, so zeros at the end of a file are not taken for a step.

enum { EDIT_BITS = 3, WAS_CONFIRMED = 4, IS_STEP = 0x80 };

static bool hasEditBytes(cpxStepEdit edit) {
    return edit == CPX_STEP_NUMBERS || edit == CPX_STEP_PATCH;
}

bool cpxWriteStep(cpxBytes *out, const cpxRecordedStep *step, const cpxInputs *before,
                  const cpxInputs *inputs) {
    CPX_ASSERT(step->check >> 31);
    uint8_t *at = cpxBytesRoom(out, 1 + CPX_VARINT_BYTES + step->editBytes.size);
    if (!at) return false;
    *at++ = (uint8_t)(IS_STEP | (step->wasConfirmed ? WAS_CONFIRMED : 0) | (int)step->edit);
    cpxBytesKeep(out, hasEditBytes(step->edit) ? cpxPutSlice(at, step->editBytes) : at);
    at = writeInputChanges(out, before, inputs) ? cpxBytesRoom(out, sizeof step->check) : NULL;
    if (at) cpxBytesKeep(out, cpxPutU32(at, step->check));
    return at != NULL;
}

cpxStatus cpxReadStep(const cpxStepBlock *block, cpxCursor *in, cpxRecordedStep *step,
                      cpxInputs *inputs) {
    *step = (cpxRecordedStep){.edit = CPX_STEP_EDITS_LOST};
    if (block->hasOnlyInput) return readInputChanges(in, inputs);
    const uint8_t flags = takeByte(in);
    if ((flags & ~(EDIT_BITS | WAS_CONFIRMED)) != IS_STEP) return CPX_ERROR_FORMAT;
    step->edit = (cpxStepEdit)(flags & EDIT_BITS);
    step->wasConfirmed = flags & WAS_CONFIRMED;
    if (hasEditBytes(step->edit)) step->editBytes = cpxTakeSlice(in);
    const cpxStatus status = readInputChanges(in, inputs);
    step->check = cpxTakeU32(in);
    return status != CPX_OK || step->check >> 31 ? status : CPX_ERROR_FORMAT;
}
