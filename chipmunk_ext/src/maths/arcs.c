// The inverses of sine, cosine and tangent, all by way of the arctangent between 0 and 1.
#include "wide.h"

static const cpxWide quarterTurn = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

/// atan(t) = atan(c) + atan((t - c) / (1 + t c)), where c is the eighth below t.
static double arcOfSlope(double t) {
    static const double arcOfEighths[] = {0,
                                          0x1.fd5ba9aac2f6ep-4,
                                          0x1.f5b75f92c80ddp-3,
                                          0x1.6f61941e4def1p-2,
                                          0x1.dac670561bb4fp-2,
                                          0x1.1e00babdefeb4p-1,
                                          0x1.4978fa3269ee1p-1,
                                          0x1.700a7c5784634p-1,
                                          0x1.921fb54442d18p-1};
    const int eighths = (int)(t * 8);
    const double c = eighths / 8.0, x = (t - c) / (1 + t * c), x2 = x * x, x4 = x2 * x2;
    const double early = (-1.0 / 3 + x2 * (1.0 / 5)) + x4 * (-1.0 / 7 + x2 * (1.0 / 9));
    const double late = (-1.0 / 11 + x2 * (1.0 / 13)) + x4 * (-1.0 / 15 + x2 * (1.0 / 17));
    return arcOfEighths[eighths] + (x + x * x2 * (early + x4 * x4 * late));
}

double cpxAtan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    const double rise = fabs(y), run = fabs(x);
    const bool isBehind = copysign(1, x) < 0;
    if (rise > run) {
        const double arc = arcOfSlope(run / rise);
        return copysign(quarterTurn.high + (quarterTurn.low + (isBehind ? arc : -arc)), y);
    }
    // Two zeros lie along the axis, and two infinities along the diagonal.
    const double arc = rise == 0 ? 0 : arcOfSlope(rise == run ? 1 : rise / run);
    return copysign(isBehind ? 2 * quarterTurn.high + (2 * quarterTurn.low - arc) : arc, y);
}

double cpxAtan(double x) {
    return cpxAtan2(x, 1);
}

/// The other side of a right triangle whose longest is 1, by the form that rounds least.
static double otherSide(double x) {
    return cpxSqrt(fabs(x) < 0.5 ? 1 - x * x : (1 - x) * (1 + x));
}

double cpxAsin(double x) {
    return fabs(x) <= 1 ? cpxAtan2(x, otherSide(x)) : NAN;
}

double cpxAcos(double x) {
    return fabs(x) <= 1 ? cpxAtan2(otherSide(x), x) : NAN;
}
