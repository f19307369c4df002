// Recording. Nothing is written when the world seeks, since it may seek again: the next step, which
// shows where play really goes on from, cuts the recording there. Frames here are the replay's.
#include "../base/assert.h"
#include "../format/file.h"
#include "check.h"
#include "patch.h"
#include "replay.h"

#include <errno.h>

enum {
    BLOCKS_A_SECOND = 3,  ///< Each ends with a check, and most with a hash.
    LONGEST_BLOCK = 1024, ///< In frames.
    /// In blocks: saves to seek by are 15 to 30 seconds apart, and within that take a KiB a second.
    LEAST_SAVE_GAP = 45,
    MOST_SAVE_GAP = 90,
    SAVE_BYTES_A_BLOCK = 1024 / BLOCKS_A_SECOND,
    /// A save waits this many blocks to be written, so that a rollback past it costs no room.
    SAVE_DELAY = 3,
    SIZE_OFFSET = 4 ///< Where a section has its size.
};

/// A step that is not in the file yet. Only a session keeps one waiting, until it is confirmed.
typedef struct Step {
    cpxStepEdit edit;
    cpxBytes editBytes;
    cpxInputs inputs;
    uint32_t check;
    cpxHashes hashes; ///< If it ends a block.
} Step;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a world has only one
typedef struct Recorder {
    cpxReplay replay;
    cpxFrame blockFrames; ///< Blocks end at the multiples of this.
    cpxFrame first, lastStart;

    // The file. Its last section may be a block that is still growing.
    cpxOutput file;
    size_t fileSize;
    cpxFrame written; ///< The frame that the next step to be written follows.
    cpxFrame fileEnd; ///< The frame that it would play to after a crash.
    cpxBytes section; ///< The one that is being written, or empty.
    size_t sectionWritten;
    cpxInputs lastInputs; ///< Of that block's last step.

    /// The steps after `written`, and then the one that is being made. Spare ones keep their
    /// memory.
    CPX_ARRAY(Step) steps;
    size_t waitingCount;
    bool hasGuesses; ///< Those that wait were made in a session.

    cpxBytes save; ///< Of `savedAt`, until it is written.
    bool saveFollowsChangedFuncs;
    cpxFrame savedAt, saveGap; ///< The newest save's frame, and how much later the next is due.

    /// What the next patch is to differ from: the skeleton of the newest save or patch, which the
    /// file has for as long as it keeps `skeletonAt`. It is empty once that is lost.
    cpxBytes skeleton;
    cpxFrame skeletonAt;
    bool isSkeletonWhole;          ///< It is still the save, since most games never need a patch.
    cpxBytes edited, nextSkeleton; ///< Working memory.

    bool hasWarned;
    cpxStatus failure; ///< After one, it records nothing more.
    cpxMessage message;
    bool isFailureKnown;
} Recorder;

static cpxFrame lastFrame(const Recorder *recorder) {
    return recorder->written + (cpxFrame)recorder->waitingCount;
}

// Writing sections.

static cpxStatus failWrite(const char *caller) {
    return cpxFail(CPX_ERROR_IO, caller,
                   "cannot write the replay: %s; recording has stopped, so check the disk and "
                   "record to a new file",
                   strerror(errno));
}

/// Writes what the section has gained.
static cpxStatus writeOut(Recorder *recorder, const char *caller) {
    const cpxSlice fresh = {recorder->section.items + recorder->sectionWritten,
                            recorder->section.count - recorder->sectionWritten};
    if (fresh.size > CPX_MOST_FILE_BYTES - recorder->fileSize)
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "the replay has reached its limit of 1 GiB; recording has stopped, so close "
                       "it and record to a new file");
    if (!cpxWriteOutput(recorder->file, fresh)) return failWrite(caller);
    recorder->fileSize += fresh.size;
    recorder->sectionWritten += fresh.size;
    return CPX_OK;
}

/// A block's size goes in last. Until then it seems to be cut short, which a reader allows for.
static cpxStatus endSection(Recorder *recorder, const char *caller) {
    cpxBytes *section = &recorder->section;
    const bool lacksSize = recorder->sectionWritten > 0;
    cpxStatus status =
        cpxEndSection(section, 0) ? writeOut(recorder, caller) : cpxFailMemory(caller);
    if (status == CPX_OK && lacksSize &&
        !cpxRewriteOutput(recorder->file, recorder->fileSize - section->count + SIZE_OFFSET,
                          (cpxSlice){section->items + SIZE_OFFSET, sizeof(uint32_t)}))
        status = failWrite(caller);
    section->count = recorder->sectionWritten = 0;
    return status;
}

/// Returns room for `size` bytes of its contents, or NULL.
static uint8_t *beginSection(cpxBytes *out, const char *tag, size_t size) {
    return cpxBeginSection(out, tag) ? cpxBytesRoom(out, size) : NULL;
}

static bool beginBlock(Recorder *recorder) {
    uint8_t *at = beginSection(&recorder->section, CPX_TAG_PLAY, CPX_VARINT_BYTES);
    if (!at) return false;
    cpxPutU32(recorder->section.items + SIZE_OFFSET, UINT32_MAX);
    cpxBytesKeep(&recorder->section, cpxPutVarint(at, (uint64_t)recorder->written));
    recorder->lastInputs.bytes.count = 0;
    return true;
}

/// It does nothing if none has begun.
static cpxStatus endBlock(Recorder *recorder, cpxHashes hashes, const char *caller) {
    if (!recorder->section.count) return CPX_OK;
    uint8_t *at = cpxBytesRoom(&recorder->section, 1 + 2 * sizeof(uint64_t));
    if (!at) return cpxFailMemory(caller);
    *at++ = 0;
    at = cpxPutU32(cpxPutU64(at, hashes.whole), (uint32_t)hashes.world);
    cpxBytesKeep(&recorder->section, cpxPutU32(at, (uint32_t)hashes.layout));
    return endSection(recorder, caller);
}

/// Appends the waiting save as a section, which is still to be ended. False if memory ran out.
static bool putSave(Recorder *recorder, cpxBytes *out, const char *tag) {
    uint8_t *at = beginSection(out, tag, (size_t)3 * CPX_VARINT_BYTES + recorder->save.count);
    if (!at) return false;
    at = cpxPutSlice(at, cpxSliceOf(&recorder->save));
    at = cpxPutVarint(at, (uint64_t)recorder->savedAt);
    cpxBytesKeep(out, cpxPutVarint(at, recorder->saveFollowsChangedFuncs));
    recorder->save.count = 0;
    return true;
}

/// It does nothing unless one is waiting that the file has reached.
static cpxStatus writeSave(Recorder *recorder, const char *tag, const char *caller) {
    if (!recorder->save.count || recorder->savedAt > recorder->written) return CPX_OK;
    const cpxStatus status = endBlock(recorder, (cpxHashes){0}, caller);
    if (status != CPX_OK) return status;
    return putSave(recorder, &recorder->section, tag) ? endSection(recorder, caller)
                                                      : cpxFailMemory(caller);
}

static cpxStatus addToBlock(Recorder *recorder, const Step *step, bool wasConfirmed,
                            const char *caller) {
    // A patch may differ from the waiting save.
    cpxStatus status =
        step->edit == CPX_STEP_PATCH ? writeSave(recorder, CPX_TAG_SAVE, caller) : CPX_OK;
    if (status != CPX_OK) return status;
    const cpxRecordedStep recorded = {step->edit, cpxSliceOf(&step->editBytes), wasConfirmed,
                                      step->check};
    if ((!recorder->section.count && !beginBlock(recorder)) ||
        !cpxWriteStep(&recorder->section, &recorded, &recorder->lastInputs, &step->inputs) ||
        !cpxInputsCopy(&recorder->lastInputs, &step->inputs))
        return cpxFailMemory(caller);
    if (++recorder->written % recorder->blockFrames != 0) return CPX_OK;
    status = endBlock(recorder, step->hashes, caller);
    const bool isSaveOld =
        recorder->written - recorder->savedAt >= SAVE_DELAY * recorder->blockFrames;
    return status == CPX_OK && isSaveOld ? writeSave(recorder, CPX_TAG_SAVE, caller) : status;
}

/// Writes the first `count` of the waiting steps.
static cpxStatus writeSteps(Recorder *recorder, size_t count, bool wereConfirmed,
                            const char *caller) {
    CPX_ASSERT(count <= recorder->waitingCount);
    if (!count) return CPX_OK;
    Step *steps = recorder->steps.items;
    cpxStatus status = CPX_OK;
    for (size_t i = 0; i < count && status == CPX_OK; i++)
        status = addToBlock(recorder, &steps[i], wereConfirmed, caller);
    recorder->waitingCount -= count;
    for (size_t i = 0; i < recorder->waitingCount; i++) CPX_SWAP(Step, steps[i], steps[i + count]);
    if (status == CPX_OK) status = writeOut(recorder, caller);
    if (status == CPX_OK) recorder->fileEnd = recorder->written;
    return status;
}

// Following the world.

/// Makes the recording end at `frame`, which is no later than it does.
static cpxStatus cutAt(Recorder *recorder, cpxFrame frame, const char *caller) {
    CPX_ASSERT(frame >= 0 && frame <= lastFrame(recorder));
    cpxTimelineCut(recorder->replay.world->timeline, frame);
    if (recorder->skeletonAt > frame) recorder->skeleton.count = 0;
    if (recorder->savedAt > frame) {
        recorder->save.count = 0;
        recorder->savedAt = frame;
        recorder->saveGap = 0;
    }
    recorder->waitingCount = frame > recorder->written ? (size_t)(frame - recorder->written) : 0;
    if (frame >= recorder->written) return CPX_OK;
    recorder->written = frame;
    return endBlock(recorder, (cpxHashes){0}, caller);
}

/// Saves the world, which is at the recording's last frame. After a failure nothing is waiting.
static cpxStatus takeSave(Recorder *recorder, const char *caller) {
    cpxBytes *save = &recorder->save;
    CPX_ASSERT(!save->count);
    cpxStatus status = cpxWriteSave(recorder->replay.world, save, caller);
    if (status == CPX_OK && !CPX_RESERVE(recorder->skeleton, save->count))
        status = cpxFailMemory(caller);
    if (status != CPX_OK) save->count = 0;
    const size_t wanted = save->count / SAVE_BYTES_A_BLOCK;
    const size_t gap = wanted < LEAST_SAVE_GAP  ? LEAST_SAVE_GAP
                       : wanted > MOST_SAVE_GAP ? MOST_SAVE_GAP
                                                : wanted;
    recorder->savedAt = lastFrame(recorder);
    recorder->saveGap = (cpxFrame)gap * recorder->blockFrames;
    if (status != CPX_OK) return status;
    recorder->saveFollowsChangedFuncs = cpxPlayHasChangedFuncs(recorder->replay.world);
    memcpy(recorder->skeleton.items, save->items, save->count);
    recorder->skeleton.count = save->count;
    recorder->skeletonAt = recorder->savedAt;
    recorder->isSkeletonWhole = true;
    return CPX_OK;
}

/// The save is in hand, and play goes on from it.
static cpxStatus noteStart(Recorder *recorder, const char *caller) {
    recorder->lastStart = recorder->written;
    if (recorder->first > recorder->written) recorder->first = recorder->written;
    return cpxReplayNoteFrame(&recorder->replay, caller);
}

/// `*saved` says whether the world could be saved. Other failures are the file's.
static cpxStatus writeStart(Recorder *recorder, cpxStatus *saved, const char *caller) {
    CPX_ASSERT(!recorder->waitingCount);
    cpxStatus status = writeSave(recorder, CPX_TAG_SAVE, caller);
    if (status != CPX_OK) return status;
    *saved = takeSave(recorder, caller);
    if (*saved != CPX_OK) return CPX_OK;
    status = noteStart(recorder, caller);
    return status == CPX_OK ? writeSave(recorder, CPX_TAG_START, caller) : status;
}

/// The world cannot be saved just now, as the last error says.
static void warnOnce(Recorder *recorder, const char *loss) {
    if (recorder->hasWarned) return;
    recorder->hasWarned = true;
    cpxWorldWarn(recorder->replay.world, "the replay lacks %s: %s", loss, cpxGetError());
}

static cpxStatus makePatch(Recorder *recorder, Step *step, const char *caller) {
    cpxWorld *world = recorder->replay.world;
    recorder->edited.count = 0;
    cpxStatus status = cpxWriteSave(world, &recorder->edited, caller);
    if (status != CPX_OK) return status;
    if (recorder->isSkeletonWhole) {
        if (cpxSkeletonOfSave(cpxSliceOf(&recorder->skeleton), &recorder->nextSkeleton) != CPX_OK)
            return cpxFailMemory(caller);
        CPX_SWAP(cpxBytes, recorder->skeleton, recorder->nextSkeleton);
        recorder->isSkeletonWhole = false;
    }
    cpxDisturbed disturbed = {0};
    const bool isMade =
        cpxBaselineFindDisturbed(&world->timeline->baseline, world->tracker, &disturbed) &&
        cpxWritePatch(cpxSliceOf(&recorder->skeleton), cpxSliceOf(&recorder->edited), &disturbed,
                      &recorder->nextSkeleton, &step->editBytes) == CPX_OK;
    cpxDisturbedFree(&disturbed);
    if (isMade) step->edit = CPX_STEP_PATCH;
    return isMade ? CPX_OK : cpxFailMemory(caller);
}

/// Puts the game's edits in `step`, or if it must, in a fresh start.
static cpxStatus recordEdits(Recorder *recorder, Step *step, const char *caller) {
    cpxEditKind kind = CPX_EDIT_NONE;
    cpxStatus status = cpxReplayFindEdits(&recorder->replay, &kind, &step->editBytes, caller);
    if (kind == CPX_EDIT_NUMBERS && step->editBytes.count) step->edit = CPX_STEP_NUMBERS;
    if (status != CPX_OK || kind <= CPX_EDIT_NUMBERS) return status;
    cpxMessage before;
    cpxSaveMessage(&before);
    cpxStatus saved = CPX_OK;
    if (kind == CPX_EDIT_OTHER && recorder->skeleton.count) {
        saved = makePatch(recorder, step, caller);
    } else {
        status = writeStart(recorder, &saved, caller);
    }
    if (status != CPX_OK || saved == CPX_ERROR_MEMORY) return status != CPX_OK ? status : saved;
    if (saved != CPX_OK) {
        // A game that makes the same edits in playback still gets the same run.
        step->edit = CPX_STEP_EDITS_LOST;
        recorder->skeleton.count = 0;
        warnOnce(recorder, "edits made between steps");
    }
    cpxRestoreMessage(&before);
    return CPX_OK;
}

/// Where the world is, as near as the recording reaches.
static cpxFrame placeOfWorld(const Recorder *recorder) {
    const cpxFrame frame = cpxTimelineFrame(recorder->replay.world);
    // What a session has loaded takes the place of its guesses.
    const cpxFrame last = cpxReplayIsBroken(&recorder->replay) && recorder->replay.world->session
                              ? recorder->written
                              : lastFrame(recorder);
    return frame < 0 ? 0 : frame > last ? last : frame;
}

/// Makes the recording end with the world as it now is.
static cpxStatus resume(Recorder *recorder, const char *caller) {
    cpxReplay *replay = &recorder->replay;
    cpxWorld *world = replay->world;
    const cpxFrame frame = placeOfWorld(recorder);
    // A history's copy of a start's frame may lack edits that the start's save has.
    const bool needsStart = cpxReplayIsBroken(replay) || frame != cpxTimelineFrame(world) ||
                            (cpxReplayWasRestored(replay) && frame <= recorder->lastStart);
    cpxReplayMarkInSync(replay);
    cpxTimelineSetFrame(world, frame);
    cpxStatus status = cutAt(recorder, frame, caller);
    // Once play goes on alone from a session's guesses, they are what was played.
    if (status == CPX_OK && (needsStart || !world->session))
        status = writeSteps(recorder, recorder->waitingCount, false, caller);
    if (status != CPX_OK) return status;

    if (recorder->steps.count == recorder->waitingCount && !CPX_PUSH(recorder->steps, (Step){0}))
        return cpxFailMemory(caller);
    Step *step = &recorder->steps.items[recorder->waitingCount];
    step->edit = CPX_STEP_UNEDITED;
    // A session lets no edit stand between its frames.
    if (!needsStart) return recorder->waitingCount ? CPX_OK : recordEdits(recorder, step, caller);
    cpxStatus saved = CPX_OK;
    status = writeStart(recorder, &saved, caller);
    return status != CPX_OK ? status : saved;
}

/// Without this save the replay is only slower to seek in, so a failure is a warning.
static void saveToSeekBy(Recorder *recorder, const char *caller) {
    if (lastFrame(recorder) - recorder->savedAt < recorder->saveGap || recorder->save.count) return;
    cpxMessage before;
    cpxSaveMessage(&before);
    if (takeSave(recorder, caller) != CPX_OK) warnOnce(recorder, "a save to seek by");
    cpxRestoreMessage(&before);
}

/// A hash reads what rests too, so the more that outweighs what moves, the fewer blocks have one.
static cpxFrame blocksPerHash(const cpxLedger *ledger) {
    enum { CHEAP_ENTRIES = 500, MOST_BLOCKS = 16 };
    const size_t ratio = ledger->entries.count / (2 * ledger->watched.count + CHEAP_ENTRIES);
    // A power of two, so that however it varies, every multiple of the largest has a hash.
    cpxFrame blocks = 1;
    while (blocks < MOST_BLOCKS && (size_t)blocks <= ratio) blocks *= 2;
    return blocks;
}

static cpxStatus addStep(Recorder *recorder, const char *caller) {
    cpxReplay *replay = &recorder->replay;
    cpxWorld *world = replay->world;
    Step *step = &recorder->steps.items[recorder->waitingCount++];
    recorder->hasGuesses = world->session != NULL;
    const cpxFrame frame = world->timeline->end = lastFrame(recorder);
    CPX_ASSERT(frame == cpxTimelineFrame(world));
    if (step->edit == CPX_STEP_PATCH) {
        CPX_SWAP(cpxBytes, recorder->skeleton, recorder->nextSkeleton);
        recorder->skeletonAt = frame;
    }
    if (!cpxInputsCopy(&step->inputs, &world->input.latched)) return cpxFailMemory(caller);
    const cpxStatus status = cpxReplayNoteFrame(replay, caller);
    if (status != CPX_OK) return status;
    step->check = replay->check;
    const bool endsBlock = frame % recorder->blockFrames == 0;
    const bool isHashed = frame % (recorder->blockFrames * blocksPerHash(&world->ledger)) == 0;
    const uint64_t hash = isHashed ? cpxWorldGetHash(world) : 0;
    step->hashes = hash ? cpxHashValueList(&replay->values, hash) : (cpxHashes){0};
    const size_t sure = world->session ? 0 : recorder->waitingCount;
    const cpxStatus wrote = writeSteps(recorder, sure, false, caller);
    if (wrote == CPX_OK && endsBlock) saveToSeekBy(recorder, caller);
    return wrote;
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

void cpxRecorderConfirm(cpxReplay *replay, cpxFrame confirmed) {
    Recorder *recorder = (Recorder *)replay;
    const cpxFrame count = confirmed + replay->world->timeline->offset - recorder->written;
    if (recorder->failure != CPX_OK || cpxReplayIsBroken(replay) || count <= 0) return;
    const size_t waiting = recorder->waitingCount;
    noteOutcome(recorder, writeSteps(recorder, count < (cpxFrame)waiting ? (size_t)count : waiting,
                                     true, "cpxWorldStep"));
}

// Its life.

static void freeRecorder(Recorder *recorder) {
    cpxReplayLeaveWorld(&recorder->replay);
    for (size_t i = 0; i < recorder->steps.count; i++) {
        cpxFree(recorder->steps.items[i].editBytes.items);
        cpxFree(recorder->steps.items[i].inputs.bytes.items);
    }
    void *const arrays[] = {
        recorder->steps.items,           recorder->section.items, recorder->save.items,
        recorder->skeleton.items,        recorder->edited.items,  recorder->nextSkeleton.items,
        recorder->lastInputs.bytes.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(recorder);
}

cpxFrame cpxRecorderFrame(const cpxReplay *replay) {
    const Recorder *recorder = (const Recorder *)replay;
    const bool isAhead = replay->world->isStepping || recorder->failure != CPX_OK;
    return isAhead ? cpxTimelineFrame(replay->world) : placeOfWorld(recorder);
}

cpxFrame cpxRecorderLastFrame(const cpxReplay *replay) {
    const Recorder *recorder = (const Recorder *)replay;
    if (recorder->failure != CPX_OK) return recorder->fileEnd;
    const cpxFrame frame = cpxRecorderFrame(replay);
    const bool mayBeGuess = replay->world->session || recorder->hasGuesses;
    if (mayBeGuess && frame > recorder->written) return recorder->written;
    return frame < recorder->first ? recorder->first : frame;
}

static cpxStatus writeEnd(Recorder *recorder, const char *caller) {
    const cpxFrame last = cpxRecorderLastFrame(&recorder->replay);
    const bool isAtEnd =
        last == recorder->written && last == cpxTimelineFrame(recorder->replay.world);
    const cpxHashes hashes = isAtEnd ? cpxReplayGetNotedHashes(&recorder->replay) : (cpxHashes){0};
    cpxStatus status = endBlock(recorder, hashes, caller);
    if (status == CPX_OK) status = cutAt(recorder, last, caller);
    if (status == CPX_OK) status = writeSave(recorder, CPX_TAG_SAVE, caller);
    if (status != CPX_OK) return status;
    uint8_t *at = beginSection(&recorder->section, CPX_TAG_STOP, sizeof(uint64_t));
    if (!at) return cpxFailMemory(caller);
    cpxBytesKeep(&recorder->section, cpxPutU64(at, (uint64_t)last));
    return endSection(recorder, caller);
}

cpxStatus cpxRecorderClose(cpxReplay *replay, const char *caller) {
    Recorder *recorder = (Recorder *)replay;
    if (recorder->failure != CPX_OK) cpxRestoreMessage(&recorder->message);
    cpxStatus status = recorder->failure != CPX_OK ? recorder->failure : writeEnd(recorder, caller);
    if (!cpxCloseOutput(recorder->file) && status == CPX_OK) status = failWrite(caller);
    freeRecorder(recorder);
    return status;
}

/// The header, the head and the first start. False if memory ran out.
static bool putBeginning(Recorder *recorder, cpxBytes *out, uint64_t fingerprint) {
    if (!cpxAppendHeader(out, CPX_FILE_REPLAY)) return false;
    const size_t head = out->count;
    uint8_t *at = beginSection(out, CPX_TAG_HEAD, sizeof(uint64_t) + CPX_VARINT_BYTES);
    if (at) cpxBytesKeep(out, cpxPutVarint(cpxPutU64(at, fingerprint), CPX_VERSION));
    if (!at || !cpxEndSection(out, head)) return false;
    const size_t start = out->count;
    return putSave(recorder, out, CPX_TAG_START) && cpxEndSection(out, start);
}

/// Replacing the file is the last thing that can fail, so a failure keeps the old one.
static cpxStatus openFile(Recorder *recorder, const char *path, uint64_t fingerprint,
                          const char *caller) {
    cpxWorld *world = recorder->replay.world;
    world->timeline = cpxAllocate(1, sizeof *world->timeline);
    if (!world->timeline) return cpxFailMemory(caller);
    world->timeline->end = world->frame;
    cpxStatus status = takeSave(recorder, caller);
    if (status == CPX_OK) status = noteStart(recorder, caller);
    if (status != CPX_OK) return status;
    world->timeline->levelStart = (cpxLevelStart){
        world->frame, {cpxFileKey(cpxSliceOf(&recorder->save)), cpxSnapshotKey(world)}};
    cpxBytes *out = &recorder->section;
    if (!putBeginning(recorder, out, fingerprint)) return cpxFailMemory(caller);
    status = cpxReplaceFile(path, cpxSliceOf(out), &recorder->file, caller);
    recorder->fileSize = out->count;
    out->count = 0;
    return status;
}

cpxStatus cpxRecorderOpen(cpxWorld *world, const char *path, uint64_t fingerprint,
                          const char *caller) {
    Recorder *recorder = cpxAllocate(1, sizeof *recorder);
    if (!recorder) return cpxFailMemory(caller);
    recorder->replay.world = world;
    recorder->first = recorder->written = recorder->fileEnd = world->frame;
    const double frames = round(1 / (BLOCKS_A_SECOND * world->dt));
    recorder->blockFrames = (cpxFrame)fmax(fmin(frames, LONGEST_BLOCK), 1);
    const cpxStatus status = openFile(recorder, path, fingerprint, caller);
    if (status != CPX_OK) {
        freeRecorder(recorder);
        return status;
    }
    cpxReplayMarkInSync(&recorder->replay);
    world->replay = &recorder->replay;
    return CPX_OK;
}
