// The solver on 16-byte vectors.
//
// Compiled alone: each width has its own copy of kernel.h.
#include "simd.h"
#include "solver.h"

#ifdef CPX_HAS_VECTORS

#define VECTOR
#define KERNEL_NAME "128-bit"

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
