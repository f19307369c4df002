// Recording a whole run as its seeds and its input, and playing that back. docs/format.md has the
// file. Nothing is buffered, so it has every tick that began before a crash.
#include "../format/file.h"
#include "../save/save.h"
#include "dropin.h"

#include <errno.h>
#include <inttypes.h>

static const char headTag[] = "TICK";

enum { TICK_FORMAT = 1 };

/// A record's first byte.
typedef enum Record {
    RECORD_SEED = 'S',      ///< A u64.
    RECORD_TICK = 'T',      ///< The rewind speed as a double, and then the input.
    RECORD_SAME_TICK = 'R', ///< As the last tick.
    RECORD_HASH = 'H'       ///< A u32, once the tick has ended.
} Record;

struct cpxTickFile {
    bool isPlaying;
    cpxOutput output;
    int writeError; ///< The errno of a write that failed.
    cpxBytes bytes; ///< The file, or the head while it is written.
    cpxCursor in;
    bool isFromOtherBuild, hasParted;
    int64_t ticks;
    size_t tickSize;
    uint8_t *tick, *nextTick; ///< The last RECORD_TICK, and room for another.
};

static void closeInputFile(void) {
    cpxTickFile *file = cpxDropin.file;
    if (file->output.descriptor >= 0) (void)cpxCloseOutput(file->output);
    cpxFree(file->bytes.items);
    cpxFree(file);
    cpxDropin.file = NULL;
}

static cpxStatus newFile(const char *path, bool isPlaying, const char *caller) {
    if (cpxRefuseNull(path, "path", caller)) return CPX_ERROR_ARGUMENT;
    const cpxStatus status = cpxDropinCheckBetweenTicks(caller);
    if (status != CPX_OK) return status;
    if (cpxDropin.file || cpxDropinFindSession())
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the game has a file or a session already; use one in a run");
    if (cpxDropin.tick || cpxDropin.hasHadLevel || cpxDropin.hasBeenSeeded)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the game has begun; call it before the first srand, space and tick");
    const size_t tickSize = 1 + sizeof(double) + cpxDropinInputSize();
    cpxTickFile *file = cpxAllocate(1, sizeof *file + 2 * tickSize);
    if (!file) return cpxFailMemory(caller);
    uint8_t *room = (uint8_t *)(file + 1);
    *file = (cpxTickFile){isPlaying, {-1}, .tickSize = tickSize, room, room + tickSize};
    cpxDropin.file = file;
    return CPX_OK;
}

static cpxStatus start(const char *path, bool isPlaying,
                       cpxStatus (*open)(cpxTickFile *, const char *, const char *),
                       const char *caller) {
    cpxStatus status = newFile(path, isPlaying, caller);
    if (status != CPX_OK) return cpxDropinReport(status);
    status = open(cpxDropin.file, path, caller);
    if (status != CPX_OK) closeInputFile();
    return cpxDropinReport(status);
}

/// Of the levels, the generators and the clock. 0 if memory ran out.
static uint32_t hashGame(void) {
    const uint64_t hash = cpxWorldGetHash(cpxDropin.root);
    return hash ? (uint32_t)hash | 1 : 0;
}

// Recording.

static cpxStatus create(cpxTickFile *file, const char *path, const char *caller) {
    cpxBytes *head = &file->bytes;
    const uint64_t fingerprint = cpxGetFingerprint();
    uint8_t *out =
        fingerprint && cpxAppendHeader(head, CPX_FILE_REPLAY) && cpxBeginSection(head, headTag)
            ? cpxBytesRoom(head, 4 * sizeof(uint64_t))
            : NULL;
    if (!out) return cpxFailMemory(caller);
    out = cpxPutDouble(cpxPutU64(cpxPutU32(out, TICK_FORMAT), fingerprint), cpxDropin.dt);
    cpxBytesKeep(head, cpxPutU32(out, (uint32_t)cpxDropinInputSize()));
    if (!cpxEndSection(head, CPX_HEADER_BYTES)) return cpxFailMemory(caller);
    return cpxReplaceFile(path, cpxSliceOf(head), &file->output, caller);
}

cpxStatus cpxDropinRecord(const char *path) {
    return start(path, false, create, __func__);
}

static void append(cpxTickFile *file, const uint8_t *record, size_t size) {
    if (!file->writeError && !cpxWriteOutput(file->output, (cpxSlice){record, size}))
        file->writeError = errno ? errno : EIO;
}

static void writeTick(cpxTickFile *file, double rewindSpeed) {
    file->nextTick[0] = RECORD_TICK;
    cpxDropinReadInput(cpxPutDouble(file->nextTick + 1, rewindSpeed));
    const bool isSame = memcmp(file->nextTick, file->tick, file->tickSize) == 0;
    memcpy(file->tick, file->nextTick, file->tickSize);
    const uint8_t same = RECORD_SAME_TICK;
    append(file, isSame ? &same : file->tick, isSame ? 1 : file->tickSize);
}

static cpxStatus writeHash(cpxTickFile *file, const char *caller) {
    uint8_t record[1 + sizeof(uint32_t)] = {RECORD_HASH};
    cpxPutU32(record + 1, hashGame());
    append(file, record, sizeof record);
    if (!file->writeError) return CPX_OK;
    const cpxStatus status =
        cpxFail(CPX_ERROR_IO, caller, "the recording ends by tick %" PRId64 ": %s", file->ticks,
                strerror(file->writeError));
    closeInputFile();
    return status;
}

// Playing.

static cpxStatus readHead(cpxTickFile *file, const char *path, const char *caller) {
    cpxStatus status = cpxReadFile(path, &file->bytes, caller);
    if (status != CPX_OK) return status;
    file->in = (cpxCursor){{file->bytes.items, file->bytes.count}, false};
    status = cpxTakeHeader(&file->in, CPX_FILE_REPLAY, caller);
    if (status != CPX_OK) return status;
    cpxSection section;
    if (cpxTakeSection(&file->in, &section) != CPX_SECTION_WHOLE ||
        strcmp(section.tag, headTag) != 0)
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "the file is damaged, or is not from cpxDropinRecord; one from "
                       "cpxReplayRecord is for cpxReplayPlay");
    cpxCursor head = {section.contents, false};
    const uint32_t format = cpxTakeU32(&head);
    file->isFromOtherBuild = cpxTakeU64(&head) != cpxGetFingerprint();
    const cpxSlice dt = cpxTakeBytes(&head, sizeof(double));
    const uint32_t inputSize = cpxTakeU32(&head);
    if (head.hasFailed || format != TICK_FORMAT)
        return cpxFail(CPX_ERROR_FORMAT, caller, "the file is from a later release; play it there");
    if (cpxDoubleAt(dt.bytes) == cpxDropin.dt && inputSize == cpxDropinInputSize()) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "the file has a step of %g s and %" PRIu32
                   " bytes of input, and the game %g and "
                   "%zu; play it with the game that recorded it, after cpxDropinAddInput",
                   cpxDoubleAt(dt.bytes), inputSize, cpxDropin.dt, cpxDropinInputSize());
}

cpxStatus cpxDropinPlay(const char *path) {
    return start(path, true, readHead, __func__);
}

/// Takes the next record if it is whole and of that kind, and returns what follows its first byte.
static const uint8_t *take(cpxTickFile *file, Record kind, size_t size) {
    const cpxSlice rest = file->in.rest;
    if (rest.size < 1 + size || rest.bytes[0] != kind) return NULL;
    return cpxTakeBytes(&file->in, 1 + size).bytes + 1;
}

/// A crash may have cut the last record short.
static bool hasMore(const cpxTickFile *file) {
    const cpxSlice rest = file->in.rest;
    if (!rest.size) return false;
    if (rest.bytes[0] == RECORD_TICK) return rest.size >= file->tickSize;
    if (rest.bytes[0] == RECORD_SEED) return rest.size > sizeof(uint64_t);
    return rest.bytes[0] != RECORD_HASH || rest.size > sizeof(uint32_t);
}

cpBool cpxDropinIsPlaying(void) {
    const cpxTickFile *file = cpxDropin.file;
    return file && file->isPlaying && (cpxDropin.isTicking || hasMore(file));
}

/// Seeds that the game did not ask for.
static void skipSeeds(cpxTickFile *file) {
    while (take(file, RECORD_SEED, sizeof(uint64_t))) continue;
}

static cpxStatus readTick(cpxTickFile *file, double *rewindSpeed, const char *caller) {
    skipSeeds(file);
    if (!hasMore(file)) {
        closeInputFile();
        return CPX_OK;
    }
    const uint8_t *tick = take(file, RECORD_TICK, file->tickSize - 1);
    if (tick) memcpy(file->tick, tick - 1, file->tickSize);
    const double speed = cpxDoubleAt(file->tick + 1);
    if ((!tick && !(file->tick[0] && take(file, RECORD_SAME_TICK, 0))) ||
        !(speed >= 0 && isfinite(speed))) {
        const cpxStatus status = cpxFail(
            CPX_ERROR_FORMAT, caller,
            "the file is damaged at tick %" PRId64 ", so the player takes over", file->ticks);
        closeInputFile();
        return status;
    }
    *rewindSpeed = speed;
    cpxDropinReadInput(cpxDropin.liveInput.items);
    cpxDropinWriteInput(file->tick + 1 + sizeof(double));
    return CPX_OK;
}

static cpxStatus checkHash(cpxTickFile *file, const char *caller) {
    skipSeeds(file);
    const uint8_t *record = take(file, RECORD_HASH, sizeof(uint32_t));
    const uint32_t recorded = record && !file->hasParted ? cpxU32At(record) : 0;
    const uint32_t hash = recorded ? hashGame() : 0;
    cpxDropinWriteInput(cpxDropin.liveInput.items);
    if (!hash || hash == recorded) return CPX_OK;
    file->hasParted = true;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "the replay parts from the recording at tick %" PRId64 "; %s", file->ticks,
                   file->isFromOtherBuild
                       ? "it is from a build that computes differently, so play it on that one"
                       : "play it with the game that recorded it, whose ticks must read only "
                         "variables of cpxDropinAddInput, and no real clock");
}

// Either way.

uint64_t cpxTickFileSeed(uint64_t seed) {
    cpxTickFile *file = cpxDropin.file;
    cpxDropin.hasBeenSeeded = true;
    // Verify may be called in one run and not in the other.
    if (!file || (cpxDropin.driver && cpxDropin.driver->stepKind == CPX_STEP_VERIFYING))
        return seed;
    if (file->isPlaying) {
        const uint8_t *recorded = take(file, RECORD_SEED, sizeof seed);
        return recorded ? cpxU64At(recorded) : seed;
    }
    uint8_t record[1 + sizeof seed] = {RECORD_SEED};
    cpxPutU64(record + 1, seed);
    append(file, record, sizeof record);
    return seed;
}

cpxStatus cpxTickFileBeginTick(double *rewindSpeed, const char *caller) {
    cpxTickFile *file = cpxDropin.file;
    if (!file) return CPX_OK;
    file->ticks++;
    if (file->isPlaying) return readTick(file, rewindSpeed, caller);
    writeTick(file, *rewindSpeed);
    return CPX_OK;
}

cpxStatus cpxTickFileEndTick(const char *caller) {
    cpxTickFile *file = cpxDropin.file;
    if (!file) return CPX_OK;
    return file->isPlaying ? checkHash(file, caller) : writeHash(file, caller);
}
