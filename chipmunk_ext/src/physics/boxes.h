// Tests of bounding boxes. Only .c files include it, since the intrinsics take a compiler longer
// to read than most of our files do.
#ifndef CPX_PHYSICS_BOXES_H
#define CPX_PHYSICS_BOXES_H

#include <chipmunk/chipmunk.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/// 0 or 1, so that several tests can be joined without a branch.
static inline int cpxBoxHolds(cpBB outer, cpBB inner) {
#if defined(__SSE2__) && CP_USE_DOUBLES
    const __m128d low = _mm_cmple_pd(_mm_set_pd(outer.b, outer.l), _mm_set_pd(inner.b, inner.l));
    const __m128d high = _mm_cmple_pd(_mm_set_pd(inner.t, inner.r), _mm_set_pd(outer.t, outer.r));
    return _mm_movemask_pd(_mm_and_pd(low, high)) == 3;
#else
    return (outer.l <= inner.l) & (outer.b <= inner.b) & (inner.r <= outer.r) &
           (inner.t <= outer.t);
#endif
}

static inline int cpxBoxesMeet(cpBB a, cpBB b) {
    return cpxBoxHolds(a, (cpBB){b.r, b.t, b.l, b.b});
}

#endif
