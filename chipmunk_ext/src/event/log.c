// A logged batch is: frame, length, its words, and the length again, for walking backwards.
#include "log.h"

#include "../base/assert.h"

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
