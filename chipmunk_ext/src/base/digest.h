// Address-free fingerprints of the world's objects, for the world's hash and for Verify.
#ifndef CPX_DIGEST_H
#define CPX_DIGEST_H

#include <chipmunk_ext/objects.h>
#include <string.h>

/// Receives one hash for each object, in an order that depends only on the world's state.
typedef struct cpxDigest cpxDigest;
struct cpxDigest {
    void (*add)(cpxDigest *digest, cpxObject object, uint64_t hash);
};

static inline uint64_t cpxMix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U + 0x632BE59BD9B4E019U;
    return hash ^ (hash >> 29);
}

/// Both zeros mix alike.
static inline uint64_t cpxMixFloat(uint64_t hash, double value) {
    uint64_t bits = 0;
    if (value != 0) memcpy(&bits, &value, sizeof bits);
    return cpxMix(hash, bits);
}

static inline uint64_t cpxMixVect(uint64_t hash, cpVect vector) {
    return cpxMixFloat(cpxMixFloat(hash, vector.x), vector.y);
}

/// For groups and collision types, which games often make from pointers: a value large enough to be
/// an address counts only as large.
static inline uint64_t cpxMixLabel(uint64_t hash, uintptr_t label) {
    return cpxMix(hash, label < 0x10000 ? label : 0x10000);
}

static inline uint64_t cpxMixFilter(uint64_t hash, cpShapeFilter filter) {
    return cpxMix(cpxMix(cpxMixLabel(hash, (uintptr_t)filter.group), filter.categories),
                  filter.mask);
}

#endif
