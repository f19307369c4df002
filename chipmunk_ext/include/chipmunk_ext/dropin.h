// Rewind for a C game that was not written for it. Compile the game's own files with
//
//     -include chipmunk_ext/dropin.h        (for MSVC, /FI)
//
// and it redirects their calls of Chipmunk, malloc and rand. It is for one thread, and is the only
// part of the library that has global state. It comes before a file's first line, so
// feature macros such as _GNU_SOURCE go on the command line. docs/porting.md has the rest.
//
// In C++, or with CPX_DROPIN_NO_REDIRECT defined, it declares its calls and redirects nothing.
#ifndef CHIPMUNK_EXT_DROPIN_H
#define CHIPMUNK_EXT_DROPIN_H

#include "chipmunk_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Marks the definition of a global or static variable, initialised or not, as one that rewinds:
///
///     CPX_STATE static int score = 3;
///
/// It must not be const, and must be in the executable or shared library that calls cpxDropinStart.
/// The forms for MSVC and Mach-O follow those toolchains' manuals, and have not been run.
#if defined(_MSC_VER)
#pragma section("cpxs$a", read, write)
#pragma section("cpxs$m", read, write)
#pragma section("cpxs$z", read, write)
#define CPX_STATE __declspec(allocate("cpxs$m"))
#elif defined(_WIN32)
#define CPX_STATE __attribute__((used, section(".data$cpx_state_m")))
#elif defined(__APPLE__)
#define CPX_STATE __attribute__((used, section("__DATA,cpx_state")))
#else
#define CPX_STATE __attribute__((used, section("cpx_state")))
#endif

/// cpxDropinStart, given the marked variables' bounds, which only the game's own link can find.
CPX_EXPORT cpxStatus cpxDropinStartWithState(double dt, size_t maxBytes, char *start, char *end);

/// Call it first in main, once. From then on a space made while no other has one gets a world with
/// a step of `dt` seconds, and a history of `maxBytes` that also rewinds marked variables, the heap
/// and rand. Other spaces stay plain.
///
/// Warnings, and failures of the calls here, go to standard error. To take them, call
/// cpxWorldSetWarningFunc on any of those worlds: later ones inherit the function, and while there
/// is no world it is given NULL for one.
static inline cpxStatus cpxDropinStart(double dt, size_t maxBytes) {
#if defined(_MSC_VER)
    __declspec(allocate("cpxs$a")) static char cpxFirst[8] = {1};
    __declspec(allocate("cpxs$z")) static char cpxLast[8] = {1};
#elif defined(_WIN32)
    static char cpxFirst[8] __attribute__((section(".data$cpx_state_a"))) = {1};
    static char cpxLast[8] __attribute__((section(".data$cpx_state_z"))) = {1};
#elif defined(__APPLE__)
    extern char cpxFirst[] __asm__("section$start$__DATA$cpx_state");
    extern char cpxLast[] __asm__("section$end$__DATA$cpx_state");
#else
    // So that the section exists, and the linker names its ends, even if the game marks nothing.
    CPX_STATE static char cpxNothing;
    extern char cpxFirst[] __asm__("__start_cpx_state") __attribute__((visibility("hidden")));
    extern char cpxLast[] __asm__("__stop_cpx_state") __attribute__((visibility("hidden")));
#endif
    return cpxDropinStartWithState(dt, maxBytes, cpxFirst, cpxLast);
}

/// Takes the place of the game's call of its tick, which becomes the world's update function. With
/// a speed above 0 it goes back that many frames instead, and holds at the oldest. With no space it
/// just calls `tick`. A tick may free the space and make the next level's, in either order, and
/// that gets a world; the history then starts afresh. It fails as cpxWorldStep does, and is not
/// legal in a callback.
CPX_EXPORT cpxStatus cpxDropinTick(void (*tick)(void), double rewindSpeed);

/// The world, or NULL while there is no space. It is freed with its space.
CPX_EXPORT cpxWorld *cpxDropinGetWorld(void);

/// Names a variable that the game fills between ticks and reads in them, such as the keys that are
/// down. Its value is logged with each frame, and a tick that cpxHistoryVerify replays finds that
/// value in it. It may be a member of a marked one. It has up to 256 bytes and must last as long as
/// the ticks. Each of up to 64 takes a player of cpxWorldSetInput, from 63 downwards.
CPX_EXPORT cpxStatus cpxDropinAddInput(void *variable, size_t size);

/// For textures, sounds and the like, which do not rewind. Calls `release(resource)`, between
/// ticks, once no kept frame or snapshot can bring the resource back, and never if this tick is
/// undone. Outside a tick it is called at once.
CPX_EXPORT void cpxDropinRelease(void (*release)(void *), void *resource);

/// For what a tick has just loaded: calls `release(resource)`, between ticks, if this tick is
/// undone for good. Outside a tick it does nothing.
CPX_EXPORT void cpxDropinOnUndo(void (*release)(void *), void *resource);

/// A clock for the game's logic: the ticks so far, this one included, times `dt`, in seconds. It
/// rewinds, and runs on through levels and menus. Pace frames by the real clock, never by this.
CPX_EXPORT double cpxDropinGetTime(void);

/// The same in whole milliseconds, to take the place of SDL_GetTicks or the like.
static inline uint32_t cpxDropinGetTicks(void) {
    return (uint32_t)(uint64_t)(cpxDropinGetTime() * 1000 + 1e-3);
}

// What the game's calls are redirected to. Each does as the call that it stands for; `object` is a
// body, shape or constraint, as `kind` says. Blocks of other allocators are passed on to libc.

CPX_EXPORT void *cpxDropinMalloc(size_t size);
CPX_EXPORT void *cpxDropinRealloc(void *block, size_t size);
CPX_EXPORT void cpxDropinFree(void *block);
CPX_EXPORT int cpxDropinRand(void);
CPX_EXPORT void cpxDropinSrand(unsigned seed);

CPX_EXPORT cpSpace *cpxDropinSpaceNew(void);
CPX_EXPORT void cpxDropinSpaceFree(cpSpace *space);
CPX_EXPORT void cpxDropinSpaceStep(cpSpace *space, cpFloat dt);

CPX_EXPORT void *cpxDropinObjectNew(cpxObjectKind kind, void *object);
CPX_EXPORT void cpxDropinObjectFree(cpxObjectKind kind, void *object);

#ifdef __cplusplus
}
#elif !defined(CPX_DROPIN_NO_REDIRECT)
#include "dropin_redirect.h"
#endif

#endif
