// The world: a Chipmunk space on a fixed step.
#ifndef CHIPMUNK_EXT_WORLD_H
#define CHIPMUNK_EXT_WORLD_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Runs once in every step, replayed steps included.
typedef void (*cpxStepFunc)(cpxWorld *world, void *data);

/// Puts `space`, empty or already running, on a fixed step of `dt` seconds. A space has at most one
/// world. Each world may live on its own thread. The world brings its own
/// broadphase, which makes cpSpaceUseSpatialHash harmless but without effect. Collision
/// handlers and all user data stay the game's.
CPX_EXPORT cpxWorld *cpxWorldNew(cpSpace *space, double dt);

/// Frees the world with its belts, timers, history, snapshots and the objects it owns, and takes
/// out of the space whatever was attached to those. What is left is a plain, working space. Without
/// redirect.h, call this before cpSpaceFree. NULL is ignored.
///
/// In a callback it waits until the running step is over, or else until cpSpaceFree or the next
/// call that would step. So do the calls that free a snapshot, a session or a replay.
CPX_EXPORT void cpxWorldFree(cpxWorld *world);

/// Takes the place of cpSpaceStep. In order: the frame number rises, the pre-step function, the
/// immune function, due timers, belts, the physics, queued adds and removals, the post-step
/// function, the history records. While the history is winding it plays the kept frames instead.
///
/// Not legal inside a callback. A step that cannot be recorded still happens, leaves a gap in the
/// history and returns the error; the frame number tells that case from a refusal.
CPX_EXPORT cpxStatus cpxWorldStep(cpxWorld *world);

/// Turns `seconds` of wall time, times the time scale, into steps and keeps the remainder for the
/// next call. Time beyond cpxWorldGetMaxSteps steps is dropped. It stops at the first error.
CPX_EXPORT cpxStatus cpxWorldAdvance(cpxWorld *world, double seconds);

/// 0 at first. Inside a step, the frame being made.
CPX_EXPORT cpxFrame cpxWorldGetFrame(const cpxWorld *world);
CPX_EXPORT cpSpace *cpxWorldGetSpace(const cpxWorld *world);
CPX_EXPORT double cpxWorldGetTimeStep(const cpxWorld *world);

/// Scales the time given to cpxWorldAdvance; default 1. 0 pauses, and set inside a step it makes
/// that step the last. cpxWorldStep and rewinding ignore it.
CPX_EXPORT cpxStatus cpxWorldSetTimeScale(cpxWorld *world, double scale);
CPX_EXPORT double cpxWorldGetTimeScale(const cpxWorld *world);

/// The most steps that one cpxWorldAdvance takes. By default those in a quarter of a second of wall
/// time, so more at a time scale above 1, up to 10,000. A count that is set holds at any scale.
CPX_EXPORT cpxStatus cpxWorldSetMaxSteps(cpxWorld *world, int count);
CPX_EXPORT int cpxWorldGetMaxSteps(const cpxWorld *world);

/// Whether a dynamic body that would pass through a static or kinematic shape, or a belt, is
/// stopped where it meets it, losing the rest of that step's move. Filters and handlers act as at
/// low speed, and a sensor that is crossed within a step is heard. A shot that a handler removes,
/// or makes the key of a post-step callback, goes no further in that step. No other body's move
/// changes by a bit. Two dynamic bodies may still pass through each other. On by default, but never
/// in a replay of release 1.1. It rewinds, is saved and counts in the hash. Legal anywhere, and
/// acts from the next physics.
CPX_EXPORT cpxStatus cpxWorldSetContinuous(cpxWorld *world, cpBool continuous);
CPX_EXPORT cpBool cpxWorldIsContinuous(const cpxWorld *world);

// Step functions, collision handlers and the time scale rewind if they are set inside a step. Set
// between steps they are set-up, and hold in every kept frame. None is hashed or saved: a load
// leaves them alone, and a save warns if play has changed a function.

/// The game's own part of each step, before and after the physics. NULL removes a function.
CPX_EXPORT cpxStatus cpxWorldSetPreStepFunc(cpxWorld *world, cpxStepFunc func, void *data);
CPX_EXPORT cpxStatus cpxWorldSetPostStepFunc(cpxWorld *world, cpxStepFunc func, void *data);

/// Hears what no call fails for but the programmer must know: the history restarted and why, or its
/// budget holds under a second. It is a callback like any other, and `message` lasts for the call.
/// It does not hear of the calls that it makes itself.
typedef void (*cpxWarningFunc)(cpxWorld *world, const char *message, void *data);

/// By default each message is printed once to standard error, and at most four that differ only in
/// their numbers. NULL silences them. Legal in a step.
CPX_EXPORT cpxStatus cpxWorldSetWarningFunc(cpxWorld *world, cpxWarningFunc func, void *data);

/// Where to draw `body` after cpxWorldAdvance: between two frames, forwards or rewinding, and never
/// smeared over a spawn or teleport. After cpxWorldStep or a seek it is simply where the body is,
/// unless that has come back to the frame being drawn: a rollback leaves the picture where it was.
CPX_EXPORT cpxPose cpxWorldGetDrawPose(const cpxWorld *world, const cpBody *body);

/// Takes a kinematic body that is in the space to `pose` over the next step of the physics, turning
/// the short way, and leaves it at rest there. Unlike with the setters, riders follow by friction
/// and it draws smoothly. Under an update function the move spans the next frame that has
/// any physics. A second call replaces the first, and a body that leaves the space forgets its
/// move. Legal in any callback; a move that is waiting rewinds.
CPX_EXPORT cpxStatus cpxWorldMoveBody(cpxWorld *world, cpBody *body, cpxPose pose);

/// The moment that draw poses show, in frames, at most one from cpxWorldGetFrame, or one step of
/// winding more if anything is immune. Animate by it.
CPX_EXPORT double cpxWorldGetDrawFrame(const cpxWorld *world);

/// Makes `size` bytes of the game's memory rewind with the world. Blocks may not overlap. A seek to
/// before a block was added leaves it as it is, and the replay may add it again. Legal in a step.
///
/// The world keeps a copy, outside any history's budget. A block that contains the space, or a
/// body, shape or constraint made in place by cp*Init, is CPX_ERROR_UNSUPPORTED: those rewind by
/// themselves, so add only the members around them.
CPX_EXPORT cpxStatus cpxWorldAddState(cpxWorld *world, void *memory, size_t size);

/// Ends that. No seek or snapshot touches the block again, so it may be freed at once.
CPX_EXPORT cpxStatus cpxWorldRemoveState(cpxWorld *world, void *memory);

/// A digest of the physics, belts and timers. It depends on no address, game memory or past
/// rollback, so two processes of one build agree. Legal in the step functions; while the space is
/// locked it fails and returns 0, which is never a hash.
CPX_EXPORT uint64_t cpxWorldGetHash(cpxWorld *world);

/// True inside a step that redoes a frame undone by a seek, a session or cpxHistoryVerify, or that
/// cpxReplaySeek passes through: the time to hold back sounds. Play after a rewind, a snapshot
/// restore or cpxHistoryDropFuture is new play.
CPX_EXPORT cpBool cpxWorldIsReplaying(const cpxWorld *world);

#ifdef __cplusplus
}
#endif

#endif
