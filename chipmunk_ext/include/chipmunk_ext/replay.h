// Replay files: a save, then each step's input and the edits before it, a check three times a
// second, and a save now and then to seek by.
#ifndef CHIPMUNK_EXT_REPLAY_H
#define CHIPMUNK_EXT_REPLAY_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A file that is being recorded or played. A world has at most one, and frees it unless
/// cpxReplayClose does first. Paths are UTF-8. Only it and the getters are legal in a callback.
typedef struct cpxReplay cpxReplay;

/// Replaces the file with a save of the present frame, and adds each step before it returns, so a
/// crash loses none. A session's frames are added once they are confirmed, starting with the last
/// one that is. It fails as cpxWorldSaveFile does, and then the old file is whole.
///
/// What the game does between steps is in the file, if a save would hold it. To find that, the
/// archive function runs before and after each step. If the world cannot be saved just then, there
/// is a warning, and playback relies on the game to make those edits again.
///
/// Going back within the run drops what came after: by a seek, by a snapshot or a save made during
/// the recording, or by starting the present level again. Any other load or restore drops nothing.
///
/// If it cannot go on, as on a full disk, that step still happens but returns the error, once. The
/// file still plays up to there.
CPX_EXPORT cpxReplay *cpxReplayRecord(cpxWorld *world, const char *path);

/// Reads the whole file and loads its start, as cpxWorldLoad does; steps then take their input from
/// it, and load any fresh save that they come to. cpxWorldIsReplaying is false, so sounds play.
///
/// The file's edits between steps take the place of the game's own, except in files of 1.x. Unless
/// the game has made the same ones, all but the setting of a body's motion and a few such numbers
/// are made by a load, which restarts the history. A session's frames give CPX_EVENT_CONFIRMED.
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
/// that frame, and before play changed any handler or step function, and steps from there with
/// cpxWorldIsReplaying true. The replay keeps up to 16 saves from the way, so a seek to just before
/// the last one takes few steps. A frame that a file of 1.x jumps over lands before the jump.
///
/// CPX_ERROR_RANGE outside the replay, and nothing has changed. After CPX_ERROR_STATE for a
/// difference on the way it has still arrived; after CPX_ERROR_MEMORY it may have stopped short.
CPX_EXPORT cpxStatus cpxReplaySeek(cpxReplay *replay, cpxFrame frame);

/// Where the replay is, in the frames that cpxReplaySeek takes. They start as the world's, and
/// count on through a load of another level.
CPX_EXPORT cpxFrame cpxReplayGetFrame(const cpxReplay *replay);

/// Playing, the frame that the file ends with. Recording, the one that it would end with now.
CPX_EXPORT cpxFrame cpxReplayGetLastFrame(const cpxReplay *replay);

/// Ends a recording at its last frame, or hands input back to the game, and frees the replay.
/// If a recording could not all be written, it is freed all the same and that error is returned.
/// In a callback it waits, as cpxWorldFree does, and such an error is a warning.
CPX_EXPORT cpxStatus cpxReplayClose(cpxReplay *replay);

/// Makes a world in `space` from any game's save, or from the start of its replay, to look at. The
/// world has the file's `dt`. The physics and belts run, but the game's functions are left out, and
/// pointers to its memory are NULL. Whatever `space` held is replaced, as by cpxWorldLoad.
CPX_EXPORT cpxWorld *cpxWorldNewPreview(cpSpace *space, const char *path);

#ifdef __cplusplus
}
#endif

#endif
