// Snapshots: checkpoints to come back to, with or without a history.
#ifndef CHIPMUNK_EXT_SNAPSHOT_H
#define CHIPMUNK_EXT_SNAPSHOT_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// An exact copy of the present frame, outside any history's budget. It keeps its objects alive.
/// The world frees it unless cpxSnapshotFree does first. Not legal inside a callback.
CPX_EXPORT cpxSnapshot *cpxSnapshotNew(cpxWorld *world);

/// Puts its world back to the snapshot, frame number and unregistered bodies included, as often as
/// wanted. The history starts afresh, empty, with a warning if it had frames. CPX_ERROR_STATE
/// inside a callback, or if the snapshot has lapsed with an object, as objects.h describes.
CPX_EXPORT cpxStatus cpxSnapshotRestore(cpxSnapshot *snapshot);

/// NULL is ignored. In a callback it waits, as cpxWorldFree does.
CPX_EXPORT void cpxSnapshotFree(cpxSnapshot *snapshot);

/// The frame that it holds.
CPX_EXPORT cpxFrame cpxSnapshotGetFrame(const cpxSnapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
