// Types, errors and the version: what every other header builds on.
#ifndef CHIPMUNK_EXT_TYPES_H
#define CHIPMUNK_EXT_TYPES_H

#include "export.h"

#include <chipmunk/chipmunk.h>
#include <stddef.h>
#include <stdint.h>

// The library knows the structs of Chipmunk 7.0.2 and later, which Munk2D 1 shares.
#if CP_VERSION_MAJOR == 2
#error "chipmunk_ext does not support Munk2D 2: use Munk2D 1, or Chipmunk 7.0.2 or a later 7"
#define CPX_UNSUPPORTED_CHIPMUNK
#elif CP_VERSION_MAJOR != 1 && \
    (CP_VERSION_MAJOR != 7 || (CP_VERSION_MINOR == 0 && CP_VERSION_RELEASE < 2))
#error "chipmunk_ext needs Chipmunk 7.0.2 or a later 7: compile it with that version's headers"
#define CPX_UNSUPPORTED_CHIPMUNK
#endif
#ifdef CPX_UNSUPPORTED_CHIPMUNK
// Compilers carry on after #error, and would bury it. A missing file stops them.
#include "stopped by the error above"
#endif

#include "redirect_maths.h"

#if defined(CPX_PORTABLE) && !defined(CHIPMUNK_EXT_PORTABLE_REDIRECT_H)
#error "these are not the portable build's Chipmunk headers: take the others off the include path"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define CPX_VERSION_MAJOR 2
#define CPX_VERSION_MINOR 0
#define CPX_VERSION_PATCH 0

/// The version of these headers as one number: 1.2.3 is 10203.
#define CPX_VERSION (CPX_VERSION_MAJOR * 10000 + CPX_VERSION_MINOR * 100 + CPX_VERSION_PATCH)

/// A call that can fail returns one of these, or NULL, or a zero handle. It then has changed
/// nothing, and cpxGetError says why. A getter given a bad argument returns zero (a frame getter,
/// -1) and also sets the message. The library never aborts or exits, and prints only warnings.
typedef enum cpxStatus {
    CPX_OK,
    CPX_ERROR_ARGUMENT,    ///< NULL, not finite, negative, expired, or another world's.
    CPX_ERROR_STATE,       ///< Not at this moment: inside a callback, say.
    CPX_ERROR_RANGE,       ///< A frame that is not kept, or a count past a stated limit.
    CPX_ERROR_MEMORY,      ///< An allocation failed.
    CPX_ERROR_UNSUPPORTED, ///< A custom class, an embedded object, or an unusable Chipmunk.
    CPX_ERROR_FORMAT,      ///< A save or replay that is cut, damaged, too new or impossible.
    CPX_ERROR_IO           ///< A file could not be read or written.
} cpxStatus;

/// A count of fixed steps.
typedef int64_t cpxFrame;

/// Where a body is, as cpBodyGetPosition and cpBodyGetAngle (radians) give it.
typedef struct cpxPose {
    cpVect position;
    cpFloat angle;
} cpxPose;

/// A handle to a timer. An id of 0 is no timer.
typedef struct cpxTimer {
    uint64_t id;
} cpxTimer;

typedef struct cpxWorld cpxWorld;
typedef struct cpxHistory cpxHistory;
typedef struct cpxSnapshot cpxSnapshot;
typedef struct cpxConveyor cpxConveyor;

/// This thread's last failure: what went wrong and how to mend it. Empty before the first one.
/// A call that succeeds leaves it alone; the next failure overwrites it.
CPX_EXPORT const char *cpxGetError(void);

/// The CPX_VERSION that the library was built with.
CPX_EXPORT int cpxGetVersion(void);

#ifdef __cplusplus
}
#endif

#endif
