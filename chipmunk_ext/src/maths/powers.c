// The exponential, the logarithm, and powers as exp(y log x).
#include "wide.h"

// The high parts of these logarithms are multiples of 2^-40, so that sums of them are exact.
static const cpxWide logOfTwo = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43};

enum { FIRST_SIXTEENTH = 12 };
static const cpxWide logOfSixteenths[] = {{-0x1.269621134cp-2, -0x1.b92783beb7677p-42},
                                          {-0x1.a93ed3c8bp-3, 0x1.30e486a0ac42dp-42},
                                          {-0x1.1178e8228p-3, 0x1.b8421cc74be04p-43},
                                          {-0x1.08598b59ep-4, -0x1.d034451fecdfbp-43},
                                          {0, 0},
                                          {0x1.f0a30c012p-5, -0x1.3ab33d066d1d2p-42},
                                          {0x1.e27076e2bp-4, -0x1.a342c2af0003cp-45},
                                          {0x1.5ff3070a78p-3, 0x1.3d3c873e20a07p-43},
                                          {0x1.c8ff7c79a8p-3, 0x1.a21ac25d81ef3p-43},
                                          {0x1.1675cababcp-2, -0x1.9f1fc63382a8fp-42},
                                          {0x1.4618bc21c4p-2, 0x1.ec27d0b7b37b3p-42},
                                          {0x1.739d7f6bbcp-2, 0x1.0069ce24c53fbp-42},
                                          {0x1.9f323ecbf8p-2, 0x1.84bf2b68d766fp-42}};

/// Past this the exponential is 0 or infinite.
static const double WIDEST_EXPONENT = 750;

static inline double twoToThe(int exponent) {
    return cpxFromBits((uint64_t)(exponent + CPX_EXPONENT_BIAS) << CPX_FRACTION_BITS);
}

/// 2^n exp(x), with n chosen to make x small enough for Taylor's series.
static inline double exponential(cpxWide exponent) {
    const int n = cpxNearest(exponent.high * 0x1.71547652b82fep+0);
    const cpxWide rest =
        cpxWideSum(exponent.high - n * logOfTwo.high, exponent.low - n * logOfTwo.low);
    const double x = rest.high, x2 = x * x, x4 = x2 * x2;
    const double early = (1.0 / 2 + x * (1.0 / 6)) + x2 * (1.0 / 24 + x * (1.0 / 120));
    const double middle = (1.0 / 720 + x * (1.0 / 5040)) + x2 * (1.0 / 40320 + x * (1.0 / 362880));
    const double late =
        (1.0 / 3628800 + x * (1.0 / 39916800)) + x2 * (1.0 / 479001600 + x * (1.0 / 6227020800));
    const cpxWide linear = cpxWideSum(1, x);
    const double curve = x2 * (early + x4 * (middle + x4 * late));
    // 2^n itself may be out of range.
    return (linear.high + (curve + (linear.low + rest.low * linear.high))) * twoToThe(n / 2) *
           twoToThe(n - n / 2);
}

/// To 64 bits, since a power magnifies its error by up to WIDEST_EXPONENT. `x` is positive and
/// finite. With x = 2^n m and c the sixteenth nearest m, log(m / c) = 2 atanh((m - c) / (m + c)).
static inline cpxWide logarithm(double x) {
    const int lift = x < DBL_MIN ? 64 : 0;
    const uint64_t bits = cpxBitsOf(x * twoToThe(lift));
    // Adding half of the fraction's range carries when m would be 1.5 or more.
    const uint64_t biased = (bits + ((uint64_t)1 << (CPX_FRACTION_BITS - 1))) >> CPX_FRACTION_BITS;
    const double m = cpxFromBits(bits - ((biased - CPX_EXPONENT_BIAS) << CPX_FRACTION_BITS));
    const int n = (int)biased - CPX_EXPONENT_BIAS - lift, sixteenths = (int)(m * 16 + 0.5);
    const double c = sixteenths / 16.0, inverse = 1 / (m + c);

    // The quotient to 26 bits, and then what that leaves of the dividend, without rounding.
    const cpxWide excess = cpxSplit(m - c);
    const double s = (m - c) * inverse, high = cpxSplit(s).high;
    const double low =
        ((m - c) - high * (2 * c) - high * excess.high - high * excess.low) * inverse;
    const double s2 = s * s, s4 = s2 * s2;
    const double curve =
        s * s2 * ((1.0 / 3 + s2 * (1.0 / 5)) + s4 * ((1.0 / 7 + s2 * (1.0 / 9)) + s4 * (1.0 / 11)));

    const cpxWide ofC = logOfSixteenths[sixteenths - FIRST_SIXTEENTH];
    const cpxWide sum = cpxWideSum(n * logOfTwo.high + ofC.high, 2 * high);
    return cpxWideSum(sum.high, 2 * curve + (sum.low + (2 * low + (n * logOfTwo.low + ofC.low))));
}

double cpxExp(double x) {
    if (isnan(x)) return NAN;
    if (fabs(x) > WIDEST_EXPONENT) return x < 0 ? 0 : HUGE_VAL;
    return exponential((cpxWide){x, 0});
}

double cpxLog(double x) {
    if (!(x >= 0)) return NAN;
    if (x == 0) return -HUGE_VAL;
    return x == HUGE_VAL ? x : logarithm(x).high;
}

/// `x` is not negative, `y` is not 0, and neither is NaN.
static double power(double x, double y) {
    if (x == 1) return 1;
    if (x > 0 && x < HUGE_VAL) {
        const cpxWide logOfX = logarithm(x);
        if (fabs(y * logOfX.high) <= WIDEST_EXPONENT)
            return exponential(cpxWideProduct((cpxWide){y, 0}, logOfX));
    }
    return (x > 1) == (y > 0) ? HUGE_VAL : 0;
}

double cpxPow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return NAN;
    const double size = power(fabs(x), y);
    if (copysign(1, x) > 0) return size;
    if (floor(y) != y) return x == 0 || x == -HUGE_VAL ? size : NAN;
    return floor(y / 2) == y / 2 ? size : -size;
}
