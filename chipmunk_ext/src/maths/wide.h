// Numbers of twice a double's precision, for the few steps of our maths that need it.
//
// All of that maths is made of + - * / and sqrt, which IEEE 754 rounds one way only. So it is the
// same everywhere, provided that the compiler neither fuses nor reorders them.
#ifndef CPX_MATHS_WIDE_H
#define CPX_MATHS_WIDE_H

#include <chipmunk_ext/portable.h>
#include <stdbool.h>
#include <string.h>

/// The value high + low, where low is much the smaller.
typedef struct cpxWide {
    double high, low;
} cpxWide;

enum { CPX_FRACTION_BITS = 52, CPX_EXPONENT_BIAS = 1023 };

static inline uint64_t cpxBitsOf(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline double cpxFromBits(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/// The nearest int, which must exist.
static inline int cpxNearest(double x) {
    return (int)(x + copysign(0.5, x));
}

/// a + b exactly, if a is 0 or no smaller in size than b.
static inline cpxWide cpxWideSum(double a, double b) {
    const double sum = a + b;
    return (cpxWide){sum, (a - sum) + b};
}

/// x exactly, with 26 bits in `high`: the product of two such needs no rounding.
static inline cpxWide cpxSplit(double x) {
    const double high = cpxFromBits(cpxBitsOf(x) & ~(uint64_t)0 << 27);
    return (cpxWide){high, x - high};
}

/// a * b to 75 bits.
static inline cpxWide cpxWideProduct(cpxWide a, cpxWide b) {
    const cpxWide x = cpxSplit(a.high), y = cpxSplit(b.high);
    const double restOfA = x.low + a.low, restOfB = y.low + b.low;
    return cpxWideSum(x.high * y.high, x.high * restOfB + restOfA * (y.high + restOfB));
}

#endif
