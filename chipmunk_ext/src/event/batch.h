// A batch: the events of one frame, in the order that they were emitted.
#ifndef CPX_BATCH_H
#define CPX_BATCH_H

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

#endif
