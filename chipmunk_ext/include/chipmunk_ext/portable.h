// Maths for a game's own logic that gives the same bits on every processor, compiler and platform.
// A portable build puts it under Chipmunk too: see docs/portable.md.
#ifndef CHIPMUNK_EXT_PORTABLE_H
#define CHIPMUNK_EXT_PORTABLE_H

// Not types.h: in a portable build Chipmunk's own headers include this one.
#include "fingerprint.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each does as its namesake in <math.h>, in radians, to within 4 ulp for every argument. Zeros,
// infinities and NaN give what C's Annex F says. None sets errno or an error message, and all are
// legal anywhere. The system's floor, ceil, fmod and remainder are exact, and need no counterpart.

CPX_EXPORT double cpxSin(double x);
CPX_EXPORT double cpxCos(double x);
CPX_EXPORT double cpxTan(double x);
CPX_EXPORT double cpxAsin(double x);
CPX_EXPORT double cpxAcos(double x);
CPX_EXPORT double cpxAtan(double x);
CPX_EXPORT double cpxAtan2(double y, double x);
CPX_EXPORT double cpxExp(double x);
CPX_EXPORT double cpxLog(double x);
CPX_EXPORT double cpxPow(double x, double y);

/// Correctly rounded, as most systems' is. mingw-w64's, which -O0 and -Os call, works on the x87
/// and so rounds twice. Unlike the others, it may set errno for a negative `x`.
static inline double cpxSqrt(double x) {
#if defined(__MINGW32__) && defined(__SSE2__)
    __asm__("sqrtsd %0, %0" : "+x"(x));
    return x;
#else
    return sqrt(x);
#endif
}

#ifdef __cplusplus
}
#endif

#endif
