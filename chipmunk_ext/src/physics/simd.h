// 16-byte vectors of cpFloat: SSE2 on x86, NEON on ARM, and elsewhere whatever the compiler makes
// of them. Each lane rounds as a lone cpFloat would. A compiler without them gets a single lane.
#ifndef CPX_PHYSICS_SIMD_H
#define CPX_PHYSICS_SIMD_H

#include "private.h"

// The x87 rounds its sums differently from vectors.
#if defined(__GNUC__) && (!defined(__i386__) || defined(__SSE2_MATH__))

#define CPX_HAS_VECTORS
enum { LANES = 16 / sizeof(cpFloat) };
typedef cpFloat Lanes __attribute__((vector_size(16)));
#define LANE(lanes, index) (lanes)[index]

#ifdef __SSE2__
#include <emmintrin.h>
#if CP_USE_DOUBLES
#define larger _mm_max_pd
#define smaller _mm_min_pd
#else
#define larger _mm_max_ps
#define smaller _mm_min_ps
#endif
#else
// NEON's own maximum treats zeros and NaN differently from cpfmax.
typedef __typeof__((Lanes){0} < (Lanes){0}) Mask;

static inline Lanes choose(Mask mask, Lanes a, Lanes b) {
    return (Lanes)(((Mask)a & mask) | ((Mask)b & ~mask));
}

static inline Lanes larger(Lanes a, Lanes b) {
    return choose(a > b, a, b);
}

static inline Lanes smaller(Lanes a, Lanes b) {
    return choose(a < b, a, b);
}
#endif

#else

enum { LANES = 1 };
typedef cpFloat Lanes;
#define LANE(lanes, index) (lanes)
#define smaller cpfmin

#endif

#endif
