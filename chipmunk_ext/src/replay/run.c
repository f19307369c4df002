// Reading a replay file. It comes from anyone, so nothing in it is believed unchecked.
#include "run.h"

#include "../save/save.h"

typedef struct Parser {
    cpxRecording *run;
    const char *caller;
    size_t offset;      ///< Of the section being read.
    cpxFrame lastStart; ///< Steps go on from this frame or a later one.
} Parser;

static cpxStatus failSection(const Parser *parser, const char *fault) {
    return cpxFail(CPX_ERROR_FORMAT, parser->caller,
                   "the replay is damaged: its section at byte %.0f %s; use another copy",
                   (double)parser->offset, fault);
}

/// Forgets all that comes after `frame`.
static void cut(cpxRecording *run, cpxFrame frame) {
    while (run->saves.count && run->saves.items[run->saves.count - 1].frame > frame)
        run->saves.count--;
    while (run->stretches.count && run->stretches.items[run->stretches.count - 1].from >= frame)
        run->stretches.count--;
    cpxStretch *last =
        run->stretches.count ? &run->stretches.items[run->stretches.count - 1] : NULL;
    if (last && last->to > frame) {
        last->to = frame;
        last->hash = 0;
    }
}

static cpxStatus readSave(Parser *parser, cpxCursor body, bool isStart) {
    cpxRecording *run = parser->run;
    const cpxSlice bytes = cpxTakeSlice(&body);
    if (body.hasFailed) return failSection(parser, "is shorter than its save");
    cpxSaveSummary summary;
    const cpxStatus status = cpxPeekSave(bytes, &summary, parser->caller);
    if (status != CPX_OK) return status;
    if (run->saves.count && summary.dt != run->dt)
        return failSection(parser, "changes the time step");
    run->dt = summary.dt;
    const cpxRecordingSave save = {summary.frame, bytes, isStart};
    if (isStart) {
        cut(run, save.frame);
        if (run->saves.count && run->saves.items[run->saves.count - 1].frame == save.frame)
            run->saves.count--;
        run->last = parser->lastStart = save.frame;
    } else if (save.frame > run->last ||
               save.frame <= run->saves.items[run->saves.count - 1].frame) {
        return failSection(parser, "has a save that is out of order");
    }
    return CPX_PUSH(run->saves, save) ? CPX_OK : cpxFailMemory(parser->caller);
}

/// Each frame takes at least a byte, so no seek can be longer than the file is.
static cpxStatus readSteps(Parser *parser, cpxCursor body) {
    cpxRecording *run = parser->run;
    const uint64_t from = cpxTakeVarint(&body), count = cpxTakeVarint(&body),
                   hash = cpxTakeU64(&body);
    if (body.hasFailed || count == 0) return failSection(parser, "has no frames");
    if (from < (uint64_t)parser->lastStart || from > (uint64_t)run->last ||
        count > INT64_MAX - from)
        return failSection(parser, "goes on from a frame that the replay does not have");
    cpxStretch stretch = {(cpxFrame)from, (cpxFrame)(from + count), hash, .inputs = body.rest};
    for (uint64_t i = 0; i < count; i++) {
        if (cpxReadInputChanges(&body, NULL) != CPX_OK)
            return failSection(parser, "has input that is cut short or past the limits");
    }
    stretch.worldHash = cpxTakeU32(&body);
    stretch.layoutHash = cpxTakeU32(&body);
    stretch.hasParts = !body.hasFailed;
    cut(run, stretch.from);
    run->last = stretch.to;
    return CPX_PUSH(run->stretches, stretch) ? CPX_OK : cpxFailMemory(parser->caller);
}

static cpxStatus readStop(Parser *parser, cpxCursor body) {
    cpxRecording *run = parser->run;
    const uint64_t frame = cpxTakeU64(&body);
    if (body.hasFailed || frame < (uint64_t)run->saves.items[0].frame ||
        frame > (uint64_t)run->last)
        return failSection(parser, "ends at a frame that the replay does not have");
    cut(run, (cpxFrame)frame);
    run->isClosed = true;
    return CPX_OK;
}

static cpxStatus readHead(Parser *parser, cpxCursor body) {
    parser->run->fingerprint = cpxTakeU64(&body);
    parser->run->libraryVersion = cpxTakeVarint(&body);
    return body.hasFailed ? failSection(parser, "is too short") : CPX_OK;
}

/// One of a kind that a later release has added is passed over.
static cpxStatus readSection(Parser *parser, const cpxSection *section) {
    const cpxCursor body = {section->contents, false};
    const bool isSteps = !strcmp(section->tag, CPX_TAG_STEPS),
               isSave = !strcmp(section->tag, CPX_TAG_SAVE),
               isStop = !strcmp(section->tag, CPX_TAG_STOP);
    if ((parser->offset == CPX_HEADER_BYTES) != !strcmp(section->tag, CPX_TAG_HEAD) ||
        parser->run->isClosed || (!parser->run->saves.count && (isSteps || isSave || isStop)))
        return failSection(parser, "is out of order");
    if (parser->offset == CPX_HEADER_BYTES) return readHead(parser, body);
    if (isSave || !strcmp(section->tag, CPX_TAG_START)) return readSave(parser, body, !isSave);
    if (isSteps) return readSteps(parser, body);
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

static cpxStatus readSections(Parser *parser, cpxSlice file) {
    cpxCursor in = {file, false};
    cpxStatus status = cpxTakeHeader(&in, CPX_FILE_REPLAY, parser->caller);
    while (status == CPX_OK && in.rest.size) {
        parser->offset = file.size - in.rest.size;
        cpxSection section;
        const cpxSectionState state = cpxTakeSection(&in, &section);
        if (state == CPX_SECTION_WHOLE) {
            status = readSection(parser, &section);
        } else if (parser->run->isClosed) {
            return failSection(parser, "comes after the end");
        } else if (state == CPX_SECTION_CUT) {
            return endsInStop(file) ? failSection(parser, "has a wrong size") : CPX_OK;
        } else {
            return endsInZeros(in.rest) ? CPX_OK : failSection(parser, "has a wrong checksum");
        }
    }
    return status;
}

cpxStatus cpxRecordingRead(cpxRecording *run, cpxSlice file, const char *caller) {
    *run = (cpxRecording){0};
    const cpxStatus status = readSections(&(Parser){run, caller, 0, 0}, file);
    if (status != CPX_OK || !run->saves.count) {
        cpxRecordingFree(run);
        if (status != CPX_OK) return status;
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "the replay is cut short before its first save ends; use another copy");
    }
    run->first = run->saves.items[0].frame;
    run->last =
        run->stretches.count ? run->stretches.items[run->stretches.count - 1].to : run->first;
    // No step leads on from a start beyond that, nor to it.
    cut(run, run->last);
    return CPX_OK;
}

void cpxRecordingFree(cpxRecording *run) {
    cpxFree(run->saves.items);
    cpxFree(run->stretches.items);
    *run = (cpxRecording){0};
}

const cpxRecordingSave *cpxRecordingSaveBefore(const cpxRecording *run, cpxFrame frame) {
    size_t low = 0;
    for (size_t high = run->saves.count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(run->saves.items[middle].frame <= frame ? &low : &high) = middle;
    }
    return &run->saves.items[low];
}

const cpxStretch *cpxRecordingStretchAfter(const cpxRecording *run, cpxFrame frame) {
    size_t low = 0;
    for (size_t high = run->stretches.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (run->stretches.items[middle].to <= frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < run->stretches.count ? &run->stretches.items[low] : NULL;
}
