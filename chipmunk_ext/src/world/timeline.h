// Where a world is in its replay. A replay's frames count on through a load of another level, so
// they are the world's plus an offset. Seeks, snapshots and saves keep it up to date as they
// happen, and the replay acts on the outcome at the next step. With no replay, each call does
// nothing.
#ifndef CPX_WORLD_TIMELINE_H
#define CPX_WORLD_TIMELINE_H

#include "../track/baseline.h"
#include "world.h"

/// A snapshot or a save that was made in the replay's `frame`.
typedef struct cpxReturnPoint {
    uint64_t key;
    cpxFrame frame;
} cpxReturnPoint;

/// Where the present level began, and the keys of a save or a snapshot of that moment, which may be
/// older than the replay. It is no return point, since to load a level again after another is to go
/// on.
typedef struct cpxLevelStart {
    cpxFrame frame;
    uint64_t keys[2];
} cpxLevelStart;

/// What a baseline lacks of a frame: a hash of its timers, belts, archived values and the like.
typedef struct cpxFrameNote {
    cpxFrame frame;
    uint64_t hash; ///< 0 if it is not known.
} cpxFrameNote;

enum { CPX_NOTED_FRAMES = 4096 };

/// All zeros is a new one.
struct cpxTimeline {
    cpxFrame offset;
    cpxFrame end;                           ///< The last frame that steps have led to.
    CPX_ARRAY(cpxReturnPoint) returnPoints; ///< In order of frame.
    cpxLevelStart levelStart;
    cpxBaseline baseline; ///< Of the frame that the last step, seek or start left.
    cpxFrameNote notes[CPX_NOTED_FRAMES];
};

static inline cpxFrame cpxTimelineFrame(const cpxWorld *world) {
    return world->frame + (world->timeline ? world->timeline->offset : 0);
}

/// Says that the present is the replay's `frame`.
void cpxTimelineSetFrame(cpxWorld *world, cpxFrame frame);

/// The place for that frame's note, which may hold another's.
static inline cpxFrameNote *cpxTimelineNote(cpxTimeline *timeline, cpxFrame frame) {
    return &timeline->notes[(uint64_t)frame % CPX_NOTED_FRAMES];
}

/// The key for a snapshot that is taken now. A save's is its checksum.
uint64_t cpxSnapshotKey(const cpxWorld *world);

/// The game has made a snapshot or a save. If memory runs out, a return to it drops nothing.
void cpxTimelineMark(cpxWorld *world, uint64_t key);

/// One has been restored or loaded, in the world's frame `left`. If it has a return point, or is
/// the level's start, the replay goes back to that. Otherwise a new level starts where the replay
/// was.
void cpxTimelineJump(cpxWorld *world, uint64_t key, cpxFrame left);

/// The history has restored a frame.
void cpxTimelineSeek(cpxWorld *world);

/// The history has recorded the present frame again, perhaps with edits that came after its step.
void cpxTimelineRecordAgain(cpxWorld *world);

/// The frames after this one are given up.
void cpxTimelineCut(cpxTimeline *timeline, cpxFrame frame);

void cpxTimelineFree(cpxTimeline *timeline);

#endif
