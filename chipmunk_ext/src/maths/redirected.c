// What redirect_maths.h puts in the place of Chipmunk's maths. No other file of the library calls
// the system's.
//
// Compiled alone: it must come before chipmunk.h.
#ifndef CPX_NO_REDIRECT
#define CPX_NO_REDIRECT
#endif
#include "../base/bytes.h"
#include "maths.h"

#include <chipmunk_ext/portable.h>

#ifdef CHIPMUNK_H
#error "compile this file by itself, with no header forced in that includes chipmunk.h"
#endif

static CPX_THREAD_LOCAL bool usesSystemMaths;

bool cpxUseSystemMaths(bool usesSystem) {
    const bool before = usesSystemMaths;
    usesSystemMaths = usesSystem;
    return before;
}

bool cpxUsesSystemMaths(void) {
    return usesSystemMaths;
}

static cpFloat chosenSin(cpFloat x) {
    return usesSystemMaths ? cpfsin(x) : (cpFloat)cpxSin(x);
}

static cpFloat chosenCos(cpFloat x) {
    return usesSystemMaths ? cpfcos(x) : (cpFloat)cpxCos(x);
}

static cpFloat chosenAcos(cpFloat x) {
    return usesSystemMaths ? cpfacos(x) : (cpFloat)cpxAcos(x);
}

static cpFloat chosenAtan2(cpFloat y, cpFloat x) {
    return usesSystemMaths ? cpfatan2(y, x) : (cpFloat)cpxAtan2(y, x);
}

// Chipmunk's inline functions are read only now, so that they do their own sums with those.
#undef cpfsin
#undef cpfcos
#undef cpfacos
#undef cpfatan2
#define cpfsin chosenSin
#define cpfcos chosenCos
#define cpfacos chosenAcos
#define cpfatan2 chosenAtan2
#include <chipmunk_ext/redirect_maths.h>

cpFloat cpxfsin(cpFloat x) {
    return chosenSin(x);
}

cpFloat cpxfcos(cpFloat x) {
    return chosenCos(x);
}

cpFloat cpxfacos(cpFloat x) {
    return chosenAcos(x);
}

cpFloat cpxfatan2(cpFloat y, cpFloat x) {
    return chosenAtan2(y, x);
}

cpFloat cpxfexp(cpFloat x) {
    return usesSystemMaths ? cpfexp(x) : (cpFloat)cpxExp(x);
}

cpFloat cpxfpow(cpFloat x, cpFloat y) {
    return usesSystemMaths ? cpfpow(x, y) : (cpFloat)cpxPow(x, y);
}

cpVect cpxvforangle(cpFloat angle) {
    if (usesSystemMaths) return cpvforangle(angle);
    double sine, cosine;
    cpxSinCos(angle, &sine, &cosine);
    return cpv((cpFloat)cosine, (cpFloat)sine);
}

cpFloat cpxvtoangle(cpVect vector) {
    return cpvtoangle(vector);
}

cpVect cpxvslerp(cpVect from, cpVect to, cpFloat share) {
    return cpvslerp(from, to, share);
}

cpVect cpxvslerpconst(cpVect from, cpVect to, cpFloat angle) {
    return cpvslerpconst(from, to, angle);
}

cpTransform cpxTransformRotate(cpFloat angle) {
    return cpTransformRotate(angle);
}

cpTransform cpxTransformRigid(cpVect shift, cpFloat angle) {
    return cpTransformRigid(shift, angle);
}
