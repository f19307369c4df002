// Sine, cosine and tangent: whole quarter turns are taken off, and Taylor's series does the rest.
#include "maths.h"
#include "wide.h"

/// An angle as quarter turns, modulo 4, and a rest of at most an eighth of a turn either way.
typedef struct Reduced {
    unsigned quarters;
    cpxWide rest;
} Reduced;

static const double eighthTurn = 0x1.921fb54442d18p-1;

/// The 32 bits of 2/pi that come `skipped` bits after its point, from -64 up.
static uint32_t bitsOfTwoOverPi(int skipped) {
    static const uint32_t words[] = {
        0,          0,          0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599,
        0x3C439041, 0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C,
        0xFE1DEB1C, 0xB129A73E, 0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639,
        0x835339F4, 0x9C845F8B, 0xBDF9283B, 0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F,
        0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D, 0x7527BAC7, 0xEBE5F17B, 0x3D0739F7,
        0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046};
    const int at = skipped + 64;
    return (uint32_t)(((uint64_t)words[at / 32] << 32 | words[at / 32 + 1]) >> (32 - at % 32));
}

/// Multiplies by 2/pi in integers. Its earlier bits give only whole turns, and its later ones too
/// little to matter, so 192 are enough. The product has 2 bits of quarters and 190 of fraction.
static Reduced reduceHuge(double x) {
    enum { WORDS = 6 };
    const uint64_t one = (uint64_t)1 << CPX_FRACTION_BITS;
    const uint64_t significand = (cpxBitsOf(x) & (one - 1)) | one;
    const int exponent =
        (int)(cpxBitsOf(x) >> CPX_FRACTION_BITS) - CPX_EXPONENT_BIAS - CPX_FRACTION_BITS;
    uint32_t product[WORDS] = {0};
    for (int half = 0; half < 2; half++) {
        const uint64_t factor = (uint32_t)(significand >> 32 * half);
        uint64_t carry = 0;
        for (int i = half; i < WORDS; i++) {
            const int skipped = exponent - 2 + 32 * (WORDS - 1 - (i - half));
            carry += factor * bitsOfTwoOverPi(skipped) + product[i];
            product[i] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    const uint64_t halfQuarter = (uint64_t)1 << 61;
    const uint64_t top = ((uint64_t)product[5] << 32 | product[4]) + halfQuarter;
    const int64_t units = (int64_t)(top % (2 * halfQuarter)) - (int64_t)halfQuarter;
    const double high = (double)units;
    const double low =
        (double)(units - (int64_t)high) + (product[3] * 0x1p-32 + product[2] * 0x1p-64);
    static const cpxWide radiansPerUnit = {0x1.921fb54442d18p-62, 0x1.1a62633145c07p-116};
    return (Reduced){(unsigned)(top >> 62), cpxWideProduct(cpxWideSum(high, low), radiansPerUnit)};
}

/// `x` is finite and not negative.
static inline Reduced reduce(double x) {
    if (x <= eighthTurn) return (Reduced){0, {x, 0}};
    if (x >= 0x1p20) return reduceHuge(x);
    // pi/2 in parts so short that all but the last multiply by `quarters` exactly.
    static const double parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                   0x1.b839a252049c1p-104};
    const int quarters = (int)(x * 0x1.45f306dc9c883p-1 + 0.5);
    const cpxWide rough = cpxWideSum(x - quarters * parts[0], -(quarters * parts[1]));
    const cpxWide rest = cpxWideSum(rough.high, rough.low - quarters * parts[2]);
    return (Reduced){(unsigned)quarters, {rest.high, rest.low - quarters * parts[3]}};
}

// The series are summed in pairs of terms, which a processor can work on side by side.

static inline double sineOfRest(cpxWide rest) {
    const double x = rest.high, x2 = x * x, x4 = x2 * x2;
    const double early = (-1.0 / 6 + x2 * (1.0 / 120)) + x4 * (-1.0 / 5040 + x2 * (1.0 / 362880));
    const double late = (-1.0 / 39916800 + x2 * (1.0 / 6227020800)) +
                        x4 * (-1.0 / 1307674368000 + x2 * (1.0 / 355687428096000));
    return x + (x * x2 * (early + x4 * x4 * late) + rest.low);
}

static inline double cosineOfRest(cpxWide rest) {
    const double x = rest.high, x2 = x * x, x4 = x2 * x2;
    const double early = (1.0 / 24 - x2 * (1.0 / 720)) + x4 * (1.0 / 40320 - x2 * (1.0 / 3628800));
    const double late = (1.0 / 479001600 - x2 * (1.0 / 87178291200)) + x4 * (1.0 / 20922789888000);
    return 1 - (x2 / 2 - (x4 * (early + x4 * x4 * late) - x * rest.low));
}

static inline double sineOf(unsigned quarters, cpxWide rest) {
    const double size = quarters & 1 ? cosineOfRest(rest) : sineOfRest(rest);
    return quarters & 2 ? -size : size;
}

double cpxSin(double x) {
    if (!isfinite(x)) return NAN;
    const Reduced angle = reduce(fabs(x));
    return copysign(1, x) * sineOf(angle.quarters, angle.rest);
}

double cpxCos(double x) {
    if (!isfinite(x)) return NAN;
    const Reduced angle = reduce(fabs(x));
    return sineOf(angle.quarters + 1, angle.rest);
}

void cpxSinCos(double x, double *sine, double *cosine) {
    if (fabs(x) <= eighthTurn) {
        *sine = copysign(sineOfRest((cpxWide){fabs(x), 0}), x);
        *cosine = cosineOfRest((cpxWide){fabs(x), 0});
        return;
    }
    *sine = *cosine = NAN;
    if (!isfinite(x)) return;
    const Reduced angle = reduce(fabs(x));
    // A table, since which quarter an angle is in cannot be predicted.
    const double ofRest = sineOfRest(angle.rest), coOfRest = cosineOfRest(angle.rest);
    const double byQuarter[] = {ofRest, coOfRest, -ofRest, -coOfRest};
    *sine = copysign(1, x) * byQuarter[angle.quarters % 4];
    *cosine = byQuarter[(angle.quarters + 1) % 4];
}

double cpxTan(double x) {
    if (!isfinite(x)) return NAN;
    const Reduced angle = reduce(fabs(x));
    const double sine = sineOfRest(angle.rest), cosine = cosineOfRest(angle.rest);
    return copysign(1, x) * (angle.quarters & 1 ? -cosine / sine : sine / cosine);
}
