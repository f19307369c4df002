// A batch: the events of one frame, in the order that they were emitted.
#ifndef CPX_WORLD_EVENT_LOG_H
#define CPX_WORLD_EVENT_LOG_H

#include "../base/bytes.h"
#include "../base/map.h"

#include <chipmunk_ext/types.h>

/// Events lie end to end in arrays of 8-byte words, which aligns their bytes for the game.
typedef CPX_ARRAY(uint64_t) cpxEventWords;

typedef struct cpxEvent {
    uint32_t size;
    uint32_t isMatched; ///< Both runs of the frame have it. Set only while a step ends.
    uint8_t bytes[];
} cpxEvent;

/// A view of words that something else owns.
typedef struct cpxBatch {
    cpxFrame frame;
    uint64_t *words;
    size_t length; ///< In words.
} cpxBatch;

/// The words that an event of `size` bytes takes.
static inline size_t cpxEventLength(size_t size) {
    return (sizeof(cpxEvent) + cpxPadded(size)) / sizeof(uint64_t);
}

/// The event at word `*at`, which is moved past it; or NULL at the batch's end.
static inline cpxEvent *cpxBatchNext(cpxBatch batch, size_t *at) {
    if (*at == batch.length) return NULL;
    cpxEvent *event = (cpxEvent *)(void *)(batch.words + *at);
    *at += cpxEventLength(event->size);
    return event;
}

typedef struct cpxCandidate cpxCandidate;

/// Scratch for finding a batch's events by their bytes. All zeros is an empty one.
typedef struct cpxMatcher {
    CPX_ARRAY(cpxCandidate) candidates;
    cpxMap firstByHash;
} cpxMatcher;

/// Makes room to match against a batch of `count` events. False if memory ran out.
bool cpxMatcherReserve(cpxMatcher *matcher, size_t count);
void cpxMatcherFree(cpxMatcher *matcher);

/// Pairs off equal events of two runs of a frame, the earliest first, and marks them as matched.
void cpxBatchMatch(cpxBatch heard, cpxBatch emitted, cpxMatcher *matcher);

// The log of events that the game has heard: a batch for each frame that had any, in order.
//
//   forgotten | past | gap | future
//
// The gap is at the frame being played, so a replay replaces each batch without moving the rest.

/// All zeros is an empty one.
typedef struct cpxEventLog {
    cpxEventWords words; ///< Its count is the end of the past.
    size_t first;        ///< The start of the past.
    size_t futureLength; ///< The future ends where the capacity does.
} cpxEventLog;

/// Makes room to add a batch of `length` words. False if memory ran out.
bool cpxEventLogReserve(cpxEventLog *log, size_t length);

/// Moves the gap to `frame`, and takes out that frame's batch, which may be empty. A batch that is
/// taken out can be read until the log next changes.
cpxBatch cpxEventLogTake(cpxEventLog *log, cpxFrame frame);

/// Takes out the oldest batch. False if there is none as old as `frame`.
bool cpxEventLogTakeOldest(cpxEventLog *log, cpxFrame frame, cpxBatch *batch);

/// Copies in the batch of the frame that the gap is at. Needs the room reserved.
void cpxEventLogAdd(cpxEventLog *log, cpxBatch batch);

void cpxEventLogDropFuture(cpxEventLog *log);

/// What the past and the future take.
size_t cpxEventLogBytes(const cpxEventLog *log);

#endif
