// Packing values into bytes, unaligned and in the machine's own order: nothing here is ever stored.
#ifndef CPX_BYTES_H
#define CPX_BYTES_H

#include "array.h"

#include <string.h>

enum { CPX_VARINT_BYTES = 10 };

/// Where up to `size` more bytes can be written, or NULL. cpxBytesKeep then says how many were.
static inline uint8_t *cpxBytesRoom(cpxBytes *bytes, size_t size) {
    return CPX_RESERVE(*bytes, bytes->count + size + 1) ? bytes->items + bytes->count : NULL;
}

static inline void cpxBytesKeep(cpxBytes *bytes, const uint8_t *end) {
    bytes->count = (size_t)(end - bytes->items);
}

static inline size_t cpxPadded(size_t size) {
    return (size + 7) & ~(size_t)7;
}

/// Appends `size` bytes and pads them with zeros to a multiple of 8. False if memory ran out.
static inline bool cpxBytesAppendPadded(cpxBytes *bytes, const void *source, size_t size) {
    uint8_t *out = cpxBytesRoom(bytes, cpxPadded(size));
    if (!out) return false;
    memcpy(out, source, size);
    memset(out + size, 0, cpxPadded(size) - size);
    bytes->count += cpxPadded(size);
    return true;
}

/// Write a variable at the byte pointer `at`, or read it from there, and move the pointer on.
#define CPX_PUT(at, variable) \
    ((at) = (uint8_t *)memcpy(at, &(variable), sizeof(variable)) + sizeof(variable))
#define CPX_GET(at, variable) (memcpy(&(variable), at, sizeof(variable)), (at) += sizeof(variable))

#ifdef __GNUC__
typedef uint64_t cpxLanes __attribute__((vector_size(16)));
#define CPX_UNROLLED _Pragma("GCC unroll 16")
#define CPX_INLINE __attribute__((always_inline)) static inline
#define CPX_PREFETCH(address) __builtin_prefetch(address)
#else
typedef uint64_t cpxLanes;
#define CPX_UNROLLED
#define CPX_INLINE static inline
#define CPX_PREFETCH(address) (void)(address)
#endif

/// Starts fetching an object that a loop will soon reach. A large scene does not fit in the cache.
CPX_INLINE void cpxPrefetchBytes(const void *start, size_t size) {
    CPX_UNROLLED
    for (size_t at = 0; at < size; at += 64) CPX_PREFETCH((const uint8_t *)start + at);
    CPX_PREFETCH((const uint8_t *)start + size - 1);
}

#ifdef _MSC_VER
#define CPX_THREAD_LOCAL __declspec(thread)
#else
#define CPX_THREAD_LOCAL _Thread_local
#endif

/// The bits in which runs of bytes have differed so far.
typedef struct cpxDifference {
    cpxLanes lanes;
    uint64_t words;
} cpxDifference;

CPX_INLINE uint64_t cpxSumDifference(const cpxDifference *difference) {
    uint64_t halves[2] = {0, 0};
    memcpy(halves, &difference->lanes, sizeof difference->lanes);
    return halves[0] | halves[1] | difference->words;
}

/// 0 if the bits are equal. Unlike ==, that holds for NaN and tells the zeros apart. Nothing exits
/// early, so a constant size compiles to a few instructions and several results can be joined by |.
/// `size` is a multiple of 4.
static inline uint64_t cpxDiffer(const void *a, const void *b, size_t size) {
    const uint8_t *left = a, *right = b;
    // A short value is often still in registers, and a vector load of it would stall.
    const size_t inLanes = size < 48 ? 0 : size - size % sizeof(cpxLanes);
    cpxLanes lanes = {0};
    CPX_UNROLLED
    for (size_t at = 0; at < inLanes; at += sizeof lanes) {
        cpxLanes x, y;
        memcpy(&x, left + at, sizeof x);
        memcpy(&y, right + at, sizeof y);
        lanes |= x ^ y;
    }
    uint64_t words[2] = {0, 0};
    memcpy(words, &lanes, sizeof lanes);
    uint64_t difference = words[0] | words[1];
    CPX_UNROLLED
    for (size_t at = inLanes; at + 8 <= size; at += 8) {
        uint64_t x, y;
        memcpy(&x, left + at, sizeof x);
        memcpy(&y, right + at, sizeof y);
        difference |= x ^ y;
    }
    if (size % 8) {
        uint32_t x, y;
        memcpy(&x, left + size - sizeof x, sizeof x);
        memcpy(&y, right + size - sizeof y, sizeof y);
        difference |= x ^ y;
    }
    return difference;
}

/// Compares as many bytes as the first has.
#define CPX_DIFFER(a, b) cpxDiffer(&(a), &(b), sizeof(a))

static inline uint8_t *cpxPutVarint(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t cpxGetVarint(const uint8_t **in) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*in)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
}

#endif
