// Stops the compiler from fusing a multiply and an add, which rounds once in place of twice, for
// the rest of the file. Under /fp:precise clang-cl fuses, as does MSVC before Visual Studio 2022.
// gcc has no such pragma, and is given -ffp-contract=off.
#ifndef CHIPMUNK_EXT_PORTABLE_ROUNDING_H
#define CHIPMUNK_EXT_PORTABLE_ROUNDING_H

#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#endif
