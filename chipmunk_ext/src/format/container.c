#include "container.h"

enum { MAGIC_BYTES = 8, TAG_BYTES = 4, SECTION_HEAD_BYTES = 8 };

static const char magics[][MAGIC_BYTES + 1] = {
    [CPX_FILE_SAVE] = "\211CPXSAV\n", [CPX_FILE_REPLAY] = "\211CPXRPL\n"};
/// The format that this release writes, and the newest that it reads.
static const uint32_t versions[] = {[CPX_FILE_SAVE] = 1, [CPX_FILE_REPLAY] = 2};
static const char *const nouns[] = {[CPX_FILE_SAVE] = "save", [CPX_FILE_REPLAY] = "replay"};

static uint64_t addWord(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * 0x9E3779B97F4A7C15U;
    return sum ^ (sum >> 32);
}

uint64_t cpxChecksum(cpxSlice bytes) {
    uint64_t sum = addWord(1, bytes.size);
    size_t at = 0;
    for (; at + 8 <= bytes.size; at += 8) sum = addWord(sum, cpxU64At(bytes.bytes + at));
    uint8_t last[8] = {0};
    if (at < bytes.size) memcpy(last, bytes.bytes + at, bytes.size - at);
    return addWord(sum, cpxU64At(last));
}

uint64_t cpxFileKey(cpxSlice file) {
    uint64_t key = addWord(1, file.size);
    cpxCursor in = {file, false};
    for (cpxTakeBytes(&in, CPX_HEADER_BYTES); in.rest.size && !in.hasFailed;) {
        cpxTakeBytes(&in, TAG_BYTES);
        cpxTakeBytes(&in, cpxTakeU32(&in));
        key = addWord(key, cpxTakeU64(&in));
    }
    return key;
}

static bool startsLike(cpxSlice file, cpxFileKind kind) {
    return memcmp(file.bytes, magics[kind], file.size < MAGIC_BYTES ? file.size : MAGIC_BYTES) == 0;
}

cpxFileKind cpxFileKindOf(cpxSlice file) {
    if (file.size < MAGIC_BYTES) return CPX_FILE_UNKNOWN;
    if (startsLike(file, CPX_FILE_SAVE)) return CPX_FILE_SAVE;
    return startsLike(file, CPX_FILE_REPLAY) ? CPX_FILE_REPLAY : CPX_FILE_UNKNOWN;
}

bool cpxAppendHeader(cpxBytes *file, cpxFileKind kind) {
    uint8_t *out = cpxBytesRoom(file, CPX_HEADER_BYTES);
    if (!out) return false;
    memcpy(out, magics[kind], MAGIC_BYTES);
    cpxBytesKeep(file, cpxPutU32(out + MAGIC_BYTES, versions[kind]));
    return true;
}

cpxStatus cpxTakeHeader(cpxCursor *in, cpxFileKind kind, const char *caller) {
    const cpxSlice file = in->rest;
    const cpxFileKind found = cpxFileKindOf(file);
    if (!file.size)
        return cpxFail(CPX_ERROR_FORMAT, caller, "the %s is empty; use another copy", nouns[kind]);
    if (found != CPX_FILE_UNKNOWN && found != kind)
        return cpxFail(CPX_ERROR_FORMAT, caller, "this is a %s, not a %s; open it with %s",
                       nouns[found], nouns[kind],
                       found == CPX_FILE_SAVE ? "cpxWorldLoadFile" : "cpxReplayPlay");
    if (!startsLike(file, kind))
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "this is not a %s, or its first bytes are damaged; pass one that "
                       "chipmunk_ext wrote",
                       nouns[kind]);
    cpxTakeBytes(in, MAGIC_BYTES);
    const uint32_t version = cpxTakeU32(in);
    if (in->hasFailed || version == 0)
        return cpxFail(CPX_ERROR_FORMAT, caller, "the %s is %s; use another copy", nouns[kind],
                       in->hasFailed ? "cut short" : "damaged");
    if (version > versions[kind])
        return cpxFail(CPX_ERROR_FORMAT, caller,
                       "the %s has format version %.0f, which is newer than this library's %d; "
                       "update chipmunk_ext",
                       nouns[kind], (double)version, (int)versions[kind]);
    return CPX_OK;
}

bool cpxBeginSection(cpxBytes *file, const char *tag) {
    uint8_t *out = cpxBytesRoom(file, SECTION_HEAD_BYTES);
    if (!out) return false;
    memcpy(out, tag, TAG_BYTES);
    file->count += SECTION_HEAD_BYTES;
    return true;
}

bool cpxEndSection(cpxBytes *file, size_t start) {
    uint8_t *out = cpxBytesRoom(file, sizeof(uint64_t));
    if (!out) return false;
    const cpxSlice section = {file->items + start, file->count - start};
    cpxPutU32(file->items + start + TAG_BYTES, (uint32_t)(section.size - SECTION_HEAD_BYTES));
    cpxBytesKeep(file, cpxPutU64(out, cpxChecksum(section)));
    return true;
}

cpxSectionState cpxTakeSection(cpxCursor *in, cpxSection *section) {
    const cpxSlice tag = cpxTakeBytes(in, TAG_BYTES);
    *section = (cpxSection){.contents = cpxTakeBytes(in, cpxTakeU32(in))};
    const uint64_t checksum = cpxTakeU64(in);
    if (in->hasFailed) return CPX_SECTION_CUT;
    memcpy(section->tag, tag.bytes, TAG_BYTES);
    const cpxSlice covered = {tag.bytes, SECTION_HEAD_BYTES + section->contents.size};
    return cpxChecksum(covered) == checksum ? CPX_SECTION_WHOLE : CPX_SECTION_DAMAGED;
}
