// The codec for compact frames: each is written as its difference from the one before.
//
// Poses are rounded to a grid, and all else is integer arithmetic on grid points, so no error
// builds up. A frame holds each body's next move, the one that its velocity promises. That predicts
// the next frame, usually exactly, and gives a velocity that no teleport or gap can come into.
#ifndef CPX_CODEC_H
#define CPX_CODEC_H

#include "../base/bytes.h"
#include "../base/sort.h"
#include "../track/frame.h"

// A stream of bits, and the one code written to it: exponential Golomb, whose order follows the
// size of the numbers lately seen.

/// Eight times a running mean. Writer and reader each keep their own, and they stay equal.
typedef uint32_t cpxModel;

enum {
    CPX_LONGEST_PREFIX = 16, ///< This many zeros announce a plain 64-bit number.
    CPX_HIGHEST_ORDER = 22,
    CPX_NUMBER_MAX_BYTES = 11,
    CPX_BITS_SLACK = 8 ///< Both ends touch this many bytes past the last bit.
};

typedef struct cpxBitWriter {
    uint8_t *out;
    uint64_t pending; ///< Its lowest `count` bits do not yet make a byte.
    unsigned count;
} cpxBitWriter;

typedef struct cpxBitReader {
    const uint8_t *bytes;
    size_t position;
} cpxBitReader;

/// The index of the highest set bit of a number that is not 0.
static inline unsigned cpxHighestBit(uint64_t value) {
#ifdef __GNUC__
    return 63 ^ (unsigned)__builtin_clzll(value);
#else
    unsigned bit = 0;
    while (value >>= 1) bit++;
    return bit;
#endif
}

/// The highest bit comes first, so that a code is just a number with zeros before it.
static inline uint64_t cpxBigEndian(uint64_t word) {
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return __builtin_bswap64(word);
#else
    uint8_t bytes[sizeof word];
    for (size_t i = 0; i < sizeof word; i++) bytes[i] = (uint8_t)(word >> (56 - 8 * i));
    memcpy(&word, bytes, sizeof word);
    return word;
#endif
}

/// From 1 to 56 bits.
static inline void cpxPutBits(cpxBitWriter *writer, uint64_t bits, unsigned count) {
    writer->pending = writer->pending << count | bits;
    writer->count += count;
    const uint64_t word = cpxBigEndian(writer->pending << (64 - writer->count));
    memcpy(writer->out, &word, sizeof word);
    writer->out += writer->count / 8;
    writer->count &= 7;
}

/// The next 56 bits or more, at the top of the word. They stay unread.
static inline uint64_t cpxPeekBits(const cpxBitReader *reader) {
    uint64_t word;
    memcpy(&word, reader->bytes + reader->position / 8, sizeof word);
    return cpxBigEndian(word) << (reader->position & 7);
}

static inline uint64_t cpxGetBits(cpxBitReader *reader, unsigned count) {
    const uint64_t bits = cpxPeekBits(reader) >> (64 - count);
    reader->position += count;
    return bits;
}

static inline unsigned cpxModelOrder(cpxModel model) {
    return cpxHighestBit(model / 16 + 1);
}

static inline void cpxModelLearn(cpxModel *model, uint64_t value) {
    // One outlier, such as an impact, must not make the next numbers dear.
    const uint64_t most = *model < (1U << CPX_HIGHEST_ORDER) ? *model + 8 : 1U << CPX_HIGHEST_ORDER;
    *model += (uint32_t)(value < most ? value : most) - *model / 8;
}

CPX_INLINE void cpxPutNumber(cpxBitWriter *writer, cpxModel *model, uint64_t value) {
    const unsigned order = cpxModelOrder(*model);
    const uint64_t least = (uint64_t)1 << order;
    cpxModelLearn(model, value);
    if (value < (least << CPX_LONGEST_PREFIX) - least) {
        cpxPutBits(writer, value + least, 2 * cpxHighestBit(value + least) + 1 - order);
        return;
    }
    cpxPutBits(writer, value >> 32, CPX_LONGEST_PREFIX + 32);
    cpxPutBits(writer, value & 0xFFFFFFFF, 32);
}

static inline uint64_t cpxGetNumber(cpxBitReader *reader, cpxModel *model) {
    const unsigned order = cpxModelOrder(*model);
    const unsigned prefix = 63 - cpxHighestBit(cpxPeekBits(reader) | 1);
    uint64_t value = 0;
    if (prefix < CPX_LONGEST_PREFIX) {
        value = cpxGetBits(reader, 2 * prefix + 1 + order) - ((uint64_t)1 << order);
    } else {
        value = cpxGetBits(reader, CPX_LONGEST_PREFIX + 32) << 32;
        value |= cpxGetBits(reader, 32);
    }
    cpxModelLearn(model, value);
    return value;
}

/// Differences wrap, and fold so that small ones of either sign are small numbers.
CPX_INLINE void cpxPutDifference(cpxBitWriter *writer, cpxModel *model, uint64_t difference) {
    cpxPutNumber(writer, model, difference << 1 ^ (0 - (difference >> 63)));
}

static inline uint64_t cpxGetDifference(cpxBitReader *reader, cpxModel *model) {
    const uint64_t folded = cpxGetNumber(reader, model);
    return folded >> 1 ^ (0 - (folded & 1));
}

enum { CPX_AXES = 3 };

typedef struct cpxTolerance {
    double distance, angle;
} cpxTolerance;

typedef struct cpxTrack {
    uint64_t at[CPX_AXES], move[CPX_AXES];
    cpxModel models[CPX_AXES];
    uint32_t id;
} cpxTrack;

typedef CPX_ARRAY(cpxTrack) cpxTracks;

typedef struct cpxModels {
    cpxModel count, leaver, joiner, jumper, jump[CPX_AXES], start[CPX_AXES];
    cpxModel ended, low, high, kind, data;
} cpxModels;

/// One end of a stream. All zeros is ready for cpxCodecReset.
typedef struct cpxCodec {
    double grid[CPX_AXES];
    cpxModels models;
    cpxTracks tracks, spareTracks; ///< In order of id.
    cpxPairings pairings, sparePairings;
    cpxKeyedArray order; ///< For writing: the last frame's movers by id.
} cpxCodec;

/// Begins a stream that does not depend on anything before it.
void cpxCodecReset(cpxCodec *codec, cpxTolerance tolerance);

/// Replaces `out` with the next frame. If either runs out of memory, the stream must be reset.
bool cpxCodecWrite(cpxCodec *codec, const cpxCompactFrame *compactFrame, cpxBytes *out);

/// Makes room to read the frame back, so that a seek adds nothing to the heap.
bool cpxCodecReserveFor(cpxCodec *codec, const cpxCompactFrame *compactFrame);

/// `bytes` must have CPX_BITS_SLACK more after the frame.
bool cpxCodecRead(cpxCodec *codec, const uint8_t *bytes);

/// The frame last read.
bool cpxCodecGetFrame(const cpxCodec *codec, cpxCompactFrame *compactFrame);
bool cpxCodecFindPose(const cpxCodec *codec, uint32_t id, cpxPose *pose);

size_t cpxCodecBytes(const cpxCodec *codec);
void cpxCodecFree(cpxCodec *codec);

#endif
