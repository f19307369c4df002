// Recording. Nothing is done when the world seeks, since it may seek again: the next step, which
// shows where play really goes on from, cuts the recording there.
#include "../base/assert.h"
#include "../format/file.h"
#include "replay.h"

#include <errno.h>

enum {
    BLOCKS_A_SECOND = 3,  ///< Each ends with a hash, which costs about a step.
    BLOCKS_A_WRITE = 2,   ///< A write costs most of a small world's step.
    LONGEST_BLOCK = 1024, ///< In frames.
    /// In blocks: saves to seek by are 15 to 30 seconds apart, and within that take a KiB a
    /// second.
    LEAST_SAVE_GAP = 45,
    MOST_SAVE_GAP = 90,
    SAVE_BYTES_A_BLOCK = 1024 / BLOCKS_A_SECOND,
    /// A save waits this many blocks to be written, so that a rollback past it costs no room.
    SAVE_DELAY = 3
};

typedef struct Recorder {
    cpxReplay replay;
    cpxOutput file;
    cpxBytes out;         ///< Sections that are not yet written.
    int blocksOut;        ///< How many of those are blocks.
    cpxFrame blockFrames; ///< Blocks end at the multiples of this.
    cpxFrame first;       ///< Of the recording.
    cpxFrame lastStart;   ///< The frame of its newest start.
    cpxFrame from, to; ///< The steps between these are in no section yet; `to` ends the recording.
    cpxInputs *inputs; ///< Theirs, with room for a whole block.
    cpxBytes save;     ///< Of `savedAt`, until it is written.
    cpxFrame savedAt, saveGap; ///< The newest save's frame, and how much later the next is due.
    cpxFrame writtenTo;        ///< The frame that the file ends with.
    size_t writtenBytes;
    bool hasWarned;

    cpxStatus failure; ///< After one, it records nothing more.
    cpxMessage message;
    bool isFailureKnown;
} Recorder;

/// Returns room for `size` bytes of its contents, or NULL.
static uint8_t *beginSection(cpxBytes *out, const char *tag, size_t size) {
    return cpxBeginSection(out, tag) ? cpxBytesRoom(out, size) : NULL;
}

// Sections. Each of these appends to `out`, and is false if memory ran out.

static bool putHead(cpxBytes *out, uint64_t fingerprint) {
    if (!cpxAppendHeader(out, CPX_FILE_REPLAY)) return false;
    const size_t start = out->count;
    uint8_t *at = beginSection(out, CPX_TAG_HEAD, sizeof(uint64_t) + CPX_VARINT_BYTES);
    if (at) cpxBytesKeep(out, cpxPutVarint(cpxPutU64(at, fingerprint), CPX_VERSION));
    return at && cpxEndSection(out, start);
}

/// It empties `save`.
static bool putSave(cpxBytes *out, const char *tag, cpxBytes *save) {
    const size_t start = out->count;
    uint8_t *at = beginSection(out, tag, CPX_VARINT_BYTES + save->count);
    if (at) cpxBytesKeep(out, cpxPutSlice(at, (cpxSlice){save->items, save->count}));
    save->count = 0;
    return at && cpxEndSection(out, start);
}

static bool putWaitingSave(Recorder *recorder) {
    return !recorder->save.count || putSave(&recorder->out, CPX_TAG_SAVE, &recorder->save);
}

static bool putSteps(Recorder *recorder, cpxHashes hashes) {
    static const cpxInputs none = {{0}};
    cpxBytes *out = &recorder->out;
    const size_t start = out->count, count = (size_t)(recorder->to - recorder->from);
    if (!count) return true;
    uint8_t *at = beginSection(out, CPX_TAG_STEPS, (size_t)2 * CPX_VARINT_BYTES + sizeof(uint64_t));
    if (!at) return false;
    at = cpxPutVarint(cpxPutVarint(at, (uint64_t)recorder->from), count);
    cpxBytesKeep(out, cpxPutU64(at, hashes.whole));
    for (size_t i = 0; i < count; i++) {
        if (!cpxWriteInputChanges(out, i ? &recorder->inputs[i - 1] : &none, &recorder->inputs[i]))
            return false;
    }
    at = cpxBytesRoom(out, 2 * sizeof(uint32_t));
    if (!at) return false;
    cpxBytesKeep(out, cpxPutU32(cpxPutU32(at, (uint32_t)hashes.world), (uint32_t)hashes.layout));
    recorder->from = recorder->to;
    return cpxEndSection(out, start);
}

static bool putStop(Recorder *recorder) {
    cpxBytes *out = &recorder->out;
    const size_t start = out->count;
    const cpxFrame last = recorder->to > recorder->first ? recorder->to : recorder->first;
    uint8_t *at = beginSection(out, CPX_TAG_STOP, sizeof(uint64_t));
    if (at) cpxBytesKeep(out, cpxPutU64(at, (uint64_t)last));
    return at && cpxEndSection(out, start);
}

static cpxStatus failWrite(const char *caller) {
    return cpxFail(CPX_ERROR_IO, caller,
                   "cannot write the replay: %s; recording has stopped, so check the disk and "
                   "record to a new file",
                   strerror(errno));
}

static cpxStatus writeOut(Recorder *recorder, const char *caller) {
    const size_t size = recorder->out.count;
    recorder->out.count = 0;
    recorder->blocksOut = 0;
    if (size > CPX_MOST_FILE_BYTES - recorder->writtenBytes)
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "the replay has reached its limit of 1 GiB; recording has stopped, so close "
                       "it and record to a new file");
    if (!cpxWriteOutput(recorder->file, (cpxSlice){recorder->out.items, size}))
        return failWrite(caller);
    recorder->writtenBytes += size;
    recorder->writtenTo = recorder->to;
    return CPX_OK;
}

// Following the world.

/// Makes the recording end no later than `frame`.
static void cutAt(Recorder *recorder, cpxFrame frame) {
    if (recorder->to > frame) recorder->to = frame;
    if (recorder->from > frame) recorder->from = frame;
    if (recorder->savedAt <= frame) return;
    recorder->save.count = 0;
    recorder->savedAt = frame;
    recorder->saveGap = 0;
}

static cpxStatus takeSave(Recorder *recorder, const char *caller) {
    const cpxStatus status = cpxWriteSave(recorder->replay.world, &recorder->save, caller);
    if (status != CPX_OK) recorder->save.count = 0;
    const size_t wanted = recorder->save.count / SAVE_BYTES_A_BLOCK;
    const size_t gap = wanted < LEAST_SAVE_GAP  ? LEAST_SAVE_GAP
                       : wanted > MOST_SAVE_GAP ? MOST_SAVE_GAP
                                                : wanted;
    recorder->savedAt = recorder->to;
    recorder->saveGap = (cpxFrame)gap * recorder->blockFrames;
    return status;
}

static cpxStatus putStart(Recorder *recorder, const char *caller) {
    recorder->lastStart = recorder->from = recorder->to = cpxWorldGetFrame(recorder->replay.world);
    if (recorder->first > recorder->to) recorder->first = recorder->to;
    const cpxStatus status = takeSave(recorder, caller);
    if (status != CPX_OK) return status;
    return putSave(&recorder->out, CPX_TAG_START, &recorder->save) ? CPX_OK : cpxFailMemory(caller);
}

/// Makes the recording end with the world as it now is.
static cpxStatus resume(Recorder *recorder, const char *caller) {
    cpxReplay *replay = &recorder->replay;
    const cpxFrame frame = cpxWorldGetFrame(replay->world);
    // A history's copy of a start's frame may lack edits that the start's save has.
    const bool needsStart = cpxReplayIsBroken(replay) || frame > recorder->to ||
                            (cpxReplayWasRestored(replay) && frame <= recorder->lastStart);
    cpxReplayCatchUp(replay);
    cutAt(recorder, frame);
    if (!needsStart) return CPX_OK;
    if (!putSteps(recorder, (cpxHashes){0}) || !putWaitingSave(recorder))
        return cpxFailMemory(caller);
    // The steps up to here are worth keeping even if the save fails.
    cpxStatus status = writeOut(recorder, caller);
    if (status == CPX_OK) status = putStart(recorder, caller);
    return status == CPX_OK ? writeOut(recorder, caller) : status;
}

/// Without this save the replay is only slower to seek in, so a failure is a warning.
static void saveToSeekBy(Recorder *recorder, const char *caller) {
    if (takeSave(recorder, caller) == CPX_OK || recorder->hasWarned) return;
    recorder->hasWarned = true;
    cpxWorldWarn(recorder->replay.world, "the replay lacks a save to seek by: %s", cpxGetError());
}

static cpxStatus addStep(Recorder *recorder, const char *caller) {
    cpxWorld *world = recorder->replay.world;
    CPX_ASSERT(cpxWorldGetFrame(world) == recorder->to + 1);
    if (!cpxInputsCopy(&recorder->inputs[recorder->to - recorder->from], &world->input.latched))
        return cpxFailMemory(caller);
    if (++recorder->to % recorder->blockFrames != 0) return CPX_OK;

    cpxMessage before;
    cpxSaveMessage(&before);
    const bool isSaveOld = recorder->to - recorder->savedAt >= SAVE_DELAY * recorder->blockFrames;
    if (!putSteps(recorder, cpxWorldGetHashes(world)) || (isSaveOld && !putWaitingSave(recorder)))
        return cpxFailMemory(caller);
    if (recorder->to - recorder->savedAt >= recorder->saveGap) saveToSeekBy(recorder, caller);
    cpxRestoreMessage(&before);
    return ++recorder->blocksOut < BLOCKS_A_WRITE ? CPX_OK : writeOut(recorder, caller);
}

static void noteOutcome(Recorder *recorder, cpxStatus status) {
    recorder->failure = status;
    if (status != CPX_OK) cpxSaveMessage(&recorder->message);
}

void cpxRecorderBeforeStep(cpxReplay *replay, const char *caller) {
    Recorder *recorder = (Recorder *)replay;
    if (recorder->failure == CPX_OK) noteOutcome(recorder, resume(recorder, caller));
}

cpxStatus cpxRecorderAfterStep(cpxReplay *replay, const char *caller) {
    Recorder *recorder = (Recorder *)replay;
    if (recorder->isFailureKnown) return CPX_OK;
    if (recorder->failure == CPX_OK) noteOutcome(recorder, addStep(recorder, caller));
    recorder->isFailureKnown = recorder->failure != CPX_OK;
    if (recorder->isFailureKnown) cpxRestoreMessage(&recorder->message);
    return recorder->failure;
}

// Its life.

static void freeRecorder(Recorder *recorder) {
    for (cpxFrame i = 0; recorder->inputs && i < recorder->blockFrames; i++)
        cpxFree(recorder->inputs[i].bytes.items);
    cpxFree(recorder->inputs);
    cpxFree(recorder->out.items);
    cpxFree(recorder->save.items);
    cpxFree(recorder);
}

/// It takes no last hash, which edits since the last step would spoil.
cpxStatus cpxRecorderClose(cpxReplay *replay, const char *caller) {
    Recorder *recorder = (Recorder *)replay;
    cpxStatus status = recorder->failure;
    if (status != CPX_OK) {
        cpxRestoreMessage(&recorder->message);
    } else {
        cutAt(recorder, cpxWorldGetFrame(recorder->replay.world));
        status = putSteps(recorder, (cpxHashes){0}) && putWaitingSave(recorder) && putStop(recorder)
                     ? writeOut(recorder, caller)
                     : cpxFailMemory(caller);
    }
    if (!cpxCloseOutput(recorder->file) && status == CPX_OK) status = failWrite(caller);
    replay->world->replay = NULL;
    freeRecorder(recorder);
    return status;
}

cpxFrame cpxRecorderLastFrame(const cpxReplay *replay) {
    const Recorder *recorder = (const Recorder *)replay;
    return recorder->failure == CPX_OK ? cpxWorldGetFrame(replay->world) : recorder->writtenTo;
}

/// Replacing the file is the last thing that can fail, so a failure keeps the old one.
static cpxStatus openFile(Recorder *recorder, const char *path, uint64_t fingerprint,
                          const char *caller) {
    recorder->inputs = cpxAllocate((size_t)recorder->blockFrames, sizeof *recorder->inputs);
    if (!recorder->inputs || !putHead(&recorder->out, fingerprint)) return cpxFailMemory(caller);
    cpxStatus status = putStart(recorder, caller);
    if (status == CPX_OK)
        status = cpxReplaceFile(path, (cpxSlice){recorder->out.items, recorder->out.count},
                                &recorder->file, caller);
    if (status != CPX_OK) return status;
    recorder->writtenBytes = recorder->out.count;
    recorder->writtenTo = recorder->to;
    recorder->out.count = 0;
    return CPX_OK;
}

cpxStatus cpxRecorderOpen(cpxWorld *world, const char *path, uint64_t fingerprint,
                          const char *caller) {
    Recorder *recorder = cpxAllocate(1, sizeof *recorder);
    if (!recorder) return cpxFailMemory(caller);
    recorder->replay.world = world;
    recorder->first = world->frame;
    const double frames = round(1 / (BLOCKS_A_SECOND * world->dt));
    recorder->blockFrames = (cpxFrame)fmax(fmin(frames, LONGEST_BLOCK), 1);
    const cpxStatus status = openFile(recorder, path, fingerprint, caller);
    if (status != CPX_OK) {
        freeRecorder(recorder);
        return status;
    }
    cpxReplayCatchUp(&recorder->replay);
    world->replay = &recorder->replay;
    return CPX_OK;
}
