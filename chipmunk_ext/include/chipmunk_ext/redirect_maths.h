// Gives Chipmunk's cpf, cpv and cpTransform functions the library's maths. The system's sines,
// powers and arctangents are chosen by processor, and differ in their last bit.
//
// Every header of the library brings this in. Define CPX_NO_REDIRECT to opt out.
#ifndef CHIPMUNK_EXT_REDIRECT_MATHS_H
#define CHIPMUNK_EXT_REDIRECT_MATHS_H

#include "export.h"

#include <chipmunk/chipmunk.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each does as its namesake of Chipmunk's, by the maths of portable.h, and is legal anywhere. In
// the steps of a replay that release 1.1 wrote they use the system's, as that release did.

CPX_EXPORT cpFloat cpxfsin(cpFloat x);
CPX_EXPORT cpFloat cpxfcos(cpFloat x);
CPX_EXPORT cpFloat cpxfacos(cpFloat x);
CPX_EXPORT cpFloat cpxfatan2(cpFloat y, cpFloat x);
CPX_EXPORT cpFloat cpxfexp(cpFloat x);
CPX_EXPORT cpFloat cpxfpow(cpFloat x, cpFloat y);
CPX_EXPORT cpVect cpxvforangle(cpFloat angle);
CPX_EXPORT cpFloat cpxvtoangle(cpVect vector);
CPX_EXPORT cpVect cpxvslerp(cpVect from, cpVect to, cpFloat share);
CPX_EXPORT cpVect cpxvslerpconst(cpVect from, cpVect to, cpFloat angle);
CPX_EXPORT cpTransform cpxTransformRotate(cpFloat angle);
CPX_EXPORT cpTransform cpxTransformRigid(cpVect shift, cpFloat angle);

#ifdef __cplusplus
}
#endif

// In a portable build Chipmunk's headers have our maths already.
#if !defined(CPX_NO_REDIRECT) && !defined(CHIPMUNK_EXT_PORTABLE_REDIRECT_H)
#undef cpfsin
#undef cpfcos
#undef cpfacos
#undef cpfatan2
#undef cpfexp
#undef cpfpow
#define cpfsin cpxfsin
#define cpfcos cpxfcos
#define cpfacos cpxfacos
#define cpfatan2 cpxfatan2
#define cpfexp cpxfexp
#define cpfpow cpxfpow
#define cpvforangle cpxvforangle
#define cpvtoangle cpxvtoangle
#define cpvslerp cpxvslerp
#define cpvslerpconst cpxvslerpconst
#define cpTransformRotate cpxTransformRotate
#define cpTransformRigid cpxTransformRigid
#endif

#endif
