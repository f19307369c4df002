// The redirections that dropin.h makes. Nothing else includes this header.
//
// All but the constructors are plain names, not macros with arguments: so a name that is passed as
// a function pointer is redirected too, and a member called `free` is renamed wherever it appears.
#include "dropin.h"

#if defined(CPX_DROPIN_REDIRECTS) && !defined(CHIPMUNK_EXT_DROPIN_REDIRECT_H)
#define CHIPMUNK_EXT_DROPIN_REDIRECT_H

#include "dropin_calls.h"
#include "redirect.h"
#include "redirect_calls.h"

// These must be read while the names are still their own.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <malloc.h>
#endif

// In C++ the renaming is of symbols, which static functions lack.
#ifdef __cplusplus
#define CPX_DROPIN_INLINE extern "C" __attribute__((used, visibility("hidden"))) inline
#else
#define CPX_DROPIN_INLINE static inline
#endif

// Memory.

static inline void *cpxDropinReallocArray(void *block, size_t count, size_t size) {
    return cpxDropinRealloc(block, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

CPX_DROPIN_INLINE void *cpxDropinCalloc(size_t count, size_t size) {
    return cpxDropinReallocArray(NULL, count, size);
}

CPX_DROPIN_INLINE char *cpxDropinStrndup(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    char *copy = (char *)cpxDropinCalloc(length + 1, 1);
    return copy ? (char *)memcpy(copy, text, length) : NULL;
}

CPX_DROPIN_INLINE char *cpxDropinStrdup(const char *text) {
    return cpxDropinStrndup(text, SIZE_MAX);
}

#undef CPX_DROPIN_INLINE

#if defined(__ELF__) && defined(__GNUC__)
#include "dropin_symbols.h"
#endif

#ifndef __cplusplus

// The edition of POSIX that libc has declared. Names that it has left out are the game's to use.
#if defined(_WIN32)
#define CPX_DROPIN_POSIX 0
#elif defined(__APPLE__) || defined(__BIONIC__)
#define CPX_DROPIN_POSIX 200809L
#elif defined(__POSIX_VISIBLE) // The BSDs.
#define CPX_DROPIN_POSIX __POSIX_VISIBLE
#elif !defined(__GLIBC__) && (defined(__linux__) || defined(__EMSCRIPTEN__)) &&      \
    (defined(_POSIX_SOURCE) || defined(_POSIX_C_SOURCE) || defined(_XOPEN_SOURCE) || \
     defined(_GNU_SOURCE) || defined(_BSD_SOURCE))
#define CPX_DROPIN_POSIX 200809L // musl declares it all under any of these.
#elif defined(_POSIX_C_SOURCE)
#define CPX_DROPIN_POSIX _POSIX_C_SOURCE
#else
#define CPX_DROPIN_POSIX 0
#endif

#if CPX_DROPIN_POSIX >= 200112L
/// The heap aligns to 16 bytes. What asks for more is libc's, and does not rewind.
static inline int cpxDropinPosixMemalign(void **block, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || 16 % alignment != 0)
        return posix_memalign(block, alignment, size);
    void *made = cpxDropinMalloc(size);
    if (made) *block = made;
    return made ? 0 : ENOMEM;
}
#define posix_memalign cpxDropinPosixMemalign
#endif

#if CPX_DROPIN_POSIX >= 200809L
/// libc would resize the line with its own realloc.
static inline ssize_t cpxDropinGetdelim(char **line, size_t *room, int delimiter, FILE *file) {
    char *text = NULL;
    size_t textRoom = 0;
    ssize_t length = getdelim(&text, &textRoom, delimiter, file);
    if (length >= 0 && (!*line || *room <= (size_t)length)) {
        char *grown = (char *)cpxDropinRealloc(*line, textRoom);
        if (grown) *line = grown, *room = textRoom;
        if (!grown) length = -1;
    }
    if (length >= 0) memcpy(*line, text, (size_t)length + 1);
    free(text);
    return length;
}

static inline ssize_t cpxDropinGetline(char **line, size_t *room, FILE *file) {
    return cpxDropinGetdelim(line, room, '\n', file);
}

#undef strdup
#undef strndup
#define strdup cpxDropinStrdup
#define strndup cpxDropinStrndup
#define reallocarray cpxDropinReallocArray
#define getdelim cpxDropinGetdelim
#define getline cpxDropinGetline
#elif defined(_WIN32)
#undef strdup
#undef _strdup
#define strdup cpxDropinStrdup
#define _strdup cpxDropinStrdup // NOLINT(bugprone-reserved-identifier): it is the runtime's name
#elif __STDC_VERSION__ > 201710L
#undef strdup
#undef strndup
#define strdup cpxDropinStrdup
#define strndup cpxDropinStrndup
#elif defined(_XOPEN_SOURCE) && _XOPEN_SOURCE + 0 >= 500
#undef strdup
#define strdup cpxDropinStrdup
#endif
#undef CPX_DROPIN_POSIX

#if __STDC_VERSION__ >= 201112L && !defined(_WIN32)
static inline void *cpxDropinAlignedAlloc(size_t alignment, size_t size) {
    return alignment <= 16 ? cpxDropinMalloc(size) : aligned_alloc(alignment, size);
}
#define aligned_alloc cpxDropinAlignedAlloc
#endif

#ifdef __GNUC__
// Other headers say __attribute__((malloc)), which under this one name stays what it was.
static inline void *__malloc__(size_t size) { // NOLINT(bugprone-reserved-identifier)
    return cpxDropinMalloc(size);
}
#define malloc __malloc__
#else
#define malloc cpxDropinMalloc
#endif
#define calloc cpxDropinCalloc
#define realloc cpxDropinRealloc
#define free cpxDropinFree
#define rand cpxDropinRand
#define srand cpxDropinSrand
#define fclose cpxDropinFclose
#define malloc_usable_size cpxDropinUsableSize

// Only where libc has declared them: elsewhere a game may have a `random` of its own.
#if !defined(_WIN32) && (defined(_DEFAULT_SOURCE) || defined(_BSD_SOURCE) || \
                         defined(_GNU_SOURCE) || defined(_XOPEN_SOURCE) || defined(__APPLE__))
#define random cpxDropinRandom
#define srandom cpxDropinSrandom
#define drand48 cpxDropinDrand48
#define lrand48 cpxDropinLrand48
#define mrand48 cpxDropinMrand48
#define srand48 cpxDropinSrand48
#endif

#endif

// Chipmunk, beyond what redirect.h does.

#define CPX_DROPIN_CALLS(Kind, KIND)                                      \
    static inline cp##Kind *cpxDropinNew##Kind(cp##Kind *object) {        \
        return (cp##Kind *)cpxDropinObjectNew(CPX_OBJECT_##KIND, object); \
    }                                                                     \
    static inline void cpxDropinFree##Kind(cp##Kind *object) {            \
        cpxDropinObjectFree(CPX_OBJECT_##KIND, object);                   \
    }
CPX_DROPIN_CALLS(Body, BODY)
CPX_DROPIN_CALLS(Shape, SHAPE)
CPX_DROPIN_CALLS(Constraint, CONSTRAINT)
#undef CPX_DROPIN_CALLS

#undef cpSpaceFree
#undef cpBodyFree
#undef cpShapeFree
#undef cpConstraintFree
#define cpSpaceNew cpxDropinSpaceNew
#define cpSpaceFree cpxDropinSpaceFree
#define cpSpaceStep cpxDropinSpaceStep
#define cpBodyFree cpxDropinFreeBody
#define cpShapeFree cpxDropinFreeShape
#define cpConstraintFree cpxDropinFreeConstraint

// An object that a world knows from its making rewinds even while it is in no space. These are
// the names that redirect.h gives the constructors.
#define cpx_cpBodyNew(...) cpxDropinNewBody(cpx_cpBodyNew(__VA_ARGS__))
#define cpx_cpBodyNewKinematic(...) cpxDropinNewBody(cpx_cpBodyNewKinematic(__VA_ARGS__))
#define cpx_cpBodyNewStatic(...) cpxDropinNewBody(cpx_cpBodyNewStatic(__VA_ARGS__))
#define cpx_cpCircleShapeNew(...) cpxDropinNewShape(cpx_cpCircleShapeNew(__VA_ARGS__))
#define cpx_cpSegmentShapeNew(...) cpxDropinNewShape(cpx_cpSegmentShapeNew(__VA_ARGS__))
#define cpx_cpPolyShapeNew(...) cpxDropinNewShape(cpx_cpPolyShapeNew(__VA_ARGS__))
#define cpx_cpPolyShapeNewRaw(...) cpxDropinNewShape(cpx_cpPolyShapeNewRaw(__VA_ARGS__))
#define cpx_cpBoxShapeNew(...) cpxDropinNewShape(cpx_cpBoxShapeNew(__VA_ARGS__))
#define cpx_cpBoxShapeNew2(...) cpxDropinNewShape(cpx_cpBoxShapeNew2(__VA_ARGS__))
#define cpx_cpPinJointNew(...) cpxDropinNewConstraint(cpx_cpPinJointNew(__VA_ARGS__))
#define cpx_cpSlideJointNew(...) cpxDropinNewConstraint(cpx_cpSlideJointNew(__VA_ARGS__))
#define cpx_cpPivotJointNew(...) cpxDropinNewConstraint(cpx_cpPivotJointNew(__VA_ARGS__))
#define cpx_cpPivotJointNew2(...) cpxDropinNewConstraint(cpx_cpPivotJointNew2(__VA_ARGS__))
#define cpx_cpGrooveJointNew(...) cpxDropinNewConstraint(cpx_cpGrooveJointNew(__VA_ARGS__))
#define cpx_cpDampedSpringNew(...) cpxDropinNewConstraint(cpx_cpDampedSpringNew(__VA_ARGS__))
#define cpx_cpDampedRotarySpringNew(...) \
    cpxDropinNewConstraint(cpx_cpDampedRotarySpringNew(__VA_ARGS__))
#define cpx_cpRotaryLimitJointNew(...) \
    cpxDropinNewConstraint(cpx_cpRotaryLimitJointNew(__VA_ARGS__))
#define cpx_cpRatchetJointNew(...) cpxDropinNewConstraint(cpx_cpRatchetJointNew(__VA_ARGS__))
#define cpx_cpGearJointNew(...) cpxDropinNewConstraint(cpx_cpGearJointNew(__VA_ARGS__))
#define cpx_cpSimpleMotorNew(...) cpxDropinNewConstraint(cpx_cpSimpleMotorNew(__VA_ARGS__))

#endif
