// The solver on 16-byte vectors: SSE2 on x86, NEON on ARM, and elsewhere whatever the compiler
// makes of them.
#include "solver.h"

// The x87 rounds its sums differently from vectors, and the plain loop must agree with them.
#if defined(__GNUC__) && (!defined(__i386__) || defined(__SSE2_MATH__))

#define VECTOR
#define KERNEL_NAME "128-bit"
enum { LANES = 16 / sizeof(cpFloat) };
typedef cpFloat Lanes __attribute__((vector_size(16)));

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

static inline Lanes loadRow(cpFloat *const *rows, size_t offset) {
    Lanes row;
    memcpy(&row, rows[0] + offset, sizeof row);
    return row;
}

static inline void storeRow(cpFloat *const *rows, size_t offset, Lanes row) {
    memcpy(rows[0] + offset, &row, sizeof row);
}

#if CP_USE_DOUBLES
#define ZIP(a, b, from) ((Lanes){(a)[from], (b)[from]})
#else
#define ZIP(a, b, from) ((Lanes){(a)[from], (b)[from], (a)[(from) + 1], (b)[(from) + 1]})
#endif

static inline Lanes lowZip(Lanes a, Lanes b) {
    return ZIP(a, b, 0);
}

static inline Lanes highZip(Lanes a, Lanes b) {
    return ZIP(a, b, LANES / 2);
}

#include "kernel.h"

const cpxKernel *cpxKernel128(void) {
    return &kernel;
}

#else

const cpxKernel *cpxKernel128(void) {
    return NULL;
}

#endif
