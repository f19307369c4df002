// A patch: the world after the game's edits, in a few bytes. docs/format.md specifies them.
//
// A difference between two saves would do, but the first would have to be taken after every step,
// in case the game then edits, and that costs several steps. So a save is split in two:
// - Its motion (bodies' poses and velocities, joints' impulses, and the contacts) changes in every
//   step. Playback has that already, so a patch has it only for the objects that were disturbed.
// - The rest, its skeleton, changes little. A patch has its differences from the skeleton of the
//   last save or patch in the file.
#ifndef CPX_REPLAY_PATCH_H
#define CPX_REPLAY_PATCH_H

#include "../format/table.h"
#include "../track/baseline.h"

// Each call replaces what is in its outputs. CPX_ERROR_FORMAT or CPX_ERROR_MEMORY may leave any
// message, and only the arguments named `save` must be the library's own.

/// The skeleton of a save in a replay file.
cpxStatus cpxSkeletonOfSave(cpxSlice fileSave, cpxBytes *skeleton);

/// `save` is of the edited world, and `skeleton` becomes its own. It may add to `disturbed`.
cpxStatus cpxWritePatch(cpxSlice lastSkeleton, cpxSlice save, cpxDisturbed *disturbed,
                        cpxBytes *skeleton, cpxBytes *patch);

/// Whether the patch was written from just that save.
bool cpxPatchLeadsTo(cpxSlice patch, cpxSlice save);

cpxStatus cpxSkeletonOfPatch(cpxSlice lastSkeleton, cpxSlice patch, cpxBytes *skeleton);

/// Makes a save of the edited world from the patch, its skeleton and a save from before the edits.
/// The result is to be checked as any file is.
cpxStatus cpxApplyPatch(cpxSlice patch, cpxSlice skeleton, cpxSlice save, cpxBytes *edited);

#endif
