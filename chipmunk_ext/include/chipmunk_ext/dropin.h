// Rewind, replays and netplay for a C or C++ game that was not written for them. Build the game's
// own files with the flags of `pkg-config chipmunk_ext-dropin`, or of CMake's chipmunk_ext::dropin.
// They force this header into each file, where it redirects the calls of Chipmunk, malloc, new and
// rand. In C, `-include chipmunk_ext/dropin.h` (for MSVC, /FI) is enough for that.
//
// It runs one game in a process. One thread ticks; the others get libc's memory and generators. It
// comes before a file's first line, so feature macros such as _GNU_SOURCE go on the command line.
// With CPX_DROPIN_NO_REDIRECT defined, it declares its calls and redirects nothing. docs/dropin.md
// has the rest.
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
/// cpx-mark does so for a whole file.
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

/// Call it first in main, once. From then on marked variables, the heap, the generators, the clock
/// and the game's spaces rewind, in steps of `dt` seconds and in a history of `maxBytes`. A space
/// made beside another rewinds if a marked variable or the heap points to it once that tick has
/// ended; otherwise it stays plain.
///
/// Warnings, and failures of the calls here, go to standard error. To take them, call
/// cpxWorldSetWarningFunc on any of the game's worlds: they share the function, and while there is
/// no space it may be given NULL for one.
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

/// Takes the place of the game's call of its tick. With a speed above 0 it goes back that many
/// frames instead, and holds at the oldest. A tick may free spaces and make them, in any order. It
/// fails as cpxWorldStep does, and is not legal in a callback.
CPX_EXPORT cpxStatus cpxDropinTick(void (*tick)(void), double rewindSpeed);

/// Whether a rewind may cross into the last level or menu, as to undo a death. Off by default: the
/// history then starts afresh with each level, and with no space a tick just runs. To turn it on,
/// mark the variables of each level's resources and give those to cpxDropinRelease. A session's
/// rollback always crosses. An object may be carried from space to space, but that ends the
/// snapshots. Not legal in a tick.
CPX_EXPORT cpxStatus cpxDropinSetRewindAcrossLevels(cpBool across);

/// For a tick that also draws: each rewound picture is made by going back a frame further and
/// running that tick again, with cpxWorldIsReplaying true. In a network game, a call of
/// cpxDropinTick that makes no frame sleeps for `dt`. Off by default. Not legal in a tick.
CPX_EXPORT cpxStatus cpxDropinSetTickDraws(cpBool draws);

/// The world of the level's space, or NULL while there is none. Its frames count from the making of
/// that space. Its steps, seeks and snapshots take the whole game along, and its hash and saves
/// have the generators and the clock. Drop the pointer when the space is freed. Between ticks that
/// closes the world's replay and session; after a tick that frees it, they go on.
CPX_EXPORT cpxWorld *cpxDropinGetWorld(void);

/// Call either after cpxDropinAddInput, and before the first srand, space and tick; not with a
/// session. The file holds the seeds, and each tick's input and rewind speed, through every level
/// and menu. A tick's input is written before it runs, so the file plays up to a crash. A write
/// that fails ends the recording, and is that tick's CPX_ERROR_IO.
CPX_EXPORT cpxStatus cpxDropinRecord(const char *path);

/// Ticks find the file's input in the variables, which hold the player's again in between. When it
/// ends, the player takes over. The first tick that is found to differ is CPX_ERROR_STATE.
CPX_EXPORT cpxStatus cpxDropinPlay(const char *path);
CPX_EXPORT cpBool cpxDropinIsPlaying(void);

/// A session that lasts through levels and menus, for cpxSessionHost or cpxSessionJoin; or NULL.
/// `inputs` is an array of `players` inputs of `size` bytes. The game fills its own, `me`, between
/// ticks, and a tick finds them all, with zeros for an empty seat. The rewind speed is ignored.
///
/// Call it before the first srand, space and tick. Set-up then draws the same numbers on every
/// peer, ticks draw from the host's seeds, and a seed that a tick gives is replaced by one that all
/// agree on. A guest joins by playing all the input since the start. It rolls back up to 12 frames,
/// and the delay is 0 until cpxSessionSetDelay.
///
/// A change between ticks to memory that rewinds is undone, with an error. Under cpx-mark it is
/// kept instead, hidden from the ticks, unless one of them changes the same bytes.
CPX_EXPORT cpxSession *cpxDropinStartSession(int players, int me, void *inputs, size_t size);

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
/// undone for good. Outside a tick it does nothing. Under cpx-mark, SDL's common loads need none.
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
#endif

#if defined(CPX_DROPIN_NO_REDIRECT)
#elif defined(__cplusplus) && !defined(CPX_DROPIN_PACKAGE)
#pragma message("dropin.h redirects nothing in C++ without the flags of chipmunk_ext-dropin. " \
                "If that is meant, define CPX_DROPIN_NO_REDIRECT.")
#elif defined(__cplusplus) && !(defined(__ELF__) && defined(__GLIBCXX__))
#error "In C++ the drop-in needs ELF and libstdc++. Use cpxAllocator, and CPX_DROPIN_NO_REDIRECT."
#elif defined(_BASIC_STRING_H)
#error "dropin.h must come before <string>: put its flags before any other -include."
#else
#define CPX_DROPIN_REDIRECTS
#include "dropin_redirect.h"
#endif

#endif
