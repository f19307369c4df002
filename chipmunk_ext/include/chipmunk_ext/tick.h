// The game's own tick: running it as a frame, and giving it input and random numbers that replay.
#ifndef CHIPMUNK_EXT_TICK_H
#define CHIPMUNK_EXT_TICK_H

#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The space's world, or NULL if it has none or `space` is NULL. It sets no error.
CPX_EXPORT cpxWorld *cpxSpaceGetWorld(const cpSpace *space);

/// Sets the game's whole tick; NULL, the default, removes it. Each step then runs it in place of
/// the physics, after the pre-step function and the timers, and it calls cpxSpaceStep itself: once,
/// several times for substeps, or not at all in a menu.
///
/// One tick is one frame: timers, the post-step function and the record go once, and draw poses
/// span it. Belts and queued calls go with each cpxSpaceStep. Set inside a step, it applies from
/// the next.
CPX_EXPORT cpxStatus cpxWorldSetUpdateFunc(cpxWorld *world, cpxStepFunc func, void *data);

/// Takes the place of cpSpaceStep. With an update function it is only the physics, for `dt`
/// seconds, wherever it is called; between steps that is an edit like any other. With no world it
/// is cpSpaceStep.
///
/// Otherwise it adds up `dt`, whatever the time scale, and takes each whole step that this makes,
/// up to 10,000 at once. Forces act for the time that they were given. A `dt` within 5% of the
/// world's is one step.
///
/// A `dt` of 0 does nothing. While the space is locked, in one of Chipmunk's post-step callbacks or
/// in the object function it is refused. A failure sets the error message and is a warning too.
CPX_EXPORT void cpxSpaceStep(cpSpace *space, cpFloat dt);

/// Sets a player's input, from the next step until it is set again. It is copied, and logged with
/// each frame, but does not rewind: steps after a plain seek use what is set. Players are 0 to 63
/// and an input has up to 256 bytes, or else CPX_ERROR_RANGE. A size of 0 clears it, and then
/// `input` may be NULL. Legal in any callback.
CPX_EXPORT cpxStatus cpxWorldSetInput(cpxWorld *world, int player, const void *input, size_t size);

/// ORs `size` bytes into the player's input for the next step only, so that a press between two
/// steps is seen exactly once. It waits while the world is paused or a session holds its step. It
/// is copied, has the same limits, and is legal in any callback.
CPX_EXPORT cpxStatus cpxWorldTapInput(cpxWorld *world, int player, const void *bits, size_t size);

/// In a step, this frame's input: what was set, or under cpxHistoryVerify, a replay file or a
/// session, what they have for it. Between steps, what is set, without taps. Zeros fill what there
/// is none for. If the input is longer than `size`: CPX_ERROR_ARGUMENT, and nothing is written.
CPX_EXPORT cpxStatus cpxWorldGetInput(const cpxWorld *world, int player, void *input, size_t size);

/// The next 32 random bits of a generator that rewinds, counts in the hash and is the same on every
/// platform. It is not for secrets. Legal in any callback.
CPX_EXPORT uint32_t cpxWorldRandom(cpxWorld *world);

/// Starts the generator afresh. Any seed will do; a new world's is 0.
CPX_EXPORT cpxStatus cpxWorldSetSeed(cpxWorld *world, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
