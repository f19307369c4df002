// Replay files: a save, then each frame's input, a hash three times a second, and a save now and
// then to seek by.
#ifndef CHIPMUNK_EXT_REPLAY_H
#define CHIPMUNK_EXT_REPLAY_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A file that is being recorded or played. A world has at most one, and frees it unless
/// cpxReplayClose does first. Paths are UTF-8. Only cpxReplayGetLastFrame is legal in a callback.
typedef struct cpxReplay cpxReplay;

/// Replaces the file with a save of the present frame, and adds to it as the world steps, so a
/// crash leaves one that plays to within two thirds of a second. It fails as cpxWorldSaveFile does,
/// and then the old file is whole.
///
/// The file holds the run that stood: going back to a frame drops what came after it. Play that
/// goes on from a restore, a load or an inexact seek starts with a fresh save. Edits between steps
/// are not in it, so steer the game by cpxWorldSetInput alone.
///
/// If it cannot go on, as on a full disk, that step still happens but returns the error, once. The
/// file still plays up to there.
CPX_EXPORT cpxReplay *cpxReplayRecord(cpxWorld *world, const char *path);

/// Reads the whole file and loads its start, as cpxWorldLoad does; steps then take their input from
/// it, and load any fresh save that they come to. cpxWorldIsReplaying is false, so sounds play.
///
/// The first step that is found to differ from the recording happens, and returns CPX_ERROR_STATE
/// with the frames between which they parted. Later ones say nothing, and load the file's next save
/// when they come to it. Values that the archive function has gained or lost are no difference.
///
/// A step past the end is refused with CPX_ERROR_RANGE. The history may rewind and seek as usual;
/// where that is not exact, the next step first seeks in the file.
/// A file that was never closed, or is from a build with another fingerprint, gives a warning.
CPX_EXPORT cpxReplay *cpxReplayPlay(cpxWorld *world, const char *path);

/// Goes to `frame` of a replay that is playing, and ends any rewind: it loads a save from before
/// that frame, so objects are replaced as by cpxWorldLoad, and steps from there with
/// cpxWorldIsReplaying true. A frame that the run jumped over lands on the one before the jump. The
/// replay keeps up to 16 saves from the way, so a seek to just before the last one takes few steps.
///
/// CPX_ERROR_RANGE outside the replay, and nothing has changed. After CPX_ERROR_STATE for a
/// difference on the way it has still arrived; after CPX_ERROR_MEMORY it may have stopped short.
CPX_EXPORT cpxStatus cpxReplaySeek(cpxReplay *replay, cpxFrame frame);

/// Playing, the frame that the file ends with. Recording, the one that it would end with now.
CPX_EXPORT cpxFrame cpxReplayGetLastFrame(const cpxReplay *replay);

/// Ends a recording at the present frame, or hands input back to the game, and frees the replay.
/// If a recording could not all be written, it is freed all the same and that error is returned.
CPX_EXPORT cpxStatus cpxReplayClose(cpxReplay *replay);

/// Makes a world in `space` from any game's save, or from the start of its replay, to look at. The
/// world has the file's `dt`. The physics and belts run, but the game's functions are left out, and
/// pointers to its memory are NULL. Whatever `space` held is replaced, as by cpxWorldLoad.
CPX_EXPORT cpxWorld *cpxWorldNewPreview(cpSpace *space, const char *path);

#ifdef __cplusplus
}
#endif

#endif
