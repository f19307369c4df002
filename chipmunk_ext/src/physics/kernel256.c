// The solver on AVX2. Only these functions are compiled for it, so the library runs on any x86.
//
// Compiled alone: each width has its own copy of kernel.h.
#include "solver.h"

// gcc does not align the stack for these vectors on Windows, and clang there cannot ask the
// processor.
#if defined(__GNUC__) && defined(__SSE2_MATH__) && !defined(_WIN32) && \
    (defined(__x86_64__) || defined(__i386__))

#include <immintrin.h>

#define VECTOR __attribute__((target("avx2")))
#define KERNEL_NAME "AVX2"
enum { LANES = 32 / sizeof(cpFloat) };
typedef cpFloat Lanes __attribute__((vector_size(32)));

#if CP_USE_DOUBLES
#define INTRINSIC(name) _mm256_##name##_pd
#define loadHalves _mm256_loadu2_m128d
#define storeHalves _mm256_storeu2_m128d
#else
#define INTRINSIC(name) _mm256_##name##_ps
#define loadHalves _mm256_loadu2_m128
#define storeHalves _mm256_storeu2_m128
#endif

#define larger INTRINSIC(max)
#define smaller INTRINSIC(min)
#define lowZip INTRINSIC(unpacklo)
#define highZip INTRINSIC(unpackhi)

VECTOR static inline Lanes loadRow(cpFloat *const *rows, size_t offset) {
    return loadHalves(rows[LANES / 2] + offset, rows[0] + offset);
}

VECTOR static inline void storeRow(cpFloat *const *rows, size_t offset, Lanes row) {
    storeHalves(rows[LANES / 2] + offset, rows[0] + offset, row);
}

#include "kernel.h"

const cpxKernel *cpxKernel256(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") ? &kernel : NULL;
}

#else

const cpxKernel *cpxKernel256(void) {
    return NULL;
}

#endif
