#include "event_log.h"
#include "../base/assert.h"

#include "../base/digest.h"

/// An event that was heard, and that an emitted one may repeat.
struct cpxCandidate {
    cpxEvent *event;
    uint64_t hash;
    cpxCandidate *next; ///< With the same hash.
};

bool cpxMatcherReserve(cpxMatcher *matcher, size_t count) {
    return CPX_RESERVE(matcher->candidates, count) && cpxMapReserve(&matcher->firstByHash, count);
}

void cpxMatcherFree(cpxMatcher *matcher) {
    cpxFree(matcher->candidates.items);
    cpxMapFree(&matcher->firstByHash);
}

static bool pairIfEqual(cpxEvent *a, cpxEvent *b) {
    if (a->size != b->size || memcmp(a->bytes, b->bytes, a->size) != 0) return false;
    a->isMatched = b->isMatched = true;
    return true;
}

/// A replay mostly repeats its events in order. Returns the word at which the batches first differ.
static size_t pairCommonStart(cpxBatch heard, cpxBatch emitted) {
    for (size_t at = 0;;) {
        size_t inHeard = at, inEmitted = at;
        cpxEvent *old = cpxBatchNext(heard, &inHeard), *event = cpxBatchNext(emitted, &inEmitted);
        if (!old || !event || !pairIfEqual(old, event)) return at;
        at = inHeard;
    }
}

/// An event's padding is zeros, so whole words can be read.
static uint64_t hashOf(const cpxEvent *event) {
    uint64_t hash = cpxMix(0, event->size);
    for (size_t at = 0; at < event->size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, event->bytes + at, sizeof word);
        hash = cpxMix(hash, word);
    }
    return hash;
}

/// Makes candidates of the events from word `at` on. Those with the same hash keep their order.
static void addCandidates(cpxMatcher *matcher, cpxBatch heard, size_t at) {
    for (cpxEvent *event = NULL; (event = cpxBatchNext(heard, &at)) != NULL;)
        CPX_APPEND(matcher->candidates, (cpxCandidate){event, hashOf(event), NULL});
    for (size_t i = matcher->candidates.count; i-- > 0;) {
        cpxCandidate *candidate = &matcher->candidates.items[i];
        candidate->next = cpxMapGet(&matcher->firstByHash, candidate->hash);
        cpxMapRemove(&matcher->firstByHash, candidate->hash);
        cpxMapPut(&matcher->firstByHash, candidate->hash, candidate);
    }
}

/// The first of a chain stays in the map. Any other leaves the chain when it is paired.
static void pairWithCandidate(const cpxMatcher *matcher, cpxEvent *event) {
    cpxCandidate *first = cpxMapGet(&matcher->firstByHash, hashOf(event));
    if (!first || (!first->event->isMatched && pairIfEqual(first->event, event))) return;
    for (cpxCandidate *before = first; before->next; before = before->next) {
        if (!pairIfEqual(before->next->event, event)) continue;
        before->next = before->next->next;
        return;
    }
}

/// Key by key, since clearing the map would cost as much as the largest batch ever did.
static void removeCandidates(cpxMatcher *matcher) {
    for (size_t i = 0; i < matcher->candidates.count; i++)
        cpxMapRemove(&matcher->firstByHash, matcher->candidates.items[i].hash);
    matcher->candidates.count = 0;
}

void cpxBatchMatch(cpxBatch heard, cpxBatch emitted, cpxMatcher *matcher) {
    size_t at = pairCommonStart(heard, emitted);
    if (at == heard.length || at == emitted.length) return;
    addCandidates(matcher, heard, at);
    for (cpxEvent *event = NULL; (event = cpxBatchNext(emitted, &at)) != NULL;)
        pairWithCandidate(matcher, event);
    removeCandidates(matcher);
}

// A logged batch is: frame, length, its words, and the length again, for walking backwards.

enum { HEAD_WORDS = 2, EXTRA_WORDS = HEAD_WORDS + 1 };

static size_t futureStart(const cpxEventLog *log) {
    return log->words.capacity - log->futureLength;
}

static cpxBatch batchAt(const cpxEventLog *log, size_t at) {
    uint64_t *head = log->words.items + at;
    return (cpxBatch){(cpxFrame)head[0], head + HEAD_WORDS, (size_t)head[1]};
}

static void moveWords(cpxEventLog *log, size_t to, size_t from, size_t count) {
    if (count) memmove(log->words.items + to, log->words.items + from, count * sizeof(uint64_t));
}

bool cpxEventLogReserve(cpxEventLog *log, size_t length) {
    const size_t room = length + EXTRA_WORDS, future = futureStart(log);
    if (log->words.count + room <= future) return true;
    // Sliding the past down is worth it only if that frees as much as it copies.
    const size_t pastLength = log->words.count - log->first;
    if (log->first >= pastLength) {
        moveWords(log, 0, log->first, pastLength);
        log->words.count = pastLength;
        log->first = 0;
    }
    if (!CPX_RESERVE(log->words, log->words.count + room + log->futureLength)) return false;
    if (futureStart(log) != future) moveWords(log, futureStart(log), future, log->futureLength);
    return true;
}

/// Moves the newest batch of the past across the gap, unless it is older than `frame`.
static bool moveToFuture(cpxEventLog *log, cpxFrame frame) {
    if (log->words.count == log->first) return false;
    const size_t length = (size_t)log->words.items[log->words.count - 1] + EXTRA_WORDS;
    if (batchAt(log, log->words.count - length).frame < frame) return false;
    log->words.count -= length;
    log->futureLength += length;
    moveWords(log, futureStart(log), log->words.count, length);
    return true;
}

/// Takes out the first batch of the future, unless it is newer than `frame`.
static bool takeFromFuture(cpxEventLog *log, cpxFrame frame, cpxBatch *batch) {
    if (!log->futureLength || batchAt(log, futureStart(log)).frame > frame) return false;
    *batch = batchAt(log, futureStart(log));
    log->futureLength -= batch->length + EXTRA_WORDS;
    return true;
}

cpxBatch cpxEventLogTake(cpxEventLog *log, cpxFrame frame) {
    while (moveToFuture(log, frame)) continue;
    for (cpxBatch batch; takeFromFuture(log, frame, &batch); cpxEventLogAdd(log, batch)) {
        if (batch.frame == frame) return batch;
    }
    return (cpxBatch){frame, NULL, 0};
}

bool cpxEventLogTakeOldest(cpxEventLog *log, cpxFrame frame, cpxBatch *batch) {
    if (log->first == log->words.count) return takeFromFuture(log, frame, batch);
    if (batchAt(log, log->first).frame > frame) return false;
    *batch = batchAt(log, log->first);
    log->first += batch->length + EXTRA_WORDS;
    return true;
}

void cpxEventLogAdd(cpxEventLog *log, cpxBatch batch) {
    if (!batch.length) return;
    CPX_ASSERT(log->words.count + batch.length + EXTRA_WORDS <= futureStart(log));
    uint64_t *head = log->words.items + log->words.count;
    // A batch that is crossing a narrow gap overlaps its new place.
    memmove(head + HEAD_WORDS, batch.words, batch.length * sizeof *batch.words);
    head[0] = (uint64_t)batch.frame;
    head[1] = head[HEAD_WORDS + batch.length] = batch.length;
    log->words.count += batch.length + EXTRA_WORDS;
}

void cpxEventLogDropFuture(cpxEventLog *log) {
    log->futureLength = 0;
}

size_t cpxEventLogBytes(const cpxEventLog *log) {
    return (log->words.count - log->first + log->futureLength) * sizeof(uint64_t);
}
