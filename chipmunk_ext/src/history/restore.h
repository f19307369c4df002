// Putting the world back to a frame, for the history and for snapshots.
#ifndef CPX_HISTORY_RESTORE_H
#define CPX_HISTORY_RESTORE_H

#include "../world/world.h"

/// Makes the ledger true to the space: runs what is queued, and scans for what the game did through
/// Chipmunk alone. If an object has left that way, the frames and snapshots that had it are
/// dropped. False if memory ran out.
bool cpxCatchUp(cpxWorld *world);

/// The same before a restore, which will undo the queued removals: they call no separate callback.
bool cpxCatchUpSilently(cpxWorld *world);

/// Restores the ledger's targets and `data`, as `frame`. False if memory ran out, and nothing has
/// changed. If true, cpxEndRestore must follow.
bool cpxRestore(cpxWorld *world, cpxFrameData data, cpxFrame frame);

/// `reporter`, unless it is NULL, hears which objects left and which returned.
void cpxEndRestore(cpxWorld *world, const cpxReporter *reporter);

// snapshot.c

/// cpxSnapshotNew and cpxSnapshotFree, with no check, message or warning. A failure leaves
/// `*snapshot` alone, and NULL is not freed.
cpxStatus cpxTakeSnapshot(cpxWorld *world, cpxSnapshot **snapshot);
void cpxDiscardSnapshot(cpxSnapshot *snapshot);

/// Goes back to a snapshot as if nothing had happened since, so no frame may have been made. The
/// history stays, and the game hears nothing. False if memory ran out, or the snapshot has lapsed.
bool cpxUndoSince(cpxSnapshot *snapshot);

/// Carries user data that a load took from an object, to be RELEASED once no snapshot can give it
/// back. It is never in play.
typedef struct cpxStandIn {
    cpxEntry entry;
    cpxObject object;
} cpxStandIn;

/// The stand-in has taken the user data that `entry`'s object had, and given up any of its own.
void cpxSnapshotsSwapData(cpxWorld *world, const cpxEntry *entry, cpxStandIn *standIn);

/// Whether some snapshot's images may hold `value`, as a pointer or as a 32-bit handle.
bool cpxSnapshotsMention(const cpxWorld *world, const void *value);

/// Makes every snapshot let go of its objects, so that none can be restored.
void cpxLapseSnapshots(cpxWorld *world);
void cpxFreeWaitingSnapshots(cpxWorld *world);
void cpxFreeSnapshots(cpxWorld *world);

#endif
