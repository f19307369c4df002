// Whether two builds, or two machines, will simulate alike.
#ifndef CHIPMUNK_EXT_FINGERPRINT_H
#define CHIPMUNK_EXT_FINGERPRINT_H

#include "export.h"

#include <chipmunk/chipmunk_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A digest of how this build of the library and Chipmunk computes, on this thread.
/// Peers whose fingerprints differ will drift apart. It cannot see how the game's own files were
/// compiled. Each call plays a small world of its own, for about a millisecond, so it is legal
/// anywhere. If that world cannot be made it fails and returns 0, which is never a fingerprint.
CPX_EXPORT uint64_t cpxGetFingerprint(void);

/// True if the fingerprint is the one that every portable build of this release has, with cpFloat
/// as double and Chipmunk 7.0.2 or 7.0.3. It costs and fails as cpxGetFingerprint does.
CPX_EXPORT cpBool cpxIsPortable(void);

#ifdef __cplusplus
}
#endif

#endif
