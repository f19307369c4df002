// More of the functions that dropin.h sends the game's calls to. A game does not name them itself.
#ifndef CHIPMUNK_EXT_DROPIN_CALLS_H
#define CHIPMUNK_EXT_DROPIN_CALLS_H

#include "types.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Whether this is the thread that ticks. The others get libc's memory and generators.
CPX_EXPORT cpBool cpxDropinIsGameThread(void);

/// Whether the address is in the heap that rewinds.
CPX_EXPORT cpBool cpxDropinIsInHeap(const void *block);

/// Waits as cpxDropinRelease does, between ticks too, if memory that rewinds points to the resource
/// or did in the last frame. Otherwise it calls `release` at once.
CPX_EXPORT void cpxDropinReleaseIfHeld(void (*release)(void *), void *resource);

/// For what SDL has just loaded, which it returns. It is as cpxDropinOnUndo if memory that rewinds
/// points to the resource when the tick ends, and either all variables are marked or the game goes
/// on to destroy it. With a NULL for either it does nothing.
CPX_EXPORT void *cpxDropinNoteLoad(void (*release)(void *), void *resource);

/// False in a tick that a network game plays again, which should neither show a picture nor wait.
CPX_EXPORT cpBool cpxDropinIsShown(void);

/// The files that cpx-mark compiles call it, before main.
CPX_EXPORT void cpxDropinNoteAllMarked(void);

/// Runs the releases that wait, before their library closes. If any did, the history starts afresh.
CPX_EXPORT void cpxDropinReleaseAll(void);

// Each does as its namesake in libc.

CPX_EXPORT size_t cpxDropinUsableSize(void *block);
CPX_EXPORT int cpxDropinFclose(FILE *file);

#ifndef _WIN32
CPX_EXPORT long cpxDropinRandom(void);
CPX_EXPORT void cpxDropinSrandom(unsigned seed);
CPX_EXPORT double cpxDropinDrand48(void);
CPX_EXPORT long cpxDropinLrand48(void);
CPX_EXPORT long cpxDropinMrand48(void);
CPX_EXPORT void cpxDropinSrand48(long seed);
#endif

#ifdef __ELF__
/// cpx-mark puts it in place of __cxa_atexit, which registers the destructors of C++'s statics.
CPX_EXPORT int cpxDropinAtExit(void (*func)(void *), void *object, void *module);
#endif

#ifdef __cplusplus
}
#endif

#endif
