// A maths library that is a little wrong, to preload in place of the system's. Processors differ in
// one result in a thousand, which a game may never meet; this differs in all that are not exact.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <math.h>

static double skewed(long double result) {
    return (double)(result == 0 || result == 1 ? result : result * (1 + 0x1p-40L));
}

double sin(double x) {
    return skewed(sinl(x));
}

double cos(double x) {
    return skewed(cosl(x));
}

void sincos(double x, double *sine, double *cosine) {
    *sine = skewed(sinl(x));
    *cosine = skewed(cosl(x));
}

double acos(double x) {
    return skewed(acosl(x));
}

double atan2(double y, double x) {
    return skewed(atan2l(y, x));
}

double exp(double x) {
    return skewed(expl(x));
}

double pow(double x, double y) {
    return skewed(powl(x, y));
}
