// What makes a build portable: Chipmunk's types, with our maths and with contact ids of one width.
// It must come before any other header of Chipmunk's, in Chipmunk, the library and the game. The
// copy of Chipmunk's headers that a portable build makes sees to that; another build can force it.
#ifndef CHIPMUNK_EXT_PORTABLE_REDIRECT_H
#define CHIPMUNK_EXT_PORTABLE_REDIRECT_H

#ifdef CHIPMUNK_TYPES_H
#error "a header of another Chipmunk came first: take it off the include path"
#endif

// The default is as wide as a pointer, and at 32 bits different contacts get the same id.
#ifndef CP_HASH_VALUE_TYPE
#define CP_HASH_VALUE_TYPE uint64_t
#endif

// First, as it acts only on the inline functions that follow it.
#include "portable_rounding.h"

#include "portable.h"

#include <chipmunk/chipmunk_types.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "fast-math makes results differ between builds: compile this file without it"
#endif
#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0)
#error "the x87 rounds differently from other processors: compile with -msse2 -mfpmath=sse"
#endif

#undef cpfsin
#undef cpfcos
#undef cpfacos
#undef cpfatan2
#undef cpfexp
#undef cpfpow
#if CP_USE_DOUBLES
// A float's root is right even where it is rounded twice.
#undef cpfsqrt
#define cpfsqrt cpxSqrt
#define cpfsin cpxSin
#define cpfcos cpxCos
#define cpfacos cpxAcos
#define cpfatan2 cpxAtan2
#define cpfexp cpxExp
#define cpfpow cpxPow
#else
#define cpfsin(x) ((cpFloat)cpxSin(x))
#define cpfcos(x) ((cpFloat)cpxCos(x))
#define cpfacos(x) ((cpFloat)cpxAcos(x))
#define cpfatan2(y, x) ((cpFloat)cpxAtan2(y, x))
#define cpfexp(x) ((cpFloat)cpxExp(x))
#define cpfpow(x, y) ((cpFloat)cpxPow(x, y))
#endif

#endif
