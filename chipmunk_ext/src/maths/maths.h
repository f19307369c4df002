// The library's own maths, beyond what portable.h and redirect_maths.h offer a game.
#ifndef CPX_MATHS_MATHS_H
#define CPX_MATHS_MATHS_H

#include <stdbool.h>

/// cpxSin and cpxCos to the bit, for less work than both.
void cpxSinCos(double x, double *sine, double *cosine);

/// Whether, on this thread, cpfsin and its like are the system's, as they were in release 1.1.
/// Returns what was set before, for the caller to put back.
bool cpxUseSystemMaths(bool usesSystem);
bool cpxUsesSystemMaths(void);

#endif
