// Values as a file has them: little-endian, whatever the machine. Reading never passes the end.
#ifndef CPX_WIRE_H
#define CPX_WIRE_H

#include "../base/bytes.h"

/// Bytes that are someone else's.
typedef struct cpxSlice {
    const uint8_t *bytes;
    size_t size;
} cpxSlice;

static inline cpxSlice cpxSliceOf(const cpxBytes *bytes) {
    return (cpxSlice){bytes->items, bytes->count};
}

static inline cpxSlice cpxSliceOfText(const char *text) {
    return (cpxSlice){(const uint8_t *)text, strlen(text)};
}

static inline bool cpxSlicesAreEqual(cpxSlice a, cpxSlice b) {
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

/// Each of these writes where there is room, and returns the end.
static inline uint8_t *cpxPutU32(uint8_t *out, uint32_t value) {
    CPX_UNROLLED
    for (int i = 0; i < 4; i++) out[i] = (uint8_t)(value >> 8 * i);
    return out + 4;
}

static inline uint8_t *cpxPutU64(uint8_t *out, uint64_t value) {
    CPX_UNROLLED
    for (int i = 0; i < 8; i++) out[i] = (uint8_t)(value >> 8 * i);
    return out + 8;
}

static inline uint8_t *cpxPutDouble(uint8_t *out, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return cpxPutU64(out, bits);
}

/// Its size as a varint, and then its bytes.
static inline uint8_t *cpxPutSlice(uint8_t *out, cpxSlice slice) {
    out = cpxPutVarint(out, slice.size);
    if (slice.size) memcpy(out, slice.bytes, slice.size);
    return out + slice.size;
}

static inline uint32_t cpxU32At(const uint8_t *in) {
    return in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16 | (uint32_t)in[3] << 24;
}

static inline uint64_t cpxU64At(const uint8_t *in) {
    return cpxU32At(in) | (uint64_t)cpxU32At(in + 4) << 32;
}

static inline double cpxDoubleAt(const uint8_t *in) {
    const uint64_t bits = cpxU64At(in);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/// A read that finds too little gives zeros and sets `hasFailed`, so one test can follow many.
typedef struct cpxCursor {
    cpxSlice rest;
    bool hasFailed;
} cpxCursor;

static inline cpxSlice cpxTakeBytes(cpxCursor *in, uint64_t size) {
    if (size > in->rest.size) {
        in->hasFailed = true;
        size = in->rest.size = 0;
    }
    const cpxSlice taken = {in->rest.bytes, (size_t)size};
    if (size) in->rest = (cpxSlice){taken.bytes + size, in->rest.size - taken.size};
    return taken;
}

static inline uint32_t cpxTakeU32(cpxCursor *in) {
    const cpxSlice taken = cpxTakeBytes(in, 4);
    return taken.size ? cpxU32At(taken.bytes) : 0;
}

static inline uint64_t cpxTakeU64(cpxCursor *in) {
    const cpxSlice taken = cpxTakeBytes(in, 8);
    return taken.size ? cpxU64At(taken.bytes) : 0;
}

static inline uint64_t cpxTakeVarint(cpxCursor *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->rest.size; shift += 7) {
        const uint8_t byte = *in->rest.bytes++;
        in->rest.size--;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
    in->hasFailed = true;
    return 0;
}

static inline cpxSlice cpxTakeSlice(cpxCursor *in) {
    return cpxTakeBytes(in, cpxTakeVarint(in));
}

#endif
