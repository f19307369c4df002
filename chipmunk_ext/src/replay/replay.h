// What a replay that is being recorded and one that is being played have in common.
#ifndef CPX_REPLAY_H
#define CPX_REPLAY_H

#include "../world/clock.h"
#include "../world/feature.h"
#include "../world/saves.h"
#include "run.h"

#include <chipmunk_ext/replay.h>

/// Each kind embeds it first.
struct cpxReplay {
    cpxFeature feature;
    cpxWorld *world;
    uint64_t breaks; ///< The clock's, when the world was last known to be on the file's run.
    bool wasRestored, wasLoaded; ///< Since then.
};

extern const cpxFeatureClass cpxRecorderClass, cpxPlayerClass;

/// CPX_OK if `world` may start a replay now.
cpxStatus cpxReplayCheckStart(cpxWorld *world, const char *path, const char *caller);

/// Notes that the world is on the file's run.
void cpxReplayCatchUp(cpxReplay *replay);

/// Whether a snapshot, a load or an inexact seek has moved it off since.
bool cpxReplayIsBroken(const cpxReplay *replay);

/// Verify's steps are undone again, so they are no part of any run.
bool cpxReplayIsSuspended(const cpxReplay *replay);

/// The features' `restored` and `replaced`.
void cpxReplayNoteRestore(cpxFeature *feature);
void cpxReplayNoteLoad(cpxFeature *feature);

cpxFrame cpxRecorderLastFrame(const cpxReplay *replay);
cpxFrame cpxPlayerLastFrame(const cpxReplay *replay);

/// Completes the file and frees the replay.
cpxStatus cpxRecorderClose(cpxReplay *replay, const char *caller);

#endif
