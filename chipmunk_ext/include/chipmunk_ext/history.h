// The history: record every frame, seek to any, rewind.
#ifndef CHIPMUNK_EXT_HISTORY_H
#define CHIPMUNK_EXT_HISTORY_H

#include "objects.h"

#ifdef __cplusplus
extern "C" {
#endif

// The newest frames are exact: stepping on from one with the same input repeats the first run bit
// for bit, callbacks and their order included. Only a game without redirect.h must wake a sleeping
// body before an edit, and reindex a static shape after changing its place, outline or mass.
//
// Older frames are compact: the poses of moving bodies are kept to a tolerance, dynamic velocities
// are estimates and impulses start afresh. All else stays exact, and play can resume from any.
//
// Recording or not never changes the simulation.

/// Starts recording `world`, which has at most one history and frees it. Each step ends by
/// recording its frame; frame 0 is kept only by cpxHistoryRecord, so a rewind cannot undo a level's
/// set-up.
///
/// `maxBytes` bounds the history's heap, which grows on demand and includes the destroyed objects
/// it keeps alive. Once it is full, old frames are made compact, unless it holds under 16 exact
/// ones, and then the oldest go. A frame that leaves room for no earlier one is kept, but its step
/// returns CPX_ERROR_RANGE. The newest, and those that a session may
/// roll back to, are always kept exact, even over the budget; nothing else overruns it, after any
/// call. The warning function hears of a budget that holds under a second, or that a session
/// overruns.
CPX_EXPORT cpxHistory *cpxHistoryNew(cpxWorld *world, size_t maxBytes);

/// The world's history, or NULL, and no error, if it has none. Legal in a step.
CPX_EXPORT cpxHistory *cpxWorldGetHistory(const cpxWorld *world);

/// Ends the recording early. NULL is ignored. Under a session it waits for the session to be freed,
/// and in a callback outside a step, or under Verify, it waits as cpxWorldFree does.
CPX_EXPORT void cpxHistoryFree(cpxHistory *history);

/// Puts the world back, or forward, to `frame`, and discards edits made since the last step. No
/// collision or timer callback runs; queries and cpBodyEachArbiter are right at once. A frame in a
/// gap lands on the kept one before it. The next step or cpxHistoryRecord cuts off the future.
/// CPX_ERROR_RANGE if the frame is not kept; CPX_ERROR_STATE inside a callback.
CPX_EXPORT cpxStatus cpxHistorySeek(cpxHistory *history, cpxFrame frame);

/// Forgets the frames after the present one, so that what follows is new play and not a replay:
/// for playing on from a timeline. CPX_ERROR_STATE inside a callback.
CPX_EXPORT cpxStatus cpxHistoryDropFuture(cpxHistory *history);

/// Records the present frame now, or again, even while recording is off. Not legal in a callback.
CPX_EXPORT cpxStatus cpxHistoryRecord(cpxHistory *history);

/// The oldest, the oldest exact and the newest kept frame, or -1 if there is none.
CPX_EXPORT cpxFrame cpxHistoryGetFirstFrame(const cpxHistory *history);
CPX_EXPORT cpxFrame cpxHistoryGetFirstExactFrame(const cpxHistory *history);
CPX_EXPORT cpxFrame cpxHistoryGetLastFrame(const cpxHistory *history);

/// The heap that counts against `maxBytes`.
CPX_EXPORT size_t cpxHistoryGetBytes(const cpxHistory *history);

/// What a history spends its budget on.
typedef enum cpxHistoryUse {
    CPX_USE_EXACT,     ///< Exact frames: the motion and contacts of what is awake.
    CPX_USE_COMPACT,   ///< Compact frames.
    CPX_USE_CHANGES,   ///< Changes to game memory, properties, timers and belts.
    CPX_USE_DESTROYED, ///< Destroyed objects and timers that kept frames can bring back.
    CPX_USE_WORKING    ///< Buffers, and room that is allocated but not filled.
} cpxHistoryUse;

/// The bytes spent on `use`. The five add up to cpxHistoryGetBytes. Legal in a step.
CPX_EXPORT size_t cpxHistoryGetBytesFor(const cpxHistory *history, cpxHistoryUse use);

/// The most frames that stay exact, at least 1. By default all do until the budget is full, and the
/// window then shrinks to 600. In a full budget either shrinks further, to half of it, but never
/// loses a frame that a session may roll back to.
CPX_EXPORT cpxStatus cpxHistorySetExactFrames(cpxHistory *history, cpxFrame count);

/// How far a pose may be off in frames compacted from now on: a distance, and radians. A dynamic
/// velocity is then within twice that over `dt`. If either is 0 there are no compact frames, and
/// exact ones may take the whole budget.
///
/// The default follows each frame's scale, so any unit of length will do. The distance is at most
/// half the collision slop and 1/256 of the thinnest shape on an awake body. The angle is at most
/// 0.005, and less where that would swing a centre of gravity farther than the distance.
CPX_EXPORT cpxStatus cpxHistorySetTolerance(cpxHistory *history, cpFloat distance, cpFloat angle);

/// While off, steps are not recorded and leave a gap, which a rewind jumps. On by default.
CPX_EXPORT cpxStatus cpxHistorySetRecording(cpxHistory *history, cpBool recording);
CPX_EXPORT cpBool cpxHistoryIsRecording(const cpxHistory *history);

/// Makes cpxWorldStep and cpxWorldAdvance play backwards, `speed` frames for each step's time and
/// whatever the time scale. It draws between two frames' poses. It stops by itself at the oldest
/// frame, but may be called again there, so calling it while a key is down holds that frame and
/// goes on discarding edits. Legal in a step.
CPX_EXPORT cpxStatus cpxHistoryStartRewind(cpxHistory *history, double speed);
CPX_EXPORT cpxStatus cpxHistoryStopRewind(cpxHistory *history);

/// True while it rewinds, or winds in either direction.
CPX_EXPORT cpBool cpxHistoryIsRewinding(const cpxHistory *history);

/// After a seek, an unregistered body that still exists gets back the pose and velocity it had
/// before the seek. Begin and separate calls stay paired, but the replay is no longer exact.
CPX_EXPORT cpxStatus cpxHistoryRegisterBody(cpxHistory *history, cpBody *body);
CPX_EXPORT cpxStatus cpxHistoryUnregisterBody(cpxHistory *history, cpBody *body);
CPX_EXPORT cpBool cpxHistoryIsBodyRegistered(const cpxHistory *history, const cpBody *body);

/// Whether bodies added from now on start registered; on by default. Bodies older than the history
/// follow the setting as it stands when the first frame is recorded.
CPX_EXPORT cpxStatus cpxHistorySetAutoRegister(cpxHistory *history, cpBool automatic);

/// Reads where `body` was at `frame`, leaving the world alone; legal in any callback. Read all
/// of one frame's bodies before the next frame's, and compact frames in rising order.
/// CPX_ERROR_RANGE if the frame is not kept or the body was not in the space then;
/// CPX_ERROR_UNSUPPORTED for a belt's parts, whose poses are not recorded.
///
/// In a step of a session or a replay it reads the body's trail instead, since a late joiner has no
/// history: CPX_ERROR_STATE if that does not reach `frame`.
CPX_EXPORT cpxStatus cpxHistoryGetPose(cpxHistory *history, const cpBody *body, cpxFrame frame,
                                       cpxPose *pose);

/// Where a replay first left the recording.
typedef struct cpxMismatch {
    cpxFrame frame;   ///< -1 if the replay matched.
    cpxObject object; ///< As recorded. CPX_OBJECT_NONE for the space itself or an extra object.
} cpxMismatch;

/// Rolls back `count` exact frames, replays them through the step functions and compares each with
/// the recording, then seeks back to where it began. A difference is CPX_ERROR_STATE, and both the
/// message and `mismatch` (which may be NULL) name it. The usual cause is game state that was not
/// given to cpxWorldAddState, or input applied outside the step functions. After
/// CPX_ERROR_MEMORY the world may be left at an earlier kept frame: seek back once there is memory.
CPX_EXPORT cpxStatus cpxHistoryVerify(cpxHistory *history, cpxFrame count, cpxMismatch *mismatch);

/// cpxHistoryVerify, and also the bytes of game memory and heaps, padding included. It finds what
/// never reaches the physics, such as a score that depends on something unregistered, and a broken
/// cpxWorldSealBody. Pointers to the same replayed object count as equal. The message names the
/// block and the offset, and `mismatch` then has the frame and no object. Both replay with the
/// input that each frame had.
CPX_EXPORT cpxStatus cpxHistoryVerifyMemory(cpxHistory *history, cpxFrame count,
                                            cpxMismatch *mismatch);

#ifdef __cplusplus
}
#endif

#endif
