// The solver on AVX-512, under the same conditions as kernel256.c.
//
// Compiled alone: each width has its own copy of kernel.h.
#include "solver.h"

#if defined(__GNUC__) && (defined(__clang__) || __GNUC__ >= 8) && defined(__x86_64__) && \
    !defined(_WIN32)

#include <immintrin.h>

#define VECTOR __attribute__((target("avx512f")))
#define KERNEL_NAME "AVX-512"
enum { LANES = 64 / sizeof(cpFloat), QUARTER = LANES / 4 };
typedef cpFloat Lanes __attribute__((vector_size(64)));

#if CP_USE_DOUBLES
#define INTRINSIC(name) _mm512_##name##_pd
#else
#define INTRINSIC(name) _mm512_##name##_ps
#endif

#define larger INTRINSIC(max)
#define smaller INTRINSIC(min)
#define lowZip INTRINSIC(unpacklo)
#define highZip INTRINSIC(unpackhi)

/// The instructions that move 16 bytes are named for floats, but only copy bits.
#define QUARTER_AT(index) ((float *)(void *)(rows[(index)*QUARTER] + offset))

VECTOR static inline Lanes loadRow(cpFloat *const *rows, size_t offset) {
    __m512 row = _mm512_broadcast_f32x4(_mm_loadu_ps(QUARTER_AT(0)));
    row = _mm512_insertf32x4(row, _mm_loadu_ps(QUARTER_AT(1)), 1);
    row = _mm512_insertf32x4(row, _mm_loadu_ps(QUARTER_AT(2)), 2);
    return (Lanes)_mm512_insertf32x4(row, _mm_loadu_ps(QUARTER_AT(3)), 3);
}

VECTOR static inline void storeRow(cpFloat *const *rows, size_t offset, Lanes row) {
    _mm_storeu_ps(QUARTER_AT(0), _mm512_castps512_ps128((__m512)row));
    _mm_storeu_ps(QUARTER_AT(1), _mm512_extractf32x4_ps((__m512)row, 1));
    _mm_storeu_ps(QUARTER_AT(2), _mm512_extractf32x4_ps((__m512)row, 2));
    _mm_storeu_ps(QUARTER_AT(3), _mm512_extractf32x4_ps((__m512)row, 3));
}

#include "kernel.h"

const cpxKernel *cpxKernel512(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx512f") ? &kernel : NULL;
}

// On a Xeon it is slower than AVX2, and older ones also lower their clock for it.
bool cpxIs512Fastest(void) {
    return cpxKernel512() && __builtin_cpu_is("amd");
}

#else

const cpxKernel *cpxKernel512(void) {
    return NULL;
}

bool cpxIs512Fastest(void) {
    return false;
}

#endif
