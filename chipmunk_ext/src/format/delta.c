// A delta is a list of pairs: some new bytes, and then some to copy from the old string.
//
// Tables repeat themselves from row to row, so a match proves little. The two strings are lined up
// only by anchors, which are pieces that the old one has just once.
#include "delta.h"

#include "../base/digest.h"
#include "../base/map.h"

enum {
    ANCHOR_BYTES = 16,
    SHORTEST_COPY = 5,
    REPEATED = 1, ///< In the map of anchors, which otherwise has 2 + the offset of each.
    /// All copies together may exceed the old string by this many times the delta's own size, so a
    /// chain of deltas takes memory in proportion to its file.
    MOST_GROWTH = 16
};

typedef struct Encoder {
    cpxBytes *out;
    cpxSlice before, after;
    size_t done, from; ///< Where the last copy ended, in `after` and in `before`.
    size_t copied;
    size_t start; ///< Of the delta in `out`.
} Encoder;

static uint64_t anchorKey(const uint8_t *bytes) {
    return cpxMix(cpxMix(0, cpxU64At(bytes)), cpxU64At(bytes + 8));
}

static bool findAnchors(cpxMap *anchors, cpxSlice before) {
    if (!cpxMapReserve(anchors, before.size / ANCHOR_BYTES)) return false;
    for (size_t at = 0; at + ANCHOR_BYTES <= before.size; at += ANCHOR_BYTES) {
        const uint64_t key = anchorKey(before.bytes + at);
        const size_t known = cpxMapGetNumber(anchors, key);
        if (known == REPEATED) continue;
        if (known) cpxMapRemove(anchors, key);
        cpxMapPutNumber(anchors, key, known ? REPEATED : at + 2);
    }
    return true;
}

/// Writes the bytes up to `at`, and then a copy of `size` bytes from `from`.
static bool putPair(Encoder *encoder, size_t at, size_t from, size_t size) {
    const size_t allowance =
        encoder->before.size + MOST_GROWTH * (encoder->out->count - encoder->start);
    if (size && encoder->copied + size > allowance) return true;
    const cpxSlice fresh = {encoder->after.bytes + encoder->done, at - encoder->done};
    uint8_t *out = cpxBytesRoom(encoder->out, (size_t)3 * CPX_VARINT_BYTES + fresh.size);
    if (!out) return false;
    const uint64_t skip = from >= encoder->from ? (uint64_t)2 * (from - encoder->from)
                                                : (uint64_t)2 * (encoder->from - from) - 1;
    cpxBytesKeep(encoder->out, cpxPutVarint(cpxPutVarint(cpxPutSlice(out, fresh), skip), size));
    encoder->done = at + size;
    encoder->from = from + size;
    encoder->copied += size;
    return true;
}

/// How many bytes agree from there on, short of `end` in the new string.
static size_t matchLength(const Encoder *encoder, size_t at, size_t from, size_t end) {
    if (from >= encoder->before.size) return 0;
    const size_t left = encoder->before.size - from, most = end - at < left ? end - at : left;
    const uint8_t *a = encoder->after.bytes + at, *b = encoder->before.bytes + from;
    size_t length = 0;
    while (length + 8 <= most && memcmp(a + length, b + length, 8) == 0) length += 8;
    while (length < most && a[length] == b[length]) length++;
    return length;
}

/// Short of the next anchor, bytes are taken to have been changed in place.
static bool putUpTo(Encoder *encoder, size_t end) {
    for (size_t at = encoder->done; at < end;) {
        const size_t from = encoder->from + (at - encoder->done);
        const size_t length = matchLength(encoder, at, from, end);
        if (length >= SHORTEST_COPY && !putPair(encoder, at, from, length)) return false;
        at += length + 1;
    }
    return true;
}

static bool putAll(Encoder *encoder, const cpxMap *anchors) {
    const cpxSlice before = encoder->before, after = encoder->after;
    size_t searchedFrom = 0;
    for (size_t at = 0; at + ANCHOR_BYTES <= after.size;) {
        const size_t number = cpxMapGetNumber(anchors, anchorKey(after.bytes + at));
        size_t from = number - 2;
        const size_t length = number > REPEATED ? matchLength(encoder, at, from, after.size) : 0;
        if (length < ANCHOR_BYTES) {
            at++;
            continue;
        }
        const size_t end = at + length;
        for (; at > searchedFrom && from && after.bytes[at - 1] == before.bytes[from - 1]; at--)
            from--;
        if (!putUpTo(encoder, at) || !putPair(encoder, at, from, end - at)) return false;
        searchedFrom = at = end;
    }
    return putUpTo(encoder, after.size) &&
           (encoder->done == after.size || putPair(encoder, after.size, encoder->from, 0));
}

bool cpxWriteDelta(cpxBytes *delta, cpxSlice before, cpxSlice after) {
    Encoder encoder = {delta, before, after, .start = delta->count};
    cpxMap anchors = {0};
    const bool succeeded = findAnchors(&anchors, before) && putAll(&encoder, &anchors);
    cpxMapFree(&anchors);
    return succeeded;
}

cpxStatus cpxApplyDelta(cpxSlice delta, cpxSlice before, cpxBytes *after) {
    uint64_t from = 0, allowance = before.size + (uint64_t)MOST_GROWTH * delta.size;
    after->count = 0;
    for (cpxCursor in = {delta, false}; in.rest.size;) {
        const cpxSlice fresh = cpxTakeSlice(&in);
        const uint64_t skip = cpxTakeVarint(&in), size = cpxTakeVarint(&in);
        from += (skip >> 1) ^ (0 - (skip & 1));
        if (in.hasFailed || from > before.size || size > before.size - from || size > allowance ||
            after->count + fresh.size + size > INT32_MAX)
            return CPX_ERROR_FORMAT;
        uint8_t *out = cpxBytesRoom(after, fresh.size + (size_t)size);
        if (!out) return CPX_ERROR_MEMORY;
        if (fresh.size) memcpy(out, fresh.bytes, fresh.size);
        if (size) memcpy(out + fresh.size, before.bytes + from, (size_t)size);
        after->count += fresh.size + (size_t)size;
        from += size;
        allowance -= size;
    }
    return CPX_OK;
}
