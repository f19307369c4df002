// The loop: all that takes steps. A step is in step.c, a rewind in history/seek.c and a load in
// save/save.c.
#ifndef CPX_LOOP_LOOP_H
#define CPX_LOOP_LOOP_H

#include "../world/world.h"

// step.c

/// Fails if the space cannot be stepped.
cpxStatus cpxPreparePhysics(cpxWorld *world, const char *caller);

/// Makes the next frame. `inputs` takes the place of what the game has set, unless it is NULL.
cpxStatus cpxSimulate(cpxWorld *world, cpxStepKind kind, const cpxInputs *inputs,
                      const char *caller);

/// cpxSpaceStep for a game that has an update function: the physics alone.
cpxStatus cpxSimulatePhysics(cpxWorld *world, double seconds, const char *caller);

// rollback.c

/// cpxWorldStep and cpxWorldAdvance for a world with a session.
cpxStatus cpxSessionStep(cpxSession *session, const char *caller);
cpxStatus cpxSessionAdvance(cpxSession *session, double seconds, const char *caller);

/// cpxRecorderOpen at the last confirmed frame. The guesses after it are played again.
cpxStatus cpxSessionBeginRecording(cpxSession *session, const char *path, uint64_t fingerprint,
                                   const char *caller);

// winding.c

/// Winds for the time of `steps` steps, which is 1 unless `kind` is CPX_STEP_DRAWN.
cpxStatus cpxWindWorld(cpxWorld *world, double steps, cpxStepKind kind, const char *caller);

// life.c

/// Frees what the game asked to free inside a callback, unless one is still running. It comes first
/// and last in each call that steps. False if the world itself is gone.
bool cpxRunWaitingFrees(cpxWorld *world);
void cpxCloseWaitingReplay(cpxWorld *world);

/// As cpxWorldFree does, with no further step or save.
void cpxCloseReplayAndSession(cpxWorld *world);

// advance.c

/// cpxWorldStep, without its checks and its frees.
cpxStatus cpxStepOnce(cpxWorld *world, const char *caller);

/// Adds `steps` to the leftover and takes out the whole ones, dropping any beyond `most`.
int64_t cpxTakeSteps(double *leftover, double steps, double most);

// playback.c

/// Puts the world where the file's next step starts, and points `*inputs` at that step's input.
cpxStatus cpxPlaybackBeforeStep(cpxReplay *replay, const cpxInputs **inputs, const char *caller);

/// Compares the new frame with the file.
cpxStatus cpxPlaybackAfterStep(cpxReplay *replay, cpxStepKind kind, const char *caller);

/// Whether a session had confirmed the frame that has just been played.
bool cpxPlaybackConfirms(const cpxReplay *replay);

cpxFrame cpxPlaybackLastFrame(const cpxReplay *replay);
void cpxPlaybackClose(cpxReplay *replay);

// replays.c

/// CPX_OK if `world` may start a replay now.
cpxStatus cpxReplayCheckStart(cpxWorld *world, const char *path, const char *caller);

// fingerprint.c

/// cpxGetFingerprint, or with `asRelease1` the one that release 1.1 would have had here.
uint64_t cpxTakeFingerprint(bool asRelease1, const char *caller);

#endif
