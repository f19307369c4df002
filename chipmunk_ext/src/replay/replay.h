// What a replay that is being recorded and one that is being played have in common.
#ifndef CPX_REPLAY_H
#define CPX_REPLAY_H

#include "../save/save.h"
#include "../world/timeline.h"
#include "reader.h"

#include <chipmunk_ext/replay.h>

/// Each kind embeds it first.
struct cpxReplay {
    cpxWorld *world;
    bool isPlaying;
    uint64_t restoreCount, breakCount; ///< The world's, when it last matched the file.

    // Of the frame that was last noted.
    uint32_t check;   ///< A cheap hash of its motion, timers and belts. The top bit is set.
    uint64_t ownHash; ///< cpxWorldGetOwnHash.
    cpxValueDigests values;

    cpxValueDigests presentValues; ///< Working memory.
};

/// Notes that the world is in a state that the file has.
static inline void cpxReplayMarkInSync(cpxReplay *replay) {
    replay->restoreCount = replay->world->restoreCount;
    replay->breakCount = replay->world->breakCount;
}

/// Whether any seek or snapshot has been restored since.
static inline bool cpxReplayWasRestored(const cpxReplay *replay) {
    return replay->restoreCount != replay->world->restoreCount;
}

/// Whether a snapshot, a load or an inexact seek has since put it in a state that the file lacks.
static inline bool cpxReplayIsBroken(const cpxReplay *replay) {
    return replay->breakCount != replay->world->breakCount;
}

// edits.c

/// Notes the world as the file has it, after a step or a load, to find edits by.
cpxStatus cpxReplayNoteFrame(cpxReplay *replay, const char *caller);

/// Finds what the game has done since the present frame was noted. `numbers` is as for
/// cpxBaselineCompare.
cpxStatus cpxReplayFindEdits(cpxReplay *replay, cpxEditKind *kind, cpxBytes *numbers,
                             const char *caller);

/// The hashes of the frame that was last noted, or zeros if the world has changed since. It calls
/// none of the game's code.
cpxHashes cpxReplayGetNotedHashes(cpxReplay *replay);

/// Parts the replay from its world, and frees what both kinds have.
void cpxReplayLeaveWorld(cpxReplay *replay);

// recorder.c. Playing takes steps, so it is in loop/playback.c.

/// Starts the file, and sets the world's `replay`. `fingerprint` is the build's.
cpxStatus cpxRecorderOpen(cpxWorld *world, const char *path, uint64_t fingerprint,
                          const char *caller);

/// Makes the recording end with the world as it now is. The next call returns any failure.
void cpxRecorderBeforeStep(cpxReplay *replay, const char *caller);
cpxStatus cpxRecorderAfterStep(cpxReplay *replay, const char *caller);

/// A session has confirmed the world's frames up to this one, so they may be written. The
/// next step returns any failure.
void cpxRecorderConfirm(cpxReplay *replay, cpxFrame confirmed);

cpxFrame cpxRecorderFrame(const cpxReplay *replay);
cpxFrame cpxRecorderLastFrame(const cpxReplay *replay);

/// Completes the file and frees the replay. It calls none of the game's code.
cpxStatus cpxRecorderClose(cpxReplay *replay, const char *caller);

#endif
